/* The sets that exist, measured against an application's limits: which meet them, which is nearest, and why none does.
 */
#ifndef RTS_CONFLICT_H
#define RTS_CONFLICT_H

#include "resolver/decide/choice.h"

/* Whether the package is the default root, or a companion that its builds come with. */
bool rts_is_in_every_set(rts_ctx *ctx, const char *name);
/* The sets that the options allow, whatever the needs: one for each combination of public versions, the best first, and
 * before all those with the root that would stay. They may prove incomplete. `outage` is as for rts_candidate_sets().
 */
rts_plans rts_question_sets(const rts_question *question, const char **outage);
/* Whether the set meets those of the needs that are on its root and companions. */
bool rts_set_meets(rts_ctx *ctx, const rts_plan *set, const rts_needs *needs);
/* By the root's distance from the needs first, then the companions', then their order. */
void rts_sort_by_nearness(rts_ctx *ctx, rts_plans *sets, const rts_needs *needs);
/* Lines that name the limits to blame, and the versions that the sets have. NULL if a set meets all of the needs. */
const char *rts_conflict_text(rts_ctx *ctx, const rts_plans *sets, const rts_needs *needs);
/* The finding `application-conflict` with that text and the ways out, or NULL. */
rts_finding *rts_conflict_finding(const rts_question *question, const rts_plans *sets, rts_severity severity);

#endif
