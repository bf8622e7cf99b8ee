/* The installed packages, read from their .dist-info folders. Nothing is imported. */
#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/base/url.h"
#include "core/model/library.h"
#include "core/model/package.h"
#include "core/os/os.h"
#include "detector/python/python.h"
#include "detector/python/record.h"

static const char *read_text(rts_ctx *ctx, const char *folder, const char *name, size_t limit)
{
    rts_str bytes;
    return rts_read_file(ctx, rts_path(ctx, folder, name), limit, &bytes) ? NULL : bytes.at;
}

const rts_metadata *rts_package_metadata(rts_ctx *ctx, rts_installed_package *package)
{
    if (!package->wheel->contents && package->folder) {
        rts_contents *contents = RTS_NEW(ctx, rts_contents);
        const char *text = read_text(
            ctx, package->folder, rts_ends(package->folder, ".egg-info") ? "PKG-INFO" : "METADATA", RTS_MAX_METADATA);
        contents->metadata = rts_metadata_parse(ctx, rts_s(text));
        package->wheel->contents = contents;
    }
    return rts_wheel_metadata(package->wheel);
}

/* Without a top module nothing imports, while people delete other GPUs' kernels to save space. */
static int gravity_of_loss(const rts_machine *machine, rts_str path)
{
    bool needed = !rts_str_has(path, "gfx");
    for (size_t i = 0; i < machine->gpus.n; i++)
        needed |= machine->gpus.at[i]->gfx && rts_str_has(path, machine->gpus.at[i]->gfx);
    return rts_is_top_module(path) ? 2 : needed;
}

static void note_lost(rts_ctx *ctx, const rts_machine *machine, rts_installed_package *package, rts_str path)
{
    if (!package->lost || gravity_of_loss(machine, path) > gravity_of_loss(machine, rts_s(package->lost)))
        package->lost = rts_text_quote(ctx, path);
    package->lost_count++;
}

void rts_detect_lost_files_of(rts_ctx *ctx, const rts_machine *machine, rts_installed_package *package)
{
    rts_strings lost = rts_record_lost_files(ctx, package->folder);
    package->lost = NULL;
    package->lost_count = 0;
    /* Under WSL, AMD's guide has users remove the native HSA runtime. */
    for (size_t i = 0; i < lost.n; i++)
        if (machine->wsl != RTS_YES || !strstr(lost.at[i], "libhsa-runtime64"))
            note_lost(ctx, machine, package, rts_s(lost.at[i]));
}

static bool has_gpu_code(rts_role role) { return role && role < RTS_ROLE_CUDA; }

void rts_detect_lost_files(rts_ctx *ctx, rts_machine *machine)
{
    for (size_t i = 0; i < machine->packages.n; i++)
        if (has_gpu_code(rts_package_role(ctx, machine->packages.at[i]->wheel->name)))
            rts_detect_lost_files_of(ctx, machine, machine->packages.at[i]);
}

static bool is_on_disk(rts_ctx *ctx, const char *site, rts_str path)
{
    return rts_exists(ctx, rts_fmt(ctx, "%s/%.*s", site, RTS_SHOW(path)));
}

/* Only the kernel files and top modules are looked for on the disk: torch has over ten thousand others. */
static void read_files(rts_ctx *ctx, rts_machine *machine, rts_installed_package *package, const char *site)
{
    const char *text = rts_record_read(ctx, package->folder);
    rts_contents *contents = RTS_NEW(ctx, rts_contents);
    rts_package_metadata(ctx, package);
    *contents = (rts_contents){.metadata = package->wheel->contents->metadata, .listed = text != NULL};
    package->wheel->contents = contents;
    for (rts_str record = rts_s(text), path; rts_record_next(&record, &path);) {
        rts_str file = rts_str_last(path, "/");
        size_t before = contents->kernels.n;
        rts_contents_add_path(ctx, contents, path);
        bool kernels = contents->kernels.n > before || rts_str_has(file, ".kpack");
        if ((kernels || rts_is_top_module(path)) && !is_on_disk(ctx, site, path)) {
            note_lost(ctx, machine, package, path);
            contents->kernels.n = before;
        }
        package->links_cuda |= rts_str_eat(&file, "libcudart") || rts_str_eat(&file, "cudart64");
        if (machine->wsl == RTS_YES && rts_str_is(path, "torch/lib/libhsa-runtime64.so"))
            machine->wsl_native_runtime = rts_tristate_of(is_on_disk(ctx, site, path));
        if (machine->wsl == RTS_YES && rts_str_eat(&file, "librocdxg.so"))
            machine->wsl_library = RTS_YES;
    }
}

static void read_tags(rts_ctx *ctx, const rts_python *python, rts_installed_package *package)
{
    rts_str rest = rts_s(read_text(ctx, package->folder, "WHEEL", RTS_MAX_METADATA)), other = rts_s("");
    for (rts_str line; rts_str_line(&rest, &line);) {
        if (!rts_str_eat(&line, "Tag: "))
            continue;
        other = rts_str_trim(line);
        if (rts_tags_check(python, other) != RTS_TAGS_OTHER_PYTHON)
            return;
    }
    package->built_for = other.n ? rts_text_quote(ctx, other) : NULL;
}

const char *rts_package_origin(rts_ctx *ctx, const rts_installed_package *package)
{
    rts_json_outcome outcome;
    const char *text = read_text(ctx, package->folder, "direct_url.json", RTS_MAX_METADATA);
    const rts_json *origin = text ? rts_json_parse(ctx, rts_s(text), &outcome) : NULL;
    const rts_json *repository = rts_json_get(origin, "vcs_info");
    const char *url = rts_json_str(origin, "url"), *revision = rts_json_str(repository, "requested_revision");
    url = url ? rts_url_without_login(ctx, url, NULL) : NULL;
    if (!url || !rts_json_str(repository, "vcs"))
        return url;
    return rts_fmt(ctx, "%s+%s%s%s", rts_json_str(repository, "vcs"), url, revision ? "@" : "",
                   revision ? revision : "");
}

static void read_origin(rts_ctx *ctx, rts_installed_package *package)
{
    const char *url = rts_package_origin(ctx, package);
    if (!url)
        return;
    package->wheel->url = rts_url_tidy(ctx, url);
    if (!package->wheel->rocm && package->wheel->version->local)
        package->wheel->rocm = rts_rocm_of_url(ctx, url);
}

static void read_torch_build(rts_ctx *ctx, rts_machine *machine, const char *site)
{
    const char *text = read_text(ctx, site, "torch/version.py", RTS_MAX_METADATA);
    rts_str cuda, hip, hip_line = rts_version_file_line(text, "hip", &hip);
    if (rts_version_file_line(text, "cuda", &cuda).n)
        machine->torch_has_cuda = rts_tristate_of(cuda.n);
    if (hip_line.n) {
        machine->torch_has_hip = rts_tristate_of(hip.n);
        machine->torch_evidence = rts_fmt(ctx, "torch/version.py: %s", rts_text_quote(ctx, hip_line));
    }
}

static rts_installed_package *package_of(rts_ctx *ctx, const char *site, const char *entry)
{
    rts_str stem = rts_s(entry);
    /* pip renames what it is removing to "~orch-...", and leaves that behind if it is killed. */
    if (!rts_is_alnum(*entry) ||
        (!rts_str_drop_suffix(&stem, ".dist-info") && !rts_str_drop_suffix(&stem, ".egg-info")))
        return NULL;
    rts_str name = rts_str_cut(&stem, '-');
    rts_installed_package *package = RTS_NEW(ctx, rts_installed_package);
    package->folder = rts_path(ctx, site, entry);
    package->wheel = rts_wheel_new(ctx, rts_name_normalise(ctx, name), rts_version_parse(ctx, rts_str_cut(&stem, '-')));
    const rts_metadata *metadata = !package->wheel->version || rts_package_role(ctx, package->wheel->name)
                                       ? rts_package_metadata(ctx, package)
                                       : NULL;
    if (metadata) {
        const rts_contents *contents = package->wheel->contents;
        package->wheel = rts_wheel_new(ctx, metadata->name, metadata->version);
        package->wheel->contents = contents;
    }
    return package->wheel->version ? package : NULL;
}

static bool has_kernels_without_parent(rts_ctx *ctx, const rts_machine *machine)
{
    for (size_t i = 0; i < machine->packages.n; i++) {
        const rts_package_info *parent = rts_device_wheel_parent(ctx, machine->packages.at[i]->wheel->name, NULL);
        if (parent && !rts_machine_package(machine, parent->name))
            return true;
    }
    return false;
}

void rts_detect_packages(rts_ctx *ctx, rts_machine *machine)
{
    rts_map seen = {0};
    machine->packages.n = 0;
    machine->packages_complete = true;
    machine->torch_has_hip = machine->torch_has_cuda = machine->wsl_native_runtime = RTS_UNKNOWN;
    machine->torch_evidence = NULL;
    for (size_t i = 0; i < machine->interpreter->site.n; i++) {
        const char *site = machine->interpreter->site.at[i];
        rts_strings entries;
        rts_os_list(ctx, site, &entries);
        for (size_t j = 0; j < entries.n; j++) {
            rts_installed_package *package = package_of(ctx, site, entries.at[j]);
            /* The first on the path is the one that is imported. */
            rts_installed_package *first = package ? rts_map_get(&seen, rts_s(package->wheel->name)) : NULL;
            if (first && rts_eq(rts_path_parent(ctx, first->folder), site) && rts_ends(first->folder, ".dist-info") &&
                rts_ends(package->folder, ".dist-info"))
                first->duplicate = package->wheel->version->text;
            if (!package || first)
                continue;
            rts_role role = rts_package_role(ctx, package->wheel->name);
            rts_map_put(ctx, &seen, rts_s(package->wheel->name), package);
            RTS_PUSH(ctx, machine->packages, package);
            if (has_gpu_code(role)) {
                read_files(ctx, machine, package, site);
                read_origin(ctx, package);
                read_tags(ctx, &machine->python, package);
            }
            if (rts_eq(package->wheel->name, rts_default_root(ctx)))
                read_torch_build(ctx, machine, site);
        }
    }
    /* Only then does the doctor ask whether an application needs the package that is gone. */
    if (has_kernels_without_parent(ctx, machine))
        for (size_t i = 0; i < machine->packages.n; i++)
            rts_package_metadata(ctx, machine->packages.at[i]);
}
