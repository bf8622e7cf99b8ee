/* The Python environments of a paste. */
#ifndef RTS_PASTE_ENVIRONMENTS_H
#define RTS_PASTE_ENVIRONMENTS_H

#include "detector/paste/reconcile.h"

/* The name of the environment that this line and those after it are about: from a prompt, a program's path or a
 * listing's heading. `current` is that of the line before, or NULL. */
const char *rts_environment_at(rts_ctx *ctx, const rts_line *line, const char *current);
/* rts_reconcile(), once for each environment in which a tool shows torch. It gives the last of the ring. */
rts_machine *rts_reconcile_environments(rts_ctx *ctx, const rts_observations *seen, const char *origin);

#endif
