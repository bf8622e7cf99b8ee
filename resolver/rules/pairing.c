/* Which versions of a companion go with a root. No formula holds: torch 2.15.0 ships with torchvision 0.29.2, and
 * one build may have two torchvisions of a series, each for another torch. */
#include "resolver/rules/lower_bound.h"
#include "resolver/rules/rules.h"

static const rts_version *version_in(rts_ctx *ctx, const rts_json *value)
{
    return rts_version_parse(ctx, rts_s(rts_json_text(value)));
}

/* AMD ships 0.29.0a0 where PyTorch ships 0.29.0, so a final version in the catalog stands for both. */
static bool stands_for(const rts_version *listed, const rts_version *v)
{
    return listed && !(rts_version_is_pre(listed) ? rts_version_compare_public(listed, v)
                                                  : rts_version_compare_release(listed, v));
}

const rts_json *rts_pairing_for(rts_ctx *ctx, const char *root, const rts_version *version, const rts_version *rocm)
{
    const rts_json *found = NULL;
    if (!version)
        return NULL;
    const char *series = rts_fmt(ctx, "%llu.%llu", (unsigned long long)rts_version_part(version, 0),
                                 (unsigned long long)rts_version_part(version, 1));
    RTS_EACH_RECORD (record, ctx, RTS_PAIRINGS) {
        const char *scope = rts_json_str(record, "rocm");
        if (rts_starts(rts_json_str(record, root), series) &&
            stands_for(version_in(ctx, rts_json_get(record, root)), version) &&
            rts_specifier_text_allows(ctx, scope, rocm) && (!found || scope))
            found = record;
    }
    return found;
}

const rts_json *rts_pairing_of(rts_ctx *ctx, const rts_version *version, const rts_version *rocm)
{
    return rts_pairing_for(ctx, rts_default_root(ctx), version, rocm);
}

/* Its place in the record's list, which is in order of preference; -1 if it is not there. */
static int place_in(rts_ctx *ctx, const rts_json *record, const rts_wheel *companion)
{
    rts_strings listed = rts_json_strings(ctx, record, companion->name);
    for (size_t i = 0; i < listed.n; i++)
        if (stands_for(rts_version_parse(ctx, rts_s(listed.at[i])), companion->version))
            return (int)i;
    return -1;
}

bool rts_pairing_lists(rts_ctx *ctx, const rts_json *record, const rts_wheel *companion)
{
    return place_in(ctx, record, companion) >= 0;
}

static bool is_in_series_of(rts_ctx *ctx, const rts_json *record, const rts_wheel *companion)
{
    rts_strings listed = rts_json_strings(ctx, record, companion->name);
    return listed.n && rts_version_same_series(rts_version_parse(ctx, rts_s(listed.at[0])), companion->version);
}

static bool is_catalogued(rts_ctx *ctx, const rts_wheel *companion)
{
    RTS_EACH_RECORD (record, ctx, RTS_PAIRINGS)
        if (place_in(ctx, record, companion) >= 0)
            return true;
    return false;
}

/* The record of the newest final root that is not newer than this one. */
static const rts_json *nearest_record(rts_ctx *ctx, const rts_wheel *root, const rts_version **its_version)
{
    const rts_json *nearest = NULL;
    *its_version = NULL;
    RTS_EACH_RECORD (record, ctx, RTS_PAIRINGS) {
        const rts_version *v = version_in(ctx, rts_json_get(record, root->name));
        if (v && !rts_version_is_pre(v) && rts_version_compare_release(v, root->version) <= 0 &&
            (!nearest || rts_version_compare(v, *its_version) > 0)) {
            nearest = record;
            *its_version = v;
        }
    }
    return nearest;
}

rts_tristate rts_companion_pins(rts_ctx *ctx, const rts_wheel *companion, const rts_version *root,
                                const rts_python *python)
{
    const rts_metadata *metadata = rts_wheel_metadata(companion);
    const char *stack = rts_package_named(ctx, companion->name)->stack;
    rts_strings roots = rts_stack_roots(ctx, stack ? stack : rts_default_root(ctx));
    rts_tristate verdict = RTS_UNKNOWN;
    for (size_t i = 0; metadata && i < metadata->requires.n; i++) {
        const rts_requirement *each = metadata->requires.at[i];
        if (!rts_strings_has(&roots, each->name) || !rts_requirement_applies(ctx, each, python, NULL))
            continue;
        if (!rts_specifier_allows(&each->spec, root))
            return RTS_NO;
        verdict = rts_specifier_pin(&each->spec) ? RTS_YES : verdict;
    }
    return verdict;
}

bool rts_companion_states_lower_bound(rts_ctx *ctx, const rts_wheel *companion, const rts_wheel *root,
                                      const rts_python *python)
{
    const rts_metadata *metadata = rts_wheel_metadata(companion);
    for (size_t i = 0; metadata && i < metadata->requires.n; i++) {
        const rts_requirement *each = metadata->requires.at[i];
        for (size_t j = 0; rts_eq(each->name, root->name) && j < each->spec.n; j++)
            if (each->spec.at[j].op == RTS_OP_GE && rts_requirement_applies(ctx, each, python, NULL))
                return true;
    }
    return false;
}

/* Keeps the list in falling order, with one wheel for each public version. */
static void insert(rts_ctx *ctx, rts_wheels *list, rts_wheel *wheel)
{
    size_t at = 0;
    while (at < list->n && rts_version_compare_public(list->at[at]->version, wheel->version) > 0)
        at++;
    if (at < list->n && !rts_version_compare_public(list->at[at]->version, wheel->version))
        return;
    RTS_PUSH(ctx, *list, wheel);
    memmove((void *)(list->at + at + 1), (void *)(list->at + at), (list->n - 1 - at) * sizeof *list->at);
    list->at[at] = wheel;
}

/* From some release on, each companion is built against its root's stable ABI. */
static bool has_stable_abi(rts_ctx *ctx, const rts_wheel *root, const rts_wheel *companion)
{
    const rts_json *record = rts_package_named(ctx, companion->name)->record;
    return rts_json_str(record, "stable_abi") &&
           rts_specifier_text_allows(ctx, rts_json_str(record, "stable_abi"), companion->version) &&
           rts_specifier_text_allows(ctx, rts_json_str(record, "stable_torch"), root->version);
}

/* One release of a shared companion, such as torchaudio 2.11, serves the later roots too. */
static bool is_shared(rts_ctx *ctx, const rts_wheel *root, const rts_wheel *companion)
{
    return has_stable_abi(ctx, root, companion) &&
           rts_json_true(rts_package_named(ctx, companion->name)->record, "shared");
}

/* PyTorch's nightlies share one label for months, and are told apart by their date. */
static rts_pairing pair_by_date(rts_ctx *ctx, const rts_wheel *root, const rts_wheels *companions)
{
    rts_pairing pairing = {0};
    rts_wheel *next_day = NULL;
    for (size_t i = 0; i < companions->n; i++) {
        rts_wheel *each = companions->at[i];
        if (each->version->is_dev && each->version->dev == root->version->dev)
            insert(ctx, &pairing.fitting, each);
        else if (each->version->is_dev && each->version->dev > root->version->dev &&
                 (!next_day || each->version->dev < next_day->version->dev))
            next_day = each;
    }
    if (next_day)
        RTS_PUSH(ctx, pairing.unclaimed, next_day);
    return pairing;
}

typedef struct {
    rts_wheels roots;      /* those of the build that the catalog pairs with nothing there */
    rts_wheels companions; /* those that the catalog gives to no root of the build */
    bool series_taken;     /* another root of this one's series is there */
} leftovers;

/* What remains of a build once the pairs that the catalog knows are set aside. */
static leftovers set_aside(rts_ctx *ctx, const rts_wheel *root, const rts_wheels *roots, const rts_wheels *companions)
{
    leftovers left = {0};
    bool *claimed = rts_alloc(ctx, companions->n);
    for (size_t i = 0; i < roots->n; i++) {
        const rts_version *v = roots->at[i]->version;
        const rts_json *record = rts_pairing_for(ctx, root->name, v, root->rocm);
        bool paired = false;
        for (size_t j = 0; record && j < companions->n; j++)
            if (place_in(ctx, record, companions->at[j]) >= 0)
                paired = claimed[j] = true;
        /* A known final root that merely lacks its companion takes no part in the counting. */
        bool own = !rts_version_compare_public(v, root->version);
        if (!paired && (own || rts_version_is_pre(v) || !rts_json_get(record, companions->at[0]->name)))
            insert(ctx, &left.roots, roots->at[i]);
        left.series_taken |= !own && rts_version_same_series(v, root->version);
    }
    for (size_t j = 0; j < companions->n; j++) {
        rts_wheel *each = companions->at[j];
        /* Alphas are built from main branches, whose numbers run ahead or lag. */
        if (!claimed[j] &&
            (!is_catalogued(ctx, each) || (rts_version_is_pre(root->version) && rts_version_is_pre(each->version))))
            insert(ctx, &left.companions, each);
    }
    return left;
}

/* If as many companions as roots remain, they pair highest with highest. */
static rts_wheel *infer(rts_ctx *ctx, const rts_wheel *root, const rts_json *record, const leftovers *left,
                        const rts_wheels *companions)
{
    const char *name = companions->at[0]->name;
    size_t rank = 0;
    while (rank + 1 < left->roots.n && rts_version_compare_public(left->roots.at[rank]->version, root->version))
        rank++;
    if (left->companions.n && left->companions.n == left->roots.n)
        return left->companions.at[rank];
    if (rts_json_get(record, name) && !rts_version_is_pre(root->version))
        return NULL;
    /* A new patch of root may keep the companion of the last, as 2.9.1 kept 0.24.0. */
    const rts_version *known;
    const rts_json *nearest = nearest_record(ctx, root, &known);
    bool patch = !record && known && rts_version_same_series(known, root->version) && !left->series_taken;
    rts_wheels usable = {0};
    for (size_t i = 0; i < companions->n; i++)
        if (patch ? place_in(ctx, nearest, companions->at[i]) >= 0 : is_shared(ctx, root, companions->at[i]))
            insert(ctx, &usable, companions->at[i]);
    if (left->companions.n && is_shared(ctx, root, left->companions.at[0]))
        return left->companions.at[rank < left->companions.n ? rank : left->companions.n - 1];
    return usable.n ? usable.at[0] : NULL;
}

rts_pairing rts_pair(rts_ctx *ctx, const rts_wheel *root, const rts_wheels *roots, const rts_wheels *companions)
{
    rts_pairing pairing = {0};
    if (!companions->n || (root->version->is_dev && root->version->dev > 20000000))
        return pair_by_date(ctx, root, companions);
    const rts_json *record = rts_pairing_for(ctx, root->name, root->version, root->rocm);
    size_t listed = rts_json_strings(ctx, record, companions->at[0]->name).n;
    for (size_t place = 0; place < listed; place++) {
        rts_wheels same = {0};
        for (size_t i = 0; i < companions->n; i++)
            if (place_in(ctx, record, companions->at[i]) == (int)place)
                insert(ctx, &same, companions->at[i]);
        for (size_t i = 0; i < same.n; i++)
            RTS_PUSH(ctx, pairing.fitting, same.at[i]);
    }
    if (pairing.fitting.n) {
        for (size_t i = 0; i < companions->n; i++)
            if (place_in(ctx, record, companions->at[i]) < 0 && is_in_series_of(ctx, record, companions->at[i]))
                insert(ctx, &pairing.unclaimed, companions->at[i]);
        return pairing;
    }
    leftovers left = set_aside(ctx, root, roots, companions);
    rts_wheel *inferred = infer(ctx, root, record, &left, companions);
    pairing.unclaimed = left.companions;
    pairing.inferred = inferred && !rts_pair_is_broken(ctx, root, inferred);
    if (pairing.inferred)
        RTS_PUSH(ctx, pairing.fitting, inferred);
    return pairing;
}

rts_wheels rts_possible_companions(rts_ctx *ctx, const rts_wheel *root, const rts_wheels *companions)
{
    rts_wheels possible = {0};
    for (size_t i = 0; i < companions->n; i++) {
        rts_wheel *each = companions->at[i];
        if ((rts_version_is_pre(root->version) || !rts_version_is_pre(each->version)) && !root->version->is_dev &&
            !rts_pair_is_broken(ctx, root, each))
            insert(ctx, &possible, each);
    }
    return possible;
}

bool rts_pair_is_broken(rts_ctx *ctx, const rts_wheel *root, const rts_wheel *companion)
{
    const rts_version *known, *v = companion->version;
    const rts_json *nearest = nearest_record(ctx, root, &known);
    rts_strings listed = rts_json_strings(ctx, nearest, companion->name);
    if (!known || !listed.n ||
        is_in_series_of(ctx, rts_pairing_for(ctx, root->name, root->version, root->rocm), companion) ||
        is_in_series_of(ctx, nearest, companion) || has_stable_abi(ctx, root, companion))
        return false;
    const rts_version *expected = rts_version_parse(ctx, rts_s(listed.at[0]));
    int64_t ahead = rts_version_compare_release(v, expected) > 0 ? 1 : -1;
    if (rts_version_part(v, 0) == rts_version_part(expected, 0) && rts_version_part(v, 1) < 1000)
        ahead = (int64_t)rts_version_part(v, 1) - (int64_t)rts_version_part(expected, 1);
    /* Of a root newer than the catalog we know only that its companions are no older than the last. */
    if (!rts_version_same_series(known, root->version))
        return ahead < 0;
    if (!rts_version_is_pre(root->version) || !rts_same_build(root, companion))
        return true;
    /* The alphas of a shared companion may lag by any number of releases. */
    bool may_lag = rts_json_true(rts_package_named(ctx, companion->name)->record, "shared") && rts_version_is_pre(v);
    return may_lag ? ahead > 1 : ahead > 1 || ahead < -1;
}
