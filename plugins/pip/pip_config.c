/* Reads pip's settings, in the order of "Configuration" in pip's manual. */
#include "plugins/pip/pip_config.h"
#include "core/base/limits.h"
#include "core/os/os.h"
#include "plugins/pip/ini.h"

const char *rts_pip_config_path(rts_ctx *ctx, const char *prefix)
{
    return rts_path(ctx, prefix, RTS_ON_WINDOWS ? "pip.ini" : "pip.conf");
}

static void add_file(rts_ctx *ctx, rts_strings *files, const char *base, const char *folder)
{
    if (base)
        RTS_PUSH(ctx, *files, rts_pip_config_path(ctx, folder ? rts_path(ctx, base, folder) : base));
}

/* The weakest first. */
static rts_strings config_files(rts_ctx *ctx, const char *prefix)
{
    rts_strings files = {0};
    const char *named = rts_env(ctx, "PIP_CONFIG_FILE"), *home = rts_home_folder(ctx);
    if (rts_eq(named, RTS_ON_WINDOWS ? "nul" : "/dev/null"))
        return files;
    if (RTS_ON_WINDOWS) {
        add_file(ctx, &files, rts_env(ctx, "ALLUSERSPROFILE"), "pip");
    } else {
        const char *list = rts_env(ctx, "XDG_CONFIG_DIRS");
        rts_strings folders = rts_split(ctx, list ? list : "/etc/xdg", ":");
        for (size_t i = 0; i < folders.n; i++)
            add_file(ctx, &files, folders.at[i], "pip");
        add_file(ctx, &files, "/etc", NULL);
    }
    if (!named || !rts_exists(ctx, named)) {
        const char *own = rts_env(ctx, RTS_ON_WINDOWS ? "APPDATA" : "XDG_CONFIG_HOME");
        add_file(ctx, &files, home, RTS_ON_WINDOWS ? "pip" : ".pip");
        add_file(ctx, &files, own ? own : home, own ? "pip" : ".config/pip");
    }
    add_file(ctx, &files, prefix, NULL);
    if (named)
        RTS_PUSH(ctx, files, named);
    return files;
}

/* configparser gives every section of a file the keys of its [DEFAULT]. */
static void add_section(rts_ctx *ctx, rts_pip_config *values, const rts_ini *ini, const char *section, const char *file)
{
    const char *const sources[] = {"DEFAULT", section};
    for (size_t i = 0; rts_ini_find(ini, section, NULL) && i < RTS_COUNT(sources); i++)
        for (const rts_ini_entry *entry = ini->at; entry < ini->at + ini->n; entry++)
            if (entry->key && rts_eq(entry->section, sources[i]))
                RTS_PUSH(ctx, *values, (rts_fact){.name = entry->key, .value = entry->value, .evidence = file});
}

/* An empty value sets nothing, but cancels those of weaker files in the same section. */
static void append_section(rts_ctx *ctx, rts_pip_config *config, const rts_pip_config *section)
{
    rts_map last_empty = {0};
    for (size_t i = 0; i < section->n; i++)
        if (!*section->at[i].value)
            rts_map_put(ctx, &last_empty, rts_s(section->at[i].name), &section->at[i]);
    for (size_t i = 0; i < section->n; i++) {
        const rts_fact *empty = rts_map_get(&last_empty, rts_s(section->at[i].name));
        if (!empty || empty < &section->at[i])
            RTS_PUSH(ctx, *config, section->at[i]);
    }
}

rts_pip_config rts_pip_config_read(rts_ctx *ctx, const rts_interpreter *python)
{
    const char *venv = rts_env(ctx, "VIRTUAL_ENV");
    rts_strings files = config_files(ctx, python ? python->prefix : venv ? venv : rts_env(ctx, "CONDA_PREFIX"));
    rts_pip_config config = {0}, global = {0}, install = {0};
    for (size_t i = 0; i < files.n; i++) {
        rts_str text;
        rts_ini ini = rts_read_file(ctx, files.at[i], RTS_MAX_INPUT, &text) ? (rts_ini){0} : rts_ini_parse(ctx, text);
        add_section(ctx, &global, &ini, "global", files.at[i]);
        add_section(ctx, &install, &ini, "install", files.at[i]);
    }
    /* The [install] of any file outranks the [global] of every file. */
    append_section(ctx, &config, &global);
    append_section(ctx, &config, &install);
    rts_strings variables = rts_os_environment(ctx);
    for (size_t i = 0; i < variables.n; i++) {
        rts_str rest = rts_s(variables.at[i]), name = rts_str_cut(&rest, '=');
        if (rest.n && (RTS_ON_WINDOWS ? rts_str_ieat(&name, "PIP_") : rts_str_eat(&name, "PIP_")))
            RTS_PUSH(
                ctx, config,
                (rts_fact){.name = rts_replace(ctx, rts_dup_lower(ctx, name), "_", "-"), .value = rts_dup(ctx, rest)});
    }
    return config;
}

const char *rts_pip_setting(rts_ctx *ctx, const rts_pip_config *config, const char *name)
{
    const char *value = NULL, *home = rts_home_folder(ctx);
    for (size_t i = 0; i < config->n; i++)
        if (rts_eq(config->at[i].name, name))
            value = config->at[i].value;
    /* pip expands "~" in the settings that are paths, such as cert. */
    return home && (rts_starts(value, "~/") || rts_starts(value, "~\\")) ? rts_path(ctx, home, value + 2) : value;
}

rts_strings rts_pip_setting_list(rts_ctx *ctx, const rts_pip_config *config, const char *name)
{
    return rts_split(ctx, rts_pip_setting(ctx, config, name), " \t\n");
}

bool rts_pip_setting_is_on(rts_ctx *ctx, const rts_pip_config *config, const char *name)
{
    const char *value = rts_pip_setting(ctx, config, name);
    return value && rts_word_in_list(rts_s(value), "y yes t true on 1");
}
