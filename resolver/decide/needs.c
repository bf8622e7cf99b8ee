/* Gathers the requirements on GPU packages from metadata. */
#include "resolver/decide/needs.h"
#include "core/base/limits.h"
#include "core/model/package.h"
#include "detector/python/python.h"
#include "resolver/decide/builds.h"

const char *rts_demand_text(rts_ctx *ctx, const rts_demand *demand)
{
    const char *wanted = rts_requirement_text(ctx, demand->requirement);
    if (!demand->parent_version)
        return rts_fmt(ctx, "%s asks for %s", demand->parent ? demand->parent : "the application", wanted);
    return rts_fmt(ctx, "%s %s requires %s", demand->parent, demand->parent_version->text, wanted);
}

bool rts_allows_public(const rts_specifier *spec, const rts_version *version)
{
    for (size_t i = 0; i < spec->n; i++) {
        rts_clause *clause = &spec->at[i];
        bool is_labelled_pin = clause->version && clause->version->local && clause->op != RTS_OP_NE;
        if (is_labelled_pin ? rts_version_compare_public(clause->version, version) != 0
                            : !rts_specifier_allows(&(rts_specifier){clause, 1, 1}, version))
            return false;
    }
    return true;
}

/* What we have built must be built again when the set moves, so the set may move only where that can be done. */
static void add_limits_of_build(rts_ctx *ctx, const rts_machine *machine, const rts_source_package *source,
                                rts_needs *needs)
{
    rts_needs all = {0};
    rts_source_add_needs(ctx, source, &(rts_destination){.python = machine->python}, machine, &all);
    for (size_t i = 0; i < all.n; i++) {
        const rts_installed_package *present = rts_machine_package(machine, all.at[i].requirement->name);
        all.at[i].kind = RTS_INSTALLED_LIMIT;
        if (present && all.at[i].requirement->spec.n &&
            rts_allows_public(&all.at[i].requirement->spec, present->wheel->version))
            RTS_PUSH(ctx, *needs, all.at[i]);
    }
}

void rts_add_installed_limits(rts_ctx *ctx, const rts_machine *machine, const rts_strings *leaving, rts_needs *needs)
{
    for (size_t i = 0; i < machine->packages.n; i++) {
        const rts_wheel *owner = machine->packages.at[i]->wheel;
        rts_role role = rts_package_role(ctx, owner->name);
        const rts_source_package *source =
            rts_strings_has(leaving, owner->name) ? NULL : rts_source_of_package(ctx, machine->packages.at[i]);
        if (source)
            add_limits_of_build(ctx, machine, source, needs);
        if ((role && role != RTS_ROLE_ORDINARY) || rts_strings_has(leaving, owner->name))
            continue;
        const rts_metadata *metadata = rts_package_metadata(ctx, machine->packages.at[i]);
        for (size_t j = 0; metadata && j < metadata->requires.n; j++) {
            const rts_requirement *limit = metadata->requires.at[j];
            role = limit->spec.n ? rts_package_role(ctx, limit->name) : RTS_ROLE_NONE;
            if (!role || role >= RTS_ROLE_CUDA || !rts_requirement_applies(ctx, limit, &machine->python, NULL))
                continue;
            const rts_installed_package *present = rts_machine_package(machine, limit->name);
            if (present ? rts_allows_public(&limit->spec, present->wheel->version)
                        : role == RTS_ROLE_ROOT || role == RTS_ROLE_COMPANION)
                RTS_PUSH(ctx, *needs, (rts_demand){owner->name, owner->version, limit, RTS_INSTALLED_LIMIT});
        }
    }
}

/* `extras` maps a package's name to those that are asked of it. Returns whether that grew. */
static bool note_extras(rts_ctx *ctx, rts_map *extras, const rts_requirement *requirement)
{
    rts_strings *known = rts_map_get(extras, rts_s(requirement->name));
    if (!known)
        rts_map_put(ctx, extras, rts_s(requirement->name), known = RTS_NEW(ctx, rts_strings));
    size_t before = known->n;
    for (size_t i = 0; i < requirement->extras.n; i++)
        rts_strings_add(ctx, known, requirement->extras.at[i]);
    return known->n > before;
}

void rts_add_needs_of(rts_ctx *ctx, const rts_destination *destination, const rts_wheels *packages,
                      const rts_needs *asked, rts_needs *needs)
{
    rts_map extras = {0};
    const size_t before = needs->n;
    for (size_t i = 0; i < asked->n; i++)
        note_extras(ctx, &extras, asked->at[i].requirement);
    for (bool grew = true; grew;) {
        grew = false;
        needs->n = before;
        for (size_t i = 0; i < packages->n; i++) {
            const rts_wheel *owner = packages->at[i];
            const rts_metadata *metadata =
                rts_is_hidden(ctx, destination, owner->name) ? NULL : rts_wheel_metadata(owner);
            for (size_t j = 0; metadata && j < metadata->requires.n; j++) {
                const rts_requirement *each = metadata->requires.at[j];
                if (!rts_requirement_applies(ctx, each, &destination->python, rts_map_get(&extras, rts_s(owner->name))))
                    continue;
                grew |= note_extras(ctx, &extras, each);
                if (rts_is_hidden(ctx, destination, each->name))
                    RTS_PUSH(ctx, *needs, (rts_demand){owner->name, owner->version, each, RTS_WANTED});
            }
        }
    }
}

rts_requirements rts_plan_requirements(rts_ctx *ctx, const rts_plan *plan)
{
    rts_requirements found = {0};
    for (size_t i = 0; i < plan->members.n; i++) {
        const rts_member *member = plan->members.at[i];
        const rts_metadata *metadata = rts_wheel_metadata(member->wheel);
        for (size_t j = 0; metadata && j < metadata->requires.n; j++) {
            const rts_requirement *each = metadata->requires.at[j];
            if (!each->url && !rts_plan_provider(ctx, plan, each->name) && !rts_is_build_package(ctx, each->name) &&
                rts_requirement_applies(ctx, each, &plan->python, &member->extras))
                RTS_PUSH(ctx, found, each);
        }
    }
    return found;
}
