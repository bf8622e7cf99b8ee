/* Index pages: loaded from the cache or the network, and handed out as wheels. */
#ifndef RTS_PAGE_H
#define RTS_PAGE_H

#include "core/base/json.h"
#include "resolver/index/page_wheels.h"
#include "resolver/net/cache.h"

typedef struct rts_page rts_page;

struct rts_page {
    rts_net *net;
    const char *url, *project;
    bool must_exist;     /* a 403 or 404 is an outage */
    rts_state state;     /* pending, ready, absent or failed */
    const char *failure; /* why it is absent, failed or stale */
    bool stale;          /* the server failed, and an old copy from the cache stands in */
    bool withheld;       /* the server answered 403 or 404 */
    bool empty;          /* it failed because it lists no file of its project */
    rts_cache_entry summary;

    /* Private to page.c. */
    rts_map files;
    bool requested, absence_checked;
    RTS_LIST(rts_page *) missing_children; /* which wait for this listing */
};

/* Starts loading the page, unless that was done already. `project` is NULL for a plain directory;
 * `python` NULL means every Python. A page that the cache has seen lately must exist. */
rts_page *rts_page_load(rts_net *net, const char *url, const char *project, bool must_exist, const rts_python *python);
/* Call this when a page's absence is about to decide something. The absence is an outage if `expected`, or if the
 * server's listings of the folders above name the page. The page may be pending again while those are read, and
 * then ends as absent, failed, or ready (if the absence came from the cache, and is over). */
void rts_page_verify_absence(rts_page *page, bool expected);
/* The files of a page that is not pending. A minor version of 0 in `python` takes every Python of its OS. */
rts_files *rts_page_files(rts_page *page, const char *project, const rts_python *python);
/* The names of the subfolders that a plain directory lists. */
rts_strings rts_page_folders(const rts_page *page);
/* Adds the Pythons, as "3.12" or "3.13t", that the page has wheels for on `os`. */
void rts_page_pythons(const rts_page *page, rts_os os, rts_strings *pythons);
/* Sets and returns the wheel's URL; NULL if its link may not be followed. */
const char *rts_wheel_url(rts_net *net, rts_wheel *wheel);

/* Reduces a page to the sections that are cached: ".base", ".folders", and the links of each set of wheel tags
 * ("sdist" for those), so that a run loads only its own Python's. `project` NULL keeps every project's files.
 * Returns why the body is no page, or NULL. */
const char *rts_page_summarise(rts_net *net, rts_str body, const char *url, const char *project,
                               rts_cache_entry *summary);

#endif
