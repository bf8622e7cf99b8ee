/* What the rest of the program needs of pip, beside the installer interface. */
#ifndef RTS_PIP_H
#define RTS_PIP_H

#include "plugins/installer.h"
#include "plugins/pip/pip_config.h"

/* Set for a pip that we started, whose guard must not hand the command back to us. */
#define RTS_SESSION_VARIABLE "ROCM_TORCH_SELECT_SESSION"

/* The files of a Python package that loads `handler`, a script's text, when pip or one of `watched` is imported. Each
 * fact has a file's name and its text. */
rts_facts rts_hook_files(rts_ctx *ctx, const char *handler, const rts_strings *watched);
/* Writes those as the package `name` into `folder`, with a sitecustomize.py that starts it. 0 or an errno value. */
int rts_hook_write(rts_ctx *ctx, const char *folder, const char *name, const rts_facts *files);
/* "PYTHONPATH=..." with `folder` first. */
const char *rts_python_path_with(rts_ctx *ctx, const char *folder);

/* Installs one wheel file, and nothing else, with whatever pip this Python can run. `pip` is a folder that holds one,
 * or NULL for the environment's own or that of ensurepip. */
bool rts_pip_install_file(rts_installer *installer, const char *pip, const char *url);
/* The wheel of pip that ensurepip would install, or NULL. */
const char *rts_bundled_pip(rts_ctx *ctx, const rts_interpreter *python);

/* Private to this folder. */

/* pip with its own words still to come. `hook` is the package to load into it, or NULL. */
rts_process rts_pip_process(const rts_installer *installer, const char *hook, bool as_typed);
/* Appends the user's words. */
bool rts_pip_add_words(rts_installer *installer, bool drops_indexes, rts_process *child);
/* Writes the hook for one run of pip, and returns its package's folder. With a set `run`, it asks nothing. */
const char *rts_pip_session_folder(rts_installer *installer, const rts_set_run *run);
bool rts_pip_session_ask(rts_installer *installer);
rts_survey *rts_pip_session_survey(rts_installer *installer, const rts_terms *terms);
bool rts_pip_session_run(rts_installer *installer, const rts_terms *terms);
void rts_pip_session_end(rts_installer *installer);
/* For a pip from which nothing can be hidden: a survey by its --report, and a run with the set as constraints. */
rts_survey *rts_pip_report_survey(rts_installer *installer, const rts_terms *terms);
bool rts_pip_run_plainly(rts_installer *installer, const rts_terms *terms);

#endif
