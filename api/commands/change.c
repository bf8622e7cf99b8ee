/* Carries out a decision, whole or not at all. */
#include "api/commands/installed_code.h"
#include "api/commands/pipeline.h"
#include "api/commands/uv_commands.h"
#include "core/base/url.h"
#include "core/model/package.h"
#include "environment/guard.h"
#include "environment/members.h"
#include "resolver/download/store.h"

enum { TRIAL_TIME_LIMIT = 180000, MOST_ROUNDS = 10 /* of source packages that require others */ };

static bool check_not_the_systems(rts_job *job)
{
    const rts_interpreter *python = job->machine->interpreter;
    return !python->externally_managed || rts_installer_setting_is_on(&job->installer, "break-system-packages") ||
           rts_fail(job->ctx, RTS_EXIT_USAGE, "externally-managed", "pass --venv .venv, which makes an environment",
                    "%s belongs to the system's package manager, so nothing is installed into it", python->executable);
}

/* Its pins would be taken for the user's, and would keep the set from moving. */
static bool migrate_old_guard(rts_job *job)
{
    rts_ctx *ctx = job->ctx;
    rts_guard guard = {rts_old_guard_root(ctx, job->machine->interpreter), ""};
    rts_destination destination = {guard.root ? rts_label_backend(guard.root->version) : RTS_BACKEND_NONE,
                                   .python = job->machine->python};
    return !guard.root || ((ctx->options.no_guard || rts_guard_write(&job->environment, NULL, &destination, &guard)) &&
                           rts_old_guard_remove(ctx, job->machine->interpreter));
}

bool rts_job_lock(rts_job *job)
{
    job->environment.machine = job->machine;
    if (!rts_environment_lock(&job->environment))
        return false;
    rts_detect_packages(job->ctx, job->machine);
    return migrate_old_guard(job);
}

static bool check_settings(rts_job *job, const rts_plan *plan)
{
    static const struct {
        const char *names, *reason, *hint;
    } refused[] = {
        {"target prefix root", "installs outside the environment, where the set can be neither checked nor guarded",
         "install into a venv, or fill a folder with `rocm-torch-select download DIR APP`"},
        {"platform python-version python-platform implementation abi", "installs for another Python than the one here",
         "use `rocm-torch-select download DIR APP`, with its own --python and --platform"},
        {"exact", "would remove the set, which the installer does not see", "use `uv pip sync`, or drop it"},
    };
    rts_ctx *ctx = job->ctx;
    for (size_t i = 0; i < RTS_COUNT(refused); i++) {
        rts_strings names = rts_split(ctx, refused[i].names, " ");
        for (size_t j = 0; j < names.n; j++)
            if (rts_installer_setting(&job->installer, names.at[j]))
                return rts_fail(ctx, RTS_EXIT_USAGE, "bad-option", refused[i].hint, "the installer's --%s %s",
                                names.at[j], refused[i].reason);
    }
    if (!plan || plan->installed || plan->verified || rts_job_is_dry_run(job))
        return true;
    /* An old copy of the index names real files, but is no reason to give up a build that is there. */
    const rts_installed_package *root = rts_machine_package(job->machine, plan->root->name);
    bool replaces = root && rts_label_backend(root->wheel->version) == plan->backend &&
                    rts_version_compare(root->wheel->version, plan->root->version);
    return (plan->complete && !replaces) ||
           rts_fail(ctx, RTS_EXIT_NETWORK, "index-unavailable",
                    job->net->offline ? "drop --offline, or give --index-url a folder that `download` filled"
                                      : "run it again when the index can be read",
                    "the index has not confirmed the set of %s, so it is not installed",
                    rts_wheel_pin(ctx, plan->root));
}

static const char *without_secrets(rts_ctx *ctx, const char *url)
{
    return !url || strchr(url, '?') ? NULL : rts_url_is_remote(url) ? rts_url_without_login(ctx, url, NULL) : url;
}

/* With these options the guard asks for the same set again. */
static const char *options_of_set(const rts_job *job, const rts_plan *plan)
{
    rts_ctx *ctx = job->ctx;
    const rts_guard old = rts_guard_read(ctx, job->machine->interpreter);
    rts_options options = ctx->options;
    if (plan->installed && old.options && *old.options && !rts_version_compare(old.root->version, plan->root->version))
        return old.options;
    options.gpus = plan->backend == RTS_BACKEND_ROCM ? plan->targets : options.gpus;
    options.backend = plan->backend == RTS_BACKEND_ROCM ? NULL : rts_backend_name(plan->backend);
    options.index_url = plan->channel ? NULL
                                      : without_secrets(ctx, options.index_url ? options.index_url
                                                                               : job->request->application.rocm_index);
    options.mirror = without_secrets(ctx, options.mirror);
    options.allow_override |= rts_str_has(rts_s(old.options), "\tallow-override=");
    return rts_options_text(ctx, &options, "gpu backend channel index-url mirror allow-override catalog cert");
}

static bool update_guard(rts_job *job, const rts_decision *decision, rts_transaction *transaction)
{
    rts_ctx *ctx = job->ctx;
    const rts_plan *plan = decision->plan;
    if (job->environment.is_nested)
        return true;
    if (ctx->options.no_guard && rts_guard_remove(ctx, job->machine->interpreter, transaction))
        RTS_PUSH(ctx, job->result->actions, "The guard is lifted.");
    return ctx->options.no_guard || !plan ||
           rts_guard_write(&job->environment, transaction, decision->terms->destination,
                           &(rts_guard){plan->root, options_of_set(job, plan)});
}

/* The packages that the user's command will replace. One that writes the files of an installed one takes its place. */
static bool save_application(rts_job *job, const rts_survey *survey, rts_transaction *transaction)
{
    rts_ctx *ctx = job->ctx;
    rts_strings replaced = {0}, displaced = {0};
    for (size_t i = 0; i < survey->releases.n; i++) {
        const char *name = survey->releases.at[i].wheel->name, *provides = rts_package_named(ctx, name)->provides;
        if (survey->releases.at[i].is_installed && !survey->releases.at[i].is_direct)
            continue;
        RTS_PUSH(ctx, replaced, name);
        for (size_t j = 0; provides && !rts_is_build_package(ctx, name) && j < job->machine->packages.n; j++) {
            const char *other = job->machine->packages.at[j]->wheel->name;
            if (!rts_survey_release(survey, other) && rts_eq(rts_package_named(ctx, other)->provides, provides))
                RTS_PUSH(ctx, displaced, other);
        }
    }
    return rts_transaction_save(transaction, &replaced, &displaced);
}

static bool run_users_command(rts_job *job, const rts_decision *decision)
{
    rts_ctx *ctx = job->ctx;
    rts_installer *installer = &job->installer;
    installer->pins = (rts_strings){0};
    for (size_t i = 0; decision->plan && i < decision->plan->members.n; i++)
        RTS_PUSH(ctx, installer->pins, rts_wheel_pin(ctx, decision->plan->members.at[i]->wheel));
    if (!job->request->kind->run(installer, decision->terms))
        return false;
    if (installer->status && job->in_front)
        ctx->status = (rts_exit)installer->status;
    else if (installer->status)
        rts_installer_fail(installer, rts_fmt(ctx, "failed with status %d", installer->status), installer->output);
    return !installer->status;
}

/* An installer from which they could not be hidden brings the packages for CUDA after all. */
static bool remove_unwanted(rts_job *job, const rts_decision *decision, const rts_strings *before,
                            rts_transaction *transaction)
{
    rts_ctx *ctx = job->ctx;
    rts_strings unwanted = {0};
    for (size_t i = 0; decision->plan && i < job->machine->packages.n; i++) {
        const char *name = job->machine->packages.at[i]->wheel->name;
        if (!rts_strings_has(before, name) && !rts_plan_member(decision->plan, name) &&
            !rts_package_named(ctx, name)->provides && !rts_is_build_package(ctx, name) &&
            rts_treatment_at(ctx, decision->terms->destination, &(rts_requirement){.name = name}).kind ==
                RTS_TREAT_LEAVE_OUT)
            RTS_PUSH(ctx, unwanted, name);
    }
    if (unwanted.n && !rts_transaction_save(transaction, &(rts_strings){0}, &unwanted))
        return false;
    if (unwanted.n)
        rts_detect_packages(ctx, job->machine);
    return true;
}

static bool try_on_gpu(rts_job *job)
{
    rts_ctx *ctx = job->ctx;
    const char *printed;
    rts_findings tried =
        rts_run_smoke_tests(ctx, job->machine, ctx->options.timeout ? job->net->timeout : TRIAL_TIME_LIMIT, &printed);
    for (size_t i = 0; i < tried.n; i++) {
        rts_findings_append(ctx, &ctx->findings, tried.at[i]);
        if (tried.at[i]->severity == RTS_ERROR && !ctx->status)
            ctx->status = RTS_EXIT_INSTALL;
    }
    return !ctx->status;
}

/* The limits that the user set on ordinary packages hold for the set's dependencies too. A build imports torch, so
 * where there is one, those dependencies come at once, at the survey's versions. */
static rts_members members_of(rts_job *job, const rts_decision *decision, const rts_strings *again)
{
    rts_ctx *ctx = job->ctx;
    const rts_survey *survey = decision->survey;
    rts_members members = {&job->environment,
                           &job->installer,
                           decision->plan,
                           rts_changes_for(ctx, job->machine, decision->plan, again),
                           decision->ordinary,
                           decision->terms->destination,
                           .survey = rts_survey_has_source(survey) ? NULL : survey};
    for (size_t i = 0; i < decision->needs.n; i++) {
        const rts_requirement *each = decision->needs.at[i].requirement;
        if (decision->needs.at[i].kind == RTS_CONSTRAINT && each->spec.n &&
            !rts_is_hidden(ctx, members.destination, each->name))
            RTS_PUSH(ctx, members.constraints, rts_fmt(ctx, "%s%s", each->name, rts_specifier_text(ctx, &each->spec)));
    }
    for (size_t i = 0; survey && !members.survey && i < survey->releases.n; i++)
        if (survey->releases.at[i].wheel->version && !survey->releases.at[i].is_direct)
            RTS_PUSH(ctx, members.constraints, rts_wheel_pin(ctx, survey->releases.at[i].wheel));
    return members;
}

/* With the set in place, the source packages can tell what they require. That may add to the set, or move it. */
static bool decide_again(rts_job *job, rts_decision *decision, rts_members *members)
{
    const rts_plan *plan = decision->plan;
    rts_installer_stop(&job->installer);
    if (!rts_job_decide(job, decision) || !check_settings(job, decision->plan))
        return false;
    /* The index has told more of the set than the environment can. */
    if (!decision->plan || (plan && decision->plan->installed)) {
        decision->plan = plan;
        members->changes = (rts_changes){0};
        members->ordinary = decision->ordinary;
        members->files.n = 0;
        return true;
    }
    *members = members_of(job, decision, &(rts_strings){0});
    rts_job_announce(job, decision->plan, &members->changes.to_add);
    return rts_members_fetch(members, job->net);
}

static bool install_members(rts_job *job, const rts_decision *decision, rts_members *members, rts_building *building)
{
    rts_ctx *ctx = job->ctx;
    if (decision->survey && !save_application(job, decision->survey, building->transaction))
        return false;
    if (rts_members_install(members, building->transaction))
        return true;
    if (ctx->status == RTS_EXIT_INSTALL && rts_findings_get(&ctx->findings, "installer-failed"))
        rts_store_forget(job->net, &members->files);
    return false;
}

static bool apply(rts_job *job, rts_decision *decision, rts_members members, rts_building *building)
{
    rts_ctx *ctx = job->ctx;
    rts_strings before = {0};
    bool changes_set = false;
    /* What came with NVIDIA's torch goes with it, unless such a card may still use it. */
    const rts_installed_package *root = rts_machine_package(job->machine, rts_default_root(ctx));
    bool leaves_cuda = root && rts_wheels_get(&members.changes.to_add, root->wheel->name) &&
                       rts_label_backend(root->wheel->version) != members.destination->backend &&
                       !rts_has_nvidia_gpu(job->machine);
    for (size_t i = 0; !leaves_cuda && i < job->machine->packages.n; i++)
        RTS_PUSH(ctx, before, job->machine->packages.at[i]->wheel->name);
    for (unsigned round = 0;; round++) {
        bool must_survey;
        for (size_t i = 0; i < members.changes.to_add.n; i++) {
            const char *name = members.changes.to_add.at[i]->name;
            changes_set |= rts_is_build_package(ctx, name) || rts_package_named(ctx, name)->stack;
        }
        building->destination = decision->terms->destination;
        if (!install_members(job, decision, &members, building) ||
            !rts_building_prepare(building, decision->survey, &must_survey))
            return false;
        if (!must_survey)
            break;
        if (round == MOST_ROUNDS)
            return rts_fail(ctx, RTS_EXIT_NO_SET, "application-conflict", "install them one at a time",
                            "the source packages go on asking for other GPU packages");
        if (!rts_members_check(&members) || !decide_again(job, decision, &members))
            return false;
    }
    /* A plug-in's plain install must not cost the user the way back from an upgrade. */
    if (job->is_hooked && !changes_set)
        rts_transaction_spare_undo(building->transaction);
    return (!decision->survey || run_users_command(job, decision)) && rts_members_check(&members) &&
           rts_building_finish(building, decision->survey, changes_set) &&
           remove_unwanted(job, decision, &before, building->transaction) &&
           rts_job_finish_sync(job, decision, building->transaction) &&
           update_guard(job, decision, building->transaction) &&
           (!ctx->options.run || job->result->command != RTS_INSTALL || try_on_gpu(job)) && !rts_cancelled(ctx);
}

static void say_restored(rts_job *job)
{
    rts_ctx *ctx = job->ctx;
    const char *text = rts_fmt(ctx, "%s is as it was before", job->machine->interpreter->prefix);
    for (size_t i = ctx->findings.n; i--;) {
        rts_finding *error = ctx->findings.at[i];
        if (error->severity == RTS_ERROR) {
            error->hint = error->hint ? rts_fmt(ctx, "%s\n%s", error->hint, text) : text;
            return;
        }
    }
    rts_log(ctx, "%s", text);
}

bool rts_job_change(rts_job *job, const rts_decision *decision)
{
    rts_ctx *ctx = job->ctx;
    const rts_plan *plan = decision->plan;
    if (((plan || decision->ordinary.n || job->is_guarded) && !check_settings(job, plan)) ||
        (!job->request->ignores_installed && !check_not_the_systems(job)))
        return false;
    if (rts_job_is_dry_run(job)) {
        rts_job_describe(job, decision);
        job->result->plan = plan;
        return job->request->only_surveys || !decision->survey || decision->survey->is_partial ||
               run_users_command(job, decision);
    }
    rts_strings again = rts_job_reinstalls(job);
    rts_members members = members_of(job, decision, &again);
    bool was_guarded = rts_guard_read(ctx, job->machine->interpreter).root;
    if (!decision->survey && !decision->ordinary.n && (!plan || plan->installed) && !ctx->options.run) {
        if (!update_guard(job, decision, NULL))
            return false;
        job->result->plan = plan;
        rts_job_account(job, decision, NULL, !was_guarded);
        return true;
    }
    const char *obstacle = rts_job_installer_obstacle(job);
    if (obstacle)
        return rts_fail(ctx, RTS_EXIT_USAGE, "no-installer",
                        "install uv, or run `python -m ensurepip` in the environment", "%s", obstacle);
    rts_job_announce(job, plan, &members.changes.to_add);
    rts_transaction *transaction =
        rts_members_fetch(&members, job->net)
            ? rts_transaction_begin(&job->environment, plan ? rts_wheel_pin(ctx, plan->root) : "an application")
            : NULL;
    if (!transaction)
        return false;
    rts_decision last = *decision;
    rts_building building = {job, transaction, .destination = members.destination};
    job->installer.tick = rts_building_tick;
    job->installer.tick_data = &building;
    bool applied = apply(job, &last, members, &building);
    if (!applied)
        rts_building_explain(&building);
    rts_installer_close(&job->installer);
    job->installer.tick = NULL;
    rts_outcome outcome;
    if (!applied && rts_transaction_restore(transaction) && (!job->in_front || members.changes.to_add.n))
        say_restored(job);
    if (!applied || !rts_transaction_commit(transaction, &outcome))
        return false;
    job->result->changed = outcome.added.n || outcome.replaced.n;
    job->result->plan = last.plan;
    rts_job_account(job, &last, &outcome, !was_guarded);
    return true;
}
