/* pylock.toml (PEP 751). */
#include "plugins/formats/formats.h"

const char *rts_pylock_text(rts_ctx *ctx, const rts_plan *plan, const rts_wheels *files, bool local)
{
    rts_buf out = {.ctx = ctx};
    rts_putf(&out, "lock-version = \"1.0\"\ncreated-by = \"rocm-torch-select\"\nrequires-python = \"==%d.%d.*\"\n",
             plan->python.major, plan->python.minor);
    for (size_t i = 0; i < files->n; i++) {
        const rts_wheel *wheel = files->at[i];
        rts_putf(&out, "\n[[packages]]\nname = %s\nversion = %s\n\n%s\n", rts_toml(ctx, wheel->name),
                 rts_toml(ctx, wheel->version->text), wheel->tags.n ? "[[packages.wheels]]" : "[packages.sdist]");
        /* pip does not decode the %2B of a URL, so the name is always given. */
        rts_putf(&out, "name = %s\n%s = %s\n", rts_toml(ctx, wheel->filename), local ? "path" : "url",
                 rts_toml(ctx, local ? wheel->filename : wheel->url));
        if (wheel->size >= 0)
            rts_putf(&out, "size = %lld\n", (long long)wheel->size);
        rts_putf(&out, "hashes = { sha256 = %s }\n", rts_toml(ctx, wheel->sha256));
    }
    return out.at;
}

void rts_render_pylock(rts_buf *out, const rts_result *result)
{
    rts_wheels files = {0};
    for (size_t i = 0; i < result->plan->members.n; i++)
        RTS_PUSH(out->ctx, files, result->plan->members.at[i]->wheel);
    rts_put(out, rts_pylock_text(out->ctx, result->plan, &files, false));
}
