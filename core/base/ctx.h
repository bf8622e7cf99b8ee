/* The context. It holds all of the library's state: memory, options, findings and the caller's callbacks. */
#ifndef RTS_CTX_H
#define RTS_CTX_H

#include "core/base/finding.h"
#include "core/base/options.h"

/* Memory that is handed out piece by piece and freed all at once. Private to memory.c. */
struct rts_arena {
    struct chunk *chunks;
    char *free; /* the unused end of the newest chunk, of `left` bytes */
    size_t left;
    rts_arena *outer; /* the arena that was in use before this scratch arena */
    rts_cleanup *cleanup;
};

/* A zeroed struct is a valid context. */
struct rts_ctx {
    rts_arena lasting, *arena; /* allocations go to `arena`: `lasting`, or a scratch arena */
    rts_cleanup *cleanups;     /* from rts_defer(), the newest first */
    uint64_t cleanup_serial;
    struct rts_unwind *unwind; /* where to jump when memory runs out */

    rts_options given;       /* as set through rts_set() */
    rts_options options;     /* `given`, plus the ROCM_TORCH_SELECT_ variables; only api/ reads these */
    const char *own_program; /* the path of rocm-torch-select, or NULL in a library that was not told */
    struct rts_catalog *catalog;
    const char *set_error;                  /* why the last rts_set() failed */
    const struct rts_result *parsed_result; /* the result that rts_get() last read */
    const struct cJSON *parsed;             /* that result's JSON */

    /* The outcome of the running command, so far. */
    rts_exit status;
    rts_findings findings;

    void (*log)(void *user, const char *text);
    void (*progress)(void *user, const char *what, uint64_t done, uint64_t total);
    int (*confirm)(void *user, const char *question);
    int (*cancel)(void *user);
    void *log_user, *progress_user, *confirm_user, *cancel_user;
};

/* Passes one line to the log callback, without control characters or the secrets of URLs. */
void rts_log(rts_ctx *ctx, const char *format, ...) RTS_PRINTF(2, 3);
/* Calls the progress callback. A NULL `what` ends the display, and a `total` of 0 is an unknown one. */
void rts_progress(rts_ctx *ctx, const char *what, uint64_t done, uint64_t total);
/* Polls the cancel callback. Once that has said yes, the command's status stays RTS_EXIT_CANCELLED. */
bool rts_cancelled(rts_ctx *ctx);

#endif
