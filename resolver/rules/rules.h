/* What goes with what, as pure functions of wheels and the catalog. Selection and the doctor both use these. */
#ifndef RTS_RULES_H
#define RTS_RULES_H

#include "core/model/plan.h"

/* The facts about a build that a catalog record's scope can name. */
typedef struct {
    const rts_version *torch; /* the default root's version; NULL in a set without it */
    const rts_version *rocm;  /* NULL when unknown, and for another backend */
    const char *publisher;    /* "therock", "pytorch", "radeon" or NULL */
    rts_layout layout;
    rts_os os;
    rts_tristate wsl;
    const char *family;
    rts_backend backend; /* RTS_BACKEND_NONE counts as ROCm */
} rts_build;

/* Whose build this is, judged by its label; for a wheel that comes from no channel. */
const char *rts_publisher_of(const rts_wheel *root, rts_layout layout);
/* Whether a record's scope holds the build, and `gfx` too unless that is NULL. */
bool rts_record_applies(rts_ctx *ctx, const rts_json *record, const rts_build *build, const char *gfx);
/* The first record of rules.json with that effect against the build on `gfx`, or NULL. */
const rts_json *rts_rule_against(rts_ctx *ctx, const rts_build *build, const char *gfx, const char *effect);
/* Whether two wheels come from one build, as far as their labels show. */
bool rts_same_build(const rts_wheel *a, const rts_wheel *b);
/* Whether `sdk` is a later patch release of the ROCm that a root's label names, as 10.2.1 is of 10.2.0. */
bool rts_is_sdk_patch(const rts_version *sdk, const rts_version *rocm);

/* What members.json expects `parent`, at `version`, to require for those targets. With `only_forgotten`, just the
 * requirements that its published metadata leaves out. */
rts_requirements rts_expected_requirements(rts_ctx *ctx, const rts_build *build, const char *parent,
                                           const rts_version *version, const rts_strings *targets, bool only_forgotten);
/* Whether asking for that extra brings in any package. */
bool rts_has_extra(rts_ctx *ctx, const rts_metadata *metadata, const rts_python *python, const char *extra);
/* Whether it has extras for GPU targets, as the builds with device wheels do. */
bool rts_has_device_extras(const rts_metadata *metadata);

/* kernels.c */
/* Whether the catalog says that the root package itself was compiled for `gfx`. */
rts_tristate rts_compiled_for(rts_ctx *ctx, const rts_build *build, const char *gfx);
/* Whether the files inside `wheels` include kernels for `gfx`. With RTS_NO, `why` receives the evidence. */
rts_tristate rts_kernels_in(rts_ctx *ctx, const rts_wheels *wheels, const char *gfx, const char **why);

/* pairing.c */
/* The record of pairings.json for this version of the root package, or NULL if it has none. */
const rts_json *rts_pairing_for(rts_ctx *ctx, const char *root, const rts_version *version, const rts_version *rocm);
/* The same for the default root. */
const rts_json *rts_pairing_of(rts_ctx *ctx, const rts_version *version, const rts_version *rocm);
/* Whether that record lists the companion's version. */
bool rts_pairing_lists(rts_ctx *ctx, const rts_json *record, const rts_wheel *companion);
/* What a package's own metadata says of this version of its root: RTS_YES if it pins it, RTS_NO if it excludes it. */
rts_tristate rts_companion_pins(rts_ctx *ctx, const rts_wheel *companion, const rts_version *root,
                                const rts_python *python);

typedef struct {
    rts_wheels fitting;   /* paired by the catalog or by inference, the best first */
    bool inferred;        /* the catalog did not pair them */
    rts_wheels unclaimed; /* other versions, which only a pin in their own metadata could pair */
} rts_pairing;

/* Which of a build's `companions`, all of one project, go with `root`. `roots` holds every root of that build. */
rts_pairing rts_pair(rts_ctx *ctx, const rts_wheel *root, const rts_wheels *roots, const rts_wheels *companions);
/* Whether two installed versions cannot work together. It never condemns a pair that rts_pair() gives. */
bool rts_pair_is_broken(rts_ctx *ctx, const rts_wheel *root, const rts_wheel *companion);

#endif
