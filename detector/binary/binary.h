/* Reads a native library, ELF or PE, through a function that the caller gives. It asks only for the headers and tables
 * that it needs, and trusts no offset or count in them. */
#ifndef RTS_BINARY_H
#define RTS_BINARY_H

#include "core/model/library.h"

typedef struct {
    uint64_t size;
    /* Reads exactly `n` bytes, which lie inside `size`. */
    bool (*read)(void *self, uint64_t offset, char *into, size_t n);
    void *self;
} rts_source;

/* Buffers and decoders, which serve one file after another. It lives until the context closes. */
typedef struct rts_binary_reader rts_binary_reader;
rts_binary_reader *rts_binary_reader_new(rts_ctx *ctx);

/* Fills in a library whose `file` is set. If it cannot be read, `unknown` says why and `gfx` is empty. Its `takes` and
 * `gives` are read only `with_symbols`, and only if it is torch's or is linked to torch. */
void rts_read_library(rts_binary_reader *reader, const rts_source *source, rts_library *library, bool with_symbols);
/* Adds the targets of a .kpack file to library->gfx. False if it cannot be read. */
bool rts_read_kpack(rts_binary_reader *reader, const rts_source *source, rts_library *library);
/* Adds a target to library->gfx, unless it is there. False if it is no target's name, or one too many. */
bool rts_library_add_target(rts_ctx *ctx, rts_library *library, rts_str name);

#endif
