/* What the name of a native library tells. */
#include "core/model/library.h"
#include "core/model/gfx.h"

/* An environment asks for the same few names thousands of times, so each answer is kept. */
const rts_json *rts_vendor_library(rts_ctx *ctx, const char *file)
{
    void **slot = rts_catalog_decoded(ctx, RTS_VENDOR_LIBRARIES);
    rts_map *answers = *slot = *slot ? *slot : RTS_NEW(ctx, rts_map);
    const rts_json **answer = rts_map_get(answers, rts_s(file));
    if (answer)
        return *answer;
    answer = RTS_NEW(ctx, const rts_json *);
    RTS_EACH_RECORD (record, ctx, RTS_VENDOR_LIBRARIES)
        if (!*answer && rts_json_matches(record, "name", file))
            *answer = record;
    rts_map_put(ctx, answers, rts_s(rts_dup(ctx, rts_s(file))), (void *)answer);
    return *answer;
}

bool rts_is_torch_library(rts_ctx *ctx, const char *file)
{
    return rts_json_true(rts_vendor_library(ctx, file), "of_torch");
}

bool rts_is_library_name(rts_str path)
{
    rts_str ending = rts_str_skip(path, path.n < 4 ? 0 : path.n - 4);
    if (rts_str_iis(ending, ".dll") || rts_str_iis(ending, ".pyd"))
        return true;
    while (path.n && (rts_is_digit(path.at[path.n - 1]) || path.at[path.n - 1] == '.'))
        path.n--;
    return rts_str_drop_suffix(&path, ".so");
}

size_t rts_lists_serving(rts_ctx *ctx, const rts_code_summary *summary, const char *gfx)
{
    size_t count = 0;
    for (size_t i = 0; i < summary->target_lists.n; i++) {
        rts_strings targets = rts_split(ctx, summary->target_lists.at[i], " ");
        bool serves = false;
        for (size_t j = 0; j < targets.n; j++)
            serves |= rts_gfx_serves(ctx, targets.at[j], gfx);
        count += serves;
    }
    return count;
}

rts_str rts_version_file_line(const char *text, const char *name, rts_str *value)
{
    for (rts_str rest = rts_s(text), line; rts_str_line(&rest, &line);) {
        rts_str after = line;
        if (!rts_str_eat(&after, name) || !after.n || !rts_is_one_of(*after.at, " :="))
            continue;
        *value = rts_str_strip(rts_str_last(line, "="), " \t'\"");
        value->n = rts_str_is(*value, "None") ? 0 : value->n;
        return line;
    }
    return *value = rts_s("");
}
