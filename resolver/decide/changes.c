/* Compares a plan's members with the installed packages of the same names. */
#include "resolver/decide/changes.h"
#include "core/base/url.h"
#include "detector/python/python.h"
#include "resolver/rules/installed_set.h"

/* AMD's requires its SDK; the default index's requires nothing. */
bool rts_is_impostor(rts_ctx *ctx, const rts_installed_package *package)
{
    const rts_metadata *metadata = package ? rts_wheel_metadata(package->wheel) : NULL;
    return metadata && rts_package_named(ctx, metadata->name)->part == RTS_SDK_META && !metadata->requires.n &&
           !package->wheel->url;
}

bool rts_is_from_default_index(rts_ctx *ctx, const rts_wheel *wheel)
{
    const rts_package_info *info = rts_package_named(ctx, wheel->name);
    return info->role && rts_eq(info->from, "default") && !wheel->version->local;
}

/* Installers differ in what they percent-encode. */
static bool same_url(rts_ctx *ctx, const char *a, const char *b)
{
    return rts_eq(rts_url_decode(ctx, rts_s(a)), rts_url_decode(ctx, rts_s(b)));
}

rts_wheels rts_same_version_other_file(rts_ctx *ctx, const rts_machine *machine, const rts_plan *plan)
{
    rts_requirements unmet = {0};
    const rts_plan *old = rts_installed_set_for(ctx, machine, plan->backend, &plan->targets, &unmet);
    bool other_build = !old || (old->layout == RTS_LAYOUT_FAMILY) != (plan->layout == RTS_LAYOUT_FAMILY) ||
                       (old->family && !rts_eq(old->family, plan->family));
    rts_wheels found = {0};
    for (size_t i = 0; !plan->installed && i < plan->members.n; i++) {
        rts_wheel *wheel = plan->members.at[i]->wheel;
        const rts_installed_package *package = rts_machine_package(machine, wheel->name);
        if (!package || rts_version_compare(package->wheel->version, wheel->version))
            continue;
        /* The ROCm build of an extension can have the very version of its CUDA build. */
        bool ambiguous = !wheel->version->local && rts_package_role(ctx, wheel->name) == RTS_ROLE_EXTENSION &&
                         plan->members.at[i]->index_url;
        bool other_file = package->wheel->url && wheel->url ? !same_url(ctx, package->wheel->url, wheel->url)
                                                            : other_build || ambiguous || rts_is_impostor(ctx, package);
        if (package->built_for || (other_file && !rts_is_from_default_index(ctx, wheel)))
            RTS_PUSH(ctx, found, wheel);
    }
    return found;
}

bool rts_holds_plan(rts_ctx *ctx, const rts_machine *machine, const rts_plan *plan)
{
    for (size_t i = 0; i < plan->members.n; i++) {
        const rts_installed_package *package = rts_machine_package(machine, plan->members.at[i]->wheel->name);
        if (!package || rts_version_compare(package->wheel->version, plan->members.at[i]->wheel->version))
            return false;
    }
    return !rts_same_version_other_file(ctx, machine, plan).n;
}

/* Packages that provide the same name write the same files, so one that stood beside the member has damaged it. */
static bool shares_files(rts_ctx *ctx, const char *name, const rts_strings *others)
{
    for (size_t i = 0; i < others->n; i++)
        if (rts_eq(rts_package_named(ctx, name)->provides, rts_package_named(ctx, others->at[i])->provides))
            return true;
    return false;
}

static bool is_damaged(rts_ctx *ctx, const rts_machine *machine, rts_installed_package *package)
{
    rts_detect_lost_files_of(ctx, machine, package);
    return package->lost || package->duplicate || rts_is_impostor(ctx, package);
}

rts_changes rts_changes_for(rts_ctx *ctx, const rts_machine *machine, const rts_plan *plan, const rts_strings *again)
{
    /* A set that is only being kept may lack files that the user removed to save space. */
    if (!plan || plan->installed)
        return (rts_changes){0};
    rts_changes changes = {.to_remove = rts_obsolete_packages(ctx, machine, plan)};
    const rts_strings obsolete = changes.to_remove;
    rts_wheels other_file = rts_same_version_other_file(ctx, machine, plan);
    for (size_t i = 0; i < plan->members.n; i++) {
        rts_wheel *wheel = plan->members.at[i]->wheel;
        rts_installed_package *package = rts_machine_package(machine, wheel->name);
        if (package && !rts_version_compare(package->wheel->version, wheel->version) &&
            !rts_wheels_get(&other_file, wheel->name) && !rts_strings_has(again, "*") &&
            !rts_strings_has(again, wheel->name) && !shares_files(ctx, wheel->name, &obsolete) &&
            !is_damaged(ctx, machine, package))
            continue;
        RTS_PUSH(ctx, changes.to_add, wheel);
        if (package)
            RTS_PUSH(ctx, changes.to_remove, wheel->name);
    }
    return changes;
}
