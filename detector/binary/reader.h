/* Private to detector/binary/: the state of one reading, and the steps that the formats share. A function that returns
 * false has set library->unknown. */
#ifndef RTS_BINARY_READER_H
#define RTS_BINARY_READER_H

#include "detector/binary/binary.h"

/* Each far above real use. torch's table of symbol names, the largest that we know, is under 10 MiB. */
enum {
    RTS_MAX_TABLE = 64 << 20, /* one table of a file, and all the names that are kept from one */
    RTS_MAX_NEEDS = 1024,
    RTS_MAX_TARGETS = 512,
    RTS_MAX_NAME = 4096, /* of a needed library */
};

/* A part of the file that is held in memory. */
typedef struct {
    char *at;
    uint64_t offset;
    size_t n, room;
} rts_window;

/* A range of the file. */
typedef struct {
    uint64_t offset, size;
    bool exists;
} rts_extent;

struct rts_binary_reader {
    rts_ctx *ctx;
    const rts_source *source;
    rts_library *library;
    rts_window entries, names; /* two, since a table's entries point into another that has their names */
    size_t kept;               /* the bytes of the symbol names that were copied out of this file */
    bool with_symbols;
    struct rts_unpacker *unpacker;
    rts_extent amd_code, split_marker; /* the format's reader finds these sections */
};

/* A little-endian number. */
static inline uint64_t rts_little(const char *at, size_t width)
{
    uint64_t value = 0;
    while (width--)
        value = value << 8 | (unsigned char)at[width];
    return value;
}

#define RTS_CUT "it is cut short"
#define RTS_DAMAGED "it is damaged"

/* Records why the library is unknown. Always false. */
bool rts_give_up(rts_binary_reader *r, const char *why);
/* Points the reader at another file. */
void rts_start_reading(rts_binary_reader *r, const rts_source *source, rts_library *library);
bool rts_is_in_file(rts_binary_reader *r, uint64_t offset, uint64_t size);
/* `n` bytes of the file, valid until the window is next used. NULL if they cannot be had. */
const char *rts_bytes_at(rts_binary_reader *r, rts_window *window, uint64_t offset, uint64_t n);
/* The NUL-terminated text at `index` of a table, valid until r->names is next used. */
bool rts_name_at(rts_binary_reader *r, rts_extent table, uint64_t index, rts_str *name);
bool rts_add_need(rts_binary_reader *r, rts_str name);
/* Whether the symbols of the library, whose needs have been read, are wanted. */
bool rts_wants_symbols(rts_binary_reader *r);
/* `file` is as in rts_symbol. */
bool rts_add_taken(rts_binary_reader *r, rts_str name, const char *file);
bool rts_add_given(rts_binary_reader *r, rts_str name);

bool rts_read_elf(rts_binary_reader *r);
bool rts_read_pe(rts_binary_reader *r);
/* Reads r->amd_code into library->gfx. */
bool rts_read_bundles(rts_binary_reader *r);
/* Reads r->split_marker into library->kpacks. */
bool rts_read_split_marker(rts_binary_reader *r);

#endif
