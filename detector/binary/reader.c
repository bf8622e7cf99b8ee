/* Bounded reading, and the order of the steps. */
#include "detector/binary/reader.h"

enum { READ_AHEAD = 4096 };

rts_binary_reader *rts_binary_reader_new(rts_ctx *ctx)
{
    rts_binary_reader *r = RTS_NEW(ctx, rts_binary_reader);
    r->ctx = ctx;
    return r;
}

bool rts_give_up(rts_binary_reader *r, const char *why)
{
    r->library->unknown = r->library->unknown ? r->library->unknown : why;
    return false;
}

void rts_start_reading(rts_binary_reader *r, const rts_source *source, rts_library *library)
{
    r->source = source;
    r->library = library;
    r->entries.n = r->names.n = r->kept = 0;
    r->amd_code = r->split_marker = (rts_extent){0};
}

bool rts_is_in_file(rts_binary_reader *r, uint64_t offset, uint64_t size)
{
    return (offset <= r->source->size && size <= r->source->size - offset) || rts_give_up(r, RTS_CUT);
}

static bool holds(const rts_window *window, uint64_t offset, uint64_t n)
{
    return window->n && offset >= window->offset && offset - window->offset + n <= window->n;
}

const char *rts_bytes_at(rts_binary_reader *r, rts_window *window, uint64_t offset, uint64_t n)
{
    if (!rts_is_in_file(r, offset, n))
        return NULL;
    if (holds(window, offset, n))
        return window->at + (offset - window->offset);
    if (n > RTS_MAX_TABLE) {
        rts_give_up(r, "one of its tables is over the limit of 64 MiB");
        return NULL;
    }
    uint64_t left = r->source->size - offset;
    size_t wanted = (size_t)(n > READ_AHEAD ? n : left < READ_AHEAD ? left : READ_AHEAD);
    window->n = 0;
    if (!window->at || wanted > window->room) {
        size_t room = wanted > 2 * window->room ? wanted : 2 * window->room;
        window->at = rts_alloc(r->ctx, room);
        window->room = room;
    }
    if (!r->source->read(r->source->self, offset, window->at, wanted)) {
        rts_give_up(r, "reading it failed");
        return NULL;
    }
    window->offset = offset;
    window->n = wanted;
    return window->at;
}

/* Most names are short, so a longer piece is read only when the end is not in the first. */
bool rts_name_at(rts_binary_reader *r, rts_extent table, uint64_t index, rts_str *name)
{
    enum { LONGEST = 1 << 16 };
    for (uint64_t n = 256; index < table.size && n <= LONGEST; n *= 16) {
        size_t piece = (size_t)(n < table.size - index ? n : table.size - index);
        const char *at = rts_bytes_at(r, &r->names, table.offset + index, piece);
        if (!at)
            return false;
        const char *end = memchr(at, 0, piece);
        if (end) {
            *name = (rts_str){at, (size_t)(end - at)};
            return true;
        }
    }
    return rts_give_up(r, RTS_DAMAGED);
}

bool rts_add_need(rts_binary_reader *r, rts_str name)
{
    if (r->library->needs.n == RTS_MAX_NEEDS || name.n > RTS_MAX_NAME)
        return rts_give_up(r, RTS_DAMAGED);
    RTS_PUSH(r->ctx, r->library->needs, rts_dup(r->ctx, rts_str_last(name, "/\\")));
    return true;
}

bool rts_wants_symbols(rts_binary_reader *r)
{
    for (size_t i = 0; r->with_symbols && i < r->library->needs.n; i++)
        if (rts_is_torch_library(r->ctx, r->library->needs.at[i]))
            return true;
    return r->with_symbols && rts_is_torch_library(r->ctx, r->library->file);
}

/* Entries may share their text, so a small file could otherwise fill the memory. */
static bool may_keep(rts_binary_reader *r, rts_str name)
{
    r->kept += name.n + sizeof(rts_symbol);
    return r->kept <= RTS_MAX_TABLE || rts_give_up(r, "its symbols are over the limit of 64 MiB");
}

bool rts_add_taken(rts_binary_reader *r, rts_str name, const char *file)
{
    if (!may_keep(r, name))
        return false;
    RTS_PUSH(r->ctx, r->library->takes, (rts_symbol){rts_dup(r->ctx, name), file});
    return true;
}

bool rts_add_given(rts_binary_reader *r, rts_str name)
{
    if (!may_keep(r, name))
        return false;
    RTS_PUSH(r->ctx, r->library->gives, rts_dup(r->ctx, name));
    return true;
}

static bool is_target_character(char c) { return rts_is_alnum(c) || rts_is_one_of(c, "-_:+"); }

bool rts_library_add_target(rts_ctx *ctx, rts_library *library, rts_str name)
{
    for (size_t i = 0; i < library->gfx.n; i++)
        if (rts_str_is(name, library->gfx.at[i]))
            return true;
    if (name.n > 64 || !rts_str_all(name, is_target_character) || library->gfx.n == RTS_MAX_TARGETS)
        return false;
    RTS_PUSH(ctx, library->gfx, rts_dup(ctx, name));
    return true;
}

static bool read_headers(rts_binary_reader *r)
{
    const char *magic = r->source->size < 4 ? "none" : rts_bytes_at(r, &r->entries, 0, 4);
    if (!magic)
        return false;
    if (!memcmp(magic, "\177ELF", 4))
        return rts_read_elf(r);
    if (!memcmp(magic, "MZ", 2))
        return rts_read_pe(r);
    r->library->is_foreign = true;
    return rts_give_up(r, r->source->size ? "it is neither ELF nor PE" : "it is empty");
}

void rts_read_library(rts_binary_reader *r, const rts_source *source, rts_library *library, bool with_symbols)
{
    rts_start_reading(r, source, library);
    r->with_symbols = with_symbols;
    if (!read_headers(r)) {
        library->needs.n = library->takes.n = library->gives.n = 0;
        library->has_nvidia_code = false;
        return;
    }
    library->is_parsed = true;
    /* Splitting leaves the old section behind, without its contents. */
    bool is_read = r->split_marker.exists ? rts_read_split_marker(r) : !r->amd_code.exists || rts_read_bundles(r);
    if (!is_read)
        library->gfx.n = library->kpacks.n = 0;
    library->has_amd_code = !is_read || library->gfx.n || library->kpacks.n;
}
