/* Loads the catalog's tables, and answers the common questions about them. */
#include "core/model/catalog.h"
#include "core/base/ctx.h"

struct rts_catalog {
    bool overridden;
    void *decoded[RTS_TABLE_COUNT];
    const rts_json *built_in[RTS_TABLE_COUNT], *overrides[RTS_TABLE_COUNT];
    rts_records tables[RTS_TABLE_COUNT]; /* each ends with a NULL that `n` does not count */
};

void rts_catalog_reset(rts_ctx *ctx)
{
    if (!ctx->catalog || ctx->catalog->overridden)
        ctx->catalog = RTS_NEW(ctx, struct rts_catalog);
}

void rts_catalog_override(rts_ctx *ctx, rts_table table, const rts_json *records)
{
    if (!ctx->catalog->overridden)
        ctx->catalog = RTS_NEW(ctx, struct rts_catalog);
    ctx->catalog->overridden = true;
    ctx->catalog->overrides[table] = records;
    ctx->catalog->tables[table] = (rts_records){0};
    ctx->catalog->decoded[table] = NULL;
}

/* The override's fields, and the built-in record's others; a null removes a field. An override that gives a package
 * another role describes something else, and keeps none. */
static const rts_json *lay_over(rts_ctx *ctx, const rts_json *override, const rts_json *built_in)
{
    rts_json_outcome outcome;
    const rts_json *merged = rts_json_parse(ctx, rts_s("{}"), &outcome);
    const char *role = rts_json_str(override, "role");
    RTS_JSON_EACH (field, override)
        if (rts_json_kind_of(field) != RTS_JSON_NULL)
            rts_json_share_member(ctx, merged, field);
    RTS_JSON_EACH (field, !role || rts_eq(role, rts_json_str(built_in, "role")) ? built_in : NULL)
        if (!rts_json_get(override, rts_json_key(field)))
            rts_json_share_member(ctx, merged, field);
    return merged;
}

static const rts_json *same_record(rts_ctx *ctx, rts_table table, const rts_json *record, const rts_json *among)
{
    rts_strings key = rts_json_first(among) ? rts_split(ctx, rts_table_key(table), " ") : (rts_strings){0};
    RTS_JSON_EACH (other, among) {
        bool same = true;
        for (size_t i = 0; i < key.n; i++) {
            const char *a = rts_json_str(record, key.at[i]), *b = rts_json_str(other, key.at[i]);
            same &= a == b || rts_ieq(a, b);
        }
        if (same)
            return other;
    }
    return NULL;
}

static const rts_json *built_in_table(rts_ctx *ctx, rts_table table)
{
    rts_json_outcome outcome;
    if (!ctx->catalog->built_in[table])
        ctx->catalog->built_in[table] = rts_json_parse(ctx, rts_embedded_tables[table], &outcome);
    return ctx->catalog->built_in[table];
}

/* People write "Linux" and "GFX1201". These fields hold a target or one of a few words. */
static void fold_keywords(const rts_json *record)
{
    RTS_JSON_EACH (field, record) {
        if (rts_word_in_list(rts_s(rts_json_key(field)),
                             "action also backend backends brand effect gfx kind layout linux_gfx match mismatch part "
                             "pin platform publisher repair role severity sibling vendor"))
            rts_json_fold_case(field);
        else
            fold_keywords(field);
    }
}

const rts_json *rts_catalog_merged(rts_ctx *ctx, rts_table table, const rts_json *override)
{
    fold_keywords(override);
    if (!ctx->catalog)
        ctx->catalog = RTS_NEW(ctx, struct rts_catalog);
    const rts_json *built_in = rts_json_kind_of(override) == RTS_JSON_OBJECT
                                   ? same_record(ctx, table, override, built_in_table(ctx, table))
                                   : NULL;
    return built_in ? lay_over(ctx, override, built_in) : override;
}

const rts_records *rts_catalog(rts_ctx *ctx, rts_table table)
{
    if (!ctx->catalog)
        ctx->catalog = RTS_NEW(ctx, struct rts_catalog);
    if (ctx->catalog->tables[table].at)
        return &ctx->catalog->tables[table];
    rts_records all = {0};
    const rts_json *embedded = built_in_table(ctx, table);
    const rts_json *overrides = ctx->catalog->overrides[table];
    /* A new record goes first, so that it wins; an override keeps the place of the old one. */
    RTS_JSON_EACH (record, overrides)
        if (!same_record(ctx, table, record, embedded))
            RTS_PUSH(ctx, all, record);
    RTS_JSON_EACH (record, embedded) {
        const rts_json *override = same_record(ctx, table, record, overrides);
        RTS_PUSH(ctx, all, override ? lay_over(ctx, override, record) : record);
    }
    RTS_PUSH(ctx, all, NULL);
    all.n--;
    ctx->catalog->tables[table] = all;
    return &ctx->catalog->tables[table];
}

void **rts_catalog_decoded(rts_ctx *ctx, rts_table table)
{
    rts_catalog(ctx, table);
    return &ctx->catalog->decoded[table];
}

const rts_json *rts_catalog_find(rts_ctx *ctx, rts_table table, const char *field, const char *value)
{
    if (value)
        RTS_EACH_RECORD (record, ctx, table)
            if (rts_ieq(rts_json_str(record, field), value))
                return record;
    return NULL;
}

const rts_json *rts_device(rts_ctx *ctx, int id, int revision)
{
    const char *wanted = rts_fmt(ctx, "%04x", (unsigned)id), *exact = rts_fmt(ctx, "%02x", (unsigned)revision);
    const rts_json *any_revision = NULL;
    RTS_EACH_RECORD (record, ctx, RTS_DEVICES) {
        if (!rts_ieq(rts_json_str(record, "id"), wanted))
            continue;
        if (rts_ieq(rts_json_str(record, "revision"), exact))
            return record;
        if (!rts_json_str(record, "revision"))
            any_revision = record;
    }
    return any_revision;
}

const char *rts_family_named(rts_ctx *ctx, const char *name)
{
    const char *family = rts_json_str(rts_catalog_find(ctx, RTS_TARGETS, "family", name), "family");
    return family ? family : rts_json_str(rts_catalog_find(ctx, RTS_TARGETS, "former_family", name), "former_family");
}

static bool is_in_family(const rts_json *target, const char *family)
{
    return rts_ieq(rts_json_str(target, "family"), family) || rts_ieq(rts_json_str(target, "former_family"), family);
}

rts_strings rts_family_members(rts_ctx *ctx, const char *family)
{
    rts_strings members = {0};
    RTS_EACH_RECORD (target, ctx, RTS_TARGETS)
        if (is_in_family(target, family))
            RTS_PUSH(ctx, members, rts_json_str(target, "gfx"));
    return members;
}

const char *rts_family_expected(rts_ctx *ctx, const char *gfx)
{
    return !gfx || rts_target(ctx, gfx) ? NULL : rts_fmt(ctx, "%.*sX-all", (int)strlen(gfx) - 1, gfx);
}

bool rts_family_covers(rts_ctx *ctx, const char *family, const char *gfx)
{
    return rts_ieq(family, gfx) || is_in_family(rts_target(ctx, gfx), family) ||
           (!rts_family_named(ctx, family) && rts_ieq(family, rts_family_expected(ctx, gfx)));
}
