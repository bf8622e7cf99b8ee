/* Decides between an answer, a failure, a redirect and another try. */
#include "resolver/net/retry.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/base/url.h"

enum {
    TRIES = 3,
    FIRST_PAUSE = 150,  /* milliseconds; the second is four times that */
    LONGEST_PAUSE = 30, /* seconds; a server that asks for more has failed */
};

static rts_state fail(rts_request *request, const char *why)
{
    request->failure = why;
    return RTS_FAILED;
}

static rts_state fail_for_now(rts_request *request, const char *why)
{
    request->transient = true;
    return fail(request, why);
}

static rts_state retry(rts_ctx *ctx, rts_request *request, const rts_exchange *exchange, rts_tries *tries,
                       const char *why)
{
    if (exchange->retry_after > LONGEST_PAUSE)
        return fail(request, rts_fmt(ctx, "%s, and asked to wait %lld s", why, (long long)exchange->retry_after));
    int64_t pause = exchange->retry_after > 0 ? exchange->retry_after * 1000 : FIRST_PAUSE << (2 * tries->failures);
    if (exchange->delivered)
        return fail_for_now(request, why);
    if (++tries->failures == TRIES)
        return fail_for_now(request, rts_fmt(ctx, "%s, %d times", why, TRIES));
    tries->not_before = rts_os_milliseconds() + (uint64_t)pause;
    return RTS_PENDING;
}

static rts_state follow(rts_net *net, rts_request *request, const char *location, rts_tries *tries)
{
    const char *next = *location ? rts_net_resolve(net, request->final_url, location) : NULL;
    if (!next || rts_url_is_file(next))
        return fail(request, rts_glob("http:*", location) ? "it redirects from https to http"
                                                          : "it redirects to a place that cannot be followed");
    if (++tries->redirects > RTS_MAX_REDIRECTS)
        return fail(request, "it redirects without end");
    request->final_url = next;
    return RTS_PENDING;
}

static rts_state try_second_cert(rts_net *net, rts_request *request, rts_tries *tries, const char *error)
{
    if (!net->second_cert || tries->changed_cert)
        return fail(request,
                    rts_fmt(net->ctx, "its certificate is not trusted (%s); give your company's with --cert", error));
    tries->changed_cert = true;
    /* A request that failed beside this one may have changed them already. */
    if (tries->cert == net->cert) {
        net->cert = net->second_cert;
        net->second_cert = tries->cert;
    }
    return RTS_PENDING;
}

/* Without a length, only the closing tags tell a whole page from a part. */
static bool is_cut_page(const rts_request *request, const rts_exchange *exchange)
{
    rts_str body = rts_str_trim(request->body), end = rts_str_skip(body, body.n > 2048 ? body.n - 2048 : 0);
    if (!request->is_page || !rts_str_ihas(rts_str_head(body, 2048), "<body"))
        return false;
    return !rts_str_ihas(end, "</body") && !rts_str_ihas(end, "</html") &&
           (exchange->length < 0 || body.at[body.n - 1] != '>');
}

static rts_state judge_status(rts_net *net, rts_request *request, const rts_exchange *exchange, rts_tries *tries)
{
    rts_ctx *ctx = net->ctx;
    long status = request->status;
    if (status == 200 || status == 206)
        return is_cut_page(request, exchange) ? retry(ctx, request, exchange, tries, "the page was cut off")
                                              : RTS_READY;
    if (status == 304 && request->etag)
        return RTS_UNCHANGED;
    if (status >= 300 && status < 400)
        return follow(net, request, exchange->location, tries);
    if (status == 401)
        return fail(request, "the server answered 401: it wants a user name and password, in the URL or in netrc, and "
                             "was given none or a wrong one");
    const char *answered = rts_fmt(ctx, "the server answered %ld", status);
    if (status == 429 || status == 408 || (status >= 500 && status != 501))
        return retry(ctx, request, exchange, tries, answered);
    request->failure = answered;
    request->range_refused = request->range && (status == 400 || status == 405 || status == 416 || status == 501);
    return status == 403 || status == 404 || status == 410 ? RTS_ABSENT : RTS_FAILED;
}

rts_state rts_exchange_judge(rts_net *net, rts_request *request, const rts_exchange *exchange, rts_tries *tries)
{
    rts_ctx *ctx = net->ctx;
    /* What became of an error page's body does not matter. */
    if (exchange->ending == RTS_END_COMPLETE || request->status >= 300)
        return judge_status(net, request, exchange, tries);
    const char *error = rts_text_quote(ctx, rts_s(exchange->error));
    switch (exchange->ending) {
    case RTS_END_CUT_OFF:
        return retry(ctx, request, exchange, tries, rts_fmt(ctx, "the transfer was cut off (%s)", error));
    case RTS_END_STALLED:
        return fail_for_now(request, rts_fmt(ctx, "nothing arrived for %u s", (net->timeout + 999) / 1000));
    case RTS_END_UNREACHABLE:
        return fail_for_now(request, error);
    case RTS_END_UNTRUSTED:
        return try_second_cert(net, request, tries, error);
    case RTS_END_TOO_LARGE:
        return fail(request, rts_fmt(ctx, "it is larger than the limit of %u MiB",
                                     (unsigned)((request->limit + 0xfffff) >> 20)));
    case RTS_END_RANGE_IGNORED:
        return RTS_NO_RANGES;
    case RTS_END_BAD_RANGE:
        request->range_refused = request->range != NULL;
        return fail(request, "the server sent a part without saying which");
    default:
        return fail(request, error);
    }
}
