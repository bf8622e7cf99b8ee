/* pip's settings, as `pip install` would find them in its files and variables. No process is started. */
#ifndef RTS_PIP_CONFIG_H
#define RTS_PIP_CONFIG_H

#include "core/model/installed.h"

/* Every value that is set for `pip install`, the weakest first. A fact's evidence is its file; NULL for a variable. */
typedef rts_facts rts_pip_config;

/* With `python` NULL, those of the active environment, if there is one. */
rts_pip_config rts_pip_config_read(rts_ctx *ctx, const rts_interpreter *python);
/* `name` is spelled as in the files: "index-url". NULL if it is not set. */
const char *rts_pip_setting(rts_ctx *ctx, const rts_pip_config *config, const char *name);
rts_strings rts_pip_setting_list(rts_ctx *ctx, const rts_pip_config *config, const char *name);
bool rts_pip_setting_is_on(rts_ctx *ctx, const rts_pip_config *config, const char *name);
/* The environment's own file: pip.conf, or pip.ini on Windows. It need not exist. */
const char *rts_pip_config_path(rts_ctx *ctx, const char *prefix);

#endif
