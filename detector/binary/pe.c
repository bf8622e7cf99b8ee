/* PE32+, the format of 64-bit Windows (Microsoft's "PE Format"). */
#include "detector/binary/reader.h"

enum { DOS_HEADER_SIZE = 64, FILE_HEADER_SIZE = 24, SECTION_SIZE = 40, IMPORT_SIZE = 20, EXPORTS_SIZE = 40 };
enum { PE32_PLUS = 0x20b, DIRECTORIES = 112, EXPORTS = 0, IMPORTS = 1, MOST_SECTIONS = 96 };

typedef struct {
    rts_binary_reader *r;
    struct {
        uint64_t address;
        rts_extent contents;
    } sections[MOST_SECTIONS];
    size_t count;
    struct {
        uint64_t address, size;
    } directories[2];
} image;

/* The tables hold addresses in memory. Gives the part of the file from that address to the end of its section. */
static bool locate(image *pe, uint64_t address, rts_extent *rest)
{
    for (size_t i = 0; i < pe->count; i++) {
        rts_extent contents = pe->sections[i].contents;
        uint64_t inside = address - pe->sections[i].address;
        if (address >= pe->sections[i].address && inside < contents.size) {
            *rest = (rts_extent){contents.offset + inside, contents.size - inside, true};
            return true;
        }
    }
    rts_give_up(pe->r, RTS_DAMAGED);
    return false;
}

static const char *entry_at(image *pe, uint64_t address, size_t size)
{
    rts_extent rest;
    return locate(pe, address, &rest) ? rts_bytes_at(pe->r, &pe->r->entries, rest.offset, size) : NULL;
}

static bool name_at(image *pe, uint64_t address, rts_str *name)
{
    rts_extent rest;
    return locate(pe, address, &rest) && rts_name_at(pe->r, rest, 0, name);
}

/* A row of eight-byte entries that ends with zero. Each is a number, or the address of a two-byte hint and a name. */
static bool read_taken(image *pe, uint64_t address, const char *file)
{
    for (;; address += 8) {
        const char *at = entry_at(pe, address, 8);
        rts_str name = rts_s("");
        if (!at || !rts_little(at, 8))
            return at;
        /* torch exports by name alone. */
        if (rts_little(at, 8) >> 63)
            return rts_give_up(pe->r, "it takes a symbol from torch by number");
        if (!name_at(pe, rts_little(at, 4) + 2, &name) || !rts_add_taken(pe->r, name, file))
            return false;
    }
}

/* Imports that are loaded on first use are in another directory, and are no obstacle to loading. */
static bool read_imports(image *pe)
{
    rts_binary_reader *r = pe->r;
    for (uint64_t address = pe->directories[IMPORTS].address; address; address += IMPORT_SIZE) {
        const char *entry = entry_at(pe, address, IMPORT_SIZE);
        rts_str name = rts_s("");
        if (!entry || !rts_little(entry + 12, 4))
            return entry;
        uint64_t symbols = rts_little(entry, 4) ? rts_little(entry, 4) : rts_little(entry + 16, 4);
        if (!name_at(pe, rts_little(entry + 12, 4), &name) || !rts_add_need(r, name))
            return false;
        const char *file = r->library->needs.at[r->library->needs.n - 1];
        if (r->with_symbols && rts_is_torch_library(r->ctx, file) && !read_taken(pe, symbols, file))
            return false;
    }
    return true;
}

static bool read_exports(image *pe)
{
    const char *directory = entry_at(pe, pe->directories[EXPORTS].address, EXPORTS_SIZE);
    rts_extent all;
    if (!directory || !locate(pe, pe->directories[EXPORTS].address, &all))
        return false;
    uint64_t count = rts_little(directory + 24, 4), names = rts_little(directory + 32, 4);
    /* The names lie inside the directory, so one read brings them all. */
    all.size = pe->directories[EXPORTS].size < all.size ? pe->directories[EXPORTS].size : all.size;
    if (!rts_bytes_at(pe->r, &pe->r->names, all.offset, all.size))
        return false;
    for (uint64_t i = 0; i < count; i++) {
        const char *entry = entry_at(pe, names + 4 * i, 4);
        rts_str name = rts_s("");
        if (!entry || !name_at(pe, rts_little(entry, 4), &name) || !rts_add_given(pe->r, name))
            return false;
    }
    return true;
}

/* A section's name has eight bytes, so the linker has cut the names that ELF has. */
static bool read_section(image *pe, uint64_t offset)
{
    rts_binary_reader *r = pe->r;
    const char *at = rts_bytes_at(r, &r->entries, offset, SECTION_SIZE);
    if (!at)
        return false;
    uint64_t used = rts_little(at + 8, 4), stored = rts_little(at + 16, 4);
    rts_extent contents = {rts_little(at + 20, 4), used && used < stored ? used : stored, true};
    pe->sections[pe->count].address = rts_little(at + 12, 4);
    pe->sections[pe->count++].contents = contents;
    if (!memcmp(at, ".hip_fat", 8))
        r->amd_code = contents;
    else if (!memcmp(at, ".kpackrf", 8))
        r->split_marker = contents;
    else if (!memcmp(at, ".nv_fatb", 8))
        r->library->has_nvidia_code = true;
    return !stored || rts_is_in_file(r, contents.offset, stored);
}

bool rts_read_pe(rts_binary_reader *r)
{
    image pe = {.r = r};
    const char *header = rts_bytes_at(r, &r->entries, 0, DOS_HEADER_SIZE);
    uint64_t start = header ? rts_little(header + 60, 4) : 0;
    if (!header || !(header = rts_bytes_at(r, &r->entries, start, FILE_HEADER_SIZE + DIRECTORIES + 16)))
        return false;
    const char *optional = header + FILE_HEADER_SIZE;
    r->library->is_foreign = memcmp(header, "PE\0\0", 4) != 0 || rts_little(optional, 2) != PE32_PLUS;
    if (r->library->is_foreign)
        return rts_give_up(r, "it is not for 64-bit Windows");
    r->library->is_pe = true;
    for (size_t i = 0; i < RTS_COUNT(pe.directories) && i < rts_little(optional + DIRECTORIES - 4, 4); i++) {
        pe.directories[i].address = rts_little(optional + DIRECTORIES + 8 * i, 4);
        pe.directories[i].size = rts_little(optional + DIRECTORIES + 8 * i + 4, 4);
    }
    uint64_t count = rts_little(header + 6, 2), table = start + FILE_HEADER_SIZE + rts_little(header + 20, 2);
    if (count > MOST_SECTIONS)
        return rts_give_up(r, RTS_DAMAGED);
    for (uint64_t i = 0; i < count; i++)
        if (!read_section(&pe, table + i * SECTION_SIZE))
            return false;
    /* Each import names its DLL, so only torch's own exports can matter. */
    return read_imports(&pe) && (!pe.directories[EXPORTS].address || !r->with_symbols ||
                                 !rts_is_torch_library(r->ctx, r->library->file) || read_exports(&pe));
}
