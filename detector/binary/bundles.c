/* The section with AMD's GPU code: a row of clang's offload bundles, one for each source file, plain or compressed
 * (https://clang.llvm.org/docs/ClangOffloadBundler.html). Each begins with a table that names its targets. Only that
 * table is read or unpacked; the code behind it can come to gigabytes. */
#include "detector/binary/reader.h"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#define PLAIN_MAGIC "__CLANG_OFFLOAD_BUNDLE__"
#define UNKNOWN_FORMAT "its GPU code is in a format that this program does not know"

enum { ALIGNMENT = 4096, MAGIC_SIZE = 24, ENTRY_SIZE = 24, LONGEST_ID = 256 };
typedef enum { METHOD_ZLIB, METHOD_ZSTD, METHOD_PLAIN } method;

/* Gives the bytes of one bundle in order, however it is stored. */
typedef struct rts_unpacker {
    method method;
    rts_extent rest; /* the bytes of the file that have not been handed to a decoder */
    rts_str input;   /* those that have, and that it has not used yet */
    z_stream zlib;
    bool has_zlib;
    ZSTD_DCtx *zstd;
} unpacker;

static void close_unpacker(void *handle)
{
    unpacker *u = handle;
    if (u->has_zlib)
        inflateEnd(&u->zlib);
    ZSTD_freeDCtx(u->zstd);
}

static unpacker *start_unpacking(rts_binary_reader *r, method how, rts_extent bytes)
{
    if (!r->unpacker) {
        r->unpacker = RTS_NEW(r->ctx, unpacker);
        rts_defer(r->ctx, close_unpacker, r->unpacker);
    }
    unpacker *u = r->unpacker;
    u->method = how;
    u->rest = bytes;
    u->input = rts_s("");
    if (how == METHOD_ZLIB && (u->has_zlib ? inflateReset(&u->zlib) : inflateInit(&u->zlib)) != Z_OK)
        rts_out_of_memory(r->ctx);
    u->has_zlib |= how == METHOD_ZLIB;
    if (how == METHOD_ZSTD && !u->zstd && !(u->zstd = ZSTD_createDCtx()))
        rts_out_of_memory(r->ctx);
    if (how == METHOD_ZSTD)
        ZSTD_DCtx_reset(u->zstd, ZSTD_reset_session_only);
    return u;
}

/* Moves bytes from u->input to `out`, as far as either reaches. False if the data is damaged. */
static bool decode(rts_ctx *ctx, unpacker *u, ZSTD_outBuffer *out)
{
    ZSTD_inBuffer in = {u->input.at, u->input.n, 0};
    char *to = (char *)out->dst + out->pos;
    bool is_sound = true;
    if (u->method == METHOD_ZSTD) {
        size_t code = ZSTD_decompressStream(u->zstd, out, &in);
        if (ZSTD_getErrorCode(code) == ZSTD_error_memory_allocation)
            rts_out_of_memory(ctx);
        is_sound = !ZSTD_isError(code);
    } else if (u->method == METHOD_ZLIB) {
        u->zlib.next_in = in.src, u->zlib.avail_in = (uInt)in.size;
        u->zlib.next_out = (Bytef *)to, u->zlib.avail_out = (uInt)(out->size - out->pos);
        int code = inflate(&u->zlib, Z_SYNC_FLUSH);
        if (code == Z_MEM_ERROR)
            rts_out_of_memory(ctx);
        in.pos = in.size - u->zlib.avail_in;
        out->pos = out->size - u->zlib.avail_out;
        is_sound = code == Z_OK || code == Z_BUF_ERROR || out->pos == out->size;
    } else {
        in.pos = in.size < out->size - out->pos ? in.size : out->size - out->pos;
        memcpy(to, in.src, in.pos);
        out->pos += in.pos;
    }
    u->input = rts_str_skip(u->input, in.pos);
    return is_sound;
}

static bool unpack(rts_binary_reader *r, unpacker *u, void *into, size_t n)
{
    ZSTD_outBuffer out = {into, n, 0};
    while (out.pos < n) {
        size_t before = out.pos;
        if (!decode(r->ctx, u, &out))
            return rts_give_up(r, RTS_DAMAGED);
        if (out.pos > before || u->input.n)
            continue;
        size_t piece = (size_t)(u->rest.size < ALIGNMENT ? u->rest.size : ALIGNMENT);
        const char *at = piece ? rts_bytes_at(r, &r->entries, u->rest.offset, piece) : NULL;
        if (!at)
            return rts_give_up(r, RTS_DAMAGED);
        u->input = (rts_str){at, piece};
        u->rest = (rts_extent){u->rest.offset + piece, u->rest.size - piece, true};
    }
    return true;
}

/* "hipv4-amdgcn-amd-amdhsa--gfx90a:xnack+". An old compiler writes one dash before the target. */
static bool add_entry(rts_binary_reader *r, rts_str id)
{
    if (rts_str_eat(&id, "host-"))
        return true;
    bool is_known = rts_str_seek(&id, "-amd-amdhsa-");
    rts_str_eat(&id, "-");
    return (is_known && rts_library_add_target(r->ctx, r->library, id)) || rts_give_up(r, UNKNOWN_FORMAT);
}

/* Reads the table of a plain bundle of at most `limit` bytes. `size` receives where its last part ends. */
static bool read_table(rts_binary_reader *r, unpacker *u, uint64_t limit, uint64_t *size)
{
    char head[MAGIC_SIZE + 8] = "", entry[ENTRY_SIZE] = "", id[LONGEST_ID];
    if (!unpack(r, u, head, sizeof head))
        return false;
    uint64_t count = rts_little(head + MAGIC_SIZE, 8), table = sizeof head;
    if (memcmp(head, PLAIN_MAGIC, MAGIC_SIZE) != 0 || count > RTS_MAX_TARGETS)
        return rts_give_up(r, RTS_DAMAGED);
    for (*size = table; count--;) {
        if (!unpack(r, u, entry, sizeof entry))
            return false;
        uint64_t offset = rts_little(entry, 8), length = rts_little(entry + 8, 8), id_size = rts_little(entry + 16, 8);
        if (id_size > sizeof id || offset > limit || length > limit - offset)
            return rts_give_up(r, RTS_DAMAGED);
        if (!unpack(r, u, id, (size_t)id_size) || !add_entry(r, (rts_str){id, (size_t)id_size}))
            return false;
        table += sizeof entry + id_size;
        *size = offset + length > *size ? offset + length : *size;
        *size = table > *size ? table : *size;
    }
    return true;
}

/* "CCOB", a version, a method, the size with this header, the unpacked size, and a hash. The sizes have four bytes in
 * version 2 and eight in version 3. Version 1 does not say where it ends. */
static bool read_compressed(rts_binary_reader *r, const char *header, rts_extent rest, uint64_t *size)
{
    uint64_t version = rts_little(header + 4, 2), how = rts_little(header + 6, 2), unpacked_end;
    if ((version != 2 && version != 3) || how > METHOD_ZSTD)
        return rts_give_up(r, UNKNOWN_FORMAT);
    size_t width = version == 2 ? 4 : 8, header_size = 16 + 2 * width;
    uint64_t unpacked = rts_little(header + 8 + width, width);
    *size = rts_little(header + 8, width);
    if (*size < header_size || *size > rest.size)
        return rts_give_up(r, RTS_DAMAGED);
    rts_extent data = {rest.offset + header_size, *size - header_size, true};
    return read_table(r, start_unpacking(r, (method)how, data), unpacked, &unpacked_end);
}

bool rts_read_bundles(rts_binary_reader *r)
{
    static const char padding[MAGIC_SIZE];
    bool has_bundle = false;
    for (uint64_t at = 0, size; at + MAGIC_SIZE <= r->amd_code.size;
         at += (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT) {
        rts_extent rest = {r->amd_code.offset + at, r->amd_code.size - at, true};
        const char *header = rts_bytes_at(r, &r->entries, rest.offset, MAGIC_SIZE);
        size = 1;
        if (!header)
            return false;
        /* The NUL that ends a bundle's string can push the next one a whole step on. */
        if (!memcmp(header, padding, MAGIC_SIZE))
            continue;
        has_bundle = !memcmp(header, "CCOB", 4) ? read_compressed(r, header, rest, &size)
                     : !memcmp(header, PLAIN_MAGIC, MAGIC_SIZE)
                         ? read_table(r, start_unpacking(r, METHOD_PLAIN, rest), rest.size, &size)
                         : rts_give_up(r, UNKNOWN_FORMAT);
        if (!has_bundle)
            return false;
    }
    return has_bundle || rts_give_up(r, "its section for GPU code is empty");
}
