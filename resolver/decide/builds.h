/* Source packages that are built against the set, and what catalog/builds.json says that each needs. */
#ifndef RTS_BUILDS_H
#define RTS_BUILDS_H

#include "resolver/decide/needs.h"

/* In the .dist-info of such a package: its rts_source_package, as JSON. */
#define RTS_BUILD_STAMP "rocm-torch-select-build.json"

typedef struct {
    const char *key;            /* a digest of its build files; NULL in a stamp */
    const char *name;           /* NULL until it has run, if its files do not say */
    const rts_version *version; /* or NULL */
    rts_strings requires;       /* to be built, and to run as far as its files say */
    bool is_published;          /* it is an sdist, and not a checkout */
    bool uses_root, has_cpp_code, has_gpu_code;
    const rts_json *record; /* or NULL */
    const char *built_for;  /* in a stamp: see rts_source_set() */

    bool is_stopped; /* the installer cannot resolve it until the set is in place */
    bool is_ready;   /* it may be built */
} rts_source_package;

typedef RTS_LIST(rts_source_package *) rts_source_packages;

/* Without a `destination` the record is the one that the JSON names. */
rts_source_package *rts_source_read(rts_ctx *ctx, const rts_json *json, const rts_destination *destination);
const char *rts_source_json(rts_ctx *ctx, const rts_source_package *source);
/* NULL unless we have built the package. */
rts_source_package *rts_source_of_package(rts_ctx *ctx, const rts_installed_package *package);
const char *rts_source_title(rts_ctx *ctx, const rts_source_package *source);

const rts_json *rts_source_record(rts_ctx *ctx, const rts_source_package *source, const rts_destination *destination);
/* The packages that have a record. */
rts_strings rts_source_names(rts_ctx *ctx, const rts_destination *destination);
/* Whether it compiles GPU code while it is built. */
bool rts_source_compiles(const rts_source_package *source);
/* Whether it does so then, or when it runs. */
bool rts_source_needs_sdk(const rts_source_package *source);

/* Appends what it needs of the GPU packages. `machine` may be NULL. */
void rts_source_add_needs(rts_ctx *ctx, const rts_source_package *source, const rts_destination *destination,
                          const rts_machine *machine, rts_needs *needs);
/* What a build depends on of the installed set, as one text; when that changes, it must be built again. */
const char *rts_source_set(rts_ctx *ctx, const rts_source_package *source, const rts_destination *destination,
                           const rts_machine *machine);
/* Its variables. `evidence` is the catalog's field, which says how each meets the user's value. `sdk` may be NULL. */
rts_facts rts_source_variables(rts_ctx *ctx, const rts_source_package *source, const rts_destination *destination,
                               const char *sdk);
/* Adds to the plan the variables that the `coming` packages, and those that we have built, need at run time. */
void rts_plan_add_built_settings(rts_ctx *ctx, rts_plan *plan, const rts_machine *machine,
                                 const rts_source_packages *coming, const char *site);
/* Takes all but the SDK out of a plan. */
void rts_plan_keep_sdk(rts_ctx *ctx, rts_plan *plan);

/* The plan of an environment that has the SDK and no root, or NULL. */
rts_plan *rts_installed_sdk(rts_ctx *ctx, const rts_machine *machine, const rts_strings *targets);

#endif
