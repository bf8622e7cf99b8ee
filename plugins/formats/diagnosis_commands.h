/* Fits the doctor's commands to the environment that they are for. */
#ifndef RTS_FORMATS_DIAGNOSIS_COMMANDS_H
#define RTS_FORMATS_DIAGNOSIS_COMMANDS_H

#include "core/model/result.h"

/* Rewrites the repair and the question of `result`, and the commands in the hints of `findings`. */
void rts_adapt_commands(rts_ctx *ctx, const rts_machine *machine, const rts_findings *findings, rts_result *result);

#endif
