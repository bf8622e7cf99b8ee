/* Asks the installer for the application's releases, and finds the newest of them for which a set exists. */
#include "api/commands/pipeline.h"
#include "core/model/package.h"
#include "resolver/decide/conflict.h"

enum { MOST_SURVEYS = 6 }; /* of one trial */

static bool has_line_for(const rts_needs *lines, const rts_demand *demand)
{
    for (size_t i = 0; i < lines->n; i++)
        if (lines->at[i].kind == demand->kind && rts_eq(lines->at[i].requirement->name, demand->requirement->name))
            return true;
    return false;
}

/* A launcher's next `pip install` must not fail on a limit that --relax has set aside. */
static bool was_set_aside(const rts_job *job, const rts_survey *survey, const rts_demand *demand)
{
    const rts_chosen_release *parent = demand->parent_version ? rts_survey_release(survey, demand->parent) : NULL;
    const rts_installed_package *present = rts_machine_package(job->machine, demand->requirement->name);
    return job->is_guarded && parent && parent->is_installed && present &&
           !rts_allows_public(&demand->requirement->spec, present->wheel->version);
}

static rts_needs needs_with(const rts_job *job, const rts_question *question, const rts_survey *survey)
{
    rts_ctx *ctx = job->ctx;
    rts_needs needs;
    rts_strings leaving = {0};
    RTS_LIST_COPY(ctx, needs, question->needs);
    for (size_t i = 0; i < survey->needs.n; i++) {
        const rts_demand *each = &survey->needs.at[i];
        /* We have read most of the user's lines ourselves, and know where they stand. */
        bool is_known =
            !each->parent_version && !job->request->application.has_unread && has_line_for(&question->needs, each);
        if (!is_known && !was_set_aside(job, survey, each))
            RTS_PUSH(ctx, needs, *each);
    }
    for (size_t i = 0; i < survey->releases.n; i++)
        RTS_PUSH(ctx, leaving, survey->releases.at[i].wheel->name);
    if (job->machine->interpreter && !job->request->ignores_installed &&
        (survey->needs.n || !job->in_front || job->ctx->options.packages))
        rts_add_installed_limits(ctx, job->machine, &leaving, &needs);
    return needs;
}

/* Some torch applications bring a second framework deep down, and hardly use it. That must not stop them on Windows. */
static bool leave_other_stacks_to_installer(rts_job *job, const rts_question *question, rts_trial *trial)
{
    rts_ctx *ctx = job->ctx;
    const rts_query *own = rts_question_query(question);
    rts_question without = trial->question;
    rts_needs others = {0};
    RTS_LIST_CLEAR(without.needs);
    for (size_t i = 0; i < trial->question.needs.n; i++) {
        const rts_demand *each = &trial->question.needs.at[i];
        const rts_requirement *wanted = rts_treatment_at(ctx, question->destination, each->requirement).wanted;
        const char *stack = wanted ? rts_package_named(ctx, wanted->name)->stack : NULL;
        bool is_other = stack && each->kind == RTS_WANTED && !rts_eq(stack, rts_default_root(ctx)) &&
                        !rts_strings_has(&own->stacks, stack);
        rts_needs *list = is_other ? &others : &without.needs;
        RTS_PUSH(ctx, *list, *each);
    }
    if (!others.n || !rts_choose(&without, true).plan)
        return false;
    rts_destination *destination = RTS_NEW(ctx, rts_destination);
    *destination = *trial->question.destination;
    RTS_LIST_COPY(ctx, destination->visible, destination->visible);
    for (size_t i = 0; i < others.n; i++)
        rts_strings_add(ctx, &destination->visible, others.at[i].requirement->name);
    trial->question.destination = destination;
    return true;
}

/* Plain onnxruntime would overwrite the files of a GPU build that comes with it. */
static bool hide_plain_builds(rts_ctx *ctx, rts_trial *trial)
{
    for (size_t i = 0; i < trial->survey->releases.n; i++) {
        const char *name = trial->survey->releases.at[i].wheel->name, *plain = rts_package_named(ctx, name)->provides;
        if (!plain || rts_eq(plain, name) || !rts_survey_release(trial->survey, plain))
            continue;
        rts_destination *destination = RTS_NEW(ctx, rts_destination);
        *destination = *trial->question.destination;
        RTS_LIST_COPY(ctx, destination->present, destination->present);
        RTS_PUSH(ctx, destination->present, plain);
        trial->question.destination = destination;
        return true;
    }
    return false;
}

/* The set's own requirements, such as that on sympy, must hold for the application's releases too. */
static bool add_constraints_of_set(rts_ctx *ctx, const rts_trial *trial, rts_terms *terms)
{
    rts_requirements all = trial->choice.plan ? rts_plan_requirements(ctx, trial->choice.plan) : (rts_requirements){0};
    bool clashes = false;
    for (size_t i = 0; i < all.n; i++) {
        const rts_chosen_release *release = rts_survey_release(trial->survey, all.at[i]->name);
        clashes |=
            release && release->wheel->version && !rts_specifier_allows(&all.at[i]->spec, release->wheel->version);
    }
    for (size_t i = 0; clashes && i < all.n; i++)
        if (all.at[i]->spec.n && !rts_is_hidden(ctx, terms->destination, all.at[i]->name))
            rts_strings_add(ctx, &terms->constraints,
                            rts_fmt(ctx, "%s%s", all.at[i]->name, rts_specifier_text(ctx, &all.at[i]->spec)));
    return clashes;
}

static void add_pins(rts_ctx *ctx, const rts_survey *survey, bool only_named, rts_strings *pins)
{
    for (size_t i = 0; i < survey->releases.n; i++) {
        const rts_chosen_release *each = &survey->releases.at[i];
        if (each->wheel->version && !each->is_direct && (each->is_named || !only_named))
            RTS_PUSH(ctx, *pins, rts_wheel_pin(ctx, each->wheel));
    }
}

static rts_terms *terms_for(rts_ctx *ctx, const rts_terms *terms, const rts_destination *destination)
{
    rts_terms *next = RTS_NEW(ctx, rts_terms);
    *next = *terms;
    RTS_LIST_COPY(ctx, next->constraints, terms->constraints);
    next->destination = destination;
    return next;
}

/* The installer takes a companion that the set lacks for any other hidden package, so it is told what needs one. */
static bool rule_out_releases(rts_ctx *ctx, const rts_trial *trial, rts_terms *terms)
{
    size_t before = terms->constraints.n;
    for (size_t i = 0; terms->set && i < trial->survey->needs.n; i++) {
        const rts_demand *each = &trial->survey->needs.at[i];
        if (each->parent_version && rts_is_in_every_set(ctx, each->requirement->name) &&
            !rts_plan_member(terms->set, each->requirement->name))
            rts_strings_add(ctx, &terms->constraints, rts_fmt(ctx, "%s!=%s", each->parent, each->parent_version->text));
    }
    return terms->constraints.n > before;
}

/* A project's lock outranks the packages that an inexact sync leaves behind, such as those of another extra. */
static void put_lock_first(rts_ctx *ctx, rts_trial *trial)
{
    rts_question question = trial->question;
    rts_needs left_behind = {0};
    RTS_LIST_CLEAR(question.needs);
    for (size_t i = 0; i < trial->question.needs.n; i++) {
        rts_needs *list = trial->question.needs.at[i].kind == RTS_INSTALLED_LIMIT ? &left_behind : &question.needs;
        RTS_PUSH(ctx, *list, trial->question.needs.at[i]);
    }
    rts_choice choice = left_behind.n ? rts_choose(&question, true) : (rts_choice){0};
    if (!choice.plan)
        return;
    rts_warn_of_broken_limits(ctx, &left_behind, &choice);
    trial->question = question;
    trial->choice = choice;
}

bool rts_job_try(rts_job *job, const rts_question *question, const rts_terms *terms, rts_trial *trial)
{
    rts_ctx *ctx = job->ctx;
    const rts_terms *free_terms = terms; /* without the set's own requirements */
    *trial = (rts_trial){.question = *question};
    for (unsigned round = 0; round < MOST_SURVEYS; round++) {
        if (!(trial->survey = rts_job_survey(job, trial->terms = terms)))
            return false;
        if (trial->survey->status) {
            if (!trial->before_clash || !leave_other_stacks_to_installer(job, question, trial))
                return true;
            trial->before_clash = NULL;
            terms = free_terms = terms_for(ctx, free_terms, trial->question.destination);
            continue;
        }
        trial->question.needs = needs_with(job, question, trial->survey);
        trial->choice = rts_choose(&trial->question, true);
        if (!rts_trial_is_solved(trial) && !trial->choice.outage && job->request->kind != &rts_pip &&
            job->request->kind != &rts_uv)
            put_lock_first(ctx, trial);
        rts_terms *next = terms_for(ctx, terms, terms->destination);
        if (!hide_plain_builds(ctx, trial) &&
            (rts_trial_is_solved(trial)
                 ? !add_constraints_of_set(ctx, trial, next)
                 : trial->choice.outage ||
                       !(rule_out_releases(ctx, trial, next) || leave_other_stacks_to_installer(job, question, trial))))
            return !rts_cancelled(ctx);
        if (next->constraints.n > terms->constraints.n && !trial->before_clash) {
            trial->before_clash = trial->survey;
            /* Otherwise the installer would settle the clash with a release of the application from years ago. */
            if (!terms->set)
                add_pins(ctx, trial->survey, true, &next->constraints);
        }
        next->destination = trial->question.destination;
        terms = next;
    }
    trial->choice.plan = NULL;
    return true;
}

/* Positive if `a` is the better release to take in the place of `newest`. Nobody asked for a pre-release. */
static int compare_releases(const rts_chosen_release *newest, const rts_chosen_release *a, const rts_chosen_release *b)
{
    const rts_version *wanted = newest->wheel->version;
    const rts_version *first = a && a->wheel->version ? a->wheel->version : wanted,
                      *second = b && b->wheel->version ? b->wheel->version : wanted;
    if (!wanted)
        return 0;
    int order = rts_version_is_pre(wanted) ? 0 : (int)rts_version_is_pre(second) - (int)rts_version_is_pre(first);
    return order ? order : rts_version_compare(first, second);
}

/* The named applications count first, and then the nearest dependencies. */
static int compare_surveys(const rts_survey *newest, const rts_survey *a, const rts_survey *b)
{
    int order = 0;
    for (size_t i = 0; !order && i < newest->releases.n; i++) {
        const char *name = newest->releases.at[i].wheel->name;
        order = compare_releases(&newest->releases.at[i], rts_survey_release(a, name), rts_survey_release(b, name));
    }
    return order;
}

/* The needs that no older release can take away. */
static rts_needs lasting_needs(rts_ctx *ctx, const rts_trial *first, bool with_named)
{
    rts_needs needs = {0};
    for (size_t i = 0; i < first->question.needs.n; i++) {
        const rts_demand *each = &first->question.needs.at[i];
        const rts_chosen_release *parent =
            each->parent_version ? rts_survey_release(first->survey, each->parent) : NULL;
        if (!parent || parent->is_direct || (with_named && parent->is_named))
            RTS_PUSH(ctx, needs, *each);
    }
    return needs;
}

static bool is_required_by_set(rts_ctx *ctx, const rts_plan *plan, const char *name)
{
    rts_requirements all = plan ? rts_plan_requirements(ctx, plan) : (rts_requirements){0};
    while (all.n && !(rts_eq(all.at[all.n - 1]->name, name) && all.at[all.n - 1]->spec.n))
        all.n--;
    return all.n;
}

static void warn_of_older(rts_ctx *ctx, const rts_survey *first, const rts_trial *taken, const char *reason)
{
    for (size_t i = 0; i < first->releases.n; i++) {
        const rts_chosen_release *newest = &first->releases.at[i],
                                 *older = rts_survey_release(taken->survey, newest->wheel->name);
        if (compare_releases(newest, older, newest) >= 0 ||
            is_required_by_set(ctx, taken->choice.plan, newest->wheel->name))
            continue;
        const char *name = newest->wheel->name, *version = newest->wheel->version->text;
        rts_finding_add(
            ctx, RTS_WARNING,
            rts_version_is_pre(older->wheel->version) && !rts_version_is_pre(newest->wheel->version)
                ? "pre-release"
                : "older-application",
            newest->is_named
                ? rts_fmt(ctx, "another --channel may have a set for it; \"%s==%s\" with --relax takes it anyway", name,
                          version)
                : NULL,
            "%s %s is taken, because no set fits %s%s%s", name, older->wheel->version->text, version,
            reason ? "\n" : "", reason ? reason : "");
        reason = NULL;
    }
}

/* An old release that cannot be built is one to pass over. An index that cannot be read is not. */
static bool is_outage(const rts_survey *survey)
{
    return survey->status && !survey->is_impossible && !rts_str_ihas(rts_s(survey->message), "build") &&
           !rts_str_ihas(rts_s(survey->message), "metadata");
}

static bool fail_for_outage(rts_ctx *ctx, const char *outage)
{
    return rts_fail(ctx, RTS_EXIT_NETWORK, "index-unavailable", "run it again when the index can be read",
                    "could not read %s\nso it is not known whether a set fits the newest release", outage);
}

static const char *public_versions(rts_ctx *ctx, const rts_plan *set)
{
    rts_buf text = {.ctx = ctx};
    for (size_t i = 0; i < set->members.n; i++)
        rts_putf(&text, "%s ", rts_version_public(ctx, set->members.at[i]->wheel->version));
    return rts_buf_text(&text);
}

/* Tries each set. With `keep_named`, the named applications stay at their newest releases; otherwise an old release
 * without limits would win with the first set. */
static bool try_sets(rts_job *job, const rts_question *question, const rts_trial *first, const rts_plans *sets,
                     bool keep_named, rts_trial *best)
{
    rts_ctx *ctx = job->ctx;
    rts_needs lasting = lasting_needs(ctx, first, keep_named);
    rts_strings tried = {0};
    for (size_t i = 0; i < sets->n && !(best->survey && !compare_surveys(first->survey, best->survey, first->survey));
         i++) {
        /* A trial takes any set with that version of the root, and the installer sees only versions. */
        const char *versions = public_versions(ctx, sets->at[i]);
        if (rts_strings_has(&tried, versions) || !rts_set_meets(ctx, sets->at[i], &lasting))
            continue;
        RTS_PUSH(ctx, tried, versions);
        rts_question one = *question;
        rts_terms *terms = RTS_NEW(ctx, rts_terms);
        rts_trial trial;
        one.root_version = sets->at[i]->root->version;
        one.destination = first->question.destination;
        *terms = (rts_terms){one.destination, sets->at[i], .labelled = first->question.needs};
        if (keep_named)
            add_pins(ctx, first->survey, true, &terms->constraints);
        /* The installer need not search below the best release so far. */
        const rts_chosen_release *floor =
            best->survey && first->survey->releases.n
                ? rts_survey_release(best->survey, first->survey->releases.at[0].wheel->name)
                : NULL;
        if (floor && floor->wheel->version && !floor->is_direct && !rts_version_is_pre(floor->wheel->version))
            RTS_PUSH(ctx, terms->constraints,
                     rts_fmt(ctx, "%s>=%s", floor->wheel->name, rts_version_public(ctx, floor->wheel->version)));
        if (!rts_job_try(job, &one, terms, &trial))
            return false;
        if (is_outage(trial.survey))
            return rts_installer_fail(&job->installer, "could not resolve; nothing was changed", trial.survey->message);
        if (!trial.survey->status && trial.choice.outage && !job->net->offline)
            return fail_for_outage(ctx, trial.choice.outage);
        if (rts_trial_is_solved(&trial) &&
            (!best->survey || compare_surveys(first->survey, trial.survey, best->survey) > 0))
            *best = trial;
    }
    return true;
}

bool rts_job_try_older(rts_job *job, const rts_question *question, rts_trial *trial)
{
    rts_ctx *ctx = job->ctx;
    if (rts_trial_is_solved(trial) && trial->before_clash)
        warn_of_older(ctx, trial->before_clash, trial, NULL);
    if (rts_trial_is_solved(trial) || (trial->survey->status ? !trial->before_clash : trial->choice.outage != NULL))
        return true;
    rts_trial first = *trial, best = {0};
    first.survey = trial->before_clash ? trial->before_clash : trial->survey;
    rts_needs lasting = lasting_needs(ctx, &first, false);
    bool may_give_way = trial->before_clash;
    for (size_t i = 0; i < first.question.needs.n; i++) {
        const rts_demand *each = &first.question.needs.at[i];
        may_give_way |=
            each->parent_version && each->kind == RTS_WANTED && rts_is_in_every_set(ctx, each->requirement->name);
    }
    if (!may_give_way || (lasting.n == first.question.needs.n && !trial->before_clash))
        return true;
    const char *outage;
    rts_plans sets = rts_question_sets(question, &outage);
    if (outage && !job->net->offline)
        return fail_for_outage(ctx, outage);
    if (!job->is_guarded)
        rts_log(ctx, "no set fits the newest releases; looking for older ones");
    if (!try_sets(job, question, &first, &sets, true, &best) ||
        (!best.survey && !try_sets(job, question, &first, &sets, false, &best)))
        return false;
    if (!best.survey)
        return true;
    warn_of_older(ctx, first.survey, &best, rts_conflict_text(ctx, &sets, &first.question.needs));
    /* The user's command has no set to resolve against, so it is held to these releases. */
    rts_terms *terms = RTS_NEW(ctx, rts_terms);
    terms->destination = best.terms->destination;
    add_pins(ctx, best.survey, false, &terms->constraints);
    *trial = best;
    trial->terms = terms;
    return true;
}
