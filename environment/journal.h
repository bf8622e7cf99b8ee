/* A transaction's folder on disk. Private to the transaction.
 *
 *     journal   what was saved; see journal.c
 *     before    every file and folder that the environment had
 *     title     for the doctor; rewritten while the transaction is alive
 *     files/N   the saved files */
#ifndef RTS_JOURNAL_H
#define RTS_JOURNAL_H

#include "environment/transaction.h"

#define RTS_UNDO_FOLDER "undo"

typedef struct {
    const char *path;
    size_t number; /* of its saved copy; 0 if there was no such file */
} rts_saved_file;

typedef RTS_LIST(rts_saved_file) rts_saved_files;

typedef struct {
    const char *name;
    rts_saved_files files;
} rts_saved_package;

typedef struct {
    rts_ctx *ctx;
    const char *folder;
    rts_strings roots; /* the folders that `before` lists */
    RTS_LIST(rts_saved_package) packages;
    rts_saved_files loose; /* files of no package: the guard, and a project's */
    rts_strings added,
        changed;  /* once it is committed: the names of the new packages, and of the saved ones that went */
    size_t count; /* of saved files */
} rts_journal;

/* These return 0 or an errno value. */
int rts_journal_write(const rts_journal *journal);
int rts_journal_read(rts_ctx *ctx, const char *folder, rts_journal *journal);
int rts_journal_write_before(const rts_journal *journal);
/* The set of paths in `before`. */
int rts_journal_read_before(const rts_journal *journal, rts_map *paths);

const char *rts_saved_path(const rts_journal *journal, const rts_saved_file *file);
bool rts_journal_has_package(const rts_journal *journal, const char *name);

/* The .dist-info and .egg-info folders below the roots: each fact has a package's name and the folder. */
rts_facts rts_metadata_folders(rts_ctx *ctx, const rts_strings *roots);
/* The paths of a package's files, from its RECORD and its metadata folder. */
rts_strings rts_package_files(rts_ctx *ctx, const char *metadata_folder);
/* Removes the folders of these removed files, and those above, as far as they hold only compiled modules. */
void rts_remove_empty_folders(rts_ctx *ctx, const rts_strings *roots, const rts_strings *removed);
/* Puts a file in the place of `to`. With `keep`, `from` stays too. 0 or an errno value. */
int rts_place_file(rts_ctx *ctx, const char *from, const char *to, bool keep);

/* restore.c. Files changed after `deadline`, an rts_stat's `modified_ns`, are someone else's. 0 or an errno value. */
int rts_journal_restore(const rts_journal *journal, int64_t deadline);

#endif
