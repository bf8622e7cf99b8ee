/* The settings of a Linux system that keep a GPU from computing. Each becomes one of machine->host, and
 * catalog/checks.json says when it is a fault. */
#include "detector/hardware/probe.h"

static const char *read_text(const rts_probe *probe, const char *path)
{
    rts_str bytes;
    return rts_read_file(probe->ctx, rts_probe_path(probe, path), 1 << 20, &bytes) ? "" : bytes.at;
}

static bool exists(const rts_probe *probe, const char *path)
{
    return rts_exists(probe->ctx, rts_probe_path(probe, path));
}

/* "ubuntu 24.04 debian": its ID, its version, and those that it is like. */
static void read_distribution(const rts_probe *probe)
{
    static const char *const keys[] = {"ID", "VERSION_ID", "ID_LIKE"};
    const char *text = read_text(probe, exists(probe, "/etc/os-release") ? "/etc/os-release" : "/usr/lib/os-release");
    rts_strings parts = {0};
    for (size_t i = 0; i < RTS_COUNT(keys); i++)
        for (rts_str rest = rts_s(text), line; rts_str_line(&rest, &line);)
            if (rts_str_is(rts_str_cut(&line, '='), keys[i]))
                RTS_PUSH(probe->ctx, parts, rts_dup(probe->ctx, rts_str_strip(line, "\"' ")));
    if (parts.n)
        rts_probe_note(probe, "distribution", rts_join(probe->ctx, &parts, " "));
}

static bool blocks_amdgpu(const char *settings)
{
    for (rts_str rest = rts_s(settings), line; rts_str_line(&rest, &line);) {
        rts_str verb = rts_str_word(&line), module = rts_str_word(&line);
        rts_str program = rts_str_last(rts_str_word(&line), "/");
        if (rts_str_is(module, "amdgpu") &&
            (rts_str_is(verb, "blacklist") || (rts_str_is(verb, "install") && rts_word_in_list(program, "false true"))))
            return true;
    }
    return false;
}

/* modprobe reads only the first file of each name, in this order of folders. */
static void read_blacklists(const rts_probe *probe)
{
    static const char *const folders[] = {"/etc/modprobe.d", "/run/modprobe.d", "/usr/local/lib/modprobe.d",
                                          "/usr/lib/modprobe.d", "/lib/modprobe.d"};
    rts_ctx *ctx = probe->ctx;
    rts_strings seen = {0}, files = {0};
    for (size_t i = 0; i < RTS_COUNT(folders); i++) {
        rts_strings names = {0};
        rts_os_list(ctx, rts_probe_path(probe, folders[i]), &names);
        rts_strings_sort(&names);
        for (size_t j = 0; j < names.n; j++) {
            const char *path = rts_fmt(ctx, "%s/%s", folders[i], names.at[j]);
            if (rts_ends(path, ".conf") && !rts_strings_has(&seen, names.at[j]) &&
                blocks_amdgpu(read_text(probe, path)))
                RTS_PUSH(ctx, files, path);
            RTS_PUSH(ctx, seen, names.at[j]);
        }
    }
    if (files.n)
        rts_probe_note(probe, "amdgpu-blacklisted", rts_join(ctx, &files, " and "));
}

static void read_boot_arguments(const rts_probe *probe)
{
    bool nomodeset = false, amdgpu_modeset = false;
    for (rts_str rest = rts_s(read_text(probe, "/proc/cmdline")), value; (value = rts_str_word(&rest)).n;) {
        rts_str key = rts_str_cut(&value, '=');
        rts_strings modules = rts_split(probe->ctx, rts_dup(probe->ctx, value), ",");
        nomodeset |= rts_str_is(key, "nomodeset");
        amdgpu_modeset |= rts_str_is(key, "amdgpu.modeset");
        if (rts_str_is(key, "modprobe.blacklist") && rts_strings_has(&modules, "amdgpu"))
            rts_probe_note(probe, "amdgpu-not-at-boot", "modprobe.blacklist=amdgpu");
        else if (rts_str_is(key, "module_blacklist") && rts_strings_has(&modules, "amdgpu"))
            rts_probe_note(probe, "boot-argument", "module_blacklist=amdgpu");
    }
    if (nomodeset && !amdgpu_modeset)
        rts_probe_note(probe, "boot-argument", "nomodeset");
}

static void read_container(const rts_probe *probe)
{
    const char *engine = exists(probe, "/run/.containerenv")                      ? "podman"
                         : rts_str_has(rts_s(probe->machine->kernel), "linuxkit") ? "docker-desktop"
                         : exists(probe, "/.dockerenv")                           ? "docker"
                                                                                  : NULL;
    if (!engine)
        return;
    rts_probe_note(probe, "container", engine);
    /* Of several mounts in one place, the last is on top. */
    bool is_small = false;
    for (rts_str rest = rts_s(read_text(probe, "/proc/mounts")), line; rts_str_line(&rest, &line);) {
        uint64_t size;
        if (rts_str_seek(&line, " /dev/shm "))
            is_small = rts_str_seek(&line, "size=") && rts_str_eat_number(&line, &size) && rts_str_eat(&line, "k") &&
                       size <= 64 << 10;
    }
    if (is_small)
        rts_probe_note(probe, "small-shm", "64 MB");
}

static bool read_number(const char *text, uint64_t *value)
{
    rts_str s = rts_str_trim(rts_s(text));
    return rts_str_eat_number(&s, value) && *value && *value >> 50 == 0;
}

/* An integrated GPU computes in the machine's memory, as far as GTT's size and TTM's limit both allow. Memory that the
 * BIOS sets aside for it is used instead if that is more. */
static void read_memory_limit(const rts_probe *probe, rts_gpu *gpu)
{
    const char *folder = rts_fmt(probe->ctx, "/sys/bus/pci/devices/%s", gpu->address);
    rts_str meminfo = rts_s(read_text(probe, "/proc/meminfo"));
    uint64_t limit, pages, reserved, kilobytes;
    if (!read_number(read_text(probe, rts_fmt(probe->ctx, "%s/mem_info_gtt_total", folder)), &limit) ||
        !rts_str_seek(&meminfo, "MemTotal:") || !read_number(meminfo.at, &kilobytes))
        return;
    const char *module = exists(probe, "/sys/module/amdttm") ? "amdttm" : "ttm";
    if (read_number(read_text(probe, rts_fmt(probe->ctx, "/sys/module/%s/parameters/pages_limit", module)), &pages) &&
        pages << 12 < limit)
        limit = pages << 12;
    if (read_number(read_text(probe, rts_fmt(probe->ctx, "%s/mem_info_vram_total", folder)), &reserved) &&
        reserved > limit)
        limit = reserved;
    gpu->memory_limit = (int64_t)limit;
    gpu->system_memory = (int64_t)(kilobytes << 10);
}

static void read_wsl(const rts_probe *probe)
{
    /* WSL 1 has no kernel of its own, and calls itself "4.4.0-19041-Microsoft". */
    if (rts_glob("4.4.0-*-Microsoft", probe->machine->kernel ? probe->machine->kernel : ""))
        rts_probe_note(probe, "wsl-1", probe->machine->kernel);
    else if (!rts_eq(probe->machine->gpus.at[0]->source, "dxcore") && exists(probe, "/usr/lib") &&
             !exists(probe, "/usr/lib/wsl/lib/libdxcore.so") && !exists(probe, "/usr/lib/libdxcore.so"))
        rts_probe_note(probe, "no-dxcore", "/usr/lib/wsl/lib/libdxcore.so");
}

void rts_probe_linux_host(const rts_probe *probe)
{
    const rts_machine *machine = probe->machine;
    bool lacks_driver = false;
    for (size_t i = 0; i < machine->gpus.n; i++) {
        rts_gpu *gpu = machine->gpus.at[i];
        lacks_driver |= gpu->state == RTS_GPU_NO_DRIVER;
        if (rts_gpu_is_integrated(gpu) && gpu->address)
            read_memory_limit(probe, gpu);
    }
    read_container(probe);
    if (machine->wsl == RTS_YES)
        read_wsl(probe);
    /* The kernel's own amdgpu has no version. */
    if (exists(probe, "/sys/module/amdgpu/version"))
        rts_probe_note(probe, "amdgpu-dkms", read_text(probe, "/sys/module/amdgpu/version"));
    if (!lacks_driver)
        return;
    read_distribution(probe);
    read_blacklists(probe);
    read_boot_arguments(probe);
}
