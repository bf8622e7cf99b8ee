/* uv has no command that only fills its cache, so the wheels are installed into a folder that is thrown away. */
#include "plugins/uv/unpack_early.h"
#include "core/base/ctx.h"
#include "core/os/child.h"

enum { WORTH_A_RUN = 8 << 20, PAUSE = 10 /* milliseconds */ };

struct rts_unpacker {
    rts_ctx *ctx;
    rts_strings command, waiting;
    rts_process process;
    rts_child *child; /* NULL while none runs */
    rts_cleanup *cleanup;
    const char *target;
};

rts_unpacker *rts_unpacker_new(rts_ctx *ctx, const rts_strings *command)
{
    rts_unpacker *unpacker = RTS_NEW(ctx, rts_unpacker);
    *unpacker = (rts_unpacker){.ctx = ctx, .command = *command};
    return unpacker;
}

static void start(rts_unpacker *u)
{
    rts_ctx *ctx = u->ctx;
    rts_strings variables = rts_os_environment(ctx);
    u->process = (rts_process){.output_mode = RTS_CAPTURE_STDOUT};
    /* Windows allows no symbolic links, but beside the wheels we are likely on the disk of uv's cache. */
    u->target = rts_path(ctx, rts_path_parent(ctx, u->waiting.at[0]), rts_fmt(ctx, "%lx", rts_os_process_id()));
    RTS_LIST_COPY(ctx, u->process.arguments, u->command);
    rts_process_add_words(ctx, &u->process, "--quiet --offline --no-deps --no-compile-bytecode --link-mode");
    rts_process_add_words(ctx, &u->process, RTS_ON_WINDOWS ? "hardlink --target" : "symlink --target");
    RTS_PUSH(ctx, u->process.arguments, u->target);
    for (size_t i = 0; i < u->waiting.n; i++)
        RTS_PUSH(ctx, u->process.arguments, rts_url_of_path(ctx, u->waiting.at[i]));
    RTS_LIST_CLEAR(u->waiting);
    if (rts_child_start(ctx, &u->process, &variables, &u->child))
        u->child = NULL;
    else
        u->cleanup = rts_defer(ctx, rts_child_close, u->child);
}

static void end(rts_unpacker *u)
{
    rts_release(u->ctx, u->cleanup);
    u->child = NULL;
    rts_arena *scratch = rts_scratch_enter(u->ctx);
    rts_remove_tree(u->ctx, u->target);
    rts_scratch_free(u->ctx, scratch);
}

void rts_unpacker_watch(void *unpacker, const char *arrived)
{
    rts_unpacker *u = unpacker;
    rts_stat stat;
    if (rts_ends(arrived, ".whl") && !rts_os_stat(u->ctx, arrived, &stat) && stat.size >= WORTH_A_RUN)
        RTS_PUSH(u->ctx, u->waiting, arrived);
    if (u->child && rts_child_ended(u->child, &u->process))
        end(u);
    /* Only while the download goes on; what arrives last is left to the install itself. */
    if (!arrived && !u->child && u->waiting.n)
        start(u);
}

void rts_unpacker_finish(rts_unpacker *u)
{
    while (u && u->child && !rts_child_ended(u->child, &u->process) && !rts_cancelled(u->ctx))
        rts_os_sleep(PAUSE);
    if (u && u->child)
        end(u);
}
