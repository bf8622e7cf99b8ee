/* Adds findings to the running command, and calls the caller's callbacks. */
#include "core/base/ctx.h"
#include "core/base/text.h"

const char *rts_severity_name(rts_severity severity)
{
    return severity == RTS_ERROR ? "error" : severity == RTS_WARNING ? "warning" : "note";
}

rts_finding *rts_finding_new(rts_ctx *ctx, rts_severity severity, const char *code, const char *hint,
                             const char *message)
{
    rts_finding *finding = RTS_NEW(ctx, rts_finding);
    finding->code = code;
    finding->severity = severity;
    finding->message = rts_text_safe(ctx, message);
    finding->hint = hint ? rts_text_safe(ctx, hint) : NULL;
    return finding;
}

rts_finding *rts_findings_append(rts_ctx *ctx, rts_findings *list, rts_finding *finding)
{
    /* A repeat does no harm but to the eye, so a long list is not searched to its start. */
    enum { SEARCHED = 200 };
    for (size_t i = list->n > SEARCHED ? list->n - SEARCHED : 0; i < list->n; i++)
        if (rts_eq(list->at[i]->code, finding->code) && rts_eq(list->at[i]->message, finding->message))
            return list->at[i];
    RTS_PUSH(ctx, *list, finding);
    return finding;
}

rts_finding *rts_findings_get(const rts_findings *list, const char *code)
{
    for (size_t i = 0; i < list->n; i++)
        if (rts_eq(list->at[i]->code, code))
            return list->at[i];
    return NULL;
}

rts_finding *rts_finding_add(rts_ctx *ctx, rts_severity severity, const char *code, const char *hint,
                             const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = rts_vfmt(ctx, format, arguments);
    va_end(arguments);
    return rts_findings_append(ctx, &ctx->findings, rts_finding_new(ctx, severity, code, hint, message));
}

bool rts_fail(rts_ctx *ctx, rts_exit status, const char *code, const char *hint, const char *format, ...)
{
    if (ctx->status == RTS_EXIT_CANCELLED)
        return false;
    va_list arguments;
    va_start(arguments, format);
    const char *message = rts_vfmt(ctx, format, arguments);
    va_end(arguments);
    rts_findings_append(ctx, &ctx->findings, rts_finding_new(ctx, RTS_ERROR, code, hint, message));
    if (ctx->status == RTS_EXIT_OK)
        ctx->status = status;
    return false;
}

void rts_log(rts_ctx *ctx, const char *format, ...)
{
    if (!ctx->log)
        return;
    va_list arguments;
    va_start(arguments, format);
    const char *text = rts_vfmt(ctx, format, arguments);
    va_end(arguments);
    ctx->log(ctx->log_user, rts_text_safe(ctx, text));
}

void rts_progress(rts_ctx *ctx, const char *what, uint64_t done, uint64_t total)
{
    if (ctx->progress)
        ctx->progress(ctx->progress_user, what, done, total);
}

bool rts_cancelled(rts_ctx *ctx)
{
    if (ctx->cancel && ctx->cancel(ctx->cancel_user))
        ctx->status = RTS_EXIT_CANCELLED;
    return ctx->status == RTS_EXIT_CANCELLED;
}
