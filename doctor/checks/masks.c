/* Which GPUs the runtime lists, and in what order. */
#include "doctor/checks/checks.h"

/* For a paste that does not give the runtime's order: whether the mask begins past the last GPU. */
static bool is_past_the_end(const rts_exam *e, const rts_fact *mask)
{
    const rts_machine *machine = e->machine;
    rts_str value = rts_s(mask ? mask->value : "0");
    uint64_t first, devices = 0;
    for (size_t i = 0; i < machine->gpus.n; i++)
        devices += (uint64_t)machine->gpus.at[i]->partitions;
    /* Without a listing we cannot count the GPUs, unless torch then finds none. */
    return rts_str_eat_number(&value, &first) && first && first >= devices &&
           ((machine->gpus_complete && !machine->gpus_named && devices) || rts_has_symptom(e, RTS_NO_GPU_SYMPTOMS));
}

static size_t count_items(const char *mask)
{
    size_t n = 1;
    while ((mask = strchr(mask, ',')) && *++mask)
        n++;
    return n;
}

void rts_check_mask(rts_exam *e)
{
    const rts_fact *rocr = rts_machine_rocr_mask(e->machine), *hip = rts_machine_hip_mask(e->machine);
    const rts_fact *mask = e->machine->mask_hides_all ? e->machine->mask_hides_all
                           : is_past_the_end(e, rocr) ? rocr
                           : is_past_the_end(e, hip)  ? hip
                                                      : NULL;
    bool too_long =
        !mask && rocr && hip && rts_starts(hip->name, "HIP") && count_items(hip->value) > count_items(rocr->value);
    if (!mask && !too_long)
        return;
    mask = mask ? mask : hip;
    const char *why = too_long ? "names more GPUs than ROCR_VISIBLE_DEVICES leaves, which torch refuses"
                      : *mask->value && !strpbrk(mask->value, " \"")
                          ? "selects no existing GPU; they are counted from 0"
                          : "selects no GPU; write plain numbers with commas, and no space or quote";
    rts_fault *fault = rts_add_fault(
        e, RTS_ERROR,
        rts_fmt(e->ctx, "run %s, and remove it from your profile or launcher", rts_shell_setting(e, mask->name, NULL)),
        "%s %s", rts_setting_text(e->ctx, mask), why);
    rts_quote_fact(e, fault, mask);
    rts_explain_listed(e, fault);
}

static bool is_listed_first(const rts_gpu *igpu, const rts_gpu *card, bool fails)
{
    bool order_known = igpu->index == 0 || (igpu->index > 0 && card->index >= 0);
    return order_known ? igpu->index == 0 || igpu->index < card->index : card->index < 0 && fails;
}

void rts_check_igpu(rts_exam *e)
{
    const rts_machine *machine = e->machine;
    const rts_gpu *igpu = NULL, *card = NULL;
    const char *why;
    for (size_t i = 0; i < machine->gpus.n; i++) {
        const rts_gpu *gpu = machine->gpus.at[i];
        if (rts_gpu_is_integrated(gpu) && gpu->gfx && !gpu->hidden && gpu->state == RTS_GPU_PRESENT)
            igpu = gpu;
        else if (!card && gpu->selected && gpu->gfx)
            card = gpu;
    }
    if (!igpu || !card || machine->gpus_named || e->is_rocm == RTS_NO)
        return;
    bool masked = rts_machine_mask(machine);
    bool fails = rts_has_open_symptom(e, "invalid-image no-kernel crash");
    rts_tristate serves_igpu = rts_has_kernels(e, igpu->gfx, &why);
    bool only_igpu = serves_igpu == RTS_YES && rts_has_kernels(e, card->gfx, &why) == RTS_NO;
    /* A mask may leave both, in either order. */
    bool still_first = machine->variables_complete == RTS_YES && !machine->mask_hides_all && igpu->visible_index >= 0 &&
                       igpu->visible_index < card->visible_index;
    if (!only_igpu && (masked ? !still_first : !is_listed_first(igpu, card, fails)))
        return;
    if (!masked && serves_igpu == RTS_NO && card->index >= 0 && machine->interpreter &&
        machine->interpreter->is_guarded)
        return;
    const char *hint = card->index >= 0
                           ? rts_fmt(e->ctx, "run %s before PyTorch starts",
                                     rts_shell_setting(e, rts_mask_variable(machine->python.os, machine->wsl),
                                                       rts_fmt(e->ctx, "%d", card->index)))
                           : NULL;
    /* With device wheels, the card works beside the integrated GPU. */
    bool harmful =
        only_igpu || (e->build.layout != RTS_LAYOUT_DEVICE &&
                      (fails || (serves_igpu == RTS_NO && machine->variables_complete == RTS_YES && e->build.family)));
    rts_fault *fault = rts_add_fault(e, harmful ? RTS_ERROR : RTS_WARNING, hint,
                                     only_igpu ? "the wheels suit only the integrated %s, and not %s"
                                               : "the integrated %s comes before %s, so PyTorch starts on it",
                                     igpu->gfx, rts_gpu_title(e->ctx, card));
    rts_quote_gpu(e, fault, igpu->gfx);
    rts_quote_gpu(e, fault, card->gfx);
    if (harmful)
        rts_explain_listed(e, fault);
}
