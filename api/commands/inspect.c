/* inspect: shows the GPU code and the needs of native libraries. It judges them only against a GPU or a torch that the
 * user has named, so its answer is the same on every machine. */
#include "api/commands/inspect.h"
#include "api/commands/backend.h"
#include "api/commands/installed_code.h"
#include "detector/libraries/libraries.h"
#include "resolver/rules/libraries.h"

/* A family stands for each of its members, and "all" for every target that has wheels. */
static rts_strings named_targets(rts_ctx *ctx, const rts_machine *machine)
{
    rts_strings targets = {0};
    for (size_t i = 0; i < machine->gpus.n; i++) {
        const rts_gpu *gpu = machine->gpus.at[i];
        if (gpu->gfx) {
            rts_strings_add(ctx, &targets, gpu->gfx);
            continue;
        }
        RTS_EACH_RECORD (target, ctx, RTS_TARGETS)
            if (rts_eq(gpu->family, RTS_ALL_TARGETS) ? rts_json_str(target, "family") != NULL
                                                     : rts_family_covers(ctx, gpu->family, rts_json_str(target, "gfx")))
                rts_strings_add(ctx, &targets, rts_json_str(target, "gfx"));
    }
    return targets;
}

static bool find_packages(rts_job *job, rts_finder *finder, rts_native_packages *packages)
{
    rts_ctx *ctx = job->ctx;
    if (!job->arguments.n)
        return rts_fail(ctx, RTS_EXIT_USAGE, "bad-option", "`doctor` looks at all the packages of an environment",
                        "inspect needs a wheel, a folder or a library");
    for (size_t i = 0; i < job->arguments.n; i++) {
        const char *trouble = rts_find_in_path(finder, job->arguments.at[i], packages);
        if (trouble)
            return rts_fail(ctx, RTS_EXIT_USAGE, "bad-input",
                            "give a whole .whl, .so, .pyd or .dll file, or a folder; `pip download --no-deps NAME` "
                            "fetches a wheel",
                            "cannot inspect %s: %s", rts_text_quote(ctx, rts_s(job->arguments.at[i])), trouble);
    }
    return true;
}

/* Sets `torch` to the one among the files, or else to that of --python, or leaves it NULL. */
static bool find_torch(rts_job *job, rts_finder *finder, const rts_native_packages *packages,
                       rts_native_package **torch)
{
    rts_ctx *ctx = job->ctx;
    size_t count = 0;
    for (size_t i = 0; i < packages->n; i++)
        if (packages->at[i]->is_torch)
            *torch = ++count == 1 ? packages->at[i] : NULL;
    if (count == 1)
        return true;
    if (!ctx->options.python) {
        if (count && count < packages->n)
            rts_finding_add(ctx, RTS_WARNING, "no-torch", "give one torch at a time, or --python",
                            "%u builds of torch are among the files, so nothing is compared with one", (unsigned)count);
        return true;
    }
    if (!rts_detect_python(ctx, job->machine, ctx->options.python, true))
        return false;
    if (!job->machine->interpreter)
        return rts_fail(ctx, RTS_EXIT_USAGE, "no-python", "give --python an interpreter or a venv",
                        "--python %s is a version, and has no torch to compare with", ctx->options.python);
    rts_detect_packages(ctx, job->machine);
    const rts_installed_package *installed = rts_machine_package(job->machine, rts_default_root(ctx));
    if (!installed) {
        rts_finding_add(ctx, RTS_WARNING, "no-torch", "install it there, or give its wheel among the files",
                        "that environment has no torch, so nothing is compared with one");
        return true;
    }
    *torch = rts_find_installed(finder, installed, NULL);
    rts_load_torch(finder, *torch, packages);
    return true;
}

static void add_findings(rts_ctx *ctx, rts_native_package *package, const rts_runtime *runtime,
                         const rts_strings *targets)
{
    rts_code_summary *summary = rts_summarise_code(ctx, package, runtime);
    /* An environment has harmless files of other formats. Here the user has asked about each file. */
    for (size_t i = 0; !summary->unread_file && !summary->code_file && i < package->libraries.n; i++) {
        const rts_library *library = package->libraries.at[i];
        if (library->is_foreign) {
            summary->unread_file = rts_text_quote(ctx, rts_s(library->file));
            summary->unread_why = library->unknown;
        }
    }
    rts_findings findings = rts_code_findings(ctx, summary, targets, RTS_ERROR);
    for (size_t i = 0; i < findings.n; i++) {
        RTS_PUSH(ctx, ctx->findings, findings.at[i]);
        if (findings.at[i]->severity == RTS_ERROR)
            ctx->status = RTS_EXIT_FAULT;
    }
}

void rts_run_inspect(rts_job *job)
{
    rts_ctx *ctx = job->ctx;
    rts_machine *machine = job->machine = rts_machine_new(ctx);
    rts_finder *finder = rts_finder_new(ctx);
    rts_native_packages packages = {0};
    rts_native_package *torch = NULL;
    if (!rts_detect_named_gpus(ctx, machine, &ctx->options.gpus) || !rts_check_named_gpus(ctx, machine) ||
        !find_packages(job, finder, &packages))
        return;
    for (size_t i = 0; i < packages.n; i++)
        rts_load_package(finder, packages.at[i], true);
    if (rts_cancelled(ctx) || !find_torch(job, finder, &packages, &torch) || rts_cancelled(ctx))
        return;
    for (size_t i = 0; i < machine->gpus.n; i++)
        machine->gpus.at[i]->selected = true;
    rts_strings targets = named_targets(ctx, machine);
    rts_runtime runtime = rts_runtime_of(ctx, torch, targets.n, rts_has_nvidia_gpu(machine));
    for (size_t i = 0; i < packages.n; i++)
        add_findings(ctx, packages.at[i], &runtime, &targets);
    job->result->inspected = packages;
    job->result->compared_torch = torch;
}
