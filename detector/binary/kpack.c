/* GPU code that was split off into .kpack files (github.com/ROCm/rocm-kpack). The library keeps a marker that says
 * where they are. The marker and a file's table of contents are MessagePack maps, and one list of each is needed. */
#include "detector/binary/reader.h"

enum { KPACK_HEADER_SIZE = 16, LONGEST_MARKER = 64 << 10, MOST_PATHS = 64 };

typedef struct {
    enum { OTHER, TEXT, ARRAY, MAP } kind;
    uint64_t count; /* of an array's items, or a map's pairs */
    rts_str text;
} value;

static bool take_bytes(rts_str *s, uint64_t n, rts_str *bytes)
{
    if (n > s->n)
        return false;
    *bytes = rts_str_head(*s, (size_t)n);
    *s = rts_str_skip(*s, (size_t)n);
    return true;
}

/* Consumes a whole scalar, or the head of an array or a map. */
static bool take_value(rts_str *s, value *v)
{
    /* For each type byte from 0xc0 on: how many bytes give its length, and how many follow besides that length. */
    static const unsigned char widths[32] = {[4] = 1, 2, 4, 1, 2, 4, [0x19] = 1, 2, 4, 2, 4, 2, 4};
    static const unsigned char fixed[32] = {[7] = 1, 1, 1, 4, 8, 1, 2, 4, 8, 1, 2, 4, 8, 2, 3, 5, 9, 17};
    rts_str bytes;
    if (!take_bytes(s, 1, &bytes))
        return false;
    unsigned type = (unsigned char)*bytes.at;
    *v = (value){OTHER, 0, rts_s("")};
    if (type < 0x80 || type >= 0xe0)
        return true;
    if (type < 0xc0) {
        v->kind = type < 0x90 ? MAP : type < 0xa0 ? ARRAY : TEXT;
        v->count = type & (v->kind == TEXT ? 31 : 15);
    } else {
        if (!take_bytes(s, widths[type - 0xc0], &bytes))
            return false;
        for (size_t i = 0; i < bytes.n; i++)
            v->count = v->count << 8 | (unsigned char)bytes.at[i];
        v->count += fixed[type - 0xc0];
        v->kind = type >= 0xde ? MAP : type >= 0xdc ? ARRAY : type >= 0xd9 ? TEXT : OTHER;
    }
    return v->kind >= ARRAY || take_bytes(s, v->count, &v->text);
}

static bool skip_value(rts_str *s)
{
    value v;
    for (uint64_t left = 1; left; left--) {
        if (!take_value(s, &v))
            return false;
        left += v.kind == MAP ? 2 * v.count : v.kind == ARRAY ? v.count : 0;
    }
    return true;
}

/* Consumes a map up to the first item of the array under `key`, which must not be empty. */
static bool seek_array(rts_str *s, const char *key, value *array)
{
    value map, name;
    if (!take_value(s, &map) || map.kind != MAP)
        return false;
    while (map.count-- && take_value(s, &name) && name.kind == TEXT) {
        if (rts_str_is(name.text, key))
            return take_value(s, array) && array->kind == ARRAY && array->count;
        if (!skip_value(s))
            return false;
    }
    return false;
}

static rts_str read_map(rts_binary_reader *r, uint64_t offset, uint64_t size, size_t limit)
{
    size_t n = (size_t)(size < limit ? size : limit);
    const char *at = rts_bytes_at(r, &r->entries, offset, n);
    return at ? (rts_str){at, n} : rts_s("");
}

bool rts_read_split_marker(rts_binary_reader *r)
{
    rts_str s = read_map(r, r->split_marker.offset, r->split_marker.size, LONGEST_MARKER);
    value paths, path;
    if (!seek_array(&s, "kpack_search_paths", &paths) || paths.count > MOST_PATHS)
        return rts_give_up(r, RTS_DAMAGED);
    while (paths.count--) {
        if (!take_value(&s, &path) || path.kind != TEXT)
            return rts_give_up(r, RTS_DAMAGED);
        RTS_PUSH(r->ctx, r->library->kpacks, rts_dup(r->ctx, path.text));
    }
    return true;
}

/* "KPAK", a version, and the offset of the table of contents. That lists every kernel, but the targets come first. */
bool rts_read_kpack(rts_binary_reader *r, const rts_source *source, rts_library *library)
{
    rts_start_reading(r, source, library);
    const char *header = rts_bytes_at(r, &r->entries, 0, KPACK_HEADER_SIZE);
    uint64_t offset = header ? rts_little(header + 8, 8) : 0;
    if (!header || memcmp(header, "KPAK", 4) != 0 || rts_little(header + 4, 4) != 1 || offset > source->size)
        return false;
    rts_str s = read_map(r, offset, source->size - offset, 1 << 20);
    value targets, target;
    if (!seek_array(&s, "gfx_arches", &targets))
        return false;
    while (targets.count--)
        if (!take_value(&s, &target) || target.kind != TEXT || !rts_library_add_target(r->ctx, library, target.text))
            return false;
    return true;
}
