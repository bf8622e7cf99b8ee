/* Reads a report back into a machine, and passes over keys that it does not know. */
#include "core/base/ctx.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/model/catalog.h"
#include "core/model/report.h"
#include "core/model/report_code.h"
#include "core/model/report_fields.h"

bool rts_is_report(const char *text) { return strstr(text, "\"" RTS_REPORT_KEY "\""); }

static const char *text_of(rts_ctx *ctx, const rts_json *object, const char *key)
{
    const char *text = rts_json_str(object, key);
    return text && *text ? rts_text_quote(ctx, rts_s(text)) : NULL;
}

/* One of a fixed set of words, which a person who edits the report may write in any letter case. */
static const char *word_of(rts_ctx *ctx, const rts_json *object, const char *key)
{
    const char *text = text_of(ctx, object, key);
    return text ? rts_dup_lower(ctx, rts_s(text)) : NULL;
}

static rts_tristate tristate_of(const rts_json *object, const char *key)
{
    return rts_json_kind_of(rts_json_get(object, key)) == RTS_JSON_BOOL ? rts_tristate_of(rts_json_true(object, key))
                                                                        : RTS_UNKNOWN;
}

static int small_number(const rts_json *object, const char *key, int fallback)
{
    int64_t value = rts_json_int(object, key, fallback);
    return value > RTS_MAX_GPUS ? fallback : (int)value;
}

static rts_facts read_facts(rts_ctx *ctx, const rts_json *object)
{
    rts_facts facts = {0};
    RTS_JSON_EACH (member, object)
        if (rts_json_text(member) && facts.n < RTS_MAX_MEMBERS)
            rts_facts_set(ctx, &facts, rts_text_quote(ctx, rts_s(rts_json_key(member))),
                          rts_variable_value(ctx, rts_s(rts_json_text(member))), NULL);
    return facts;
}

static void read_field(rts_ctx *ctx, const rts_json *report, const rts_report_field *field, void *value)
{
    if (field->type == RTS_FIELD_TRISTATE)
        *(rts_tristate *)value = tristate_of(report, field->key);
    else if (field->type == RTS_FIELD_TEXT)
        *(const char **)value = text_of(ctx, report, field->key);
    else
        *(rts_facts *)value = read_facts(ctx, rts_json_get(report, field->key));
}

static rts_gpu *read_gpu(rts_ctx *ctx, const rts_json *entry, unsigned vendor)
{
    rts_gpu *gpu = rts_gpu_new(ctx);
    rts_str id = rts_s(rts_json_str(entry, "pci_id"));
    const char *family = rts_json_str(entry, "family");
    unsigned device;
    gpu->vendor = vendor;
    gpu->name = text_of(ctx, entry, "name");
    gpu->capability = rts_capability_parse(rts_s(rts_json_str(entry, "compute_capability")));
    gpu->gfx = rts_gfx_parse(ctx, rts_s(rts_json_str(entry, "gfx")));
    gpu->also_gfx = rts_gfx_parse(ctx, rts_s(rts_json_str(entry, "also_gfx")));
    gpu->family = rts_eq(family, RTS_ALL_TARGETS) ? RTS_ALL_TARGETS : rts_family_named(ctx, family);
    gpu->kind = word_of(ctx, entry, "kind");
    gpu->address = text_of(ctx, entry, "address");
    gpu->source = text_of(ctx, entry, "source");
    gpu->driver = text_of(ctx, entry, "driver");
    gpu->driver_version = text_of(ctx, entry, "driver_version");
    if (rts_str_eat(&id, rts_fmt(ctx, "%04x:", vendor)) && rts_str_eat_hex(&id, 4, 4, &device))
        gpu->device_id = (int)device;
    gpu->revision = small_number(entry, "revision", -1);
    gpu->index = small_number(entry, "index", -1);
    gpu->partitions = small_number(entry, "partitions", 1);
    gpu->memory = rts_json_int(entry, "memory", -1);
    gpu->node = small_number(entry, "node", -1);
    gpu->memory_limit = rts_json_int(entry, "memory_limit", -1);
    gpu->system_memory = rts_json_int(entry, "system_memory", -1);
    gpu->has_cwsr_fix = tristate_of(entry, "cwsr_fix");
    gpu->sources = read_facts(ctx, rts_json_get(entry, "evidence"));
    for (rts_gpu_state state = 0; state <= RTS_GPU_DENIED; state++)
        if (rts_eq(word_of(ctx, entry, "state"), rts_gpu_state_name(state)))
            gpu->state = state;
    bool valid = rts_json_kind_of(entry) == RTS_JSON_OBJECT && (gpu->gfx || !rts_json_str(entry, "gfx"));
    return valid ? gpu : NULL;
}

static rts_installed_package *read_package(rts_ctx *ctx, const rts_json *entry)
{
    rts_str name = rts_s(rts_json_str(entry, "name"));
    const rts_version *version = rts_version_parse(ctx, rts_s(rts_json_str(entry, "version")));
    const char *normal = rts_name_normalise(ctx, rts_name_take(&name));
    if (!*normal || name.n || !version)
        return NULL;
    rts_installed_package *package = RTS_NEW(ctx, rts_installed_package);
    rts_contents *contents = RTS_NEW(ctx, rts_contents);
    package->wheel = rts_wheel_new(ctx, normal, version);
    package->wheel->contents = contents;
    if (!package->wheel->rocm)
        package->wheel->rocm = rts_version_parse(ctx, rts_s(rts_json_str(entry, "rocm")));
    package->lost = text_of(ctx, entry, "lost");
    package->lost_count = (size_t)rts_json_int(entry, "lost_count", package->lost != NULL);
    package->duplicate = text_of(ctx, entry, "duplicate");
    package->label_unknown = rts_json_true(entry, "label_unknown");
    package->strength = rts_json_true(entry, "mentioned") ? RTS_MENTION : RTS_TOOL_OUTPUT;
    package->built_for = text_of(ctx, entry, "built_for");
    package->links_cuda = rts_json_true(entry, "links_cuda");
    package->from_default_index = rts_json_true(entry, "from_default_index");
    contents->listed = rts_json_get(entry, "kernels");
    contents->kernels = rts_json_strings(ctx, entry, "kernels");
    rts_strings requires = rts_json_strings(ctx, entry, "requires");
    if (rts_json_get(entry, "requires")) {
        contents->metadata = RTS_NEW(ctx, rts_metadata);
        *contents->metadata = (rts_metadata){.name = normal, .version = version};
        for (size_t i = 0; i < requires.n; i++)
            rts_metadata_require(ctx, contents->metadata, requires.at[i]);
    }
    return requires.n > RTS_MAX_REQUIREMENTS || contents->kernels.n > RTS_MAX_MEMBERS ? NULL : package;
}

static rts_machine *damaged(rts_ctx *ctx, const char *name, const char *place)
{
    rts_fail(ctx, RTS_EXIT_USAGE, "bad-input", "ask for a new one from `rocm-torch-select report`",
             "the report %s is damaged at %s", name, place);
    return NULL;
}

/* Where the object that begins at `c` ends, or the text does. */
static char *end_of_object(char *c)
{
    bool quoted = false;
    for (int depth = 0; *c; c++) {
        if (quoted && *c == '\\' && c[1])
            c++;
        else if (*c == '"')
            quoted = !quoted;
        else if (!quoted && *c == '{')
            depth++;
        else if (!quoted && *c == '}')
            depth--;
        if (!depth)
            return c + 1;
    }
    return c;
}

/* A report is often pasted into a message: quoted, or with words or a fence around it. Blanks take their
 * place, so that an error's line and column are still right. */
static const char *braced_part(rts_ctx *ctx, const char *text)
{
    char *copy = rts_dup(ctx, rts_s(text)), *start = strstr(copy, "\"" RTS_REPORT_KEY "\"");
    if (!start)
        return copy;
    for (int depth = 0; start > copy && depth >= 0;) {
        start--;
        depth += (*start == '}') - (*start == '{');
    }
    *end_of_object(start) = 0;
    bool in_margin = true;
    for (char *c = copy; *c; c++) {
        in_margin = *c == '\n' || (in_margin && (*c == '>' || *c == ' '));
        if (*c != '\n' && (c < start || in_margin))
            *c = ' ';
    }
    return copy;
}

/* The machine's packages must have been read: the first release marked `label_unknown` as the symptom "loose:NAME". */
static void read_symptoms(rts_ctx *ctx, const rts_json *report, rts_machine *machine)
{
    rts_facts all = read_facts(ctx, rts_json_get(report, "symptoms"));
    for (size_t i = 0; i < all.n; i++) {
        const rts_report_symptom_field *field = rts_report_symptom_fields;
        rts_str name = rts_s(all.at[i].name);
        while (field->key && !rts_str_is(name, field->key))
            field++;
        rts_installed_package *package = rts_str_eat(&name, "loose:") ? rts_machine_package(machine, name.at) : NULL;
        if (field->key)
            *(rts_fact *)(void *)((char *)machine + field->offset) = all.at[i];
        else if (package)
            package->label_unknown = true;
        else if (name.n == strlen(all.at[i].name))
            RTS_PUSH(ctx, machine->symptoms, all.at[i]);
    }
}

static rts_machine *read_machine(rts_ctx *ctx, const rts_json *report, const char *name)
{
    rts_machine *machine = rts_machine_new(ctx);
    const char *python = rts_json_str(report, "python");
    if (rts_json_kind_of(rts_json_get(report, "gpus")) != RTS_JSON_ARRAY)
        return damaged(ctx, name, "\"gpus\"");
    if (python && !rts_python_parse(rts_s(python), &machine->python))
        return damaged(ctx, name, "\"python\"");
    machine->origin = name;
    machine->python.os = rts_os_named(word_of(ctx, report, "platform"));
    machine->python.glibc_minor = small_number(report, "glibc_minor", 0);
    machine->gpus_complete = rts_json_true(report, "gpus_complete");
    machine->gpus_named = rts_json_true(report, "gpus_named");
    machine->packages_complete = rts_json_true(report, "packages_complete");
    machine->shown = rts_json_strings(ctx, report, "packages_shown");
    for (const rts_report_field *field = rts_report_fields; field->key; field++)
        read_field(ctx, report, field, (char *)machine + field->offset);
    RTS_JSON_EACH (entry, rts_json_get(report, "other_gpus")) {
        /* A later release may know more vendors. */
        unsigned vendor = rts_vendor_named(word_of(ctx, entry, "vendor"));
        rts_gpu *gpu = vendor && vendor != RTS_VENDOR_AMD ? read_gpu(ctx, entry, vendor) : NULL;
        if (gpu && machine->other_gpus.n < RTS_MAX_GPUS)
            RTS_PUSH(ctx, machine->other_gpus, gpu);
    }
    RTS_JSON_EACH (entry, rts_json_get(report, "gpus")) {
        rts_gpu *gpu = read_gpu(ctx, entry, RTS_VENDOR_AMD);
        if (!gpu || machine->gpus.n == RTS_MAX_GPUS)
            return damaged(ctx, name, rts_fmt(ctx, "gpus[%u]", (unsigned)machine->gpus.n));
        RTS_PUSH(ctx, machine->gpus, gpu);
    }
    RTS_JSON_EACH (entry, rts_json_get(report, "packages")) {
        rts_installed_package *package = read_package(ctx, entry);
        if (!package || machine->packages.n == RTS_MAX_GPUS)
            return damaged(ctx, name, rts_fmt(ctx, "packages[%u]", (unsigned)machine->packages.n));
        RTS_PUSH(ctx, machine->packages, package);
    }
    read_symptoms(ctx, report, machine);
    rts_report_read_code(ctx, report, machine);
    return machine;
}

rts_machine *rts_report_read(rts_ctx *ctx, const char *text, const char *name)
{
    const rts_json *report = rts_json_parse_input(ctx, braced_part(ctx, text), "report", name);
    if (!report)
        return NULL;
    if (rts_json_int(report, RTS_REPORT_KEY, 0) > RTS_REPORT_VERSION) {
        rts_fail(ctx, RTS_EXIT_USAGE, "bad-input", "upgrade rocm-torch-select",
                 "the report %s is in a newer format than this program reads", name);
        return NULL;
    }
    if (rts_json_int(report, RTS_REPORT_KEY, 0) < 1)
        return damaged(ctx, name, "\"" RTS_REPORT_KEY "\"");
    const rts_json *shown = rts_json_get(report, "without_mentions");
    rts_machine *machine = read_machine(ctx, report, name);
    if (machine && shown && !(machine->without_mentions = read_machine(ctx, shown, name)))
        return NULL;
    return machine;
}
