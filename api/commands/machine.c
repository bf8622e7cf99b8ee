/* Which machine a command is about: this one, another, or a fleet taken as one. */
#include "api/commands/backend.h"
#include "api/commands/fleet.h"
#include "api/commands/front.h"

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
    return rts_set_platform(ctx, machine, need);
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

bool rts_front_has_gpu(rts_job *job)
{
    rts_ctx *ctx = job->ctx;
    rts_attempt earlier = rts_attempt_begin(ctx);
    bool found = rts_job_gpus(job);
    rts_attempt attempt = rts_attempt_end(ctx, earlier);
    if (attempt.status != RTS_EXIT_NO_GPU || ctx->options.backend) {
        rts_attempt_adopt(ctx, &attempt);
        return found;
    }
    for (size_t i = 0; i < attempt.findings.n; i++) {
        attempt.findings.at[i]->severity = RTS_WARNING;
        if (!rts_eq(attempt.findings.at[i]->code, "no-amd-gpu"))
            rts_findings_append(ctx, &ctx->findings, attempt.findings.at[i]);
    }
    return false;
}
