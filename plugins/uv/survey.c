/* Learns what a uv command would install, and what that needs of the hidden packages.
 *
 * A dry run with those hidden gives the releases, and says nothing of the hidden requirements. A second dry run hides
 * nothing and has every release pinned, so that uv lists all their requirements in its log before it turns to torch.
 * It is offline, so it fetches no torch, and it does not matter that it then fails. The log is no supported interface:
 * without it, the releases are installed into a temporary folder, and their metadata is read there. */
#include "core/model/package.h"
#include "core/os/os.h"
#include "detector/python/python.h"
#include "plugins/uv/builds.h"
#include "plugins/uv/stub_wheel.h"
#include "plugins/uv/uv.h"

/* We must read what uv prints, and the second run needs the first one's cache. */
#define WITHHELD "quiet verbose color output-format check dry-run no-cache no-cache-dir "
#define WITHHELD_OFFLINE WITHHELD "offline refresh refresh-package reinstall reinstall-package require-hashes"

static rts_process dry_run(rts_installer *installer, const rts_destination *destination, const char *withheld,
                           bool installs)
{
    rts_ctx *ctx = installer->ctx;
    rts_process child = rts_uv_command(installer, withheld);
    /* With nothing to upgrade, uv does not resolve what is installed already. */
    rts_process_add_words(ctx, &child,
                          installs ? "--color never" : "--dry-run --color never --upgrade-package no-such-package");
    RTS_PUSH(ctx, child.environment, "RUST_LOG=uv_resolver::resolver=debug");
    if (rts_installer_setting_is_on(installer, "no-cache-dir")) {
        RTS_PUSH(ctx, child.environment, "UV_NO_CACHE");
        RTS_PUSH(ctx, child.environment, rts_fmt(ctx, "UV_CACHE_DIR=%s", rts_path(ctx, installer->folder, "cache")));
    }
    if (!installs && (installer->request->ignores_installed || !installer->python) &&
        !rts_arguments_find(&installer->request->arguments, "target prefix"))
        RTS_PUSH(ctx, child.arguments,
                 rts_fmt(ctx, "--target=%s", rts_path(ctx, installer->folder, "nothing-installed")));
    else if (installer->request->only_surveys)
        RTS_PUSH(ctx, child.environment, "UV_BREAK_SYSTEM_PACKAGES=1");
    rts_uv_name_target(installer, destination, &child);
    return child;
}

static bool finish(rts_installer *installer, const rts_terms *terms, const char *withheld, rts_process *child,
                   rts_uv_log *log)
{
    if (!rts_uv_hook_builds(installer, child) || !rts_uv_add_words(installer, terms->destination, withheld, child) ||
        !rts_installer_start(installer, child) || !rts_installer_finish(installer, child))
        return false;
    *log = rts_uv_log_read(installer->ctx, child);
    return !strstr(child->output, "unexpected argument '--excludes'") ||
           rts_fail(installer->ctx, RTS_EXIT_USAGE, "no-installer",
                    "run `uv self update`, or upgrade it as you installed it",
                    "%s is too old: uv " RTS_OLDEST_UV " or later is needed", child->arguments.at[0]);
}

/* A stub must meet a pin such as ==2.7.0+cu128, so it takes that label. */
static const char *stub_version(rts_ctx *ctx, const rts_terms *terms, const rts_wheel *member)
{
    for (size_t i = 0; i < terms->labelled.n; i++) {
        const rts_version *pin = rts_specifier_pin(&terms->labelled.at[i].requirement->spec);
        if (pin && pin->local && rts_eq(terms->labelled.at[i].requirement->name, member->name) &&
            !rts_version_compare_public(pin, member->version))
            return pin->text;
    }
    return rts_version_public(ctx, member->version);
}

/* In a trial the set's root and companions are not hidden, but constrained to stubs of their versions. */
static bool add_stubs(rts_installer *installer, const rts_terms *terms, rts_strings *names, rts_strings *constraints)
{
    rts_ctx *ctx = installer->ctx;
    for (size_t i = 0; terms->set && i < terms->set->members.n; i++) {
        const rts_wheel *member = terms->set->members.at[i]->wheel;
        const char *path = rts_stub_wheel_write(ctx, installer->folder, member->name, stub_version(ctx, terms, member));
        if (!path)
            return false;
        RTS_PUSH(ctx, *names, member->name);
        RTS_PUSH(ctx, *constraints, rts_fmt(ctx, "%s @ %s", member->name, rts_url_of_path(ctx, path)));
    }
    return true;
}

/* A package that only a glob hides, such as nvidia-cublas-cu12, shows its name first in a dry run. */
static bool learn_hidden_names(rts_installer *installer, const rts_terms *terms, const rts_uv_log *log,
                               const rts_strings *known)
{
    size_t before = installer->hidden_names.n;
    for (size_t i = 0; i < log->survey.needs.n + log->survey.releases.n; i++) {
        const char *name = i < log->survey.needs.n ? log->survey.needs.at[i].requirement->name
                                                   : log->survey.releases.at[i - log->survey.needs.n].wheel->name;
        if (!rts_strings_has(known, name) && rts_is_hidden(installer->ctx, terms->destination, name))
            rts_strings_add(installer->ctx, &installer->hidden_names, name);
    }
    return installer->hidden_names.n > before;
}

static bool find_releases(rts_installer *installer, const rts_terms *terms, rts_uv_log *log)
{
    rts_ctx *ctx = installer->ctx;
    rts_strings stubs = {0}, constraints;
    RTS_LIST_COPY(ctx, constraints, terms->constraints);
    if (!add_stubs(installer, terms, &stubs, &constraints))
        return false;
    for (bool drops_sources = stubs.n;;) {
        const rts_strings hidden = rts_uv_hidden_names(installer, terms->destination, &stubs),
                          known = rts_uv_hidden_names(installer, terms->destination, &(rts_strings){0});
        const char *withheld = terms->set ? WITHHELD "require-hashes" : WITHHELD;
        rts_process child = dry_run(installer, terms->destination, withheld, false);
        /* A project written for CUDA sends torch to PyTorch's index in [tool.uv.sources]. */
        if (drops_sources && !rts_arguments_find(&installer->request->arguments, "no-sources no-sources-package"))
            RTS_PUSH(ctx, child.environment, rts_fmt(ctx, "UV_NO_SOURCES_PACKAGE=%s", rts_join(ctx, &stubs, " ")));
        if (!rts_uv_hide(installer, &child, &hidden) ||
            !rts_uv_add_file(installer, &child, "constraint", &constraints) ||
            !finish(installer, terms, withheld, &child, log) || (child.status && !rts_uv_look_again(installer, &child)))
            return false;
        /* With that variable, uv 0.14 does not look for the workspace. */
        if (drops_sources && strstr(log->survey.message, "is not a workspace member"))
            drops_sources = false;
        else if (!learn_hidden_names(installer, terms, log, &known))
            return true;
    }
}

static const char *pin_of(rts_ctx *ctx, const rts_chosen_release *release, bool with_extras)
{
    const char *extras =
        with_extras && release->extras.n ? rts_fmt(ctx, "[%s]", rts_join(ctx, &release->extras, ",")) : "";
    return release->is_direct || !release->wheel->version
               ? NULL
               : rts_fmt(ctx, "%s%s==%s", release->wheel->name, extras, release->wheel->version->text);
}

static void keep_hidden_needs(rts_ctx *ctx, const rts_terms *terms, const rts_uv_log *log, rts_survey *survey)
{
    for (size_t i = 0; i < log->survey.needs.n; i++) {
        const rts_demand *demand = &log->survey.needs.at[i];
        if ((!demand->parent || rts_survey_release(survey, demand->parent)) &&
            rts_is_hidden(ctx, terms->destination, demand->requirement->name))
            RTS_PUSH(ctx, survey->needs, *demand);
    }
}

/* Two needs that contradict each other end a run early, so it is repeated without the releases that were read.
 * `last` receives the last run. */
static bool read_needs_from_log(rts_installer *installer, const rts_terms *terms, rts_survey *survey, rts_uv_log *last,
                                bool *is_whole)
{
    rts_ctx *ctx = installer->ctx;
    rts_strings read = {0};
    for (size_t before = SIZE_MAX; !*is_whole && read.n != before;) {
        rts_process child = dry_run(installer, terms->destination, WITHHELD_OFFLINE, false);
        /* uv keeps no copy of a requirements file that it fetched. This run then gets torch's metadata too. */
        if (!installer->request->application.has_remote)
            RTS_PUSH(ctx, child.environment, "UV_OFFLINE=1");
        RTS_PUSH(ctx, child.environment, "UV_REQUIRE_HASHES");
        for (size_t i = 0; i < survey->releases.n; i++)
            if (!rts_strings_has(&read, survey->releases.at[i].wheel->name) &&
                pin_of(ctx, &survey->releases.at[i], true))
                RTS_PUSH(ctx, child.arguments, pin_of(ctx, &survey->releases.at[i], true));
        rts_strings hidden;
        RTS_LIST_COPY(ctx, hidden, read);
        for (size_t i = 0; i < installer->sources.n; i++)
            if (installer->sources.at[i]->is_stopped && installer->sources.at[i]->name)
                rts_strings_add(ctx, &hidden, installer->sources.at[i]->name);
        if (!rts_uv_hide(installer, &child, &hidden) || !finish(installer, terms, WITHHELD_OFFLINE, &child, last))
            return false;
        keep_hidden_needs(ctx, terms, last, survey);
        before = read.n;
        for (size_t i = 0; i < last->selected.n; i++)
            if (rts_survey_release(survey, last->selected.at[i]))
                rts_strings_add(ctx, &read, last->selected.at[i]);
        *is_whole = last->has_log && read.n == survey->releases.n;
    }
    return true;
}

static bool read_needs_from_files(rts_installer *installer, const rts_terms *terms, rts_survey *survey,
                                  const char *message)
{
    rts_ctx *ctx = installer->ctx;
    rts_strings hidden = rts_uv_hidden_names(installer, terms->destination, &(rts_strings){0}), pins = {0},
                words = rts_split(ctx, message, " \r\n=<>!~,[`+");
    /* A line of the user's that we could not read shows only in what the run with nothing hidden said. */
    for (size_t i = 0; installer->request->application.has_unread && i < hidden.n; i++)
        if (rts_strings_has(&words, hidden.at[i]))
            RTS_PUSH(ctx, survey->needs, (rts_demand){.requirement = rts_requirement_parse(ctx, rts_s(hidden.at[i]))});
    for (size_t i = 0; i < survey->releases.n; i++)
        if (pin_of(ctx, &survey->releases.at[i], false))
            RTS_PUSH(ctx, pins, pin_of(ctx, &survey->releases.at[i], false));
    rts_machine *there = rts_machine_new(ctx);
    there->python = terms->destination->python;
    there->interpreter = RTS_NEW(ctx, rts_interpreter);
    RTS_PUSH(ctx, there->interpreter->site,
             rts_path(ctx, installer->folder, rts_fmt(ctx, "releases-%u", ++installer->files)));
    rts_process child = dry_run(installer, terms->destination, WITHHELD "target prefix", true);
    rts_uv_log log;
    RTS_PUSH(ctx, child.arguments, rts_fmt(ctx, "--target=%s", there->interpreter->site.at[0]));
    if (!rts_uv_hide(installer, &child, &hidden) || !rts_uv_add_file(installer, &child, "constraint", &pins) ||
        !finish(installer, terms, WITHHELD "target prefix", &child, &log))
        return false;
    survey->status = log.survey.status;
    survey->message = log.survey.message;
    rts_detect_packages(ctx, there);
    rts_wheels wheels = {0};
    for (size_t i = 0; !rts_arguments_find(&installer->request->arguments, "no-deps") && i < there->packages.n; i++)
        if (rts_package_metadata(ctx, there->packages.at[i]))
            RTS_PUSH(ctx, wheels, there->packages.at[i]->wheel);
    rts_needs lines = rts_application_demands(ctx, &installer->request->application, &there->python);
    rts_add_needs_of(ctx, terms->destination, &wheels, &lines, &survey->needs);
    return true;
}

rts_survey *rts_uv_survey(rts_installer *installer, const rts_terms *terms)
{
    rts_ctx *ctx = installer->ctx;
    rts_uv_log first, second = {.survey.message = ""};
    if (!rts_installer_folder(installer) || !find_releases(installer, terms, &first))
        return NULL;
    rts_survey *survey = RTS_NEW(ctx, rts_survey);
    *survey = (rts_survey){first.survey.status, first.survey.is_impossible, .message = first.survey.message};
    for (int named = 1; named >= 0; named--)
        for (size_t i = 0; i < first.survey.releases.n; i++)
            if (first.survey.releases.at[i].is_named == named &&
                !rts_is_hidden(ctx, terms->destination, first.survey.releases.at[i].wheel->name))
                rts_survey_add(ctx, survey, first.survey.releases.at[i]);
    if (!rts_uv_look_at_sources(installer, terms->destination, survey))
        return NULL;
    /* A pylock.toml is installed as it stands, with no resolution. */
    bool is_whole = survey->status || (!first.has_log && !first.has_resolved);
    if (!is_whole && !read_needs_from_log(installer, terms, survey, &second, &is_whole))
        return NULL;
    if (is_whole)
        return survey;
    survey->needs.n = 0;
    return read_needs_from_files(installer, terms, survey, second.survey.message) ? survey : NULL;
}
