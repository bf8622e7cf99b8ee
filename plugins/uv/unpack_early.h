/* Lets uv unpack each large wheel into its cache while the others are still arriving, as it does with its own
 * downloads. The install then only links them. A failure here costs nothing but that time. */
#ifndef RTS_UNPACK_EARLY_H
#define RTS_UNPACK_EARLY_H

#include "core/os/process.h"

typedef struct rts_unpacker rts_unpacker;

/* `command` is uv with the words "pip install" and the options that choose its Python and its cache. */
rts_unpacker *rts_unpacker_new(rts_ctx *ctx, const rts_strings *command);
/* A download's watcher: see rts_net.on_download. It never waits. */
void rts_unpacker_watch(void *unpacker, const char *arrived);
/* Waits for uv, which would leave half a wheel in its cache if it were killed. Takes NULL. */
void rts_unpacker_finish(rts_unpacker *unpacker);

#endif
