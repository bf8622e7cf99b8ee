/* The checks that compute, which a record of catalog/checks.json names in its `function`. */
#ifndef RTS_CHECKS_H
#define RTS_CHECKS_H

#include "doctor/check.h"

#define RTS_NO_GPU_SYMPTOMS "no-gpu unavailable"

typedef void rts_check_function(rts_exam *e);

/* NULL if there is none of that name. */
rts_check_function *rts_check_function_named(const char *name);

/* installing.c: what an installer's log shows. */
rts_check_function rts_check_python, rts_check_linux_only_index, rts_check_index, rts_check_incomplete_index,
    rts_check_backtracking, rts_check_ordering;

/* roots.c: the roots themselves, and whether their sets are whole. */
rts_check_function rts_check_no_root, rts_check_no_plugin, rts_check_non_rocm_root, rts_check_built_for,
    rts_check_damage, rts_check_dependencies, rts_check_removed, rts_check_tritons;

/* followers.c: the packages that must fit a root. */
rts_check_function rts_check_non_rocm_followers, rts_check_pairs, rts_check_mixed_builds;

/* extensions.c: the packages that the installer would replace, leave out or warn of. */
rts_check_function rts_check_extensions, rts_check_missing_module;

/* libraries.c: what the packages' native libraries show. */
rts_check_function rts_check_libraries;

/* sdk.c: ROCm itself, from pip and from the system. */
rts_check_function rts_check_placeholder, rts_check_sdk_skew, rts_check_shadowing;

/* kernels.c: the build against the GPU. */
rts_check_function rts_check_known_bad, rts_check_family, rts_check_device_wheels, rts_check_shared_pack,
    rts_check_kernels, rts_check_cautions;
/* Whether the installed wheels have kernels for `gfx`, by their files, their names or the catalog. With RTS_NO, `why`
 * receives the reason. */
rts_tristate rts_has_kernels(rts_exam *e, const char *gfx, const char **why);

/* system.c: the GPUs, their driver and their device files. */
rts_check_function rts_check_other_vendor, rts_check_driver, rts_check_wsl, rts_check_kfd, rts_check_kernel_version,
    rts_check_apu_memory;

/* masks.c: which GPUs the runtime lists. */
rts_check_function rts_check_mask, rts_check_igpu;

/* override.c: HSA_OVERRIDE_GFX_VERSION. */
rts_check_function rts_check_override;
/* The targets whose kernels the runtime will look for: each selected GPU's own, or the sibling that a sound override
 * names. */
rts_strings rts_targets_after_override(rts_exam *e);

/* unexplained.c */
rts_check_function rts_check_unexplained, rts_check_too_little;

#endif
