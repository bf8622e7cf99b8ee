/* Where a uv command looks for its project and its files. */
#include "core/os/os.h"
#include "plugins/uv/uv.h"

const char *rts_uv_project_folder(rts_ctx *ctx, const rts_arguments *arguments)
{
    const rts_argument *project = rts_arguments_find(arguments, "project");
    const char *start = project ? project->value : rts_env(ctx, "UV_PROJECT"),
               *file = rts_find_above(ctx, rts_uv_path(ctx, arguments, start ? start : "."), "pyproject.toml");
    return file ? rts_path_parent(ctx, file) : NULL;
}

const char *rts_uv_path(rts_ctx *ctx, const rts_arguments *arguments, const char *path)
{
    const char *working = rts_uv_working_folder(ctx, arguments);
    return rts_os_absolute(ctx, working && !rts_path_is_absolute(path) ? rts_path(ctx, working, path) : path);
}

const char *rts_find_above(rts_ctx *ctx, const char *folder, const char *name)
{
    for (const char *last = ""; !rts_eq(folder, last); last = folder, folder = rts_path_parent(ctx, folder))
        if (rts_exists(ctx, rts_path(ctx, folder, name)))
            return rts_path(ctx, folder, name);
    return NULL;
}
