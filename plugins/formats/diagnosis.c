/* The doctor's answer on one machine, as text and as Markdown. */
#include "plugins/formats/diagnosis.h"
#include "core/model/package.h"

static void put_summary(rts_buf *out, const rts_result *result)
{
    rts_put_machine(out, result);
    for (size_t i = 0; i < result->machine->packages.n; i++) {
        const rts_wheel *wheel = result->machine->packages.at[i]->wheel;
        if (rts_package_role(out->ctx, wheel->name) == RTS_ROLE_ROOT)
            rts_putf(out, "%-8s %s\n", wheel->name, wheel->version->text);
    }
}

/* NULL if there is a fault, or if the machine was not examined. */
static const char *all_clear(const rts_result *result)
{
    for (size_t i = 0; i < result->findings.n; i++)
        if (result->findings.at[i]->severity != RTS_NOTE ||
            rts_word_in_list(rts_s(result->findings.at[i]->code), "no-amd-gpu too-little-shown"))
            return NULL;
    return result->ask ? "No fault shows in what was sent." : "No fault found.";
}

void rts_put_diagnosis(rts_buf *out, const rts_result *result)
{
    rts_ctx *ctx = out->ctx;
    if (result->cases.n) {
        rts_put_cases(out, result, false);
        return;
    }
    if (all_clear(result))
        rts_putf(out, "%s\n\n", all_clear(result));
    for (size_t i = 0; i < result->findings.n; i++) {
        rts_put_finding(out, result->findings.at[i]);
        rts_put_char(out, '\n');
    }
    put_summary(out, result);
    if (result->actions.n)
        rts_putf(out, "\n%s\n", rts_join(ctx, &result->actions, "\n"));
    if (result->repair.n)
        rts_putf(out, "\nTo repair the packages%s:\n\n%s\n",
                 result->machine->origin || rts_starts(result->repair.at[0], "rocm-torch-select")
                     ? ""
                     : " (or run `rocm-torch-select doctor --fix`)",
                 rts_join(ctx, &result->repair, "\n"));
    if (result->ask)
        rts_putf(out, "\nAsk the user for the output of: %s\n", result->ask);
}

const char *rts_markdown_plain(rts_ctx *ctx, const char *text)
{
    rts_buf out = {.ctx = ctx};
    for (const char *c = text; *c; c++) {
        if (rts_is_one_of(*c, "\\`*[]<>|~&@#!") ||
            (*c == '_' && !(c > text && rts_is_alnum(c[-1]) && rts_is_alnum(c[1]))))
            rts_put_char(&out, '\\');
        rts_put_char(&out, (char)(*c == '\n' ? ' ' : *c));
    }
    return rts_buf_text(&out);
}

/* The fence is longer than any run of backticks inside. */
static void put_block(rts_buf *out, const char *text)
{
    const char *fence = "```";
    while (strstr(text, fence))
        fence = rts_fmt(out->ctx, "%s`", fence);
    rts_putf(out, "%s\n%s%s%s\n\n", fence, text, rts_ends(text, "\n") ? "" : "\n", fence);
}

static void put_markdown_finding(rts_buf *out, const rts_finding *finding, bool is_first)
{
    const char *label = finding->severity == RTS_ERROR     ? is_first ? "Cause" : "Error"
                        : finding->severity == RTS_WARNING ? "Warning"
                                                           : "Note";
    rts_putf(out, "**%s:** %s (`%s`)\n\n", label, rts_markdown_plain(out->ctx, finding->message), finding->code);
    if (finding->evidence.n)
        put_block(out, rts_join(out->ctx, &finding->evidence, "\n"));
    if (finding->hint)
        rts_putf(out, "What to do: %s\n\n", finding->hint);
}

static void put_markdown_diagnosis(rts_buf *out, const rts_result *result)
{
    rts_ctx *ctx = out->ctx;
    rts_buf summary = {.ctx = ctx};
    if (all_clear(result))
        rts_putf(out, "**%s**\n\n", all_clear(result));
    for (size_t i = 0; i < result->findings.n; i++)
        put_markdown_finding(out, result->findings.at[i], !i);
    put_summary(&summary, result);
    if (summary.n)
        put_block(out, summary.at);
    for (size_t i = 0; i < result->actions.n; i++)
        rts_putf(out, "%s\n\n", rts_markdown_plain(ctx, result->actions.at[i]));
    if (result->repair.n) {
        rts_put(out, "**To repair the packages, run:**\n\n");
        put_block(out, rts_join(ctx, &result->repair, "\n"));
    }
    if (result->ask)
        rts_putf(out, "**Please send the output of** `%s`\n", result->ask);
}

void rts_render_markdown(rts_buf *out, const rts_result *result)
{
    if (result->command == RTS_EXPLAIN)
        rts_put_manual(out, result->document, true);
    else if (result->cases.n)
        rts_put_cases(out, result, true);
    else
        put_markdown_diagnosis(out, result);
}
