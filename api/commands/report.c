/* report: describes a machine for a help desk. Also gathers the same facts for the doctor. */
#include "core/model/report.h"
#include "api/commands/diagnose.h"
#include "api/commands/installed_code.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/os/os.h"
#include "environment/guard.h"

/* Whether `uv run` keeps this environment in step with a lock file. */
static bool is_uv_projects(rts_ctx *ctx, const char *prefix)
{
    return rts_eq(rts_path_name(ctx, prefix), ".venv") &&
           rts_exists(ctx, rts_path(ctx, rts_path_parent(ctx, prefix), "uv.lock"));
}

void rts_job_observe_code(rts_job *job)
{
    rts_strings targets;
    job->machine->code = rts_summarise_environment(job->ctx, job->machine, &targets);
    job->machine->compiled_for =
        (rts_fact){.name = "compiled-for", .value = targets.n ? rts_join(job->ctx, &targets, " ") : NULL};
}

bool rts_job_observe_here(rts_job *job, bool need_python)
{
    rts_ctx *ctx = job->ctx;
    rts_machine *machine = job->machine = rts_machine_new(ctx);
    if (!rts_probe_this_machine(ctx, machine) || !rts_detect_python(ctx, machine, ctx->options.python, false))
        return false;
    if (need_python && ctx->options.python && !machine->interpreter)
        return rts_fail(ctx, RTS_EXIT_USAGE, "no-python", "give --python an interpreter or a venv",
                        "--python %s is a version, and there must be an environment to look into", ctx->options.python);
    if (need_python && !machine->interpreter)
        rts_finding_add(ctx, RTS_ERROR, "no-python",
                        "activate an environment, or give --python an interpreter or a venv",
                        "no Python was found on PATH, so no packages were examined");
    if (machine->interpreter) {
        rts_detect_packages(ctx, machine);
        rts_detect_lost_files(ctx, machine);
        if (is_uv_projects(ctx, machine->interpreter->prefix))
            rts_facts_set(ctx, &machine->host, "uv-project", "", NULL);
        machine->guarded_torch = rts_guarded_torch(ctx, machine->interpreter);
    }
    rts_detect_system_rocm(ctx, machine, ctx->options.sysroot);
    rts_choose_gpus(ctx, machine, ctx->options.all_gpus, false);
    if (machine->interpreter)
        rts_job_observe_code(job);
    return true;
}

static rts_machine *read_text(rts_ctx *ctx, rts_str bytes)
{
    if (bytes.n > RTS_MAX_INPUT) {
        rts_fail(ctx, RTS_EXIT_USAGE, "limit-exceeded", "pass only the part that matters",
                 "the text is larger than the limit of %d MiB", RTS_MAX_INPUT >> 20);
        return NULL;
    }
    const char *text = rts_text_decode(ctx, bytes);
    return rts_is_report(text) ? rts_report_read(ctx, text, "the text") : rts_read_paste(ctx, text, "the text");
}

bool rts_job_observe_text(rts_job *job, const char *path)
{
    rts_ctx *ctx = job->ctx;
    if (ctx->options.run || ctx->options.fix)
        return rts_fail(ctx, RTS_EXIT_USAGE, "bad-option", "have the user run it on theirs",
                        "--run and --fix work on this machine only");
    job->machine = path ? rts_read_machine(ctx, path) : read_text(ctx, job->text);
    if (job->machine && !rts_is_examinable(ctx, job->machine))
        return rts_fail(ctx, RTS_EXIT_USAGE, "nothing-to-diagnose",
                        "ask for the GPU's name, the whole error message, and the output of `python -m pip list`; or "
                        "for that of `rocm-torch-select report`",
                        "%s shows no GPU, no package and no error", job->machine->origin);
    if (!job->machine)
        return false;
    rts_machine *environment = job->machine;
    do {
        for (rts_machine *each = environment; each; each = each->without_mentions) {
            if (!rts_job_adjust(job, each))
                return false;
            rts_choose_gpus(ctx, each, ctx->options.all_gpus, false);
        }
        environment = environment->next_environment;
    } while (environment && environment != job->machine);
    job->machine = rts_worst_environment(ctx, job->machine);
    return true;
}

rts_strings rts_job_files(const rts_job *job)
{
    rts_strings files = {0};
    for (size_t i = 0; i < job->arguments.n; i++)
        RTS_PUSH(job->ctx, files, job->arguments.at[i]);
    for (size_t i = 0; i < job->ctx->options.machines.n; i++)
        RTS_PUSH(job->ctx, files, job->ctx->options.machines.at[i]);
    return files;
}

void rts_run_report(rts_job *job)
{
    rts_strings files = rts_job_files(job);
    if (files.n > 1) {
        rts_fail(job->ctx, RTS_EXIT_USAGE, "bad-option", "run it once for each", "a report describes one machine");
    } else if (files.n ? rts_job_observe_text(job, files.at[0]) : rts_job_observe_here(job, false)) {
        rts_anonymise(job->ctx, job->machine);
        job->result->document = rts_report_write(job->ctx, job->machine, RTS_VERSION);
    }
}
