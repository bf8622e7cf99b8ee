/* Runs a child: its environment, its output, its time limit. */
#include "core/base/ctx.h"
#include "core/os/child.h"

enum { KEPT_OUTPUT = 64 << 20, GRACE_MILLISECONDS = 10000, TICK_MILLISECONDS = 100 };

rts_strings rts_path_folders(rts_ctx *ctx)
{
    return rts_split(ctx, rts_env(ctx, "PATH"), RTS_ON_WINDOWS ? ";\"" : ":");
}

const char *rts_which(rts_ctx *ctx, const char *name)
{
    rts_strings folders = rts_path_folders(ctx);
    if (RTS_ON_WINDOWS && !rts_glob("*.exe", name))
        name = rts_fmt(ctx, "%s.exe", name);
    for (size_t i = 0; i < folders.n; i++)
        if (rts_os_is_program(ctx, rts_path(ctx, folders.at[i], name)))
            return rts_path(ctx, folders.at[i], name);
    return NULL;
}

void rts_process_add_words(rts_ctx *ctx, rts_process *process, const char *words)
{
    for (rts_str rest = rts_s(words), word; (word = rts_str_word(&rest)).n;)
        RTS_PUSH(ctx, process->arguments, rts_dup(ctx, word));
}

void rts_put_windows_argument(rts_buf *out, const char *argument)
{
    if (*argument && !strpbrk(argument, " \t\n\v\"")) {
        rts_put(out, argument);
        return;
    }
    rts_put_char(out, '"');
    for (const char *c = argument;; c++) {
        /* Backslashes are literal except before a quote, the closing one included. */
        size_t slashes = strspn(c, "\\");
        c += slashes;
        for (size_t i = !*c ? slashes * 2 : *c == '"' ? slashes * 2 + 1 : slashes; i; i--)
            rts_put_char(out, '\\');
        if (!*c)
            break;
        rts_put_char(out, *c);
    }
    rts_put_char(out, '"');
}

static bool same_variable(const char *a, const char *b)
{
    rts_str first = {a, strcspn(a, "=")}, second = {b, strcspn(b, "=")};
    for (size_t i = 0; first.n == second.n && i < first.n; i++)
        if (RTS_ON_WINDOWS ? rts_lower(a[i]) != rts_lower(b[i]) : a[i] != b[i])
            return false;
    return first.n == second.n;
}

static bool is_changed(const char *variable, const rts_strings *changes, size_t from)
{
    for (size_t i = from; i < changes->n; i++)
        if (same_variable(variable, changes->at[i]))
            return true;
    return false;
}

static rts_strings changed_environment(rts_ctx *ctx, const rts_strings *changes)
{
    rts_strings ours = rts_os_environment(ctx), theirs = {0};
    for (size_t i = 0; i < ours.n; i++)
        if (!is_changed(ours.at[i], changes, 0))
            RTS_PUSH(ctx, theirs, ours.at[i]);
    for (size_t i = 0; i < changes->n; i++)
        if (strchr(changes->at[i], '=') && !is_changed(changes->at[i], changes, i + 1))
            RTS_PUSH(ctx, theirs, changes->at[i]);
    return theirs;
}

static void log_lines(rts_ctx *ctx, const rts_buf *output, size_t *logged, bool to_the_end)
{
    rts_str rest = rts_str_skip(rts_buf_str(output), *logged), line;
    if (!to_the_end)
        rest.n -= rts_str_last(rest, "\n").n;
    *logged += rest.n;
    while (rts_str_line(&rest, &line))
        rts_log(ctx, "%.*s", RTS_SHOW(line));
}

struct rts_running {
    rts_child *child;
    rts_cleanup *cleanup;
    rts_buf output;
    size_t logged;
    uint64_t started, deadline, next_tick;
    bool ended, interrupted;
};

int rts_start(rts_ctx *ctx, rts_process *process)
{
    rts_strings environment = changed_environment(ctx, &process->environment);
    struct rts_running *running = RTS_NEW(ctx, struct rts_running);
    process->output = "";
    process->status = -1;
    process->crashed = process->timed_out = false;
    int error = rts_child_start(ctx, process, &environment, &running->child);
    if (error == ENOMEM)
        rts_out_of_memory(ctx);
    if (error)
        return error;
    running->cleanup = rts_defer(ctx, rts_child_close, running->child);
    running->output.ctx = ctx;
    running->started = rts_os_milliseconds();
    running->deadline = process->time_limit ? running->started + process->time_limit : UINT64_MAX;
    process->running = running;
    return 0;
}

void rts_kill(rts_ctx *ctx, rts_process *process)
{
    if (!process->running)
        return;
    rts_release(ctx, process->running->cleanup);
    process->output = rts_buf_text(&process->running->output);
    process->running = NULL;
}

bool rts_is_running(rts_ctx *ctx, rts_process *process)
{
    struct rts_running *running = process->running;
    if (!running)
        return false;
    /* A wait adds at most a hundredth to the child's time. */
    uint64_t now = rts_os_milliseconds(), share = 1 + (now - running->started) / 100;
    char block[8192];
    size_t n = rts_child_read(running->child, block, sizeof block,
                              running->ended ? 0
                              : share < 20   ? (unsigned)share
                                             : 20);
    if (running->output.n < KEPT_OUTPUT)
        rts_put_str(&running->output, (rts_str){block, n});
    if (process->output_mode == RTS_TO_LOG)
        log_lines(ctx, &running->output, &running->logged, running->ended && !n);
    /* Its own children may hold the pipe open, so its end counts, not the pipe's. */
    bool is_over = running->ended && (!n || running->output.n >= KEPT_OUTPUT);
    running->ended = running->ended || rts_child_ended(running->child, process);
    if (!running->ended && !running->interrupted && rts_cancelled(ctx) && !process->is_independent) {
        running->interrupted = true;
        rts_child_interrupt(running->child);
        running->deadline = rts_os_milliseconds() + (process->time_limit ? 0 : GRACE_MILLISECONDS);
    }
    if (process->tick && now >= running->next_tick) {
        running->next_tick = now + TICK_MILLISECONDS;
        process->tick(process->tick_data);
    }
    process->timed_out = !running->ended && now >= running->deadline;
    if (is_over || process->timed_out)
        rts_kill(ctx, process);
    return process->running;
}

int rts_run(rts_ctx *ctx, rts_process *process)
{
    int error = rts_start(ctx, process);
    while (!error && rts_is_running(ctx, process))
        continue;
    return error;
}

int rts_become(rts_ctx *ctx, const rts_process *process)
{
    rts_strings environment = changed_environment(ctx, &process->environment);
    return rts_child_become(ctx, process, &environment);
}
