/* run: any command, such as an application's launcher, with the guard's hook in each Python and each uv that it starts.
 */
#include "api/commands/backend.h"
#include "api/commands/front.h"
#include "environment/guard.h"
#include "plugins/pip/pip.h"
#include "plugins/uv/uv.h"
#include "resolver/decide/working_set.h"
#include "resolver/download/store_space.h"
#include "resolver/rules/followers.h"
#include "resolver/rules/installed_set.h"

#define PASSED_OPTIONS                                                                                                 \
    "gpu all-gpus backend machine sysroot probe channel layout index-url mirror manifest torch rocm pre relax "        \
    "packages allow-override offline refresh strict timeout cert catalog upgrade no-guard quiet verbose"
#define SEPARATOR (RTS_ON_WINDOWS ? ";" : ":")

/* The environment's set, with the variables that it needs on this machine as it is now; or NULL. */
static const rts_plan *installed_set(rts_job *job)
{
    rts_ctx *ctx = job->ctx;
    const rts_interpreter *python = job->machine->interpreter;
    if (!python || !(job->python || ctx->options.python || rts_guard_read(ctx, python).root))
        return NULL;
    rts_detect_packages(ctx, job->machine);
    rts_attempt earlier = rts_attempt_begin(ctx);
    const rts_question *question = job->has_gpus ? rts_job_question(job, true) : NULL;
    rts_strings targets = rts_machine_targets(ctx, job->machine);
    rts_plan *plan = question ? rts_working_set(ctx, job->machine, question->options) : NULL;
    plan = plan ? plan : rts_installed_set(ctx, job->machine, &targets, &(rts_requirements){0});
    plan = plan ? plan : rts_installed_sdk(ctx, job->machine, &targets);
    if (plan) {
        rts_plan_add_settings(ctx, plan, rts_site_packages(ctx, python));
        rts_plan_add_built_settings(ctx, plan, job->machine, &(rts_source_packages){0}, rts_site_packages(ctx, python));
        rts_plan_fit_machine(ctx, plan, job->machine);
    }
    rts_attempt_end(ctx, earlier);
    return plan;
}

/* An embedded Python ignores PYTHONPATH, so the hook goes into those that lie in the launcher's folder. */
static void hook_embedded_pythons(rts_ctx *ctx, const char *folder, int depth)
{
    rts_strings files = {0}, folders = {0};
    rts_os_list_apart(ctx, folder, &files, &folders);
    for (size_t i = 0; i < files.n; i++) {
        rts_machine *there = rts_glob("python*._pth", files.at[i]) ? rts_machine_new(ctx) : NULL;
        const char *program = there ? rts_python_in_folder(ctx, folder) : NULL;
        if (program && rts_detect_python(ctx, there, program, true) && there->interpreter)
            rts_guard_write_hook(ctx, NULL, there->interpreter);
    }
    for (size_t i = 0; depth && i < folders.n; i++)
        if (*folders.at[i] != '.')
            hook_embedded_pythons(ctx, rts_path(ctx, folder, folders.at[i]), depth - 1);
}

/* A launcher may set a PYTHONPATH of its own, so the hook goes into the venvs beside it too. */
static void hook_venvs(rts_ctx *ctx, const char *folder)
{
    rts_strings files = {0}, folders = {0};
    rts_os_list_apart(ctx, folder, &files, &folders);
    for (size_t i = 0; i < folders.n; i++) {
        const char *prefix = rts_path(ctx, folder, folders.at[i]),
                   *program = rts_exists(ctx, rts_path(ctx, prefix, "pyvenv.cfg")) &&
                                      !rts_exists(ctx, rts_path(ctx, prefix, RTS_STATE_FOLDER))
                                  ? rts_python_in_folder(ctx, prefix)
                                  : NULL;
        rts_machine *there = program ? rts_machine_new(ctx) : NULL;
        rts_attempt earlier = rts_attempt_begin(ctx);
        if (program && rts_detect_python(ctx, there, program, true) && there->interpreter)
            rts_guard_write_hook(ctx, NULL, there->interpreter);
        rts_attempt_end(ctx, earlier);
    }
}

/* `run -- python -m pip` is no launcher, and leaves no file where it needs no GPU package. */
static bool is_installer(rts_ctx *ctx, const rts_strings *words)
{
    const char *name = rts_path_name(ctx, words->at[words->n > 2 && rts_eq(words->at[1], "-m") ? 2 : 0]);
    return rts_starts(name, "pip") || rts_starts(name, "uv");
}

/* The folder outlasts this process, which becomes the command, so it is an entry of the store. `lease` keeps `clean`
 * from removing it. It holds no secret. */
static const char *write_hooks(rts_job *job, rts_file *lease)
{
    rts_ctx *ctx = job->ctx;
    const char *program = ctx->own_program;
    rts_stat stat;
    if (!program || rts_os_stat(ctx, program, &stat)) {
        rts_fail(ctx, RTS_EXIT_USAGE, "bad-option", "set the option \"helper\" to its path",
                 "run needs the rocm-torch-select program");
        return NULL;
    }
    bool has_uv = rts_find_uv(ctx, NULL);
    const char *key = rts_fmt(ctx, "%s %lld %d", program, (long long)stat.modified_ns, has_uv);
    const char *name = rts_fmt(ctx, "run-%llx", (unsigned long long)rts_str_hash(rts_s(key)));
    rts_net *net = rts_job_net(job);
    if (!net)
        return NULL;
    const char *store = rts_store_lease(net, &(rts_strings){&name, 1, 0}, 0),
               *folder = store ? rts_path(ctx, store, name) : NULL;
    *lease = net->store_lease;
    net->store_lease = (rts_file){0};
    if (!folder || rts_make_folders(ctx, folder, true))
        folder = rts_temp_folder(ctx);
    int error = folder ? 0 : EACCES;
    for (int i = 0; !error && has_uv && i < 2; i++) {
        const char *shim = rts_path(ctx, folder, rts_fmt(ctx, "%s%s", i ? "uvx" : "uv", RTS_ON_WINDOWS ? ".exe" : ""));
        error = rts_is_uv_shim(ctx, shim) ? 0 : rts_write_uv_shim(ctx, shim, program, NULL);
    }
    if (!error && !(error = rts_guard_write_hook(ctx, folder, NULL)))
        return folder;
    rts_fail(ctx, RTS_EXIT_INSTALL, "write-failed", "free some space", "cannot write the hooks for the command: %s",
             rts_os_error(ctx, error));
    return NULL;
}

/* As a shell would find it. Windows also looks in the working folder, and tries the endings of programs. */
static const char *find_command(rts_ctx *ctx, const char *name, const char *path)
{
    rts_strings folders = {0}, endings = rts_split(ctx, RTS_ON_WINDOWS ? ".exe .bat .cmd" : "", " ");
    if (RTS_ON_WINDOWS && !strpbrk(name, "/\\"))
        RTS_PUSH(ctx, folders, ".");
    for (rts_strings all = rts_split(ctx, strpbrk(name, "/\\") ? NULL : path, SEPARATOR); all.n; all.at++, all.n--)
        RTS_PUSH(ctx, folders, all.at[0]);
    RTS_PUSH(ctx, endings, "");
    for (size_t i = 0; i < folders.n || !i; i++) {
        for (size_t j = 0; j < endings.n; j++) {
            const char *file =
                rts_fmt(ctx, "%s%s", folders.n ? rts_path(ctx, folders.at[i], name) : name, endings.at[j]);
            if (rts_os_is_program(ctx, file))
                return RTS_ON_WINDOWS ? rts_os_absolute(ctx, file) : file;
        }
    }
    rts_fail(ctx, RTS_EXIT_USAGE, "bad-input",
             !rts_exists(ctx, name) ? "check its spelling"
             : RTS_ON_WINDOWS       ? "put the program that reads it before it, such as `powershell -File` or `python`"
             : strchr(name, '/')    ? "make it executable, or put `sh` before it"
                                    : rts_fmt(ctx, "write ./%s", name),
             "there is no program %s", name);
    return NULL;
}

static const char *before(rts_ctx *ctx, const char *first, const char *rest)
{
    return rts_fmt(ctx, "%s%s%s", first, rest ? SEPARATOR : "", rest ? rest : "");
}

void rts_run_command(rts_job *job)
{
    rts_ctx *ctx = job->ctx;
    rts_process child = {0};
    RTS_LIST_COPY(ctx, child.arguments, job->arguments);
    if (!child.arguments.n) {
        rts_fail(ctx, RTS_EXIT_USAGE, "bad-option", "for example: rocm-torch-select run -- ./webui.sh",
                 "run needs a command");
        return;
    }
    /* What there is to say of the GPUs is said when a set is installed. */
    rts_attempt earlier = rts_attempt_begin(ctx);
    bool has_gpu = rts_front_has_gpu(job) && !rts_job_belongs_to_nvidia(job);
    rts_attempt detection = rts_attempt_end(ctx, earlier);
    if (detection.status || !has_gpu)
        rts_attempt_adopt(ctx, &detection);
    job->in_front = false;
    const char *given = ctx->options.python;
    if (ctx->status || !rts_job_prepare_venv(job) ||
        (!job->machine->interpreter && !rts_detect_python(ctx, job->machine, job->python ? job->python : given, false)))
        return;
    const rts_plan *plan = installed_set(job);
    if (ctx->options.dry_run) {
        job->result->plan = plan;
        RTS_PUSH(ctx, job->result->actions, rts_fmt(ctx, "Would run %s.", child.arguments.at[0]));
        return;
    }
    for (size_t i = 0; plan && i < plan->env.n; i++) {
        const rts_fact *each = &plan->env.at[i];
        const char *theirs = rts_env(ctx, each->name);
        if (!theirs || rts_ends(each->name, "PATH"))
            RTS_PUSH(ctx, child.environment, rts_fmt(ctx, "%s=%s", each->name, before(ctx, each->value, theirs)));
    }
    const rts_interpreter *python = job->machine->interpreter;
    rts_file lease = {0};
    const char *path = rts_env(ctx, "PATH"), *hooks = has_gpu ? write_hooks(job, &lease) : NULL;
    child.held = lease.stream;
    if (python && (job->python || given)) {
        path = before(ctx, rts_path_parent(ctx, python->executable), path);
        if (python->is_virtual)
            RTS_PUSH(ctx, child.environment, rts_fmt(ctx, "VIRTUAL_ENV=%s", python->prefix));
    }
    if (hooks) {
        const char *of_set = plan ? rts_facts_value(&plan->env, "PYTHONPATH") : NULL;
        path = before(ctx, hooks, path);
        RTS_PUSH(ctx, child.environment, rts_python_path_with(ctx, before(ctx, hooks, of_set)));
        RTS_PUSH(ctx, child.environment,
                 rts_fmt(ctx, RTS_RUN_VARIABLE "=%s%s", ctx->own_program,
                         rts_options_text(ctx, &ctx->options, PASSED_OPTIONS)));
    }
    RTS_PUSH(ctx, child.environment, rts_fmt(ctx, "PATH=%s", path ? path : ""));
    if (ctx->status || !(child.arguments.at[0] = find_command(ctx, child.arguments.at[0], path)))
        return;
    if (hooks && !is_installer(ctx, &job->arguments)) {
        hook_venvs(ctx, ".");
        if (strpbrk(job->arguments.at[0], "/\\"))
            hook_venvs(ctx, rts_path_parent(ctx, child.arguments.at[0]));
    }
    if (hooks && RTS_ON_WINDOWS) {
        bool is_batch = !rts_glob("*.exe", child.arguments.at[0]);
        hook_embedded_pythons(ctx, rts_path_parent(ctx, child.arguments.at[0]), is_batch ? 2 : 0);
        /* A portable application keeps its update scripts in a folder beside its Python. */
        if (is_batch && rts_glob("update*", rts_path_name(ctx, rts_path_parent(ctx, child.arguments.at[0]))))
            hook_embedded_pythons(ctx, rts_path_parent(ctx, rts_path_parent(ctx, child.arguments.at[0])), 1);
    }
    if (!has_gpu && !job->machine->other_gpus.n && !ctx->findings.n)
        rts_log(ctx, "no AMD GPU shows here, so the command runs unchanged; --gpu names one");
    job->result->actions.n = 0;
    rts_front_run(job, &child, true);
    rts_file_close(ctx, &lease);
    job->machine = NULL;
}
