/* Holds back the findings and the status of a step whose failure may not be the command's. */
#include "api/commands/commands.h"

rts_attempt rts_attempt_begin(rts_ctx *ctx) { return rts_attempt_end(ctx, (rts_attempt){0}); }

rts_attempt rts_attempt_end(rts_ctx *ctx, rts_attempt earlier)
{
    rts_attempt own = {ctx->findings, ctx->status};
    ctx->findings = earlier.findings;
    ctx->status = own.status == RTS_EXIT_CANCELLED ? own.status : earlier.status;
    return own;
}

void rts_attempt_adopt(rts_ctx *ctx, const rts_attempt *attempt)
{
    for (size_t i = 0; i < attempt->findings.n; i++)
        rts_findings_append(ctx, &ctx->findings, attempt->findings.at[i]);
    ctx->status = ctx->status ? ctx->status : attempt->status;
}
