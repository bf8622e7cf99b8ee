/* ELF, 64-bit and little-endian, by its table of sections (the System V gABI). */
#include "detector/binary/reader.h"

enum { HEADER_SIZE = 64, SECTION_SIZE = 64, DYNAMIC_SIZE = 16, SYMBOL_SIZE = 24 };
enum { SHT_DYNAMIC = 6, SHT_NOBITS = 8, SHT_DYNSYM = 11, DT_NEEDED = 1, STB_LOCAL = 0, STB_GLOBAL = 1 };

typedef struct {
    uint64_t name, type, link;
    rts_extent contents; /* empty for a section that takes no room in the file */
} section;

typedef struct {
    uint64_t offset, count;
} section_table;

static bool read_section(rts_binary_reader *r, section_table table, uint64_t index, section *s)
{
    const char *at =
        index < table.count ? rts_bytes_at(r, &r->entries, table.offset + index * SECTION_SIZE, SECTION_SIZE) : NULL;
    if (!at) {
        rts_give_up(r, RTS_DAMAGED);
        return false;
    }
    *s = (section){rts_little(at, 4), rts_little(at + 4, 4), rts_little(at + 40, 4), {.exists = true}};
    if (s->type != SHT_NOBITS)
        s->contents = (rts_extent){rts_little(at + 24, 8), rts_little(at + 32, 8), true};
    return rts_is_in_file(r, s->contents.offset, s->contents.size);
}

static bool read_needs(rts_binary_reader *r, rts_extent dynamic, rts_extent strings)
{
    for (uint64_t at = 0; at + DYNAMIC_SIZE <= dynamic.size; at += DYNAMIC_SIZE) {
        const char *entry = rts_bytes_at(r, &r->entries, dynamic.offset + at, DYNAMIC_SIZE);
        rts_str name;
        if (!entry)
            return false;
        if (!rts_little(entry, 8))
            break;
        if (rts_little(entry, 8) == DT_NEEDED &&
            !(rts_name_at(r, strings, rts_little(entry + 8, 8), &name) && rts_add_need(r, name)))
            return false;
    }
    return true;
}

/* ELF does not say which library a symbol comes from, so torch's are known by their names: its two C interfaces, and
 * the functions, variables, type information and virtual tables of its four namespaces (the Itanium C++ ABI). */
static bool is_torch_symbol(rts_str name)
{
    if (rts_str_eat(&name, "aoti_torch_") || rts_str_eat(&name, "torch_"))
        return true;
    if (!rts_str_eat(&name, "_ZN") && !rts_str_eat(&name, "_ZTIN") && !rts_str_eat(&name, "_ZTVN"))
        return false;
    rts_str_eat(&name, "K");
    if (!rts_str_eat(&name, "R"))
        rts_str_eat(&name, "O");
    return rts_str_eat(&name, "3c10") || rts_str_eat(&name, "2at") || rts_str_eat(&name, "5torch") ||
           rts_str_eat(&name, "6caffe2");
}

static bool read_symbols(rts_binary_reader *r, rts_extent symbols, rts_extent strings)
{
    /* The entries are in the order of their hashes, so their names are all over the table. */
    const char *names = rts_bytes_at(r, &r->names, strings.offset, strings.size);
    for (uint64_t at = 0; names && at + SYMBOL_SIZE <= symbols.size; at += SYMBOL_SIZE) {
        const char *entry = rts_bytes_at(r, &r->entries, symbols.offset + at, SYMBOL_SIZE);
        if (!entry)
            return false;
        uint64_t index = rts_little(entry, 4);
        unsigned binding = (unsigned char)entry[4] >> 4;
        bool is_defined = rts_little(entry + 6, 2);
        /* A weak symbol that nothing defines is no obstacle to loading. */
        if ((is_defined ? binding == STB_LOCAL : binding != STB_GLOBAL) ||
            !is_torch_symbol(rts_str_skip((rts_str){names, (size_t)strings.size}, (size_t)index)))
            continue;
        rts_str name;
        if (!rts_name_at(r, strings, index, &name) ||
            !(is_defined ? rts_add_given(r, name) : rts_add_taken(r, name, NULL)))
            return false;
    }
    return names;
}

bool rts_read_elf(rts_binary_reader *r)
{
    const char *header = rts_bytes_at(r, &r->entries, 0, HEADER_SIZE);
    if (!header)
        return false;
    r->library->is_foreign = header[4] != 2 || header[5] != 1;
    if (r->library->is_foreign)
        return rts_give_up(r, "it is not for a 64-bit, little-endian processor");
    section_table table = {rts_little(header + 40, 8), rts_little(header + 60, 2)};
    uint64_t names_index = rts_little(header + 62, 2);
    if (!table.count || rts_little(header + 58, 2) != SECTION_SIZE)
        return rts_give_up(r, "it has no table of sections");
    section names, strings, dynamic = {0}, symbols = {0};
    if (!rts_is_in_file(r, table.offset, table.count * SECTION_SIZE) || !read_section(r, table, names_index, &names))
        return false;
    /* Every section must be there: patchelf moves some behind the table. */
    for (uint64_t i = 1; i < table.count; i++) {
        section each;
        rts_str name;
        if (!read_section(r, table, i, &each) || !rts_name_at(r, names.contents, each.name, &name))
            return false;
        if (each.type == SHT_DYNAMIC)
            dynamic = each;
        else if (each.type == SHT_DYNSYM)
            symbols = each;
        else if (rts_str_is(name, ".hip_fatbin"))
            r->amd_code = each.contents;
        else if (rts_str_is(name, ".rocm_kpack_ref"))
            r->split_marker = each.contents;
        else if (rts_str_is(name, ".nv_fatbin"))
            r->library->has_nvidia_code = true;
    }
    if (dynamic.type &&
        !(read_section(r, table, dynamic.link, &strings) && read_needs(r, dynamic.contents, strings.contents)))
        return false;
    return !symbols.type || !rts_wants_symbols(r) ||
           (read_section(r, table, symbols.link, &strings) && read_symbols(r, symbols.contents, strings.contents));
}
