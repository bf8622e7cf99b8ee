/* A libFuzzer target for each parser; RTS_FUZZ names the one to run. Beyond the sanitizers, each asserts
 * what later code relies on. */
#include "api/commands/commands.h"
#include "core/base/url.h"
#include "core/model/report.h"
#include "detector/hardware/probe.h"
#include "detector/libraries/libraries.h"
#include "detector/paste/paste.h"
#include "plugins/formats/formats.h"
#include "plugins/pip/requirements_file.h"
#include "resolver/index/sdist.h"
#include "resolver/index/zip.h"
#include "resolver/rules/libraries.h"
#include "resolver/select/search.h"

#include <stdlib.h>

#define MUST(condition) ((condition) ? (void)0 : abort())

static const rts_python python = {RTS_OS_LINUX, 3, 12, 4, false, 36};
static const char *folder;

static bool is_plain(const char *text) { return !strpbrk(text, " \t\r\n\x1b\"'`$\\;"); }

static void versions(rts_ctx *ctx, rts_str input)
{
    const rts_version *v = rts_version_parse(ctx, rts_str_cut(&input, '\n'));
    rts_specifier spec = {0};
    if (!v)
        return;
    const rts_version *again = rts_version_parse(ctx, rts_s(v->text));
    MUST(strlen(v->text) > 255 || (again && !rts_version_compare(v, again) && rts_eq(v->text, again->text)));
    rts_label_rocm(ctx, v);
    if (rts_specifier_parse_typed(ctx, rts_dup(ctx, input), &spec))
        rts_specifier_allows(&spec, v);
}

static void requirements(rts_ctx *ctx, rts_str input)
{
    const rts_requirement *requirement = rts_requirement_parse(ctx, input);
    if (requirement) {
        MUST(is_plain(requirement->name));
        rts_requirement_applies(ctx, requirement, &python, &requirement->extras);
    }
}

static void wheel_names(rts_ctx *ctx, rts_str input)
{
    const rts_wheel *wheel = rts_wheel_from_filename(ctx, rts_url_filename(ctx, input));
    if (wheel) {
        MUST(is_plain(wheel->filename) && !strchr(wheel->filename, '/') && rts_is_alnum(*wheel->filename));
        rts_tags_preference(&python, wheel->tags);
    }
}

static void pages(rts_ctx *ctx, rts_str input)
{
    rts_net net = {.ctx = ctx};
    rts_page page = {.net = &net, .state = RTS_READY};
    rts_strings pythons = {0};
    if (rts_page_summarise(&net, input, "https://host.invalid/simple/torch/", input.n % 2 ? "torch" : NULL,
                           &page.summary))
        return;
    const rts_wheels *files = rts_files_all(rts_page_files(&page, "torch", &python));
    rts_page_pythons(&page, RTS_OS_LINUX, &pythons);
    rts_page_folders(&page);
    for (size_t i = 0; i < files->n; i++) {
        const char *url = rts_wheel_url(&net, files->at[i]);
        MUST(!url || (rts_starts(url, "https://") && is_plain(url)));
    }
}

static void zips(rts_ctx *ctx, rts_str input)
{
    rts_zip_directory place;
    rts_zip_entry entry;
    rts_contents contents = {0};
    rts_str text;
    if (!rts_zip_find_directory(input, 0, &place))
        return;
    MUST(place.offset + place.size <= input.n);
    rts_str directory = {input.at + place.offset, (size_t)place.size};
    if (rts_zip_find_metadata(rts_str_skip(directory, input.n % 2), &entry))
        rts_zip_extract(ctx, &entry, rts_str_skip(input, (size_t)entry.offset), &text);
    while (rts_zip_next(&directory, &entry))
        rts_contents_add_path(ctx, &contents, entry.name);
}

/* The input is the tar, in a stored gzip block, so that the fuzzer reaches its headers; then the input itself. */
static void sdists(rts_ctx *ctx, rts_str input)
{
    rts_str tar = rts_str_head(input, 0xffff), text;
    const char header[] = {0x1f,         (char)0x8b,         8, 0, 0, 0, 0, 0, 0, 3, 1, (char)tar.n, (char)(tar.n >> 8),
                           (char)~tar.n, (char)(~tar.n >> 8)};
    rts_buf packed = {.ctx = ctx};
    rts_put_str(&packed, (rts_str){header, sizeof header});
    rts_put_str(&packed, tar);
    if (!rts_sdist_metadata(ctx, rts_buf_str(&packed), &text))
        MUST(text.n <= tar.n);
    rts_sdist_metadata(ctx, input, &text);
}

static void metadata(rts_ctx *ctx, rts_str input)
{
    const rts_metadata *parsed = rts_metadata_parse(ctx, input);
    if (!parsed || strlen(parsed->version->text) > 255)
        return;
    /* The cache keeps it in this form. */
    const rts_metadata *again = rts_metadata_parse(ctx, rts_s(rts_metadata_text(ctx, parsed)));
    MUST(again && again->requires.n == parsed->requires.n);
}

static void manifests(rts_ctx *ctx, rts_str input)
{
    const rts_manifest *manifest = rts_manifest_parse(ctx, rts_text_decode(ctx, input), "input");
    MUST(!manifest == (ctx->status == RTS_EXIT_USAGE));
}

static void diagnose(rts_ctx *ctx, rts_machine *machine)
{
    rts_json_outcome outcome;
    rts_buf json = {.ctx = ctx}, text = {.ctx = ctx};
    for (rts_machine *each = machine; each; each = each->without_mentions)
        rts_choose_gpus(ctx, each, false, true);
    rts_result result = {
        .ctx = ctx, .command = RTS_DOCTOR, .machine = machine, .findings = rts_diagnose_machine(ctx, machine).findings};
    rts_render_json(&json, &result);
    rts_render_markdown(&text, &result);
    MUST(rts_json_parse(ctx, rts_buf_str(&json), &outcome) && !strchr(json.at, '\x1b'));
    rts_anonymise(ctx, machine);
    MUST(rts_report_read(ctx, rts_report_write(ctx, machine, "0"), "again"));
}

static void reports(rts_ctx *ctx, rts_str input)
{
    const char *text = rts_text_decode(ctx, input);
    rts_machine *machine = rts_is_report(text) ? rts_report_read(ctx, text, "input") : NULL;
    if (machine)
        diagnose(ctx, machine);
}

static void pastes(rts_ctx *ctx, rts_str input)
{
    rts_machine *machine = rts_read_paste(ctx, rts_text_decode(ctx, input), "input");
    const rts_machine *shown = machine->without_mentions ? machine->without_mentions : machine;
    /* No mention enters the machine that is read without them, or replaces one of its packages. */
    for (size_t i = 0; i < shown->packages.n; i++) {
        const rts_installed_package *each = shown->packages.at[i],
                                    *same = rts_machine_package(machine, each->wheel->name);
        MUST(each->strength != RTS_MENTION && same && same->wheel->version == each->wheel->version);
    }
    for (size_t i = 0; i < shown->gpus.n; i++)
        MUST(shown->gpus.at[i]->strength != RTS_MENTION);
    diagnose(ctx, machine);
}

#define NODE "sys/class/kfd/kfd/topology/nodes/"
#define CARD "sys/bus/pci/devices/0000:03:00.0/"

/* The input holds the files, with a form feed after each. */
static void sysfs(rts_ctx *ctx, rts_str input)
{
    static const char *const files[] = {NODE "1/properties",
                                        NODE "1/mem_banks/0/properties",
                                        NODE "2/properties",
                                        CARD "vendor",
                                        CARD "device",
                                        CARD "class",
                                        CARD "revision",
                                        CARD "uevent",
                                        CARD "ip_discovery/die/0/GC/0/major",
                                        CARD "ip_discovery/die/0/GC/0/minor",
                                        CARD "ip_discovery/die/0/GC/0/revision",
                                        "proc/sys/kernel/osrelease"};
    rts_machine *machine = rts_machine_new(ctx);
    for (size_t i = 0; i < RTS_COUNT(files); i++) {
        const char *path = rts_path(ctx, folder, files[i]);
        rts_str text = rts_str_cut(&input, '\f');
        rts_os_remove(ctx, path);
        MUST(!text.n ||
             (!rts_make_folders(ctx, rts_path_parent(ctx, path), false) && !rts_write_file(ctx, path, text)));
    }
    ctx->options.sysroot = folder;
    MUST(rts_detect_hardware(ctx, machine, &(rts_probe_settings){.sysroot = ctx->options.sysroot}));
    rts_facts_set(ctx, &machine->variables, "ROCR_VISIBLE_DEVICES", rts_text_quote(ctx, input), NULL);
    diagnose(ctx, machine);
}

static void gpu_names(rts_ctx *ctx, rts_str input)
{
    rts_machine *machine = rts_machine_new(ctx);
    RTS_PUSH(ctx, ctx->options.gpus, rts_dup(ctx, input));
    MUST(rts_detect_named_gpus(ctx, machine, &ctx->options.gpus) == !ctx->status);
}

static void requirement_files(rts_ctx *ctx, rts_str input)
{
    rts_application application = {0};
    const char *text = rts_text_decode(ctx, input);
    /* An include must not send the fuzzer to other files. */
    if (!strchr(text, '/') || (!strstr(text, "-r") && !strstr(text, "-c")))
        rts_application_parse(ctx, text, rts_path(ctx, folder, "requirements.txt"), &application);
}

static bool read_input(void *self, uint64_t offset, char *into, size_t n)
{
    const rts_str *input = self;
    MUST(offset <= input->n && n <= input->n - offset);
    memcpy(into, input->at + offset, n);
    return true;
}

static void check_targets(const rts_library *library)
{
    MUST(!library->unknown || !library->gfx.n);
    for (size_t i = 0; i < library->gfx.n; i++)
        MUST(is_plain(library->gfx.at[i]));
}

/* Under the name of one of torch's, so that its exports are read too. */
static void libraries(rts_ctx *ctx, rts_str input)
{
    rts_binary_reader *reader = rts_binary_reader_new(ctx);
    rts_source source = {input.n, read_input, &input};
    rts_library library = {.file = "torch_cpu.dll"};
    rts_read_library(reader, &source, &library, true);
    MUST(library.unknown || library.is_parsed);
    check_targets(&library);
    rts_read_kpack(reader, &source, &(rts_library){0});
}

static void wheel_libraries(rts_ctx *ctx, rts_str input)
{
    const char *path = rts_path(ctx, folder, "input.whl");
    rts_finder *finder = rts_finder_new(ctx);
    rts_native_packages found = {0};
    MUST(!rts_write_file(ctx, path, input));
    if (rts_find_in_path(finder, path, &found))
        return;
    rts_native_package *package = found.at[0];
    rts_load_package(finder, package, true);
    for (size_t i = 0; i < package->libraries.n; i++)
        check_targets(package->libraries.at[i]);
    rts_runtime runtime = rts_runtime_of(ctx, package, true, false);
    rts_strings targets = rts_split(ctx, "gfx1100 gfx1201", " ");
    rts_code_findings(ctx, rts_summarise_code(ctx, package, &runtime), &targets, RTS_ERROR);
}

static const struct {
    const char *name;
    void (*run)(rts_ctx *, rts_str);
} targets[] = {
    {"versions", versions},
    {"requirements", requirements},
    {"wheel-names", wheel_names},
    {"pages", pages},
    {"zips", zips},
    {"sdists", sdists},
    {"metadata", metadata},
    {"manifests", manifests},
    {"reports", reports},
    {"pastes", pastes},
    {"sysfs", sysfs},
    {"gpu-names", gpu_names},
    {"requirement-files", requirement_files},
    {"libraries", libraries},
    {"wheel-libraries", wheel_libraries},
};

/* The decoded tables that outlive an input. Any other is made again, as its memory goes with the input's. */
static void *decoded[RTS_TABLE_COUNT];

static void load_catalog(rts_ctx *ctx, void *unused)
{
    (void)unused;
    rts_names_load(ctx);
    rts_packages(ctx);
    for (rts_table table = 0; table < RTS_TABLE_COUNT; table++)
        decoded[table] = *rts_catalog_decoded(ctx, table);
}

static void run_one(rts_ctx *ctx, void *input)
{
    size_t i = 0;
    while (i < RTS_COUNT(targets) && !rts_eq(targets[i].name, getenv("RTS_FUZZ")))
        i++;
    MUST(i < RTS_COUNT(targets) && folder);
    ctx->options = (rts_options){0};
    ctx->findings = (rts_findings){0};
    ctx->status = RTS_EXIT_OK;
    for (rts_table table = 0; table < RTS_TABLE_COUNT; table++)
        *rts_catalog_decoded(ctx, table) = decoded[table];
    rts_scratch_enter(ctx);
    targets[i].run(ctx, *(rts_str *)input);
    /* Unwinding frees all that this input made, and keeps the catalog for the next. */
    rts_out_of_memory(ctx);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static rts_ctx *ctx;
    if (!ctx) {
        folder = getenv("RTS_FUZZ_FOLDER");
        rts_protect(ctx = rts_open(), load_catalog, NULL);
    }
    rts_protect(ctx, run_one, &(rts_str){(const char *)data, size});
    return 0;
}
