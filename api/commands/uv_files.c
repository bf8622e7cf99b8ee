/* uv tool install, uv pip compile and uv pip sync. The first two record their packages, so uv is given the set's URLs.
 */
#include "api/commands/backend.h"
#include "api/commands/uv_commands.h"
#include "core/base/text.h"
#include "core/model/package.h"
#include "resolver/rules/installed_set.h"

/* Adds the set as a file after `option` (NULL for a plain word), and the overrides. With `is_universal`, both hold for
 * this platform alone. */
static bool add_set(rts_job *job, const rts_decision *decision, const rts_uv_lines lines, const char *option,
                    bool is_universal, rts_arguments *arguments)
{
    rts_ctx *ctx = job->ctx;
    const char *here = is_universal ? rts_fmt(ctx, " ; %s", rts_platform_marker(job, true)) : "",
               *elsewhere = is_universal ? rts_platform_marker(job, false) : "sys_platform == 'never'";
    rts_strings members = {0}, overrides = {0};
    for (size_t i = 0; i < lines.members.n; i++) {
        const rts_fact *each = &lines.members.at[i];
        RTS_PUSH(ctx, members,
                 rts_fmt(ctx, "%s%s%s%s", each->name, each->value ? " @ " : "", each->value ? each->value : "", here));
        if (is_universal && each->value && rts_eq(each->name, rts_default_root(ctx)))
            RTS_PUSH(ctx, members, rts_fmt(ctx, "%s ; %s", each->name, elsewhere));
    }
    for (size_t i = 0; i < lines.overridden.n; i++) {
        const rts_requirement *each = rts_requirement_parse(ctx, rts_s(lines.overridden.at[i]));
        const char *url = rts_facts_value(&lines.members, each->name);
        if (url)
            rts_strings_add(ctx, &overrides, rts_fmt(ctx, "%s @ %s%s", each->name, url, here));
        if (!url || is_universal)
            RTS_PUSH(ctx, overrides,
                     rts_fmt(ctx, "%s ; (%s) and (%s)", rts_requirement_text(ctx, each),
                             each->marker ? each->marker : elsewhere, elsewhere));
    }
    const char *files[] = {rts_installer_write(&job->installer, "set", &members),
                           rts_installer_write(&job->installer, "overrides", &overrides),
                           rts_installer_write(&job->installer, "releases", &decision->terms->constraints)};
    if (!files[0] || !files[1] || !files[2])
        return false;
    if (members.n)
        rts_arguments_add(ctx, arguments, option, option ? files[0] : rts_url_to_path(ctx, files[0]));
    if (overrides.n)
        rts_arguments_add(ctx, arguments, "overrides", files[1]);
    if (decision->terms->constraints.n)
        rts_arguments_add(ctx, arguments, "constraints", files[2]);
    return true;
}

rts_arguments rts_without_pytorch_indexes(rts_ctx *ctx, const rts_arguments *arguments)
{
    rts_arguments kept = {0};
    for (size_t i = 0; i < arguments->n; i++)
        if (!rts_is_pytorch_index(ctx, rts_index_of_argument(&arguments->at[i])) &&
            !rts_argument_is(&arguments->at[i], "torch-backend"))
            RTS_PUSH(ctx, kept, arguments->at[i]);
    return kept;
}

/* False if the command needs nothing of us, which then leaves no finding. */
static bool choose(rts_job *job, const rts_arguments *install, rts_decision *decision)
{
    rts_attempt earlier = rts_attempt_begin(job->ctx);
    bool needs_us = rts_job_choose_for(job, install, decision) && decision->needs_us;
    rts_attempt attempt = rts_attempt_end(job->ctx, earlier);
    if (needs_us || attempt.status)
        rts_attempt_adopt(job->ctx, &attempt);
    return needs_us;
}

static bool install_tool(rts_job *job, const rts_arguments *arguments, const rts_decision *decision, rts_uv_lines lines)
{
    rts_arguments typed = rts_without_pytorch_indexes(job->ctx, arguments);
    if (!add_set(job, decision, lines, "with-requirements", false, &typed))
        return false;
    rts_process child = rts_job_uv(job, "tool install", &typed);
    /* The wheels are for this Python. */
    RTS_PUSH(job->ctx, child.environment, rts_fmt(job->ctx, "UV_PYTHON=%s", job->python));
    RTS_PUSH(job->ctx, child.environment, "UV_TORCH_BACKEND");
    return rts_job_uv_run(job, &child);
}

/* uv 0.14.0 refuses the SDK's core for the name of a command. The tool is then installed without it, and completed. */
static bool install_past_refusal(rts_job *job, const rts_arguments *arguments, const rts_decision *decision,
                                 rts_uv_lines lines)
{
    rts_ctx *ctx = job->ctx;
    const char *core = rts_sdk_package(ctx, RTS_SDK_CORE), *url = rts_facts_value(&lines.members, core);
    if (!url || !decision->survey->releases.n || rts_cancelled(ctx))
        return false;
    rts_arguments options = rts_options_among(ctx, arguments, RTS_UV_PLACE_OPTIONS, true);
    rts_arguments_add(ctx, &options, "python", job->python);
    rts_arguments_add(ctx, &options, "target", rts_path(ctx, job->installer.folder, "core"));
    rts_arguments_add(ctx, &options, NULL, url);
    rts_process probe = rts_job_uv(job, "pip install --no-deps", &options),
                where = rts_job_uv(job, "tool dir --color never", &(rts_arguments){0});
    if (!rts_installer_start(&job->installer, &probe) || !rts_installer_finish(&job->installer, &probe) ||
        !strstr(probe.output, "Invalid entry point"))
        return false;
    rts_log(ctx, "this uv refuses %s, so pip will install that", core);
    ctx->status = RTS_EXIT_OK;
    rts_facts_remove(&lines.members, core);
    RTS_PUSH(ctx, lines.overridden, core);
    const char *tools = install_tool(job, arguments, decision, lines) ? rts_job_uv_says(job, &where) : NULL;
    if (!tools || !rts_job_take_python(job, rts_path(ctx, tools, decision->survey->releases.at[0].wheel->name)))
        return false;
    job->request->ignores_installed = false;
    rts_finding_add(ctx, RTS_WARNING, "unguarded",
                    "to upgrade the tool, run this command again with --upgrade after its name",
                    "plain `uv tool upgrade` would remove %s", core);
    return rts_job_open_installer(job) && rts_job_lock(job) &&
           rts_job_change(job, &(rts_decision){decision->plan, .terms = decision->terms});
}

bool rts_serve_tool_install(rts_job *job, const rts_arguments *arguments)
{
    rts_ctx *ctx = job->ctx;
    const rts_argument *package = rts_arguments_find(arguments, "from");
    for (size_t i = 0; !package && i < arguments->n; i++)
        package = arguments->at[i].name ? NULL : &arguments->at[i];
    if (!package || rts_arguments_find(arguments, "python-platform") || !rts_is_served(job) ||
        !rts_job_find_uv_python(job, arguments, "--no-project --system", NULL))
        return false;
    rts_arguments install = rts_options_among(ctx, arguments, RTS_UV_RESOLVER_OPTIONS, true);
    rts_add_tool_requirements(ctx, arguments, package->value, &install);
    /* A tool ignores the settings of a project around it. */
    rts_arguments_add(ctx, &install, "project", rts_path_parent(ctx, job->python));
    rts_decision decision;
    if (!choose(job, &install, &decision))
        return false;
    if (decision.survey->builds.n)
        return !rts_fail(ctx, RTS_EXIT_INSTALL, "build-needs-torch",
                         "run the tool with `rocm-torch-select uvx`, which builds it against the set",
                         "%s must be built with torch, and `uv tool install` would take CUDA's; nothing was changed",
                         rts_source_title(ctx, decision.survey->builds.at[0]));
    rts_uv_lines lines = rts_uv_lines_of(job, &decision);
    if (!job->request->only_surveys && !install_tool(job, arguments, &decision, lines)) {
        install_past_refusal(job, arguments, &decision, lines);
        return true;
    }
    job->result->plan = decision.plan;
    job->result->changed = !job->request->only_surveys;
    if (decision.plan)
        RTS_PUSH(ctx, job->result->actions,
                 rts_fmt(ctx, "The tool %s %s and its set by URL, so that plain `uv tool upgrade` keeps them.",
                         job->result->changed ? "holds" : "would hold", rts_wheel_pin(ctx, decision.plan->root)));
    return true;
}

/* `uv pip install` takes after -r the files that these commands take as plain words. */
static rts_arguments with_files(rts_ctx *ctx, const rts_arguments *arguments, const char *options)
{
    rts_arguments install = rts_options_among(ctx, arguments, options, true);
    for (size_t i = 0; i < arguments->n; i++)
        if (!arguments->at[i].name)
            rts_arguments_add(ctx, &install, "requirement", arguments->at[i].value);
    return install;
}

/* The user's arguments, with copies for the files that were pipes, or with a `destination`, that name CUDA's builds. */
static bool with_copies(rts_job *job, const rts_arguments *arguments, const rts_destination *destination,
                        rts_arguments *typed)
{
    rts_ctx *ctx = job->ctx;
    rts_strings words = {0};
    if (!rts_job_open_installer(job) || !rts_installer_folder(&job->installer) ||
        !rts_application_words(ctx, &job->request->application,
                               &(rts_adapting){job->installer.folder, destination, destination}, &words))
        return false;
    rts_arguments adapted = rts_arguments_parse(ctx, &words, true);
    *typed = rts_options_among(ctx, arguments, "constraint overrides", false);
    *typed = destination ? rts_without_pytorch_indexes(ctx, typed) : *typed;
    for (size_t i = 0; i < adapted.n; i++) {
        const char *value = adapted.at[i].value;
        if (rts_argument_is(&adapted.at[i], "requirement"))
            rts_arguments_add(ctx, typed, NULL, rts_starts(value, "file:") ? rts_url_to_path(ctx, value) : value);
        else if (rts_argument_is(&adapted.at[i], "constraint overrides"))
            RTS_PUSH(ctx, *typed, adapted.at[i]);
    }
    return true;
}

/* A pipe that we have read is empty, so the command cannot run quite as typed. */
static bool run_on_copies(rts_job *job, const char *subcommand, const rts_arguments *arguments)
{
    const rts_requirements_file *command = &job->request->application.command;
    bool has_copy = false;
    rts_arguments typed;
    for (size_t i = 0; i < command->entries.n; i++)
        has_copy |= command->entries.at[i].file && command->entries.at[i].file->must_copy;
    if (!has_copy || job->ctx->status || !with_copies(job, arguments, NULL, &typed))
        return false;
    rts_process child = rts_job_uv(job, subcommand, &typed);
    rts_job_uv_run(job, &child);
    return true;
}

bool rts_serve_pip_compile(rts_job *job, const rts_arguments *arguments)
{
    rts_ctx *ctx = job->ctx;
    const rts_argument *platform = rts_arguments_find(arguments, "python-platform"),
                       *output = rts_arguments_find(arguments, "output-file"),
                       *version = rts_arguments_find(arguments, "python-version");
    if (platform && platform->value)
        ctx->options.platform =
            rts_glob("windows", platform->value) || rts_glob("x86_64-*windows*", platform->value) ? "windows"
            : rts_glob("linux", platform->value) || rts_glob("x86_64-*linux*", platform->value)   ? "linux"
                                                                                                  : NULL;
    if ((platform && !ctx->options.platform) || !rts_is_served(job) ||
        !(version ? rts_job_take_python(job, version->value)
                  : rts_job_find_uv_python(job, arguments, "--no-project", NULL)))
        return false;
    rts_arguments install = with_files(ctx, arguments,
                                       RTS_UV_RESOLVER_OPTIONS
                                       "project extra all-extras group no-deps no-binary only-binary"),
                  typed;
    rts_decision decision;
    if (!choose(job, &install, &decision))
        return run_on_copies(job, "pip compile", arguments);
    if (!with_copies(job, arguments, decision.terms->destination, &typed) ||
        !add_set(job, &decision, rts_uv_lines_of(job, &decision), NULL, rts_arguments_find(arguments, "universal"),
                 &typed))
        return true;
    rts_strings shown = {0};
    for (size_t i = 0; i < job->arguments.n; i++)
        RTS_PUSH(ctx, shown, rts_text_safe(ctx, job->arguments.at[i]));
    rts_process child = rts_job_uv(job, "pip compile", &typed);
    RTS_PUSH(ctx, child.environment, "UV_TORCH_BACKEND");
    if (!rts_env(ctx, "UV_CUSTOM_COMPILE_COMMAND"))
        RTS_PUSH(ctx, child.environment,
                 rts_fmt(ctx, "UV_CUSTOM_COMPILE_COMMAND=rocm-torch-select uv %s", rts_join(ctx, &shown, " ")));
    if (job->request->only_surveys || !rts_job_uv_run(job, &child) || !output)
        return true;
    /* uv's annotations name our temporary files. */
    rts_facts file = {0};
    rts_facts_set(ctx, &file, rts_uv_path(ctx, arguments, output->value), NULL, NULL);
    file = rts_files_read(ctx, &file);
    if (file.n && file.at[0].value)
        file.at[0].value =
            rts_replace(ctx, rts_replace(ctx, file.at[0].value, job->installer.folder, "rocm-torch-select"),
                        rts_replace(ctx, job->installer.folder, "\\", "/"), "rocm-torch-select");
    if (file.n && file.at[0].value)
        file.at[0].value =
            rts_replace(ctx, file.at[0].value, rts_path_name(ctx, job->installer.folder), "rocm-torch-select");
    rts_files_write(ctx, &file);
    return true;
}

/* It is `uv pip install --no-deps`, after which all else goes. */
bool rts_serve_pip_sync(rts_job *job, const rts_arguments *arguments)
{
    rts_ctx *ctx = job->ctx;
    rts_arguments install =
                      rts_options_among(ctx, arguments, "allow-empty-requirements no-allow-empty-requirements", false),
                  files = with_files(ctx, arguments, "");
    for (size_t i = 0; i < files.n; i++)
        RTS_PUSH(ctx, install, files.at[i]);
    rts_arguments_add(ctx, &install, "no-deps", NULL);
    if (!files.n || (!rts_is_from_guard(job) && !rts_front_has_gpu(job)) || !rts_job_restate(job, &install))
        return false;
    /* The set's own run does need dependencies. */
    job->request->arguments.n--;
    if (!rts_job_open_installer(job) || !job->installer.target || !rts_job_take_python(job, job->installer.target) ||
        !rts_front_adopt_guard(job) || !rts_front_has_gpu(job))
        return run_on_copies(job, "pip sync", arguments);
    rts_detect_packages(ctx, job->machine);
    rts_decision decision = {0};
    rts_attempt earlier = rts_attempt_begin(ctx);
    bool needs_us = (!rts_job_belongs_to_nvidia(job) || rts_installed_roots(ctx, job->machine).n) &&
                    rts_job_decide(job, &decision) && decision.needs_us;
    rts_attempt attempt = rts_attempt_end(ctx, earlier);
    if (!needs_us && !attempt.status)
        return run_on_copies(job, "pip sync", arguments);
    if (attempt.status) {
        rts_attempt_adopt(ctx, &attempt);
        return true;
    }
    const char *settings = rts_read_small(ctx, rts_path(ctx, job->machine->interpreter->prefix, "pyvenv.cfg"));
    /* As in uv, an environment that has pip from the start keeps it. */
    bool keeps_seeds = !rts_str_has(rts_s(settings), "\nuv = ") || rts_str_has(rts_s(settings), "seed = true");
    for (size_t i = 0; i < job->machine->packages.n; i++) {
        const char *name = job->machine->packages.at[i]->wheel->name;
        if (!rts_survey_release(decision.survey, name) &&
            !(keeps_seeds && rts_word_in_list(rts_s(name), "pip setuptools wheel uv")))
            RTS_PUSH(ctx, job->strays, name);
    }
    rts_job_install(job);
    return true;
}
