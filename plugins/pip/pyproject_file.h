/* The dependencies in a project's pyproject.toml. */
#ifndef RTS_PYPROJECT_FILE_H
#define RTS_PYPROJECT_FILE_H

#include "core/base/json.h"
#include "core/model/installed.h"

typedef struct {
    const char *text;
    const rts_requirement *requirement;
    const char *url; /* the file that an earlier command made its source, or NULL */
} rts_project_dependency;

typedef RTS_LIST(rts_project_dependency) rts_project_dependencies;

typedef struct {
    const char *kind, *name; /* "main", or "extra" or "group" with a name */
    bool is_target;
    rts_project_dependencies lines;
} rts_project_list;

typedef struct {
    RTS_LIST(rts_project_list) lists; /* the main one first */
    const rts_json *sources;          /* by name, as describe_source() of read_pyproject.py gives them */
    rts_strings overrides;
    const char *python; /* its requires-python, or NULL */
    bool is_dynamic;    /* only a build of the project can tell its dependencies */
    const char *error;  /* why the file could not be read, or NULL */
} rts_project_file;

/* `python`, which may be NULL, parses the TOML. `target`, which may be NULL, has the last arguments of
 * read_pyproject.py. */
rts_project_file rts_project_file_parse(rts_ctx *ctx, const char *path, const rts_interpreter *python,
                                        const rts_strings *target);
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
