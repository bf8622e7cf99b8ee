/* Faults outside the packages: the GPUs, their driver and device files, the Linux kernel, and memory. */
#include "doctor/checks/checks.h"

void rts_check_other_vendor(rts_exam *e)
{
    const rts_machine *machine = e->machine;
    if (!machine->gpus.n && machine->gpus_complete && machine->variables_complete == RTS_YES &&
        !rts_has_other_gpu(machine) && rts_label_backend(e->build.torch) == RTS_BACKEND_CPU) {
        e->is_over = true;
        rts_add_fault(e, RTS_NOTE, "if it has one, name it with --gpu",
                      "this machine has no GPU, so the CPU build is the right one");
    }
    /* A paste may name one card and leave out the other. */
    if (!rts_has_other_gpu(machine) || machine->gpus.n || (!machine->gpus_complete && rts_shows_amd(e)))
        return;
    e->is_over = true;
    if (e->is_rocm == RTS_YES)
        rts_quote_package(e,
                          rts_add_fault(e, RTS_ERROR, NULL,
                                        "this machine has only another vendor's GPU, which a ROCm build cannot use"),
                          e->torch);
    else
        rts_add_fault(e, RTS_NOTE, NULL, "this machine has only another vendor's GPU, so ROCm's checks do not apply");
}

void rts_check_driver(rts_exam *e)
{
    for (size_t i = 0; i < e->machine->gpus.n; i++) {
        const rts_gpu *gpu = e->machine->gpus.at[i];
        if (!gpu->selected || gpu->state != RTS_GPU_NO_DRIVER)
            continue;
        const char *hint = !e->machine->python.os ? NULL
                           : e->machine->python.os == RTS_OS_WINDOWS || e->machine->wsl == RTS_YES
                               ? "install AMD's Adrenalin driver on Windows, and restart"
                               : "run `sudo modprobe amdgpu` and read `sudo dmesg`; a new card may need a newer kernel "
                                 "and linux-firmware";
        rts_fault *fault =
            rts_add_fault(e, RTS_ERROR, hint, "%s has no working AMD driver", rts_gpu_title(e->ctx, gpu));
        rts_quote_gpu(e, fault, gpu->gfx);
        rts_explain_listed(e, fault);
    }
}

/* From ROCm 10 on, the SDK's runtime brings librocdxg. */
static bool has_wsl_library(const rts_exam *e)
{
    const rts_installed_package *core = rts_machine_package(e->machine, rts_sdk_package(e->ctx, RTS_SDK_CORE));
    return e->machine->wsl_library == RTS_YES ||
           (core && rts_specifier_text_allows(e->ctx, ">=10.0", core->wheel->version));
}

static const char *wsl_obstacle(const rts_exam *e)
{
    const rts_machine *machine = e->machine;
    bool wsl = machine->wsl == RTS_YES;
    if (wsl && machine->wsl_device == RTS_NO)
        return "/dev/dxg is missing";
    if (wsl && machine->wsl_native_runtime == RTS_YES && !has_wsl_library(e))
        return "torch/lib/libhsa-runtime64.so is the runtime for native Linux";
    /* With torch's own copy of the runtime removed, AMD's runtime for WSL does without librocdxg. */
    if (wsl && machine->wsl_library == RTS_NO && !has_wsl_library(e) && machine->wsl_native_runtime != RTS_NO)
        return "librocdxg.so is not installed";
    if (rts_has_symptom(e, "wsl-library"))
        return "the runtime cannot load its library for WSL";
    return wsl && e->is_rocm != RTS_NO && rts_has_open_symptom(e, RTS_NO_GPU_SYMPTOMS) ? "torch finds no GPU" : NULL;
}

void rts_check_wsl(rts_exam *e)
{
    const rts_machine *machine = e->machine;
    const char *obstacle = wsl_obstacle(e);
    const char *hint =
        rts_has_symptom(e, "container") && machine->wsl_device == RTS_NO
            ? "give the container `--device /dev/dxg -v /usr/lib/wsl/lib/libdxcore.so:/usr/lib/libdxcore.so`"
        : has_wsl_library(e) && !rts_has_symptom(e, "wsl-library")
            ? "install AMD's Adrenalin driver on Windows 11, then run `wsl --update` and `wsl --shutdown` there"
            : NULL;
    if (obstacle)
        rts_explain_listed(e, rts_add_fault(e, RTS_ERROR, hint, "ROCm cannot reach the GPU from WSL: %s", obstacle));
    else if (machine->wsl == RTS_YES && rts_specifier_text_allows(e->ctx, "<7.13", e->build.rocm) &&
             machine->wsl_library == RTS_YES && machine->variables_complete == RTS_YES &&
             !rts_eq(rts_facts_value(&machine->variables, "HSA_ENABLE_DXG_DETECTION"), "1"))
        rts_add_fault(e, RTS_WARNING, rts_fmt(e->ctx, "run %s", rts_shell_setting(e, "HSA_ENABLE_DXG_DETECTION", "1")),
                      "before 7.13, ROCm looks for WSL's GPU only when it is told to");
}

void rts_check_kfd(rts_exam *e)
{
    const rts_machine *machine = e->machine;
    const char *trouble = machine->device_trouble;
    for (size_t i = 0; !trouble && i < machine->gpus.n; i++)
        if (machine->gpus.at[i]->selected && machine->gpus.at[i]->state == RTS_GPU_DENIED)
            trouble = "the GPU is denied to this container";
    bool is_absent = rts_ends(trouble, "is missing") || rts_has_symptom(e, "kfd-absent");
    /* Without a driver there is no such file, and that is the fault. */
    if (is_absent && rts_fault_with_code(e, "no-driver") && !rts_has_open_symptom(e, "kfd"))
        return;
    const char *hint =
        is_absent ? "give a container `--device /dev/kfd --device /dev/dri`; on the host, load the amdgpu driver"
        : rts_has_symptom(e, "container")
            ? "give the container `--device /dev/kfd --device /dev/dri`, and `--group-add` with the number that `stat "
              "-c %g /dev/kfd` prints"
            : NULL;
    if (trouble || rts_has_open_symptom(e, "kfd"))
        rts_explain_listed(e, rts_add_fault(e, RTS_ERROR, hint, "the GPU's device files cannot be opened%s%s",
                                            trouble ? ": " : "", trouble ? trouble : ""));
    else if (rts_has_open_symptom(e, e->is_rocm == RTS_YES ? RTS_NO_GPU_SYMPTOMS : "no-gpu") &&
             machine->variables_complete != RTS_YES && e->is_rocm != RTS_NO)
        rts_explain_listed(e, rts_add_fault(e, RTS_WARNING, NULL,
                                            "torch finds no GPU; on Linux the usual cause is no access to /dev/kfd"));
}

/* The parts of an Ubuntu kernel's release, such as "6.14.0-1018-oem". */
typedef struct {
    const char *series, *flavour;
    uint64_t build;
} ubuntu_kernel;

static ubuntu_kernel parse_ubuntu_kernel(rts_ctx *ctx, const char *release)
{
    rts_str s = rts_s(release);
    ubuntu_kernel kernel = {.series = rts_dup(ctx, rts_str_cut(&s, '-'))};
    rts_str build = rts_str_cut(&s, '-');
    /* People drop the flavour. Those other than the generic one count their builds from 1000. */
    if (rts_str_eat_number(&build, &kernel.build))
        kernel.flavour = s.n ? rts_dup(ctx, rts_str_take(&s, rts_is_alpha)) : kernel.build < 1000 ? "generic" : "oem";
    return kernel;
}

/* The check's `backports` give the first fixed build of each series and flavour. */
static bool has_backport(const rts_exam *e, const char *release)
{
    rts_strings backports = rts_json_strings(e->ctx, e->check, "backports");
    ubuntu_kernel ours = parse_ubuntu_kernel(e->ctx, release);
    for (size_t i = 0; i < backports.n; i++) {
        ubuntu_kernel fixed = parse_ubuntu_kernel(e->ctx, backports.at[i]);
        if (rts_eq(ours.series, fixed.series) && rts_eq(ours.flavour, fixed.flavour) && ours.build >= fixed.build)
            return true;
    }
    return false;
}

static bool lacks_fix(const rts_exam *e, const rts_gpu *gpu, const rts_version *kernel, const rts_version *least)
{
    /* "6.18" alone does not tell the patch level. */
    bool may_have_it =
        has_backport(e, e->machine->kernel) || (kernel->parts < 3 && rts_version_same_series(kernel, least));
    return rts_version_compare(kernel, least) < 0 && (gpu->has_cwsr_fix == RTS_NO || !may_have_it);
}

void rts_check_kernel_version(rts_exam *e)
{
    const rts_machine *machine = e->machine;
    rts_str release = rts_s(machine->kernel);
    const rts_version *kernel =
        rts_version_parse(e->ctx, rts_str_strip(rts_str_head(release, strspn(release.at, "0123456789.")), "."));
    for (size_t i = 0; i < machine->gpus.n; i++) {
        const rts_gpu *gpu = machine->gpus.at[i];
        const rts_version *least =
            rts_version_parse(e->ctx, rts_s(rts_json_str(rts_target(e->ctx, gpu->gfx), "min_kernel")));
        if (!gpu->selected || !least || gpu->has_cwsr_fix == RTS_YES ||
            !(kernel ? lacks_fix(e, gpu, kernel, least) : rts_has_open_symptom(e, "memory-fault")))
            continue;
        rts_fault *fault = rts_add_fault(e, RTS_WARNING, NULL, "%s needs Linux %s or a backport of its fix, and %s%s",
                                         gpu->gfx, least->text, kernel ? "this is " : "an older one is the usual cause",
                                         kernel ? release.at : " of this error");
        if (kernel)
            rts_quote_fact(e, fault,
                           &(rts_fact){.name = "kernel", .value = release.at, .evidence = machine->kernel_evidence});
        rts_explain_listed(e, fault);
    }
}

static long long gibibytes(int64_t bytes) { return (long long)((bytes + (1 << 29)) >> 30); }

/* The default is half of the memory. That is no fault, until a model does not fit. */
void rts_check_apu_memory(rts_exam *e)
{
    for (size_t i = 0; i < e->machine->gpus.n; i++) {
        const rts_gpu *gpu = e->machine->gpus.at[i];
        if (!gpu->selected || gpu->memory_limit <= 0 || gpu->memory_limit > gpu->system_memory / 5 * 3)
            continue;
        /* The system keeps an eighth, and 4 GiB at least. */
        long long all = gibibytes(gpu->system_memory), raised = all - (all > 32 ? all / 8 : 4);
        if (raised <= gibibytes(gpu->memory_limit))
            continue;
        const char *hint = rts_fmt(e->ctx,
                                   "for larger models, run `amd-ttm --set %lld` (from `pipx install amd-debug-tools`) "
                                   "and reboot; or boot with `ttm.pages_limit=%lld`",
                                   raised, raised << 18);
        rts_add_fault(e, rts_has_symptom(e, "out-of-memory") ? RTS_WARNING : RTS_NOTE, hint,
                      "%s may use only %lld of the machine's %lld GiB", rts_gpu_title(e->ctx, gpu),
                      gibibytes(gpu->memory_limit), all);
    }
}
