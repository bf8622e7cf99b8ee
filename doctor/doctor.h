/* Turns what is known of a machine into findings, by the checks of catalog/checks.json and the rules that selection
 * uses. It only reads the machine that it is given, so it works alike on this one, a report and a paste. */
#ifndef RTS_DOCTOR_H
#define RTS_DOCTOR_H

#include "core/base/ctx.h"
#include "resolver/rules/installed_set.h"

/* How much of the installed set must change. Each value includes those before it. */
typedef enum {
    RTS_CURE_NONE,
    RTS_CURE_ADD,     /* add what is missing to the installed root */
    RTS_CURE_ALIGN,   /* keep the root, and replace what does not go with it */
    RTS_CURE_REPLACE, /* install another build */
} rts_cure;

typedef struct {
    rts_findings findings; /* errors, then warnings, then notes; among equals a cause comes before its effects */
    rts_cure cure;
    rts_strings to_repair; /* the packages beyond the roots and their companions that the repair must cover */
    bool must_uninstall;   /* an installer would leave the wrong files in place */
    bool is_assumed;       /* the need for a repair rests on sentences alone, so nothing may be uninstalled */
    const char *ask;       /* the command whose output would tell the most, or NULL */
} rts_diagnosis;

/* The machine's GPUs must have been chosen. With `packages_only`, only the checks that name a repair are run. */
rts_diagnosis rts_examine(rts_ctx *ctx, const rts_machine *machine, bool packages_only);
/* The same for a machine that may come from a paste: a finding that needs one of its sentences to be true becomes a
 * warning that says so. The GPUs of machine->without_mentions must have been chosen too. */
rts_diagnosis rts_diagnose_machine(rts_ctx *ctx, const rts_machine *machine);
/* What the machine still needs, besides the plan's wheels and variables, before they work on it: a driver, access to
 * the GPU, a newer kernel, a setting of Windows, the removal of a mask or an override. All are warnings, the most
 * pressing first, or notes. The GPUs must have been chosen, and the installed packages do not count. `plan` may be
 * NULL. Empty for a fleet, for another backend, and for GPUs that were only named. */
rts_findings rts_host_findings(rts_ctx *ctx, const rts_machine *machine, const rts_plan *plan);
/* Of the environments of a paste, the one with the gravest finding. For any other machine, `machine`. */
rts_machine *rts_worst_environment(rts_ctx *ctx, rts_machine *machine);
/* Whether a paste shows anything that a check could use. */
bool rts_is_examinable(rts_ctx *ctx, const rts_machine *machine);
/* The installed default root, which must have a ROCm label, with the companions that go with it, on the index of
 * `channels` that published it. No index has confirmed it. NULL if the catalog does not tell the index or a version. */
rts_plan *rts_set_of_installed_build(rts_ctx *ctx, const rts_machine *machine, const rts_strings *channels);
/* The codes of the findings that may be the cause of the machine's symptoms, the likeliest first. */
rts_strings rts_possible_causes(rts_ctx *ctx, const rts_machine *machine);
/* Notes on catalog records that can have no effect: a symptom that no check uses, or a function that does not exist. */
rts_findings rts_unused_records(rts_ctx *ctx);

#endif
