/* Drives the fetcher and each file's verifier in turn, on one thread. */
#include "resolver/download/transfer.h"
#include "core/base/text.h"
#include "core/os/disk.h"
#include "resolver/download/fetch.h"
#include "resolver/index/remote_wheel.h"

/* In milliseconds. */
enum { CHECK_SLICE = 10, SAVE_INTERVAL = 250, IDLE = 20 };

typedef struct {
    const rts_transfer *transfer;
    rts_wheel *wheel;
    rts_fetch *fetch;
    rts_verifier *verifier;
    bool damaged, was_damaged, done;
} download;

typedef struct {
    rts_ctx *ctx;
    rts_net *net;
    const char *folder;
    rts_check_depth depth;
    RTS_LIST(download) files;
    rts_fetcher *fetcher;
} batch;

static void fail_to_write(rts_ctx *ctx, const char *path, int error)
{
    rts_fail(ctx, RTS_EXIT_INSTALL, "write-failed", "free some space there; a new run resumes", "cannot write %s: %s",
             path, rts_os_error(ctx, error));
}

static void add_files(batch *all, const rts_transfers *transfers)
{
    rts_fetch *fetches = rts_alloc(all->ctx, transfers->n * sizeof *fetches);
    for (size_t i = 0; i < transfers->n; i++) {
        const rts_transfer *transfer = &transfers->at[i];
        fetches[i] = (rts_fetch){.url = transfer->wheel->url, .expected_size = transfer->wheel->size};
        rts_partial_load(all->ctx, &fetches[i].partial, transfer->stem);
        RTS_PUSH(all->ctx, all->files,
                 (download){.transfer = transfer, .wheel = transfer->wheel, .fetch = &fetches[i]});
    }
    all->fetcher = rts_fetcher_new(all->net, fetches, transfers->n);
}

static void check_free_space(const batch *all)
{
    uint64_t needed = 0, available;
    for (size_t i = 0; i < all->files.n; i++)
        needed += rts_fetch_size(all->files.at[i].fetch) - all->files.at[i].fetch->partial.received;
    if (rts_os_free_space(all->ctx, all->folder, &available) && available < needed)
        rts_fail(all->ctx, RTS_EXIT_INSTALL, "write-failed", "free some space there, and run this again",
                 "the download needs %s, and %s has %s free", rts_text_size(all->ctx, needed), all->folder,
                 rts_text_size(all->ctx, available));
}

static void finish(batch *all, download *file)
{
    const rts_transfer *transfer = file->transfer;
    rts_partial *partial = &file->fetch->partial;
    const char *digest = rts_verifier_digest(file->verifier);
    rts_verifier_close(file->verifier);
    file->wheel->size = (int64_t)partial->received;
    int error = rts_partial_finish(all->ctx, partial, transfer->path);
    if (error || (error = transfer->arrived(all->net, transfer, digest, partial->validator)))
        fail_to_write(all->ctx, transfer->path, error);
    else
        rts_remote_add_copy(all->net, file->wheel, transfer->path);
    file->done = true;
    if (!error && all->net->watcher.watch)
        all->net->watcher.watch(all->net->watcher.data, transfer->path);
}

/* A damaged file that was put together from parts gets one more try, in one piece. */
static void restart(batch *all, download *file)
{
    rts_verifier_close(file->verifier);
    file->verifier = NULL;
    if (file->damaged && (file->was_damaged || file->fetch->in_one_piece)) {
        rts_partial_discard(all->ctx, &file->fetch->partial);
        rts_fail(all->ctx, RTS_EXIT_NETWORK, "digest-mismatch",
                 "run again with --refresh; if it persists, the index or a proxy is at fault", "%s %s",
                 file->wheel->url, file->fetch->spoiled);
        return;
    }
    rts_fetch_restart(all->fetcher, file->fetch, file->damaged);
    file->was_damaged |= file->damaged;
    file->damaged = false;
}

/* Checks what has arrived, until `deadline`. True if there is more to check at once. */
static bool verify(batch *all, download *file, uint64_t deadline)
{
    rts_fetch *fetch = file->fetch;
    rts_verdict verdict;
    if ((fetch->disk_error = rts_partial_open(all->ctx, &fetch->partial)))
        return false;
    if (!file->verifier)
        file->verifier = rts_verifier_new(all->ctx, file->wheel, all->depth);
    do
        verdict = rts_verifier_step(file->verifier, &fetch->partial);
    while (verdict == RTS_VERIFY_BUSY && rts_os_milliseconds() < deadline);
    file->damaged = verdict == RTS_VERIFY_DAMAGED;
    if (file->damaged)
        fetch->spoiled = file->wheel->sha256 ? "does not have the digest that the index gave"
                                             : "is damaged or cut short: it fails the archive's own checksums";
    if (verdict == RTS_VERIFY_SOUND && !fetch->requests)
        finish(all, file);
    return verdict == RTS_VERIFY_BUSY;
}

/* True if the file has more work that needs no waiting. */
static bool tend(batch *all, download *file, uint64_t deadline)
{
    rts_fetch *fetch = file->fetch;
    if (fetch->disk_error)
        fail_to_write(all->ctx, file->transfer->path, fetch->disk_error);
    else if (fetch->failure)
        rts_fail(all->ctx, RTS_EXIT_NETWORK, "download-failed",
                 all->net->offline ? "drop --offline"
                 : fetch->gone     ? "the file may have been withdrawn; run again with --refresh"
                                   : "run the same command again; it resumes",
                 "could not download %s: %s", fetch->url, fetch->failure);
    else if (fetch->spoiled && !fetch->requests)
        restart(all, file);
    else if (!fetch->spoiled && (fetch->partial.received || !fetch->partial.size))
        return verify(all, file, deadline);
    return false;
}

/* Returns the number of files that are not done. */
static unsigned show_progress(const batch *all)
{
    uint64_t received = 0, total = 0;
    unsigned left = 0;
    const download *largest = NULL;
    for (size_t i = 0; i < all->files.n; i++) {
        const download *file = &all->files.at[i];
        received += file->fetch->partial.received;
        total += rts_fetch_size(file->fetch);
        left += !file->done;
        if (!file->done && (!largest || rts_fetch_size(file->fetch) > rts_fetch_size(largest->fetch)))
            largest = file;
    }
    if (largest) {
        char what[200];
        int n = snprintf(what, sizeof what, "downloading %.100s", largest->wheel->name);
        if (received == total && total)
            (void)snprintf(what + n, sizeof what - (size_t)n, " (checking)");
        else if (left > 1)
            (void)snprintf(what + n, sizeof what - (size_t)n, " and %u more", left - 1);
        rts_progress(all->ctx, what, received, total);
    }
    return left;
}

static void run(batch *all)
{
    uint64_t saved = rts_os_milliseconds();
    while (!all->ctx->status && !rts_cancelled(all->ctx)) {
        rts_fetcher_advance(all->fetcher);
        uint64_t now = rts_os_milliseconds();
        bool busy = false, save = now - saved >= SAVE_INTERVAL;
        saved = save ? now : saved;
        for (size_t i = 0; i < all->files.n && !all->ctx->status; i++) {
            download *file = &all->files.at[i];
            busy |= !file->done && tend(all, file, now + CHECK_SLICE);
            if (save)
                rts_partial_save(all->ctx, &file->fetch->partial);
        }
        if (!show_progress(all))
            return;
        if (all->net->watcher.watch)
            all->net->watcher.watch(all->net->watcher.data, NULL);
        if (!rts_net_wait_for(all->net, busy ? 0 : IDLE) && !busy)
            rts_os_sleep(IDLE);
    }
}

bool rts_transfers_run(rts_net *net, const rts_transfers *transfers, const char *folder, rts_check_depth depth)
{
    rts_ctx *ctx = net->ctx;
    batch all = {.ctx = ctx, .net = net, .folder = folder, .depth = depth};
    add_files(&all, transfers);
    check_free_space(&all);
    run(&all);
    /* The transfers must end before their files do. */
    rts_net_drop_requests(net);
    rts_progress(ctx, NULL, 0, 0);
    for (size_t i = 0; i < all.files.n; i++) {
        rts_verifier_close(all.files.at[i].verifier);
        rts_partial_save(ctx, &all.files.at[i].fetch->partial);
        rts_file_close(ctx, &all.files.at[i].fetch->partial.file);
    }
    return !ctx->status;
}
