/* Opens the network, and sends each request to a server or to the disk. */
#include "core/base/url.h"
#include "resolver/net/cache.h"
#include "resolver/net/file.h"
#include "resolver/net/http.h"

/* In milliseconds. */
enum { DEFAULT_TIMEOUT = 15000, MOMENT = 100, BEFORE_PROGRESS = 1000 };

/* pip's setting is often made for the whole machine, and a variable for one shell, so each gets a try. conda sets
 * SSL_CERT_FILE by itself, so that comes after the variables that a person sets. */
static void choose_certificates(rts_net *net, const rts_net_settings *settings)
{
    static const char *const variables[] = {"REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE"};
    const char *of_variable = NULL;
    if ((net->cert = settings->cert))
        return;
    for (size_t i = 0; !of_variable && i < RTS_COUNT(variables); i++)
        of_variable = rts_env(net->ctx, variables[i]);
    net->cert = settings->pip_cert ? settings->pip_cert : of_variable;
    net->second_cert = rts_eq(net->cert, of_variable) ? NULL : of_variable;
    net->cert_folder = rts_env(net->ctx, "SSL_CERT_DIR");
}

/* "2" or "0.5"; digits after the tenths are dropped. */
static unsigned milliseconds_of(rts_str seconds)
{
    uint64_t whole = 0;
    rts_str_eat_number(&seconds, &whole);
    return (unsigned)whole * 1000 + (seconds.n > 1 ? (unsigned)(seconds.at[1] - '0') * 100 : 0);
}

rts_net *rts_net_open(rts_ctx *ctx, const rts_net_settings *settings)
{
    rts_net *net = RTS_NEW(ctx, rts_net);
    *net = (rts_net){.ctx = ctx,
                     .trusted_hosts = settings->trusted_hosts,
                     .proxy = settings->proxy,
                     .client_cert = settings->client_cert,
                     .offline = settings->offline,
                     .refresh = settings->refresh && !settings->offline,
                     .strict = settings->strict,
                     .timeout = settings->timeout ? milliseconds_of(rts_s(settings->timeout)) : DEFAULT_TIMEOUT,
                     .cache_folder = rts_cache_folder(ctx)};
    if (settings->mirror && !(net->mirror = rts_net_address(net, settings->mirror, true))) {
        rts_fail(ctx, RTS_EXIT_USAGE, "bad-option",
                 "give a URL that begins with https://, http:// or file:, or a folder",
                 "the mirror %s is neither a URL nor a folder", rts_url_for_message(ctx, settings->mirror));
        return NULL;
    }
    if (settings->cert && !rts_exists(ctx, settings->cert)) {
        rts_fail(ctx, RTS_EXIT_USAGE, "bad-input", "--cert takes a PEM file of certificates", "there is no file %s",
                 settings->cert);
        return NULL;
    }
    choose_certificates(net, settings);
    return net;
}

void rts_net_drop_requests(rts_net *net)
{
    rts_http_close(net);
    net->started = net->finished = 0;
    net->pages = net->remotes = (rts_map){0};
}

void rts_net_close(rts_net *net)
{
    rts_net_drop_requests(net);
    if (net->watcher.finish)
        net->watcher.finish(net->watcher.data);
    rts_file_close(net->ctx, &net->store_lease);
    if (net->temporary_store)
        rts_remove_tree(net->ctx, net->temporary_store);
    net->temporary_store = NULL;
    if (net->cache_written)
        rts_cache_prune(net);
}

void rts_net_start(rts_net *net, rts_request *request)
{
    request->state = RTS_PENDING;
    request->total = -1;
    request->final_url = request->url;
    if (rts_url_is_file(request->url)) {
        rts_file_serve(net->ctx, request);
    } else if (net->offline) {
        request->state = RTS_FAILED;
        request->failure = "it is not in the cache, and --offline is set";
    } else {
        if (!net->started++)
            net->first_started = rts_os_milliseconds();
        rts_http_start(net, request);
    }
    if (request->state != RTS_PENDING && request->done)
        request->done(request);
}

bool rts_net_wait_for(rts_net *net, unsigned milliseconds) { return rts_http_wait(net, milliseconds); }

bool rts_net_wait(rts_net *net)
{
    if (net->finished < net->started && rts_os_milliseconds() - net->first_started > BEFORE_PROGRESS)
        rts_progress(net->ctx, "reading the indexes", net->finished, net->started);
    return rts_http_wait(net, MOMENT);
}

static void keep_body(rts_request *request) { request->body.at = rts_dup(request->owner, request->body); }

rts_request *rts_net_get(rts_net *net, const char *url, size_t limit)
{
    rts_request *request = RTS_NEW(net->ctx, rts_request);
    *request =
        (rts_request){.url = url, .limit = limit, .done = keep_body, .owner = net->ctx, .failure = "it was cancelled"};
    rts_net_start(net, request);
    while (request->state == RTS_PENDING && rts_net_wait(net))
        continue;
    return request;
}
