/* Judges the installed set with the doctor's checks. */
#include "resolver/decide/working_set.h"
#include "doctor/doctor.h"
#include "resolver/decide/changes.h"
#include "resolver/rules/cuda.h"
#include "resolver/rules/followers.h"
#include "resolver/rules/installed_set.h"

typedef struct {
    rts_ctx *ctx;
    const rts_machine *machine;
    const rts_query *query; /* NULL to look at every package */
} inspection;

/* Installing a set leaves alone a companion that was not asked for and is another backend's build, so that cannot
 * count against one. */
static bool is_outside_set(const inspection *in, const rts_wheel *wheel)
{
    rts_backend backend = wheel->rocm ? RTS_BACKEND_ROCM : rts_label_backend(wheel->version);
    return in->query && rts_package_named(in->ctx, wheel->name)->match == RTS_MATCH_BUILD &&
           backend != in->query->backend && backend != RTS_BACKEND_ROCM && !rts_query_wants(in->query, wheel->name);
}

/* The environment on a machine that has just those targets, and no faults of its own. */
static rts_machine with_targets(const inspection *in, const rts_strings *targets)
{
    rts_ctx *ctx = in->ctx;
    rts_machine machine = *in->machine;
    RTS_LIST_CLEAR(machine.gpus);
    RTS_LIST_CLEAR(machine.packages);
    machine.variables.n = machine.symptoms.n = 0;
    for (size_t i = 0; i < targets->n; i++) {
        rts_gpu *gpu = rts_gpu_new(ctx);
        gpu->gfx = targets->at[i];
        gpu->selected = true;
        RTS_PUSH(ctx, machine.gpus, gpu);
    }
    for (size_t i = 0; i < in->machine->packages.n; i++)
        if (!is_outside_set(in, in->machine->packages.at[i]->wheel))
            RTS_PUSH(ctx, machine.packages, in->machine->packages.at[i]);
    return machine;
}

rts_findings rts_package_findings(rts_ctx *ctx, const rts_machine *machine, const rts_strings *targets)
{
    rts_machine reduced = with_targets(&(inspection){.ctx = ctx, .machine = machine}, targets);
    return rts_examine(ctx, &reduced, true).findings;
}

static bool needs_repair(rts_ctx *ctx, const rts_machine *machine, const rts_plan *plan)
{
    for (size_t i = 0; i < plan->members.n; i++) {
        const rts_installed_package *package = rts_machine_package(machine, plan->members.at[i]->wheel->name);
        if (package->duplicate || rts_is_impostor(ctx, package))
            return true;
    }
    return false;
}

/* A fault of an extension or of another backend's root is the doctor's to report, and no reason to replace the set.
 * rts_query_allows() looks at those that were asked for. */
static void drop_bystanders(rts_ctx *ctx, rts_machine *machine, const rts_plan *plan)
{
    size_t kept = 0;
    for (size_t i = 0; i < machine->packages.n; i++) {
        const rts_package_info *info = rts_package_named(ctx, machine->packages.at[i]->wheel->name);
        bool is_member = rts_plan_member(plan, machine->packages.at[i]->wheel->name);
        bool other_stack = info->role == RTS_ROLE_ROOT || info->role == RTS_ROLE_COMPANION;
        if (info->role == RTS_ROLE_EXTENSION ? is_member && info->match != RTS_MATCH_TABLE : is_member || !other_stack)
            machine->packages.at[kept++] = machine->packages.at[i];
    }
    machine->packages.n = kept;
    if (!rts_machine_package(machine, rts_default_root(ctx)))
        machine->torch_has_hip = machine->torch_has_cuda = RTS_UNKNOWN;
}

/* The doctor's checks are about ROCm. Another backend's set must be of one build, and suit the cards. */
static bool other_backend_works(const inspection *in, const rts_plan *plan)
{
    rts_ctx *ctx = in->ctx;
    const rts_version *root = plan->root->version, *cuda = rts_label_cuda(ctx, root->local);
    for (size_t i = 0; i < plan->members.n; i++) {
        const rts_wheel *wheel = plan->members.at[i]->wheel;
        const char *lost = rts_machine_package(in->machine, wheel->name)->lost;
        if (lost)
            return false;
        if (rts_package_named(ctx, wheel->name)->match == RTS_MATCH_BUILD &&
            (!rts_eq(wheel->version->local, root->local) || rts_pair_is_broken(ctx, plan->root, wheel)))
            return false;
    }
    return !cuda || !rts_cuda_obstacle(ctx, in->machine, root, cuda);
}

static rts_plan *set_serving(const inspection *in, const rts_strings *targets, bool allow_known_bad)
{
    rts_ctx *ctx = in->ctx;
    rts_machine machine = with_targets(in, targets);
    rts_requirements unmet = {0};
    rts_plan *plan = rts_installed_set_for(ctx, &machine, in->query->backend, targets, &unmet);
    if (!plan || unmet.n || needs_repair(ctx, &machine, plan))
        return NULL;
    if (plan->backend != RTS_BACKEND_ROCM)
        return other_backend_works(in, plan) ? plan : NULL;
    drop_bystanders(ctx, &machine, plan);
    rts_findings findings = rts_examine(ctx, &machine, true).findings;
    for (size_t i = 0; i < findings.n; i++) {
        const char *code = findings.at[i]->code;
        if (findings.at[i]->severity == RTS_ERROR || rts_eq(code, "triton-conflict") ||
            (rts_eq(code, "known-bad-build") && !allow_known_bad))
            return NULL;
    }
    return plan;
}

/* Of a family, the members whose kernels are there; and with --allow-override, the sibling. */
rts_plan *rts_working_set(rts_ctx *ctx, const rts_machine *machine, const rts_query *query)
{
    const inspection in = {ctx, machine, query};
    rts_strings targets = {0}, siblings = {0};
    bool pinned = query->torch_is_exact || query->rocm_is_exact, has_family = false;
    for (size_t i = 0; i < query->needs.n; i++) {
        const rts_need *need = &query->needs.at[i];
        bool any = false;
        for (size_t j = 0; j < need->targets.n; j++) {
            if (need->family && !set_serving(&in, &(rts_strings){need->targets.at + j, 1, 1}, true))
                continue;
            rts_strings_add(ctx, &targets, need->targets.at[j]);
            any = true;
        }
        if (!any)
            return NULL;
        const char *sibling = rts_json_str(rts_target(ctx, need->targets.at[0]), "sibling");
        rts_strings_add(ctx, &siblings, sibling ? sibling : need->targets.at[0]);
        has_family |= need->family != NULL;
    }
    rts_plan *plan = set_serving(&in, &targets, pinned || has_family);
    if (!plan && query->allow_override && query->python.os == RTS_OS_LINUX && siblings.n == 1 &&
        (plan = set_serving(&in, &siblings, pinned)))
        rts_facts_set(ctx, &plan->env, "HSA_OVERRIDE_GFX_VERSION", rts_gfx_as_override(ctx, siblings.at[0]), NULL);
    return plan;
}

bool rts_lacks_family_member(rts_ctx *ctx, const rts_machine *machine, const rts_query *query,
                             const rts_plan *installed)
{
    const rts_metadata *metadata = rts_wheel_metadata(installed->root);
    rts_build build = rts_installed_build(ctx, machine);
    for (size_t i = 0; metadata && i < query->needs.n; i++) {
        const rts_need *need = &query->needs.at[i];
        for (size_t j = 0; need->family && j < need->targets.n; j++) {
            const char *gfx = need->targets.at[j], *extra = rts_device_extra(ctx, installed->root->name, gfx);
            if (extra && !rts_strings_has(&installed->targets, gfx) && !rts_rule_against(ctx, &build, gfx, "exclude") &&
                rts_has_extra(ctx, metadata, &installed->python, extra))
                return true;
        }
    }
    return false;
}

static bool must_move_with_set(rts_ctx *ctx, const rts_machine *machine, const rts_query *query,
                               const rts_plan *installed, const rts_wheel *wheel)
{
    const rts_package_info *info = rts_package_named(ctx, wheel->name);
    rts_build build = rts_installed_build(ctx, machine);
    if (info->role == RTS_ROLE_ROOT)
        return !rts_strings_has(&query->stacks, info->stack);
    /* Of a stack that was asked for, --packages says which companions to have. */
    if (info->match == RTS_MATCH_BUILD)
        return !rts_strings_has(&query->stacks, info->stack) && rts_same_build(wheel, installed->root);
    return (info->match == RTS_MATCH_TABLE || info->match == RTS_MATCH_PINS_ROOT) &&
           rts_follower_fit(ctx, wheel, &build, &installed->targets).fits != RTS_NO;
}

/* Such as the SDK's compiler, which no root requires. */
static bool is_optional_sdk_part(rts_ctx *ctx, const char *name)
{
    const rts_package_info *info = rts_package_named(ctx, name);
    return info->role == RTS_ROLE_SDK && !info->part && !rts_is_sdk_libraries(ctx, name) &&
           !rts_device_wheel_parent(ctx, name, NULL);
}

rts_query *rts_query_with_installed(rts_ctx *ctx, const rts_machine *machine, const rts_query *query)
{
    rts_query *wider = rts_query_copy(ctx, query);
    rts_strings targets = rts_query_targets(ctx, query);
    rts_requirements unmet = {0};
    const rts_plan *installed = rts_installed_set_for(ctx, machine, query->backend, &targets, &unmet);
    for (size_t i = 0; installed && i < installed->members.n; i++) {
        const rts_wheel *wheel = installed->members.at[i]->wheel;
        if (rts_query_wants(query, wheel->name) || !must_move_with_set(ctx, machine, query, installed, wheel))
            continue;
        /* A root's name may change with the ROCm release, so its stack is asked for. */
        const rts_package_info *info = rts_package_named(ctx, wheel->name);
        rts_query_set_wanted(ctx, wider, info->role == RTS_ROLE_ROOT ? info->stack : wheel->name, true);
    }
    for (size_t i = 0; i < machine->packages.n; i++)
        if (is_optional_sdk_part(ctx, machine->packages.at[i]->wheel->name))
            rts_query_want_if_offered(ctx, wider, machine->packages.at[i]->wheel->name);
    return wider;
}
