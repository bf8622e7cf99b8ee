/* What running pip and running uv have in common. URLs reach them in a private file, since other users can read a
 * command line. */
#include "plugins/installer.h"
#include "core/base/text.h"
#include "core/os/os.h"
#include "plugins/pip/pip.h"

#define TRIED_VARIABLE "ROCM_TORCH_SELECT_TRIED"

enum { QUOTED_LINES = 20 };

void rts_survey_add(rts_ctx *ctx, rts_survey *survey, rts_chosen_release release)
{
    size_t *place = RTS_NEW(ctx, size_t);
    *place = survey->releases.n;
    RTS_PUSH(ctx, survey->releases, release);
    rts_map_put(ctx, &survey->by_name, rts_s(release.wheel->name), place);
}

rts_chosen_release *rts_survey_release(const rts_survey *survey, const char *name)
{
    const size_t *place = rts_map_get(&survey->by_name, rts_s(name));
    return place ? &survey->releases.at[*place] : NULL;
}

bool rts_survey_has_source(const rts_survey *survey)
{
    bool has_source = survey && survey->builds.n;
    for (size_t i = 0; survey && i < survey->releases.n; i++)
        has_source |= survey->releases.at[i].is_source && !survey->releases.at[i].is_installed;
    return has_source;
}

const rts_source_package *rts_survey_build(const rts_survey *survey, const char *name)
{
    for (size_t i = 0; i < survey->builds.n; i++)
        if (rts_eq(survey->builds.at[i]->name, name))
            return survey->builds.at[i];
    return NULL;
}

const char *rts_installer_setting(const rts_installer *installer, const char *name)
{
    return rts_pip_setting(installer->ctx, &installer->settings, name);
}

bool rts_installer_setting_is_on(const rts_installer *installer, const char *name)
{
    return rts_pip_setting_is_on(installer->ctx, &installer->settings, name);
}

const char *rts_installer_folder(rts_installer *installer)
{
    if (!installer->folder && !(installer->folder = rts_temp_folder(installer->ctx)))
        rts_fail(installer->ctx, RTS_EXIT_INSTALL, "write-failed",
                 "point TMPDIR or TEMP to a folder that you may write to", "cannot make a temporary folder");
    return installer->folder;
}

void rts_installer_stop(rts_installer *installer) { rts_pip_session_end(installer); }

void rts_installer_close(rts_installer *installer)
{
    rts_installer_stop(installer);
    if (installer->folder)
        rts_remove_tree(installer->ctx, installer->folder);
    installer->folder = installer->build_hook = NULL;
}

const char *rts_installer_write(rts_installer *installer, const char *name, const rts_strings *lines)
{
    rts_ctx *ctx = installer->ctx;
    if (!rts_installer_folder(installer))
        return NULL;
    const char *path = rts_path(ctx, installer->folder, rts_fmt(ctx, "%s-%u.txt", name, ++installer->files));
    /* Without this line pip reads the file in the system's code page. */
    int error = rts_write_file(ctx, path, rts_s(rts_fmt(ctx, "# coding: utf-8\n%s\n", rts_join(ctx, lines, "\n"))));
    if (error)
        rts_fail(ctx, RTS_EXIT_INSTALL, "write-failed", "free some space in the folder for temporary files",
                 "cannot write %s: %s", path, rts_os_error(ctx, error));
    return error ? NULL : rts_url_of_path(ctx, path);
}

rts_process rts_installer_process(const rts_installer *installer)
{
    rts_process child = {.output_mode = RTS_CAPTURE_BOTH, .tick = installer->tick, .tick_data = installer->tick_data};
    rts_ctx *ctx = installer->ctx;
    const char *parents = rts_env(ctx, RTS_PARENTS_VARIABLE);
    RTS_LIST_COPY(ctx, child.environment, installer->request->environment);
    RTS_PUSH(ctx, child.environment,
             rts_fmt(ctx, RTS_PARENTS_VARIABLE "=%lu %s", rts_os_process_id(), parents ? parents : ""));
    return child;
}

void rts_installer_show(const rts_installer *installer, rts_process *child)
{
    const rts_install_request *request = installer->request;
    child->output_mode = request->only_surveys || (request->quiet && !request->in_front) ? RTS_CAPTURE_BOTH
                         : !request->shows_output                                        ? RTS_TO_LOG
                         : request->in_front && !request->keeps_stdout                   ? RTS_INHERIT
                                                                                         : RTS_TO_STDERR;
}

static const char *digest_of(rts_ctx *ctx, const rts_strings *words)
{
    return rts_fmt(ctx, "%llx", (unsigned long long)rts_str_hash(rts_s(rts_join(ctx, words, "\n"))));
}

rts_strings rts_programs_tried(rts_ctx *ctx, const rts_strings *words)
{
    rts_str rest = rts_s(rts_env(ctx, TRIED_VARIABLE));
    return rts_split(ctx, rts_str_is(rts_str_cut(&rest, '\t'), digest_of(ctx, words)) ? rest.at : NULL, "\t");
}

void rts_note_program_tried(rts_ctx *ctx, rts_process *child)
{
    rts_strings words = {0};
    for (size_t i = 1; i < child->arguments.n; i++)
        RTS_PUSH(ctx, words, child->arguments.at[i]);
    rts_strings tried = rts_programs_tried(ctx, &words);
    RTS_PUSH(ctx, tried, child->arguments.at[0]);
    RTS_PUSH(ctx, child->environment,
             rts_fmt(ctx, TRIED_VARIABLE "=%s\t%s", digest_of(ctx, &words), rts_join(ctx, &tried, "\t")));
}

bool rts_installer_start(const rts_installer *installer, rts_process *child)
{
    rts_ctx *ctx = installer->ctx;
    rts_note_program_tried(ctx, child);
    if (installer->request->verbose)
        rts_log(ctx, "running %s", rts_join(ctx, &child->arguments, " "));
    int error = rts_cancelled(ctx) ? 0 : rts_start(ctx, child);
    if (error)
        return rts_fail(ctx, RTS_EXIT_INSTALL, "installer-failed", "check that it runs by itself",
                        "could not start %s: %s", installer->request->kind->name, rts_os_error(ctx, error));
    return child->running;
}

bool rts_installer_finish(const rts_installer *installer, rts_process *child)
{
    while (rts_is_running(installer->ctx, child))
        continue;
    return !rts_cancelled(installer->ctx);
}

bool rts_installer_fail(const rts_installer *installer, const char *what, const char *output)
{
    rts_ctx *ctx = installer->ctx;
    const char *name = installer->request->kind->name;
    rts_strings lines = rts_split(ctx, output, "\n");
    bool is_usage = strstr(output, "no such option") || strstr(output, "unexpected argument");
    rts_fail(ctx, RTS_EXIT_INSTALL, "installer-failed",
             is_usage ? "the options of rocm-torch-select, such as --relax, go before the word pip or uv, and before --"
             : !lines.n ? rts_fmt(ctx, "%s's own message above says why", name)
                        : NULL,
             "%s %s", name, is_usage ? "refused its arguments" : what);
    size_t first = 0;
    while (first < lines.n && !rts_str_ihas(rts_str_head(rts_s(lines.at[first]), strlen("error")), "error"))
        first++;
    if (first == lines.n || lines.n - first > QUOTED_LINES)
        first = lines.n > QUOTED_LINES ? lines.n - QUOTED_LINES : 0;
    for (rts_finding *finding = ctx->findings.at[ctx->findings.n - 1]; first < lines.n; first++)
        RTS_PUSH(ctx, finding->evidence, rts_text_safe(ctx, lines.at[first]));
    return false;
}

rts_strings rts_installer_options(const rts_installer *installer, const char *names)
{
    const rts_arguments *arguments = &installer->request->arguments;
    rts_strings words = {0};
    for (size_t i = 0; i < arguments->n; i++)
        if (rts_argument_is(&arguments->at[i], names) &&
            !rts_is_pytorch_index(installer->ctx, rts_index_of_argument(&arguments->at[i])))
            rts_argument_put(installer->ctx, &words, &arguments->at[i]);
    return words;
}

rts_strings rts_set_run_options(const rts_installer *installer, const rts_set_run *run, const char *shared)
{
    rts_ctx *ctx = installer->ctx;
    const rts_install_request *request = installer->request;
    bool is_only_run =
        !request->in_front && !rts_application_has_ordinary(ctx, &request->application, run->destination);
    rts_strings names = rts_split(ctx, shared, " ");
    for (size_t i = 0; is_only_run && i < request->arguments.n; i++)
        if (request->arguments.at[i].name &&
            !rts_argument_is(&request->arguments.at[i],
                             "requirement editable constraint overrides excludes torch-backend require-hashes python "
                             "upgrade upgrade-package reinstall reinstall-package force-reinstall ignore-installed"))
            RTS_PUSH(ctx, names, request->arguments.at[i].name);
    return rts_installer_options(installer, rts_join(ctx, &names, " "));
}

rts_strings rts_set_run_lines(const rts_installer *installer, const rts_set_run *run)
{
    rts_ctx *ctx = installer->ctx;
    const rts_arguments *options = &installer->request->application.options;
    rts_strings lines = {0};
    for (size_t i = 0; i < options->n; i++)
        if (rts_argument_is(&options->at[i], "index-url extra-index-url find-links no-index trusted-host"))
            RTS_PUSH(ctx, lines,
                     rts_fmt(ctx, "--%s %s", options->at[i].name, options->at[i].value ? options->at[i].value : ""));
    for (size_t i = 0; i < run->lines.n; i++)
        RTS_PUSH(ctx, lines, run->lines.at[i].value);
    return lines;
}
