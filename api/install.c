/* install: keeps a set that fits, or puts the chosen one in its place. */
#include "api/commands.h"
#include "core/catalog.h"
#include "core/limits.h"
#include "core/url.h"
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
static rts_plan *working_set_for(rts_job *job, const rts_query *query)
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

static bool application_is_installed(rts_job *job)
{
    rts_map seen = {0};
    const rts_requirements *wanted = &job->application.wanted;
    for (size_t i = 0; i < wanted->n; i++)
        if (rts_requirement_applies(job->ctx, wanted->at[i], &job->machine->python, NULL) &&
            !is_satisfied(job, wanted->at[i], &seen, 0))
            return false;
    return !job->application.has_unnamed;
}

/* A part of the SDK or a companion that the user added stays, if it goes with the new set. */
static bool still_belongs(rts_job *job, const rts_plan *plan, const rts_wheel *wheel)
{
    rts_ctx *ctx = job->ctx;
    const char *role = rts_package_role(ctx, wheel->name);
    const rts_member *sdk = rts_plan_member(plan, "rocm");
    const rts_wheel *torch = plan->members.at[0]->wheel;
    const rts_package *vision = rts_machine_package(job->machine, "torchvision");
    if (rts_starts(wheel->name, "amd-torchvision-"))
        return !rts_plan_member(plan, "torchvision") && vision && still_belongs(job, plan, vision->wheel);
    if (rts_eq(role, "companion"))
        return !rts_version_is_rocm(wheel->version) ||
               (rts_same_build(wheel, torch) && !rts_pair_is_broken(ctx, torch, wheel));
    if (rts_eq(role, "triton"))
        return plan->python.os == RTS_OS_WINDOWS;
    return rts_eq(role, "sdk") && sdk && !rts_version_compare(sdk->wheel->version, wheel->version) &&
           !rts_starts(wheel->name, "rocm-sdk-libraries") && !rts_starts(wheel->name, "rocm-sdk-device-");
}

static rts_strings strays(rts_job *job, const rts_plan *plan)
{
    rts_strings names = {0};
    for (size_t i = 0; i < job->machine->packages.n; i++) {
        const rts_wheel *wheel = job->machine->packages.at[i]->wheel;
        if (rts_package_is_specific(job->ctx, wheel->name) && !rts_plan_member(plan, wheel->name) &&
            !still_belongs(job, plan, wheel))
            RTS_PUSH(job->ctx, names, wheel->name);
    }
    return names;
}

static const char *line_for(rts_ctx *ctx, const rts_plan *plan, const rts_member *member)
{
    return rts_fmt(ctx, "%s\n",
                   member->wheel->url ? rts_direct_requirement(ctx, plan, member->wheel) : rts_member_pin(ctx, member));
}

/* pip keeps what has the same version, though every family's torch has the same version. */
static const char *look_alikes(rts_job *job, const rts_plan *plan, bool all)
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
            rts_put(&lines, line_for(ctx, plan, plan->members.at[i]));
    }
    return lines.at;
}

/* Two tritons share their files, so removing one takes the other's too. */
static const char *damaged(rts_job *job, const rts_plan *plan)
{
    rts_buf lines = {.ctx = job->ctx};
    rts_detect_packages(job->ctx, job->machine);
    for (size_t i = 0; i < plan->members.n; i++) {
        const rts_package *package = rts_machine_package(job->machine, plan->members.at[i]->wheel->name);
        const char *gone = package ? rts_package_missing_file(job->ctx, package) : NULL;
        /* Under WSL, users remove that one on purpose. */
        if (gone && !(job->machine->wsl == RTS_YES && strstr(gone, "libhsa-runtime64")))
            rts_put(&lines, line_for(job->ctx, plan, plan->members.at[i]));
    }
    return lines.at;
}

static bool verify(rts_job *job, const rts_plan *plan)
{
    rts_detect_packages(job->ctx, job->machine);
    for (size_t i = 0; i < plan->members.n; i++) {
        const rts_wheel *wheel = plan->members.at[i]->wheel;
        const rts_package *package = rts_machine_package(job->machine, wheel->name);
        if (!package || rts_version_compare(package->wheel->version, wheel->version))
            return rts_fail(
                job->ctx, RTS_EXIT_INSTALL, "installer-failed",
                "its settings or arguments may have sent the packages elsewhere; run `rocm-torch-select doctor`",
                "the installer reported success, but %s is %s", rts_wheel_pin(job->ctx, wheel),
                package ? rts_fmt(job->ctx, "at %s", package->wheel->version->text) : "not installed");
    }
    return true;
}

/* The first run downloads everything before it changes anything, so a failed download costs nothing. */
static bool run_installer(rts_job *job, rts_installer *installer, const rts_plan *plan, bool replace_all)
{
    rts_ctx *ctx = job->ctx;
    const char *rest = rts_buf_text(&job->application.rest), *set = rts_requirements_text(ctx, plan),
               *again = look_alikes(job, plan, replace_all);
    const char *index =
        plan->complete ? "" : rts_fmt(ctx, "--index-url %s\n", rts_plan_url(ctx, plan, plan->index_url));
    /* One hash makes pip want them all, and an unverified plan takes over the index. */
    bool apart = *rest && (job->application.has_hashes || !plan->complete);
    if (!rts_installer_install(installer, apart ? set : rts_fmt(ctx, "%s%s", set, rest), false))
        return false;
    job->result->changed = true;
    if ((again && !rts_installer_install(installer, rts_fmt(ctx, "%s%s", index, again), true)) || !verify(job, plan))
        return false;
    rts_requirements unmet = {0};
    const rts_plan *whole = plan->complete ? plan : rts_installed_set(ctx, job->machine, &plan->targets, &unmet);
    rts_strings removed = whole ? strays(job, whole) : (rts_strings){0};
    if (removed.n && !rts_installer_remove(installer, &removed))
        return false;
    if (removed.n)
        RTS_PUSH(ctx, job->result->actions, rts_fmt(ctx, "Removed %s.", rts_join(ctx, &removed, ", ")));
    if ((again = damaged(job, plan)) && !rts_installer_install(installer, rts_fmt(ctx, "%s%s", index, again), true))
        return false;
    return (!apart || rts_installer_constrain(installer, plan, rest)) && verify(job, plan);
}

static void guard(rts_job *job, const rts_plan *plan)
{
    if (job->ctx->options.no_guard)
        rts_guard_lift(job->ctx, job->machine, &job->result->actions);
    else
        rts_guard_set(job->ctx, job->machine, plan, &job->result->actions);
}

static const char *pins_of(rts_ctx *ctx, const rts_plan *plan)
{
    return rts_replace(ctx, rts_dup(ctx, rts_str_trim(rts_s(rts_pins_text(ctx, plan)))), "\n", "\n  ");
}

bool rts_job_apply(rts_job *job, const rts_plan *plan, bool replace_all)
{
    rts_ctx *ctx = job->ctx;
    rts_installer installer;
    rts_strings *actions = &job->result->actions;
    if (!rts_installer_find(ctx, job->machine, &installer))
        return false;
    if (ctx->options.dry_run) {
        rts_strings removed = plan->complete ? strays(job, plan) : (rts_strings){0};
        RTS_PUSH(ctx, *actions,
                 rts_fmt(ctx, "Would install, with %s:\n  %s", installer.uv ? "uv" : "pip", pins_of(ctx, plan)));
        if (job->application.rest.n)
            RTS_PUSH(ctx, *actions, "Would install the application's other requirements.");
        if (removed.n)
            RTS_PUSH(ctx, *actions, rts_fmt(ctx, "Would remove %s.", rts_join(ctx, &removed, ", ")));
        return true;
    }
    if (ctx->options.offline && rts_url_is_remote(plan->index_url))
        return rts_fail(ctx, RTS_EXIT_NETWORK, "index-unavailable",
                        "drop --offline, or give --index-url a folder that `download` filled",
                        "the set must be fetched from %s, and --offline is set", plan->index_url);
    rts_log(ctx, "installing torch %s with %s", plan->members.at[0]->wheel->version->text, installer.uv ? "uv" : "pip");
    bool done = rts_installer_open(&installer, plan) && run_installer(job, &installer, plan, replace_all);
    rts_installer_close(&installer);
    if (!done)
        return false;
    rts_requirements unmet = {0};
    const rts_plan *installed = rts_installed_set(ctx, job->machine, &plan->targets, &unmet);
    RTS_PUSH(ctx, *actions, rts_fmt(ctx, "Installed and checked:\n  %s", pins_of(ctx, plan)));
    guard(job, installed ? installed : plan);
    return !ctx->status;
}

static void keep(rts_job *job, rts_plan *installed)
{
    rts_ctx *ctx = job->ctx;
    rts_installer installer;
    job->result->plan = installed;
    rts_plan_fit_machine(ctx, installed, job->machine);
    for (size_t i = 0; i < installed->findings.n; i++)
        rts_findings_add(ctx, &ctx->findings, installed->findings.at[i]);
    RTS_PUSH(ctx, job->result->actions,
             rts_fmt(ctx, "torch %s is installed, and its set is complete.",
                     installed->members.at[0]->wheel->version->text));
    if (!application_is_installed(job) && rts_installer_find(ctx, job->machine, &installer)) {
        job->result->changed = !ctx->options.dry_run && rts_installer_open(&installer, installed) &&
                               rts_installer_constrain(&installer, installed, rts_buf_text(&job->application.rest)) &&
                               verify(job, installed);
        rts_installer_close(&installer);
        if (!ctx->status)
            RTS_PUSH(ctx, job->result->actions,
                     rts_fmt(ctx, "%s the application's other requirements.",
                             ctx->options.dry_run ? "Would install" : "Installed"));
    }
    if (!ctx->status && !ctx->options.dry_run && !job->machine->interpreter->externally_managed)
        guard(job, installed);
}

static bool is_installed_already(rts_job *job, const rts_plan *plan)
{
    for (size_t i = 0; i < plan->members.n; i++) {
        const rts_package *package = rts_machine_package(job->machine, plan->members.at[i]->wheel->name);
        if (!package || rts_version_compare(package->wheel->version, plan->members.at[i]->wheel->version))
            return false;
    }
    return !look_alikes(job, plan, false);
}

void rts_run_install(rts_job *job)
{
    rts_ctx *ctx = job->ctx;
    if (ctx->options.libtorch) {
        rts_fail(ctx, RTS_EXIT_USAGE, "bad-option", "use `download DIR --libtorch`",
                 "libtorch is not installed into Python");
        return;
    }
    const rts_query *query = rts_job_machine(job, RTS_PYTHON_REAL) ? rts_job_query(job) : NULL;
    if (!query)
        return;
    rts_detect_packages(ctx, job->machine);
    rts_plan *working = working_set_for(job, query);
    bool fits = working && rts_query_allows(ctx, query, working);
    if (fits && !ctx->options.upgrade) {
        keep(job, working);
        return;
    }
    const rts_plan *plan = rts_job_select(job, query);
    if (!plan)
        return;
    if (working && (plan->verified ? is_installed_already(job, plan) : fits)) {
        keep(job, working);
    } else if (working && !plan->verified) {
        rts_fail(ctx, RTS_EXIT_NETWORK, "index-unavailable", "run it again when the index can be read",
                 "the installed set works, and is not replaced by one that the index has not confirmed");
    } else if (rts_job_apply(job, plan, false)) {
        job->result->plan = plan;
    }
}
