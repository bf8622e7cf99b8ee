/* Puts back what the last committed transaction replaced. */
#include "core/model/package.h"
#include "detector/python/python.h"
#include "environment/journal.h"

/* A package that came with the change stays if one that was installed since requires it. */
static rts_strings packages_to_remove(const rts_environment *environment, const rts_journal *last)
{
    rts_ctx *ctx = environment->ctx;
    const rts_machine *machine = environment->machine;
    rts_strings going, needed = {0};
    RTS_LIST_COPY(ctx, going, last->changed);
    for (size_t before = SIZE_MAX; needed.n != before;) {
        before = needed.n;
        for (size_t i = 0; i < machine->packages.n; i++) {
            const char *name = machine->packages.at[i]->wheel->name;
            rts_stat folder, change;
            bool is_later = !rts_os_stat(ctx, machine->packages.at[i]->folder, &folder) &&
                            !rts_os_stat(ctx, rts_path(ctx, last->folder, "journal"), &change) &&
                            folder.modified_ns > change.modified_ns && !rts_strings_has(&last->added, name) &&
                            !rts_strings_has(&last->changed, name);
            const rts_metadata *metadata =
                is_later || rts_strings_has(&needed, name) ? rts_package_metadata(ctx, machine->packages.at[i]) : NULL;
            for (size_t j = 0; metadata && j < metadata->requires.n; j++) {
                const rts_requirement *each = metadata->requires.at[j];
                if (rts_strings_has(&last->added, each->name) && !rts_is_build_package(ctx, each->name) &&
                    rts_requirement_applies(ctx, each, &machine->python, NULL))
                    rts_strings_add(ctx, &needed, each->name);
            }
        }
    }
    for (size_t i = 0; i < last->added.n; i++)
        if (!rts_strings_has(&needed, last->added.at[i]))
            RTS_PUSH(ctx, going, last->added.at[i]);
    return going;
}

static bool put_back(const rts_journal *last, const rts_saved_file *file, bool is_loose)
{
    rts_ctx *ctx = last->ctx;
    const char *saved = rts_saved_path(last, file);
    int error = 0;
    if (!file->number)
        rts_os_remove(ctx, file->path);
    else if (is_loose && !(error = rts_make_folders(ctx, rts_path_parent(ctx, file->path), false)))
        error = rts_copy_file(ctx, saved, file->path);
    else if (rts_exists(ctx, saved) || rts_os_read_link(ctx, saved))
        error = rts_place_file(ctx, saved, file->path, true);
    return !rts_cancelled(ctx) && (!error || rts_fail(ctx, RTS_EXIT_INSTALL, "write-failed", "free some space",
                                                      "cannot write %s: %s", file->path, rts_os_error(ctx, error)));
}

/* A project's file that was edited since is the user's work. */
static bool was_edited(const rts_environment *environment, const rts_journal *last, const char *path)
{
    rts_ctx *ctx = environment->ctx;
    rts_stat file, change;
    if (rts_path_is_within(path, rts_path_parent(ctx, environment->state)) || rts_os_stat(ctx, path, &file) ||
        rts_os_stat(ctx, rts_path(ctx, last->folder, "journal"), &change) || file.modified_ns <= change.modified_ns)
        return false;
    rts_finding_add(ctx, RTS_WARNING, "requirement-broken", "bring it in line with the environment by hand",
                    "%s was changed since, so it stays as it is", path);
    return true;
}

static bool put_all_back(rts_environment *environment, const rts_journal *last, rts_transaction *transaction)
{
    rts_strings going = packages_to_remove(environment, last), gone = {0};
    bool done = rts_transaction_save(transaction, &(rts_strings){0}, &going);
    for (size_t i = 0; done && i < last->packages.n; i++) {
        const rts_saved_package *package = &last->packages.at[i];
        for (size_t j = 0; done && rts_strings_has(&last->changed, package->name) && j < package->files.n; j++) {
            done = put_back(last, &package->files.at[j], false);
            if (j % 64 == 0)
                rts_transaction_tick(transaction);
        }
    }
    for (size_t i = 0; done && i < last->loose.n; i++) {
        const rts_saved_file *file = &last->loose.at[i];
        done = was_edited(environment, last, file->path) ||
               (rts_transaction_save_file(transaction, file->path) && put_back(last, file, true));
        if (!file->number)
            RTS_PUSH(last->ctx, gone, file->path);
    }
    rts_remove_empty_folders(last->ctx, &last->roots, &gone);
    return done;
}

bool rts_undo(rts_environment *environment, rts_outcome *outcome)
{
    rts_ctx *ctx = environment->ctx;
    rts_journal last;
    *outcome = (rts_outcome){0};
    if (rts_journal_read(ctx, rts_path(ctx, environment->state, RTS_UNDO_FOLDER), &last))
        return true;
    rts_transaction *transaction = rts_transaction_begin(environment, "the packages from before the last change");
    if (transaction && put_all_back(environment, &last, transaction))
        return rts_transaction_commit(transaction, outcome);
    if (transaction)
        rts_transaction_restore(transaction);
    return false;
}

uint64_t rts_forget_last_change(rts_environment *environment)
{
    rts_ctx *ctx = environment->ctx;
    rts_arena *scratch = rts_scratch_enter(ctx);
    const char *folder = rts_path(ctx, environment->state, RTS_UNDO_FOLDER), *saved = rts_path(ctx, folder, "files");
    rts_strings names = {0};
    uint64_t size = 0;
    /* First, so that half a folder is never taken for a whole one. */
    rts_os_remove(ctx, rts_path(ctx, folder, "journal"));
    rts_os_list_apart(ctx, saved, &names, &names);
    for (size_t i = 0; i < names.n; i++) {
        const char *path = rts_path(ctx, saved, names.at[i]);
        rts_stat stat = {0};
        rts_os_stat(ctx, path, &stat);
        size += rts_os_remove(ctx, path) ? 0 : stat.size;
    }
    /* On Windows a file that is in use cannot be removed, and its folder must not keep the name. */
    if (rts_remove_tree(ctx, folder) && rts_exists(ctx, folder))
        rts_os_rename(ctx, folder, rts_fmt(ctx, "%s-%llu", folder, (unsigned long long)rts_os_milliseconds()));
    rts_os_list(ctx, environment->state, &names);
    for (size_t i = 0; i < names.n; i++)
        if (rts_starts(names.at[i], RTS_UNDO_FOLDER "-"))
            rts_remove_tree(ctx, rts_path(ctx, environment->state, names.at[i]));
    rts_scratch_leave(ctx, scratch);
    rts_scratch_free(ctx, scratch);
    return size;
}
