/* One search for a set: its state, and the steps that the files of this folder share. */
#ifndef RTS_SEARCH_H
#define RTS_SEARCH_H

#include "resolver/index/page.h"
#include "resolver/rules/rules.h"
#include "resolver/select/select.h"

typedef struct rts_search rts_search;

struct rts_search {
    rts_ctx *ctx;
    rts_net *net;
    const rts_query *query;
    rts_strings targets; /* of all the query's needs */
    rts_strings roots;   /* the names of the root whose builds are ranked */
    bool any_python;     /* for hints and lists: the metadata of one Python's wheel may stand for another's */
    bool pages_only;     /* pair the candidates from the pages, and open no wheel */
    bool scouts;         /* it waits for nothing; see scout.c */
    /* If set, it receives each complete set, and the search goes on. False skips the rest of that root's release. */
    bool (*collect)(rts_search *, rts_plan *);
    void *collector;

    rts_map other_indexes; /* by the `from` of a package's record */
    rts_rejections rejections;
    rts_strings pythons; /* those that the root's pages have wheels for */
    rts_strings absent;  /* the URL and error of each root page that is not there */
    size_t opened, pages_seen;
    const char *failure; /* why an index could not be read; this ends the search */
    bool withheld;       /* that was a 403 or 404 for a page that must exist */
    const char *stale;   /* why a page came from an old cache */
    rts_strings tied;    /* dev builds that have no order */
};

rts_search *rts_search_new(rts_net *net, const rts_query *query, bool any_python);
/* The best set, or NULL with the reasons left in `search`. It reports nothing. */
rts_plan *rts_search_run(rts_search *search);
/* Records why a build of `root` lost. */
void rts_reject(rts_search *search, const rts_wheel *root, const char *code, const char *reason);
/* Remembers that a page is stale. False unless the page is ready or absent. */
bool rts_search_use(rts_search *search, const rts_page *page);
/* Waits for a page. False if it failed, which ends the search, or if a scout finds it pending. */
bool rts_search_await(rts_search *search, rts_page *page);

/* scout.c: fetches in parallel what searches for these queries will need. */
typedef struct {
    const rts_query *query;
    /* How many builds of each of the root's releases are wanted. With 0, only the best set is. */
    unsigned builds_per_release, nightlies_per_release;
} rts_scouting;
typedef RTS_LIST(rts_scouting) rts_scoutings;
void rts_scout(rts_net *net, const rts_scoutings *all);
/* Only starts the requests that can be made now. */
void rts_scout_once(rts_net *net, const rts_scouting *scouting);

/* from_manifest.c: the best build among the query's artifact manifests. */
rts_plan *rts_search_artifacts(rts_search *search);
/* leader.c: the wanted package that pins the root, or NULL; and the set of its newest release that has one. */
const rts_query_package *rts_query_leader(const rts_query *query);
rts_plan *rts_search_with_leader(rts_search *search, const rts_query_package *leader);

/* select.c */
/* The same search for the sibling target that HSA_OVERRIDE_GFX_VERSION would claim. */
rts_plan *rts_search_sibling(rts_search *search);
/* Whether one of the GPUs is so old that no channel serves it. */
bool rts_search_is_hopeless(const rts_search *search);
/* Why a wanted package cannot be had on this system at all, or NULL. */
const char *rts_unavailable_package(rts_ctx *ctx, const rts_query *query);
/* Warns that the answer comes from `origin`, and not from the index. */
void rts_warn_unverified(const rts_search *search, const char *origin);

/* refusal.c: fails with the cause, and the smallest change that would work. */
void rts_refuse(rts_search *search);
/* If the search failed for a page that the mirror lacks, a hint that names another channel; else NULL. */
const char *rts_hint_of_mirrored_channel(const rts_search *search);
/* printed_line.c: warns if the plan's index lacks an ordinary package that its --index-url line needs. */
void rts_check_printed_line(rts_search *search, rts_plan *plan);

#endif
