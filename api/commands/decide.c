/* Comes from a request to a decision, and says what that means for the application, or why there is none. */
#include "api/commands/backend.h"
#include "api/commands/pipeline.h"
#include "core/model/package.h"
#include "detector/python/python.h"
#include "resolver/decide/conflict.h"
#include "resolver/decide/installed_application.h"
#include "resolver/rules/followers.h"

static bool names_build_package(const rts_job *job, const char *option)
{
    rts_ctx *ctx = job->ctx;
    const rts_arguments *arguments = &job->request->arguments;
    for (size_t i = 0; i < arguments->n; i++) {
        const rts_requirement *named = rts_requirement_parse(ctx, rts_s(arguments->at[i].value));
        if (named && rts_is_build_package(ctx, named->name) &&
            (option ? rts_argument_is(&arguments->at[i], option) : !arguments->at[i].name))
            return true;
    }
    return false;
}

/* pip upgrades only what is named, and uv everything. A launcher or a plug-in says -U out of habit. */
static rts_intent intent_of(const rts_job *job)
{
    const rts_installer *installer = &job->installer;
    bool upgrades = rts_installer_setting_is_on(installer, "upgrade") &&
                    (names_build_package(job, NULL) ||
                     (job->in_front && rts_eq(rts_installer_setting(installer, "upgrade-strategy"), "eager")));
    if (job->is_guarded)
        return RTS_KEEP_ALWAYS;
    if (job->ctx->options.upgrade || (!job->is_hooked && (upgrades || names_build_package(job, "upgrade-package"))))
        return RTS_UPGRADE;
    return rts_job_reinstalls(job).n ? RTS_SAME_BUILD : RTS_KEEP_IF_IT_FITS;
}

/* Without asking an installer, which would make requests and rebuild a local project. */
static bool is_installed(const rts_job *job, rts_question *question)
{
    rts_ctx *ctx = job->ctx;
    const rts_application *application = &job->request->application;
    if (job->in_front || !question->environment || application->has_unread || ctx->options.installer_arguments.n ||
        ctx->options.upgrade)
        return false;
    rts_needs lines, needs;
    RTS_LIST_COPY(ctx, lines, question->needs);
    RTS_LIST_COPY(ctx, needs, question->needs);
    for (size_t i = 0; i < application->lines.n; i++) {
        const rts_requirement_line *line = &application->lines.at[i];
        if (line->requirement || line->is_constraint)
            continue;
        const rts_installed_package *project =
            line->folder ? rts_unchanged_project(ctx, job->machine, line->folder, line->is_editable) : NULL;
        if (!project)
            return false;
        RTS_PUSH(ctx, lines, (rts_demand){.requirement = rts_requirement_parse(ctx, rts_s(project->wheel->name))});
    }
    if (!rts_application_is_installed(ctx, job->machine, question->destination, &lines, &needs))
        return false;
    rts_question with_needs = *question;
    with_needs.needs = needs;
    rts_add_installed_limits(ctx, job->machine, &(rts_strings){0}, &with_needs.needs);
    /* If the set must change, older releases may have to be tried. */
    if (needs.n > question->needs.n && !rts_installed_set_fits(&with_needs))
        return false;
    question->needs = needs;
    return true;
}

/* With no installer to tell what the application needs, it gets the default packages. */
static bool do_without_survey(rts_job *job, rts_question *question, const char *reason)
{
    rts_ctx *ctx = job->ctx;
    const rts_application *application = &job->request->application;
    const char *hint = "run it online and in the environment itself, or install uv";
    bool by_name = question->keeps_companions && !application->has_files;
    if (application->has_unread)
        return rts_fail(ctx, RTS_EXIT_USAGE, "bad-input",
                        "save its requirements in a plain file here, and give that to -r",
                        "only an installer can read one of the files, which could limit torch unseen, but %s", reason);
    if (job->result->command != RTS_SELECT &&
        (by_name || job->result->command != RTS_DOWNLOAD || ctx->options.with_requirements))
        return rts_fail(ctx, RTS_EXIT_USAGE, "no-installer", hint, "cannot tell what %s needs: %s",
                        rts_application_title(ctx, application), reason);
    rts_finding_add(ctx, by_name ? RTS_WARNING : RTS_NOTE, "limits-unchecked", hint,
                    "only the application's own lines limit the set, not its dependencies: %s", reason);
    rts_query *query = rts_query_copy(ctx, question->options);
    rts_package_infos stack = rts_stack_packages(ctx, rts_default_root(ctx));
    for (size_t i = 0; !ctx->options.packages && i < stack.n; i++)
        if (stack.at[i]->is_default)
            rts_query_set_wanted(ctx, query, stack.at[i]->name, true);
    question->options = query;
    return true;
}

static bool fail_as_installer(rts_job *job, const rts_survey *survey)
{
    rts_ctx *ctx = job->ctx;
    const char *title = rts_application_title(ctx, &job->request->application), *message = survey->message;
    rts_installer_fail(&job->installer, rts_fmt(ctx, "could not resolve %s; nothing was changed", title), message);
    if (strstr(message, "does not satisfy Python") || strstr(message, "matching Python ABI tag") ||
        strstr(message, "requires a different Python")) {
        rts_finding *finding = ctx->findings.at[ctx->findings.n - 1];
        *finding = (rts_finding){
            "unsupported-python", RTS_ERROR,
            rts_fmt(ctx, "%s cannot be had on Python %s", title, rts_python_name(ctx, &job->machine->python)),
            "name another with --python; --venv DIR makes an environment with one that fits", finding->evidence};
        ctx->status = RTS_EXIT_NO_SET;
    }
    return false;
}

static bool refuse_under_guard(rts_job *job, const rts_trial *trial, const rts_plans *sets)
{
    rts_ctx *ctx = job->ctx;
    const char *reason = rts_conflict_text(ctx, sets, &trial->question.needs);
    return rts_fail(
        ctx, RTS_EXIT_NO_SET, "application-conflict",
        rts_fmt(ctx,
                "to move the set to one that fits, run: rocm-torch-select %spip install ...\n"
                "with --relax before that, the set stays if none fits",
                job->request->kind == &rts_uv ? "uv " : ""),
        "this command needs other GPU packages than the environment's, which are guarded; nothing was changed%s%s",
        reason ? "\n" : "", reason ? rts_replace(ctx, reason, "the sets have", "the set has") : "");
}

static void name_what_holds_set(rts_job *job, const rts_question *question)
{
    rts_ctx *ctx = job->ctx;
    rts_question bare = *question;
    bare.environment = NULL;
    const rts_query *asked = rts_question_query(&bare), *all = rts_question_query(question);
    rts_strings lines = {0};
    for (size_t i = 0; i < all->packages.n; i++) {
        const rts_query_package *each = &all->packages.at[i];
        const rts_installed_package *package = rts_machine_package(job->machine, each->name);
        if (each->wanted && package && !rts_query_wants(asked, each->name) && !rts_is_in_every_set(ctx, each->name))
            RTS_PUSH(ctx, lines, rts_fmt(ctx, "%s %s must move with it", each->name, package->wheel->version->text));
    }
    for (size_t i = 0; i < question->needs.n; i++)
        if (question->needs.at[i].kind == RTS_INSTALLED_LIMIT)
            RTS_PUSH(ctx, lines, rts_demand_text(ctx, &question->needs.at[i]));
    if (lines.n)
        rts_finding_add(ctx, RTS_NOTE, "application-conflict",
                        "uninstall what you no longer need, or use another environment",
                        "what is installed limits the set too:\n%s", rts_join(ctx, &lines, "\n"));
}

/* Selection knows best why it has no answer, unless the application's limits are to blame. */
static rts_plan *select_or_refuse(rts_job *job, const rts_trial *trial)
{
    rts_ctx *ctx = job->ctx;
    rts_attempt earlier = rts_attempt_begin(ctx);
    rts_plan *plan = rts_job_select(job, trial->choice.query);
    rts_attempt selection = rts_attempt_end(ctx, earlier);
    bool has_packages = false;
    for (size_t i = 0; i < trial->question.needs.n; i++)
        has_packages |= trial->question.needs.at[i].parent_version != NULL;
    const char *outage = NULL;
    rts_plans sets = selection.status == RTS_EXIT_NO_SET && trial->question.needs.n
                         ? rts_question_sets(&trial->question, &outage)
                         : (rts_plans){0};
    if (selection.status == RTS_EXIT_NO_SET && job->is_guarded)
        return refuse_under_guard(job, trial, &sets), NULL;
    rts_finding *conflict = rts_conflict_finding(&trial->question, &sets, has_packages ? RTS_ERROR : RTS_NOTE);
    if (!conflict || !has_packages)
        rts_attempt_adopt(ctx, &selection);
    if (conflict) {
        rts_findings_append(ctx, &ctx->findings, conflict);
        ctx->status = RTS_EXIT_NO_SET;
    } else if (selection.status == RTS_EXIT_NO_SET && trial->question.environment) {
        name_what_holds_set(job, &trial->question);
    }
    return plan;
}

static void report_treatment(rts_ctx *ctx, const rts_destination *destination, const rts_demand *demand,
                             rts_map *reported)
{
    const rts_requirement *each = demand->requirement;
    rts_treatment treatment = rts_treatment_at(ctx, destination, each);
    if (demand->kind != RTS_WANTED || rts_map_get(reported, rts_s(each->name)))
        return;
    if (each->url && treatment.wanted && !treatment.wanted->spec.n && rts_is_in_every_set(ctx, each->name))
        rts_finding_add(ctx, RTS_WARNING, "label-ignored", "limit the version with --torch",
                        "%s: the file that it names for %s is not used",
                        demand->parent ? demand->parent : "the application", each->name);
    if (treatment.finding || each->extras.n)
        rts_map_put(ctx, reported, rts_s(each->name), reported);
    if (treatment.finding && demand->parent_version)
        RTS_PUSH(ctx, treatment.finding->evidence, rts_demand_text(ctx, demand));
    if (treatment.finding)
        rts_findings_append(ctx, &ctx->findings, treatment.finding);
}

/* One finding for each package that is replaced, left out, or of no use on this GPU. */
static void report_treatments(rts_job *job, const rts_question *question, const rts_trial *trial)
{
    rts_ctx *ctx = job->ctx;
    const rts_destination *destination = trial->question.destination;
    rts_map reported = {0};
    for (size_t i = 0; i < trial->question.needs.n; i++)
        report_treatment(ctx, destination, &trial->question.needs.at[i], &reported);
    for (size_t i = 0; trial->survey && i < trial->survey->releases.n; i++) {
        const rts_chosen_release *each = &trial->survey->releases.at[i];
        rts_requirement *release = RTS_NEW(ctx, rts_requirement);
        *release = (rts_requirement){each->wheel->name, each->extras, .url = each->is_direct ? each->wheel->url : NULL};
        if (!each->is_installed)
            report_treatment(ctx, destination, &(rts_demand){.requirement = release}, &reported);
    }
    for (size_t i = question->destination->visible.n; i < destination->visible.n; i++)
        rts_finding_add(ctx, RTS_WARNING, "needs-cuda",
                        rts_fmt(ctx, "`rocm-torch-select select %s` says what is missing", destination->visible.at[i]),
                        "%s comes from the default index, and will not use this GPU: no build of it goes with the set",
                        destination->visible.at[i]);
}

/* As with the plain installer, the application's needs win over those of an installed package. */
static void warn_of_broken_packages(const rts_job *job, const rts_survey *survey)
{
    rts_ctx *ctx = job->ctx;
    for (size_t i = 0; i < job->machine->packages.n; i++) {
        rts_installed_package *package = job->machine->packages.at[i];
        const rts_metadata *metadata =
            rts_survey_release(survey, package->wheel->name) || rts_is_build_package(ctx, package->wheel->name)
                ? NULL
                : rts_package_metadata(ctx, package);
        for (size_t j = 0; metadata && j < metadata->requires.n; j++) {
            const rts_requirement *each = metadata->requires.at[j];
            const rts_chosen_release *release = rts_survey_release(survey, each->name);
            if (release && !release->is_installed && release->wheel->version &&
                !rts_specifier_allows(&each->spec, release->wheel->version) &&
                rts_requirement_applies(ctx, each, &job->machine->python, NULL))
                rts_finding_add(ctx, RTS_WARNING, "requirement-broken", "upgrade it too, or use another environment",
                                "%s %s is installed and requires %s%s, which gets %s", package->wheel->name,
                                package->wheel->version->text, each->name, rts_specifier_text(ctx, &each->spec),
                                release->wheel->version->text);
        }
    }
}

/* In front of an installer, its own warning is shown. */
static void warn_of_unknown_extras(const rts_job *job, const rts_survey *survey)
{
    for (rts_str rest = rts_s(survey->message), line; !job->in_front && rts_str_line(&rest, &line);)
        if (rts_str_has(line, " does not have an extra named ") && rts_str_seek(&line, "The package "))
            rts_finding_add(job->ctx, RTS_WARNING, "unknown-extra", "check its spelling", "%.*s", RTS_SHOW(line));
}

static rts_requirements missing_substitutes(const rts_job *job, const rts_trial *trial)
{
    rts_requirements missing = {0};
    const rts_query *query = trial->choice.query;
    for (size_t i = 0; !trial->choice.needs_set && i < query->packages.n; i++) {
        const rts_query_package *each = &query->packages.at[i];
        const rts_installed_package *present =
            trial->question.environment ? rts_machine_package(job->machine, each->name) : NULL;
        if (!each->wanted || (present && rts_specifier_allows(&each->limit, present->wheel->version)))
            continue;
        rts_requirement *requirement = RTS_NEW(job->ctx, rts_requirement);
        *requirement = (rts_requirement){each->name, each->extras, .spec = each->limit};
        RTS_PUSH(job->ctx, missing, requirement);
    }
    return missing;
}

static bool conclude(rts_job *job, const rts_question *question, rts_trial *trial, rts_decision *decision)
{
    rts_ctx *ctx = job->ctx;
    if (trial->choice.needs_set && !trial->choice.plan && ctx->options.relax &&
        (!trial->choice.outage || job->net->offline))
        trial->choice = rts_choose_nearest(&trial->question);
    rts_plan *plan = trial->choice.plan;
    if (plan && plan->installed) {
        rts_plan_add_settings(ctx, plan, rts_site_packages(ctx, job->machine->interpreter));
        rts_job_report_plan(job, plan);
    } else if (trial->choice.needs_set && !(plan = select_or_refuse(job, trial))) {
        return false;
    }
    const rts_source_packages *builds = trial->survey ? &trial->survey->builds : &(rts_source_packages){0};
    /* Selection ranks builds of torch. One that is wanted only for its SDK is left out again. */
    if (plan && !plan->installed && builds->n && !trial->choice.query->stacks.n && !ctx->options.packages)
        rts_plan_keep_sdk(ctx, plan);
    if (plan)
        rts_plan_add_built_settings(ctx, plan, job->machine, builds,
                                    job->machine->interpreter ? rts_site_packages(ctx, job->machine->interpreter)
                                                              : NULL);
    *decision = (rts_decision){
        plan,         missing_substitutes(job, trial), trial->survey,
        trial->terms, trial->question.needs,           .needs_us = plan || builds->n || trial->terms->constraints.n};
    decision->needs_us |= job->is_guarded && rts_installer_setting(&job->installer, "exact");
    for (size_t i = 0; i < decision->needs.n; i++)
        decision->needs_us |= decision->needs.at[i].kind == RTS_WANTED &&
                              rts_is_hidden(ctx, trial->question.destination, decision->needs.at[i].requirement->name);
    size_t before = ctx->findings.n;
    if (trial->survey && !rts_job_check_builds(job, decision))
        return false;
    report_treatments(job, question, trial);
    for (size_t i = before; i < ctx->findings.n; i++)
        RTS_PUSH(ctx, decision->notes, ctx->findings.at[i]);
    if (trial->survey)
        warn_of_unknown_extras(job, trial->survey);
    if (decision->needs_us && trial->survey && question->environment)
        warn_of_broken_packages(job, trial->survey);
    rts_attempt_adopt(ctx, &(rts_attempt){.findings = trial->choice.findings});
    rts_attempt_adopt(ctx, &(rts_attempt){.findings = job->request->application.findings});
    if (question->destination->has_own_root && !plan)
        rts_finding_add(ctx, RTS_NOTE, "no-set-needed", "to replace it with a set, name one with --torch or --channel",
                        "%s was built from source, and stays", rts_default_root(ctx));
    else if (!plan && !job->in_front)
        rts_finding_add(ctx, RTS_NOTE, "no-set-needed", "--packages adds GPU packages all the same",
                        "no GPU package is needed for %s", rts_application_title(ctx, &job->request->application));
    return true;
}

static bool decide_by_lines(rts_job *job, const rts_question *question, const rts_terms *terms, rts_decision *decision)
{
    rts_trial trial = {terms, .question = *question};
    if (question->environment)
        rts_add_installed_limits(job->ctx, job->machine, &(rts_strings){0}, &trial.question.needs);
    trial.choice = rts_choose(&trial.question, job->ctx->options.relax);
    return conclude(job, question, &trial, decision);
}

static bool decide(rts_job *job, void *data)
{
    rts_ctx *ctx = job->ctx;
    rts_decision *decision = data;
    const rts_install_request *request = job->request;
    rts_question *question = rts_job_question(job, job->result->command == RTS_INSTALL && !request->ignores_installed);
    if (!question)
        return false;
    question->intent = intent_of(job);
    rts_terms *terms = RTS_NEW(ctx, rts_terms);
    terms->destination = question->destination;
    bool surveys = !question->options->libtorch &&
                   (job->in_front || (rts_application_has_ordinary(ctx, &request->application, question->destination) &&
                                      !is_installed(job, question)));
    const char *obstacle = !surveys ? NULL
                           : request->offline && !request->find_links && job->result->command != RTS_INSTALL
                               ? "--offline is set"
                               : rts_job_installer_obstacle(job);
    if (obstacle && !do_without_survey(job, question, obstacle))
        return false;
    if (!surveys || obstacle)
        return decide_by_lines(job, question, terms, decision);
    rts_trial trial;
    if (!job->in_front && !job->installer.sources.n)
        rts_log(ctx, "asking %s what %s would bring", request->kind->name,
                rts_application_title(ctx, &request->application));
    if (!rts_job_try(job, question, terms, &trial) || !rts_job_try_older(job, question, &trial))
        return false;
    if (!trial.survey->status)
        return conclude(job, question, &trial, decision);
    /* A file may name packages that only its own project can get. Its lines still limit the set that is printed. */
    if (job->result->command == RTS_SELECT && trial.survey->is_impossible && !trial.before_clash &&
        !question->keeps_companions && !request->application.has_unread) {
        const char *reason = rts_fmt(ctx, "%s finds no solution for them", request->kind->name);
        return do_without_survey(job, question, reason) && decide_by_lines(job, question, terms, decision);
    }
    /* Before any set is involved, the user's command fails as it would have without us. */
    *decision = (rts_decision){.survey = trial.survey, .terms = trial.terms};
    return (job->in_front && !trial.before_clash) || fail_as_installer(job, trial.survey);
}

bool rts_job_decide(rts_job *job, rts_decision *decision)
{
    return rts_job_open_installer(job) && rts_job_try_backends(job, decide, decision);
}
