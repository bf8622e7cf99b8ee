/* pip: how it is started, and the run that installs the set. */
#include "plugins/pip/pip.h"
#include "core/base/url.h"
#include "core/os/os.h"

extern const char rts_watcher_py[], rts_hook_py[], rts_startup_py[];

/* The options that say where packages come from and where they go, which hold for the set's own dependencies too. */
#define SHARED_OPTIONS                                                                                                 \
    "index-url extra-index-url find-links no-index trusted-host proxy cert client-cert timeout retries cache-dir "     \
    "no-cache-dir keyring-provider isolated user break-system-packages no-compile no-deps prefer-binary use-feature"

/* python -c THIS FOLDER PACKAGE ARGUMENT...: unlike `-m pip`, it runs no pip.py of the working folder, and it needs no
 * PYTHONPATH, which an embedded Python ignores. */
#define START_PIP                                                                                                      \
    "import sys; folder, package = sys.argv[1:3]; del sys.argv[1:3]; sys.path[:] = [each for each in [folder, "        \
    "*sys.path] if each]; package and __import__(package).start(); import runpy; runpy.run_module('pip', "             \
    "run_name='__main__', alter_sys=True)"

rts_facts rts_hook_files(rts_ctx *ctx, const char *handler, const rts_strings *watched)
{
    rts_buf names = {.ctx = ctx};
    rts_facts files = {0};
    rts_put(&names, "WATCHED = [");
    for (size_t i = 0; i < watched->n; i++)
        rts_putf(&names, "\"%s\", ", watched->at[i]);
    rts_facts_set(ctx, &files, "hook.py", rts_hook_py, NULL);
    rts_facts_set(ctx, &files, "handler.py", handler, NULL);
    rts_facts_set(ctx, &files, "__init__.py", rts_replace(ctx, rts_watcher_py, "WATCHED = [", names.at), NULL);
    return files;
}

int rts_hook_write(rts_ctx *ctx, const char *folder, const char *name, const rts_facts *files)
{
    const char *package = rts_path(ctx, folder, name);
    int error = rts_make_folders(ctx, package, false);
    for (size_t i = 0; !error && i < files->n; i++)
        error = rts_write_file(ctx, rts_path(ctx, package, files->at[i].name), rts_s(files->at[i].value));
    return error ? error : rts_write_file(ctx, rts_path(ctx, folder, "sitecustomize.py"), rts_s(rts_startup_py));
}

const char *rts_python_path_with(rts_ctx *ctx, const char *folder)
{
    const char *theirs = rts_env(ctx, "PYTHONPATH");
    return rts_fmt(ctx, "PYTHONPATH=%s%s%s", folder, !theirs ? "" : RTS_ON_WINDOWS ? ";" : ":", theirs ? theirs : "");
}

const char *rts_bundled_pip(rts_ctx *ctx, const rts_interpreter *python)
{
    for (size_t i = 0; i <= python->site.n; i++) {
        /* Debian keeps ensurepip's wheels apart. */
        const char *folder =
            i < python->site.n ? rts_path(ctx, python->site.at[i], "ensurepip/_bundled") : "/usr/share/python-wheels";
        rts_strings names;
        rts_os_list(ctx, folder, &names);
        for (size_t j = 0; j < names.n; j++)
            if (rts_glob("pip-*.whl", names.at[j]))
                return rts_path(ctx, folder, names.at[j]);
    }
    return NULL;
}

static void add_python(const rts_installer *installer, rts_process *child)
{
    RTS_PUSH(installer->ctx, child->arguments, installer->python->executable);
    if (installer->python->is_embedded)
        RTS_PUSH(installer->ctx, child->arguments, "-s");
}

static void add_start(rts_ctx *ctx, rts_process *child, const char *folder, const char *package)
{
    const char *const words[] = {"-c", START_PIP, folder, package};
    for (size_t i = 0; i < RTS_COUNT(words); i++)
        RTS_PUSH(ctx, child->arguments, words[i]);
}

rts_process rts_pip_process(const rts_installer *installer, const char *hook, bool as_typed)
{
    rts_ctx *ctx = installer->ctx;
    const rts_install_request *request = installer->request;
    const char *folder = hook ? rts_path_parent(ctx, hook) : "";
    rts_process child = rts_installer_process(installer);
    bool is_typed = as_typed && request->program.n;
    if (is_typed)
        RTS_LIST_COPY(ctx, child.arguments, request->program);
    else
        add_python(installer, &child);
    if (!is_typed || request->is_module)
        add_start(ctx, &child, folder, hook ? rts_path_name(ctx, hook) : "");
    else if (hook)
        RTS_PUSH(ctx, child.environment, rts_python_path_with(ctx, folder));
    /* An environment that is still to be made is surveyed with its base, which may have no pip. */
    if (!is_typed && !installer->python->has_pip && rts_bundled_pip(ctx, installer->python))
        RTS_PUSH(ctx, child.environment, rts_python_path_with(ctx, rts_bundled_pip(ctx, installer->python)));
    RTS_PUSH(ctx, child.environment, rts_fmt(ctx, RTS_SESSION_VARIABLE "=%s", hook ? hook : "none"));
    if (request->cert)
        RTS_PUSH(ctx, child.environment, rts_fmt(ctx, "PIP_CERT=%s", rts_os_absolute(ctx, request->cert)));
    if (request->offline)
        RTS_PUSH(ctx, child.environment, "PIP_NO_INDEX=1");
    if (request->offline && request->find_links)
        RTS_PUSH(ctx, child.environment, rts_fmt(ctx, "PIP_FIND_LINKS=%s", rts_url_of_path(ctx, request->find_links)));
    if (!is_typed)
        RTS_PUSH(ctx, child.environment, "PIP_DISABLE_PIP_VERSION_CHECK=1");
    if (!is_typed && !request->in_front)
        RTS_PUSH(ctx, child.environment, "PIP_NO_INPUT=1");
    return child;
}

bool rts_pip_add_words(rts_installer *installer, bool drops_indexes, rts_process *child)
{
    const rts_install_request *request = installer->request;
    for (size_t i = 0; i < request->subcommand.n; i++)
        RTS_PUSH(installer->ctx, child->arguments, request->subcommand.at[i]);
    return rts_installer_folder(installer) &&
           rts_application_words(installer->ctx, &request->application,
                                 &(rts_adapting){installer->folder, drops_indexes, NULL}, &child->arguments);
}

static bool run_to_success(const rts_installer *installer, rts_process *child)
{
    /* Our files have no hashes, whatever the user's own command requires. */
    RTS_PUSH(installer->ctx, child->environment, "PIP_REQUIRE_HASHES=0");
    return rts_installer_start(installer, child) && rts_installer_finish(installer, child) &&
           (rts_succeeded(child) || rts_installer_fail(installer, "could not install the set", child->output));
}

static bool install_set(rts_installer *installer, const rts_set_run *run)
{
    rts_ctx *ctx = installer->ctx;
    rts_strings lines = rts_set_run_lines(installer, run),
                options = rts_set_run_options(installer, run, SHARED_OPTIONS);
    const char *file = rts_installer_write(installer, "set", &lines),
               *hook = file ? rts_pip_session_folder(installer, run) : NULL;
    if (!hook)
        return false;
    rts_process child = rts_pip_process(installer, hook, false);
    rts_process_add_words(ctx, &child, "install --no-warn-conflicts --no-warn-script-location --no-input -r");
    RTS_PUSH(ctx, child.arguments, file);
    if (run->purpose == RTS_TO_BUILD_AGAIN)
        rts_process_add_words(ctx, &child, "--force-reinstall --no-deps");
    if (run->without_isolation)
        RTS_PUSH(ctx, child.arguments, "--no-build-isolation");
    for (size_t i = 0; i < options.n; i++)
        RTS_PUSH(ctx, child.arguments, options.at[i]);
    for (size_t i = 0; i < run->environment.n; i++)
        RTS_PUSH(ctx, child.environment, run->environment.at[i]);
    if (rts_installer_setting_is_on(installer, "break-system-packages"))
        RTS_PUSH(ctx, child.environment, "PIP_BREAK_SYSTEM_PACKAGES=1");
    return run_to_success(installer, &child);
}

bool rts_pip_install_file(rts_installer *installer, const char *pip, const char *url)
{
    rts_ctx *ctx = installer->ctx;
    rts_process child = rts_installer_process(installer);
    add_python(installer, &child);
    add_start(ctx, &child, pip ? pip : installer->python->has_pip ? "" : rts_bundled_pip(ctx, installer->python), "");
    rts_process_add_words(
        ctx, &child,
        "install --isolated --no-index --no-deps --ignore-installed --no-compile --disable-pip-version-check");
    RTS_PUSH(ctx, child.arguments, url);
    RTS_PUSH(ctx, child.environment, RTS_SESSION_VARIABLE "=none");
    RTS_PUSH(ctx, child.environment, RTS_ON_WINDOWS ? "PIP_CONFIG_FILE=nul" : "PIP_CONFIG_FILE=/dev/null");
    if (installer->python->externally_managed)
        RTS_PUSH(ctx, child.arguments, "--break-system-packages");
    return run_to_success(installer, &child);
}

/* Starting pip takes a third of a second, so without words of the user's its files and variables are read instead. */
static bool ask(rts_installer *installer)
{
    installer->settings = rts_pip_config_read(installer->ctx, installer->python);
    const rts_install_request *request = installer->request;
    bool has_options = false;
    for (size_t i = 0; i < request->arguments.n; i++)
        has_options |=
            request->arguments.at[i].name && !rts_argument_is(&request->arguments.at[i], "requirement editable");
    return !(request->in_front || has_options) || rts_pip_session_ask(installer);
}

static void add_setting(const rts_installer *installer, rts_arguments *indexes, const char *name)
{
    rts_ctx *ctx = installer->ctx;
    const rts_arguments *in_files = &installer->request->application.options;
    rts_strings values = rts_pip_setting_list(ctx, &installer->settings, name);
    for (size_t i = 0; i < in_files->n; i++)
        if (in_files->at[i].value && rts_argument_is(&in_files->at[i], name))
            RTS_PUSH(ctx, values, in_files->at[i].value);
    for (size_t i = rts_eq(name, "index-url") && values.n ? values.n - 1 : 0; i < values.n; i++)
        RTS_PUSH(ctx, *indexes, (rts_argument){name, values.at[i], {0}});
}

static rts_arguments indexes(rts_installer *installer)
{
    rts_ctx *ctx = installer->ctx;
    rts_arguments found = {0};
    add_setting(installer, &found, "find-links");
    add_setting(installer, &found, "extra-index-url");
    add_setting(installer, &found, "index-url");
    rts_process child = {.time_limit = 60000};
    RTS_PUSH(ctx, child.arguments,
             installer->python ? installer->python->executable : rts_which(ctx, RTS_ON_WINDOWS ? "python" : "python3"));
    rts_process_add_words(ctx, &child, "-I -c");
    RTS_PUSH(ctx, child.arguments, "from pip._internal.models.index import PyPI; print(PyPI.simple_url)");
    if (!rts_arguments_find(&found, "index-url") && child.arguments.at[0] && !rts_run(ctx, &child) &&
        rts_url_is_remote(child.output))
        RTS_PUSH(ctx, found, (rts_argument){"index-url", rts_dup(ctx, rts_str_trim(rts_s(child.output))), {0}});
    return found;
}

const rts_installer_kind rts_pip = {"pip",   "install", ask, rts_pip_session_survey, rts_pip_session_run, install_set,
                                    indexes, NULL,      NULL};
