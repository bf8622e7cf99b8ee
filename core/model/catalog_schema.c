/* What the records of each table may hold. Fields are only ever added, so old overrides keep working. */
#include "core/base/text.h"
#include "core/base/url.h"
#include "core/model/catalog.h"
#include "core/model/package.h"
#include "core/model/wheel.h"

/* Each field is NAME:TYPE, with "!" if it is required and "[]" if it may be a list. A type with "|" in
 * it is a choice of words, and one in braces is an object with those fields, between commas. */
#define SCOPE "gfx:glob[] torch:specifier rocm:specifier platform:linux|windows "
#define PUBLISHER "therock|pytorch|radeon"
#define LAYOUT "device|family|bundled|flat"
#define KIND "discrete|integrated|datacenter"
#define BACKEND "rocm|cuda|xpu|cpu"
#define CONDITION                                                                                                      \
    "{symptom:word[],with:word[],value:glob[],version:specifier,python:specifier,fact:glob[],package:text[],lacks:"    \
    "word[],variable:"                                                                                                 \
    "glob[],backend:" BACKEND                                                                                          \
    "[],found:word[],amd:flag,wsl:flag,gfx:glob[],torch:specifier,rocm:specifier,platform:linux|windows,"              \
    "publisher:" PUBLISHER "}"

static const struct {
    const char *name, *key, *fields;
} tables[] = {
    {"builds", "id",
     "id:word! name:word for:every|compiling versions:specifier published:flag when:setting[] gfx:glob[] "
     "platform:linux|windows compiles:no|now|later needs:requirement[] set:setting[] defaults:setting[] "
     "paths:setting[] flags:setting[] lists:setting[] env:setting[] module:word broken:text hint:text"},
    {"channels", "id",
     "id:word! channel:word! publisher:" PUBLISHER " layout:" LAYOUT "! url:url! platform:linux|windows "
     "live:flag prefix:word releases:version[] libtorch:url libtorch_plain:specifier until:version backend:" BACKEND
     " by_package:flag"},
    {"checks", "id",
     "id:word! code:word! function:word when:" CONDITION " unless:" CONDITION
     "[] severity:error|warning|note message:text hint:text explains:word[] ask:text repair:add|align|replace "
     "uninstall:flag host:flag backports:text[]"},
    {"compatibility", "id",
     "id:word! package:word! versions:specifier! " SCOPE "backends:" BACKEND
     "[] unlabelled:flag broken:text code:word with:requirement[] unverified:flag"},
    {"compiled", "id", "id:word! " SCOPE "publisher:" PUBLISHER "! complete:flag"},
    {"cuda", "id",
     "id:word! cuda:specifier! torch:specifier linux_driver:version! windows_driver:version! capabilities:version[]! "
     "ptx:flag"},
    {"devices", "id revision", "id:hex4! revision:hex2 gfx:gfx also:gfx kind:" KIND " chip:text name:text"},
    {"findings", "code", "code:word! title:text! cause:text! cure:text! harmless:text"},
    {"members", "id",
     "id:word! " SCOPE "of:glob! name:text! pin:parent|rocm|rocm-series|triton|any! layout:" LAYOUT
     "[] forgotten:flag takes_patches:specifier"},
    {"names", "name", "name:text! gfx:gfx[]! match:typed|whole|never"},
    {"other_devices", "vendor first",
     "vendor:nvidia|intel! first:hex4! last:hex4 name:text! kind:" KIND " capability:version"},
    {"packages", "name",
     "name:glob! role:main|companion|triton|sdk|device|extension|cuda|ordinary! builds_with:text[] "
     "stable_abi:specifier stable_torch:specifier shared:flag stack:word default:flag "
     "match:build|required|table|pins-root|version|runtime from:word else_from:word "
     "needs:word[] only_with:word mismatch:refuse|warn code:word env:setting[] about:text device_extra:text "
     "device_wheel:text family_wheel:text family_variable:word provides:word part:meta|core|libraries "
     "placeholder:version backends:" BACKEND "[] platform:linux|windows gfx:glob[]"},
    {"pairings", "torch rocm", "rocm:specifier"},
    {"processors", "id", "id:word! brand:ryzen|ryzen-ai|athlon! models:word[]! gfx:gfx[]!"},
    {"releases", "index rocm",
     "index:word! rocm:version! sets:set[]! python:specifier! gfx:gfx[] linux_gfx:gfx[] linux_sets:set[]"},
    {"rules", "id",
     "id:word! " SCOPE "effect:exclude|doubt|avoid|caution|advice! publisher:" PUBLISHER
     " nights:specifier reason:text! code:word symptom:word[] wsl:flag"},
    {"substitutes", "id",
     "id:word! name:glob[]! extra:glob gfx:glob[] platform:linux|windows backends:" BACKEND
     "[] action:substitute|leave-out|warn|keep! by:word else_by:word keep_version:flag severity:warning|note "
     "reason:text! hint:text"},
    {"symptoms", "text with",
     "text:text! with:text unless:text[] symptom:word! context:flag capture:glob near:text "
     "cleared_by:install|gpu-found|override|kernel|never[]"},
    {"targets", "gfx",
     "gfx:gfx! architecture:text kind:" KIND " gc:version[] family:word former_family:word retired:flag "
     "misreported:flag sibling:gfx min_kernel:version generic:word beats_cuda_below:version"},
    {"vendor_libraries", "id", "id:word! name:glob[]! of_torch:flag backend:" BACKEND " hip:version"},
};

const char *rts_table_name(rts_table table) { return tables[table].name; }

const char *rts_table_key(rts_table table) { return tables[table].key; }

static bool is_variable_character(char c) { return rts_is_alnum(c) || c == '_'; }

static bool is_of_type(rts_ctx *ctx, const char *text, const char *type)
{
    rts_str s = rts_s(text);
    rts_specifier spec = {0};
    if (!s.n || strpbrk(text, "\n\r\x1b"))
        return false;
    if (strchr(type, '|')) {
        rts_strings choices = rts_split(ctx, type, "|");
        return rts_strings_has(&choices, text);
    }
    if (rts_starts(type, "hex"))
        return rts_str_all(s, rts_is_hex) && s.n == (size_t)(type[3] - '0');
    if (rts_eq(type, "set")) {
        for (rts_str each; (each = rts_str_word(&s)).n;)
            if (!rts_version_parse(ctx, each))
                return false;
        return rts_split(ctx, text, " ").n == 3;
    }
    if (rts_eq(type, "setting"))
        return rts_is_alpha(*text) && rts_str_all(rts_str_cut(&s, '='), is_variable_character) && s.n;
    if (rts_eq(type, "requirement"))
        return rts_requirement_parse(ctx, s);
    return rts_eq(type, "gfx")         ? rts_eq(rts_gfx_parse(ctx, s), text)
           : rts_eq(type, "version")   ? rts_version_parse(ctx, s) != NULL
           : rts_eq(type, "specifier") ? rts_specifier_parse_typed(ctx, text, &spec)
           : rts_eq(type, "url")       ? rts_url_is_remote(text) || rts_url_is_file(text)
           : rts_eq(type, "word")      ? rts_is_alnum(*text) && rts_eq(rts_url_encode(ctx, text, "-_."), text)
                                       : true;
}

static const char *check_object(rts_ctx *ctx, const rts_json *record, const char *fields);

/* A field for each package of the catalog, which holds its versions. */
static const char *package_fields(rts_ctx *ctx, bool may_be_lists)
{
    rts_buf fields = {.ctx = ctx};
    const rts_package_infos *all = rts_packages(ctx);
    for (size_t i = 0; i < all->n; i++)
        if (!strpbrk(all->at[i]->name, "*? :"))
            rts_putf(&fields, " %s:version%s", all->at[i]->name,
                     may_be_lists && all->at[i]->role != RTS_ROLE_ROOT ? "[]" : "");
    return rts_buf_text(&fields);
}

/* What is wrong with the value of the field `name`, or NULL. */
static const char *check_value(rts_ctx *ctx, const char *name, const rts_json *value, rts_str type)
{
    if (rts_str_is(type, "set") && rts_json_kind_of(value) == RTS_JSON_OBJECT)
        type = rts_s(rts_fmt(ctx, "{%s}", package_fields(ctx, false)));
    if (rts_str_eat(&type, "{") && rts_str_drop_suffix(&type, "}")) {
        const char *problem = check_object(ctx, value, rts_replace(ctx, rts_dup(ctx, type), ",", " "));
        return problem ? rts_fmt(ctx, "in \"%s\", %s", name, problem) : NULL;
    }
    bool fits = rts_str_is(type, "flag") ? rts_json_kind_of(value) == RTS_JSON_BOOL
                                         : is_of_type(ctx, rts_json_text(value), rts_dup(ctx, type));
    return fits ? NULL : rts_fmt(ctx, "\"%s\" must be of the form: %.*s", name, RTS_SHOW(type));
}

static const char *check_object(rts_ctx *ctx, const rts_json *record, const char *fields)
{
    rts_strings names = {0};
    const char *missing = NULL, *problem = NULL;
    if (rts_json_kind_of(record) != RTS_JSON_OBJECT)
        return "it is not an object";
    for (rts_str rest = rts_s(fields), type; !problem && (type = rts_str_word(&rest)).n;) {
        const char *name = rts_dup(ctx, rts_str_cut(&type, ':'));
        bool required = rts_str_drop_suffix(&type, "!"), may_be_list = rts_str_drop_suffix(&type, "[]");
        const rts_json *value = rts_json_get(record, name);
        RTS_PUSH(ctx, names, name);
        if (!value && required)
            missing = name;
        if (may_be_list && rts_json_kind_of(value) == RTS_JSON_ARRAY && rts_json_first(value))
            for (const rts_json *item = rts_json_first(value); item && !problem; item = rts_json_next(item))
                problem = check_value(ctx, name, item, type);
        else if (value)
            problem = check_value(ctx, name, value, type);
    }
    if (problem)
        return problem;
    RTS_JSON_EACH (member, record)
        if (!rts_strings_has(&names, rts_json_key(member)))
            return rts_fmt(ctx, "there is no field \"%s\"; %s", rts_json_key(member),
                           rts_text_suggest(ctx, rts_json_key(member), &names));
    return missing ? rts_fmt(ctx, "\"%s\" is missing", missing) : NULL;
}

static bool names_root(rts_ctx *ctx, const rts_json *record)
{
    RTS_JSON_EACH (member, record)
        if (rts_package_role(ctx, rts_json_key(member)) == RTS_ROLE_ROOT)
            return true;
    return false;
}

const char *rts_catalog_check(rts_ctx *ctx, rts_table table, const rts_json *record)
{
    record = rts_catalog_merged(ctx, table, record);
    const char *problem = check_object(ctx, record,
                                       rts_fmt(ctx, "%s%s source:text note:text", tables[table].fields,
                                               table == RTS_PAIRINGS ? package_fields(ctx, true) : ""));
    if (!problem && table == RTS_PAIRINGS && !names_root(ctx, record))
        return rts_fmt(ctx, "\"%s\", or another root, is missing", rts_default_root(ctx));
    if (!problem && rts_eq(rts_json_str(record, "action"), "substitute") && !rts_json_get(record, "by"))
        return "\"by\" is missing";
    return problem;
}
