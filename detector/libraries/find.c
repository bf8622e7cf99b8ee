/* Lists the libraries of installed packages, wheels and folders, and says which package each belongs to. */
#include "core/base/ctx.h"
#include "core/base/limits.h"
#include "core/model/package.h"
#include "detector/libraries/libraries.h"
#include "detector/python/record.h"

/* Enough for a zip's end records behind the longest comment. A junction on Windows can make a folder endless. */
enum { ZIP_TAIL = 66 << 10, DEEPEST_FOLDER = 64 };

static rts_native_package *new_package(rts_ctx *ctx, const char *name, const char *version)
{
    rts_native_package *package = RTS_NEW(ctx, rts_native_package);
    *package = (rts_native_package){name, version, .is_torch = version && rts_eq(name, rts_default_root(ctx))};
    return package;
}

static const rts_place *new_place(rts_ctx *ctx, const char *file, const rts_zip_entry *member)
{
    rts_place *place = RTS_NEW(ctx, rts_place);
    *place = (rts_place){file, member};
    return place;
}

static rts_library *add_library(rts_ctx *ctx, rts_native_package *package, const char *path, const rts_place *place)
{
    rts_library *library = RTS_NEW(ctx, rts_library);
    *library = (rts_library){.path = path, .file = rts_str_last(rts_s(path), "/\\").at, .place = place};
    RTS_PUSH(ctx, package->libraries, library);
    return library;
}

static const char *read_whole(rts_finder *finder, const rts_place *place)
{
    rts_source source;
    bool is_open = !rts_place_open(finder->opener, place, &source) && source.size && source.size <= RTS_MAX_METADATA;
    char *text = is_open ? rts_alloc(finder->ctx, (size_t)source.size + 1) : NULL;
    text = text && source.read(source.self, 0, text, (size_t)source.size) ? text : NULL;
    rts_place_close(finder->opener);
    return text;
}

static bool is_version_file(const rts_native_package *package, rts_str path)
{
    return package->is_torch && rts_str_eat(&path, package->name) && rts_str_is(path, "/version.py");
}

static rts_native_package *find_recorded(rts_finder *finder, const char *folder, const char *name, const char *version,
                                         bool *is_editable)
{
    rts_ctx *ctx = finder->ctx;
    rts_native_package *package = new_package(ctx, name, version);
    const char *site = rts_path_parent(ctx, folder);
    rts_arena *scratch = rts_scratch_enter(ctx);
    rts_str record = rts_s(rts_record_read(ctx, folder));
    rts_scratch_leave(ctx, scratch);
    *is_editable = !record.n;
    for (rts_str path; rts_record_next(&record, &path);) {
        rts_str stem = path;
        *is_editable |= rts_str_drop_suffix(&stem, ".pth");
        if (!rts_is_library_name(path) && !is_version_file(package, path))
            continue;
        const char *relative = rts_dup(ctx, path);
        const rts_place *place =
            new_place(ctx, rts_path_is_absolute(relative) ? relative : rts_path(ctx, site, relative), NULL);
        if (rts_is_library_name(path))
            add_library(ctx, package, relative, place);
        else
            package->version_file = read_whole(finder, place);
    }
    rts_scratch_free(ctx, scratch);
    return package;
}

rts_native_package *rts_find_installed(rts_finder *finder, const rts_installed_package *package, bool *is_editable)
{
    return find_recorded(finder, package->folder, package->wheel->name, package->wheel->version->text,
                         is_editable ? is_editable : &(bool){false});
}

/* Empty if the file is no zip, or is cut. */
static rts_str read_zip_directory(rts_finder *finder, const char *file, uint64_t *size)
{
    rts_source source;
    rts_zip_directory found;
    rts_str directory = rts_s("");
    char tail[ZIP_TAIL];
    bool is_open = !rts_place_open(finder->opener, &(rts_place){file, NULL}, &source) && source.size;
    size_t n = (size_t)(source.size < sizeof tail ? source.size : sizeof tail);
    if (is_open && source.read(source.self, source.size - n, tail, n) &&
        rts_zip_find_directory((rts_str){tail, n}, source.size - n, &found) && found.size <= RTS_MAX_ZIP_DIRECTORY) {
        char *bytes = rts_alloc(finder->ctx, (size_t)found.size);
        if (source.read(source.self, found.offset, bytes, (size_t)found.size))
            directory = (rts_str){bytes, (size_t)found.size};
    }
    rts_place_close(finder->opener);
    *size = source.size;
    return directory;
}

static void add_kpack(rts_finder *finder, const char *path, const rts_place *place)
{
    rts_str name = rts_str_last(rts_s(path), "/"), folder = {path, (size_t)(name.at - path)};
    rts_str_drop_suffix(&folder, "/");
    rts_kpacks *files = rts_map_get(&finder->kpack_folders, folder);
    if (!files)
        rts_map_put(finder->ctx, &finder->kpack_folders, folder, files = RTS_NEW(finder->ctx, rts_kpacks));
    RTS_PUSH(finder->ctx, *files, (rts_kpack){name.at, place});
}

/* A wheel's name and version are those of its .dist-info, since the file may have been renamed. */
static rts_native_package *package_of_dist_info(rts_ctx *ctx, rts_str stem)
{
    const char *name = rts_name_normalise(ctx, rts_str_cut(&stem, '-'));
    return new_package(ctx, name, rts_dup(ctx, stem));
}

/* Without a name to go by, as in libtorch's zip, torch is known by its libraries. */
static void recognise_torch(rts_ctx *ctx, rts_native_package *package)
{
    for (size_t i = 0; !package->version && i < package->libraries.n; i++)
        package->is_torch |= rts_is_torch_library(ctx, package->libraries.at[i]->file);
}

/* NULL if the file is no sound zip. */
static rts_native_package *find_in_zip(rts_finder *finder, const char *file)
{
    rts_ctx *ctx = finder->ctx;
    uint64_t room;
    rts_str directory = read_zip_directory(finder, file, &room);
    rts_zip_entry entry;
    if (!directory.n)
        return NULL;
    rts_native_package *package = new_package(ctx, file, NULL);
    if (rts_zip_find_metadata(directory, &entry) && rts_str_drop_suffix(&entry.name, ".dist-info/METADATA"))
        package = package_of_dist_info(ctx, entry.name);
    while (rts_zip_next(&directory, &entry)) {
        rts_str stem = entry.name;
        bool is_kpack = rts_str_drop_suffix(&stem, ".kpack"), is_library = rts_is_library_name(entry.name);
        /* Members that overlap would be inflated many times over. */
        if (entry.packed_size > room)
            return NULL;
        room -= entry.packed_size;
        if (!is_kpack && !is_library && !is_version_file(package, entry.name))
            continue;
        rts_zip_entry *member = RTS_NEW(ctx, rts_zip_entry);
        *member = entry;
        const rts_place *place = new_place(ctx, file, member);
        if (is_kpack)
            add_kpack(finder, rts_dup(ctx, entry.name), place);
        else if (is_library)
            add_library(ctx, package, rts_dup(ctx, entry.name), place);
        else
            package->version_file = read_whole(finder, place);
    }
    recognise_torch(ctx, package);
    return directory.n ? NULL : package;
}

typedef struct {
    rts_finder *finder;
    rts_native_packages *found;
    rts_native_package *loose, *loose_torch; /* for the libraries that no RECORD names */
    rts_map recorded;                        /* the paths of the others */
} walk;

static rts_str path_key(rts_ctx *ctx, const char *path) { return rts_s(rts_replace(ctx, path, "\\", "/")); }

static void add_installed(walk *w, const char *folder, rts_str stem)
{
    rts_ctx *ctx = w->finder->ctx;
    const rts_native_package *named = package_of_dist_info(ctx, stem);
    rts_native_package *package = find_recorded(w->finder, folder, named->name, named->version, &(bool){false});
    for (size_t i = 0; i < package->libraries.n; i++)
        rts_map_put(ctx, &w->recorded, path_key(ctx, package->libraries.at[i]->place->file), package);
    if (package->libraries.n || package->is_torch)
        RTS_PUSH(ctx, *w->found, package);
}

static void add_file(walk *w, const char *path, const char *name)
{
    rts_ctx *ctx = w->finder->ctx;
    if (rts_glob("*.whl", name)) {
        rts_native_package *wheel = find_in_zip(w->finder, path);
        if (wheel)
            RTS_PUSH(ctx, *w->found, wheel);
        else
            add_library(ctx, w->loose, path, NULL)->unknown = "it is not a whole wheel";
    } else if (rts_is_library_name(rts_s(name)) && !rts_map_get(&w->recorded, path_key(ctx, path))) {
        add_library(ctx, rts_is_torch_library(ctx, name) ? w->loose_torch : w->loose, path, new_place(ctx, path, NULL));
    }
}

static void walk_folder(walk *w, const char *folder, int depth)
{
    rts_ctx *ctx = w->finder->ctx;
    rts_strings names = {0};
    if (depth > DEEPEST_FOLDER || rts_os_list(ctx, folder, &names))
        add_library(ctx, w->loose, folder, NULL)->unknown = "it is a folder that cannot be listed";
    for (size_t i = 0; i < names.n; i++) {
        rts_str stem = rts_s(names.at[i]);
        if (rts_str_drop_suffix(&stem, ".dist-info"))
            add_installed(w, rts_path(ctx, folder, names.at[i]), stem);
    }
    for (size_t i = 0; i < names.n && !rts_cancelled(ctx); i++) {
        const char *path = rts_path(ctx, folder, names.at[i]);
        if (!rts_is_folder(ctx, path))
            add_file(w, path, names.at[i]);
        else if (!rts_os_read_link(ctx, path))
            walk_folder(w, path, depth + 1);
    }
}

static void find_in_folder(rts_finder *finder, const char *folder, rts_native_packages *found)
{
    rts_ctx *ctx = finder->ctx;
    walk w = {finder, found, new_package(ctx, folder, NULL), new_package(ctx, rts_default_root(ctx), NULL), {0}};
    walk_folder(&w, folder, 0);
    recognise_torch(ctx, w.loose_torch);
    if (w.loose_torch->is_torch)
        RTS_PUSH(ctx, *found, w.loose_torch);
    if (w.loose->libraries.n)
        RTS_PUSH(ctx, *found, w.loose);
}

const char *rts_find_in_path(rts_finder *finder, const char *path, rts_native_packages *found)
{
    rts_ctx *ctx = finder->ctx;
    rts_source source;
    char magic[2] = "";
    if (rts_is_folder(ctx, path)) {
        find_in_folder(finder, path, found);
        return NULL;
    }
    const char *trouble = rts_place_open(finder->opener, &(rts_place){path, NULL}, &source);
    bool has_magic = !trouble && source.size >= sizeof magic && source.read(source.self, 0, magic, sizeof magic);
    rts_place_close(finder->opener);
    if (trouble)
        return trouble;
    bool is_zip = (has_magic && !memcmp(magic, "PK", 2)) || rts_glob("*.whl", path);
    rts_native_package *package = is_zip ? find_in_zip(finder, path) : new_package(ctx, path, NULL);
    if (!package)
        return "it is not a whole wheel";
    if (!is_zip && !rts_is_library_name(rts_s(path)) && memcmp(magic, "\177E", 2) != 0 && memcmp(magic, "MZ", 2) != 0)
        return "it is not a wheel, a folder or a native library";
    if (!is_zip)
        add_library(ctx, package, path, new_place(ctx, path, NULL));
    RTS_PUSH(ctx, *found, package);
    return NULL;
}
