/* A machine that a report or a paste describes, with what the options change of it. */
#include "api/commands/backend.h"
#include "api/commands/fleet.h"
#include "core/model/report.h"

rts_machine *rts_read_machine(rts_ctx *ctx, const char *path)
{
    const char *text = rts_text_read(ctx, path, "file"), *name = rts_eq(path, "-") ? "the standard input" : path;
    return !text ? NULL : rts_is_report(text) ? rts_report_read(ctx, text, name) : rts_read_paste(ctx, text, name);
}

bool rts_set_platform(rts_ctx *ctx, rts_machine *machine, rts_python_need need)
{
    rts_os os = rts_os_named(ctx->options.platform);
    if (!os || os == machine->python.os)
        return true;
    if (need == RTS_PYTHON_REAL)
        return rts_fail(ctx, RTS_EXIT_USAGE, "bad-option", "`download DIR` fetches a set for another system",
                        "--platform %s is not that of the environment", ctx->options.platform);
    /* Only the version of this machine's Python carries over to another system. */
    machine->python.os = os;
    machine->python.glibc_minor = 0;
    machine->interpreter = NULL;
    machine->unsupported = NULL;
    machine->wsl = RTS_UNKNOWN;
    return true;
}

bool rts_job_adjust(rts_job *job, rts_machine *machine)
{
    rts_ctx *ctx = job->ctx;
    if (ctx->options.python) {
        rts_machine *here = rts_machine_new(ctx);
        if (!rts_detect_python(ctx, here, ctx->options.python, true))
            return false;
        machine->python = (rts_python){machine->python.os, here->python.major,         here->python.minor,
                                       here->python.micro, here->python.free_threaded, machine->python.glibc_minor};
        machine->unsupported = NULL;
    }
    return rts_detect_named_gpus(ctx, machine, &ctx->options.gpus) && rts_check_named_gpus(ctx, machine) &&
           rts_set_platform(ctx, machine, RTS_PYTHON_UNUSED);
}
