/* The files of installed packages: listing them, moving them, and tidying up after them. */
#include "detector/python/record.h"
#include "environment/journal.h"

rts_facts rts_metadata_folders(rts_ctx *ctx, const rts_strings *roots)
{
    rts_facts found = {0};
    for (size_t i = 0; i < roots->n; i++) {
        rts_strings files = {0}, folders = {0};
        rts_os_list_apart(ctx, roots->at[i], &files, &folders);
        for (size_t j = 0; j < folders.n; j++) {
            rts_str stem = rts_s(folders.at[j]);
            if (rts_is_alnum(*stem.at) &&
                (rts_str_drop_suffix(&stem, ".dist-info") || rts_str_drop_suffix(&stem, ".egg-info")))
                RTS_PUSH(ctx, found,
                         (rts_fact){.name = rts_name_normalise(ctx, rts_str_cut(&stem, '-')),
                                    .value = rts_path(ctx, roots->at[i], folders.at[j])});
        }
    }
    return found;
}

static void add_tree(rts_ctx *ctx, const char *folder, rts_strings *paths)
{
    rts_strings files = {0}, folders = {0};
    rts_os_list_apart(ctx, folder, &files, &folders);
    for (size_t i = 0; i < files.n; i++)
        RTS_PUSH(ctx, *paths, rts_path(ctx, folder, files.at[i]));
    for (size_t i = 0; i < folders.n; i++)
        add_tree(ctx, rts_path(ctx, folder, folders.at[i]), paths);
}

/* A script is listed as ../../../bin/NAME. A path that climbs further, or again later, is no file of this package. */
static const char *path_in_record(rts_ctx *ctx, const char *site, rts_str listed)
{
    enum { MOST_STEPS_UP = 4 };
    for (int up = 0; up < MOST_STEPS_UP && (rts_str_eat(&listed, "../") || rts_str_eat(&listed, "..\\")); up++)
        site = rts_path_parent(ctx, site);
    if (!listed.n || rts_path_is_absolute(listed.at) || rts_str_has(listed, "../") || rts_str_has(listed, "..\\"))
        return NULL;
    const char *path = rts_fmt(ctx, "%s/%.*s", site, RTS_SHOW(listed));
    return RTS_ON_WINDOWS ? rts_replace(ctx, path, "/", "\\") : path;
}

rts_strings rts_package_files(rts_ctx *ctx, const char *metadata_folder)
{
    rts_strings paths = {0};
    const char *site = rts_path_parent(ctx, metadata_folder);
    for (rts_str record = rts_s(rts_record_read(ctx, metadata_folder)), listed; rts_record_next(&record, &listed);) {
        const char *path = path_in_record(ctx, site, listed);
        if (path && !rts_path_is_within(path, metadata_folder))
            RTS_PUSH(ctx, paths, path);
    }
    add_tree(ctx, metadata_folder, &paths);
    return paths;
}

static bool is_below_a_root(const rts_strings *roots, const char *folder)
{
    for (size_t i = 0; i < roots->n; i++)
        if (rts_path_is_within(folder, roots->at[i]) && !rts_eq(folder, roots->at[i]))
            return true;
    return false;
}

/* A folder that is left with nothing but __pycache__ would still import, as an empty namespace package. */
void rts_remove_empty_folders(rts_ctx *ctx, const rts_strings *roots, const rts_strings *removed)
{
    rts_strings folders = {0};
    rts_map seen = {0};
    for (size_t i = 0; i < removed->n; i++) {
        for (const char *folder = rts_path_parent(ctx, removed->at[i]);
             !rts_map_get(&seen, rts_s(folder)) && is_below_a_root(roots, folder);
             folder = rts_path_parent(ctx, folder)) {
            rts_map_put(ctx, &seen, rts_s(folder), &seen);
            RTS_PUSH(ctx, folders, folder);
        }
    }
    rts_strings_sort(&folders);
    for (size_t i = folders.n; i--;) {
        rts_strings names;
        if (!rts_os_list(ctx, folders.at[i], &names) && !rts_os_read_link(ctx, folders.at[i]) &&
            (!names.n || (names.n == 1 && rts_eq(names.at[0], "__pycache__"))))
            rts_remove_tree(ctx, folders.at[i]);
    }
}

int rts_place_file(rts_ctx *ctx, const char *from, const char *to, bool keep)
{
    rts_os_remove(ctx, to);
    int error = keep ? rts_os_hard_link(ctx, from, to) : rts_os_rename(ctx, from, to);
    if (!error || (!rts_exists(ctx, from) && !rts_os_read_link(ctx, from)))
        return error ? ENOENT : 0;
    if (!rts_make_folders(ctx, rts_path_parent(ctx, to), false))
        error = keep ? rts_os_hard_link(ctx, from, to) : rts_os_rename(ctx, from, to);
    /* Some file systems have no hard links, and neither call reaches another disk. */
    if (error && !(error = rts_copy_file(ctx, from, to)) && !keep)
        error = rts_os_remove(ctx, from);
    return error;
}
