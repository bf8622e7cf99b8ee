/* Explains limits that no set meets, and measures how far each set is from them. */
#include "resolver/decide/conflict.h"
#include "core/model/package.h"

#include <stdlib.h>

enum { MOST_SHOWN = 12 };

bool rts_is_in_every_set(rts_ctx *ctx, const char *name)
{
    const rts_package_info *info = rts_package_named(ctx, name);
    return info->is_default && rts_eq(info->stack, rts_default_root(ctx));
}

static void add_if_new(rts_ctx *ctx, rts_plans *sets, rts_map *seen, const rts_plan *set)
{
    rts_buf versions = {.ctx = ctx};
    for (size_t i = 0; i < set->members.n; i++)
        if (rts_is_in_every_set(ctx, set->members.at[i]->wheel->name))
            rts_putf(&versions, "%s ", rts_version_public(ctx, set->members.at[i]->wheel->version));
    if (rts_map_get(seen, rts_buf_str(&versions)))
        return;
    rts_map_put(ctx, seen, rts_buf_str(&versions), sets);
    RTS_PUSH(ctx, *sets, set);
}

rts_plans rts_question_sets(const rts_question *q, const char **outage)
{
    rts_ctx *ctx = q->net->ctx;
    rts_query *query = rts_query_copy(ctx, q->options);
    rts_query_set_wanted(ctx, query, rts_default_root(ctx), true);
    const rts_wheel *root = q->intent <= RTS_SAME_BUILD ? rts_question_root(q) : NULL;
    rts_plans sets = {0}, all = {0};
    rts_map seen = {0};
    *outage = NULL;
    if (root && rts_eq(root->name, rts_default_root(ctx)))
        all = rts_candidate_sets(q->net, rts_query_pinned(ctx, query, root), outage);
    for (size_t i = 0; i < all.n; i++)
        add_if_new(ctx, &sets, &seen, all.at[i]);
    if (root && q->intent == RTS_KEEP_ALWAYS)
        return sets;
    all = rts_candidate_sets(q->net, query, outage);
    for (size_t i = 0; i < all.n; i++)
        add_if_new(ctx, &sets, &seen, all.at[i]);
    return sets;
}

static bool meets(rts_ctx *ctx, const rts_plan *set, const rts_demand *demand)
{
    const rts_member *member = rts_plan_member(set, demand->requirement->name);
    return member ? rts_allows_public(&demand->requirement->spec, member->wheel->version)
                  : demand->kind != RTS_WANTED || !rts_is_in_every_set(ctx, demand->requirement->name);
}

bool rts_set_meets(rts_ctx *ctx, const rts_plan *set, const rts_needs *needs)
{
    for (size_t i = 0; i < needs->n; i++)
        if (!meets(ctx, set, &needs->at[i]))
            return false;
    return true;
}

/* The demands that no set meets, or else all that rule out some set. None if a set meets them all. */
static rts_needs blamed_demands(rts_ctx *ctx, const rts_plans *sets, const rts_needs *needs)
{
    rts_needs impossible = {0}, narrowing = {0};
    for (size_t i = 0; i < sets->n; i++)
        if (rts_set_meets(ctx, sets->at[i], needs))
            return impossible;
    for (size_t i = 0; i < needs->n; i++) {
        size_t met = 0;
        for (size_t j = 0; j < sets->n; j++)
            met += meets(ctx, sets->at[j], &needs->at[i]);
        if (sets->n && !met)
            RTS_PUSH(ctx, impossible, needs->at[i]);
        else if (met < sets->n && needs->at[i].requirement->spec.n)
            RTS_PUSH(ctx, narrowing, needs->at[i]);
    }
    return impossible.n ? impossible : narrowing;
}

static int newest_first(const void *a, const void *b)
{
    return rts_version_compare_public((*(rts_wheel *const *)b)->version, (*(rts_wheel *const *)a)->version);
}

static const char *versions_text(rts_ctx *ctx, const rts_plans *sets, const char *name)
{
    rts_wheels wheels = {0};
    rts_strings versions = {0};
    for (size_t i = 0; i < sets->n; i++)
        if (rts_plan_member(sets->at[i], name))
            RTS_PUSH(ctx, wheels, rts_plan_member(sets->at[i], name)->wheel);
    if (!wheels.n)
        return rts_fmt(ctx, "no %s", name);
    qsort((void *)wheels.at, wheels.n, sizeof(rts_wheel *), newest_first);
    for (size_t i = 0; i < wheels.n; i++)
        rts_strings_add(ctx, &versions, rts_version_public(ctx, wheels.at[i]->version));
    if (versions.n > MOST_SHOWN) {
        versions.at[MOST_SHOWN - 1] = rts_fmt(ctx, "and others down to %s", versions.at[versions.n - 1]);
        versions.n = MOST_SHOWN;
    }
    return rts_fmt(ctx, "%s %s", name, rts_join(ctx, &versions, ", "));
}

const char *rts_conflict_text(rts_ctx *ctx, const rts_plans *sets, const rts_needs *needs)
{
    rts_needs blamed = blamed_demands(ctx, sets, needs);
    rts_strings lines = {0}, offered = {0};
    for (size_t i = 0; i < blamed.n && lines.n < MOST_SHOWN; i++) {
        rts_strings_add(ctx, &lines, rts_demand_text(ctx, &blamed.at[i]));
        rts_strings_add(ctx, &offered, versions_text(ctx, sets, blamed.at[i].requirement->name));
    }
    return lines.n ? rts_fmt(ctx, "%s\nthe sets have %s", rts_join(ctx, &lines, "\n"), rts_join(ctx, &offered, "; "))
                   : NULL;
}

/* A version as one number, in which a minor release outweighs any number of patch releases. */
static double position(const rts_version *version)
{
    enum { STEP = 1000 };
    return ((((double)rts_version_part(version, 0) * STEP) + (double)rts_version_part(version, 1)) * STEP) +
           (double)rts_version_part(version, 2);
}

/* 0 if the version meets the specifier; otherwise at least 1. */
static double distance(const rts_specifier *spec, const rts_version *version)
{
    const double missing = 1e12;
    double farthest = version ? 0 : missing;
    for (size_t i = 0; version && i < spec->n; i++) {
        if (rts_allows_public(&(rts_specifier){&spec->at[i], 1, 1}, version))
            continue;
        double gap = spec->at[i].version ? position(version) - position(spec->at[i].version) : 0;
        gap = 1 + (gap < 0 ? -gap : gap);
        farthest = gap > farthest ? gap : farthest;
    }
    return farthest;
}

typedef struct {
    double root, companions;
    size_t rank;
} measure;

static int nearest_first(const void *first, const void *second)
{
    const measure *a = first, *b = second;
    if (a->root != b->root)
        return a->root < b->root ? -1 : 1;
    if (a->companions != b->companions)
        return a->companions < b->companions ? -1 : 1;
    return a->rank < b->rank ? -1 : 1;
}

void rts_sort_by_nearness(rts_ctx *ctx, rts_plans *sets, const rts_needs *needs)
{
    measure *measures = rts_alloc(ctx, (sets->n + 1) * sizeof *measures);
    rts_plans given;
    RTS_LIST_COPY(ctx, given, *sets);
    for (size_t i = 0; i < sets->n; i++) {
        measures[i].rank = i;
        for (size_t j = 0; j < needs->n; j++) {
            const rts_requirement *each = needs->at[j].requirement;
            const rts_member *member = rts_plan_member(sets->at[i], each->name);
            if (rts_is_in_every_set(ctx, each->name))
                *(rts_eq(each->name, rts_default_root(ctx)) ? &measures[i].root : &measures[i].companions) +=
                    distance(&each->spec, member ? member->wheel->version : NULL);
        }
    }
    qsort(measures, sets->n, sizeof *measures, nearest_first);
    for (size_t i = 0; i < sets->n; i++)
        sets->at[i] = given.at[measures[i].rank];
}

rts_finding *rts_conflict_finding(const rts_question *q, const rts_plans *sets, rts_severity severity)
{
    rts_ctx *ctx = q->net->ctx;
    const rts_query_settings *options = q->options->settings;
    rts_needs blamed = blamed_demands(ctx, sets, &q->needs);
    if (!blamed.n)
        return NULL;
    rts_plans nearest;
    RTS_LIST_COPY(ctx, nearest, *sets);
    rts_sort_by_nearness(ctx, &nearest, &q->needs);
    rts_buf hint = {.ctx = ctx};
    rts_putf(&hint, "--relax takes the nearest set, with %s %s, and warns", nearest.at[0]->root->name,
             rts_version_public(ctx, nearest.at[0]->root->version));
    for (size_t i = 0; i < blamed.n; i++)
        if (blamed.at[i].kind == RTS_INSTALLED_LIMIT)
            rts_putf(&hint, "\n%s is installed: upgrade or remove it, or use another environment", blamed.at[i].parent);
    rts_put(&hint, options->torch || options->rocm || options->channel || options->index_url
                       ? "\nthere may be more sets without --torch, --rocm, --channel and --index-url"
                       : "\n--channel nightly has newer sets, and an older Python has older ones; `list` shows them");
    const rts_destination *to = q->destination;
    return rts_finding_new(ctx, severity, "application-conflict", hint.at,
                           rts_fmt(ctx, "no %s set for %s and Python %s meets %s\n%s", rts_backend_title(to->backend),
                                   to->targets.n ? rts_join(ctx, &to->targets, ", ") : "this machine",
                                   rts_python_name(ctx, &to->python), blamed.n > 1 ? "these limits" : "this limit",
                                   rts_conflict_text(ctx, sets, &q->needs)));
}
