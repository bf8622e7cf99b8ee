/* Turns needs into a query, and prefers what is installed. */
#include "resolver/decide/choice.h"
#include "core/base/url.h"
#include "core/model/package.h"
#include "resolver/decide/changes.h"
#include "resolver/decide/conflict.h"
#include "resolver/decide/working_set.h"
#include "resolver/rules/installed_set.h"

static void add_demand(const rts_question *q, rts_query *query, const rts_demand *demand)
{
    rts_ctx *ctx = q->net->ctx;
    rts_treatment treatment = rts_treatment_at(ctx, q->destination, demand->requirement);
    if (treatment.wanted && demand->kind == RTS_WANTED && !query->libtorch)
        rts_query_want(ctx, query, treatment.wanted);
    else if (treatment.wanted && (demand->kind != RTS_INSTALLED_LIMIT || treatment.kind == RTS_TREAT_FROM_SET))
        rts_query_limit(ctx, query, treatment.wanted);
    else if (treatment.kind == RTS_TREAT_ORDINARY && rts_package_role(ctx, demand->requirement->name))
        rts_query_limit(ctx, query, demand->requirement);
}

static void want_installed_companions(rts_ctx *ctx, const rts_machine *machine, rts_query *query)
{
    for (size_t i = 0; i < machine->packages.n; i++) {
        const rts_wheel *wheel = machine->packages.at[i]->wheel;
        const rts_package_info *info = rts_package_named(ctx, wheel->name);
        bool is_ours = rts_label_backend(wheel->version) == query->backend;
        if ((info->role == RTS_ROLE_ROOT && is_ours) ||
            (info->role == RTS_ROLE_COMPANION && (is_ours || rts_query_wants(query, info->stack))))
            rts_query_set_wanted(ctx, query, wheel->name, true);
    }
}

rts_query *rts_question_query(const rts_question *q)
{
    rts_ctx *ctx = q->net->ctx;
    rts_query *query = rts_query_copy(ctx, q->options);
    for (size_t i = 0; i < q->needs.n; i++)
        add_demand(q, query, &q->needs.at[i]);
    if (q->root_version) {
        const char *pin = rts_fmt(ctx, "%s==%s", rts_default_root(ctx), rts_version_public(ctx, q->root_version));
        rts_query_limit(ctx, query, rts_requirement_parse(ctx, rts_s(pin)));
    }
    if (!q->environment || !rts_query_needs_set(ctx, query))
        return query;
    if (q->keeps_companions)
        want_installed_companions(ctx, q->environment, query);
    return rts_query_with_installed(ctx, q->environment, query);
}

/* `pip freeze` names a set by its URLs, and such a line asks for that very build. */
static const rts_wheel *root_named_by_url(const rts_question *q)
{
    rts_ctx *ctx = q->net->ctx;
    for (size_t i = 0; i < q->needs.n; i++) {
        const rts_requirement *each = q->needs.at[i].requirement;
        const rts_wheel *file =
            each->url ? rts_wheel_from_filename(ctx, rts_url_filename(ctx, rts_s(each->url))) : NULL;
        if (file && rts_eq(file->name, rts_default_root(ctx)) &&
            rts_label_backend(file->version) == q->options->backend)
            return file;
    }
    return NULL;
}

const rts_wheel *rts_question_root(const rts_question *q)
{
    rts_ctx *ctx = q->net->ctx;
    const rts_wheel *named = q->intent == RTS_KEEP_ALWAYS ? NULL : root_named_by_url(q);
    if (named)
        return named;
    const rts_installed_package *installed =
        q->environment ? rts_machine_package(q->environment, rts_default_root(ctx)) : NULL;
    if (installed && rts_label_backend(installed->wheel->version) == q->options->backend)
        return installed->wheel;
    if (q->earlier_root && rts_label_backend(q->earlier_root->version) == q->options->backend)
        return q->earlier_root;
    rts_wheels others = q->environment && q->options->backend == RTS_BACKEND_ROCM
                            ? rts_installed_roots(ctx, q->environment)
                            : (rts_wheels){0};
    return others.n ? others.at[0] : NULL;
}

static bool try_query(const rts_question *q, const rts_query *query, rts_choice *choice)
{
    choice->query = query;
    choice->plan = rts_resolve_quietly(q->net, query, &choice->outage);
    return choice->plan || (choice->outage && !q->net->offline);
}

/* An exact pin lets a known-bad build through, and a follower that goes with another root. Nobody asked for those. */
static bool try_same_root(const rts_question *q, const rts_query *query, const rts_wheel *root, rts_choice *choice)
{
    rts_ctx *ctx = q->net->ctx;
    if (!rts_query_wants(query, root->name) ||
        !rts_specifier_allows(rts_query_limit_of(query, root->name), root->version) ||
        !try_query(q, rts_query_pinned(ctx, query, root), choice))
        return false;
    const rts_findings *flaws = choice->plan ? &choice->plan->findings : &(rts_findings){0};
    if (q->intent == RTS_KEEP_ALWAYS || query->torch_is_exact || query->rocm_is_exact ||
        (!rts_findings_get(flaws, "known-bad-build") && !rts_findings_get(flaws, "package-mismatch")))
        return true;
    const rts_plan *best = rts_resolve_quietly(q->net, query, NULL);
    return !best || best->findings.n >= flaws->n;
}

/* An upgrade stays on the root's channel. So does any other move from a channel that is not searched by default. */
static bool try_same_channel(const rts_question *q, const rts_query *query, const rts_wheel *root, rts_choice *choice)
{
    rts_ctx *ctx = q->net->ctx;
    rts_query *there = rts_query_copy(ctx, query);
    there->channels = rts_query_pinned(ctx, query, root)->channels;
    if (query->channels_given || query->index_url || query->backend != RTS_BACKEND_ROCM || there->channels.n != 1 ||
        rts_eq(there->channels.at[0], query->channels.at[0]) ||
        (q->intent != RTS_UPGRADE && rts_strings_has(&query->channels, there->channels.at[0])))
        return false;
    return try_query(q, there, choice);
}

static rts_plan *installed_set_that_fits(const rts_question *q, const rts_query *query, const rts_wheel *root)
{
    rts_ctx *ctx = q->net->ctx;
    rts_plan *set = q->environment && q->environment->interpreter ? rts_working_set(ctx, q->environment, query) : NULL;
    bool fits =
        set && !rts_lacks_family_member(ctx, q->environment, query, set) && rts_query_allows(ctx, query, set) &&
        (!root || !rts_eq(root->name, set->root->name) || !rts_version_compare(root->version, set->root->version));
    return fits ? set : NULL;
}

bool rts_installed_set_fits(const rts_question *q)
{
    const rts_query *query = rts_question_query(q);
    return !rts_query_needs_set(q->net->ctx, query) || installed_set_that_fits(q, query, rts_question_root(q));
}

rts_choice rts_choose(const rts_question *q, bool must_know)
{
    rts_ctx *ctx = q->net->ctx;
    const rts_query *query = rts_question_query(q);
    rts_choice choice = {query, .needs_set = rts_query_needs_set(ctx, query)};
    if (!choice.needs_set)
        return choice;
    const rts_wheel *root = rts_question_root(q);
    rts_plan *installed = q->intent == RTS_REPLACE ? NULL : installed_set_that_fits(q, query, root);
    if (installed && q->intent <= RTS_KEEP_ALWAYS)
        return (rts_choice){query, true, .plan = installed};
    if (root && q->intent <= RTS_SAME_BUILD && try_same_root(q, query, root, &choice))
        return choice;
    if (root && q->intent == RTS_KEEP_ALWAYS && rts_query_wants(query, root->name))
        return (rts_choice){rts_query_pinned(ctx, query, root), true, .outage = choice.outage};

    if (!root || !try_same_channel(q, query, root, &choice)) {
        choice = (rts_choice){query, .needs_set = true};
        if (must_know || installed)
            try_query(q, query, &choice);
    }
    const rts_plan *best = choice.plan;
    if (!installed || !best || q->intent != RTS_UPGRADE)
        return choice;
    bool is_older = rts_rank(best->root, installed->root) > 0;
    if (is_older || !best->verified)
        RTS_PUSH(ctx, choice.findings,
                 best->verified
                     ? rts_finding_new(ctx, RTS_NOTE, "newer-build-skipped", NULL,
                                       rts_fmt(ctx, "the newest complete set on the index has %s, which is no upgrade",
                                               rts_wheel_pin(ctx, best->root)))
                     : rts_finding_new(ctx, RTS_WARNING, "unverified", "run it again when the index can be read",
                                       "the index could not be asked for a newer set, so the installed one stays"));
    if (choice.findings.n || rts_holds_plan(ctx, q->environment, best))
        choice.plan = installed;
    return choice;
}

/* How far --relax goes: it sets aside no more limits than it must. */
enum { RELAX_MEMBERS, RELAX_FOLLOWERS, RELAX_ALL };

static rts_needs relaxed_needs(const rts_question *q, int reach)
{
    rts_ctx *ctx = q->net->ctx;
    rts_needs needs;
    RTS_LIST_COPY(ctx, needs, q->needs);
    for (size_t i = 0; i < needs.n; i++) {
        const rts_requirement *each = needs.at[i].requirement;
        if (!rts_is_in_every_set(ctx, each->name) && reach != RELAX_ALL &&
            (reach != RELAX_FOLLOWERS || rts_package_named(ctx, each->name)->match != RTS_MATCH_TABLE))
            continue;
        rts_requirement *any = RTS_NEW(ctx, rts_requirement);
        *any = (rts_requirement){.name = each->name, .extras = each->extras};
        needs.at[i].requirement = any;
    }
    return needs;
}

void rts_warn_of_broken_limits(rts_ctx *ctx, const rts_needs *needs, rts_choice *choice)
{
    for (size_t i = 0; choice->plan && i < needs->n; i++) {
        const rts_demand *demand = &needs->at[i];
        const rts_member *member = rts_plan_member(choice->plan, demand->requirement->name);
        if (member && !rts_allows_public(&demand->requirement->spec, member->wheel->version))
            rts_findings_append(
                ctx, &choice->findings,
                rts_finding_new(
                    ctx, RTS_WARNING, demand->kind == RTS_INSTALLED_LIMIT ? "requirement-broken" : "limit-relaxed",
                    "it may not work with this version; test it",
                    rts_fmt(ctx, "%s, and gets %s", rts_demand_text(ctx, demand), member->wheel->version->text)));
    }
}

rts_choice rts_choose_nearest(const rts_question *q)
{
    rts_ctx *ctx = q->net->ctx;
    rts_question relaxed = *q;
    rts_choice choice = {0};
    const char *outage;
    rts_plans sets = rts_question_sets(q, &outage);
    rts_sort_by_nearness(ctx, &sets, &q->needs);
    for (size_t i = 0; i <= sets.n && !choice.plan && (!choice.outage || q->net->offline); i++) {
        relaxed.root_version = i < sets.n ? sets.at[i]->root->version : NULL;
        for (int reach = RELAX_MEMBERS; reach <= RELAX_ALL && !choice.plan; reach++) {
            relaxed.needs = relaxed_needs(q, reach);
            choice = rts_choose(&relaxed, true);
        }
    }
    rts_warn_of_broken_limits(ctx, &q->needs, &choice);
    return choice;
}
