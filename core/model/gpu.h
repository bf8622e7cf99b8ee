/* One GPU of a machine. */
#ifndef RTS_CORE_GPU_H
#define RTS_CORE_GPU_H

#include "core/base/facts.h"

/* PCI vendor IDs. */
enum { RTS_VENDOR_AMD = 0x1002, RTS_VENDOR_NVIDIA = 0x10de, RTS_VENDOR_INTEL = 0x8086 };

/* "amd", "nvidia" or "intel"; NULL for any other vendor. */
const char *rts_vendor_name(unsigned vendor);
/* 0 for any other name. */
unsigned rts_vendor_named(const char *name);

typedef enum {
    RTS_GPU_PRESENT,
    RTS_GPU_NO_DRIVER, /* no driver that can compute on it */
    RTS_GPU_DISABLED,  /* in Windows's Device Manager */
    RTS_GPU_GUEST,     /* reserved for a virtual machine */
    RTS_GPU_DENIED     /* not passed in to this container */
} rts_gpu_state;

/* A string that is not known is NULL. */
typedef struct {
    unsigned vendor; /* RTS_VENDOR_AMD unless it is set */
    const char *name;
    const char *gfx;      /* AMD's compile target; NULL also for a family that was asked for by name */
    const char *also_gfx; /* a second target that the runtime may take it for */
    const char *family;   /* the group of targets that share an index, or RTS_ALL_TARGETS */
    int capability;       /* NVIDIA's compute capability, as 86 for 8.6; 0 when unknown */
    const char *kind;     /* "discrete", "integrated" or "datacenter" */
    const char *address, *driver, *driver_version;
    const char *source;      /* the probe that gave the target or the capability */
    const char *evidence;    /* the line of a paste that shows it */
    rts_facts sources;       /* what each probe read */
    int device_id, revision; /* of PCI; -1 when unknown, like `index` and `memory` */
    int index;               /* its place in the HIP runtime's list, before any *_VISIBLE_DEVICES mask */
    int partitions;          /* how many places it takes there */
    int node;                /* its first KFD node as the runtime numbers them, processors included; -1 when unknown */
    int64_t memory;          /* bytes */
    int64_t memory_limit, system_memory; /* of an integrated GPU: the bytes that it may use, of how many; else -1 */
    rts_strength strength;
    rts_gpu_state state;
    rts_tristate has_cwsr_fix; /* the kernel has the fix that gfx1151 needs to save and restore running kernels */

    /* Decided by rts_choose_gpus() and rts_use_backend(). */
    bool selected;           /* the wheels must serve it */
    bool hidden;             /* by a mask */
    int visible_index;       /* its number in PyTorch, under the masks; -1 when hidden or unknown */
    const char *passed_over; /* why it is not selected */
} rts_gpu;

/* The family of the GPU that `--gpu all` stands for. */
#define RTS_ALL_TARGETS "all"

rts_gpu *rts_gpu_new(rts_ctx *ctx);
static inline bool rts_gpu_is_integrated(const rts_gpu *gpu) { return rts_eq(gpu->kind, "integrated"); }
/* Its name and target, for a sentence. */
const char *rts_gpu_title(rts_ctx *ctx, const rts_gpu *gpu);
/* As the JSON spells it. */
const char *rts_gpu_state_name(rts_gpu_state state);
/* Why a GPU in that state cannot be used, or NULL. */
const char *rts_gpu_state_reason(rts_gpu_state state);
/* "1002:7550", or NULL. */
const char *rts_gpu_pci_id(rts_ctx *ctx, const rts_gpu *gpu);

/* "8.6" for 86, and NULL for 0. */
const char *rts_capability_text(rts_ctx *ctx, int capability);
/* The reverse; 0 for any other text. */
int rts_capability_parse(rts_str text);

#endif
