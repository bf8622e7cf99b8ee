/* doctor: diagnoses this machine, one report or paste, or several at once. */
#include "api/commands/diagnose.h"
#include "api/commands/fleet.h"
#include "environment/guard.h"
#include "plugins/formats/diagnosis_commands.h"

enum { RUN_TIME_LIMIT = 180000 };

/* With --run. What the smoke tests saw goes after the errors that explain it, and is never "unexplained". */
static rts_diagnosis examine_by_running(rts_job *job)
{
    rts_ctx *ctx = job->ctx;
    const rts_net *settings = ctx->options.timeout ? rts_job_net(job) : NULL;
    const char *failures;
    rts_findings tried =
        rts_run_smoke_tests(ctx, job->machine, settings ? settings->timeout : RUN_TIME_LIMIT, &failures);
    job->machine->symptoms.n = job->machine->errors.n = 0;
    rts_read_symptoms(ctx, job->machine, failures);
    rts_diagnosis diagnosis = rts_diagnose_machine(ctx, job->machine);
    rts_findings found = diagnosis.findings;
    diagnosis.findings = (rts_findings){0};
    for (rts_severity severity = RTS_ERROR; severity <= RTS_NOTE; severity++) {
        for (size_t i = 0; i < found.n; i++)
            if (found.at[i]->severity == severity && !rts_eq(found.at[i]->code, "unexplained-error"))
                RTS_PUSH(ctx, diagnosis.findings, found.at[i]);
        for (size_t i = 0; i < tried.n; i++)
            if (tried.at[i]->severity == severity)
                RTS_PUSH(ctx, diagnosis.findings, tried.at[i]);
    }
    return diagnosis;
}

static rts_diagnosis examine(rts_job *job)
{
    rts_interpreter *python = job->machine->interpreter;
    if (python)
        python->is_guarded = rts_guard_read(job->ctx, python).options;
    return job->ctx->options.run && python ? examine_by_running(job) : rts_diagnose_machine(job->ctx, job->machine);
}

/* Puts the diagnosis before whatever else the command has said, and sets the exit status by it. */
static void conclude(rts_job *job, const rts_diagnosis *diagnosis)
{
    rts_ctx *ctx = job->ctx;
    const rts_machine *machine = job->machine;
    rts_findings others = ctx->findings;
    ctx->findings = diagnosis->findings;
    job->result->ask = diagnosis->ask;
    rts_adapt_commands(ctx, machine, &diagnosis->findings, job->result);
    for (size_t i = 0; i < others.n; i++)
        rts_findings_append(ctx, &ctx->findings, others.at[i]);
    /* A machine that we read ourselves, or its report, must have a GPU to use. Its lack is a fault like any other. */
    if (!ctx->status && machine->variables_complete == RTS_YES && (machine->packages_complete || !machine->origin) &&
        !rts_findings_get(&ctx->findings, "no-amd-gpu") && !rts_require_gpu(ctx, machine))
        ctx->status = RTS_EXIT_FAULT;
    for (size_t i = 0; !ctx->status && i < ctx->findings.n; i++)
        if (ctx->findings.at[i]->severity == RTS_ERROR)
            ctx->status = RTS_EXIT_FAULT;
}

static void diagnose_one(rts_job *job)
{
    rts_diagnosis diagnosis = examine(job);
    if (job->ctx->options.fix && rts_job_take_back(job))
        diagnosis = examine(job);
    if (diagnosis.cure && (job->machine->origin || job->machine->interpreter)) {
        rts_repair repair = rts_job_find_repair(job, &diagnosis);
        for (size_t i = 0; i < repair.warnings.n; i++)
            rts_findings_append(job->ctx, &job->ctx->findings, repair.warnings.at[i]);
        if (job->ctx->options.fix && rts_job_fix(job, &diagnosis, &repair)) {
            rts_job_observe_code(job);
            diagnosis = examine(job);
        } else {
            rts_job_print_repair(job, &diagnosis, &repair);
        }
    }
    conclude(job, &diagnosis);
}

/* One of several files. No repair is looked up, so nothing is requested. */
static const rts_result *diagnose_case(rts_ctx *ctx, const char *file)
{
    rts_job job = {.ctx = ctx, .result = RTS_NEW(ctx, rts_result)};
    if (rts_job_observe_text(&job, file)) {
        rts_diagnosis diagnosis = examine(&job);
        conclude(&job, &diagnosis);
    }
    *job.result = (rts_result){.ctx = ctx,
                               .command = RTS_DOCTOR,
                               .status = ctx->status,
                               .findings = ctx->findings,
                               .machine = job.machine,
                               .ask = job.result->ask,
                               .file = file};
    return job.result;
}

static void diagnose_many(rts_job *job, const rts_strings *files)
{
    rts_ctx *ctx = job->ctx;
    rts_findings earlier = ctx->findings;
    bool any_faulty = false;
    for (size_t i = 0; i < files->n && !rts_cancelled(ctx); i++) {
        ctx->findings = (rts_findings){0};
        const rts_result *one = diagnose_case(ctx, files->at[i]);
        /* A wrong option is wrong for every file. */
        if (one->status == RTS_EXIT_CANCELLED || rts_findings_get(&one->findings, "bad-option"))
            return;
        RTS_PUSH(ctx, job->result->cases, one);
        any_faulty |= one->status && !rts_findings_get(&one->findings, "nothing-to-diagnose");
        ctx->findings = earlier;
        ctx->status = RTS_EXIT_OK;
    }
    if (any_faulty && !ctx->status)
        ctx->status = RTS_EXIT_FAULT;
}

void rts_run_doctor(rts_job *job)
{
    rts_ctx *ctx = job->ctx;
    rts_strings given = rts_job_files(job), files = {0};
    if (ctx->options.catalog)
        for (rts_findings notes = rts_unused_records(ctx); notes.n; notes.at++, notes.n--)
            rts_findings_append(ctx, &ctx->findings, notes.at[0]);
    if (!rts_expand_folders(ctx, &given, &files))
        return;
    if (given.n > 1 || (given.n && !(files.n == 1 && rts_eq(files.at[0], given.at[0]))))
        diagnose_many(job, &files);
    else if (given.n || job->text.at ? rts_job_observe_text(job, given.n ? given.at[0] : NULL)
                                     : rts_job_observe_here(job, true))
        diagnose_one(job);
}
