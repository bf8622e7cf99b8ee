/* The probes, and the state that they share. Private to this folder. */
#ifndef RTS_PROBE_H
#define RTS_PROBE_H

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/model/catalog.h"
#include "core/os/os.h"
#include "detector/gpu/gpu.h"
#include "detector/hardware/hardware.h"

typedef struct {
    rts_ctx *ctx;
    rts_machine *machine;
    const rts_probe_settings *settings;
    const char *root; /* "" or the --sysroot */
    rts_facts uuids;  /* of the runtime's devices, in its order; they never leave the probes */
    bool kfd_seen;    /* the topology could be listed */
    int kfd_devices;  /* how many the runtime lists */
    int kfd_nodes;    /* the same with the processors */
    int kfd_denied;   /* nodes that this process may not read */
} rts_probe;

/* `path` below the --sysroot. */
const char *rts_probe_path(const rts_probe *probe, const char *path);
/* Sets one of machine->host. */
void rts_probe_note(const rts_probe *probe, const char *name, const char *value);

/* Each adds what it sees to the machine. One that cannot look says why in machine->probe_trouble or a finding. */
void rts_probe_kfd(rts_probe *probe);
void rts_probe_pci(rts_probe *probe);
void rts_probe_ip_discovery(rts_probe *probe);
void rts_probe_hip(rts_probe *probe);
void rts_probe_nvml(rts_probe *probe);
void rts_probe_setupapi(rts_probe *probe);
void rts_probe_wsl(rts_probe *probe);
/* The kernel, WSL's signs, and whether the device files can be used. */
void rts_probe_linux(rts_probe *probe);
/* These three need the GPUs, so they come last. */
void rts_probe_linux_host(const rts_probe *probe);
void rts_probe_windows_host(const rts_probe *probe);
void rts_probe_variables(const rts_probe *probe);

/* Runs our own program with a hidden command, and gives its output. After NULL, `trouble` ends the sentence "the
 * probe ...". */
const char *rts_probe_in_child(rts_probe *probe, const char *command, const char **trouble);
/* What that child runs: each loads a vendor's library and describes its devices. */
const char *rts_hip_describe(rts_ctx *ctx);
const char *rts_nvml_describe(rts_ctx *ctx);

/* Through libpci, if it is installed: the functions of the bus whose sysfs folder is `path`. False if it cannot. */
bool rts_libpci_scan(rts_ctx *ctx, const char *path, rts_pci_functions *found);

/* Windows's present PCI devices; under WSL, its display adapters. False if Windows would not say. */
bool rts_list_adapters(rts_ctx *ctx, rts_adapters *adapters);
/* A DWORD under HKEY_LOCAL_MACHINE, or -1. */
int64_t rts_registry_number(rts_ctx *ctx, const char *key, const char *name);

#endif
