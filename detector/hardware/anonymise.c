/* Keeps a person's name, their host's name and their folders out of a report. */
#include "detector/hardware/probe.h"

static bool is_name_character(char c) { return rts_is_alnum(c) || (unsigned char)c >= 0x80; }

/* Whole words only, and not a word that is part of what we report: many a host is called "rocm". */
static const char *without_word(rts_ctx *ctx, const char *text, const char *word)
{
    rts_buf out = {.ctx = ctx};
    rts_str rest = rts_s(text);
    size_t n = strlen(word);
    if (n < 2 || !rts_is_alpha(*word) ||
        rts_word_in_list(rts_s(word), "amd rocm hip gpu torch linux opt lib dev generic microsoft oem"))
        return text;
    for (size_t at; (at = rts_str_ifind(rest, word)) != RTS_NOWHERE; rest = rts_str_skip(rest, at + n)) {
        bool whole = (rest.at + at == text || !is_name_character(rest.at[(ptrdiff_t)at - 1])) &&
                     !is_name_character(rest.at[at + n]);
        rts_put_str(&out, rts_str_head(rest, whole ? at : at + n));
        rts_put(&out, whole ? "x" : "");
    }
    rts_put_str(&out, rest);
    return rts_buf_text(&out);
}

static const char *without_words(rts_ctx *ctx, const rts_strings *words, const char *text)
{
    for (size_t i = 0; text && i < words->n; i++)
        text = without_word(ctx, text, words->at[i]);
    return text;
}

/* Of a path, only the ROCm version stays, and whether it is in a standard place. */
static const char *public_path(rts_ctx *ctx, const char *path)
{
    rts_str rest = rts_s(path), version = rts_s("");
    const char *place = rts_starts(path, "/opt/rocm")                 ? "/opt/"
                        : rts_glob("?:\\Program Files\\AMD\\*", path) ? "Program Files\\AMD\\"
                                                                      : ".../";
    while (rts_str_seek(&rest, "rocm")) {
        rts_str number = rts_str_strip(rts_str_head(rest, 24), "-_ /\\");
        if (number.n && rts_is_digit(*number.at))
            version = rts_str_head(number, strspn(number.at, "0123456789."));
    }
    return rts_fmt(ctx, "%srocm%s%.*s", place, version.n ? "-" : "", RTS_SHOW(version));
}

/* What a paste's lines said may hold anything. */
static void blank_paths(rts_facts *facts)
{
    for (size_t i = 0; i < facts->n; i++)
        if (facts->at[i].value && strpbrk(facts->at[i].value, "/\\"))
            facts->at[i].value = "";
}

/* Of an error that we do not know, only the name of its exception stays. */
static rts_facts error_names(rts_ctx *ctx, const rts_facts *errors)
{
    rts_facts names = {0};
    for (size_t i = 0; i < errors->n; i++) {
        rts_str name = rts_s(errors->at[i].name);
        bool is_exception = rts_str_all(name, rts_is_alnum) && rts_glob("*error", name.at);
        rts_facts_set(ctx, &names, is_exception ? name.at : "error", "", NULL);
    }
    return names;
}

static void anonymise_machine(rts_ctx *ctx, rts_machine *machine)
{
    rts_strings words = rts_os_identity(ctx);
    machine->kernel = without_words(ctx, &words, machine->kernel);
    for (size_t i = 0; i < machine->system_rocm.n; i++)
        machine->system_rocm.at[i].value =
            without_words(ctx, &words, public_path(ctx, machine->system_rocm.at[i].value));
    for (size_t i = 0; i < machine->host.n; i++)
        machine->host.at[i].value = without_words(ctx, &words, machine->host.at[i].value);
    /* A mask or an override holds numbers. Anything else in one is unknown text. */
    for (size_t i = 0; i < machine->variables.n; i++) {
        const char **value = &machine->variables.at[i].value;
        if (strspn(*value, "0123456789,.-+x\" ") < strlen(*value) && !rts_gfx_parse(ctx, rts_s(*value)))
            *value = rts_fmt(ctx, "%.*sinvalid", (int)strspn(*value, "0123456789,"), *value);
    }
    if (!machine->origin)
        return;
    blank_paths(&machine->symptoms);
    blank_paths(&machine->assumed);
    blank_paths(&machine->disputed);
    machine->errors = error_names(ctx, &machine->errors);
    machine->torch_evidence = NULL;
}

void rts_anonymise(rts_ctx *ctx, rts_machine *machine)
{
    anonymise_machine(ctx, machine);
    if (machine->without_mentions)
        anonymise_machine(ctx, machine->without_mentions);
}
