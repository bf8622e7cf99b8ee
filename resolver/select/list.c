/* `list`: the complete sets of every Python, each checked as selection would check it. */
#include "resolver/select/search.h"

#include <limits.h>

enum { NIGHTLIES_PER_RELEASE = 3 };

typedef struct {
    rts_offers *offers;
    const rts_plan *previous;
    int run; /* sets in a row with the same release of the root and the same index */
} listing;

static bool is_same_set(const rts_plan *a, const rts_plan *b)
{
    for (size_t i = 0; i < a->members.n; i++) {
        const rts_member *x = a->members.at[i], *y = rts_plan_member(b, x->wheel->name);
        if (!x->depth && y && rts_version_compare(x->wheel->version, y->wheel->version))
            return false;
    }
    return rts_eq(a->index_url, b->index_url) && !rts_version_compare(a->root->version, b->root->version);
}

/* Each channel's sets stand together, by rank, in whatever order the Pythons bring them. */
static size_t place_for(const rts_offers *offers, const rts_plan *plan)
{
    size_t place = offers->n;
    for (size_t i = 0; i < offers->n; i++) {
        const rts_plan *other = offers->at[i].plan;
        if (other->channel != plan->channel && !rts_eq(other->channel, plan->channel))
            continue;
        if (rts_rank(plan->root, other->root) < 0)
            return i;
        place = i + 1;
    }
    return place;
}

static bool collect(rts_search *search, rts_plan *plan)
{
    listing *s = search->collector;
    rts_offers *offers = s->offers;
    const rts_wheel *root = plan->root;
    size_t at = 0;
    while (at < offers->n && !is_same_set(offers->at[at].plan, plan))
        at++;
    if (at == offers->n) {
        at = place_for(offers, plan);
        RTS_PUSH(search->ctx, *offers, (rts_offer){0});
        memmove(offers->at + at + 1, offers->at + at, (offers->n - 1 - at) * sizeof *offers->at);
        offers->at[at] = (rts_offer){plan, {0}};
    }
    if (!plan->libtorch)
        rts_strings_add(search->ctx, &offers->at[at].pythons, rts_python_name(search->ctx, &plan->python));
    bool same = s->previous && !rts_version_compare_release(s->previous->root->version, root->version) &&
                rts_eq(s->previous->index_url, plan->index_url);
    s->run = same ? s->run + 1 : 1;
    s->previous = plan;
    /* Nightlies are too many to list. */
    return s->run < NIGHTLIES_PER_RELEASE ||
           !(rts_version_is_pre(root->version) || (plan->rocm && rts_version_is_pre(plan->rocm)));
}

static const rts_query *query_for(rts_ctx *ctx, const rts_query *given, const char *python)
{
    rts_query *query = rts_query_copy(ctx, given);
    query->explain = false;
    if (python)
        rts_python_parse(rts_s(python), &query->python);
    return query;
}

static rts_search *run(rts_net *net, const rts_query *query, rts_offers *offers)
{
    listing s = {.offers = offers};
    rts_search *search = rts_search_new(net, query, true);
    search->collect = collect;
    search->collector = &s;
    if (!rts_search_is_hopeless(search) && !rts_unavailable_package(net->ctx, query))
        rts_search_run(search);
    search->collector = NULL;
    return search;
}

static rts_scouting scouting_of(const rts_query *query)
{
    return (rts_scouting){query, UINT_MAX, NIGHTLIES_PER_RELEASE};
}

bool rts_list_sets(rts_net *net, const rts_query *query, bool one_python, rts_offers *offers)
{
    rts_ctx *ctx = net->ctx;
    rts_query first = *query;
    bool every = !one_python && !query->libtorch;
    if (every)
        first.python =
            (rts_python){.os = query->python.os, .major = 3, .micro = -1, .glibc_minor = query->python.glibc_minor};
    /* With no Python named, this pass only learns which ones the pages have. */
    rts_scoutings queries = {0};
    RTS_PUSH(ctx, queries, scouting_of(query_for(ctx, &first, NULL)));
    rts_scout(net, &queries);
    rts_search *search = run(net, queries.at[0].query, offers),
               *doubtful = search->failure || search->stale ? search : NULL;
    rts_strings pythons = search->pythons;
    for (int minor = 8; (doubtful || query->artifacts.n) && minor < 20; minor++)
        rts_strings_add(ctx, &pythons, rts_fmt(ctx, "3.%d", minor));
    rts_pythons_sort(&pythons);
    RTS_LIST_CLEAR(queries);
    for (size_t i = 0; every && i < pythons.n; i++)
        RTS_PUSH(ctx, queries, scouting_of(query_for(ctx, &first, pythons.at[i])));
    rts_scout(net, &queries);
    for (size_t i = 0; i < queries.n && !rts_cancelled(ctx); i++) {
        rts_search *each = run(net, queries.at[i].query, offers);
        doubtful = !doubtful && (each->failure || each->stale) ? each : doubtful;
    }
    if (!offers->n || (doubtful && net->strict) || rts_cancelled(ctx)) {
        rts_refuse(doubtful ? doubtful : search);
        return false;
    }
    if (doubtful)
        rts_warn_unverified(doubtful, "the cache and the built-in catalog");
    return true;
}
