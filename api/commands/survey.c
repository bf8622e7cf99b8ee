/* Surveys a request whose source packages cannot run their builds yet, and says what those need of the set. */
#include "api/commands/pipeline.h"
#include "environment/build_tools.h"
#include "plugins/sources/build_hook.h"

/* A stopped package is hidden, so that the limits of the others are known before a set is fetched. */
static const rts_terms *without_stopped(rts_ctx *ctx, const rts_installer *installer, const rts_terms *terms)
{
    rts_terms *hiding = RTS_NEW(ctx, rts_terms);
    rts_destination *destination = RTS_NEW(ctx, rts_destination);
    *hiding = *terms;
    *destination = *terms->destination;
    hiding->destination = destination;
    RTS_LIST_COPY(ctx, destination->present, destination->present);
    for (size_t i = 0; i < installer->sources.n; i++)
        if (installer->sources.at[i]->is_stopped && installer->sources.at[i]->name)
            rts_strings_add(ctx, &destination->present, installer->sources.at[i]->name);
    return destination->present.n > terms->destination->present.n ? hiding : terms;
}

static rts_survey *survey_around_builds(rts_job *job, const rts_terms *terms)
{
    rts_installer *installer = &job->installer;
    for (;;) {
        rts_survey *survey = job->request->kind->survey(installer, without_stopped(job->ctx, installer, terms));
        rts_source_packages noted = rts_build_hook_collect(installer, terms->destination);
        bool was_stopped = false, can_hide_more = false;
        for (size_t i = 0; survey && survey->status && i < noted.n; i++) {
            rts_source_package *each = noted.at[i];
            was_stopped |= !each->is_ready;
            can_hide_more |= !each->is_ready && !each->is_stopped && each->name;
            each->is_stopped = !each->is_ready;
        }
        /* A folder or a URL that the user gives without a name cannot be hidden, so nothing is known yet. */
        if (!can_hide_more)
            return was_stopped ? RTS_NEW(job->ctx, rts_survey) : survey;
    }
}

rts_survey *rts_job_survey(rts_job *job, const rts_terms *terms)
{
    rts_installer *installer = &job->installer;
    if (!installer->build_hook && !rts_build_hook_write(installer, terms->destination, &(rts_ready_builds){0}, NULL))
        return NULL;
    rts_survey *survey = survey_around_builds(job, terms);
    for (size_t i = 0; survey && !survey->status && i < installer->sources.n; i++) {
        rts_source_package *each = installer->sources.at[i];
        const rts_chosen_release *release = each->name ? rts_survey_release(survey, each->name) : NULL;
        if (each->name && !each->is_stopped && (!release || release->is_installed))
            continue;
        survey->is_partial |= each->is_stopped;
        RTS_PUSH(job->ctx, survey->builds, each);
        rts_source_add_needs(job->ctx, each, terms->destination, job->request->ignores_installed ? NULL : job->machine,
                             &survey->needs);
    }
    return survey;
}

/* A release that cannot compile is refused. A wheel installs, and a checkout may be a fork with the cure. */
static bool check_not_broken(rts_job *job, const rts_source_package *source, bool must_be_built)
{
    rts_ctx *ctx = job->ctx;
    const char *reason = rts_json_str(source->record, "broken"), *hint = rts_json_str(source->record, "hint"),
               *title = rts_source_title(ctx, source);
    if (reason && must_be_built && source->is_published && !ctx->options.relax)
        return rts_fail(ctx, RTS_EXIT_NO_SET, "needs-cuda", rts_fmt(ctx, "%s\n--relax tries it all the same", hint),
                        "%s cannot work on this GPU: %s; nothing was changed", title, reason);
    if (reason && job->result->command == RTS_INSTALL && !rts_job_is_dry_run(job))
        rts_log(ctx, "%s is not expected to work on this GPU", title);
    if (reason)
        rts_finding_add(ctx, RTS_WARNING, "needs-cuda", hint, "%s is installed as asked, but %s", title, reason);
    return true;
}

bool rts_job_check_builds(rts_job *job, const rts_decision *decision)
{
    rts_ctx *ctx = job->ctx;
    const rts_survey *survey = decision->survey;
    const rts_destination *destination = decision->terms->destination;
    if (survey->is_partial && job->result->command == RTS_DOWNLOAD)
        return rts_fail(ctx, RTS_EXIT_INSTALL, "build-needs-torch",
                        "build its wheel on a machine that has the set, and name that file instead",
                        "%s tells what it requires only when it is built with torch, so that cannot be downloaded",
                        rts_source_title(ctx, survey->builds.at[0]));
    for (size_t i = 0; i < survey->releases.n; i++) {
        const rts_chosen_release *each = &survey->releases.at[i];
        rts_source_package wheel = {.name = each->wheel->name, .version = each->wheel->version};
        wheel.record = each->is_installed || each->is_source || each->is_direct
                           ? NULL
                           : rts_source_record(ctx, &wheel, destination);
        check_not_broken(job, &wheel, false);
    }
    bool has_sdk = destination->backend != RTS_BACKEND_ROCM ||
                   (decision->plan && rts_plan_member(decision->plan, rts_sdk_package(ctx, RTS_SDK_META)));
    for (size_t i = 0; i < survey->builds.n; i++)
        if (!survey->builds.at[i]->is_ready &&
            (!check_not_broken(job, survey->builds.at[i], true) ||
             (!rts_job_is_dry_run(job) && !rts_check_build_tools(ctx, job->machine, survey->builds.at[i], has_sdk))))
            return false;
    return true;
}
