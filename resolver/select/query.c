/* Turns settings and a machine into the question that selection answers. */
#include "resolver/select/query.h"
#include "core/base/text.h"

#define DEFAULT_CHANNELS "stable,pytorch"

/* Reads --torch or --rocm. A repeated option arrives joined by commas. */
static bool read_limit(rts_ctx *ctx, const char *option, const char *text, rts_specifier *spec, bool *exact)
{
    rts_strings parts = rts_split(ctx, text, ",");
    bool valid = !text || parts.n;
    for (size_t i = 0; valid && i < parts.n; i++) {
        rts_str part = rts_s(parts.at[i]);
        /* People paste "torch==2.9.1" and "rocm6.4". */
        rts_str_ieat(&part, option);
        const rts_version *bare = rts_version_parse(ctx, part);
        valid = rts_specifier_parse_typed(ctx, rts_dup(ctx, part), spec);
        *exact |= rts_specifier_pin(spec) || (bare && bare->parts > 2);
    }
    return valid || rts_fail(ctx, RTS_EXIT_USAGE, "bad-option",
                             "write a series such as 2.9, a pin such as ==2.9.1, or a range such as \">=2.9,<2.12\"",
                             "--%s %s is not a version or a PEP 440 specifier", option, text);
}

/* One command line serves all of an application's users, and AMD's channels say nothing to the others. So another
 * backend keeps the channels that have it, and failing that takes the first that does. */
static rts_strings channels_for_backend(rts_ctx *ctx, const rts_query *query)
{
    rts_strings having = {0}, kept = {0};
    RTS_EACH_RECORD (record, ctx, RTS_CHANNELS)
        if (rts_backend_named(rts_json_str(record, "backend")) == query->backend)
            rts_strings_add(ctx, &having, rts_json_str(record, "channel"));
    for (size_t i = 0; i < query->channels.n; i++)
        if (rts_strings_has(&having, query->channels.at[i]))
            RTS_PUSH(ctx, kept, query->channels.at[i]);
    if (!kept.n && having.n)
        RTS_PUSH(ctx, kept, having.at[0]);
    return kept;
}

static bool read_channels(rts_ctx *ctx, rts_query *query)
{
    const char *given = query->settings->channel;
    rts_strings known = {0};
    RTS_EACH_RECORD (record, ctx, RTS_CHANNELS)
        if (!rts_json_true(record, "by_package"))
            rts_strings_add(ctx, &known, rts_json_str(record, "channel"));
    query->channels_given = given;
    query->channels = rts_split(ctx, given ? given : DEFAULT_CHANNELS, ", ");
    for (size_t i = 0; i < query->channels.n; i++) {
        const char *name =
            rts_json_str(rts_catalog_find(ctx, RTS_CHANNELS, "channel", query->channels.at[i]), "channel");
        if (!rts_strings_has(&known, name))
            return rts_fail(ctx, RTS_EXIT_USAGE, "bad-option", rts_text_suggest(ctx, query->channels.at[i], &known),
                            "there is no channel \"%s\"", query->channels.at[i]);
        query->channels.at[i] = name;
    }
    if (!query->channels.n)
        return rts_fail(ctx, RTS_EXIT_USAGE, "bad-option", rts_text_suggest(ctx, "", &known),
                        "--channel names no channel");
    if (query->backend != RTS_BACKEND_ROCM)
        query->channels = channels_for_backend(ctx, query);
    return true;
}

static rts_strings targets_of_family(rts_ctx *ctx, const char *family)
{
    rts_strings targets = rts_family_members(ctx, family);
    RTS_EACH_RECORD (target, ctx, RTS_TARGETS)
        if (rts_eq(family, RTS_ALL_TARGETS) && !rts_json_true(target, "retired"))
            RTS_PUSH(ctx, targets, rts_json_str(target, "gfx"));
    return targets;
}

static void add_need(rts_ctx *ctx, rts_query *query, const char *gfx, const char *family)
{
    rts_need need = {.family = family};
    for (size_t i = 0; i < query->needs.n; i++)
        if (family ? rts_eq(query->needs.at[i].family, family)
                   : !query->needs.at[i].family && rts_eq(query->needs.at[i].targets.at[0], gfx))
            return;
    if (family)
        need.targets = targets_of_family(ctx, family);
    else
        RTS_PUSH(ctx, need.targets, gfx);
    RTS_PUSH(ctx, query->needs, need);
}

static void add_needs(rts_ctx *ctx, rts_query *query)
{
    for (size_t i = 0; i < query->machine->gpus.n; i++) {
        const rts_gpu *gpu = query->machine->gpus.at[i];
        if (gpu->selected && (gpu->gfx || gpu->family))
            add_need(ctx, query, gpu->gfx, gpu->gfx ? NULL : gpu->family);
        if (gpu->selected && gpu->also_gfx)
            add_need(ctx, query, gpu->also_gfx, NULL);
    }
}

rts_query *rts_query_new(rts_ctx *ctx, const rts_machine *machine, const rts_query_settings *settings,
                         const rts_requirements *limits)
{
    rts_query_settings *kept = RTS_NEW(ctx, rts_query_settings);
    rts_query *query = RTS_NEW(ctx, rts_query);
    rts_requirement root = {.name = rts_default_root(ctx)};
    *kept = *settings;
    *query = (rts_query){.settings = kept,
                         .machine = machine,
                         .python = machine->python,
                         .backend = settings->backend,
                         .layout = rts_layout_named(settings->layout),
                         .pre = settings->pre,
                         .libtorch = settings->libtorch,
                         .allow_override = settings->allow_override,
                         .explain = settings->explain};
    query->bare_url = settings->bare_url && query->layout != RTS_LAYOUT_DEVICE;
    if (!read_limit(ctx, "torch", settings->torch, &root.spec, &query->torch_is_exact) ||
        !read_limit(ctx, "rocm", settings->rocm, &query->rocm, &query->rocm_is_exact) || !read_channels(ctx, query))
        return NULL;
    if (query->backend == RTS_BACKEND_ROCM) {
        add_needs(ctx, query);
    } else {
        query->rocm = (rts_specifier){0};
        query->layout = RTS_LAYOUT_UNKNOWN;
    }
    query->rocm_is_exact |= rts_label_is_rocm(rts_specifier_pin(&root.spec));
    rts_query_limit(ctx, query, &root);
    for (size_t i = 0; limits && i < limits->n; i++)
        if (rts_requirement_applies(ctx, limits->at[i], &query->python, NULL) &&
            rts_package_role(ctx, limits->at[i]->name))
            rts_query_limit(ctx, query, limits->at[i]);
    return rts_query_read_packages(ctx, query) ? query : NULL;
}

rts_query *rts_query_copy(rts_ctx *ctx, const rts_query *query)
{
    rts_query *copy = RTS_NEW(ctx, rts_query);
    *copy = *query;
    copy->package_places = rts_map_copy(ctx, &query->package_places);
    RTS_LIST_COPY(ctx, copy->packages, query->packages);
    for (size_t i = 0; i < copy->packages.n; i++) {
        RTS_LIST_COPY(ctx, copy->packages.at[i].limit, query->packages.at[i].limit);
        RTS_LIST_COPY(ctx, copy->packages.at[i].extras, query->packages.at[i].extras);
    }
    RTS_LIST_COPY(ctx, copy->needs, query->needs);
    RTS_LIST_COPY(ctx, copy->stacks, query->stacks);
    RTS_LIST_COPY(ctx, copy->rocm, query->rocm);
    RTS_LIST_COPY(ctx, copy->channels, query->channels);
    RTS_LIST_COPY(ctx, copy->sources, query->sources);
    RTS_LIST_COPY(ctx, copy->artifacts, query->artifacts);
    return copy;
}

rts_strings rts_query_targets(rts_ctx *ctx, const rts_query *query)
{
    rts_strings targets = {0};
    for (size_t i = 0; i < query->needs.n; i++)
        for (size_t j = 0; j < query->needs.at[i].targets.n; j++)
            rts_strings_add(ctx, &targets, query->needs.at[i].targets.at[j]);
    return targets;
}

const char *rts_query_gpus(rts_ctx *ctx, const rts_query *query)
{
    rts_strings names = {0};
    for (size_t i = 0; i < query->needs.n; i++)
        RTS_PUSH(ctx, names, query->needs.at[i].family ? query->needs.at[i].family : query->needs.at[i].targets.at[0]);
    return rts_query_is_for_all(query) ? "any GPU" : rts_join(ctx, &names, " and ");
}

bool rts_query_is_for_all(const rts_query *query)
{
    for (size_t i = 0; i < query->needs.n; i++)
        if (rts_eq(query->needs.at[i].family, RTS_ALL_TARGETS))
            return true;
    return false;
}

bool rts_query_can_spare(const rts_query *query, const char *gfx)
{
    bool in_family = rts_query_is_for_all(query), asked_alone = false;
    for (size_t i = 0; i < query->needs.n; i++) {
        bool has = rts_strings_has(&query->needs.at[i].targets, gfx);
        in_family |= has && query->needs.at[i].family;
        asked_alone |= has && !query->needs.at[i].family;
    }
    return in_family && !asked_alone;
}
