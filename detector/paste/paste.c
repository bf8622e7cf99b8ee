/* Takes the wrapping off each line of a paste, and shows it to the readers. */
#include "detector/paste/paste.h"

enum { LONGEST_EVIDENCE = 1024 };

static bool (*const readers[])(rts_paste *) = {
    rts_read_prompt,       rts_read_system,           rts_read_errors,      rts_read_lspci,       rts_read_variables,
    rts_read_runtime_list, rts_read_windows_adapters, rts_read_collect_env, rts_read_install_log, rts_read_listing,
    rts_read_prose,
};

const char *rts_paste_evidence(rts_paste *p)
{
    if (!p->evidence)
        p->evidence =
            rts_fmt(p->ctx, "line %u: %s", p->number, rts_text_quote(p->ctx, rts_str_head(p->line, LONGEST_EVIDENCE)));
    return p->evidence;
}

void rts_paste_symptom(rts_paste *p, const char *name, const char *value)
{
    if (!rts_facts_get(&p->machine->symptoms, name) || *value)
        rts_facts_set(p->ctx, &p->machine->symptoms, name, value, rts_paste_evidence(p));
}

bool rts_paste_field(const rts_paste *p, const char *key, rts_str *value)
{
    rts_str s = p->line;
    rts_str_eat(&s, "\"");
    if (!rts_str_ieat(&s, key))
        return false;
    rts_str_eat(&s, "\"");
    s = rts_str_trim(s);
    if (!rts_str_eat(&s, ":"))
        return false;
    *value = rts_str_strip(s, " \t\",");
    return true;
}

rts_str rts_paste_word(rts_str *s)
{
    static const char gaps[] = " \t,;()[]{}\"'`*|<>";
    while (s->n && rts_is_one_of(*s->at, gaps))
        *s = rts_str_skip(*s, 1);
    rts_str word = rts_str_take_until(s, gaps);
    while (word.n > 1 && rts_is_one_of(word.at[word.n - 1], ".:!?"))
        word.n--;
    return word;
}

static bool is_parameter(char c) { return rts_is_digit(c) || c == ';' || c == '?'; }

/* A colour code, whose escape character may have been lost or spelled out on the way. */
static bool eat_colour(rts_str *s)
{
    static const char *const escapes[] = {"\x1b", "\\x1b",        "\\033",        "\\u001b",
                                          "^[",   "\xe2\x86\x90", "\xe2\x90\x9b", "\xef\xbf\xbd"};
    rts_str rest = *s;
    bool escaped = false;
    for (size_t i = 0; !escaped && i < RTS_COUNT(escapes); i++)
        escaped = rts_str_eat(&rest, escapes[i]);
    if (!rts_str_eat(&rest, "["))
        return false;
    rts_str parameters = rts_str_take(&rest, is_parameter);
    if (!rest.n || !(escaped ? rts_is_alpha(*rest.at) : parameters.n && *rest.at == 'm'))
        return false;
    *s = rts_str_skip(rest, 1);
    return true;
}

/* In place: the result is never longer. */
static rts_str without_markup(char *line, size_t n)
{
    static const char *const tags[] = {"<details>", "</details>", "<summary>", "</summary>", "<code>", "</code>",
                                       "<pre>",     "</pre>",     "<br>",      "```",        "**"};
    static const char *const plain[] = {"\"\xe2\x80\x9c", "\"\xe2\x80\x9d", "'\xe2\x80\x98", "'\xe2\x80\x99",
                                        "|\xe2\x94\x82",  " \xe2\x84\xa2",  " \xc2\xae",     ">&gt;",
                                        "<&lt;",          "\"&quot;",       "'&#39;",        "_\\_"};
    size_t kept = 0;
    for (rts_str s = {line, n}; s.n;) {
        char c = *s.at;
        size_t before = s.n;
        if (!rts_is_alnum(c) && c != ' ' && !eat_colour(&s)) {
            for (size_t i = 0; s.n == before && i < RTS_COUNT(tags); i++)
                rts_str_ieat(&s, tags[i]);
            for (size_t i = 0; s.n == before && i < RTS_COUNT(plain); i++)
                if (rts_str_eat(&s, plain[i] + 1))
                    line[kept++] = *plain[i];
        }
        if (s.n == before) {
            line[kept++] = c;
            s = rts_str_skip(s, 1);
        }
    }
    line[kept] = 0;
    return (rts_str){line, kept};
}

static bool is_time_character(char c) { return rts_is_digit(c) || rts_is_one_of(c, "-:.,/TZ+"); }

/* "2026-05-01T10:00:00Z ", "[12:00:01] ", and the "#9 3.104 " of a container's build log. */
static bool eat_stamp(rts_str *s)
{
    rts_str rest = *s;
    if (rts_str_eat(&rest, "#") && rts_str_take(&rest, rts_is_digit).n && rts_str_eat(&rest, " ") &&
        rts_str_has(rts_str_take(&rest, is_time_character), ".")) {
        *s = rest;
        return true;
    }
    rest = *s;
    bool bracketed = rts_str_eat(&rest, "[");
    rts_str stamp = rts_str_take(&rest, is_time_character);
    bool date = stamp.n >= 10 && stamp.at[4] == stamp.at[7] && rts_is_one_of(stamp.at[4], "-/");
    /* A PCI address has a dot where a time has its second colon. */
    bool time = stamp.n >= 8 && stamp.at[2] == ':' && stamp.at[5] == ':';
    if (bracketed && (date || time)) {
        rts_str_take_until(&rest, "]");
        rts_str_eat(&rest, "]");
    }
    if (!(date || time) || (rest.n && !rts_is_space(*rest.at)))
        return false;
    *s = rest;
    return true;
}

static rts_str unwrapped(rts_str s, bool *indented)
{
    static const char *const labels[] = {"[INFO]", "INFO:", "[DEBUG]", "[stdout]", "[stderr]", "~~~"};
    for (size_t before = 0; before != s.n;) {
        before = s.n;
        *indented = rts_str_take(&s, rts_is_space).n > 1;
        /* Three in a row are Python's prompt. */
        if (s.n && *s.at == '>' && (s.n < 3 || s.at[1] != '>' || s.at[2] != '>'))
            s = rts_str_skip(s, 1);
        eat_stamp(&s);
        for (size_t i = 0; s.n && !rts_is_digit(*s.at) && i < RTS_COUNT(labels); i++)
            rts_str_eat(&s, labels[i]);
    }
    s = rts_str_trim(s);
    return s.n > 2 && *s.at == '`' && s.at[s.n - 1] == '`' ? rts_str_strip(s, "`") : s;
}

static void read_lines(rts_paste *p, const char *text, bool (*const *each)(rts_paste *), size_t count)
{
    char *copy = rts_dup(p->ctx, rts_s(text));
    for (rts_str rest = rts_s(copy), raw; rts_str_line(&rest, &raw);) {
        const char *command = p->command;
        p->number++;
        p->evidence = NULL;
        p->line = unwrapped(without_markup(copy + (raw.at - copy), raw.n), &p->indented);
        /* So that a reader may treat the line as a C string. */
        copy[p->line.at + p->line.n - copy] = 0;
        for (size_t i = 0; p->line.n && i < count && !each[i](p);)
            i++;
        p->first_output = command != p->command || (p->first_output && !p->line.n);
    }
}

rts_machine *rts_read_paste(rts_ctx *ctx, const char *text, const char *name)
{
    rts_paste p = {.ctx = ctx, .machine = rts_machine_new(ctx), .names = rts_names_load(ctx), .command = ""};
    p.machine->origin = name;
    read_lines(&p, text, readers, RTS_COUNT(readers));
    rts_listing_end(&p);
    rts_merge_sightings(&p);
    return p.machine;
}

void rts_read_symptoms(rts_ctx *ctx, rts_machine *machine, const char *text)
{
    static bool (*const only_errors[])(rts_paste *) = {rts_read_errors};
    rts_paste p = {.ctx = ctx, .machine = machine, .command = ""};
    read_lines(&p, text, only_errors, 1);
}

rts_machine *rts_read_machine(rts_ctx *ctx, const char *path)
{
    const char *text = rts_text_read(ctx, path, "file"), *name = rts_eq(path, "-") ? "the standard input" : path;
    return !text ? NULL : rts_is_report(text) ? rts_report_read(ctx, text, name) : rts_read_paste(ctx, text, name);
}
