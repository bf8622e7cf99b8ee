/* Lists every file that installing a set, and an application with it, will need. */
#ifndef RTS_DEPENDENCIES_H
#define RTS_DEPENDENCIES_H

#include "core/model/plan.h"
#include "resolver/net/net.h"

typedef struct {
    const char *url; /* as the user gave it */
    bool is_flat;    /* a plain directory, as for --find-links */
} rts_user_index;

typedef struct {
    const rts_plan *plan; /* it may have no members and no index */
    /* What an installer resolved for an application. Each has a URL and a valid file name, or else is looked up
     * by its version. */
    rts_wheels application;
    rts_requirements more;            /* ordinary packages to fetch too, with their dependencies, such as substitutes */
    RTS_LIST(rts_user_index) indexes; /* for ordinary packages, in order of priority */
} rts_download_request;

typedef struct {
    /* The plan's members, the application's packages, and the members' ordinary dependencies, each with its URL. */
    rts_wheels files;
    rts_strings unchosen; /* GPU packages that a member requires, and that neither plan nor application holds */
    bool departs;         /* a requirement is left out or met by another package, which an installer would not accept */
} rts_download_list;

/* False after recording an error. */
bool rts_resolve_dependencies(rts_net *net, const rts_download_request *request, rts_download_list *list);

#endif
