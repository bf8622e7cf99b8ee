/* The one command whose output a help desk should ask for next. It is never one that the text has answered. */
#include "doctor/check.h"

#define REPORT "rocm-torch-select report"
#define LIST_PACKAGES "python -m pip list"

static const char *list_gpus(const rts_machine *machine)
{
    return machine->python.os == RTS_OS_WINDOWS ? "pnputil /enum-devices /class Display"
           : machine->wsl == RTS_YES            ? "pnputil.exe /enum-devices /class Display"
           : machine->python.os                 ? "lspci -nnk -d 1002:"
                                                : REPORT;
}

/* The command that settles a fact on which the text contradicts itself. */
static const char *question_on(const rts_exam *e, const char *subject)
{
    return rts_eq(subject, "gpu")              ? list_gpus(e->machine)
           : rts_eq(subject, "python")         ? "python -VV"
           : rts_eq(subject, "kernel")         ? "uname -r"
           : rts_package_role(e->ctx, subject) ? LIST_PACKAGES
                                               : REPORT;
}

static bool was_run(const rts_machine *machine, const char *words)
{
    for (size_t i = 0; i < machine->commands.n; i++)
        if (strstr(machine->commands.at[i], words))
            return true;
    return false;
}

static bool lists_packages(const rts_exam *e)
{
    const rts_machine *machine = e->machine;
    return machine->packages_complete || (e->torch && e->torch->strength == RTS_TOOL_OUTPUT && machine->shown.n);
}

static bool is_answered(const rts_exam *e, const char *question)
{
    const rts_machine *machine = e->machine;
    const struct {
        const char *words;
        bool is_known;
    } subjects[] = {
        {"pip list", lists_packages(e)},
        {"torch.__version__", e->is_rocm != RTS_UNKNOWN},
        {"print(sys.executable)", machine->executable.value},
        {"uname -r", machine->kernel},
        {"/dev/kfd", machine->device_trouble || was_run(machine, "ls -l /dev/kfd")},
        {"lspci", machine->gpus_complete || was_run(machine, "lspci")},
        {"pnputil", machine->gpus_complete || was_run(machine, "pnputil")},
        {"dmesg", was_run(machine, "dmesg")},
        {"-m bitsandbytes", was_run(machine, "-m bitsandbytes")},
        {"get_device_name", machine->gpus.n > 1 && machine->gpus.at[0]->index >= 0 && machine->gpus.at[1]->index >= 0},
    };
    /* Two commands on one line are asked for until both are answered. */
    for (size_t i = 0; !strstr(question, "; dkms") && i < RTS_COUNT(subjects); i++)
        if (strstr(question, subjects[i].words))
            return subjects[i].is_known;
    return was_run(machine, question);
}

const char *rts_next_question(const rts_exam *e, const rts_fault *first)
{
    const rts_machine *machine = e->machine;
    bool knows_gpu = false;
    for (size_t i = 0; i < machine->gpus.n; i++)
        knows_gpu |= machine->gpus.at[i]->gfx != NULL;
    if (!machine->origin || e->is_over)
        return NULL;
    if (machine->variables_complete == RTS_YES && machine->packages_complete && machine->gpus_complete)
        return rts_fault_with_code(e, "unexplained-error") ? "rocm-torch-select doctor --run" : NULL;
    /* One command answers one question. Where both the GPU and the build are unknown, only a report tells enough. */
    const char *questions[] = {
        first && first->finding->severity != RTS_NOTE ? rts_json_str(first->check, "ask") : NULL,
        machine->disputed.n ? question_on(e, machine->disputed.at[0].name) : NULL,
        !knows_gpu && e->torch ? list_gpus(machine) : NULL,
        knows_gpu ? LIST_PACKAGES : NULL,
    };
    for (size_t i = 0; i < RTS_COUNT(questions); i++)
        if (questions[i] && !is_answered(e, questions[i]))
            return questions[i];
    return REPORT;
}
