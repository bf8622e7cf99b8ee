/* The table of commands. The web page has only those that need no installer and no probe. */
#include "api/commands/commands.h"
#include "api/commands/inspect.h"

static const rts_command_entry commands[] = {
    {"select", RTS_SELECT, RTS_TAKES_REQUIREMENTS, rts_run_select},
    {"doctor", RTS_DOCTOR, RTS_TAKES_WORDS, rts_run_doctor},
    {"explain", RTS_EXPLAIN, RTS_TAKES_TEXT, rts_run_explain},
#ifndef RTS_WEB
    {"detect", RTS_DETECT, RTS_TAKES_NOTHING, rts_run_detect},
    {"list", RTS_LIST_SETS, RTS_TAKES_NOTHING, rts_run_list},
    {"install", RTS_INSTALL, RTS_TAKES_REQUIREMENTS, rts_run_install},
    {"download", RTS_DOWNLOAD, RTS_TAKES_FOLDER_AND_REQUIREMENTS, rts_run_download},
    {"report", RTS_REPORT, RTS_TAKES_NOTHING, rts_run_report},
    {"inspect", RTS_INSPECT, RTS_TAKES_WORDS, rts_run_inspect},
    {"pip", RTS_INSTALL, RTS_TAKES_INSTALLER_ARGUMENTS, rts_run_pip},
    {"pip3", RTS_INSTALL, RTS_TAKES_INSTALLER_ARGUMENTS, rts_run_pip3},
    {"python", RTS_INSTALL, RTS_TAKES_INSTALLER_ARGUMENTS, rts_run_python},
    {"uv", RTS_INSTALL, RTS_TAKES_INSTALLER_ARGUMENTS, rts_run_uv},
    {"uvx", RTS_INSTALL, RTS_TAKES_INSTALLER_ARGUMENTS, rts_run_uvx},
    {"shim", RTS_INSTALL, RTS_TAKES_INSTALLER_ARGUMENTS, rts_run_shim},
    {"run", RTS_INSTALL, RTS_TAKES_INSTALLER_ARGUMENTS, rts_run_command},
    {"undo", RTS_INSTALL, RTS_TAKES_NOTHING, rts_run_undo},
    {"clean", RTS_INSTALL, RTS_TAKES_NOTHING, rts_run_clean},
#endif
};

const rts_command_entry *rts_command_named(const char *name)
{
    for (size_t i = 0; i < RTS_COUNT(commands); i++)
        if (rts_eq(commands[i].name, name))
            return &commands[i];
    return NULL;
}
