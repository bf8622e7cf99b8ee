/* Reads the native libraries of installed packages, for installs and the doctor. */
#include "api/commands/installed_code.h"
#include "core/base/ctx.h"
#include "detector/libraries/libraries.h"
#include "resolver/rules/installed_set.h"
#include "resolver/rules/libraries.h"
#include "resolver/rules/treatment.h"

/* The catalog outranks the bytes, which cannot show which library is loaded or whether a failure is caught. It speaks
 * for the parts of a vendor's build, for what it calls ordinary, and for the versions that it has a record of. */
static bool is_known_to_catalog(rts_ctx *ctx, const rts_wheel *wheel, const rts_build *build)
{
    const rts_package_info *info = rts_package_named(ctx, wheel->name);
    if (rts_is_build_package(ctx, wheel->name) || info->match == RTS_MATCH_REQUIRED || info->role == RTS_ROLE_ORDINARY)
        return true;
    if (info->match)
        RTS_EACH_RECORD (record, ctx, RTS_COMPATIBILITY)
            if (rts_eq(rts_json_str(record, "package"), wheel->name) &&
                rts_specifier_text_allows(ctx, rts_json_str(record, "versions"), wheel->version) &&
                (info->match != RTS_MATCH_RUNTIME || rts_record_applies(ctx, record, build, NULL)))
                return true;
    return false;
}

/* The catalog also says what becomes of well-known packages for CUDA, unless this is someone's build for ROCm. */
static bool has_own_finding(rts_ctx *ctx, const rts_machine *machine, const rts_native_package *package)
{
    for (size_t i = 0; i < package->libraries.n; i++)
        if (package->libraries.at[i]->has_amd_code)
            return false;
    rts_strings targets = rts_machine_targets(ctx, machine);
    return rts_treatment_of(ctx, &(rts_requirement){.name = package->name}, RTS_BACKEND_ROCM, machine->python.os,
                            &targets)
        .finding;
}

/* With NULL for `names`, of every package. */
static rts_native_packages load_packages(rts_finder *finder, const rts_machine *machine, const rts_strings *names)
{
    rts_ctx *ctx = finder->ctx;
    rts_native_packages packages = {0};
    rts_build build = rts_installed_build(ctx, machine);
    for (size_t i = 0; i < machine->packages.n; i++) {
        const rts_installed_package *each = machine->packages.at[i];
        if (!each->folder || (names && !rts_strings_has(names, each->wheel->name)) ||
            is_known_to_catalog(ctx, each->wheel, &build))
            continue;
        rts_native_package *package = rts_find_installed(finder, each, NULL);
        rts_load_package(finder, package, true);
        if (package->libraries.n)
            RTS_PUSH(ctx, packages, package);
    }
    return packages;
}

static rts_native_package *load_torch(rts_finder *finder, const rts_machine *machine, const rts_native_packages *users)
{
    const rts_installed_package *installed = rts_machine_package(machine, rts_default_root(finder->ctx));
    rts_native_package *torch = installed && installed->folder ? rts_find_installed(finder, installed, NULL) : NULL;
    if (torch)
        rts_load_torch(finder, torch, users);
    return torch;
}

static rts_code_summaries summarise(rts_ctx *ctx, const rts_machine *machine, const rts_native_packages *packages,
                                    const rts_native_package *torch)
{
    rts_code_summaries summaries = {0};
    rts_runtime runtime = rts_runtime_of(ctx, torch, rts_machine_targets(ctx, machine).n, rts_has_nvidia_gpu(machine));
    for (size_t i = 0; i < packages->n && !rts_cancelled(ctx); i++) {
        const rts_code_summary *summary = rts_summarise_code(ctx, packages->at[i], &runtime);
        if ((summary->obstacle || summary->unread_file || summary->code_file) &&
            !has_own_finding(ctx, machine, packages->at[i]))
            RTS_PUSH(ctx, summaries, summary);
    }
    return summaries;
}

void rts_warn_of_added_code(rts_ctx *ctx, const rts_machine *machine, const rts_strings *names)
{
    rts_finder *finder = rts_finder_new(ctx);
    rts_native_packages packages = load_packages(finder, machine, names);
    if (!packages.n)
        return;
    rts_strings targets = rts_machine_targets(ctx, machine);
    rts_code_summaries summaries = summarise(ctx, machine, &packages, load_torch(finder, machine, &packages));
    for (size_t i = 0; i < summaries.n; i++) {
        rts_findings findings = rts_code_findings(ctx, summaries.at[i], &targets, RTS_WARNING);
        for (size_t j = 0; j < findings.n; j++)
            rts_findings_append(ctx, &ctx->findings, findings.at[j]);
    }
}

rts_code_kind rts_installed_code_kind(rts_ctx *ctx, const rts_installed_package *package)
{
    rts_finder *finder = rts_finder_new(ctx);
    bool is_editable, is_unsure = false;
    rts_native_package *found = rts_find_installed(finder, package, &is_editable);
    rts_load_package(finder, found, false);
    for (size_t i = 0; i < found->libraries.n; i++) {
        const rts_library *library = found->libraries.at[i];
        if (library->has_amd_code)
            return RTS_CODE_AMD;
        is_unsure |= !library->is_parsed && !library->is_foreign;
    }
    if (!found->libraries.n)
        return is_editable ? RTS_CODE_UNKNOWN : RTS_CODE_NO_LIBRARY;
    return is_unsure ? RTS_CODE_UNKNOWN : RTS_CODE_NOT_AMD;
}

rts_code_summaries rts_summarise_environment(rts_ctx *ctx, const rts_machine *machine, rts_strings *torch_targets)
{
    *torch_targets = (rts_strings){0};
#ifdef RTS_WEB
    /* The page has no environment, so it need not carry the reader and its decoders. */
    return (rts_code_summaries){0};
#endif
    rts_finder *finder = rts_finder_new(ctx);
    rts_native_packages packages = load_packages(finder, machine, NULL);
    const rts_native_package *torch = load_torch(finder, machine, &packages);
    bool is_whole_list = true;
    for (size_t i = 0; torch && i < torch->libraries.n; i++) {
        const rts_library *library = torch->libraries.at[i];
        is_whole_list &= !library->unknown && !library->kpacks.n;
        for (size_t j = 0; j < library->gfx.n; j++) {
            rts_str target = rts_s(library->gfx.at[j]);
            rts_strings_add(ctx, torch_targets, rts_dup(ctx, rts_str_cut(&target, ':')));
        }
    }
    torch_targets->n = is_whole_list ? torch_targets->n : 0;
    return summarise(ctx, machine, &packages, torch);
}
