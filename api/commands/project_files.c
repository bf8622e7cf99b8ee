/* Keeps the text of a project's files, and puts it back. */
#include "api/commands/uv_commands.h"
#include "core/base/limits.h"

rts_facts rts_files_read(rts_ctx *ctx, const rts_facts *paths)
{
    rts_facts files = {0};
    for (size_t i = 0; i < paths->n; i++) {
        rts_str text;
        int error = rts_read_file(ctx, paths->at[i].name, RTS_MAX_LOCK, &text);
        if (!error || error == ENOENT)
            RTS_PUSH(ctx, files, (rts_fact){paths->at[i].name, .value = error ? NULL : text.at});
    }
    return files;
}

/* In place, as uv does it, so that a link and the file's permissions stay. */
bool rts_files_write(rts_ctx *ctx, const rts_facts *files)
{
    rts_facts now = rts_files_read(ctx, files);
    for (size_t i = 0; i < files->n; i++) {
        const rts_fact *each = &files->at[i];
        if (!each->value)
            rts_os_remove(ctx, each->name);
        if (!each->value || rts_eq(each->value, rts_facts_value(&now, each->name)))
            continue;
        FILE *file = rts_os_open(ctx, each->name, "wb");
        bool written = file && fputs(each->value, file) >= 0;
        if (!file || fclose(file) || !written)
            return rts_fail(ctx, RTS_EXIT_INSTALL, "write-failed", "free some space, or check its permissions",
                            "cannot write %s: %s", each->name, rts_os_error(ctx, errno));
    }
    return true;
}
