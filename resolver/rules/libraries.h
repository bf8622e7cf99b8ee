/* Whether a package's native libraries can be loaded beside a torch, and have code for a GPU. docs/inspect.md gives
 * the rule in words. */
#ifndef RTS_RULES_LIBRARIES_H
#define RTS_RULES_LIBRARIES_H

#include "core/base/finding.h"
#include "core/model/library.h"

/* What libraries are compared with. */
typedef struct {
    const rts_native_package *torch; /* NULL if there is none */
    rts_backend backend;             /* of that torch */
    int hip;                         /* the major version of its HIP; 0 when unknown */
    bool lacks_cuda;                 /* the GPU is AMD's */
    rts_map symbols;                 /* those of torch's libraries that were read, each with the files that define it */
} rts_runtime;

/* `torch` may be NULL. */
rts_runtime rts_runtime_of(rts_ctx *ctx, const rts_native_package *torch, bool has_amd_gpu, bool has_nvidia_gpu);
/* Sets the `obstacle` of each library, which must have been read, and sums the package up. */
rts_code_summary *rts_summarise_code(rts_ctx *ctx, rts_native_package *package, const rts_runtime *runtime);
/* The findings on a package, for GPUs with those targets. A fault gets the severity `of_fault`. */
rts_findings rts_code_findings(rts_ctx *ctx, const rts_code_summary *summary, const rts_strings *targets,
                               rts_severity of_fault);

#endif
