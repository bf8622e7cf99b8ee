/* Writes the [project] table that holds a set. */
#include "plugins/formats/pyproject.h"
#include "core/base/sha256.h"
#include "plugins/formats/formats.h"

rts_strings rts_sourced_members(rts_ctx *ctx, const rts_plan *plan)
{
    rts_strings names = {0};
    for (size_t i = 0; !plan->find_links && i < plan->members.n; i++)
        if (!plan->members.at[i]->index_url)
            RTS_PUSH(ctx, names, plan->members.at[i]->wheel->name);
    return names;
}

const char *rts_source_name(rts_ctx *ctx, const rts_plan *plan)
{
    return rts_fmt(ctx, "%s-%.8s", rts_backend_name(plan->backend ? plan->backend : RTS_BACKEND_ROCM),
                   rts_sha256_of(ctx, rts_s(plan->index_url)));
}

const char *rts_project_url_line(rts_ctx *ctx, const rts_wheel *wheel)
{
    return rts_toml(ctx, rts_fmt(ctx, "%s @ %s", wheel->name, wheel->url));
}

/* A project file has no place for variables. The Python plugins repeat the lines that start with "# Before". */
static void put_settings(rts_buf *out, const rts_plan *plan, const rts_facts *variables, const char *when)
{
    for (size_t i = 0; i < variables->n; i++) {
        const char *line = rts_setting_line(out->ctx, plan->python.os, &variables->at[i]);
        rts_putf(out, "# %s: %s\n", when, rts_replace(out->ctx, line, "\n", "\n# "));
    }
}

void rts_put_project_table(rts_buf *out, const rts_plan *plan, const rts_strings *sourced)
{
    rts_ctx *ctx = out->ctx;
    rts_putf(out, "# Merge this into pyproject.toml. It is for %s, Python %s, on %s.\n",
             plan->backend > RTS_BACKEND_ROCM ? rts_backend_title(plan->backend) : rts_join(ctx, &plan->targets, ", "),
             rts_python_name(ctx, &plan->python), rts_os_title(plan->python.os));
    put_settings(out, plan, &plan->install_env, "Before installing");
    put_settings(out, plan, &plan->env, rts_settings_heading(ctx, plan));
    rts_put(out, "[project]\ndependencies = [\n");
    for (size_t i = 0; i < plan->members.n; i++) {
        const rts_wheel *wheel = plan->members.at[i]->wheel;
        rts_putf(out, "    %s,\n",
                 rts_strings_has(sourced, wheel->name) ? rts_toml(ctx, rts_wheel_pin(ctx, wheel))
                                                       : rts_project_url_line(ctx, wheel));
    }
    rts_put(out, "]\n");
}
