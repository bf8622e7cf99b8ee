/* Takes back a change that was not committed. It can be stopped and run again. */
#include "environment/journal.h"

typedef struct {
    const rts_journal *journal;
    rts_map kept; /* the paths from before the change, and those of packages that someone installed after it */
    int64_t deadline;
} restoring;

static bool is_later(const restoring *r, const char *path)
{
    rts_stat stat;
    return r->deadline != INT64_MAX && !rts_os_stat(r->journal->ctx, path, &stat) && stat.modified_ns > r->deadline;
}

/* A new package may have files outside the roots, such as manual pages. */
static void sort_out_new_packages(restoring *r)
{
    rts_ctx *ctx = r->journal->ctx;
    rts_facts folders = rts_metadata_folders(ctx, &r->journal->roots);
    rts_strings ours = {0};
    for (size_t i = 0; i < folders.n; i++) {
        const rts_fact *each = &folders.at[i];
        bool is_theirs = is_later(r, each->value) && !rts_journal_has_package(r->journal, each->name);
        if (!is_theirs && rts_map_get(&r->kept, rts_s(each->value)))
            continue;
        rts_strings files = rts_package_files(ctx, each->value);
        for (size_t j = 0; j < files.n; j++) {
            if (is_theirs)
                rts_map_put(ctx, &r->kept, rts_s(files.at[j]), r);
            else
                RTS_PUSH(ctx, ours, files.at[j]);
        }
    }
    for (size_t i = 0; i < ours.n; i++)
        if (!rts_map_get(&r->kept, rts_s(ours.at[i])))
            rts_os_remove(ctx, ours.at[i]);
}

/* An installer that was killed leaves files that no RECORD lists. */
static void remove_new_files(const restoring *r, const char *folder)
{
    rts_ctx *ctx = r->journal->ctx;
    rts_strings files = {0}, folders = {0};
    rts_os_list_apart(ctx, folder, &files, &folders);
    for (size_t i = 0; i < files.n; i++) {
        const char *path = rts_path(ctx, folder, files.at[i]);
        if (!rts_map_get(&r->kept, rts_s(path)) && !is_later(r, path))
            rts_os_remove(ctx, path);
    }
    for (size_t i = 0; i < folders.n; i++)
        remove_new_files(r, rts_path(ctx, folder, folders.at[i]));
    if (!rts_map_get(&r->kept, rts_s(folder)))
        rts_os_remove(ctx, folder);
}

/* A file without its saved copy was never moved, or has been put back already. */
static int put_back(const rts_journal *journal, const rts_saved_file *file)
{
    rts_ctx *ctx = journal->ctx;
    const char *saved = rts_saved_path(journal, file);
    if (!file->number)
        rts_os_remove(ctx, file->path);
    bool is_saved = file->number && (rts_exists(ctx, saved) || rts_os_read_link(ctx, saved));
    return is_saved ? rts_place_file(ctx, saved, file->path, false) : 0;
}

int rts_journal_restore(const rts_journal *journal, int64_t deadline)
{
    restoring r = {journal, .deadline = deadline};
    int error = rts_journal_read_before(journal, &r.kept), later_error;
    if (error)
        return error;
    sort_out_new_packages(&r);
    for (size_t i = 0; i < journal->roots.n; i++)
        remove_new_files(&r, journal->roots.at[i]);
    for (size_t i = 0; i < journal->packages.n; i++)
        for (size_t j = 0; j < journal->packages.at[i].files.n; j++)
            if ((later_error = put_back(journal, &journal->packages.at[i].files.at[j])))
                error = later_error;
    for (size_t i = 0; i < journal->loose.n; i++)
        if (!is_later(&r, journal->loose.at[i].path) && (later_error = put_back(journal, &journal->loose.at[i])))
            error = later_error;
    return error;
}
