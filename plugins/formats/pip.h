/* A plan as pip and `uv pip` take it: arguments, commands to paste, and files. */
#ifndef RTS_FORMATS_PIP_H
#define RTS_FORMATS_PIP_H

#include "core/model/plan.h"

/* Only text that goes straight to an installer holds a login. Whoever writes other text of a plan calls this, which
 * adds a note if one was given. */
void rts_note_dropped_login(rts_ctx *ctx, const rts_plan *plan);

/* "NAME @ URL#sha256=...", with the login. */
const char *rts_direct_requirement(rts_ctx *ctx, const rts_plan *plan, const rts_wheel *wheel);
/* A requirements file with every member, by URL if the plan is complete. It holds the login. */
const char *rts_requirements_text(rts_ctx *ctx, const rts_plan *plan);
/* A constraints file with every member's version. */
const char *rts_pins_text(rts_ctx *ctx, const rts_plan *plan);
/* A pylock.toml (PEP 751) of these files. With `local`, they are named as lying beside it. */
const char *rts_pylock_text(rts_ctx *ctx, const rts_plan *plan, const rts_wheels *files, bool local);

/* The plan as a resolver accepts it: where a member `replaces` a pinned wheel, that wheel is back in its place. */
const rts_plan *rts_plan_before_replacing(rts_ctx *ctx, const rts_plan *plan);
/* What follows `pip install` for that plan. Credentials stay in only `with_logins`, which is not for people. */
rts_strings rts_pip_arguments(rts_ctx *ctx, const rts_plan *plan, bool with_logins);
/* The command that then installs the replacing members, without credentials; NULL if there is none. */
const char *rts_replacing_command(rts_ctx *ctx, const rts_machine *machine, const rts_plan *plan);
/* A command to paste, for the machine's OS and installer. `verb` is "install" or "uninstall". */
const char *rts_pip_command(rts_ctx *ctx, const rts_machine *machine, const char *verb, const rts_strings *arguments);

#endif
