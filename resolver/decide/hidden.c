/* Says which packages are hidden from an installer. */
#include "core/base/url.h"
#include "core/model/catalog.h"
#include "core/model/package.h"
#include "resolver/decide/needs.h"

#include <stdlib.h>

rts_treatment rts_treatment_at(rts_ctx *ctx, const rts_destination *destination, const rts_requirement *requirement)
{
    const rts_treatment ordinary = {RTS_TREAT_ORDINARY, NULL, NULL};
    if (rts_strings_has(&destination->visible, requirement->name))
        return ordinary;
    if (rts_strings_has(&destination->present, requirement->name))
        return (rts_treatment){RTS_TREAT_LEAVE_OUT, NULL, NULL};
    rts_treatment treatment =
        rts_treatment_of(ctx, requirement, destination->backend, destination->python.os, &destination->targets);
    bool follows_own_root = destination->has_own_root && treatment.kind == RTS_TREAT_FROM_SET &&
                            (rts_is_build_package(ctx, requirement->name) ||
                             rts_eq(rts_package_named(ctx, requirement->name)->stack, rts_default_root(ctx)));
    return follows_own_root ? ordinary : treatment;
}

bool rts_is_hidden(rts_ctx *ctx, const rts_destination *destination, const char *name)
{
    rts_treatment_kind kind = rts_treatment_at(ctx, destination, &(rts_requirement){.name = name}).kind;
    return kind != RTS_TREAT_ORDINARY && kind != RTS_TREAT_WARN;
}

static int most_specific_first(const void *first, const void *second)
{
    const char *a = *(const char *const *)first, *b = *(const char *const *)second;
    int order = (strchr(a, '*') != NULL) - (strchr(b, '*') != NULL);
    order = order ? order : (int)strlen(b) - (int)strlen(a);
    return order ? order : strcmp(a, b);
}

rts_strings rts_hidden_patterns(rts_ctx *ctx, const rts_destination *destination)
{
    rts_strings patterns = {0};
    const rts_package_infos *packages = rts_packages(ctx);
    for (size_t i = 0; i < packages->n; i++)
        RTS_PUSH(ctx, patterns, packages->at[i]->name);
    RTS_EACH_RECORD (record, ctx, RTS_SUBSTITUTES)
        for (rts_strings names = rts_json_strings(ctx, record, "name"); names.n; names.n--)
            rts_strings_add(ctx, &patterns, names.at[names.n - 1]);
    for (size_t i = 0; i < destination->visible.n; i++)
        rts_strings_add(ctx, &patterns, destination->visible.at[i]);
    for (size_t i = 0; i < destination->present.n; i++)
        rts_strings_add(ctx, &patterns, destination->present.at[i]);
    if (patterns.n)
        qsort((void *)patterns.at, patterns.n, sizeof *patterns.at, most_specific_first);
    for (size_t i = 0; i < patterns.n; i++)
        if (!rts_is_hidden(ctx, destination, rts_replace(ctx, patterns.at[i], "*", "x")))
            patterns.at[i] = rts_fmt(ctx, "!%s", patterns.at[i]);
    return patterns;
}

/* A build from source comes from a folder or a repository, or has a label that names no runtime: 2.9.0a0+git4cff872. */
static bool is_built_from_source(rts_ctx *ctx, const rts_version *version, const char *url)
{
    return (url && !rts_wheel_from_filename(ctx, rts_url_filename(ctx, rts_s(url)))) ||
           (version && version->local && !rts_label_backend(version));
}

void rts_destination_read(rts_ctx *ctx, rts_destination *destination, const rts_machine *machine, bool keep_own_root)
{
    for (size_t i = 0; i < machine->packages.n; i++) {
        const rts_wheel *wheel = machine->packages.at[i]->wheel;
        const char *plain = rts_package_named(ctx, wheel->name)->provides;
        if (keep_own_root && rts_eq(wheel->name, rts_default_root(ctx)) &&
            is_built_from_source(ctx, wheel->version, wheel->url)) {
            destination->has_own_root = true;
            RTS_PUSH(ctx, destination->present, wheel->name);
        } else if (plain && !rts_eq(plain, wheel->name) && !rts_is_build_package(ctx, wheel->name) &&
                   !rts_is_hidden(ctx, destination, wheel->name) && !rts_is_hidden(ctx, destination, plain)) {
            /* Plain onnxruntime would overwrite the files of onnxruntime-gpu, which does all that it does. */
            RTS_PUSH(ctx, destination->present, plain);
        }
    }
}

void rts_destination_allow_own(rts_ctx *ctx, rts_destination *destination, const rts_requirement *requirement)
{
    if (!requirement->url || !rts_is_hidden(ctx, destination, requirement->name))
        return;
    const rts_wheel *file = rts_wheel_from_filename(ctx, rts_url_filename(ctx, rts_s(requirement->url)));
    rts_backend backend = file ? rts_label_backend(file->version) : RTS_BACKEND_NONE;
    backend = backend ? backend : rts_backend_of_url(ctx, requirement->url);
    bool is_root = rts_eq(requirement->name, rts_default_root(ctx));
    /* Someone who names a build of an extension gets that file, unless it is another vendor's. */
    bool is_own = is_root || rts_package_role(ctx, requirement->name) == RTS_ROLE_COMPANION
                      ? is_built_from_source(ctx, file ? file->version : NULL, requirement->url)
                      : !rts_is_build_package(ctx, requirement->name) && (!backend || backend == destination->backend);
    if (is_own)
        RTS_PUSH(ctx, destination->visible, requirement->name);
    destination->has_own_root |= is_own && is_root;
}
