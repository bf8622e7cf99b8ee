/* The names by which catalog/checks.json calls the checks that are written in C. */
#include "doctor/checks/checks.h"

static const struct {
    const char *name;
    rts_check_function *run;
} functions[] = {
    {"apu-memory", rts_check_apu_memory},
    {"backtracking", rts_check_backtracking},
    {"built-for", rts_check_built_for},
    {"cautions", rts_check_cautions},
    {"damage", rts_check_damage},
    {"dependencies", rts_check_dependencies},
    {"device-wheels", rts_check_device_wheels},
    {"driver", rts_check_driver},
    {"extensions", rts_check_extensions},
    {"family", rts_check_family},
    {"igpu", rts_check_igpu},
    {"incomplete-index", rts_check_incomplete_index},
    {"index", rts_check_index},
    {"kernel-version", rts_check_kernel_version},
    {"kernels", rts_check_kernels},
    {"kfd", rts_check_kfd},
    {"known-bad", rts_check_known_bad},
    {"libraries", rts_check_libraries},
    {"linux-only-index", rts_check_linux_only_index},
    {"mask", rts_check_mask},
    {"missing-module", rts_check_missing_module},
    {"mixed-builds", rts_check_mixed_builds},
    {"no-plugin", rts_check_no_plugin},
    {"no-root", rts_check_no_root},
    {"non-rocm-followers", rts_check_non_rocm_followers},
    {"non-rocm-root", rts_check_non_rocm_root},
    {"ordering", rts_check_ordering},
    {"other-vendor", rts_check_other_vendor},
    {"override", rts_check_override},
    {"pairs", rts_check_pairs},
    {"placeholder", rts_check_placeholder},
    {"python", rts_check_python},
    {"removed", rts_check_removed},
    {"sdk-skew", rts_check_sdk_skew},
    {"shadowing", rts_check_shadowing},
    {"shared-pack", rts_check_shared_pack},
    {"tritons", rts_check_tritons},
    {"unexplained", rts_check_unexplained},
    {"too-little", rts_check_too_little},
    {"wsl", rts_check_wsl},
};

rts_check_function *rts_check_function_named(const char *name)
{
    for (size_t i = 0; i < RTS_COUNT(functions); i++)
        if (rts_eq(functions[i].name, name))
            return functions[i].run;
    return NULL;
}
