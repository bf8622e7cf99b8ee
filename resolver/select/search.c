/* Walks the sources in order and their candidates by rank, until a set is complete. */
#include "core/base/limits.h"
#include "resolver/select/attempt.h"

#include <stdlib.h>

typedef struct {
    rts_index *index;
    rts_wheel *root;
    int preference; /* of its tags; -1 if it is for another Python */
} candidate;

typedef RTS_LIST(candidate) candidates;

static int by_rank(const void *first, const void *second)
{
    const candidate *a = first, *b = second;
    int order = rts_rank(a->root, b->root);
    order = order ? order : a->root->yanked - b->root->yanked;
    order = order ? order : b->preference - a->preference;
    return order ? order : strcmp(b->index->url, a->index->url);
}

rts_search *rts_search_new(rts_net *net, const rts_query *query, bool any_python)
{
    rts_search *search = RTS_NEW(net->ctx, rts_search);
    *search = (rts_search){.ctx = net->ctx,
                           .net = net,
                           .query = query,
                           .targets = rts_query_targets(net->ctx, query),
                           .any_python = any_python};
    search->roots = rts_stack_roots(net->ctx, rts_query_stack(net->ctx, query));
    return search;
}

bool rts_search_use(rts_search *search, const rts_page *page)
{
    if (page->stale && !search->stale)
        search->stale =
            rts_fmt(search->ctx, "%s: %s", page->url, search->net->offline ? "--offline is set" : page->failure);
    return page->state == RTS_READY || page->state == RTS_ABSENT;
}

bool rts_search_await(rts_search *search, rts_page *page)
{
    if (search->scouts && page->state == RTS_PENDING)
        return false;
    while (page->state == RTS_PENDING && rts_net_wait(search->net))
        continue;
    if (!rts_search_use(search, page) && !search->failure) {
        search->failure = rts_fmt(search->ctx, "%s: %s", page->url, page->failure ? page->failure : "it was cancelled");
        search->withheld = page->withheld;
    }
    return page->state == RTS_READY || page->state == RTS_ABSENT;
}

void rts_reject(rts_search *search, const rts_wheel *root, const char *code, const char *reason)
{
    size_t i = 0;
    while (i < search->rejections.n &&
           !(rts_eq(search->rejections.at[i].reason, reason) && rts_eq(search->rejections.at[i].root, root->name)))
        i++;
    if (i == search->rejections.n)
        RTS_PUSH(search->ctx, search->rejections, (rts_rejection){code, reason, root->name, {0}});
    RTS_PUSH(search->ctx, search->rejections.at[i].builds, root->version->text);
}

static bool is_of_backend(const rts_query *query, const rts_index *index, const rts_wheel *root)
{
    rts_backend label = rts_label_backend(root->version);
    /* PyTorch's pages also list CPU wheels. A label that names no backend counts only in AMD's own directory. */
    return label ? label == query->backend : index->layout == RTS_LAYOUT_FLAT && index->rocm && root->version->local;
}

static void add_candidates(rts_search *search, rts_index *index, rts_page *page, const char *name, candidates *all)
{
    const rts_query *query = search->query;
    /* To explain, the builds for other Pythons are wanted too. */
    rts_python any = {.os = query->python.os};
    const rts_wheels *files =
        rts_files_all(rts_page_files(page, name, query->libtorch || query->explain ? &any : &query->python));
    if (page->state == RTS_READY && !page->stale && !query->libtorch)
        index->roots = files;
    for (size_t i = 0; i < files->n; i++) {
        rts_wheel *root = files->at[i];
        if (!root->tags.n || !is_of_backend(query, index, root))
            continue;
        root->rocm = root->rocm ? root->rocm : index->rocm;
        int preference = query->libtorch ? 0 : rts_tags_preference(&query->python, root->tags) - 1;
        index->has_final |=
            preference >= 0 && !rts_version_is_pre(root->version) && rts_specifier_allows(&query->rocm, root->rocm);
        RTS_PUSH(search->ctx, *all, (candidate){index, root, preference});
    }
}

/* The root's page, once it has been answered; an absence may still be being confirmed. NULL if there is no index. */
static rts_page *root_page(rts_search *search, rts_index *index, const char *name)
{
    const rts_query *query = search->query;
    const char *from = rts_package_named(search->ctx, name)->from;
    const rts_index *home = rts_index_from(search, index, from);
    if (!home) {
        search->failure = rts_fmt(search->ctx, "the index of %s: \"%s\" is not known", name, from);
        return NULL;
    }
    rts_page *page = rts_index_page(search, home, name, query->libtorch || query->explain ? NULL : &query->python);
    if (rts_search_await(search, page) && home->record && !home->may_be_absent)
        rts_page_verify_absence(page, false);
    return page;
}

/* When only pages are read, those of the companions are all that is still needed. */
static void prefetch_companions(rts_search *search, const rts_index *index, const char *root)
{
    rts_package_infos stack = rts_stack_packages(search->ctx, root);
    for (size_t i = 1; i < stack.n; i++)
        if (stack.at[i]->is_default)
            rts_index_page(search, index, stack.at[i]->name, &search->query->python);
}

static candidates gather(rts_search *search, const rts_source *source)
{
    const rts_query *query = search->query;
    candidates all = {0};
    for (size_t i = 0; i < source->n; i++)
        rts_index_prefetch(search, source->at[i]);
    /* This starts to confirm all absences at once. */
    size_t count = source->n * search->roots.n;
    rts_page **pages = (rts_page **)rts_alloc(search->ctx, count * sizeof *pages);
    for (size_t i = 0; i < count && !search->failure; i++)
        pages[i] = root_page(search, source->at[i / search->roots.n], search->roots.at[i % search->roots.n]);
    for (size_t i = 0; i < count && !search->failure; i++) {
        rts_index *index = source->at[i / search->roots.n];
        const char *name = search->roots.at[i % search->roots.n];
        rts_page *page = pages[i];
        size_t before = all.n;
        if (!rts_search_await(search, page))
            continue;
        if (page->state == RTS_ABSENT)
            RTS_PUSH(search->ctx, search->absent, rts_fmt(search->ctx, "%s: %s", page->url, page->failure));
        search->pages_seen += page->state == RTS_READY;
        rts_page_pythons(page, query->python.os, &search->pythons);
        if (query->python.minor || query->libtorch)
            add_candidates(search, index, page, name, &all);
        if (search->pages_only && all.n > before)
            prefetch_companions(search, index, name);
    }
    if (all.n)
        qsort(all.at, all.n, sizeof *all.at, by_rank);
    return all;
}

static void pair_from_pages(rts_attempt *attempt)
{
    rts_package_infos stack = rts_stack_packages(attempt->ctx, attempt->root->name);
    rts_attempt_add_direct(attempt, attempt->root, attempt->index);
    for (size_t i = 1; i < stack.n; i++) {
        rts_wheel *companion =
            stack.at[i]->is_default ? rts_attempt_likely_companion(attempt, stack.at[i]->name) : NULL;
        if (companion)
            rts_attempt_add_direct(attempt, companion, attempt->index);
    }
}

/* PyTorch keeps sixty nightlies of a line, all compiled alike, and each has a large directory. */
static const char *line_of(rts_ctx *ctx, const rts_wheel *root)
{
    rts_str release = rts_s(root->version->text);
    return root->version->is_dev ? rts_dup(ctx, rts_str_head(release, rts_str_find(release, ".dev"))) : NULL;
}

static void attempt_once(rts_attempt *attempt)
{
    const rts_search *search = attempt->search;
    rts_ctx *ctx = attempt->ctx;
    const char *line = line_of(ctx, attempt->root);
    if (!rts_attempt_screen(attempt))
        return;
    if (rts_strings_has(&attempt->index->without_kernels, line)) {
        rts_attempt_lose(attempt, "gpu-arch-not-in-wheel", "a later night of its line has no kernels for %s",
                         rts_query_gpus(ctx, search->query));
    } else if (search->pages_only) {
        pair_from_pages(attempt);
    } else if (search->query->libtorch ? rts_attempt_libtorch(attempt) : rts_attempt_complete(attempt)) {
        attempt->plan->complete = true;
        if (!rts_attempt_verify_kernels(attempt) && line)
            RTS_PUSH(ctx, attempt->index->without_kernels, line);
    }
}

static rts_attempt try_candidate(rts_search *search, const candidate *each)
{
    for (;;) {
        rts_attempt attempt = rts_attempt_new(search, each->index, each->root);
        if (each->preference < 0)
            rts_attempt_lose(&attempt, "not-asked-for", "it has no wheel for Python %s",
                             rts_python_name(search->ctx, &search->query->python));
        else
            attempt_once(&attempt);
        /* The SDK's patch release may be what is incomplete; the root's own SDK gets a try too. */
        if (attempt.code && attempt.sdk_patch) {
            RTS_PUSH(search->ctx, each->index->incomplete_sdks, attempt.sdk_patch->text);
            continue;
        }
        /* A sure reason to lose makes a failure beside it harmless. */
        if (attempt.code || attempt.failure || !attempt.pending || search->scouts) {
            each->index->incomplete_sdks.n = 0;
            return attempt;
        }
        if (!rts_net_wait(search->net)) {
            attempt.failure = "the search was cancelled";
            return attempt;
        }
    }
}

static bool is_same_dev_version(const rts_wheel *a, const rts_wheel *b)
{
    return a->rocm && b->rocm && a->rocm->is_dev && a->rocm->local && b->rocm->local &&
           !rts_version_compare_public(a->rocm, b->rocm) && !rts_version_compare_public(a->version, b->version);
}

static void find_ties(rts_search *search, const candidates *all, size_t winner)
{
    const rts_wheel *root = all->at[winner].root;
    for (size_t i = winner; i < all->n && is_same_dev_version(root, all->at[i].root); i++) {
        rts_attempt attempt = rts_attempt_new(search, all->at[i].index, all->at[i].root);
        if (all->at[i].preference >= 0 && rts_attempt_screen(&attempt))
            rts_strings_add(search->ctx, &search->tied, all->at[i].root->rocm->text);
    }
}

/* Given only the URL, an installer takes what is highest in its own order. */
static void warn_of_newer(rts_search *search, const candidates *all, const candidate *winner, rts_plan *plan)
{
    rts_ctx *ctx = search->ctx;
    const rts_version *taken = winner->root->version;
    for (const candidate *each = all->at; each < all->at + all->n; each++)
        if (each->index == winner->index && each->preference >= 0 && !each->root->yanked &&
            !(each->index->has_final && rts_version_is_pre(each->root->version)) &&
            rts_version_compare(each->root->version, taken) > 0)
            taken = each->root->version;
    if (taken != winner->root->version)
        rts_findings_append(
            ctx, &plan->findings,
            rts_finding_new(ctx, RTS_WARNING, "url-format", "use --format args, which pins the set",
                            rts_fmt(ctx, "from this URL alone an installer takes %s %s, not the chosen %s",
                                    winner->root->name, taken->text, winner->root->version->text)));
}

static rts_plan *try_source(rts_search *search, const rts_source *source)
{
    candidates all = gather(search, source);
    const rts_version *enough = NULL;
    for (size_t i = 0; i < all.n && !search->failure; i++) {
        const candidate *each = &all.at[i];
        if ((i && each->index == each[-1].index && !rts_version_compare(each->root->version, each[-1].root->version)) ||
            (enough && !rts_version_compare_release(enough, each->root->version)))
            continue;
        rts_attempt attempt = try_candidate(search, each);
        if (attempt.code) {
            rts_reject(search, each->root, attempt.code, attempt.reason);
            RTS_PUSH(search->ctx, each->index->lost, each->root->version->text);
            if (attempt.opened && ++search->opened == RTS_MAX_OPENED)
                search->failure = rts_fmt(
                    search->ctx, "%s: %d builds were opened and none is complete, which is the limit; the last: %s",
                    each->index->url, RTS_MAX_OPENED, attempt.reason);
        } else if (attempt.failure) {
            search->failure = attempt.failure;
        } else if (search->collect) {
            attempt.plan->root = attempt.pending ? each->root : attempt.plan->root;
            attempt.plan->verified = !search->stale;
            enough = search->collect(search, attempt.plan) ? NULL : each->root->version;
        } else if (search->scouts) {
            return attempt.plan;
        } else {
            attempt.plan->verified = !search->stale;
            find_ties(search, &all, i);
            if (search->query->bare_url && !search->query->libtorch)
                warn_of_newer(search, &all, each, attempt.plan);
            return attempt.plan;
        }
    }
    /* A live index that gives its pages and none of its files is failing, or a proxy is in the way. */
    const rts_index *index = source->n ? source->at[0] : NULL;
    if (index && !search->scouts && !search->failure && rts_json_true(index->record, "live") && !index->gives_files)
        search->failure = index->withheld;
    return NULL;
}

static bool visit_source(rts_search *search, const rts_source *source, void *data)
{
    rts_plan **plan = data;
    const rts_manifest *artifact = search->query->artifact;
    if (artifact && source->n == 1 && artifact->architectures.n == 1 && source->at[0]->layout == RTS_LAYOUT_DEVICE &&
        !search->query->index_url && rts_family_named(search->ctx, artifact->architectures.at[0]))
        return false;
    if (!search->failure)
        *plan = try_source(search, source);
    /* Once the first source has nothing, any of the others may be needed. */
    if (!*plan && !search->failure && !search->scouts && !search->collect)
        rts_scout_once(search->net, &(rts_scouting){.query = search->query});
    if (!search->failure || search->net->strict || search->scouts || rts_cancelled(search->ctx))
        return *plan || search->failure;
    /* An outage is answered for this same index, and never sends us on to an older one. */
    *plan = artifact && source->n ? rts_unverified_set(search, source->at[0], &artifact->wheels)
                                  : rts_catalog_set(search, source);
    bool catalogued =
        source->n && rts_catalog_find(search->ctx, RTS_RELEASES, "index", rts_json_str(source->at[0]->record, "id"));
    if ((*plan && !search->collect) || !search->net->offline || !catalogued || artifact)
        return true;
    /* Offline there is no outage: the catalog speaks for each index that it knows. */
    search->stale = search->failure;
    search->failure = NULL;
    *plan = NULL;
    return false;
}

rts_plan *rts_search_run(rts_search *search)
{
    rts_plan *plan = NULL;
    const rts_query_package *leader = search->query->leader ? NULL : rts_query_leader(search->query);
    if (leader)
        return rts_search_with_leader(search, leader);
    if (search->query->artifacts.n)
        return rts_search_artifacts(search);
    rts_each_source(search, visit_source, (void *)&plan);
    return plan;
}
