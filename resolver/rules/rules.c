/* The rules about builds: the scope of a record, and the members that a build is expected to have. */
#include "resolver/rules/rules.h"

const char *rts_publisher_of(const rts_wheel *root, rts_layout layout)
{
    return rts_label_publisher(root->version, root->rocm, layout == RTS_LAYOUT_DEVICE || layout == RTS_LAYOUT_FAMILY);
}

static bool is_night_of(rts_ctx *ctx, const char *nights, const rts_version *rocm)
{
    if (!nights)
        return true;
    return rocm && rocm->phase != RTS_FINAL &&
           rts_specifier_text_allows(
               ctx, nights, rts_version_parse(ctx, rts_s(rts_fmt(ctx, "%llu", (unsigned long long)rocm->pre))));
}

static bool field_allows(const rts_json *record, const char *field, const char *value)
{
    return !rts_json_get(record, field) || rts_json_matches(record, field, value);
}

bool rts_record_applies(rts_ctx *ctx, const rts_json *record, const rts_build *build, const char *gfx)
{
    return (!gfx || field_allows(record, "gfx", gfx)) && field_allows(record, "publisher", build->publisher) &&
           field_allows(record, "backends", rts_backend_name(build->backend ? build->backend : RTS_BACKEND_ROCM)) &&
           field_allows(record, "layout", rts_layout_name(build->layout)) &&
           field_allows(record, "platform", rts_os_name(build->os)) &&
           (!rts_json_get(record, "wsl") || build->wsl == rts_tristate_of(rts_json_true(record, "wsl"))) &&
           rts_specifier_text_allows(ctx, rts_json_str(record, "torch"), build->torch) &&
           rts_specifier_text_allows(ctx, rts_json_str(record, "rocm"), build->rocm) &&
           is_night_of(ctx, rts_json_str(record, "nights"), build->rocm);
}

const rts_json *rts_rule_against(rts_ctx *ctx, const rts_build *build, const char *gfx, const char *effect)
{
    RTS_EACH_RECORD (rule, ctx, RTS_RULES)
        if (rts_eq(rts_json_str(rule, "effect"), effect) && rts_record_applies(ctx, rule, build, gfx))
            return rule;
    return NULL;
}

bool rts_same_build(const rts_wheel *a, const rts_wheel *b)
{
    if ((rts_label_is_dated_sdk(a->version) && rts_label_is_dated_sdk(b->version)) ||
        (rts_label_is_other(a->version) && rts_label_is_other(b->version)))
        return rts_eq(a->version->local, b->version->local);
    if (a->rocm && b->rocm)
        return !rts_version_compare(a->rocm, b->rocm);
    return rts_label_is_rocm(a->version) == rts_label_is_rocm(b->version);
}

bool rts_is_sdk_patch(const rts_version *sdk, const rts_version *rocm)
{
    return sdk && rocm && rocm->parts > 2 && !rts_version_is_pre(rocm) && !rts_version_is_pre(sdk) &&
           rts_version_same_series(sdk, rocm) && rts_version_compare(sdk, rocm) > 0;
}

static const char *pin_of(rts_ctx *ctx, const rts_json *record, const rts_build *build, const rts_version *parent)
{
    const char *pin = rts_json_str(record, "pin");
    if (rts_eq(pin, "parent") && parent)
        return rts_fmt(ctx, "==%s", parent->text);
    if (rts_eq(pin, "rocm") && rts_json_str(record, "takes_patches") && build->rocm && build->rocm->parts > 2 &&
        !rts_version_is_pre(build->rocm) &&
        rts_specifier_text_allows(ctx, rts_json_str(record, "takes_patches"), build->rocm))
        return rts_fmt(ctx, "~=%s", build->rocm->text);
    if (rts_starts(pin, "rocm") && build->rocm)
        return rts_fmt(ctx, "==%s%s", build->rocm->text, rts_eq(pin, "rocm") ? "" : ".*");
    return "";
}

rts_requirements rts_expected_requirements(rts_ctx *ctx, const rts_build *build, const char *parent,
                                           const rts_version *version, const rts_strings *targets, bool only_forgotten)
{
    rts_requirements expected = {0};
    rts_strings seen = {0};
    RTS_EACH_RECORD (record, ctx, RTS_MEMBERS) {
        if (!rts_json_matches(record, "of", parent) || (only_forgotten && !rts_json_true(record, "forgotten")))
            continue;
        for (size_t i = 0; i < targets->n; i++) {
            if (!rts_record_applies(ctx, record, build, targets->at[i]))
                continue;
            const char *name = rts_replace(ctx, rts_json_str(record, "name"), "{gfx}", targets->at[i]);
            name = build->family ? rts_replace(ctx, name, "{family}", build->family) : name;
            const rts_requirement *requirement =
                rts_strings_has(&seen, name)
                    ? NULL
                    : rts_requirement_parse(ctx,
                                            rts_s(rts_fmt(ctx, "%s%s", name, pin_of(ctx, record, build, version))));
            RTS_PUSH(ctx, seen, name);
            if (requirement)
                RTS_PUSH(ctx, expected, requirement);
        }
    }
    return expected;
}

bool rts_has_extra(rts_ctx *ctx, const rts_metadata *metadata, const rts_python *python, const char *extra)
{
    rts_strings extras = {&extra, 1, 1};
    for (size_t i = 0; i < metadata->requires.n; i++) {
        const rts_requirement *each = metadata->requires.at[i];
        if (each->marker && rts_requirement_applies(ctx, each, python, &extras) &&
            !rts_requirement_applies(ctx, each, python, NULL))
            return true;
    }
    return false;
}

bool rts_has_device_extras(const rts_metadata *metadata)
{
    for (size_t i = 0; i < metadata->requires.n; i++)
        if (rts_str_ihas(rts_s(metadata->requires.at[i]->marker), "device"))
            return true;
    return false;
}
