/* Asks a Python what it is. */
#include "detector/python/interpreter.h"
#include "core/base/text.h"
#include "core/os/os.h"
#include "core/os/process.h"

extern const char rts_describe_py[];

static const char *why_unsupported(rts_ctx *ctx, const rts_facts *answers)
{
    const char *platform = rts_facts_value(answers, "platform"), *system = rts_facts_value(answers, "system");
    if (!rts_eq(rts_facts_value(answers, "implementation"), "cpython"))
        return rts_fmt(ctx, "it is %s, and they need CPython", rts_facts_value(answers, "implementation"));
    if (!rts_os_named(system))
        return rts_fmt(ctx, "it runs on %s, and they need Linux or Windows", system);
    if (!rts_eq(rts_facts_value(answers, "bits"), "64"))
        return "it is 32-bit, and they need a 64-bit Python";
    if (!rts_ends(platform, "x86_64") && !rts_ends(platform, "amd64"))
        return rts_fmt(ctx, "it is built for %s, and they need x86-64, not ARM or another processor", platform);
    if (rts_os_named(system) == RTS_OS_LINUX && !rts_starts(rts_facts_value(answers, "libc"), "glibc"))
        return "it uses musl or another C library, and they need glibc";
    return NULL;
}

/* Python looks for a ._pth file that is named after its program or its DLL. */
static bool is_embedded(rts_ctx *ctx, const char *executable, const rts_python *python)
{
    rts_str stem = rts_s(executable);
    rts_str_drop_suffix(&stem, ".exe");
    return rts_exists(ctx, rts_fmt(ctx, "%.*s._pth", RTS_SHOW(stem))) ||
           rts_exists(ctx, rts_path(ctx, rts_path_parent(ctx, executable),
                                    rts_fmt(ctx, "python%d%d._pth", python->major, python->minor)));
}

static void adopt_environment(rts_ctx *ctx, rts_interpreter *interpreter, const rts_facts *answers)
{
    const char *user_site = rts_facts_value(answers, "user-site");
    interpreter->user_site = user_site && *user_site ? user_site : NULL;
    interpreter->executable = rts_facts_value(answers, "executable");
    interpreter->prefix = rts_facts_value(answers, "prefix");
    interpreter->is_virtual = rts_eq(rts_facts_value(answers, "virtual"), "1");
    interpreter->uv_index_set = rts_env(ctx, "UV_DEFAULT_INDEX") != NULL;
    interpreter->is_conda = rts_is_folder(ctx, rts_path(ctx, interpreter->prefix, "conda-meta"));
    interpreter->externally_managed =
        !interpreter->is_virtual &&
        rts_exists(ctx, rts_path(ctx, rts_facts_value(answers, "stdlib"), "EXTERNALLY-MANAGED"));
    for (size_t i = 0; i < interpreter->site.n; i++)
        interpreter->has_pip |= rts_exists(ctx, rts_path(ctx, interpreter->site.at[i], "pip/__main__.py"));
}

rts_strings rts_state_folders(rts_ctx *ctx, const rts_interpreter *python)
{
    rts_strings folders = {0};
    RTS_PUSH(ctx, folders, rts_path(ctx, python->prefix, RTS_STATE_FOLDER));
    if (python->user_site)
        RTS_PUSH(ctx, folders, rts_path(ctx, rts_path_parent(ctx, python->user_site), RTS_STATE_FOLDER));
    return folders;
}

const char *rts_python_ask(rts_ctx *ctx, rts_machine *machine, const char *program, const char *flag)
{
    static const char *const keys[] = {"version",    "implementation", "system", "platform",
                                       "executable", "prefix",         "stdlib", "end"};
    rts_process child = {.time_limit = 30000, .output_mode = RTS_CAPTURE_BOTH};
    rts_interpreter *interpreter = RTS_NEW(ctx, rts_interpreter);
    rts_facts answers = {0};
    RTS_PUSH(ctx, child.arguments, program);
    if (flag)
        RTS_PUSH(ctx, child.arguments, flag);
    RTS_PUSH(ctx, child.arguments, "-c");
    RTS_PUSH(ctx, child.arguments, rts_describe_py);
    int error = rts_run(ctx, &child);
    if (error)
        return rts_os_error(ctx, error);
    for (rts_str rest = rts_s(child.output), line; rts_str_line(&rest, &line);) {
        const char *key = rts_str_seek(&line, "rts:") ? rts_dup(ctx, rts_str_cut(&line, '=')) : NULL;
        if (rts_eq(key, "path"))
            rts_strings_add(ctx, &interpreter->site, rts_dup(ctx, line));
        else if (key)
            rts_facts_set(ctx, &answers, key, rts_dup(ctx, line), NULL);
    }
    bool complete = rts_succeeded(&child);
    for (size_t i = 0; i < RTS_COUNT(keys); i++)
        complete &= rts_facts_get(&answers, keys[i]) != NULL;
    if (!complete || !rts_python_parse(rts_s(rts_facts_value(&answers, "version")), &machine->python)) {
        if (rts_str_ihas(rts_s(program), "\\WindowsApps\\"))
            return "it is the Microsoft Store's placeholder, not a Python";
        return child.timed_out ? "it did not answer"
                               : rts_fmt(ctx, "it did not answer as a Python does%s%s", *child.output ? ": " : "",
                                         rts_text_quote(ctx, rts_s(child.output)));
    }
    rts_str libc = rts_s(rts_facts_value(&answers, "libc"));
    uint64_t minor;
    if (rts_str_eat(&libc, "glibc 2.") && rts_str_eat_number(&libc, &minor) && minor < 1000)
        machine->python.glibc_minor = (int)minor;
    machine->python.free_threaded = rts_eq(rts_facts_value(&answers, "threaded"), "1");
    machine->python.os = rts_os_named(rts_facts_value(&answers, "system"));
    machine->unsupported = why_unsupported(ctx, &answers);
    adopt_environment(ctx, interpreter, &answers);
    if (!*interpreter->executable)
        interpreter->executable = program;
    interpreter->is_embedded = is_embedded(ctx, interpreter->executable, &machine->python);
    /* Applications start their embedded Python with -s, so what the user site holds is not installed for them. */
    if (interpreter->is_embedded && interpreter->user_site && !rts_eq(flag, "-s"))
        return rts_python_ask(ctx, machine, interpreter->executable, "-s");
    rts_strings states = rts_state_folders(ctx, interpreter);
    for (size_t i = 0; !interpreter->unfinished_install && i < states.n; i++)
        interpreter->unfinished_install = rts_read_small(ctx, rts_path(ctx, states.at[i], RTS_PENDING_FOLDER "/title"));
    machine->interpreter = interpreter;
    return NULL;
}

void rts_detect_search_path(rts_ctx *ctx, rts_machine *machine)
{
    rts_machine now = {0};
    rts_python_ask(ctx, &now, machine->interpreter->executable, NULL);
    if (now.interpreter)
        machine->interpreter->site = now.interpreter->site;
}
