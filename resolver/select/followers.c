/* Chooses the wanted packages that are not built together with the candidate: other roots, and followers. */
#include "resolver/rules/followers.h"
#include "resolver/select/attempt.h"

#include <stdlib.h>

/* How many versions of one follower may be opened and found to exclude the root. */
enum { MOST_OPENED = 8 };

/* Finals before pre-releases, then the highest version. */
static int newest_first(const void *first, const void *second)
{
    const rts_wheel *a = *(rts_wheel *const *)first, *b = *(rts_wheel *const *)second;
    int order = (int)rts_version_is_pre(a->version) - (int)rts_version_is_pre(b->version);
    return order ? order : rts_version_compare(b->version, a->version);
}

/* The best file of each version that `limit` and this Python allow, newest first. */
static rts_wheels versions_of(rts_attempt *attempt, const rts_wheels *files, const rts_specifier *limit)
{
    const rts_python *python = &attempt->plan->python;
    rts_wheels all = {0};
    size_t kept = 0;
    for (size_t i = 0; i < files->n; i++) {
        rts_wheel *each = files->at[i];
        rts_backend label = rts_label_backend(each->version);
        bool label_fits = !label || label == RTS_BACKEND_CPU ||
                          (label == attempt->plan->backend && rts_same_build(each, attempt->root));
        if (each->tags.n && label_fits && rts_specifier_allows(limit, each->version) &&
            (!each->yanked || rts_specifier_pin(limit)) &&
            rts_python_satisfies(attempt->ctx, python, each->requires_python))
            RTS_PUSH(attempt->ctx, all, each);
    }
    if (all.n)
        qsort((void *)all.at, all.n, sizeof *all.at, newest_first);
    for (size_t i = 0; i < all.n; i++) {
        if (!kept || rts_version_compare(all.at[kept - 1]->version, all.at[i]->version))
            all.at[kept++] = all.at[i];
        else if (rts_tags_preference(python, all.at[i]->tags) > rts_tags_preference(python, all.at[kept - 1]->tags))
            all.at[kept - 1] = all.at[i];
    }
    all.n = kept;
    return all;
}

/* A follower such as jax has its root's version, so a limit on it is a limit on the root. */
static bool suits_followers(rts_ctx *ctx, const rts_query *query, const char *stack, const rts_wheel *root)
{
    const rts_version *version = rts_version_parse(ctx, rts_s(rts_version_public(ctx, root->version)));
    for (size_t i = 0; i < query->packages.n; i++) {
        const rts_query_package *each = &query->packages.at[i];
        if (each->wanted && each->info->match == RTS_MATCH_VERSION && rts_eq(each->info->stack, stack) &&
            !rts_specifier_allows(&each->limit, version))
            return false;
    }
    return true;
}

rts_member *rts_attempt_add_second_root(rts_attempt *attempt, const char *stack)
{
    rts_ctx *ctx = attempt->ctx;
    const rts_query *query = attempt->search->query;
    rts_strings names = rts_stack_roots(ctx, stack);
    for (size_t i = 0; i < names.n; i++) {
        const rts_index *index = rts_attempt_index_of(attempt, names.at[i], rts_package_named(ctx, names.at[i])->from);
        rts_files *files = index ? rts_attempt_files_on(attempt, index, names.at[i]) : NULL;
        if (!files)
            return NULL;
        rts_wheels of_build = rts_attempt_files_of_build(attempt, files),
                   versions = versions_of(attempt, &of_build, rts_query_limit_of(query, names.at[i]));
        for (size_t j = 0; j < versions.n; j++) {
            if (!suits_followers(ctx, query, stack, versions.at[j]))
                continue;
            rts_wheel *opened = rts_attempt_open(attempt, versions.at[j], RTS_READ_METADATA);
            return opened ? rts_attempt_add_direct(attempt, opened, index) : NULL;
        }
    }
    rts_attempt_lose(attempt, "incomplete-index", "its ROCm has no %s that fits", stack);
    return NULL;
}

/* The search for one follower, over the indexes that may have it. */
typedef struct {
    rts_attempt *attempt;
    const rts_wheel *root;
    const rts_query_package *package;
    rts_specifier limit;
    unsigned opened;
    bool stopped; /* a page or a wheel is pending, or could not be read */
    /* The newest version that does not fit, to take with a warning or to name in the refusal. */
    rts_wheel *misfit;
    const rts_index *misfit_index;
    rts_fit why;
} choice;

/* The opened file, unless its metadata excludes the root, or the attempt cannot go on. */
static rts_wheel *open_if_it_takes_root(choice *c, rts_wheel *file)
{
    rts_wheel *opened = rts_attempt_open(c->attempt, file, RTS_READ_METADATA);
    c->opened++;
    c->stopped = !opened;
    return opened && rts_companion_pins(c->attempt->ctx, opened, c->root->version, &c->attempt->plan->python) != RTS_NO
               ? opened
               : NULL;
}

/* A version that the catalog does not know is taken if it is the newest and nothing better is known for this build,
 * or if the limit allows no version that the catalog knows. */
static bool may_take_unknown(const choice *c, const rts_wheels *versions)
{
    rts_attempt *attempt = c->attempt;
    if (c->package->info->match != RTS_MATCH_TABLE ||
        !rts_follower_versions(attempt->ctx, c->package->name, &attempt->build))
        return true;
    for (size_t i = 0; i < versions->n; i++)
        if (rts_follower_fit(attempt->ctx, versions->at[i], &attempt->build, &attempt->plan->targets).fits)
            return false;
    return true;
}

static rts_wheel *choose_on(choice *c, const rts_index *index)
{
    rts_attempt *attempt = c->attempt;
    rts_ctx *ctx = attempt->ctx;
    const rts_package_info *info = c->package->info;
    bool is_own = index == attempt->index && rts_eq(info->from, "root");
    rts_files *files = index == attempt->index && !is_own ? rts_attempt_files_if_any(attempt, index, c->package->name)
                                                          : rts_attempt_files_on(attempt, index, c->package->name);
    c->stopped = !files;
    if (!files)
        return NULL;
    rts_wheels listed = is_own ? rts_attempt_files_of_build(attempt, files) : *rts_files_all(files),
               versions = versions_of(attempt, &listed, &c->limit);
    bool by_catalog = info->match == RTS_MATCH_TABLE || info->match == RTS_MATCH_RUNTIME, past_misfit = false;
    for (size_t i = 0; i < versions.n && c->opened < MOST_OPENED && !c->stopped; i++) {
        rts_fit fit = by_catalog ? rts_follower_fit(ctx, versions.at[i], &attempt->build, &attempt->plan->targets)
                                 : (rts_fit){.fits = RTS_YES};
        if (fit.fits == RTS_NO && (!c->misfit || (fit.is_soft && !c->why.is_soft))) {
            c->misfit = versions.at[i];
            c->misfit_index = index;
            c->why = fit;
        }
        past_misfit |= fit.fits == RTS_NO;
        bool usable =
            fit.fits == RTS_YES || (fit.fits == RTS_UNKNOWN && !past_misfit && may_take_unknown(c, &versions));
        rts_wheel *opened = usable ? open_if_it_takes_root(c, versions.at[i]) : NULL;
        if (opened && fit.fits == RTS_UNKNOWN &&
            rts_companion_pins(ctx, opened, c->root->version, &attempt->plan->python) != RTS_YES)
            rts_attempt_note(attempt, RTS_NOTE, "newer-than-catalog", "check it with `rocm-torch-select doctor --run`",
                             rts_fmt(ctx, "the catalog does not say whether %s %s works with %s %s", opened->name,
                                     opened->version->text, c->root->name, c->root->version->text));
        if (opened)
            return opened;
    }
    return NULL;
}

static const rts_json *leader_record(const rts_attempt *attempt)
{
    const rts_wheel *leader = attempt->search->query->leader;
    rts_fit fit = leader ? rts_follower_fit(attempt->ctx, leader, &attempt->build, &(rts_strings){0}) : (rts_fit){0};
    return fit.fits == RTS_YES ? fit.record : NULL;
}

/* What the leader's metadata, or else its record in the catalog, asks of a package that comes with it. */
static const rts_requirement *asked_by_leader(const rts_attempt *attempt, const char *name)
{
    const rts_metadata *metadata = rts_wheel_metadata(attempt->search->query->leader);
    for (size_t i = 0; metadata && i < metadata->requires.n; i++)
        if (rts_eq(metadata->requires.at[i]->name, name) && rts_specifier_pin(&metadata->requires.at[i]->spec))
    return metadata->requires.at[i];
    return rts_fit_requirement(attempt->ctx, leader_record(attempt), name);
}

static rts_specifier limit_of(rts_attempt *attempt, const rts_wheel *root, const rts_query_package *package)
{
    rts_ctx *ctx = attempt->ctx;
    rts_specifier limit;
    RTS_LIST_COPY(ctx, limit, package->limit);
    const rts_requirement *led =
        rts_json_get(package->info->record, "only_with") ? asked_by_leader(attempt, package->name) : NULL;
    for (size_t i = 0; led && i < led->spec.n; i++)
        RTS_PUSH(ctx, limit, led->spec.at[i]);
    if (package->info->match == RTS_MATCH_VERSION)
        rts_specifier_parse(ctx, rts_s(rts_fmt(ctx, "==%s", rts_version_public(ctx, root->version))), &limit);
    return limit;
}

static bool add_misfit_or_lose(choice *c)
{
    rts_attempt *attempt = c->attempt;
    rts_ctx *ctx = attempt->ctx;
    const rts_query_package *package = c->package;
    const char *fitting = rts_follower_versions(ctx, package->name, &attempt->build);
    /* A package that is fitted to the runtime never moves the root, so it is taken at once. */
    bool accepted =
        c->misfit && c->why.is_soft && (package->info->match == RTS_MATCH_RUNTIME || attempt->search->query->lenient);
    rts_wheel *opened = accepted ? rts_attempt_open(attempt, c->misfit, RTS_READ_METADATA) : NULL;
    if (opened) {
        rts_attempt_add_direct(attempt, opened, c->misfit_index);
        rts_attempt_note(attempt, RTS_WARNING, c->why.code,
                         package->limit.n && fitting ? rts_fmt(ctx, "change its limit to %s%s", package->name, fitting)
                                                     : NULL,
                         c->why.reason);
    }
    if (accepted)
        return opened;
    if (c->misfit && package->limit.n)
        return rts_attempt_lose(attempt, c->why.code, "%s", c->why.reason);
    return rts_attempt_lose(
        attempt, package->limit.n && package->info->match == RTS_MATCH_VERSION ? "not-asked-for" : "incomplete-index",
        "there is no wheel of %s%s for it", package->name,
        fitting && c->misfit ? fitting : rts_specifier_text(ctx, &c->limit));
}

/* NULL also when the attempt must wait, which `stopped` then says. */
static rts_member *add_from_any_index(choice *c)
{
    rts_attempt *attempt = c->attempt;
    const rts_query *query = attempt->search->query;
    const rts_package_info *info = c->package->info;
    /* An index of the user's, such as a folder that `download` filled, may hold the followers too. */
    const char *places[] = {query->index_url && !attempt->index->record ? "root" : NULL, info->from,
                            rts_json_str(info->record, "else_from")};
    for (size_t i = 0; i < RTS_COUNT(places) && !c->stopped; i++) {
        const rts_index *index = places[i] ? rts_attempt_index_of(attempt, c->package->name, places[i]) : NULL;
        rts_wheel *wheel = index ? choose_on(c, index) : NULL;
        if (wheel)
            return rts_attempt_add_direct(attempt, wheel, index);
        c->stopped |= !rts_attempt_is_alive(attempt);
    }
    return NULL;
}

/* Always true: the attempt goes on. */
static bool leave_out(const choice *c)
{
    rts_ctx *ctx = c->attempt->ctx;
    rts_attempt_note(c->attempt, RTS_WARNING, "requirement-left-out", "try another version or another Python",
                     rts_fmt(ctx,
                             "%s%s is not in this set: the default index has no wheel of it for this Python and system",
                             c->package->name, rts_specifier_text(ctx, &c->limit)));
    return true;
}

/* A substitute has releases of its own, so the limit that it took over may fit none. No build of the root would do
 * better, so it is taken without the limit; or else the record's second choice is; or it is left out. */
static bool add_substitute_anyway(choice *c, const rts_json *record)
{
    rts_attempt *attempt = c->attempt;
    rts_ctx *ctx = attempt->ctx;
    const char *asked = rts_fmt(ctx, "%s%s", c->package->name, rts_specifier_text(ctx, &c->limit)),
               *second = rts_json_str(record, "else_by");
    rts_specifier limit = c->limit;
    c->limit = (rts_specifier){0};
    const rts_member *member = add_from_any_index(c);
    if (!member && !c->stopped && second) {
        choice other = {attempt, c->root, &(rts_query_package){.name = second, .info = rts_package_named(ctx, second)},
                        .limit = limit};
        member = rts_plan_member(attempt->plan, second);
        member = member ? member : add_from_any_index(&other);
        c->stopped = other.stopped;
    }
    if (member)
        rts_attempt_note(attempt, RTS_WARNING, "package-substituted", NULL,
                         rts_fmt(ctx, "there is no wheel of %s, so %s %s is taken", asked, member->wheel->name,
                                 member->wheel->version->text));
    return member || (!c->stopped && leave_out(c));
}

bool rts_attempt_add_follower(rts_attempt *attempt, const rts_wheel *root, const rts_query_package *package)
{
    rts_wheel *leader = attempt->search->query->leader;
    choice c = {.attempt = attempt, .root = root, .package = package, .limit = limit_of(attempt, root, package)};
    if (leader && rts_eq(leader->name, package->name))
        return rts_attempt_add_direct(attempt, leader,
                                      rts_index_from(attempt->search, attempt->index, package->info->from));
    if (add_from_any_index(&c) || c.stopped)
        return !c.stopped;
    const rts_json *substitution = rts_catalog_find(attempt->ctx, RTS_SUBSTITUTES, "by", package->name);
    if (substitution && !package->info->stack)
        return add_substitute_anyway(&c, substitution);
    /* No other build of the root would bring a package that does not depend on the root's version. */
    return package->info->match == RTS_MATCH_RUNTIME && !c.misfit ? leave_out(&c) : add_misfit_or_lose(&c);
}

/* vLLM may need a triton of its own, against the pin in torch's metadata. */
static bool take_leaders_version(rts_attempt *attempt, rts_member *member)
{
    const rts_wheel *leader = attempt->search->query->leader;
    const rts_requirement *asked = rts_fit_requirement(attempt->ctx, leader_record(attempt), member->wheel->name);
    if (!asked || rts_specifier_allows(&asked->spec, member->wheel->version))
        return true;
    const rts_index *index =
        rts_attempt_index_of(attempt, leader->name, rts_package_named(attempt->ctx, leader->name)->from);
    rts_files *files = index ? rts_attempt_files_on(attempt, index, asked->name) : NULL;
    rts_wheels versions = files ? versions_of(attempt, rts_files_all(files), &asked->spec) : (rts_wheels){0};
    if (files && !versions.n)
        return rts_attempt_lose(attempt, "incomplete-index", "%s's own %s is missing", leader->name, asked->name);
    rts_wheel *opened = versions.n ? rts_attempt_open(attempt, versions.at[0], RTS_READ_METADATA) : NULL;
    if (opened)
        *member = (rts_member){.wheel = opened,
                               .index_url = index->url,
                               .replaces = member->wheel,
                               .direct = true,
                               .depth = member->depth};
    return opened;
}

/* The root decides its triton, whatever the application asked for. */
static void warn_of_other_triton(rts_attempt *attempt, const rts_query_package *package, const rts_wheel *taken)
{
    if (!rts_specifier_allows(&package->limit, taken->version))
        rts_attempt_note(attempt, RTS_WARNING, "package-substituted", NULL,
                         rts_fmt(attempt->ctx, "%s%s is replaced by %s %s, the one that goes with this %s",
                                 package->name, rts_specifier_text(attempt->ctx, &package->limit), taken->name,
                                 taken->version->text, attempt->root->name));
}

bool rts_attempt_settle_followers(rts_attempt *attempt)
{
    rts_ctx *ctx = attempt->ctx;
    const rts_query *query = attempt->search->query;
    const rts_plan *plan = attempt->plan;
    for (size_t i = 0; query->leader && i < plan->members.n; i++)
        if (!take_leaders_version(attempt, plan->members.at[i]))
            return false;
    for (size_t i = 0; i < query->packages.n; i++) {
        rts_query_package each = query->packages.at[i];
        const rts_member *provider = rts_plan_provider(ctx, plan, each.name);
        if (!each.wanted || each.info->role != RTS_ROLE_TRITON || each.info->match != RTS_MATCH_REQUIRED)
            continue;
        /* A build without a triton of its own takes the ordinary one. */
        each.info = rts_package_named(ctx, NULL);
        if (provider)
            warn_of_other_triton(attempt, &each, provider->wheel);
        else if (!rts_attempt_add_follower(attempt, attempt->root, &each))
            return false;
    }
    for (size_t i = 0; i < plan->members.n; i++) {
        const rts_wheel *wheel = plan->members.at[i]->wheel;
        rts_fit fit = rts_package_role(ctx, wheel->name) == RTS_ROLE_ROOT && !rts_eq(wheel->name, rts_default_root(ctx))
                          ? rts_follower_fit(ctx, wheel, &attempt->build, &plan->targets)
                          : (rts_fit){0};
        if (fit.fits == RTS_NO)
            rts_attempt_note(attempt, RTS_WARNING, fit.code, NULL, fit.reason);
    }
    return true;
}
