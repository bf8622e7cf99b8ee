/* install: keeps a set that fits, or puts the chosen one in its place; and installs the application beside it. */
#include "api/commands/pipeline.h"
#include "environment/guard.h"
#include "resolver/decide/working_set.h"
#include "resolver/rules/installed_set.h"

static bool asks_for_packages(const rts_job *job)
{
    rts_ctx *ctx = job->ctx;
    return job->requirements.n || *rts_options_text(ctx, &ctx->given,
                                                    "torch rocm packages channel layout index-url manifest requirement "
                                                    "editable upgrade installer-argument backend dry-run run");
}

/* A bare --no-guard needs no GPU, and adds nothing. With --gpu, the set that is there must serve that one. */
static bool only_lifts_guard(rts_job *job)
{
    rts_ctx *ctx = job->ctx;
    if (!ctx->options.no_guard || ctx->options.venv || asks_for_packages(job))
        return false;
    job->machine = rts_machine_new(ctx);
    if (!rts_job_python(job, RTS_PYTHON_REAL))
        return true;
    rts_detect_packages(ctx, job->machine);
    if (!rts_guard_read(ctx, job->machine->interpreter).root && !rts_installed_roots(ctx, job->machine).n)
        return false;
    const rts_question *question = ctx->given.gpus.n && rts_job_gpus(job) ? rts_job_question(job, true) : NULL;
    if (ctx->status || (question && !rts_working_set(ctx, job->machine, question->options)))
        return ctx->status;
    bool had_guard = rts_guard_read(ctx, job->machine->interpreter).root;
    if (had_guard && rts_job_lock(job))
        rts_guard_remove(ctx, job->machine->interpreter, NULL);
    RTS_PUSH(ctx, job->result->actions, had_guard ? "The guard is lifted." : "There is no guard.");
    job->machine = NULL;
    return true;
}

void rts_run_install(rts_job *job)
{
    rts_ctx *ctx = job->ctx;
    if (ctx->options.libtorch)
        rts_fail(ctx, RTS_EXIT_USAGE, "bad-option", "use `download DIR --libtorch`",
                 "libtorch is not installed into Python");
    else if (!only_lifts_guard(job) && rts_job_prepare_venv(job) && rts_job_machine(job, RTS_PYTHON_REAL))
        rts_job_install(job);
}
