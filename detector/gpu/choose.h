/* Chooses which of a machine's GPUs the wheels must serve, and with which backend. */
#ifndef RTS_GPU_CHOOSE_H
#define RTS_GPU_CHOOSE_H

#include "core/base/ctx.h"
#include "core/model/label.h"
#include "core/model/machine.h"

/* Sets `selected` and `passed_over` of each AMD GPU: cards before integrated GPUs, or with `all_gpus` every one that
 * may have wheels. With `warn`, findings name what is wrong with them. */
void rts_choose_gpus(rts_ctx *ctx, rts_machine *machine, bool all_gpus, bool warn);
/* Fails, with the advice that fits the case, unless an AMD GPU with a known target is selected. */
bool rts_require_gpu(rts_ctx *ctx, const rts_machine *machine);
/* The first step of rts_choose_gpus(): sets `hidden`, `visible_index` and machine->mask_hides_all. */
void rts_apply_visibility_masks(rts_ctx *ctx, rts_machine *machine, bool warn);
/* Devices, as indexes into the runtime's unmasked list. */
typedef RTS_LIST(int) rts_device_list;
/* Those of `count` devices that ROCR_VISIBLE_DEVICES leaves, in their new order. A NULL `mask` leaves all. */
rts_device_list rts_devices_under_rocr(rts_ctx *ctx, int count, const char *mask);
/* HIP's mask without the pair of quotes that HIP removes. */
rts_str rts_hip_mask_items(const char *mask);
/* Whether an AMD GPU has a target that is not retired. One that the catalog has never seen may be on the index. */
bool rts_gpu_may_have_wheels(rts_ctx *ctx, const rts_gpu *gpu);

/* Values of `passed_over` that callers tell apart. */
#define RTS_NO_ROCM_WHEELS "no ROCm wheels are built for it"
#define RTS_OTHER_BACKEND "for another backend"

typedef struct {
    rts_backend at[RTS_BACKEND_CPU];
    size_t n;
} rts_backends;

bool rts_backends_has(const rts_backends *list, rts_backend backend);
/* The backend whose builds use this GPU. */
rts_backend rts_gpu_backend(const rts_gpu *gpu);
/* Those of `allowed` that this machine can use, the best first: cards, then integrated GPUs, then the CPU. Between
 * equals the order of `allowed` decides. Follow it with rts_use_backend(). */
rts_backends rts_order_backends(rts_ctx *ctx, rts_machine *machine, const rts_backends *allowed, bool all_gpus);
/* Selects the GPUs that a build for `backend` must serve, and passes over all others, of every vendor. */
void rts_use_backend(rts_ctx *ctx, rts_machine *machine, rts_backend backend, bool all_gpus, bool warn);

#endif
