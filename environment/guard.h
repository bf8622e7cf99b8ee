/* The guard keeps later pip and uv commands from swapping the set, and gives `import torch` the set's variables. It
 * lives in the environment: a package that a .pth file loads, a `uv` in the scripts folder, and a copy of our program,
 * to which both hand any command that the installed set does not simply meet. guard.py is its Python side. */
#ifndef RTS_GUARD_H
#define RTS_GUARD_H

#include "environment/transaction.h"
#include "resolver/decide/needs.h"

/* Set by the guard and by `run` for our program: the command is one that the user did not put us in front of. */
#define RTS_HOOK_VARIABLE "ROCM_TORCH_SELECT_HOOK"
/* Set by `run` for its command: the path of our program, and the options that it was given. */
#define RTS_RUN_VARIABLE "ROCM_TORCH_SELECT_RUN"

typedef struct {
    const rts_wheel *root; /* NULL if there is no guard */
    const char *options;   /* those that chose the set, as rts_options_text() writes them */
} rts_guard;

rts_guard rts_guard_read(rts_ctx *ctx, const rts_interpreter *python);
/* The version of the default root that is guarded, or NULL. */
const char *rts_guarded_torch(rts_ctx *ctx, const rts_interpreter *python);

/* Guards the installed packages of a locked environment, and rewrites only the files that differ. `transaction` may be
 * NULL. False after failing. */
bool rts_guard_write(rts_environment *environment, rts_transaction *transaction, const rts_destination *destination,
                     const rts_guard *guard);
/* Returns whether there was one. */
bool rts_guard_remove(rts_ctx *ctx, const rts_interpreter *python, rts_transaction *transaction);
/* For `run`: writes the guard's hook with no set into `folder`, or if that is NULL into the environment, where it does
 * nothing outside `run`. 0 or an errno value. */
int rts_guard_write_hook(rts_ctx *ctx, const char *folder, const rts_interpreter *python);
/* How to send every uv command through us. */
const char *rts_uv_alias_hint(void);

/* old_guard.c */
const rts_wheel *rts_old_guard_root(rts_ctx *ctx, const rts_interpreter *python);
bool rts_old_guard_remove(rts_ctx *ctx, const rts_interpreter *python);

#endif
