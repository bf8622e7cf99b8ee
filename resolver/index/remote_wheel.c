/* Reads a remote wheel: its tail first, then in parallel whatever that did not hold. */
#include "resolver/index/remote_wheel.h"
#include "core/base/limits.h"
#include "core/base/url.h"
#include "resolver/index/page.h"
#include "resolver/index/sdist.h"
#include "resolver/index/zip.h"

/* The tail holds the end record behind the longest comment, and all of most wheels' directories. */
enum { TAIL = 96 << 10 };

typedef struct {
    rts_remote shown;
    rts_net *net;
    const rts_wheel *wheel;
    const char *key;    /* in the cache */
    const char *source; /* the wheel's URL, or that of its local copy */
    unsigned wanted, requests;
    rts_remote stale; /* from the cache, in case the server fails */
    bool metadata_file_pending, has_entry, entry_asked, no_ranges;
    rts_zip_entry entry;
} reading;

static void ask(reading *r, const char *url, const char *range, size_t limit, void (*done)(rts_request *))
{
    rts_request *request = RTS_NEW(r->net->ctx, rts_request);
    *request = (rts_request){.url = url, .range = range, .limit = limit, .done = done, .owner = r};
    r->requests++;
    rts_net_start(r->net, request);
}

static void ask_range(reading *r, uint64_t first, uint64_t n, void (*done)(rts_request *))
{
    ask(r, r->source, rts_fmt(r->net->ctx, "%llu-%llu", (unsigned long long)first, (unsigned long long)(first + n - 1)),
        (size_t)n, done);
}

static void fail(reading *r, rts_state state, const char *why)
{
    if (r->shown.state != RTS_PENDING)
        return;
    r->shown.state = state;
    r->shown.failure = why;
    if (state == RTS_ABSENT)
        rts_cache_remove(r->net, r->key);
    if (state == RTS_FAILED && r->stale.state == RTS_READY && !r->net->strict)
        r->shown = r->stale;
}

static void store(const reading *r)
{
    rts_ctx *ctx = r->net->ctx;
    const rts_contents *contents = &r->shown.contents;
    rts_cache_entry entry = {0};
    rts_cache_put(ctx, &entry, "size", rts_fmt(ctx, "%lld", (long long)r->shown.size));
    rts_cache_put(ctx, &entry, "metadata", contents->metadata ? rts_metadata_text(ctx, contents->metadata) : NULL);
    rts_cache_put(ctx, &entry, "kernels", contents->listed ? rts_join(ctx, &contents->kernels, " ") : NULL);
    rts_cache_put(ctx, &entry, "hollow", contents->hollow ? "" : NULL);
    rts_cache_put(ctx, &entry, "unpacked", rts_fmt(ctx, "%llu", (unsigned long long)r->shown.unpacked_size));
    rts_cache_put(ctx, &entry, "longest", rts_fmt(ctx, "%llu", (unsigned long long)r->shown.longest_path));
    rts_cache_put(ctx, &entry, "whole", r->no_ranges ? NULL : "");
    rts_cache_write(r->net, r->key, &entry);
}

static uint64_t cached_number(const rts_cache_entry *entry, const char *name, uint64_t otherwise)
{
    rts_str text = rts_s(rts_cache_get(entry, name));
    uint64_t number;
    return rts_str_eat_number(&text, &number) ? number : otherwise;
}

/* Loads what the cache has into `r->stale`. True if that can be used without a request. */
static bool recall(reading *r)
{
    rts_ctx *ctx = r->net->ctx;
    rts_cache_entry entry;
    if (!rts_cache_read(r->net, r->key, NULL, NULL, &entry) || !entry.sections.n)
        return false;
    const char *kernels = rts_cache_get(&entry, "kernels");
    r->stale = (rts_remote){.state = RTS_READY,
                            .url = r->shown.url,
                            .size = (int64_t)cached_number(&entry, "size", UINT64_MAX),
                            .unpacked_size = cached_number(&entry, "unpacked", 0),
                            .longest_path = cached_number(&entry, "longest", 0)};
    r->stale.contents =
        (rts_contents){rts_metadata_parse(ctx, rts_s(rts_cache_get(&entry, "metadata"))), kernels != NULL,
                       rts_cache_get(&entry, "hollow") != NULL, rts_split(ctx, kernels, " ")};
    /* An entry with parts unknown, like an old one, serves only when the server cannot be asked. */
    return r->net->offline ||
           (!r->net->refresh && entry.age < RTS_FILE_FRESH_SECONDS && rts_cache_get(&entry, "whole"));
}

static void adopt_metadata(reading *r, rts_str text)
{
    rts_metadata *metadata = rts_metadata_parse(r->net->ctx, text);
    if (!metadata)
        fail(r, RTS_FAILED,
             rts_fmt(r->net->ctx, "its metadata is malformed, or has more than the limit of %d requirements",
                     RTS_MAX_REQUIREMENTS));
    r->shown.contents.metadata = metadata;
}

static void on_entry(rts_request *request);

/* Ends each callback: asks for what is still lacking, or declares the reading done. */
static void proceed(reading *r)
{
    bool lacks_metadata = r->wanted & RTS_READ_METADATA && !r->shown.contents.metadata;
    if (r->shown.state == RTS_PENDING && lacks_metadata && r->has_entry && !r->entry_asked &&
        !r->metadata_file_pending) {
        r->entry_asked = true;
        ask_range(r, r->entry.offset, rts_zip_span(&r->entry), on_entry);
    }
    if (--r->requests || r->shown.state != RTS_PENDING)
        return;
    if (r->wanted & RTS_READ_METADATA && !r->shown.contents.metadata && !r->no_ranges) {
        fail(r, RTS_FAILED, "it is no wheel: it has no METADATA");
        return;
    }
    r->shown.state = RTS_READY;
    store(r);
}

/* The bytes from `offset` on, if the answer has them. */
static bool part_at(reading *r, const rts_request *request, uint64_t offset, rts_str *part)
{
    if (request->state == RTS_NO_RANGES || request->range_refused)
        r->no_ranges = true;
    else if (request->state == RTS_ABSENT || request->state == RTS_FAILED)
        fail(r, request->state, request->failure);
    else if (request->state == RTS_READY && (offset < request->first || request->total != r->shown.size))
        fail(r, RTS_FAILED, "the file changed while it was read");
    if (request->state != RTS_READY || r->shown.state != RTS_PENDING)
        return false;
    *part = rts_str_skip(request->body, (size_t)(offset - request->first));
    return true;
}

static void extract(reading *r, rts_str bytes)
{
    rts_str text;
    r->entry_asked = true;
    if (rts_zip_extract(r->net->ctx, &r->entry, bytes, &text))
        adopt_metadata(r, text);
    else
        fail(r, RTS_FAILED, "its METADATA is damaged");
}

static void on_entry(rts_request *request)
{
    reading *r = request->owner;
    rts_str bytes;
    if (part_at(r, request, r->entry.offset, &bytes))
        extract(r, bytes);
    proceed(r);
}

static void read_directory(reading *r, rts_str directory, bool whole)
{
    rts_contents *contents = &r->shown.contents;
    if (!r->has_entry && r->wanted & RTS_READ_METADATA &&
        (r->has_entry = rts_zip_find_metadata(directory, &r->entry))) {
        r->entry.name.at = NULL; /* it points into a body that is about to go */
        if (r->entry.size > RTS_MAX_METADATA || r->entry.packed_size > RTS_MAX_METADATA ||
            r->entry.offset > (uint64_t)r->shown.size)
            fail(r, RTS_FAILED,
                 rts_fmt(r->net->ctx, "its METADATA is damaged, or larger than the limit of %d MiB",
                         RTS_MAX_METADATA >> 20));
    }
    if (!whole)
        return;
    contents->listed = contents->hollow = true;
    for (rts_zip_entry entry; rts_zip_next(&directory, &entry);) {
        rts_contents_add_path(r->net->ctx, contents, entry.name);
        r->shown.unpacked_size += entry.size;
        r->shown.longest_path = entry.name.n > r->shown.longest_path ? entry.name.n : r->shown.longest_path;
    }
    if (directory.n)
        fail(r, RTS_FAILED, "its zip directory is damaged");
}

static void on_directory(rts_request *request)
{
    reading *r = request->owner;
    rts_str range = rts_s(request->range), bytes;
    uint64_t offset = 0;
    rts_str_eat_number(&range, &offset);
    if (part_at(r, request, offset, &bytes))
        read_directory(r, rts_str_head(bytes, request->limit), true);
    proceed(r);
}

static void read_tail(reading *r, rts_str tail, uint64_t first)
{
    rts_zip_directory directory;
    if (!rts_zip_find_directory(tail, first, &directory)) {
        fail(r, RTS_FAILED, "it is not a zip file");
        return;
    }
    bool whole = directory.offset >= first;
    uint64_t end = directory.offset + directory.size;
    rts_str seen = rts_str_head(tail, end > first ? (size_t)(end - first) : 0);
    read_directory(r, rts_str_skip(seen, whole ? (size_t)(directory.offset - first) : 0), whole);
    if (r->shown.state == RTS_PENDING && r->has_entry && r->entry.offset >= first && !r->shown.contents.metadata)
        extract(r, rts_str_skip(tail, (size_t)(r->entry.offset - first)));
    bool lacks_entry = r->wanted & RTS_READ_METADATA && !r->has_entry && !r->shown.contents.metadata;
    if (whole || r->shown.state != RTS_PENDING || !(r->wanted & RTS_READ_LISTING || lacks_entry))
        return;
    if (!directory.size || directory.size > RTS_MAX_ZIP_DIRECTORY)
        fail(r, RTS_FAILED,
             rts_fmt(r->net->ctx, "its zip directory is empty, or larger than the limit of %d MiB",
                     RTS_MAX_ZIP_DIRECTORY >> 20));
    else
        ask_range(r, directory.offset, directory.size, on_directory);
}

static uint64_t tail_start(const reading *r) { return r->shown.size > TAIL ? (uint64_t)r->shown.size - TAIL : 0; }

static void on_tail(rts_request *request)
{
    reading *r = request->owner;
    rts_str tail;
    if (part_at(r, request, tail_start(r), &tail))
        read_tail(r, tail, tail_start(r));
    proceed(r);
}

/* The response to a request for the first byte tells where the end is. */
static void on_first_byte(rts_request *request)
{
    reading *r = request->owner;
    rts_ctx *ctx = r->net->ctx;
    rts_str bytes;
    r->shown.size = request->total;
    if (part_at(r, request, 0, &bytes) && bytes.n >= (uint64_t)r->shown.size) {
        read_tail(r, bytes, 0);
    } else if (request->state == RTS_READY && r->shown.state == RTS_PENDING) {
        rts_strings_add(ctx, &r->net->without_suffix_ranges, rts_dup(ctx, rts_url_origin(r->source)));
        ask_range(r, tail_start(r), (uint64_t)r->shown.size - tail_start(r), on_tail);
    }
    proceed(r);
}

/* Mirrors answer "bytes=-N" with all kinds of errors, with the whole file, or with the wrong bytes. So any answer
 * but a zip's end is doubted, unless it is plainly about something else: the login, or the server's load. */
static void on_suffix(rts_request *request)
{
    reading *r = request->owner;
    rts_zip_directory directory;
    long status = request->status;
    r->shown.size = request->total;
    if (request->state == RTS_READY && request->first + request->body.n == (uint64_t)request->total &&
        rts_zip_find_directory(request->body, request->first, &directory))
        read_tail(r, request->body, request->first);
    else if (request->failure && (!status || status == 401 || status == 429 || status == 503))
        fail(r, request->state, request->failure);
    else
        ask_range(r, 0, 1, on_first_byte);
    proceed(r);
}

/* If this file is missing or is not the wheel's, the zip still has the metadata. */
static void on_metadata_file(rts_request *request)
{
    reading *r = request->owner;
    r->metadata_file_pending = false;
    rts_metadata *metadata = request->state == RTS_READY ? rts_metadata_parse(r->net->ctx, request->body) : NULL;
    if (metadata && r->shown.state == RTS_PENDING && rts_eq(metadata->name, r->wheel->name))
        r->shown.contents.metadata = metadata;
    proceed(r);
}

static void on_sdist(rts_request *request)
{
    reading *r = request->owner;
    rts_str bytes, text;
    r->shown.size = request->total;
    if (part_at(r, request, 0, &bytes)) {
        const char *error = rts_sdist_metadata(r->net->ctx, bytes, &text);
        if (error)
            fail(r, RTS_FAILED, error);
        else
            adopt_metadata(r, text);
    }
    proceed(r);
}

static void start(reading *r)
{
    const char *url = r->source;
    r->requests = 1; /* so that an answer at once does not end the reading early */
    if (rts_ends(r->wheel->filename, ".tar.gz")) {
        ask(r, url, NULL, RTS_MAX_SDIST, on_sdist);
    } else {
        r->metadata_file_pending = r->wheel->has_metadata_file && r->wanted & RTS_READ_METADATA && !strchr(url, '?');
        if (r->metadata_file_pending)
            ask(r, rts_fmt(r->net->ctx, "%s.metadata", url), NULL, RTS_MAX_METADATA, on_metadata_file);
        if (rts_strings_has(&r->net->without_suffix_ranges, rts_dup(r->net->ctx, rts_url_origin(url))))
            ask_range(r, 0, 1, on_first_byte);
        else
            ask(r, url, rts_fmt(r->net->ctx, "-%d", TAIL), TAIL, on_suffix);
    }
    proceed(r);
}

const rts_remote *rts_remote_read(rts_net *net, rts_wheel *wheel, unsigned wanted)
{
    static const rts_remote barred = {.state = RTS_ABSENT, .failure = "its link may not be followed", .size = -1};
    rts_ctx *ctx = net->ctx;
    const char *url = rts_wheel_url(net, wheel);
    if (!url)
        return &barred;
    unsigned parts = wanted & (RTS_READ_METADATA | RTS_READ_LISTING);
    const char *key = rts_fmt(ctx, "%s %u %s", url, parts, wheel->sha256 ? wheel->sha256 : "");
    const char *alike = rts_fmt(ctx, "%s %u %s %s %.*s", wheel->base ? wheel->base : url, parts, wheel->name,
                                wheel->version->text, RTS_SHOW(rts_str_last(wheel->tags, "-")));
    reading *r = rts_map_get(&net->remotes, rts_s(wanted & RTS_READ_ANY_PYTHON ? alike : key));
    if (r)
        return &r->shown;
    r = RTS_NEW(ctx, reading);
    *r = (reading){.shown = {.url = url, .size = -1}, .net = net, .wheel = wheel, .key = key, .wanted = parts};
    rts_map_put(ctx, &net->remotes, rts_s(key), r);
    rts_map_put(ctx, &net->remotes, rts_s(alike), r);
    const char *copy = rts_remote_copy(net, wheel);
    r->source = copy ? rts_url_of_path(ctx, copy) : url;
    if (!copy && recall(r))
        r->shown = r->stale;
    else
        start(r);
    return &r->shown;
}

/* Copies are kept by file name: the wheels of two GPU families share one, and the later replaces the earlier. */
typedef struct {
    const char *url, *path;
} local_copy;

void rts_remote_add_copy(rts_net *net, const rts_wheel *wheel, const char *path)
{
    local_copy *copy = RTS_NEW(net->ctx, local_copy);
    *copy = (local_copy){wheel->url, path};
    rts_map_put(net->ctx, &net->local_copies, rts_s(wheel->filename), copy);
}

const char *rts_remote_copy(rts_net *net, const rts_wheel *wheel)
{
    const local_copy *copy = rts_map_get(&net->local_copies, rts_s(wheel->filename));
    return copy && rts_eq(copy->url, wheel->url) && rts_exists(net->ctx, copy->path) ? copy->path : NULL;
}
