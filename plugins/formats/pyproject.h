/* What the settings of uv, PDM, Poetry and pixi projects share. Each must list the whole set, or a member that is
 * merely transitive comes from the default index. */
#ifndef RTS_FORMATS_PYPROJECT_H
#define RTS_FORMATS_PYPROJECT_H

#include "core/model/plan.h"

/* The names of the members that a project takes from the plan's index, as a named source. It takes the others, from a
 * plain directory or from another index, by URL. */
rts_strings rts_sourced_members(rts_ctx *ctx, const rts_plan *plan);
/* One name for each index: Poetry's cache confuses two URLs under the same name. */
const char *rts_source_name(rts_ctx *ctx, const rts_plan *plan);
/* "NAME @ URL", as a TOML string. */
const char *rts_project_url_line(rts_ctx *ctx, const rts_wheel *wheel);
/* "[project]" with the whole set as its dependencies: those in `sourced` by version, and the others by URL. */
void rts_put_project_table(rts_buf *out, const rts_plan *plan, const rts_strings *sourced);

#endif
