/* select: chooses a set, and says what pasting its line would miss. */
#include "api/commands/pipeline.h"
#include "core/base/text.h"
#include "environment/guard.h"
#include "plugins/formats/quote.h"
#include "resolver/decide/changes.h"

static void warn_of_pasting(rts_job *job, const rts_plan *plan)
{
    rts_ctx *ctx = job->ctx;
    const char *hint = "run `rocm-torch-select install` with the same options",
               *guarded = rts_guarded_torch(ctx, job->machine->interpreter);
    rts_detect_packages(ctx, job->machine);
    if (rts_same_version_other_file(ctx, job->machine, plan).n)
        rts_finding_add(
            ctx, RTS_WARNING, "line-not-enough", hint,
            "this environment has packages of the same versions from another index, and pip would keep them");
    else if (guarded && !rts_eq(guarded, plan->root->version->text))
        rts_finding_add(ctx, RTS_WARNING, "line-not-enough", hint,
                        "the guard holds another set in this environment, so pip would refuse this line");
    if (job->machine->interpreter->externally_managed)
        rts_finding_add(ctx, RTS_NOTE, "externally-managed",
                        "first run `python3 -m venv .venv` and `. .venv/bin/activate`",
                        "pip will not install into this Python, which belongs to the system");
}

/* pip's line would install the set alone, and a plain install of the application could then replace it. */
static const char *install_command(const rts_job *job)
{
    rts_ctx *ctx = job->ctx;
    rts_os os = job->machine->python.os;
    rts_buf out = {.ctx = ctx};
    rts_put(&out, "rocm-torch-select install");
    for (size_t i = 0; i < job->requirements.n; i++)
        rts_putf(&out, " %s", rts_shell_word(ctx, rts_text_safe(ctx, job->requirements.at[i]), os));
    rts_strings options = rts_split(
        ctx,
        rts_options_text(ctx, &ctx->given,
                         rts_fmt(ctx,
                                 "gpu all-gpus venv backend channel layout index-url mirror manifest torch rocm pre "
                                 "requirement editable relax packages allow-override installer catalog%s",
                                 job->machine->interpreter ? " python" : "")),
        "\t");
    for (size_t i = 0; i < options.n; i++) {
        rts_str value = rts_s(options.at[i]), name = rts_str_cut(&value, '=');
        rts_putf(&out, " --%.*s", RTS_SHOW(name));
        if (!rts_word_in_list(name, "all-gpus pre relax allow-override"))
            rts_putf(&out, " %s", rts_shell_word(ctx, rts_text_safe(ctx, value.at), os));
    }
    for (size_t i = 0; i < ctx->options.installer_arguments.n; i++)
        rts_putf(&out, "%s %s", i ? "" : " --",
                 rts_shell_word(ctx, rts_text_safe(ctx, ctx->options.installer_arguments.at[i]), os));
    return out.at;
}

static void name_releases(rts_job *job, const rts_survey *survey)
{
    enum { MOST_NAMED = 6 };
    rts_strings named = {0};
    for (size_t i = 0; i < survey->releases.n; i++) {
        const rts_wheel *wheel = survey->releases.at[i].wheel;
        if (survey->releases.at[i].is_named && wheel->version)
            RTS_PUSH(job->ctx, named, rts_fmt(job->ctx, "%s %s", wheel->name, wheel->version->text));
    }
    if (named.n && named.n <= MOST_NAMED)
        RTS_PUSH(job->ctx, job->result->actions, rts_fmt(job->ctx, "Chosen for %s.", rts_join(job->ctx, &named, ", ")));
}

void rts_run_select(rts_job *job)
{
    rts_ctx *ctx = job->ctx;
    rts_decision decision;
    if (!rts_job_prepare_to_choose(job))
        return;
    if (job->machine->interpreter && job->request->application.lines.n && !job->request->ignores_installed)
        rts_detect_packages(ctx, job->machine);
    if (!rts_job_decide(job, &decision))
        return;
    const rts_plan *plan = job->result->plan = decision.plan;
    if (plan && decision.survey)
        name_releases(job, decision.survey);
    if (!plan || (ctx->options.format && !rts_eq(ctx->options.format, "text")))
        return;
    if ((job->requirements.n || ctx->options.editables.n) && !plan->libtorch)
        job->result->install_command = install_command(job);
    else if (job->machine->interpreter && !plan->libtorch && !job->request->ignores_installed)
        warn_of_pasting(job, plan);
    if (!rts_eq(rts_text_safe(ctx, rts_plan_url(ctx, plan, plan->index_url)), plan->index_url))
        rts_finding_add(ctx, RTS_NOTE, "credentials-hidden",
                        "--format args prints them, and `install` needs no pasting",
                        "the index's credentials are not shown");
}
