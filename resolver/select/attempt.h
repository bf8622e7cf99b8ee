/* One try at completing a candidate. An attempt never waits: it asks for every page and wheel that it can tell it
 * will need, and is made again from the start whenever an answer arrives. */
#ifndef RTS_ATTEMPT_H
#define RTS_ATTEMPT_H

#include "resolver/index/remote_wheel.h"
#include "resolver/select/sources.h"

typedef struct {
    rts_search *search;
    rts_ctx *ctx;
    rts_index *index;
    rts_wheel *root; /* the candidate */
    rts_build build;
    rts_plan *plan;
    const rts_version *sdk_patch; /* a later patch release of the SDK that the root accepts, if one was taken */
    bool pending;                 /* an answer that it needs has not arrived */
    bool opened;                  /* it asked for a part of a wheel */
    const char *code, *reason;    /* why it lost */
    const char *failure;          /* why an index could not be read */
} rts_attempt;

/* The functions that return bool or a pointer give false or NULL if the attempt lost, failed or must wait. */

/* attempt.c */
rts_attempt rts_attempt_new(rts_search *search, rts_index *index, rts_wheel *root);
static inline bool rts_attempt_is_alive(const rts_attempt *attempt) { return !attempt->code && !attempt->failure; }
bool rts_attempt_lose(rts_attempt *attempt, const char *code, const char *format, ...) RTS_PRINTF(3, 4);
/* Adds a finding that is reported if this attempt wins. */
void rts_attempt_note(rts_attempt *attempt, rts_severity severity, const char *code, const char *hint,
                      const char *message);
/* Goes on without that target if another member of its family remains; otherwise loses. */
bool rts_attempt_drop_target(rts_attempt *attempt, const char *gfx, const char *code, const char *reason);
/* The project's files for our Python on `index`. If the page is absent, that is first confirmed to be no outage. */
rts_files *rts_attempt_files_on(rts_attempt *attempt, const rts_index *index, const char *project);
static inline rts_files *rts_attempt_files(rts_attempt *attempt, const char *project)
{
    return rts_attempt_files_on(attempt, attempt->index, project);
}
/* The same for a page that may well be absent, and is then taken at its word. */
rts_files *rts_attempt_files_if_any(rts_attempt *attempt, const rts_index *index, const char *project);
/* The index that the package's record names. Fails the attempt if that index is not known. */
rts_index *rts_attempt_index_of(rts_attempt *attempt, const char *name, const char *from);
/* A copy of the wheel with its address, size and contents. `parts` are RTS_READ_ flags. */
rts_wheel *rts_attempt_open(rts_attempt *attempt, rts_wheel *wheel, unsigned parts);
/* Adds a package that was asked for. `index` is where its file is. */
rts_member *rts_attempt_add_direct(rts_attempt *attempt, rts_wheel *wheel, const rts_index *index);
/* Gives a member the extras that bring its kernels, if the build keeps those in device wheels. */
void rts_attempt_add_device_extras(rts_attempt *attempt, rts_member *member);

/* screen.c: applies the rules that need no request, and starts the plan. */
bool rts_attempt_screen(rts_attempt *attempt);

/* prune.c: rules a build out from index pages alone. */
bool rts_attempt_prune_by_pages(rts_attempt *attempt);
void rts_attempt_remember_missing(rts_attempt *attempt, const rts_requirement *missing, rts_files *files);

/* prefetch.c: starts reading the wheels that the set will probably hold. */
void rts_attempt_open_early(rts_attempt *attempt);
/* The RTS_READ_ flags for a member of that name: its listing is read only if it may show kernels. */
unsigned rts_attempt_parts(const rts_attempt *attempt, const char *name);

/* companions.c */
/* The file that an installer would take among those of this build that `spec` allows, or NULL. */
rts_wheel *rts_attempt_best_file(rts_attempt *attempt, const rts_wheels *files, const rts_specifier *spec);
/* Those of the files that come from the candidate's own build. */
rts_wheels rts_attempt_files_of_build(const rts_attempt *attempt, rts_files *files);
/* How the build's versions of the companion `name` pair with `root`, by the pages and the catalog. */
rts_pairing rts_attempt_pairing(rts_attempt *attempt, const rts_wheel *root, const char *name);
/* The candidate's companion as far as the pages tell, or NULL. */
rts_wheel *rts_attempt_likely_companion(rts_attempt *attempt, const char *name);
/* Chooses and opens the companion of that name for `root`. */
rts_wheel *rts_attempt_companion(rts_attempt *attempt, const rts_wheel *root, const char *name);

/* followers.c */
/* Adds the root of another stack, on the candidate's ROCm. */
rts_member *rts_attempt_add_second_root(rts_attempt *attempt, const char *stack);
/* Adds a wanted package whose version the catalog or another index decides. `root` is that of its stack. */
bool rts_attempt_add_follower(rts_attempt *attempt, const rts_wheel *root, const rts_query_package *package);
/* Once the members are known: puts the leader's own packages in place, and warns of limits that could not be kept. */
bool rts_attempt_settle_followers(rts_attempt *attempt);

/* layout.c */
/* Recognises from the root's metadata, or else from the pages, where the build keeps its kernels. */
bool rts_attempt_learn_layout(rts_attempt *attempt);
/* Keeps the targets that the direct members have device wheels for. */
bool rts_attempt_check_device_extras(rts_attempt *attempt);

/* members.c: adds the wanted packages, and all that their metadata requires of the build. */
bool rts_attempt_complete(rts_attempt *attempt);
/* verify_kernels.c: confirms the kernels of a complete set, and notes what its user should know. */
bool rts_attempt_verify_kernels(rts_attempt *attempt);
/* libtorch.c */
bool rts_attempt_libtorch(rts_attempt *attempt);
rts_wheel *rts_libtorch_zip(rts_attempt *attempt, bool plain_name, const char *version);

#endif
