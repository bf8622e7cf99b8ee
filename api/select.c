/* The commands that change no environment: select, detect, list, download and explain. */
#include "api/commands.h"
#include "core/catalog.h"
#include "core/text.h"
#include "plugins/formats.h"

rts_query *rts_job_query(rts_job *job)
{
    rts_ctx *ctx = job->ctx;
    if (job->machine->unsupported && !ctx->options.libtorch) {
        rts_fail(ctx, RTS_EXIT_NO_SET, "unsupported-python",
                 "use a 64-bit CPython on x86-64 Linux with glibc, or on Windows; to choose for another machine, give "
                 "--python a version",
                 "no ROCm wheel runs on this Python: %s", job->machine->unsupported);
        return NULL;
    }
    if (!rts_application_read(ctx, &job->application) || (!job->net && !(job->net = rts_net_open(ctx))))
        return NULL;
    rts_query *query = rts_query_new(ctx, job->machine, &job->application.limits);
    return query && rts_query_complete(job->net, query) ? query : NULL;
}

/* The wheels are not all that it takes; the doctor's checks know the rest. */
static void warn_of_machine(rts_job *job, const rts_plan *plan)
{
    rts_ctx *ctx = job->ctx;
    rts_machine bare = *job->machine;
    bare.packages.n = bare.symptoms.n = bare.system_rocm.n = 0;
    bare.packages_complete = false;
    bare.torch_has_hip = bare.torch_has_cuda = bare.wsl_native_runtime = RTS_UNKNOWN;
    rts_diagnosis diagnosis =
        bare.is_fleet || (bare.gpus_named && !bare.interpreter) ? (rts_diagnosis){0} : rts_examine(ctx, &bare, false);
    for (size_t i = 0; i < diagnosis.findings.n; i++) {
        rts_finding *finding = diagnosis.findings.at[i];
        finding->severity = RTS_WARNING;
        if (rts_among(rts_s(finding->code), "kfd-access wsl-runtime kernel-too-old hsa-override-conflict") &&
            !rts_findings_get(&ctx->findings, finding->code))
            rts_findings_add(ctx, &ctx->findings, finding);
    }
    const char *value = rts_facts_value(&bare.variables, "HSA_OVERRIDE_GFX_VERSION"),
               *claimed = rts_gfx_of_override(ctx, value);
    if (claimed && !bare.is_fleet && plan->python.os == RTS_OS_LINUX && !rts_strings_has(&plan->targets, claimed) &&
        !rts_findings_get(&ctx->findings, "hsa-override-conflict"))
        rts_say(ctx, RTS_WARNING, "hsa-override-conflict",
                "run `unset HSA_OVERRIDE_GFX_VERSION`, and remove it from your profile or launcher",
                "HSA_OVERRIDE_GFX_VERSION=%s asks for the kernels of %s, and this set is for %s", value, claimed,
                rts_join(ctx, &plan->targets, ", "));
    if (bare.wsl == RTS_YES && !bare.is_fleet && !rts_findings_get(&ctx->findings, "wsl-runtime") && !bare.gpus_named)
        rts_say(ctx, RTS_NOTE, "wsl-runtime", NULL,
                "under WSL the Linux wheels are used; they also need AMD's Windows driver, and librocdxg in the "
                "distribution");
}

rts_plan *rts_job_select(rts_job *job, const rts_query *query)
{
    rts_ctx *ctx = job->ctx;
    rts_plan *plan = rts_resolve(job->net, query, &job->result->rejections);
    /* What was asked for early and never needed is dropped here. */
    rts_http_close(job->net);
    job->net->pages = job->net->remotes = (rts_map){0};
    if (!plan)
        return NULL;
    rts_plan_fit_machine(ctx, plan, job->machine);
    for (size_t i = 0; i < plan->findings.n; i++)
        rts_findings_add(ctx, &ctx->findings, plan->findings.at[i]);
    warn_of_machine(job, plan);
    return plan;
}

static rts_plan *choose(rts_job *job)
{
    const rts_query *query = rts_job_machine(job, job->ctx->options.libtorch ? RTS_PYTHON_OPTIONAL : RTS_PYTHON_VERSION)
                                 ? rts_job_query(job)
                                 : NULL;
    return query ? rts_job_select(job, query) : NULL;
}

void rts_run_select(rts_job *job)
{
    rts_ctx *ctx = job->ctx;
    const rts_plan *plan = job->result->plan = choose(job);
    bool for_people = !ctx->options.format || rts_eq(ctx->options.format, "text");
    if (plan && for_people && job->machine->interpreter && job->machine->interpreter->externally_managed)
        rts_say(ctx, RTS_NOTE, "externally-managed", "first run `python3 -m venv .venv` and `. .venv/bin/activate`",
                "pip will not install into this Python, which belongs to the system");
    if (plan && for_people && !rts_eq(rts_text_safe(ctx, rts_plan_url(ctx, plan, plan->index_url)), plan->index_url))
        rts_say(ctx, RTS_NOTE, "credentials-hidden", "--format args prints them, and `install` needs no pasting",
                "the index's credentials are not shown");
}

void rts_run_detect(rts_job *job)
{
    if (rts_job_machine(job, RTS_PYTHON_UNUSED) &&
        (!job->machine->gpus.n || rts_eq(job->ctx->options.format, "family")))
        rts_require_gpu(job->ctx, job->machine);
}

void rts_run_list(rts_job *job)
{
    const rts_query *query = rts_job_machine(job, RTS_PYTHON_OPTIONAL) ? rts_job_query(job) : NULL;
    if (query)
        rts_list_sets(job->net, query, job->machine->python.minor, &job->result->offers);
}

static const char *default_index(void *data)
{
    const rts_job *job = data;
    return rts_default_index(job->ctx, job->machine->interpreter);
}

static bool write_beside(rts_job *job, const char *name, const char *text)
{
    rts_ctx *ctx = job->ctx;
    const char *path = rts_path(ctx, job->argument, name);
    int error = rts_write_file(ctx, path, rts_s(text));
    return !error || rts_fail(ctx, RTS_EXIT_INSTALL, "write-failed", "free some space; a new run keeps the files",
                              "cannot write %s: %s", path, rts_os_error(ctx, error));
}

#define OUR_PINS "# Written by rocm-torch-select: pip install --no-index -f . -r requirements.txt\n"

/* `download .` in a project must not cost it its own files. */
static bool may_write(rts_job *job, const char *name, const char *mark)
{
    const char *path = rts_path(job->ctx, job->argument, name), *text = rts_read_small(job->ctx, path);
    return !rts_exists(job->ctx, path) || (text && strstr(text, mark)) ||
           rts_fail(job->ctx, RTS_EXIT_USAGE, "bad-input", "choose another folder, or move that file",
                    "%s is not ours, and would be overwritten", path);
}

void rts_run_download(rts_job *job)
{
    rts_ctx *ctx = job->ctx;
    rts_wheels files = {0};
    rts_buf pins = {.ctx = ctx};
    uint64_t total = 0;
    if (!job->argument || !*job->argument) {
        rts_fail(ctx, RTS_EXIT_USAGE, "bad-option", "for example: rocm-torch-select download wheels",
                 "download needs a folder");
        return;
    }
    bool writable = ctx->options.libtorch || (may_write(job, "requirements.txt", "Written by rocm-torch-select") &&
                                              may_write(job, "pylock.toml", "\"rocm-torch-select\""));
    const rts_plan *plan = writable ? choose(job) : NULL;
    if (plan && !plan->complete)
        rts_fail(ctx, RTS_EXIT_NETWORK, "index-unavailable", "run it again when the index can be read",
                 "nothing can be downloaded from %s now", plan->index_url);
    if (!plan || ctx->status || !rts_resolve_dependencies(job->net, plan, default_index, job, &files) ||
        !rts_download_files(job->net, &files, job->argument))
        return;
    rts_put(&pins, OUR_PINS);
    for (size_t i = 0; i < files.n; i++) {
        rts_putf(&pins, "%s\n", rts_wheel_pin(ctx, files.at[i]));
        total += (uint64_t)files.at[i]->size;
    }
    if (!plan->libtorch && (!write_beside(job, "requirements.txt", pins.at) ||
                            !write_beside(job, "pylock.toml", rts_pylock_text(ctx, plan, &files, true))))
        return;
    rts_os os = plan->python.os;
    job->result->plan = plan;
    RTS_PUSH(ctx, job->result->actions,
             rts_fmt(ctx, "%u file%s (%s) in %s.", (unsigned)files.n, files.n == 1 ? "" : "s",
                     rts_text_size(ctx, total), job->argument));
    for (size_t i = 0; i < plan->install_env.n; i++)
        RTS_PUSH(ctx, job->result->actions, rts_setting_line(ctx, os, &plan->install_env.at[i]));
    if (!plan->libtorch)
        RTS_PUSH(ctx, job->result->actions,
                 rts_fmt(ctx, "pip install --no-index -f %s -r %s", rts_shell_word(ctx, job->argument, os),
                         rts_shell_word(ctx, rts_path(ctx, job->argument, "requirements.txt"), os)));
}

void rts_run_explain(rts_job *job)
{
    rts_ctx *ctx = job->ctx;
    const char *code = job->argument ? rts_name_normalise(ctx, rts_str_strip(rts_s(job->argument), "[]` ")) : NULL;
    rts_strings known = {0};
    RTS_EACH_RECORD (entry, ctx, RTS_FINDINGS)
        RTS_PUSH(ctx, known, rts_json_str(entry, "code"));
    job->result->document = code;
    if (code && !rts_strings_has(&known, code))
        rts_fail(ctx, RTS_EXIT_USAGE, "bad-option",
                 rts_text_nearest(code, &known) ? rts_text_suggest(ctx, code, &known)
                                                : "`rocm-torch-select explain` lists them",
                 "there is no finding \"%s\"", job->argument);
}
