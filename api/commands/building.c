/* Lets the installer build source packages against the installed set, and builds again what the set has left behind. */
#include "api/commands/installed_code.h"
#include "api/commands/pipeline.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/base/url.h"
#include "environment/build_tools.h"
#include "environment/dist_info.h"
#include "plugins/sources/build_hook.h"
#include "resolver/net/cache.h"

enum { FIRST_SIGN = 10000, SIGN_INTERVAL = 30000 /* milliseconds between the signs that a build is alive */ };

static bool is_quiet(const rts_building *b) { return rts_installer_setting_is_on(&b->job->installer, "quiet"); }

static rts_str read_log(const rts_building *b, const rts_source_package *source)
{
    const char *path = rts_build_log(&b->job->installer, source);
    rts_str text;
    return path && !rts_read_file(b->job->ctx, path, RTS_MAX_PAGE, &text) ? text : rts_s("");
}

void rts_building_tick(void *building)
{
    rts_building *b = building;
    rts_installer *installer = &b->job->installer;
    uint64_t now = rts_os_milliseconds();
    rts_transaction_tick(b->transaction);
    if (!b->next_sign || now < b->next_sign)
        return;
    b->next_sign = now + SIGN_INTERVAL;
    rts_build_hook_collect(installer, b->destination);
    for (size_t i = 0; !is_quiet(b) && i < installer->sources.n; i++)
        if (rts_build_is_running(installer, installer->sources.at[i]))
            rts_log(installer->ctx, "still building %s, after %u:%02u",
                    rts_source_title(installer->ctx, installer->sources.at[i]), (unsigned)((now - b->began) / 60000),
                    (unsigned)((now - b->began) / 1000 % 60));
}

static bool variables_of(rts_building *b, const rts_source_package *source, rts_facts *variables)
{
    rts_job *job = b->job;
    const rts_installed_package *sdk = rts_machine_package(job->machine, rts_sdk_package(job->ctx, RTS_SDK_META));
    bool uses_sdk = sdk && rts_source_needs_sdk(source) && b->destination->backend == RTS_BACKEND_ROCM;
    bool unpacks = uses_sdk && !rts_eq(b->unpacked, sdk->folder);
    if (unpacks && !is_quiet(b))
        rts_log(job->ctx, "preparing ROCm's compiler");
    if (unpacks && !rts_unpack_sdk(&job->environment, b->transaction, &b->sdk))
        return false;
    b->unpacked = uses_sdk ? sdk->folder : b->unpacked;
    *variables = rts_source_variables(job->ctx, source, b->destination, uses_sdk ? b->sdk : NULL);
    return true;
}

/* With `other`, any build that no entry names goes ahead as that one would. */
static bool allow(rts_building *b, const rts_source_packages *sources, const rts_source_package *other)
{
    rts_ctx *ctx = b->job->ctx;
    rts_installer *installer = &b->job->installer;
    rts_ready_builds ready = {0};
    rts_facts variables;
    for (size_t i = 0; i < sources->n; i++) {
        rts_source_package *each = sources->at[i];
        if (!variables_of(b, each, &variables))
            return false;
        RTS_PUSH(ctx, ready, (rts_ready_build){each->key, variables});
        each->is_ready = true;
        each->is_stopped = false;
    }
    if (other && !variables_of(b, other, &variables))
        return false;
    if (other)
        RTS_PUSH(ctx, ready, (rts_ready_build){"*", variables});
    RTS_LIST_CLEAR(installer->lent);
    for (size_t i = 0; i < b->job->machine->packages.n; i++)
        if (rts_is_build_package(ctx, b->job->machine->packages.at[i]->wheel->name))
            RTS_PUSH(ctx, installer->lent, b->job->machine->packages.at[i]->wheel);
    b->began = rts_os_milliseconds();
    b->next_sign = b->began + FIRST_SIGN;
    return rts_build_hook_write(installer, b->destination, &ready,
                                b->unpacked || sources->n ? rts_find_vcvars(ctx) : NULL);
}

static bool needs_root(rts_ctx *ctx, const rts_survey *survey, const char *name)
{
    for (size_t i = 0; i < survey->needs.n; i++)
        if (rts_eq(survey->needs.at[i].parent, name) &&
            rts_eq(survey->needs.at[i].requirement->name, rts_default_root(ctx)))
            return true;
    return false;
}

bool rts_building_prepare(rts_building *b, const rts_survey *survey, bool *must_survey)
{
    rts_job *job = b->job;
    rts_ctx *ctx = job->ctx;
    rts_strings stale = {0};
    *must_survey = false;
    if (!rts_survey_has_source(survey))
        return true;
    rts_detect_packages(ctx, job->machine);
    for (size_t i = 0; i < survey->builds.n; i++) {
        rts_source_package *each = survey->builds.at[i];
        const char *set = rts_source_set(ctx, each, b->destination, job->machine);
        if (each->is_ready && rts_eq(set, each->built_for))
            continue;
        if (!is_quiet(b))
            rts_log(ctx, "building %s%s%s", rts_source_title(ctx, each), *set ? " against " : "", set);
        each->built_for = set;
        *must_survey = true;
        if (each->name)
            RTS_PUSH(ctx, stale, each->name);
    }
    /* One that imports torch in a roundabout way shows that only when it runs, which a cached one never does. */
    for (size_t i = 0; !*must_survey && i < survey->releases.n; i++) {
        const rts_chosen_release *each = &survey->releases.at[i];
        if (each->is_source && !each->is_installed && !rts_survey_build(survey, each->wheel->name) &&
            needs_root(ctx, survey, each->wheel->name))
            RTS_PUSH(ctx, stale, each->wheel->name);
    }
    return allow(b, &survey->builds, *must_survey ? NULL : &(rts_source_package){0}) &&
           (!stale.n || !job->request->kind->forget_builds ||
            job->request->kind->forget_builds(&job->installer, &stale));
}

static bool stamp(rts_building *b, const rts_source_package *source)
{
    rts_ctx *ctx = b->job->ctx;
    const rts_installed_package *package = source->name ? rts_machine_package(b->job->machine, source->name) : NULL;
    if (!package)
        return true;
    rts_source_package built = *source;
    built.built_for = rts_source_set(ctx, source, b->destination, b->job->machine);
    int error = rts_dist_info_write(ctx, package, RTS_BUILD_STAMP, rts_s(rts_source_json(ctx, &built)));
    /* ENOENT is an old pip's .egg-info, which has no RECORD to list the stamp in. */
    if (error && error != ENOENT)
        return rts_fail(ctx, RTS_EXIT_INSTALL, "write-failed", "free some space", "cannot write in %s: %s",
                        package->folder, rts_os_error(ctx, error));
    /* Otherwise the plain installer would hand it to any other torch. A linked install needs its copy there. */
    const rts_installer_kind *installer = b->job->request->kind;
    if (installer->forget_builds && !rts_os_read_link(ctx, rts_path(ctx, package->folder, "METADATA"))) {
        rts_attempt earlier = rts_attempt_begin(ctx);
        installer->forget_builds(&b->job->installer, &(rts_strings){&built.name, 1, 1});
        rts_attempt_end(ctx, earlier);
    }
    rts_code_kind kind = rts_source_compiles(source) && b->destination->backend == RTS_BACKEND_ROCM
                             ? rts_installed_code_kind(ctx, package)
                             : RTS_CODE_UNKNOWN;
    if (kind == RTS_CODE_NO_LIBRARY || kind == RTS_CODE_NOT_AMD)
        rts_finding_add(ctx, RTS_WARNING, "no-gpu-code",
                        "it may compile that at first use; if not, its own instructions may name a switch for ROCm",
                        "%s was built, but holds no code for the GPU", rts_source_title(ctx, source));
    return true;
}

/* The requirement that an installed package came from. NULL if that was a file or a folder, and is gone. */
static const char *origin_of(rts_ctx *ctx, const rts_installed_package *package)
{
    const char *text = rts_read_small(ctx, rts_path(ctx, package->folder, "direct_url.json"));
    const rts_json *origin = rts_json_parse(ctx, rts_s(text), &(rts_json_outcome){0}),
                   *repository = rts_json_get(origin, "vcs_info");
    const char *url = rts_json_str(origin, "url"), *below = rts_json_str(origin, "subdirectory");
    if (!url)
        return rts_fmt(ctx, "--no-binary %s\n%s", package->wheel->name, rts_wheel_pin(ctx, package->wheel));
    if (rts_starts(url, "file:") && !rts_exists(ctx, rts_url_to_path(ctx, url)))
        return NULL;
    if (repository)
        url = rts_fmt(ctx, "%s+%s@%s", rts_json_str(repository, "vcs"), url, rts_json_str(repository, "commit_id"));
    url = below ? rts_fmt(ctx, "%s#subdirectory=%s", url, below) : url;
    return rts_fmt(ctx, "%s%s", rts_json_true(rts_json_get(origin, "dir_info"), "editable") ? "-e " : "", url);
}

static bool build_again(rts_building *b, const rts_installed_package *package, const rts_source_package *source)
{
    rts_job *job = b->job;
    rts_ctx *ctx = job->ctx;
    const rts_installer_kind *kind = job->request->kind;
    const char *line = origin_of(ctx, package), *title = rts_source_title(ctx, source), *name = source->name;
    const rts_strings names = {&name, 1, 1};
    rts_set_run run = {.destination = b->destination, .purpose = RTS_TO_BUILD_AGAIN};
    rts_facts_set(ctx, &run.lines, name, line, NULL);
    if (line) {
        rts_log(ctx, "building %s again, for the new set", title);
        if (!rts_check_build_tools(ctx, job->machine, source, true) ||
            !rts_transaction_save(b->transaction, &names, &(rts_strings){0}) ||
            !allow(b, &(rts_source_packages){0}, source) ||
            (kind->forget_builds && !kind->forget_builds(&job->installer, &names)))
            return false;
        rts_attempt earlier = rts_attempt_begin(ctx);
        RTS_LIST_CLEAR(job->installer.sources);
        bool is_built = kind->install_set(&job->installer, &run);
        rts_attempt attempt = rts_attempt_end(ctx, earlier);
        rts_build_hook_collect(&job->installer, b->destination);
        if (is_built) {
            rts_detect_packages(ctx, job->machine);
            return stamp(b, source);
        }
        if (job->installer.sources.n || rts_cancelled(ctx)) {
            rts_attempt_adopt(ctx, &attempt);
            return rts_fail(ctx, RTS_EXIT_INSTALL, "source-build-failed",
                            rts_fmt(ctx, "uninstall %s, or stay with this set", name),
                            "%s cannot be built for the new set", title);
        }
    }
    rts_finding_add(ctx, RTS_WARNING, "needs-other-torch", "install it again from its source",
                    "%s was built against %s, and its source cannot be had to build it again", title,
                    source->built_for);
    return true;
}

bool rts_building_finish(rts_building *b, const rts_survey *survey, bool set_has_changed)
{
    rts_job *job = b->job;
    rts_ctx *ctx = job->ctx;
    rts_build_hook_collect(&job->installer, b->destination);
    for (size_t i = 0; i < job->installer.sources.n; i++) {
        const rts_source_package *each = job->installer.sources.at[i];
        const rts_chosen_release *release = each->name && survey ? rts_survey_release(survey, each->name) : NULL;
        if (release && release->is_source && rts_build_log(&job->installer, each) && !stamp(b, each))
            return false;
    }
    const rts_machine before = *job->machine;
    for (size_t i = 0; set_has_changed && i < before.packages.n; i++) {
        const rts_source_package *source = rts_source_of_package(ctx, before.packages.at[i]);
        if (source && !rts_eq(source->built_for, rts_source_set(ctx, source, b->destination, job->machine)) &&
            !build_again(b, before.packages.at[i], source))
            return false;
    }
    return true;
}

/* A compiler's message is "FILE:LINE: error: ..." or "FILE(LINE): error C1083: ...". */
static const char *first_error(rts_ctx *ctx, rts_str log)
{
    static const char *const signs[] = {": error", "fatal error", "CMake Error", "Error: ", "error: "};
    for (size_t i = 0; i < RTS_COUNT(signs); i++)
        for (rts_str rest = log, line; rts_str_line(&rest, &line);)
            if (rts_str_has(line, signs[i]))
                return rts_dup(ctx, rts_str_head(rts_str_trim(line), 500));
    return NULL;
}

void rts_building_explain(rts_building *b)
{
    rts_ctx *ctx = b->job->ctx;
    rts_installer *installer = &b->job->installer;
    rts_build_hook_collect(installer, b->destination);
    for (size_t i = 0; !rts_cancelled(ctx) && i < installer->sources.n; i++) {
        const rts_source_package *source = installer->sources.at[i];
        rts_str log = read_log(b, source);
        const char *error = first_error(ctx, log), *cache = error ? rts_cache_folder(ctx) : NULL;
        const char *kept =
            cache ? rts_path(ctx, cache, rts_fmt(ctx, "build-%s.log", source->name ? source->name : source->key))
                  : NULL;
        bool is_kept = kept && !rts_make_folders(ctx, cache, true) && !rts_write_file(ctx, kept, log);
        if (!error)
            continue;
        rts_finding *finding = rts_finding_add(
            ctx, RTS_ERROR, "source-build-failed", is_kept ? rts_fmt(ctx, "the whole log is %s", kept) : NULL,
            "%s could not be built; this is its first error", rts_source_title(ctx, source));
        RTS_PUSH(ctx, finding->evidence, rts_text_safe(ctx, error));
    }
}
