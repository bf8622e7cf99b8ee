/* The entry point, the terminal and signals on Linux. */
#include "cli.h"

#include <limits.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

static volatile sig_atomic_t interrupted;

static void on_signal(int number)
{
    /* A second Ctrl-C is obeyed at once. The others often come twice for one cause: to us, and to our group. */
    if (number == SIGINT)
        (void)signal(number, SIG_DFL);
    interrupted = 1;
}

static void on_closed_pipe(int number) { (void)number; }

bool cli_is_terminal(FILE *stream) { return isatty(fileno(stream)); }

bool cli_takes_escapes(FILE *stream) { return stream; }

int cli_columns(FILE *stream)
{
    struct winsize size = {0};
    return !ioctl(fileno(stream), TIOCGWINSZ, &size) && size.ws_col ? size.ws_col : 80;
}

void cli_write(FILE *stream, const char *text, size_t size) { (void)fwrite(text, 1, size, stream); }

bool cli_interrupted(void) { return interrupted; }

void cli_catch_interrupts(bool on)
{
    static bool catching;
    /* Without SA_RESTART, so that a read that blocks, as on a FIFO, ends too. */
    struct sigaction action = {.sa_handler = on ? on_signal : SIG_DFL}, hang_up;
    if (on == catching)
        return;
    catching = on;
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    /* Under nohup it stays ignored. */
    if (!sigaction(SIGHUP, NULL, &hang_up) && hang_up.sa_handler != SIG_IGN)
        sigaction(SIGHUP, &action, NULL);
}

uint64_t cli_milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

const char *cli_own_path(void)
{
    static char path[PATH_MAX];
    return readlink("/proc/self/exe", path, sizeof path - 1) > 0 ? path : NULL;
}

void cli_exit_at_once(void) { _exit(0); }

int main(int count, char **arguments)
{
    /* Handlers, because children would inherit SIG_IGN. A write then fails instead of killing us. */
    (void)signal(SIGPIPE, on_closed_pipe);
    (void)signal(SIGXFSZ, on_closed_pipe);
    (void)signal(SIGCHLD, SIG_DFL);
    return cli_main(count, arguments);
}
