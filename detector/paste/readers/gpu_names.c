/* Finds GPUs in free text, by product name or by target. */
#include "detector/gpu/gpu.h"
#include "detector/paste/readers/readers.h"

enum { MOST_NAMES = 8, MOST_TARGETS = 3, NEAR = 48 /* characters */ };

/* The GPUs of one piece of text. */
typedef struct {
    rts_observer *o;
    rts_str text;
    rts_strength strength;
    const char *source;
    rts_observation *named[MOST_NAMES];
    size_t ends[MOST_NAMES], count; /* where each name ends */
} gpu_search;

static rts_observation *observe(const gpu_search *search, rts_rank rank)
{
    rts_observation *seen = rts_observe_gpu(search->o, rank ? RTS_MENTION : search->strength, search->source);
    seen->rank = rank;
    return seen;
}

static rts_str last_part(rts_str text, size_t n) { return rts_str_skip(text, text.n > n ? text.n - n : 0); }

/* People name their processor as a matter of course, except those that are bought for their graphics. */
static bool is_of_processor(const gpu_search *search, const rts_name_match *match, rts_str before)
{
    rts_str key = search->o->line->key;
    if (rts_str_ihas(key, "GPU") || rts_str_ihas(key, "graphics") || search->strength == RTS_TOOL_OUTPUT)
        return false;
    bool is_integrated = match->targets.n &&
                         rts_eq(rts_json_str(rts_target(search->o->ctx, match->targets.at[0]), "kind"), "integrated");
    /* Several fields may share a line: "CPU: i5-12400; GPU: RX 7600". */
    if (rts_str_ihas(key, "CPU") || rts_str_ihas(key, "processor") || rts_str_iis(key, "Model name"))
        return match->is_processor || is_integrated || !rts_str_ihas(last_part(before, NEAR), "GPU:");
    /* "Ryzen 7 8700G w/ Radeon 780M" */
    rts_str lead = last_part(before, NEAR);
    bool is_its_graphics = rts_str_ihas(lead, "Ryzen") && is_integrated;
    rts_str processor = match->is_processor ? rts_s(match->name) : is_its_graphics ? lead : rts_s("");
    return processor.n && !rts_str_ihas(processor, "Ryzen AI");
}

static void find_names(gpu_search *search)
{
    rts_names *names = rts_names_load(search->o->ctx);
    rts_name_match match;
    for (rts_str rest = search->text; search->count < MOST_NAMES && rts_names_in_prose(names, rest, &match);
         rest = rts_str_skip(rest, match.end)) {
        size_t offset = (size_t)(rest.at - search->text.at);
        rts_str before = rts_str_head(search->text, offset + match.start);
        /* "GPU: RX 9070 (before that, RX 580)" */
        bool is_remark =
            search->count && search->strength == RTS_LOG_LINE && rts_str_has(rts_str_last(before, ")"), "(");
        rts_observation *seen = observe(search, is_of_processor(search, &match, before) ? RTS_RANK_IMPLIED
                                                : match.targets.n != 1 || is_remark     ? RTS_RANK_DOUBTFUL
                                                                                        : RTS_RANK_STATED);
        seen->gpu->name = match.name;
        seen->gpu->named = match.targets.n == 1 ? match.targets.at[0] : NULL;
        search->named[search->count] = seen;
        search->ends[search->count++] = offset + match.end;
    }
}

/* A target counts unless it is part of a package's name, a path or a setting. */
static rts_str next_target(rts_str text, rts_str *rest)
{
    for (size_t at; (at = rts_str_ifind(*rest, "gfx")) != RTS_NOWHERE;) {
        *rest = rts_str_skip(*rest, at);
        rts_str before = rts_str_head(text, (size_t)(rest->at - text.at)), target = rts_gfx_take(rest), key = before;
        if (!target.n) {
            *rest = rts_str_skip(*rest, 3);
            continue;
        }
        bool is_value = rts_str_drop_suffix(&key, "arch=") ? !key.n || rts_is_one_of(key.at[key.n - 1], " (")
                                                           : rts_str_drop_suffix(&key, "ArchName=");
        bool joined_before =
            before.n && !is_value && (rts_is_alnum(target.at[-1]) || rts_is_one_of(target.at[-1], "-_/\\=;"));
        if (!joined_before && !(rest->n > 1 && rts_is_one_of(*rest->at, "-_/\\.;") && rts_is_alnum(rest->at[1])))
            return target;
    }
    return rts_s("");
}

/* The name to which a target at this offset belongs: "RX 6700 XT (gfx1030)", "device="RX 7600" n=1 arch=gfx1102". */
static rts_observation *owner_of(const gpu_search *search, size_t at)
{
    for (size_t i = search->count; i--;) {
        if (at <= search->ends[i])
            continue;
        rts_str between = rts_str_head(rts_str_skip(search->text, search->ends[i]), at - search->ends[i]);
        const rts_seen_gpu *gpu = search->named[i]->gpu;
        bool attached = rts_is_one_of(search->text.at[at - 1], "('=") || !gpu->named ||
                        rts_starts(search->text.at + at, gpu->named);
        return between.n < NEAR && attached && !gpu->reported && !rts_str_ihas(between, "radeon") &&
                       search->named[i]->rank != RTS_RANK_IMPLIED
                   ? search->named[i]
                   : NULL;
    }
    return NULL;
}

/* Whether a target that belongs to no name is only someone's guess: a launcher's "GPU arch: gfx1033", or a person's in
 * a sentence or beside the card's name. */
static bool is_guess(const gpu_search *search)
{
    const rts_line *line = search->o->line;
    if (search->strength != RTS_LOG_LINE)
        return search->strength == RTS_MENTION;
    for (size_t i = 0; i < search->count; i++)
        if (search->named[i]->strength != RTS_MENTION)
            return true;
    if (rts_str_has(line->text, "agents=") || rts_str_has(line->text, "ArchName") || rts_str_ihas(line->text, "radeon"))
        return false;
    return line->level || rts_str_ihas(line->key, "arch") || rts_str_ihas(line->key, "target") ||
           rts_str_ihas(line->key, "detected") || rts_str_has(line->key, "_");
}

static void find_targets(gpu_search *search)
{
    rts_str targets[MOST_TARGETS + 1], rest = search->text;
    size_t found = 0;
    while (found <= MOST_TARGETS && (targets[found] = next_target(search->text, &rest)).n)
        found++;
    /* Many targets in a row are a list of what something supports. */
    if (found > (search->count ? MOST_TARGETS : MOST_TARGETS - 1))
        return;
    for (size_t i = 0; i < found; i++) {
        rts_observation *seen = owner_of(search, (size_t)(targets[i].at - search->text.at));
        if (seen && !seen->gpu->named && search->strength == RTS_MENTION)
            seen->rank = RTS_RANK_STATED;
        if (!seen || seen->strength != search->strength)
            seen = observe(search, is_guess(search) ? RTS_RANK_INDIRECT : RTS_RANK_STATED);
        seen->gpu->reported = rts_dup_lower(search->o->ctx, targets[i]);
    }
}

/* A model that the catalog lacks, "RX 9990 XTX"; and a bare "9070" as the value of a field. */
static void find_unnamed_model(const gpu_search *search)
{
    rts_observer *o = search->o;
    rts_str rest = search->text, previous = rts_s("");
    bool in_field = rts_str_ihas(o->line->key, "GPU") || rts_str_ihas(o->line->key, "card");
    rts_name_match match;
    for (rts_str word; (word = rts_paste_word(&rest)).n; previous = word) {
        rts_str model = word, after = rest, suffix = rts_paste_word(&after);
        bool branded = rts_str_ieat(&model, "rx") || rts_str_iis(previous, "rx");
        if (rts_str_take(&model, rts_is_digit).n != 4 || rts_word_in_list(previous, "rtx gtx geforce"))
            continue;
        /* "The RX 6000 series" is no card. */
        if (branded && rts_str_has(word, "000"))
            continue;
        if (branded) {
            observe(search, search->strength == RTS_MENTION ? RTS_RANK_DOUBTFUL : RTS_RANK_STATED)->gpu->name =
                rts_paste_quote(
                    o->ctx,
                    rts_s(rts_fmt(o->ctx, "Radeon %s%.*s %.*s", rts_is_digit(*word.at) ? "RX " : "", RTS_SHOW(word),
                                  rts_word_in_list(suffix, "xt xtx gre") ? (int)suffix.n : 0, suffix.at)));
        } else if ((in_field || rts_word_in_list(previous, "amd radeon")) && word.n == 4 && *word.at >= '5' &&
                   rts_names_typed(rts_names_load(o->ctx), word, &match) && match.targets.n == 1) {
            rts_seen_gpu *gpu = observe(search, RTS_RANK_DOUBTFUL)->gpu;
            gpu->name = match.name;
            gpu->named = match.targets.at[0];
        }
    }
}

/* "GeForce", "RTX 4070", "NVIDIA A100", "Arc A770". "NVIDIA" alone is in too many error messages. */
static void find_other_vendor(const gpu_search *search)
{
    rts_str rest = search->text, previous = rts_s("");
    for (rts_str word; (word = rts_paste_word(&rest)).n; previous = word) {
        rts_str brand = word, model = word;
        bool is_model =
            rts_is_alpha(*word.at) && rts_str_take(&model, rts_is_alpha).n < 3 && model.n && rts_is_digit(*model.at);
        bool is_intel = is_model && rts_word_in_list(previous, "arc tm") && rts_str_ihas(search->text, "Arc");
        if (is_intel || (is_model && rts_word_in_list(previous, "nvidia tesla")) ||
            rts_word_in_list(rts_str_take(&brand, rts_is_alpha), "rtx gtx geforce")) {
            rts_observe_other_gpu(search->o, search->strength, is_intel ? RTS_VENDOR_INTEL : RTS_VENDOR_NVIDIA, -1);
            return;
        }
    }
}

/* "cuda:1", "Device 1", "GPU 1", "1: AMD Radeon ...". */
static int index_in(rts_str text)
{
    static const char *const labels[] = {"cuda:", "device ", "device #", "GPU "};
    uint64_t index;
    for (size_t i = 0; i < RTS_COUNT(labels); i++) {
        rts_str rest = rts_str_head(text, 200);
        if (rts_str_seek(&rest, labels[i]) && rts_str_eat_number(&rest, &index) && index < 16 &&
            (!rest.n || !rts_is_alnum(*rest.at)))
            return (int)index;
    }
    rts_str rest = rts_str_strip(text, "[");
    return rts_str_eat_number(&rest, &index) && index < 16 && rest.n && rts_is_one_of(*rest.at, " :]") &&
                   rts_starts(rts_str_strip(rest, " :]").at, "AMD Radeon")
               ? (int)index
               : -1;
}

void rts_observe_named_gpus(rts_observer *o, rts_strength strength, rts_str text, const char *source)
{
    gpu_search search = {.o = o, .text = text, .strength = strength, .source = source};
    size_t first = o->seen.n;
    find_names(&search);
    find_targets(&search);
    if (!search.count && o->seen.n == first)
        find_unnamed_model(&search);
    /* A Python list of names is in the runtime's order. */
    bool is_list = rts_starts(text.at, "['AMD") && search.count == rts_split(o->ctx, text.at, ",").n;
    for (size_t i = 0; is_list && i < search.count; i++)
        search.named[i]->gpu->index = (int)i;
    if (!is_list && o->seen.n == first + 1)
        o->seen.at[first]->gpu->index = index_in(text);
    find_other_vendor(&search);
}
