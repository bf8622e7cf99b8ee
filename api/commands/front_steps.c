/* The steps that every command in front of another program takes. */
#include "api/commands/front.h"
#include "environment/guard.h"
#include "plugins/uv/uv.h"

void rts_front_run(rts_job *job, rts_process *child, bool is_last)
{
    rts_ctx *ctx = job->ctx;
    const rts_options *options = &ctx->options;
    rts_job_close(job);
    child->is_independent = true;
    /* With --format json, standard output is for our object alone. */
    child->output_mode = !options->show_installer          ? RTS_TO_LOG
                         : rts_eq(options->format, "json") ? RTS_TO_STDERR
                                                           : RTS_INHERIT;
    bool has_nothing_to_say = !ctx->findings.n && !job->result->actions.n && child->output_mode == RTS_INHERIT;
    int error = is_last && options->replace_process && has_nothing_to_say ? rts_become(ctx, child) : 0;
    if (error || (error = rts_run(ctx, child)))
        rts_fail(ctx, RTS_EXIT_INSTALL, "installer-failed", "check that it runs by itself", "could not start %s: %s",
                 child->arguments.at[0], rts_os_error(ctx, error));
    else
        ctx->status = (rts_exit)child->status;
}

bool rts_front_read_application(rts_job *job, size_t subcommand_end)
{
    rts_install_request *request = job->request;
    bool for_uv = request->kind == &rts_uv;
    rts_arguments rest = {request->arguments.at + subcommand_end, request->arguments.n - subcommand_end, 0};
    rts_reading reading = {for_uv ? rts_uv_working_folder(job->ctx, &request->arguments) : NULL, NULL, for_uv, true};
    return request->application.command.entries.n ||
           rts_application_read(job->ctx, &reading, &rest, &request->application);
}

bool rts_front_adopt_guard(rts_job *job)
{
    rts_ctx *ctx = job->ctx;
    if (!job->is_hooked)
        return true;
    if (rts_installer_setting(&job->installer, "target") || rts_installer_setting(&job->installer, "prefix"))
        return false;
    if (rts_env(ctx, RTS_RUN_VARIABLE))
        return true;
    rts_guard guard =
        job->machine && job->machine->interpreter ? rts_guard_read(ctx, job->machine->interpreter) : (rts_guard){0};
    rts_options_inherit(ctx, guard.options);
    return (job->is_guarded = guard.root) && rts_catalog_open(ctx);
}
