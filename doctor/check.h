/* Private to doctor/: the state of one examination, and what a check may call. Every check is a record of
 * catalog/checks.json. One that must compute names a function of checks/checks.h. */
#ifndef RTS_CHECK_H
#define RTS_CHECK_H

#include "core/model/package.h"
#include "doctor/doctor.h"

/* A finding, with what it takes to repair it. */
typedef struct {
    rts_finding *finding;
    const rts_json *check;
    rts_cure cure;
    const char *package; /* a package outside the roots and companions that the repair must cover, or NULL */
    bool must_uninstall, is_assumed;
} rts_fault;

typedef struct {
    rts_ctx *ctx;
    const rts_machine *machine;
    const rts_json *check; /* the record that is running */
    RTS_LIST(rts_fault *) faults;
    rts_strings explained; /* symptoms that a finding accounts for, which later checks leave alone */
    rts_strings paired;    /* packages that a check has fitted to their root */
    bool is_over;          /* no later check applies to this machine */

    const rts_installed_package *torch; /* the default root; NULL when it is absent or unknown */
    rts_tristate is_rocm;               /* whether that is a ROCm build */
    rts_build build;
    RTS_LIST(const rts_installed_package *) packages; /* the installed roots, companions, tritons, SDK and kernels */
    rts_strings targets;    /* what they must serve: each GPU's target, or the sibling that an override names */
    rts_requirements unmet; /* what they require, and is not installed */
} rts_exam;

static inline bool rts_has_other_gpu(const rts_machine *machine)
{
    return machine->other_gpu == RTS_YES || machine->other_gpus.n;
}

/* doctor.c */

/* Every check; those that name a repair of the packages; or those that are marked `host`. */
typedef enum { RTS_CHECK_ALL, RTS_CHECK_PACKAGES, RTS_CHECK_HOST } rts_check_scope;

rts_exam *rts_run_checks(rts_ctx *ctx, const rts_machine *machine, rts_check_scope scope);
rts_diagnosis rts_exam_diagnosis(const rts_exam *e);
/* Adds a finding with the running check's code and repair. A NULL `hint` is the check's, or else the code's. */
rts_fault *rts_add_fault(rts_exam *e, rts_severity severity, const char *hint, const char *format, ...)
    RTS_PRINTF(4, 5);
/* Whether its label is a commit and names no runtime, as that of a build from source is. It takes NULL. */
bool rts_is_own_build(const rts_installed_package *package);
/* The most severe finding so far with that code, or NULL. */
rts_fault *rts_fault_with_code(const rts_exam *e, const char *code);
/* The installed root of that package's stack, or NULL. */
const rts_installed_package *rts_root_of(const rts_exam *e, const char *name);
/* The command that sets a variable in this user's shell, or with NULL unsets it. */
const char *rts_shell_setting(const rts_exam *e, const char *name, const char *value);

/* assumptions.c */

/* rts_diagnose_machine() for this one of a paste's environments. */
rts_diagnosis rts_diagnose_environment(rts_ctx *ctx, const rts_machine *machine);

/* catalog_checks.c */

/* Whether the running check's `when` holds, and none of its `unless`. */
bool rts_check_applies(rts_exam *e);
/* Reports the running check, which has no function, in its own words. */
void rts_report_check(rts_exam *e);
/* Whether anything shows that this machine has an AMD GPU or ROCm. */
bool rts_shows_amd(const rts_exam *e);

/* evidence.c. Lists of symptoms are space-separated. */

bool rts_has_symptom(const rts_exam *e, const char *names);
/* Whether one of the symptoms was seen, and no earlier finding accounts for it. */
bool rts_has_open_symptom(const rts_exam *e, const char *names);
/* Whether the catalog marks the symptom as only a sign of something, and no error. */
bool rts_is_context_symptom(rts_ctx *ctx, const char *name);
/* Each of these takes NULL, and then quotes nothing. */
void rts_quote_line(rts_exam *e, rts_fault *fault, const char *evidence);
void rts_quote_package(rts_exam *e, rts_fault *fault, const rts_installed_package *package);
void rts_quote_gpu(rts_exam *e, rts_fault *fault, const char *gfx);
void rts_quote_fact(rts_exam *e, rts_fault *fault, const rts_fact *fact);
/* Quotes those of the symptoms that were seen, which the fault then accounts for. */
void rts_explain_symptoms(rts_exam *e, rts_fault *fault, const char *names);
/* The same for the symptoms in the running check's `explains`. */
void rts_explain_listed(rts_exam *e, rts_fault *fault);

/* next_question.c */

/* The one command whose output would add the most to a paste or a report, or NULL. `first` may be NULL. */
const char *rts_next_question(const rts_exam *e, const rts_fault *first);

#endif
