/* The hook that pip and uv carry into each build of a source package; build_hook.py says what it does there. It leaves
 * a note for each package that needs the set. False or NULL means failed, with a finding that says why. */
#ifndef RTS_BUILD_HOOK_H
#define RTS_BUILD_HOOK_H

#include "plugins/installer.h"

/* With this variable, every build ends as soon as it has left its note. */
#define RTS_ONLY_LOOK "ROCM_TORCH_SELECT_ONLY_LOOK=1"

/* A build that may go ahead. */
typedef struct {
    const char *key; /* a source's key or name; "*" stands for any other */
    rts_facts variables;
} rts_ready_build;

typedef RTS_LIST(rts_ready_build) rts_ready_builds;

/* Sets the installer's `build_hook`, and says which builds may go ahead from now on. On Windows, `vcvars` may name the
 * batch file that sets up MSVC. */
bool rts_build_hook_write(rts_installer *installer, const rts_destination *destination, const rts_ready_builds *ready,
                          const char *vcvars);
/* Adds the notes since the last call to the installer's `sources`, and returns those that they speak of. */
rts_source_packages rts_build_hook_collect(rts_installer *installer, const rts_destination *destination);
/* The file with all that its build has printed, or NULL if none has started. */
const char *rts_build_log(const rts_installer *installer, const rts_source_package *source);
bool rts_build_is_running(const rts_installer *installer, const rts_source_package *source);

#endif
