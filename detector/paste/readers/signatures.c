/* Error lines, and the messages of catalog/symptoms.json. */
#include "detector/paste/readers/readers.h"

enum { BUCKETS = 1024, NEAR_LINES = 12, LONGEST_QUOTE = 400 };

/* One record of the catalog, and how far this paste has matched it. */
typedef struct {
    const rts_json *record;
    const char *with, *near;
    unsigned cleared_by;
    unsigned near_line, near_block; /* where `near` was last seen; line 0 is nowhere */
    rts_observation *waiting;       /* a match whose `near` may still follow */
    unsigned waiting_line, waiting_block;
} signature;

/* The `text` or the `near` of a signature. Patterns are chained by their first two characters, so that the time for a
 * line does not grow with the catalog. */
typedef struct pattern {
    rts_str text;
    signature *owner;
    bool is_near;
    size_t tried_in; /* the last passage in which it was found */
    struct pattern *next;
} pattern;

typedef struct {
    pattern *buckets[BUCKETS];
    size_t passages;            /* 0 until the buckets are filled */
    rts_observation *traceback; /* one whose exception has not come yet */
} signature_state;

void rts_passage_join(rts_passage *passage, const rts_observer *o, const char *seam)
{
    rts_str above = o->previous ? o->previous->text : rts_s("");
    rts_str parts[] = {rts_str_skip(above, above.n > RTS_LONGEST_TAIL ? above.n - RTS_LONGEST_TAIL : 0), rts_s(seam),
                       o->line->text, rts_s(" ")};
    size_t n = 0;
    for (size_t i = 0; i < RTS_COUNT(parts); n += parts[i++].n)
        memcpy(passage->buffer + n, parts[i].at, parts[i].n);
    passage->buffer[n] = 0;
    passage->text = (rts_str){passage->buffer, n};
    passage->own = parts[0].n + parts[1].n;
}

static rts_observation *new_symptom(rts_observer *o, const rts_passage *passage, size_t at, const char *name,
                                    const char *value)
{
    rts_observation *seen = rts_observation_new(o, RTS_SUBJECT_SYMPTOM, rts_message_strength(o->line), name, value);
    if (at < passage->own && o->previous) {
        seen->strength = rts_message_strength(o->previous);
        seen->place = o->previous->message ? o->previous->message : o->previous->number;
        seen->evidence = rts_fmt(o->ctx, "line %u: %s", o->previous->number,
                                 rts_paste_quote(o->ctx, rts_str_head(passage->text, LONGEST_QUOTE)));
    }
    return seen;
}

rts_observation *rts_passage_symptom(rts_observer *o, const rts_passage *passage, size_t at, const char *name,
                                     const char *value)
{
    rts_observation *seen = new_symptom(o, passage, at, name, value);
    RTS_PUSH(o->ctx, o->seen, seen);
    return seen;
}

static size_t bucket_of(const char *text) { return (size_t)(text[0] & 31) << 5 | (size_t)(text[1] & 31); }

static void add_pattern(signature_state *state, rts_ctx *ctx, signature *owner, const char *text, bool is_near)
{
    if (!text || strlen(text) < 2)
        return;
    pattern *added = RTS_NEW(ctx, pattern), **last = &state->buckets[bucket_of(text)];
    *added = (pattern){.text = rts_s(text), .owner = owner, .is_near = is_near};
    while (*last)
        last = &(*last)->next;
    *last = added;
}

static unsigned changes_that_clear(const rts_json *record)
{
    static const char *const changes[] = {"install", "gpu-found", "override", "kernel"}; /* in the order of the bits */
    unsigned bits = 0;
    for (size_t i = 0; i < RTS_COUNT(changes); i++)
        bits |= (unsigned)rts_json_matches(record, "cleared_by", changes[i]) << i;
    return rts_json_get(record, "cleared_by") || rts_json_true(record, "context") ? bits : RTS_CLEARED_BY_INSTALL;
}

static void load_signatures(signature_state *state, rts_ctx *ctx)
{
    RTS_EACH_RECORD (record, ctx, RTS_SYMPTOMS) {
        signature *each = RTS_NEW(ctx, signature);
        *each = (signature){.record = record,
                            .with = rts_json_str(record, "with"),
                            .near = rts_json_str(record, "near"),
                            .cleared_by = changes_that_clear(record)};
        add_pattern(state, ctx, each, each->near, true);
        add_pattern(state, ctx, each, rts_json_str(record, "text"), false);
    }
}

/* The first word, or last part of a path, that matches the glob. */
static const char *capture(rts_ctx *ctx, rts_str text, const char *glob)
{
    for (rts_str word; (word = rts_paste_word(&text)).n;) {
        char name[128] = {0};
        word = rts_str_head(rts_str_last(word, "/\\:"), sizeof name - 1);
        memcpy(name, word.at, word.n);
        if (rts_glob(glob, name))
            return rts_paste_quote(ctx, word);
    }
    return NULL;
}

/* A program that prints the message bare begins a line with it, and adds nothing but details. */
static bool stands_alone(rts_observer *o, const rts_passage *passage, size_t at, size_t n)
{
    rts_str rest = rts_str_skip(passage->text, at + n);
    return at == passage->own && !rts_ends_as_sentence(rest) && !rts_has_ordinary_word(o->ctx, rest);
}

static bool is_near(const rts_line *line, unsigned number, unsigned block)
{
    return number && (block == line->block || line->number - number <= NEAR_LINES);
}

static void found_text(rts_observer *o, const rts_passage *passage, size_t at, const pattern *found)
{
    signature *s = found->owner;
    const rts_line *line = o->line;
    const char *glob = rts_json_str(s->record, "capture"), *value = "";
    bool is_context = rts_json_true(s->record, "context");
    bool with_here = !s->with || rts_str_ihas(line->text, s->with) || rts_str_ihas(rts_s(line->command), s->with);
    if ((line->is_command && !is_context) || (!with_here && !rts_str_ihas(passage->text, s->with)) ||
        rts_json_matches(s->record, "unless", line->text.at) ||
        (glob && !(value = capture(o->ctx, rts_str_skip(passage->text, at < passage->own ? 0 : passage->own), glob))))
        return;
    rts_observation *seen = new_symptom(o, passage, at, rts_json_str(s->record, "symptom"), value);
    seen->quote = found->text.at;
    seen->is_context = is_context;
    seen->cleared_by = s->cleared_by;
    if (stands_alone(o, passage, at, found->text.n))
        seen->strength = RTS_LOG_LINE;
    if (!with_here && o->previous && rts_message_strength(o->previous) == RTS_MENTION)
        seen->strength = RTS_MENTION;
    if (!s->near || is_near(line, s->near_line, s->near_block)) {
        RTS_PUSH(o->ctx, o->seen, seen);
    } else {
        s->waiting = seen;
        s->waiting_line = line->number;
        s->waiting_block = line->block;
    }
}

static void found_near(rts_observer *o, signature *s)
{
    s->near_line = o->line->number;
    s->near_block = o->line->block;
    if (s->waiting && is_near(o->line, s->waiting_line, s->waiting_block))
        RTS_PUSH(o->ctx, o->seen, s->waiting);
    s->waiting = NULL;
}

/* Finds the patterns that end in the current line. */
static void search(signature_state *state, rts_observer *o, const char *seam)
{
    rts_passage passage;
    rts_passage_join(&passage, o, seam);
    if (!state->passages++)
        load_signatures(state, o->ctx);
    for (size_t at = 0; at + 1 < passage.text.n; at++) {
        for (pattern *each = state->buckets[bucket_of(passage.text.at + at)]; each; each = each->next) {
            rts_str rest = rts_str_skip(passage.text, at);
            if (at + each->text.n <= passage.own || each->tried_in == state->passages ||
                !rts_str_ieat(&rest, each->text.at))
                continue;
            each->tried_in = state->passages;
            if (each->is_near)
                found_near(o, each->owner);
            else
                found_text(o, &passage, at, each);
        }
    }
}

static bool is_in_identifier(char c) { return rts_is_alnum(c) || c == '_'; }

static bool is_between_identifiers(char c) { return !is_in_identifier(c); }

/* Whether a word has the shape of an error's name. `after` is the rest of its line. */
static bool names_error(rts_str word, rts_str after)
{
    rts_str stem = word;
    /* "RuntimeError" and "WinError"; but with a bracket it is code that raises one. */
    if (rts_str_drop_suffix(&stem, "Error") && stem.n && *stem.at >= 'A' && *stem.at <= 'Z')
        return !rts_starts(after.at, "(");
    if (rts_str_eat(&stem, "hipError") || rts_str_eat(&stem, "cudaError"))
        return stem.n && rts_is_alpha(*stem.at);
    /* "HIPBLAS_STATUS_NOT_SUPPORTED". */
    if (rts_str_has(word, "_STATUS_"))
        return !rts_str_has(word, "SUCCESS") && !rts_starts(after.at, "=");
    return (rts_str_is(word, "Errno") && after.n > 1 && rts_is_digit(after.at[1])) ||
           (rts_str_iis(word, "error") && after.n > 2 && rts_starts(after.at, ": "));
}

/* The error that a sentence quotes, such as the "RuntimeError" of "It stops with RuntimeError: ...". */
static rts_str quoted_error(rts_str text)
{
    rts_str found = rts_s("");
    if (rts_starts(text.at, "except "))
        return found;
    while (text.n && (!found.n || rts_str_is(found, "error"))) {
        rts_str_take(&text, is_between_identifiers);
        rts_str word = rts_str_take(&text, is_in_identifier);
        if (names_error(word, text))
            found = rts_str_iis(word, "error") ? rts_s("error") : word;
    }
    return found;
}

static bool read_line(void *data, rts_observer *o)
{
    signature_state *state = data;
    const rts_line *line = o->line;
    rts_str error = line->message || line->is_frame ? line->error : quoted_error(line->text);
    if (error.n)
        rts_observe(o, RTS_SUBJECT_ERROR, line->error.n ? RTS_LOG_LINE : RTS_MENTION, rts_paste_quote(o->ctx, error),
                    "")
            ->cleared_by = RTS_CLEARED_BY_INSTALL;
    if (error.n)
        state->traceback = NULL;
    else if (rts_str_is(line->text, "Traceback (most recent call last):"))
        state->traceback = rts_observation_new(o, RTS_SUBJECT_ERROR, RTS_LOG_LINE, "error", "");
    search(state, o, " ");
    /* A line as wide as a terminal may have been cut within a word. */
    if (o->previous && (o->previous->text.n == 80 || o->previous->text.n == 120))
        search(state, o, "");
    return false;
}

/* A command shows no error, but a flag such as --use-zluda is context. */
static void read_command(void *state, rts_observer *o) { search(state, o, "\n"); }

/* A traceback that was cut before its last line still shows a failure. */
static void finish(void *data, rts_observer *o)
{
    const signature_state *state = data;
    if (state->traceback)
        RTS_PUSH(o->ctx, o->seen, state->traceback);
}

const rts_reader rts_signature_reader = {sizeof(signature_state), read_line, read_command, finish};
