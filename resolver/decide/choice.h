/* The one place that decides which set an environment gets: the installed one, that one completed, or another. It
 * starts no process. Every command that installs or repairs asks here. */
#ifndef RTS_CHOICE_H
#define RTS_CHOICE_H

#include "resolver/decide/needs.h"
#include "resolver/select/select.h"

typedef enum {
    RTS_KEEP_IF_IT_FITS,
    RTS_KEEP_ALWAYS, /* under the guard: a set may be completed, and never moved */
    RTS_SAME_BUILD,  /* its files are to be installed again */
    RTS_UPGRADE,
    RTS_REPLACE /* the installed build is at fault */
} rts_intent;

typedef struct {
    rts_net *net;
    const rts_query *options; /* the question of the options alone */
    const rts_destination *destination;
    const rts_machine *environment; /* with its packages; NULL if what is installed does not count */
    rts_needs needs;
    rts_intent intent;
    const rts_wheel *earlier_root;   /* of a guard or a project, for when none is installed; or NULL */
    const rts_version *root_version; /* only sets with this public version of the root; or NULL */
    bool keeps_companions;           /* an application that needs part of the set must not cost the rest of it */
} rts_question;

typedef struct {
    const rts_query *query; /* selecting with this gives `plan`, or says why there is none */
    bool needs_set;
    rts_plan *plan;        /* NULL if there is none. `installed` is set if it stays as it is */
    const char *outage;    /* why there may be none, or NULL */
    rts_findings findings; /* to report if this choice is taken */
} rts_choice;

/* Neither fails nor reports. Without `must_know`, `plan` may be left NULL where only selecting with `query` remains. */
rts_choice rts_choose(const rts_question *question, bool must_know);
/* Whether what is installed will do as it is. It makes no request. */
bool rts_installed_set_fits(const rts_question *question);
/* For --relax: the whole set that is nearest to the needs, with a warning for each limit that it breaks. */
rts_choice rts_choose_nearest(const rts_question *question);
/* Adds to the choice a warning for each of the needs that its plan breaks. */
void rts_warn_of_broken_limits(rts_ctx *ctx, const rts_needs *needs, rts_choice *choice);
/* The options with all of the needs. */
rts_query *rts_question_query(const rts_question *question);
/* The build of the default root that would stay if it could, or NULL. */
const rts_wheel *rts_question_root(const rts_question *question);

#endif
