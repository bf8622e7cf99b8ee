/* undo and clean: go back one change, and free what is kept for that. Neither needs a GPU or the network. */
#include "api/commands/pipeline.h"
#include "core/base/text.h"
#include "core/model/package.h"
#include "resolver/download/store.h"

void rts_run_undo(rts_job *job)
{
    rts_ctx *ctx = job->ctx;
    job->machine = rts_machine_new(ctx);
    if (!rts_job_python(job, RTS_PYTHON_REAL))
        return;
    const rts_interpreter *python = job->machine->interpreter;
    bool was_stopped = python->unfinished_install;
    rts_outcome outcome = {0};
    if (rts_environment_state(ctx, python) &&
        (!rts_job_lock(job) || (!was_stopped && !rts_undo(&job->environment, &outcome))))
        return;
    if (!was_stopped && !outcome.added.n && !outcome.replaced.n) {
        rts_fail(ctx, RTS_EXIT_USAGE, "bad-input",
                 "`rocm-torch-select list` shows the sets, and `install --torch VERSION` takes one",
                 "there is no change of ours to undo in %s", python->prefix);
        return;
    }
    rts_detect_packages(ctx, job->machine);
    const rts_installed_package *root = rts_machine_package(job->machine, rts_default_root(ctx));
    RTS_PUSH(ctx, job->result->actions,
             rts_fmt(ctx, "%s is as it was before the %s, with %s %s.", python->prefix,
                     was_stopped ? "install that was stopped" : "last change", root ? root->wheel->name : "no",
                     root ? root->wheel->version->text : rts_default_root(ctx)));
    if (!was_stopped)
        RTS_PUSH(ctx, job->result->actions, "`rocm-torch-select undo` again redoes it.");
    job->result->changed = true;
    job->machine = NULL;
}

void rts_run_clean(rts_job *job)
{
    rts_ctx *ctx = job->ctx;
    job->machine = rts_machine_new(ctx);
    if (!rts_detect_python(ctx, job->machine, ctx->options.python, false))
        return;
    const rts_interpreter *python = job->machine->interpreter;
    bool has_state = python && rts_environment_state(ctx, python);
    if (has_state && !rts_job_lock(job))
        return;
    uint64_t saved = has_state ? rts_forget_last_change(&job->environment) : 0, cached = rts_cache_clean(ctx);
    RTS_PUSH(ctx, job->result->actions, rts_fmt(ctx, "Freed %s in the cache.", rts_text_size(ctx, cached)));
    if (has_state)
        RTS_PUSH(ctx, job->result->actions,
                 rts_fmt(ctx, "Freed %s that `undo` held in %s.", rts_text_size(ctx, saved), python->prefix));
    job->result->changed = saved || cached;
    job->machine = NULL;
}
