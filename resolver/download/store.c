/* Finds files in the store, and fetches the others into it. A file counts as stored while it has a receipt, the line
 * "SIZE TIME VALIDATOR": TIME is when the server last confirmed it. Each use writes the receipt again, so the
 * receipt's date is that of the last use, and a file that is newer than its receipt has been changed. */
#include "resolver/download/store.h"
#include "core/base/sha256.h"
#include "core/base/url.h"
#include "resolver/download/store_space.h"
#include "resolver/download/transfer.h"
#include "resolver/index/remote_wheel.h"

#include <time.h>

enum { LOCK_PAUSE = 100 }; /* milliseconds */

typedef struct {
    uint64_t size, confirmed;
    const char *validator;
} receipt;

typedef struct {
    rts_transfer transfer;
    receipt receipt;
    bool is_stored;
    rts_request question; /* whether the server still has the same file */
    rts_file lock;        /* held while the file is fetched */
} wanted_file;

typedef RTS_LIST(wanted_file) wanted_files;

/* A digest names the bytes, whichever index has them. It is a hash either way, since a URL may hold a token. */
static const char *key_of(rts_ctx *ctx, const rts_wheel *wheel)
{
    const char *identity = rts_fmt(ctx, "%s %s", wheel->sha256 ? wheel->sha256 : wheel->url, wheel->filename);
    return rts_sha256_of(ctx, rts_s(identity)) + 40;
}

static const char *receipt_path(rts_ctx *ctx, const rts_transfer *file)
{
    return rts_fmt(ctx, "%s.receipt", file->stem);
}

static int write_receipt(rts_ctx *ctx, const rts_transfer *file, receipt r)
{
    const char *line =
        rts_fmt(ctx, "%llu %llu %s\n", (unsigned long long)r.size, (unsigned long long)r.confirmed, r.validator);
    return rts_write_file(ctx, receipt_path(ctx, file), rts_s(line));
}

static int on_arrival(rts_net *net, const rts_transfer *file, const char *digest, const char *validator)
{
    (void)digest;
    return write_receipt(net->ctx, file, (receipt){(uint64_t)file->wheel->size, (uint64_t)time(NULL), validator});
}

static rts_transfer transfer_into(rts_ctx *ctx, const char *store, rts_wheel *wheel)
{
    const char *entry = rts_path(ctx, store, key_of(ctx, wheel));
    return (rts_transfer){wheel, rts_path(ctx, entry, wheel->filename), rts_path(ctx, entry, "file"), on_arrival};
}

/* False unless the file is as its receipt says, and has the size that the index gives now. */
static bool read_receipt(rts_ctx *ctx, const rts_transfer *file, receipt *r)
{
    const char *path = receipt_path(ctx, file);
    rts_str line = rts_s(rts_read_small(ctx, path));
    rts_stat of_file, of_receipt;
    if (!rts_str_eat_number(&line, &r->size) || !rts_str_eat(&line, " ") || !rts_str_eat_number(&line, &r->confirmed) ||
        rts_os_stat(ctx, file->path, &of_file) || rts_os_stat(ctx, path, &of_receipt))
        return false;
    r->validator = rts_dup(ctx, rts_str_trim(line));
    return of_file.size == r->size && of_file.modified_ns <= of_receipt.modified_ns &&
           (file->wheel->size < 0 || (uint64_t)file->wheel->size == r->size);
}

/* If the server fails, the stored file serves. */
static void on_answer(rts_request *request)
{
    wanted_file *file = request->owner;
    const char *validator = rts_request_validator(request);
    if (request->state != RTS_READY && request->state != RTS_NO_RANGES)
        return;
    file->is_stored = (request->total < 0 || (uint64_t)request->total == file->receipt.size) &&
                      rts_eq(validator ? validator : "", file->receipt.validator);
    file->receipt.confirmed = (uint64_t)time(NULL);
}

/* An index without digests may publish other bytes under the same URL, so such a file is confirmed now and then. */
static void look_up(rts_net *net, wanted_files *files)
{
    for (wanted_file *file = files->at; file < files->at + files->n; file++) {
        const rts_wheel *wheel = file->transfer.wheel;
        file->is_stored = read_receipt(net->ctx, &file->transfer, &file->receipt);
        if (!file->is_stored || wheel->sha256 ||
            (!net->refresh && (uint64_t)time(NULL) - file->receipt.confirmed < RTS_FILE_FRESH_SECONDS))
            continue;
        file->question = (rts_request){.url = wheel->url, .range = "0-0", .limit = 1, .done = on_answer, .owner = file};
        rts_net_start(net, &file->question);
    }
    for (wanted_file *file = files->at; file < files->at + files->n; file++) {
        while (file->question.url && file->question.state == RTS_PENDING && rts_net_wait(net))
            continue;
        if (file->question.url && !file->is_stored)
            rts_os_remove(net->ctx, receipt_path(net->ctx, &file->transfer));
    }
}

static void use_stored(rts_net *net, wanted_file *file)
{
    file->transfer.wheel->size = (int64_t)file->receipt.size;
    write_receipt(net->ctx, &file->transfer, file->receipt);
    rts_remote_add_copy(net, file->transfer.wheel, file->transfer.path);
}

/* False if another run is fetching the file, or after recording an error. */
static bool claim(rts_ctx *ctx, wanted_file *file)
{
    const char *entry = rts_path_parent(ctx, file->transfer.path);
    int error = rts_make_folders(ctx, entry, true);
    if (error || (error = rts_file_open(ctx, rts_fmt(ctx, "%s.lock", file->transfer.stem), "ab", &file->lock)))
        return rts_fail(ctx, RTS_EXIT_INSTALL, "write-failed",
                        "free some space, or set XDG_CACHE_HOME to another place", "cannot write in %s: %s", entry,
                        rts_os_error(ctx, error));
    return rts_os_try_lock(file->lock.stream);
}

/* Fetches the missing files that no other run is fetching. Returns one that another run is fetching, or NULL. */
static const rts_wheel *fetch_unclaimed(rts_net *net, wanted_files *files, const char *store)
{
    rts_ctx *ctx = net->ctx;
    const rts_wheel *awaited = NULL;
    rts_transfers ours = {0};
    for (wanted_file *file = files->at; file < files->at + files->n && !ctx->status; file++) {
        if (file->is_stored)
            continue;
        file->is_stored = claim(ctx, file);
        if (!file->is_stored)
            awaited = file->transfer.wheel;
        else if (read_receipt(ctx, &file->transfer, &file->receipt))
            use_stored(net, file);
        else
            RTS_PUSH(ctx, ours, file->transfer);
    }
    if (ours.n && !ctx->status)
        rts_transfers_run(net, &ours, store, RTS_CHECK_STRUCTURE);
    for (size_t i = 0; i < files->n; i++)
        rts_file_close(ctx, &files->at[i].lock);
    return awaited;
}

static void fetch_into(rts_net *net, wanted_files *files, const char *store)
{
    rts_ctx *ctx = net->ctx;
    bool has_waited = false;
    look_up(net, files);
    for (size_t i = 0; i < files->n; i++)
        if (files->at[i].is_stored)
            use_stored(net, &files->at[i]);
    for (const rts_wheel *awaited; (awaited = fetch_unclaimed(net, files, store)) && !ctx->status;) {
        if (!has_waited)
            rts_log(ctx, "Waiting for another run, which is downloading %s.", awaited->name);
        has_waited = true;
        rts_os_sleep(LOCK_PAUSE);
        rts_cancelled(ctx);
    }
}

/* The store or, where there is no cache to write to, a temporary folder. NULL after recording an error. */
static const char *open_store(rts_net *net, const rts_wheels *files)
{
    rts_ctx *ctx = net->ctx;
    const char *store = rts_store_folder(ctx);
    rts_strings keys = {0};
    uint64_t incoming = 0;
    for (size_t i = 0; store && i < files->n; i++) {
        rts_wheel *wheel = files->at[i];
        if (!rts_url_is_remote(wheel->url))
            continue;
        RTS_PUSH(ctx, keys, key_of(ctx, wheel));
        if (wheel->size > 0 && !rts_exists(ctx, transfer_into(ctx, store, wheel).path))
            incoming += (uint64_t)wheel->size;
    }
    if ((store = rts_store_lease(net, &keys, incoming)))
        return store;
    if (!net->temporary_store && !(net->temporary_store = rts_temp_folder(ctx)))
        rts_fail(ctx, RTS_EXIT_INSTALL, "write-failed", "set XDG_CACHE_HOME to a folder that you may write to",
                 "the wheels can be saved neither in the cache nor in a temporary folder");
    return net->temporary_store;
}

static const char *checked_local_path(rts_ctx *ctx, const rts_wheel *wheel)
{
    const char *path = rts_url_to_path(ctx, wheel->url);
    if (!rts_exists(ctx, path))
        rts_fail(ctx, RTS_EXIT_NETWORK, "download-failed", "copy the whole folder again", "there is no file %s", path);
    else if (wheel->sha256 && !rts_eq(rts_file_digest(ctx, path), wheel->sha256))
        rts_fail(ctx, RTS_EXIT_NETWORK, "digest-mismatch", "copy or download it again",
                 "%s does not have the digest that the index gave", path);
    return path;
}

bool rts_store_fetch(rts_net *net, const rts_wheels *files, const char *scratch_folder, rts_strings *paths)
{
    rts_ctx *ctx = net->ctx;
    const char *store = scratch_folder ? rts_os_absolute(ctx, scratch_folder) : NULL;
    wanted_files remote = {0};
    for (size_t i = 0; i < files->n && !ctx->status; i++) {
        if (!rts_url_is_remote(files->at[i]->url)) {
            RTS_PUSH(ctx, *paths, checked_local_path(ctx, files->at[i]));
        } else if (store || (store = open_store(net, files))) {
            RTS_PUSH(ctx, remote, (wanted_file){.transfer = transfer_into(ctx, store, files->at[i])});
            RTS_PUSH(ctx, *paths, remote.at[remote.n - 1].transfer.path);
        }
    }
    if (remote.n && !ctx->status)
        fetch_into(net, &remote, store);
    return !ctx->status;
}

void rts_store_forget(rts_net *net, const rts_wheels *files)
{
    rts_ctx *ctx = net->ctx;
    const char *store = rts_store_folder(ctx);
    /* The file itself stays until it is replaced, since another run may be installing it. */
    for (size_t i = 0; store && i < files->n; i++) {
        rts_transfer file = transfer_into(ctx, store, files->at[i]);
        rts_os_remove(ctx, receipt_path(ctx, &file));
    }
}
