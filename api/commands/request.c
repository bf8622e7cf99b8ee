/* Puts our own `install`, `select` and `download` into an installer's words, and opens that installer. */
#include "api/commands/pipeline.h"
#include "core/base/url.h"
#include "plugins/pip/pip.h"
#include "plugins/uv/uv.h"

rts_install_request *rts_install_request_new(rts_ctx *ctx)
{
    const rts_options *options = &ctx->options;
    rts_install_request *request = RTS_NEW(ctx, rts_install_request);
    /* With no index to ask, the ordinary dependencies are those that `download` put beside the set. */
    *request = (rts_install_request){
        .cert = options->cert,
        .find_links = options->index_url && !rts_url_is_remote(options->index_url) ? options->index_url : NULL,
        .offline = options->offline,
        .quiet = options->quiet,
        .verbose = options->verbose,
        .shows_output = options->show_installer,
        .keeps_stdout = rts_eq(options->format, "json")};
    return request;
}

static void add_options(rts_ctx *ctx, rts_arguments *arguments, const char *name, const rts_strings *values)
{
    for (size_t i = 0; i < values->n; i++) {
        rts_argument each = {name, values->at[i], {0}};
        RTS_PUSH(ctx, each.typed, name ? rts_fmt(ctx, "--%s=%s", name, each.value) : each.value);
        RTS_PUSH(ctx, *arguments, each);
    }
}

/* uv reads a folder's bare name, such as `my project`, as a requirement. */
static rts_strings editables_as_paths(rts_ctx *ctx)
{
    rts_strings paths;
    RTS_LIST_COPY(ctx, paths, ctx->options.editables);
    for (size_t i = 0; i < paths.n; i++)
        if (*paths.at[i] != '.' && !strpbrk(paths.at[i], "/\\:"))
            paths.at[i] = rts_fmt(ctx, "./%s", paths.at[i]);
    return paths;
}

/* uv's --upgrade would reach every dependency. */
static void add_upgrades(const rts_job *job, bool for_uv, rts_strings *words)
{
    rts_ctx *ctx = job->ctx;
    if (ctx->options.upgrade && job->requirements.n && !for_uv)
        RTS_PUSH(ctx, *words, "--upgrade");
    for (size_t i = 0; ctx->options.upgrade && for_uv && i < job->requirements.n; i++) {
        const rts_requirement *named = rts_requirement_parse(ctx, rts_s(job->requirements.at[i]));
        if (named)
            RTS_PUSH(ctx, *words, rts_fmt(ctx, "--upgrade-package=%s", named->name));
    }
}

bool rts_job_request(rts_job *job)
{
    rts_ctx *ctx = job->ctx;
    const rts_options *options = &ctx->options;
    const rts_interpreter *python = job->machine ? job->machine->interpreter : NULL;
    if (job->request)
        return true;
    /* An environment that we make gets pip. */
    bool for_uv =
        options->installer ? rts_eq(options->installer, "uv") : !options->venv && !(python && python->has_pip);
    rts_install_request *request = job->request = rts_install_request_new(ctx);
    request->kind = for_uv ? &rts_uv : &rts_pip;
    request->subcommand = rts_split(ctx, request->kind->install, " ");
    request->only_surveys = options->dry_run || (job->result->command != RTS_INSTALL && !options->fix);
    request->ignores_installed = job->result->command == RTS_DOWNLOAD;
    rts_strings words = {0};
    add_upgrades(job, for_uv, &words);
    for (size_t i = 0; i < options->installer_arguments.n; i++)
        RTS_PUSH(ctx, words, options->installer_arguments.at[i]);
    add_options(ctx, &request->arguments, NULL, &job->requirements);
    rts_strings editables = editables_as_paths(ctx);
    add_options(ctx, &request->arguments, "editable", &editables);
    add_options(ctx, &request->arguments, "requirement", &options->requirement_files);
    rts_arguments theirs = rts_arguments_parse(ctx, &words, for_uv);
    for (size_t i = 0; i < theirs.n; i++)
        RTS_PUSH(ctx, request->arguments, theirs.at[i]);
    rts_reading reading = {for_uv ? rts_uv_working_folder(ctx, &theirs) : NULL, python, for_uv, false};
    if (!rts_application_read(ctx, &reading, &request->arguments, &request->application))
        return false;
    return !request->application.has_unread ||
           (job->result->command != RTS_LIST_SETS && job->result->command != RTS_DOCTOR) ||
           rts_fail(ctx, RTS_EXIT_USAGE, "bad-input", "save its requirements in a plain file here, and give that to -r",
                    "only an installer can read one of the files, which could limit torch unseen, and this command "
                    "runs none");
}

const char *rts_job_installer_obstacle(const rts_job *job)
{
    rts_ctx *ctx = job->ctx;
    const rts_install_request *request = job->request;
    const rts_interpreter *python = job->machine->interpreter;
    if (request->program.n)
        return NULL;
    if (request->kind == &rts_pip)
        return !python ? "pip cannot resolve for a Python that is not here"
               : python->has_pip || ((request->ignores_installed || job->is_hooked) && rts_bundled_pip(ctx, python))
                   ? NULL
                   : "the environment has no pip";
    return rts_find_uv(ctx, python) ? NULL
           : !python                ? "only uv can resolve for a Python that is not here, and it is not on PATH"
           : ctx->options.installer ? "uv is not on PATH"
                                    : "the environment has no pip, and uv is not on PATH";
}

bool rts_job_open_installer(rts_job *job)
{
    rts_installer *installer = &job->installer;
    if (!rts_job_request(job))
        return false;
    installer->python = job->machine ? job->machine->interpreter : NULL;
    if (installer->request)
        return true;
    installer->ctx = job->ctx;
    installer->request = job->request;
    return (job->machine && rts_job_installer_obstacle(job)) || job->request->kind->ask(installer);
}

/* Whether uv, which the user did not ask for, would take the public index where pip's settings name another. */
static bool only_pip_has_index(const rts_job *job, const rts_arguments *of_uv, const rts_installer *pip)
{
    rts_ctx *ctx = job->ctx;
    if (job->request->kind != &rts_uv || job->in_front || ctx->options.installer || of_uv->n != 1 ||
        !rts_installer_setting(pip, "index-url"))
        return false;
    rts_install_request plain = {&rts_uv,
                                 .environment = rts_split(ctx, "UV_NO_CONFIG=1 UV_DEFAULT_INDEX UV_INDEX_URL", " ")};
    rts_installer uv = {ctx, &plain, .python = pip->python};
    rts_arguments its_own = rts_uv.indexes(&uv);
    rts_installer_close(&uv);
    return its_own.n == 1 && rts_eq(its_own.at[0].value, of_uv->at[0].value);
}

/* If the request's own installer is not there, or names no default index, the other one may. */
rts_arguments rts_job_indexes(rts_job *job)
{
    rts_ctx *ctx = job->ctx;
    const rts_interpreter *python = job->machine->interpreter;
    rts_install_request other = *job->request;
    other.program.n = 0;
    rts_installer pip = {ctx, &other, python, .settings = rts_pip_config_read(ctx, python)},
                  uv = {ctx, &other, .python = python};
    rts_arguments found = {0};
    if (!rts_job_installer_obstacle(job) && rts_job_open_installer(job))
        found = job->request->kind->indexes(&job->installer);
    if (!rts_arguments_find(&found, "index-url") || only_pip_has_index(job, &found, &pip))
        found = rts_pip.indexes(&pip);
    if (!rts_arguments_find(&found, "index-url"))
        found = rts_uv.indexes(&uv);
    rts_installer_close(&uv);
    return found;
}

bool rts_job_is_dry_run(const rts_job *job)
{
    return job->request->only_surveys || rts_installer_setting_is_on(&job->installer, "dry-run");
}

rts_strings rts_job_reinstalls(const rts_job *job)
{
    rts_ctx *ctx = job->ctx;
    const rts_arguments *arguments = &job->request->arguments;
    rts_strings names = {0};
    if (!job->is_hooked && (rts_installer_setting_is_on(&job->installer, "force-reinstall") ||
                            rts_installer_setting_is_on(&job->installer, "ignore-installed")))
        RTS_PUSH(ctx, names, "*");
    for (size_t i = 0; !job->is_hooked && i < arguments->n; i++) {
        const char *name = rts_name_normalise(ctx, rts_s(arguments->at[i].value));
        if (rts_argument_is(&arguments->at[i], "reinstall-package") && rts_package_role(ctx, name))
            RTS_PUSH(ctx, names, name);
    }
    return names;
}
