/* Rewrites files of a .dist-info. Each is replaced, never written into: uv links them to its cache. */
#include "environment/dist_info.h"
#include "core/base/json.h"
#include "core/base/limits.h"
#include "core/base/sha256.h"
#include "core/os/os.h"
#include "detector/python/record.h"

/* RECORD spells a digest in URL-safe base64, without padding. */
static const char *record_digest(rts_ctx *ctx, rts_str text)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    rts_buf out = {.ctx = ctx};
    /* Three hex digits make two of these; the zeros fill the last pair, of which one is kept. */
    rts_str hex = rts_s(rts_fmt(ctx, "%s00", rts_sha256_of(ctx, text)));
    for (unsigned bits; rts_str_eat_hex(&hex, 3, 3, &bits);)
        rts_putf(&out, "%c%c", digits[bits >> 6], digits[bits & 63]);
    return rts_dup(ctx, rts_str_head(rts_buf_str(&out), 43));
}

int rts_dist_info_write(rts_ctx *ctx, const rts_installed_package *package, const char *name, rts_str text)
{
    const char *folder = package->folder;
    const char *listed = rts_fmt(ctx, "%s/%s,", rts_path_name(ctx, folder), name), *old = rts_record_read(ctx, folder);
    rts_buf record = {.ctx = ctx};
    for (rts_str rest = rts_s(old), line; rts_str_line(&rest, &line);)
        if (!rts_starts(line.at, listed))
            rts_putf(&record, "%.*s\n", RTS_SHOW(line));
    rts_putf(&record, "%ssha256=%s,%llu\n", listed, record_digest(ctx, text), (unsigned long long)text.n);
    int error = old ? rts_write_file(ctx, rts_path(ctx, folder, "RECORD"), rts_buf_str(&record)) : ENOENT;
    return error ? error : rts_write_file(ctx, rts_path(ctx, folder, name), text);
}

int rts_dist_info_set_origin(rts_ctx *ctx, const rts_installed_package *package, const rts_wheel *origin)
{
    rts_json_writer w = {.out.ctx = ctx};
    rts_json_open(&w, NULL, '{');
    rts_json_put_str(&w, "url", origin->url);
    rts_json_open(&w, "archive_info", '{');
    if (origin->sha256) {
        rts_json_put_str(&w, "hash", rts_fmt(ctx, "sha256=%s", origin->sha256));
        rts_json_open(&w, "hashes", '{');
        rts_json_put_str(&w, "sha256", origin->sha256);
        rts_json_close(&w, '}');
    }
    rts_json_close(&w, '}');
    rts_json_close(&w, '}');
    return rts_dist_info_write(ctx, package, "direct_url.json", rts_buf_str(&w.out));
}
