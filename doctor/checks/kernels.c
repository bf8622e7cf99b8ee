/* Faults between the installed build and the GPU. */
#include "doctor/checks/checks.h"

#define KERNEL_ERRORS "no-kernel invalid-image"

static const char *root_device_wheel(const rts_exam *e, const char *gfx)
{
    return rts_device_wheel(e->ctx, rts_default_root(e->ctx), gfx);
}

static bool is_retired(const rts_exam *e, const char *gfx) { return rts_json_true(rts_target(e->ctx, gfx), "retired"); }

static rts_tristate is_in_arch_list(const rts_exam *e, const char *gfx)
{
    rts_strings compiled = rts_split(e->ctx, e->machine->compiled_for.value, " ");
    for (size_t i = 0; i < compiled.n; i++)
        if (rts_gfx_serves(e->ctx, compiled.at[i], gfx))
            return RTS_YES;
    return compiled.n ? RTS_NO : RTS_UNKNOWN;
}

static rts_tristate has_kernel_files(const rts_exam *e, const char *gfx, const char **why)
{
    rts_wheels in_use = {0};
    for (size_t i = 0; i < e->packages.n; i++) {
        const char *family = rts_family_of_package(e->ctx, e->packages.at[i]->wheel->name);
        if (!family || rts_eq(family, e->build.family))
            RTS_PUSH(e->ctx, in_use, e->packages.at[i]->wheel);
    }
    return rts_kernels_in(e->ctx, &in_use, gfx, why);
}

rts_tristate rts_has_kernels(rts_exam *e, const char *gfx, const char **why)
{
    rts_ctx *ctx = e->ctx;
    if (e->build.layout == RTS_LAYOUT_DEVICE) {
        const char *sdk_wheel = rts_device_wheel(ctx, rts_sdk_package(ctx, RTS_SDK_META), gfx),
                   *wheel =
                       rts_machine_lacks(e->machine, rts_default_root(ctx)) ? sdk_wheel : root_device_wheel(e, gfx);
        *why = rts_fmt(ctx, "%s is not installed", wheel);
        return rts_machine_package(e->machine, wheel) ? RTS_YES
               : rts_machine_lacks(e->machine, wheel) ? RTS_NO
                                                      : RTS_UNKNOWN;
    }
    rts_tristate listed = is_in_arch_list(e, gfx), seen = has_kernel_files(e, gfx, why);
    if (listed == RTS_NO)
        *why = rts_fmt(ctx, "torch lists the targets that it was compiled for, and %s is not among them", gfx);
    if (listed == RTS_NO || seen)
        return listed == RTS_NO ? RTS_NO : seen;
    const rts_json *rule = rts_rule_against(ctx, &e->build, gfx, "exclude");
    if (rule || (rule = rts_rule_against(ctx, &e->build, gfx, "doubt"))) {
        *why = rts_json_str(rule, "reason");
        return RTS_NO;
    }
    if (e->build.family && rts_family_named(ctx, e->build.family) && rts_target(ctx, gfx)) {
        *why = rts_fmt(ctx, "the family %s does not include %s", e->build.family, gfx);
        return rts_tristate_of(rts_family_covers(ctx, e->build.family, gfx));
    }
    *why = "its torch was compiled for other targets";
    return listed ? listed : e->build.publisher && is_retired(e, gfx) ? RTS_NO : rts_compiled_for(ctx, &e->build, gfx);
}

static void quote_build(rts_exam *e, rts_fault *fault, const char *gfx, const rts_installed_package *package)
{
    rts_quote_gpu(e, fault, gfx);
    rts_quote_package(e, fault, package);
    rts_explain_listed(e, fault);
}

/* The first of the machine's targets on which the rule applies to this build. With no GPU known, a rule for every GPU
 * gives "". NULL if it does not apply. */
static const char *target_of_rule(const rts_exam *e, const rts_json *rule)
{
    if (!rts_json_get(rule, "gfx"))
        return rts_record_applies(e->ctx, rule, &e->build, NULL) ? "" : NULL;
    for (size_t i = 0; i < e->targets.n; i++)
        if (rts_record_applies(e->ctx, rule, &e->build, e->targets.at[i]))
            return e->targets.at[i];
    return NULL;
}

static rts_fault *report_rule(rts_exam *e, const rts_json *rule, rts_severity severity, const char *gfx)
{
    const char *code = rts_json_str(rule, "code");
    rts_fault *fault =
        rts_add_fault(e, severity, rts_json_str(rts_catalog_find(e->ctx, RTS_FINDINGS, "code", code), "cure"), "%s%s%s",
                      gfx, *gfx ? ": " : "", rts_json_str(rule, "reason"));
    fault->finding->code = code ? code : fault->finding->code;
    return fault;
}

void rts_check_known_bad(rts_exam *e)
{
    RTS_EACH_RECORD (rule, e->ctx, RTS_RULES) {
        const char *gfx = rts_eq(rts_json_str(rule, "effect"), "avoid") ? target_of_rule(e, rule) : NULL;
        if (!gfx)
            continue;
        rts_strings own = rts_json_strings(e->ctx, rule, "symptom");
        const char *symptoms = own.n ? rts_join(e->ctx, &own, " ") : "crash " KERNEL_ERRORS;
        /* An exact pin may have chosen it knowingly, so it is an error only when it is seen to fail. */
        rts_fault *fault = report_rule(e, rule, rts_has_symptom(e, symptoms) ? RTS_ERROR : RTS_WARNING, gfx);
        rts_quote_gpu(e, fault, gfx);
        rts_quote_package(e, fault, e->torch);
        rts_explain_symptoms(e, fault, symptoms);
    }
}

void rts_check_cautions(rts_exam *e)
{
    RTS_EACH_RECORD (rule, e->ctx, RTS_RULES) {
        bool is_caution =
            e->is_rocm == RTS_YES && rts_word_in_list(rts_s(rts_json_str(rule, "effect")), "caution advice");
        const char *gfx = is_caution ? target_of_rule(e, rule) : NULL;
        if (gfx && !rts_fault_with_code(e, rts_json_str(rule, "code")))
            report_rule(e, rule, RTS_NOTE, gfx);
    }
}

void rts_check_family(rts_exam *e)
{
    const char *family = e->build.family, *why;
    for (size_t i = 0; family && i < e->targets.n; i++) {
        const char *gfx = e->targets.at[i];
        if (rts_family_covers(e->ctx, family, gfx) || rts_has_kernels(e, gfx, &why) != RTS_NO)
            continue;
        const rts_installed_package *libraries = rts_machine_package(e->machine, rts_family_wheel(e->ctx, family));
        rts_fault *fault = rts_add_fault(
            e, RTS_ERROR, NULL, "the installed build is for the family %s, which does not include %s", family, gfx);
        quote_build(e, fault, gfx, libraries);
        if (!libraries) {
            rts_quote_fact(e, fault, &e->machine->loaded_family);
            rts_quote_fact(e, fault, &e->machine->index_family);
        }
    }
}

static bool is_unmet(const rts_exam *e, const char *name)
{
    for (size_t i = 0; i < e->unmet.n; i++)
        if (rts_eq(e->unmet.at[i]->name, name))
            return true;
    return false;
}

/* Whether the installed torch's own metadata shows that its build has no device wheel for `gfx`. */
static bool lacks_device_extra(const rts_exam *e, const char *gfx)
{
    const rts_metadata *metadata = e->torch ? rts_wheel_metadata(e->torch->wheel) : NULL;
    return e->build.layout == RTS_LAYOUT_DEVICE && metadata &&
           !rts_has_extra(e->ctx, metadata, &e->machine->python, rts_device_extra(e->ctx, e->torch->wheel->name, gfx));
}

/* Reports a device wheel that has lost its kernels, and tells whether it is missing altogether. */
static bool is_missing(rts_exam *e, const char *name, const char *gfx)
{
    const rts_installed_package *package = rts_machine_package(e->machine, name);
    if (package && package->lost && strstr(package->lost, gfx)) {
        rts_fault *fault =
            rts_add_fault(e, RTS_ERROR, NULL, "%s is installed, but its file %s is gone", name, package->lost);
        fault->must_uninstall = true;
        quote_build(e, fault, gfx, package);
    }
    return rts_machine_lacks(e->machine, name);
}

static void check_device_wheels_of(rts_exam *e, const char *gfx)
{
    const char *sdk_wheel = rts_device_wheel(e->ctx, rts_sdk_package(e->ctx, RTS_SDK_META), gfx);
    const rts_installed_package *root = NULL;
    rts_strings missing = {0};
    bool by_layout = e->build.layout == RTS_LAYOUT_DEVICE;
    for (size_t i = 0; i < e->packages.n; i++) {
        const rts_wheel *wheel = e->packages.at[i]->wheel;
        rts_role role = rts_package_role(e->ctx, wheel->name);
        const char *name = role == RTS_ROLE_SDK ? NULL : rts_device_wheel(e->ctx, wheel->name, gfx);
        if (role == RTS_ROLE_ROOT && rts_label_is_rocm(wheel->version) && (!root || e->packages.at[i] == e->torch))
            root = e->packages.at[i];
        /* Metadata knows the names of this release; the catalog's stand in when we have none. */
        if (name && is_missing(e, name, gfx) &&
            (rts_wheel_metadata(wheel) ? is_unmet(e, name) : by_layout && rts_label_is_rocm(wheel->version)))
            RTS_PUSH(e->ctx, missing, name);
    }
    if (is_missing(e, sdk_wheel, gfx) && (is_unmet(e, sdk_wheel) || (by_layout && root)))
        RTS_PUSH(e->ctx, missing, sdk_wheel);
    if (missing.n)
        quote_build(e,
                    rts_add_fault(e, RTS_ERROR, NULL, "the kernels for %s are not installed: %s %s missing", gfx,
                                  rts_join(e->ctx, &missing, " and "), missing.n > 1 ? "are" : "is"),
                    gfx, root);
}

static bool has_no_device_wheel(const rts_exam *e)
{
    for (size_t i = 0; i < e->packages.n; i++) {
        const rts_package_info *parent = rts_device_wheel_parent(e->ctx, e->packages.at[i]->wheel->name, NULL);
        if (parent && parent->role == RTS_ROLE_ROOT)
            return false;
    }
    return rts_machine_lacks(e->machine, root_device_wheel(e, "gfx"));
}

/* A trimmed listing does not prove that a wheel is missing. But whoever trims keeps the lines that name their GPU. */
static void warn_of_other_kernels(rts_exam *e, const char *gfx)
{
    const rts_installed_package *other = NULL;
    for (size_t i = 0; i < e->packages.n; i++) {
        const char *target = NULL;
        if (!rts_device_wheel_parent(e->ctx, e->packages.at[i]->wheel->name, &target) ||
            !rts_gfx_parse(e->ctx, rts_s(target)))
            continue;
        if (rts_eq(target, gfx))
            return;
        other = other ? other : e->packages.at[i];
    }
    if (other && e->machine->origin && !e->machine->packages_complete && e->is_rocm != RTS_NO && !is_retired(e, gfx))
        quote_build(e,
                    rts_add_fault(e, RTS_WARNING, NULL, "the text shows another GPU's kernels, %s, and none for %s",
                                  other->wheel->name, gfx),
                    gfx, other);
}

void rts_check_device_wheels(rts_exam *e)
{
    bool has_all = e->targets.n, by_layout = e->build.layout == RTS_LAYOUT_DEVICE;
    for (size_t i = 0; i < e->targets.n; i++) {
        if (!lacks_device_extra(e, e->targets.at[i]) && !is_retired(e, e->targets.at[i]))
            check_device_wheels_of(e, e->targets.at[i]);
        has_all &= rts_machine_package(e->machine, root_device_wheel(e, e->targets.at[i])) != NULL;
    }
    bool complains = rts_has_open_symptom(e, "no-device-extra") ||
                     (by_layout ? rts_has_open_symptom(e, KERNEL_ERRORS)
                                : !e->build.layout && e->is_rocm != RTS_NO && rts_has_open_symptom(e, "invalid-image"));
    const char *message = !e->targets.n && e->torch && by_layout && has_no_device_wheel(e)
                              ? "this torch keeps its kernels in device wheels, and none is installed"
                          : !has_all && complains
                              ? "the device wheel with this GPU's kernels is most likely not installed"
                              : NULL;
    if (message)
        quote_build(e, rts_add_fault(e, RTS_ERROR, NULL, "%s", message), NULL, e->torch);
    for (size_t i = 0; i < e->targets.n && !rts_fault_with_code(e, "missing-device-package"); i++)
        warn_of_other_kernels(e, e->targets.at[i]);
}

/* A pack is a device wheel for several targets: "gfx11", "gfx110x" and "gfx12-0" each stand for those that begin like
 * them. A NULL `gfx` is any. */
static bool is_pack_for(rts_ctx *ctx, const char *name, const char *gfx)
{
    const char *target = NULL;
    const rts_package_info *parent = rts_device_wheel_parent(ctx, name, &target);
    rts_str pack = rts_s(target);
    if (!parent || parent->role != RTS_ROLE_ROOT || rts_gfx_parse(ctx, pack))
        return false;
    rts_str_drop_suffix(&pack, "x");
    return !gfx || rts_starts(gfx, rts_replace(ctx, rts_dup(ctx, pack), "-", ""));
}

/* The name of the pack that `gfx` needs and that is not seen to be installed, or NULL. */
static const char *unseen_pack(rts_exam *e, const char *gfx)
{
    const rts_wheel *root = e->torch->wheel;
    bool by_metadata = rts_wheel_metadata(root);
    rts_requirements wanted = by_metadata ? e->unmet
                                          : rts_expected_requirements(e->ctx, &e->build, root->name, root->version,
                                                                      &(rts_strings){&gfx, 1, 1}, false);
    for (size_t i = 0; !by_metadata && i < e->packages.n; i++)
        if (is_pack_for(e->ctx, e->packages.at[i]->wheel->name, gfx))
            return NULL;
    for (size_t i = 0; i < wanted.n; i++)
        if (is_pack_for(e->ctx, wanted.at[i]->name, by_metadata && e->targets.n == 1 ? NULL : gfx) &&
            !rts_machine_package(e->machine, wanted.at[i]->name))
            return wanted.at[i]->name;
    return NULL;
}

void rts_check_shared_pack(rts_exam *e)
{
    bool attention_fails = rts_has_symptom(e, "attention") && rts_has_open_symptom(e, "invalid-value");
    for (size_t i = 0; e->torch && e->build.layout == RTS_LAYOUT_DEVICE && i < e->targets.n; i++) {
        const char *gfx = e->targets.at[i];
        /* Without the target's own wheel, that is the fault, and its repair brings the pack too. */
        const char *name = rts_machine_lacks(e->machine, root_device_wheel(e, gfx)) ? NULL : unseen_pack(e, gfx);
        bool is_sure = name && rts_machine_lacks(e->machine, name);
        if (is_sure || (name && attention_fails))
            quote_build(e,
                        rts_add_fault(e, RTS_ERROR, NULL, "%s, which holds the attention kernels for %s, is %s", name,
                                      gfx, is_sure ? "missing" : "most likely missing"),
                        gfx, e->torch);
    }
}

/* Returns whether the build is seen to have the kernels. */
static bool check_kernels_of(rts_exam *e, const char *gfx)
{
    const char *why = NULL;
    rts_tristate has = rts_has_kernels(e, gfx, &why);
    bool has_own_check =
        (e->build.layout == RTS_LAYOUT_DEVICE && !is_retired(e, gfx)) || rts_fault_with_code(e, "wrong-family");
    rts_fault *fault = NULL;
    if (lacks_device_extra(e, gfx) || (has == RTS_NO && !has_own_check)) {
        /* On Linux, an override that a paste does not show may make up for it. */
        bool is_sure = e->machine->variables_complete == RTS_YES || e->machine->python.os == RTS_OS_WINDOWS ||
                       rts_has_symptom(e, "crash " KERNEL_ERRORS);
        fault = rts_add_fault(e, is_sure ? RTS_ERROR : RTS_WARNING, NULL, "this build has no kernels for %s: %s", gfx,
                              lacks_device_extra(e, gfx) ? "its torch has no device wheel for that target" : why);
        fault->must_uninstall = e->torch && e->torch->lost;
        rts_quote_fact(e, fault, &e->machine->compiled_for);
    } else if (has == RTS_YES && is_in_arch_list(e, gfx) != RTS_YES &&
               rts_compiled_for(e->ctx, &e->build, gfx) == RTS_NO) {
        /* Selection takes such a build from a private index, with a warning. */
        fault = rts_add_fault(e, rts_has_symptom(e, KERNEL_ERRORS) ? RTS_ERROR : RTS_WARNING, NULL,
                              "this build's libraries have kernels for %s, but its torch was not compiled for it", gfx);
    }
    if (fault)
        quote_build(e, fault, gfx, e->torch);
    return has == RTS_YES;
}

void rts_check_kernels(rts_exam *e)
{
    bool has_all = e->targets.n && e->torch;
    if (e->is_rocm == RTS_NO)
        return;
    for (size_t i = 0; (e->torch || e->machine->compiled_for.value) && i < e->targets.n; i++)
        has_all &= check_kernels_of(e, e->targets.at[i]);
    /* The runtime's own complaint outweighs the catalog, but not the files on the disk. */
    if (rts_has_open_symptom(e, KERNEL_ERRORS) && !(has_all && e->build.layout != RTS_LAYOUT_BUNDLED))
        quote_build(e,
                    rts_add_fault(e, RTS_ERROR, NULL, "the runtime found no kernels for %s in this build",
                                  e->targets.n ? rts_join(e->ctx, &e->targets, " or ") : "the GPU"),
                    e->targets.n ? e->targets.at[0] : NULL, e->torch);
}
