/* What is left to do on a machine once a plan is installed: the checks that are marked `host`, on the machine as it
 * will then be. */
#include "doctor/check.h"

static const rts_machine *after_install(rts_ctx *ctx, const rts_machine *machine, const rts_plan *plan)
{
    rts_machine *after = RTS_NEW(ctx, rts_machine);
    *after = *machine;
    memset(&after->packages, 0, sizeof after->packages);
    after->symptoms = after->variables = after->errors = (rts_facts){0};
    after->shown = (rts_strings){0};
    after->packages_complete = plan && plan->complete;
    after->torch_has_hip = after->torch_has_cuda = RTS_UNKNOWN;
    after->compiled_for = after->loaded_family = after->index_family = (rts_fact){0};
    if (!plan || !plan->installed)
        after->wsl_native_runtime = RTS_UNKNOWN;
    for (size_t i = 0; plan && i < plan->members.n; i++) {
        rts_installed_package *package = RTS_NEW(ctx, rts_installed_package);
        package->wheel = plan->members.at[i]->wheel;
        RTS_PUSH(ctx, after->packages, package);
    }
    for (size_t i = 0; i < machine->variables.n; i++)
        RTS_PUSH(ctx, after->variables, machine->variables.at[i]);
    for (size_t i = 0; plan && i < plan->env.n; i++)
        if (!rts_ends(plan->env.at[i].name, "_VISIBLE_DEVICES") &&
            !rts_facts_get(&after->variables, plan->env.at[i].name))
            RTS_PUSH(ctx, after->variables, plan->env.at[i]);
    return after;
}

rts_findings rts_host_findings(rts_ctx *ctx, const rts_machine *machine, const rts_plan *plan)
{
    if (machine->is_fleet || (machine->gpus_named && !machine->interpreter) ||
        (plan && plan->backend > RTS_BACKEND_ROCM))
        return (rts_findings){0};
    rts_findings found =
        rts_exam_diagnosis(rts_run_checks(ctx, after_install(ctx, machine, plan), RTS_CHECK_HOST)).findings;
    for (size_t i = 0; i < found.n; i++) {
        found.at[i]->severity = found.at[i]->severity == RTS_ERROR ? RTS_WARNING : found.at[i]->severity;
        found.at[i]->evidence.n = 0;
    }
    return found;
}
