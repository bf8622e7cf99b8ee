/* Downloads files into a folder. Work in progress lives in its .partial folder under a hash of the URL, because
 * the wheels of different GPU families have the same names. */
#include "resolver/download/download.h"
#include "core/base/sha256.h"
#include "resolver/download/transfer.h"
#include "resolver/index/remote_wheel.h"

/* Holds the digest of what this URL gave, for indexes that state none. */
static const char *receipt_of(rts_ctx *ctx, const rts_transfer *file) { return rts_fmt(ctx, "%s.sha256", file->stem); }

static int write_receipt(rts_net *net, const rts_transfer *file, const char *digest, const char *validator)
{
    (void)validator;
    file->wheel->sha256 = digest;
    return rts_write_file(net->ctx, receipt_of(net->ctx, file), rts_s(digest));
}

/* True if the folder has the file already. */
static bool adopt_earlier_copy(rts_net *net, const rts_transfer *file)
{
    rts_ctx *ctx = net->ctx;
    rts_wheel *wheel = file->wheel;
    const char *digest = wheel->sha256 ? wheel->sha256 : rts_read_small(ctx, receipt_of(ctx, file));
    rts_stat stat;
    if (!digest || rts_os_stat(ctx, file->path, &stat) || (wheel->size >= 0 && (uint64_t)wheel->size != stat.size))
        return false;
    bool checked_in_this_run = rts_eq(rts_remote_copy(net, wheel), file->path);
    if (!checked_in_this_run && !rts_eq(rts_file_digest(ctx, file->path), digest))
        return false;
    wheel->sha256 = digest;
    wheel->size = (int64_t)stat.size;
    rts_remote_add_copy(net, wheel, file->path);
    return true;
}

bool rts_download_files(rts_net *net, const rts_wheels *files, const char *folder)
{
    rts_ctx *ctx = net->ctx;
    const char *work = rts_path(ctx, folder, ".partial");
    rts_transfers missing = {0};
    rts_file lock = {0};
    int error = rts_make_folders(ctx, work, false);
    if (error || (error = rts_file_open(ctx, rts_path(ctx, work, "lock"), "ab", &lock)))
        return rts_fail(ctx, RTS_EXIT_INSTALL, "write-failed", "choose a folder that you may write to",
                        "cannot write in %s: %s", folder, rts_os_error(ctx, error));
    if (!rts_os_try_lock(lock.stream))
        rts_fail(ctx, RTS_EXIT_INSTALL, "write-failed", "wait for it to end", "another download into %s is running",
                 folder);
    for (size_t i = 0; i < files->n && !ctx->status; i++) {
        rts_wheel *wheel = files->at[i];
        rts_transfer file = {wheel, rts_path(ctx, folder, wheel->filename),
                             rts_path(ctx, work, rts_sha256_of(ctx, rts_s(wheel->url)) + 40), write_receipt};
        if (!adopt_earlier_copy(net, &file))
            RTS_PUSH(ctx, missing, file);
    }
    bool done = !ctx->status && rts_transfers_run(net, &missing, folder, RTS_CHECK_CONTENTS);
    rts_file_close(ctx, &lock);
    return done;
}

bool rts_wheels_lack_metadata(const rts_wheels *files)
{
    for (size_t i = 0; i < files->n; i++)
        if (files->at[i]->tags.n && files->at[i]->contents && !files->at[i]->contents->metadata)
            return true;
    return false;
}
