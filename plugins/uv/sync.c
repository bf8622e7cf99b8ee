/* `uv sync` ignores --excludes, so it is given --inexact, and --no-install-package for each hidden package. What an
 * exact sync would remove is learnt from a dry run, and left to the caller. */
#include "plugins/uv/sync.h"
#include "core/base/limits.h"
#include "core/base/url.h"
#include "core/model/package.h"
#include "core/os/os.h"
#include "detector/python/python.h"
#include "plugins/pip/pyproject_file.h"
#include "plugins/uv/builds.h"

rts_uv_sync *rts_uv_sync_of(const rts_installer *installer) { return (rts_uv_sync *)installer->request; }

const rts_version *rts_locked_version(rts_ctx *ctx, const rts_locked *locked)
{
    const rts_requirement *line = locked->line;
    const rts_wheel *file = line->url ? rts_wheel_from_filename(ctx, rts_url_filename(ctx, rts_s(line->url))) : NULL;
    return file ? file->version : rts_specifier_pin(&line->spec);
}

static const char *lock_path(rts_ctx *ctx, const rts_uv_sync *sync)
{
    const rts_argument *script = rts_arguments_find(&sync->request.arguments, "script");
    return script
               ? rts_fmt(ctx, "%s.lock", rts_uv_path(ctx, &sync->request.arguments, script->value ? script->value : ""))
               : rts_find_above(ctx, sync->folder, "uv.lock");
}

rts_str rts_uv_sync_lock(rts_ctx *ctx, const rts_uv_sync *sync)
{
    rts_str text;
    return lock_path(ctx, sync) && !rts_read_file(ctx, lock_path(ctx, sync), RTS_MAX_LOCK, &text) ? text : rts_s("");
}

rts_process rts_uv_sync_command(const rts_installer *installer, const char *words, const char *withheld,
                                const rts_strings *hidden)
{
    rts_process child = rts_uv_process(installer);
    rts_process_add_words(installer->ctx, &child, words);
    rts_arguments_put_except(installer->ctx, &child.arguments, &installer->request->arguments, withheld);
    for (size_t i = 0; hidden && i < hidden->n; i++)
        RTS_PUSH(installer->ctx, child.arguments, rts_fmt(installer->ctx, "--no-install-package=%s", hidden->at[i]));
    if (installer->request->offline)
        RTS_PUSH(installer->ctx, child.environment, "UV_OFFLINE=1");
    return child;
}

bool rts_uv_succeeds(const rts_installer *installer, rts_process *child)
{
    return rts_installer_start(installer, child) && rts_installer_finish(installer, child) && rts_succeeded(child);
}

bool rts_uv_sync_read_lock(rts_installer *installer)
{
    rts_ctx *ctx = installer->ctx;
    rts_uv_sync *sync = rts_uv_sync_of(installer);
    const rts_arguments *options = &sync->request.arguments;
    bool is_dry = sync->request.only_surveys || rts_arguments_find(options, "dry-run check");
    rts_process child = rts_uv_sync_command(
        installer, "export --format requirements.txt --no-hashes --no-header --color never",
        rts_fmt(ctx,
                OUTPUT_OPTIONS PARTIAL_OPTIONS "no-install-package inexact active no-active reinstall "
                                               "reinstall-package compile-bytecode no-compile-bytecode %s",
                is_dry ? "locked frozen" : ""),
        NULL);
    /* An export would write the lock. */
    if (is_dry) {
        RTS_PUSH(ctx, child.arguments, "--frozen");
        RTS_PUSH(ctx, child.environment, "UV_LOCKED");
    }
    for (size_t i = 0; i < options->n; i++)
        if (rts_argument_is(&options->at[i], "no-install-package"))
            RTS_PUSH(ctx, child.arguments, rts_fmt(ctx, "--no-emit-package=%s", options->at[i].value));
    child.output_mode = RTS_CAPTURE_STDOUT;
    if (!rts_uv_succeeds(installer, &child))
        return false;
    const rts_requirement *last = NULL;
    for (rts_str rest = rts_s(child.output), line; rts_str_line(&rest, &line);) {
        if (rts_str_eat(&line, "    #")) {
            rts_str_eat(&line, " via");
            if (last && line.n)
                RTS_PUSH(ctx, sync->locked.at[sync->locked.n - 1].parents,
                         rts_name_normalise(ctx, rts_str_word(&line)));
        } else if (rts_str_eat(&line, "-e ")) {
            last = NULL;
            RTS_PUSH(ctx, sync->editables, rts_dup(ctx, line));
        } else if ((last = rts_requirement_parse(ctx, line))) {
            RTS_PUSH(ctx, sync->locked, (rts_locked){.line = last});
        }
    }
    return true;
}

/* Installs only `names` of the lock; into `folder`, unless that is NULL. */
bool rts_uv_sync_only(rts_installer *installer, const rts_strings *names, const char *folder)
{
    rts_ctx *ctx = installer->ctx;
    const rts_uv_sync *sync = rts_uv_sync_of(installer);
    rts_strings others = {0};
    for (size_t i = 0; i < sync->locked.n; i++)
        if (!rts_strings_has(names, sync->locked.at[i].line->name))
            RTS_PUSH(ctx, others, sync->locked.at[i].line->name);
    rts_process child = rts_uv_sync_command(
        installer, sync->folder ? "sync --inexact --no-install-local" : "sync --inexact",
        folder ? OUTPUT_OPTIONS PARTIAL_OPTIONS "inexact active" : OUTPUT_OPTIONS PARTIAL_OPTIONS "inexact", &others);
    if (folder)
        RTS_PUSH(ctx, child.environment, rts_fmt(ctx, "UV_PROJECT_ENVIRONMENT=%s", folder));
    return rts_uv_succeeds(installer, &child);
}

const char *rts_uv_sync_environment(rts_installer *installer, bool may_make)
{
    rts_process child = rts_uv_sync_command(installer, "sync --dry-run --output-format json", OUTPUT_OPTIONS, NULL);
    child.output_mode = RTS_CAPTURE_STDOUT;
    /* The lock may have no wheel of its GPU packages for this platform. */
    for (size_t i = 0; i < rts_uv_sync_of(installer)->locked.n; i++)
        RTS_PUSH(
            installer->ctx, child.arguments,
            rts_fmt(installer->ctx, "--no-install-package=%s", rts_uv_sync_of(installer)->locked.at[i].line->name));
    const rts_json *said =
        rts_uv_succeeds(installer, &child)
            ? rts_json_get(rts_json_parse(installer->ctx, rts_s(child.output), &(rts_json_outcome){0}), "sync")
            : NULL;
    bool is_there = rts_word_in_list(rts_s(rts_json_str(said, "action")), "check update");
    return said && (is_there || (may_make && rts_uv_sync_only(installer, &(rts_strings){0}, NULL)))
               ? rts_json_str(rts_json_get(said, "environment"), "path")
               : NULL;
}

bool rts_uv_sync_is_done(rts_installer *installer, const rts_strings *hidden)
{
    rts_process child = rts_uv_sync_command(installer, "sync --check --inexact", OUTPUT_OPTIONS "inexact", hidden);
    return rts_uv_succeeds(installer, &child);
}

static bool is_editable(rts_ctx *ctx, const rts_uv_sync *sync, const char *url)
{
    for (size_t i = 0; i < sync->editables.n && rts_url_is_file(url); i++) {
        rts_str below = rts_s(sync->editables.at[i]);
        rts_str_eat(&below, "./");
        const char *root = rts_path_parent(ctx, lock_path(ctx, sync));
        if (rts_eq(url, rts_url_of_path(
                            ctx, rts_str_is(below, ".") ? root : rts_os_absolute(ctx, rts_path(ctx, root, below.at)))))
            return true;
    }
    return false;
}

/* `uv sync` takes no build constraints, so it would build against CUDA's torch. It keeps what `uv pip` has built. */
static bool build_first(rts_installer *installer, const rts_terms *terms)
{
    rts_ctx *ctx = installer->ctx;
    const rts_uv_sync *sync = rts_uv_sync_of(installer);
    for (size_t i = 0; i < installer->sources.n; i++) {
        const char *name = installer->sources.at[i]->name;
        const rts_chosen_release *release = name ? rts_survey_release(sync->releases, name) : NULL;
        if (!release || !release->is_direct || !installer->sources.at[i]->is_ready)
            continue;
        const char *url = release->wheel->url;
        rts_set_run build = {.destination = terms->destination, .purpose = RTS_TO_BUILD_AGAIN};
        rts_facts_set(ctx, &build.lines, name,
                      is_editable(ctx, sync, url) ? rts_fmt(ctx, "-e %s", url) : rts_fmt(ctx, "%s @ %s", name, url),
                      NULL);
        if (!rts_uv.install_set(installer, &build))
            return false;
        /* A release from an index must not look like one from a URL. */
        const rts_locked *locked = rts_find_locked(installer, terms->destination, name);
        const rts_installed_package *built =
            rts_machine_package(rts_packages_in(ctx, installer->python->executable), name);
        if (built && locked && !locked->line->url)
            rts_os_remove(ctx, rts_path(ctx, built->folder, "direct_url.json"));
    }
    return true;
}

static bool run(rts_installer *installer, const rts_terms *terms)
{
    if (terms && !build_first(installer, terms))
        return false;
    rts_process child =
        terms ? rts_uv_sync_command(installer, "sync --inexact", "inexact", &rts_uv_sync_of(installer)->hidden)
              : rts_uv_sync_command(installer, "sync", "", NULL);
    rts_installer_show(installer, &child);
    bool finished = rts_installer_start(installer, &child) && rts_installer_finish(installer, &child);
    installer->status = child.status;
    installer->output = "";
    return finished;
}

/* The project's overrides and constraints reach `uv pip` too, and may contradict the set. So a run that fails is made
 * once more outside the project, with its indexes. */
static bool install_set(rts_installer *installer, const rts_set_run *set)
{
    rts_ctx *ctx = installer->ctx;
    rts_install_request *request = &rts_uv_sync_of(installer)->request;
    const rts_install_request inside = *request;
    size_t findings = ctx->findings.n;
    if (rts_uv.install_set(installer, set))
        return true;
    if (ctx->status != RTS_EXIT_INSTALL)
        return false;
    ctx->findings.n = findings;
    ctx->status = RTS_EXIT_OK;
    request->application.options = rts_uv.indexes(installer);
    request->arguments = rts_options_among(ctx, &inside.arguments, "project", false);
    rts_arguments_add(ctx, &request->arguments, "project", installer->folder);
    bool is_installed = rts_uv.install_set(installer, set);
    *request = inside;
    return is_installed;
}

/* The environment is known already, so uv is not started. */
static bool ask(rts_installer *installer)
{
    rts_install_request unnamed = *installer->request;
    unnamed.program.n = 0;
    rts_installer reader = {installer->ctx, &unnamed, .python = installer->python};
    bool has_read = rts_uv.ask(&reader);
    installer->settings = reader.settings;
    return has_read;
}

rts_uv_sync *rts_uv_sync_new(rts_ctx *ctx, const rts_install_request *like, const rts_arguments *options)
{
    rts_uv_sync *sync = RTS_NEW(ctx, rts_uv_sync);
    *sync = (rts_uv_sync){*like, .kind = rts_uv};
    sync->kind.ask = ask;
    sync->kind.survey = rts_uv_sync_survey;
    sync->kind.run = run;
    sync->kind.install_set = install_set;
    sync->request.kind = &sync->kind;
    sync->request.arguments = *options;
    sync->request.application = (rts_application){0};
    sync->folder = rts_arguments_find(options, "script") ? NULL : rts_uv_project_folder(ctx, options);
    return sync;
}
