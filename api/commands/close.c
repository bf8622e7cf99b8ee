/* Ends a job: its installer, its lock, its connections, and an environment that it made in vain. */
#include "api/commands/commands.h"

static void finish_venv(rts_job *job)
{
    rts_ctx *ctx = job->ctx;
    const char *folder = job->made_venv;
    job->made_venv = NULL;
    if (job->environment.state)
        rts_os_remove(ctx, rts_path(ctx, job->environment.state, RTS_NEW_VENV_MARK));
    if (!folder || !ctx->status || !job->environment.state)
        return;
    /* A plain pip takes no lock, and may have put something there. */
    rts_machine *now = rts_machine_new(ctx);
    if (job->machine && job->machine->interpreter) {
        *now = (rts_machine){.interpreter = job->machine->interpreter, .python = job->machine->python};
        rts_detect_packages(ctx, now);
    }
    for (size_t i = 0; i < now->packages.n; i++)
        if (rts_path_is_within(now->packages.at[i]->folder, folder) &&
            !rts_word_in_list(rts_s(now->packages.at[i]->wheel->name), "pip setuptools wheel"))
            return;
    rts_strings names;
    rts_os_list(ctx, folder, &names);
    for (size_t i = 0; i < names.n; i++)
        if (!rts_eq(names.at[i], RTS_STATE_FOLDER))
            rts_remove_tree(ctx, rts_path(ctx, folder, names.at[i]));
    /* Windows cannot remove the lock while it is open, and elsewhere another run must not take it first. */
    const char *state = job->environment.state;
    if (RTS_ON_WINDOWS)
        rts_environment_unlock(&job->environment);
    rts_remove_tree(ctx, state);
    rts_file_close(ctx, &job->environment.lock);
    job->environment.state = NULL;
    if (!job->keeps_venv_folder)
        rts_os_remove(ctx, folder);
}

void rts_job_close(rts_job *job)
{
    rts_installer_close(&job->installer);
    finish_venv(job);
    rts_environment_unlock(&job->environment);
    if (job->net)
        rts_net_close(job->net);
    job->net = NULL;
}
