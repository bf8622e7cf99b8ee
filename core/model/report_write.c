/* Writes a machine as JSON. Keys are only ever added. */
#include "core/model/package.h"
#include "core/model/report.h"
#include "core/model/report_code.h"
#include "core/model/report_fields.h"

const rts_report_field rts_report_fields[] = {
    {"other_gpu", RTS_FIELD_TRISTATE, offsetof(rts_machine, other_gpu)},
    {"wsl", RTS_FIELD_TRISTATE, offsetof(rts_machine, wsl)},
    {"wsl_device", RTS_FIELD_TRISTATE, offsetof(rts_machine, wsl_device)},
    {"wsl_library", RTS_FIELD_TRISTATE, offsetof(rts_machine, wsl_library)},
    {"wsl_native_runtime", RTS_FIELD_TRISTATE, offsetof(rts_machine, wsl_native_runtime)},
    {"variables_complete", RTS_FIELD_TRISTATE, offsetof(rts_machine, variables_complete)},
    {"torch_has_hip", RTS_FIELD_TRISTATE, offsetof(rts_machine, torch_has_hip)},
    {"torch_has_cuda", RTS_FIELD_TRISTATE, offsetof(rts_machine, torch_has_cuda)},
    {"probe_trouble", RTS_FIELD_TEXT, offsetof(rts_machine, probe_trouble)},
    {"unsupported", RTS_FIELD_TEXT, offsetof(rts_machine, unsupported)},
    {"kernel", RTS_FIELD_TEXT, offsetof(rts_machine, kernel)},
    {"device_trouble", RTS_FIELD_TEXT, offsetof(rts_machine, device_trouble)},
    {"torch_evidence", RTS_FIELD_TEXT, offsetof(rts_machine, torch_evidence)},
    {"guarded_torch", RTS_FIELD_TEXT, offsetof(rts_machine, guarded_torch)},
    {"variables", RTS_FIELD_FACTS, offsetof(rts_machine, variables)},
    {"host", RTS_FIELD_FACTS, offsetof(rts_machine, host)},
    {"system_rocm", RTS_FIELD_FACTS, offsetof(rts_machine, system_rocm)},
    {"errors", RTS_FIELD_FACTS, offsetof(rts_machine, errors)},
    {"assumed", RTS_FIELD_FACTS, offsetof(rts_machine, assumed)},
    {"disputed", RTS_FIELD_FACTS, offsetof(rts_machine, disputed)},
    {0},
};

const rts_report_symptom_field rts_report_symptom_fields[] = {
    {"compiled-for", offsetof(rts_machine, compiled_for)},   {"index", offsetof(rts_machine, index)},
    {"index-family", offsetof(rts_machine, index_family)},   {"loaded-family", offsetof(rts_machine, loaded_family)},
    {"overridden-to", offsetof(rts_machine, overridden_to)}, {0},
};

static void put_tristate(rts_json_writer *w, const char *key, rts_tristate value)
{
    if (value == RTS_UNKNOWN)
        rts_json_put_str(w, key, NULL);
    else
        rts_json_put_bool(w, key, value == RTS_YES);
}

static void put_facts(rts_json_writer *w, const char *key, const rts_facts *facts)
{
    rts_json_open(w, key, '{');
    for (size_t i = 0; i < facts->n; i++)
        rts_json_put_str(w, facts->at[i].name, facts->at[i].value);
    rts_json_close(w, '}');
}

static void put_gpu(rts_json_writer *w, const rts_gpu *gpu)
{
    rts_ctx *ctx = w->out.ctx;
    bool amd = gpu->vendor == RTS_VENDOR_AMD;
    rts_json_open(w, NULL, '{');
    rts_json_put_str(w, "name", gpu->name);
    if (amd) {
        rts_json_put_str(w, "gfx", gpu->gfx);
        rts_json_put_str(w, "family", gpu->family);
    } else {
        rts_json_put_str(w, "vendor", rts_vendor_name(gpu->vendor));
        rts_json_put_str(w, "compute_capability", rts_capability_text(ctx, gpu->capability));
    }
    rts_json_put_str(w, "kind", gpu->kind);
    rts_json_put_str(w, "pci_id", rts_gpu_pci_id(ctx, gpu));
    rts_json_put_str(w, "address", gpu->address);
    rts_json_put_str(w, "source", gpu->source);
    rts_json_put_bool(w, "selected", gpu->selected);
    rts_json_put_str(w, "passed_over", gpu->passed_over);
    rts_json_put_str(w, "state", rts_gpu_state_name(gpu->state));
    rts_json_put_str(w, "driver", gpu->driver);
    rts_json_put_str(w, "driver_version", gpu->driver_version);
    if (amd) {
        rts_json_put_str(w, "also_gfx", gpu->also_gfx);
        rts_json_put_int(w, "revision", gpu->revision);
        rts_json_put_int(w, "memory", gpu->memory);
        rts_json_put_int(w, "index", gpu->index);
        rts_json_put_int(w, "partitions", gpu->partitions);
        rts_json_put_int(w, "node", gpu->node);
        rts_json_put_int(w, "memory_limit", gpu->memory_limit);
        rts_json_put_int(w, "system_memory", gpu->system_memory);
        put_tristate(w, "cwsr_fix", gpu->has_cwsr_fix);
    }
    put_facts(w, "evidence", &gpu->sources);
    rts_json_close(w, '}');
}

void rts_gpus_write(rts_json_writer *w, const rts_machine *machine)
{
    rts_json_open(w, "gpus", '[');
    for (size_t i = 0; machine && i < machine->gpus.n; i++)
        put_gpu(w, machine->gpus.at[i]);
    rts_json_close(w, ']');
    rts_json_open(w, "other_gpus", '[');
    for (size_t i = 0; machine && i < machine->other_gpus.n; i++)
        put_gpu(w, machine->other_gpus.at[i]);
    rts_json_close(w, ']');
}

/* Of a package's metadata only the ROCm-specific requirements matter, and others may be private. */
static void put_contents(rts_json_writer *w, const rts_contents *contents)
{
    rts_ctx *ctx = w->out.ctx;
    if (contents->listed)
        rts_json_put_strings(w, "kernels", &contents->kernels);
    if (!contents->metadata)
        return;
    rts_json_open(w, "requires", '[');
    for (size_t i = 0; i < contents->metadata->requires.n; i++) {
        const rts_requirement *each = contents->metadata->requires.at[i];
        const char *text = rts_requirement_text(ctx, each);
        if (rts_is_build_package(ctx, each->name))
            rts_json_put_str(w, NULL, each->marker ? rts_fmt(ctx, "%s; %s", text, each->marker) : text);
    }
    rts_json_close(w, ']');
}

static void put_packages(rts_json_writer *w, const rts_machine *machine)
{
    rts_json_put_bool(w, "packages_complete", machine->packages_complete);
    rts_json_put_strings(w, "packages_shown", &machine->shown);
    rts_json_open(w, "packages", '[');
    for (size_t i = 0; i < machine->packages.n; i++) {
        const rts_installed_package *package = machine->packages.at[i];
        if (!rts_is_gpu_package(w->out.ctx, package->wheel->name))
            continue;
        rts_json_open(w, NULL, '{');
        rts_json_put_str(w, "name", package->wheel->name);
        rts_json_put_str(w, "version", package->wheel->version->text);
        rts_json_put_str(w, "rocm", package->wheel->rocm ? package->wheel->rocm->text : NULL);
        rts_json_put_str(w, "lost", package->lost);
        rts_json_put_int(w, "lost_count", (int64_t)package->lost_count);
        rts_json_put_str(w, "duplicate", package->duplicate);
        rts_json_put_bool(w, "label_unknown", package->label_unknown);
        rts_json_put_bool(w, "mentioned", package->strength == RTS_MENTION);
        rts_json_put_str(w, "built_for", package->built_for);
        rts_json_put_bool(w, "links_cuda", package->links_cuda);
        rts_json_put_bool(w, "from_default_index", package->from_default_index);
        if (package->wheel->contents)
            put_contents(w, package->wheel->contents);
        rts_json_close(w, '}');
    }
    rts_json_close(w, ']');
}

static void put_field(rts_json_writer *w, const rts_report_field *field, const void *value)
{
    if (field->type == RTS_FIELD_TRISTATE)
        put_tristate(w, field->key, *(const rts_tristate *)value);
    else if (field->type == RTS_FIELD_TEXT)
        rts_json_put_str(w, field->key, *(const char *const *)value);
    else
        put_facts(w, field->key, value);
}

static void put_symptoms(rts_json_writer *w, const rts_machine *machine)
{
    rts_ctx *ctx = w->out.ctx;
    rts_facts all = {0};
    for (size_t i = 0; i < machine->symptoms.n; i++)
        RTS_PUSH(ctx, all, machine->symptoms.at[i]);
    for (const rts_report_symptom_field *field = rts_report_symptom_fields; field->key; field++) {
        const rts_fact *fact = (const void *)((const char *)machine + field->offset);
        if (fact->value)
            rts_facts_set(ctx, &all, field->key, fact->value, NULL);
    }
    put_facts(w, "symptoms", &all);
}

static void put_machine(rts_json_writer *w, const rts_machine *machine)
{
    rts_ctx *ctx = w->out.ctx;
    const rts_python *python = &machine->python;
    const char *patch = python->micro < 0 ? "" : rts_fmt(ctx, ".%d", python->micro);
    rts_json_put_str(w, "platform", rts_os_name(python->os));
    rts_json_put_str(w, "python",
                     !python->major ? NULL
                                    : rts_fmt(ctx, "%d.%d%s%s", python->major, python->minor, patch,
                                              python->free_threaded ? "t" : ""));
    rts_json_put_int(w, "glibc_minor", python->glibc_minor ? python->glibc_minor : -1);
    rts_json_put_bool(w, "gpus_complete", machine->gpus_complete);
    rts_json_put_bool(w, "gpus_named", machine->gpus_named);
    rts_gpus_write(w, machine);
    for (const rts_report_field *field = rts_report_fields; field->key; field++)
        put_field(w, field, (const char *)machine + field->offset);
    put_symptoms(w, machine);
    put_packages(w, machine);
    rts_report_put_code(w, machine);
}

const char *rts_report_write(rts_ctx *ctx, const rts_machine *machine, const char *program_version)
{
    rts_json_writer writer = {.out.ctx = ctx}, *w = &writer;
    rts_json_open(w, NULL, '{');
    rts_json_put_int(w, RTS_REPORT_KEY, RTS_REPORT_VERSION);
    rts_json_put_str(w, "program_version", program_version);
    put_machine(w, machine);
    if (machine->without_mentions) {
        rts_json_open(w, "without_mentions", '{');
        put_machine(w, machine->without_mentions);
        rts_json_close(w, '}');
    }
    rts_json_close(w, '}');
    return rts_buf_text(&w->out);
}
