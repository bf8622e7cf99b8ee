/* uv run and uvx. A project is synced first. What uv would put into a temporary environment (a script's dependencies,
 * --with, a tool) goes into one in our cache, if it needs a set. uv then runs the command there, with nothing to do. */
#include "api/commands/uv_commands.h"
#include "core/base/limits.h"
#include "core/base/url.h"
#include "core/model/package.h"
#include "environment/guard.h"
#include "resolver/net/cache.h"

#include <time.h>

#define WITH_OPTIONS "with with-requirements with-editable "
/* In `uv run`, the letter m, which is "marker" to our parser, stands for --module. */
#define RUN_OPTIONS                                                                                                    \
    WITH_OPTIONS "env-file no-env-file module marker script gui-script no-project no-sync exact inexact isolated "
#define LAUNCH_OPTIONS RTS_UV_PLACE_OPTIONS "env-file no-env-file module marker quiet verbose color"
#define BASE_FILE "_rocm_torch_select_base.pth"

enum { DAY = 24 * 60 * 60 };

/* The command may run for days, and its standard output is its own. */
static void say_now(rts_job *job)
{
    rts_ctx *ctx = job->ctx;
    if (rts_eq(ctx->options.format, "json") || ctx->options.quiet)
        return;
    for (size_t i = 0; i < ctx->findings.n; i++) {
        const rts_finding *each = ctx->findings.at[i];
        rts_log(ctx, "%s: %s [%s]", each->severity == RTS_NOTE ? "note" : "warning", each->message, each->code);
        if (each->hint)
            rts_log(ctx, "hint: %s", each->hint);
    }
    ctx->findings.n = job->result->actions.n = 0;
    job->result->plan = NULL;
}

static bool launch(rts_job *job, rts_process *child, const rts_strings *command)
{
    for (size_t i = 0; i < command->n; i++)
        RTS_PUSH(job->ctx, child->arguments, command->at[i]);
    if (job->request->only_surveys)
        return true;
    say_now(job);
    rts_note_program_tried(job->ctx, child);
    rts_front_run(job, child, true);
    return true;
}

static bool launch_in(rts_job *job, const rts_arguments *arguments, const char *prefix, const char *also_on_path,
                      const rts_strings *command)
{
    rts_ctx *ctx = job->ctx;
    rts_arguments options = rts_options_among(ctx, arguments, LAUNCH_OPTIONS, true);
    rts_arguments_add(ctx, &options, "python", prefix);
    rts_process child = rts_job_uv(job, "run --no-project", &options);
    if (also_on_path)
        RTS_PUSH(ctx, child.environment,
                 rts_fmt(ctx, "PATH=%s%s%s", also_on_path, RTS_ON_WINDOWS ? ";" : ":", rts_env(ctx, "PATH")));
    return launch(job, &child, command);
}

static const char *folder_for(rts_job *job, const rts_arguments *install, const char *python)
{
    rts_ctx *ctx = job->ctx;
    rts_arguments key = {0};
    rts_arguments_add(ctx, &key, "python", python);
    if (job->earlier_root)
        rts_arguments_add(ctx, &key, NULL, job->earlier_root->version->text);
    for (size_t i = 0; i < install->n; i++) {
        const rts_argument *each = &install->at[i];
        const char *path =
            each->value && !rts_argument_is(each, "project") ? rts_uv_path(ctx, install, each->value) : NULL;
        RTS_PUSH(ctx, key, *each);
        if (path && rts_exists(ctx, path))
            rts_arguments_add(ctx, &key, NULL, path);
    }
    return rts_cache_folder(ctx)
               ? rts_path(ctx, rts_cache_folder(ctx), rts_fmt(ctx, "environments/%s", rts_job_key(job, &key)))
               : NULL;
}

/* Whether a script or a requirements file leads to other files or folders, whose changes we would not see. */
static bool names_local_input(rts_ctx *ctx, const char *path)
{
    rts_str rest, line;
    if (rts_read_file(ctx, path, RTS_MAX_INPUT, &rest))
        return true;
    bool is_script = rts_glob("*.py", path), found = false;
    while (!found && rts_str_line(&rest, &line)) {
        line = rts_str_trim(line);
        if (is_script ? rts_str_eat(&line, "#") : line.n && *line.at != '#')
            found = rts_str_has(line, "file:") || rts_str_has(line, "path") ||
                    (!is_script &&
                     (*line.at == '-' || *line.at == '.' || (rts_str_has(line, "/") && !rts_str_has(line, "://"))));
    }
    return found;
}

/* The files that `install` names may have changed since `mark` was written. */
static bool is_newer_than_inputs(rts_ctx *ctx, const rts_arguments *install, const char *mark, int64_t most_age)
{
    rts_stat made, input;
    if (rts_os_stat(ctx, mark, &made) || (most_age && time(NULL) - made.modified > most_age) ||
        rts_arguments_find(
            install, "refresh refresh-package upgrade upgrade-package reinstall reinstall-package no-cache editable"))
        return false;
    for (size_t i = 0; i < install->n; i++) {
        const rts_argument *each = &install->at[i];
        if (!each->value || (each->name && !rts_argument_is(each, "requirement constraint overrides")))
            continue;
        const char *path = rts_uv_path(ctx, install, each->value);
        if (each->name
                ? rts_os_stat(ctx, path, &input) || input.modified_ns > made.modified_ns || names_local_input(ctx, path)
                : strstr(each->value, "file:") || *each->value == '.' ||
                      (strpbrk(each->value, "/\\") && !strstr(each->value, "://")))
            return false;
    }
    return true;
}

/* An environment with `uv pip install INSTALL` done, which also sees the packages of `base`, a site-packages or NULL.
 * NULL if that needs no set, or after failing. */
static const char *environment_with(rts_job *job, rts_arguments install, const char *python, const char *base)
{
    rts_ctx *ctx = job->ctx;
    const char *folder = folder_for(job, &install, rts_fmt(ctx, "%s %s", python, base ? base : ""));
    if (!folder)
        return NULL;
    const char *filled = rts_path(ctx, folder, "filled"), *needless = rts_fmt(ctx, "%s.needless", folder);
    if (is_newer_than_inputs(ctx, &install, filled, 0))
        return folder;
    rts_decision decision = {0};
    rts_attempt earlier = rts_attempt_begin(ctx);
    bool needs_set = rts_exists(ctx, filled) ||
                     (!is_newer_than_inputs(ctx, &install, needless, DAY) && rts_job_take_python(job, python) &&
                      rts_job_choose_for(job, &install, &decision) && decision.needs_us);
    rts_attempt attempt = rts_attempt_end(ctx, earlier);
    if (attempt.status || job->request->only_surveys) {
        rts_attempt_adopt(ctx, &attempt);
        return needs_set ? folder : NULL;
    }
    rts_make_folders(ctx, rts_path_parent(ctx, folder), true);
    if (!needs_set) {
        if (decision.survey && !decision.survey->status)
            rts_write_file(ctx, needless, rts_s(""));
        return NULL;
    }
    rts_arguments options = rts_options_among(ctx, &install, RTS_UV_PLACE_OPTIONS, true);
    rts_arguments_add(ctx, &options, "python", python);
    rts_arguments_add(ctx, &options, NULL, folder);
    rts_process make = rts_job_uv(job, "venv --quiet --no-project --allow-existing", &options);
    if (!rts_job_uv_run(job, &make) || !rts_job_take_python(job, folder))
        return NULL;
    /* The base's packages must not count as installed here. */
    const char *link = rts_path(ctx, rts_site_packages(ctx, job->machine->interpreter), BASE_FILE);
    if (!rts_os_remove(ctx, link) && !rts_job_take_python(job, folder))
        return NULL;
    rts_arguments_add(ctx, &install, "python", folder);
    if (!rts_job_restate(job, &install) || !rts_job_install(job))
        return NULL;
    rts_facts files = {0};
    rts_buf quoted = {.ctx = ctx};
    rts_put_json_string(&quoted, base ? base : "");
    rts_facts_set(ctx, &files, link, base ? rts_fmt(ctx, "import site; site.addsitedir(%s)\n", quoted.at) : NULL, NULL);
    rts_facts_set(ctx, &files, filled, rts_fmt(ctx, "%llu", (unsigned long long)rts_os_milliseconds()), NULL);
    return rts_files_write(ctx, &files) ? folder : NULL;
}

static rts_strings command_in(rts_ctx *ctx, const rts_arguments *arguments)
{
    rts_strings command = {0};
    for (size_t i = 0; i < arguments->n; i++)
        if (!arguments->at[i].name)
            RTS_PUSH(ctx, command, arguments->at[i].value);
    return command;
}

static rts_strings after_python(rts_ctx *ctx, const char *program, const rts_strings *command)
{
    rts_strings words = rts_split(ctx, "python", " ");
    for (size_t i = 0; i < command->n; i++)
        RTS_PUSH(ctx, words, i ? command->at[i] : program);
    return words;
}

static bool is_script(rts_ctx *ctx, const rts_arguments *arguments, const char *word)
{
    bool is_said = rts_arguments_find(arguments, "script gui-script");
    for (size_t i = 0; i < arguments->n; i++)
        is_said |= arguments->at[i].name && rts_eq(arguments->at[i].typed.at[0], "-s");
    rts_str text;
    if (!(is_said || rts_glob("*.py", word) || rts_glob("*.pyw", word) || strchr(word, '/')) ||
        rts_read_file(ctx, rts_uv_path(ctx, arguments, word), RTS_MAX_INPUT, &text) ||
        !rts_str_has(text, "# /// script"))
        return false;
    /* A program may name `uv run --script` as its interpreter. */
    return is_said || rts_glob("*.py*", rts_path_name(ctx, word)) || rts_str_has(rts_str_cut(&text, '\n'), "uv run");
}

/* `words` start the script, whose metadata is in `path`. */
static bool run_script(rts_job *job, const rts_arguments *arguments, const char *path, rts_strings words)
{
    rts_ctx *ctx = job->ctx;
    const char *prefix = NULL;
    rts_arguments options = rts_options_among(ctx, arguments, RTS_UV_RESOLVER_OPTIONS, true), with = {0};
    if (!rts_is_served(job))
        return false;
    rts_add_tool_requirements(ctx, arguments, NULL, &with);
    if (!with.n && rts_exists(ctx, rts_fmt(ctx, "%s.lock", path))) {
        options = rts_options_among(ctx, arguments, RTS_UV_RESOLVER_OPTIONS "python locked frozen", true);
        rts_arguments_add(ctx, &options, "script", path);
        return rts_job_sync(job, &options, true, &prefix) && !ctx->status &&
               launch_in(job, arguments, prefix, NULL, &words);
    }
    rts_str text = {"", 0};
    rts_read_file(ctx, path, RTS_MAX_INPUT, &text);
    const char *request = NULL;
    if (rts_str_seek(&text, "# /// script") && rts_str_seek(&text, "# requires-python") &&
        rts_str_take_until(&text, "\"'").n) {
        text = rts_str_skip(text, 1);
        request = rts_dup(ctx, rts_str_take_until(&text, "\"'"));
    }
    rts_add_tool_requirements(ctx, arguments, NULL, &options);
    rts_arguments_add(ctx, &options, "project", rts_path_parent(ctx, path));
    /* uv reads a script's requirements only from a file that ends in .py. */
    if (!rts_glob("*.py", path)) {
        const char *copy = rts_fmt(ctx, "%s.py", folder_for(job, &options, path));
        rts_make_folders(ctx, rts_path_parent(ctx, copy), true);
        rts_os_remove(ctx, copy);
        path = rts_os_copy(ctx, path, copy) ? path : copy;
    }
    rts_arguments_add(ctx, &options, "requirement", path);
    return rts_job_find_uv_python(job, arguments, "--no-project --system", request) &&
           (prefix = environment_with(job, options, job->python, NULL)) &&
           launch_in(job, arguments, prefix, NULL, &words);
}

/* `uv run ARGUMENTS`, less the sync if that is done. */
static rts_process uv_run(rts_job *job, const rts_arguments *arguments, bool is_synced, const char *withheld)
{
    rts_arguments options = rts_options_among(job->ctx, arguments,
                                              rts_fmt(job->ctx, "%s %s", withheld, is_synced ? "isolated" : ""), false);
    return rts_job_uv(job, is_synced ? "run --no-sync" : "run", &options);
}

static bool run_with(rts_job *job, const rts_arguments *arguments, bool is_synced, rts_strings command)
{
    rts_ctx *ctx = job->ctx;
    rts_arguments install = rts_options_among(ctx, arguments, RTS_UV_RESOLVER_OPTIONS "project", true);
    rts_add_tool_requirements(ctx, arguments, NULL, &install);
    rts_process ask = uv_run(job, arguments, is_synced, WITH_OPTIONS "module marker script gui-script");
    rts_process_add_words(ctx, &ask, "python -c");
    RTS_PUSH(ctx, ask.arguments,
             "import json, sys, sysconfig as s; print(json.dumps({'python': sys._base_executable, **s.get_paths()}))");
    const char *said = rts_job_uv_says(job, &ask);
    const rts_json *base = rts_json_parse(ctx, rts_str_last(rts_s(said), "\n"), &(rts_json_outcome){0});
    if (!base)
        return false;
    const char *scripts = rts_json_str(base, "scripts"), *site = rts_json_str(base, "purelib");
    /* A torch that shadows the project's should be the same build. */
    if (is_synced && rts_job_take_python(job, rts_path_parent(ctx, scripts)))
        job->earlier_root = rts_guard_read(ctx, job->machine->interpreter).root;
    const char *prefix =
        environment_with(job, install, rts_json_str(base, "python"), rts_is_folder(ctx, site) ? site : NULL);
    if (!prefix)
        return false;
    /* A command of the base names the base's Python, which does not see the further packages. */
    const char *name = rts_fmt(ctx, RTS_ON_WINDOWS ? "%s.exe" : "%s", command.at[0]),
               *theirs = rts_path(ctx, scripts, name);
    rts_str head = rts_s(rts_read_small(ctx, theirs));
    if (rts_str_has(head, "#!") && rts_str_has(head, "import sys") && !rts_arguments_find(arguments, "module marker") &&
        !rts_exists(ctx, rts_path(ctx, rts_path(ctx, prefix, rts_path_name(ctx, scripts)), name)))
        command = after_python(ctx, theirs, &command);
    return launch_in(job, arguments, prefix, scripts, &command);
}

/* uv gives a script on standard input to `python -c`. Only its metadata is saved. */
static bool run_input(rts_job *job, const rts_arguments *arguments, const rts_strings *command)
{
    rts_ctx *ctx = job->ctx;
    const char *text = rts_text_read(ctx, "-", "script"), *block = text ? strstr(text, "# /// script") : NULL;
    if (!text)
        return true;
    rts_arguments restated = rts_options_among(ctx, arguments, "script", false);
    rts_arguments_add(ctx, &restated, NULL, "python");
    rts_arguments_add(ctx, &restated, NULL, "-c");
    for (size_t i = 0; i < command->n; i++)
        rts_arguments_add(ctx, &restated, NULL, i ? command->at[i] : text);
    rts_strings words = command_in(ctx, &restated);
    rts_process plain = uv_run(job, &restated, false, "");
    if (!block)
        return rts_serve_run(job, &restated) || ctx->status || launch(job, &plain, &words);
    const char *metadata = rts_fmt(ctx, "%s\n# ///\n",
                                   rts_dup(ctx, rts_str_head(rts_s(block), rts_str_find(rts_s(block), "\n# ///")))),
               *path = rts_fmt(ctx, "%s.py", folder_for(job, &(rts_arguments){0}, metadata));
    rts_make_folders(ctx, rts_path_parent(ctx, path), true);
    if (!rts_exists(ctx, path))
        rts_write_file(ctx, path, rts_s(metadata));
    if (run_script(job, arguments, path, words) || ctx->status)
        return true;
    rts_process_add_words(ctx, &plain, "--no-project --isolated --with-requirements");
    RTS_PUSH(ctx, plain.arguments, path);
    if (job->python)
        RTS_PUSH(ctx, plain.environment, rts_fmt(ctx, "UV_PYTHON=%s", job->python));
    return launch(job, &plain, &words);
}

bool rts_serve_run(rts_job *job, const rts_arguments *arguments)
{
    rts_ctx *ctx = job->ctx;
    rts_strings command = command_in(ctx, arguments);
    if (!command.n)
        return false;
    if (is_script(ctx, arguments, command.at[0]))
        return run_script(job, arguments, rts_uv_path(ctx, arguments, command.at[0]),
                          after_python(ctx, command.at[0], &command));
    if (rts_url_is_remote(command.at[0]) && rts_is_served(job))
        rts_log(ctx, "warning: a script from a URL gets no set, and may get CUDA's torch; save it, and run the file "
                     "[non-rocm-torch]");
    if (rts_eq(command.at[0], "-") && rts_cache_folder(ctx) && rts_is_served(job))
        return run_input(job, arguments, &command);
    rts_arguments all = rts_options_among(ctx, arguments, RUN_OPTIONS, false), options = {0};
    for (size_t i = 0; i < all.n; i++)
        if (!rts_eq(all.at[i].typed.at[0], "-s"))
            RTS_PUSH(ctx, options, all.at[i]);
    if (!rts_arguments_find(arguments, "exact"))
        rts_arguments_add(ctx, &options, "inexact", NULL);
    const char *prefix, *project = rts_uv_project_folder(ctx, arguments);
    bool syncs = project && !rts_has_flag(ctx, arguments, "no-sync", "UV_NO_SYNC") &&
                 !rts_has_flag(ctx, arguments, "no-project", "UV_NO_PROJECT");
    rts_install_request *request = job->request =
        memcpy(RTS_NEW(ctx, rts_install_request), job->request, sizeof *request);
    if (syncs && rts_has_flag(ctx, arguments, "isolated", "UV_ISOLATED") &&
        (prefix = folder_for(job, &options, project))) {
        RTS_LIST_COPY(ctx, request->environment, request->environment);
        RTS_PUSH(ctx, request->environment, rts_fmt(ctx, "UV_PROJECT_ENVIRONMENT=%s", prefix));
        RTS_PUSH(ctx, request->environment, "UV_ISOLATED");
        rts_arguments_add(ctx, &options, "no-active", NULL);
    }
    bool is_synced = syncs && rts_job_sync(job, &options, !rts_arguments_find(arguments, "exact"), &prefix);
    if (ctx->status || (rts_arguments_find(arguments, WITH_OPTIONS) && rts_is_served(job) &&
                        run_with(job, arguments, is_synced, command)))
        return true;
    rts_process child = uv_run(job, arguments, true, "no-sync");
    if (!is_synced || ctx->status || !rts_arguments_find(arguments, WITH_OPTIONS) || job->request->only_surveys ||
        rts_is_from_guard(job) || rts_has_flag(ctx, arguments, "isolated", "UV_ISOLATED"))
        return is_synced && !ctx->status && launch(job, &child, &command);
    /* The guard does not set the set's variables in uv's overlay, so our `run` does. */
    job->arguments = child.arguments;
    for (size_t i = 0; i < command.n; i++)
        RTS_PUSH(ctx, job->arguments, command.at[i]);
    say_now(job);
    if (rts_job_take_python(job, prefix))
        rts_run_command(job);
    return true;
}

bool rts_serve_tool_run(rts_job *job, const rts_arguments *arguments)
{
    rts_ctx *ctx = job->ctx;
    rts_strings command = command_in(ctx, arguments);
    if (!command.n || rts_arguments_find(arguments, "python-platform") || !rts_is_served(job))
        return false;
    const rts_argument *from = rts_arguments_find(arguments, "from");
    const char *word = command.at[0], *prefix;
    rts_str rest = rts_s(word);
    command.at[0] = from ? word : rts_dup(ctx, rts_name_take(&rest));
    bool is_python = !from && rts_eq(command.at[0], "python");
    /* uv takes an installed tool as it is. */
    rts_process where = rts_job_uv(job, "tool dir --color never", &(rts_arguments){0});
    const char *tools =
        from || rest.n || rts_arguments_find(arguments, WITH_OPTIONS "isolated") ? NULL : rts_job_uv_says(job, &where);
    if ((tools && rts_exists(ctx, rts_path(ctx, tools, rts_name_normalise(ctx, rts_s(word))))) ||
        (is_python && !rts_arguments_find(arguments, WITH_OPTIONS)) || !*command.at[0] || !rts_cache_folder(ctx))
        return false;
    rts_arguments install = rts_options_among(ctx, arguments, RTS_UV_RESOLVER_OPTIONS, true);
    rts_add_tool_requirements(ctx, arguments, from ? from->value : is_python ? NULL : word, &install);
    if (rts_ends(from ? from->value : word, "@latest"))
        rts_arguments_add(ctx, &install, "upgrade", NULL);
    /* A tool ignores the settings of a project around it. */
    rts_make_folders(ctx, rts_cache_folder(ctx), true);
    rts_arguments_add(ctx, &install, "project", rts_cache_folder(ctx));
    return rts_job_find_uv_python(job, arguments, "--no-project --system",
                                  is_python && rts_str_eat(&rest, "@") ? rest.at : NULL) &&
           (prefix = environment_with(job, install, job->python, NULL)) &&
           launch_in(job, arguments, prefix, NULL, &command);
}
