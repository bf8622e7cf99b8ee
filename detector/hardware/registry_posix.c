/* Only Windows has a registry. */
#include "detector/hardware/probe.h"

int64_t rts_registry_number(rts_ctx *ctx, const char *key, const char *name)
{
    (void)ctx, (void)key, (void)name;
    return -1;
}
