/* Downloads files into a folder. Work in progress lives in its .partial folder under a hash of the URL, because
 * the wheels of different GPU families have the same names. */
#include "resolver/download/download.h"
#include "core/base/sha256.h"
#include "core/base/text.h"
#include "core/os/disk.h"
#include "resolver/download/fetch.h"
#include "resolver/download/verify.h"
#include "resolver/index/remote_wheel.h"

/* In milliseconds. */
enum { CHECK_SLICE = 10, SAVE_INTERVAL = 250, IDLE = 20 };

typedef struct {
    rts_wheel *wheel;
    rts_fetch *fetch;
    const char *path;
    const char *receipt; /* holds the digest of what this URL gave, for indexes that state none */
    rts_verifier *verifier;
    bool damaged, was_damaged, done;
} download;

typedef struct {
    rts_ctx *ctx;
    rts_net *net;
    const char *folder;
    RTS_LIST(download) files; /* those that were not there already */
    rts_fetcher *fetcher;
} batch;

static void fail_to_write(rts_ctx *ctx, const char *path, int error)
{
    rts_fail(ctx, RTS_EXIT_INSTALL, "write-failed", "free some space or choose another folder; a new run resumes",
             "cannot write %s: %s", path, rts_os_error(ctx, error));
}

static void adopt_copy(batch *all, download *file, const char *digest, uint64_t size)
{
    file->done = true;
    file->wheel->sha256 = digest;
    file->wheel->size = (int64_t)size;
    rts_remote_add_copy(all->net, file->wheel, file->path);
}

static bool is_there(batch *all, download *file)
{
    const rts_wheel *wheel = file->wheel;
    const char *digest = wheel->sha256 ? wheel->sha256 : rts_read_small(all->ctx, file->receipt);
    rts_stat stat;
    if (!digest || rts_os_stat(all->ctx, file->path, &stat) || (wheel->size >= 0 && (uint64_t)wheel->size != stat.size))
        return false;
    bool checked_in_this_run = rts_eq(rts_remote_copy(all->net, wheel), file->path);
    if (!checked_in_this_run && !rts_eq(rts_file_digest(all->ctx, file->path), digest))
        return false;
    adopt_copy(all, file, digest, stat.size);
    return true;
}

static void add_files(batch *all, const rts_wheels *wheels, const char *work)
{
    rts_ctx *ctx = all->ctx;
    rts_fetch *fetches = rts_alloc(ctx, wheels->n * sizeof *fetches);
    for (size_t i = 0; i < wheels->n && !ctx->status; i++) {
        rts_wheel *wheel = wheels->at[i];
        const char *stem = rts_path(ctx, work, rts_sha256_of(ctx, rts_s(wheel->url)) + 40);
        download file = {.wheel = wheel,
                         .fetch = &fetches[all->files.n],
                         .path = rts_path(ctx, all->folder, wheel->filename),
                         .receipt = rts_fmt(ctx, "%s.sha256", stem)};
        if (is_there(all, &file))
            continue;
        *file.fetch = (rts_fetch){.url = wheel->url, .expected_size = wheel->size};
        rts_partial_load(ctx, &file.fetch->partial, stem);
        RTS_PUSH(ctx, all->files, file);
    }
    all->fetcher = rts_fetcher_new(all->net, fetches, all->files.n);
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
    rts_partial *partial = &file->fetch->partial;
    const char *digest = rts_verifier_digest(file->verifier);
    rts_verifier_close(file->verifier);
    int error = rts_write_file(all->ctx, file->receipt, rts_s(digest));
    if (error || (error = rts_partial_finish(all->ctx, partial, file->path)))
        fail_to_write(all->ctx, file->path, error);
    else
        adopt_copy(all, file, digest, partial->received);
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
        file->verifier = rts_verifier_new(all->ctx, file->wheel);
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
        fail_to_write(all->ctx, file->path, fetch->disk_error);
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
        (void)snprintf(what, sizeof what, "downloading %s (%s%u of %u files left)", largest->wheel->name,
                       received == total && total ? "checking; " : "", left, (unsigned)all->files.n);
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
        if (!rts_net_wait_for(all->net, busy ? 0 : IDLE) && !busy)
            rts_os_sleep(IDLE);
    }
}

bool rts_download_files(rts_net *net, const rts_wheels *files, const char *folder)
{
    rts_ctx *ctx = net->ctx;
    const char *work = rts_path(ctx, folder, ".partial");
    batch all = {.ctx = ctx, .net = net, .folder = folder};
    rts_file lock = {0};
    int error = rts_make_folders(ctx, work, false);
    if (error || (error = rts_file_open(ctx, rts_path(ctx, work, "lock"), "ab", &lock)))
        return rts_fail(ctx, RTS_EXIT_INSTALL, "write-failed", "choose a folder that you may write to",
                        "cannot write in %s: %s", folder, rts_os_error(ctx, error));
    if (!rts_os_try_lock(lock.stream))
        rts_fail(ctx, RTS_EXIT_INSTALL, "write-failed", "wait for it to end", "another download into %s is running",
                 folder);
    add_files(&all, files, work);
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
    rts_file_close(ctx, &lock);
    return !ctx->status;
}

bool rts_wheels_lack_metadata(const rts_wheels *files)
{
    for (size_t i = 0; i < files->n; i++)
        if (files->at[i]->tags.n && files->at[i]->contents && !files->at[i]->contents->metadata)
            return true;
    return false;
}
