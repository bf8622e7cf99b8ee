/* The doctor's repair of the packages: finds the set, and writes the commands that install it. */
#include "api/commands/diagnose.h"
#include "core/base/text.h"
#include "plugins/formats/formats.h"
#include "resolver/decide/changes.h"

#define OVERRIDE "HSA_OVERRIDE_GFX_VERSION"

/* A diagnosis should not wait long for an index. The command is the same for each Python that has the build, so a
 * common one stands in for an unknown. */
enum { LOOKUP_TIMEOUT = 5000, COMMON_PYTHON = 12 };

static const rts_installed_package *installed_root(const rts_job *job)
{
    return rts_machine_package(job->machine, rts_default_root(job->ctx));
}

static rts_python common_python(rts_os os) { return (rts_python){os, 3, COMMON_PYTHON, -1, false, 0}; }

/* In place of the default packages: the installed roots and companions. A paste may not show all that are installed. */
static void want_installed(rts_ctx *ctx, rts_query *query)
{
    const rts_package_infos *all = rts_packages(ctx);
    bool has_default_root = rts_machine_package(query->machine, rts_default_root(ctx));
    for (size_t i = 0; i < all->n; i++)
        rts_query_set_wanted(ctx, query, all->at[i]->name, false);
    query->stacks = (rts_strings){0};
    for (size_t i = 0; i < all->n; i++) {
        const rts_package_info *each = all->at[i];
        bool installed = each->is_default ? has_default_root && !rts_machine_lacks(query->machine, each->name)
                                          : rts_machine_package(query->machine, each->name) != NULL;
        if (installed && (each->role == RTS_ROLE_ROOT || each->match == RTS_MATCH_BUILD))
            rts_query_set_wanted(ctx, query, each->name, true);
    }
}

static rts_question *repair_question(rts_job *job, const rts_diagnosis *diagnosis)
{
    rts_ctx *ctx = job->ctx;
    const rts_machine *machine = job->machine;
    const rts_installed_package *root = installed_root(job);
    rts_question *question = rts_machine_targets(ctx, machine).n && !machine->unsupported
                                 ? rts_job_question(job, machine->interpreter)
                                 : NULL;
    if (!question)
        return NULL;
    job->net->timeout = ctx->options.timeout || ctx->options.fix ? job->net->timeout : LOOKUP_TIMEOUT;
    rts_query *query = rts_query_copy(ctx, question->options);
    query->python.os = query->python.os ? query->python.os : RTS_OS_LINUX;
    if (!query->python.minor)
        query->python = common_python(query->python.os);
    if (!ctx->options.packages && (root || rts_installed_roots(ctx, machine).n))
        want_installed(ctx, query);
    for (size_t i = 0; i < diagnosis->to_repair.n; i++)
        rts_query_set_wanted(ctx, query, diagnosis->to_repair.at[i], true);
    query->allow_override |= diagnosis->cure < RTS_CURE_REPLACE && rts_facts_get(&machine->variables, OVERRIDE);
    question->options = query;
    /* Of a machine that is not here, only the diagnosis can tell whether its build may stay. */
    question->intent =
        root && diagnosis->cure == RTS_CURE_REPLACE && !machine->interpreter ? RTS_REPLACE : RTS_SAME_BUILD;
    const rts_version *guarded = rts_version_parse(ctx, rts_s(machine->guarded_torch));
    if (root ? rts_label_is_rocm(root->wheel->version) : guarded != NULL)
        question->earlier_root = root ? root->wheel : rts_wheel_new(ctx, rts_default_root(ctx), guarded);
    return question;
}

static rts_choice on_any_channel(rts_job *job, rts_question question)
{
    rts_choice choice = rts_choose(&question, true);
    rts_query *nightly = rts_query_copy(job->ctx, question.options);
    nightly->channels = rts_split(job->ctx, "nightly", ",");
    question.options = nightly;
    return choice.plan || (choice.outage && !job->net->offline) || nightly->channels_given
               ? choice
               : rts_choose(&question, true);
}

/* An application may pin the very release that is at fault. A plan with the same finding is no repair. */
static bool cures(const rts_plan *plan, const rts_diagnosis *diagnosis)
{
    for (size_t i = 0; plan && i < diagnosis->findings.n; i++)
        if (rts_word_in_list(rts_s(diagnosis->findings.at[i]->code),
                             "known-bad-build package-mismatch bitsandbytes-binary") &&
            rts_findings_get(&plan->findings, diagnosis->findings.at[i]->code))
            return false;
    return plan;
}

/* The question with the installed followers of the root, also those that came with a CUDA torch or whose torch is
 * gone. NULL if there are none. */
static const rts_question *with_followers(rts_ctx *ctx, const rts_question *question)
{
    const rts_machine *machine = question->environment;
    rts_question *wider = NULL;
    rts_query *query = rts_query_copy(ctx, question->options);
    for (size_t i = 0; machine && rts_query_wants(query, rts_default_root(ctx)) && i < machine->packages.n; i++) {
        const rts_package_info *info = rts_package_named(ctx, machine->packages.at[i]->wheel->name);
        if (info->match != RTS_MATCH_TABLE || !rts_eq(info->stack, rts_default_root(ctx)) ||
            rts_query_wants(query, info->name) ||
            rts_treatment_at(ctx, question->destination, &(rts_requirement){.name = info->name}).kind !=
                RTS_TREAT_FROM_SET)
            continue;
        rts_query_set_wanted(ctx, query, info->name, true);
        wider = RTS_NEW(ctx, rts_question);
        *wider = *question;
        wider->options = query;
    }
    return wider;
}

/* Where the root changes, its followers move with it if they can. */
static rts_choice choose_with_followers(rts_job *job, const rts_diagnosis *diagnosis, const rts_question *question)
{
    const rts_installed_package *root = installed_root(job);
    rts_choice choice = on_any_channel(job, *question);
    bool keeps_root = choice.plan && root && !rts_version_compare(choice.plan->root->version, root->wheel->version);
    const rts_question *wider = choice.plan && !keeps_root ? with_followers(job->ctx, question) : NULL;
    rts_choice followed = wider ? on_any_channel(job, *wider) : choice;
    return cures(followed.plan, diagnosis) ? followed : choice;
}

/* Unlike an install, a repair breaks the limits of the installed applications if it must, and warns. */
static rts_choice choose_repair(rts_job *job, const rts_diagnosis *diagnosis, const rts_question *question)
{
    rts_question limited = *question;
    if (question->environment)
        rts_add_installed_limits(job->ctx, job->machine, &(rts_strings){0}, &limited.needs);
    rts_choice choice = choose_with_followers(job, diagnosis, &limited);
    if (cures(choice.plan, diagnosis) || limited.needs.n == question->needs.n)
        return choice;
    choice = choose_with_followers(job, diagnosis, question);
    rts_warn_of_broken_limits(job->ctx, &limited.needs, &choice);
    return choice;
}

rts_repair rts_job_find_repair(rts_job *job, const rts_diagnosis *diagnosis)
{
    rts_ctx *ctx = job->ctx;
    const rts_installed_package *root = installed_root(job);
    rts_question *question = repair_question(job, diagnosis);
    if (!question)
        return (rts_repair){0};
    rts_choice choice = choose_repair(job, diagnosis, question);
    rts_repair repair = {choice.plan, choice.findings, .outage = choice.outage, .destination = question->destination};
    /* That an index could not be asked is no reason to give up the installed build. */
    if (diagnosis->cure < RTS_CURE_REPLACE && root && rts_label_is_rocm(root->wheel->version) &&
        (choice.outage || ctx->options.offline) &&
        (!choice.plan || rts_version_compare(choice.plan->root->version, root->wheel->version))) {
        rts_strings channels = rts_query_pinned(ctx, question->options, root->wheel)->channels;
        return (rts_repair){rts_set_of_installed_build(ctx, job->machine, &channels), .outage = choice.outage,
                            .is_unconfirmed = true};
    }
    if (choice.plan) {
        rts_plan_fit_machine(ctx, choice.plan, job->machine);
    } else if (question->options->python.minor != COMMON_PYTHON) {
        rts_query *other = rts_query_copy(ctx, question->options);
        other->python = common_python(other->python.os);
        repair.needs_other_python =
            on_any_channel(job, (rts_question){job->net, other, .destination = question->destination}).plan;
    }
    return repair;
}

void rts_job_add_settings(rts_job *job, const rts_plan *plan, rts_strings *lines)
{
    rts_ctx *ctx = job->ctx;
    const char *claimed = rts_gfx_of_override(ctx, rts_facts_value(&job->machine->variables, OVERRIDE));
    for (size_t i = 0; i < plan->env.n; i++)
        if (!rts_eq(rts_facts_value(&job->machine->variables, plan->env.at[i].name), plan->env.at[i].value))
            RTS_PUSH(ctx, *lines, rts_setting_line(ctx, job->machine->python.os, &plan->env.at[i]));
    if (claimed && job->machine->python.os != RTS_OS_WINDOWS && !rts_strings_has(&plan->targets, claimed))
        RTS_PUSH(ctx, *lines, "unset " OVERRIDE);
}

static const char *fix_command(const rts_job *job)
{
    rts_ctx *ctx = job->ctx;
    const rts_interpreter *python = job->machine->interpreter;
    return python && python->named
               ? rts_fmt(ctx, "rocm-torch-select doctor --fix --python %s",
                         rts_shell_word(ctx, rts_text_safe(ctx, python->executable), job->machine->python.os))
               : "rocm-torch-select doctor --fix";
}

/* Whether the plan brings the package back, or what takes its place. Another stack is left alone, and so is a
 * companion that nobody asked for. */
static bool is_replaced(rts_ctx *ctx, const rts_plan *plan, const rts_package_info *info)
{
    if (info->role == RTS_ROLE_COMPANION)
        return rts_plan_member(plan, info->name);
    rts_strings roots = info->stack ? rts_stack_roots(ctx, info->stack) : (rts_strings){0};
    for (size_t i = 0; i < roots.n; i++)
        if (rts_plan_member(plan, roots.at[i]))
            return true;
    return !roots.n;
}

/* What pip would not replace by itself. */
static rts_strings packages_to_remove(const rts_job *job, const rts_diagnosis *diagnosis, const rts_plan *plan,
                                      bool keeps_root)
{
    rts_ctx *ctx = job->ctx;
    const char *sdk = rts_sdk_package(ctx, RTS_SDK_META);
    bool knows_what_stays = job->machine->interpreter && plan->complete;
    rts_strings names = {0}, obsolete = knows_what_stays ? rts_obsolete_packages(ctx, job->machine, plan) : names;
    for (size_t i = 0; i < job->machine->packages.n; i++) {
        const char *name = job->machine->packages.at[i]->wheel->name;
        /* Such as the SDK's compiler, or another GPU's kernels, which the repair would not bring back. */
        if (knows_what_stays && !rts_plan_member(plan, name) && !rts_strings_has(&obsolete, name))
            continue;
        const rts_package_info *info = rts_package_named(ctx, name);
        /* The names of these differ between builds, so the new set may lack them. */
        bool left_behind = !keeps_root && info->role != RTS_ROLE_ROOT && info->role != RTS_ROLE_COMPANION;
        if (rts_is_build_package(ctx, name) && is_replaced(ctx, plan, info) &&
            (diagnosis->must_uninstall || left_behind))
            RTS_PUSH(ctx, names, name);
    }
    /* A paste may not show the SDK's sdist, which must be built anew when the family changes. */
    if (diagnosis->must_uninstall && diagnosis->cure == RTS_CURE_REPLACE && !rts_machine_lacks(job->machine, sdk))
        rts_strings_add(ctx, &names, sdk);
    rts_strings_sort(&names);
    return names;
}

static void print_plan(rts_job *job, const rts_diagnosis *diagnosis, const rts_repair *repair)
{
    rts_ctx *ctx = job->ctx;
    const rts_plan *plan = repair->plan;
    const rts_machine *machine = job->machine;
    rts_strings *lines = &job->result->repair, *remarks = &job->result->actions;
    const rts_installed_package *root = rts_machine_package(machine, plan->root->name);
    bool keeps_root = root && !rts_version_compare(root->wheel->version, plan->root->version);
    if (root && !keeps_root && diagnosis->cure < RTS_CURE_REPLACE)
        RTS_PUSH(ctx, *remarks,
                 rts_fmt(ctx, "No whole set was found for %s %s, so the repair replaces it.", root->wheel->name,
                         root->wheel->version->text));
    /* pip would remove the old set, and then the guard would bring back that one, for the GPUs that it had. */
    if (machine->guarded_torch &&
        (!rts_eq(machine->guarded_torch, plan->root->version->text) || diagnosis->cure == RTS_CURE_REPLACE)) {
        RTS_PUSH(ctx, *remarks, "The guard keeps pip from installing another set here.");
        RTS_PUSH(ctx, *lines, fix_command(job));
        return;
    }
    if (!keeps_root && (!machine->python.minor || !machine->python.os))
        RTS_PUSH(ctx, *remarks,
                 rts_fmt(ctx, "The text does not show its %s, so the repair is for Python %s on %s.",
                         machine->python.minor ? "OS"
                         : machine->python.os  ? "Python"
                                               : "Python or OS",
                         rts_python_name(ctx, &plan->python), rts_os_title(plan->python.os)));
    rts_strings old = packages_to_remove(job, diagnosis, plan, keeps_root),
                arguments = rts_pip_arguments(ctx, plan, false);
    if (old.n && !diagnosis->is_assumed)
        RTS_PUSH(ctx, *lines, rts_pip_command(ctx, machine, "uninstall", &old));
    RTS_PUSH(ctx, *lines, rts_pip_command(ctx, machine, "install", &arguments));
    const char *second = rts_replacing_command(ctx, machine, plan);
    if (second)
        RTS_PUSH(ctx, *lines, second);
    if (!repair->is_unconfirmed)
        rts_job_add_settings(job, plan, lines);
}

static void blame_python(rts_job *job, rts_diagnosis *diagnosis)
{
    rts_ctx *ctx = job->ctx;
    if (!rts_findings_get(&diagnosis->findings, "unsupported-python"))
        rts_findings_append(
            ctx, &diagnosis->findings,
            rts_finding_new(ctx, RTS_WARNING, "unsupported-python",
                            rts_fmt(ctx, "make a new environment: `uv venv --python 3.%d`", COMMON_PYTHON),
                            rts_fmt(ctx, "no set for this GPU was found for Python %s, so no repair is printed",
                                    rts_python_name(ctx, &job->machine->python))));
}

/* Whether `install` on the user's machine may find what we could not. */
static bool may_find_a_set(const rts_job *job, const rts_diagnosis *diagnosis)
{
    rts_strings targets = rts_machine_targets(job->ctx, job->machine);
    return !rts_findings_get(&diagnosis->findings, "unsupported-python") &&
           !(targets.n && rts_json_true(rts_target(job->ctx, targets.at[0]), "retired"));
}

/* A plan that no index confirmed holds only the roots and their companions. */
static bool covers(const rts_plan *plan, const rts_strings *names)
{
    for (size_t i = 0; i < names->n; i++)
        if (!rts_plan_member(plan, names->at[i]))
            return false;
    return true;
}

void rts_job_print_repair(rts_job *job, rts_diagnosis *diagnosis, const rts_repair *repair)
{
    rts_ctx *ctx = job->ctx;
    const rts_installed_package *root = installed_root(job);
    bool keeps_build = diagnosis->cure < RTS_CURE_REPLACE && root && rts_label_is_rocm(root->wheel->version);
    if (repair->is_unconfirmed)
        RTS_PUSH(ctx, job->result->actions,
                 ctx->options.offline ? "The repair keeps the installed build; whether its index still has it was not "
                                        "looked up."
                                      : "The repair keeps the installed build, whose index could not be read.");
    if (repair->plan && covers(repair->plan, &diagnosis->to_repair))
        print_plan(job, diagnosis, repair);
    else if (repair->needs_other_python)
        blame_python(job, diagnosis);
    else if (may_find_a_set(job, diagnosis))
        RTS_PUSH(ctx, job->result->repair, keeps_build ? fix_command(job) : "rocm-torch-select install");
}
