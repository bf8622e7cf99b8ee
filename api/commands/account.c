/* Tells the user what a change will do, what it has done, and what is left for them. */
#include "api/commands/front.h"
#include "api/commands/installed_code.h"
#include "core/base/text.h"
#include "core/model/package.h"
#include "environment/guard.h"
#include "plugins/formats/quote.h"
#include "plugins/uv/uv.h"
#include "resolver/decide/changes.h"
#include "resolver/decide/working_set.h"

enum { MOST_NAMED = 6 };

static bool is_quiet(const rts_job *job) { return rts_installer_setting_is_on(&job->installer, "quiet"); }

static void say(rts_job *job, const char *text)
{
    if (!is_quiet(job))
        RTS_PUSH(job->ctx, job->result->actions, text);
}

static void put_change(rts_buf *out, const rts_machine *machine, const char *name, const rts_version *version)
{
    const rts_installed_package *old = machine ? rts_machine_package(machine, name) : NULL;
    rts_putf(out, "\n  %s %s%s%s", name, old ? old->wheel->version->text : "", old ? " -> " : "",
             version ? version->text : "");
}

void rts_job_describe(rts_job *job, const rts_decision *decision)
{
    rts_ctx *ctx = job->ctx;
    const rts_machine *machine = job->request->ignores_installed ? NULL : job->machine;
    const char *prefix = ctx->options.venv ? ctx->options.venv : job->machine->interpreter->prefix;
    rts_strings again = rts_job_reinstalls(job), removed = {0};
    rts_changes changes = rts_changes_for(ctx, machine ? machine : rts_machine_new(ctx), decision->plan, &again);
    rts_buf list = {.ctx = ctx};
    for (size_t i = 0; i < changes.to_add.n; i++)
        put_change(&list, machine, changes.to_add.at[i]->name, changes.to_add.at[i]->version);
    for (size_t i = 0; i < decision->ordinary.n; i++)
        put_change(&list, machine, decision->ordinary.at[i]->name, NULL);
    /* The installer's own dry run lists the rest. */
    for (size_t i = 0; job->request->only_surveys && decision->survey && i < decision->survey->releases.n; i++)
        if (!decision->survey->releases.at[i].is_installed)
            put_change(&list, machine, decision->survey->releases.at[i].wheel->name,
                       decision->survey->releases.at[i].wheel->version);
    for (size_t i = 0; i < changes.to_remove.n; i++)
        if (!rts_wheels_get(&changes.to_add, changes.to_remove.at[i]))
            RTS_PUSH(ctx, removed, changes.to_remove.at[i]);
    if (list.n)
        say(job, rts_fmt(ctx, "Would install into %s, with %s:%s", prefix, job->request->kind->name, list.at));
    for (size_t i = 0; decision->survey && i < decision->survey->builds.n; i++) {
        const rts_source_package *each = decision->survey->builds.at[i];
        say(job, rts_fmt(ctx, "Would build %s from source%s%s.", rts_source_title(ctx, each),
                         rts_source_compiles(each) ? ", with GPU code" : "",
                         each->is_stopped ? "; what else it requires shows only then" : ""));
    }
    for (size_t i = 0; machine && i < machine->packages.n; i++) {
        const rts_source_package *each = decision->plan ? rts_source_of_package(ctx, machine->packages.at[i]) : NULL;
        if (each && rts_wheels_get(&changes.to_add,
                                   each->uses_root ? rts_default_root(ctx) : rts_sdk_package(ctx, RTS_SDK_META)))
            say(job, rts_fmt(ctx, "Would build %s again.", rts_source_title(ctx, each)));
    }
    if (removed.n)
        say(job, rts_fmt(ctx, "Would remove %s.", rts_join(ctx, &removed, ", ")));
    if (!list.n && !removed.n && job->request->only_surveys)
        say(job, rts_fmt(ctx, "Would change nothing in %s.", prefix));
}

static const char *set_title(rts_ctx *ctx, const rts_plan *plan)
{
    rts_strings parts = {0};
    for (size_t i = 0; i < plan->members.n; i++) {
        const rts_wheel *wheel = plan->members.at[i]->wheel;
        rts_role role = rts_package_role(ctx, wheel->name);
        if (!i || role == RTS_ROLE_ROOT || role == RTS_ROLE_COMPANION)
            RTS_PUSH(
                ctx, parts,
                rts_fmt(ctx, "%s %s", wheel->name, i ? rts_version_public(ctx, wheel->version) : wheel->version->text));
    }
    return rts_join(ctx, &parts, ", ");
}

/* Less the kernels, which go with a package that is named. */
static const char *names_of(rts_ctx *ctx, const rts_wheels *wheels)
{
    rts_strings names = {0}, kernels = {0};
    for (size_t i = 0; i < wheels->n; i++) {
        rts_strings *list = rts_package_role(ctx, wheels->at[i]->name) == RTS_ROLE_DEVICE ? &kernels : &names;
        RTS_PUSH(ctx, *list,
                 rts_fmt(ctx, "%s %s", wheels->at[i]->name, rts_version_public(ctx, wheels->at[i]->version)));
    }
    return rts_join(ctx, names.n ? &names : &kernels, ", ");
}

void rts_job_announce(rts_job *job, const rts_plan *plan, const rts_wheels *to_add)
{
    rts_ctx *ctx = job->ctx;
    uint64_t size = 0;
    for (size_t i = 0; i < to_add->n; i++)
        size += to_add->at[i]->size > 0 ? (uint64_t)to_add->at[i]->size : 0;
    if (to_add->n && !is_quiet(job) && !rts_wheels_get(to_add, plan->root->name))
        rts_log(ctx, "adding %s to the set%s", names_of(ctx, to_add),
                size ? rts_fmt(ctx, " (%s)", rts_text_size(ctx, size)) : "");
    else if (to_add->n && !is_quiet(job))
        rts_log(ctx, "chose %s%s%s; getting %u package%s%s", set_title(ctx, plan), plan->targets.n ? " for " : "",
                rts_join(ctx, &plan->targets, ", "), (unsigned)to_add->n, to_add->n == 1 ? "" : "s",
                size ? rts_fmt(ctx, " (%s)", rts_text_size(ctx, size)) : "");
}

void rts_job_look_at_added(rts_job *job, const rts_survey *survey)
{
    rts_strings names = {0};
    for (size_t i = 0; i < survey->releases.n; i++)
        if (!survey->releases.at[i].is_installed)
            RTS_PUSH(job->ctx, names, survey->releases.at[i].wheel->name);
    if (!names.n)
        return;
    rts_detect_packages(job->ctx, job->machine);
    rts_warn_of_added_code(job->ctx, job->machine, &names);
}

static void warn_of_other_packages(rts_job *job, const rts_plan *plan)
{
    rts_ctx *ctx = job->ctx;
    rts_findings findings = rts_package_findings(ctx, job->machine, &plan->targets), said = ctx->findings;
    for (size_t i = 0; i < findings.n; i++) {
        findings.at[i]->severity = RTS_WARNING;
        if (rts_word_in_list(rts_s(findings.at[i]->code), "non-rocm-companion package-mismatch") &&
            !rts_findings_get(&said, findings.at[i]->code))
            rts_findings_append(ctx, &ctx->findings, findings.at[i]);
    }
}

static void say_what_changed(rts_job *job, const rts_decision *decision, const rts_outcome *outcome)
{
    rts_ctx *ctx = job->ctx;
    const rts_plan *plan = decision->plan;
    rts_strings named = {0}, removed = {0};
    rts_wheels new_members = {0};
    for (size_t i = 0; plan && i < plan->members.n; i++)
        if (rts_strings_has(&outcome->added, plan->members.at[i]->wheel->name) ||
            rts_strings_has(&outcome->replaced, plan->members.at[i]->wheel->name))
            RTS_PUSH(ctx, new_members, plan->members.at[i]->wheel);
    for (size_t i = 0; decision->survey && i < decision->survey->releases.n; i++) {
        const rts_installed_package *package =
            rts_machine_package(job->machine, decision->survey->releases.at[i].wheel->name);
        if (package && decision->survey->releases.at[i].is_named && !decision->survey->releases.at[i].is_installed)
            RTS_PUSH(ctx, named, rts_fmt(ctx, "%s %s", package->wheel->name, package->wheel->version->text));
    }
    for (size_t i = 0; i < outcome->replaced.n; i++)
        if (!rts_machine_package(job->machine, outcome->replaced.at[i]))
            RTS_PUSH(ctx, removed, outcome->replaced.at[i]);
    if (new_members.n)
        say(job, rts_fmt(ctx, "Installed into %s, and checked:\n  %s", job->machine->interpreter->prefix,
                         rts_wheels_get(&new_members, plan->root->name) ? set_title(ctx, plan)
                                                                        : names_of(ctx, &new_members)));
    if (named.n && !job->in_front)
        say(job, named.n <= MOST_NAMED ? rts_fmt(ctx, "Installed %s.", rts_join(ctx, &named, ", "))
                                       : "Installed the application's requirements.");
    if (removed.n)
        say(job, rts_fmt(ctx, "Removed %s.", rts_join(ctx, &removed, ", ")));
    if (plan && rts_strings_has(&outcome->replaced, plan->root->name))
        say(job, rts_fmt(ctx, "`rocm-torch-select undo` goes back; it holds %s, which `clean` frees.",
                         rts_text_size(ctx, outcome->saved_bytes)));
}

static void say_how_to_try(rts_job *job)
{
    rts_ctx *ctx = job->ctx;
    const rts_interpreter *python = job->machine->interpreter;
    const char *here = rts_os_absolute(ctx, "."), *prefix = python->prefix;
    bool is_active = rts_eq(rts_env(ctx, "VIRTUAL_ENV"), prefix) || rts_eq(rts_env(ctx, "CONDA_PREFIX"), prefix);
    if (rts_path_is_within(prefix, here) && strlen(prefix) > strlen(here) + 1)
        prefix += strlen(here) + 1;
    const char *script = rts_path(ctx, prefix, RTS_ON_WINDOWS ? "Scripts\\activate" : "bin/activate");
    bool activates = !is_active && python->is_virtual;
    say(job,
        rts_fmt(ctx, "\nTo try it on the GPU:\n%s  rocm-torch-select doctor --run%s",
                activates ? rts_fmt(ctx, "  %s%s\n", RTS_ON_WINDOWS ? "" : ". ",
                                    rts_shell_word(ctx, script, job->machine->python.os))
                          : "",
                activates || is_active || !python->named
                    ? ""
                    : rts_fmt(ctx, " --python %s", rts_shell_word(ctx, python->executable, job->machine->python.os))));
}

/* The warnings came before the installer's output has scrolled by. */
static void say_what_is_left(rts_job *job, const rts_plan *plan)
{
    rts_ctx *ctx = job->ctx;
    rts_findings host = rts_host_findings(ctx, job->machine, plan);
    for (size_t i = 0; i < host.n && host.at[i]->severity < RTS_NOTE; i++)
        say(job, rts_fmt(ctx, "%s  %s [%s]%s%s", i ? "" : "\nStill to do:\n", host.at[i]->message, host.at[i]->code,
                         host.at[i]->hint ? "\n    " : "",
                         host.at[i]->hint ? rts_replace(ctx, host.at[i]->hint, "\n", "\n    ") : ""));
}

void rts_job_account(rts_job *job, const rts_decision *decision, const rts_outcome *outcome, bool is_newly_guarded)
{
    rts_ctx *ctx = job->ctx;
    const rts_plan *plan = decision->plan;
    const rts_interpreter *python = job->machine->interpreter;
    if (outcome) {
        rts_strings new_names;
        RTS_LIST_COPY(ctx, new_names, outcome->added);
        for (size_t i = 0; i < outcome->replaced.n; i++)
            RTS_PUSH(ctx, new_names, outcome->replaced.at[i]);
        rts_warn_of_added_code(ctx, job->machine, &new_names);
        say_what_changed(job, decision, outcome);
    }
    if (!plan && !outcome && !job->result->actions.n)
        say(job, "There is nothing to install.");
    if (!plan)
        return;
    warn_of_other_packages(job, plan);
    if (!job->in_front)
        rts_warn_of_project(job, plan);
    if (plan->installed && !job->in_front)
        say(job, rts_fmt(ctx, "%s %s is installed in %s, and its set is complete.", plan->root->name,
                         plan->root->version->text, python->prefix));
    if (is_newly_guarded && !ctx->options.no_guard && !job->is_hooked) {
        say(job, "Guarded: later pip and uv commands in this environment keep the set.");
        if (!(job->in_front && rts_eq(job->request->kind->name, rts_uv.name)) && rts_find_uv(ctx, python))
            say(job, rts_fmt(ctx, "For uv outside the active environment too, %s", rts_uv_alias_hint()));
    }
    if (job->result->command != RTS_INSTALL || (plan->installed && job->in_front))
        return;
    if (!plan->installed && !ctx->options.run && !job->is_hooked)
        say_how_to_try(job);
    say_what_is_left(job, plan);
}
