/* `ls -l /dev/kfd` beside `groups` or `id`, which together show whether the user may open it. */
#include "detector/paste/readers/readers.h"

typedef struct {
    rts_observation *closed; /* its value is the group that alone may use /dev/kfd */
    rts_str groups;          /* the user's */
} permission_state;

static bool is_in_group_list(char c) { return (rts_is_alnum(c) && rts_lower(c) == c) || rts_is_one_of(c, " :_-"); }

static bool read_line(void *data, rts_observer *o)
{
    permission_state *state = data;
    rts_str s = o->line->text;
    if (rts_starts(s.at, "crw") && rts_ends(s.at, "kfd")) {
        rts_str mode = rts_str_word(&s);
        rts_str_word(&s);
        rts_str owner = rts_str_word(&s);
        const char *group = rts_paste_quote(o->ctx, rts_str_word(&s));
        /* A "+" marks an access list, which may let anyone in. */
        bool closed = rts_str_is(owner, "root") && rts_str_has(rts_str_skip(mode, 7), "--") && !rts_str_has(mode, "+");
        state->closed = closed ? rts_observation_new(o, RTS_SUBJECT_CLOSED_TO, RTS_TOOL_OUTPUT, "", group) : NULL;
        rts_observe_value(o, RTS_SUBJECT_OS, RTS_TOOL_OUTPUT, "linux");
        rts_observe_value(o, RTS_SUBJECT_WSL, RTS_TOOL_OUTPUT, "no");
        return true;
    }
    rts_str command = rts_s(o->line->output_line == 1 && !o->line->after_blank ? o->line->command : NULL);
    bool answers = rts_str_is(rts_str_word(&command), "groups") || rts_starts(command.at, " -nG") ||
                   rts_starts(command.at, " -Gn");
    if (!rts_glob("uid=*groups=*", s.at) && !(answers && rts_str_all(s, is_in_group_list)))
        return false;
    state->groups = s;
    return true;
}

static void finish(void *data, rts_observer *o)
{
    permission_state *state = data;
    if (!state->closed || !state->groups.n)
        return;
    for (rts_str word; (word = rts_paste_word(&state->groups)).n;)
        if (rts_str_is(word, state->closed->value) || rts_str_is(word, "root"))
            return;
    RTS_PUSH(o->ctx, o->seen, state->closed);
}

const rts_reader rts_kfd_permission_reader = {sizeof(permission_state), read_line, NULL, finish};
