/* doctor --fix: shows the repair, asks, and installs it. */
#include "api/commands/diagnose.h"
#include "api/commands/uv_commands.h"
#include "core/base/text.h"
#include "plugins/formats/formats.h"

static bool asks(rts_ctx *ctx, const char *question)
{
    if (ctx->options.yes)
        rts_log(ctx, "%s", question);
    return ctx->options.yes || (ctx->confirm && ctx->confirm(ctx->confirm_user, rts_text_safe(ctx, question)));
}

bool rts_job_take_back(rts_job *job)
{
    rts_ctx *ctx = job->ctx;
    const rts_interpreter *python = job->machine->interpreter;
    if (ctx->status || !python || !python->unfinished_install ||
        !asks(ctx, rts_fmt(ctx, "An install was stopped halfway. The plan: put %s back as it was.", python->prefix)) ||
        !rts_job_lock(job))
        return false;
    rts_environment_unlock(&job->environment);
    rts_detect_lost_files(ctx, job->machine);
    job->result->changed = true;
    return true;
}

/* A set of our own choice would not be the one that the next `uv run` wants. False if the sync needs no set. */
static bool sync_project(rts_job *job, const char *uv)
{
    rts_ctx *ctx = job->ctx;
    rts_job sync = {ctx, job->result, .in_front = true, .environment.ctx = ctx,
                    .request = rts_install_request_new(ctx)};
    rts_arguments options = {0};
    const char *prefix;
    RTS_PUSH(ctx, sync.request->program, uv);
    sync.request->in_front = sync.request->keeps_stdout = true;
    rts_arguments_add(ctx, &options, "project", rts_path_parent(ctx, job->machine->interpreter->prefix));
    rts_arguments_add(ctx, &options, "inexact", NULL);
    rts_arguments_add(ctx, &options, "frozen", NULL);
    job->result->command = RTS_INSTALL;
    bool is_synced = rts_job_sync(&sync, &options, false, &prefix);
    job->result->command = RTS_DOCTOR;
    rts_job_close(&sync);
    rts_detect_packages(ctx, job->machine);
    RTS_PUSH(ctx, job->result->actions, "Plain `uv run` would undo this. Use `rocm-torch-select uv run`.");
    return is_synced;
}

static bool is_agreed(rts_job *job, const rts_diagnosis *diagnosis, const rts_repair *repair, const rts_plan *plan,
                      bool syncs)
{
    rts_ctx *ctx = job->ctx;
    rts_buf question = {.ctx = ctx};
    for (size_t i = 0; i < diagnosis->findings.n; i++)
        if (diagnosis->findings.at[i]->severity != RTS_NOTE)
            rts_putf(&question, "%s [%s]\n", diagnosis->findings.at[i]->message, diagnosis->findings.at[i]->code);
    if (syncs)
        rts_put(&question, "\nThe plan: `rocm-torch-select uv sync --inexact --frozen`, which installs the project's "
                           "lock with a set.\n");
    else
        rts_putf(&question,
                 "\nThe plan: install these into %s, %sand remove the ROCm packages that do not go with them.\n\n%s",
                 job->machine->interpreter->prefix, ctx->options.no_guard ? "" : "guard them, ",
                 rts_pins_text(ctx, plan));
    for (size_t i = 0; i < repair->warnings.n; i++)
        rts_putf(&question, "\nwarning: %s\n", repair->warnings.at[i]->message);
    return asks(ctx, question.at);
}

bool rts_job_fix(rts_job *job, const rts_diagnosis *diagnosis, const rts_repair *repair)
{
    rts_ctx *ctx = job->ctx;
    const rts_plan *plan = repair->plan;
    if (ctx->status)
        return false;
    if (repair->is_unconfirmed)
        return rts_fail(ctx, RTS_EXIT_NETWORK, "index-unavailable",
                        "run it again when the index can be read, or move to another set with `rocm-torch-select "
                        "install --upgrade`",
                        "the installed build's own set cannot be looked up: %s",
                        ctx->options.offline ? "--offline was given, and the cache lacks it"
                                             : rts_fmt(ctx, "could not read %s", repair->outage));
    /* The ordinary selection says why there is no plan. */
    const rts_question *question = !plan && rts_require_gpu(ctx, job->machine) ? rts_job_question(job, true) : NULL;
    if (question)
        plan = rts_job_select(job, rts_question_query(question));
    const char *uv =
        rts_facts_get(&job->machine->host, "uv-project") && rts_findings_get(&diagnosis->findings, "non-rocm-torch")
            ? rts_find_uv(ctx, job->machine->interpreter)
            : NULL;
    if (plan && !is_agreed(job, diagnosis, repair, plan, uv)) {
        RTS_PUSH(ctx, job->result->actions, "Nothing was changed. Pass --yes to repair without being asked.");
        return false;
    }
    if (plan && uv && (sync_project(job, uv) || ctx->status))
        return !ctx->status;
    rts_terms terms = {.destination = question ? question->destination : repair->destination};
    if (!plan || !rts_job_open_installer(job) || !rts_job_lock(job) ||
        !rts_job_change(job, &(rts_decision){plan, .terms = &terms}))
        return false;
    rts_strings settings = {0};
    rts_job_add_settings(job, plan, &settings);
    if (settings.n)
        RTS_PUSH(ctx, job->result->actions,
                 rts_fmt(ctx, "%s:\n%s", rts_settings_heading(ctx, plan), rts_join(ctx, &settings, "\n")));
    return true;
}
