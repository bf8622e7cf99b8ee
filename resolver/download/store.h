/* The store: the wheels that installs have fetched, kept in our cache for every environment. Several runs may use
 * it at once. */
#ifndef RTS_STORE_H
#define RTS_STORE_H

#include "core/model/wheel.h"
#include "resolver/net/net.h"

/* Appends to `paths` an absolute path for each of `files`, which ends in its file name, and fetches in parallel those
 * that the store lacks. A file: URL gives the file's own path. With a `scratch_folder`, which the caller removes,
 * the files are fetched there and the store is not touched. The paths stay valid until rts_net_close().
 *
 * A file with a digest is compared with that. Of a wheel without one only the zip's structure is checked, and the
 * checksums are left to the installer. False after recording an error. */
bool rts_store_fetch(rts_net *net, const rts_wheels *files, const char *scratch_folder, rts_strings *paths);

/* Drops files that the installer may have found damaged, so that they are fetched again. */
void rts_store_forget(rts_net *net, const rts_wheels *files);

/* Empties our whole cache, but for the wheels that a running command uses. Returns the bytes freed. */
uint64_t rts_cache_clean(rts_ctx *ctx);

#endif
