/* Reads at any offset. A wheel's member can only be inflated from its start, and ELF's table of sections is at its end.
 * So a member is inflated once, which also checks it, and zlib's state is copied at even steps. A read then starts
 * from the nearest copy: neither the memory nor the disk has to hold a library of gigabytes. */
#include "detector/libraries/place.h"
#include "core/base/ctx.h"
#include "resolver/index/inflate.h"

/* A copy takes 40 kB. */
enum { BLOCK = 64 << 10, MOST_COPIES = 192, SHORTEST_STEP = 256 << 10 };

typedef struct {
    z_stream stream;
    uint64_t in, out; /* how much it has read and written; zlib's own counts have 32 bits on Windows */
} position;

struct rts_opener {
    rts_ctx *ctx;
    rts_file file;
    const rts_zip_entry *member;
    uint64_t start; /* of the member's data in the file */
    rts_cleanup *cleanup;

    position now, copies[MOST_COPIES];
    size_t copy_count;
    uint64_t allowance; /* how much more may be inflated: a file that sends us back and forth must not take for ever */
    size_t held;        /* `plain` has this many bytes, which end at now.out */
    char packed[BLOCK], plain[BLOCK];
};

rts_opener *rts_opener_new(rts_ctx *ctx)
{
    rts_opener *o = RTS_NEW(ctx, rts_opener);
    o->ctx = ctx;
    return o;
}

static bool read_stored(void *self, uint64_t offset, char *into, size_t n)
{
    rts_opener *o = self;
    return rts_os_seek(o->file.stream, o->start + offset) && fread(into, 1, n, o->file.stream) == n;
}

/* Inflates the next block into o->plain. */
static bool advance(rts_opener *o)
{
    z_stream *stream = &o->now.stream;
    uint64_t left = o->member->size - o->now.out;
    size_t n = (size_t)(left < BLOCK ? left : BLOCK);
    if (n > o->allowance || rts_cancelled(o->ctx))
        return false;
    o->allowance -= n;
    o->held = 0;
    stream->next_out = (Bytef *)o->plain;
    stream->avail_out = (uInt)n;
    while (stream->avail_out) {
        if (!stream->avail_in) {
            left = o->member->packed_size - o->now.in;
            stream->next_in = (const Bytef *)o->packed;
            stream->avail_in = (uInt)(left < BLOCK ? left : BLOCK);
            if (!read_stored(o, o->now.in, o->packed, stream->avail_in))
                return false;
        }
        uInt before = stream->avail_in;
        int code = inflate(stream, Z_NO_FLUSH);
        o->now.in += before - stream->avail_in;
        if (code == Z_MEM_ERROR)
            rts_out_of_memory(o->ctx);
        if (code != Z_OK && (code != Z_STREAM_END || stream->avail_out))
            return false;
    }
    o->now.out += n;
    o->held = n;
    return true;
}

static void copy_position(rts_ctx *ctx, position *to, position *from)
{
    if (inflateCopy(&to->stream, &from->stream) != Z_OK) {
        to->stream = (z_stream){0};
        rts_out_of_memory(ctx);
    }
    to->stream.avail_in = 0;
    to->in = from->in;
    to->out = from->out;
}

static bool read_deflated(void *self, uint64_t offset, char *into, size_t n)
{
    rts_opener *o = self;
    if (!n)
        return true;
    position *nearest = &o->copies[o->copy_count - 1];
    while (nearest->out > offset)
        nearest--;
    if (offset < o->now.out - o->held || nearest->out > o->now.out) {
        inflateEnd(&o->now.stream);
        copy_position(o->ctx, &o->now, nearest);
        o->held = 0;
    }
    while (n) {
        while (offset >= o->now.out)
            if (!advance(o))
                return false;
        size_t ahead = (size_t)(o->now.out - offset), piece = ahead < n ? ahead : n;
        memcpy(into, o->plain + o->held - ahead, piece);
        into += piece, offset += piece, n -= piece;
    }
    return true;
}

static void end_inflating(void *self)
{
    rts_opener *o = self;
    inflateEnd(&o->now.stream);
    while (o->copy_count)
        inflateEnd(&o->copies[--o->copy_count].stream);
}

static bool inflate_once(rts_opener *o)
{
    uint64_t size = o->member->size, step = size / MOST_COPIES < SHORTEST_STEP ? SHORTEST_STEP : size / MOST_COPIES + 1;
    uLong crc = 0;
    o->now = (position){0};
    o->held = 0;
    o->allowance = size;
    o->cleanup = rts_defer(o->ctx, end_inflating, o);
    if (inflateInit2(&o->now.stream, RTS_INFLATE_RAW) != Z_OK)
        rts_out_of_memory(o->ctx);
    while (o->now.out < size) {
        if (o->now.out / step >= o->copy_count)
            copy_position(o->ctx, &o->copies[o->copy_count++], &o->now);
        if (!advance(o))
            return false;
        crc = crc32(crc, (const Bytef *)o->plain, (uInt)o->held);
    }
    o->allowance = 4 * size + 512 * SHORTEST_STEP;
    return crc == o->member->crc;
}

static const char *open_member(rts_opener *o, rts_source *source)
{
    const rts_zip_entry *member = o->member;
    rts_str header = {o->packed, RTS_ZIP_HEADER_SIZE + member->name.n};
    size_t length = header.n <= BLOCK && read_stored(o, member->offset, o->packed, header.n)
                        ? rts_zip_header_length(header, member)
                        : 0;
    if (member->method != Z_DEFLATED && member->method != RTS_ZIP_STORED)
        return "the wheel packs it in a way that this program does not know";
    o->start = member->offset + length;
    *source = (rts_source){member->size, member->method == Z_DEFLATED ? read_deflated : read_stored, o};
    bool is_sound = length && (member->method == Z_DEFLATED ? inflate_once(o) : member->size == member->packed_size);
    return is_sound ? NULL : "it is damaged inside the wheel";
}

const char *rts_place_open(rts_opener *o, const rts_place *place, rts_source *source)
{
    rts_stat stat = {0};
    o->member = place->member;
    o->start = 0;
    int error = rts_os_stat(o->ctx, place->file, &stat);
    *source = (rts_source){stat.is_folder ? 0 : stat.size, read_stored, o};
    /* A pipe or a device has no size, and opening one could wait for ever. */
    if (!error && source->size)
        error = rts_file_open(o->ctx, place->file, "rb", &o->file);
    if (error)
        return rts_fmt(o->ctx, "it cannot be opened (%s)", rts_os_error(o->ctx, error));
    if (!o->file.stream)
        return NULL;
    (void)setvbuf(o->file.stream, NULL, _IONBF, 0);
    return o->member ? open_member(o, source) : NULL;
}

void rts_place_close(rts_opener *o)
{
    if (o->cleanup)
        rts_release(o->ctx, o->cleanup);
    o->cleanup = NULL;
    rts_file_close(o->ctx, &o->file);
}
