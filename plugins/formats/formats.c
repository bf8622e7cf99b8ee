/* The table of formats. */
#include "plugins/formats/formats.h"

#define ANY (~0U)
#define SELECT (1U << RTS_SELECT)

static const rts_format formats[] = {
    {"text", rts_render_text, ANY, RTS_NEEDS_NOTHING, true, true},
    {"json", rts_render_json, ANY, RTS_NEEDS_NOTHING, true, true},
    {"url", rts_render_url, SELECT, RTS_NEEDS_PLAN, false, true},
    {"family", rts_render_family, SELECT | 1U << RTS_DETECT, RTS_NEEDS_NOTHING, false, true},
    {"args", rts_render_args, SELECT, RTS_NEEDS_WHEELS, false, false},
    {"requirements", rts_render_requirements, SELECT, RTS_NEEDS_WHEELS, false, false},
    {"constraints", rts_render_constraints, SELECT, RTS_NEEDS_WHEELS, false, false},
    {"pylock", rts_render_pylock, SELECT, RTS_NEEDS_DIGESTS, false, true},
    {"uv", rts_render_uv, SELECT, RTS_NEEDS_WHOLE_SET, false, true},
    {"pdm", rts_render_pdm, SELECT, RTS_NEEDS_WHOLE_SET, false, false},
    {"poetry", rts_render_poetry, SELECT, RTS_NEEDS_WHOLE_SET, false, false},
    {"pixi", rts_render_pixi, SELECT, RTS_NEEDS_WHOLE_SET, true, false},
    {"sh", rts_render_sh, SELECT, RTS_NEEDS_WHEELS, true, false},
    {"powershell", rts_render_powershell, SELECT, RTS_NEEDS_WHEELS, true, false},
    {"cmd", rts_render_cmd, SELECT, RTS_NEEDS_WHEELS, true, false},
    {"cmake", rts_render_cmake, SELECT, RTS_NEEDS_LIBTORCH, false, true},
    {"markdown", rts_render_markdown, 1U << RTS_DOCTOR | 1U << RTS_EXPLAIN, RTS_NEEDS_NOTHING, true, true},
};

const rts_format *rts_format_named(const char *name)
{
    for (size_t i = 0; i < RTS_COUNT(formats); i++)
        if (rts_ieq(formats[i].name, name))
            return &formats[i];
    return NULL;
}

rts_strings rts_format_names(rts_ctx *ctx, int command)
{
    rts_strings names = {0};
    for (size_t i = 0; i < RTS_COUNT(formats); i++)
        if (command < 0 || formats[i].commands >> command & 1)
            RTS_PUSH(ctx, names, formats[i].name);
    return names;
}

/* The SDK's sdist did, for some releases. */
static const char *member_requiring_itself(const rts_plan *plan)
{
    for (size_t i = 0; i < plan->members.n; i++) {
        const rts_wheel *wheel = plan->members.at[i]->wheel;
        const rts_metadata *metadata = rts_wheel_metadata(wheel);
        for (size_t j = 0; metadata && j < metadata->requires.n; j++)
            if (rts_eq(metadata->requires.at[j]->name, wheel->name) && !metadata->requires.at[j]->marker)
                return wheel->name;
    }
    return NULL;
}

const char *rts_format_obstacle(const rts_format *format, const rts_result *result, rts_exit *status, const char **hint)
{
    const rts_plan *plan = result->plan;
    *status = RTS_EXIT_USAGE;
    *hint = NULL;
    if (!(format->commands >> result->command & 1) || (format->need && !plan))
        return "this result cannot be shown in that format";
    if (format->need > RTS_NEEDS_PLAN && plan->libtorch != (format->need == RTS_NEEDS_LIBTORCH)) {
        *hint = "libtorch goes with the formats text, json, url and cmake";
        return plan->libtorch ? "that format is for wheels" : "that format is for libtorch";
    }
    *status = RTS_EXIT_NETWORK;
    *hint = "run it again when the index can be read";
    if ((format->need == RTS_NEEDS_WHOLE_SET || format->need == RTS_NEEDS_DIGESTS) && !plan->complete)
        return "that format must name every member of the set, which only the index can tell";
    *status = RTS_EXIT_NO_SET;
    *hint = "`rocm-torch-select download DIR` fetches the files, and writes DIR/pylock.toml with their digests";
    for (size_t i = 0; format->need == RTS_NEEDS_DIGESTS && i < plan->members.n; i++)
        if (!plan->members.at[i]->wheel->sha256)
            return "a lock file needs digests, and this index gives none";
    *hint = "choose a later ROCm with --rocm, or run `rocm-torch-select install` in Poetry's environment";
    const char *circular = format->render == rts_render_poetry ? member_requiring_itself(plan) : NULL;
    if (circular)
        return rts_fmt(result->ctx, "this set's %s requires itself, which Poetry refuses", circular);
    *hint = "use --format json, which gives the target";
    if (format->render == rts_render_family && plan && plan->backend > RTS_BACKEND_ROCM)
        return "only AMD's GPUs have a family, and this set is not for one";
    for (size_t i = 0; format->render == rts_render_family && i < result->machine->gpus.n; i++)
        if (result->machine->gpus.at[i]->selected && !result->machine->gpus.at[i]->family && !(plan && plan->family))
            return "the GPU belongs to no family that we know";
    return NULL;
}

void rts_format_check(rts_ctx *ctx, const rts_format *format, const rts_result *result)
{
    const rts_plan *plan = result->plan;
    rts_exit status;
    const char *hint, *obstacle = ctx->status ? NULL : rts_format_obstacle(format, result, &status, &hint);
    if (obstacle)
        rts_fail(ctx, status, "format-unavailable", hint, "cannot print %s: %s", format->name, obstacle);
    if (ctx->status || !plan)
        return;
    /* Only what goes straight to an installer keeps a login; text shows it as "***". */
    if (rts_word_in_list(rts_s(format->name), "json uv pdm poetry pixi pylock cmake"))
        rts_note_dropped_login(ctx, plan);
    for (size_t i = 0; !format->carries_env && i < plan->env.n; i++)
        rts_finding_add(ctx, RTS_WARNING, "env-needed", NULL,
                        "this format cannot say so, but the set must run with %s=%s", plan->env.at[i].name,
                        plan->env.at[i].value);
    for (size_t i = 0; !format->can_replace && i < plan->members.n; i++) {
        const rts_member *member = plan->members.at[i];
        if (member->replaces)
            rts_finding_add(ctx, RTS_WARNING, "line-not-enough",
                            rts_fmt(ctx, "afterwards, run: %s", rts_replacing_command(ctx, result->machine, plan)),
                            "the set needs %s, and this format can only give the one that its metadata pins, %s",
                            rts_wheel_pin(ctx, member->wheel), member->replaces->version->text);
    }
}

void rts_format_render(rts_buf *out, const rts_format *format, const rts_result *result)
{
    rts_result shown = *result;
    if (result->plan && !format->can_replace)
        shown.plan = rts_plan_before_replacing(out->ctx, result->plan);
    format->render(out, &shown);
}
