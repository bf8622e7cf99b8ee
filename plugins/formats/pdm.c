/* The settings of a PDM project. Without both filters, an impostor on the default index wins. */
#include "plugins/formats/formats.h"
#include "plugins/formats/pyproject.h"

void rts_render_pdm(rts_buf *out, const rts_result *result)
{
    rts_ctx *ctx = out->ctx;
    const rts_plan *plan = result->plan;
    rts_strings sourced = rts_sourced_members(ctx, plan);
    rts_put_project_table(out, plan, &sourced);
    if (!sourced.n)
        return;
    rts_putf(out, "\n[[tool.pdm.source]]\nname = \"%s\"\nurl = %s\ninclude_packages = [\n", rts_source_name(ctx, plan),
             rts_toml(ctx, plan->index_url));
    for (size_t i = 0; i < sourced.n; i++)
        rts_putf(out, "    %s,\n", rts_toml(ctx, sourced.at[i]));
    rts_put(out, "]\nexclude_packages = [\"*\"]\n");
}
