/* Pairs a companion that is built against its root's stable ABI, and so requires only a lowest version of it. */
#ifndef RTS_LOWER_BOUND_H
#define RTS_LOWER_BOUND_H

#include "core/model/plan.h"

/* Those of a build's `companions` that may serve `root` if their metadata says so, the newest first. */
rts_wheels rts_possible_companions(rts_ctx *ctx, const rts_wheel *root, const rts_wheels *companions);
/* Whether it requires something like "torch>=2.14". A bare "torch", as in AMD's wheels, says nothing. */
bool rts_companion_states_lower_bound(rts_ctx *ctx, const rts_wheel *companion, const rts_wheel *root,
                                      const rts_python *python);

#endif
