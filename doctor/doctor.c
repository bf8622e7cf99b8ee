/* Runs the checks of catalog/checks.json in their order, and sums up what they found. */
#include "doctor/checks/checks.h"

static rts_cure cure_of(const rts_json *check)
{
    const char *repair = rts_json_str(check, "repair");
    return rts_eq(repair, "replace") ? RTS_CURE_REPLACE
           : rts_eq(repair, "align") ? RTS_CURE_ALIGN
           : rts_eq(repair, "add")   ? RTS_CURE_ADD
                                     : RTS_CURE_NONE;
}

bool rts_is_own_build(const rts_installed_package *package)
{
    const rts_version *version = package ? package->wheel->version : NULL;
    return version && version->local && !rts_label_backend(version);
}

rts_fault *rts_add_fault(rts_exam *e, rts_severity severity, const char *hint, const char *format, ...)
{
    const char *code = rts_json_str(e->check, "code");
    va_list arguments;
    va_start(arguments, format);
    const char *message = rts_vfmt(e->ctx, format, arguments);
    va_end(arguments);
    hint = hint ? hint : rts_json_str(e->check, "hint");
    hint = hint ? hint : rts_json_str(rts_catalog_find(e->ctx, RTS_FINDINGS, "code", code), "cure");
    rts_fault *fault = RTS_NEW(e->ctx, rts_fault);
    *fault = (rts_fault){.finding = rts_finding_new(e->ctx, severity, code, hint, message),
                         .check = e->check,
                         .cure = cure_of(e->check),
                         .must_uninstall = rts_json_true(e->check, "uninstall")};
    /* No index has the rest of a set that was built from source, and its torch must not be replaced for that. */
    if (fault->cure && fault->cure < RTS_CURE_REPLACE && rts_is_own_build(e->torch) && e->is_rocm != RTS_NO) {
        fault->cure = RTS_CURE_NONE;
        fault->must_uninstall = false;
        fault->finding->hint = "this torch was built from source, so keep it, and build or install the package that "
                               "goes with it; in a container, use the image as it came";
    }
    RTS_PUSH(e->ctx, e->faults, fault);
    return fault;
}

rts_fault *rts_fault_with_code(const rts_exam *e, const char *code)
{
    rts_fault *worst = NULL;
    for (size_t i = 0; i < e->faults.n; i++) {
        const rts_finding *finding = e->faults.at[i]->finding;
        if (rts_eq(finding->code, code) && (!worst || finding->severity < worst->finding->severity))
            worst = e->faults.at[i];
    }
    return worst;
}

const rts_installed_package *rts_root_of(const rts_exam *e, const char *name)
{
    const char *stack = rts_package_named(e->ctx, name)->stack;
    rts_strings roots = stack ? rts_stack_roots(e->ctx, stack) : (rts_strings){0};
    for (size_t i = 0; i < roots.n; i++)
        if (rts_machine_package(e->machine, roots.at[i]))
            return rts_machine_package(e->machine, roots.at[i]);
    return NULL;
}

const char *rts_shell_setting(const rts_exam *e, const char *name, const char *value)
{
    rts_ctx *ctx = e->ctx;
    const char *sh = value ? rts_fmt(ctx, "`export %s=%s`", name, value) : rts_fmt(ctx, "`unset %s`", name);
    const char *powershell =
        value ? rts_fmt(ctx, "`$env:%s = \"%s\"`", name, value) : rts_fmt(ctx, "`Remove-Item Env:%s`", name);
    if (e->machine->python.os == RTS_OS_WINDOWS)
        return rts_fmt(ctx, "%s (in cmd, `set %s=%s`)", powershell, name, value ? value : "");
    return e->machine->python.os ? sh : rts_fmt(ctx, "%s (in PowerShell, %s)", sh, powershell);
}

/* What was read from the system counts as a symptom, so one record serves for it and for a paste that shows it. */
static const rts_machine *with_host_symptoms(rts_ctx *ctx, const rts_machine *machine)
{
    rts_machine *copy = RTS_NEW(ctx, rts_machine);
    *copy = *machine;
    copy->symptoms = (rts_facts){0};
    for (size_t i = 0; i < machine->symptoms.n; i++)
        RTS_PUSH(ctx, copy->symptoms, machine->symptoms.at[i]);
    for (size_t i = 0; i < machine->host.n; i++)
        rts_facts_set(ctx, &copy->symptoms, machine->host.at[i].name, machine->host.at[i].value, NULL);
    for (size_t i = 0; i < machine->gpus.n; i++) {
        rts_str version = rts_s(machine->gpus.at[i]->driver_version);
        if (machine->gpus.at[i]->selected && rts_str_seek(&version, "(Adrenalin "))
            rts_facts_set(ctx, &copy->symptoms, "adrenalin", rts_dup(ctx, rts_str_cut(&version, ')')), NULL);
    }
    return copy;
}

static bool is_in_scope(const rts_json *check, rts_check_scope scope)
{
    return scope == RTS_CHECK_ALL || (scope == RTS_CHECK_HOST ? rts_json_true(check, "host") : cure_of(check) != 0);
}

rts_exam *rts_run_checks(rts_ctx *ctx, const rts_machine *machine, rts_check_scope scope)
{
    machine = with_host_symptoms(ctx, machine);
    rts_exam *e = RTS_NEW(ctx, rts_exam);
    *e = (rts_exam){.ctx = ctx,
                    .machine = machine,
                    .torch = rts_machine_package(machine, rts_default_root(ctx)),
                    .is_rocm = rts_torch_is_rocm(ctx, machine),
                    .build = rts_installed_build(ctx, machine)};
    e->build.wsl = machine->wsl;
    for (size_t i = 0; i < machine->packages.n; i++)
        if (rts_is_build_package(ctx, machine->packages.at[i]->wheel->name))
            RTS_PUSH(ctx, e->packages, machine->packages.at[i]);
    e->targets = rts_targets_after_override(e);
    rts_installed_set(ctx, machine, &e->targets, &e->unmet);
    RTS_EACH_RECORD (check, ctx, RTS_CHECKS) {
        const char *name = rts_json_str(check, "function");
        rts_check_function *run = name ? rts_check_function_named(name) : rts_report_check;
        e->check = check;
        if (run && !e->is_over && is_in_scope(check, scope) && rts_check_applies(e))
            run(e);
    }
    return e;
}

static void add_repair(rts_ctx *ctx, rts_diagnosis *diagnosis, const rts_fault *fault)
{
    diagnosis->is_assumed = fault->is_assumed && (diagnosis->is_assumed || !diagnosis->cure);
    diagnosis->cure = fault->cure > diagnosis->cure ? fault->cure : diagnosis->cure;
    diagnosis->must_uninstall |= fault->must_uninstall;
    if (fault->package)
        rts_strings_add(ctx, &diagnosis->to_repair, fault->package);
}

rts_diagnosis rts_exam_diagnosis(const rts_exam *e)
{
    rts_diagnosis diagnosis = {0};
    const rts_fault *first = NULL;
    for (rts_severity severity = RTS_ERROR; severity <= RTS_NOTE; severity++) {
        for (size_t i = 0; i < e->faults.n; i++) {
            const rts_fault *fault = e->faults.at[i];
            if (fault->finding->severity != severity)
                continue;
            first = first ? first : fault;
            rts_findings_append(e->ctx, &diagnosis.findings, fault->finding);
            /* An assumption must not enlarge a repair that tool output already calls for. */
            if (fault->cure && severity != RTS_NOTE && !(fault->is_assumed && diagnosis.cure && !diagnosis.is_assumed))
                add_repair(e->ctx, &diagnosis, fault);
        }
    }
    diagnosis.ask = rts_next_question(e, first);
    return diagnosis;
}

rts_diagnosis rts_examine(rts_ctx *ctx, const rts_machine *machine, bool packages_only)
{
    return rts_exam_diagnosis(rts_run_checks(ctx, machine, packages_only ? RTS_CHECK_PACKAGES : RTS_CHECK_ALL));
}

/* Some signs are no errors and still earn a warning. */
static bool starts_warning(rts_ctx *ctx, const char *symptom)
{
    RTS_EACH_RECORD (check, ctx, RTS_CHECKS)
        if (rts_json_matches(rts_json_get(check, "when"), "symptom", symptom) &&
            !rts_eq(rts_json_str(check, "severity"), "note"))
            return true;
    return false;
}

bool rts_is_examinable(rts_ctx *ctx, const rts_machine *machine)
{
    for (size_t i = 0; i < machine->symptoms.n; i++)
        if (!rts_is_context_symptom(ctx, machine->symptoms.at[i].name) ||
            starts_warning(ctx, machine->symptoms.at[i].name))
            return true;
    return machine->errors.n || machine->gpus.n || machine->gpus_complete || rts_has_other_gpu(machine) ||
           machine->packages.n || machine->packages_complete || machine->variables.n || machine->system_rocm.n ||
           machine->torch_has_hip || machine->disputed.n;
}
