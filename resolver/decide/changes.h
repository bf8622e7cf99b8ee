/* What must change for an environment to hold a plan. The machine's packages must have been read. */
#ifndef RTS_CHANGES_H
#define RTS_CHANGES_H

#include "core/model/plan.h"

/* Whether this is the default index's package of the same name as the SDK's meta package. */
bool rts_is_impostor(rts_ctx *ctx, const rts_installed_package *package);
/* Whether the member is whatever the user's own index has under its name and version, so that no URL is needed. */
bool rts_is_from_default_index(rts_ctx *ctx, const rts_wheel *wheel);
/* The members that are installed at their version, but from another file. pip would keep those: every family's
 * torch has the same version. */
rts_wheels rts_same_version_other_file(rts_ctx *ctx, const rts_machine *machine, const rts_plan *plan);
/* Whether every member is installed, from the plan's own file. */
bool rts_holds_plan(rts_ctx *ctx, const rts_machine *machine, const rts_plan *plan);

/* The names of the installed packages that cannot stay beside the plan. */
rts_strings rts_obsolete_packages(rts_ctx *ctx, const rts_machine *machine, const rts_plan *plan);

typedef struct {
    rts_wheels to_add;     /* the members that are not in place */
    rts_strings to_remove; /* the installed packages that must go first: those members' own, and the obsolete ones */
} rts_changes;

/* `again` names the members to install though they are in place; "*" stands for all. */
rts_changes rts_changes_for(rts_ctx *ctx, const rts_machine *machine, const rts_plan *plan, const rts_strings *again);

#endif
