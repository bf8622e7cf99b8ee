/* A search waits for one build before it looks at the next, which is slow when many are wanted. So it is first run
 * without waiting, again and again: each pass takes a build that is still unknown to be complete, and goes on to ask
 * for what the next one needs. The real search then finds its answers there. Like prefetch.c, this can cost requests,
 * but does not decide anything. */
#include "resolver/select/search.h"

enum { MOST_PASSES = 16 };

typedef struct {
    const rts_scouting *scouting;
    const rts_version *release; /* of the last build */
    unsigned builds;            /* of that release so far */
} tally;

static bool count_build(rts_search *search, rts_plan *plan)
{
    tally *t = search->collector;
    const rts_wheel *root = plan->root;
    bool is_nightly = rts_version_is_pre(root->version) || (root->rocm && rts_version_is_pre(root->rocm));
    t->builds = t->release && !rts_version_compare_release(t->release, root->version) ? t->builds + 1 : 1;
    t->release = root->version;
    return t->builds < (is_nightly ? t->scouting->nightlies_per_release : t->scouting->builds_per_release);
}

void rts_scout_once(rts_net *net, const rts_scouting *scouting)
{
    tally t = {.scouting = scouting};
    rts_search *search = rts_search_new(net, scouting->query, true);
    search->scouts = true;
    search->collect = scouting->builds_per_release ? count_build : NULL;
    search->collector = &t;
    if (!net->offline && !scouting->query->artifact && !scouting->query->artifacts.n &&
        !rts_query_leader(scouting->query) && !rts_search_is_hopeless(search))
        rts_search_run(search);
    search->collector = NULL;
}

void rts_scout(rts_net *net, const rts_scoutings *all)
{
    bool waited = true;
    for (int pass = 0; waited && pass < MOST_PASSES; pass++) {
        for (size_t i = 0; i < all->n; i++)
            rts_scout_once(net, &all->at[i]);
        for (waited = false; rts_net_wait(net);)
            waited = true;
    }
}
