/* Does without the hook, through pip's supported options alone. That is slower: pip resolves twice, and the first time
 * with the default index's torch. https://pip.pypa.io/en/stable/reference/installation-report/ */
#include "core/base/json.h"
#include "core/base/limits.h"
#include "core/os/os.h"
#include "plugins/pip/pip.h"

static bool run(rts_installer *installer, const rts_terms *terms, const rts_strings *pins, rts_process *child)
{
    rts_ctx *ctx = installer->ctx;
    rts_strings lines;
    RTS_LIST_COPY(ctx, lines, terms->constraints);
    for (size_t i = 0; i < pins->n; i++)
        RTS_PUSH(ctx, lines, pins->at[i]);
    const char *file = rts_installer_write(installer, "constraints", &lines);
    RTS_PUSH(ctx, child->arguments, rts_fmt(ctx, "--constraint=%s", file ? file : ""));
    return file && rts_installer_start(installer, child) && rts_installer_finish(installer, child);
}

static rts_wheel *wheel_of(rts_ctx *ctx, const rts_json *item)
{
    const rts_json *fields = rts_json_get(item, "metadata");
    rts_wheel *wheel = rts_wheel_new(ctx, rts_name_normalise(ctx, rts_s(rts_json_str(fields, "name"))),
                                     rts_version_parse(ctx, rts_s(rts_json_str(fields, "version"))));
    rts_contents *contents = RTS_NEW(ctx, rts_contents);
    contents->metadata = RTS_NEW(ctx, rts_metadata);
    RTS_JSON_EACH (line, rts_json_get(fields, "requires_dist"))
        rts_metadata_require(ctx, contents->metadata, rts_json_text(line));
    wheel->contents = contents;
    wheel->url = rts_json_str(rts_json_get(item, "download_info"), "url");
    return wheel;
}

rts_survey *rts_pip_report_survey(rts_installer *installer, const rts_terms *terms)
{
    rts_ctx *ctx = installer->ctx;
    rts_survey *survey = RTS_NEW(ctx, rts_survey);
    if (terms->set) {
        *survey = (rts_survey){1, true, .message = ""};
        return survey;
    }
    rts_finding_add(ctx, RTS_WARNING, "limits-unchecked", "upgrade rocm-torch-select, or use uv",
                    "this pip cannot be kept from seeing the GPU packages, so the set is held by plain constraints");
    rts_process child = rts_pip_process(installer, NULL, true);
    if (!rts_pip_add_words(installer, true, &child))
        return NULL;
    const char *path = rts_path(ctx, installer->folder, "report.json");
    rts_process_add_words(ctx, &child, "--dry-run --ignore-installed --report");
    RTS_PUSH(ctx, child.arguments, path);
    if (!run(installer, terms, &(rts_strings){0}, &child))
        return NULL;
    *survey = (rts_survey){child.status, strstr(child.output, "ResolutionImpossible"), .message = child.output};
    rts_str bytes = rts_s("");
    rts_read_file(ctx, path, RTS_MAX_PAGE, &bytes);
    rts_wheels wheels = {0};
    RTS_JSON_EACH (item, rts_json_get(rts_json_parse(ctx, bytes, &(rts_json_outcome){0}), "install")) {
        rts_wheel *wheel = wheel_of(ctx, item);
        bool is_named = rts_json_true(item, "requested");
        RTS_PUSH(ctx, wheels, wheel);
        if (!rts_is_hidden(ctx, terms->destination, wheel->name))
            rts_survey_add(
                ctx, survey,
                (rts_chosen_release){wheel, .is_named = is_named, .is_direct = rts_json_true(item, "is_direct")});
        else if (is_named)
            RTS_PUSH(ctx, survey->needs, (rts_demand){.requirement = rts_requirement_parse(ctx, rts_s(wheel->name))});
    }
    rts_needs lines = rts_application_demands(ctx, &installer->request->application, &terms->destination->python);
    rts_add_needs_of(ctx, terms->destination, &wheels, &lines, &survey->needs);
    return survey;
}

bool rts_pip_run_plainly(rts_installer *installer, const rts_terms *terms)
{
    rts_process child = rts_pip_process(installer, NULL, true);
    rts_installer_show(installer, &child);
    bool finished = rts_pip_add_words(installer, terms, &child) &&
                    (terms ? run(installer, terms, &installer->pins, &child)
                           : rts_installer_start(installer, &child) && rts_installer_finish(installer, &child));
    installer->status = child.status;
    installer->output = child.output_mode == RTS_CAPTURE_BOTH ? child.output : "";
    return finished;
}
