/* Fits a plan to a machine that also has an integrated GPU. */
#ifndef RTS_HIDE_IGPU_H
#define RTS_HIDE_IGPU_H

#include "core/model/plan.h"

/* Puts the mask that the plan needs on this machine into plan->env. It sets none where the user has set a mask, or
 * where the first GPU works without one. Where no mask can be set, plan->findings gets a warning. The plan may be that
 * of an installed set; the machine's packages must then have been read. */
void rts_plan_fit_machine(rts_ctx *ctx, rts_plan *plan, const rts_machine *machine);

#endif
