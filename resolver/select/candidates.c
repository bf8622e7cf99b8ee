/* Lists the candidate sets from index pages alone, for an installer's resolver to choose among. */
#include "resolver/select/search.h"

static bool has_every_companion(rts_ctx *ctx, const rts_plan *plan)
{
    rts_package_infos stack = rts_stack_packages(ctx, plan->root->name);
    for (size_t i = 1; i < stack.n; i++)
        if (stack.at[i]->is_default && !rts_plan_member(plan, stack.at[i]->name))
            return false;
    return true;
}

/* Of nightlies, one build of each release is enough. An earlier night counts only if it has more of the companions. */
static bool collect(rts_search *search, rts_plan *plan)
{
    rts_plans *found = search->collector;
    const rts_plan *last = found->n ? found->at[found->n - 1] : NULL;
    bool is_nightly = rts_version_is_pre(plan->root->version) || (plan->rocm && rts_version_is_pre(plan->rocm));
    if (!is_nightly || !last || plan->members.n > last->members.n || !rts_eq(last->index_url, plan->index_url) ||
        rts_version_compare_release(last->root->version, plan->root->version))
        RTS_PUSH(search->ctx, *found, plan);
    return !is_nightly || !has_every_companion(search->ctx, plan);
}

rts_plans rts_candidate_sets(rts_net *net, const rts_query *given, const char **outage)
{
    rts_plans found = {0};
    rts_query *query = rts_query_copy(net->ctx, given);
    query->explain = false;
    rts_search *search = rts_search_new(net, query, true);
    search->pages_only = true;
    search->collect = collect;
    search->collector = &found;
    if (!rts_search_is_hopeless(search))
        rts_search_run(search);
    search->collector = NULL;
    *outage = search->failure ? search->failure : search->stale;
    return found;
}
