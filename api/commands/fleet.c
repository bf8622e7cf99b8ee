/* Reads the machines of --machine, and joins several into one that a single set must serve. */
#include "api/commands/fleet.h"
#include "api/commands/backend.h"
#include "core/os/os.h"

static bool add_folder(rts_ctx *ctx, const char *folder, rts_strings *files)
{
    rts_strings names = {0};
    size_t before = files->n;
    int error = rts_os_list(ctx, folder, &names);
    rts_strings_sort(&names);
    for (size_t i = 0; i < names.n; i++) {
        const char *path = rts_path(ctx, folder, names.at[i]);
        rts_stat stat;
        /* Opening a pipe would wait for a writer. A dead link stays, and is reported as unreadable. */
        if (*names.at[i] != '.' && (rts_os_stat(ctx, path, &stat) || stat.is_regular))
            RTS_PUSH(ctx, *files, path);
    }
    return files->n > before ||
           rts_fail(ctx, RTS_EXIT_USAGE, "bad-input", "put a report or a paste of each machine directly in it",
                    "the folder %s gives no files: %s", folder, error ? rts_os_error(ctx, error) : "it has none");
}

bool rts_expand_folders(rts_ctx *ctx, const rts_strings *paths, rts_strings *files)
{
    for (size_t i = 0; i < paths->n; i++) {
        if (rts_eq(paths->at[i], "-") || !rts_is_folder(ctx, paths->at[i]))
            RTS_PUSH(ctx, *files, paths->at[i]);
        else if (!add_folder(ctx, paths->at[i], files))
            return false;
    }
    return true;
}

static bool join_fleet(rts_ctx *ctx, rts_machine *fleet, const rts_machine *one, rts_python_need need)
{
    const rts_python *a = &fleet->python, *b = &one->python;
    bool other_os = a->os && b->os && a->os != b->os,
         other_python = a->minor && b->minor && (a->minor != b->minor || a->free_threaded != b->free_threaded);
    if (need && (other_os || (other_python && need > RTS_PYTHON_OPTIONAL)))
        return rts_fail(ctx, RTS_EXIT_USAGE, "fleet-differs",
                        other_os ? "choose a set for each system" : "say with --python which one they will all use",
                        "%s and %s have different %s, and one set of files cannot serve both", fleet->origin,
                        one->origin, other_os ? "systems" : "Pythons");
    int glibc =
        !a->glibc_minor || (b->glibc_minor && b->glibc_minor < a->glibc_minor) ? b->glibc_minor : a->glibc_minor;
    rts_os os = a->os ? a->os : b->os;
    fleet->python = a->minor ? *a : *b;
    fleet->python.os = os;
    fleet->python.glibc_minor = glibc;
    fleet->unsupported = fleet->unsupported ? fleet->unsupported : one->unsupported;
    fleet->wsl = one->wsl == RTS_YES ? RTS_YES : fleet->wsl;
    fleet->is_fleet = true;
    for (size_t i = 0; !ctx->options.gpus.n && i < one->gpus.n; i++)
        RTS_PUSH(ctx, fleet->gpus, one->gpus.at[i]);
    for (size_t i = 0; !ctx->options.gpus.n && i < one->other_gpus.n; i++)
        RTS_PUSH(ctx, fleet->other_gpus, one->other_gpus.at[i]);
    return true;
}

bool rts_job_read_fleet(rts_job *job, rts_python_need need)
{
    rts_ctx *ctx = job->ctx;
    rts_strings files = {0};
    if (!rts_expand_folders(ctx, &ctx->options.machines, &files))
        return false;
    for (size_t i = 0; i < files.n; i++) {
        rts_backend so_far = job->backend;
        rts_machine *one = rts_read_machine(ctx, files.at[i]);
        if (!one || !rts_job_adjust(job, one))
            return false;
        if (!i)
            job->machine = one;
        /* A set "for the fleet" must not leave a machine out in silence. */
        if (!rts_job_first_backend(job, one, need) || (i && !join_fleet(ctx, job->machine, one, need)))
            return false;
        if (i && need && job->backend != so_far)
            return rts_fail(ctx, RTS_EXIT_USAGE, "fleet-differs", "choose a set for each vendor's machines",
                            "%s needs a %s build and %s a %s build, and one set of files cannot serve both",
                            job->machine->origin, rts_backend_title(so_far), one->origin,
                            rts_backend_title(job->backend));
    }
    const rts_machine *machine = job->machine;
    if (need && !machine->python.os)
        return rts_fail(ctx, RTS_EXIT_USAGE, "bad-input", "add --platform linux or --platform windows",
                        "%s does not show its operating system", machine->origin);
    return need < RTS_PYTHON_VERSION || machine->python.minor ||
           rts_fail(ctx, RTS_EXIT_USAGE, "no-python", "add --python with its version, such as 3.12",
                    "%s does not show its Python", machine->origin);
}
