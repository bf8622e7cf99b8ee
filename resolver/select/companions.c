/* Chooses a root's companions from its own build, and the best file for a requirement. */
#include "resolver/rules/lower_bound.h"
#include "resolver/select/attempt.h"

static bool is_better(const rts_attempt *attempt, const rts_wheel *a, const rts_wheel *b)
{
    const rts_python *python = &attempt->search->query->python;
    const rts_version *rocm = attempt->root->rocm;
    /* With a range such as ==10.0.*, an installer takes the highest final release. */
    int order = (int)rts_version_is_pre(b->version) - (int)rts_version_is_pre(a->version);
    if (rocm && rocm->parts > 2 && !rts_version_compare(a->version, rocm) != !rts_version_compare(b->version, rocm))
        return !rts_version_compare(a->version, rocm);
    order = order ? order : rts_version_compare(a->version, b->version);
    return order ? order > 0 : rts_tags_preference(python, a->tags) > rts_tags_preference(python, b->tags);
}

static bool is_of_other_build(const rts_attempt *attempt, const rts_wheel *file)
{
    const rts_wheel *root = attempt->root;
    if (rts_label_is_other(root->version) || rts_label_is_other(file->version))
        return rts_label_backend(file->version) && !rts_eq(file->version->local, root->version->local);
    return file->rocm && root->rocm && !rts_same_build(file, root);
}

rts_wheel *rts_attempt_best_file(rts_attempt *attempt, const rts_wheels *files, const rts_specifier *spec)
{
    const rts_query *query = attempt->search->query;
    rts_wheel *best = NULL;
    for (size_t i = 0; i < files->n; i++) {
        rts_wheel *each = files->at[i];
        /* Only the SDK's meta package may be an sdist: another would compile for hours. */
        bool usable = rts_specifier_allows(spec, each->version) && !is_of_other_build(attempt, each) &&
                      (each->tags.n || rts_package_role(attempt->ctx, each->name) == RTS_ROLE_SDK) &&
                      (!each->yanked || query->torch_is_exact) &&
                      rts_python_satisfies(attempt->ctx, &query->python, each->requires_python);
        if (usable && (!best || is_better(attempt, each, best)))
            best = each;
    }
    return best;
}

rts_wheels rts_attempt_files_of_build(const rts_attempt *attempt, rts_files *files)
{
    const rts_wheel *root = attempt->root;
    rts_wheels same = {0};
    if (rts_label_rocm(attempt->ctx, root->version))
        return *rts_files_of_build(files, root->rocm);
    /* Where the label names no ROCm version, the directory is the build. */
    for (size_t i = 0; i < rts_files_all(files)->n; i++) {
        rts_wheel *each = rts_files_all(files)->at[i];
        if (each->version->local && !rts_label_rocm(attempt->ctx, each->version) &&
            rts_label_is_other(each->version) == rts_label_is_other(root->version) && rts_same_build(each, root))
            RTS_PUSH(attempt->ctx, same, each);
    }
    return same;
}

rts_pairing rts_attempt_pairing(rts_attempt *attempt, const rts_wheel *root, const char *name)
{
    rts_ctx *ctx = attempt->ctx;
    const rts_manifest *artifact = attempt->search->query->artifact;
    const rts_index *index = rts_attempt_index_of(attempt, root->name, rts_package_named(ctx, root->name)->from);
    rts_files *roots = index ? rts_attempt_files_on(attempt, index, root->name) : NULL,
              *files = rts_attempt_files(attempt, name);
    rts_pairing pairing = {0};
    if (artifact && rts_wheels_get(&artifact->wheels, name)) {
        RTS_PUSH(ctx, pairing.fitting, rts_wheels_get(&artifact->wheels, name));
    } else if (roots && files) {
        rts_wheels siblings = rts_attempt_files_of_build(attempt, roots),
                   companions = rts_attempt_files_of_build(attempt, files);
        pairing = rts_pair(ctx, root, &siblings, &companions);
    }
    return pairing;
}

/* The best of `files` with the public version of `like`, if the query's limit allows it. */
static rts_wheel *file_like(rts_attempt *attempt, const rts_wheels *files, const rts_wheel *like)
{
    rts_specifier spec = {0};
    rts_specifier_parse(attempt->ctx,
                        rts_s(rts_fmt(attempt->ctx, "==%s", rts_version_public(attempt->ctx, like->version))), &spec);
    rts_wheel *file = rts_attempt_best_file(attempt, files, &spec);
    return file && rts_specifier_allows(rts_query_limit_of(attempt->search->query, like->name), file->version) ? file
                                                                                                               : NULL;
}

rts_wheel *rts_attempt_likely_companion(rts_attempt *attempt, const char *name)
{
    const rts_wheel *root = attempt->root;
    rts_wheels likely = rts_attempt_pairing(attempt, root, name).fitting;
    rts_files *files = rts_attempt_files(attempt, name);
    if (!likely.n && files &&
        !rts_json_get(rts_pairing_for(attempt->ctx, root->name, root->version, root->rocm), name)) {
        rts_wheels companions = rts_attempt_files_of_build(attempt, files);
        likely = rts_possible_companions(attempt->ctx, root, &companions);
    }
    return likely.n ? likely.at[0] : NULL;
}

/* The newest that states a lower bound which `root` meets. */
static rts_wheel *companion_by_lower_bound(rts_attempt *attempt, const rts_wheel *root, const rts_wheels *companions)
{
    rts_ctx *ctx = attempt->ctx;
    const rts_python *python = &attempt->search->query->python;
    rts_wheels possible = rts_possible_companions(ctx, root, companions);
    for (size_t i = 0; i < possible.n; i++) {
        rts_wheel *file = file_like(attempt, companions, possible.at[i]);
        rts_wheel *opened = file ? rts_attempt_open(attempt, file, RTS_READ_METADATA) : NULL;
        if (file && !opened)
            return NULL;
        if (opened && rts_companion_states_lower_bound(ctx, opened, root, python) &&
            rts_companion_pins(ctx, opened, root->version, python) != RTS_NO)
            return opened;
    }
    return NULL;
}

rts_wheel *rts_attempt_companion(rts_attempt *attempt, const rts_wheel *root, const char *name)
{
    rts_ctx *ctx = attempt->ctx;
    const rts_query *query = attempt->search->query;
    rts_files *files = rts_attempt_files(attempt, name);
    if (!files)
        return NULL;
    rts_wheels companions = rts_attempt_files_of_build(attempt, files);
    rts_pairing pairing = rts_attempt_pairing(attempt, root, name);
    bool limited = false;
    /* If the pairing was inferred, first look for a companion whose metadata pins this root. If it came from the
     * catalog, do that only as a fallback. */
    for (int pass = 0; pass < 2; pass++) {
        bool by_pin = (pass == 0) == pairing.inferred;
        const rts_wheels *list = by_pin ? &pairing.unclaimed : &pairing.fitting;
        for (size_t i = 0; i < list->n; i++) {
            rts_wheel *file = file_like(attempt, &companions, list->at[i]);
            limited |= !by_pin && !rts_specifier_allows(rts_query_limit_of(query, name), list->at[i]->version);
            if (!file)
                continue;
            rts_wheel *opened = rts_attempt_open(attempt, file, RTS_READ_METADATA);
            if (!opened)
                return NULL;
            rts_tristate pins = rts_companion_pins(ctx, opened, root->version, &query->python);
            if (pins == RTS_NO || (by_pin && pins != RTS_YES))
                continue;
            if (pairing.inferred && pins != RTS_YES)
                rts_attempt_note(
                    attempt, RTS_NOTE, "pairing-inferred", NULL,
                    rts_fmt(ctx, "the catalog does not pair %s %s; %s %s was inferred from the rest of this build",
                            root->name, rts_version_public(ctx, root->version), name,
                            rts_version_public(ctx, file->version)));
            return opened;
        }
    }
    /* Whether this step must wait is told apart from what the attempt's other steps wait for. */
    bool was_pending = attempt->pending;
    attempt->pending = false;
    rts_wheel *bounded = query->artifact ? NULL : companion_by_lower_bound(attempt, root, &companions);
    bool must_wait = attempt->pending;
    attempt->pending |= was_pending;
    if (bounded || must_wait || attempt->failure)
        return bounded;
    if (limited)
        rts_attempt_lose(attempt, "not-asked-for", "its %s is outside the range that was asked for", name);
    else
        rts_attempt_lose(attempt, "incomplete-index", "it has no %s for this %s", name, root->name);
    return NULL;
}
