/* What an install asks about the packages that it added: added_code PYTHON GPU NAME...
 * Prints "NAME KIND" for each, and then "SEVERITY CODE" for each finding. */
#include "api/commands/installed_code.h"
#include "api/rocm_torch_select.h"
#include "detector/gpu/gpu.h"
#include "detector/python/python.h"

#include <stdio.h>

static void look(rts_ctx *ctx, void *data)
{
    static const char *const kinds[] = {[RTS_CODE_UNKNOWN] = "unknown",
                                        [RTS_CODE_NO_LIBRARY] = "no-library",
                                        [RTS_CODE_NOT_AMD] = "not-amd",
                                        [RTS_CODE_AMD] = "amd"};
    char **arguments = data;
    rts_machine *machine = rts_machine_new(ctx);
    rts_strings gpus = rts_split(ctx, arguments[1], ","), names = {0};
    if (!rts_detect_python(ctx, machine, arguments[0], true) || !rts_detect_named_gpus(ctx, machine, &gpus))
        return;
    rts_choose_gpus(ctx, machine, false, false);
    rts_detect_packages(ctx, machine);
    for (char **name = arguments + 2; *name; name++) {
        RTS_PUSH(ctx, names, *name);
        printf("%s %s\n", *name, kinds[rts_installed_code_kind(ctx, rts_machine_package(machine, *name))]);
    }
    rts_warn_of_added_code(ctx, machine, &names);
    for (size_t i = 0; i < ctx->findings.n; i++)
        printf("%s %s\n", rts_severity_name(ctx->findings.at[i]->severity), ctx->findings.at[i]->code);
}

int main(int count, char **arguments)
{
    rts_ctx *ctx = rts_open();
    int status = ctx && count > 3 && rts_protect(ctx, look, arguments + 1) ? (int)ctx->status : RTS_BAD_INPUT;
    rts_close(ctx);
    return status;
}
