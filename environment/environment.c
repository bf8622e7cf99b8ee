/* Locks an environment, and finds its folders. */
#include "environment/environment.h"
#include "detector/python/python.h"
#include "environment/transaction.h"
#include "plugins/installer.h"

#define HOLDER "holder" /* the process that has the lock */
#define NESTED "nested"

enum { LOCK_POLL_MILLISECONDS = 100 };

static bool open_lock(rts_ctx *ctx, const char *state, rts_file *lock)
{
    const char *path = rts_path(ctx, state, "lock");
    if (rts_make_folders(ctx, state, false) || !rts_os_can_read_and_write(ctx, state))
        return false;
    /* In a shared environment the file may be another user's; reading it is enough to lock it. */
    return !rts_file_open(ctx, path, "ab", lock) || !rts_file_open(ctx, path, "rb", lock);
}

/* The file is opened anew at each try: a run that made the environment in vain removes it, lock and all. */
static bool lock_first(rts_environment *environment, const rts_strings *states, const char *prefix)
{
    rts_ctx *ctx = environment->ctx;
    for (bool said = false; !environment->state; said = true) {
        size_t i = 0;
        while (i < states->n && !open_lock(ctx, states->at[i], &environment->lock))
            i++;
        if (i == states->n)
            return rts_fail(ctx, RTS_EXIT_INSTALL, "write-failed",
                            "run it as that folder's owner, or pass --venv with a folder of your own",
                            "cannot write in %s", prefix);
        if (rts_os_try_lock(environment->lock.stream) && rts_exists(ctx, rts_path(ctx, states->at[i], "lock"))) {
            environment->state = states->at[i];
            rts_write_file(ctx, rts_path(ctx, states->at[i], HOLDER), rts_s(rts_fmt(ctx, "%lu", rts_os_process_id())));
            break;
        }
        rts_file_close(ctx, &environment->lock);
        const char *holder = rts_read_small(ctx, rts_path(ctx, states->at[i], HOLDER));
        if (holder && rts_env(ctx, RTS_PARENTS_VARIABLE) &&
            rts_word_in_list(rts_s(holder), rts_env(ctx, RTS_PARENTS_VARIABLE))) {
            const char *inside = rts_path(ctx, states->at[i], NESTED);
            environment->is_nested = true;
            return lock_first(environment, &(rts_strings){&inside, 1, 0}, prefix);
        }
        if (!said)
            rts_log(ctx, "waiting for another install into %s to end", prefix);
        if (rts_cancelled(ctx))
            return false;
        rts_os_sleep(LOCK_POLL_MILLISECONDS);
    }
    return true;
}

bool rts_environment_lock_folder(rts_environment *environment, const char *prefix)
{
    rts_strings states = {0};
    RTS_PUSH(environment->ctx, states, rts_path(environment->ctx, prefix, RTS_STATE_FOLDER));
    return lock_first(environment, &states, prefix);
}

bool rts_environment_lock(rts_environment *environment)
{
    rts_interpreter *python = environment->machine->interpreter;
    rts_strings states = rts_state_folders(environment->ctx, python);
    return lock_first(environment, &states, python->prefix) && rts_transaction_recover(environment);
}

void rts_environment_unlock(rts_environment *environment)
{
    static const char *const passing[] = {RTS_DOWNLOADS_FOLDER, HOLDER, NESTED};
    for (size_t i = 0; environment->state && i < RTS_COUNT(passing); i++)
        rts_remove_tree(environment->ctx, rts_path(environment->ctx, environment->state, passing[i]));
    rts_file_close(environment->ctx, &environment->lock);
    environment->state = NULL;
}

const char *rts_environment_state(rts_ctx *ctx, const rts_interpreter *python)
{
    rts_strings states = rts_state_folders(ctx, python);
    for (size_t i = 0; i < states.n; i++)
        if (rts_is_folder(ctx, states.at[i]))
            return states.at[i];
    return NULL;
}

rts_strings rts_own_sites(rts_ctx *ctx, const rts_interpreter *python)
{
    rts_strings sites = {0};
    for (size_t i = 0; i < python->site.n; i++)
        if (rts_path_is_within(python->site.at[i], python->prefix) && rts_ends(python->site.at[i], "-packages") &&
            !rts_eq(python->site.at[i], python->user_site))
            RTS_PUSH(ctx, sites, python->site.at[i]);
    /* sys.path has only folders that exist, and an embedded Python starts without this one. */
    if (!sites.n && RTS_ON_WINDOWS)
        RTS_PUSH(ctx, sites, rts_path(ctx, python->prefix, "Lib\\site-packages"));
    for (size_t i = 0; !sites.n && python->is_embedded && i < python->site.n; i++)
        if (rts_glob("*/lib/python3.??", python->site.at[i]))
            RTS_PUSH(ctx, sites,
                     rts_fmt(ctx, "%s/lib/%s/site-packages", python->prefix, rts_path_name(ctx, python->site.at[i])));
    if (python->user_site)
        RTS_PUSH(ctx, sites, python->user_site);
    return sites;
}

const char *rts_site_packages(rts_ctx *ctx, const rts_interpreter *python)
{
    rts_strings sites = rts_own_sites(ctx, python);
    for (size_t i = 0; i < sites.n; i++)
        if (i + 1 == sites.n || rts_os_can_read_and_write(ctx, sites.at[i]))
            return sites.at[i];
    return python->prefix;
}

const char *rts_scripts_folder(rts_ctx *ctx, const rts_interpreter *python)
{
    return rts_path(ctx, python->prefix, RTS_ON_WINDOWS ? "Scripts" : "bin");
}
