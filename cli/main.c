/* Runs the command that the arguments ask for, and writes its result. */
#include "cli.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Where the answer goes, or NULL. In front of another program stdout is that program's, and we speak only of what we
 * did. -q drops the account of a change, but not an answer that was asked for. */
static FILE *stream_of_answer(const cli_request *request, const rts_result *result)
{
    const cli_command *command = request->command;
    if (request->format || !command)
        return stdout;
    if (command->is_installer)
        return !request->quiet && rts_count(result, "actions") ? stderr : NULL;
    return request->quiet && cli_among(command->name, "install download undo clean") ? NULL : stdout;
}

static int show(const cli_request *request, const rts_result *result)
{
    const char *format = request->format ? request->format : "text";
    const char *answer = rts_render(result, format), *messages = rts_render(result, "messages");
    if (!messages || (!answer && !*request->error)) {
        cli_show(stderr, "error: out of memory [out-of-memory]\n");
        return RTS_NO_MEMORY;
    }
    cli_show_findings(messages, request->quiet);
    FILE *stream = answer ? stream_of_answer(request, result) : NULL;
    if (stream && !strcmp(format, "text"))
        cli_show(stream, answer);
    else if (stream)
        cli_write(stream, answer, strlen(answer));
    return rts_status(result);
}

/* On Windows the guard's uv is a copy of this program, since it must be an .exe. */
static bool is_named(const char *typed_path, const char *wanted)
{
    char name[CLI_NAME_SIZE];
    return !strcmp(cli_program_name(typed_path, name), wanted) ||
           !strcmp(cli_program_name(cli_own_path(), name), wanted);
}

static void read_as_shim(cli_request *request, int count, char **arguments)
{
    static const cli_command uv = {.name = "shim", .is_installer = true}, uvx = {.name = "uvx", .is_installer = true};
    request->command = is_named(arguments[0], "uvx") ? &uvx : &uv;
    for (int i = 1; i < count; i++)
        request->arguments[request->argument_count++] = arguments[i];
}

static int obey(cli_request *request, int count, char **arguments)
{
    rts_ctx *ctx = request->ctx;
    bool is_shim = is_named(arguments[0], "uv") || is_named(arguments[0], "uvx");
    if (!is_shim && count == 3 && !strcmp(arguments[1], "generate") && cli_generate(arguments[2]))
        return RTS_OK;
    if (rts_set(ctx, "helper", cli_own_path()) == RTS_NO_MEMORY ||
        rts_set(ctx, "show-installer", "1") == RTS_NO_MEMORY || rts_set(ctx, "replace-process", "1") == RTS_NO_MEMORY)
        return RTS_NO_MEMORY;
    if (is_shim)
        read_as_shim(request, count, arguments);
    else
        cli_read_arguments(request, count, arguments);
    if (request->help) {
        cli_help(request->command);
        return RTS_OK;
    }
    if (request->version) {
        printf("rocm-torch-select %s\n", rts_version_string());
        return RTS_OK;
    }
    if (*request->error)
        return show(request, rts_usage_error(ctx, request->error));
    cli_attach(ctx, request->quiet);
    const cli_command *command = request->command ? request->command : cli_command_named("select");
    return show(request, rts_execute(ctx, command->name, request->argument_count, request->arguments));
}

int cli_main(int count, char **arguments)
{
    const char **own_arguments = calloc((size_t)count + 1, sizeof *own_arguments);
    cli_request request = {.ctx = rts_open(), .arguments = own_arguments};
    const char *answer = count == 2 ? rts_helper_answer(request.ctx, arguments[1]) : NULL;
    if (answer) {
        (void)fputs(answer, stdout);
        (void)fflush(stdout);
        cli_exit_at_once();
    }
    int status = request.ctx && own_arguments ? obey(&request, count, arguments) : RTS_NO_MEMORY;
    rts_close(request.ctx);
    free((void *)own_arguments);
    /* Half an answer on a full disk must not pass for a whole one. */
    if ((fflush(stdout) || ferror(stdout)) && status <= RTS_FAULT_FOUND) {
        if (errno != EPIPE)
            (void)fprintf(stderr, "error: cannot write the output: %s [write-failed]\n", strerror(errno));
        status = RTS_INSTALL_FAILED;
    }
    return status;
}
