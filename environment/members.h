/* Puts a plan's members in place, inside a transaction. False means failed, with a finding that says why. */
#ifndef RTS_MEMBERS_H
#define RTS_MEMBERS_H

#include "environment/transaction.h"
#include "plugins/installer.h"
#include "resolver/decide/changes.h"
#include "resolver/net/net.h"

typedef struct {
    rts_environment *environment;
    rts_installer *installer;
    const rts_plan *plan; /* or NULL */
    rts_changes changes;
    rts_requirements ordinary; /* more packages to install, such as substitutes */
    const rts_destination *destination;
    const rts_survey *survey; /* whose releases the user's command will install; or NULL */
    rts_strings constraints;

    /* Set by rts_members_fetch(). */
    rts_wheels files;
    rts_strings paths;
} rts_members;

/* Refuses what cannot be replaced, fetches the files, and checks that they fit on the disk. It changes nothing. */
bool rts_members_fetch(rts_members *members, rts_net *net);
/* Saves and removes what must go, and installs the members with those of their ordinary dependencies that the user's
 * command does not bring. */
bool rts_members_install(rts_members *members, rts_transaction *transaction);
/* Reads the packages again, and fails unless every member is there, and every file of the new ones. */
bool rts_members_check(const rts_members *members);

#endif
