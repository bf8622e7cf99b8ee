/* Lets uv unpack each large wheel into its cache while the others are still arriving, as it does with its own
 * downloads. The install then only links them. A failure here costs nothing but that time. */
#ifndef RTS_UNPACK_EARLY_H
#define RTS_UNPACK_EARLY_H

#include "plugins/installer.h"

typedef struct rts_unpacker rts_unpacker;

rts_unpacker *rts_unpacker_new(const rts_installer *installer);
/* These two are a download's watcher: see rts_download_watcher. */
void rts_unpacker_watch(void *unpacker, const char *arrived);
/* Waits for uv, which would leave half a wheel in its cache if it were killed. */
void rts_unpacker_finish(void *unpacker);

#endif
