/* undo and clean: go back one change, and free what is kept for that. Neither needs a GPU or the network. */
#include "api/commands/pipeline.h"
#include "core/base/text.h"
#include "core/model/package.h"
#include "resolver/download/store.h"

/* What was installed since stays, though it may have come for the set that has just gone. */
static void warn_of_later_packages(rts_ctx *ctx, const rts_machine *machine, const rts_outcome *outcome)
{
    for (size_t i = 0; i < machine->packages.n; i++) {
        const rts_wheel *owner = machine->packages.at[i]->wheel;
        const rts_metadata *metadata = rts_strings_has(&outcome->replaced, owner->name)
                                           ? NULL
                                           : rts_package_metadata(ctx, machine->packages.at[i]);
        for (size_t j = 0; metadata && j < metadata->requires.n; j++) {
            const rts_requirement *each = metadata->requires.at[j];
            const rts_installed_package *now =
                rts_strings_has(&outcome->replaced, each->name) ? rts_machine_package(machine, each->name) : NULL;
            if (now && !rts_allows_public(&each->spec, now->wheel->version) &&
                rts_requirement_applies(ctx, each, &machine->python, NULL))
                rts_finding_add(
                    ctx, RTS_WARNING, "requirement-broken", "take an older release of it, or undo again",
                    "%s, and has %s",
                    rts_demand_text(ctx, &(rts_demand){owner->name, owner->version, each, RTS_INSTALLED_LIMIT}),
                    now->wheel->version->text);
        }
    }
}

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
    warn_of_later_packages(ctx, job->machine, &outcome);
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
