/* --venv with no environment there: chooses its Python, and makes it. */
#include "environment/venv.h"
#include "api/commands/pipeline.h"
#include "core/base/text.h"
#include "plugins/pip/pip_config.h"
#include "plugins/pip/pyproject_file.h"
#include "plugins/uv/uv.h"

static void add_project_limit(rts_ctx *ctx, const char *path, rts_strings *limits)
{
    const char *limit =
        rts_is_project_file(path) && rts_exists(ctx, path) ? rts_project_lines_of(ctx, path, NULL).python : NULL;
    if (limit)
        RTS_PUSH(ctx, *limits, limit);
}

/* The requires-python of the projects that the command names. */
static rts_strings python_limits(const rts_job *job)
{
    rts_ctx *ctx = job->ctx;
    const rts_application *application = &job->request->application;
    rts_strings limits = {0};
    for (size_t i = 0; i < application->command.entries.n; i++)
        if (application->command.entries.at[i].file)
            add_project_limit(ctx, application->command.entries.at[i].file->path, &limits);
    for (size_t i = 0; i < application->lines.n; i++)
        if (application->lines.at[i].folder)
            add_project_limit(ctx, rts_path(ctx, application->lines.at[i].folder, "pyproject.toml"), &limits);
    return limits;
}

/* The first version in the folder's .python-version, or NULL. */
static const char *pinned_version(rts_ctx *ctx)
{
    const char *text = rts_read_small(ctx, ".python-version");
    for (rts_str rest = rts_s(text ? rts_text_decode(ctx, rts_s(text)) : NULL), line; rts_str_line(&rest, &line);) {
        line = rts_str_trim(line);
        if (rts_str_eat(&line, "cpython-") || rts_str_eat(&line, "cpython@"))
            line = rts_str_cut(&line, '-');
        if (rts_python_parse(line, &(rts_python){0}))
            return rts_dup(ctx, line);
    }
    return NULL;
}

static bool find_named_base(rts_ctx *ctx, const char *given, rts_base_pythons *bases)
{
    rts_machine *asked = rts_machine_new(ctx);
    if (!rts_detect_python(ctx, asked, given, true))
        return false;
    rts_base_python base = {asked->python, asked->interpreter ? asked->interpreter->executable : NULL};
    rts_base_pythons all = base.program ? (rts_base_pythons){0} : rts_find_base_pythons(ctx, true);
    for (size_t i = 0; i < all.n; i++)
        if (rts_eq(rts_python_name(ctx, &all.at[i].version), rts_python_name(ctx, &asked->python)) &&
            (asked->python.micro < 0 || asked->python.micro == all.at[i].version.micro))
            base = all.at[i];
    RTS_PUSH(ctx, *bases, base);
    return base.program || !ctx->options.offline ||
           rts_fail(ctx, RTS_EXIT_USAGE, "no-python", "install it, or drop --offline so that uv can fetch it",
                    "Python %s is not installed", given);
}

static bool find_bases(rts_job *job, rts_base_pythons *bases)
{
    rts_ctx *ctx = job->ctx;
    const char *given = ctx->options.python ? ctx->options.python : pinned_version(ctx);
    if (given)
        return find_named_base(ctx, given, bases);
    rts_base_pythons all = rts_find_base_pythons(ctx, ctx->options.offline);
    rts_strings limits = python_limits(job);
    for (size_t i = 0; i < all.n; i++)
        if (rts_python_satisfies(ctx, &all.at[i].version, limits.n ? rts_join(ctx, &limits, ",") : NULL))
            RTS_PUSH(ctx, *bases, all.at[i]);
    return bases->n ||
           rts_fail(ctx, RTS_EXIT_USAGE, "no-python", "install Python or uv, or name an interpreter with --python",
                    "no Python%s%s was found to make the environment with", limits.n ? " " : "",
                    rts_join(ctx, &limits, ","));
}

static const char *name_of(rts_ctx *ctx, const rts_base_python *base)
{
    return base->program ? base->program : rts_python_name(ctx, &base->version);
}

/* pip takes a minute over a large application, for each Python. uv gives the same answer if it has the same indexes. */
static bool may_ask_uv(const rts_job *job)
{
    rts_ctx *ctx = job->ctx;
    rts_pip_config pip = rts_pip_config_read(ctx, NULL);
    for (size_t i = 0; i < pip.n; i++)
        if (rts_word_in_list(
                rts_s(pip.at[i].name),
                "index-url extra-index-url find-links no-index constraint proxy cert client-cert trusted-host"))
            return false;
    for (size_t i = 0; i < job->request->arguments.n; i++)
        if (job->request->arguments.at[i].name &&
            !rts_argument_is(&job->request->arguments.at[i], "requirement editable"))
            return false;
    return !ctx->options.installer && rts_find_uv(ctx, NULL);
}

/* How many of the application's pinned releases would have to be built on that Python; -1 if it cannot be had there. */
static int count_builds(const rts_job *job, const rts_base_python *base)
{
    rts_ctx *ctx = job->ctx;
    rts_machine machine = *job->machine;
    rts_install_request request = *job->request;
    request.only_surveys = request.ignores_installed = true;
    request.in_front = false;
    request.program.n = 0;
    if (request.kind == &rts_pip && may_ask_uv(job)) {
        request.kind = &rts_uv;
        request.subcommand = rts_split(ctx, rts_uv.install, " ");
    }
    if (request.application.lines.n)
        rts_log(ctx, "trying Python %s for the new environment", rts_python_name(ctx, &base->version));
    rts_job probe = {ctx,
                     RTS_NEW(ctx, rts_result),
                     .requirements = job->requirements,
                     .python = name_of(ctx, base),
                     .machine = &machine,
                     .backend = job->backend,
                     .has_gpus = true,
                     .request = &request};
    rts_decision decision = {0};
    rts_attempt earlier = rts_attempt_begin(ctx);
    bool decided = rts_job_python(&probe, RTS_PYTHON_VERSION) && rts_job_decide(&probe, &decision);
    rts_job_close(&probe);
    rts_exit status = rts_attempt_end(ctx, earlier).status;
    int builds = 0;
    for (size_t i = 0; decided && decision.survey && i < decision.needs.n; i++) {
        const rts_chosen_release *release = rts_survey_release(decision.survey, decision.needs.at[i].requirement->name);
        builds += release && release->is_source && rts_specifier_pin(&decision.needs.at[i].requirement->spec);
    }
    /* While an index cannot be read, no Python is passed over. */
    return status == RTS_EXIT_NO_SET || status == RTS_EXIT_INSTALL ? -1 : builds;
}

/* With no set for any of them it is the newest, and the command itself says why. */
static const rts_base_python *best_base(const rts_job *job, const rts_base_pythons *bases)
{
    size_t best = 0;
    int fewest = -1;
    for (size_t i = 0; job->has_gpus && bases->n > 1 && i < bases->n && fewest &&
                       (fewest < 0 || bases->at[i].program) && !rts_cancelled(job->ctx);
         i++) {
        int builds = count_builds(job, &bases->at[i]);
        if (builds >= 0 && (fewest < 0 || builds < fewest))
            best = i, fewest = builds;
    }
    return &bases->at[best];
}

static bool check_is_free(rts_ctx *ctx, const char *folder)
{
    rts_strings names = {0};
    bool is_free = !rts_exists(ctx, folder) ||
                   (!rts_os_list(ctx, folder, &names) &&
                    (!names.n || rts_exists(ctx, rts_path(ctx, folder, RTS_STATE_FOLDER "/" RTS_NEW_VENV_MARK)) ||
                     (names.n == 1 && rts_eq(names.at[0], RTS_STATE_FOLDER))));
    return is_free || rts_python_in_folder(ctx, folder) ||
           rts_fail(ctx, RTS_EXIT_USAGE, "no-python", "remove it, or name another folder with --venv",
                    rts_strings_has(&names, "pyvenv.cfg") ? "the Python of the environment %s is gone"
                                                          : "%s is there already, and is not an environment",
                    folder);
}

/* The lock is held from before the environment is made, so nobody else can have filled one that we remove. */
static bool make(rts_job *job, const char *folder, const rts_base_python *base)
{
    rts_ctx *ctx = job->ctx;
    job->keeps_venv_folder = rts_exists(ctx, folder) && !rts_exists(ctx, rts_path(ctx, folder, RTS_STATE_FOLDER));
    if (!rts_environment_lock_folder(&job->environment, folder))
        return false;
    const char *mark = rts_path(ctx, job->environment.state, RTS_NEW_VENV_MARK),
               *python = rts_python_name(ctx, &base->version);
    job->python = folder;
    if (rts_python_in_folder(ctx, folder) && !rts_exists(ctx, mark))
        return true;
    /* One that a killed run began may have been used since, so it is completed, and never removed. */
    job->made_venv = rts_python_in_folder(ctx, folder) ? NULL : folder;
    rts_write_file(ctx, mark, rts_s(""));
    rts_log(ctx, "making %s with Python %s", folder, python);
    if (!rts_venv_make(ctx, folder, base, job->in_front ? job->request->kind->name : ctx->options.installer))
        return false;
    if (!job->in_front)
        RTS_PUSH(ctx, job->result->actions, rts_fmt(ctx, "Made the environment %s, with Python %s.", folder, python));
    return true;
}

bool rts_job_prepare_venv(rts_job *job)
{
    rts_ctx *ctx = job->ctx;
    const char *folder = ctx->options.venv;
    rts_base_pythons bases = {0};
    if (!folder)
        return true;
    if (!check_is_free(ctx, folder) || (!job->in_front && !rts_job_gpus(job)) || !rts_job_request(job) ||
        !find_bases(job, &bases))
        return false;
    rts_install_request *request = job->request;
    const rts_base_python *base = best_base(job, &bases);
    if (rts_cancelled(ctx))
        return false;
    request->only_surveys |= rts_arguments_find(&request->arguments, "dry-run") != NULL;
    if (request->only_surveys) {
        job->python = name_of(ctx, base);
        request->ignores_installed = true;
        RTS_PUSH(ctx, job->result->actions,
                 rts_fmt(ctx, "Would make the environment %s, with Python %s.", folder,
                         rts_python_name(ctx, &base->version)));
    } else if (!make(job, folder, base)) {
        return false;
    }
    /* Debian's Python may have no pip to give it. */
    if (!job->in_front && !ctx->options.installer && rts_job_python(job, RTS_PYTHON_VERSION) &&
        rts_job_installer_obstacle(job)) {
        request->kind = &rts_uv;
        request->subcommand = rts_split(ctx, rts_uv.install, " ");
    }
    return !ctx->status;
}
