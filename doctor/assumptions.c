/* Tool output outranks talk. A paste is examined twice, with its sentences and without them, and what stands only with
 * them is an assumption. So no check needs to know where a fact came from. */
#include "doctor/check.h"

enum { MOST_ASSUMPTIONS = 3 };

/* What the sentences gave: the part that the finding quotes, or else all of it. */
static const char *assumptions(const rts_exam *e, const rts_finding *finding)
{
    const rts_facts *assumed = &e->machine->assumed;
    rts_strings quoted = {0}, all = {0};
    bool has_more_than_signs = false;
    for (size_t i = 0; i < assumed->n; i++)
        has_more_than_signs |= !rts_is_context_symptom(e->ctx, assumed->at[i].name);
    for (size_t i = 0; i < assumed->n; i++) {
        /* A mere sign, such as the word ROCm, would crowd out the facts. */
        if (rts_is_context_symptom(e->ctx, assumed->at[i].name) && has_more_than_signs)
            continue;
        if (all.n < MOST_ASSUMPTIONS)
            rts_strings_add(e->ctx, &all, assumed->at[i].value);
        if (quoted.n < MOST_ASSUMPTIONS && rts_strings_has(&finding->evidence, assumed->at[i].evidence))
            rts_strings_add(e->ctx, &quoted, assumed->at[i].value);
    }
    return all.n ? rts_join(e->ctx, quoted.n ? &quoted : &all, " and ") : "the text's sentences are about this machine";
}

static void mark_as_assumed(const rts_exam *e, rts_fault *fault)
{
    rts_finding *finding = fault->finding;
    finding->severity = RTS_WARNING;
    finding->message = rts_fmt(e->ctx, "%s (assuming that %s)", finding->message, assumptions(e, finding));
    fault->is_assumed = true;
    if (fault->must_uninstall || (finding->hint && strstr(finding->hint, "uninstall")))
        finding->hint = "confirm it with a tool's output before changing anything";
    if (fault->must_uninstall) {
        fault->must_uninstall = false;
        fault->cure = RTS_CURE_NONE;
    }
}

static bool shows_failure(const rts_exam *e)
{
    for (size_t i = 0; i < e->explained.n; i++)
        if (!rts_is_context_symptom(e->ctx, e->explained.at[i]))
            return true;
    return e->machine->errors.n;
}

/* A sentence may name what makes a listing sound, such as an override. It cannot talk away an error in a log. */
static void add_overruled(rts_exam *told, const rts_exam *shown)
{
    for (size_t i = 0; i < shown->faults.n; i++) {
        rts_fault *fault = shown->faults.at[i];
        rts_finding *finding = fault->finding;
        if (finding->severity != RTS_ERROR || rts_fault_with_code(told, finding->code))
            continue;
        if (!shows_failure(shown)) {
            finding->severity = RTS_NOTE;
            finding->message = rts_fmt(told->ctx, "%s (unless %s)", finding->message, assumptions(told, finding));
        }
        RTS_PUSH(told->ctx, told->faults, fault);
    }
}

rts_diagnosis rts_diagnose_environment(rts_ctx *ctx, const rts_machine *machine)
{
    rts_exam *told = rts_run_checks(ctx, machine, RTS_CHECK_ALL);
    const rts_exam *shown =
        machine->without_mentions ? rts_run_checks(ctx, machine->without_mentions, RTS_CHECK_ALL) : NULL;
    for (size_t i = 0; shown && i < told->faults.n; i++) {
        rts_fault *fault = told->faults.at[i];
        const rts_fault *firm = rts_fault_with_code(shown, fault->finding->code);
        if (fault->finding->severity < (firm ? firm->finding->severity : RTS_NOTE))
            mark_as_assumed(told, fault);
    }
    if (shown)
        add_overruled(told, shown);
    return rts_exam_diagnosis(told);
}
