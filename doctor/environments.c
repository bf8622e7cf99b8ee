/* A paste may list the packages of several environments. Each is judged apart. */
#include "doctor/check.h"

static rts_severity gravest(const rts_diagnosis *diagnosis)
{
    return diagnosis->findings.n ? diagnosis->findings.at[0]->severity : RTS_NOTE;
}

rts_machine *rts_worst_environment(rts_ctx *ctx, rts_machine *machine)
{
    rts_machine *worst = machine;
    rts_severity so_far = RTS_NOTE;
    for (rts_machine *each = machine; each && each->next_environment;
         each = each->next_environment == machine ? NULL : each->next_environment) {
        rts_diagnosis diagnosis = rts_diagnose_environment(ctx, each);
        if (gravest(&diagnosis) < so_far) {
            so_far = gravest(&diagnosis);
            worst = each;
        }
    }
    return worst;
}

static bool says(const rts_findings *findings, const rts_finding *finding)
{
    for (size_t i = 0; i < findings->n; i++)
        if (rts_eq(findings->at[i]->code, finding->code) && rts_eq(findings->at[i]->message, finding->message))
            return true;
    return false;
}

/* The repair and the question are for `machine`. A finding that not all environments share names its own. */
rts_diagnosis rts_diagnose_machine(rts_ctx *ctx, const rts_machine *machine)
{
    rts_diagnosis diagnosis = rts_diagnose_environment(ctx, machine);
    RTS_LIST(rts_findings) found = {0};
    rts_strings names = {0};
    if (!machine->next_environment)
        return diagnosis;
    for (const rts_machine *each = machine; !found.n || each != machine; each = each->next_environment) {
        RTS_PUSH(ctx, found, each == machine ? diagnosis.findings : rts_diagnose_environment(ctx, each).findings);
        RTS_PUSH(ctx, names, each->environment);
    }
    diagnosis.findings = (rts_findings){0};
    for (rts_severity severity = RTS_ERROR; severity <= RTS_NOTE; severity++) {
        for (size_t i = 0; i < found.n; i++) {
            for (size_t j = 0; j < found.at[i].n; j++) {
                rts_finding *finding = RTS_NEW(ctx, rts_finding);
                bool is_shared = true;
                *finding = *found.at[i].at[j];
                for (size_t k = 0; k < found.n; k++)
                    is_shared &= says(&found.at[k], finding);
                if (!is_shared)
                    finding->message = rts_fmt(ctx, "in %s: %s", names.at[i], finding->message);
                if (finding->severity == severity)
                    rts_findings_append(ctx, &diagnosis.findings, finding);
            }
        }
    }
    return diagnosis;
}
