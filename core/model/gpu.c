/* Makes a GPU, and names it. */
#include "core/model/gpu.h"

static const struct {
    unsigned id;
    const char *name;
} vendors[] = {
    {RTS_VENDOR_AMD, "amd"},
    {RTS_VENDOR_NVIDIA, "nvidia"},
    {RTS_VENDOR_INTEL, "intel"},
};

const char *rts_vendor_name(unsigned vendor)
{
    for (size_t i = 0; i < RTS_COUNT(vendors); i++)
        if (vendors[i].id == vendor)
            return vendors[i].name;
    return NULL;
}

unsigned rts_vendor_named(const char *name)
{
    for (size_t i = 0; i < RTS_COUNT(vendors); i++)
        if (rts_eq(vendors[i].name, name))
            return vendors[i].id;
    return 0;
}

rts_gpu *rts_gpu_new(rts_ctx *ctx)
{
    rts_gpu *gpu = RTS_NEW(ctx, rts_gpu);
    *gpu = (rts_gpu){.vendor = RTS_VENDOR_AMD,
                     .device_id = -1,
                     .revision = -1,
                     .index = -1,
                     .visible_index = -1,
                     .partitions = 1,
                     .node = -1,
                     .memory = -1,
                     .memory_limit = -1,
                     .system_memory = -1};
    return gpu;
}

const char *rts_gpu_title(rts_ctx *ctx, const rts_gpu *gpu)
{
    const char *target = gpu->gfx ? gpu->gfx : gpu->family;
    if (gpu->capability)
        target = rts_fmt(ctx, "compute capability %s", rts_capability_text(ctx, gpu->capability));
    if (!target)
        target = rts_gpu_pci_id(ctx, gpu);
    if (gpu->name && target && !rts_eq(gpu->name, target))
        return rts_fmt(ctx, "%s (%s)", gpu->name, target);
    return target ? target : gpu->name ? gpu->name : "an AMD GPU";
}

const char *rts_gpu_state_name(rts_gpu_state state)
{
    static const char *const names[] = {"present", "no-driver", "disabled", "guest", "denied"};
    return names[state];
}

const char *rts_gpu_state_reason(rts_gpu_state state)
{
    static const char *const reasons[] = {NULL, "without a working driver", "disabled in Device Manager",
                                          "reserved for a guest", "denied to this container"};
    return reasons[state];
}

const char *rts_gpu_pci_id(rts_ctx *ctx, const rts_gpu *gpu)
{
    return gpu->device_id < 0 ? NULL : rts_fmt(ctx, "%04x:%04x", gpu->vendor, (unsigned)gpu->device_id);
}

const char *rts_capability_text(rts_ctx *ctx, int capability)
{
    return capability ? rts_fmt(ctx, "%d.%d", capability / 10, capability % 10) : NULL;
}

int rts_capability_parse(rts_str text)
{
    uint64_t major, minor;
    bool valid = rts_str_eat_number(&text, &major) && rts_str_eat(&text, ".") && rts_str_eat_number(&text, &minor) &&
                 !text.n && major < 100 && minor < 10;
    return valid ? (int)(major * 10 + minor) : 0;
}
