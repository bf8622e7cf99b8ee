/* Reads JSON: a strict check, then cJSON. */
#include "core/base/json.h"
#include "core/base/ctx.h"
#include "core/base/limits.h"
#include "core/base/text.h"

#include <cjson/cJSON.h>

typedef struct {
    rts_ctx *ctx;
    rts_str rest;
    size_t values;
    const char *error;
} checker;

static bool refuse(checker *c, const char *why)
{
    c->error = c->rest.n ? why : "the text ends too early; it may have been cut off";
    return false;
}

static bool is_blank(char c) { return c == ' ' || c == '\n' || c == '\t' || c == '\r'; }

static bool eat(checker *c, const char *token)
{
    rts_str_take(&c->rest, is_blank);
    return rts_str_eat(&c->rest, token);
}

static bool check_escape(checker *c)
{
    unsigned code, low;
    if (c->rest.n && rts_is_one_of(*c->rest.at, "\"\\/bfnrt")) {
        c->rest = rts_str_skip(c->rest, 1);
        return true;
    }
    if (!rts_str_eat(&c->rest, "u") || !rts_str_eat_hex(&c->rest, 4, 4, &code))
        return refuse(c, "a bad escape; a backslash is written \\\\");
    if (code >> 10 == 0x36 && rts_str_eat(&c->rest, "\\u") && rts_str_eat_hex(&c->rest, 4, 4, &low) &&
        low >> 10 == 0x37)
        return true;
    return (code && code >> 11 != 0x1b) || refuse(c, "an escape that is no character");
}

static bool check_string(checker *c)
{
    for (;;) {
        uint32_t code = 0;
        while (c->rest.n && (signed char)*c->rest.at >= ' ' && *c->rest.at != '"' && *c->rest.at != '\\')
            c->rest = rts_str_skip(c->rest, 1);
        size_t n = rts_utf8_next(c->rest, &code);
        if (!n || code < ' ')
            return refuse(c, n ? "a string runs past the end of its line" : "bytes that are not UTF-8");
        c->rest = rts_str_skip(c->rest, n);
        if (code == '"')
            return true;
        if (code == '\\' && !check_escape(c))
            return false;
    }
}

static bool check_number(checker *c)
{
    rts_str s = c->rest;
    rts_str_eat(&s, "-");
    bool valid = rts_str_eat(&s, "0") || rts_str_take(&s, rts_is_digit).n;
    if (valid && rts_str_eat(&s, "."))
        valid = rts_str_take(&s, rts_is_digit).n;
    if (valid && rts_str_ieat(&s, "e")) {
        if (!rts_str_eat(&s, "+"))
            rts_str_eat(&s, "-");
        valid = rts_str_take(&s, rts_is_digit).n;
    }
    /* cJSON reads at most 63 characters of a number. */
    if (!valid || c->rest.n - s.n > 63)
        return refuse(c, "expected a value");
    c->rest = s;
    return true;
}

static bool check_value(checker *c, int depth);

static bool check_members(checker *c, int depth)
{
    rts_str few[16];
    rts_map many = {0};
    size_t n = 0;
    do {
        if (!eat(c, "\""))
            return refuse(c, "expected a key in double quotes");
        rts_str key = c->rest;
        if (!check_string(c))
            return false;
        key.n -= c->rest.n;
        bool repeated = rts_map_get(&many, key);
        for (size_t i = 0; i < n; i++)
            repeated |= few[i].n == key.n && !memcmp(few[i].at, key.at, key.n);
        if (repeated)
            return refuse(c, "this key is given twice");
        if (n < RTS_COUNT(few))
            few[n++] = key;
        else
            rts_map_put(c->ctx, &many, key, c);
        if (!eat(c, ":"))
            return refuse(c, "expected ':'");
        if (!check_value(c, depth + 1))
            return false;
    } while (eat(c, ","));
    return eat(c, "}") || refuse(c, "expected ',' or '}'");
}

static bool check_value(checker *c, int depth)
{
    if (depth > RTS_MAX_JSON_DEPTH)
        return refuse(c, rts_fmt(c->ctx, "it is nested deeper than the limit of %d levels", RTS_MAX_JSON_DEPTH));
    if (++c->values > RTS_MAX_JSON_VALUES)
        return refuse(c, rts_fmt(c->ctx, "it has more than the limit of %d values", RTS_MAX_JSON_VALUES));
    if (eat(c, "\""))
        return check_string(c);
    if (eat(c, "{"))
        return eat(c, "}") || check_members(c, depth);
    if (!eat(c, "["))
        return eat(c, "true") || eat(c, "false") || eat(c, "null") || check_number(c);
    if (eat(c, "]"))
        return true;
    do {
        if (!check_value(c, depth + 1))
            return false;
    } while (eat(c, ","));
    return eat(c, "]") || refuse(c, "expected ',' or ']'");
}

static void free_tree(void *tree) { cJSON_Delete(tree); }

const rts_json *rts_json_parse(rts_ctx *ctx, rts_str text, rts_json_outcome *outcome)
{
    checker c = {ctx, text, 0, NULL};
    *outcome = (rts_json_outcome){0};
    if (check_value(&c, 0) && eat(&c, "") && c.rest.n)
        refuse(&c, "more text follows the end of the JSON");
    if (c.error) {
        rts_str read = rts_str_head(text, text.n - c.rest.n);
        unsigned line = 1;
        for (size_t i = 0; i < read.n; i++)
            line += read.at[i] == '\n';
        outcome->error =
            rts_fmt(ctx, "line %u, column %u: %s", line, (unsigned)rts_str_last(read, "\n").n + 1, c.error);
        return NULL;
    }
    cJSON *tree = cJSON_ParseWithLength(text.at, text.n);
    if (!tree)
        rts_out_of_memory(ctx);
    outcome->cleanup = rts_defer(ctx, free_tree, tree);
    return tree;
}

const rts_json *rts_json_parse_input(rts_ctx *ctx, const char *text, const char *what, const char *name)
{
    rts_json_outcome outcome;
    const rts_json *tree = rts_json_parse(ctx, rts_s(rts_text_unfence(ctx, text)), &outcome);
    if (!tree)
        rts_fail(ctx, RTS_EXIT_USAGE, "bad-input", "correct the file at that place, or get it again",
                 "the %s %s is not valid JSON: %s", what, name, outcome.error);
    return tree;
}

rts_json_kind rts_json_kind_of(const rts_json *value)
{
    return cJSON_IsString(value)   ? RTS_JSON_STRING
           : cJSON_IsArray(value)  ? RTS_JSON_ARRAY
           : cJSON_IsObject(value) ? RTS_JSON_OBJECT
           : cJSON_IsNumber(value) ? RTS_JSON_NUMBER
           : cJSON_IsBool(value)   ? RTS_JSON_BOOL
                                   : RTS_JSON_NULL;
}

const rts_json *rts_json_get(const rts_json *object, const char *key)
{
    return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
}

const rts_json *rts_json_first(const rts_json *container) { return container ? container->child : NULL; }

const rts_json *rts_json_next(const rts_json *item) { return item ? item->next : NULL; }

const char *rts_json_key(const rts_json *member) { return member && member->string ? member->string : ""; }

const char *rts_json_text(const rts_json *value) { return value && cJSON_IsString(value) ? value->valuestring : NULL; }

const char *rts_json_str(const rts_json *object, const char *key) { return rts_json_text(rts_json_get(object, key)); }

bool rts_json_true(const rts_json *object, const char *key) { return cJSON_IsTrue(rts_json_get(object, key)); }

int64_t rts_json_int(const rts_json *object, const char *key, int64_t fallback)
{
    const rts_json *value = rts_json_get(object, key);
    if (!value || !cJSON_IsNumber(value) || !(value->valuedouble >= 0 && value->valuedouble <= 9007199254740992.0))
        return fallback;
    int64_t whole = (int64_t)value->valuedouble;
    return (double)whole < value->valuedouble ? fallback : whole;
}

rts_strings rts_json_strings(rts_ctx *ctx, const rts_json *object, const char *key)
{
    rts_strings list = {0};
    if (rts_json_str(object, key))
        RTS_PUSH(ctx, list, rts_json_str(object, key));
    RTS_JSON_EACH (item, rts_json_get(object, key))
        if (rts_json_text(item))
            RTS_PUSH(ctx, list, rts_json_text(item));
    return list;
}

bool rts_json_matches(const rts_json *object, const char *key, const char *text)
{
    const rts_json *value = text ? rts_json_get(object, key) : NULL;
    RTS_JSON_EACH (item, value)
        if (rts_json_text(item) && rts_glob(rts_json_text(item), text))
            return true;
    return rts_json_text(value) && rts_glob(rts_json_text(value), text);
}

void rts_json_share_member(rts_ctx *ctx, const rts_json *object, const rts_json *member)
{
    if (!cJSON_AddItemReferenceToObject((cJSON *)object, member->string, (cJSON *)member))
        rts_out_of_memory(ctx);
}

void rts_json_fold_case(const rts_json *value)
{
    RTS_JSON_EACH (item, cJSON_IsArray(value) ? value : NULL)
        rts_json_fold_case(item);
    if (!cJSON_IsString(value))
        return;
    rts_str word = rts_str_trim(rts_s(value->valuestring));
    for (size_t i = 0; i < word.n; i++)
        value->valuestring[i] = rts_lower(word.at[i]);
    value->valuestring[word.n] = 0;
}
