/* doctor and report: gathers the facts, has them examined, and finds the repair. */
#include "api/environment.h"
#include "core/catalog.h"
#include "core/limits.h"
#include "core/text.h"
#include "plugins/formats.h"
#include "resolver/rules.h"

enum { RUN_TIME_LIMIT = 180000, REPAIR_TIMEOUT = 5000, ASSUMED_PYTHON = 12 };

static bool observe_here(rts_job *job, bool need_python)
{
    rts_ctx *ctx = job->ctx;
    rts_machine *machine = job->machine = rts_machine_new(ctx);
    if (!rts_detect_hardware(ctx, machine) || !rts_detect_python(ctx, machine, need_python))
        return false;
    if (need_python && !machine->interpreter)
        return rts_fail(ctx, RTS_EXIT_USAGE, "no-python", "give --python an interpreter or a venv",
                        "--python %s is a version, and there must be an environment to look into", ctx->options.python);
    if (machine->interpreter)
        rts_detect_packages(ctx, machine);
    rts_detect_system_rocm(ctx, machine);
    return true;
}

static bool observe(rts_job *job, bool need_python)
{
    rts_ctx *ctx = job->ctx;
    const char *path = job->argument ? job->argument : ctx->options.machines.n ? ctx->options.machines.at[0] : NULL;
    if (ctx->options.machines.n + (job->argument != NULL) > 1)
        return rts_fail(ctx, RTS_EXIT_USAGE, "bad-option", "run it once for each",
                        "this command takes one machine at a time");
    if (!path && !job->text.at)
        return observe_here(job, need_python);
    if (ctx->options.run || ctx->options.fix)
        return rts_fail(ctx, RTS_EXIT_USAGE, "bad-option", "have the user run it on theirs",
                        "--run and --fix work on this machine only");
    if (job->text.n > RTS_MAX_INPUT)
        return rts_fail(ctx, RTS_EXIT_USAGE, "limit-exceeded", "pass only the part that matters",
                        "the text is larger than the limit of %d MiB", RTS_MAX_INPUT >> 20);
    const char *text = job->text.at ? rts_text_decode(ctx, job->text) : NULL;
    job->machine = !text                 ? rts_read_machine(ctx, path)
                   : rts_is_report(text) ? rts_report_read(ctx, text, "the text")
                                         : rts_read_paste(ctx, text, "the text");
    if (job->machine && !rts_is_examinable(job->machine))
        return rts_fail(ctx, RTS_EXIT_USAGE, "nothing-to-diagnose",
                        "ask for the GPU's name, the whole error message, and the output of `python -m pip list`; or "
                        "for that of `rocm-torch-select report`",
                        "%s shows no GPU, no package and no error that we know", job->machine->origin);
    return job->machine && rts_job_adjust(job, job->machine);
}

void rts_run_report(rts_job *job)
{
    if (!observe(job, false))
        return;
    rts_choose_gpus(job->ctx, job->machine, false);
    rts_anonymise(job->ctx, job->machine);
    job->result->document = rts_report_write(job->ctx, job->machine, RTS_VERSION);
}

static rts_diagnosis examine(rts_job *job)
{
    rts_ctx *ctx = job->ctx;
    rts_findings tried = {0};
    if (ctx->options.run && rts_machine_package(job->machine, "torch")) {
        const char *output;
        const rts_net *settings = ctx->options.timeout ? rts_net_open(ctx) : NULL;
        rts_log(ctx, "trying torch; a first run can take a minute");
        job->machine->symptoms.n = 0;
        tried = rts_try_torch(ctx, job->machine, settings ? settings->timeout : RUN_TIME_LIMIT, &output);
        rts_read_symptoms(ctx, job->machine,
                          rts_eq(tried.at[0]->code, "run-crashed") ? rts_fmt(ctx, "%s\nsegfault", output) : output);
    }
    rts_diagnosis diagnosis = rts_examine(ctx, job->machine, false);
    /* What the trial saw goes after the errors that explain it. */
    rts_findings all = {0};
    for (int later = 0; later < 2; later++) {
        for (size_t i = 0; i < diagnosis.findings.n; i++)
            if ((diagnosis.findings.at[i]->severity != RTS_ERROR) == later &&
                !(tried.n && rts_eq(diagnosis.findings.at[i]->code, "unexplained-error")))
                RTS_PUSH(ctx, all, diagnosis.findings.at[i]);
        if (!later && tried.n)
            RTS_PUSH(ctx, all, tried.at[0]);
    }
    diagnosis.findings = all;
    return diagnosis;
}

static rts_plan *find_repair(rts_job *job, const rts_diagnosis *diagnosis)
{
    rts_ctx *ctx = job->ctx;
    const rts_machine *machine = job->machine;
    rts_query *query = rts_machine_targets(ctx, machine).n && !machine->unsupported ? rts_job_query(job) : NULL;
    if (!query)
        return NULL;
    job->net->timeout = ctx->options.timeout || ctx->options.fix ? job->net->timeout : REPAIR_TIMEOUT;
    /* The line is the same for each Python and OS that has the build, so a common one stands in for an unknown. */
    query->python.os = query->python.os ? query->python.os : RTS_OS_LINUX;
    if (!query->python.minor)
        query->python = (rts_python){query->python.os, 3, ASSUMED_PYTHON, -1, false, 0};
    for (size_t which = RTS_TORCHVISION; !ctx->options.packages && which < RTS_TRIO; which++)
        query->wanted[which] = !rts_machine_lacks(machine, rts_trio[which]) || !rts_machine_package(machine, "torch");
    /* The smallest change first: the installed torch's own set, if its index still has it whole. */
    const rts_package *torch = rts_machine_package(machine, "torch");
    rts_plan *plan = diagnosis->cure < RTS_CURE_REPLACE && torch && rts_version_is_rocm(torch->wheel->version)
                         ? rts_resolve_quietly(job->net, rts_query_pinned(ctx, query, torch->wheel))
                         : NULL;
    if (!plan && !(plan = rts_resolve_quietly(job->net, query)) && !query->channels_given) {
        query->channels = rts_split(ctx, "nightly", ",");
        plan = rts_resolve_quietly(job->net, query);
    }
    if (plan)
        rts_plan_fit_machine(ctx, plan, machine);
    return plan;
}

static void write_repair(rts_job *job, const rts_diagnosis *diagnosis, const rts_plan *plan)
{
    rts_ctx *ctx = job->ctx;
    rts_machine shown = *job->machine;
    rts_strings *lines = &job->result->repair, old = {0};
    if (!plan) {
        RTS_PUSH(ctx, *lines, "rocm-torch-select install");
        return;
    }
    const rts_package *torch = rts_machine_package(&shown, "torch");
    bool same = torch && !rts_version_compare(torch->wheel->version, plan->members.at[0]->wheel->version);
    if (torch && !same && diagnosis->cure < RTS_CURE_REPLACE)
        RTS_PUSH(ctx, job->result->actions,
                 rts_fmt(ctx, "No whole set was found for torch %s%s, so the repair replaces it.",
                         torch->wheel->version->text, ctx->options.offline ? " offline" : ""));
    for (size_t i = 0; i < shown.packages.n; i++) {
        const char *name = shown.packages.at[i]->wheel->name;
        /* pip replaces the others by itself, but leaves behind those whose names the new set lacks. */
        bool left_behind = !same && rts_among(rts_s(rts_package_role(ctx, name)), "device sdk triton");
        if (rts_package_is_specific(ctx, name) && (diagnosis->must_uninstall || left_behind))
            RTS_PUSH(ctx, old, name);
    }
    /* A paste may not show `rocm`, which must be built anew when the family changes. */
    if (diagnosis->must_uninstall && diagnosis->cure == RTS_CURE_REPLACE && !rts_machine_lacks(&shown, "rocm"))
        rts_strings_add(ctx, &old, "rocm");
    rts_strings_sort(&old);
    if (old.n)
        RTS_PUSH(ctx, *lines, rts_pip_command(ctx, &shown, "uninstall", &old));
    rts_strings arguments = rts_pip_arguments(ctx, plan, false);
    RTS_PUSH(ctx, *lines, rts_pip_command(ctx, &shown, "install", &arguments));
    for (size_t i = 0; i < plan->env.n; i++)
        RTS_PUSH(ctx, *lines, rts_setting_line(ctx, shown.python.os, &plan->env.at[i]));
}

static bool is_confirmed(rts_job *job, const rts_diagnosis *diagnosis, const rts_plan *plan)
{
    rts_ctx *ctx = job->ctx;
    rts_buf question = {.ctx = ctx};
    for (size_t i = 0; i < diagnosis->findings.n; i++)
        if (diagnosis->findings.at[i]->severity != RTS_NOTE)
            rts_putf(&question, "%s [%s]\n", diagnosis->findings.at[i]->message, diagnosis->findings.at[i]->code);
    rts_putf(&question,
             "\nThe plan: install these into %s, and remove the ROCm packages that do not go with them.\n\n%s",
             job->machine->interpreter->prefix, rts_pins_text(ctx, plan));
    if (ctx->options.yes)
        rts_log(ctx, "%s", question.at);
    return ctx->options.yes || (ctx->confirm && ctx->confirm(ctx->confirm_user, rts_text_safe(ctx, question.at)));
}

static bool fix(rts_job *job, const rts_diagnosis *diagnosis, const rts_plan *plan)
{
    rts_ctx *ctx = job->ctx;
    /* The ordinary selection says why there is no plan. */
    if (!plan && rts_require_gpu(ctx, job->machine)) {
        const rts_query *query = rts_job_query(job);
        plan = query ? rts_job_select(job, query) : NULL;
    }
    if (plan && !is_confirmed(job, diagnosis, plan)) {
        RTS_PUSH(ctx, job->result->actions, "Nothing was changed. Pass --yes to repair without being asked.");
        return false;
    }
    job->result->plan = plan;
    return plan && rts_job_apply(job, plan, false);
}

void rts_run_doctor(rts_job *job)
{
    rts_ctx *ctx = job->ctx;
    if (!observe(job, true))
        return;
    const rts_machine *machine = job->machine;
    rts_choose_gpus(ctx, job->machine, false);
    rts_diagnosis diagnosis = examine(job);
    const rts_plan *plan = diagnosis.cure ? find_repair(job, &diagnosis) : NULL;
    if (diagnosis.cure && ctx->options.fix && !ctx->status && fix(job, &diagnosis, plan))
        diagnosis = examine(job);
    else if (diagnosis.cure)
        write_repair(job, &diagnosis, plan);
    job->result->ask = diagnosis.ask;

    rts_findings others = ctx->findings;
    rts_exit status = ctx->status;
    ctx->findings = diagnosis.findings;
    for (size_t i = 0; i < others.n; i++)
        rts_findings_add(ctx, &ctx->findings, others.at[i]);
    /* A machine that we read ourselves, or its report, must have a GPU to use. */
    if (!status && (machine->variables_complete == RTS_YES && machine->packages_complete) &&
        !rts_require_gpu(ctx, machine))
        ctx->status = status;
    for (size_t i = 0; !ctx->status && i < ctx->findings.n; i++)
        if (ctx->findings.at[i]->severity == RTS_ERROR)
            ctx->status = RTS_EXIT_FAULT;
}
