/* doctor --fix: shows the repair, asks, and installs it. */
#include "api/commands/diagnose.h"
#include "api/commands/pipeline.h"
#include "core/base/text.h"
#include "plugins/formats/formats.h"

static bool is_agreed(rts_job *job, const rts_diagnosis *diagnosis, const rts_repair *repair, const rts_plan *plan)
{
    rts_ctx *ctx = job->ctx;
    rts_buf question = {.ctx = ctx};
    for (size_t i = 0; i < diagnosis->findings.n; i++)
        if (diagnosis->findings.at[i]->severity != RTS_NOTE)
            rts_putf(&question, "%s [%s]\n", diagnosis->findings.at[i]->message, diagnosis->findings.at[i]->code);
    rts_putf(&question,
             "\nThe plan: install these into %s, %sand remove the ROCm packages that do not go with them.\n\n%s",
             job->machine->interpreter->prefix, ctx->options.no_guard ? "" : "guard them, ", rts_pins_text(ctx, plan));
    for (size_t i = 0; i < repair->warnings.n; i++)
        rts_putf(&question, "\nwarning: %s\n", repair->warnings.at[i]->message);
    if (ctx->options.yes)
        rts_log(ctx, "%s", question.at);
    return ctx->options.yes || (ctx->confirm && ctx->confirm(ctx->confirm_user, rts_text_safe(ctx, question.at)));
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
    if (plan && !is_agreed(job, diagnosis, repair, plan)) {
        RTS_PUSH(ctx, job->result->actions, "Nothing was changed. Pass --yes to repair without being asked.");
        return false;
    }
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
