/* Nothing hides a package from uv's build environments, but constraints reach them. */
#include "plugins/uv/builds.h"
#include "core/os/os.h"
#include "plugins/pip/pip.h"
#include "plugins/sources/build_hook.h"
#include "plugins/uv/stub_wheel.h"
#include "plugins/uv/uv.h"

/* A build that declares torch gets a stub of the installed one, or before there is one, fails to resolve. */
bool rts_uv_hook_builds(rts_installer *installer, rts_process *child)
{
    rts_ctx *ctx = installer->ctx;
    rts_strings lines = {0};
    if (!installer->build_hook)
        return true;
    for (size_t i = 0; i < installer->lent.n; i++) {
        const rts_wheel *each = installer->lent.at[i];
        const char *stub = rts_stub_wheel_write(ctx, installer->folder, each->name, each->version->text);
        if (!stub)
            return false;
        RTS_PUSH(ctx, lines, rts_fmt(ctx, "%s @ %s", each->name, rts_url_of_path(ctx, stub)));
    }
    if (!rts_wheels_get(&installer->lent, rts_default_root(ctx)))
        RTS_PUSH(ctx, lines, rts_fmt(ctx, "%s<0", rts_default_root(ctx)));
    RTS_PUSH(ctx, child->environment, rts_python_path_with(ctx, installer->build_hook));
    return rts_uv_add_file(installer, child, "build-constraint", &lines);
}

bool rts_uv_look_again(rts_installer *installer, const rts_process *failed)
{
    rts_ctx *ctx = installer->ctx;
    if (!installer->build_hook || !strstr(failed->output, rts_fmt(ctx, "%s<0", rts_default_root(ctx))))
        return true;
    rts_process child = *failed;
    RTS_LIST_COPY(ctx, child.environment, failed->environment);
    RTS_PUSH(ctx, child.environment, "UV_NO_BUILD_ISOLATION=1");
    RTS_PUSH(ctx, child.environment, RTS_ONLY_LOOK);
    return rts_installer_start(installer, &child) && rts_installer_finish(installer, &child);
}

static bool look_at(rts_installer *installer, const rts_destination *destination, const char *line)
{
    rts_ctx *ctx = installer->ctx;
    rts_set_run run = {.destination = destination, .without_isolation = true, .purpose = RTS_TO_LOOK};
    rts_str rest = rts_s(line);
    rts_facts_set(ctx, &run.lines, rts_dup(ctx, rts_name_take(&rest)), line, NULL);
    RTS_PUSH(ctx, run.environment, RTS_ONLY_LOOK);
    return rts_uv.install_set(installer, &run);
}

bool rts_uv_look_at_sources(rts_installer *installer, const rts_destination *destination, const rts_survey *survey)
{
    rts_ctx *ctx = installer->ctx;
    if (!installer->python || !installer->build_hook)
        return true;
    for (size_t i = 0; i < survey->releases.n; i++) {
        const rts_chosen_release *each = &survey->releases.at[i];
        const char *line = !each->is_source || each->is_installed ? NULL
                           : each->is_direct ? rts_fmt(ctx, "%s @ %s", each->wheel->name, each->wheel->url)
                                             : rts_wheel_pin(ctx, each->wheel);
        if (!line || rts_strings_has(&installer->looked_at, line))
            continue;
        RTS_PUSH(ctx, installer->looked_at, line);
        if (!look_at(installer, destination, line))
            return false;
    }
    return true;
}

bool rts_uv_forget_builds(rts_installer *installer, const rts_strings *names)
{
    rts_ctx *ctx = installer->ctx;
    rts_process child = rts_uv_process(installer);
    rts_strings options = rts_installer_options(installer, "directory project config-file no-config cache-dir");
    rts_process_add_words(ctx, &child, rts_fmt(ctx, "cache clean --force %s", rts_join(ctx, names, " ")));
    for (size_t i = 0; i < options.n; i++)
        RTS_PUSH(ctx, child.arguments, options.at[i]);
    return rts_installer_setting_is_on(installer, "no-cache-dir") ||
           (rts_installer_start(installer, &child) && rts_installer_finish(installer, &child) &&
            (rts_succeeded(&child) ||
             rts_installer_fail(installer, "could not drop its builds for another set", child.output)));
}
