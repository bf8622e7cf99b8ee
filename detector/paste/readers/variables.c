/* Environment variables, as shells, Dockerfiles and Python set and print them. */
#include "detector/gpu/variables.h"

#include "detector/paste/readers/readers.h"

enum { SHORTEST_NAME = 8, LONGEST_NAME = 40 };

static bool is_name_character(char c) { return rts_is_alnum(c) || c == '_'; }

static bool is_value_character(char c) { return rts_is_alnum(c) || c == '.' || c == ',' || c == '-'; }

static bool is_path_variable(const char *name)
{
    return rts_word_in_list(rts_s(name), "LD_LIBRARY_PATH HIP_PATH ROCM_PATH");
}

/* In capitals, if it is one that a machine records; else NULL. */
static const char *variable_named(rts_ctx *ctx, rts_str name)
{
    char upper[LONGEST_NAME + 1] = {0};
    if (name.n < SHORTEST_NAME || name.n > LONGEST_NAME || !rts_str_has(name, "_"))
        return NULL;
    for (size_t i = 0; i < name.n; i++)
        upper[i] = (char)(name.at[i] >= 'a' ? name.at[i] - 32 : name.at[i]);
    return rts_is_gpu_variable(upper) || is_path_variable(upper) ? rts_dup(ctx, rts_s(upper)) : NULL;
}

/* `value` NULL unsets it. */
static void assign(rts_observer *o, rts_strength strength, const char *name, const char *value)
{
    if (value && is_path_variable(name))
        value = rts_foreign_rocm(o->ctx, value);
    /* A space at the end voids an override. */
    if (value)
        value = rts_fmt(o->ctx, "%s%s", rts_paste_quote(o->ctx, rts_s(value)), rts_ends(value, " ") ? " " : "");
    rts_observation *seen = rts_observe(o, RTS_SUBJECT_VARIABLE, strength, name, value);
    if (value && o->line->is_command && rts_starts(name, "HSA_OVERRIDE_GFX_VERSION"))
        seen->cleared_by = RTS_CLEARED_BY_OVERRIDE;
}

/* A value in quotes, a number or a path; NULL if none comes next. */
static const char *take_value(rts_ctx *ctx, rts_str *s, bool is_path)
{
    if (s->n && rts_is_one_of(*s->at, "\"'")) {
        char quote = *s->at;
        *s = rts_str_skip(*s, 1);
        return rts_dup(ctx, rts_str_cut(s, quote));
    }
    /* A path on Windows may hold spaces. */
    if (is_path && s->n > 2 && (s->at[1] == ':' || rts_is_one_of(*s->at, "/$%")))
        return rts_dup(ctx, rts_str_trim(rts_str_take_until(s, s->at[1] == ':' ? "\"`|" : " \t\"`|")));
    if (!is_path && s->n && (rts_is_digit(*s->at) || (*s->at == '-' && rts_is_digit(s->at[1]))))
        return rts_dup(ctx, rts_str_strip(rts_str_take(s, is_value_character), ".,"));
    return NULL;
}

/* A shell's or Python's word for removing a variable, just before its name. */
static bool is_unset_by(rts_str before)
{
    before = rts_str_skip(before, before.n > 24 ? before.n - 24 : 0);
    return rts_str_has(before, "unset ") || rts_str_ihas(before, "Remove-Item ") ||
           rts_str_has(before, "environ.pop(") || rts_str_has(before, "env -u ") || rts_str_has(before, "set -e ");
}

/* What follows the name: `="1"`, `"] = "1"`, `: 1`, ` 1` in a table or a Dockerfile, ` set to 1` in a sentence. */
static void read_value(rts_observer *o, rts_strength strength, const char *name, rts_str *s)
{
    const rts_line *line = o->line;
    bool is_path = is_path_variable(name);
    if (rts_is_one_of(*s->at, "\"'`"))
        *s = rts_str_skip(*s, 1);
    bool tight = rts_str_eat(s, "=");
    rts_str rest = tight && *s->at != ' ' ? *s : rts_str_skip(*s, strspn(s->at, " \t]:=|,`"));
    const char *value = take_value(o->ctx, &rest, is_path);
    for (size_t words = 0; !value && !tight && strength == RTS_MENTION && words < 3; words++) {
        if (rts_str_take(&rest, rts_is_alpha).n > 3 || !rts_str_eat(&rest, " "))
            break;
        value = take_value(o->ctx, &rest, is_path);
    }
    if (value && (is_path || !rts_is_one_of(*value, "$%{"))) {
        *s = rest;
        assign(o, strength, name, value);
    } else if (tight && !value && !rts_is_one_of(*s->at, "$%{")) {
        /* A word such as gfx1100 is a value, if a wrong one. cmd unsets a variable by giving it nothing, and echo
         * shows an unset one so. */
        rts_str word = rts_str_take(s, is_value_character);
        bool unset = word.n ? rts_word_in_list(word, "none unset null")
                            : rts_is_one_of(*s->at, "(<") || rts_str_iis(rts_str_head(line->text, 4), "set ") ||
                                  strstr(line->command, "echo ");
        assign(o, strength, name, unset ? NULL : rts_dup(o->ctx, word));
    }
}

static void read_assignments(rts_observer *o, rts_strength strength)
{
    rts_str text = o->line->text;
    for (rts_str s = text; s.n;) {
        rts_str before = rts_str_head(text, text.n - s.n), word = rts_str_take(&s, is_name_character);
        const char *name = variable_named(o->ctx, word);
        bool is_used = before.n && rts_is_one_of(before.at[before.n - 1], "${%");
        if (name && is_unset_by(before))
            assign(o, strength, name, NULL);
        else if (name && !is_used)
            read_value(o, strength, name, &s);
        else
            s = rts_str_skip(s, !word.n);
    }
}

/* The answer to `echo $NAME`. */
static bool read_echo(rts_observer *o)
{
    const rts_line *line = o->line;
    const char *command = line->command;
    if (line->output_line != 1 || strchr(command, '=') ||
        !(rts_starts(command, "echo ") || rts_starts(command, "printenv ") || rts_starts(command, "$env:")))
        return false;
    const char *name = variable_named(o->ctx, rts_str_strip(rts_str_last(rts_s(command), " $:"), "%{}\""));
    rts_str rest = line->text;
    if (!name || !take_value(o->ctx, &rest, is_path_variable(name)) || rest.n || rts_ends_as_sentence(line->text))
        return false;
    assign(o, RTS_TOOL_OUTPUT, name, line->text.at);
    return true;
}

/* Kubernetes: "- name: NAME" above "value: ...". */
static bool read_name_and_value(rts_observer *o)
{
    rts_str value, above = o->previous ? o->previous->text : rts_s("");
    const char *name = rts_str_eat(&above, "- name: ") ? variable_named(o->ctx, rts_str_strip(above, "\"'")) : NULL;
    if (!name || !rts_line_field(o->line, "value", &value))
        return false;
    assign(o, RTS_LOG_LINE, name, rts_dup(o->ctx, rts_str_strip(value, "'")));
    return true;
}

static bool read_line(void *state, rts_observer *o)
{
    const rts_line *line = o->line;
    rts_str s = line->text;
    (void)state;
    if (read_echo(o) || read_name_and_value(o))
        return true;
    if (!rts_str_has(s, "_") || line->is_frame)
        return false;
    /* A line that a script has commented out sets nothing. */
    if (rts_str_eat(&s, "#") || rts_str_ieat(&s, "rem ") || rts_str_ieat(&s, "@rem ") || rts_str_eat(&s, "::"))
        return !rts_has_ordinary_word(o->ctx, rts_str_take_until(&s, "="));
    /* Nor does a comment after an assignment, or a Windows path with its spaces, make a sentence of it. */
    rts_str code = rts_str_head(s, rts_str_find(s, " #"));
    code = rts_str_head(code, rts_str_find(code, ":\\"));
    bool is_code =
        !line->is_sentence ||
        (code.n < s.n && !rts_has_ordinary_word(o->ctx, rts_str_head(code, code.n - 1)) && !rts_ends_as_sentence(s));
    read_assignments(o, is_code ? RTS_LOG_LINE : RTS_MENTION);
    /* A build setting such as PYTORCH_ROCM_ARCH=gfx1100 names no GPU of the user's. */
    rts_str_eat(&s, "export ");
    return rts_str_has(rts_str_take(&s, is_name_character), "_") && rts_str_eat(&s, "=") && rts_str_has(s, "gfx") &&
           !rts_str_has(s, " ");
}

static void read_command(void *state, rts_observer *o)
{
    (void)state;
    read_assignments(o, RTS_TOOL_OUTPUT);
}

const rts_reader rts_variable_reader = {0, read_line, read_command, NULL};
