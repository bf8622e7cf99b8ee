/* Ranks a machine's GPUs across vendors, and selects those of one backend. */
#include "core/model/catalog.h"
#include "detector/gpu/choose.h"

typedef enum {
    UNUSABLE,
    LAST_RESORT, /* tried only where the CPU is not allowed */
    CPU,
    OUTCLASSED_CARD, /* an old card of NVIDIA's beside a strong integrated GPU */
    INTEGRATED,
    CARD_NOT_READY, /* its build can be chosen, but it has no driver yet or is out of reach */
    CARD
} backend_rank;

bool rts_backends_has(const rts_backends *list, rts_backend backend)
{
    for (size_t i = 0; i < list->n; i++)
        if (list->at[i] == backend)
            return true;
    return false;
}

rts_backend rts_gpu_backend(const rts_gpu *gpu)
{
    return gpu->vendor == RTS_VENDOR_NVIDIA  ? RTS_BACKEND_CUDA
           : gpu->vendor == RTS_VENDOR_INTEL ? RTS_BACKEND_XPU
                                             : RTS_BACKEND_ROCM;
}

static bool predates_every_cuda_build(rts_ctx *ctx, int capability)
{
    RTS_EACH_RECORD (build, ctx, RTS_CUDA) {
        rts_strings compiled = rts_json_strings(ctx, build, "capabilities");
        for (size_t i = 0; i < compiled.n; i++)
            if (rts_capability_parse(rts_s(compiled.at[i])) <= capability)
                return false;
    }
    return true;
}

/* Why no build can serve this GPU of NVIDIA's or Intel's, or NULL. */
static const char *obstacle_of(rts_ctx *ctx, const rts_gpu *gpu, bool all_gpus)
{
    if (gpu->vendor == RTS_VENDOR_INTEL && !gpu->kind)
        return "not one that PyTorch supports";
    if (gpu->capability && predates_every_cuda_build(ctx, gpu->capability))
        return "too old for PyTorch's CUDA builds";
    return all_gpus || gpu->state == RTS_GPU_NO_DRIVER ? NULL : rts_gpu_state_reason(gpu->state);
}

static backend_rank rank_by_kind(const rts_gpu *gpu)
{
    return rts_gpu_is_integrated(gpu) ? INTEGRATED : gpu->state == RTS_GPU_PRESENT ? CARD : CARD_NOT_READY;
}

/* The right CUDA build depends on the driver, so for a card without one it could only be guessed. */
static backend_rank rank_of_other(rts_ctx *ctx, const rts_gpu *gpu, bool all_gpus)
{
    return obstacle_of(ctx, gpu, all_gpus)                                       ? UNUSABLE
           : gpu->vendor == RTS_VENDOR_NVIDIA && gpu->state == RTS_GPU_NO_DRIVER ? LAST_RESORT
                                                                                 : rank_by_kind(gpu);
}

static bool is_retired(rts_ctx *ctx, const rts_gpu *gpu) { return gpu->gfx && !rts_gpu_may_have_wheels(ctx, gpu); }

/* That of its best GPU. AMD's must have been chosen. */
static backend_rank rank_of_backend(rts_ctx *ctx, const rts_machine *machine, rts_backend backend, bool all_gpus)
{
    backend_rank best = backend == RTS_BACKEND_CPU ? CPU : UNUSABLE;
    for (size_t i = 0; backend == RTS_BACKEND_ROCM && i < machine->gpus.n; i++) {
        const rts_gpu *gpu = machine->gpus.at[i];
        backend_rank rank = !gpu->selected ? UNUSABLE : is_retired(ctx, gpu) ? LAST_RESORT : rank_by_kind(gpu);
        best = rank > best ? rank : best;
    }
    for (size_t i = 0; i < machine->other_gpus.n; i++) {
        const rts_gpu *gpu = machine->other_gpus.at[i];
        backend_rank rank = rts_gpu_backend(gpu) == backend ? rank_of_other(ctx, gpu, all_gpus) : UNUSABLE;
        best = rank > best ? rank : best;
    }
    return best;
}

/* Whether a GPU of AMD's is selected that is the better choice than this card of NVIDIA's. */
static bool is_outclassed(rts_ctx *ctx, const rts_machine *machine, const rts_gpu *card)
{
    for (size_t i = 0; card->capability && i < machine->gpus.n; i++) {
        const rts_gpu *gpu = machine->gpus.at[i];
        const char *below = rts_json_str(rts_target(ctx, gpu->gfx), "beats_cuda_below");
        if (gpu->selected && gpu->state == RTS_GPU_PRESENT && card->capability < rts_capability_parse(rts_s(below)))
            return true;
    }
    return false;
}

static backend_rank rank_among_backends(rts_ctx *ctx, const rts_machine *machine, rts_backend backend, bool all_gpus)
{
    backend_rank rank = rank_of_backend(ctx, machine, backend, all_gpus);
    if (backend != RTS_BACKEND_CUDA || rank < OUTCLASSED_CARD)
        return rank;
    for (size_t i = 0; i < machine->other_gpus.n; i++) {
        const rts_gpu *gpu = machine->other_gpus.at[i];
        if (rts_gpu_backend(gpu) == backend && rank_of_other(ctx, gpu, all_gpus) == rank &&
            !is_outclassed(ctx, machine, gpu))
            return rank;
    }
    return OUTCLASSED_CARD;
}

rts_backends rts_order_backends(rts_ctx *ctx, rts_machine *machine, const rts_backends *allowed, bool all_gpus)
{
    rts_backends order = {0};
    rts_choose_gpus(ctx, machine, all_gpus, false);
    for (backend_rank rank = CARD; rank > UNUSABLE; rank--)
        for (size_t i = 0; i < allowed->n; i++)
            if (rank_among_backends(ctx, machine, allowed->at[i], all_gpus) == rank)
                order.at[order.n++] = allowed->at[i];
    return order;
}

static void warn_of_selected(rts_ctx *ctx, const rts_machine *machine, const rts_gpu *gpu)
{
    const char *title = rts_gpu_title(ctx, gpu);
    bool nvidia = gpu->vendor == RTS_VENDOR_NVIDIA;
    if (gpu->state == RTS_GPU_NO_DRIVER)
        rts_finding_add(ctx, RTS_WARNING, "no-driver",
                        nvidia ? "install NVIDIA's newest driver for it" : "install Intel's GPU driver",
                        "%s has no working driver; PyTorch will not see it until it has", title);
    else if (nvidia && !gpu->driver_version)
        rts_finding_add(ctx, machine->gpus_named ? RTS_NOTE : RTS_WARNING, "probe-failed",
                        "`nvidia-smi` shows the newest CUDA that a driver can run",
                        "the version of NVIDIA's driver is not known, so the build may need a newer one");
    if (nvidia && !gpu->capability)
        rts_finding_add(ctx, RTS_WARNING, "unknown-gpu", "give it with --gpu, as sm_86 for 8.6",
                        "the compute capability of %s is not known, so the build may have no kernels for it", title);
}

void rts_use_backend(rts_ctx *ctx, rts_machine *machine, rts_backend backend, bool all_gpus, bool warn)
{
    rts_choose_gpus(ctx, machine, all_gpus, warn && backend == RTS_BACKEND_ROCM);
    backend_rank best = rank_of_backend(ctx, machine, backend, all_gpus);
    for (size_t i = 0; backend != RTS_BACKEND_ROCM && i < machine->gpus.n; i++) {
        rts_gpu *gpu = machine->gpus.at[i];
        if (gpu->selected)
            gpu->passed_over = is_retired(ctx, gpu) ? RTS_NO_ROCM_WHEELS : RTS_OTHER_BACKEND;
        gpu->selected = false;
    }
    for (size_t i = 0; i < machine->other_gpus.n; i++) {
        rts_gpu *gpu = machine->other_gpus.at[i];
        backend_rank rank = rank_of_other(ctx, gpu, all_gpus);
        bool same_backend = rts_gpu_backend(gpu) == backend;
        gpu->selected = same_backend && rank && (rank == best || all_gpus);
        gpu->passed_over = gpu->selected                   ? NULL
                           : !rank                         ? obstacle_of(ctx, gpu, all_gpus)
                           : gpu->state != RTS_GPU_PRESENT ? rts_gpu_state_reason(gpu->state)
                           : same_backend                  ? "integrated"
                                                           : RTS_OTHER_BACKEND;
        if (gpu->selected && warn)
            warn_of_selected(ctx, machine, gpu);
    }
}
