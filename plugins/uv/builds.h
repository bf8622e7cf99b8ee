/* uv's part in building source packages against the set. False means failed, with a finding that says why. */
#ifndef RTS_UV_BUILDS_H
#define RTS_UV_BUILDS_H

#include "plugins/installer.h"

/* Gives a child's builds the hook, and keeps them from fetching a torch. */
bool rts_uv_hook_builds(rts_installer *installer, rts_process *child);
/* If a dry run failed for want of that torch, no build has started; this repeats it so that the hook sees which. */
bool rts_uv_look_again(rts_installer *installer, const rts_process *failed);
/* Has the hook leave a note on each source package that needs the set, of those that the survey did not have to run. */
bool rts_uv_look_at_sources(rts_installer *installer, const rts_destination *destination, const rts_survey *survey);
bool rts_uv_forget_builds(rts_installer *installer, const rts_strings *names);

#endif
