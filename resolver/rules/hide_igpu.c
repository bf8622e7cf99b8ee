/* Hides the GPUs that a set has no kernels for, where PyTorch would start on one. Most often that is the integrated
 * GPU of a desktop processor, which the runtime may list before the card. */
#include "resolver/rules/hide_igpu.h"
#include "core/model/catalog.h"
#include "resolver/rules/rules.h"

/* An installed set may have been chosen for other GPUs than those that are selected now, so its files decide. */
static bool is_served(rts_ctx *ctx, const rts_plan *plan, const rts_machine *machine, const rts_gpu *gpu)
{
    if (!gpu->gfx)
        return false;
    /* Under an override the GPU runs another target's kernels. */
    if (gpu->selected && !rts_strings_has(&plan->targets, gpu->gfx))
        return true;
    if (plan->family && rts_family_covers(ctx, plan->family, gpu->gfx))
        return true;
    if (!plan->installed)
        return rts_strings_has(&plan->targets, gpu->gfx);
    if (plan->layout == RTS_LAYOUT_DEVICE) {
        const char *own = rts_device_wheel(ctx, plan->root->name, gpu->gfx);
        return rts_machine_package(machine,
                                   own ? own : rts_device_wheel(ctx, rts_sdk_package(ctx, RTS_SDK_META), gpu->gfx));
    }
    const char *why;
    rts_wheels wheels = {0};
    for (size_t i = 0; i < plan->members.n; i++)
        RTS_PUSH(ctx, wheels, plan->members.at[i]->wheel);
    return rts_strings_has(&plan->targets, gpu->gfx) && rts_kernels_in(ctx, &wheels, gpu->gfx, &why) != RTS_NO;
}

void rts_plan_fit_machine(rts_ctx *ctx, rts_plan *plan, const rts_machine *machine)
{
    if (plan->backend > RTS_BACKEND_ROCM || machine->is_fleet)
        return;
    const rts_gpu *unserved = NULL;
    rts_strings indexes = {0};
    bool indexes_known = true;
    int last_served = -1;
    for (size_t i = 0; i < machine->gpus.n; i++) {
        const rts_gpu *gpu = machine->gpus.at[i];
        if (gpu->hidden || gpu->state != RTS_GPU_PRESENT)
            continue;
        if (is_served(ctx, plan, machine, gpu)) {
            for (int part = 0; part < gpu->partitions; part++)
                RTS_PUSH(ctx, indexes, rts_fmt(ctx, "%d", gpu->index + part));
            indexes_known &= gpu->index >= 0;
            last_served = gpu->visible_index > last_served ? gpu->visible_index : last_served;
        } else if (gpu->index >= 0 ? !unserved || unserved->index < 0 || gpu->visible_index < unserved->visible_index
                                   : !unserved && rts_gpu_is_integrated(gpu)) {
            unserved = gpu;
        }
    }
    /* With device wheels, a card that comes first works beside a GPU without kernels. */
    bool is_first = unserved && unserved->visible_index >= 0 && unserved->visible_index < last_served;
    if (!unserved || !indexes.n || (plan->layout == RTS_LAYOUT_DEVICE && !is_first))
        return;
    const char *title = rts_gpu_title(ctx, unserved), *mask = rts_join(ctx, &indexes, ",");
    const char *name = rts_mask_variable(plan->python.os, machine->wsl);
    const rts_fact *own = rts_machine_mask(machine);
    if (!own && indexes_known)
        rts_facts_set(ctx, &plan->env, name, mask, NULL);
    else if (!own)
        rts_findings_append(
            ctx, &plan->findings,
            rts_finding_new(ctx, RTS_WARNING, "hip-index-unknown",
                            "after installing, list the GPUs with torch.cuda.get_device_name(i), and set "
                            "HIP_VISIBLE_DEVICES to the card's number",
                            rts_fmt(ctx,
                                    "this set has no kernels for %s, which must be hidden; the card's HIP index is "
                                    "not known",
                                    title)));
    else if (is_first && indexes_known && !machine->mask_hides_all)
        rts_findings_append(
            ctx, &plan->findings,
            rts_finding_new(ctx, RTS_WARNING, "igpu-selected",
                            rts_fmt(ctx, "set %s=%s and no other mask, or pass --all-gpus to serve both", name, mask),
                            rts_fmt(ctx,
                                    "under %s=%s PyTorch lists %s before the card, and this set has no kernels for it",
                                    own->name, own->value, title)));
}
