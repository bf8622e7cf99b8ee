/* --backend: which vendors' builds a command may choose, and in which order it tries them. */
#ifndef RTS_COMMANDS_BACKEND_H
#define RTS_COMMANDS_BACKEND_H

#include "api/commands/commands.h"

/* The backends of --backend; ROCm alone without it. False after failing. */
bool rts_allowed_backends(rts_ctx *ctx, rts_backends *allowed);
/* Fails if --gpu names a GPU whose backend is not allowed. */
bool rts_check_named_gpus(rts_ctx *ctx, const rts_machine *machine);

/* Sets job->backend to the best one for `machine`, and selects its GPUs. If there is none, that is a failure only when
 * `required`. */
bool rts_job_first_backend(rts_job *job, rts_machine *machine, bool required);

/* Calls `choose` with job->backend set, and the GPUs selected, for each backend in turn, until one succeeds. It moves
 * on only after "no set", so `choose` must change nothing on disk. Then it names the GPUs left unused. If none
 * succeeds, the refusal is that of the first. Without --backend it calls `choose` once. An install never falls back
 * from a GPU build that is installed to the CPU build. */
bool rts_job_try_backends(rts_job *job, bool (*choose)(rts_job *job, void *data), void *data);

/* Whether this machine has an NVIDIA card beside only an integrated Radeon, and no option says which to serve. */
bool rts_job_belongs_to_nvidia(const rts_job *job);
/* The refusal to install there. Always false. */
bool rts_job_refuse_integrated(rts_job *job);

#endif
