/* The errors of pip and uv that carry a package's name, a version or a URL. */
#include "detector/paste/readers/readers.h"

typedef struct {
    const char *unsatisfied;   /* the last requirement that could not be met */
    bool after_index_url;      /* the last URL was one of GPU wheels */
    unsigned resolver_message; /* the message in which versions are only wanted, not installed */
} install_error_state;

/* The offset of `text`, if it ends in the current line; else RTS_NOWHERE. */
static size_t find(const rts_passage *passage, const char *text)
{
    size_t n = strlen(text), skipped = passage->own >= n ? passage->own - n + 1 : 0;
    size_t at = rts_str_find(rts_str_skip(passage->text, skipped), text);
    return at == RTS_NOWHERE ? at : at + skipped;
}

static bool read_unsatisfied(install_error_state *state, rts_observer *o, const rts_passage *passage)
{
    /* How it begins, and what must come later. */
    static const char *const forms[][2] = {
        {"satisfies the requirement "},      {"No matching distribution found for "},
        {"there is no version of "},         {"there are no versions of "},
        {"only the following versions of "}, {"Because only ", "available"},
        {"Because ", "was not found in"},    {"Because ", "has no wheels with a matching platform"}};
    for (size_t i = 0; i < RTS_COUNT(forms); i++) {
        size_t at = find(passage, forms[i][0]);
        rts_str rest = at == RTS_NOWHERE ? rts_s("") : rts_str_skip(passage->text, at + strlen(forms[i][0]));
        /* The requirement may have been folded onto the next line. */
        if (!rest.n && passage->own > strlen(forms[i][0]) &&
            rts_starts(passage->text.at + passage->own - strlen(forms[i][0]), forms[i][0])) {
            at = passage->own - strlen(forms[i][0]);
            rest = o->line->text;
        }
        if (!rest.n || (forms[i][1] && !rts_str_has(rest, forms[i][1])))
            continue;
        const rts_requirement *wanted = rts_requirement_parse(o->ctx, rts_str_strip(rts_str_word(&rest), "`\"',;."));
        if (!wanted || !rts_is_build_package(o->ctx, wanted->name)) {
            state->unsatisfied = NULL;
            return true;
        }
        /* uv names what the index has, where pip names what was wanted. */
        const rts_version *only = rts_ends(forms[i][0], "only ") ? rts_specifier_pin(&wanted->spec) : NULL;
        const char *text = only ? wanted->name : rts_requirement_text(o->ctx, wanted);
        if (only || !rts_eq(state->unsatisfied, text))
            rts_passage_symptom(o, passage, at, "offered", only ? only->text : NULL);
        rts_passage_symptom(o, passage, at, "unsatisfied", text);
        state->unsatisfied = text;
        return true;
    }
    return false;
}

static bool read_offered(const install_error_state *state, rts_observer *o, const rts_passage *passage)
{
    size_t at = find(passage, "from versions: ");
    rts_str rest = rts_str_skip(passage->text, at);
    if (rts_str_seek(&rest, ": ") && state->unsatisfied)
        rts_passage_symptom(o, passage, at, "offered", rts_paste_quote(o->ctx, rts_str_take_until(&rest, ")")));
    return at != RTS_NOWHERE;
}

static bool read_refused_wheel(rts_observer *o, const rts_passage *passage)
{
    size_t at = find(passage, "not a supported wheel");
    rts_str rest = rts_str_head(passage->text, at == RTS_NOWHERE ? 0 : at);
    for (rts_str word; (word = rts_paste_word(&rest)).n;) {
        const char *filename = rts_replace(o->ctx, rts_dup(o->ctx, rts_str_last(word, "/\\")), "%2B", "+");
        const rts_wheel *wheel = rts_wheel_from_filename(o->ctx, filename);
        if (wheel && rts_is_build_package(o->ctx, wheel->name))
            rts_passage_symptom(o, passage, at, "wrong-python", rts_dup(o->ctx, wheel->tags));
    }
    return at != RTS_NOWHERE;
}

static void note_urls(install_error_state *state, rts_str text)
{
    if (rts_str_has(text, "://"))
        state->after_index_url =
            (rts_str_ihas(text, "rocm") || rts_str_has(text, "pytorch.org")) && !rts_str_has(text, "github.com");
}

static bool read_http_error(install_error_state *state, rts_observer *o, const rts_passage *passage)
{
    static const char *const errors[] = {"HTTP error 403",   "HTTP error 404",   "403 Forbidden",
                                         "403: Forbidden",   "404 Not Found",    "404: Not Found",
                                         "403 Client Error", "404 Client Error", "AccessDenied"};
    note_urls(state, o->line->text);
    for (size_t i = 0; state->after_index_url && i < RTS_COUNT(errors); i++) {
        size_t at = find(passage, errors[i]);
        if (at != RTS_NOWHERE) {
            rts_observation *seen = rts_passage_symptom(o, passage, at, "http-error", "");
            if (rts_glob("Could not fetch URL * - skipping", o->line->text.at) ||
                rts_starts(o->line->text.at, "HTTP request sent, "))
                seen->strength = RTS_LOG_LINE;
            return true;
        }
    }
    return false;
}

/* An import or a build that fails for a package of the catalog. torch, triton and the SDK have records of their own. */
static void read_failed_package(rts_observer *o, const rts_passage *passage)
{
    static const char *const forms[][2] = {{"No module named '", "missing-module"},
                                           {"Failed building wheel for ", "build-failed"},
                                           {"Failed to build ", "build-failed"},
                                           {"Could not build wheels for ", "build-failed"},
                                           {"Failed to download and build ", "build-failed"}};
    for (size_t i = 0; i < RTS_COUNT(forms); i++) {
        size_t at = find(passage, forms[i][0]);
        if (at == RTS_NOWHERE)
            continue;
        rts_str rest = rts_str_strip(rts_str_skip(passage->text, at + strlen(forms[i][0])), "`'");
        const char *name = rts_name_normalise(o->ctx, rts_name_take(&rest));
        rts_role role = rts_package_role(o->ctx, name);
        /* Programs also log the imports that they can do without. */
        bool is_raised = i || rts_str_has(o->line->text, "Error: No module");
        if (is_raised && rts_is_gpu_package(o->ctx, name) && role != RTS_ROLE_ROOT && role != RTS_ROLE_TRITON &&
            role != RTS_ROLE_SDK)
            rts_passage_symptom(o, passage, at, forms[i][1], name)->cleared_by = RTS_CLEARED_BY_INSTALL;
    }
}

static bool read_line(void *data, rts_observer *o)
{
    install_error_state *state = data;
    const rts_line *line = o->line;
    rts_passage passage;
    rts_passage_join(&passage, o, " ");
    read_failed_package(o, &passage);
    bool found = read_unsatisfied(state, o, &passage);
    found |= read_offered(state, o, &passage) || read_refused_wheel(o, &passage) || read_http_error(state, o, &passage);
    if (found || rts_starts(line->text.at, "╰─▶ ") || rts_starts(line->text.at, "error: Distribution `") ||
        rts_starts(line->text.at, "ERROR: Cannot install "))
        state->resolver_message = line->message;
    return line->message && line->message == state->resolver_message && !rts_starts(line->text.at, "hint: ");
}

static void read_command(void *state, rts_observer *o) { note_urls(state, o->line->text); }

const rts_reader rts_install_error_reader = {sizeof(install_error_state), read_line, read_command, NULL};
