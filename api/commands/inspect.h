/* The command that shows native libraries. */
#ifndef RTS_INSPECT_H
#define RTS_INSPECT_H

#include "api/commands/commands.h"

void rts_run_inspect(rts_job *job);

#endif
