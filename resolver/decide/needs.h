/* What an application asks of the GPU packages, and which packages an installer must leave to us. */
#ifndef RTS_NEEDS_H
#define RTS_NEEDS_H

#include "resolver/rules/treatment.h"

/* One requirement, and who has it. Its marker has been found to hold. */
typedef struct {
    const char *parent;                /* a package, or a place such as "requirements.txt, line 3"; NULL if unknown */
    const rts_version *parent_version; /* NULL unless `parent` is a package */
    const rts_requirement *requirement;
    enum {
        RTS_WANTED,
        RTS_CONSTRAINT,     /* it limits the package, and does not ask for it */
        RTS_INSTALLED_LIMIT /* the same, from an installed package that stays */
    } kind;
} rts_demand;

typedef RTS_LIST(rts_demand) rts_needs;

/* "tuner-core 2.0 requires torch>=2.4,<2.15". */
const char *rts_demand_text(rts_ctx *ctx, const rts_demand *demand);
/* Whether `version` meets the specifier, with the label of a pin such as ==2.7.0+cu128 ignored. */
bool rts_allows_public(const rts_specifier *spec, const rts_version *version);

/* Where packages are going, which decides how each is treated. */
typedef struct {
    rts_backend backend;
    rts_python python;
    rts_strings targets;
    rts_strings visible; /* GPU packages that the installer gets after all, such as a build that the user names */
    rts_strings present; /* packages that count as installed, though no set holds them */
    bool has_own_root;   /* the user built torch, so nothing of its stack comes from a set */
} rts_destination;

rts_treatment rts_treatment_at(rts_ctx *ctx, const rts_destination *destination, const rts_requirement *requirement);
/* Whether the installer must not see this package, because we install it, replace it or leave it out. */
bool rts_is_hidden(rts_ctx *ctx, const rts_destination *destination, const char *name);
/* The same as a list of names and globs, of which the first match counts. One that starts with "!" is visible. */
rts_strings rts_hidden_patterns(rts_ctx *ctx, const rts_destination *destination);
/* Notes what an environment's packages change: a torch of the user's own, and GPU builds that stand for plain ones. */
void rts_destination_read(rts_ctx *ctx, rts_destination *destination, const rts_machine *machine, bool keep_own_root);
/* Notes a requirement that names a build of the user's own, which the installer then gets as it is. */
void rts_destination_allow_own(rts_ctx *ctx, rts_destination *destination, const rts_requirement *requirement);

/* Appends the limits that the machine's packages set on GPU packages, less those of the packages named in `leaving`. A
 * limit that is broken already was set aside before, by --relax or by hand, and is left out. */
void rts_add_installed_limits(rts_ctx *ctx, const rts_machine *machine, const rts_strings *leaving, rts_needs *needs);
/* Appends what these packages require of hidden ones, by their metadata. `asked` are the user's lines. */
void rts_add_needs_of(rts_ctx *ctx, const rts_destination *destination, const rts_wheels *packages,
                      const rts_needs *asked, rts_needs *needs);
/* What the members of `plan` require of ordinary packages. */
rts_requirements rts_plan_requirements(rts_ctx *ctx, const rts_plan *plan);

#endif
