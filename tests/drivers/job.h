/* A whole command from arguments: COMMAND [OPTION VALUE]..., where the command is "select" or a file to diagnose. */
#ifndef JOB_H
#define JOB_H

#include "api/rocm_torch_select.h"

#include <string.h>

/* Copies its JSON into `answer`, and returns its status. */
static int run_job(char **arguments, char *answer, size_t room)
{
    rts_ctx *ctx = rts_open();
    int status = ctx ? RTS_OK : RTS_NO_MEMORY;
    for (char **option = arguments + 1; !status && *option; option += 2)
        status = rts_set(ctx, option[0], option[1]);
    if (!status) {
        const rts_result *result = strcmp(*arguments, "select") ? rts_diagnose(ctx, *arguments) : rts_select(ctx);
        const char *json = rts_render(result, "json");
        status = json && strlen(json) < room ? rts_status(result) : RTS_NO_MEMORY;
        if (status != RTS_NO_MEMORY)
            memcpy(answer, json, strlen(json) + 1);
    }
    rts_close(ctx);
    return status;
}

#endif
