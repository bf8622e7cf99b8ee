/* The masks and overrides of this process. A mask may name a GPU by its serial number, which no report may hold, so
 * the GPU's index takes its place. */
#include "detector/hardware/probe.h"

#define NO_SUCH_GPU "GPU-unknown"

/* ROCr takes the start of a serial number, in either case, if only one GPU's begins so. */
static const char *rocr_index(const rts_probe *probe, rts_str item)
{
    const char *index = NO_SUCH_GPU, *start = rts_dup(probe->ctx, item);
    size_t matches = 0;
    for (size_t i = 0; item.n > strlen("GPU-") && i < probe->uuids.n; i++) {
        rts_str uuid = rts_s(probe->uuids.at[i].name);
        if (rts_str_ieat(&uuid, start))
            index = matches++ ? NO_SUCH_GPU : probe->uuids.at[i].value;
    }
    return index;
}

/* HIP takes the first of the devices left by ROCr whose serial number begins so, in this letter case. */
static const char *hip_index(const rts_probe *probe, rts_str item)
{
    rts_ctx *ctx = probe->ctx;
    const rts_fact *rocr = rts_machine_rocr_mask(probe->machine);
    rts_device_list left = rts_devices_under_rocr(ctx, probe->kfd_devices, rocr ? rocr->value : NULL);
    const char *start = rts_dup(ctx, item);
    for (size_t i = 0; i < left.n; i++) {
        const char *device = rts_fmt(ctx, "%d", left.at[i]), *uuid = "GPU-XX"; /* of a GPU that has none */
        for (size_t j = 0; j < probe->uuids.n; j++)
            uuid = rts_eq(probe->uuids.at[j].value, device) ? probe->uuids.at[j].name : uuid;
        if (rts_starts(uuid, start))
            return rts_fmt(ctx, "%zu", i);
    }
    return NO_SUCH_GPU;
}

static const char *without_serial_numbers(const rts_probe *probe, const char *mask, bool is_rocr)
{
    rts_strings items = {0};
    if (!rts_str_ihas(rts_s(mask), "GPU-") && !rts_str_ihas(rts_s(mask), "MIG-"))
        return mask;
    for (rts_str rest = is_rocr ? rts_s(mask) : rts_hip_mask_items(mask); rest.n;) {
        rts_str item = rts_str_cut(&rest, ',');
        RTS_PUSH(probe->ctx, items,
                 !rts_str_ihas(item, "GPU-") && !rts_str_ihas(item, "MIG-") ? rts_dup(probe->ctx, item)
                 : is_rocr                                                  ? rocr_index(probe, rts_str_trim(item))
                                                                            : hip_index(probe, item));
    }
    return rts_join(probe->ctx, &items, ",");
}

void rts_probe_variables(const rts_probe *probe)
{
    rts_ctx *ctx = probe->ctx;
    rts_facts *variables = &probe->machine->variables;
    rts_strings all = rts_os_environment(ctx);
    for (size_t i = 0; i < all.n; i++) {
        rts_str value = rts_s(all.at[i]), key = rts_str_cut(&value, '=');
        char *name = key.n && rts_is_one_of(rts_lower(*key.at), "bchr") ? rts_dup(ctx, key) : NULL;
        if (!name || !rts_is_gpu_variable(name) || (!RTS_ON_WINDOWS && *name >= 'a'))
            continue;
        for (char *c = name; *c; c++)
            *c = (char)(*c >= 'a' ? *c - 32 : *c);
        const char *text = rts_variable_value(ctx, value);
        rts_facts_set(ctx, variables, name,
                      rts_eq(name, "ROCR_VISIBLE_DEVICES") ? without_serial_numbers(probe, text, true) : text, NULL);
    }
    /* HIP's numbers depend on ROCr's mask, so they come second. */
    for (size_t i = 0; i < variables->n; i++)
        variables->at[i].value = without_serial_numbers(probe, variables->at[i].value, false);
    probe->machine->variables_complete = RTS_YES;
}
