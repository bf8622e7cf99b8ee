/* Runs the steps of pipeline.h in order. */
#include "api/commands/pipeline.h"
#include "api/commands/backend.h"
#include "environment/guard.h"
#include "resolver/rules/installed_set.h"

bool rts_job_prepare_to_choose(rts_job *job)
{
    return rts_job_prepare_venv(job) &&
           rts_job_machine(job, job->ctx->options.libtorch ? RTS_PYTHON_OPTIONAL : RTS_PYTHON_VERSION) &&
           rts_job_open_installer(job);
}

static const char *fingerprint(const rts_job *job)
{
    rts_buf text = {.ctx = job->ctx};
    for (size_t i = 0; i < job->machine->packages.n; i++)
        rts_putf(&text, "%s\n", job->machine->packages.at[i]->folder);
    return rts_buf_text(&text);
}

static bool may_lock(const rts_job *job)
{
    return !rts_job_is_dry_run(job) && (!job->machine->interpreter->externally_managed ||
                                        rts_installer_setting_is_on(&job->installer, "break-system-packages"));
}

/* A command that needs no GPU package must leave no file of ours, so a first lock is taken only after deciding. If
 * another install got there in between, the decision is made again. */
static bool decide_and_lock(rts_job *job, rts_decision *decision)
{
    rts_ctx *ctx = job->ctx;
    const rts_interpreter *python = job->machine->interpreter;
    bool locks_first =
        may_lock(job) && (!job->in_front || rts_environment_state(ctx, python) || rts_old_guard_root(ctx, python));
    if (locks_first && !rts_job_lock(job))
        return false;
    if (!locks_first && !job->request->ignores_installed)
        rts_detect_packages(ctx, job->machine);
    rts_attempt earlier = rts_attempt_begin(ctx);
    const char *before = fingerprint(job);
    bool decided = rts_job_decide(job, decision);
    if (decided && decision->needs_us && !locks_first && may_lock(job) && (decided = rts_job_lock(job)) &&
        !rts_eq(before, fingerprint(job))) {
        rts_attempt_begin(ctx);
        decided = rts_job_decide(job, decision);
    }
    rts_attempt attempt = rts_attempt_end(ctx, earlier);
    rts_attempt_adopt(ctx, &attempt);
    return decided;
}

/* The result then shows nothing of ours, but for what is known of a package that the command installs. */
static bool run_as_typed(rts_job *job, const rts_decision *decision)
{
    rts_ctx *ctx = job->ctx;
    bool has_failed = decision->survey && decision->survey->status;
    ctx->findings = decision->notes;
    rts_environment_unlock(&job->environment);
    if (job->request->only_surveys && !has_failed) {
        rts_job_describe(job, decision);
        return true;
    }
    if (job->request->only_surveys)
        return rts_installer_fail(&job->installer, "could not resolve", decision->survey->message);
    /* One that could not resolve keeps the GPU packages hidden, in case it now can. */
    if (!job->request->kind->run(&job->installer, has_failed ? decision->terms : NULL))
        return false;
    ctx->status = (rts_exit)job->installer.status;
    if (ctx->status && !may_lock(job) && !rts_job_is_dry_run(job))
        rts_finding_add(
            ctx, RTS_NOTE, "externally-managed",
            rts_fmt(ctx, "activate an environment, or put --venv .venv before %s", job->request->kind->name),
            "%s belongs to the system's package manager", job->machine->interpreter->executable);
    if (!ctx->status && has_failed)
        return rts_fail(
            ctx, RTS_EXIT_INSTALL, "installer-failed", "run it again",
            "the command failed as a dry run and then succeeded, so the GPU packages that it needs may be missing");
    if (!ctx->status && !rts_job_is_dry_run(job) && decision->survey)
        rts_job_look_at_added(job, decision->survey);
    return !ctx->status;
}

bool rts_job_install(rts_job *job)
{
    rts_ctx *ctx = job->ctx;
    rts_decision decision = {0};
    if (!rts_job_open_installer(job))
        return false;
    bool is_for_nvidia = rts_job_belongs_to_nvidia(job);
    if (is_for_nvidia)
        rts_detect_packages(ctx, job->machine);
    if (is_for_nvidia && !rts_installed_roots(ctx, job->machine).n)
        return job->in_front ? run_as_typed(job, &decision) : rts_job_refuse_integrated(job);
    if (!decide_and_lock(job, &decision))
        return false;
    return job->in_front && !decision.needs_us ? run_as_typed(job, &decision) : rts_job_change(job, &decision);
}
