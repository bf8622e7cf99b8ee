/* Whether what an environment holds already will do. No installer is run, and no request made. */
#ifndef RTS_WORKING_SET_H
#define RTS_WORKING_SET_H

#include "core/model/plan.h"
#include "resolver/select/query.h"

/* The installed set, if it is complete and serves the query's GPUs; otherwise NULL. */
rts_plan *rts_working_set(rts_ctx *ctx, const rts_machine *machine, const rts_query *query);
/* Whether the installed root has device wheels for more members of a family that was asked for. */
bool rts_lacks_family_member(rts_ctx *ctx, const rts_machine *machine, const rts_query *query,
                             const rts_plan *installed);
/* A copy of the query that also wants what is installed and would break if the set moved without it: the other
 * roots, which share its ROCm, and the packages that are tied to a root's version. */
rts_query *rts_query_with_installed(rts_ctx *ctx, const rts_machine *machine, const rts_query *query);
/* The doctor's findings on the packages alone, as on a machine with just these targets. */
rts_findings rts_package_findings(rts_ctx *ctx, const rts_machine *machine, const rts_strings *targets);

#endif
