/* What the rest of the program needs of uv, beside the installer interface. */
#ifndef RTS_UV_H
#define RTS_UV_H

#include "plugins/installer.h"

#define RTS_OLDEST_UV "0.9.8"
#define RTS_MAX_LOCK ((size_t)RTS_MAX_INPUT * 16) /* bytes of a uv.lock */

/* uv beside the environment's Python or on PATH, or NULL. `python` may be NULL. A guard's `uv` is passed over. */
const char *rts_find_uv(rts_ctx *ctx, const rts_interpreter *python);
/* Whether the file is the `uv` of a guard or of `run`, which leads to us. */
bool rts_is_uv_shim(rts_ctx *ctx, const char *path);
/* Writes such a file, which starts `program`. With `relative`, a path from the shim's folder, it names that instead
 * where it can. Returns 0 or an errno value. */
int rts_write_uv_shim(rts_ctx *ctx, const char *path, const char *program, const char *relative);
/* The folder that uv works in for these arguments, or NULL for ours. */
const char *rts_uv_working_folder(rts_ctx *ctx, const rts_arguments *arguments);
/* The absolute form of a path among them. */
const char *rts_uv_path(rts_ctx *ctx, const rts_arguments *arguments, const char *path);
/* The folder of the nearest pyproject.toml that they lead to, or NULL. */
const char *rts_uv_project_folder(rts_ctx *ctx, const rts_arguments *arguments);
/* The file of that name in an absolute `folder`, or in the nearest one above it; or NULL. */
const char *rts_find_above(rts_ctx *ctx, const char *folder, const char *name);
/* uv with no words yet. */
rts_process rts_uv_process(const rts_installer *installer);

/* Private to this folder. */

/* The names that uv must be told to hide, less `except`: it takes no globs. */
rts_strings rts_uv_hidden_names(rts_installer *installer, const rts_destination *destination,
                                const rts_strings *except);
/* Adds `--option=FILE` with these lines. The files of the user's variable, which an option would displace, stay. */
bool rts_uv_add_file(rts_installer *installer, rts_process *child, const char *option, const rts_strings *lines);
bool rts_uv_hide(rts_installer *installer, rts_process *child, const rts_strings *names);
/* Appends the user's words after the subcommand, less the `withheld` options. NULL `destination` keeps them as typed.
 */
bool rts_uv_add_words(rts_installer *installer, const rts_destination *destination, const char *withheld,
                      rts_process *child);
/* uv with the user's subcommand, for the target Python. */
rts_process rts_uv_command(const rts_installer *installer, const char *withheld);
/* Where there is no interpreter, tells uv which Python and system to resolve for. */
void rts_uv_name_target(const rts_installer *installer, const rts_destination *destination, rts_process *child);
rts_survey *rts_uv_survey(rts_installer *installer, const rts_terms *terms);

/* What uv printed with its resolver's log on. */
typedef struct {
    rts_survey survey;    /* its needs are on all packages, and of all releases that uv tried */
    rts_strings selected; /* the packages whose requirements it has listed */
    bool has_resolved, has_log;
} rts_uv_log;

rts_uv_log rts_uv_log_read(rts_ctx *ctx, const rts_process *finished);

#endif
