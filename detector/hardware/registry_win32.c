/* Reads a number from Windows's registry. */
#include "core/os/win32.h"
#include "detector/hardware/probe.h"

int64_t rts_registry_number(rts_ctx *ctx, const char *key, const char *name)
{
    DWORD value, size = sizeof value;
    LSTATUS status = RegGetValueW(HKEY_LOCAL_MACHINE, rts_widen(ctx, rts_s(key)), rts_widen(ctx, rts_s(name)),
                                  RRF_RT_REG_DWORD, NULL, &value, &size);
    return status == ERROR_SUCCESS ? (int64_t)value : -1;
}
