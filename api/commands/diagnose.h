/* What the doctor and report commands share. */
#ifndef RTS_COMMANDS_DIAGNOSE_H
#define RTS_COMMANDS_DIAGNOSE_H

#include "api/commands/commands.h"

/* report.c. Each sets job->machine and chooses its GPUs; false after failing. */

/* This machine, with its packages if there is a Python. */
bool rts_job_observe_here(rts_job *job, bool need_python);
/* Its last step, to repeat after a change: reads the native libraries of the installed packages. */
void rts_job_observe_code(rts_job *job);
/* The report or paste in the file `path`, or with NULL in job->text. */
bool rts_job_observe_text(rts_job *job, const char *path);
/* The files that the command was given, as arguments or with --machine. */
rts_strings rts_job_files(const rts_job *job);

/* repair.c */

typedef struct {
    const rts_plan *plan;    /* NULL if no set was found */
    rts_findings warnings;   /* the limits of installed applications that the plan breaks */
    const char *outage;      /* what could not be read while the installed root's own set was looked up, or NULL */
    bool is_unconfirmed;     /* no index answered for that set, so the plan, if any, is made from the root's label */
    bool needs_other_python; /* there is no set for this Python, but for a common one */
    const rts_destination *destination;
} rts_repair;

/* The smallest change that mends the packages: the installed root's own set if its index still has it whole, or else
 * the best set that the installed applications allow. */
rts_repair rts_job_find_repair(rts_job *job, const rts_diagnosis *diagnosis);
/* Writes the repair's commands into the result. It may add a finding to the diagnosis. */
void rts_job_print_repair(rts_job *job, rts_diagnosis *diagnosis, const rts_repair *repair);
/* Appends the shell lines that set or unset variables as the plan needs. */
void rts_job_add_settings(rts_job *job, const rts_plan *plan, rts_strings *lines);

/* fix.c */

/* Installs the repair, if the user agrees. True if it changed the packages. */
bool rts_job_fix(rts_job *job, const rts_diagnosis *diagnosis, const rts_repair *repair);

#endif
