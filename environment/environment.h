/* The Python environment that a command changes, and its lock. */
#ifndef RTS_ENVIRONMENT_H
#define RTS_ENVIRONMENT_H

#include "core/base/ctx.h"
#include "core/model/machine.h"
#include "core/os/os.h"

#define RTS_DOWNLOADS_FOLDER "downloads" /* in our folder: files that must not outlast the lock */
#define RTS_NEW_VENV_MARK "new"          /* in our folder, while the run that made the environment may remove it */

typedef struct {
    rts_ctx *ctx;
    rts_machine *machine; /* with a real interpreter */
    rts_file lock;
    const char *state; /* our folder in it, which holds the lock; NULL while it is not locked */
    bool is_nested;    /* a build that our own parent runs has started us; our folder then lies inside the parent's */
} rts_environment;

/* Waits until no other command is changing the environment, and then takes back a change that was killed. False after
 * failing, as where the user may write nothing. */
bool rts_environment_lock(rts_environment *environment);
/* Only takes the lock, of a folder that need not be an environment yet. */
bool rts_environment_lock_folder(rts_environment *environment, const char *prefix);
void rts_environment_unlock(rts_environment *environment);
/* Our folder in the environment if there is one, or NULL. */
const char *rts_environment_state(rts_ctx *ctx, const rts_interpreter *python);
/* The folders of packages that are its own, unlike those that PYTHONPATH or a parent environment lends it. */
rts_strings rts_own_sites(rts_ctx *ctx, const rts_interpreter *python);
/* The one of them that installers write into. */
const char *rts_site_packages(rts_ctx *ctx, const rts_interpreter *python);
const char *rts_scripts_folder(rts_ctx *ctx, const rts_interpreter *python);

#endif
