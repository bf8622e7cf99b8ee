/* Learns from a project's lock what a sync would install, and what that needs of the GPU packages. */
#include "core/base/limits.h"
#include "core/base/url.h"
#include "core/model/package.h"
#include "core/os/os.h"
#include "detector/python/python.h"
#include "plugins/pip/pyproject_file.h"
#include "plugins/uv/builds.h"
#include "plugins/uv/sync.h"

static bool applies(rts_ctx *ctx, const rts_locked *locked, const rts_destination *destination)
{
    return rts_requirement_applies(ctx, locked->line, &destination->python, NULL);
}

const rts_locked *rts_find_locked(const rts_installer *installer, const rts_destination *destination, const char *name)
{
    const rts_uv_sync *sync = rts_uv_sync_of(installer);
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

rts_machine *rts_packages_in(rts_ctx *ctx, const char *place)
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
    const rts_uv_sync *sync = rts_uv_sync_of(installer);
    rts_json_writer request = rts_pyproject_request(ctx, "all-lists", sync->folder);
    const char *error, *folder = rts_installer_folder(installer) ? rts_path(ctx, installer->folder, "parents") : NULL;
    const rts_json *own = sync->folder ? rts_pyproject_ask(ctx, installer->python, &request, &error) : NULL;
    rts_strings missing = {0}, unread = {0}; /* a source package cannot be built yet */
    rts_needs limits = {0};
    for (size_t i = 0; i < sync->hidden.n; i++) {
        const rts_strings *parents = &rts_find_locked(installer, destination, sync->hidden.at[i])->parents;
        for (size_t j = 0; j < parents->n; j++) {
            const rts_chosen_release *release = rts_survey_release(sync->releases, parents->at[j]);
            if (release && !release->is_installed && !rts_json_get(own, parents->at[j]))
                rts_strings_add(ctx, release->is_source ? &unread : &missing, parents->at[j]);
        }
    }
    if (missing.n && !(sync->folder && folder && rts_uv_sync_only(installer, &missing, folder)))
        for (size_t i = 0; i < missing.n; i++)
            RTS_PUSH(ctx, unread, missing.at[i]);
    if (unread.n)
        rts_finding_add(ctx, RTS_WARNING, "limits-unchecked", NULL,
                        "the limits of %s on the GPU packages could not be read", rts_join(ctx, &unread, ", "));
    const rts_machine *here = rts_packages_in(ctx, installer->python->executable),
                      *apart = folder ? rts_packages_in(ctx, folder) : here;
    for (size_t i = 0; i < sync->hidden.n; i++) {
        const rts_locked *locked = rts_find_locked(installer, destination, sync->hidden.at[i]);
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
    const rts_uv_sync *sync = rts_uv_sync_of(installer);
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
    const rts_uv_sync *sync = rts_uv_sync_of(installer);
    for (;;) {
        rts_strings known;
        RTS_LIST_COPY(ctx, known, sync->hidden);
        for (size_t i = 0; i < found->releases.n; i++)
            if (found->releases.at[i].is_source || found->releases.at[i].is_installed)
                RTS_PUSH(ctx, known, found->releases.at[i].wheel->name);
        if (known.n == sync->hidden.n + found->releases.n)
            return;
        rts_process child =
            rts_uv_sync_command(installer, "sync --dry-run --frozen --no-build --color never",
                                OUTPUT_OPTIONS "locked frozen no-build upgrade upgrade-package", &known);
        RTS_PUSH(ctx, child.environment, "UV_LOCKED");
        rts_str rest = rts_s(rts_uv_succeeds(installer, &child) ? NULL : child.output);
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
    rts_uv_sync *sync = rts_uv_sync_of(installer);
    rts_process child = rts_uv_sync_command(installer, "sync --dry-run --color never", OUTPUT_OPTIONS, &sync->hidden);
    rts_survey *found = RTS_NEW(ctx, rts_survey);
    if (!rts_uv_succeeds(installer, &child) && ctx->status)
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

rts_survey *rts_uv_sync_survey(rts_installer *installer, const rts_terms *terms)
{
    rts_ctx *ctx = installer->ctx;
    rts_uv_sync *sync = rts_uv_sync_of(installer);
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
