/* The dependencies in a project's pyproject.toml. */
#ifndef RTS_PYPROJECT_FILE_H
#define RTS_PYPROJECT_FILE_H

#include "core/base/json.h"
#include "core/model/installed.h"

/* Ends the object in `request`, and gives it to plugins/uv/pyproject.py. `python`, which may be NULL, runs that. NULL
 * sets `error`. */
const rts_json *rts_pyproject_ask(rts_ctx *ctx, const rts_interpreter *python, rts_json_writer *request,
                                  const char **error);
/* Begins such a request, on a file or a project's folder. */
rts_json_writer rts_pyproject_request(rts_ctx *ctx, const char *verb, const char *path);
/* Whether the argument of -r holds a project's metadata rather than a list of requirements. */
bool rts_is_project_file(const char *path);

typedef struct {
    rts_strings lines;
    const char *python;       /* its requires-python, or NULL */
    bool only_uv_knows;       /* the list is dynamic, or has sources of uv's */
    const char *error, *hint; /* why there is no list, or NULL */
} rts_project_lines;

/* The main dependencies of such a file. */
rts_project_lines rts_project_lines_of(rts_ctx *ctx, const char *path, const rts_interpreter *python);

#endif
