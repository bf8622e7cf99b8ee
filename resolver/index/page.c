/* Loads a page from the cache or the network, and hands out its files. */
#include "resolver/index/page.h"
#include "core/base/limits.h"
#include "core/base/url.h"
#include "core/model/package.h"

enum {
    FRESH_SECONDS = 600,
    SEEN_SECONDS = 7 * 24 * 3600, /* a page that has been missing for longer was removed */
};

static bool is_wanted(const void *data, const char *section)
{
    const rts_python *python = data;
    if (!python || *section == '.' || rts_eq(section, "sdist"))
        return true;
    rts_tags_fit fit = rts_tags_check(python, rts_s(section));
    return python->minor ? fit == RTS_TAGS_FIT : fit != RTS_TAGS_OTHER_OS;
}

static bool has_all(const rts_page *page, const rts_python *python)
{
    for (size_t i = 0; i < page->summary.sections.n; i++)
        if (!page->summary.sections.at[i].text.at && is_wanted(python, page->summary.sections.at[i].name))
            return false;
    return true;
}

static void adopt_summary(rts_page *page)
{
    page->state = rts_cache_get(&page->summary, ".absent") ? RTS_ABSENT : RTS_READY;
    if (page->state == RTS_ABSENT && !page->stale)
        page->failure = rts_cache_get(&page->summary, ".absent");
}

static void fall_back(rts_page *page, const char *failure)
{
    page->failure = failure;
    page->stale = page->summary.sections.n && !page->net->strict;
    if (page->stale)
        adopt_summary(page);
    else
        page->state = RTS_FAILED;
}

static bool was_seen_lately(const rts_page *page)
{
    return rts_cache_get(&page->summary, ".base") && page->summary.age < SEEN_SECONDS;
}

/* Returns why the response is of no use, or NULL. */
static const char *summarise_response(rts_page *page, const rts_request *request, rts_cache_entry *summary)
{
    rts_ctx *ctx = page->net->ctx;
    if (request->state == RTS_UNCHANGED) {
        *summary = page->summary;
        return NULL;
    }
    if (request->state == RTS_ABSENT && !page->must_exist && was_seen_lately(page))
        return rts_fmt(ctx, "%s, though the page was there at an earlier run", request->failure);
    if (request->state == RTS_ABSENT && !page->must_exist) {
        rts_cache_put(ctx, summary, ".absent", request->failure);
        return NULL;
    }
    const char *failure = request->state != RTS_READY ? request->failure
                                                      : rts_page_summarise(page->net, request->body, request->final_url,
                                                                           page->project, summary);
    if (failure)
        return failure;
    page->empty = page->project && summary->sections.n == 1;
    if (page->empty && !rts_url_is_file(page->url))
        return rts_fmt(ctx, "the page lists no file of %s; a sign-in page may be in the way", page->project);
    rts_cache_put(ctx, summary, ".absent", page->empty ? "the folder is empty" : NULL);
    rts_cache_put(ctx, summary, ".etag", request->new_etag ? rts_dup(ctx, rts_s(request->new_etag)) : NULL);
    return NULL;
}

static void consult_parent(rts_page *page);

static void wake_children(rts_page *page)
{
    while (page->state != RTS_PENDING && page->missing_children.n)
        consult_parent(page->missing_children.at[--page->missing_children.n]);
}

static void on_response(rts_request *request)
{
    rts_page *page = request->owner;
    rts_cache_entry summary = {0};
    const char *failure = summarise_response(page, request, &summary);
    page->withheld = request->state == RTS_ABSENT;
    if (failure) {
        fall_back(page, failure);
    } else {
        page->summary = summary;
        rts_cache_write(page->net, page->url, &summary);
        adopt_summary(page);
    }
    wake_children(page);
}

static void start(rts_page *page, const rts_python *python)
{
    rts_net *net = page->net;
    bool cached = rts_cache_read(net, page->url, is_wanted, python, &page->summary);
    if (cached && page->must_exist && rts_cache_get(&page->summary, ".absent"))
        cached = false;
    if (cached && !net->refresh && page->summary.age < FRESH_SECONDS) {
        adopt_summary(page);
        return;
    }
    /* After a 304 the entry is written again, and that takes all of it. */
    if (!cached || (!net->offline && !rts_cache_read(net, page->url, NULL, NULL, &page->summary)))
        page->summary = (rts_cache_entry){0};
    rts_request *request = RTS_NEW(net->ctx, rts_request);
    *request = (rts_request){.url = page->url,
                             .etag = rts_cache_get(&page->summary, ".etag"),
                             .is_page = true,
                             .limit = RTS_MAX_PAGE,
                             .done = on_response,
                             .owner = page};
    page->state = RTS_PENDING;
    page->requested = true;
    rts_net_start(net, request);
}

/* An absence that came from the cache may be over, so the server is asked again. */
static void declare_outage(rts_page *page, const char *evidence)
{
    rts_cache_remove(page->net, page->url);
    page->must_exist = true;
    page->stale = false;
    page->files = (rts_map){0};
    if (!page->requested) {
        start(page, NULL);
        return;
    }
    page->state = RTS_FAILED;
    page->failure = rts_fmt(page->net->ctx, "%s, though %s", page->failure, evidence);
}

static bool lists_folder(const rts_page *parent, const char *url)
{
    rts_ctx *ctx = parent->net->ctx;
    rts_str path = rts_s(url);
    const char *name = rts_dup(ctx, rts_str_last(rts_str_strip(rts_str_cut(&path, '?'), "/"), "/"));
    rts_strings folders = rts_page_folders(parent);
    return rts_strings_has(&folders, name);
}

/* A listing that cannot be read is no evidence: many servers have none. But every index has the default root, so if
 * that page is missing along with the index's listing, the folder above decides. */
static void consult_parent(rts_page *page)
{
    rts_ctx *ctx = page->net->ctx;
    const char *url = rts_url_parent(ctx, page->url);
    rts_page *parent = url ? rts_page_load(page->net, url, NULL, false, NULL) : NULL;
    if (parent && rts_eq(page->project, rts_default_root(ctx)))
        rts_page_verify_absence(parent, false);
    page->state = parent && parent->state == RTS_PENDING ? RTS_PENDING : RTS_ABSENT;
    if (page->state == RTS_PENDING)
        RTS_PUSH(ctx, parent->missing_children, page);
    else if (parent && (lists_folder(parent, page->url) || (parent->must_exist && parent->state == RTS_FAILED)))
        declare_outage(page, parent->state == RTS_READY ? "its own listing names the page"
                                                        : "its own listing names the index");
    wake_children(page);
}

void rts_page_verify_absence(rts_page *page, bool expected)
{
    if (page->state != RTS_ABSENT || rts_url_is_file(page->url))
        return;
    if (expected) {
        declare_outage(page, "the catalog knows that this set was published there");
    } else if (!page->absence_checked) {
        page->absence_checked = true;
        consult_parent(page);
    }
}

rts_page *rts_page_load(rts_net *net, const char *url, const char *project, bool must_exist, const rts_python *python)
{
    rts_page *page = rts_map_get(&net->pages, rts_s(url));
    if (!page) {
        page = RTS_NEW(net->ctx, rts_page);
        *page = (rts_page){.net = net, .url = url, .project = project, .must_exist = must_exist};
        rts_map_put(net->ctx, &net->pages, rts_s(url), page);
        start(page, python);
    } else if (page->state == RTS_READY && !has_all(page, python)) {
        start(page, NULL);
    }
    return page;
}

rts_files *rts_page_files(rts_page *page, const char *project, const rts_python *python)
{
    rts_ctx *ctx = page->net->ctx;
    const char *key = rts_fmt(ctx, "%s %d %d %d %d", project, (int)python->os, python->minor, python->free_threaded,
                              python->glibc_minor);
    rts_files *files = rts_map_get(&page->files, rts_s(key));
    if (files)
        return files;
    files = rts_files_new(ctx, project, rts_cache_get(&page->summary, ".base"));
    rts_map_put(ctx, &page->files, rts_s(key), files);
    for (size_t i = 0; page->state == RTS_READY && i < page->summary.sections.n; i++) {
        const rts_section *section = &page->summary.sections.at[i];
        if (*section->name != '.' && section->text.at && is_wanted(python, section->name))
            rts_files_add(files, section->text.at);
    }
    return files;
}

rts_strings rts_page_folders(const rts_page *page)
{
    return rts_split(page->net->ctx, page->state == RTS_READY ? rts_cache_get(&page->summary, ".folders") : NULL, "\n");
}

void rts_page_pythons(const rts_page *page, rts_os os, rts_strings *pythons)
{
    for (size_t i = 0; page->state == RTS_READY && i < page->summary.sections.n; i++) {
        rts_str tags = rts_s(page->summary.sections.at[i].name), abi = tags;
        rts_python python = {.os = os};
        rts_str_cut(&abi, '-');
        if (rts_python_parse(rts_str_cut(&abi, '-'), &python) && rts_tags_check(&python, tags) == RTS_TAGS_FIT)
            rts_strings_add(page->net->ctx, pythons, rts_python_name(page->net->ctx, &python));
    }
}

/* S3 reads a "+" in a path as a space, so it is encoded, as pip does. The mirror's own URL stays as it was given. */
static const char *with_encoded_plus(const rts_net *net, const char *url)
{
    rts_str query = rts_s(url), path = rts_str_take_until(&query, "?");
    size_t kept = net->mirror && rts_starts(url, net->mirror) ? strlen(net->mirror) : 0;
    if (!rts_str_has(path, "+"))
        return url;
    return rts_fmt(net->ctx, "%.*s%s%s", RTS_SHOW(rts_str_head(path, kept)),
                   rts_replace(net->ctx, rts_dup(net->ctx, rts_str_skip(path, kept)), "+", "%2B"), query.at);
}

const char *rts_wheel_url(rts_net *net, rts_wheel *wheel)
{
    const char *url =
        !wheel->url && wheel->base ? rts_net_resolve(net, wheel->base, rts_dup(net->ctx, wheel->link)) : NULL;
    if (url)
        wheel->url = with_encoded_plus(net, url);
    return wheel->url;
}
