/* Gets a project's dependencies. pip could give them only by building the project, which many applications do not
 * allow, so a plain list is read with Python's own TOML parser. */
#include "plugins/pip/pyproject_file.h"
#include "core/base/json.h"
#include "core/base/text.h"
#include "core/os/os.h"
#include "plugins/pip/pip.h"

extern const char rts_pyproject_py[];

enum { TIME_LIMIT = 30000 };

static bool is_pyproject(const char *path) { return rts_str_iis(rts_str_last(rts_s(path), "/\\"), "pyproject.toml"); }

bool rts_is_project_file(const char *path)
{
    return is_pyproject(path) || rts_word_in_list(rts_str_last(rts_s(path), "/\\"), "setup.py setup.cfg");
}

rts_json_writer rts_pyproject_request(rts_ctx *ctx, const char *verb, const char *path)
{
    rts_json_writer request = {.out.ctx = ctx};
    rts_json_open(&request, NULL, '{');
    rts_json_put_str(&request, "do", verb);
    rts_json_put_str(&request, "path", path);
    return request;
}

const rts_json *rts_pyproject_ask(rts_ctx *ctx, const rts_interpreter *python, rts_json_writer *request,
                                  const char **error)
{
    const char *program = python ? python->executable : rts_which(ctx, RTS_ON_WINDOWS ? "python" : "python3"),
               *folder = program ? rts_temp_folder(ctx) : NULL;
    *error = program ? "no temporary file could be written" : "no Python was found to read it";
    if (!folder)
        return NULL;
    const char *words[] = {program, rts_path(ctx, folder, "pyproject.py"), rts_path(ctx, folder, "request.json")};
    rts_process child = {{words, RTS_COUNT(words), 0}, .time_limit = TIME_LIMIT, .output_mode = RTS_CAPTURE_BOTH};
    /* Before Python 3.11, the parser is pip's. */
    const char *pip = python && !python->has_pip ? rts_bundled_pip(ctx, python) : NULL;
    if (pip)
        RTS_PUSH(ctx, child.environment, rts_python_path_with(ctx, pip));
    rts_json_close(request, '}');
    bool has_run = !rts_write_file(ctx, words[1], rts_s(rts_pyproject_py)) &&
                   !rts_write_file(ctx, words[2], rts_buf_str(&request->out)) && !rts_run(ctx, &child);
    rts_remove_tree(ctx, folder);
    if (!has_run)
        return NULL;
    rts_str last = rts_str_last(rts_str_trim(rts_s(child.output)), "\n");
    const rts_json *answer = rts_succeeded(&child) ? rts_json_parse(ctx, last, &(rts_json_outcome){0}) : NULL;
    *error = answer ? NULL : rts_text_quote(ctx, last);
    return answer;
}

rts_project_lines rts_project_lines_of(rts_ctx *ctx, const char *path, const rts_interpreter *python)
{
    rts_project_lines project = {0};
    rts_json_writer request = rts_pyproject_request(ctx, "main-list", path);
    const rts_json *answer = is_pyproject(path) ? rts_pyproject_ask(ctx, python, &request, &project.error) : NULL;
    bool is_dynamic = !is_pyproject(path) || rts_json_true(answer, "dynamic");
    project.lines = rts_json_strings(ctx, answer, "lines");
    project.python = rts_json_str(answer, "python");
    project.only_uv_knows = is_dynamic || rts_json_true(answer, "has_sources") ||
                            (project.error && strstr(project.error, "No module named"));
    for (size_t i = 0; i < project.lines.n; i++)
        if (!rts_requirement_parse(ctx, rts_s(project.lines.at[i])))
            project.error =
                rts_fmt(ctx, "this is not a requirement: %s", rts_text_quote(ctx, rts_s(project.lines.at[i])));
    if (is_dynamic && !project.error) {
        project.error = "it has no plain list of dependencies, and pip learns them only by building the project";
        project.hint = "install the project itself, with -e and its folder, or pass --installer uv";
    }
    return project;
}
