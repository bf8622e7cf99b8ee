/* The conditions of catalog/checks.json, and the checks that are nothing but a record. docs/doctor.md has the fields.
 */
#include "doctor/checks/checks.h"

bool rts_shows_amd(const rts_exam *e)
{
    const rts_machine *machine = e->machine;
    for (size_t i = 0; i < e->packages.n; i++) {
        const rts_wheel *wheel = e->packages.at[i]->wheel;
        if (rts_label_is_rocm(wheel->version) || rts_package_role(e->ctx, wheel->name) == RTS_ROLE_SDK)
            return true;
    }
    return machine->gpus.n || e->is_rocm == RTS_YES || machine->index.value || machine->system_rocm.n ||
           rts_has_symptom(e, "amd hip");
}

static const char *backend_of_torch(const rts_exam *e)
{
    rts_backend labelled = rts_label_backend(e->build.torch);
    return rts_backend_name(e->is_rocm == RTS_YES         ? RTS_BACKEND_ROCM
                            : e->is_rocm == RTS_UNKNOWN   ? RTS_BACKEND_NONE
                            : labelled > RTS_BACKEND_ROCM ? labelled
                                                          : RTS_BACKEND_CUDA);
}

static bool has_version(rts_ctx *ctx, const rts_json *condition, const char *value)
{
    const char *wanted = rts_json_str(condition, "version");
    return !wanted || rts_specifier_text_allows(ctx, wanted, rts_version_parse(ctx, rts_s(value)));
}

/* The first of the condition's symptoms that was seen, with a value that it allows; or NULL. */
static const rts_fact *matching_symptom(const rts_exam *e, const rts_json *condition, bool even_explained)
{
    for (size_t i = 0; i < e->machine->symptoms.n; i++) {
        const rts_fact *symptom = &e->machine->symptoms.at[i];
        if (rts_json_matches(condition, "symptom", symptom->name) &&
            (even_explained || !rts_strings_has(&e->explained, symptom->name)) &&
            (!rts_json_get(condition, "value") || rts_json_matches(condition, "value", symptom->value)) &&
            has_version(e->ctx, condition, symptom->value))
            return symptom;
    }
    return NULL;
}

static const rts_installed_package *matching_package(const rts_exam *e, const char *text)
{
    const rts_requirement *wanted = rts_requirement_parse(e->ctx, rts_s(text));
    const rts_installed_package *package = wanted ? rts_machine_package(e->machine, wanted->name) : NULL;
    return package && rts_specifier_allows(&wanted->spec, package->wheel->version) ? package : NULL;
}

/* `pattern` is a glob of NAME, or of NAME=VALUE. */
static const rts_fact *matching_fact(rts_ctx *ctx, const rts_facts *facts, const char *pattern)
{
    for (size_t i = 0; i < facts->n; i++) {
        const rts_fact *each = &facts->at[i];
        if (rts_glob(pattern, strchr(pattern, '=') ? rts_fmt(ctx, "%s=%s", each->name, each->value) : each->name))
            return each;
    }
    return NULL;
}

static const rts_fact *matching_variable(const rts_exam *e, const char *pattern)
{
    return matching_fact(e->ctx, &e->machine->variables, pattern);
}

static bool has_fact(const rts_exam *e, const char *pattern)
{
    return matching_fact(e->ctx, &e->machine->symptoms, pattern);
}

static bool has_package(const rts_exam *e, const char *text) { return matching_package(e, text); }

static bool has_variable(const rts_exam *e, const char *pattern) { return matching_variable(e, pattern); }

static bool lacks_package(const rts_exam *e, const char *name) { return rts_machine_lacks(e->machine, name); }

static bool has_finding(const rts_exam *e, const char *code) { return rts_fault_with_code(e, code); }

static bool has_backend(const rts_exam *e, const char *name) { return rts_eq(backend_of_torch(e), name); }

static const struct {
    const char *field;
    bool (*holds)(const rts_exam *, const char *);
    bool needs_all; /* otherwise one item of the list is enough */
} lists[] = {
    {"with", rts_has_symptom, true},   {"package", has_package, false}, {"lacks", lacks_package, true},
    {"variable", has_variable, false}, {"found", has_finding, false},   {"backend", has_backend, false},
    {"fact", has_fact, false},
};

static bool lists_hold(const rts_exam *e, const rts_json *condition)
{
    for (size_t i = 0; i < RTS_COUNT(lists); i++) {
        rts_strings items = rts_json_strings(e->ctx, condition, lists[i].field);
        size_t holding = 0;
        for (size_t j = 0; j < items.n; j++)
            holding += lists[i].holds(e, items.at[j]);
        if (items.n && holding < (lists[i].needs_all ? items.n : 1))
            return false;
    }
    return true;
}

static bool flag_holds(const rts_json *condition, const char *field, rts_tristate fact)
{
    return !rts_json_get(condition, field) || fact == rts_tristate_of(rts_json_true(condition, field));
}

/* The first of the machine's targets that the condition names, or NULL. */
static const char *matching_target(const rts_exam *e, const rts_json *condition)
{
    for (size_t i = 0; i < e->targets.n; i++)
        if (rts_json_matches(condition, "gfx", e->targets.at[i]))
            return e->targets.at[i];
    return NULL;
}

static bool condition_holds(const rts_exam *e, const rts_json *condition, bool even_explained)
{
    return (!rts_json_get(condition, "symptom") || matching_symptom(e, condition, even_explained)) &&
           lists_hold(e, condition) &&
           (!rts_json_get(condition, "python") ||
            (e->machine->python.minor &&
             rts_python_satisfies(e->ctx, &e->machine->python, rts_json_str(condition, "python")))) &&
           flag_holds(condition, "amd", rts_tristate_of(rts_shows_amd(e))) &&
           (!rts_json_get(condition, "gfx") || matching_target(e, condition)) &&
           rts_record_applies(e->ctx, condition, &e->build, NULL);
}

bool rts_check_applies(rts_exam *e)
{
    const rts_json *when = rts_json_get(e->check, "when"), *unless = rts_json_get(e->check, "unless");
    if (when ? !condition_holds(e, when, false) : !rts_json_get(e->check, "function"))
        return false;
    if (rts_json_kind_of(unless) == RTS_JSON_OBJECT)
        return !condition_holds(e, unless, true);
    RTS_JSON_EACH (each, unless)
        if (condition_holds(e, each, true))
            return false;
    return true;
}

static void quote_condition(rts_exam *e, rts_fault *fault, const rts_json *when)
{
    rts_strings packages = rts_json_strings(e->ctx, when, "package"),
                variables = rts_json_strings(e->ctx, when, "variable"), with = rts_json_strings(e->ctx, when, "with"),
                symptoms = rts_json_strings(e->ctx, when, "symptom");
    rts_explain_symptoms(e, fault, rts_join(e->ctx, &symptoms, " "));
    for (size_t i = 0; i < packages.n; i++)
        rts_quote_package(e, fault, matching_package(e, packages.at[i]));
    for (size_t i = 0; i < variables.n; i++)
        rts_quote_fact(e, fault, matching_variable(e, variables.at[i]));
    for (size_t i = 0; i < with.n; i++)
        rts_quote_fact(e, fault, rts_facts_get(&e->machine->symptoms, with.at[i]));
    if (rts_json_get(when, "torch") || rts_json_get(when, "rocm") || rts_json_get(when, "backend"))
        rts_quote_package(e, fault, e->torch);
    rts_quote_gpu(e, fault, matching_target(e, when));
}

void rts_report_check(rts_exam *e)
{
    const rts_json *when = rts_json_get(e->check, "when");
    const rts_fact *symptom = matching_symptom(e, when, false);
    const char *code = rts_json_str(e->check, "code"), *severity = rts_json_str(e->check, "severity"),
               *message = rts_json_str(e->check, "message");
    const char *value = symptom && *symptom->value ? symptom->value : "a file";
    message = message ? message : rts_json_str(rts_catalog_find(e->ctx, RTS_FINDINGS, "code", code), "title");
    rts_fault *fault = rts_add_fault(e,
                                     rts_eq(severity, "note")      ? RTS_NOTE
                                     : rts_eq(severity, "warning") ? RTS_WARNING
                                                                   : RTS_ERROR,
                                     NULL, "%s", rts_replace(e->ctx, message ? message : code, "{value}", value));
    quote_condition(e, fault, when);
    rts_explain_listed(e, fault);
}

static bool condition_names(const rts_json *condition, const char *symptom)
{
    RTS_JSON_EACH (fact, rts_json_get(condition, "fact")) {
        rts_str pattern = rts_s(rts_json_text(fact));
        if (rts_str_is(rts_str_cut(&pattern, '='), symptom))
            return true;
    }
    return rts_json_matches(condition, "symptom", symptom) || rts_json_matches(condition, "with", symptom);
}

rts_strings rts_possible_causes(rts_ctx *ctx, const rts_machine *machine)
{
    rts_strings codes = {0};
    rts_findings found = rts_examine(ctx, machine, false).findings;
    for (size_t i = 0; i < found.n; i++)
        if (!rts_eq(found.at[i]->code, "unexplained-error"))
            rts_strings_add(ctx, &codes, found.at[i]->code);
    RTS_EACH_RECORD (check, ctx, RTS_CHECKS) {
        const rts_json *when = rts_json_get(check, "when");
        /* A check that starts from one symptom only sweeps up the others that it explains. */
        for (size_t i = 0; i < machine->symptoms.n; i++)
            if (!rts_is_context_symptom(ctx, machine->symptoms.at[i].name) &&
                (rts_json_get(when, "symptom") ? rts_json_matches(when, "symptom", machine->symptoms.at[i].name)
                                               : rts_json_matches(check, "explains", machine->symptoms.at[i].name)))
                rts_strings_add(ctx, &codes, rts_json_str(check, "code"));
    }
    return codes;
}

static bool is_used(rts_ctx *ctx, const char *symptom)
{
    RTS_EACH_RECORD (check, ctx, RTS_CHECKS) {
        const rts_json *when = rts_json_get(check, "when"), *unless = rts_json_get(check, "unless");
        if (rts_json_matches(check, "explains", symptom) || condition_names(when, symptom) ||
            condition_names(unless, symptom) || (rts_eq(symptom, "amd") && rts_json_get(when, "amd")))
            return true;
        RTS_JSON_EACH (each, unless)
            if (condition_names(each, symptom))
                return true;
    }
    return false;
}

rts_findings rts_unused_records(rts_ctx *ctx)
{
    rts_strings messages = {0};
    rts_findings notes = {0};
    RTS_EACH_RECORD (record, ctx, RTS_SYMPTOMS)
        if (!is_used(ctx, rts_json_str(record, "symptom")))
            rts_strings_add(ctx, &messages,
                            rts_fmt(ctx, "no check uses the symptom \"%s\"", rts_json_str(record, "symptom")));
    RTS_EACH_RECORD (check, ctx, RTS_CHECKS) {
        const char *function = rts_json_str(check, "function");
        if (function ? !rts_check_function_named(function) : !rts_json_get(check, "when"))
            RTS_PUSH(ctx, messages,
                     rts_fmt(ctx, "the check \"%s\" never runs: it needs a `when`, or a function that exists",
                             rts_json_str(check, "id")));
    }
    for (size_t i = 0; i < messages.n; i++)
        RTS_PUSH(ctx, notes,
                 rts_finding_new(ctx, RTS_NOTE, "unused-record", "mend or remove it in the --catalog folder",
                                 messages.at[i]));
    return notes;
}
