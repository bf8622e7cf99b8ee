/* A machine: its GPUs, Python and packages. It is filled by probes, from a report, or from a paste
 * that shows only a part, so "unknown" is never the same as "absent". */
#ifndef RTS_MACHINE_H
#define RTS_MACHINE_H

#include "core/base/json.h"
#include "core/model/gpu.h"
#include "core/model/installed.h"
#include "core/model/library.h"

typedef struct rts_machine {
    const char *origin;                   /* NULL for this machine, else the report or paste that it came from */
    bool is_fleet;                        /* its GPUs are those of several machines */
    RTS_LIST(rts_gpu *) gpus, other_gpus; /* AMD's; and NVIDIA's and Intel's */
    bool gpus_complete;                   /* a probe that sees every card has answered */
    bool gpus_named;                      /* they come from --gpu */
    const char *probe_trouble;            /* why one could not */
    rts_tristate other_gpu;               /* an NVIDIA card */

    rts_python python;
    const char *unsupported; /* why no ROCm wheel can run on this Python */
    rts_interpreter *interpreter;

    const char *kernel, *kernel_evidence;
    rts_tristate wsl, wsl_device, wsl_library, wsl_native_runtime;
    const char *device_trouble; /* why /dev/kfd or a render node cannot be used */
    rts_facts host;             /* settings of the system, such as a blacklist; the checks take them for symptoms */

    rts_facts variables; /* the masks and overrides */
    rts_tristate variables_complete;
    const rts_fact *mask_hides_all; /* the mask that leaves no GPU, or NULL */
    rts_facts system_rocm;          /* a variable, and the ROCm outside the environment that it leads to */

    RTS_LIST(rts_installed_package *) packages;
    bool packages_complete;
    rts_strings shown; /* otherwise: globs of the names that some listing would have shown */
    rts_tristate torch_has_hip, torch_has_cuda;
    const char *torch_evidence;
    rts_code_summaries code;   /* what the packages' native libraries show */
    const char *guarded_torch; /* the version that our guard pins */
    rts_facts symptoms;        /* named in catalog/symptoms.json, or by a reader */

    /* Only a paste shows these, but for the first. The value of each is NULL when it is unknown. */
    rts_fact compiled_for;  /* the targets that torch lists as its own, separated by spaces */
    rts_fact index;         /* the id of the catalog's channel that was installed from */
    rts_fact index_family;  /* the GPU family in that index's URL */
    rts_fact loaded_family; /* the family in the path of a library that was loaded */
    rts_fact overridden_to; /* the target that the runtime reports, where it is not the GPU's own */
    rts_fact executable;    /* the path of the Python that ran */
    rts_strings commands;   /* those whose output it shows */
    rts_facts errors;       /* the last error lines that no symptom matches, named by the exception or first word */

    /* A paste that lists the packages of several environments gives a machine for each, in a ring. */
    const char *environment; /* this one's name; NULL if there is only one */
    struct rts_machine *next_environment;

    /* The same paste read from tool output and log lines alone; NULL if its sentences add nothing. */
    struct rts_machine *without_mentions;
    rts_facts assumed;  /* what only sentences say; each value is a clause such as "the GPU is Radeon RX 6600" */
    rts_facts disputed; /* unknown because sentences disagree: "gpu", "os", "python", "kernel", a package or variable */
} rts_machine;

rts_machine *rts_machine_new(rts_ctx *ctx);
rts_installed_package *rts_machine_package(const rts_machine *machine, const char *name);
/* Whether it is certainly not installed. */
bool rts_machine_lacks(const rts_machine *machine, const char *name);
/* Whether packages.json or substitutes.json knows the name. A paste and a report hold only such packages. */
bool rts_is_gpu_package(rts_ctx *ctx, const char *name);
/* The targets of the selected GPUs. */
rts_strings rts_machine_targets(rts_ctx *ctx, const rts_machine *machine);
/* The mask that HIP applies: its own variable, or else CUDA's. NULL if neither is set. */
const rts_fact *rts_machine_hip_mask(const rts_machine *machine);
/* The mask that ROCr applies before that one, or NULL. Windows has no ROCr. */
const rts_fact *rts_machine_rocr_mask(const rts_machine *machine);
/* Either of them, or NULL. */
const rts_fact *rts_machine_mask(const rts_machine *machine);
/* The variable in which to give a GPU's `index`. On Linux that is ROCr's, which counts as the kernel does, whereas
 * HIP's numbers depend on which GPUs its release knows. Elsewhere the index came from HIP itself. */
const char *rts_mask_variable(rts_os os, rts_tristate wsl);
/* A variable's value, fit for a terminal. Spaces stay, since one more can void a mask or an override. */
const char *rts_variable_value(rts_ctx *ctx, rts_str value);
/* NAME=VALUE for a message, with quotes where the value is empty or has a space. */
const char *rts_setting_text(rts_ctx *ctx, const rts_fact *variable);

#endif
