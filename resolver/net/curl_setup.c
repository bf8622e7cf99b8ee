/* Starts libcurl, and gives each transfer its certificates, proxy, credentials and timeouts. */
#include "resolver/net/curl_setup.h"
#include "core/base/url.h"
#include "resolver/net/windows_proxy.h"

#ifdef RTS_STATIC_OPENSSL
#include <openssl/ssl.h>
#endif

static CURLcode initialise(void)
{
#ifdef RTS_STATIC_OPENSSL
    /* Otherwise it reads an openssl.cnf from the folder that it was built in. */
    OPENSSL_init_ssl(OPENSSL_INIT_NO_LOAD_CONFIG, NULL);
#endif
    return curl_global_init(CURL_GLOBAL_DEFAULT);
}

#ifdef _WIN32
#include "core/os/win32.h"
static SRWLOCK lock = SRWLOCK_INIT;
#define LOCK() AcquireSRWLockExclusive(&lock)
#define UNLOCK() ReleaseSRWLockExclusive(&lock)
#else
#include <pthread.h>
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
#define LOCK() pthread_mutex_lock(&lock)
#define UNLOCK() pthread_mutex_unlock(&lock)
#endif

/* Once for the process, and never undone: the embedder may use libcurl too. */
void rts_curl_initialise(rts_ctx *ctx)
{
    static bool done;
    LOCK();
    bool ready = done = done || !initialise();
    UNLOCK();
    if (!ready)
        rts_out_of_memory(ctx);
}

/* The portable program's libcurl has no default, since each distribution has its own place. */
static const char *system_certificates(rts_ctx *ctx)
{
#ifdef RTS_STATIC_OPENSSL
    static const char *const bundles[] = {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                                          "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"};
    for (size_t i = 0; i < RTS_COUNT(bundles); i++)
        if (rts_exists(ctx, bundles[i]))
            return bundles[i];
#endif
    (void)ctx;
    return NULL;
}

static void set_text(rts_ctx *ctx, CURL *easy, CURLoption option, const char *text)
{
    if (text && curl_easy_setopt(easy, option, text) == CURLE_OUT_OF_MEMORY)
        rts_out_of_memory(ctx);
}

/* As in pip, an entry without a port stands for every port of its host. */
static bool is_trusted_host(const rts_net *net, const char *url)
{
    rts_str authority = rts_url_origin(url);
    rts_str_seek(&authority, "://");
    for (size_t i = 0; i < net->trusted_hosts.n; i++) {
        rts_str rest = authority, entry = rts_s(net->trusted_hosts.at[i]);
        if (rts_str_drop_suffix(&entry, ":443") && rts_str_iis(authority, rts_dup(net->ctx, entry)))
            return true;
        if (rts_str_ieat(&rest, net->trusted_hosts.at[i]) && (!rest.n || *rest.at == ':'))
            return true;
    }
    return false;
}

static void set_certificates(const rts_net *net, CURL *easy, const char *url)
{
    bool is_folder = net->cert && rts_is_folder(net->ctx, net->cert);
    const char *bundle = net->cert && !is_folder ? net->cert : system_certificates(net->ctx),
               *folder = is_folder ? net->cert : net->cert_folder;
    set_text(net->ctx, easy, CURLOPT_CAINFO, bundle);
    set_text(net->ctx, easy, CURLOPT_PROXY_CAINFO, bundle);
    set_text(net->ctx, easy, CURLOPT_CAPATH, folder);
    set_text(net->ctx, easy, CURLOPT_PROXY_CAPATH, folder);
    set_text(net->ctx, easy, CURLOPT_SSLCERT, net->client_cert);
    /* Windows cannot ask about revocation behind many a company's proxy. */
    curl_easy_setopt(easy, CURLOPT_SSL_OPTIONS, (long)CURLSSLOPT_REVOKE_BEST_EFFORT);
    if (is_trusted_host(net, url)) {
        curl_easy_setopt(easy, CURLOPT_SSL_VERIFYPEER, 0L);
        curl_easy_setopt(easy, CURLOPT_SSL_VERIFYHOST, 0L);
    }
}

/* libcurl reads the proxy variables itself, and they rank between pip's setting and the system's. */
static void set_proxy(const rts_net *net, CURL *easy, const char *url)
{
    rts_ctx *ctx = net->ctx;
    const char *bypass, *proxies = rts_os_proxy(ctx, &bypass);
    if (net->proxy)
        set_text(ctx, easy, CURLOPT_PROXY, net->proxy);
    else if (proxies && !rts_env(ctx, rts_starts(url, "https:") ? "https_proxy" : "http_proxy") &&
             !rts_env(ctx, "all_proxy"))
        set_text(ctx, easy, CURLOPT_PROXY, rts_proxy_choose(ctx, url, proxies, bypass));
}

/* Each hop of a redirect is a transfer of its own, so a password goes to its own origin only. */
static void set_login(const rts_net *net, CURL *easy, const char *url)
{
    rts_ctx *ctx = net->ctx;
    rts_str login = rts_s(rts_facts_value(&net->logins, rts_dup_lower(ctx, rts_url_origin(url))));
    if (login.n) {
        set_text(ctx, easy, CURLOPT_USERNAME, rts_url_decode(ctx, rts_str_cut(&login, ':')));
        set_text(ctx, easy, CURLOPT_PASSWORD, rts_url_decode(ctx, login));
    } else {
        curl_easy_setopt(easy, CURLOPT_NETRC, (long)CURL_NETRC_OPTIONAL);
        set_text(ctx, easy, CURLOPT_NETRC_FILE, rts_env(ctx, "NETRC"));
    }
}

void rts_curl_configure(const rts_net *net, CURL *easy, const char *url)
{
    if (rts_starts(url, "https:"))
        set_certificates(net, easy, url);
    set_proxy(net, easy, url);
    set_login(net, easy, url);
    curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT_MS, (long)net->timeout);
}
