/* What a person at a terminal gets: colour, lines that fit, and a question. */
#include "cli.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static void put(FILE *stream, const char *text) { cli_write(stream, text, strlen(text)); }

static bool is_live(FILE *stream)
{
    const char *term = getenv("TERM");
    return cli_is_terminal(stream) && !(term && !strcmp(term, "dumb")) && cli_takes_escapes(stream);
}

static bool begins(const char *text, const char *prefix) { return !strncmp(text, prefix, strlen(prefix)); }

/* A command is there to be copied, so it is left to the terminal, whose own line breaks do not get copied. */
static bool is_command(const char *text)
{
    char word[1024], name[CLI_NAME_SIZE];
    (void)snprintf(word, sizeof word, "%.*s", (int)strcspn(text, " \n"), text);
    return begins(text, "$env:") || begins(cli_program_name(word, name), "python3") ||
           cli_among(name, CLI_PROGRAM " pip uv python py conda sudo export set unset alias source reg cmd docker wsl");
}

/* The length of the text that must stay on one line: a word, a `quotation` with what clings to it, or a command. */
static size_t unbroken_length(const char *text, bool after_colon)
{
    size_t line = strcspn(text, "\n"), n = 0;
    if (after_colon && is_command(text))
        return line;
    for (bool quoted = false; n < line && (quoted || text[n] != ' '); n++)
        quoted ^= text[n] == '`';
    return n;
}

/* Writes the rest of a line, of which `column` characters are out, and breaks it between words. */
static void put_wrapped(FILE *stream, const char *text, size_t column, const char *indent, bool may_be_command)
{
    enum { WIDEST = 100 };
    size_t columns = (size_t)cli_columns(stream), width = columns < WIDEST ? columns : WIDEST;
    for (bool after_colon = may_be_command, is_first = true; *text && *text != '\n'; is_first = false) {
        size_t gap = strspn(text, " "), n = unbroken_length(text + gap, after_colon);
        if (!is_first && column + gap + n >= width) {
            put(stream, "\n");
            put(stream, indent);
            column = strlen(indent);
            text += gap;
            gap = 0;
        }
        cli_write(stream, text, gap + n);
        column += gap + n;
        text += gap + n;
        after_colon = text[-1] == ':';
    }
    put(stream, *text ? "\n" : "");
}

typedef struct {
    const char *text, *colour;
    const char *indent; /* of the lines that continue it; NULL if its line is not to be broken */
} label;

static const label *label_of(const char *line)
{
    static const label labels[] = {{"error:", "1;31", "  "},     {"warning:", "1;33", "  "}, {"note:", "1;36", "  "},
                                   {"hint:", "1;32", "      "},  {"GPU ", "1", NULL},        {"Python ", "1", NULL},
                                   {"Build ", "1", "         "}, {"System ", "1", NULL}};
    for (size_t i = 0; i < sizeof labels / sizeof *labels; i++)
        if (begins(line, labels[i].text))
            return &labels[i];
    return NULL;
}

/* Tables have wide gaps, and JSON and the rest of a command do not begin with a letter. */
static bool is_sentence(const char *line)
{
    size_t n = strcspn(line, "\n");
    for (size_t i = 1; i < n; i++)
        if (line[i] == ' ' && line[i - 1] == ' ')
            return false;
    return isalpha((unsigned char)*line) || *line == '/' || *line == '.';
}

void cli_show(FILE *stream, const char *text)
{
    const char *no_colour = getenv("NO_COLOR"), *indent = NULL;
    bool live = *text && is_live(stream), colour = !(no_colour && *no_colour);
    cli_clear_progress();
    while (live && *text) {
        const label *found = label_of(text);
        size_t n = strcspn(text, "\n"), shown = found ? strlen(found->text) : 0;
        char coloured[32];
        n += text[n] == '\n';
        indent = found ? found->indent : *text == ' ' ? indent : NULL;
        if (found) {
            (void)snprintf(coloured, sizeof coloured, "\x1b[%sm%s\x1b[0m", found->colour, found->text);
            put(stream, colour ? coloured : found->text);
        }
        /* A line of evidence is a quotation. */
        if (indent && !begins(text, "  | "))
            put_wrapped(stream, text + shown, shown, indent, !found || begins(text, "hint:"));
        else if (!found && is_sentence(text))
            put_wrapped(stream, text, 0, "  ", true);
        else
            cli_write(stream, text + shown, n - shown);
        text += n;
    }
    put(stream, text);
}

void cli_show_findings(const char *text, bool quiet)
{
    char *kept = quiet ? calloc(strlen(text) + 1, 1) : NULL, *end = kept;
    bool in_note = false;
    for (const char *line = text; kept && *line;) {
        size_t n = strcspn(line, "\n");
        n += line[n] == '\n';
        if (*line != ' ' && !begins(line, "hint:"))
            in_note = begins(line, "note:");
        if (!in_note)
            end = (char *)memcpy(end, line, n) + n;
        line += n;
    }
    cli_show(stderr, kept ? kept : text);
    free(kept);
}

static void on_log(void *user, const char *line)
{
    (void)user;
    cli_show(stderr, line);
    put(stderr, "\n");
}

static int on_confirm(void *user, const char *question)
{
    char answer[16];
    on_log(user, question);
    put(stderr, "Go ahead? [y/N] ");
    cli_catch_interrupts(false);
    bool yes = fgets(answer, sizeof answer, stdin) && (*answer | 32) == 'y';
    if (!cli_is_terminal(stdin))
        put(stderr, "\n");
    return yes;
}

/* The library asks only while it waits on something that it must clean up after. Until then, as when it
 * reads standard input, Ctrl-C simply ends the program. */
static int on_cancel(void *user)
{
    (void)user;
    cli_catch_interrupts(true);
    return cli_interrupted();
}

void cli_attach(rts_ctx *ctx, bool quiet)
{
    if (!quiet)
        rts_on_log(ctx, on_log, NULL);
    rts_on_confirm(ctx, on_confirm, NULL);
    rts_on_cancel(ctx, on_cancel, NULL);
    if (!quiet && is_live(stderr))
        rts_on_progress(ctx, cli_show_progress, NULL);
}
