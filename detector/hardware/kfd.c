/* The KFD topology: the kernel's own word on each GPU's target, and the order that the runtime uses. */
#include "detector/hardware/probe.h"

#include <stdlib.h>

#define NODES "/sys/class/kfd/kfd/topology/nodes"

static bool property(const char *text, const char *key, uint64_t *value)
{
    for (rts_str rest = rts_s(text), line; rts_str_line(&rest, &line);)
        if (rts_str_is(rts_str_word(&line), key) && (line = rts_str_trim(line), rts_str_eat_number(&line, value)))
            return true;
    return false;
}

static uint64_t property_or(const char *text, const char *key, uint64_t fallback)
{
    property(text, key, &fallback);
    return fallback;
}

/* The minor version and the stepping are hex digits in the name: 90010 is gfx90a. */
static const char *target_of(rts_ctx *ctx, uint64_t version)
{
    unsigned v = version < 1000000 ? (unsigned)version : 0;
    return rts_gfx_of_override(ctx, rts_fmt(ctx, "%u.%u.%u", v / 10000, v / 100 % 100, v % 100));
}

static void note_device_trouble(rts_probe *probe, const char *device)
{
    rts_ctx *ctx = probe->ctx;
    const char *path = rts_probe_path(probe, device);
    if (!probe->machine->device_trouble && !rts_os_can_read_and_write(ctx, path))
        probe->machine->device_trouble =
            rts_fmt(ctx, "%s %s", device, rts_exists(ctx, path) ? "is not readable and writable" : "is missing");
}

/* A container is given some render nodes and not others, and the runtime skips the GPUs of those. */
static bool is_left_out(rts_probe *probe, uint64_t minor)
{
    rts_ctx *ctx = probe->ctx;
    rts_strings nodes;
    const char *ours = rts_fmt(ctx, "renderD%llu", (unsigned long long)minor);
    if (!minor || !rts_exists(ctx, rts_probe_path(probe, "/dev")))
        return false;
    rts_os_list(ctx, rts_probe_path(probe, "/dev/dri"), &nodes);
    for (size_t i = 0; i < nodes.n && !rts_strings_has(&nodes, ours); i++)
        if (rts_starts(nodes.at[i], "renderD"))
            return true;
    note_device_trouble(probe, "/dev/kfd");
    note_device_trouble(probe, rts_fmt(ctx, "/dev/dri/%s", ours));
    return false;
}

static void read_node(rts_probe *probe, const char *folder)
{
    rts_ctx *ctx = probe->ctx;
    rts_str bytes = {0};
    int error = rts_read_file(ctx, rts_path(ctx, folder, "properties"), 1 << 20, &bytes);
    /* The device cgroup makes the read itself fail. */
    probe->kfd_denied += error ? error != ENOENT : !bytes.n;
    const char *text = error ? "" : bytes.at;
    /* NVIDIA's open driver may have nodes here too. */
    if (!property_or(text, "simd_count", 0) || property_or(text, "vendor_id", RTS_VENDOR_AMD) != RTS_VENDOR_AMD) {
        probe->kfd_nodes += *text && !property_or(text, "simd_count", 0);
        return;
    }

    /* The partitions of one card differ in the function bits. Azure puts each card on bus 0 of a domain of its own. */
    unsigned location = (unsigned)property_or(text, "location_id", 0),
             domain = (unsigned)property_or(text, "domain", 0);
    rts_gpu *gpu = rts_gpu_at(
        ctx, probe->machine,
        location || domain ? rts_pci_address(ctx, domain, location >> 8 & 0xff, location >> 3 & 31, 0) : NULL);
    uint64_t value;
    rts_gpu_set_target(ctx, gpu, target_of(ctx, property_or(text, "gfx_target_version", 0)), "kfd");
    if (property(text, "device_id", &value) && value && value <= 0xffff)
        rts_gpu_set_id(ctx, gpu, (unsigned)value, -1, "kfd");
    gpu->has_cwsr_fix =
        rts_tristate_of(property(text, "cwsr_size", &value) && property(text, "ctl_stack_size", &value));
    if (is_left_out(probe, property_or(text, "drm_render_minor", 0))) {
        gpu->state = gpu->index < 0 ? RTS_GPU_DENIED : gpu->state;
        return;
    }
    if (property(rts_read_small(ctx, rts_path(ctx, folder, "mem_banks/0/properties")), "size_in_bytes", &value) &&
        value >> 50 == 0)
        gpu->memory = (gpu->memory < 0 ? 0 : gpu->memory) + (int64_t)value;
    if (property(text, "unique_id", &value) && value)
        RTS_PUSH(ctx, probe->uuids,
                 (rts_fact){rts_fmt(ctx, "GPU-%016llx", (unsigned long long)value),
                            rts_fmt(ctx, "%d", probe->kfd_devices), NULL, RTS_TOOL_OUTPUT});
    gpu->state = RTS_GPU_PRESENT;
    if (gpu->index < 0) {
        gpu->index = probe->kfd_devices;
        gpu->node = probe->kfd_nodes;
    } else {
        gpu->partitions++;
    }
    probe->kfd_devices++;
    probe->kfd_nodes++;
}

static int by_number(const void *a, const void *b)
{
    const char *x = *(const char *const *)a, *y = *(const char *const *)b;
    return strlen(x) == strlen(y) ? strcmp(x, y) : strlen(x) < strlen(y) ? -1 : 1;
}

void rts_probe_kfd(rts_probe *probe)
{
    rts_ctx *ctx = probe->ctx;
    rts_strings nodes;
    const char *folder = rts_probe_path(probe, NODES);
    int error = rts_os_list(ctx, folder, &nodes);
    if (error) {
        probe->machine->probe_trouble = rts_fmt(ctx, NODES ": %s", rts_os_error(ctx, error));
        return;
    }
    probe->kfd_seen = true;
    if (nodes.n)
        qsort((void *)nodes.at, nodes.n, sizeof *nodes.at, by_number);
    for (size_t i = 0; i < nodes.n && i < RTS_MAX_GPUS; i++)
        if (rts_str_all(rts_s(nodes.at[i]), rts_is_digit))
            read_node(probe, rts_path(ctx, folder, nodes.at[i]));
    if (probe->kfd_denied)
        probe->machine->probe_trouble = "this process may not read the GPUs' KFD nodes";
}
