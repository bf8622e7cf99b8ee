/* Cuts a pylock.toml (PEP 751) into its packages. Tools write these files, each with one key a line, so the lines that
 * we need can be found without parsing TOML. */
#include "core/base/json.h"
#include "core/os/os.h"
#include "plugins/pip/requirements_file.h"

#define HEADER "[[packages]]"

/* The string of `key = "..."` among the lines before the first subtable, or NULL. */
static const char *value_of(rts_ctx *ctx, rts_str table, const char *key)
{
    rts_str_cut(&table, '\n');
    for (rts_str line; rts_str_line(&table, &line) && !rts_str_eat(&line, "[");) {
        if (!rts_str_is(rts_str_trim(rts_str_cut(&line, '=')), key))
            continue;
        line = rts_str_trim(line);
        return rts_str_eat(&line, "'") ? rts_dup(ctx, rts_str_cut(&line, '\''))
                                       : rts_json_text(rts_json_parse(ctx, line, &(rts_json_outcome){0}));
    }
    return NULL;
}

/* A copy of the file lies in another folder. */
static const char *with_absolute_paths(rts_ctx *ctx, rts_str table, const char *folder)
{
    rts_buf out = {.ctx = ctx}, quoted = {.ctx = ctx};
    rts_put_json_string(&quoted, rts_fmt(ctx, "%s/", rts_os_absolute(ctx, folder)));
    for (size_t at; (at = rts_str_find(table, "path = \"")) != RTS_NOWHERE;) {
        rts_put_str(&out, rts_str_head(table, at + strlen("path = \"")));
        table = rts_str_skip(table, at + strlen("path = \""));
        if (table.n && !rts_path_is_absolute(table.at))
            rts_put_str(&out, (rts_str){quoted.at + 1, quoted.n - 2});
    }
    rts_put_str(&out, table);
    return rts_buf_text(&out);
}

void rts_pylock_read(rts_ctx *ctx, const char *text, rts_requirements_file *file)
{
    file->is_lock = true;
    for (rts_str rest = rts_s(text); rest.n;) {
        size_t end = rts_str_find(rest, "\n" HEADER);
        rts_str table = rts_str_head(rest, end);
        rest = end == RTS_NOWHERE ? rts_s("") : rts_str_skip(rest, end + 1);
        const char *name = rts_starts(table.at, HEADER) ? value_of(ctx, table, "name") : NULL,
                   *version = value_of(ctx, table, "version"), *marker = value_of(ctx, table, "marker");
        rts_entry entry = {0};
        RTS_PUSH(ctx, entry.words, with_absolute_paths(ctx, table, rts_path_parent(ctx, file->path)));
        if (name)
            entry.requirement = rts_requirement_parse(
                ctx, rts_s(rts_fmt(ctx, "%s%s%s%s%s", name, version ? "==" : "", version ? version : "",
                                   marker ? " ; " : "", marker ? marker : "")));
        RTS_PUSH(ctx, file->entries, entry);
    }
}
