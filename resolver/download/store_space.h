/* The store's folder: who uses which entries, and which are removed to keep it within its limits.
 *
 *     wheels/lock           held for a moment, to write a lease or to remove entries
 *     wheels/ID.lease       the keys that one run uses; it counts for as long as that run holds its lock
 *     wheels/KEY/           an entry: the file, its receipt, and unfinished work */
#ifndef RTS_STORE_SPACE_H
#define RTS_STORE_SPACE_H

#include "resolver/net/net.h"

/* Keeps other runs from removing these entries until rts_net_close(), and then removes entries that nobody uses
 * to make room for `incoming` bytes. Returns the store's folder, or NULL if that cannot be written. */
const char *rts_store_lease(rts_net *net, const rts_strings *keys, uint64_t incoming);
/* NULL if the environment names no place for it. */
const char *rts_store_folder(rts_ctx *ctx);

#endif
