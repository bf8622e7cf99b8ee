/* A change to an environment that happens whole or not at all, and can be undone afterwards.
 *
 * Before an installer runs, each package that it will replace is saved, as hard links to the files of its RECORD: pip
 * and uv replace files, and never write into them. A failure, a signal, and the next run after a kill all restore the
 * same way, with no installer. False or NULL means failed, with a finding that says why. */
#ifndef RTS_TRANSACTION_H
#define RTS_TRANSACTION_H

#include "environment/environment.h"

typedef struct rts_transaction rts_transaction;

/* The environment must be locked. `title` names the change in a message: "torch 2.15.0". */
rts_transaction *rts_transaction_begin(rts_environment *environment, const char *title);
/* Saves the installed packages with these names ("*" stands for all), and removes those of `to_remove` from the
 * environment. A file that a package which stays has too is left in place. */
bool rts_transaction_save(rts_transaction *transaction, const rts_strings *names, const rts_strings *to_remove);
/* Saves a file that is about to be written or removed, or notes that there is none. Takes a NULL transaction. */
bool rts_transaction_save_file(rts_transaction *transaction, const char *path);
/* Call this several times a second while an installer runs. After a kill, it tells our changes from later ones. */
void rts_transaction_tick(void *transaction);

typedef struct {
    rts_strings added, replaced; /* the names of packages; the second also has those that were removed */
    uint64_t saved_bytes;        /* what `undo` holds */
} rts_outcome;

/* The commit will leave the last change to be undone, and keep nothing of this one. */
void rts_transaction_spare_undo(rts_transaction *transaction);
/* Keeps the change, and what it replaced for rts_undo(), unless no package changed. On failure it restores. */
bool rts_transaction_commit(rts_transaction *transaction, rts_outcome *outcome);
bool rts_transaction_restore(rts_transaction *transaction);
/* Restores a transaction that was killed, if there is one. The environment must be locked. */
bool rts_transaction_recover(rts_environment *environment);

/* Puts back what the last change replaced, as a change of its own. `outcome` stays empty if there is none. */
bool rts_undo(rts_environment *environment, rts_outcome *outcome);
/* Removes what rts_undo() needs, and returns its size. */
uint64_t rts_forget_last_change(rts_environment *environment);

#endif
