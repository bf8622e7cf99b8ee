/* The settings of Windows that keep the wheels from loading. Each becomes one of machine->host, and catalog/checks.json
 * says when it is a fault. */
#include "detector/hardware/probe.h"

#define RUNTIME "Microsoft\\VisualStudio\\14.0\\VC\\Runtimes\\x64"

/* The installer of the C++ runtime is a 32-bit program, so its key may be in either view of the registry. */
static const char *cxx_runtime(rts_ctx *ctx)
{
    static const char *const keys[] = {"SOFTWARE\\" RUNTIME, "SOFTWARE\\WOW6432Node\\" RUNTIME};
    int64_t newest = -1;
    for (size_t i = 0; i < RTS_COUNT(keys); i++) {
        int64_t minor = rts_registry_number(ctx, keys[i], "Minor");
        if (rts_registry_number(ctx, keys[i], "Installed") == 1 && minor > newest)
            newest = minor;
    }
    return newest < 0 ? "none" : rts_fmt(ctx, "14.%d", (int)newest);
}

void rts_probe_windows_host(const rts_probe *probe)
{
    enum { BLOCKING = 1, EVALUATING = 2 };
    int64_t policy = rts_registry_number(probe->ctx, "SYSTEM\\CurrentControlSet\\Control\\CI\\Policy",
                                         "VerifiedAndReputablePolicyState");
    rts_probe_note(probe, "msvc-runtime", cxx_runtime(probe->ctx));
    if (policy == BLOCKING || policy == EVALUATING)
        rts_probe_note(probe, "smart-app-control", policy == BLOCKING ? "on" : "evaluating");
}
