/* Runs the user's pip command once, and holds it after each resolution until we have decided. session.py is the other
 * side, and describes the messages. */
#include "core/base/json.h"
#include "core/base/limits.h"
#include "core/base/url.h"
#include "core/os/os.h"
#include "plugins/pip/pip.h"

extern const char rts_session_py[];

struct rts_pip_session {
    rts_process child;
    const char *folder;
    bool is_waiting; /* for an answer */
    bool can_hide;
    const rts_terms *terms; /* of its last resolution, or NULL */
};

static const char *answer_text(const rts_installer *installer, const char *verb, const rts_terms *terms,
                               const rts_set_run *run)
{
    const rts_strings *also_hidden = run ? &run->hidden : NULL;
    bool has_builds = !run || run->purpose == RTS_TO_BUILD_AGAIN;
    rts_ctx *ctx = installer->ctx;
    rts_json_writer w = {.out.ctx = ctx};
    rts_json_open(&w, NULL, '{');
    rts_json_put_str(&w, "do", verb);
    if (terms) {
        rts_strings hidden = {0}, patterns = rts_hidden_patterns(ctx, terms->destination);
        if (also_hidden)
            RTS_LIST_COPY(ctx, hidden, *also_hidden);
        for (size_t i = 0; i < patterns.n; i++)
            RTS_PUSH(ctx, hidden, patterns.at[i]);
        rts_json_put_strings(&w, "hidden", &hidden);
        rts_json_put_strings(&w, "constraints", &terms->constraints);
        rts_json_put_bool(&w, "is_unattended", also_hidden);
        rts_json_put_bool(&w, "only_surveys", !also_hidden && installer->request->only_surveys);
        rts_json_put_bool(&w, "ignores_installed", !also_hidden && installer->request->ignores_installed);
        rts_json_put_str(&w, "build_hook", has_builds ? installer->build_hook : NULL);
        rts_json_open(&w, "versions", '{');
        for (size_t i = 0; terms->set && i < terms->set->members.n; i++)
            rts_json_put_str(&w, terms->set->members.at[i]->wheel->name,
                             terms->set->members.at[i]->wheel->version->text);
        rts_json_close(&w, '}');
    }
    rts_json_close(&w, '}');
    return w.out.at;
}

const char *rts_pip_session_folder(rts_installer *installer, const rts_set_run *run)
{
    rts_ctx *ctx = installer->ctx;
    if (!rts_installer_folder(installer))
        return NULL;
    const char *folder = rts_path(ctx, installer->folder, rts_fmt(ctx, "hook-%u", ++installer->files));
    rts_facts files = rts_hook_files(ctx, rts_session_py, &(rts_strings){0});
    rts_facts_set(
        ctx, &files, "start",
        run ? answer_text(installer, "resolve", &(rts_terms){run->destination, .constraints = run->constraints}, run)
            : "{}",
        NULL);
    int error = rts_hook_write(ctx, folder, "_rocm_torch_select_session", &files);
    if (error)
        rts_fail(ctx, RTS_EXIT_INSTALL, "write-failed", "free some space in the folder for temporary files",
                 "cannot write in %s: %s", folder, rts_os_error(ctx, error));
    return error ? NULL : rts_path(ctx, folder, "_rocm_torch_select_session");
}

/* NULL once pip has ended. */
static const rts_json *next_message(rts_installer *installer)
{
    rts_ctx *ctx = installer->ctx;
    struct rts_pip_session *session = installer->session;
    const char *path = rts_path(ctx, session->folder, "ask");
    rts_str bytes;
    while (rts_is_running(ctx, &session->child)) {
        if (rts_cancelled(ctx) || !rts_exists(ctx, path) || rts_read_file(ctx, path, RTS_MAX_PAGE, &bytes) ||
            rts_os_remove(ctx, path))
            continue;
        session->is_waiting = true;
        return rts_json_parse(ctx, bytes, &(rts_json_outcome){0});
    }
    installer->status = session->child.status;
    return NULL;
}

static void answer(rts_installer *installer, const char *verb, const rts_terms *terms)
{
    struct rts_pip_session *session = installer->session;
    if (session->is_waiting && rts_write_file(installer->ctx, rts_path(installer->ctx, session->folder, "answer"),
                                              rts_s(answer_text(installer, verb, terms, NULL))))
        rts_kill(installer->ctx, &session->child);
    session->is_waiting = false;
}

void rts_pip_session_end(rts_installer *installer)
{
    struct rts_pip_session *session = installer->session;
    if (!session)
        return;
    /* Told to stop, pip removes its own temporary files. */
    if (session->is_waiting) {
        answer(installer, "stop", NULL);
        rts_installer_finish(installer, &session->child);
    }
    rts_kill(installer->ctx, &session->child);
    installer->session = NULL;
}

bool rts_pip_session_ask(rts_installer *installer)
{
    rts_ctx *ctx = installer->ctx;
    struct rts_pip_session *session = RTS_NEW(ctx, struct rts_pip_session);
    if (!(session->folder = rts_pip_session_folder(installer, NULL)))
        return false;
    session->child = rts_pip_process(installer, session->folder, true);
    rts_installer_show(installer, &session->child);
    if (!rts_pip_add_words(installer, true, &session->child) || !rts_installer_start(installer, &session->child))
        return false;
    installer->session = session;
    const rts_json *hello = next_message(installer);
    session->can_hide = rts_json_true(hello, "can_hide");
    installer->target = rts_json_str(hello, "python");
    if (rts_json_get(hello, "settings"))
        RTS_LIST_CLEAR(installer->settings);
    RTS_JSON_EACH (each, rts_json_get(hello, "settings"))
        rts_facts_set(ctx, &installer->settings, rts_json_key(each), rts_json_text(each), NULL);
    if (hello && !rts_json_get(hello, "settings") && rts_arguments_find(&installer->request->arguments, "dry-run"))
        rts_facts_set(ctx, &installer->settings, "dry-run", "1", NULL);
    return !rts_cancelled(ctx) &&
           (hello || installer->request->in_front ||
            rts_installer_fail(installer, "ended before it began to resolve", session->child.output));
}

static void add_needs(rts_ctx *ctx, rts_survey *survey, const rts_json *list, rts_demand demand)
{
    RTS_JSON_EACH (each, list)
        if ((demand.requirement = rts_requirement_parse(ctx, rts_s(rts_json_text(each)))))
            RTS_PUSH(ctx, survey->needs, demand);
}

static void read_release(rts_ctx *ctx, rts_survey *survey, const rts_json *record)
{
    rts_wheel *wheel = rts_wheel_new(ctx, rts_name_normalise(ctx, rts_s(rts_json_str(record, "name"))),
                                     rts_version_parse(ctx, rts_s(rts_json_str(record, "version"))));
    wheel->url = rts_json_str(record, "url");
    if (!rts_survey_release(survey, wheel->name))
        rts_survey_add(ctx, survey,
                       (rts_chosen_release){wheel, .is_named = rts_json_true(record, "is_named"),
                                            .is_direct = rts_json_true(record, "is_direct"),
                                            .is_installed = rts_json_true(record, "is_installed"),
                                            .is_source = rts_json_true(record, "is_source")});
    RTS_JSON_EACH (extra, rts_json_get(record, "extras"))
        rts_strings_add(ctx, &rts_survey_release(survey, wheel->name)->extras, rts_json_text(extra));
    add_needs(ctx, survey, rts_json_get(record, "needs"),
              (rts_demand){.parent = wheel->name, .parent_version = wheel->version});
}

rts_survey *rts_pip_session_survey(rts_installer *installer, const rts_terms *terms)
{
    rts_ctx *ctx = installer->ctx;
    if (!installer->session && !rts_pip_session_ask(installer))
        return NULL;
    struct rts_pip_session *session = installer->session;
    if (!session->can_hide)
        return rts_pip_report_survey(installer, terms);
    answer(installer, "resolve", session->terms = terms);
    const rts_json *outcome = next_message(installer);
    rts_survey *survey = RTS_NEW(ctx, rts_survey);
    const char *failure = rts_json_str(outcome, "failure");
    survey->status = failure ? 1 : outcome ? 0 : installer->status ? installer->status : 1;
    survey->is_impossible = rts_json_true(outcome, "is_impossible");
    survey->message = failure   ? rts_fmt(ctx, "error: %s", failure)
                      : outcome ? rts_json_str(outcome, "message")
                                : session->child.output;
    RTS_JSON_EACH (each, rts_json_get(outcome, "releases"))
        read_release(ctx, survey, each);
    add_needs(ctx, survey, rts_json_get(outcome, "wanted"), (rts_demand){.kind = RTS_WANTED});
    add_needs(ctx, survey, rts_json_get(outcome, "constraints"), (rts_demand){"a constraint", .kind = RTS_CONSTRAINT});
    return rts_cancelled(ctx) ? NULL : survey;
}

bool rts_pip_session_run(rts_installer *installer, const rts_terms *terms)
{
    struct rts_pip_session *session = installer->session;
    bool has_ended = session && !session->child.running;
    /* The waiting pip was given its words without PyTorch's indexes. */
    if (!has_ended && (!session || (terms ? !session->can_hide : installer->request->application.has_pytorch_index))) {
        rts_pip_session_end(installer);
        return rts_pip_run_plainly(installer, terms);
    }
    if (terms && session->terms != terms && !rts_pip_session_survey(installer, terms))
        return false;
    session->child.tick = installer->tick;
    session->child.tick_data = installer->tick_data;
    answer(installer, session->terms ? "go-on" : "as-typed", NULL);
    bool finished = rts_installer_finish(installer, &session->child);
    installer->status = session->child.status;
    installer->output = session->child.output_mode == RTS_CAPTURE_BOTH ? session->child.output : "";
    return finished;
}
