/* Applies ROCR_VISIBLE_DEVICES, HIP_VISIBLE_DEVICES and CUDA_VISIBLE_DEVICES to AMD's GPUs, as the runtime does. ROCr
 * filters first, and HIP counts within what is left. Each has a parser of its own, and drops all from its first bad
 * item on. */
#include "detector/gpu/choose.h"

#include <stdlib.h>

static bool holds(const rts_device_list *list, int device)
{
    for (size_t i = 0; i < list->n; i++)
        if (list->at[i] == device)
            return true;
    return false;
}

static rts_device_list all_devices(rts_ctx *ctx, int count)
{
    rts_device_list all = {0};
    for (int i = 0; i < count; i++)
        RTS_PUSH(ctx, all, i);
    return all;
}

/* ROCr trims an item and reads it with strtol(), so "01", "+1" and "0x1" are 1. A repeat ends the list, and an empty
 * item before that point voids it. */
rts_device_list rts_devices_under_rocr(rts_ctx *ctx, int count, const char *mask)
{
    rts_device_list kept = {0};
    if (!mask)
        return all_devices(ctx, count);
    for (rts_str rest = rts_s(mask); rest.n;) {
        char *item = rts_dup(ctx, rts_str_trim(rts_str_cut(&rest, ','))), *end;
        long index = strtol(item, &end, 0);
        if (!*item)
            return (rts_device_list){0};
        if (*end || index < 0 || index >= count || holds(&kept, (int)index))
            break;
        RTS_PUSH(ctx, kept, (int)index);
    }
    return kept;
}

rts_str rts_hip_mask_items(const char *mask)
{
    rts_str items = rts_s(mask);
    if (items.n > 1 && *mask == '"' && rts_str_drop_suffix(&items, "\""))
        return rts_str_skip(items, 1);
    return items;
}

/* HIP takes only a plain number, and skips a repeat. On Windows it also takes leading zeros, skips an empty item, and
 * keeps the devices in their own order. */
static rts_device_list devices_under_hip(rts_ctx *ctx, const rts_device_list *before, const char *mask, bool on_windows)
{
    rts_device_list kept = {0}, sorted = {0};
    if (!mask)
        return *before;
    for (rts_str rest = rts_hip_mask_items(mask); rest.n;) {
        rts_str item = rts_str_cut(&rest, ',');
        uint64_t index;
        if (on_windows && !item.n)
            continue;
        if ((!on_windows && item.n > 1 && *item.at == '0') || !rts_str_eat_number(&item, &index) || item.n ||
            index >= before->n)
            break;
        if (!holds(&kept, before->at[index]))
            RTS_PUSH(ctx, kept, before->at[index]);
    }
    for (size_t i = 0; on_windows && i < before->n; i++)
        if (holds(&kept, before->at[i]))
            RTS_PUSH(ctx, sorted, before->at[i]);
    return on_windows ? sorted : kept;
}

static int position_in(const rts_device_list *list, const rts_gpu *gpu)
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

static const char *value_of(const rts_fact *mask) { return mask ? mask->value : NULL; }

/* The mask that would leave no device however many there were, or NULL. A serial number may be any GPU's. */
static const rts_fact *mask_of_nothing(rts_ctx *ctx, const rts_fact *rocr, const rts_fact *hip, bool on_windows)
{
    enum { MANY = 256 };
    if (rocr && !rts_str_ihas(rts_s(rocr->value), "GPU-") && !rts_devices_under_rocr(ctx, MANY, rocr->value).n)
        return rocr;
    if (!hip || strstr(hip->value, "GPU-"))
        return NULL;
    rts_device_list many = all_devices(ctx, MANY);
    return devices_under_hip(ctx, &many, hip->value, on_windows).n ? NULL : hip;
}

void rts_apply_visibility_masks(rts_ctx *ctx, rts_machine *machine, bool warn)
{
    const rts_fact *rocr = rts_machine_rocr_mask(machine), *hip = rts_machine_hip_mask(machine);
    bool on_windows = machine->python.os == RTS_OS_WINDOWS;
    /* A lone GPU is device 0, whoever listed it. */
    if (machine->gpus.n == 1 && machine->gpus_complete && !machine->gpus_named && machine->gpus.at[0]->index < 0 &&
        machine->gpus.at[0]->state == RTS_GPU_PRESENT)
        machine->gpus.at[0]->index = 0;
    int count = count_devices(machine);
    rts_device_list after_rocr = rts_devices_under_rocr(ctx, count, value_of(rocr)),
                    visible = devices_under_hip(ctx, &after_rocr, value_of(hip), on_windows);
    /* What a paste shows may be masked already, and it does not tell whose a serial number is. */
    bool by_serial = machine->variables_complete != RTS_YES &&
                     (rts_str_ihas(rts_s(value_of(rocr)), "GPU-") || rts_str_has(rts_s(value_of(hip)), "GPU-"));
    bool order_known = count && !by_serial && (machine->gpus_complete || !machine->origin);
    machine->mask_hides_all = mask_of_nothing(ctx, rocr, hip, on_windows);
    if (!machine->mask_hides_all && order_known && !visible.n)
        machine->mask_hides_all = after_rocr.n ? hip : rocr;
    if (machine->mask_hides_all)
        visible = all_devices(ctx, count);
    for (size_t i = 0; i < machine->gpus.n; i++) {
        rts_gpu *gpu = machine->gpus.at[i];
        gpu->visible_index = position_in(&visible, gpu);
        gpu->hidden = order_known && gpu->index >= 0 && gpu->visible_index < 0;
    }
    if (!warn || machine->gpus_named || !machine->gpus.n || (!rocr && !hip))
        return;
    const rts_fact *mask = machine->mask_hides_all;
    if (mask)
        rts_finding_add(ctx, RTS_WARNING, "gpu-masked", rts_fmt(ctx, "unset %s before you run PyTorch", mask->name),
                        "%s hides every AMD GPU; it is ignored here", rts_setting_text(ctx, mask));
    else if (!order_known && machine->gpus.n > 1)
        rts_finding_add(ctx, RTS_NOTE, "hip-index-unknown", "name the GPUs with --gpu if the choice is wrong",
                        "%s is set, but the runtime's order of the GPUs is not known, so it was not applied",
                        rts_machine_mask(machine)->name);
}
