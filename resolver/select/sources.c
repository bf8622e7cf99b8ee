/* Where to look: the indexes of a channel, in order, or the user's own. */
#include "resolver/select/sources.h"
#include "core/base/url.h"
#include "resolver/rules/cuda.h"

enum { MOST_DIRECTORIES = 200 };

rts_page *rts_index_page(rts_search *search, const rts_index *index, const char *project, const rts_python *python)
{
    if (index->layout == RTS_LAYOUT_FLAT)
        return rts_page_load(search->net, index->url, NULL, false, python);
    /* A live index always has the default packages, so their absence is an outage. */
    bool must_exist = rts_json_true(index->record, "live") && rts_package_named(search->ctx, project)->is_default;
    return rts_page_load(search->net, rts_url_below(search->ctx, index->url, project), project, must_exist, python);
}

static bool serves(rts_ctx *ctx, const char *family, const rts_need *need)
{
    for (size_t i = 0; i < need->targets.n; i++)
        if (rts_family_covers(ctx, family, need->targets.at[i]))
            return true;
    return false;
}

rts_strings rts_covering_families(rts_search *search)
{
    rts_ctx *ctx = search->ctx;
    const rts_query *query = search->query;
    if (!query->needs.n || rts_query_is_for_all(query))
        return (rts_strings){0};
    const char *gfx = search->targets.at[0];
    const rts_json *target = rts_target(ctx, gfx);
    /* A new target may have an index under its own name, as gfx1151 has, or a new family. */
    const char *names[] = {query->needs.at[0].family,
                           rts_json_str(target, "family") ? rts_json_str(target, "family") : gfx,
                           rts_json_str(target, "former_family"), rts_family_expected(ctx, gfx)};
    rts_strings families = {0};
    for (size_t i = 0; i < RTS_COUNT(names); i++) {
        bool all = names[i] != NULL;
        for (size_t j = 0; all && j < query->needs.n; j++)
            all = serves(ctx, names[i], &query->needs.at[j]);
        if (all)
            rts_strings_add(ctx, &families, names[i]);
    }
    return families;
}

static rts_index *add_index(rts_ctx *ctx, rts_source *source, const rts_json *record, const char *url,
                            rts_layout layout)
{
    rts_index *index = RTS_NEW(ctx, rts_index);
    *index = (rts_index){.record = record, .url = url, .layout = layout};
    RTS_PUSH(ctx, *source, index);
    return index;
}

static rts_index *find_other_index(rts_search *search, const char *from)
{
    rts_ctx *ctx = search->ctx;
    const rts_query_settings *settings = search->query->settings;
    const rts_json *record = rts_catalog_find(ctx, RTS_CHANNELS, "id", from);
    rts_source unused = {0};
    record = record ? record : rts_catalog_find(ctx, RTS_CHANNELS, "channel", from);
    const char *url = rts_json_str(record, "url");
    bool is_default = rts_eq(from, "default") && settings->default_index;
    if (is_default)
        url = settings->default_index(settings->default_index_data);
    if (url)
        url = is_default ? rts_net_direct_address(search->net, url, true) : rts_net_address(search->net, url, true);
    return url ? add_index(ctx, &unused, record, url, rts_layout_named(rts_json_str(record, "layout"))) : NULL;
}

static rts_index *given_index(rts_search *search);

rts_index *rts_index_from(rts_search *search, rts_index *own, const char *from)
{
    /* Someone who named an index may not be allowed to reach any other but the default one. */
    if (rts_eq(from, "root") || (search->query->index_url && !rts_eq(from, "default")))
        return own || !search->query->index_url ? own : given_index(search);
    rts_index *index = rts_map_get(&search->other_indexes, rts_s(from));
    if (!index && (index = find_other_index(search, from)))
        rts_map_put(search->ctx, &search->other_indexes, rts_s(from), index);
    return index;
}

static bool visit_families(rts_search *search, const rts_json *record, const char *url, rts_source_visitor visit,
                           void *data)
{
    rts_strings families = rts_covering_families(search);
    const rts_manifest *artifact = search->query->artifact;
    for (size_t i = 0; i < families.n; i++) {
        rts_source source = {0};
        /* A manifest that names a family was published under that very name. */
        const char *named = artifact && artifact->architectures.n == 1
                                ? rts_family_named(search->ctx, artifact->architectures.at[0])
                                : NULL;
        if (named && !rts_eq(named, families.at[i]))
            continue;
        add_index(search->ctx, &source, record, rts_url_below(search->ctx, url, families.at[i]), RTS_LAYOUT_FAMILY)
            ->family = families.at[i];
        if (visit(search, &source, data))
            return true;
    }
    return false;
}

/* Whether a directory such as rocm7.2, which may hold 7.2.0 or 7.2.4, is worth a request. */
static bool may_hold(const rts_query *query, const rts_version *rocm)
{
    bool near = false;
    for (size_t i = 0; i < query->rocm.n; i++)
        near |= query->rocm.at[i].version && rts_version_same_series(query->rocm.at[i].version, rocm);
    return near || rts_specifier_allows(&query->rocm, rocm);
}

static bool is_worth_a_request(const rts_search *search, const rts_json *record, const char *release)
{
    const rts_query *query = search->query;
    const rts_version *rocm = rts_version_parse(search->ctx, rts_s(release));
    if (!rocm || !rts_eq(rocm->text, release))
        return false;
    if (query->backend == RTS_BACKEND_ROCM)
        return rocm->parts > 1 && may_hold(query, rocm);
    /* The screen records why a directory's builds cannot run, so the newest two are read for that reason alone.
     * The very newest may have no release yet. */
    const rts_version *cuda =
        rts_label_cuda(search->ctx, rts_fmt(search->ctx, "%s%s", rts_json_str(record, "prefix"), release));
    rts_strings known = rts_json_strings(search->ctx, record, "releases");
    return rocm->parts == 1 && cuda &&
           (!rts_cuda_obstacle(search->ctx, query->machine, NULL, cuda) ||
            (known.n && rts_eq(known.at[known.n - 1], release)) ||
            (known.n > 1 && rts_eq(known.at[known.n - 2], release)));
}

/* The index of that directory, added if it is new; NULL if it cannot serve the query. */
static rts_index *add_release(rts_search *search, rts_source *source, const rts_json *record, const char *url,
                              const char *release)
{
    rts_ctx *ctx = search->ctx;
    if (!is_worth_a_request(search, record, release) || source->n >= MOST_DIRECTORIES)
        return NULL;
    url = rts_url_below(ctx, url, rts_fmt(ctx, "%s%s", rts_json_str(record, "prefix"), release));
    for (size_t i = 0; i < source->n; i++)
        if (rts_eq(source->at[i]->url, url))
            return source->at[i];
    rts_index *index = add_index(ctx, source, record, url, rts_layout_named(rts_json_str(record, "layout")));
    index->rocm = search->query->backend == RTS_BACKEND_ROCM ? rts_version_parse(ctx, rts_s(release)) : NULL;
    index->may_be_absent = true;
    rts_index_prefetch(search, index);
    return index;
}

/* A directory for each ROCm or CUDA release: those that the catalog knows, and those that the parent lists. */
static rts_source releases_of(rts_search *search, const rts_json *record, const char *url)
{
    rts_ctx *ctx = search->ctx;
    rts_source source = {0};
    const char *prefix = rts_json_str(record, "prefix");
    rts_page *parent = rts_page_load(search->net, url, NULL, false, &search->query->python);
    rts_strings known = rts_json_strings(ctx, record, "releases");
    const rts_version *oldest = known.n ? rts_version_parse(ctx, rts_s(known.at[0])) : NULL;
    for (size_t i = 0; i < known.n; i++)
        add_release(search, &source, record, url, known.at[i]);
    if (!rts_search_await(search, parent) && search->scouts)
        return (rts_source){0};
    /* Without the parent's listing, each directory's own must tell whether its missing page is an outage. */
    for (size_t i = 0; parent->state != RTS_READY && i < source.n; i++)
        source.at[i]->may_be_absent = false;
    rts_strings listed = rts_page_folders(parent);
    for (size_t i = 0; i < listed.n; i++) {
        const char *release = rts_starts(listed.at[i], prefix) ? listed.at[i] + strlen(prefix) : NULL;
        rts_index *index = release ? add_release(search, &source, record, url, release) : NULL;
        if (index)
            index->may_be_absent = oldest && rts_version_compare(rts_version_parse(ctx, rts_s(release)), oldest) < 0;
    }
    return source;
}

static bool is_eligible(const rts_query *query, const rts_json *record)
{
    rts_layout layout = rts_layout_named(rts_json_str(record, "layout"));
    const char *platform = rts_json_str(record, "platform");
    rts_backend backend = rts_backend_named(rts_json_str(record, "backend"));
    return (backend ? backend : RTS_BACKEND_ROCM) == query->backend &&
           (!platform || rts_os_named(platform) == query->python.os) && (!query->layout || query->layout == layout) &&
           !(query->bare_url && layout == RTS_LAYOUT_DEVICE) && (!query->libtorch || rts_json_str(record, "libtorch"));
}

static bool visit_record(rts_search *search, const rts_json *record, rts_source_visitor visit, void *data)
{
    const char *url = rts_net_address(search->net, rts_json_str(record, "url"), true);
    rts_layout layout = rts_layout_named(rts_json_str(record, "layout"));
    rts_source source = {0};
    if (layout == RTS_LAYOUT_FAMILY)
        return visit_families(search, record, url, visit, data);
    if (rts_json_str(record, "prefix"))
        source = releases_of(search, record, url);
    else
        add_index(search->ctx, &source, record, url, layout);
    return visit(search, &source, data);
}

/* The user's URL may be one of the catalog's, or a directory below one. */
static void recognise(rts_search *search, rts_index *index)
{
    rts_ctx *ctx = search->ctx;
    rts_str path = rts_s(index->url);
    path = rts_str_cut(&path, '?');
    const char *last = rts_dup(ctx, rts_str_last(rts_str_strip(path, "/"), "/"));
    index->family = rts_family_named(ctx, last);
    index->rocm = rts_rocm_of_url(ctx, last);
    RTS_EACH_RECORD (record, ctx, RTS_CHANNELS) {
        const char *url = rts_net_address(search->net, rts_json_str(record, "url"), true),
                   *prefix = rts_json_str(record, "prefix");
        rts_layout layout = rts_layout_named(rts_json_str(record, "layout"));
        bool nested = prefix || layout == RTS_LAYOUT_FAMILY;
        if (rts_eq(index->url, nested ? rts_url_below(ctx, url, last) : url) && (!prefix || rts_starts(last, prefix))) {
            index->record = record;
            index->layout = layout;
        }
    }
    if (!index->layout && index->family)
        index->layout = RTS_LAYOUT_FAMILY;
}

/* Whether a page lists a root's wheels itself, for either system. */
static bool lists_roots(const rts_search *search, rts_page *page)
{
    bool found = false;
    for (size_t i = 0; i < search->roots.n; i++)
        for (rts_os os = RTS_OS_LINUX; os <= RTS_OS_WINDOWS; os++)
            found |= rts_files_all(rts_page_files(page, search->roots.at[i], &(rts_python){.os = os}))->n != 0;
    return found;
}

/* The user's own index. If it has no page for the root, it may be a plain directory of wheels; its own listing is then
 * left in `listing`. */
static rts_index *read_given(rts_search *search, rts_source *source, rts_page **listing)
{
    rts_index *index = add_index(search->ctx, source, NULL, search->query->index_url, RTS_LAYOUT_UNKNOWN);
    bool has_page = false;
    recognise(search, index);
    rts_index_prefetch(search, index);
    for (size_t i = 0; i < search->roots.n; i++) {
        rts_page *page = rts_index_page(search, index, search->roots.at[i], &search->query->python);
        while (page->state == RTS_PENDING && rts_net_wait(search->net))
            continue;
        has_page |= page->state != RTS_ABSENT && !page->empty;
    }
    *listing = index->record || has_page ? NULL : rts_page_load(search->net, index->url, NULL, false, NULL);
    if (*listing && rts_search_await(search, *listing) && lists_roots(search, *listing))
        index->layout = RTS_LAYOUT_FLAT;
    return index;
}

static rts_index *given_index(rts_search *search)
{
    rts_source unused = {0};
    rts_page *listing;
    return read_given(search, &unused, &listing);
}

static void visit_given(rts_search *search, rts_source_visitor visit, void *data)
{
    rts_source source = {0};
    rts_page *listing;
    const rts_index *index = read_given(search, &source, &listing);
    if (search->failure)
        return;
    rts_strings folders = listing ? rts_page_folders(listing) : (rts_strings){0};
    for (size_t i = 0; i < folders.n; i++) {
        if (rts_family_named(search->ctx, folders.at[i])) {
            search->pages_seen++;
            visit_families(search, NULL, index->url, visit, data);
            return;
        }
    }
    visit(search, &source, data);
}

void rts_each_source(rts_search *search, rts_source_visitor visit, void *data)
{
    const rts_query *query = search->query;
    if (query->index_url) {
        visit_given(search, visit, data);
        return;
    }
    for (size_t i = 0; i < query->channels.n; i++)
        RTS_EACH_RECORD (record, search->ctx, RTS_CHANNELS)
            if (rts_eq(rts_json_str(record, "channel"), query->channels.at[i]) && is_eligible(query, record) &&
                visit_record(search, record, visit, data))
                return;
}
