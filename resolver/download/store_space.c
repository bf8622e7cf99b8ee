/* Leases on the store's entries, and removing those that have none. */
#include "resolver/download/store_space.h"
#include "core/base/limits.h"
#include "core/os/disk.h"
#include "resolver/download/store.h"
#include "resolver/net/cache.h"

#include <stdlib.h>
#include <time.h>

enum { LOCK_PAUSE = 10 }; /* milliseconds */

typedef struct {
    const char *path;
    uint64_t size;
    int64_t used; /* seconds since 1970 */
} entry;

typedef RTS_LIST(entry) entries;

const char *rts_store_folder(rts_ctx *ctx)
{
    const char *cache = rts_cache_folder(ctx);
    return cache ? rts_os_absolute(ctx, rts_path(ctx, cache, "wheels")) : NULL;
}

static bool lock_store(rts_ctx *ctx, const char *store, rts_file *lock)
{
    if (rts_file_open(ctx, rts_path(ctx, store, "lock"), "ab", lock))
        return false;
    while (!rts_os_try_lock(lock->stream)) {
        if (rts_cancelled(ctx)) {
            rts_file_close(ctx, lock);
            return false;
        }
        rts_os_sleep(LOCK_PAUSE);
    }
    return true;
}

/* Adds the size of the files at or below `path`, and notes the newest. Links are not followed. */
static void measure(rts_ctx *ctx, const char *path, entry *sum)
{
    rts_stat stat;
    rts_strings names = {0};
    if (rts_os_read_link(ctx, path) || rts_os_stat(ctx, path, &stat))
        return;
    if (stat.is_folder) {
        rts_os_list(ctx, path, &names);
    } else {
        sum->size += stat.size;
        sum->used = stat.modified > sum->used ? stat.modified : sum->used;
    }
    for (size_t i = 0; i < names.n; i++)
        measure(ctx, rts_path(ctx, path, names.at[i]), sum);
}

static entry entry_at(rts_ctx *ctx, const char *path)
{
    entry found = {.path = path};
    measure(ctx, path, &found);
    return found;
}

/* Returns the bytes freed. On Windows a file that is open stays. */
static uint64_t remove_entry(rts_ctx *ctx, const entry *old)
{
    uint64_t left = rts_remove_tree(ctx, old->path) ? entry_at(ctx, old->path).size : 0;
    return left < old->size ? old->size - left : 0;
}

/* Adds the lease's keys to `leased`, or removes it if its run has ended. */
static void read_lease(rts_ctx *ctx, const char *path, rts_map *leased)
{
    rts_file lease;
    bool ended = !rts_file_open(ctx, path, "ab", &lease) && rts_os_try_lock(lease.stream);
    rts_file_close(ctx, &lease);
    if (ended)
        rts_os_remove(ctx, path);
    for (rts_str keys = rts_s(ended ? NULL : rts_read_small(ctx, path)), key; (key = rts_str_word(&keys)).n;)
        rts_map_put(ctx, leased, key, leased);
}

static int oldest_first(const void *a, const void *b)
{
    int64_t x = ((const entry *)a)->used, y = ((const entry *)b)->used;
    return (x > y) - (x < y);
}

/* The entries without a lease, the longest unused first. `total` gains the size of all. The store must be locked. */
static entries unused_entries(rts_ctx *ctx, const char *store, uint64_t *total)
{
    rts_strings names;
    rts_map leased = {0};
    entries unused = {0};
    rts_os_list(ctx, store, &names);
    for (size_t i = 0; i < names.n; i++)
        if (rts_ends(names.at[i], ".lease"))
            read_lease(ctx, rts_path(ctx, store, names.at[i]), &leased);
    for (size_t i = 0; i < names.n; i++) {
        if (rts_ends(names.at[i], ".lease") || rts_eq(names.at[i], "lock"))
            continue;
        entry found = entry_at(ctx, rts_path(ctx, store, names.at[i]));
        *total += found.size;
        if (!rts_map_get(&leased, rts_s(names.at[i])))
            RTS_PUSH(ctx, unused, found);
    }
    if (unused.n)
        qsort(unused.at, unused.n, sizeof *unused.at, oldest_first);
    return unused;
}

static void make_room(rts_ctx *ctx, const char *store, uint64_t incoming)
{
    /* The cache often shares a disk with the environment, where wheels unpack to three times their size. */
    const uint64_t limit = (uint64_t)RTS_MAX_STORE_GIB << 30, wanted_free = 4 * incoming;
    uint64_t total = incoming, available;
    entries unused = unused_entries(ctx, store, &total);
    if (!rts_os_free_space(ctx, store, &available))
        available = wanted_free;
    for (size_t i = 0; i < unused.n; i++) {
        if (total <= limit && available >= wanted_free && time(NULL) - unused.at[i].used < RTS_MAX_STORE_DAYS * 86400L)
            break;
        uint64_t freed = remove_entry(ctx, &unused.at[i]);
        total -= freed;
        available += freed;
    }
}

static bool write_lease(rts_net *net, const char *store, const rts_strings *keys)
{
    rts_ctx *ctx = net->ctx;
    /* Containers that share a cache may have the same process ID, so the name is tried until one is free. */
    for (unsigned serial = 0; !net->store_lease.stream; serial++) {
        const char *path = rts_path(ctx, store, rts_fmt(ctx, "%lx-%u.lease", rts_os_process_id(), serial));
        if (!rts_exists(ctx, path) && rts_file_open(ctx, path, "ab", &net->store_lease))
            return false;
    }
    FILE *stream = net->store_lease.stream;
    const char *text = rts_fmt(ctx, "%s\n", rts_join(ctx, keys, "\n"));
    rts_os_try_lock(stream);
    return fwrite(text, 1, strlen(text), stream) == strlen(text) && !fflush(stream);
}

const char *rts_store_lease(rts_net *net, const rts_strings *keys, uint64_t incoming)
{
    rts_ctx *ctx = net->ctx;
    const char *store = rts_store_folder(ctx);
    rts_file lock;
    if (!store || rts_make_folders(ctx, net->cache_folder, true) || rts_make_folders(ctx, store, true) ||
        !lock_store(ctx, store, &lock))
        return NULL;
    bool leased = write_lease(net, store, keys);
    if (leased)
        make_room(ctx, store, incoming);
    rts_file_close(ctx, &lock);
    return leased ? store : NULL;
}

uint64_t rts_cache_clean(rts_ctx *ctx)
{
    const char *store = rts_store_folder(ctx);
    uint64_t total = 0, freed = 0;
    rts_strings names = {0};
    entries unused = {0};
    rts_file lock = {0};
    if (!store)
        return 0;
    if (lock_store(ctx, store, &lock))
        unused = unused_entries(ctx, store, &total);
    const char *cache = rts_path_parent(ctx, store);
    rts_os_list(ctx, cache, &names);
    for (size_t i = 0; i < names.n; i++)
        if (!rts_eq(names.at[i], rts_path_name(ctx, store)))
            RTS_PUSH(ctx, unused, entry_at(ctx, rts_path(ctx, cache, names.at[i])));
    for (size_t i = 0; i < unused.n; i++)
        freed += remove_entry(ctx, &unused.at[i]);
    rts_file_close(ctx, &lock);
    return freed;
}
