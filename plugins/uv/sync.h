/* `uv sync` as an installer: it installs a project's or a script's lock, less the GPU packages. */
#ifndef RTS_UV_SYNC_H
#define RTS_UV_SYNC_H

#include "plugins/uv/uv.h"

typedef struct {
    const rts_requirement *line; /* a pin or a URL, with the marker of the platforms that get it */
    rts_strings parents;         /* the packages that require it */
} rts_locked;

typedef struct {
    rts_install_request request; /* first, so that an installer leads back here. Its arguments are options of `sync` */
    rts_installer_kind kind;
    const char *folder; /* the project's, or NULL for a script */
    RTS_LIST(rts_locked) locked;
    rts_strings editables; /* their folders, relative to the lock */
    /* Which GPU packages must have their locked versions. The others get what the requirements allow. */
    enum { RTS_ALL_AS_LOCKED, RTS_ROOT_AS_LOCKED, RTS_NONE_AS_LOCKED } strictness;

    /* Set by a survey. */
    rts_strings hidden, strays;
    rts_survey *releases;
    rts_needs *limits;
} rts_uv_sync;

/* `like` gives the program and its variables. */
rts_uv_sync *rts_uv_sync_new(rts_ctx *ctx, const rts_install_request *like, const rts_arguments *options);
/* Brings the lock up to date as the sync would, and reads what the sync selects of it. False if uv cannot, which is no
 * failure of ours: the user's own command will say why. */
bool rts_uv_sync_read_lock(rts_installer *installer);
/* The folder of the environment, which with `may_make` is made if need be. NULL if there is none. */
const char *rts_uv_sync_environment(rts_installer *installer, bool may_make);
/* Whether the sync has nothing to do beside these packages. It makes no request while the lock is up to date. */
bool rts_uv_sync_is_done(rts_installer *installer, const rts_strings *hidden);
/* The lock's text; empty if there is none. */
rts_str rts_uv_sync_lock(rts_ctx *ctx, const rts_uv_sync *sync);
/* The locked version; NULL for a package from a repository or a folder. */
const rts_version *rts_locked_version(rts_ctx *ctx, const rts_locked *locked);

/* Private to sync.c and sync_survey.c. */

#define OUTPUT_OPTIONS "quiet verbose color output-format dry-run check "
#define PARTIAL_OPTIONS "no-install-project no-install-workspace no-install-local "

rts_uv_sync *rts_uv_sync_of(const rts_installer *installer);
rts_process rts_uv_sync_command(const rts_installer *installer, const char *words, const char *withheld,
                                const rts_strings *hidden);
bool rts_uv_succeeds(const rts_installer *installer, rts_process *child);
bool rts_uv_sync_only(rts_installer *installer, const rts_strings *names, const char *folder);
rts_survey *rts_uv_sync_survey(rts_installer *installer, const rts_terms *terms);
rts_machine *rts_packages_in(rts_ctx *ctx, const char *place);
const rts_locked *rts_find_locked(const rts_installer *installer, const rts_destination *destination, const char *name);

#endif
