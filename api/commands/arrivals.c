/* Notices another vendor's torch after a command that we passed on as it was typed. */
#include "api/commands/backend.h"
#include "api/commands/front.h"
#include "core/base/limits.h"
#include "core/model/package.h"
#include "plugins/uv/uv.h"

static void add_roots_in(rts_ctx *ctx, const char *prefix, rts_strings *roots)
{
    rts_strings versions = {0}, names;
    if (!prefix)
        return;
    if (!RTS_ON_WINDOWS)
        rts_os_list(ctx, rts_path(ctx, prefix, "lib"), &versions);
    else
        RTS_PUSH(ctx, versions, "python");
    for (size_t i = 0; i < versions.n; i++) {
        const char *site = rts_path(
            ctx, prefix, RTS_ON_WINDOWS ? "Lib\\site-packages" : rts_fmt(ctx, "lib/%s/site-packages", versions.at[i]));
        if (!rts_starts(versions.at[i], "python") || rts_os_list(ctx, site, &names))
            continue;
        for (size_t j = 0; j < names.n; j++)
            if (rts_glob(rts_fmt(ctx, "%s-*.dist-info", rts_default_root(ctx)), names.at[j]))
                rts_strings_add(ctx, roots, rts_path(ctx, site, names.at[j]));
    }
}

static void add_tools(rts_job *job, rts_strings *roots)
{
    rts_ctx *ctx = job->ctx;
    rts_process child = {.time_limit = 30000};
    rts_strings names;
    RTS_LIST_COPY(ctx, child.arguments, job->request->program);
    rts_process_add_words(ctx, &child, "tool dir --color never");
    rts_note_program_tried(ctx, &child);
    const char *folder = rts_run(ctx, &child) ? "" : rts_dup(ctx, rts_str_trim(rts_s(child.output)));
    rts_os_list(ctx, folder, &names);
    for (size_t i = 0; i < names.n; i++)
        add_roots_in(ctx, rts_path(ctx, folder, names.at[i]), roots);
}

rts_strings rts_roots_nearby(rts_job *job)
{
    rts_ctx *ctx = job->ctx;
    const rts_install_request *request = job->request;
    rts_strings roots = {0};
    const char *const named[] = {job->machine && job->machine->interpreter ? job->machine->interpreter->prefix : NULL,
                                 rts_env(ctx, "VIRTUAL_ENV"),
                                 rts_env(ctx, "CONDA_PREFIX"),
                                 rts_env(ctx, "UV_PROJECT_ENVIRONMENT"),
                                 job->python,
                                 ctx->options.python,
                                 request->program.n ? rts_path_parent(ctx, rts_path_parent(ctx, request->program.at[0]))
                                                    : NULL};
    for (size_t i = 0; i < RTS_COUNT(named); i++)
        add_roots_in(ctx, named[i], &roots);
    if (request->kind != &rts_uv)
        return roots;
    const char *project = rts_uv_project_folder(ctx, &request->arguments),
               *folder = project ? project : rts_uv_path(ctx, &request->arguments, ".");
    for (const char *last = ""; !rts_eq(folder, last); last = folder, folder = rts_path_parent(ctx, folder))
        add_roots_in(ctx, rts_path(ctx, folder, ".venv"), &roots);
    if (rts_subcommand_end(&request->arguments, "tool"))
        add_tools(job, &roots);
    return roots;
}

void rts_warn_of_arrivals(rts_job *job, const rts_strings *before)
{
    rts_ctx *ctx = job->ctx;
    rts_strings now = rts_roots_nearby(job);
    for (size_t i = 0; i < now.n; i++) {
        rts_str name = rts_s(rts_path_name(ctx, now.at[i]));
        rts_str_cut(&name, '-');
        rts_str_drop_suffix(&name, ".dist-info");
        const rts_version *version = rts_version_parse(ctx, name);
        if (!version || rts_strings_has(before, now.at[i]) || (version->local && !rts_label_is_other(version)))
            continue;
        bool has_amd = rts_front_has_gpu(job) && !rts_job_belongs_to_nvidia(job);
        if (ctx->options.backend || !job->machine || (!has_amd && (job->machine->other_gpus.n || job->machine->gpus.n)))
            return;
        const char *site = rts_path_parent(ctx, now.at[i]);
        rts_finding_add(
            ctx, RTS_WARNING, "non-rocm-torch",
            has_amd ? "`rocm-torch-select install --python ENVIRONMENT` puts the set in its place"
                    : "no GPU shows here, as while an image is built; to install for an AMD GPU, name it with --gpu",
            "the command has installed %s %s into %s, and that build does not run on an AMD GPU", rts_default_root(ctx),
            version->text, site);
    }
}

void rts_warn_of_project(rts_job *job, const rts_plan *plan)
{
    rts_ctx *ctx = job->ctx;
    const char *prefix = job->machine->interpreter->prefix;
    rts_str lock;
    if (rts_eq(rts_path_name(ctx, prefix), ".venv") &&
        !rts_read_file(ctx, rts_path(ctx, rts_path_parent(ctx, prefix), "uv.lock"), RTS_MAX_LOCK, &lock) &&
        !rts_str_has(lock, rts_fmt(ctx, "\"%s\"", plan->root->version->text)))
        rts_finding_add(ctx, RTS_WARNING, "unguarded",
                        "use `rocm-torch-select uv run` and `rocm-torch-select uv sync`, which keep a set",
                        "this is a uv project, whose lock has no %s, so plain `uv run` and `uv sync` undo this",
                        rts_wheel_pin(ctx, plan->root));
}
