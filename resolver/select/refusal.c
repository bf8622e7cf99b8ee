/* Explains a refusal. Each change that it suggests has been tried: the search is run again with it. */
#include "resolver/select/search.h"

typedef struct {
    const rts_search *search;
    rts_ctx *ctx;
    const char *code;
    rts_buf lines;
    rts_strings hints;
} advice;

static rts_plan *trial(const advice *a, const rts_query *changed, bool must_confirm)
{
    rts_query *query = RTS_NEW(a->ctx, rts_query);
    *query = *changed;
    query->explain = false;
    rts_search *search = rts_search_new(a->search->net, query, true);
    rts_plan *plan = rts_search_run(search);
    return plan && search->tied.n < 2 && !(must_confirm && rts_findings_get(&plan->findings, "kernels-unconfirmed"))
               ? plan
               : NULL;
}

static const char *place_of(const rts_plan *plan) { return plan->channel ? plan->channel : "the index"; }

static void try_pythons(advice *a)
{
    rts_query query = *a->search->query;
    rts_strings working = {0}, pythons = a->search->pythons;
    const rts_plan *found = NULL;
    /* Offline no page has told which there are. */
    for (int minor = 8; !a->search->pythons.n && a->search->stale && minor < 20; minor++)
        RTS_PUSH(a->ctx, pythons, rts_fmt(a->ctx, "3.%d", minor));
    rts_pythons_sort(&pythons);
    for (size_t i = 0; !query.libtorch && i < pythons.n; i++) {
        const rts_plan *plan = NULL;
        if (!rts_ends(pythons.at[i], "t") && rts_python_parse(rts_s(pythons.at[i]), &query.python) &&
            (plan = trial(a, &query, !query.channels_given && !query.index_url)))
            RTS_PUSH(a->ctx, working, pythons.at[i]);
        found = plan ? plan : found;
    }
    if (!found)
        return;
    /* The newest Python tends to lack other packages' wheels for a while. */
    const char *choice = working.at[working.n > 2 ? working.n - 2 : working.n - 1];
    a->code = "unsupported-python";
    rts_putf(&a->lines, "\n%s has them for Python %s", place_of(found), rts_pythons_text(a->ctx, &working));
    RTS_PUSH(a->ctx, a->hints, rts_fmt(a->ctx, "make a new environment, for example `uv venv --python %s`", choice));
}

typedef struct {
    const char *name; /* the package whose versions are wanted; NULL for the root */
    rts_wheels wheels;
} versions_found;

static bool note_version(rts_search *search, rts_plan *plan)
{
    versions_found *found = search->collector;
    const rts_member *member = found->name ? rts_plan_member(plan, found->name) : NULL;
    RTS_PUSH(search->ctx, found->wheels, member ? member->wheel : plan->root);
    return false;
}

/* Whether the package can rule a build out. The others are taken with a warning if they do not fit. */
static bool decides_build(const rts_query_package *package)
{
    const rts_package_info *info = package->info;
    return package->wanted && info->match != RTS_MATCH_RUNTIME && (info->stack || info->role == RTS_ROLE_SDK) &&
           !(info->role == RTS_ROLE_TRITON && info->match == RTS_MATCH_REQUIRED);
}

static bool has_limits(const rts_query *query)
{
    bool found = false;
    for (size_t i = 0; i < query->packages.n; i++)
        found |= decides_build(&query->packages.at[i]) && query->packages.at[i].limit.n;
    return found;
}

static const rts_query *without_limits(rts_ctx *ctx, const rts_query *given)
{
    rts_query *query = rts_query_copy(ctx, given);
    query->explain = false;
    rts_query_unlimit(ctx, query, NULL);
    return query;
}

static void try_without_limits(advice *a)
{
    const rts_query *given = a->search->query;
    rts_strings limited = {0};
    const rts_query_package *leader = rts_query_leader(given);
    versions_found all = {.name = leader && leader->limit.n ? leader->name : NULL};
    for (size_t i = 0; i < given->packages.n; i++)
        if (decides_build(&given->packages.at[i]) && given->packages.at[i].limit.n)
            RTS_PUSH(a->ctx, limited, given->packages.at[i].name);
    if (!limited.n)
        return;
    rts_search *search = rts_search_new(a->search->net, without_limits(a->ctx, given), true);
    search->collect = note_version;
    search->collector = &all;
    rts_search_run(search);
    search->collector = NULL;
    rts_wheels found = all.wheels;
    if (!found.n)
        return;
    const rts_version *lowest = found.at[0]->version, *highest = lowest;
    for (size_t i = 0; i < found.n; i++) {
        lowest = rts_version_compare_public(found.at[i]->version, lowest) < 0 ? found.at[i]->version : lowest;
        highest = rts_version_compare_public(found.at[i]->version, highest) > 0 ? found.at[i]->version : highest;
    }
    const char *low = rts_version_public(a->ctx, lowest), *high = rts_version_public(a->ctx, highest),
               *names = rts_join(a->ctx, &limited, " and ");
    const char *of_root = rts_eq(names, found.at[0]->name) ? "" : rts_fmt(a->ctx, "%s ", found.at[0]->name);
    RTS_PUSH(a->ctx, a->hints,
             rts_eq(low, high) ? rts_fmt(a->ctx, "drop the limit on %s: there is a build of %s%s", names, of_root, low)
                               : rts_fmt(a->ctx, "change the limit on %s: there are builds from %s%s to %s%s", names,
                                         of_root, low, high, all.name ? "" : ", which `list` shows"));
}

static const char *runtime_of(rts_ctx *ctx, const rts_plan *plan)
{
    if (plan->backend != RTS_BACKEND_ROCM)
        return rts_backend_title(plan->backend);
    return rts_fmt(ctx, "ROCm %s", plan->rocm ? plan->rocm->text : "of an unnamed release");
}

static void suggest(advice *a, const rts_query *query, const char *change)
{
    const rts_plan *plan = a->hints.n < 3 ? trial(a, query, true) : NULL;
    if (plan)
        RTS_PUSH(a->ctx, a->hints,
                 rts_fmt(a->ctx, "%s, for %s %s with %s", change, plan->root->name,
                         rts_version_public(a->ctx, plan->root->version), runtime_of(a->ctx, plan)));
}

/* By PEP 440, ">=10.3" rules out the nightlies of 10.3. */
static void try_rocm_series(advice *a)
{
    rts_query query = *a->search->query;
    const rts_clause *floor = query.rocm.n == 1 && query.rocm.at[0].op == RTS_OP_GE ? query.rocm.at : NULL;
    query.rocm = (rts_specifier){0};
    if (floor && !rts_version_is_pre(floor->version) && rts_specifier_parse_typed(a->ctx, floor->text, &query.rocm))
        suggest(a, &query, rts_fmt(a->ctx, "pass --rocm %s, which takes its pre-releases too", floor->text));
}

static void suggest_packages(advice *a, const rts_query *query)
{
    rts_strings names = {0};
    for (size_t i = 0; i < query->packages.n; i++)
        if (query->packages.at[i].wanted && query->packages.at[i].info->role != RTS_ROLE_ROOT)
            RTS_PUSH(a->ctx, names, query->packages.at[i].name);
    suggest(a, query,
            rts_fmt(a->ctx, "pass --packages %s%s%s", rts_join(a->ctx, &query->stacks, ","), names.n ? "," : "",
                    rts_join(a->ctx, &names, ",")));
}

/* Leaves out the last package, then the last two, and so on. A root needs its own followers, so those stay. */
static void try_fewer_packages(advice *a)
{
    rts_query *query = rts_query_copy(a->ctx, a->search->query);
    for (size_t i = query->packages.n; i-- && !a->hints.n && !rts_query_leader(query);) {
        const rts_query_package *each = &query->packages.at[i];
        if (!each->wanted || each->info->role == RTS_ROLE_ROOT || each->info->match == RTS_MATCH_VERSION)
            continue;
        rts_query_set_wanted(a->ctx, query, each->name, false);
        suggest_packages(a, query);
    }
}

static void try_options(advice *a)
{
    const rts_query *given = a->search->query;
    rts_query query = *given;
    query.pre = true;
    if (!given->pre)
        suggest(a, &query, "add --pre");
    query = *given;
    query.rocm.n = 0;
    if (given->rocm.n)
        suggest(a, &query, "drop --rocm");
    query = *given;
    query.sources.n = 0;
    if (given->sources.n)
        suggest(a, &query, "drop --manifest");
    query = *given;
    query.layout = RTS_LAYOUT_UNKNOWN;
    query.bare_url = false;
    if (given->layout || given->bare_url)
        suggest(a, &query, given->layout ? "drop --layout" : "use --format args");
    try_fewer_packages(a);
    query = *given;
    query.python.glibc_minor = 0;
    if (given->python.glibc_minor)
        suggest(a, &query, rts_fmt(a->ctx, "use a system with a newer glibc than 2.%d", given->python.glibc_minor));
}

/* Someone who named an index may not be allowed to reach any other. */
static rts_strings other_channels(rts_ctx *ctx, const rts_query *query)
{
    static const char *const usual[] = {"stable", "nightly", "pytorch", "radeon"};
    rts_strings others = {0};
    for (size_t i = 0; !query->index_url && query->needs.n && i < RTS_COUNT(usual); i++)
        if (!rts_strings_has(&query->channels, usual[i]))
            RTS_PUSH(ctx, others, usual[i]);
    return others;
}

static const rts_query *on_channel(rts_ctx *ctx, const rts_query *given, const char *channel)
{
    rts_query *query = rts_query_copy(ctx, given);
    query->explain = false;
    query->channels = rts_split(ctx, channel, ",");
    return query;
}

static void try_channels(advice *a)
{
    const rts_query *given = a->search->query;
    rts_strings channels = other_channels(a->ctx, given);
    for (size_t i = 0, before = a->hints.n; i < channels.n && a->hints.n == before; i++)
        suggest(a, on_channel(a->ctx, given, channels.at[i]), rts_fmt(a->ctx, "pass --channel %s", channels.at[i]));
}

/* This one is not tried: during an outage no other index is asked. */
const char *rts_hint_of_mirrored_channel(const rts_search *search)
{
    const rts_query *query = search->query;
    if (!search->net->mirror || !search->withheld || query->index_url || query->channels.n < 2)
        return NULL;
    return rts_fmt(search->ctx, "if the mirror has no copy of that index, pass --channel %s; else try again later",
                   query->channels.at[query->channels.n - 1]);
}

static void try_override(advice *a)
{
    rts_search *search = rts_search_new(a->search->net, a->search->query, true);
    const rts_plan *plan = search->query->allow_override ? NULL : rts_search_sibling(search);
    if (plan)
        RTS_PUSH(a->ctx, a->hints,
                 rts_fmt(a->ctx, "pass --allow-override, to run the build for %s on this GPU", plan->targets.at[0]));
}

/* The trials that make most requests are begun side by side. */
static void scout_trials(const advice *a)
{
    const rts_query *given = a->search->query;
    rts_strings channels = other_channels(a->ctx, given);
    rts_scoutings trials = {0};
    if (has_limits(given))
        RTS_PUSH(a->ctx, trials, (rts_scouting){without_limits(a->ctx, given), 1, 1});
    for (size_t i = 0; i < channels.n; i++)
        RTS_PUSH(a->ctx, trials, (rts_scouting){.query = on_channel(a->ctx, given, channels.at[i])});
    rts_scout(a->search->net, &trials);
}

static void list_causes(advice *a)
{
    const rts_search *search = a->search;
    size_t shown = 0;
    for (size_t i = 0; i < search->targets.n; i++) {
        const rts_json *target = rts_target(a->ctx, search->targets.at[i]);
        if (rts_json_true(target, "retired")) {
            a->code = "gpu-arch-not-in-wheel";
            rts_putf(&a->lines, "\nnobody publishes ROCm wheels for %s (%s)", search->targets.at[i],
                     rts_json_str(target, "architecture") ? rts_json_str(target, "architecture") : "retired");
        }
    }
    for (size_t i = 0; i < search->rejections.n && shown < 4; i++) {
        const rts_rejection *each = &search->rejections.at[i];
        if (rts_eq(each->code, "not-asked-for") && !search->query->artifacts.n)
            continue;
        a->code = shown++ || rts_eq(each->code, "not-asked-for") ? a->code : each->code;
        rts_putf(&a->lines, "\n%s %s%s: %s", each->root, each->builds.at[0],
                 each->builds.n > 1 ? rts_fmt(a->ctx, " and %u more", (unsigned)each->builds.n - 1) : "", each->reason);
    }
    for (size_t i = 0; i < search->query->sources.n && i < 4; i++) {
        const rts_manifest *each = search->query->sources.at[i];
        rts_putf(&a->lines, "\n%s allows torch%s with %sROCm%s", each->name, rts_specifier_text(a->ctx, &each->torch),
                 each->rocm.n ? "" : "any ", rts_specifier_text(a->ctx, &each->rocm));
    }
    /* What was never built leaves no candidate to reject, but the catalog may know why. */
    RTS_EACH_RECORD (rule, a->ctx, RTS_RULES)
        for (size_t i = 0; !shown && has_limits(search->query) && i < search->targets.n; i++)
            if (rts_eq(rts_json_str(rule, "effect"), "exclude") && rts_json_matches(rule, "gfx", search->targets.at[i]))
                rts_putf(&a->lines, "\n%s", rts_json_str(rule, "reason"));
}

static const char *what_was_asked(rts_ctx *ctx, const rts_query *query)
{
    rts_buf out = {.ctx = ctx};
    rts_putf(&out, "no %s", query->libtorch ? "libtorch" : "complete build");
    for (size_t i = 0, named = 0; i < query->packages.n; i++) {
        const rts_query_package *each = &query->packages.at[i];
        bool was_asked = !each->info->is_default &&
                         (rts_json_get(each->info->record, "about") || rts_eq(each->name, each->info->stack)) &&
                         !rts_json_get(each->info->record, "only_with");
        if (decides_build(each) && (each->limit.n || was_asked))
            rts_putf(&out, " %s %s%s", named++ ? "and" : "of", each->name, rts_specifier_text(ctx, &each->limit));
    }
    if (query->rocm.n)
        rts_putf(&out, " with ROCm%s", rts_specifier_text(ctx, &query->rocm));
    if (!query->libtorch && query->python.minor)
        rts_putf(&out, " for Python %s", rts_python_name(ctx, &query->python));
    if (query->needs.n)
        rts_putf(&out, " on %s has kernels for %s", rts_os_title(query->python.os), rts_query_gpus(ctx, query));
    else
        rts_putf(&out, " on %s runs on this machine with %s", rts_os_title(query->python.os),
                 rts_backend_title(query->backend));
    if (query->artifacts.n || query->sources.n)
        rts_put(&out, ", among those of the manifests");
    else
        rts_putf(&out, ", in %s", query->index_url ? query->index_url : rts_join(ctx, &query->channels, " or "));
    return out.at;
}

/* The refusals that need no further search. True if one was given. */
static bool refuse_at_once(rts_search *search)
{
    rts_ctx *ctx = search->ctx;
    const char *unavailable = rts_unavailable_package(ctx, search->query);
    if (unavailable)
        return !rts_fail(
            ctx, RTS_EXIT_NO_SET, "package-unavailable",
            search->query->python.os == RTS_OS_WINDOWS && search->query->needs.n
                ? "use WSL2, which takes the Linux builds; or install it with plain pip, to run it on the CPU"
                : "leave it out here, and install it as its own documentation says",
            "%s", unavailable);
    if (search->tied.n > 1)
        return !rts_fail(ctx, RTS_EXIT_NO_SET, "dev-builds-tied",
                         rts_fmt(ctx, "choose one, for example --rocm %s", search->tied.at[0]),
                         "these dev builds have no order:\n%s", rts_join(ctx, &search->tied, "\n"));
    const char *other_channel = rts_hint_of_mirrored_channel(search);
    if (search->failure)
        return !rts_fail(ctx, RTS_EXIT_NETWORK, "index-unavailable",
                         other_channel          ? other_channel
                         : search->net->offline ? "run once without --offline to fill the cache"
                                                : "check the network and any proxy, try again later, or use --mirror",
                         "could not read %s", search->failure);
    if (!search->pages_seen && search->absent.n && search->query->index_url)
        return !rts_fail(
            ctx, RTS_EXIT_NETWORK, "index-unavailable",
            "check the URL: it should have torch/ below it, or list wheels. AMD's hosts answer 403 for what is absent",
            "there is no index at %s", search->absent.at[0]);
    return false;
}

static const char *last_resort(rts_ctx *ctx, const rts_query *query)
{
    const rts_query_package *leader = rts_query_leader(query);
    if (leader)
        return rts_fmt(ctx, "`rocm-torch-select explain %s` says which builds of it are known", leader->name);
    if (query->backend == RTS_BACKEND_CUDA)
        return "update NVIDIA's driver if it is the obstacle, or pass --backend cpu";
    if (query->libtorch && query->python.os == RTS_OS_WINDOWS)
        return "libtorch for ROCm is published for Linux only, in the pytorch channels";
    if (query->needs.n > 1)
        return "choose for each GPU apart, with --gpu";
    return query->needs.n ? "see what `rocm-torch-select list --channel stable,nightly,pytorch,radeon` offers"
                          : "see what `rocm-torch-select list` offers, with the same --backend";
}

void rts_refuse(rts_search *search)
{
    rts_ctx *ctx = search->ctx;
    const rts_query *query = search->query;
    advice a = {search, ctx, "no-matching-build", {.ctx = ctx}, {0}};
    if (rts_cancelled(ctx) || refuse_at_once(search))
        return;
    list_causes(&a);
    if (rts_search_is_hopeless(search)) {
        try_override(&a);
        RTS_PUSH(ctx, a.hints,
                 "build PyTorch from source for this GPU, or give --index-url an index that has such a build");
    } else if (query->artifacts.n) {
        RTS_PUSH(ctx, a.hints, "give the manifest of a build for this GPU, Python and OS, or drop --manifest");
    } else if (query->python.minor || query->libtorch) {
        scout_trials(&a);
        try_pythons(&a);
        try_without_limits(&a);
        try_rocm_series(&a);
        try_options(&a);
        try_channels(&a);
        try_override(&a);
    }
    if (rts_eq(a.code, "known-bad-build"))
        RTS_PUSH(ctx, a.hints, "pin torch and ROCm exactly to take it all the same");
    if (!a.hints.n)
        RTS_PUSH(ctx, a.hints, last_resort(ctx, query));
    /* What an old cache or the catalog lacks, the index may have. */
    if (search->stale)
        rts_putf(&a.lines, "\nthat is as far as the cache and the catalog know: %s",
                 search->net->offline ? "--offline is set" : search->stale);
    rts_fail(ctx, search->stale ? RTS_EXIT_NETWORK : RTS_EXIT_NO_SET, a.code, rts_join(ctx, &a.hints, "\nor "), "%s%s",
             what_was_asked(ctx, query), rts_buf_text(&a.lines));
}
