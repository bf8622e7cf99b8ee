/* Whether a build has kernels for a GPU target, by the catalog and by the files in its wheels. */
#include "resolver/rules/rules.h"

rts_tristate rts_compiled_for(rts_ctx *ctx, const rts_build *build, const char *gfx)
{
    rts_tristate verdict = RTS_UNKNOWN;
    RTS_EACH_RECORD (record, ctx, RTS_COMPILED) {
        if (!rts_record_applies(ctx, record, build, NULL))
            continue;
        if (rts_json_matches(record, "gfx", gfx))
            return RTS_YES;
        if (rts_json_true(record, "complete"))
            verdict = RTS_NO;
    }
    return verdict;
}

/* File names will change, so only clear evidence refutes: other targets named, and nothing that could be ours. */
static rts_tristate kernels_of(rts_ctx *ctx, const rts_wheel *wheel, const char *gfx, bool is_its_own, const char **why)
{
    const rts_contents *contents = wheel->contents;
    if (!contents || !contents->listed)
        return RTS_UNKNOWN;
    if (is_its_own && contents->hollow) {
        *why = rts_fmt(ctx, "%s holds nothing but its metadata", wheel->name);
        return RTS_NO;
    }
    for (size_t i = 0; i < contents->kernels.n; i++)
        if (rts_gfx_serves(ctx, contents->kernels.at[i], gfx))
            return RTS_YES;
    if (!contents->kernels.n || rts_strings_has(&contents->kernels, "gfx?"))
        return RTS_UNKNOWN;
    *why = rts_fmt(ctx, "%s has kernels for other targets, and none for %s", wheel->name, gfx);
    return RTS_NO;
}

static bool is_device_wheel_of(rts_ctx *ctx, const char *name, const char *gfx)
{
    const char *target;
    return rts_device_wheel_parent(ctx, name, &target) && rts_eq(target, gfx);
}

rts_tristate rts_kernels_in(rts_ctx *ctx, const rts_wheels *wheels, const char *gfx, const char **why)
{
    bool has_own = false;
    rts_tristate verdict = RTS_UNKNOWN;
    for (size_t i = 0; i < wheels->n; i++)
        has_own |= is_device_wheel_of(ctx, wheels->at[i]->name, gfx);
    /* Without device wheels, the kernels are in the SDK's libraries, or in the root or its zip for C++. */
    for (size_t i = 0; i < wheels->n && verdict != RTS_NO; i++) {
        const rts_wheel *wheel = wheels->at[i];
        bool carries = has_own ? is_device_wheel_of(ctx, wheel->name, gfx)
                               : rts_package_role(ctx, wheel->name) == RTS_ROLE_ROOT ||
                                     rts_ends(wheel->filename, ".zip") || rts_is_sdk_libraries(ctx, wheel->name);
        rts_tristate each = carries ? kernels_of(ctx, wheel, gfx, has_own, why) : RTS_UNKNOWN;
        verdict = each ? each : verdict;
    }
    return verdict;
}
