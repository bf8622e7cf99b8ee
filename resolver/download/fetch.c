/* Distance, or a server, limits each connection, so a large file is fetched as ranges over many. A file's first
 * request goes alone: its response gives the size and the validator that all later ones must match. */
#include "resolver/download/fetch.h"

enum {
    CONNECTIONS = 16,
    /* Ranges shrink as the download nears its end, so that all connections finish together. */
    SMALLEST_RANGE = 2 << 20,
    LARGEST_RANGE = 32 << 20,
    PAUSE = 1000,         /* milliseconds between tries while nothing arrives */
    RESTARTS_IN_PARTS = 1 /* after more, a file is fetched in one request */
};

typedef struct {
    rts_fetcher *fetcher;
    rts_fetch *file; /* NULL when the connection is free */
    rts_gap *gap;
    rts_request request;
    char range[48], validator[RTS_MAX_VALIDATOR];
    bool begun, made_progress;
} connection;

struct rts_fetcher {
    rts_net *net;
    rts_fetch *files;
    size_t n;
    connection connections[CONNECTIONS];
    unsigned busy, allowed; /* a server may refuse connections beyond a number that it does not tell */
    uint64_t failing_since; /* the first failure since a new byte of any file arrived, or 0 */
};

rts_fetcher *rts_fetcher_new(rts_net *net, rts_fetch *files, size_t n)
{
    rts_fetcher *fetcher = RTS_NEW(net->ctx, rts_fetcher);
    *fetcher = (rts_fetcher){.net = net, .files = files, .n = n, .allowed = CONNECTIONS};
    for (rts_fetch *file = files; file < files + n; file++)
        file->single_stream = file->expected_size >= 0 && file->expected_size < 2LL * SMALLEST_RANGE;
    return fetcher;
}

uint64_t rts_fetch_size(const rts_fetch *file)
{
    int64_t size = file->partial.size >= 0 ? file->partial.size : file->expected_size;
    return size > (int64_t)file->partial.received ? (uint64_t)size : file->partial.received;
}

/* Returns why a response's body does not go with the bytes that we have, or NULL. */
static const char *accept_response(connection *c)
{
    const rts_request *request = &c->request;
    rts_fetch *file = c->file;
    rts_partial *partial = &file->partial;
    /* Not every server heeds If-Range, so we compare too. */
    rts_str validator = rts_s(rts_request_validator(request));
    if (validator.n && *partial->validator && !rts_str_is(validator, partial->validator))
        return "it changes on the server while it is read";
    if (request->status == 200 && (partial->received || file->requests > 1))
        return "the transfer was cut off, and the server cannot resume it";
    if (partial->size >= 0 && request->total != partial->size)
        return "its size changes while it is read";
    if (request->first != c->gap->first)
        return "the server sent another part than was asked for";
    if (request->status == 200) {
        file->single_stream = true;
        c->gap->end = UINT64_MAX;
        c->gap->next = NULL;
    }
    file->in_one_piece = !partial->received && request->total >= 0;
    file->answered = true;
    if (validator.n)
        memcpy(partial->validator, validator.at, validator.n + 1);
    if (request->total >= 0)
        rts_partial_set_size(partial, (uint64_t)request->total);
    return NULL;
}

static bool receive(rts_request *request, rts_str bytes)
{
    connection *c = request->owner;
    rts_fetch *file = c->file;
    if (!c->begun && !file->spoiled)
        file->spoiled = accept_response(c);
    c->begun = true;
    if (file->spoiled || file->disk_error)
        return false;
    uint64_t room = c->gap->end - c->gap->first;
    file->disk_error = rts_partial_write(&file->partial, c->gap, rts_str_head(bytes, (size_t)room));
    /* Bytes that are fetched again after a restart are no progress, or a file could be restarted for ever. */
    if (file->partial.received > file->most_received) {
        file->most_received = file->partial.received;
        c->made_progress = true;
        c->fetcher->failing_since = 0;
    }
    return !file->disk_error && bytes.n <= room;
}

/* A failure that may pass is final only once nothing new has arrived for the timeout. */
static void try_again_later(rts_fetcher *fetcher, rts_fetch *file, const char *why)
{
    uint64_t now = rts_os_milliseconds();
    if (!fetcher->failing_since)
        fetcher->failing_since = now;
    if (now - fetcher->failing_since >= fetcher->net->timeout)
        file->failure = why;
    if (!fetcher->busy)
        file->not_before = now + PAUSE;
    fetcher->allowed = fetcher->busy ? fetcher->busy : 1;
}

void rts_fetch_restart(rts_fetcher *fetcher, rts_fetch *file, bool single_stream)
{
    rts_partial_discard(fetcher->net->ctx, &file->partial);
    if (file->restarts > RESTARTS_IN_PARTS)
        try_again_later(fetcher, file, file->spoiled);
    else
        file->most_received = 0;
    file->single_stream |= ++file->restarts > RESTARTS_IN_PARTS || single_stream;
    file->answered = file->tail_requested = false;
    file->spoiled = NULL;
}

static void end_request(rts_fetcher *fetcher, connection *c)
{
    const rts_request *request = &c->request;
    rts_fetch *file = c->file;
    c->file = NULL;
    c->gap->requested = false;
    file->requests--;
    fetcher->busy--;
    if (file->spoiled || file->disk_error)
        return;
    file->gone |= request->state == RTS_ABSENT;
    /* Without a stated length, only the check of the file can tell its end from a cut. */
    if (request->state == RTS_READY && file->partial.size < 0)
        rts_partial_set_size(&file->partial, c->gap->first);
    if (c->gap->first == c->gap->end)
        fetcher->allowed += fetcher->allowed < CONNECTIONS;
    else if (request->range_refused)
        file->spoiled = request->failure;
    else if (request->state != RTS_READY && !request->transient)
        file->failure = request->failure;
    else if (!c->made_progress)
        try_again_later(fetcher, file, request->failure ? request->failure : "the server sent less than was asked for");
}

static bool is_open(const rts_gap *gap) { return gap->first < gap->end && !gap->requested; }

/* The bytes that no request is out for; at least 1 if there may be any. */
static uint64_t unrequested(const rts_fetch *file)
{
    uint64_t sum = 0, size = rts_fetch_size(file);
    for (const rts_gap *gap = file->partial.gaps; gap; gap = gap->next)
        if (is_open(gap))
            sum += gap->end != UINT64_MAX ? gap->end - gap->first : size > gap->first ? size - gap->first : 1;
    return sum;
}

static bool may_request(const rts_fetch *file)
{
    return !file->spoiled && !file->failure && !file->disk_error && file->not_before <= rts_os_milliseconds() &&
           (!file->requests || (file->answered && !file->single_stream));
}

/* Cuts the next range to request out of the file's gaps. */
static rts_gap *take_gap(rts_ctx *ctx, rts_fetch *file, uint64_t length)
{
    rts_gap *first = NULL, *last = NULL;
    for (rts_gap *gap = file->partial.gaps; gap; gap = gap->next) {
        last = is_open(gap) ? gap : last;
        first = first ? first : last;
    }
    if (!first || file->single_stream)
        return first;
    /* The zip directory is at the end, and the check of the entries starts from it. */
    if (file->answered && !file->tail_requested) {
        file->tail_requested = true;
        return last->end - last->first < 2ULL * SMALLEST_RANGE ? last
                                                               : rts_gap_split(ctx, last, last->end - SMALLEST_RANGE);
    }
    if (first->end - first->first >= length + SMALLEST_RANGE)
        rts_gap_split(ctx, first, first->first + length);
    return first;
}

static void start_request(rts_fetcher *fetcher, rts_fetch *file, uint64_t length)
{
    rts_partial *partial = &file->partial;
    if ((file->disk_error = rts_partial_open(fetcher->net->ctx, partial)))
        return;
    connection *c = fetcher->connections;
    while (c->file)
        c++;
    rts_gap *gap = take_gap(fetcher->net->ctx, file, length);
    bool to_end = gap->end >= (uint64_t)partial->size;
    *c = (connection){.fetcher = fetcher, .file = file, .gap = gap};
    int n = snprintf(c->range, sizeof c->range, "%llu-", (unsigned long long)gap->first);
    if (!to_end)
        (void)snprintf(c->range + n, sizeof c->range - (size_t)n, "%llu", (unsigned long long)gap->end - 1);
    memcpy(c->validator, partial->validator, sizeof c->validator);
    c->request = (rts_request){.url = file->url,
                               .range = gap->first || !to_end ? c->range : NULL,
                               .if_range = partial->received && *c->validator ? c->validator : NULL,
                               .receive = receive,
                               .owner = c};
    gap->requested = true;
    file->requests++;
    fetcher->busy++;
    rts_net_start(fetcher->net, &c->request);
}

/* Every file's first request goes out early. Then the files are fetched one after another, the largest first, so that
 * each can be checked and unpacked while the next arrives. */
static bool goes_before(const rts_fetch *a, const rts_fetch *b)
{
    return a->answered != b->answered ? b->answered : rts_fetch_size(a) > rts_fetch_size(b);
}

/* False if there is nothing to request. */
static bool start_next(rts_fetcher *fetcher)
{
    rts_fetch *chosen = NULL;
    uint64_t left = 0;
    for (rts_fetch *file = fetcher->files; file < fetcher->files + fetcher->n; file++) {
        uint64_t own = unrequested(file);
        left += own;
        if (own && may_request(file) && (!chosen || goes_before(file, chosen)))
            chosen = file;
    }
    if (!chosen)
        return false;
    uint64_t share = (left < rts_fetch_size(chosen) ? left : rts_fetch_size(chosen)) / CONNECTIONS / 2;
    start_request(fetcher, chosen,
                  share < SMALLEST_RANGE  ? SMALLEST_RANGE
                  : share > LARGEST_RANGE ? LARGEST_RANGE
                                          : share);
    return true;
}

void rts_fetcher_advance(rts_fetcher *fetcher)
{
    for (connection *c = fetcher->connections; c < fetcher->connections + CONNECTIONS; c++)
        if (c->file && c->request.state != RTS_PENDING)
            end_request(fetcher, c);
    while (fetcher->busy < fetcher->allowed && start_next(fetcher))
        continue;
}
