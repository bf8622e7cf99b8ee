/* The one way in which an environment gets its packages. `install`, `pip`, `uv`, the guard, `run` and `doctor --fix`
 * each make a request; `select` and `download` stop at the decision.
 *
 *   decide.c   surveys what the request would install with the GPU packages hidden, and has the set chosen for that
 *   survey.c   takes note of the source packages among that, which must wait for the set
 *   trials.c   if no set fits, lets the installer go back to older releases for each set in turn
 *   change.c   fetches the set, and in one transaction installs it, runs the user's command, checks and guards
 *   building.c lets those source packages be built in that transaction
 *
 * False means failed, with a finding that says why. */
#ifndef RTS_PIPELINE_H
#define RTS_PIPELINE_H

#include "api/commands/commands.h"
#include "environment/transaction.h"
#include "resolver/download/dependencies.h"

typedef struct {
    const rts_plan *plan;      /* NULL if no set is needed */
    rts_requirements ordinary; /* with no plan to hold them: what takes the place of packages for CUDA */
    const rts_survey *survey;  /* NULL if the installer has nothing to do. It may have failed, in front of one */
    const rts_terms *terms;    /* under which the user's command gives that survey's releases */
    rts_needs needs;
    bool needs_us;      /* otherwise the user's command can run as typed */
    rts_findings notes; /* those that hold even then */
} rts_decision;

/* request.c */

/* Gives job->installer the request and the machine's Python, and asks it for its settings, unless that is done. */
bool rts_job_open_installer(rts_job *job);
/* Why the request's installer cannot be run, or NULL. */
const char *rts_job_installer_obstacle(const rts_job *job);
/* The user's indexes, as options; see rts_installer_kind. */
rts_arguments rts_job_indexes(rts_job *job);
bool rts_job_is_dry_run(const rts_job *job);
/* The members that the user asks to install again; "*" stands for all. */
rts_strings rts_job_reinstalls(const rts_job *job);

/* venv.c */

/* With --venv and no environment there: chooses a Python, and makes the environment unless nothing will be installed.
 */
bool rts_job_prepare_venv(rts_job *job);

/* decide.c. The job's machine must have its Python. */

bool rts_job_decide(rts_job *job, rts_decision *decision);

/* survey.c */

/* The installer's survey, with its `builds` and what they need. NULL after failing. */
rts_survey *rts_job_survey(rts_job *job, const rts_terms *terms);
/* Before any download: says what cannot work on this GPU, or cannot be compiled here. */
bool rts_job_check_builds(rts_job *job, const rts_decision *decision);

/* building.c */

typedef struct {
    rts_job *job;
    rts_transaction *transaction;
    const rts_destination *destination;
    /* Private. */
    const char *sdk, *unpacked; /* the compiler's folder, and the .dist-info of the SDK that it belongs to */
    uint64_t began, next_sign;
} rts_building;

/* For the installer's `tick`. */
void rts_building_tick(void *building);
/* Call this when the set is in place. With `must_survey`, the survey is out of date, and must be made again. */
bool rts_building_prepare(rts_building *building, const rts_survey *survey, bool *must_survey);
/* After the user's command: checks and stamps its builds, and builds again those of an earlier set. */
bool rts_building_finish(rts_building *building, const rts_survey *survey, bool set_has_changed);
/* After a failure: shows the first error of a build, and keeps its log. */
void rts_building_explain(rts_building *building);

/* trials.c */

/* One survey, and the set for it. */
typedef struct {
    const rts_terms *terms;
    const rts_survey *survey;
    rts_question question;
    rts_choice choice;
    const rts_survey *before_clash; /* if the set's own requirements had to be added: the survey without them */
} rts_trial;

static inline bool rts_trial_is_solved(const rts_trial *trial)
{
    return !trial->survey->status && (trial->choice.plan || !trial->choice.needs_set);
}

/* Surveys under `terms`, and chooses for the needs that `question` has and those that the survey shows. */
bool rts_job_try(rts_job *job, const rts_question *question, const rts_terms *terms, rts_trial *trial);
/* Replaces a trial that found no set by the one with the newest releases that does, if there is one. It warns of
 * each release that was given up for the set. */
bool rts_job_try_older(rts_job *job, const rts_question *question, rts_trial *trial);

/* change.c */

/* Waits for other installs into the environment, takes back one that was killed, and reads the packages. */
bool rts_job_lock(rts_job *job);
/* Carries out a decision, or with a dry run describes it. The environment must be locked for the first. */
bool rts_job_change(rts_job *job, const rts_decision *decision);

/* account.c: what a change says, before and after. */

void rts_job_describe(rts_job *job, const rts_decision *decision);
/* Warns of native libraries that cannot work here, among the releases that a command has installed. */
void rts_job_look_at_added(rts_job *job, const rts_survey *survey);
void rts_job_announce(rts_job *job, const rts_plan *plan, const rts_wheels *to_add);
/* `outcome` is NULL if no installer ran. `is_newly_guarded` says that there was no guard before. */
void rts_job_account(rts_job *job, const rts_decision *decision, const rts_outcome *outcome, bool is_newly_guarded);

/* download_releases.c: adds the decision's releases to a request that has its plan and indexes. */
bool rts_job_add_releases(rts_job *job, const rts_decision *decision, rts_download_request *request);

/* pipeline.c */

/* For `select` and `download`: finds the machine and its Python, for a request that only surveys. */
bool rts_job_prepare_to_choose(rts_job *job);
/* Decides and changes. The job's machine must have its interpreter. */
bool rts_job_install(rts_job *job);

#endif
