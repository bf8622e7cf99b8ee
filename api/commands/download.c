/* download: a set, an application and their dependencies in a folder, with the files that install them from there. */
#include "resolver/download/download.h"
#include "api/commands/pipeline.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/base/url.h"
#include "plugins/arguments.h"
#include "plugins/formats/formats.h"
#include "plugins/pip/pip_config.h"
#include "resolver/download/dependencies.h"

static bool write_beside(rts_job *job, const char *name, const char *text)
{
    rts_ctx *ctx = job->ctx;
    const char *path = rts_path(ctx, job->argument, name);
    int error = rts_write_file(ctx, path, rts_s(text));
    return !error || rts_fail(ctx, RTS_EXIT_INSTALL, "write-failed", "free some space; a new run keeps the files",
                              "cannot write %s: %s", path, rts_os_error(ctx, error));
}

/* `download .` in a project must not overwrite the project's own files. */
static bool may_write(rts_job *job, const char *name, const char *mark)
{
    const char *path = rts_path(job->ctx, job->argument, name), *text = rts_read_small(job->ctx, path);
    return !rts_exists(job->ctx, path) || (text && strstr(text, mark)) ||
           rts_fail(job->ctx, RTS_EXIT_USAGE, "bad-input", "choose another folder, or move that file",
                    "%s is not ours, and would be overwritten", path);
}

/* Every family's torch has the same file name, so an installer would mix two sets that share a folder. */
static void warn_of_other_set(rts_job *job, const rts_plan *plan)
{
    rts_ctx *ctx = job->ctx;
    rts_strings names, others = {0};
    rts_os_list(ctx, job->argument, &names);
    for (size_t i = 0; i < names.n; i++) {
        const rts_wheel *wheel = rts_wheel_from_filename(ctx, names.at[i]);
        const rts_member *member = wheel ? rts_plan_member(plan, wheel->name) : NULL;
        if (wheel && rts_is_build_package(ctx, wheel->name) &&
            (member ? rts_version_compare(member->wheel->version, wheel->version) != 0
                    : rts_family_of_package(ctx, wheel->name) != NULL))
            RTS_PUSH(ctx, others, names.at[i]);
    }
    if (others.n)
        rts_finding_add(ctx, RTS_WARNING, "mixed-builds",
                        "requirements.txt does not name them; remove them before you give this folder to --index-url",
                        "%s also holds files of another set:\n%s", job->argument, rts_join(ctx, &others, "\n"));
}

static bool has_application(const rts_job *job) { return job->requirements.n || job->ctx->options.with_requirements; }

/* An application that needs no GPU package gets a plan without members. */
static const rts_plan *list_files(rts_job *job, rts_download_list *list)
{
    rts_ctx *ctx = job->ctx;
    rts_decision decision;
    if (!rts_job_decide(job, &decision))
        return NULL;
    if (decision.plan && !decision.plan->complete) {
        rts_fail(ctx, RTS_EXIT_NETWORK, "index-unavailable", "run it again when the index can be read",
                 "nothing can be downloaded from %s now", decision.plan->index_url);
        return NULL;
    }
    rts_plan *empty = RTS_NEW(ctx, rts_plan);
    empty->python = job->machine->python;
    rts_download_request request = {decision.plan ? decision.plan : empty, .more = decision.ordinary};
    rts_arguments indexes = rts_job_indexes(job);
    for (size_t i = 0; i < indexes.n; i++)
        RTS_PUSH(ctx, request.indexes,
                 (rts_user_index){indexes.at[i].value, rts_argument_is(&indexes.at[i], "find-links")});
    return (!has_application(job) || rts_job_add_releases(job, &decision, &request)) &&
                   rts_resolve_dependencies(job->net, &request, list)
               ? request.plan
               : NULL;
}

/* From a server without ranges, a wheel's requirements are known only once it is here. So the choice is made again
 * until it rests on no guess, and what only an earlier choice wanted is removed. */
static const rts_plan *fetch(rts_job *job, rts_download_list *list)
{
    rts_ctx *ctx = job->ctx;
    const rts_wheels *files = &list->files;
    rts_strings added = {0}, kept = {0};
    const rts_plan *plan = NULL;
    size_t findings = ctx->findings.n;
    for (bool guessed = true; guessed;) {
        ctx->findings.n = findings;
        if (!(plan = list_files(job, list)))
            return NULL;
        guessed = rts_wheels_lack_metadata(files);
        kept.n = 0;
        for (size_t i = 0; i < files->n; i++) {
            RTS_PUSH(ctx, kept, rts_path(ctx, job->argument, files->at[i]->filename));
            if (!rts_exists(ctx, kept.at[i]))
                RTS_PUSH(ctx, added, kept.at[i]);
        }
        if (!rts_download_files(job->net, files, job->argument))
            return NULL;
    }
    for (size_t i = 0; i < added.n; i++)
        if (!rts_strings_has(&kept, added.at[i]))
            rts_os_remove(ctx, added.at[i]);
    return plan;
}

static void note_what_is_missing(rts_job *job, const rts_plan *plan, const rts_download_list *list)
{
    const rts_wheels *files = &list->files;
    rts_ctx *ctx = job->ctx;
    rts_strings sources = {0};
    for (size_t i = 0; i < files->n; i++)
        if (!files->at[i]->tags.n && !rts_plan_member(plan, files->at[i]->name))
            RTS_PUSH(ctx, sources, files->at[i]->filename);
    if (sources.n)
        rts_finding_add(ctx, RTS_WARNING, "requirement-left-out",
                        "if one fails to build offline, add its wheel to the folder with `pip wheel --no-deps`",
                        "these have no wheel, and may need build tools that are not in the folder:\n%s",
                        rts_join(ctx, &sources, "\n"));
    if (!has_application(job) && list->unchosen.n)
        rts_finding_add(ctx, RTS_WARNING, "requirement-left-out", "add to --packages those that you need",
                        "the set requires other GPU packages, which are not in the folder: %s",
                        rts_join(ctx, &list->unchosen, ", "));
    if (!has_application(job) && job->request->application.has_files)
        rts_finding_add(ctx, RTS_NOTE, "requirement-left-out", "add --with-requirements to fetch them too",
                        "-r only limits the set here; the application's other requirements are not in the folder");
}

/* pip must not look for what was replaced or left out on purpose, as some of an application's packages may be. */
static const char *install_line(rts_job *job, const rts_download_list *list, const char *folder, const char *pins)
{
    return rts_fmt(job->ctx, "pip install --no-index%s -f %s -r %s",
                   list->departs || has_application(job) ? " --no-deps" : "", folder, pins);
}

/* The lines of the earlier requirements.txt that the user added. Ours are those that the pylock.toml has too. */
static void put_users_lines(rts_job *job, const rts_wheels *files, rts_buf *out)
{
    rts_ctx *ctx = job->ctx;
    rts_str lock = rts_s(""), old = rts_s("");
    rts_read_file(ctx, rts_path(ctx, job->argument, "pylock.toml"), RTS_MAX_INPUT, &lock);
    rts_read_file(ctx, rts_path(ctx, job->argument, "requirements.txt"), RTS_MAX_INPUT, &old);
    for (rts_str rest = rts_s(rts_text_decode(ctx, old)), line; rts_str_line(&rest, &line);) {
        const rts_requirement *pin = rts_requirement_parse(ctx, line);
        if (!rts_str_has(line, "# Written by rocm-torch-select") && rts_str_trim(line).n &&
            !(pin &&
              (rts_wheels_get(files, pin->name) || rts_str_has(lock, rts_fmt(ctx, "\nname = \"%s\"\n", pin->name)))))
            rts_putf(out, "%.*s\n", RTS_SHOW(line));
    }
}

static bool write_pins(rts_job *job, const rts_plan *plan, const rts_download_list *list)
{
    const rts_wheels *files = &list->files;
    rts_buf pins = {.ctx = job->ctx};
    rts_putf(&pins, "# Written by rocm-torch-select: %s\n", install_line(job, list, ".", "requirements.txt"));
    for (size_t i = 0; i < files->n; i++)
        rts_putf(&pins, "%s\n", rts_wheel_pin(job->ctx, files->at[i]));
    put_users_lines(job, files, &pins);
    return write_beside(job, "requirements.txt", pins.at) &&
           write_beside(job, "pylock.toml", rts_pylock_text(job->ctx, plan, files, true));
}

static void describe(rts_job *job, const rts_plan *plan, const rts_download_list *list)
{
    const rts_wheels *files = &list->files;
    rts_ctx *ctx = job->ctx;
    rts_os os = plan->python.os;
    uint64_t total = 0;
    for (size_t i = 0; i < files->n; i++)
        total += (uint64_t)files->at[i]->size;
    job->result->plan = plan->members.n ? plan : NULL;
    RTS_PUSH(ctx, job->result->actions,
             rts_fmt(ctx, "%u file%s (%s) in %s.", (unsigned)files->n, files->n == 1 ? "" : "s",
                     rts_text_size(ctx, total), job->argument));
    for (size_t i = 0; i < plan->install_env.n; i++)
        RTS_PUSH(ctx, job->result->actions, rts_setting_line(ctx, os, &plan->install_env.at[i]));
    /* uv takes a "#" in the path of -f for the start of a URL's fragment. */
    const char *folder = strchr(job->argument, '#') ? rts_url_of_path(ctx, job->argument) : job->argument;
    if (!plan->libtorch)
        RTS_PUSH(ctx, job->result->actions,
                 install_line(job, list, rts_shell_word(ctx, folder, os),
                              rts_shell_word(ctx, rts_path(ctx, job->argument, "requirements.txt"), os)));
}

void rts_run_download(rts_job *job)
{
    rts_ctx *ctx = job->ctx;
    rts_download_list list = {0};
    if (!job->argument || !*job->argument) {
        rts_fail(ctx, RTS_EXIT_USAGE, "bad-option", "for example: rocm-torch-select download wheels",
                 "download needs a folder");
        return;
    }
    bool writable = ctx->options.libtorch || (may_write(job, "requirements.txt", "Written by rocm-torch-select") &&
                                              may_write(job, "pylock.toml", "\"rocm-torch-select\""));
    const rts_plan *plan = writable && rts_job_prepare_to_choose(job) ? fetch(job, &list) : NULL;
    if (!plan || (!plan->libtorch && !write_pins(job, plan, &list)))
        return;
    if (!plan->libtorch)
        warn_of_other_set(job, plan);
    note_what_is_missing(job, plan, &list);
    describe(job, plan, &list);
}
