/* Finds the handler of a uv command. */
#include "api/commands/uv_commands.h"

static const struct {
    const char *subcommand;
    bool (*serve)(rts_job *job, const rts_arguments *arguments);
} handlers[] = {{"sync", rts_serve_sync},
                {"run", rts_serve_run},
                {"add", rts_serve_add},
                {"remove", rts_serve_remove},
                {"version", rts_serve_version},
                {"tool run", rts_serve_tool_run},
                {"tool install", rts_serve_tool_install},
                {"pip sync", rts_serve_pip_sync},
                {"pip compile", rts_serve_pip_compile}};

bool rts_front_serve_uv(rts_job *job)
{
    rts_install_request *typed = job->request;
    const rts_arguments *all = &typed->arguments;
    for (size_t i = 0; i < RTS_COUNT(handlers) && !rts_arguments_find(all, "help version show-settings"); i++) {
        size_t end = rts_subcommand_end(all, handlers[i].subcommand);
        rts_arguments rest = {0};
        for (size_t j = 0; end && j < all->n; j++)
            if (j >= end || all->at[j].name)
                RTS_PUSH(job->ctx, rest, all->at[j]);
        if (end && (handlers[i].serve(job, &rest) || job->ctx->status))
            return true;
    }
    rts_job_use_request(job, typed);
    return false;
}
