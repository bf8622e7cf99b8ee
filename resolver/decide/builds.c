/* Applies catalog/builds.json. */
#include "resolver/decide/builds.h"
#include "core/os/os.h"
#include "detector/python/python.h"
#include "resolver/rules/rules.h"

rts_source_package *rts_source_read(rts_ctx *ctx, const rts_json *json, const rts_destination *destination)
{
    rts_source_package *source = RTS_NEW(ctx, rts_source_package);
    *source = (rts_source_package){rts_json_str(json, "key"),
                                   rts_json_str(json, "name"),
                                   rts_version_parse(ctx, rts_s(rts_json_str(json, "version"))),
                                   rts_json_strings(ctx, json, "requires"),
                                   rts_json_true(json, "is_published"),
                                   rts_json_true(json, "uses_root"),
                                   rts_json_true(json, "has_cpp_code"),
                                   rts_json_true(json, "has_gpu_code"),
                                   .built_for = rts_json_str(json, "built_for")};
    const char *id = rts_json_str(json, "record");
    source->record = destination ? rts_source_record(ctx, source, destination)
                     : id        ? rts_catalog_find(ctx, RTS_BUILDS, "id", id)
                                 : NULL;
    return source;
}

const char *rts_source_json(rts_ctx *ctx, const rts_source_package *source)
{
    rts_json_writer w = {.out.ctx = ctx};
    rts_json_open(&w, NULL, '{');
    rts_json_put_strings(&w, "requires", &source->requires);
    rts_json_put_bool(&w, "is_published", source->is_published);
    rts_json_put_bool(&w, "uses_root", source->uses_root);
    rts_json_put_bool(&w, "has_cpp_code", source->has_cpp_code);
    rts_json_put_bool(&w, "has_gpu_code", source->has_gpu_code);
    rts_json_put_str(&w, "record", rts_json_str(source->record, "id"));
    rts_json_put_str(&w, "built_for", source->built_for);
    rts_json_close(&w, '}');
    return w.out.at;
}

rts_source_package *rts_source_of_package(rts_ctx *ctx, const rts_installed_package *package)
{
    rts_str text;
    const rts_json *stamp =
        package->folder && !rts_read_file(ctx, rts_path(ctx, package->folder, RTS_BUILD_STAMP), 1 << 20, &text)
            ? rts_json_parse(ctx, text, &(rts_json_outcome){0})
            : NULL;
    rts_source_package *source = stamp ? rts_source_read(ctx, stamp, NULL) : NULL;
    if (source) {
        source->name = package->wheel->name;
        source->version = package->wheel->version;
    }
    return source;
}

const char *rts_source_title(rts_ctx *ctx, const rts_source_package *source)
{
    return !source->name     ? "a package from a folder or a repository"
           : source->version ? rts_fmt(ctx, "%s %s", source->name, source->version->text)
                             : source->name;
}

static bool is_for(rts_ctx *ctx, const rts_json *record, const rts_destination *destination)
{
    bool serves = true;
    for (size_t i = 0; rts_json_get(record, "gfx") && i < destination->targets.n; i++)
        serves &= rts_json_matches(record, "gfx", destination->targets.at[i]);
    return serves && destination->backend == RTS_BACKEND_ROCM &&
           rts_record_applies(ctx, record, &(rts_build){.os = destination->python.os}, NULL);
}

/* Each of "when" is a variable of the user's, and a pattern for its value. */
static bool is_asked_for(rts_ctx *ctx, const rts_json *record)
{
    rts_strings settings = rts_json_strings(ctx, record, "when");
    bool is_asked = !settings.n;
    for (size_t i = 0; i < settings.n; i++) {
        rts_str pattern = rts_s(settings.at[i]);
        const char *value = rts_env(ctx, rts_dup(ctx, rts_str_cut(&pattern, '=')));
        is_asked |= value && rts_glob(pattern.at, value);
    }
    return is_asked;
}

const rts_json *rts_source_record(rts_ctx *ctx, const rts_source_package *source, const rts_destination *destination)
{
    RTS_EACH_RECORD (record, ctx, RTS_BUILDS) {
        rts_specifier versions = {0};
        if (!source->name || !rts_eq(rts_json_str(record, "name"), source->name))
            continue;
        rts_specifier_parse_typed(ctx, rts_json_str(record, "versions"), &versions);
        if ((!source->version || rts_allows_public(&versions, source->version)) &&
            (source->is_published || !rts_json_true(record, "published")) && is_for(ctx, record, destination) &&
            is_asked_for(ctx, record))
            return record;
    }
    return NULL;
}

rts_strings rts_source_names(rts_ctx *ctx, const rts_destination *destination)
{
    rts_strings names = {0};
    RTS_EACH_RECORD (record, ctx, RTS_BUILDS)
        if (rts_json_str(record, "name") && is_for(ctx, record, destination))
            rts_strings_add(ctx, &names, rts_json_str(record, "name"));
    return names;
}

bool rts_source_compiles(const rts_source_package *source)
{
    const char *compiles = rts_json_str(source->record, "compiles");
    return compiles ? rts_eq(compiles, "now") : source->has_gpu_code;
}

bool rts_source_needs_sdk(const rts_source_package *source)
{
    return rts_source_compiles(source) || rts_eq(rts_json_str(source->record, "compiles"), "later");
}

/* Its own record, and then those for every build of its kind. */
static rts_records records_of(rts_ctx *ctx, const rts_source_package *source, const rts_destination *destination,
                              bool has_sdk)
{
    rts_records records = {0};
    if (source->record)
        RTS_PUSH(ctx, records, source->record);
    RTS_EACH_RECORD (record, ctx, RTS_BUILDS) {
        const char *kind = rts_json_str(record, "for");
        if (kind && is_for(ctx, record, destination) &&
            (rts_eq(kind, "every") || (has_sdk && rts_source_needs_sdk(source))))
            RTS_PUSH(ctx, records, record);
    }
    return records;
}

/* A torch that bundles its ROCm, or that the user built, is not given up for the sake of a compiler. */
static bool can_have_sdk(rts_ctx *ctx, const rts_destination *destination, const rts_machine *machine)
{
    const rts_installed_package *root = machine ? rts_machine_package(machine, rts_default_root(ctx)) : NULL;
    return !destination->has_own_root && !(root && rts_label_is_rocm(root->wheel->version) &&
                                           !rts_machine_package(machine, rts_sdk_package(ctx, RTS_SDK_META)));
}

void rts_source_add_needs(rts_ctx *ctx, const rts_source_package *source, const rts_destination *destination,
                          const rts_machine *machine, rts_needs *needs)
{
    rts_records records = records_of(ctx, source, destination, can_have_sdk(ctx, destination, machine));
    rts_strings lines;
    RTS_LIST_COPY(ctx, lines, source->requires);
    if (source->uses_root)
        RTS_PUSH(ctx, lines, rts_default_root(ctx));
    for (size_t i = 0; i < records.n; i++)
        RTS_JSON_EACH (each, rts_json_get(records.at[i], "needs"))
            RTS_PUSH(ctx, lines, rts_json_text(each));
    for (size_t i = 0; i < lines.n; i++) {
        const rts_requirement *each = rts_requirement_parse(ctx, rts_s(lines.at[i]));
        if (each && rts_is_build_package(ctx, each->name) &&
            rts_requirement_applies(ctx, each, &destination->python, NULL))
            RTS_PUSH(ctx, *needs,
                     (rts_demand){rts_fmt(ctx, "the build of %s", rts_source_title(ctx, source)), .requirement = each});
    }
}

const char *rts_source_set(rts_ctx *ctx, const rts_source_package *source, const rts_destination *destination,
                           const rts_machine *machine)
{
    const rts_installed_package *root = rts_machine_package(machine, rts_default_root(ctx)),
                                *sdk = rts_machine_package(machine, rts_sdk_package(ctx, RTS_SDK_META));
    rts_strings parts = {0};
    if (root && source->uses_root)
        RTS_PUSH(ctx, parts, rts_wheel_pin(ctx, root->wheel));
    if (sdk && rts_source_compiles(source))
        RTS_PUSH(ctx, parts, rts_wheel_pin(ctx, sdk->wheel));
    for (size_t i = 0; rts_source_compiles(source) && i < destination->targets.n; i++)
        RTS_PUSH(ctx, parts, destination->targets.at[i]);
    return rts_join(ctx, &parts, " ");
}

rts_facts rts_source_variables(rts_ctx *ctx, const rts_source_package *source, const rts_destination *destination,
                               const char *sdk)
{
    static const char *const fields[] = {"set", "defaults", "paths", "flags", "lists"};
    rts_records records = records_of(ctx, source, destination, sdk);
    rts_facts variables = {0};
    for (size_t i = 0; i < records.n * RTS_COUNT(fields); i++) {
        const char *field = fields[i % RTS_COUNT(fields)];
        RTS_JSON_EACH (each, rts_json_get(records.at[i / RTS_COUNT(fields)], field)) {
            const char *text = rts_json_text(each);
            if (!sdk && strstr(text, "{root}"))
                continue;
            text = rts_replace(ctx, text, "{targets}", rts_join(ctx, &destination->targets, ";"));
            text = rts_replace(ctx, text, "{target_list}", rts_join(ctx, &destination->targets, ","));
            rts_str value = rts_s(sdk ? rts_replace(ctx, text, "{root}", sdk) : text);
            const char *name = rts_dup(ctx, rts_str_cut(&value, '='));
            RTS_PUSH(ctx, variables, (rts_fact){name, value.at, .evidence = field});
        }
    }
    return variables;
}

void rts_plan_add_built_settings(rts_ctx *ctx, rts_plan *plan, const rts_machine *machine,
                                 const rts_source_packages *coming, const char *site)
{
    site = rts_plan_member(plan, rts_sdk_package(ctx, RTS_SDK_META)) ? site : NULL;
    for (size_t i = 0; i < machine->packages.n + coming->n; i++) {
        const rts_source_package *source =
            i < coming->n ? coming->at[i] : rts_source_of_package(ctx, machine->packages.at[i - coming->n]);
        RTS_JSON_EACH (each, source ? rts_json_get(source->record, "env") : NULL) {
            rts_str value = rts_s(site ? rts_replace(ctx, rts_json_text(each), "{site}", site) : rts_json_text(each));
            const char *name = rts_dup(ctx, rts_str_cut(&value, '='));
            if (!rts_str_has(value, "{site}") && !rts_facts_get(&plan->env, name))
                rts_facts_set(ctx, &plan->env, name, value.at, NULL);
        }
    }
}

void rts_plan_keep_sdk(rts_ctx *ctx, rts_plan *plan)
{
    rts_member *sdk = rts_plan_member(plan, rts_sdk_package(ctx, RTS_SDK_META));
    const rts_plan whole = *plan;
    if (!sdk)
        return;
    RTS_LIST_CLEAR(plan->members);
    RTS_PUSH(ctx, plan->members, sdk);
    plan->root = sdk->wheel;
    sdk->direct = true;
    for (size_t i = 0; i < whole.members.n; i++) {
        rts_member *each = whole.members.at[i];
        each->direct |= rts_device_wheel_parent(ctx, each->wheel->name, NULL) != NULL;
        if (each != sdk && rts_package_role(ctx, each->wheel->name) == RTS_ROLE_SDK)
            RTS_PUSH(ctx, plan->members, each);
    }
}

rts_plan *rts_installed_sdk(rts_ctx *ctx, const rts_machine *machine, const rts_strings *targets)
{
    const rts_installed_package *sdk = rts_machine_package(machine, rts_sdk_package(ctx, RTS_SDK_META));
    if (!sdk || !rts_machine_package(machine, rts_sdk_package(ctx, RTS_SDK_CORE)))
        return NULL;
    rts_plan *plan = RTS_NEW(ctx, rts_plan);
    *plan = (rts_plan){.layout = RTS_LAYOUT_DEVICE,
                       .backend = RTS_BACKEND_ROCM,
                       .rocm = sdk->wheel->version,
                       .python = machine->python,
                       .targets = *targets,
                       .root = sdk->wheel,
                       .installed = true};
    rts_plan_add(ctx, plan, sdk->wheel);
    return plan;
}
