/* A file to read at any offset, whether it lies on the disk or inside a wheel. */
#ifndef RTS_PLACE_H
#define RTS_PLACE_H

#include "core/os/os.h"
#include "detector/binary/binary.h"
#include "resolver/index/zip.h"

typedef struct rts_place {
    const char *file;            /* on the disk */
    const rts_zip_entry *member; /* of that file, if it is a wheel; otherwise NULL */
} rts_place;

/* Has one place open at a time, and keeps its buffers for the next. */
typedef struct rts_opener rts_opener;
rts_opener *rts_opener_new(rts_ctx *ctx);
/* Returns NULL, or why it cannot be opened. Either way, call rts_place_close() afterwards. */
const char *rts_place_open(rts_opener *opener, const rts_place *place, rts_source *source);
void rts_place_close(rts_opener *opener);

#endif
