/* Lists a machine's GPUs for a person. */
#include "plugins/formats/gpu_lines.h"

static const char *gpu_name(const rts_gpu *gpu) { return gpu->name ? gpu->name : "AMD GPU"; }

static void put_evidence(rts_buf *out, const rts_gpu *gpu)
{
    rts_ctx *ctx = out->ctx;
    rts_strings parts = {0};
    if (gpu->address)
        RTS_PUSH(ctx, parts, gpu->address);
    if (gpu->kind)
        RTS_PUSH(ctx, parts, gpu->kind);
    if (gpu->memory > 0)
        RTS_PUSH(ctx, parts,
                 rts_fmt(ctx, gpu->memory >> 30 ? "%lld GiB" : "%lld MiB",
                         (long long)(gpu->memory >> 30 ? (gpu->memory + (1 << 29)) >> 30 : gpu->memory >> 20)));
    if (gpu->partitions > 1)
        RTS_PUSH(ctx, parts, rts_fmt(ctx, "%d partitions", gpu->partitions));
    if (gpu->driver || gpu->driver_version)
        RTS_PUSH(ctx, parts, rts_fmt(ctx, "driver %s", gpu->driver_version ? gpu->driver_version : gpu->driver));
    for (size_t i = 0; i < gpu->sources.n; i++)
        if (!rts_eq(gpu->sources.at[i].name, "option"))
            RTS_PUSH(ctx, parts, rts_fmt(ctx, "%s: %s", gpu->sources.at[i].name, gpu->sources.at[i].value));
    if (parts.n)
        rts_putf(out, "           %s\n", rts_join(ctx, &parts, "; "));
}

static const char *target_of(rts_ctx *ctx, const rts_gpu *gpu, bool with_family)
{
    if (gpu->capability)
        return rts_fmt(ctx, "compute capability %s", rts_capability_text(ctx, gpu->capability));
    if (gpu->vendor != RTS_VENDOR_AMD)
        return gpu->device_id < 0 ? "model unknown" : rts_gpu_pci_id(ctx, gpu);
    if (gpu->gfx)
        return gpu->family && with_family ? rts_fmt(ctx, "%s (%s)", gpu->gfx, gpu->family) : gpu->gfx;
    return rts_eq(gpu->family, RTS_ALL_TARGETS) ? "all targets of the set"
           : gpu->family                        ? "the whole family"
                                                : "target unknown";
}

static bool are_alike(const rts_gpu *a, const rts_gpu *b)
{
    return rts_eq(gpu_name(a), gpu_name(b)) && a->selected == b->selected &&
           (rts_eq(a->gfx, b->gfx) || (a->capability && a->capability == b->capability));
}

void rts_put_gpu_lines(rts_buf *out, const rts_machine *machine, bool in_detail)
{
    rts_ctx *ctx = out->ctx;
    RTS_LIST(const rts_gpu *) shown = {0};
    size_t width = 0;
    for (size_t i = 0; i < machine->gpus.n; i++)
        RTS_PUSH(ctx, shown, machine->gpus.at[i]);
    for (size_t i = 0; i < machine->other_gpus.n; i++)
        if (in_detail || machine->other_gpus.at[i]->selected)
            RTS_PUSH(ctx, shown, machine->other_gpus.at[i]);
    for (size_t i = 0; i < shown.n; i++)
        width = strlen(gpu_name(shown.at[i])) > width ? strlen(gpu_name(shown.at[i])) : width;
    for (size_t i = 0; i < shown.n; i++) {
        const rts_gpu *gpu = shown.at[i];
        size_t first = i;
        while (!in_detail && i + 1 < shown.n && are_alike(gpu, shown.at[i + 1]))
            i++;
        rts_putf(out, "%-8s %-*s   %s", first ? "" : "GPU", (int)width, gpu_name(gpu),
                 target_of(ctx, gpu, in_detail || !gpu->passed_over));
        if (i > first)
            rts_putf(out, ", %u cards", (unsigned)(i - first + 1));
        if (gpu->passed_over && (gpu->gfx || gpu->vendor != RTS_VENDOR_AMD))
            rts_putf(out, ", %s: not used", gpu->passed_over);
        rts_put_char(out, '\n');
        if (in_detail)
            put_evidence(out, gpu);
    }
}
