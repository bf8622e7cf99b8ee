/* uv's commands other than `pip install`. Each becomes a sync, or a `uv pip install` that the pipeline carries out or
 * only decides. A handler gets the user's arguments less the subcommand, and returns false to have them run as typed;
 * with true, the status says how it went. */
#ifndef RTS_UV_COMMANDS_H
#define RTS_UV_COMMANDS_H

#include "api/commands/front.h"
#include "plugins/uv/uv.h"

/* The options that `uv pip install` shares with the others. */
#define RTS_UV_PLACE_OPTIONS                                                                                           \
    "directory config-file no-config offline no-cache cache-dir native-tls system-certs tls-ca-store "                 \
    "allow-insecure-host "
#define RTS_UV_PYTHON_OPTIONS                                                                                          \
    RTS_UV_PLACE_OPTIONS "project managed-python no-managed-python python-preference no-python-downloads "
#define RTS_UV_RESOLVER_OPTIONS                                                                                        \
    RTS_UV_PLACE_OPTIONS                                                                                               \
    "index default-index index-url extra-index-url find-links no-index index-strategy keyring-provider "               \
    "resolution prerelease pre prerelease-package exclude-newer exclude-newer-package no-sources config-settings "     \
    "config-settings-package no-build-isolation no-build-isolation-package no-build link-mode compile-bytecode "       \
    "refresh refresh-package upgrade upgrade-package reinstall reinstall-package constraint build-constraint "         \
    "overrides excludes torch-backend quiet verbose color no-progress "

bool rts_serve_sync(rts_job *job, const rts_arguments *arguments);
bool rts_serve_run(rts_job *job, const rts_arguments *arguments);
bool rts_serve_tool_run(rts_job *job, const rts_arguments *arguments);
bool rts_serve_add(rts_job *job, const rts_arguments *arguments);
bool rts_serve_remove(rts_job *job, const rts_arguments *arguments);
bool rts_serve_version(rts_job *job, const rts_arguments *arguments);
bool rts_serve_tool_install(rts_job *job, const rts_arguments *arguments);
bool rts_serve_pip_sync(rts_job *job, const rts_arguments *arguments);
bool rts_serve_pip_compile(rts_job *job, const rts_arguments *arguments);

/* uv_sync.c. Does what `uv sync OPTIONS` would, with the set. False if plain uv can do it. With `may_skip`, it says
 * nothing and decides nothing when all is as the last sync left it. `prefix` receives the environment. */
bool rts_job_sync(rts_job *job, const rts_arguments *options, bool may_skip, const char **prefix);

/* strays.c: removes those of job->strays that the set does not need, and saves job->earlier_files for `undo`. */
bool rts_job_finish_sync(rts_job *job, const rts_decision *decision, rts_transaction *transaction);

/* uv_files.c */
rts_arguments rts_without_pytorch_indexes(rts_ctx *ctx, const rts_arguments *arguments);

/* uv_commands.c */

/* Whether the command came through the guard's `uv`, and not through `run`'s. */
bool rts_is_from_guard(const rts_job *job);
/* Whether this machine gets a set, and the command did not come from the guard. */
bool rts_is_served(rts_job *job);
/* Whether a flag is typed, or its variable is on. */
bool rts_has_flag(rts_ctx *ctx, const rts_arguments *arguments, const char *name, const char *variable);
/* Makes `request` the job's, with an installer that has not been opened. */
void rts_job_use_request(rts_job *job, rts_install_request *request);
/* Makes the job's request `uv pip install ARGUMENTS`. */
bool rts_job_restate(rts_job *job, const rts_arguments *arguments);
/* Decides that request for the job's Python, as if nothing were installed. A plan has every URL. */
bool rts_job_choose_for(rts_job *job, const rts_arguments *arguments, rts_decision *decision);
/* Gives the job the Python at `place`. */
bool rts_job_take_python(rts_job *job, const char *place);
/* Gives it the one that `uv python find WORDS` names, which uv may have to fetch. False if there is none. */
bool rts_job_find_uv_python(rts_job *job, const rts_arguments *arguments, const char *words, const char *request);
/* uv with `words`, and then the arguments. */
rts_process rts_job_uv(rts_job *job, const char *words, const rts_arguments *arguments);
/* What such a child prints, trimmed; NULL if it fails. */
const char *rts_job_uv_says(rts_job *job, rts_process *child);
/* Runs it as the user's command, whose status becomes ours. */
bool rts_job_uv_run(rts_job *job, rts_process *child);
/* Adds what `uvx` or `uv tool install` installs for `word`, such as "ruff@0.5", and its --with options. */
void rts_add_tool_requirements(rts_ctx *ctx, const rts_arguments *arguments, const char *word, rts_arguments *install);
/* A key for all that decides what a command with these arguments installs here. */
const char *rts_job_key(rts_job *job, const rts_arguments *arguments);

/* What a file or a project must say for uv to install a decision by itself. */
typedef struct {
    rts_facts members;      /* names, and URLs without a login; a substitute that any index has gets none */
    rts_strings overridden; /* the requirements that must not reach uv: on what is left out, replaced or relaxed */
} rts_uv_lines;

rts_uv_lines rts_uv_lines_of(rts_job *job, const rts_decision *decision);
/* The marker of the job's platform and Python, or of all others. */
const char *rts_platform_marker(const rts_job *job, bool is_here);

/* The files that `paths` name, with their texts; NULL for one that is missing. Writing that removes the file. */
rts_facts rts_files_read(rts_ctx *ctx, const rts_facts *paths);
bool rts_files_write(rts_ctx *ctx, const rts_facts *files);

#endif
