/* Reads INI files. */
#include "plugins/pip/ini.h"

static const char *key_of(rts_ctx *ctx, rts_str name)
{
    rts_str key = rts_s(rts_replace(ctx, rts_dup_lower(ctx, rts_str_trim(name)), "_", "-"));
    rts_str_eat(&key, "--");
    return key.at;
}

rts_ini rts_ini_parse(rts_ctx *ctx, rts_str text)
{
    rts_ini ini = {0};
    rts_buf value = {.ctx = ctx};
    const char *section = "";
    rts_str rest = text.at ? text : rts_s("");
    rts_str_eat(&rest, "\xef\xbb\xbf");
    for (rts_str line; rts_str_line(&rest, &line);) {
        rts_str content = rts_str_trim(line);
        if (!content.n || rts_is_one_of(*content.at, "#;"))
            continue;
        size_t start = (size_t)(line.at - text.at), indent = (size_t)(content.at - line.at);
        rts_ini_entry *last = ini.n ? &ini.at[ini.n - 1] : NULL;
        /* A line goes on with the value above if it is indented deeper than that key, even past empty lines. */
        if (last && last->key && indent > last->indent.n) {
            rts_putf(&value, "%s%.*s", value.n ? "\n" : "", RTS_SHOW(content));
            last->value = value.at;
            last->end = start + line.n;
            continue;
        }
        rts_ini_entry entry = {.indent = rts_str_head(line, indent), .start = start, .end = start + line.n};
        if (rts_str_eat(&content, "[")) {
            section = rts_dup(ctx, rts_str_cut(&content, ']'));
        } else {
            entry.key = key_of(ctx, rts_str_take_until(&content, "=:"));
            value = (rts_buf){.ctx = ctx};
            rts_put_str(&value, rts_str_trim(rts_str_skip(content, 1)));
            entry.value = rts_buf_text(&value);
        }
        entry.section = section;
        RTS_PUSH(ctx, ini, entry);
    }
    return ini;
}

const rts_ini_entry *rts_ini_find(const rts_ini *ini, const char *section, const char *key)
{
    for (size_t i = 0; i < ini->n; i++)
        if (rts_eq(ini->at[i].section, section) && (key ? rts_eq(ini->at[i].key, key) : !ini->at[i].key))
            return &ini->at[i];
    return NULL;
}
