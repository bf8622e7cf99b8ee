/* What the native libraries of an environment's packages show. The machine's packages must have been detected since
 * the last change, and its GPUs chosen. */
#ifndef RTS_INSTALLED_CODE_H
#define RTS_INSTALLED_CODE_H

#include "core/model/library.h"
#include "core/model/machine.h"

/* For an install: adds warnings to the running command for those of the packages `names`, which are normalised, that
 * cannot be loaded or have no code for the GPUs. It never fails the command. */
void rts_warn_of_added_code(rts_ctx *ctx, const rts_machine *machine, const rts_strings *names);

typedef enum {
    RTS_CODE_UNKNOWN,    /* a library cannot be read, or the install is editable and lists none */
    RTS_CODE_NO_LIBRARY, /* it is pure Python */
    RTS_CODE_NOT_AMD,    /* it has libraries, and none has code for an AMD GPU */
    RTS_CODE_AMD,
} rts_code_kind;

rts_code_kind rts_installed_code_kind(rts_ctx *ctx, const rts_installed_package *package);

/* For the doctor and the report: a summary of each package that has AMD code, an obstacle or a library that cannot be
 * read. `torch_targets` receives the targets that torch itself was compiled for, unless its code is split off. */
rts_code_summaries rts_summarise_environment(rts_ctx *ctx, const rts_machine *machine, rts_strings *torch_targets);

static inline bool rts_has_nvidia_gpu(const rts_machine *machine)
{
    for (size_t i = 0; i < machine->other_gpus.n; i++)
        if (machine->other_gpus.at[i]->vendor == RTS_VENDOR_NVIDIA)
            return true;
    return false;
}

#endif
