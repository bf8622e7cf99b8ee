/* The public calls that open a context and run a command. */
#include "api/call.h"
#include "api/commands/commands.h"
#include "plugins/formats/formats.h"

#include <stdlib.h>

#define SAME(inner, outer) ((int)RTS_EXIT_##inner == (int)RTS_##outer)
_Static_assert(SAME(FAULT, FAULT_FOUND) && SAME(USAGE, BAD_INPUT) && SAME(NO_GPU, NO_GPU) && SAME(NO_SET, NO_SET) &&
                   SAME(NETWORK, INDEX_FAILED) && SAME(INSTALL, INSTALL_FAILED) && SAME(MEMORY, NO_MEMORY) &&
                   SAME(CANCELLED, CANCELLED),
               "the exit codes must agree");

const char *rts_version_string(void) { return RTS_VERSION; }

rts_ctx *rts_open(void) { return calloc(1, sizeof(rts_ctx)); }

void rts_close(rts_ctx *ctx)
{
    if (ctx)
        rts_memory_free(ctx);
    free(ctx);
}

void rts_on_log(rts_ctx *ctx, void (*log)(void *, const char *), void *user)
{
    if (ctx)
        ctx->log = log, ctx->log_user = user;
}

void rts_on_progress(rts_ctx *ctx, void (*progress)(void *, const char *, uint64_t, uint64_t), void *user)
{
    if (ctx)
        ctx->progress = progress, ctx->progress_user = user;
}

void rts_on_confirm(rts_ctx *ctx, int (*confirm)(void *, const char *), void *user)
{
    if (ctx)
        ctx->confirm = confirm, ctx->confirm_user = user;
}

void rts_on_cancel(rts_ctx *ctx, int (*cancel)(void *), void *user)
{
    if (ctx)
        ctx->cancel = cancel, ctx->cancel_user = user;
}

typedef struct {
    const char *command;
    size_t count;
    const char *const *arguments;
    rts_job job;
} call;

static bool take_arguments(rts_job *job, const rts_command_entry *command, const call *c)
{
    rts_ctx *ctx = job->ctx;
    for (size_t i = 0; i < c->count; i++) {
        if (command->takes == RTS_TAKES_NOTHING || !c->arguments || !c->arguments[i])
            return rts_fail(ctx, RTS_EXIT_USAGE, "bad-option", NULL, "%s takes no %s", command->name,
                            command->takes == RTS_TAKES_NOTHING ? "arguments" : "NULL argument");
        const char *word = rts_dup(ctx, rts_s(c->arguments[i]));
        RTS_PUSH(ctx, job->arguments, word);
        if (command->takes == RTS_TAKES_REQUIREMENTS || (command->takes == RTS_TAKES_FOLDER_AND_REQUIREMENTS && i))
            RTS_PUSH(ctx, job->requirements, word);
    }
    job->in_front = command->takes == RTS_TAKES_INSTALLER_ARGUMENTS;
    if (c->count)
        job->argument = command->takes == RTS_TAKES_TEXT ? rts_join(ctx, &job->arguments, " ") : job->arguments.at[0];
    return true;
}

static void run_command(call *c, const rts_command_entry *command)
{
    rts_job *job = &c->job;
    rts_ctx *ctx = job->ctx;
    const rts_format *format = rts_format_named(ctx->given.format ? ctx->given.format : "text");
    rts_strings formats = rts_format_names(ctx, (int)command->result);
    job->result->command = command->result;
    if (!(format->commands >> command->result & 1))
        rts_fail(ctx, RTS_EXIT_USAGE, "bad-option", rts_fmt(ctx, "it has %s", rts_join(ctx, &formats, ", ")),
                 "%s has no format %s", command->name, format->name);
    else if (take_arguments(job, command, c) &&
             rts_options_complete(ctx, command->result == RTS_DOCTOR && (job->argument || job->text.at)) &&
             rts_catalog_open(ctx)) {
        bool makes_venv = command->result == RTS_SELECT || command->result == RTS_DOWNLOAD ||
                          (command->result == RTS_INSTALL && command->takes != RTS_TAKES_NOTHING);
        if (ctx->options.venv && !makes_venv)
            rts_fail(ctx, RTS_EXIT_USAGE, "no-python", "`install` makes it", "there is no environment %s",
                     ctx->options.venv);
        else
            command->run(job);
    }
    rts_job_close(job);
    job->result->machine = job->machine;
    rts_format_check(ctx, format, job->result);
}

static void work(rts_ctx *ctx, void *data)
{
    call *c = data;
    ctx->status = RTS_EXIT_OK;
    ctx->findings = (rts_findings){0};
    rts_result *result = c->job.result = RTS_NEW(ctx, rts_result);
    result->ctx = c->job.installer.ctx = c->job.environment.ctx = ctx;
    const rts_command_entry *command = rts_command_named(c->command);
    if (command)
        run_command(c, command);
    else
        rts_fail(ctx, RTS_EXIT_USAGE, "bad-option", NULL, "there is no command \"%s\"", c->command ? c->command : "");
    if (ctx->status == RTS_EXIT_CANCELLED)
        rts_finding_add(ctx, RTS_ERROR, "cancelled", NULL, "cancelled");
    result->status = ctx->status;
    result->findings = ctx->findings;
}

static const rts_result *run(call c)
{
    return rts_api_call(c.job.ctx, work, &c) ? c.job.result : &rts_no_memory_result;
}

const rts_result *rts_execute(rts_ctx *ctx, const char *command, size_t count, const char *const *arguments)
{
    return run((call){command, count, arguments, {.ctx = ctx}});
}

const rts_result *rts_select(rts_ctx *ctx) { return rts_execute(ctx, "select", 0, NULL); }

const rts_result *rts_detect(rts_ctx *ctx) { return rts_execute(ctx, "detect", 0, NULL); }

const rts_result *rts_list(rts_ctx *ctx) { return rts_execute(ctx, "list", 0, NULL); }

const rts_result *rts_install(rts_ctx *ctx) { return rts_execute(ctx, "install", 0, NULL); }

const rts_result *rts_download(rts_ctx *ctx, const char *folder)
{
    return rts_execute(ctx, "download", folder != NULL, &folder);
}

const rts_result *rts_diagnose(rts_ctx *ctx, const char *path)
{
    return rts_execute(ctx, "doctor", path != NULL, &path);
}

const rts_result *rts_diagnose_text(rts_ctx *ctx, const char *bytes, size_t size)
{
    return run((call){"doctor", 0, NULL, {.ctx = ctx, .text = bytes ? (rts_str){bytes, size} : rts_s("")}});
}

const rts_result *rts_report(rts_ctx *ctx) { return rts_execute(ctx, "report", 0, NULL); }

const rts_result *rts_explain(rts_ctx *ctx, const char *code)
{
    return rts_execute(ctx, "explain", code != NULL, &code);
}

typedef struct {
    const char *argument, *answer;
} helper_call;

static void answer_as_helper(rts_ctx *ctx, void *data)
{
    helper_call *c = data;
    c->answer = rts_probe_child_answer(ctx, c->argument);
}

const char *rts_helper_answer(rts_ctx *ctx, const char *argument)
{
    helper_call c = {argument, NULL};
    return argument && rts_api_call(ctx, answer_as_helper, &c) ? c.answer : NULL;
}
