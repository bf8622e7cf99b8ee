/* The settings of a pixi workspace. */
#include "plugins/formats/formats.h"
#include "plugins/formats/pyproject.h"

void rts_render_pixi(rts_buf *out, const rts_result *result)
{
    rts_ctx *ctx = out->ctx;
    const rts_plan *plan = result->plan;
    rts_strings sourced = rts_sourced_members(ctx, plan);
    rts_put(out, "# Merge this into pixi.toml.\n[pypi-dependencies]\n");
    for (size_t i = 0; i < plan->members.n; i++) {
        const rts_wheel *wheel = plan->members.at[i]->wheel;
        if (!rts_strings_has(&sourced, wheel->name))
            rts_putf(out, "%s = { url = %s }\n", wheel->name, rts_toml(ctx, wheel->url));
        else
            rts_putf(out, "%s = { version = \"==%s\", index = %s }\n", wheel->name, wheel->version->text,
                     rts_toml(ctx, plan->index_url));
    }
    for (size_t i = 0; i < plan->env.n; i++)
        rts_putf(out, "%s%s = %s\n", i ? "" : "\n[activation.env]\n", plan->env.at[i].name,
                 rts_toml(ctx, plan->env.at[i].value));
}
