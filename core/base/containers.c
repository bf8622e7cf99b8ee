/* Lists, strings and tables in the arena. */
#include "core/base/memory.h"

#include <stdio.h>
#include <stdlib.h>

void *rts_list_grow(rts_ctx *ctx, void *items, size_t n, size_t *room, size_t size)
{
    if (n < *room)
        return items;
    size_t more = n < 4 ? 4 : n * 2;
    void *larger = rts_alloc(ctx, more * size);
    if (n)
        memcpy(larger, items, n * size);
    *room = more;
    return larger;
}

void *rts_list_copy(rts_ctx *ctx, const void *items, size_t n, size_t size)
{
    return n ? memcpy(rts_alloc(ctx, n * size), items, n * size) : NULL;
}

bool rts_strings_has(const rts_strings *list, const char *text)
{
    for (size_t i = 0; i < list->n; i++)
        if (rts_eq(list->at[i], text))
            return true;
    return false;
}

void rts_strings_add(rts_ctx *ctx, rts_strings *list, const char *text)
{
    if (!rts_strings_has(list, text))
        RTS_PUSH(ctx, *list, text);
}

static int by_text(const void *a, const void *b) { return strcmp(*(const char *const *)a, *(const char *const *)b); }

void rts_strings_sort(rts_strings *list)
{
    if (list->n)
        qsort((void *)list->at, list->n, sizeof *list->at, by_text);
}

const char *rts_join(rts_ctx *ctx, const rts_strings *list, const char *separator)
{
    rts_buf out = {.ctx = ctx};
    for (size_t i = 0; i < list->n; i++) {
        rts_put(&out, i ? separator : "");
        rts_put(&out, list->at[i]);
    }
    return rts_buf_text(&out);
}

rts_strings rts_split(rts_ctx *ctx, const char *text, const char *separators)
{
    rts_strings items = {0};
    for (rts_str rest = rts_s(text); rest.n; rest = rts_str_skip(rest, 1)) {
        rts_str item = rts_str_trim(rts_str_take_until(&rest, separators));
        if (item.n)
            RTS_PUSH(ctx, items, rts_dup(ctx, item));
    }
    return items;
}

char *rts_dup(rts_ctx *ctx, rts_str s)
{
    char *copy = rts_alloc(ctx, s.n + 1);
    if (s.n)
        memcpy(copy, s.at, s.n);
    return copy;
}

char *rts_dup_lower(rts_ctx *ctx, rts_str s)
{
    char *copy = rts_dup(ctx, s);
    for (size_t i = 0; i < s.n; i++)
        copy[i] = rts_lower(copy[i]);
    return copy;
}

char *rts_vfmt(rts_ctx *ctx, const char *format, va_list arguments)
{
    char small[256];
    va_list first;
    va_copy(first, arguments);
    int n = vsnprintf(small, sizeof small, format, first);
    va_end(first);
    if (n < 0)
        rts_out_of_memory(ctx);
    if ((size_t)n < sizeof small)
        return rts_dup(ctx, (rts_str){small, (size_t)n});
    char *text = rts_alloc(ctx, (size_t)n + 1);
    (void)vsnprintf(text, (size_t)n + 1, format, arguments);
    return text;
}

char *rts_fmt(rts_ctx *ctx, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = rts_vfmt(ctx, format, arguments);
    va_end(arguments);
    return text;
}

const char *rts_replace(rts_ctx *ctx, const char *text, const char *old, const char *with)
{
    rts_buf out = {.ctx = ctx};
    for (const char *hit; *old && (hit = strstr(text, old)); text = hit + strlen(old)) {
        rts_put_str(&out, (rts_str){text, (size_t)(hit - text)});
        rts_put(&out, with);
    }
    if (!out.at)
        return text;
    rts_put(&out, text);
    return out.at;
}

void rts_put_str(rts_buf *out, rts_str s)
{
    if (!out->at || out->n + s.n >= out->room) {
        size_t room = out->n * 2 + s.n + 32;
        char *larger = rts_alloc(out->ctx, room);
        if (out->at)
            memcpy(larger, out->at, out->n);
        out->at = larger;
        out->room = room;
    }
    if (s.n)
        memcpy(out->at + out->n, s.at, s.n);
    out->n += s.n;
    out->at[out->n] = 0;
}

void rts_putf(rts_buf *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = rts_vfmt(out->ctx, format, arguments);
    va_end(arguments);
    rts_put(out, text);
}

struct rts_map_slot {
    rts_str key;
    void *value;
};

static struct rts_map_slot *slot_for(const rts_map *map, rts_str key)
{
    for (size_t i = (size_t)rts_str_hash(key);; i++) {
        struct rts_map_slot *slot = &map->slots[i & (map->room - 1)];
        if (!slot->key.at || (slot->key.n == key.n && !memcmp(slot->key.at, key.at, key.n)))
            return slot;
    }
}

void *rts_map_get(const rts_map *map, rts_str key) { return map->room ? slot_for(map, key)->value : NULL; }

void rts_map_put(rts_ctx *ctx, rts_map *map, rts_str key, void *value)
{
    if (map->n * 2 >= map->room) {
        rts_map larger = {.n = map->n, .room = map->room ? map->room * 2 : 32};
        larger.slots = rts_alloc(ctx, larger.room * sizeof *larger.slots);
        for (size_t i = 0; i < map->room; i++)
            if (map->slots[i].key.at)
                *slot_for(&larger, map->slots[i].key) = map->slots[i];
        *map = larger;
    }
    struct rts_map_slot *slot = slot_for(map, key);
    map->n += !slot->key.at;
    *slot = (struct rts_map_slot){key, value};
}

rts_map rts_map_copy(rts_ctx *ctx, const rts_map *map)
{
    return (rts_map){rts_list_copy(ctx, map->slots, map->room, sizeof *map->slots), map->n, map->room};
}
