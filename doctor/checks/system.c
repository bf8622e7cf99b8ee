/* Faults outside the packages: the GPUs, their driver and device files, the masks, and the Linux kernel. */
#include "doctor/checks/checks.h"

#define NO_GPU "no-gpu unavailable"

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
        rts_fault *fault =
            rts_add_fault(e, RTS_ERROR, NULL, "%s has no working AMD driver", rts_gpu_title(e->ctx, gpu));
        rts_quote_gpu(e, fault, gpu->gfx);
        rts_explain_listed(e, fault);
    }
}

static const rts_fact *hip_mask(const rts_machine *machine)
{
    const rts_fact *mask = rts_facts_get(&machine->variables, "HIP_VISIBLE_DEVICES");
    return mask ? mask : rts_facts_get(&machine->variables, "CUDA_VISIBLE_DEVICES");
}

static bool selects_nothing(const rts_exam *e, const rts_fact *mask)
{
    const rts_machine *machine = e->machine;
    rts_str value = rts_s(mask ? mask->value : "0");
    uint64_t first, devices = 0;
    for (size_t i = 0; i < machine->gpus.n; i++)
        devices += (uint64_t)machine->gpus.at[i]->partitions;
    if (!rts_str_eat_number(&value, &first))
        return !value.n || *value.at == '-' || machine->mask_hides_all;
    /* Without a listing we cannot count the GPUs, unless torch then finds none. */
    return first && first >= devices &&
           ((machine->gpus_complete && !machine->gpus_named && devices) || rts_has_symptom(e, NO_GPU));
}

void rts_check_mask(rts_exam *e)
{
    const rts_machine *machine = e->machine;
    const rts_fact *rocr = machine->python.os == RTS_OS_WINDOWS
                               ? NULL
                               : rts_facts_get(&machine->variables, "ROCR_VISIBLE_DEVICES"),
                   *hip = hip_mask(machine), *mask = NULL;
    if (selects_nothing(e, rocr))
        mask = rocr;
    else if (selects_nothing(e, hip) || machine->mask_hides_all)
        mask = hip ? hip : rocr;
    if (!mask)
        return;
    rts_fault *fault = rts_add_fault(
        e, RTS_ERROR,
        rts_fmt(e->ctx, "run %s, and remove it from your profile or launcher", rts_shell_setting(e, mask->name, NULL)),
        "%s=%s selects no existing GPU; they are counted from 0", mask->name, mask->value);
    rts_quote_fact(e, fault, mask);
    rts_explain_listed(e, fault);
}

static const char *wsl_obstacle(const rts_exam *e)
{
    const rts_machine *machine = e->machine;
    bool wsl = machine->wsl == RTS_YES;
    if (wsl && machine->wsl_device == RTS_NO)
        return "/dev/dxg is missing";
    if (wsl && machine->wsl_native_runtime == RTS_YES && machine->wsl_library != RTS_YES)
        return "torch/lib/libhsa-runtime64.so is the runtime for native Linux";
    /* With torch's own copy of the runtime removed, AMD's runtime for WSL does without librocdxg. */
    if (wsl && machine->wsl_library == RTS_NO && machine->wsl_native_runtime != RTS_NO)
        return "librocdxg.so is not installed";
    if (rts_has_symptom(e, "wsl-library"))
        return "the runtime cannot load its library for WSL";
    return wsl && e->is_rocm != RTS_NO && rts_has_open_symptom(e, NO_GPU) ? "torch finds no GPU" : NULL;
}

void rts_check_wsl(rts_exam *e)
{
    const rts_machine *machine = e->machine;
    const char *obstacle = wsl_obstacle(e);
    if (obstacle)
        rts_explain_listed(e, rts_add_fault(e, RTS_ERROR, NULL, "ROCm cannot reach the GPU from WSL: %s", obstacle));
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
    const char *hint =
        rts_ends(trouble, "is missing") || rts_has_symptom(e, "kfd-absent")
            ? "give a container `--device /dev/kfd --device /dev/dri`; on the host, load the amdgpu driver"
            : NULL;
    if (trouble || rts_has_open_symptom(e, "kfd"))
        rts_explain_listed(e, rts_add_fault(e, RTS_ERROR, hint, "the GPU's device files cannot be opened%s%s",
                                            trouble ? ": " : "", trouble ? trouble : ""));
    else if (rts_has_open_symptom(e, e->is_rocm == RTS_YES ? NO_GPU : "no-gpu") &&
             machine->variables_complete != RTS_YES && e->is_rocm != RTS_NO)
        rts_explain_listed(e, rts_add_fault(e, RTS_WARNING, NULL,
                                            "torch finds no GPU; on Linux the usual cause is no access to /dev/kfd"));
}

static bool is_listed_first(const rts_gpu *igpu, const rts_gpu *card, bool fails)
{
    bool order_known = igpu->index == 0 || (igpu->index > 0 && card->index >= 0);
    return order_known ? igpu->index == 0 || igpu->index < card->index : card->index < 0 && fails;
}

void rts_check_igpu(rts_exam *e)
{
    const rts_machine *machine = e->machine;
    const rts_gpu *igpu = NULL, *card = NULL;
    const char *why;
    for (size_t i = 0; i < machine->gpus.n; i++) {
        const rts_gpu *gpu = machine->gpus.at[i];
        if (rts_gpu_is_integrated(gpu) && gpu->gfx && !gpu->hidden && gpu->state == RTS_GPU_PRESENT)
            igpu = gpu;
        else if (!card && gpu->selected && gpu->gfx)
            card = gpu;
    }
    if (!igpu || !card || machine->gpus_named || e->is_rocm == RTS_NO)
        return;
    bool masked = hip_mask(machine) || rts_facts_get(&machine->variables, "ROCR_VISIBLE_DEVICES");
    bool fails = rts_has_open_symptom(e, "invalid-image no-kernel crash");
    rts_tristate serves_igpu = rts_has_kernels(e, igpu->gfx, &why);
    bool only_igpu = serves_igpu == RTS_YES && rts_has_kernels(e, card->gfx, &why) == RTS_NO;
    if (!only_igpu && (masked || !is_listed_first(igpu, card, fails)))
        return;
    const char *hint = card->index >= 0
                           ? rts_fmt(e->ctx, "run %s before PyTorch starts",
                                     rts_shell_setting(e, rts_mask_variable(machine->python.os, machine->wsl),
                                                       rts_fmt(e->ctx, "%d", card->index)))
                           : NULL;
    /* With device wheels, the card works beside the integrated GPU. */
    bool harmful =
        only_igpu || (e->build.layout != RTS_LAYOUT_DEVICE &&
                      (fails || (serves_igpu == RTS_NO && machine->variables_complete == RTS_YES && e->build.family)));
    rts_fault *fault = rts_add_fault(e, harmful ? RTS_ERROR : RTS_WARNING, hint,
                                     only_igpu ? "the wheels suit only the integrated %s, and not %s"
                                               : "the integrated %s comes before %s, so PyTorch starts on it",
                                     igpu->gfx, rts_gpu_title(e->ctx, card));
    rts_quote_gpu(e, fault, igpu->gfx);
    rts_quote_gpu(e, fault, card->gfx);
    if (harmful)
        rts_explain_listed(e, fault);
}

/* Ubuntu's OEM kernels have the fix from build 1018 on: "6.14.0-1018-oem". */
static bool has_backport(const char *release)
{
    rts_str s = rts_s(release);
    uint64_t build;
    rts_str_cut(&s, '-');
    return rts_str_eat_number(&s, &build) && rts_str_eat(&s, "-oem") && build >= 1018;
}

static bool lacks_fix(const rts_gpu *gpu, const char *release, const rts_version *kernel, const rts_version *least)
{
    /* "6.18" alone does not tell the patch level. */
    bool may_have_it = has_backport(release) || (kernel->parts < 3 && rts_version_same_series(kernel, least));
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
            !(kernel ? lacks_fix(gpu, release.at, kernel, least) : rts_has_open_symptom(e, "memory-fault")))
            continue;
        rts_fault *fault = rts_add_fault(e, RTS_WARNING, NULL, "%s needs Linux %s or a backport of its fix, and %s%s",
                                         gpu->gfx, least->text, kernel ? "this is " : "an older one is the usual cause",
                                         kernel ? kernel->text : " of this error");
        if (kernel)
            rts_quote_fact(e, fault,
                           &(rts_fact){.name = "kernel", .value = kernel->text, .evidence = machine->kernel_evidence});
        rts_explain_listed(e, fault);
    }
}
