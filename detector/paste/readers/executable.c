/* Which Python ran: from a launcher's banner, a command, or the place of a traceback's packages. */
#include "detector/paste/readers/readers.h"

enum { LONGEST_PATH = 200 };

static bool is_windows_path(rts_str path) { return rts_str_has(path, "\\"); }

/* The path goes into a command that someone will run, so it must be a local one that no shell could take for more. A
 * path in which a person hid their name, as <user> or ***, is of no use either. */
static bool is_usable(rts_str path)
{
    bool has_drive = path.n > 3 && rts_is_alpha(*path.at) && rts_starts(path.at + 1, ":\\");
    bool is_rooted = path.n > 3 && (*path.at == '/' || *path.at == '.') && !rts_starts(path.at, "//");
    rts_str rest = rts_str_skip(path, has_drive ? 2 : 0);
    rts_str_take_until(&rest, "\"'`$%;&|<>*?!^:{}[]#\t");
    return (has_drive || is_rooted) && path.n <= LONGEST_PATH && !rest.n && !rts_str_has(path, "...") &&
           !rts_str_has(path, "\xef\xbf\xbd");
}

static bool names_python(rts_str path)
{
    rts_str name = rts_str_last(path, "/\\");
    if (name.n > 4 && rts_str_iis(rts_str_skip(name, name.n - 4), ".exe"))
        name.n -= 4;
    return rts_str_ieat(&name, "python") && !rts_str_strip(name, "0123456789.").n;
}

static void observe(rts_observer *o, rts_strength strength, rts_str path)
{
    if (!is_usable(path) || !names_python(path))
        return;
    const char *text = rts_dup(o->ctx, path);
    if (rts_eq(text, rts_paste_quote(o->ctx, path)))
        rts_observe_value(o, RTS_SUBJECT_EXECUTABLE, strength, text);
}

/* `path` leads into site-packages. Where the interpreter lies depends on the kind of environment. */
static void observe_owner(rts_observer *o, rts_str path)
{
    bool windows = is_windows_path(path);
    size_t at = rts_str_ifind(path, windows ? "\\Lib\\site-packages" : "/lib/python3");
    if (at == RTS_NOWHERE || !rts_str_has(path, "site-packages") || rts_str_has(path, "pip-build-env") ||
        rts_str_has(path, "archive-v0") || rts_str_has(path, "builds-v0"))
        return;
    rts_str prefix = rts_str_head(path, at), folder = rts_str_last(prefix, "/\\");
    bool is_conda = rts_str_ihas(prefix, "\\envs\\") || rts_str_ihas(folder, "conda");
    const char *below = !windows                                     ? "/bin/python"
                        : !is_conda && rts_str_ihas(folder, "venv")  ? "\\Scripts\\python.exe"
                        : is_conda || rts_str_ihas(folder, "python") ? "\\python.exe"
                                                                     : NULL;
    if (below && !rts_word_in_list(folder, "usr local .local"))
        observe(o, RTS_LOG_LINE, rts_s(rts_fmt(o->ctx, "%.*s%s", RTS_SHOW(prefix), below)));
}

static bool read_line(void *state, rts_observer *o)
{
    rts_str s = o->line->text;
    (void)state;
    if (rts_line_field(o->line, "Python executable", &s) || rts_str_eat(&s, "venv \""))
        observe(o, RTS_TOOL_OUTPUT, rts_str_strip(s, "\"`"));
    else if (rts_str_eat(&s, "Using Python \"") || rts_str_seek(&s, "bin=\""))
        observe(o, RTS_TOOL_OUTPUT, rts_str_cut(&s, '"'));
    else if (rts_str_eat(&s, "File \""))
        observe_owner(o, rts_str_cut(&s, '"'));
    else if (rts_line_field(o->line, "Location", &s) ||
             (rts_str_eat(&s, "Requirement already satisfied: ") && rts_str_seek(&s, " in ")))
        observe_owner(o, s);
    return false;
}

static void read_command(void *state, rts_observer *o)
{
    rts_str s = o->line->text;
    (void)state;
    rts_observe_value(o, RTS_SUBJECT_COMMAND, RTS_TOOL_OUTPUT, s.at);
    rts_str_eat(&s, "& ");
    observe(o, RTS_LOG_LINE, rts_str_eat(&s, "\"") ? rts_str_cut(&s, '"') : rts_str_word(&s));
}

const rts_reader rts_executable_reader = {0, read_line, read_command, NULL};
