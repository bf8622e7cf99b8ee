/* A result: all that one command has to show. */
#ifndef RTS_RESULT_H
#define RTS_RESULT_H

#include "core/model/library.h"
#include "core/model/plan.h"

typedef enum {
    RTS_SELECT,
    RTS_DETECT,
    RTS_LIST_SETS,
    RTS_INSTALL,
    RTS_DOWNLOAD,
    RTS_DOCTOR,
    RTS_REPORT,
    RTS_EXPLAIN,
    RTS_INSPECT
} rts_command;

typedef struct rts_result {
    rts_ctx *ctx;
    rts_command command;
    rts_exit status;
    rts_findings findings;
    const rts_machine *machine;
    const rts_plan *plan;
    rts_rejections rejections; /* with --explain */
    rts_offers offers;
    rts_strings actions;         /* what install or download did, or would do */
    const char *install_command; /* for `select` with an application: what installs that and the set */
    bool changed;                /* the environment was modified */
    rts_strings repair;          /* the doctor's commands */
    const char *ask;             /* the command whose output the doctor lacks */
    const char *document;        /* a report; or what to explain: finding codes, separated by spaces, or a package */

    rts_native_packages inspected;
    const rts_native_package *compared_torch; /* what their symbols were compared with, or NULL */

    /* `doctor` with several files has a result for each. */
    RTS_LIST(const struct rts_result *) cases;
    const char *file; /* of such a case */
} rts_result;

#endif
