/* Gets a project's dependencies. pip could give them only by building the project, which many applications do not
 * allow, so a plain list is read with Python's own TOML parser. */
#include "plugins/pip/pyproject_file.h"
#include "core/base/json.h"
#include "core/base/text.h"
#include "core/os/os.h"
#include "core/os/process.h"

extern const char rts_read_pyproject_py[];

enum { TIME_LIMIT = 30000 };

static bool is_pyproject(const char *path) { return rts_str_iis(rts_str_last(rts_s(path), "/\\"), "pyproject.toml"); }

bool rts_is_project_file(const char *path)
{
    return is_pyproject(path) || rts_word_in_list(rts_str_last(rts_s(path), "/\\"), "setup.py setup.cfg");
}

static void read_list(rts_ctx *ctx, const rts_json *record, rts_project_file *file)
{
    rts_project_list list = {
        rts_json_str(record, "kind"), rts_json_str(record, "name"), rts_json_true(record, "is_target"), {0}};
    RTS_JSON_EACH (item, rts_json_get(record, "lines")) {
        const char *text = rts_json_str(item, "line");
        const rts_requirement *requirement = rts_requirement_parse(ctx, rts_s(text));
        if (requirement)
            RTS_PUSH(ctx, list.lines, (rts_project_dependency){text, requirement, rts_json_str(item, "url")});
        else
            file->error = rts_fmt(ctx, "this is not a requirement: %s", rts_text_quote(ctx, rts_s(text)));
    }
    RTS_PUSH(ctx, file->lists, list);
}

rts_project_file rts_project_file_parse(rts_ctx *ctx, const char *path, const rts_interpreter *python,
                                        const rts_strings *target)
{
    const char *program = python ? python->executable : rts_which(ctx, RTS_ON_WINDOWS ? "python" : "python3");
    const char *words[] = {program, "-c", rts_read_pyproject_py, path};
    rts_process child = {{words, RTS_COUNT(words), 0}, .time_limit = TIME_LIMIT, .output_mode = RTS_CAPTURE_BOTH};
    for (size_t i = 0; target && i < target->n; i++)
        RTS_PUSH(ctx, child.arguments, target->at[i]);
    if (!program || rts_run(ctx, &child))
        return (rts_project_file){.error = "no Python was found to read it"};
    rts_json_outcome outcome;
    rts_str last = rts_str_last(rts_str_trim(rts_s(child.output)), "\n");
    const rts_json *answer = rts_succeeded(&child) ? rts_json_parse(ctx, last, &outcome) : NULL;
    rts_project_file found = {.sources = rts_json_get(answer, "sources"),
                              .overrides = rts_json_strings(ctx, answer, "overrides"),
                              .python = rts_json_str(answer, "python"),
                              .is_dynamic = rts_json_true(answer, "dynamic"),
                              .error = answer ? NULL : rts_text_quote(ctx, last)};
    RTS_JSON_EACH (list, rts_json_get(answer, "lists"))
        read_list(ctx, list, &found);
    return found;
}

rts_project_lines rts_project_lines_of(rts_ctx *ctx, const char *path, const rts_interpreter *python)
{
    rts_project_file found =
        is_pyproject(path) ? rts_project_file_parse(ctx, path, python, NULL) : (rts_project_file){.is_dynamic = true};
    rts_project_lines project = {.error = found.error,
                                 .python = found.python,
                                 .only_uv_knows =
                                     found.is_dynamic || (found.error && strstr(found.error, "No module named"))};
    for (size_t i = 0; found.lists.n && i < found.lists.at[0].lines.n; i++) {
        const rts_project_dependency *each = &found.lists.at[0].lines.at[i];
        project.only_uv_knows |= rts_json_true(rts_json_get(found.sources, each->requirement->name), "is_given");
        RTS_PUSH(ctx, project.lines, each->text);
    }
    if (found.is_dynamic && !found.error) {
        project.error = "it has no plain list of dependencies, and pip learns them only by building the project";
        project.hint = "install the project itself, with -e and its folder, or pass --installer uv";
    }
    return project;
}
