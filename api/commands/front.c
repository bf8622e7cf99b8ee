/* pip and uv: the user's own command, with the set if what it installs needs one. */
#include "api/commands/front.h"
#include "environment/guard.h"
#include "plugins/pip/pip.h"
#include "plugins/uv/uv.h"

/* The request's program with the user's words, which nothing of ours is to take for a new command. */
static void pass_on(rts_job *job, bool may_install)
{
    rts_ctx *ctx = job->ctx;
    const rts_install_request *request = job->request;
    rts_process child = {0};
    RTS_LIST_COPY(ctx, child.arguments, request->program);
    RTS_LIST_COPY(ctx, child.environment, request->environment);
    if (request->is_module)
        rts_process_add_words(ctx, &child, "-m pip");
    for (size_t i = 0; i < job->arguments.n; i++)
        RTS_PUSH(ctx, child.arguments, job->arguments.at[i]);
    if (job->is_hooked && request->kind == &rts_pip)
        RTS_PUSH(ctx, child.environment, RTS_SESSION_VARIABLE "=none");
    rts_note_program_tried(ctx, &child);
    if (request->only_surveys && !rts_arguments_find(&request->arguments, "dry-run")) {
        rts_log(ctx, "the command needs no GPU package, and would run unchanged");
        return;
    }
    rts_strings before = may_install ? rts_roots_nearby(job) : (rts_strings){0};
    /* Only what was spooled from a pipe has been read, and the pipe is empty now. */
    if (request->application.command.entries.n && rts_job_open_installer(job) &&
        request->kind->run(&job->installer, NULL))
        ctx->status = (rts_exit)job->installer.status;
    else if (!ctx->status)
        rts_front_run(job, &child, !may_install);
    if (may_install && !ctx->status)
        rts_warn_of_arrivals(job, &before);
}

/* The first such program on PATH that is not a wrapper which has brought these words to us. */
static const char *next_on_path(rts_job *job, const char *name)
{
    rts_ctx *ctx = job->ctx;
    rts_strings tried = rts_programs_tried(ctx, &job->arguments), folders = rts_path_folders(ctx);
    for (size_t i = 0; i < folders.n; i++) {
        const char *path = rts_path(ctx, folders.at[i], rts_fmt(ctx, RTS_ON_WINDOWS ? "%s.exe" : "%s", name));
        if (rts_os_is_program(ctx, path) && !rts_strings_has(&tried, path) && !rts_is_uv_shim(ctx, path))
            return path;
    }
    return NULL;
}

static const char *target_of(const rts_job *job) { return job->python ? job->python : job->ctx->options.python; }

static bool use_python_module(rts_job *job)
{
    rts_ctx *ctx = job->ctx;
    job->machine = job->machine ? job->machine : rts_machine_new(ctx);
    if (!rts_job_python(job, RTS_PYTHON_REAL))
        return false;
    const rts_interpreter *python = job->machine->interpreter;
    job->request->is_module = true;
    RTS_PUSH(ctx, job->request->program, python->executable);
    if (python->is_embedded)
        RTS_PUSH(ctx, job->request->program, "-s");
    const char *bundled = python->has_pip ? NULL : rts_bundled_pip(ctx, python);
    if (bundled && (job->is_hooked || job->request->ignores_installed))
        RTS_PUSH(ctx, job->request->environment, rts_python_path_with(ctx, bundled));
    return true;
}

/* An embedded Python ignores PYTHONPATH, by which our hook gets into a pip on PATH. */
static const char *embedded_python_of(rts_ctx *ctx, const char *pip)
{
    const char *folder = rts_path_parent(ctx, rts_path_parent(ctx, pip));
    rts_strings names = {0};
    if (RTS_ON_WINDOWS)
        rts_os_list(ctx, folder, &names);
    for (size_t i = 0; i < names.n; i++)
        if (rts_glob("python*._pth", names.at[i]))
            return folder;
    return NULL;
}

/* The one on PATH, unless our own options name a Python. */
static bool find_program(rts_job *job, const char *name)
{
    rts_ctx *ctx = job->ctx;
    rts_install_request *request = job->request;
    const char *target = target_of(job),
               *program = request->kind == &rts_pip && target ? NULL : next_on_path(job, name);
    if (request->program.n)
        return true;
    if (request->kind == &rts_pip && (!program || (job->python = embedded_python_of(ctx, program))))
        return use_python_module(job);
    if (!program)
        return rts_fail(ctx, RTS_EXIT_USAGE, "no-installer", "install uv, or use `rocm-torch-select pip`",
                        "uv is not on PATH");
    RTS_PUSH(ctx, request->program, program);
    if (target)
        RTS_PUSH(ctx, request->environment, rts_fmt(ctx, "UV_PYTHON=%s", target));
    if (target && rts_exists(ctx, rts_path(ctx, target, "pyvenv.cfg")))
        RTS_PUSH(ctx, request->environment, rts_fmt(ctx, "UV_PROJECT_ENVIRONMENT=%s", rts_os_absolute(ctx, target)));
    return true;
}

/* Gives the job the Python that the installer has named. False if it has named none, or after failing. */
static bool adopt_target(rts_job *job)
{
    const char *target = job->request->ignores_installed ? job->python : job->installer.target;
    job->machine = job->machine ? job->machine : rts_machine_new(job->ctx);
    if (!target)
        return false;
    if (job->machine->interpreter && !rts_eq(job->machine->interpreter->executable, target))
        job->machine->interpreter = NULL;
    job->python = target;
    return rts_job_python(job, RTS_PYTHON_REAL);
}

/* False if the command is to run as typed, or after failing. pip is started only once its words are settled, and those
 * must stay as typed on a machine without an AMD GPU. uv can be asked first. */
static bool prepare_install(rts_job *job, size_t subcommand_end)
{
    bool is_uv = job->request->kind == &rts_uv;
    if ((is_uv && !(rts_job_open_installer(job) && adopt_target(job))) || !rts_front_adopt_guard(job) ||
        !rts_front_has_gpu(job) || !rts_front_read_application(job, subcommand_end) || !rts_job_open_installer(job))
        return false;
    return (is_uv ? rts_job_python(job, RTS_PYTHON_REAL) : adopt_target(job)) &&
           (!job->machine->unsupported || job->ctx->options.gpus.n);
}

static void run_in_front(rts_job *job, const rts_installer_kind *kind, const char *name, const rts_strings *python)
{
    rts_ctx *ctx = job->ctx;
    rts_install_request *request = job->request = rts_install_request_new(ctx);
    request->kind = kind;
    request->in_front = true;
    request->only_surveys = ctx->options.dry_run;
    request->arguments =
        kind == &rts_uv ? rts_uv_command_parse(ctx, &job->arguments) : rts_arguments_parse(ctx, &job->arguments, false);
    request->is_module = python;
    if (python)
        request->program = *python;
    job->is_hooked |= rts_env(ctx, RTS_HOOK_VARIABLE) != NULL;
    RTS_PUSH(ctx, request->environment, RTS_HOOK_VARIABLE);
    size_t end = rts_arguments_find(&request->arguments, "help version")
                     ? 0
                     : rts_subcommand_end(&request->arguments, kind->install);
    for (size_t i = 0; i < end; i++)
        rts_argument_put(ctx, &request->subcommand, &request->arguments.at[i]);
    bool is_passing_through = rts_programs_tried(ctx, &job->arguments).n;
    if (ctx->options.venv && !is_passing_through && end && rts_front_has_gpu(job))
        rts_front_read_application(job, end);
    if (ctx->status || (!is_passing_through && !rts_job_prepare_venv(job)) || !find_program(job, name))
        return;
    if (end && !is_passing_through && prepare_install(job, end))
        rts_job_install(job);
    else if (!ctx->status && (end || is_passing_through || kind != &rts_uv || !rts_front_serve_uv(job)))
        pass_on(job, !is_passing_through && !job->is_hooked &&
                         (end || job->is_unsure ||
                          (kind == &rts_uv && !rts_subcommand_end(&request->arguments, "run") &&
                           !rts_subcommand_end(&request->arguments, "tool run"))));
    /* Under the guard a refusal ends as the installer's own would. */
    if (job->is_hooked && ctx->status == RTS_EXIT_NO_SET && ctx->findings.n)
        ctx->status = RTS_EXIT_FAULT;
    if (rts_installer_setting_is_on(&job->installer, "quiet")) {
        size_t kept = 0;
        for (size_t i = 0; i < ctx->findings.n; i++)
            if (ctx->findings.at[i]->severity != RTS_NOTE)
                ctx->findings.at[kept++] = ctx->findings.at[i];
        ctx->findings.n = kept;
    }
    /* The installer's own status may be 1, after which a result would still be shown. */
    if (ctx->status || (!job->result->plan && !job->result->actions.n)) {
        rts_job_close(job);
        job->machine = NULL;
        job->result->actions.n = 0;
    }
}

void rts_run_pip(rts_job *job) { run_in_front(job, &rts_pip, "pip", NULL); }

void rts_run_pip3(rts_job *job) { run_in_front(job, &rts_pip, "pip3", NULL); }

void rts_run_uv(rts_job *job) { run_in_front(job, &rts_uv, "uv", NULL); }

void rts_run_uvx(rts_job *job)
{
    rts_strings words = rts_split(job->ctx, "tool run", " ");
    for (size_t i = 0; i < job->arguments.n; i++)
        RTS_PUSH(job->ctx, words, job->arguments.at[i]);
    job->arguments = words;
    rts_run_uv(job);
}

void rts_run_shim(rts_job *job)
{
    job->is_hooked = true;
    rts_run_uv(job);
}

/* PYTHON [ITS OPTIONS] -m pip|uv ARGUMENT... */
void rts_run_python(rts_job *job)
{
    rts_ctx *ctx = job->ctx;
    const rts_strings words = job->arguments;
    rts_strings python = {0};
    size_t i = 0;
    for (; i < words.n && !rts_starts(words.at[i], "-m"); i++)
        RTS_PUSH(ctx, python, i || strpbrk(words.at[i], "/\\") ? words.at[i] : rts_which(ctx, words.at[i]));
    const char *module = i == words.n ? NULL : words.at[i][2] ? words.at[i] + 2 : ++i < words.n ? words.at[i] : NULL;
    if (!python.n || !python.at[0] || !rts_word_in_list(rts_s(module), "pip uv")) {
        rts_fail(ctx, RTS_EXIT_USAGE, python.n && !python.at[0] ? "no-python" : "bad-option",
                 "for any other command, use `rocm-torch-select run -- COMMAND`",
                 python.n && !python.at[0] ? "that Python is not on PATH" : "after a Python must come -m pip or -m uv");
        return;
    }
    job->arguments = (rts_strings){words.at + i + 1, words.n - i - 1, 0};
    if (rts_eq(module, "pip")) {
        run_in_front(job, &rts_pip, "pip", ctx->options.venv || ctx->options.python ? NULL : &python);
        return;
    }
    job->python = ctx->options.python ? NULL : python.at[0];
    run_in_front(job, &rts_uv, "uv", NULL);
}
