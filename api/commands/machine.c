/* Which machine a command is about: this one, another, or a fleet taken as one. */
#include "api/commands/backend.h"
#include "api/commands/fleet.h"
#include "core/model/report.h"

rts_machine *rts_read_machine(rts_ctx *ctx, const char *path)
{
    const char *text = rts_text_read(ctx, path, "file"), *name = rts_eq(path, "-") ? "the standard input" : path;
    return !text ? NULL : rts_is_report(text) ? rts_report_read(ctx, text, name) : rts_read_paste(ctx, text, name);
}

bool rts_probe_this_machine(rts_ctx *ctx, rts_machine *machine)
{
    const rts_options *options = &ctx->options;
    rts_backends allowed;
    if (!rts_allowed_backends(ctx, &allowed))
        return false;
    rts_probe_settings settings = {.sysroot = options->sysroot,
                                   .helper = options->helper,
                                   .probes = options->probes,
                                   .gpus = options->gpus,
                                   .cuda_allowed = rts_backends_has(&allowed, RTS_BACKEND_CUDA)};
    return rts_detect_hardware(ctx, machine, &settings) && rts_check_named_gpus(ctx, machine);
}

static bool set_platform(rts_ctx *ctx, rts_machine *machine, rts_python_need need)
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
           set_platform(ctx, machine, RTS_PYTHON_UNUSED);
}

bool rts_job_python(rts_job *job, rts_python_need need)
{
    rts_ctx *ctx = job->ctx;
    rts_machine *machine = job->machine;
    const char *given = job->python ? job->python : ctx->options.python;
    if (!machine->interpreter && (need > RTS_PYTHON_OPTIONAL || (need && given)) &&
        !rts_detect_python(ctx, machine, given, true))
        return false;
    if (need == RTS_PYTHON_REAL && !machine->interpreter)
        return rts_fail(ctx, RTS_EXIT_USAGE, "no-python", "give --python an interpreter or a venv, or activate one",
                        "--python %s is a version, and there must be an environment to install into", given);
    return set_platform(ctx, machine, need);
}

static bool probe(rts_job *job, bool needs_gpu)
{
    job->machine = job->machine ? job->machine : rts_machine_new(job->ctx);
    return rts_probe_this_machine(job->ctx, job->machine) && rts_job_first_backend(job, job->machine, needs_gpu);
}

bool rts_job_gpus(rts_job *job)
{
    if (job->has_gpus || !job->ctx->options.machines.n)
        return job->has_gpus = job->has_gpus || probe(job, true);
    /* Each host of a fleet installs the set that serves them all. */
    if (!rts_job_read_fleet(job, RTS_PYTHON_OPTIONAL))
        return false;
    job->machine->origin = NULL;
    job->machine->is_fleet = true;
    job->machine->python = (rts_python){.micro = -1};
    job->machine->interpreter = NULL;
    job->machine->variables.n = 0;
    return job->has_gpus = true;
}

bool rts_job_machine(rts_job *job, rts_python_need need)
{
    if (job->ctx->options.machines.n && need != RTS_PYTHON_REAL && !job->has_gpus)
        return rts_job_read_fleet(job, need);
    return (need ? rts_job_gpus(job) : probe(job, false)) && rts_job_python(job, need);
}
