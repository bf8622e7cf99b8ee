/* The packages that a query wants, and their limits. */
#include "core/base/text.h"
#include "resolver/rules/treatment.h"
#include "resolver/select/query.h"

const rts_query_package *rts_query_package_named(const rts_query *query, const char *name)
{
    static const rts_query_package unnamed = {.name = ""};
    const size_t *place = rts_map_get(&query->package_places, rts_s(name));
    return place ? &query->packages.at[*place] : &unnamed;
}

/* The package's entry, added if it is new. */
static rts_query_package *entry_to_change(rts_ctx *ctx, rts_query *query, const char *name)
{
    size_t *place = rts_map_get(&query->package_places, rts_s(name));
    if (!place) {
        place = RTS_NEW(ctx, size_t);
        *place = query->packages.n;
        RTS_PUSH(ctx, query->packages, (rts_query_package){.name = name, .info = rts_package_named(ctx, name)});
        rts_map_put(ctx, &query->package_places, rts_s(name), place);
    }
    return &query->packages.at[*place];
}

/* A repeated clause does no harm but to messages, so a long specifier is not searched to its end. */
static bool has_clause(const rts_specifier *spec, const rts_clause *clause)
{
    enum { SEARCHED = 100 };
    for (size_t i = 0; i < spec->n && i < SEARCHED; i++)
        if (spec->at[i].op == clause->op && spec->at[i].wildcard == clause->wildcard &&
            rts_eq(spec->at[i].text, clause->text))
            return true;
    return false;
}

/* An application written for CUDA pins "2.5.1+cu121", and means the version. With --backend, one file serves
 * machines of every kind, so only a ROCm label on a ROCm machine is kept. */
static rts_clause without_foreign_label(rts_ctx *ctx, const rts_query *query, const rts_requirement *requirement,
                                        rts_clause clause)
{
    if (!clause.version || !clause.version->local ||
        (rts_label_is_rocm(clause.version) && query->backend == RTS_BACKEND_ROCM))
        return clause;
    rts_finding_add(ctx, RTS_NOTE, "label-ignored", NULL, "the label of %s is %s, so only its version is honoured",
                    rts_requirement_text(ctx, requirement),
                    query->backend == RTS_BACKEND_ROCM ? "not ROCm's" : "chosen by the machine");
    clause.text = rts_version_public(ctx, clause.version);
    clause.version = rts_version_parse(ctx, rts_s(clause.text));
    clause.op = clause.op == RTS_OP_ARBITRARY ? RTS_OP_EQ : clause.op;
    return clause;
}

void rts_query_limit(rts_ctx *ctx, rts_query *query, const rts_requirement *requirement)
{
    for (size_t i = 0; i < requirement->spec.n; i++) {
        rts_clause clause = without_foreign_label(ctx, query, requirement, requirement->spec.at[i]);
        if (has_clause(rts_query_limit_of(query, requirement->name), &clause))
            continue;
        rts_query_package *entry = entry_to_change(ctx, query, requirement->name);
        RTS_PUSH(ctx, entry->limit, clause);
    }
}

void rts_query_unlimit(rts_ctx *ctx, rts_query *query, const char *name)
{
    for (size_t i = 0; i < query->packages.n; i++)
        if (!name || rts_eq(query->packages.at[i].name, name))
            entry_to_change(ctx, query, query->packages.at[i].name)->limit = (rts_specifier){0};
}

/* A package that another needs is substituted like any other, as triton is on Windows. */
static void want_needed(rts_ctx *ctx, rts_query *query, const char *name)
{
    rts_strings targets = rts_query_targets(ctx, query);
    rts_treatment treatment =
        rts_treatment_of(ctx, &(rts_requirement){.name = name}, query->backend, query->python.os, &targets);
    rts_query_set_wanted(ctx, query, treatment.kind == RTS_TREAT_SUBSTITUTE ? treatment.wanted->name : name, true);
}

static void want_stack(rts_ctx *ctx, rts_query *query, const char *stack)
{
    rts_strings stacks = {0}, roots = rts_stack_roots(ctx, stack);
    if (rts_strings_has(&query->stacks, stack))
        return;
    if (rts_eq(stack, rts_default_root(ctx)))
        RTS_PUSH(ctx, stacks, stack);
    for (size_t i = 0; i < query->stacks.n; i++)
        RTS_PUSH(ctx, stacks, query->stacks.at[i]);
    rts_strings_add(ctx, &stacks, stack);
    query->stacks = stacks;
    for (size_t i = 0; i < roots.n; i++)
        rts_query_set_wanted(ctx, query, roots.at[i], true);
}

void rts_query_set_wanted(rts_ctx *ctx, rts_query *query, const char *name, bool wanted)
{
    if (rts_query_wants(query, name) == wanted)
        return;
    const rts_package_info *info = rts_package_named(ctx, name);
    entry_to_change(ctx, query, name)->wanted = wanted;
    if (wanted && info->stack)
        want_stack(ctx, query, info->stack);
    rts_strings needs = rts_json_strings(ctx, wanted ? info->record : NULL, "needs");
    for (size_t i = 0; i < needs.n; i++)
        want_needed(ctx, query, needs.at[i]);
}

void rts_query_want(rts_ctx *ctx, rts_query *query, const rts_requirement *requirement)
{
    rts_query_limit(ctx, query, requirement);
    rts_query_set_wanted(ctx, query, requirement->name, true);
    /* Only the SDK has extras that add to the set. Those for devices are chosen by the GPU. */
    const char *for_device = rts_device_extra(ctx, requirement->name, "");
    for (size_t i = 0; rts_package_role(ctx, requirement->name) == RTS_ROLE_SDK && i < requirement->extras.n; i++)
        if (!for_device || !rts_starts(requirement->extras.at[i], for_device))
            rts_strings_add(ctx, &entry_to_change(ctx, query, requirement->name)->extras, requirement->extras.at[i]);
}

void rts_query_want_if_offered(rts_ctx *ctx, rts_query *query, const char *name)
{
    entry_to_change(ctx, query, name)->wanted_if_offered = true;
}

bool rts_query_wants_nothing(const rts_query *query)
{
    for (size_t i = 0; i < query->packages.n; i++)
        if (query->packages.at[i].wanted)
            return false;
    return true;
}

bool rts_query_needs_set(rts_ctx *ctx, const rts_query *query)
{
    bool needs = query->stacks.n || query->settings->packages;
    for (size_t i = 0; i < query->packages.n; i++)
        needs |= query->packages.at[i].wanted && rts_is_build_package(ctx, query->packages.at[i].name);
    return needs;
}

const char *rts_query_stack(rts_ctx *ctx, const rts_query *query)
{
    return query->stacks.n ? query->stacks.at[0] : rts_default_root(ctx);
}

/* The items of --packages. A comma inside the brackets of "rocm[devel,libraries]" does not end one. */
static rts_strings split_packages(rts_ctx *ctx, const char *text)
{
    char *copy = rts_dup(ctx, rts_s(text));
    bool inside = false;
    for (char *c = copy; *c; c++) {
        inside = *c == '[' || (inside && *c != ']');
        if (!inside && (*c == ',' || *c == ' '))
            *c = '\n';
    }
    return rts_split(ctx, copy, "\n");
}

static bool refuse_name(rts_ctx *ctx, const char *typed)
{
    const rts_package_infos *all = rts_packages(ctx);
    rts_strings known = {0};
    for (size_t i = 0; i < all->n; i++)
        if (!strpbrk(all->at[i]->name, "*?") && (all->at[i]->is_default || rts_json_get(all->at[i]->record, "about")))
            RTS_PUSH(ctx, known, all->at[i]->name);
    return rts_fail(ctx, RTS_EXIT_USAGE, "bad-option", rts_text_suggest(ctx, typed, &known),
                    "--packages does not take %s", typed);
}

static bool want_typed(rts_ctx *ctx, rts_query *query, const char *typed)
{
    const rts_requirement *asked = rts_requirement_parse(ctx, rts_s(typed));
    if (!asked || asked->url || asked->marker)
        return refuse_name(ctx, typed);
    rts_strings targets = rts_query_targets(ctx, query);
    rts_treatment treatment = rts_treatment_of(ctx, asked, query->backend, query->python.os, &targets);
    rts_role role = rts_package_role(ctx, asked->name);
    if (!treatment.finding && (!role || role == RTS_ROLE_ORDINARY))
        return refuse_name(ctx, typed);
    if (treatment.finding)
        rts_findings_append(ctx, &ctx->findings, treatment.finding);
    if (treatment.kind != RTS_TREAT_LEAVE_OUT)
        rts_query_want(ctx, query, treatment.wanted ? treatment.wanted : asked);
    return true;
}

bool rts_query_read_packages(rts_ctx *ctx, rts_query *query)
{
    const rts_package_infos *all = rts_packages(ctx);
    rts_strings given = split_packages(ctx, query->settings->packages);
    for (size_t i = 0; !given.n && !query->settings->no_default_packages && i < all->n; i++)
        if (all->at[i]->is_default && rts_package_has_backend(all->at[i], query->backend))
            rts_query_set_wanted(ctx, query, all->at[i]->name, true);
    for (size_t i = 0; i < given.n; i++)
        if (!want_typed(ctx, query, given.at[i]))
            return false;
    for (size_t i = 0; i < query->packages.n; i++) {
        const rts_query_package *each = &query->packages.at[i];
        const char *leader = rts_json_str(each->info->record, "only_with");
        if (each->wanted && leader && !rts_query_wants(query, leader))
            return rts_fail(
                ctx, RTS_EXIT_USAGE, "bad-option",
                rts_fmt(ctx, "add %s to --packages, or see `rocm-torch-select explain %s`", leader, each->name),
                "a ROCm build of %s is published only with %s", each->name, leader);
    }
    return true;
}
