/* --machine: other machines, read from reports or pastes. Several are taken as one, which has all their GPUs. */
#ifndef RTS_COMMANDS_FLEET_H
#define RTS_COMMANDS_FLEET_H

#include "api/commands/commands.h"

/* Appends `paths` to `files`, with each folder replaced by its files in order of name. Hidden files and subfolders
 * are left out. False after failing. */
bool rts_expand_folders(rts_ctx *ctx, const rts_strings *paths, rts_strings *files);
/* Sets job->machine and job->backend from --machine. False after failing. */
bool rts_job_read_fleet(rts_job *job, rts_python_need need);

/* Applies --platform. False after failing. */
bool rts_set_platform(rts_ctx *ctx, rts_machine *machine, rts_python_need need);

#endif
