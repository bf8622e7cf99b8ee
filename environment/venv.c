/* Makes a virtual environment, with Python's venv module or with uv. */
#include "environment/venv.h"
#include "core/base/text.h"
#include "core/os/os.h"
#include "detector/python/python.h"
#include "plugins/uv/uv.h"

static void add_if_new(rts_ctx *ctx, rts_base_pythons *list, rts_base_python python)
{
    for (size_t i = 0; i < list->n; i++)
        if (list->at[i].version.minor == python.version.minor &&
            list->at[i].version.free_threaded == python.version.free_threaded)
            return;
    RTS_PUSH(ctx, *list, python);
    for (size_t i = list->n - 1; i && python.program; i--) {
        if (list->at[i - 1].program && list->at[i - 1].version.minor >= python.version.minor)
            break;
        list->at[i] = list->at[i - 1];
        list->at[i - 1] = python;
    }
}

/* Its lines look like "cpython-3.12.4-linux-x86_64-gnu    /usr/bin/python3 -> python3.12", the newest first. */
static void add_listed_by_uv(rts_ctx *ctx, const char *listing, bool installed, rts_base_pythons *list)
{
    for (rts_str rest = rts_s(listing), line; rts_str_line(&rest, &line);) {
        rts_str key = rts_str_word(&line), place = rts_str_trim(rts_str_head(line, rts_str_find(line, " -> ")));
        rts_base_python python = {.version.os = RTS_ON_WINDOWS ? RTS_OS_WINDOWS : RTS_OS_LINUX,
                                  .program = installed ? rts_os_absolute(ctx, rts_dup(ctx, place)) : NULL};
        rts_str version = rts_str_eat(&key, "cpython-") ? rts_str_cut(&key, '-') : rts_s("");
        /* Not a pre-release, nor a free-threaded build: few applications have wheels for those. */
        if (strspn(version.at, "0123456789.") >= version.n && rts_python_parse(version, &python.version) &&
            python.version.major == 3 && rts_str_has(key, "x86_64") && !rts_str_has(key, "musl") &&
            installed != rts_str_eat(&place, "<"))
            add_if_new(ctx, list, python);
    }
}

rts_base_pythons rts_find_base_pythons(rts_ctx *ctx, bool offline)
{
    rts_base_pythons list = {0};
    rts_pythons found = rts_detect_pythons(ctx);
    for (size_t i = 0; i < found.n; i++)
        add_if_new(ctx, &list, (rts_base_python){found.at[i]->python, found.at[i]->interpreter->executable});
    rts_process uv = {.time_limit = 60000};
    RTS_PUSH(ctx, uv.arguments, rts_find_uv(ctx, NULL));
    rts_process_add_words(ctx, &uv, "python list --color never");
    if (!uv.arguments.at[0] || rts_run(ctx, &uv))
        return list;
    add_listed_by_uv(ctx, uv.output, true, &list);
    if (!offline)
        add_listed_by_uv(ctx, uv.output, false, &list);
    return list;
}

/* NULL, or what went wrong. */
static const char *run(rts_ctx *ctx, rts_process *child, const char *folder)
{
    child->output_mode = RTS_CAPTURE_BOTH;
    RTS_PUSH(ctx, child->arguments, folder);
    int error = rts_run(ctx, child);
    if (error)
        return rts_os_error(ctx, error);
    return rts_succeeded(child) ? NULL : rts_text_quote(ctx, rts_s(child->output));
}

static const char *make_with_python(rts_ctx *ctx, const char *folder, const rts_base_python *base, bool with_pip)
{
    rts_process child = {0};
    RTS_PUSH(ctx, child.arguments, base->program);
    /* Without -I, a folder named venv in the working directory would be taken for the module. */
    rts_process_add_words(ctx, &child, with_pip ? "-I -m venv" : "-I -m venv --without-pip");
    return run(ctx, &child, folder);
}

static const char *make_with_uv(rts_ctx *ctx, const char *uv, const char *folder, const rts_base_python *base,
                                bool with_pip)
{
    rts_process child = {0};
    RTS_PUSH(ctx, child.arguments, uv);
    rts_process_add_words(ctx, &child,
                          with_pip ? "venv --no-project --allow-existing --seed --python"
                                   : "venv --no-project --allow-existing --python");
    RTS_PUSH(ctx, child.arguments,
             base->version.micro < 0 ? rts_python_name(ctx, &base->version)
                                     : rts_fmt(ctx, "3.%d.%d", base->version.minor, base->version.micro));
    return run(ctx, &child, folder);
}

bool rts_venv_make(rts_ctx *ctx, const char *folder, const rts_base_python *base, const char *installer)
{
    const char *uv = rts_find_uv(ctx, NULL), *name = rts_python_name(ctx, &base->version), *trouble;
    bool needs_pip = rts_eq(installer, "pip"), wants_pip = !rts_eq(installer, "uv");
    if (!base->program) {
        rts_log(ctx, "fetching Python %s with uv", name);
        trouble = uv ? make_with_uv(ctx, uv, folder, base, needs_pip) : "it is not installed";
    } else {
        trouble = make_with_python(ctx, folder, base, wants_pip);
        /* Debian's Python cannot add pip unless its package python3-venv is installed. */
        if (trouble && wants_pip && !needs_pip && uv && !rts_cancelled(ctx))
            trouble = make_with_python(ctx, folder, base, false);
    }
    return !rts_cancelled(ctx) &&
           (!trouble ||
            rts_fail(ctx, RTS_EXIT_USAGE, "no-python",
                     uv ? "name another Python with --python" : "install uv, or name another Python with --python",
                     "cannot make an environment with Python %s: %s", name, trouble));
}
