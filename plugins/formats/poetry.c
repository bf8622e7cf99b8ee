/* The settings of a Poetry project. A "supplemental" source would lose to an impostor. */
#include "plugins/formats/formats.h"
#include "plugins/formats/pyproject.h"

void rts_render_poetry(rts_buf *out, const rts_result *result)
{
    rts_ctx *ctx = out->ctx;
    const rts_plan *plan = result->plan;
    const char *name = rts_source_name(ctx, plan);
    /* From an index, Poetry reads the Linux wheel's metadata even for Windows, and it has no overrides. */
    rts_strings sourced = plan->python.os == RTS_OS_WINDOWS ? (rts_strings){0} : rts_sourced_members(ctx, plan);
    rts_put_project_table(out, plan, &sourced);
    if (!sourced.n)
        return;
    rts_putf(
        out,
        "\n[[tool.poetry.source]]\nname = \"%s\"\nurl = %s\npriority = \"explicit\"\n\n[tool.poetry.dependencies]\n",
        name, rts_toml(ctx, plan->index_url));
    for (size_t i = 0; i < sourced.n; i++)
        rts_putf(out, "%s = { source = \"%s\" }\n", sourced.at[i], name);
}
