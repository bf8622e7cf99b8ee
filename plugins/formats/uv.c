/* The settings of a uv project. */
#include "plugins/formats/formats.h"
#include "plugins/formats/pyproject.h"

/* The entries of override-dependencies, as TOML strings. */
static rts_strings overrides_of(rts_ctx *ctx, const rts_plan *plan, bool has_index)
{
    const rts_package_infos *packages = rts_packages(ctx);
    rts_strings lines = {0};
    for (size_t i = 0; i < plan->members.n; i++)
        if (plan->members.at[i]->replaces)
            RTS_PUSH(ctx, lines, rts_project_url_line(ctx, plan->members.at[i]->wheel));
    /* From an index, uv reads one wheel's metadata for all systems, and Linux's asks for triton without a marker. */
    for (size_t i = 0; has_index && plan->python.os == RTS_OS_WINDOWS && i < packages->n; i++) {
        const char *name = packages->at[i]->provides;
        if (packages->at[i]->role == RTS_ROLE_TRITON && name && !rts_plan_member(plan, name))
            rts_strings_add(ctx, &lines, rts_fmt(ctx, "\"%s; sys_platform == 'linux'\"", name));
    }
    return lines;
}

void rts_render_uv(rts_buf *out, const rts_result *result)
{
    rts_ctx *ctx = out->ctx;
    const rts_plan *plan = result->plan;
    const char *name = rts_source_name(ctx, plan);
    rts_strings sourced = rts_sourced_members(ctx, plan), overrides = overrides_of(ctx, plan, sourced.n);
    rts_put_project_table(out, plan, &sourced);
    /* One version has other metadata on each OS, which breaks a lock for all of them. */
    rts_putf(out, "\n[tool.uv]\nenvironments = [\"sys_platform == '%s'\"]\n",
             plan->python.os == RTS_OS_WINDOWS ? "win32" : "linux");
    if (overrides.n)
        rts_putf(out, "override-dependencies = [%s]\n", rts_join(ctx, &overrides, ", "));
    if (!sourced.n)
        return;
    rts_putf(out, "\n[[tool.uv.index]]\nname = \"%s\"\nurl = %s\nexplicit = true\n\n[tool.uv.sources]\n", name,
             rts_toml(ctx, plan->index_url));
    for (size_t i = 0; i < sourced.n; i++)
        rts_putf(out, "%s = { index = \"%s\" }\n", sourced.at[i], name);
}
