/* Runs the probes of this machine, in order of trust. */
#include "detector/hardware/probe.h"

typedef enum { ALWAYS, WHEN_TARGET_UNKNOWN, UNDER_WSL, WHEN_IN_DOUBT, WHEN_CUDA_ALLOWED } probe_condition;

static const struct {
    const char *name;
    void (*run)(rts_probe *);
    probe_condition when;
    bool reads_files; /* it works below a --sysroot, on any system */
    rts_os os;
} probes[] = {
    {"kfd", rts_probe_kfd, ALWAYS, true, RTS_OS_LINUX},
    {"pci", rts_probe_pci, ALWAYS, true, RTS_OS_LINUX},
    {"ip_discovery", rts_probe_ip_discovery, WHEN_TARGET_UNKNOWN, true, RTS_OS_LINUX},
    {"setupapi", rts_probe_setupapi, ALWAYS, false, RTS_OS_WINDOWS},
    {"wsl", rts_probe_wsl, UNDER_WSL, false, RTS_OS_LINUX},
    {"hip", rts_probe_hip, WHEN_IN_DOUBT, false, RTS_OS_UNKNOWN},
    {"nvml", rts_probe_nvml, WHEN_CUDA_ALLOWED, false, RTS_OS_UNKNOWN},
};

const char *rts_probe_path(const rts_probe *probe, const char *path)
{
    return rts_fmt(probe->ctx, "%s%s", probe->root, path);
}

void rts_probe_note(const rts_probe *probe, const char *name, const char *value)
{
    rts_facts_set(probe->ctx, &probe->machine->host, name, rts_text_quote(probe->ctx, rts_s(value)), NULL);
}

static bool has_unknown_target(const rts_machine *machine)
{
    for (size_t i = 0; i < machine->gpus.n; i++)
        if (!machine->gpus.at[i]->gfx && machine->gpus.at[i]->state == RTS_GPU_PRESENT)
            return true;
    return false;
}

static bool is_due(const rts_probe *probe, probe_condition when)
{
    const rts_machine *machine = probe->machine;
    if (when == WHEN_CUDA_ALLOWED)
        return probe->settings->cuda_allowed;
    /* Only HIP knows the order of several GPUs on Windows, and a mask is written in that order. */
    bool order_unknown = machine->gpus.n > 1 && !probe->kfd_seen && (RTS_ON_WINDOWS || machine->wsl == RTS_YES);
    return when == ALWAYS || (when == UNDER_WSL && machine->wsl == RTS_YES) ||
           (when != UNDER_WSL && has_unknown_target(machine)) ||
           (when == WHEN_IN_DOUBT && (order_unknown || (!machine->gpus_complete && !machine->gpus.n)));
}

static void run_probes(rts_probe *probe)
{
    rts_ctx *ctx = probe->ctx;
    const rts_probe_settings *settings = probe->settings;
    rts_os os = RTS_ON_WINDOWS && !settings->sysroot ? RTS_OS_WINDOWS : RTS_OS_LINUX;
    for (size_t i = 0; i < RTS_COUNT(probes); i++) {
        bool possible = (!probes[i].os || probes[i].os == os) && (probes[i].reads_files || !settings->sysroot);
        bool asked = rts_strings_has(&settings->probes, probes[i].name);
        if (asked && !possible)
            probe->machine->probe_trouble = rts_fmt(ctx, "the %s probe does not run %s", probes[i].name,
                                                    settings->sysroot ? "with --sysroot" : "on this system");
        if (!possible || (settings->probes.n ? !asked : !is_due(probe, probes[i].when)))
            continue;
        probes[i].run(probe);
        for (size_t j = 0; j < probe->machine->gpus.n; j++)
            rts_gpu_complete(ctx, probe->machine->gpus.at[j]);
    }
}

bool rts_detect_hardware(rts_ctx *ctx, rts_machine *machine, const rts_probe_settings *settings)
{
    rts_probe probe = {
        .ctx = ctx, .machine = machine, .settings = settings, .root = settings->sysroot ? settings->sysroot : ""};
    if (settings->sysroot && !rts_is_folder(ctx, settings->sysroot))
        return rts_fail(ctx, RTS_EXIT_USAGE, "bad-input", "--sysroot takes a folder that holds sys/ and proc/",
                        "%s is not a folder", settings->sysroot);
    machine->python.os = RTS_ON_WINDOWS && !settings->sysroot ? RTS_OS_WINDOWS : RTS_OS_LINUX;
    if (machine->python.os == RTS_OS_LINUX)
        rts_probe_linux(&probe);
    if (!settings->gpus.n)
        run_probes(&probe);
    if (machine->gpus.n && machine->python.os == RTS_OS_LINUX && machine->wsl != RTS_YES &&
        rts_exists(ctx, rts_probe_path(&probe, "/dev")) && !rts_exists(ctx, rts_probe_path(&probe, "/dev/kfd")))
        machine->device_trouble = "/dev/kfd is missing";
    if (machine->gpus.n)
        (machine->python.os == RTS_OS_LINUX ? rts_probe_linux_host : rts_probe_windows_host)(&probe);
    rts_probe_variables(&probe);
    return rts_detect_named_gpus(ctx, machine, &settings->gpus);
}
