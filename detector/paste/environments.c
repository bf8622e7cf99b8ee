/* Tells apart the Python environments of a paste, so that a sound listing of one does not clear another. */
#include "detector/paste/environments.h"

enum { MOST_ENVIRONMENTS = 8 };

#define NO_ENVIRONMENT "the Python on PATH"

/* "/srv/a/bin/python -m pip list" and ".\python_embeded\python.exe": the folder of the environment. */
static rts_str folder_of_program(rts_str command)
{
    rts_str_eat(&command, "& ");
    rts_str path = rts_str_eat(&command, "\"") ? rts_str_cut(&command, '"') : rts_str_word(&command);
    rts_str program = rts_str_last(path, "/\\");
    if (program.n == path.n || !(rts_starts(program.at, "python") || rts_starts(program.at, "pip")))
        return rts_s("");
    path.n -= program.n + 1;
    rts_str parent = rts_str_last(path, "/\\");
    path.n -= parent.n < path.n && rts_word_in_list(parent, "bin scripts") ? parent.n + 1 : 0;
    return path;
}

const char *rts_environment_at(rts_ctx *ctx, const rts_line *line, const char *current)
{
    rts_str rest = line->text, name = line->environment;
    if (line->is_command) {
        rts_str folder = folder_of_program(rest);
        /* The program's own path outranks the prompt, unless it is that environment's. */
        rts_str last = rts_str_last(folder, "/\\");
        if (folder.n && !(last.n == name.n && !memcmp(last.at, name.at, name.n)))
            name = folder;
    } else if (rts_str_eat(&rest, "# packages in environment at ") ||
               (rts_starts(rest.at, "Using Python ") && rts_str_seek(&rest, " environment at: "))) {
        rest = rts_str_strip(rest, ": ");
        name = rts_str_iis(rts_str_last(rest, "/\\"), current ? current : "") ? rts_s(current) : rest;
    }
    return name.n ? rts_paste_quote(ctx, name) : line->at_full_prompt ? NO_ENVIRONMENT : current;
}

/* Those in which a tool shows torch. */
static rts_strings listed_environments(rts_ctx *ctx, const rts_observations *seen)
{
    rts_strings names = {0};
    for (size_t i = 0; i < seen->n && names.n < MOST_ENVIRONMENTS; i++) {
        const rts_observation *each = seen->at[i];
        if (each->subject == RTS_SUBJECT_PACKAGE && each->strength == RTS_TOOL_OUTPUT && each->environment &&
            rts_eq(each->name, rts_default_root(ctx)))
            rts_strings_add(ctx, &names, each->environment);
    }
    return names;
}

static bool is_of_whole_machine(const rts_observation *seen)
{
    switch (seen->subject) {
    case RTS_SUBJECT_OS:
    case RTS_SUBJECT_WSL:
    case RTS_SUBJECT_KERNEL:
    case RTS_SUBJECT_CLOSED_TO:
    case RTS_SUBJECT_VARIABLE:
    case RTS_SUBJECT_GPU:
    case RTS_SUBJECT_GPU_LIST:
    case RTS_SUBJECT_OTHER_GPU:
        return true;
    default:
        return seen->strength == RTS_MENTION;
    }
}

rts_machine *rts_reconcile_environments(rts_ctx *ctx, const rts_observations *seen, const char *origin)
{
    rts_strings names = listed_environments(ctx, seen);
    rts_machine *first = NULL, *last = NULL;
    if (names.n < 2)
        return rts_reconcile(ctx, seen, origin);
    for (size_t i = 0; i < names.n; i++) {
        rts_observations own = {0};
        for (size_t j = 0; j < seen->n; j++) {
            rts_observation *each = seen->at[j];
            if (is_of_whole_machine(each) || rts_eq(each->environment, names.at[i]) ||
                !rts_strings_has(&names, each->environment))
                RTS_PUSH(ctx, own, each);
        }
        rts_machine *machine = rts_reconcile(ctx, &own, origin);
        machine->environment = names.at[i];
        *(last ? &last->next_environment : &first) = machine;
        last = machine;
    }
    last->next_environment = first;
    return last;
}
