/* Recognises where a build keeps its kernels, and which targets it has device wheels for. */
#include "resolver/select/attempt.h"

static bool has_file_of_build(rts_attempt *attempt, const char *project)
{
    rts_files *files = rts_attempt_files_if_any(attempt, attempt->index, project);
    return files && rts_files_of_build(files, attempt->root->rocm)->n;
}

/* Whether the root takes ROCm from TheRock's SDK wheels. It also notes how the root names its device wheels. */
static bool uses_sdk_wheels(rts_attempt *attempt, const rts_metadata *metadata)
{
    rts_ctx *ctx = attempt->ctx;
    const char *publisher = attempt->build.publisher, *target;
    bool uses = rts_eq(publisher, "therock") && (!metadata || !rts_device_extra(ctx, attempt->root->name, ""));
    for (size_t i = 0; metadata && i < metadata->requires.n; i++) {
        const rts_requirement *each = metadata->requires.at[i];
        const rts_package_info *parent = rts_device_wheel_parent(ctx, each->name, &target);
        attempt->index->names_devices |= parent && parent->role == RTS_ROLE_ROOT;
        uses |= rts_eq(each->name, rts_sdk_package(ctx, RTS_SDK_META)) && each->spec.n &&
                !rts_eq(publisher, "radeon") && !rts_eq(publisher, "pytorch");
    }
    return uses;
}

/* An index of the user's does not say its layout. */
static void guess_layout(rts_attempt *attempt, const rts_metadata *metadata, bool uses_sdk)
{
    rts_ctx *ctx = attempt->ctx;
    rts_build *build = &attempt->build;
    const char *libraries = rts_sdk_package(ctx, RTS_SDK_LIBRARIES);
    bool metadata_tells = metadata && rts_device_extra(ctx, attempt->root->name, "");
    if (metadata_tells ? rts_has_device_extras(metadata) : uses_sdk && has_file_of_build(attempt, libraries)) {
        build->layout = RTS_LAYOUT_DEVICE;
    } else if (uses_sdk) {
        rts_strings families = rts_covering_families(attempt->search);
        for (size_t i = 0; !build->family && i < families.n; i++)
            if (has_file_of_build(attempt, rts_family_wheel(ctx, families.at[i])))
                build->family = families.at[i];
        build->layout =
            build->family || !has_file_of_build(attempt, libraries) ? RTS_LAYOUT_FAMILY : RTS_LAYOUT_BUNDLED;
    } else if (build->layout != RTS_LAYOUT_FLAT) {
        build->layout = RTS_LAYOUT_BUNDLED;
    }
    build->publisher = rts_publisher_of(attempt->root, build->layout);
}

bool rts_attempt_learn_layout(rts_attempt *attempt)
{
    const rts_query *query = attempt->search->query;
    const rts_metadata *metadata = rts_wheel_metadata(attempt->plan->root);
    bool uses_sdk = uses_sdk_wheels(attempt, metadata);
    if (!attempt->index->record || !attempt->build.layout)
        guess_layout(attempt, metadata, uses_sdk);
    rts_layout layout = attempt->plan->layout = attempt->build.layout;
    if (attempt->pending || attempt->failure)
        return false;
    if ((query->layout && query->layout != layout) || (rts_query_is_for_all(query) && layout == RTS_LAYOUT_FAMILY))
        return rts_attempt_lose(attempt, "not-asked-for", "it is not of the layout that was asked for");
    return !query->bare_url || layout != RTS_LAYOUT_DEVICE ||
           rts_attempt_lose(attempt, "not-asked-for", "the bare URL of this index would install no kernels");
}

/* For --gpu all: also the targets that the root offers and the catalog has never seen. */
static void add_offered_targets(rts_attempt *attempt)
{
    rts_ctx *ctx = attempt->ctx;
    rts_plan *plan = attempt->plan;
    const rts_metadata *metadata = rts_wheel_metadata(plan->root);
    RTS_LIST_COPY(ctx, plan->targets, plan->targets);
    for (size_t i = 0; metadata && i < metadata->requires.n; i++) {
        const char *target;
        if (rts_device_wheel_parent(ctx, metadata->requires.at[i]->name, &target) &&
            rts_eq(rts_gfx_parse(ctx, rts_s(target)), target) && !rts_strings_has(&attempt->search->targets, target))
            rts_strings_add(ctx, &plan->targets, target);
    }
}

/* An installer only warns of an extra that does not exist, and then installs no kernels. */
bool rts_attempt_check_device_extras(rts_attempt *attempt)
{
    rts_ctx *ctx = attempt->ctx;
    const rts_plan *plan = attempt->plan;
    if (plan->layout != RTS_LAYOUT_DEVICE)
        return true;
    if (rts_query_is_for_all(attempt->search->query))
        add_offered_targets(attempt);
    rts_strings targets = plan->targets;
    for (size_t i = 0; i < targets.n; i++) {
        for (size_t j = 0; j < plan->members.n && rts_strings_has(&plan->targets, targets.at[i]); j++) {
            const rts_wheel *wheel = plan->members.at[j]->wheel;
            const char *extra = rts_device_extra(ctx, wheel->name, targets.at[i]);
            if (extra && rts_wheel_metadata(wheel) &&
                !rts_has_extra(ctx, rts_wheel_metadata(wheel), &plan->python, extra) &&
                !rts_attempt_drop_target(attempt, targets.at[i], "gpu-arch-not-in-wheel",
                                         rts_fmt(ctx, "%s has no kernels for %s", wheel->name, targets.at[i])))
                return false;
        }
    }
    return true;
}
