/* The line that shows a wait: requests while the indexes are read; size, speed and time left during a download. */
#include "cli.h"

#include <string.h>

enum { BAR = 12, REDRAW = 200, SPEED_WINDOW = 4000, FIRST_ESTIMATE = 700 }; /* the times are in milliseconds */

typedef struct {
    uint64_t time, done;
} sample;

static bool is_shown;
static uint64_t drawn;
/* The speed is that since `older`, which lies one to two windows back. Bytes from an earlier run do not count. */
static sample older, newer;

void cli_clear_progress(void)
{
    if (is_shown)
        cli_write(stderr, "\r\x1b[K", strlen("\r\x1b[K"));
    is_shown = false;
}

/* In bytes a second; 0 while it is too early to tell. */
static uint64_t speed_at(sample now)
{
    if (!older.time || now.done < newer.done) {
        older = newer = now;
    } else if (now.time - newer.time >= SPEED_WINDOW) {
        older = newer;
        newer = now;
    }
    return now.time - older.time < FIRST_ESTIMATE ? 0 : (now.done - older.done) * 1000 / (now.time - older.time);
}

static void describe_download(char *line, size_t room, const char *what, sample now, uint64_t total)
{
    char pace[64] = "";
    uint64_t speed = speed_at(now);
    if (speed && now.done < total) {
        uint64_t seconds = (total - now.done) / speed + 1;
        (void)snprintf(pace, sizeof pace, ", %.1f MB/s, %llu %s left", (double)speed / 1e6,
                       (unsigned long long)(seconds < 100 ? seconds : (seconds + 30) / 60),
                       seconds < 100 ? "s" : "min");
    }
    int filled = total && now.done <= total ? (int)(now.done * BAR / total) : 0;
    (void)snprintf(line, room, "[%.*s%*s] %llu/%llu MB%s: %s", filled, "############", BAR - filled, "",
                   (unsigned long long)(now.done / 1000000), (unsigned long long)(total / 1000000), pace, what);
}

void cli_show_progress(void *user, const char *what, uint64_t done, uint64_t total)
{
    static const char download[] = "downloading ";
    char text[200], line[sizeof text + 8];
    uint64_t now = cli_milliseconds();
    (void)user;
    if (!what) {
        cli_clear_progress();
        older = newer = (sample){0};
        return;
    }
    if (is_shown && now - drawn < REDRAW)
        return;
    if (!strncmp(what, download, strlen(download)))
        describe_download(text, sizeof text, what + strlen(download), (sample){now, done}, total);
    else
        (void)snprintf(text, sizeof text, "%s: %llu of %llu requests", what, (unsigned long long)done,
                       (unsigned long long)total);
    /* A line that fills the last column would scroll. */
    (void)snprintf(line, sizeof line, "\r%.*s\x1b[K", cli_columns(stderr) - 1, text);
    cli_write(stderr, line, strlen(line));
    is_shown = true;
    drawn = now;
}
