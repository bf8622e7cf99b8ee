/* What a person at a terminal gets: colour, progress and a question. */
#include "cli.h"

#include <stdlib.h>
#include <string.h>

static bool progress_shown;

static void put(FILE *stream, const char *text) { cli_write(stream, text, strlen(text)); }

static bool is_live(FILE *stream)
{
    const char *term = getenv("TERM");
    return cli_is_terminal(stream) && !(term && !strcmp(term, "dumb")) && cli_takes_escapes(stream);
}

static void clear_progress(void)
{
    if (progress_shown)
        put(stderr, "\r\x1b[K");
    progress_shown = false;
}

void cli_show(FILE *stream, const char *text)
{
    static const char *const labels[][2] = {{"error:", "1;31"}, {"warning:", "1;33"}, {"note:", "1;36"},
                                            {"hint:", "1;32"},  {"GPU ", "1"},        {"Python ", "1"},
                                            {"Build ", "1"},    {"System ", "1"}};
    const char *no_colour = getenv("NO_COLOR");
    bool colour = *text && !(no_colour && *no_colour) && is_live(stream);
    clear_progress();
    while (colour && *text) {
        size_t n = strcspn(text, "\n"), plain = 0;
        n += text[n] == '\n';
        for (size_t i = 0; !plain && i < sizeof labels / sizeof *labels; i++) {
            if (strncmp(text, labels[i][0], strlen(labels[i][0])) != 0)
                continue;
            char coloured[32];
            (void)snprintf(coloured, sizeof coloured, "\x1b[%sm%s\x1b[0m", labels[i][1], labels[i][0]);
            put(stream, coloured);
            plain = strlen(labels[i][0]);
        }
        cli_write(stream, text + plain, n - plain);
        text += n;
    }
    put(stream, text);
}

void cli_show_findings(const char *text, bool quiet)
{
    bool in_note = false;
    while (quiet && *text) {
        size_t n = strcspn(text, "\n");
        n += text[n] == '\n';
        if (*text != ' ' && strncmp(text, "hint:", strlen("hint:")) != 0)
            in_note = !strncmp(text, "note:", strlen("note:"));
        if (!in_note)
            cli_write(stderr, text, n);
        text += n;
    }
    cli_show(stderr, text);
}

static void on_log(void *user, const char *line)
{
    (void)user;
    clear_progress();
    put(stderr, line);
    put(stderr, "\n");
}

static void on_progress(void *user, const char *what, uint64_t done, uint64_t total)
{
    enum { BAR = 16 };
    static char last[160];
    char line[sizeof last];
    (void)user;
    if (!what) {
        clear_progress();
        return;
    }
    int filled = total && done <= total ? (int)(done * BAR / total) : 0;
    if (strncmp(what, "download", strlen("download")) != 0)
        (void)snprintf(line, sizeof line, "\r%.50s: %llu of %llu requests\x1b[K", what, (unsigned long long)done,
                       (unsigned long long)total);
    else
        (void)snprintf(line, sizeof line, "\r[%.*s%*s] %llu/%llu MB %.44s\x1b[K", filled, "################",
                       BAR - filled, "", (unsigned long long)(done / 1000000), (unsigned long long)(total / 1000000),
                       what + strlen("downloading "));
    if (!progress_shown || strcmp(line, last) != 0)
        put(stderr, line);
    memcpy(last, line, sizeof last);
    progress_shown = true;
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
        rts_on_progress(ctx, on_progress, NULL);
}
