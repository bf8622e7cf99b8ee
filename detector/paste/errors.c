/* Error messages: those of catalog/symptoms.json, and the installers' that carry a name or a version. */
#include "detector/paste/paste.h"

/* Most lines hold no message, and there are many messages; a line's pairs of letters rule out nearly all. */
typedef struct {
    uint32_t seen[32];
} letter_pairs;

static letter_pairs pairs_of(rts_str line)
{
    letter_pairs pairs = {{0}};
    for (size_t i = 1; i < line.n; i++)
        pairs.seen[line.at[i - 1] & 31] |= 1U << (line.at[i] & 31);
    return pairs;
}

static bool holds(rts_str line, const letter_pairs *pairs, const char *text)
{
    for (const char *c = text; c[0] && c[1]; c++)
        if (!(pairs->seen[c[0] & 31] >> (c[1] & 31) & 1))
            return false;
    return rts_str_ihas(line, text);
}

static bool read_unsatisfied(rts_paste *p, const letter_pairs *pairs)
{
    static const char *const openings[] = {"satisfies the requirement ", "No matching distribution found for ",
                                           "there is no version of ", "there are no versions of ", "Because "};
    for (size_t i = 0; i < RTS_COUNT(openings); i++) {
        rts_str s = p->line;
        if (!holds(s, pairs, openings[i]) || !rts_str_seek(&s, openings[i]) ||
            (*openings[i] == 'B' && !rts_str_has(s, "was not found in")))
            continue;
        const rts_requirement *wanted = rts_requirement_parse(p->ctx, rts_str_strip(rts_str_word(&s), "`\"',;."));
        if (!wanted || !rts_package_is_specific(p->ctx, wanted->name))
            return true;
        const char *text = rts_requirement_text(p->ctx, wanted);
        if (!rts_eq(rts_facts_value(&p->machine->symptoms, "unsatisfied"), text))
            rts_paste_symptom(p, "unsatisfied", text);
        if (rts_str_seek(&s, "(from versions: "))
            rts_paste_symptom(p, "offered", rts_text_quote(p->ctx, rts_str_take_until(&s, ")")));
        return true;
    }
    return false;
}

static bool read_refused_wheel(rts_paste *p, const letter_pairs *pairs)
{
    if (!holds(p->line, pairs, "not a supported wheel"))
        return false;
    for (rts_str rest = p->line, word; (word = rts_paste_word(&rest)).n;) {
        const rts_wheel *wheel = rts_wheel_from_filename(
            p->ctx, rts_replace(p->ctx, rts_dup(p->ctx, rts_str_last(word, "/\\")), "%2B", "+"));
        if (wheel && rts_package_is_specific(p->ctx, wheel->name))
            rts_paste_symptom(p, "wrong-python", rts_dup(p->ctx, wheel->tags));
    }
    return true;
}

static bool read_http_error(rts_paste *p, const letter_pairs *pairs)
{
    static const char *const errors[] = {"HTTP error 403",   "HTTP error 404",   "403 Forbidden",
                                         "403: Forbidden",   "404 Not Found",    "404: Not Found",
                                         "403 Client Error", "404 Client Error", "AccessDenied"};
    bool has_url = holds(p->line, pairs, "://");
    bool ours = has_url && (rts_str_ihas(p->line, "rocm") || rts_str_ihas(p->line, "pytorch.org"));
    p->mentions_index |= ours;
    for (size_t i = 0; i < RTS_COUNT(errors); i++) {
        if (holds(p->line, pairs, errors[i]) && (has_url ? ours : p->mentions_index)) {
            rts_paste_symptom(p, "http-error", "");
            return true;
        }
    }
    return false;
}

static void read_availability(rts_paste *p, const letter_pairs *pairs)
{
    rts_str s = p->line;
    bool asked = p->first_output && strstr(p->command, "is_available");
    if (!asked && !(holds(s, pairs, "is_available") && rts_str_seek(&s, "is_available")) &&
        !(holds(s, pairs, "CUDA available") && rts_str_seek(&s, "CUDA available")))
        return;
    s = rts_str_head(s, 60);
    if (rts_str_ihas(s, "false")) {
        rts_paste_symptom(p, "unavailable", "");
        rts_facts_remove(&p->machine->symptoms, "available");
    } else if (rts_str_ihas(s, "true")) {
        rts_paste_symptom(p, "available", "");
        rts_facts_remove(&p->machine->symptoms, "unavailable");
    }
}

bool rts_read_errors(rts_paste *p)
{
    letter_pairs pairs = pairs_of(p->line);
    RTS_EACH_RECORD (record, p->ctx, RTS_SYMPTOMS) {
        /* Its first member is its text in every record of ours, which saves a search by key for each line. */
        const rts_json *first = rts_json_first(record);
        const char *text = *rts_json_key(first) == 't' ? rts_json_text(first) : rts_json_str(record, "text");
        if (holds(p->line, &pairs, text) &&
            (!rts_json_str(record, "with") || rts_str_ihas(p->line, rts_json_str(record, "with"))))
            rts_paste_symptom(p, rts_json_str(record, "symptom"), "");
    }
    read_availability(p, &pairs);
    return read_unsatisfied(p, &pairs) || read_refused_wheel(p, &pairs) || read_http_error(p, &pairs);
}
