/* Removes the guard of release 0.1, which lived in pip.conf and uv.toml. It had only inserted whole lines, each with
 * the line break before it, so taking them out gives back the user's bytes. Its part of pip.conf is found by the name
 * of the pins file, because `pip config set` drops comments and changes the layout. */
#include "core/base/limits.h"
#include "environment/guard.h"
#include "plugins/pip/ini.h"
#include "plugins/pip/pip_config.h"

#define PINS "rocm-torch-select-constraints.txt"
#define LINKS "rocm-torch-select-links.html"
#define NOTE "# The guard of rocm-torch-select; its `install --no-guard` takes this out."
#define LINKED_COPY "rocm-torch-select-pip.conf"
#define UV_FIRST_LINE "# The guard of rocm-torch-select: it keeps `uv pip` from swapping the GPU packages in .venv."
#define UV_LAST_LINE "] # end of the guard"

static rts_str splice(rts_ctx *ctx, rts_str text, size_t start, size_t end, const char *with)
{
    rts_buf out = {.ctx = ctx};
    rts_put_str(&out, rts_str_head(text, start));
    rts_put(&out, with);
    rts_put_str(&out, rts_str_skip(text, end));
    return rts_buf_str(&out);
}

/* `at`, moved back over a line break if one ends there. */
static size_t before_break(rts_str text, size_t at)
{
    rts_str head = rts_str_head(text, at);
    if (rts_str_drop_suffix(&head, "\n"))
        rts_str_drop_suffix(&head, "\r");
    return head.n;
}

/* The start of our note if that is the line above the one at `start`; otherwise `start`. */
static size_t with_note_above(rts_str text, size_t start)
{
    size_t end = before_break(text, start);
    rts_str above = rts_str_last(rts_str_head(text, end), "\n");
    return rts_str_is(rts_str_trim(above), NOTE) ? end - above.n : start;
}

/* The text without one mention of the guard in `entry`, which has other values too. */
static rts_str without_word(rts_ctx *ctx, rts_str text, const rts_ini_entry *entry)
{
    size_t end = entry->start + rts_str_find(rts_str_skip(text, entry->start), PINS);
    size_t start = end - rts_str_last(rts_str_head(text, end), " \t\n=").n;
    end += strlen(PINS);
    /* Before another value on its line, the space in front is still needed. */
    if (end == text.n || rts_is_one_of(text.at[end], "\r\n")) {
        while (start && rts_is_one_of(text.at[start - 1], " \t"))
            start--;
        start = before_break(text, start);
    }
    return splice(ctx, text, start, end, "");
}

/* `at` is NULL in the result if the whole file was ours. */
static rts_str without_guard(rts_ctx *ctx, rts_str text)
{
    rts_ini ini = rts_ini_parse(ctx, text);
    const rts_ini_entry *entry = rts_ini_find(&ini, "install", "constraint");
    if (!entry || !strstr(entry->value, PINS))
        return text;
    /* Below an empty entry of the user's, we added a line and no key. */
    if (rts_split(ctx, entry->value, " \t\n").n > 1 ||
        rts_str_has(rts_str_skip(rts_str_head(text, entry->end), entry->start), "\n"))
        return without_word(ctx, text, entry);
    size_t start = with_note_above(text, entry->start);
    /* A note above the entry means that the section is the user's. Otherwise, one that holds no more goes too. */
    bool is_last = entry + 1 == ini.at + ini.n || !entry[1].key;
    if (start == entry->start && is_last && !entry[-1].key && before_break(text, entry->start) == entry[-1].end)
        start = with_note_above(text, entry[-1].start);
    if (start)
        return splice(ctx, text, before_break(text, start), entry->end, "");
    rts_str rest = rts_str_skip(text, entry->end);
    return rts_str_trim(rest).n ? rest : (rts_str){NULL, 0};
}

static int replace_settings(rts_ctx *ctx, const char *path, rts_str text)
{
    return text.at ? rts_write_file(ctx, path, text) : rts_os_remove(ctx, path);
}

static int leave_pip_settings(rts_ctx *ctx, const char *prefix)
{
    const char *path = rts_pip_config_path(ctx, prefix);
    /* A pip.conf that was a link had been put aside for a link to a guarded copy. */
    if (rts_ends(rts_os_read_link(ctx, path), LINKED_COPY)) {
        rts_os_remove(ctx, path);
        rts_os_remove(ctx, rts_path(ctx, prefix, LINKED_COPY));
        return rts_os_rename(ctx, rts_fmt(ctx, "%s.unguarded", path), path);
    }
    rts_str old;
    if (rts_read_file(ctx, path, RTS_MAX_INPUT, &old) || !rts_str_has(old, PINS))
        return 0;
    return replace_settings(ctx, path, without_guard(ctx, old));
}

static int leave_uv_settings(rts_ctx *ctx, const char *prefix)
{
    const char *path = rts_path(ctx, rts_path_parent(ctx, prefix), "uv.toml");
    rts_str old;
    if (!rts_eq(rts_path_name(ctx, prefix), ".venv") || rts_read_file(ctx, path, RTS_MAX_INPUT, &old))
        return 0;
    size_t start = rts_str_find(old, UV_FIRST_LINE);
    rts_str rest = rts_str_skip(old, start);
    if (start == RTS_NOWHERE || !rts_str_seek(&rest, UV_LAST_LINE))
        return 0;
    rts_str_cut(&rest, '\n');
    rts_finding_add(ctx, RTS_WARNING, "unguarded", rts_uv_alias_hint(),
                    "our pins are gone from %s, so uv is held only while the environment is active", path);
    return replace_settings(ctx, path,
                            start || rest.n ? splice(ctx, old, start, old.n - rest.n, "") : (rts_str){NULL, 0});
}

const rts_wheel *rts_old_guard_root(rts_ctx *ctx, const rts_interpreter *python)
{
    rts_str pins = rts_s(rts_read_small(ctx, rts_path(ctx, python->prefix, PINS)));
    for (rts_str line; rts_str_line(&pins, &line);) {
        const rts_requirement *pin = rts_requirement_parse(ctx, line);
        if (pin && rts_specifier_pin(&pin->spec))
            return rts_wheel_new(ctx, pin->name, rts_specifier_pin(&pin->spec));
    }
    return NULL;
}

bool rts_old_guard_remove(rts_ctx *ctx, const rts_interpreter *python)
{
    int error = leave_pip_settings(ctx, python->prefix);
    if (error || (error = leave_uv_settings(ctx, python->prefix)))
        return rts_fail(ctx, RTS_EXIT_INSTALL, "write-failed", "take our lines out of pip.conf and uv.toml by hand",
                        "cannot remove the earlier guard of %s: %s", python->prefix, rts_os_error(ctx, error));
    rts_os_remove(ctx, rts_path(ctx, python->prefix, LINKS));
    rts_os_remove(ctx, rts_path(ctx, python->prefix, PINS));
    return true;
}
