/* Faults that the packages' native libraries show. Bytes cannot tell whether a library is ever loaded, so each is a
 * warning until an error message names the library. */
#include "resolver/rules/libraries.h"
#include "doctor/checks/checks.h"

static bool is_named_by_earlier_fault(const rts_exam *e, size_t earlier, const rts_code_summary *summary)
{
    const char *title = rts_fmt(e->ctx, "%s %s ", summary->name, summary->version);
    for (size_t i = 0; i < earlier; i++)
        if (e->faults.at[i]->finding->severity != RTS_NOTE && rts_starts(e->faults.at[i]->finding->message, title))
            return true;
    return false;
}

static const rts_fact *fact_naming(const rts_facts *facts, const char *file)
{
    for (size_t i = 0; file && i < facts->n; i++)
        if (rts_str_has(rts_s(facts->at[i].evidence), file) || rts_str_has(rts_s(facts->at[i].value), file))
            return &facts->at[i];
    return NULL;
}

static void report(rts_exam *e, const rts_code_summary *summary)
{
    const char *file = summary->obstacle ? summary->obstacle->file : summary->code_file;
    const rts_fact *symptom = fact_naming(&e->machine->symptoms, file);
    const rts_fact *failure = symptom ? symptom : fact_naming(&e->machine->errors, file);
    rts_findings findings = rts_code_findings(e->ctx, summary, &e->targets, failure ? RTS_ERROR : RTS_WARNING);
    for (size_t i = 0; i < findings.n; i++) {
        const rts_finding *finding = findings.at[i];
        rts_fault *fault = rts_add_fault(e, finding->severity, finding->hint, "%s", finding->message);
        fault->finding->code = finding->code;
        if (finding->severity != RTS_ERROR)
            continue;
        rts_quote_fact(e, fault, failure);
        if (symptom)
            rts_explain_symptoms(e, fault, symptom->name);
    }
}

void rts_check_libraries(rts_exam *e)
{
    size_t earlier = e->faults.n;
    for (size_t i = 0; i < e->machine->code.n; i++)
        if (!is_named_by_earlier_fault(e, earlier, e->machine->code.at[i]))
            report(e, e->machine->code.at[i]);
}
