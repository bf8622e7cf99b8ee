/* Packages beside the set that use a GPU. The installer's records say which of them are for CUDA only. */
#include "doctor/checks/checks.h"

/* The record of substitutes.json by which the installer would replace, leave out or warn of it; or NULL. */
static const rts_json *record_against(const rts_exam *e, const char *name)
{
    rts_build build = {.os = e->build.os ? e->build.os : RTS_OS_LINUX};
    /* Other checks know more of these. */
    if (rts_is_build_package(e->ctx, name) || rts_package_role(e->ctx, name) == RTS_ROLE_CUDA)
        return NULL;
    RTS_EACH_RECORD (record, e->ctx, RTS_SUBSTITUTES)
        if (rts_json_matches(record, "name", name) && !rts_json_get(record, "extra") &&
            rts_record_applies(e->ctx, record, &build, e->targets.n ? e->targets.at[0] : ""))
            return rts_word_in_list(rts_s(rts_json_str(record, "action")), "substitute leave-out warn") &&
                           !rts_eq(rts_json_str(record, "severity"), "note")
                       ? record
                       : NULL;
    return NULL;
}

static const char *advice_of(const rts_exam *e, const rts_json *record)
{
    const char *hint = rts_json_str(record, "hint"), *by = rts_json_str(record, "by");
    if (!by)
        return hint ? hint : "turn off the feature that uses it";
    return rts_fmt(e->ctx, "use %s in its place%s%s", by, hint ? "; " : "", hint ? hint : "");
}

static bool is_quoted(const rts_exam *e, const rts_installed_package *package)
{
    for (size_t i = 0; i < e->faults.n; i++)
        if (strstr(e->faults.at[i]->finding->message, package->wheel->name))
            return true;
    return false;
}

/* The records speak of the default index's files. Another label or source is someone's own build. */
static bool may_be_default_build(const rts_installed_package *package)
{
    const rts_wheel *wheel = package->wheel;
    return package->from_default_index ||
           (wheel->version->local ? rts_label_is_other(wheel->version) : !wheel->url && !wheel->version->is_dev);
}

void rts_check_extensions(rts_exam *e)
{
    for (size_t i = 0; i < e->machine->packages.n; i++) {
        const rts_installed_package *each = e->machine->packages.at[i];
        const char *name = each->wheel->name;
        const rts_json *record = record_against(e, name);
        /* A package with a role of its own has checks of its own. */
        if (!record || rts_package_role(e->ctx, name) || !may_be_default_build(each) || is_quoted(e, each) ||
            rts_has_symptom(e, rts_fmt(e->ctx, "%s-for-rocm", name)))
            continue;
        /* A whole environment holds much that lies unused. A person who picks a few lines means them. */
        bool is_picked = e->machine->origin && !e->machine->packages_complete;
        rts_quote_package(e,
                          rts_add_fault(e, is_picked ? RTS_WARNING : RTS_NOTE, advice_of(e, record), "%s %s: %s", name,
                                        each->wheel->version->text,
                                        rts_json_str(record, "by") ? "the default index's build does not use an AMD GPU"
                                                                   : rts_json_str(record, "reason")),
                          each);
    }
}

/* For the symptom in the check's `when`, whose value is a package that could not be imported. */
void rts_check_missing_module(rts_exam *e)
{
    const char *name = rts_facts_value(&e->machine->symptoms, "missing-module");
    const rts_json *record = name ? record_against(e, name) : NULL;
    const rts_installed_package *installed = name ? rts_machine_package(e->machine, name) : NULL;
    rts_fault *fault;
    if (!name || rts_fault_with_code(e, "missing-dependency"))
        return;
    if (installed) {
        fault = rts_add_fault(e, RTS_WARNING, "start the program with the Python whose packages are listed",
                              "%s is installed, but not for the Python that ran", name);
        rts_quote_package(e, fault, installed);
    } else if (record && rts_shows_amd(e)) {
        fault = rts_add_fault(e, RTS_WARNING, advice_of(e, record),
                              "the program imports %s, which would not use this GPU", name);
        fault->finding->code = "needs-cuda";
    } else {
        /* Plain pip could bring CUDA's torch with it. */
        fault = rts_add_fault(e, RTS_WARNING,
                              rts_fmt(e->ctx, "run `rocm-torch-select install %s`, which keeps the set whole", name),
                              "%s is not installed for the Python that ran", name);
    }
    rts_explain_symptoms(e, fault, "missing-module");
}
