/* Finds programs and runs them as child processes. */
#ifndef RTS_PROCESS_H
#define RTS_PROCESS_H

#include "core/base/memory.h"

#include <stdio.h>

typedef struct {
    rts_strings arguments;   /* the first is the program's path */
    rts_strings environment; /* changes: NAME=VALUE sets, NAME alone removes; the later wins */
    unsigned time_limit;     /* milliseconds; 0 is none */
    enum {
        RTS_CAPTURE_STDOUT, /* its stderr is dropped */
        RTS_CAPTURE_BOTH,
        RTS_TO_LOG,    /* captured, and passed on line by line */
        RTS_TO_STDERR, /* shared with ours, so that its progress bars work */
        RTS_INHERIT    /* its stdin, stdout and stderr are ours */
    } output_mode;

    /* The user's own program, such as an application. It gets signals from the terminal alone, and it and its children
     * may outlast us. Any other child dies with us. */
    bool is_independent;
    FILE *held; /* with rts_become(): a file that stays open, and so locked, for as long as the program runs; or NULL */
    /* If set, called several times a second while the child runs. */
    void (*tick)(void *data);
    void *tick_data;

    const char *output;
    int status; /* its exit code, if it has one */
    bool crashed, timed_out;
    struct rts_running *running; /* private to process.c */
} rts_process;

/* Runs a child to its end, without a shell; only RTS_INHERIT gives it input. An error means that it did not start. */
int rts_run(rts_ctx *ctx, rts_process *process);
/* The same in steps. After rts_start() has succeeded, call rts_is_running() until it is false; it waits a moment. */
int rts_start(rts_ctx *ctx, rts_process *process);
bool rts_is_running(rts_ctx *ctx, rts_process *process);
/* Kills a child that was started, unless it has ended. */
void rts_kill(rts_ctx *ctx, rts_process *process);
/* Replaces this process by that one, on a system that can. It returns only if it did not: 0 where that is impossible.
 */
int rts_become(rts_ctx *ctx, const rts_process *process);
static inline bool rts_succeeded(const rts_process *process)
{
    return !process->status && !process->crashed && !process->timed_out;
}
/* Adds each space-separated word of `words` to the arguments. */
void rts_process_add_words(rts_ctx *ctx, rts_process *process, const char *words);
/* The folders of PATH. */
rts_strings rts_path_folders(rts_ctx *ctx);
/* The first program of that name on PATH, or NULL. */
const char *rts_which(rts_ctx *ctx, const char *name);
/* One argument as the Microsoft C runtime will read it back. */
void rts_put_windows_argument(rts_buf *out, const char *argument);

#endif
