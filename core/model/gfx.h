/* The names of AMD's GPU targets, such as gfx1201. */
#ifndef RTS_GFX_H
#define RTS_GFX_H

#include "core/base/memory.h"

/* Consumes a target's name, such as gfx90a or gfx1201, in any letter case. Empty if there is none. */
rts_str rts_gfx_take(rts_str *s);
/* All of `text` as a target, with features such as ":xnack-" dropped; NULL if it is not one. */
const char *rts_gfx_parse(rts_ctx *ctx, rts_str text);
/* Whether HIP runs code that was built for `built` on `gfx`: that target, the generic one that the catalog gives it, or
 * SPIR-V. Features such as ":xnack+" depend on the GPU's mode, and are not compared. */
bool rts_gfx_serves(rts_ctx *ctx, const char *built, const char *gfx);
/* "10.3.0" as gfx1030, or NULL if it is malformed; and back. */
const char *rts_gfx_of_override(rts_ctx *ctx, const char *value);
const char *rts_gfx_as_override(rts_ctx *ctx, const char *gfx);

#endif
