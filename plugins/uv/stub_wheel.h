/* A stub is a wheel that holds only metadata. It lets an installer resolve with a package that it must not fetch. */
#ifndef RTS_STUB_WHEEL_H
#define RTS_STUB_WHEEL_H

#include "core/base/memory.h"

/* Writes the stub into `folder`, and returns its path; NULL after failing. `name` is normalised. */
const char *rts_stub_wheel_write(rts_ctx *ctx, const char *folder, const char *name, const char *version);

#endif
