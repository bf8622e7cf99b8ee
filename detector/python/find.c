/* Finds the Python to choose for, or to make an environment with. */
#include "core/os/os.h"
#include "core/os/process.h"
#include "detector/python/interpreter.h"

/* A venv keeps it in bin or Scripts; conda on Windows and an application's embedded Python, at the top. */
const char *rts_python_in_folder(rts_ctx *ctx, const char *folder)
{
    static const char *const places[] = {"bin/python", "bin/python3", "Scripts\\python.exe", "python.exe"};
    for (size_t i = 0; i < RTS_COUNT(places); i++)
        if (rts_os_is_program(ctx, rts_path(ctx, folder, places[i])))
            return rts_path(ctx, folder, places[i]);
    return NULL;
}

static bool use_named(rts_ctx *ctx, rts_machine *machine, const char *name, const char *origin)
{
    const char *program = rts_is_folder(ctx, name) ? rts_python_in_folder(ctx, name)
                          : strpbrk(name, "/\\")   ? name
                                                   : rts_which(ctx, name);
    if (!program && rts_os_is_program(ctx, name))
        program = name;
    const char *trouble = program                    ? rts_python_ask(ctx, machine, rts_os_absolute(ctx, program), NULL)
                          : rts_is_folder(ctx, name) ? "there is no interpreter in that folder"
                                                     : "it is no version, and no such program was found";
    return !trouble ||
           rts_fail(ctx, RTS_EXIT_USAGE, "no-python", "give --python a version (3.12), an interpreter or a venv",
                    "cannot use the Python \"%s\" of %s: %s", name, origin, trouble);
}

/* The same for a Python that a plain `pip` would not reach. */
static bool use_off_path(rts_ctx *ctx, rts_machine *machine, const char *name, const char *origin)
{
    if (!use_named(ctx, machine, name, origin))
        return false;
    machine->interpreter->named = true;
    return true;
}

static bool use_first_on_path(rts_ctx *ctx, rts_machine *machine)
{
    const char *const names[] = {RTS_ON_WINDOWS ? "python.exe" : "python3", RTS_ON_WINDOWS ? "python3.exe" : "python"};
    rts_strings folders = rts_path_folders(ctx);
    for (size_t i = 0; i < folders.n; i++) {
        for (size_t j = 0; j < RTS_COUNT(names); j++) {
            const char *program = rts_path(ctx, folders.at[i], names[j]);
            if (rts_os_is_program(ctx, program) && !rts_python_ask(ctx, machine, program, NULL))
                return true;
        }
    }
    const char *launcher = RTS_ON_WINDOWS ? rts_which(ctx, "py") : NULL;
    if (!launcher || rts_python_ask(ctx, machine, launcher, "-3"))
        return false;
    machine->interpreter->named = true;
    return true;
}

static bool is_venv(rts_ctx *ctx, const char *folder)
{
    return rts_exists(ctx, rts_path(ctx, folder, "pyvenv.cfg")) && rts_python_in_folder(ctx, folder);
}

/* Such as a launcher's "venv". NULL if there is none, or more than one. */
static const char *only_environment_here(rts_ctx *ctx)
{
    rts_strings files = {0}, folders = {0}, found = {0};
    rts_os_list_apart(ctx, ".", &files, &folders);
    for (size_t i = 0; i < folders.n; i++)
        if (is_venv(ctx, folders.at[i]))
            RTS_PUSH(ctx, found, rts_os_absolute(ctx, folders.at[i]));
    return found.n == 1 ? found.at[0] : NULL;
}

/* That of pipx or of `uv tool` is ours alone, and `uvx` keeps one in its cache. */
static const char *environment_of_our_program(rts_ctx *ctx)
{
    const char *folder = ctx->own_program ? rts_path_parent(ctx, rts_path_parent(ctx, ctx->own_program)) : NULL;
    bool is_private = folder && (rts_exists(ctx, rts_path(ctx, folder, "uv-receipt.toml")) ||
                                 rts_exists(ctx, rts_path(ctx, folder, "pipx_metadata.json")) ||
                                 rts_starts(rts_path_name(ctx, rts_path_parent(ctx, folder)), "archive-v") ||
                                 rts_eq(rts_path_name(ctx, rts_path_parent(ctx, ctx->own_program)), RTS_STATE_FOLDER));
    return folder && !is_private && is_venv(ctx, folder) ? folder : NULL;
}

bool rts_detect_python(rts_ctx *ctx, rts_machine *machine, const char *given, bool required)
{
    /* "python3.12" is a program where there is one. */
    if (given && (!rts_starts(given, "python") || !rts_which(ctx, given)) &&
        rts_python_parse(rts_s(given), &machine->python))
        return true;
    if (given)
        return use_off_path(ctx, machine, given, "--python");
    const char *venv = rts_env(ctx, "VIRTUAL_ENV"), *conda = rts_env(ctx, "CONDA_PREFIX");
    if (venv)
        return use_named(ctx, machine, venv, "VIRTUAL_ENV");
    /* A conda environment need not hold a Python. */
    if (conda && rts_python_in_folder(ctx, conda))
        return use_named(ctx, machine, conda, "CONDA_PREFIX");
    bool found = use_first_on_path(ctx, machine);
    if (found && (machine->interpreter->is_virtual || machine->interpreter->is_conda))
        return true;
    /* One whose interpreter is gone is an error, not a reason to write into the global Python. */
    if (rts_python_in_folder(ctx, ".venv") || rts_exists(ctx, ".venv/pyvenv.cfg"))
        return use_off_path(ctx, machine, ".venv", "this folder");
    const char *near = only_environment_here(ctx);
    if (near || (near = environment_of_our_program(ctx)))
        return use_off_path(ctx, machine, near, "this folder");
    return found || !required ||
           rts_fail(ctx, RTS_EXIT_USAGE, "no-python",
                    "activate an environment, or give --python a version (3.12), an interpreter or a venv",
                    "no Python was found on PATH");
}

/* "python", "python3" or "python3.12". */
static bool is_python_name(const char *name)
{
    rts_str rest = rts_s(name);
    rts_str_drop_suffix(&rest, ".exe");
    if (!rts_str_ieat(&rest, "python"))
        return false;
    if (rts_str_eat(&rest, "3") && rts_str_eat(&rest, "."))
        rts_str_take(&rest, rts_is_digit);
    return !rest.n;
}

static rts_strings python_programs(rts_ctx *ctx)
{
    rts_strings programs = {0}, folders = rts_path_folders(ctx), names;
    for (size_t i = 0; i < folders.n; i++) {
        rts_os_list(ctx, folders.at[i], &names);
        for (size_t j = 0; j < names.n; j++)
            if (is_python_name(names.at[j]))
                rts_strings_add(ctx, &programs, rts_path(ctx, folders.at[i], names.at[j]));
    }
    /* The launcher's lines look like " -V:3.12 *        C:\Python312\python.exe". */
    rts_process list = {.time_limit = 30000};
    RTS_PUSH(ctx, list.arguments, RTS_ON_WINDOWS ? rts_which(ctx, "py") : NULL);
    RTS_PUSH(ctx, list.arguments, "-0p");
    for (rts_str rest = rts_s(list.arguments.at[0] && !rts_run(ctx, &list) ? list.output : NULL), line;
         rts_str_line(&rest, &line);) {
        rts_str_word(&line);
        rts_strings_add(ctx, &programs, rts_dup(ctx, rts_str_strip(line, " \t*")));
    }
    return programs;
}

rts_pythons rts_detect_pythons(rts_ctx *ctx)
{
    rts_pythons found = {0};
    rts_strings programs = python_programs(ctx), versions = {0};
    for (size_t i = 0; i < programs.n; i++) {
        rts_machine *each = rts_machine_new(ctx);
        if (!rts_os_is_program(ctx, programs.at[i]) || rts_python_ask(ctx, each, programs.at[i], NULL) ||
            each->unsupported || each->python.major < 3 || each->interpreter->is_embedded ||
            rts_strings_has(&versions, rts_python_name(ctx, &each->python)))
            continue;
        RTS_PUSH(ctx, versions, rts_python_name(ctx, &each->python));
        RTS_PUSH(ctx, found, each);
        for (size_t j = found.n - 1; j && found.at[j - 1]->python.minor < each->python.minor; j--) {
            found.at[j] = found.at[j - 1];
            found.at[j - 1] = each;
        }
    }
    return found;
}
