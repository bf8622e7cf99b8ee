/* The facts of catalog/: embedded, with the records of --catalog laid over them. A table is parsed
 * when it is first used. docs/catalog.md describes the fields. */
#ifndef RTS_CATALOG_H
#define RTS_CATALOG_H

#include "core/base/json.h"

typedef enum {
    RTS_BUILDS,
    RTS_CHANNELS,
    RTS_CHECKS,
    RTS_COMPATIBILITY,
    RTS_COMPILED,
    RTS_CUDA,
    RTS_DEVICES,
    RTS_FINDINGS,
    RTS_MEMBERS,
    RTS_NAMES,
    RTS_OTHER_DEVICES,
    RTS_PACKAGES,
    RTS_PAIRINGS,
    RTS_PROCESSORS,
    RTS_RELEASES,
    RTS_RULES,
    RTS_SUBSTITUTES,
    RTS_SYMPTOMS,
    RTS_TARGETS,
    RTS_VENDOR_LIBRARIES,
    RTS_TABLE_COUNT
} rts_table;

typedef RTS_LIST(const rts_json *) rts_records;

/* Forgets the overrides of an earlier command. */
void rts_catalog_reset(rts_ctx *ctx);
/* Lays an array of checked records over a table. Call rts_catalog_reset() before the first. */
void rts_catalog_override(rts_ctx *ctx, rts_table table, const rts_json *records);
const rts_records *rts_catalog(rts_ctx *ctx, rts_table table);
const rts_json *rts_catalog_find(rts_ctx *ctx, rts_table table, const char *field, const char *value);
/* A slot for a decoded form of the table, such as an index of its names. It is emptied when the table changes. */
void **rts_catalog_decoded(rts_ctx *ctx, rts_table table);
/* An override laid over the built-in record with the same key, if there is one. Its keywords are put in lower case. */
const rts_json *rts_catalog_merged(rts_ctx *ctx, rts_table table, const rts_json *override);
/* What is wrong with a record, or NULL. */
const char *rts_catalog_check(rts_ctx *ctx, rts_table table, const rts_json *record);
const char *rts_table_name(rts_table table);
/* The fields that identify a record, space-separated. */
const char *rts_table_key(rts_table table);

#define RTS_EACH_RECORD(record, ctx, table)                                                                            \
    for (const rts_json *const *record##_at = rts_catalog(ctx, table)->at, *(record); ((record) = *record##_at);       \
         record##_at++)

static inline const rts_json *rts_target(rts_ctx *ctx, const char *gfx)
{
    return rts_catalog_find(ctx, RTS_TARGETS, "gfx", gfx);
}
/* `revision` is -1 when unknown. */
const rts_json *rts_device(rts_ctx *ctx, int id, int revision);
/* The catalog's spelling of a family's present or former name, or NULL. */
const char *rts_family_named(rts_ctx *ctx, const char *name);
rts_strings rts_family_members(rts_ctx *ctx, const char *family);
/* For a target that the catalog has never seen, the name that its family would have; else NULL. */
const char *rts_family_expected(rts_ctx *ctx, const char *gfx);
bool rts_family_covers(rts_ctx *ctx, const char *family, const char *gfx);

/* Made by cmake/embed.cmake, in the order of rts_table. */
extern const rts_str rts_embedded_tables[RTS_TABLE_COUNT];

#endif
