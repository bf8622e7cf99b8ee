/* Checks a download. Two readers follow the arriving bytes: one hashes the file from its start; the other walks
 * the zip directory, which is fetched early, and unpacks each entry without keeping it. */
#include "resolver/download/verify.h"
#include "core/base/sha256.h"
#include "resolver/index/inflate.h"
#include "resolver/index/zip.h"

/* Enough for a zip's end records behind the longest comment. */
enum { BLOCK = 66 << 10, LONGEST_NAME = 8192 };

typedef enum { FIND_DIRECTORY, NEXT_ENTRY, IN_ENTRY, START_GZIP, IN_GZIP, ARCHIVE_DONE } archive_stage;

struct rts_verifier {
    rts_ctx *ctx;
    const char *expected, *digest;
    rts_sha256 hash;
    bool structure_only;

    archive_stage stage;
    rts_zip_directory directory; /* the part that is still to be walked */
    rts_zip_entry entry;         /* `offset` and `packed_size` are of the data that is still to be read */
    uint64_t unpacked, all_packed;
    uLong crc;
    z_stream stream;
    rts_cleanup *cleanup; /* of `stream` */
};

rts_verifier *rts_verifier_new(rts_ctx *ctx, const rts_wheel *wheel, rts_check_depth depth)
{
    rts_verifier *v = RTS_NEW(ctx, rts_verifier);
    bool is_zip = rts_ends(wheel->filename, ".whl") || rts_ends(wheel->filename, ".zip");
    v->ctx = ctx;
    v->expected = wheel->sha256;
    v->structure_only = !v->expected && is_zip && depth == RTS_CHECK_STRUCTURE;
    v->stage = v->expected                        ? ARCHIVE_DONE
               : is_zip                           ? FIND_DIRECTORY
               : rts_ends(wheel->filename, ".gz") ? START_GZIP
                                                  : ARCHIVE_DONE;
    rts_sha256_start(&v->hash);
    return v;
}

void rts_verifier_close(rts_verifier *v)
{
    if (v && v->cleanup) {
        rts_release(v->ctx, v->cleanup);
        v->cleanup = NULL;
    }
}

const char *rts_verifier_digest(const rts_verifier *v) { return v->digest; }

static size_t at_most_a_block(uint64_t n) { return n < BLOCK ? (size_t)n : BLOCK; }

/* Reads exactly `n` bytes. RTS_VERIFY_BUSY (zero) means that it did. */
static rts_verdict read_at(const rts_partial *partial, uint64_t offset, size_t n, char *into)
{
    uint64_t size = (uint64_t)partial->size;
    if (offset > size || n > size - offset)
        return RTS_VERIFY_DAMAGED;
    if (rts_partial_present(partial, offset) < n)
        return RTS_VERIFY_WAITING;
    FILE *stream = partial->file.stream;
    return rts_os_seek(stream, offset) && fread(into, 1, n, stream) == n ? RTS_VERIFY_BUSY : RTS_VERIFY_DAMAGED;
}

static rts_verdict hash_block(rts_verifier *v, const rts_partial *partial, char *block)
{
    if (v->structure_only)
        return partial->received == (uint64_t)partial->size ? RTS_VERIFY_SOUND : RTS_VERIFY_WAITING;
    if (!v->digest && v->hash.length == (uint64_t)partial->size)
        v->digest = rts_sha256_finish(v->ctx, &v->hash);
    if (v->digest)
        return !v->expected || rts_eq(v->digest, v->expected) ? RTS_VERIFY_SOUND : RTS_VERIFY_DAMAGED;
    size_t n = at_most_a_block(rts_partial_present(partial, v->hash.length));
    rts_verdict verdict = n ? read_at(partial, v->hash.length, n, block) : RTS_VERIFY_WAITING;
    if (!verdict)
        rts_sha256_add(&v->hash, (rts_str){block, n});
    return verdict;
}

static rts_verdict start_gzip(rts_verifier *v, const rts_partial *partial)
{
    v->cleanup = rts_inflate_start(v->ctx, &v->stream, rts_s(""), RTS_INFLATE_GZIP);
    v->entry = (rts_zip_entry){.packed_size = (uint64_t)partial->size, .size = UINT64_MAX, .method = Z_DEFLATED};
    v->stage = IN_GZIP;
    return RTS_VERIFY_BUSY;
}

static rts_verdict find_directory(rts_verifier *v, const rts_partial *partial, char *block)
{
    size_t n = at_most_a_block((uint64_t)partial->size);
    uint64_t first = (uint64_t)partial->size - n;
    rts_verdict verdict = read_at(partial, first, n, block);
    if (verdict)
        return verdict;
    v->cleanup = rts_inflate_start(v->ctx, &v->stream, rts_s(""), RTS_INFLATE_RAW);
    v->stage = NEXT_ENTRY;
    return rts_zip_find_directory((rts_str){block, n}, first, &v->directory) ? RTS_VERIFY_BUSY : RTS_VERIFY_DAMAGED;
}

static rts_verdict next_entry(rts_verifier *v, const rts_partial *partial, char *block)
{
    char header[RTS_ZIP_HEADER_SIZE + LONGEST_NAME];
    rts_verdict verdict = read_at(partial, v->directory.offset, RTS_ZIP_ENTRY_SIZE, block);
    size_t length = verdict ? 0 : rts_zip_entry_length(block);
    if (verdict || (verdict = read_at(partial, v->directory.offset, at_most_a_block(length), block)))
        return verdict;
    rts_str record = {block, at_most_a_block(length)};
    if (length > v->directory.size || !rts_zip_next(&record, &v->entry) || v->entry.name.n > LONGEST_NAME)
        return RTS_VERIFY_DAMAGED;
    rts_str named = {header, RTS_ZIP_HEADER_SIZE + v->entry.name.n};
    if ((verdict = read_at(partial, v->entry.offset, named.n, header)))
        return verdict;
    size_t header_length = rts_zip_header_length(named, &v->entry);
    /* Entries that overlap would be unpacked many times over. */
    if (!header_length || v->entry.packed_size > (uint64_t)partial->size - v->all_packed)
        return RTS_VERIFY_DAMAGED;
    v->all_packed += v->entry.packed_size;
    v->directory = (rts_zip_directory){v->directory.offset + length, v->directory.size - length};
    v->entry.offset += header_length;
    v->unpacked = v->crc = 0;
    /* Other methods, which wheels do not use, are left to the installer. */
    if (!v->structure_only && (v->entry.method == RTS_ZIP_STORED || v->entry.method == Z_DEFLATED))
        v->stage = IN_ENTRY;
    inflateReset(&v->stream);
    return RTS_VERIFY_BUSY;
}

static void count_unpacked(rts_verifier *v, const void *bytes, size_t n)
{
    v->crc = crc32(v->crc, bytes, (uInt)n);
    v->unpacked += n;
}

/* Returns Z_OK, Z_STREAM_END or an error of zlib's. */
static int inflate_block(rts_verifier *v, rts_str packed)
{
    Bytef plain[32 << 10];
    int code;
    v->stream.next_in = (const Bytef *)packed.at;
    v->stream.avail_in = (uInt)packed.n;
    do {
        v->stream.next_out = plain;
        v->stream.avail_out = sizeof plain;
        code = inflate(&v->stream, Z_NO_FLUSH);
        count_unpacked(v, plain, sizeof plain - v->stream.avail_out);
    } while (code == Z_OK && !v->stream.avail_out);
    if (code == Z_MEM_ERROR)
        rts_out_of_memory(v->ctx);
    return code == Z_BUF_ERROR ? Z_OK : code;
}

static rts_verdict unpack_block(rts_verifier *v, const rts_partial *partial, char *block)
{
    rts_zip_entry *entry = &v->entry;
    rts_str packed = {block, at_most_a_block(entry->packed_size)};
    rts_verdict verdict = read_at(partial, entry->offset, packed.n, block);
    if (verdict)
        return verdict;
    entry->offset += packed.n;
    entry->packed_size -= packed.n;
    int code = entry->packed_size ? Z_OK : Z_STREAM_END;
    if (entry->method == Z_DEFLATED && packed.n)
        code = inflate_block(v, packed);
    else
        count_unpacked(v, packed.at, packed.n);
    if (code != Z_STREAM_END)
        return code == Z_OK && entry->packed_size && v->unpacked <= entry->size ? RTS_VERIFY_BUSY : RTS_VERIFY_DAMAGED;
    /* zlib compares a gzip file's checksum itself. */
    bool sound = v->stage == IN_GZIP ? v->unpacked > 0 : v->unpacked == entry->size && v->crc == entry->crc;
    v->stage = v->stage == IN_GZIP ? ARCHIVE_DONE : NEXT_ENTRY;
    return sound ? RTS_VERIFY_BUSY : RTS_VERIFY_DAMAGED;
}

static rts_verdict archive_step(rts_verifier *v, const rts_partial *partial, char *block)
{
    if (partial->size < 0)
        return RTS_VERIFY_WAITING;
    switch (v->stage) {
    case FIND_DIRECTORY:
        return find_directory(v, partial, block);
    case NEXT_ENTRY:
        return v->directory.size ? next_entry(v, partial, block) : RTS_VERIFY_SOUND;
    case START_GZIP:
        return start_gzip(v, partial);
    case IN_ENTRY:
    case IN_GZIP:
        return unpack_block(v, partial, block);
    default:
        return RTS_VERIFY_SOUND;
    }
}

rts_verdict rts_verifier_step(rts_verifier *v, const rts_partial *partial)
{
    char block[BLOCK];
    rts_verdict hashed = hash_block(v, partial, block), unpacked = archive_step(v, partial, block);
    if (hashed == RTS_VERIFY_DAMAGED || unpacked == RTS_VERIFY_DAMAGED)
        return RTS_VERIFY_DAMAGED;
    /* Busy comes before waiting, and waiting before sound. */
    return hashed < unpacked ? hashed : unpacked;
}

const char *rts_file_digest(rts_ctx *ctx, const char *path)
{
    rts_file file;
    rts_sha256 hash;
    char block[BLOCK];
    if (rts_file_open(ctx, path, "rb", &file))
        return NULL;
    rts_sha256_start(&hash);
    for (size_t n; !rts_cancelled(ctx) && (n = fread(block, 1, sizeof block, file.stream));)
        rts_sha256_add(&hash, (rts_str){block, n});
    bool whole = feof(file.stream);
    rts_file_close(ctx, &file);
    return whole ? rts_sha256_finish(ctx, &hash) : NULL;
}
