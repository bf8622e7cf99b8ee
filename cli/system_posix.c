/* The entry point, the terminal and signals on Linux. */
#include "cli.h"

#include <limits.h>
#include <signal.h>
#include <unistd.h>

static volatile sig_atomic_t interrupted;

static void on_signal(int number)
{
    /* A second one is obeyed at once. */
    (void)signal(number, SIG_DFL);
    interrupted = 1;
}

static void on_closed_pipe(int number) { (void)number; }

bool cli_is_terminal(FILE *stream) { return isatty(fileno(stream)); }

bool cli_takes_escapes(FILE *stream) { return stream; }

void cli_write(FILE *stream, const char *text, size_t size) { (void)fwrite(text, 1, size, stream); }

bool cli_interrupted(void) { return interrupted; }

void cli_catch_interrupts(bool on)
{
    static bool catching;
    if (on != catching) {
        (void)signal(SIGINT, on ? on_signal : SIG_DFL);
        (void)signal(SIGTERM, on ? on_signal : SIG_DFL);
    }
    catching = on;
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
