/* The compilers that a source build needs. False means failed, with a finding that says why. */
#ifndef RTS_BUILD_TOOLS_H
#define RTS_BUILD_TOOLS_H

#include "environment/transaction.h"
#include "resolver/decide/builds.h"

/* Fails if the system lacks what the build needs, with the command that installs it. `has_sdk` says that the set has
 * ROCm's compiler, or that no such compiler is needed. */
bool rts_check_build_tools(rts_ctx *ctx, const rts_machine *machine, const rts_source_package *source, bool has_sdk);
/* On Windows outside a developer's prompt, the batch file that sets up MSVC; otherwise NULL. */
const char *rts_find_vcvars(rts_ctx *ctx);
/* Unpacks the installed SDK's compiler and headers, unless that is done, and gives their folder. */
bool rts_unpack_sdk(rts_environment *environment, rts_transaction *transaction, const char **folder);

#endif
