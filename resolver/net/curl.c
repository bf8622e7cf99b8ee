/* Runs HTTP transfers in parallel over libcurl. Each try and each hop of a redirect is a transfer of its own. */
#include "core/base/limits.h"
#include "resolver/net/curl_setup.h"
#include "resolver/net/http.h"
#include "resolver/net/retry.h"

#include <stdlib.h>

enum {
    PARALLEL = 48,
    SMALL_FILE = 1 << 20, /* one that may arrive whole when a part was asked for */
    ALL_BODIES = 2 * RTS_MAX_PAGE,
    LONGEST_URL = 8192,
    LONG_ABSENCE = 1000, /* milliseconds */
};

typedef struct transfer {
    struct transfer *next;
    struct rts_http *http;
    rts_request *request;
    rts_tries tries;

    CURL *easy; /* NULL while it waits for its turn */
    struct curl_slist *headers;
    uint64_t last_heard; /* when it was launched, or bytes last arrived */
    bool answered;
    char *body;
    size_t n, room;
    rts_ending hung_up; /* why we did, or RTS_END_COMPLETE */
    bool begun, has_range, no_memory;
    char etag[RTS_MAX_VALIDATOR], last_modified[RTS_MAX_VALIDATOR], location[LONGEST_URL / 2], error[CURL_ERROR_SIZE];
} transfer;

struct rts_http {
    CURLM *multi;
    transfer *transfers, *finishing, *spare;
    rts_cleanup *cleanup;
    size_t buffered;                /* by all bodies together */
    uint64_t last_answer, last_run; /* when a response last began, and when libcurl last ran */
};

static void drop_handle(transfer *t)
{
    if (t->easy) {
        curl_multi_remove_handle(t->http->multi, t->easy);
        curl_easy_cleanup(t->easy);
    }
    curl_slist_free_all(t->headers);
    t->easy = NULL;
    t->headers = NULL;
}

static void drop_body(transfer *t)
{
    free(t->body);
    t->http->buffered -= t->room;
    t->body = NULL;
    t->n = t->room = 0;
}

static void close_all(void *handle)
{
    struct rts_http *http = handle;
    for (transfer *t = http->transfers; t; t = t->next) {
        drop_handle(t);
        drop_body(t);
    }
    if (http->finishing)
        drop_body(http->finishing);
    curl_multi_cleanup(http->multi);
}

void rts_http_close(rts_net *net)
{
    if (net->http) {
        rts_release(net->ctx, net->http->cleanup);
        rts_progress(net->ctx, NULL, 0, 0);
    }
    net->http = NULL;
}

/* NULL if the value is empty, or too long to keep. */
static const char *copy_value(char *into, size_t room, rts_str value)
{
    value.n = value.n < room ? value.n : 0;
    memcpy(into, value.at, value.n);
    into[value.n] = 0;
    return value.n ? into : NULL;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): libcurl gives the signature. */
static size_t on_header(char *bytes, size_t size, size_t count, void *data)
{
    transfer *t = data;
    rts_request *request = t->request;
    rts_str value = {bytes, size * count}, key = rts_str_cut(&value, ':');
    uint64_t total;
    value = rts_str_trim(value);
    t->answered = true;
    t->http->last_answer = t->last_heard = rts_os_milliseconds();
    if (rts_str_iis(key, "ETag")) {
        request->new_etag = copy_value(t->etag, sizeof t->etag, value);
    } else if (rts_str_iis(key, "Last-Modified")) {
        request->last_modified = copy_value(t->last_modified, sizeof t->last_modified, value);
    } else if (rts_str_iis(key, "Location")) {
        copy_value(t->location, sizeof t->location, value);
    } else if (rts_str_iis(key, "Content-Range") && rts_str_ieat(&value, "bytes ") &&
               rts_str_eat_number(&value, &request->first)) {
        t->has_range = rts_str_seek(&value, "/") && rts_str_eat_number(&value, &total) && total <= INT64_MAX;
        request->total = t->has_range ? (int64_t)total : -1;
    }
    return size * count;
}

static int64_t announced_length(const transfer *t)
{
    curl_off_t length = -1;
    curl_easy_getinfo(t->easy, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &length);
    return length;
}

/* Judges a response by its headers, before its body costs anything. */
static rts_ending begin_body(transfer *t)
{
    rts_request *request = t->request;
    int64_t length = announced_length(t);
    t->begun = true;
    if (request->status == 206 && !t->has_range)
        return RTS_END_BAD_RANGE;
    if (request->status == 200) {
        request->first = 0;
        request->total = length;
    }
    if (request->receive)
        return RTS_END_COMPLETE;
    if (request->range && request->status == 200)
        return length > SMALL_FILE ? RTS_END_RANGE_IGNORED : RTS_END_COMPLETE;
    return length > (int64_t)request->limit ? RTS_END_TOO_LARGE : RTS_END_COMPLETE;
}

static rts_ending collect(transfer *t, rts_str bytes)
{
    const rts_request *request = t->request;
    bool range_ignored = request->range && request->status == 200;
    size_t limit = range_ignored ? SMALL_FILE : request->limit, n = t->n + bytes.n;
    if (n > limit)
        return range_ignored ? RTS_END_RANGE_IGNORED : RTS_END_TOO_LARGE;
    if (n > t->room) {
        int64_t length = announced_length(t);
        size_t room = length > (int64_t)n ? (size_t)length : n * 2;
        room = room < limit ? room : limit;
        if (t->http->buffered + room - t->room > ALL_BODIES)
            return RTS_END_TOO_LARGE;
        char *larger = realloc(t->body, room);
        if ((t->no_memory = !larger))
            return RTS_END_OTHER_ERROR;
        t->http->buffered += room - t->room;
        t->body = larger;
        t->room = room;
    }
    if (bytes.n)
        memcpy(t->body + t->n, bytes.at, bytes.n);
    t->n = n;
    return RTS_END_COMPLETE;
}

static void take_bytes(transfer *t, rts_str bytes)
{
    rts_request *request = t->request;
    t->hung_up = t->begun ? RTS_END_COMPLETE : begin_body(t);
    if (!t->hung_up && !request->receive)
        t->hung_up = collect(t, bytes);
    else if (!t->hung_up && !request->receive(request, bytes))
        t->hung_up = RTS_END_BY_RECEIVER;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): libcurl gives the signature. */
static size_t on_body(char *bytes, size_t size, size_t count, void *data)
{
    transfer *t = data;
    size_t n = size * count;
    t->last_heard = rts_os_milliseconds();
    curl_easy_getinfo(t->easy, CURLINFO_RESPONSE_CODE, &t->request->status);
    /* A short error page is read to its end, which keeps the connection open. */
    if (t->request->status != 200 && t->request->status != 206)
        return (t->n += n) < SMALL_FILE ? n : 0;
    take_bytes(t, (rts_str){bytes, n});
    return t->hung_up ? 0 : n;
}

static void add_header(rts_ctx *ctx, transfer *t, const char *name, const char *value)
{
    struct curl_slist *longer = curl_slist_append(t->headers, rts_fmt(ctx, "%s: %s", name, value));
    if (!longer)
        rts_out_of_memory(ctx);
    t->headers = longer;
}

static void add_headers(const rts_net *net, transfer *t)
{
    const rts_request *request = t->request;
    if (request->is_page)
        add_header(net->ctx, t, "Accept",
                   "text/html, application/vnd.pypi.simple.v1+html, application/vnd.pypi.simple.v1+json;q=0.9, "
                   "*/*;q=0.1");
    if (request->is_page && net->refresh)
        add_header(net->ctx, t, "Cache-Control", "max-age=0");
    if (request->etag)
        add_header(net->ctx, t, "If-None-Match", request->etag);
    if (request->if_range)
        add_header(net->ctx, t, "If-Range", request->if_range);
    curl_easy_setopt(t->easy, CURLOPT_HTTPHEADER, t->headers);
}

static void launch(rts_net *net, transfer *t)
{
    rts_ctx *ctx = net->ctx;
    rts_request *request = t->request;
    *t = (transfer){.next = t->next, .http = t->http, .request = request, .tries = t->tries, .easy = curl_easy_init()};
    t->last_heard = rts_os_milliseconds();
    t->tries.cert = net->cert;
    request->status = 0;
    request->new_etag = request->last_modified = NULL;
    if (!t->easy)
        rts_out_of_memory(ctx);
    /* libcurl copies the texts, and a download may launch many thousands of transfers. */
    rts_arena *scratch = rts_scratch_enter(ctx);
    add_headers(net, t);
    rts_curl_configure(net, t->easy, request->final_url);
    rts_scratch_free(ctx, scratch);
    /* Small requests wait to share one HTTP/2 connection. Downloads must not share one: a link limits each. */
    if (request->receive)
        curl_easy_setopt(t->easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    else if (rts_starts(request->final_url, "https:"))
        curl_easy_setopt(t->easy, CURLOPT_PIPEWAIT, 1L);
    curl_easy_setopt(t->easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(t->easy, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    curl_easy_setopt(t->easy, CURLOPT_BUFFERSIZE, request->receive ? 128L << 10 : 64L << 10);
    curl_easy_setopt(t->easy, CURLOPT_ERRORBUFFER, t->error);
    curl_easy_setopt(t->easy, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(t->easy, CURLOPT_HEADERDATA, t);
    curl_easy_setopt(t->easy, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(t->easy, CURLOPT_WRITEDATA, t);
    curl_easy_setopt(t->easy, CURLOPT_PRIVATE, t);
    if (curl_easy_setopt(t->easy, CURLOPT_URL, request->final_url) ||
        curl_easy_setopt(t->easy, CURLOPT_RANGE, request->range) ||
        curl_easy_setopt(t->easy, CURLOPT_USERAGENT, "rocm-torch-select/" RTS_VERSION) ||
        curl_easy_setopt(t->easy, CURLOPT_ACCEPT_ENCODING, request->is_page ? "gzip" : NULL) ||
        curl_multi_add_handle(t->http->multi, t->easy))
        rts_out_of_memory(ctx);
}

static struct rts_http *open_http(rts_ctx *ctx)
{
    struct rts_http *http = RTS_NEW(ctx, struct rts_http);
    rts_curl_initialise(ctx);
    if (!(http->multi = curl_multi_init()))
        rts_out_of_memory(ctx);
    http->cleanup = rts_defer(ctx, close_all, http);
    curl_multi_setopt(http->multi, CURLMOPT_MAXCONNECTS, (long)PARALLEL);
    return http;
}

void rts_http_start(rts_net *net, rts_request *request)
{
    struct rts_http *http = net->http = net->http ? net->http : open_http(net->ctx);
    transfer *t = http->spare ? http->spare : RTS_NEW(net->ctx, transfer), **end = &http->transfers;
    http->spare = t->next;
    *t = (transfer){.http = http, .request = request};
    while (*end)
        end = &(*end)->next;
    *end = t;
}

static rts_ending ending_of(CURLcode code)
{
    switch (code) {
    case CURLE_OK:
        return RTS_END_COMPLETE;
    case CURLE_PARTIAL_FILE:
    case CURLE_GOT_NOTHING:
    case CURLE_RECV_ERROR:
    case CURLE_SEND_ERROR:
    case CURLE_HTTP2:
    case CURLE_HTTP2_STREAM:
    case CURLE_SSL_CONNECT_ERROR:
        return RTS_END_CUT_OFF;
    case CURLE_OPERATION_TIMEDOUT:
        return RTS_END_STALLED;
    case CURLE_COULDNT_RESOLVE_PROXY:
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_CONNECT:
        return RTS_END_UNREACHABLE;
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
        return RTS_END_UNTRUSTED;
    default:
        return RTS_END_OTHER_ERROR;
    }
}

static void complete(struct rts_http *http, transfer *t)
{
    rts_request *request = t->request;
    transfer **link = &http->transfers;
    while (*link != t)
        link = &(*link)->next;
    *link = t->next;
    http->finishing = t;
    if (request->state == RTS_READY && request->status == 200 && !request->receive)
        request->total = (int64_t)request->body.n;
    if (request->done)
        request->done(request);
    drop_body(t);
    http->finishing = NULL;
    t->next = http->spare;
    http->spare = t;
}

/* True if the request has ended. */
static bool end_transfer(rts_net *net, transfer *t, CURLcode code)
{
    rts_request *request = t->request;
    curl_off_t retry_after = 0;
    curl_easy_getinfo(t->easy, CURLINFO_RESPONSE_CODE, &request->status);
    curl_easy_getinfo(t->easy, CURLINFO_RETRY_AFTER, &retry_after);
    if (!code && !t->begun && (request->status == 200 || request->status == 206))
        take_bytes(t, rts_s(""));
    rts_exchange exchange = {.ending = t->hung_up ? t->hung_up : ending_of(code),
                             .error = *t->error ? t->error : curl_easy_strerror(code),
                             .location = t->location,
                             .retry_after = retry_after,
                             .length = announced_length(t),
                             .delivered = t->begun && request->receive};
    drop_handle(t);
    if (t->no_memory || code == CURLE_OUT_OF_MEMORY)
        rts_out_of_memory(net->ctx);
    request->body = t->body ? (rts_str){t->body, t->n} : rts_s("");
    request->state = rts_exchange_judge(net, request, &exchange, &t->tries);
    bool ended = request->state != RTS_PENDING;
    net->finished += ended;
    if (ended)
        complete(net->http, t);
    else
        drop_body(t);
    return ended;
}

/* A small mirror answers one request at a time. While it answers our others, one without an answer is only queued.
 * Time in which we did not run libcurl does not count either. True if a request has ended. */
static bool end_stalled(rts_net *net)
{
    struct rts_http *http = net->http;
    uint64_t now = rts_os_milliseconds(), away = now - http->last_run > LONG_ABSENCE ? now - http->last_run : 0;
    transfer *stalled = NULL;
    http->last_run = now;
    for (transfer *t = http->transfers; t; t = t->next) {
        if (!t->answered && !t->request->receive && t->last_heard < http->last_answer)
            t->last_heard = http->last_answer;
        t->last_heard = t->last_heard + away < now ? t->last_heard + away : now;
        stalled = !stalled && t->easy && now - t->last_heard >= net->timeout ? t : stalled;
    }
    return stalled && end_transfer(net, stalled, CURLE_OPERATION_TIMEDOUT);
}

/* Returns when to come back: at once if a transfer was launched, else when one is due, at the latest `until`. */
static uint64_t launch_due(rts_net *net, uint64_t until)
{
    uint64_t now = rts_os_milliseconds();
    size_t active = 0;
    for (const transfer *t = net->http->transfers; t; t = t->next)
        active += t->easy != NULL;
    for (transfer *t = net->http->transfers; t && active < PARALLEL; t = t->next) {
        if (t->easy)
            continue;
        until = t->tries.not_before < until ? t->tries.not_before : until;
        if (t->tries.not_before <= now) {
            launch(net, t);
            active++;
        }
    }
    return until;
}

bool rts_http_wait(rts_net *net, unsigned milliseconds)
{
    struct rts_http *http = net->http;
    if (!http || !http->transfers || rts_cancelled(net->ctx))
        return false;
    for (uint64_t until = rts_os_milliseconds() + milliseconds;;) {
        bool ended = false;
        int running, queued;
        if (curl_multi_perform(http->multi, &running) == CURLM_OUT_OF_MEMORY)
            rts_out_of_memory(net->ctx);
        for (const CURLMsg *message; (message = curl_multi_info_read(http->multi, &queued));) {
            char *owner = NULL;
            curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &owner);
            ended |= end_transfer(net, (transfer *)(void *)owner, message->data.result);
        }
        ended |= end_stalled(net);
        uint64_t wake = launch_due(net, until), now = rts_os_milliseconds();
        if (ended || now >= until)
            return true;
        if (wake > now)
            curl_multi_poll(http->multi, NULL, 0, (int)(wake - now), NULL);
    }
}

const char *rts_http_join(rts_ctx *ctx, const char *base, const char *link)
{
    CURLU *handle = curl_url();
    char *text = NULL, copy[LONGEST_URL] = "";
    CURLUcode code = handle ? curl_url_set(handle, CURLUPART_URL, base, 0) : CURLUE_OUT_OF_MEMORY;
    if (!code)
        code = curl_url_set(handle, CURLUPART_URL, link, 0);
    if (!code)
        code = curl_url_get(handle, CURLUPART_URL, &text, 0);
    if (!code)
        copy_value(copy, sizeof copy, rts_s(text));
    curl_free(text);
    curl_url_cleanup(handle);
    if (code == CURLUE_OUT_OF_MEMORY)
        rts_out_of_memory(ctx);
    return *copy ? rts_dup(ctx, rts_s(copy)) : NULL;
}
