/* Reading and writing JSON. cJSON builds the trees, after a check of our own has refused what cJSON would let
 * through: trailing text, bad escapes, NULs and repeated keys. */
#ifndef RTS_JSON_H
#define RTS_JSON_H

#include "core/base/memory.h"

typedef struct cJSON rts_json;

typedef struct {
    const char *error;    /* "line 3, column 7: ...", when the result is NULL */
    rts_cleanup *cleanup; /* for rts_release(), to free the tree before the context closes */
} rts_json_outcome;

/* NULL if `text` is not JSON, or passes a limit of limits.h. The tree lives until the context closes. */
const rts_json *rts_json_parse(rts_ctx *ctx, rts_str text, rts_json_outcome *outcome);
/* Parses a user's decoded file, which may be wrapped in a code fence. On an error it calls rts_fail(), with exit 2 and
 * a message on "the WHAT NAME", and returns NULL. */
const rts_json *rts_json_parse_input(rts_ctx *ctx, const char *text, const char *what, const char *name);

typedef enum {
    RTS_JSON_NULL,
    RTS_JSON_BOOL,
    RTS_JSON_NUMBER,
    RTS_JSON_STRING,
    RTS_JSON_ARRAY,
    RTS_JSON_OBJECT
} rts_json_kind;

/* The getters take NULL. For a missing value, or one of another kind, they give NULL, false or the fallback. */
rts_json_kind rts_json_kind_of(const rts_json *value);
const rts_json *rts_json_get(const rts_json *object, const char *key);
const rts_json *rts_json_first(const rts_json *container);
const rts_json *rts_json_next(const rts_json *item);
const char *rts_json_key(const rts_json *member);
/* The text of a string value; rts_json_str() gives that of an object's member. */
const char *rts_json_text(const rts_json *value);
const char *rts_json_str(const rts_json *object, const char *key);
bool rts_json_true(const rts_json *object, const char *key);
/* The member, if it is a whole number from 0 to 2^53. */
int64_t rts_json_int(const rts_json *object, const char *key, int64_t fallback);
/* The member's strings: it may be an array of them, or a single one. */
rts_strings rts_json_strings(rts_ctx *ctx, const rts_json *object, const char *key);
/* Whether one of the member's strings, as a pattern for rts_glob(), matches `text`. */
bool rts_json_matches(const rts_json *object, const char *key, const char *text);

/* Adds to `object` a member of another object, whose tree must live as long as `object` is read. */
void rts_json_share_member(rts_ctx *ctx, const rts_json *object, const rts_json *member);

/* Trims a string value, or each one of an array, and puts it in lower case. This changes the tree. */
void rts_json_fold_case(const rts_json *value);

#define RTS_JSON_EACH(item, container)                                                                                 \
    for (const rts_json *(item) = rts_json_first(container); (item); (item) = rts_json_next(item))

/* Writes indented JSON into `out`. Start it as `{.out = {.ctx = ctx}}`. `key` is NULL except inside an object. */
typedef struct {
    rts_buf out;
    int depth;
    bool has_items;
} rts_json_writer;

/* `bracket` is '{' or '[' to open, and '}' or ']' to close. */
void rts_json_open(rts_json_writer *w, const char *key, char bracket);
void rts_json_close(rts_json_writer *w, char bracket);
/* A NULL text and a negative number are written as null. */
void rts_json_put_str(rts_json_writer *w, const char *key, const char *text);
void rts_json_put_int(rts_json_writer *w, const char *key, int64_t number);
void rts_json_put_bool(rts_json_writer *w, const char *key, bool value);
void rts_json_put_strings(rts_json_writer *w, const char *key, const rts_strings *list);
/* Appends `text` as a double-quoted string that is valid in both JSON and TOML. */
void rts_put_json_string(rts_buf *out, const char *text);

#endif
