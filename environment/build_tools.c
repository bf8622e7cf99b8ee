/* Finds the system's compiler, and unpacks the SDK's. */
#include "environment/build_tools.h"
#include "core/os/os.h"
#include "core/os/process.h"
#include "resolver/net/cache.h"

static const char *first_line(rts_ctx *ctx, const char *output)
{
    rts_str rest = rts_str_trim(rts_s(output)), line;
    return rts_str_line(&rest, &line) && line.n ? rts_dup(ctx, line) : NULL;
}

const char *rts_find_vcvars(rts_ctx *ctx)
{
    const char *programs = RTS_ON_WINDOWS && !rts_which(ctx, "cl") ? rts_env(ctx, "ProgramFiles(x86)") : NULL;
    rts_process child = {.time_limit = 60000};
    if (!programs)
        return NULL;
    RTS_PUSH(ctx, child.arguments, rts_path(ctx, programs, "Microsoft Visual Studio\\Installer\\vswhere.exe"));
    rts_process_add_words(ctx, &child,
                          "-latest -utf8 -products * -requires Microsoft.VisualStudio.Component.VC.Tools.x86.x64 "
                          "-property installationPath");
    const char *folder = rts_run(ctx, &child) || !rts_succeeded(&child) ? NULL : first_line(ctx, child.output);
    return folder ? rts_path(ctx, folder, "VC\\Auxiliary\\Build\\vcvars64.bat") : NULL;
}

/* Debian and Fedora pack them apart from Python. */
static bool has_python_headers(rts_ctx *ctx, const rts_interpreter *python)
{
    rts_process child = {.time_limit = 60000};
    RTS_PUSH(ctx, child.arguments, python->executable);
    rts_process_add_words(ctx, &child, "-I -c");
    RTS_PUSH(ctx, child.arguments,
             "import os, sysconfig; print(os.path.exists(os.path.join(sysconfig.get_path('include'), 'Python.h')))");
    return rts_run(ctx, &child) || !rts_starts(child.output, "False");
}

static bool has_system_rocm(rts_ctx *ctx)
{
    return rts_env(ctx, "ROCM_HOME") || rts_env(ctx, "ROCM_PATH") || rts_env(ctx, "HIP_PATH") ||
           rts_which(ctx, "hipcc") || rts_exists(ctx, "/opt/rocm/bin/hipcc");
}

bool rts_check_build_tools(rts_ctx *ctx, const rts_machine *machine, const rts_source_package *source, bool has_sdk)
{
    const char *lacks = NULL, *hint = NULL;
    if (!rts_source_compiles(source) && (source->record || !source->has_cpp_code))
        return true;
    if (RTS_ON_WINDOWS && !rts_which(ctx, "cl") && !rts_find_vcvars(ctx)) {
        lacks = "Microsoft's C++ build tools";
        hint = "winget install Microsoft.VisualStudio.2022.BuildTools --override \"--passive --wait "
               "--add Microsoft.VisualStudio.Workload.VCTools --includeRecommended\"";
    } else if (!RTS_ON_WINDOWS && !rts_env(ctx, "CXX") && !rts_which(ctx, "c++") && !rts_which(ctx, "g++")) {
        lacks = "a C++ compiler";
        hint = rts_which(ctx, "dnf")      ? "sudo dnf install gcc-c++ python3-devel"
               : rts_which(ctx, "pacman") ? "sudo pacman -S base-devel"
               : rts_which(ctx, "zypper") ? "sudo zypper install gcc-c++ python3-devel"
                                          : "sudo apt install build-essential python3-dev";
    } else if (source->uses_root && !has_python_headers(ctx, machine->interpreter)) {
        lacks = "Python's headers";
        hint = RTS_ON_WINDOWS ? "copy the folders `include` and `libs` from a full Python of the same version"
               : rts_which(ctx, "apt")
                   ? rts_fmt(ctx, "sudo apt install python%d.%d-dev", machine->python.major, machine->python.minor)
                   : "install your system's python3-devel";
    } else if (!has_sdk && rts_source_compiles(source) && !has_system_rocm(ctx)) {
        lacks = "ROCm's compiler, which the installed torch does not bring";
        hint = "`rocm-torch-select install --upgrade` moves to a set that has it; or install that torch's ROCm release";
    }
    return !lacks || rts_fail(ctx, RTS_EXIT_INSTALL, "missing-build-tools", hint, "%s must be compiled, which needs %s",
                              rts_source_title(ctx, source), lacks);
}

/* `rocm-sdk` deletes an archive, and writes into the RECORDs of the SDK's wheels. So those packages are saved, and each
 * RECORD is parted from the saved link to it. */
static bool save_sdk(rts_environment *environment, rts_transaction *transaction)
{
    rts_ctx *ctx = environment->ctx;
    rts_strings names = {0};
    for (size_t i = 0; i < environment->machine->packages.n; i++) {
        const char *name = environment->machine->packages.at[i]->wheel->name;
        if (rts_package_role(ctx, name) == RTS_ROLE_SDK && !rts_package_named(ctx, name)->part)
            RTS_PUSH(ctx, names, name);
    }
    if (!rts_transaction_save(transaction, &names, &(rts_strings){0}))
        return false;
    for (size_t i = 0; i < names.n; i++) {
        const char *record = rts_path(ctx, rts_machine_package(environment->machine, names.at[i])->folder, "RECORD");
        int error = rts_exists(ctx, record) ? rts_copy_file(ctx, record, record) : 0;
        if (error)
            return rts_fail(ctx, RTS_EXIT_INSTALL, "write-failed", "free some space", "cannot write %s: %s", record,
                            rts_os_error(ctx, error));
    }
    return true;
}

/* hipcc hands its paths to a shell unquoted, so it gets a link from our cache. */
static const char *without_spaces(rts_ctx *ctx, const char *folder)
{
    const char *cache = strchr(folder, ' ') && rts_is_folder(ctx, folder) ? rts_cache_folder(ctx) : NULL;
    if (!cache || rts_make_folders(ctx, cache, true))
        return folder;
    const char *link =
        rts_path(ctx, cache,
                 rts_fmt(ctx, "%s-%llx", rts_path_name(ctx, folder), (unsigned long long)rts_str_hash(rts_s(folder))));
    rts_os_make_link(ctx, folder, link);
    return rts_eq(rts_os_read_link(ctx, link), folder) ? link : folder;
}

bool rts_unpack_sdk(rts_environment *environment, rts_transaction *transaction, const char **folder)
{
    rts_ctx *ctx = environment->ctx;
    rts_process child = {.output_mode = RTS_CAPTURE_BOTH, .tick = rts_transaction_tick, .tick_data = transaction};
    if (!save_sdk(environment, transaction))
        return false;
    RTS_PUSH(ctx, child.arguments, environment->machine->interpreter->executable);
    rts_process_add_words(ctx, &child, "-X utf8 -m rocm_sdk path --root");
    int error = rts_run(ctx, &child);
    const char *said = error ? rts_os_error(ctx, error)
                             : rts_dup(ctx, rts_str_trim(rts_str_last(rts_str_trim(rts_s(child.output)), "\n")));
    *folder = RTS_ON_WINDOWS ? rts_replace(ctx, said, "\\", "/") : without_spaces(ctx, said);
    return !rts_cancelled(ctx) &&
           ((!error && rts_succeeded(&child) && rts_is_folder(ctx, said)) ||
            rts_fail(ctx, RTS_EXIT_INSTALL, "installer-failed", "it needs about 3 GB of free space",
                     "`rocm-sdk path --root` could not unpack ROCm's compiler: %s", said));
}
