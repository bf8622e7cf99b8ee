/* Finds the native libraries of wheels, folders and installed packages, and has them read. Nothing is loaded. */
#ifndef RTS_LIBRARIES_H
#define RTS_LIBRARIES_H

#include "core/model/installed.h"
#include "detector/libraries/place.h"

/* Start it with rts_finder_new(). */
typedef struct {
    rts_ctx *ctx;
    rts_opener *opener;
    rts_binary_reader *reader;
    rts_map kpack_folders; /* of the wheels that were listed: a folder's path gives its .kpack files, as rts_kpacks */
    rts_map kpacks_read;   /* the .kpack files that were opened, each as an rts_library; many libraries share one */
} rts_finder;

typedef struct {
    const char *name;
    const rts_place *place;
} rts_kpack;

typedef RTS_LIST(rts_kpack) rts_kpacks;

rts_finder *rts_finder_new(rts_ctx *ctx);

/* find.c. These list libraries, and leave them unread. */

/* The libraries that the package's RECORD names. `is_editable` may be NULL. */
rts_native_package *rts_find_installed(rts_finder *finder, const rts_installed_package *package, bool *is_editable);
/* Adds the packages of a wheel, a library or a folder, which may hold wheels and installed packages. Returns NULL, or
 * why it is none of these. */
const char *rts_find_in_path(rts_finder *finder, const char *path, rts_native_packages *found);

/* load.c */

/* Reads the libraries that were listed. Split code is looked for on the disk, or in all the wheels listed so far. */
void rts_load_package(rts_finder *finder, rts_native_package *package, bool with_symbols);
/* Reads only torch's own libraries, and their symbols only if one of `users`, which have been read, takes any. */
void rts_load_torch(rts_finder *finder, rts_native_package *torch, const rts_native_packages *users);

#endif
