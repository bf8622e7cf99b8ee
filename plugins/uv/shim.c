/* Finds the real uv, and writes the `uv` that leads to us. */
#include "core/os/os.h"
#include "plugins/formats/quote.h"
#include "plugins/uv/uv.h"

#define UV (RTS_ON_WINDOWS ? "uv.exe" : "uv")
#define MARK "# Written by rocm-torch-select, which keeps this environment's GPU packages in place."
/* On Windows the shim must be a program, so it is a copy of ours. This file beside it tells its size. */
#define SIZE_FILE "%s.rocm-torch-select"

bool rts_is_uv_shim(rts_ctx *ctx, const char *path)
{
    rts_stat stat;
    if (rts_os_stat(ctx, path, &stat))
        return false;
    if (RTS_ON_WINDOWS)
        return rts_eq(rts_read_small(ctx, rts_fmt(ctx, SIZE_FILE, path)),
                      rts_fmt(ctx, "%llu", (unsigned long long)stat.size));
    return stat.size < 4096 && rts_str_has(rts_s(rts_read_small(ctx, path)), MARK);
}

int rts_write_uv_shim(rts_ctx *ctx, const char *path, const char *program, const char *relative)
{
    rts_stat stat;
    int error = rts_os_stat(ctx, program, &stat);
    if (error)
        return error;
    if (RTS_ON_WINDOWS) {
        error = rts_copy_file(ctx, program, path);
        return error ? error
                     : rts_write_file(ctx, rts_fmt(ctx, SIZE_FILE, path),
                                      rts_s(rts_fmt(ctx, "%llu", (unsigned long long)stat.size)));
    }
    const char *word =
        relative ? rts_fmt(ctx, "\"${0%%/*}/%s\"", relative) : rts_shell_word(ctx, program, RTS_OS_LINUX);
    error = rts_write_file(ctx, path,
                           rts_s(rts_fmt(ctx, "#!/bin/sh\n" MARK "\nROCM_TORCH_SELECT_HOOK=1 exec %s %s \"$@\"\n", word,
                                         rts_path_name(ctx, path))));
    return error ? error : rts_os_make_program(ctx, path);
}

const char *rts_find_uv(rts_ctx *ctx, const rts_interpreter *python)
{
    rts_strings folders = rts_path_folders(ctx);
    for (size_t i = !python; i <= folders.n; i++) {
        const char *path = rts_path(ctx, i ? folders.at[i - 1] : rts_path_parent(ctx, python->executable), UV);
        if (rts_os_is_program(ctx, path) && !rts_is_uv_shim(ctx, path))
            return path;
    }
    return NULL;
}
