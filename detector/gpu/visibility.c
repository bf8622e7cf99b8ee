/* Applies ROCR_VISIBLE_DEVICES, HIP_VISIBLE_DEVICES and CUDA_VISIBLE_DEVICES to AMD's GPUs, as the runtime does. */
#include "detector/gpu/choose.h"

/* Devices, as indexes into the runtime's unmasked list. */
typedef RTS_LIST(int) device_indexes;

/* Both masks stop at the first item that is no device. ROCr stops at a repeat too; HIP skips it. */
static device_indexes apply_mask(rts_ctx *ctx, const device_indexes *before, const char *mask, bool stop_at_repeat)
{
    device_indexes after = {0};
    if (!mask)
        return *before;
    for (rts_str rest = rts_s(mask); rest.n;) {
        rts_str item = rts_str_trim(rts_str_cut(&rest, ','));
        uint64_t index;
        bool repeated = false;
        if (!rts_str_eat_number(&item, &index) || item.n || index >= before->n)
            break;
        for (size_t i = 0; i < after.n; i++)
            repeated |= after.at[i] == before->at[index];
        if (repeated && stop_at_repeat)
            break;
        if (!repeated)
            RTS_PUSH(ctx, after, before->at[index]);
    }
    return after;
}

static int position_in(const device_indexes *list, const rts_gpu *gpu)
{
    for (size_t i = 0; gpu->index >= 0 && i < list->n; i++)
        if (list->at[i] >= gpu->index && list->at[i] < gpu->index + gpu->partitions)
            return (int)i;
    return -1;
}

/* How many devices the runtime lists; 0 when their order is not known. */
static int count_devices(const rts_machine *machine)
{
    int count = 0;
    for (size_t i = 0; i < machine->gpus.n; i++) {
        const rts_gpu *gpu = machine->gpus.at[i];
        if (gpu->index >= 0 && gpu->index + gpu->partitions > count)
            count = gpu->index + gpu->partitions;
    }
    return count;
}

static bool names_no_device(const char *mask) { return mask && (!*mask || *mask == '-'); }

void rts_apply_visibility_masks(rts_ctx *ctx, rts_machine *machine, bool warn)
{
    const char *rocr =
        machine->python.os == RTS_OS_WINDOWS ? NULL : rts_facts_value(&machine->variables, "ROCR_VISIBLE_DEVICES");
    const char *hip_name =
        rts_facts_get(&machine->variables, "HIP_VISIBLE_DEVICES") ? "HIP_VISIBLE_DEVICES" : "CUDA_VISIBLE_DEVICES";
    const char *hip = rts_facts_value(&machine->variables, hip_name);
    /* A lone GPU is device 0, whoever listed it. */
    if (machine->gpus.n == 1 && machine->gpus_complete && !machine->gpus_named && machine->gpus.at[0]->index < 0 &&
        machine->gpus.at[0]->state == RTS_GPU_PRESENT)
        machine->gpus.at[0]->index = 0;
    device_indexes all = {0};
    for (int i = 0, count = count_devices(machine); i < count; i++)
        RTS_PUSH(ctx, all, i);
    device_indexes after_rocr = apply_mask(ctx, &all, rocr, true), visible = apply_mask(ctx, &after_rocr, hip, false);
    /* What a paste shows may be masked already, so there only a mask that names nothing is certain. */
    bool order_known = all.n && (machine->gpus_complete || !machine->origin);
    machine->mask_hides_all = names_no_device(rocr) || names_no_device(hip) || (order_known && !visible.n);
    bool rocr_at_fault = rocr && (names_no_device(rocr) || (order_known && !after_rocr.n));
    for (size_t i = 0; i < machine->gpus.n; i++) {
        rts_gpu *gpu = machine->gpus.at[i];
        gpu->visible_index = position_in(machine->mask_hides_all ? &all : &visible, gpu);
        gpu->hidden = order_known && !machine->mask_hides_all && gpu->index >= 0 && position_in(&visible, gpu) < 0;
    }
    if (!warn || machine->gpus_named || !machine->gpus.n || (!rocr && !hip))
        return;
    const char *name = rocr_at_fault || !hip ? "ROCR_VISIBLE_DEVICES" : hip_name,
               *value = rocr_at_fault || !hip ? rocr : hip;
    if (machine->mask_hides_all)
        rts_finding_add(ctx, RTS_WARNING, "gpu-masked", rts_fmt(ctx, "unset %s before you run PyTorch", name),
                        "%s=%s hides every AMD GPU; it is ignored here", name, value);
    else if (!order_known && machine->gpus.n > 1)
        rts_finding_add(ctx, RTS_NOTE, "hip-index-unknown", "name the GPUs with --gpu if the choice is wrong",
                        "%s is set, but the runtime's order of the GPUs is not known, so it was not applied", name);
}
