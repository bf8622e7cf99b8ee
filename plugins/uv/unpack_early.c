/* uv has no command that only fills its cache, so the wheels are installed into a folder that is thrown away. */
#include "plugins/uv/unpack_early.h"
#include "core/os/os.h"
#include "plugins/uv/uv.h"

enum {
    WORTH_A_RUN = 8 << 20,
    LOOK_INTERVAL = 100, /* milliseconds; each look at the child holds the download up for a moment */
};

struct rts_unpacker {
    rts_ctx *ctx;
    rts_process command; /* without the target and the wheels */
    rts_strings waiting;
    rts_process child;
    const char *target; /* NULL while no child runs */
    uint64_t next_look;
};

rts_unpacker *rts_unpacker_new(const rts_installer *installer)
{
    rts_ctx *ctx = installer->ctx;
    rts_unpacker *u = RTS_NEW(ctx, rts_unpacker);
    rts_strings of_cache = rts_installer_options(installer, "directory project config-file no-config cache-dir");
    *u = (rts_unpacker){.ctx = ctx, .command = rts_uv_process(installer)};
    u->command.tick = NULL;
    rts_process_add_words(ctx, &u->command,
                          "pip install --offline --no-deps --no-compile-bytecode --no-require-hashes");
    /* Windows allows no symbolic links, but beside the wheels we are likely on the disk of uv's cache. */
    RTS_PUSH(ctx, u->command.arguments, RTS_ON_WINDOWS ? "--link-mode=hardlink" : "--link-mode=symlink");
    RTS_PUSH(ctx, u->command.arguments, rts_fmt(ctx, "--python=%s", installer->python->executable));
    for (size_t i = 0; i < of_cache.n; i++)
        RTS_PUSH(ctx, u->command.arguments, of_cache.at[i]);
    for (rts_str unset = rts_s("UV_CONSTRAINT UV_OVERRIDE UV_EXCLUDE UV_REQUIRE_HASHES"); unset.n;)
        RTS_PUSH(ctx, u->command.environment, rts_dup(ctx, rts_str_word(&unset)));
    return u;
}

static void start(rts_unpacker *u)
{
    rts_ctx *ctx = u->ctx;
    const char *target =
        rts_path(ctx, rts_path_parent(ctx, u->waiting.at[0]), rts_fmt(ctx, "%lx", rts_os_process_id()));
    u->child = u->command;
    RTS_LIST_COPY(ctx, u->child.arguments, u->command.arguments);
    RTS_LIST_COPY(ctx, u->child.environment, u->command.environment);
    RTS_PUSH(ctx, u->child.arguments, rts_fmt(ctx, "--target=%s", target));
    for (size_t i = 0; i < u->waiting.n; i++)
        RTS_PUSH(ctx, u->child.arguments, rts_url_of_path(ctx, u->waiting.at[i]));
    RTS_LIST_CLEAR(u->waiting);
    rts_note_program_tried(ctx, &u->child);
    u->target = rts_start(ctx, &u->child) ? NULL : target;
}

static void look_at_child(rts_unpacker *u)
{
    if (rts_is_running(u->ctx, &u->child))
        return;
    rts_arena *scratch = rts_scratch_enter(u->ctx);
    rts_remove_tree(u->ctx, u->target);
    rts_scratch_free(u->ctx, scratch);
    u->target = NULL;
}

void rts_unpacker_watch(void *unpacker, const char *arrived)
{
    rts_unpacker *u = unpacker;
    rts_stat stat;
    if (rts_ends(arrived, ".whl") && !rts_os_stat(u->ctx, arrived, &stat) && stat.size >= WORTH_A_RUN)
        RTS_PUSH(u->ctx, u->waiting, arrived);
    /* What arrives last is left to the install itself. */
    if (arrived || !u->waiting.n)
        return;
    if (u->target && rts_os_milliseconds() >= u->next_look) {
        look_at_child(u);
        u->next_look = rts_os_milliseconds() + LOOK_INTERVAL;
    }
    if (!u->target)
        start(u);
}

void rts_unpacker_finish(void *unpacker)
{
    rts_unpacker *u = unpacker;
    while (u->target)
        look_at_child(u);
}
