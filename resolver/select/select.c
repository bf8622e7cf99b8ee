/* Runs a search with its fallbacks, and reports what the user must know of the answer. */
#include "resolver/rules/followers.h"
#include "resolver/select/search.h"

/* The override applies to every GPU, so all must agree on one target. */
static const char *common_sibling(rts_ctx *ctx, const rts_query *query)
{
    const char *common = NULL;
    bool changes = false;
    for (size_t i = 0; i < query->needs.n; i++) {
        const char *gfx = query->needs.at[i].targets.at[0], *sibling = rts_json_str(rts_target(ctx, gfx), "sibling");
        changes |= sibling != NULL;
        if (query->needs.at[i].family || (common && !rts_eq(common, sibling ? sibling : gfx)))
            return NULL;
        common = sibling ? sibling : gfx;
    }
    /* Windows's runtime does not read the variable. */
    return changes && query->python.os == RTS_OS_LINUX ? common : NULL;
}

rts_plan *rts_search_sibling(rts_search *search)
{
    rts_ctx *ctx = search->ctx;
    rts_query *query = rts_query_copy(ctx, search->query);
    const char *sibling = common_sibling(ctx, query);
    rts_need need = {0};
    if (!sibling)
        return NULL;
    RTS_PUSH(ctx, need.targets, sibling);
    RTS_LIST_CLEAR(query->needs);
    RTS_PUSH(ctx, query->needs, need);
    rts_search *second = rts_search_new(search->net, query, search->any_python);
    rts_plan *plan = rts_search_run(second);
    search->failure = second->failure;
    search->stale = second->stale;
    search->tied = second->tied;
    if (!plan)
        return NULL;
    const char *value = rts_gfx_as_override(ctx, sibling);
    rts_facts_set(ctx, &plan->env, "HSA_OVERRIDE_GFX_VERSION", value, NULL);
    rts_findings_append(
        ctx, &plan->findings,
        rts_finding_new(ctx, RTS_WARNING, "override-needed",
                        "it applies to every GPU; unset it when you move to a native build",
                        rts_fmt(ctx, "this build is for %s, and runs on %s only with HSA_OVERRIDE_GFX_VERSION=%s",
                                sibling, rts_query_gpus(ctx, search->query), value)));
    return plan;
}

bool rts_search_is_hopeless(const rts_search *search)
{
    const rts_query *query = search->query;
    for (size_t i = 0; !query->index_url && !query->artifacts.n && i < search->targets.n; i++)
        if (rts_json_true(rts_target(search->ctx, search->targets.at[i]), "retired"))
            return true;
    return false;
}

const char *rts_unavailable_package(rts_ctx *ctx, const rts_query *query)
{
    rts_strings targets = rts_query_targets(ctx, query);
    for (size_t i = 0; i < query->packages.n; i++) {
        const rts_query_package *each = &query->packages.at[i];
        rts_os os = rts_os_named(rts_json_str(each->info->record, "platform"));
        if (each->wanted && !rts_package_has_backend(each->info, query->backend) && each->info->stack)
            return rts_fmt(ctx, "no %s build of %s is known to this program", rts_backend_title(query->backend),
                           each->name);
        if (each->wanted && os && os != query->python.os)
            return rts_fmt(
                ctx, "the %s build of %s is published for %s only, and on %s the plain one would not use the GPU",
                rts_backend_title(query->backend), each->name, rts_os_title(os), rts_os_title(query->python.os));
        for (size_t j = 0; each->wanted && rts_json_get(each->info->record, "gfx") && j < targets.n; j++)
            if (!rts_json_matches(each->info->record, "gfx", targets.at[j]) &&
                !rts_query_can_spare(query, targets.at[j]))
                return rts_fmt(ctx, "%s is not built for %s", each->name, targets.at[j]);
    }
    return NULL;
}

/* No build suits every follower, so those that still work with another root are taken with a warning. */
static rts_plan *search_leniently(rts_search *search)
{
    bool has_follower = false;
    for (size_t i = 0; i < search->query->packages.n; i++)
        has_follower |=
            search->query->packages.at[i].wanted && search->query->packages.at[i].info->match == RTS_MATCH_TABLE;
    if (!has_follower)
        return NULL;
    rts_query *query = rts_query_copy(search->ctx, search->query);
    query->lenient = true;
    rts_search *second = rts_search_new(search->net, query, search->any_python);
    rts_plan *plan = rts_search_run(second);
    if (plan || second->failure)
        *search = *second;
    return plan;
}

/* The folder that the environment's packages are installed in, or NULL. */
static const char *site_packages(const rts_interpreter *python)
{
    for (size_t i = 0; python && i < python->site.n; i++)
        if (rts_starts(python->site.at[i], python->prefix) && rts_ends(python->site.at[i], "-packages"))
            return python->site.at[i];
    return NULL;
}

static rts_plan *find(rts_search *search)
{
    rts_ctx *ctx = search->ctx;
    if (rts_unavailable_package(ctx, search->query))
        return NULL;
    rts_plan *plan = rts_search_is_hopeless(search) ? NULL : rts_search_run(search);
    if (!plan && !search->failure && !rts_search_is_hopeless(search))
        plan = search_leniently(search);
    if (!plan && !search->failure && search->query->allow_override)
        plan = rts_search_sibling(search);
    if (plan) {
        plan->logins = search->net->logins;
        rts_plan_add_settings(ctx, plan, site_packages(search->query->machine->interpreter));
    }
    return search->tied.n > 1 || rts_cancelled(ctx) ? NULL : plan;
}

rts_plan *rts_resolve_quietly(rts_net *net, const rts_query *query, const char **outage)
{
    rts_search *search = rts_search_new(net, query, false);
    rts_plan *plan = find(search);
    if (outage)
        *outage = plan ? NULL : search->failure ? search->failure : search->stale;
    return plan;
}

void rts_warn_unverified(const rts_search *search, const char *origin)
{
    rts_ctx *ctx = search->ctx;
    const char *other_channel = rts_hint_of_mirrored_channel(search);
    if (search->net->offline)
        rts_finding_add(ctx, RTS_WARNING, "unverified", "run again without --offline to confirm it",
                        "--offline is set, so this answer comes from %s; newer builds may exist", origin);
    else
        rts_finding_add(ctx, RTS_WARNING, "unverified",
                        other_channel ? other_channel : "run again later, or pass --strict to fail instead",
                        "could not read %s\nthis answer comes from %s; newer builds may exist",
                        search->failure ? search->failure : search->stale, origin);
}

static void note_what_lost(const rts_search *search)
{
    const rts_rejection *first = NULL;
    size_t lost = 0;
    for (size_t i = 0; i < search->rejections.n; i++) {
        if (rts_eq(search->rejections.at[i].code, "not-asked-for"))
            continue;
        first = first ? first : &search->rejections.at[i];
        lost += search->rejections.at[i].builds.n;
    }
    if (first)
        rts_finding_add(search->ctx, RTS_NOTE, "newer-build-skipped",
                        lost > 1 && !search->query->explain ? "--explain gives the reasons for the others" : NULL,
                        "%s %s was passed over: %s", first->root, first->builds.at[0], first->reason);
}

rts_plan *rts_resolve(rts_net *net, const rts_query *query, rts_rejections *rejections)
{
    rts_ctx *ctx = net->ctx;
    rts_search *search = rts_search_new(net, query, false);
    rts_plan *plan = find(search);
    if (query->explain)
        *rejections = search->rejections;
    if (!plan) {
        rts_refuse(search);
        return NULL;
    }
    if (!plan->verified)
        rts_warn_unverified(search, plan->complete       ? "an old copy of the index"
                                    : query->artifacts.n ? "the manifest"
                                                         : "the built-in catalog");
    if (!rts_facts_get(&plan->env, "HSA_OVERRIDE_GFX_VERSION"))
        note_what_lost(search);
    rts_check_printed_line(search, plan);
    if (query->bare_url && !query->libtorch && !query->index_url && !query->layout && query->needs.n)
        rts_finding_add(ctx, RTS_NOTE, "url-format", "--format args gives newer builds, and pins them",
                        "only indexes whose bare URL installs kernels were considered");
    if (query->bare_url && plan->find_links)
        rts_finding_add(ctx, RTS_WARNING, "url-format", "use --format args",
                        "this URL is a plain directory, which pip reads with --find-links and not with --index-url");
    return plan;
}
