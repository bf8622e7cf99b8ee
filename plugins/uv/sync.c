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

#define OUTPUT_OPTIONS "quiet verbose color output-format dry-run check "
#define PARTIAL_OPTIONS "no-install-project no-install-workspace no-install-local "

static rts_uv_sync *sync_of(const rts_installer *installer) { return (rts_uv_sync *)installer->request; }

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

static rts_process command(const rts_installer *installer, const char *words, const char *withheld,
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

static bool succeeds(const rts_installer *installer, rts_process *child)
{
    return rts_installer_start(installer, child) && rts_installer_finish(installer, child) && rts_succeeded(child);
}

bool rts_uv_sync_read_lock(rts_installer *installer)
{
    rts_ctx *ctx = installer->ctx;
    rts_uv_sync *sync = sync_of(installer);
    const rts_arguments *options = &sync->request.arguments;
    bool is_dry = sync->request.only_surveys || rts_arguments_find(options, "dry-run check");
    rts_process child =
        command(installer, "export --format requirements.txt --no-hashes --no-header --color never",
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
    if (!succeeds(installer, &child))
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
static bool sync_only(rts_installer *installer, const rts_strings *names, const char *folder)
{
    rts_ctx *ctx = installer->ctx;
    const rts_uv_sync *sync = sync_of(installer);
    rts_strings others = {0};
    for (size_t i = 0; i < sync->locked.n; i++)
        if (!rts_strings_has(names, sync->locked.at[i].line->name))
            RTS_PUSH(ctx, others, sync->locked.at[i].line->name);
    rts_process child = command(
        installer, sync->folder ? "sync --inexact --no-install-local" : "sync --inexact",
        folder ? OUTPUT_OPTIONS PARTIAL_OPTIONS "inexact active" : OUTPUT_OPTIONS PARTIAL_OPTIONS "inexact", &others);
    if (folder)
        RTS_PUSH(ctx, child.environment, rts_fmt(ctx, "UV_PROJECT_ENVIRONMENT=%s", folder));
    return succeeds(installer, &child);
}

const char *rts_uv_sync_environment(rts_installer *installer, bool may_make)
{
    rts_process child = command(installer, "sync --dry-run --output-format json", OUTPUT_OPTIONS, NULL);
    child.output_mode = RTS_CAPTURE_STDOUT;
    /* The lock may have no wheel of its GPU packages for this platform. */
    for (size_t i = 0; i < sync_of(installer)->locked.n; i++)
        RTS_PUSH(installer->ctx, child.arguments,
                 rts_fmt(installer->ctx, "--no-install-package=%s", sync_of(installer)->locked.at[i].line->name));
    const rts_json *said =
        succeeds(installer, &child)
            ? rts_json_get(rts_json_parse(installer->ctx, rts_s(child.output), &(rts_json_outcome){0}), "sync")
            : NULL;
    bool is_there = rts_word_in_list(rts_s(rts_json_str(said, "action")), "check update");
    return said && (is_there || (may_make && sync_only(installer, &(rts_strings){0}, NULL)))
               ? rts_json_str(rts_json_get(said, "environment"), "path")
               : NULL;
}

bool rts_uv_sync_is_done(rts_installer *installer, const rts_strings *hidden)
{
    rts_process child = command(installer, "sync --check --inexact", OUTPUT_OPTIONS "inexact", hidden);
    return succeeds(installer, &child);
}

static bool applies(rts_ctx *ctx, const rts_locked *locked, const rts_destination *destination)
{
    return rts_requirement_applies(ctx, locked->line, &destination->python, NULL);
}

static const rts_locked *find_locked(const rts_installer *installer, const rts_destination *destination,
                                     const char *name)
{
    const rts_uv_sync *sync = sync_of(installer);
    for (size_t i = 0; i < sync->locked.n; i++)
        if (rts_eq(sync->locked.at[i].line->name, name) && applies(installer->ctx, &sync->locked.at[i], destination))
            return &sync->locked.at[i];
    return NULL;
}

/* Adds the requirements on a locked package: those that always hold, or else those of extras and groups. Which of
 * these the sync selects is not known, but it is none that rejects the locked version. */
static void add_limits(rts_ctx *ctx, const rts_locked *locked, const rts_python *python, rts_demand from,
                       const rts_metadata *metadata, rts_needs *limits)
{
    const rts_version *version = rts_locked_version(ctx, locked);
    for (size_t before = limits->n, pass = 0; metadata && pass < 2 && limits->n == before; pass++) {
        for (size_t i = 0; i < metadata->requires.n; i++) {
            from.requirement = metadata->requires.at[i];
            if (rts_eq(from.requirement->name, locked->line->name) &&
                rts_requirement_applies(ctx, from.requirement, python, pass ? &metadata->extras : NULL) &&
                (!version || rts_specifier_allows(&from.requirement->spec, version)))
                RTS_PUSH(ctx, *limits, from);
        }
    }
}

static const rts_metadata *lines_of(rts_ctx *ctx, const rts_json *lists, const char *key)
{
    rts_metadata *metadata = RTS_NEW(ctx, rts_metadata);
    RTS_JSON_EACH (line, rts_json_get(lists, key))
        rts_metadata_require(ctx, metadata, rts_json_text(line));
    return metadata;
}

static rts_machine *packages_in(rts_ctx *ctx, const char *place)
{
    rts_machine *there = rts_machine_new(ctx);
    if (rts_exists(ctx, place) && rts_detect_python(ctx, there, place, false) && there->interpreter)
        rts_detect_packages(ctx, there);
    return there;
}

/* A lock has no specifiers. They are in the workspace's files, and in the metadata of the locked releases; those that
 * are not installed yet go into a temporary environment, from uv's cache or into it. */
static rts_needs read_limits(rts_installer *installer, const rts_destination *destination)
{
    rts_ctx *ctx = installer->ctx;
    const rts_uv_sync *sync = sync_of(installer);
    rts_json_writer request = rts_pyproject_request(ctx, "all-lists", sync->folder);
    const char *error, *folder = rts_installer_folder(installer) ? rts_path(ctx, installer->folder, "parents") : NULL;
    const rts_json *own = sync->folder ? rts_pyproject_ask(ctx, installer->python, &request, &error) : NULL;
    rts_strings missing = {0}, unread = {0}; /* a source package cannot be built yet */
    rts_needs limits = {0};
    for (size_t i = 0; i < sync->hidden.n; i++) {
        const rts_strings *parents = &find_locked(installer, destination, sync->hidden.at[i])->parents;
        for (size_t j = 0; j < parents->n; j++) {
            const rts_chosen_release *release = rts_survey_release(sync->releases, parents->at[j]);
            if (release && !release->is_installed && !rts_json_get(own, parents->at[j]))
                rts_strings_add(ctx, release->is_source ? &unread : &missing, parents->at[j]);
        }
    }
    if (missing.n && !(sync->folder && folder && sync_only(installer, &missing, folder)))
        for (size_t i = 0; i < missing.n; i++)
            RTS_PUSH(ctx, unread, missing.at[i]);
    if (unread.n)
        rts_finding_add(ctx, RTS_WARNING, "limits-unchecked", NULL,
                        "the limits of %s on the GPU packages could not be read", rts_join(ctx, &unread, ", "));
    const rts_machine *here = packages_in(ctx, installer->python->executable),
                      *apart = folder ? packages_in(ctx, folder) : here;
    for (size_t i = 0; i < sync->hidden.n; i++) {
        const rts_locked *locked = find_locked(installer, destination, sync->hidden.at[i]);
        const rts_demand of_project = {.parent = "pyproject.toml"};
        add_limits(ctx, locked, &destination->python, of_project, lines_of(ctx, own, "tool.uv"), &limits);
        for (size_t j = 0; j < locked->parents.n; j++) {
            const char *name = locked->parents.at[j];
            rts_installed_package *package = rts_machine_package(rts_strings_has(&missing, name) ? apart : here, name);
            if (rts_json_get(own, name))
                add_limits(ctx, locked, &destination->python, of_project, lines_of(ctx, own, name), &limits);
            else if (package && !rts_is_hidden(ctx, destination, name))
                add_limits(ctx, locked, &destination->python,
                           (rts_demand){.parent = rts_wheel_pin(ctx, package->wheel)},
                           rts_package_metadata(ctx, package), &limits);
        }
    }
    return limits;
}

/* The set brings its own SDK and kernels, and what only hidden packages require is theirs to bring. */
static void add_need(rts_installer *installer, const rts_destination *destination, const rts_locked *locked,
                     rts_needs *needs)
{
    rts_ctx *ctx = installer->ctx;
    const rts_uv_sync *sync = sync_of(installer);
    const char *name = locked->line->name;
    const rts_version *version = rts_locked_version(ctx, locked);
    rts_role role = rts_package_role(ctx, name);
    bool is_needed = !locked->parents.n || role == RTS_ROLE_ROOT || role == RTS_ROLE_COMPANION;
    for (size_t i = 0; i < locked->parents.n; i++)
        is_needed |= !rts_is_hidden(ctx, destination, locked->parents.at[i]);
    if (!is_needed || role == RTS_ROLE_SDK || rts_device_wheel_parent(ctx, name, NULL) ||
        rts_is_sdk_libraries(ctx, name))
        return;
    bool is_pinned = version && role != RTS_ROLE_TRITON &&
                     sync->strictness <= (role == RTS_ROLE_ROOT ? RTS_ROOT_AS_LOCKED : RTS_ALL_AS_LOCKED);
    /* A file's name asks for that very build. */
    const char *text = !is_pinned ? name
                       : rts_eq(name, rts_default_root(ctx)) && rts_label_backend(version) == destination->backend
                           ? rts_fmt(ctx, "%s @ file:///%s-%s-py3-none-any.whl", name, name, version->text)
                           : rts_fmt(ctx, "%s==%s", name, rts_version_public(ctx, version));
    RTS_PUSH(ctx, *needs, (rts_demand){"the lock", NULL, rts_requirement_parse(ctx, rts_s(text)), RTS_WANTED});
}

/* uv writes one key a line, so the URL of a release's sdist is found without parsing TOML. NULL if it has none. */
static const char *sdist_url(rts_ctx *ctx, const rts_uv_sync *sync, const rts_wheel *release)
{
    rts_str rest = rts_s(rts_replace(ctx, rts_uv_sync_lock(ctx, sync).at, "\r", ""));
    rts_str_seek(&rest, rts_fmt(ctx, "\nname = \"%s\"\nversion = \"%s\"\n", release->name, release->version->text));
    rest = rts_str_head(rest, rts_str_find(rest, "\n\n"));
    if (!rts_str_seek(&rest, "\nsdist = { url = \""))
        return NULL;
    const char *url = rts_dup(ctx, rts_str_cut(&rest, '"'));
    return rts_str_eat(&rest, ", hash = \"sha256:")
               ? rts_fmt(ctx, "%s#sha256=%s", url, rts_dup(ctx, rts_str_cut(&rest, '"')))
               : url;
}

/* With --no-build, a dry run stops at the first release that has no wheel for this machine, and names it. */
static void find_sdists(rts_installer *installer, rts_survey *found)
{
    rts_ctx *ctx = installer->ctx;
    const rts_uv_sync *sync = sync_of(installer);
    for (;;) {
        rts_strings known;
        RTS_LIST_COPY(ctx, known, sync->hidden);
        for (size_t i = 0; i < found->releases.n; i++)
            if (found->releases.at[i].is_source || found->releases.at[i].is_installed)
                RTS_PUSH(ctx, known, found->releases.at[i].wheel->name);
        if (known.n == sync->hidden.n + found->releases.n)
            return;
        rts_process child = command(installer, "sync --dry-run --frozen --no-build --color never",
                                    OUTPUT_OPTIONS "locked frozen no-build upgrade upgrade-package", &known);
        RTS_PUSH(ctx, child.environment, "UV_LOCKED");
        rts_str rest = rts_s(succeeds(installer, &child) ? NULL : child.output);
        rts_chosen_release *release = rts_str_has(rest, "`--no-build`") && rts_str_seek(&rest, "Distribution `")
                                          ? rts_survey_release(found, rts_name_normalise(ctx, rts_name_take(&rest)))
                                          : NULL;
        if (!release || release->is_source)
            return;
        release->is_source = true;
        release->is_direct = release->wheel->version && (release->wheel->url = sdist_url(ctx, sync, release->wheel));
    }
}

/* The dry run prints " + name==1.0" for what would come, and " - name==1.0" for what would go. */
static rts_survey *find_releases(rts_installer *installer, const rts_destination *destination)
{
    rts_ctx *ctx = installer->ctx;
    rts_uv_sync *sync = sync_of(installer);
    rts_process child = command(installer, "sync --dry-run --color never", OUTPUT_OPTIONS, &sync->hidden);
    rts_survey *found = RTS_NEW(ctx, rts_survey);
    if (!succeeds(installer, &child) && ctx->status)
        return NULL;
    *found = (rts_survey){.status = child.status, .message = child.output};
    for (size_t i = 0; i < sync->locked.n; i++) {
        const rts_locked *each = &sync->locked.at[i];
        if (applies(ctx, each, destination) && !rts_strings_has(&sync->hidden, each->line->name))
            rts_survey_add(ctx, found,
                           (rts_chosen_release){rts_wheel_new(ctx, each->line->name, rts_locked_version(ctx, each)),
                                                .is_installed = true});
    }
    rts_strings coming = {0}, going = {0};
    for (rts_str rest = rts_s(child.output), line; rts_str_line(&rest, &line);) {
        rts_strings *list = rts_str_eat(&line, " + ") ? &coming : rts_str_eat(&line, " - ") ? &going : NULL;
        const char *name = list ? rts_name_normalise(ctx, rts_name_take(&line)) : NULL;
        if (!name)
            continue;
        RTS_PUSH(ctx, *list, name);
        /* What goes is listed too, so that its limits on the set do not count. */
        if (rts_survey_release(found, name))
            rts_survey_release(found, name)->is_installed = false;
        else if (!rts_is_hidden(ctx, destination, name))
            rts_survey_add(ctx, found, (rts_chosen_release){.wheel = rts_wheel_new(ctx, name, NULL)});
        rts_chosen_release *release = list == &coming ? rts_survey_release(found, name) : NULL;
        if (release &&
            (rts_str_eat(&line, " @ ") || (rts_str_seek(&line, " (from ") && rts_str_drop_suffix(&line, ")")))) {
            release->wheel->url = rts_dup(ctx, line);
            release->is_direct = true;
            release->is_source = !rts_wheel_from_filename(ctx, rts_url_filename(ctx, line));
        }
    }
    if (coming.n)
        find_sdists(installer, found);
    sync->strays = (rts_strings){0};
    for (size_t i = 0; i < going.n; i++)
        if (!rts_strings_has(&coming, going.at[i]))
            RTS_PUSH(ctx, sync->strays, going.at[i]);
    /* An inexact sync too must not leave CUDA's packages of this lock beside the set. */
    for (size_t i = 0; i < sync->hidden.n; i++)
        RTS_PUSH(ctx, sync->strays, sync->hidden.at[i]);
    return found;
}

static bool breaks_constraint(rts_ctx *ctx, const rts_locked *locked, const rts_terms *terms)
{
    const rts_version *version = rts_locked_version(ctx, locked);
    for (size_t i = 0; version && i < terms->constraints.n; i++) {
        const rts_requirement *limit = rts_requirement_parse(ctx, rts_s(terms->constraints.at[i]));
        if (limit && rts_eq(limit->name, locked->line->name) && !rts_specifier_allows(&limit->spec, version))
            return true;
    }
    return false;
}

static rts_survey *survey(rts_installer *installer, const rts_terms *terms)
{
    rts_ctx *ctx = installer->ctx;
    rts_uv_sync *sync = sync_of(installer);
    rts_strings hidden = {0};
    rts_needs needs = {0};
    for (size_t i = 0; i < sync->locked.n; i++) {
        const rts_locked *each = &sync->locked.at[i];
        bool is_hidden = rts_is_hidden(ctx, terms->destination, each->line->name);
        if (!applies(ctx, each, terms->destination))
            continue;
        /* A locked release that the set rejects, such as a sympy, is left to the set's own run. */
        if (is_hidden || breaks_constraint(ctx, each, terms))
            RTS_PUSH(ctx, hidden, each->line->name);
        if (is_hidden)
            add_need(installer, terms->destination, each, &needs);
    }
    bool is_known = sync->releases && rts_eq(rts_join(ctx, &hidden, " "), rts_join(ctx, &sync->hidden, " "));
    sync->hidden = hidden;
    if (!is_known && !(sync->releases = find_releases(installer, terms->destination)))
        return NULL;
    if (!sync->releases->status && !rts_uv_look_at_sources(installer, terms->destination, sync->releases))
        return NULL;
    if (sync->strictness && !sync->limits && !sync->releases->status) {
        sync->limits = RTS_NEW(ctx, rts_needs);
        *sync->limits = read_limits(installer, terms->destination);
    }
    rts_survey *result = RTS_NEW(ctx, rts_survey);
    *result = *sync->releases;
    RTS_LIST_COPY(ctx, result->needs, needs);
    for (size_t i = 0; sync->strictness && sync->limits && i < sync->limits->n; i++) {
        rts_demand limit = sync->limits->at[i];
        limit.kind = RTS_CONSTRAINT;
        if (limit.requirement->spec.n && rts_is_hidden(ctx, terms->destination, limit.requirement->name))
            RTS_PUSH(ctx, result->needs, limit);
    }
    return result;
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
    const rts_uv_sync *sync = sync_of(installer);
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
        const rts_locked *locked = find_locked(installer, terms->destination, name);
        const rts_installed_package *built = rts_machine_package(packages_in(ctx, installer->python->executable), name);
        if (built && locked && !locked->line->url)
            rts_os_remove(ctx, rts_path(ctx, built->folder, "direct_url.json"));
    }
    return true;
}

static bool run(rts_installer *installer, const rts_terms *terms)
{
    if (terms && !build_first(installer, terms))
        return false;
    rts_process child = terms ? command(installer, "sync --inexact", "inexact", &sync_of(installer)->hidden)
                              : command(installer, "sync", "", NULL);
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
    rts_install_request *request = &sync_of(installer)->request;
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
    sync->kind.survey = survey;
    sync->kind.run = run;
    sync->kind.install_set = install_set;
    sync->request.kind = &sync->kind;
    sync->request.arguments = *options;
    sync->request.application = (rts_application){0};
    sync->folder = rts_arguments_find(options, "script") ? NULL : rts_uv_project_folder(ctx, options);
    return sync;
}
