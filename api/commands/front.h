/* What the commands in front of other programs share. */
#ifndef RTS_COMMANDS_FRONT_H
#define RTS_COMMANDS_FRONT_H

#include "api/commands/pipeline.h"

/* Looks for the GPUs. False if there is none to serve, which is no failure unless the status says so: the command
 * then runs as typed. */
bool rts_front_has_gpu(rts_job *job);
/* Closes the job, and runs the user's own program with our streams. Its exit status becomes ours. With `is_last`, we
 * have nothing left to do, and may become that program. */
void rts_front_run(rts_job *job, rts_process *child, bool is_last);

/* Under the guard, the options are those that chose the set. False if the target has no guard, or after failing. */
bool rts_front_adopt_guard(rts_job *job);
/* Reads what the request's arguments ask for, from `subcommand_end` on. */
bool rts_front_read_application(rts_job *job, size_t subcommand_end);

/* uv_table.c: serves uv's commands other than `pip install`. False if the command is to run as typed. */
bool rts_front_serve_uv(rts_job *job);

/* arrivals.c: we cannot know every command and option of every installer, so we look at what one has left. */

/* The installed roots of the environments that the job's command could install into, as paths. */
rts_strings rts_roots_nearby(rts_job *job);
/* Warns of each root that is new since then, and is another vendor's build. */
void rts_warn_of_arrivals(rts_job *job, const rts_strings *before);
/* Warns if the environment is that of a uv project whose lock has another build than the plan. */
void rts_warn_of_project(rts_job *job, const rts_plan *plan);

#endif
