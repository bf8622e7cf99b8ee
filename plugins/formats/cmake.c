/* Variables for a CMake project that fetches libtorch. A bracket argument expands nothing. */
#include "plugins/formats/formats.h"

static void set(rts_buf *out, const char *name, const char *value)
{
    rts_putf(out, "set(ROCM_TORCH_%s [==[%s]==])\n", name, value);
}

void rts_render_cmake(rts_buf *out, const rts_result *result)
{
    rts_ctx *ctx = out->ctx;
    const rts_plan *plan = result->plan;
    const rts_wheel *zip = plan->root;
    set(out, "LIBTORCH_URL", zip->url);
    set(out, "VERSION", rts_version_public(ctx, zip->version));
    set(out, "ROCM", plan->rocm ? plan->rocm->text : "");
    set(out, "GFX", rts_join(ctx, &plan->targets, ";"));
}
