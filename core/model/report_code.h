/* The part of a report that says what the packages' native libraries show. */
#ifndef RTS_REPORT_CODE_H
#define RTS_REPORT_CODE_H

#include "core/model/machine.h"

/* The keys "gpu_code" and "torch_targets". */
void rts_report_put_code(rts_json_writer *w, const rts_machine *machine);
/* A report without them leaves the machine as it is. */
void rts_report_read_code(rts_ctx *ctx, const rts_json *report, rts_machine *machine);

#endif
