/* What an environment holds already, measured against a question or a plan. */
#include "api/environment.h"
#include "core/catalog.h"
#include "core/limits.h"
#include "plugins/formats.h"
#include "resolver/rules.h"

/* The installed set, if it is complete and serves `targets`. */
static rts_plan *working_set(rts_job *job, const rts_strings *targets, bool exact_pin)
{
    rts_ctx *ctx = job->ctx;
    rts_machine machine = *job->machine;
    rts_requirements unmet = {0};
    machine.gpus.n = machine.gpus.room = machine.variables.n = machine.symptoms.n = 0;
    for (size_t i = 0; i < targets->n; i++) {
        rts_gpu *gpu = rts_gpu_new(ctx);
        gpu->gfx = targets->at[i];
        gpu->selected = true;
        RTS_PUSH(ctx, machine.gpus, gpu);
    }
    rts_plan *plan = rts_installed_set(ctx, &machine, targets, &unmet);
    if (!plan || unmet.n)
        return NULL;
    rts_diagnosis diagnosis = rts_examine(ctx, &machine, true);
    for (size_t i = 0; i < diagnosis.findings.n; i++) {
        const rts_finding *finding = diagnosis.findings.at[i];
        if (finding->severity == RTS_ERROR || rts_eq(finding->code, "triton-conflict") ||
            (rts_eq(finding->code, "known-bad-build") && !exact_pin))
            return NULL;
    }
    return plan;
}

/* Of a family, the members whose kernels are there; and with --allow-override, the sibling. */
rts_plan *rts_job_working_set(rts_job *job, const rts_query *query)
{
    rts_ctx *ctx = job->ctx;
    rts_strings targets = {0}, siblings = {0};
    bool pinned = query->torch_is_exact || query->rocm_is_exact;
    for (size_t i = 0; i < query->needs.n; i++) {
        const rts_need *need = &query->needs.at[i];
        const char *sibling = rts_json_str(rts_target(ctx, need->targets.at[0]), "sibling");
        bool any = false;
        for (size_t j = 0; j < need->targets.n; j++)
            if ((!need->family || working_set(job, &(rts_strings){need->targets.at + j, 1, 1}, true)) && (any = true))
                rts_strings_add(ctx, &targets, need->targets.at[j]);
        if (!any)
            return NULL;
        rts_strings_add(ctx, &siblings, sibling ? sibling : need->targets.at[0]);
    }
    rts_plan *plan = working_set(job, &targets, pinned || query->needs.at[0].family);
    if (!plan && query->allow_override && query->python.os == RTS_OS_LINUX && siblings.n == 1 &&
        (plan = working_set(job, &siblings, pinned)))
        rts_facts_set(ctx, &plan->env, "HSA_OVERRIDE_GFX_VERSION", rts_gfx_as_override(ctx, siblings.at[0]), NULL);
    return plan;
}

static bool is_satisfied(rts_job *job, const rts_requirement *requirement, rts_map *seen, int depth)
{
    rts_ctx *ctx = job->ctx;
    rts_package *package = rts_machine_package(job->machine, requirement->name);
    if (!package || !rts_specifier_allows(&requirement->spec, package->wheel->version))
        return false;
    rts_str key = rts_s(rts_fmt(ctx, "%s[%s]", requirement->name, rts_join(ctx, &requirement->extras, ",")));
    if (rts_map_get(seen, key) || depth > RTS_MAX_DEPTH || rts_package_is_specific(ctx, requirement->name))
        return true;
    rts_map_put(ctx, seen, key, package);
    const rts_metadata *metadata = rts_package_metadata(ctx, package);
    for (size_t i = 0; metadata && i < metadata->requires.n; i++)
        if (rts_requirement_applies(ctx, metadata->requires.at[i], &job->machine->python, &requirement->extras) &&
            !is_satisfied(job, metadata->requires.at[i], seen, depth + 1))
            return false;
    return true;
}

bool rts_job_has_application(rts_job *job)
{
    rts_map seen = {0};
    const rts_requirements *wanted = &job->application.wanted;
    for (size_t i = 0; i < wanted->n; i++)
        if (rts_requirement_applies(job->ctx, wanted->at[i], &job->machine->python, NULL) &&
            !is_satisfied(job, wanted->at[i], &seen, 0))
            return false;
    return !job->application.has_unnamed;
}

/* pip keeps what has the same version, though every family's torch has the same version. */
const char *rts_job_look_alikes(rts_job *job, const rts_plan *plan, bool all)
{
    rts_ctx *ctx = job->ctx;
    rts_requirements unmet = {0};
    const rts_plan *old = rts_installed_set(ctx, job->machine, &plan->targets, &unmet);
    rts_buf lines = {.ctx = ctx};
    all |= !old ||
           (old->layout != plan->layout && (old->layout == RTS_LAYOUT_FAMILY || plan->layout == RTS_LAYOUT_FAMILY)) ||
           (old->family && !rts_eq(old->family, plan->family));
    for (size_t i = 0; i < plan->members.n; i++) {
        const rts_wheel *wheel = plan->members.at[i]->wheel;
        const rts_package *package = rts_machine_package(job->machine, wheel->name);
        if (package && !rts_version_compare(package->wheel->version, wheel->version) &&
            (all || (package->wheel->url && wheel->url && !rts_eq(package->wheel->url, wheel->url))))
            rts_put(&lines, rts_member_line(ctx, plan, plan->members.at[i]));
    }
    return lines.at;
}

bool rts_job_holds(rts_job *job, const rts_plan *plan)
{
    for (size_t i = 0; i < plan->members.n; i++) {
        const rts_package *package = rts_machine_package(job->machine, plan->members.at[i]->wheel->name);
        if (!package || rts_version_compare(package->wheel->version, plan->members.at[i]->wheel->version))
            return false;
    }
    return !rts_job_look_alikes(job, plan, false);
}
