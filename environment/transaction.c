/* Begins a transaction, saves what it will replace, and ends it. */
#include "detector/python/python.h"
#include "environment/journal.h"

/* How long after the last tick a killed installer may still have written. */
#define GRACE_NANOSECONDS INT64_C(700000000)

struct rts_transaction {
    rts_environment *environment;
    rts_journal journal;
    const char *title;
    rts_map names_before;
    rts_strings removed;
    bool spares_undo;
};

static bool fail_to_write(const rts_journal *journal, int error)
{
    return rts_fail(
        journal->ctx, RTS_EXIT_INSTALL, "write-failed", "free some space, or check the folder's permissions",
        "cannot save the environment's files in %s: %s", journal->folder, rts_os_error(journal->ctx, error));
}

static int write_title(const rts_transaction *t)
{
    return rts_write_file(t->journal.ctx, rts_path(t->journal.ctx, t->journal.folder, "title"), rts_s(t->title));
}

void rts_transaction_tick(void *transaction)
{
    rts_ctx *ctx = ((rts_transaction *)transaction)->journal.ctx;
    rts_arena *scratch = rts_scratch_enter(ctx);
    write_title(transaction);
    rts_scratch_leave(ctx, scratch);
    rts_scratch_free(ctx, scratch);
}

rts_transaction *rts_transaction_begin(rts_environment *environment, const char *title)
{
    rts_ctx *ctx = environment->ctx;
    const rts_interpreter *python = environment->machine->interpreter;
    rts_transaction *t = RTS_NEW(ctx, rts_transaction);
    *t = (rts_transaction){
        environment,
        {ctx, rts_path(ctx, environment->state, RTS_PENDING_FOLDER), .roots = rts_own_sites(ctx, python)},
        .title = title};
    /* A system's scripts folder is not the Python's alone. */
    if (python->is_virtual || python->is_embedded)
        RTS_PUSH(ctx, t->journal.roots, rts_scripts_folder(ctx, python));
    rts_facts folders = rts_metadata_folders(ctx, &t->journal.roots);
    for (size_t i = 0; i < folders.n; i++)
        rts_map_put(ctx, &t->names_before, rts_s(folders.at[i].name), t);
    if (rts_cancelled(ctx))
        return NULL;
    int error = rts_make_folders(ctx, rts_path(ctx, t->journal.folder, "files"), false);
    if (!error && !(error = rts_journal_write_before(&t->journal)) && !(error = write_title(t)) &&
        !(error = rts_journal_write(&t->journal)))
        return t;
    rts_remove_tree(ctx, t->journal.folder);
    fail_to_write(&t->journal, error);
    return NULL;
}

static bool check_not_held(rts_ctx *ctx, const rts_strings *paths)
{
    for (size_t i = 0; RTS_ON_WINDOWS && i < paths->n; i++)
        if (rts_word_in_list(rts_str_last(rts_s(paths->at[i]), "."), "dll pyd exe kpack") &&
            rts_os_is_held(ctx, paths->at[i]))
            return rts_fail(ctx, RTS_EXIT_INSTALL, "file-in-use",
                            "close the application, notebook or Python that uses this environment, and run this again",
                            "a running program holds %s, so it cannot be replaced", paths->at[i]);
    return true;
}

static rts_map files_that_stay(rts_ctx *ctx, const rts_facts *folders, const rts_strings *to_remove)
{
    rts_map staying = {0};
    for (size_t i = 0; to_remove->n && i < folders->n; i++) {
        rts_strings files = rts_strings_has(to_remove, folders->at[i].name)
                                ? (rts_strings){0}
                                : rts_package_files(ctx, folders->at[i].value);
        for (size_t j = 0; j < files.n; j++)
            rts_map_put(ctx, &staying, rts_s(files.at[j]), &staying);
    }
    return staying;
}

typedef struct {
    rts_saved_file file; /* with the number 0 if it is only to be removed */
    bool goes;
} step;

bool rts_transaction_save(rts_transaction *t, const rts_strings *names, const rts_strings *to_remove)
{
    rts_journal *journal = &t->journal;
    rts_ctx *ctx = journal->ctx;
    const rts_journal earlier = *journal;
    rts_facts folders = rts_metadata_folders(ctx, &journal->roots);
    rts_map staying = files_that_stay(ctx, &folders, to_remove);
    RTS_LIST(step) steps = {0};
    for (size_t i = 0; i < folders.n; i++) {
        const char *name = folders.at[i].name;
        /* Without a RECORD we cannot tell its files, so the installer must remove it. */
        bool goes = rts_strings_has(to_remove, name) && rts_ends(folders.at[i].value, ".dist-info"),
             is_named = rts_strings_has(to_remove, name) || rts_strings_has(names, name),
             saves = (is_named || rts_strings_has(names, "*")) && rts_map_get(&t->names_before, rts_s(name)) &&
                     !rts_journal_has_package(&earlier, name);
        rts_strings files = goes || saves ? rts_package_files(ctx, folders.at[i].value) : (rts_strings){0};
        if (is_named && !check_not_held(ctx, &files))
            return false;
        rts_saved_package package = {.name = name};
        for (size_t j = 0; j < files.n; j++) {
            rts_saved_file file = {files.at[j], saves ? ++journal->count : 0};
            RTS_PUSH(ctx, steps, (step){file, goes && !rts_map_get(&staying, rts_s(file.path))});
            RTS_PUSH(ctx, package.files, file);
        }
        if (saves)
            RTS_PUSH(ctx, journal->packages, package);
        if (goes)
            RTS_PUSH(ctx, t->removed, name);
    }
    int error = steps.n ? rts_journal_write(journal) : 0;
    rts_strings removed = {0};
    for (size_t i = 0; !error && i < steps.n; i++) {
        const step *each = &steps.at[i];
        error = each->file.number
                    ? rts_place_file(ctx, each->file.path, rts_saved_path(journal, &each->file), !each->goes)
                : each->goes ? rts_os_remove(ctx, each->file.path)
                             : 0;
        error = error == ENOENT ? 0 : error;
        if (each->goes)
            RTS_PUSH(ctx, removed, each->file.path);
    }
    rts_remove_empty_folders(ctx, &journal->roots, &removed);
    rts_transaction_tick(t);
    return !error || fail_to_write(journal, error);
}

/* These are copied, since a tool may write into them. */
bool rts_transaction_save_file(rts_transaction *t, const char *path)
{
    if (!t)
        return true;
    rts_journal *journal = &t->journal;
    rts_ctx *ctx = journal->ctx;
    const char *target = rts_os_read_link(ctx, path = rts_os_absolute(ctx, path));
    if (target)
        path = rts_path_is_absolute(target) ? target : rts_path(ctx, rts_path_parent(ctx, path), target);
    for (size_t i = 0; i < journal->loose.n; i++)
        if (rts_eq(journal->loose.at[i].path, path))
            return true;
    rts_saved_file file = {path, rts_exists(ctx, path) ? ++journal->count : 0};
    int error = file.number ? rts_copy_file(ctx, path, rts_saved_path(journal, &file)) : 0;
    RTS_PUSH(ctx, journal->loose, file);
    rts_transaction_tick(t);
    return !(error || (error = rts_journal_write(journal))) || fail_to_write(journal, error);
}

static bool restore(rts_environment *environment, const rts_journal *journal, int64_t deadline)
{
    rts_ctx *ctx = environment->ctx;
    int error = rts_journal_restore(journal, deadline);
    if (error)
        return rts_fail(ctx, RTS_EXIT_INSTALL, "install-unfinished",
                        "close what uses the environment, and run `rocm-torch-select undo`; nothing is lost",
                        "could not put %s back as it was: %s", environment->machine->interpreter->prefix,
                        rts_os_error(ctx, error));
    rts_os_remove(ctx, rts_path(ctx, journal->folder, "journal"));
    rts_remove_tree(ctx, journal->folder);
    environment->machine->interpreter->unfinished_install = NULL;
    rts_detect_packages(ctx, environment->machine);
    return true;
}

bool rts_transaction_restore(rts_transaction *t) { return restore(t->environment, &t->journal, INT64_MAX); }

bool rts_transaction_recover(rts_environment *environment)
{
    rts_ctx *ctx = environment->ctx;
    const char *folder = rts_path(ctx, environment->state, RTS_PENDING_FOLDER);
    rts_journal journal;
    rts_stat title = {0};
    int error = rts_journal_read(ctx, folder, &journal);
    /* Without a journal, it was killed before it changed anything, or after it had restored. */
    if (error == ENOENT) {
        rts_remove_tree(ctx, folder);
        environment->machine->interpreter->unfinished_install = NULL;
        return true;
    }
    if (error || (error = rts_os_stat(ctx, rts_path(ctx, folder, "title"), &title)))
        return rts_fail(
            ctx, RTS_EXIT_INSTALL, "install-unfinished", "remove that folder, and run `rocm-torch-select doctor`",
            "an install was stopped, and its journal in %s cannot be read: %s", folder, rts_os_error(ctx, error));
    rts_log(ctx, "an earlier install was stopped halfway; putting the environment back as it was before");
    return restore(environment, &journal, title.modified_ns + GRACE_NANOSECONDS);
}

/* An installer writes a new RECORD whenever it installs a package. */
static bool is_unchanged(const rts_transaction *t, const rts_saved_package *package)
{
    rts_ctx *ctx = t->journal.ctx;
    for (size_t i = package->files.n; !rts_strings_has(&t->removed, package->name) && i--;) {
        const rts_saved_file *file = &package->files.at[i];
        rts_stat now, then;
        if (rts_word_in_list(rts_str_last(rts_s(file->path), "/\\"), "RECORD PKG-INFO"))
            return !rts_os_stat(ctx, file->path, &now) && !rts_os_stat(ctx, rts_saved_path(&t->journal, file), &then) &&
                   now.size == then.size && now.modified_ns == then.modified_ns;
    }
    return false;
}

/* Removes the saved files of the packages that stayed after all, and returns the size of the others. */
static uint64_t prune(const rts_journal *journal)
{
    uint64_t size = 0;
    rts_os_remove(journal->ctx, rts_path(journal->ctx, journal->folder, "before"));
    for (size_t i = 0; i < journal->packages.n; i++) {
        const rts_saved_package *package = &journal->packages.at[i];
        bool is_needed = rts_strings_has(&journal->changed, package->name);
        for (size_t j = 0; j < package->files.n; j++) {
            const char *saved = rts_saved_path(journal, &package->files.at[j]);
            rts_stat stat;
            if (!is_needed)
                rts_os_remove(journal->ctx, saved);
            else if (!rts_os_stat(journal->ctx, saved, &stat))
                size += stat.size;
        }
    }
    return size;
}

void rts_transaction_spare_undo(rts_transaction *t) { t->spares_undo = true; }

bool rts_transaction_commit(rts_transaction *t, rts_outcome *outcome)
{
    rts_journal *journal = &t->journal;
    rts_ctx *ctx = journal->ctx;
    rts_facts folders = rts_metadata_folders(ctx, &journal->roots);
    for (size_t i = 0; i < folders.n; i++)
        if (!rts_map_get(&t->names_before, rts_s(folders.at[i].name)))
            rts_strings_add(ctx, &journal->added, folders.at[i].name);
    for (size_t i = 0; i < journal->packages.n; i++)
        if (!is_unchanged(t, &journal->packages.at[i]))
            rts_strings_add(ctx, &journal->changed, journal->packages.at[i].name);
    *outcome = (rts_outcome){journal->added, journal->changed, 0};
    const char *undo = rts_path(ctx, t->environment->state, RTS_UNDO_FOLDER);
    int error;
    if (t->spares_undo || (!journal->added.n && !journal->changed.n)) {
        if (!(error = rts_os_remove(ctx, rts_path(ctx, journal->folder, "journal"))))
            rts_remove_tree(ctx, journal->folder);
    } else if (!(error = rts_journal_write(journal))) {
        rts_forget_last_change(t->environment);
        /* This one step commits. */
        if (!(error = rts_os_rename(ctx, journal->folder, undo))) {
            journal->folder = undo;
            outcome->saved_bytes = prune(journal);
        }
    }
    if (error)
        rts_transaction_restore(t);
    return !error || fail_to_write(journal, error);
}
