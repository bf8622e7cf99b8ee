/* Decides which of the GPU packages that a plan does not name may stay beside it. */
#include "resolver/decide/changes.h"
#include "resolver/rules/followers.h"
#include "resolver/rules/installed_set.h"

typedef struct {
    rts_ctx *ctx;
    const rts_machine *machine;
    const rts_plan *plan;
} comparison;

static bool may_stay(const comparison *c, const rts_wheel *wheel);

/* The package of that name once the plan is installed, or NULL. */
static const rts_wheel *afterwards(const comparison *c, const char *name)
{
    const rts_member *member = rts_plan_member(c->plan, name);
    const rts_installed_package *package = rts_machine_package(c->machine, name);
    return member ? member->wheel : package && may_stay(c, package->wheel) ? package->wheel : NULL;
}

/* The plan's root of the package's stack; NULL if the plan leaves that stack alone. */
static const rts_member *root_of(const comparison *c, const rts_package_info *info)
{
    for (size_t i = 0; i < c->plan->members.n; i++) {
        const rts_package_info *each = rts_package_named(c->ctx, c->plan->members.at[i]->wheel->name);
        if (each->role == RTS_ROLE_ROOT && rts_eq(each->stack, info->stack))
            return c->plan->members.at[i];
    }
    return NULL;
}

/* False if the catalog knows that this version cannot work with the plan's build. */
static bool follows(const comparison *c, const rts_wheel *wheel)
{
    const rts_plan *plan = c->plan;
    const rts_wheel *root = afterwards(c, rts_default_root(c->ctx));
    rts_build build = {
        .torch = root ? root->version : NULL, .rocm = plan->rocm, .os = plan->python.os, .backend = plan->backend};
    return rts_follower_fit(c->ctx, wheel, &build, &plan->targets).fits != RTS_NO;
}

static bool is_required_by(const comparison *c, const rts_wheel *parent, const rts_wheel *wheel)
{
    const rts_metadata *metadata = rts_wheel_metadata(parent);
    for (size_t i = 0; metadata && i < metadata->requires.n; i++)
        if (rts_eq(metadata->requires.at[i]->name, wheel->name))
            return rts_requirement_applies(c->ctx, metadata->requires.at[i], &c->plan->python, NULL);
    return false;
}

/* Whether a root that the plan leaves alone runs on this version of the SDK. */
static bool serves_other_stack(const comparison *c, const rts_version *sdk)
{
    for (size_t i = 0; i < c->machine->packages.n; i++) {
        const rts_wheel *root = c->machine->packages.at[i]->wheel;
        if (rts_package_role(c->ctx, root->name) == RTS_ROLE_ROOT && !rts_plan_member(c->plan, root->name) &&
            root->rocm && rts_version_same_series(root->rocm, sdk))
            return true;
    }
    return false;
}

static bool sdk_part_may_stay(const comparison *c, const rts_wheel *wheel)
{
    rts_ctx *ctx = c->ctx;
    const rts_member *sdk = rts_plan_member(c->plan, rts_sdk_package(ctx, RTS_SDK_META));
    if (!sdk)
        return serves_other_stack(c, wheel->version);
    if (rts_version_compare(sdk->wheel->version, wheel->version) || rts_is_sdk_libraries(ctx, wheel->name))
        return false;
    /* Another GPU's kernels need the libraries that come without any. */
    return !rts_device_wheel_parent(ctx, wheel->name, NULL) ||
           rts_plan_member(c->plan, rts_sdk_package(ctx, RTS_SDK_LIBRARIES));
}

/* Another GPU's kernels stay while they go with their parent: the environment may be shared between machines. */
static bool kernels_may_stay(const comparison *c, const rts_wheel *wheel)
{
    const rts_package_info *info = rts_device_wheel_parent(c->ctx, wheel->name, NULL);
    const rts_wheel *parent = info ? afterwards(c, info->name) : NULL;
    if (!parent || rts_version_compare(parent->version, wheel->version) ||
        (root_of(c, info) && c->plan->layout != RTS_LAYOUT_DEVICE))
        return false;
    const rts_metadata *metadata = rts_wheel_metadata(wheel);
    for (size_t i = 0; metadata && i < metadata->requires.n; i++) {
        const char *name = metadata->requires.at[i]->name;
        if (rts_package_role(c->ctx, name) == RTS_ROLE_SDK && !afterwards(c, name))
            return false;
    }
    return true;
}

static bool may_stay(const comparison *c, const rts_wheel *wheel)
{
    rts_ctx *ctx = c->ctx;
    const rts_package_info *info = rts_package_named(ctx, wheel->name);
    const rts_member *root = root_of(c, info);
    /* A member writes the same files under another name. */
    if (rts_plan_provider(ctx, c->plan, wheel->name))
        return false;
    switch (info->role) {
    case RTS_ROLE_ROOT:
        /* A stack has one root, whose name may change with the ROCm release. */
        return !root;
    case RTS_ROLE_COMPANION:
        /* One that is no ROCm build was never part of a set; it gets a warning instead. */
        return !root || !rts_label_is_rocm(wheel->version) ||
               (rts_label_is_rocm(root->wheel->version) && rts_same_build(wheel, root->wheel) &&
                (info->match == RTS_MATCH_BUILD ? !rts_pair_is_broken(ctx, root->wheel, wheel) : follows(c, wheel)));
    case RTS_ROLE_TRITON:
        /* On Windows no root brings one, so it is the user's. */
        return !root || c->plan->python.os == RTS_OS_WINDOWS || is_required_by(c, root->wheel, wheel) ||
               (c->plan->backend == RTS_BACKEND_CPU && !wheel->version->local);
    case RTS_ROLE_SDK:
        return sdk_part_may_stay(c, wheel);
    case RTS_ROLE_DEVICE:
        return rts_device_wheel_parent(ctx, wheel->name, NULL) ==
                       rts_package_named(ctx, rts_sdk_package(ctx, RTS_SDK_META))
                   ? sdk_part_may_stay(c, wheel)
                   : kernels_may_stay(c, wheel);
    default:
        return true;
    }
}

rts_strings rts_obsolete_packages(rts_ctx *ctx, const rts_machine *machine, const rts_plan *plan)
{
    comparison c = {ctx, machine, plan};
    rts_strings names = {0};
    for (size_t i = 0; i < machine->packages.n; i++)
        if (!afterwards(&c, machine->packages.at[i]->wheel->name))
            RTS_PUSH(ctx, names, machine->packages.at[i]->wheel->name);
    return names;
}
