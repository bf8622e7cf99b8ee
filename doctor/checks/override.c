/* HSA_OVERRIDE_GFX_VERSION makes the runtime take a GPU for another target. That is sound only for a sibling, which
 * differs in the last digit, and whose kernels the build has. */
#include "doctor/checks/checks.h"

#define OVERRIDE "HSA_OVERRIDE_GFX_VERSION"

static bool are_siblings(const char *a, const char *b)
{
    return strlen(a) == strlen(b) && !strncmp(a, b, strlen(a) - 1);
}

/* The GPU's number in HSA_OVERRIDE_GFX_VERSION_<node>, or -1. Where KFD was not read, there is mostly one processor. */
static int node_of(const rts_exam *e, const rts_gpu *gpu)
{
    return gpu->node >= 0 ? gpu->node : gpu->index >= 0 ? gpu->index + 1 : e->machine->gpus.n == 1 ? 1 : -1;
}

/* libhsakmt reads the node's variable in place of the plain one. */
static const rts_fact *variable_for(const rts_exam *e, const rts_gpu *gpu)
{
    const rts_facts *variables = &e->machine->variables;
    const rts_fact *own = rts_facts_get(variables, rts_fmt(e->ctx, OVERRIDE "_%d", node_of(e, gpu)));
    return own ? own : rts_facts_get(variables, OVERRIDE);
}

/* The target that the value names; "" for 0.0.0, which changes nothing; NULL if it is malformed. libhsakmt reads it
 * with sscanf("%u.%u.%u%c"), so spaces may come before a number, and nothing after the last. */
static const char *parse_override(rts_ctx *ctx, const char *value)
{
    rts_str s = rts_s(value);
    uint64_t parts[3];
    for (size_t i = 0; i < RTS_COUNT(parts); i++) {
        if (i && !rts_str_eat(&s, "."))
            return NULL;
        rts_str_take(&s, rts_is_space);
        rts_str_eat(&s, "+");
        if (!rts_str_eat_number(&s, &parts[i]) || parts[i] > (i ? 255 : 63))
            return NULL;
    }
    if (s.n)
        return NULL;
    return parts[0] || parts[1] || parts[2]
               ? rts_fmt(ctx, "gfx%u%x%x", (unsigned)parts[0], (unsigned)parts[1], (unsigned)parts[2])
               : "";
}

/* The target that the runtime takes the GPU for, if that is not its own; or NULL. */
static const char *claimed_target(const rts_exam *e, const rts_gpu *gpu)
{
    const rts_fact *variable = variable_for(e, gpu);
    const char *claimed = variable ? parse_override(e->ctx, variable->value) : e->machine->overridden_to.value;
    bool applies = claimed && *claimed && gpu->gfx && e->machine->python.os != RTS_OS_WINDOWS;
    return applies && !rts_eq(claimed, gpu->gfx) ? claimed : NULL;
}

rts_strings rts_targets_after_override(rts_exam *e)
{
    rts_strings own = rts_machine_targets(e->ctx, e->machine), targets = {0};
    for (size_t i = 0; i < own.n; i++) {
        const char *target = own.at[i], *why;
        for (size_t j = 0; j < e->machine->gpus.n; j++) {
            const rts_gpu *gpu = e->machine->gpus.at[j];
            const char *claimed = rts_eq(gpu->gfx, own.at[i]) ? claimed_target(e, gpu) : NULL;
            if (claimed && rts_target(e->ctx, claimed) && are_siblings(claimed, gpu->gfx) &&
                rts_has_kernels(e, claimed, &why) != RTS_NO)
                target = claimed;
        }
        rts_strings_add(e->ctx, &targets, target);
    }
    return targets;
}

static const char *how_to_unset(const rts_exam *e, const char *name)
{
    return rts_fmt(e->ctx, "run %s, remove it from your profile or launcher, and use wheels built for this GPU",
                   rts_shell_setting(e, name, NULL));
}

static bool report_conflict(rts_exam *e, const rts_gpu *gpu)
{
    const rts_fact *variable = variable_for(e, gpu);
    const char *claimed = claimed_target(e, gpu), *name = variable ? variable->name : OVERRIDE, *why;
    rts_fault *fault = NULL;
    if (claimed && variable && !rts_target(e->ctx, claimed))
        fault = rts_add_fault(e, gpu->selected ? RTS_ERROR : RTS_WARNING, how_to_unset(e, name),
                              "%s names no GPU target that we know, and the runtime drops a GPU of an unknown one",
                              rts_setting_text(e->ctx, variable));
    else if (claimed && !are_siblings(gpu->gfx, claimed))
        fault = rts_add_fault(e, gpu->selected ? RTS_ERROR : RTS_WARNING, how_to_unset(e, name),
                              "%s makes %s run code for %s, another instruction set", name, gpu->gfx, claimed);
    else if (claimed && gpu->selected && rts_has_kernels(e, claimed, &why) == RTS_NO)
        fault = rts_add_fault(e, RTS_ERROR, how_to_unset(e, name), "%s makes %s ask for the kernels of %s, and %s",
                              name, gpu->gfx, claimed, why);
    if (!fault)
        return false;
    rts_quote_gpu(e, fault, gpu->gfx);
    rts_quote_fact(e, fault, variable);
    rts_quote_fact(e, fault, &e->machine->overridden_to);
    if (gpu->selected)
        rts_explain_listed(e, fault);
    return true;
}

/* For a variable of one node, when nothing tells which GPU that is. */
static bool suits_no_gpu(const rts_exam *e, const char *claimed)
{
    for (size_t i = 0; i < e->machine->gpus.n; i++) {
        const rts_gpu *gpu = e->machine->gpus.at[i];
        if (!gpu->gfx || gpu->index >= 0 || are_siblings(gpu->gfx, claimed))
            return false;
    }
    return e->machine->gpus.n;
}

/* One for a number that is no GPU's is ignored, and so is the plain one where each GPU has its own. */
static bool is_read(const rts_exam *e, const rts_fact *variable)
{
    bool knows_nodes = false;
    for (size_t i = 0; i < e->machine->gpus.n; i++) {
        const rts_gpu *gpu = e->machine->gpus.at[i];
        knows_nodes |= gpu->node >= 0;
        if (gpu->node >= 0 && variable_for(e, gpu) == variable)
            return true;
    }
    return !knows_nodes;
}

static void check_variable(rts_exam *e, const rts_fact *variable)
{
    const char *claimed = parse_override(e->ctx, variable->value), *hint = how_to_unset(e, variable->name);
    rts_fault *fault = NULL;
    /* A script that prints its settings shows an unset variable as an empty one. */
    bool may_be_unset = !*variable->value && variable->strength != RTS_TOOL_OUTPUT &&
                        !rts_has_symptom(e, RTS_NO_GPU_SYMPTOMS " no-runtime");
    if (!is_read(e, variable) || may_be_unset ||
        (claimed ? !*claimed : !*variable->value && rts_has_symptom(e, "available")))
        return;
    if (!claimed)
        fault = rts_add_fault(e, RTS_ERROR, hint,
                              "%s is malformed, so the runtime finds no GPU: it takes three numbers, such as 10.3.0, "
                              "and nothing after them",
                              rts_setting_text(e->ctx, variable));
    else if (!rts_eq(variable->name, OVERRIDE) && suits_no_gpu(e, claimed))
        fault = rts_add_fault(e, RTS_WARNING, hint, "%s names %s, which suits none of the GPUs that are shown",
                              variable->name, claimed);
    if (fault) {
        rts_quote_fact(e, fault, variable);
        rts_explain_listed(e, fault);
        rts_explain_symptoms(e, fault, RTS_NO_GPU_SYMPTOMS " no-runtime");
    }
}

void rts_check_override(rts_exam *e)
{
    const rts_machine *machine = e->machine;
    bool masked = false;
    for (size_t i = 0; i < machine->gpus.n; i++)
        if (machine->gpus.at[i]->selected && report_conflict(e, machine->gpus.at[i]))
            return;
    for (size_t i = 0; i < machine->variables.n; i++) {
        const rts_fact *variable = &machine->variables.at[i];
        masked |= rts_ends(variable->name, "_VISIBLE_DEVICES");
        if (rts_starts(variable->name, OVERRIDE))
            check_variable(e, variable);
    }
    /* The plain variable applies to the idle GPUs too. */
    for (size_t i = 0; !masked && i < machine->gpus.n; i++) {
        const rts_gpu *gpu = machine->gpus.at[i];
        if (!gpu->selected && !gpu->hidden && gpu->state == RTS_GPU_PRESENT && report_conflict(e, gpu))
            return;
    }
}
