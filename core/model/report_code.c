/* Writes and reads the summaries of native libraries. A report is posted in public, and a package's name may be
 * private, so it names only the packages that have a finding, and of their libraries no path. */
#include "core/model/report_code.h"
#include "core/base/limits.h"
#include "core/base/text.h"

enum { MOST_LISTS = 64 };

static bool has_finding(rts_ctx *ctx, const rts_machine *machine, const rts_code_summary *summary)
{
    rts_strings targets = rts_machine_targets(ctx, machine);
    const char *override = rts_gfx_of_override(ctx, rts_facts_value(&machine->variables, "HSA_OVERRIDE_GFX_VERSION"));
    if (override)
        RTS_PUSH(ctx, targets, override);
    for (size_t i = 0; i < targets.n; i++)
        if (rts_lists_serving(ctx, summary, targets.at[i]) < summary->target_lists.n)
            return true;
    return summary->obstacle || summary->unread_file;
}

void rts_report_put_code(rts_json_writer *w, const rts_machine *machine)
{
    rts_strings torch_targets = rts_split(w->out.ctx, machine->compiled_for.value, " ");
    rts_json_put_strings(w, "torch_targets", &torch_targets);
    rts_json_open(w, "gpu_code", '[');
    for (size_t i = 0; i < machine->code.n; i++) {
        const rts_code_summary *summary = machine->code.at[i];
        if (!has_finding(w->out.ctx, machine, summary))
            continue;
        rts_json_open(w, NULL, '{');
        rts_json_put_str(w, "name", summary->name);
        rts_json_put_str(w, "version", summary->version);
        rts_json_put_str(w, "code_file", summary->code_file);
        rts_json_put_strings(w, "targets", &summary->target_lists);
        if (summary->obstacle) {
            rts_json_put_str(w, "obstacle", summary->obstacle->code);
            rts_json_put_str(w, "obstacle_file", summary->obstacle->file);
            rts_json_put_str(w, "obstacle_reason", summary->obstacle->reason);
        }
        if (summary->unread_file) {
            rts_json_put_str(w, "unread_file", summary->unread_file);
            rts_json_put_str(w, "unread_reason", summary->unread_why);
        }
        rts_json_close(w, '}');
    }
    rts_json_close(w, ']');
}

static const char *text_of(rts_ctx *ctx, const rts_json *entry, const char *key, const char *fallback)
{
    const char *text = rts_json_str(entry, key);
    return text && *text ? rts_text_quote(ctx, rts_s(text)) : fallback;
}

/* Each is quoted alone, since a whole list is longer than a quotation may be. */
static const char *as_list(rts_ctx *ctx, rts_strings targets)
{
    targets.n = targets.n < RTS_MAX_MEMBERS ? targets.n : RTS_MAX_MEMBERS;
    for (size_t i = 0; i < targets.n; i++)
        targets.at[i] = rts_text_quote(ctx, rts_s(targets.at[i]));
    return rts_join(ctx, &targets, " ");
}

static const rts_code_summary *read_summary(rts_ctx *ctx, const rts_json *entry)
{
    rts_code_summary *summary = RTS_NEW(ctx, rts_code_summary);
    *summary = (rts_code_summary){.name = text_of(ctx, entry, "name", "a package"),
                                  .version = text_of(ctx, entry, "version", "of unknown version"),
                                  .unread_file = text_of(ctx, entry, "unread_file", NULL),
                                  .unread_why = text_of(ctx, entry, "unread_reason", "it cannot be read"),
                                  .code_file = text_of(ctx, entry, "code_file", NULL)};
    rts_strings lists = rts_json_strings(ctx, entry, "targets");
    for (size_t i = 0; i < lists.n && i < MOST_LISTS; i++)
        RTS_PUSH(ctx, summary->target_lists, as_list(ctx, rts_split(ctx, lists.at[i], " ")));
    const char *code = rts_json_str(entry, "obstacle");
    if (code) {
        rts_obstacle *obstacle = RTS_NEW(ctx, rts_obstacle);
        *obstacle = (rts_obstacle){rts_ieq(code, RTS_OTHER_TORCH) ? RTS_OTHER_TORCH : RTS_OTHER_RUNTIME,
                                   text_of(ctx, entry, "obstacle_file", "a library"),
                                   text_of(ctx, entry, "obstacle_reason", "cannot be loaded")};
        summary->obstacle = obstacle;
    }
    return summary;
}

void rts_report_read_code(rts_ctx *ctx, const rts_json *report, rts_machine *machine)
{
    rts_strings torch_targets = rts_json_strings(ctx, report, "torch_targets");
    if (torch_targets.n)
        machine->compiled_for = (rts_fact){.name = "compiled-for", .value = as_list(ctx, torch_targets)};
    RTS_JSON_EACH (entry, rts_json_get(report, "gpu_code"))
        if (machine->code.n < RTS_MAX_MEMBERS)
            RTS_PUSH(ctx, machine->code, read_summary(ctx, entry));
}
