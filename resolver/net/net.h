/* Requests for URLs and local files. They run in parallel while someone calls rts_net_wait(); nothing else blocks. */
#ifndef RTS_NET_H
#define RTS_NET_H

#include "core/base/ctx.h"
#include "core/base/facts.h"
#include "core/os/os.h"

/* The room for an ETag or a date, with its NUL. A longer one is ignored. */
enum { RTS_MAX_VALIDATOR = 200 };

typedef enum {
    RTS_PENDING,
    RTS_READY,
    RTS_ABSENT, /* 403, 404 or 410 */
    RTS_FAILED,
    RTS_UNCHANGED, /* 304 */
    RTS_NO_RANGES, /* the server ignored the range and began to send a large file, so we hung up */
} rts_state;

typedef struct rts_request rts_request;

struct rts_request {
    const char *url;      /* from rts_net_address() or rts_net_resolve() */
    const char *range;    /* "0-99", "100-" or "-100" */
    const char *etag;     /* for If-None-Match */
    const char *if_range; /* an ETag or a date */
    bool is_page;
    size_t limit; /* on the size of `body` */
    /* If set, takes the body as it arrives, over a connection of its own; false ends the request as failed.
     * It must not allocate. Once it has been called, the request is not retried. */
    bool (*receive)(rts_request *, rts_str bytes);
    /* If set, called once, perhaps before rts_net_start() returns. It may allocate and start requests. */
    void (*done)(rts_request *);
    void *owner;

    /* The response. */
    rts_state state;
    long status;         /* 0 if none came */
    const char *failure; /* a phrase, for RTS_ABSENT and RTS_FAILED */
    bool transient;      /* the failure may pass: a cut, a stall, a 5xx, an unreachable host */
    bool range_refused;  /* the failure is about the range, so a request for the whole file may work */
    const char *final_url;
    uint64_t first; /* the body's offset in the file */
    int64_t total;  /* the size of the whole file, or -1 */
    /* Valid during the callbacks only. The headers are NULL if they were not sent. */
    rts_str body;
    const char *new_etag, *last_modified;
};

/* What tells this upload of a file from another, or NULL. If-Range takes no weak ETag (RFC 9110, 13.1.5). */
static inline const char *rts_request_validator(const rts_request *request)
{
    return request->new_etag && !rts_starts(request->new_etag, "W/") ? request->new_etag : request->last_modified;
}

/* The options that concern the network, as the user gave them. */
typedef struct {
    const char *mirror, *timeout, *cert;
    bool offline, refresh, strict;
    const char *pip_cert;      /* pip's `cert` setting */
    rts_strings trusted_hosts; /* pip's `trusted-host`: "host" or "host:port", whose certificate is not checked */
    const char *proxy;         /* pip's `proxy`, which wins over the proxy variables */
    const char *client_cert;   /* pip's `client-cert`: one file with the key and the certificate */
} rts_net_settings;

/* Someone who works on a download's files while others are still arriving. Zeroed if there is none. */
typedef struct {
    /* Called with the path of each file that is complete, and with NULL several times a second while others remain. */
    void (*watch)(void *data, const char *arrived);
    void (*finish)(void *data); /* called by rts_net_close(), while the files are still there */
    void *data;
} rts_download_watcher;

typedef struct {
    rts_ctx *ctx;
    const char *mirror; /* ends with "/" */
    /* Files or folders of certificates to trust; NULL for the system's. The two change places when a server's
     * certificate fails, if there is a second. */
    const char *cert, *second_cert;
    const char *cert_folder; /* trusted as well */
    rts_strings trusted_hosts;
    const char *proxy, *client_cert;
    rts_strings direct_origins; /* whose links are not mirrored */
    rts_facts logins;           /* an origin, and its "user:password" */
    bool offline, refresh, strict;
    unsigned timeout; /* milliseconds */
    const char *cache_folder;
    bool cache_written;
    struct rts_http *http;
    unsigned started, finished; /* requests to servers, for showing progress */
    uint64_t first_started;

    /* What resolver/index keeps during a run. */
    rts_map pages, remotes, local_copies;
    rts_strings without_suffix_ranges; /* origins that mishandle "Range: bytes=-N" */

    rts_download_watcher watcher;

    /* What resolver/download keeps until rts_net_close(). */
    rts_file store_lease;
    const char *temporary_store;
} rts_net;

/* NULL after failing with exit 2. */
rts_net *rts_net_open(rts_ctx *ctx, const rts_net_settings *settings);
void rts_net_close(rts_net *net);
void rts_net_start(rts_net *net, rts_request *request);
/* Returns when a request has ended, or after a moment, and reports progress when the wait gets long.
 * False if no request is under way, or on cancelling. */
bool rts_net_wait(rts_net *net);
/* The same for at most that long, and without reporting progress. */
bool rts_net_wait_for(rts_net *net, unsigned milliseconds);
/* Ends every request without its callback, closes the connections, and forgets the pages and wheels that were read. */
void rts_net_drop_requests(rts_net *net);
/* Fetches one body into the arena. */
rts_request *rts_net_get(rts_net *net, const char *url, size_t limit);

/* A URL or a local path from the user or the catalog, in the form that requests take: mirrored, and without its
 * credentials, which are kept for that origin alone. NULL if it is neither. */
const char *rts_net_address(rts_net *net, const char *given, bool as_folder);
/* The same for the installer's own indexes and files, which the mirror does not stand for, nor for their links. */
const char *rts_net_direct_address(rts_net *net, const char *given, bool as_folder);
/* A link or a redirect in that form. NULL if it is malformed, leads from https to http, or leads from a server to a
 * local file. */
const char *rts_net_resolve(rts_net *net, const char *base, const char *link);

#endif
