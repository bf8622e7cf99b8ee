/* uv sync: the lock as it is, with a set in the place of its GPU packages. The project's files do not change. */
#include "api/commands/backend.h"
#include "api/commands/uv_commands.h"
#include "core/base/limits.h"
#include "core/model/package.h"
#include "environment/guard.h"
#include "plugins/uv/sync.h"
#include "resolver/net/cache.h"
#include "resolver/rules/installed_set.h"

/* A stamp, in our cache, spares `uv run` the decision. Its lines are a digest of the lock and the installed packages,
 * the environment, its site-packages, and the hidden names. */
enum { DIGEST, PREFIX, SITE, FIRST_HIDDEN };

static const char *stamp_path(rts_job *job, const rts_uv_sync *sync)
{
    rts_ctx *ctx = job->ctx;
    rts_arguments key;
    RTS_LIST_COPY(ctx, key, sync->request.arguments);
    rts_arguments_add(ctx, &key, NULL, sync->folder ? sync->folder : rts_os_absolute(ctx, "."));
    if (rts_arguments_find(&key, "active"))
        rts_arguments_add(ctx, &key, "active", rts_env(ctx, "VIRTUAL_ENV"));
    return rts_cache_folder(ctx)
               ? rts_path(ctx, rts_cache_folder(ctx), rts_fmt(ctx, "synced/%s", rts_job_key(job, &key)))
               : NULL;
}

static const char *digest(rts_ctx *ctx, const rts_uv_sync *sync, const char *prefix, const char *site)
{
    rts_str lock = rts_uv_sync_lock(ctx, sync);
    rts_strings names = {0};
    /* A change that was killed must be taken back first. */
    uint64_t hash =
        rts_str_hash(lock) + rts_exists(ctx, rts_path(ctx, prefix, RTS_STATE_FOLDER "/" RTS_PENDING_FOLDER));
    rts_os_list(ctx, site, &names);
    for (size_t i = 0; i < names.n; i++)
        hash += rts_ends(names.at[i], ".dist-info") ? rts_str_hash(rts_s(names.at[i])) : 0;
    return rts_fmt(ctx, "%llx", (unsigned long long)hash);
}

/* With a NULL `python`, it says that the lock has no GPU package. */
static void write_stamp(rts_ctx *ctx, const char *path, const rts_uv_sync *sync, const rts_interpreter *python)
{
    const char *prefix = python ? python->prefix : "-", *site = python ? rts_site_packages(ctx, python) : "-";
    if (path && !rts_make_folders(ctx, rts_path_parent(ctx, path), true))
        rts_write_file(ctx, path,
                       rts_s(rts_fmt(ctx, "%s\n%s\n%s\n%s", digest(ctx, sync, prefix, site), prefix, site,
                                     rts_join(ctx, &sync->hidden, "\n"))));
}

static const rts_version *locked_root(rts_job *job, const rts_uv_sync *sync)
{
    for (size_t i = 0; i < sync->locked.n; i++)
        if (rts_eq(sync->locked.at[i].line->name, rts_default_root(job->ctx)) &&
            rts_requirement_applies(job->ctx, sync->locked.at[i].line, &job->machine->python, NULL))
            return rts_locked_version(job->ctx, &sync->locked.at[i]);
    return NULL;
}

static bool has_gpu_package(rts_job *job, rts_uv_sync *sync)
{
    rts_ctx *ctx = job->ctx;
    rts_destination anywhere = {RTS_BACKEND_ROCM, .python.os = RTS_ON_WINDOWS ? RTS_OS_WINDOWS : RTS_OS_LINUX};
    bool found = ctx->options.packages || job->strays.n;
    for (size_t i = 0; i < sync->locked.n; i++) {
        const rts_requirement *line = sync->locked.at[i].line;
        if (!rts_is_hidden(ctx, &anywhere, line->name))
            continue;
        found = true;
        /* A build of the user's own is installed as it is locked. */
        if (line->url && (!rts_is_build_package(ctx, line->name) || rts_starts(line->url, "git+")))
            RTS_PUSH(ctx, sync->request.application.lines, (rts_requirement_line){line, .origin = "the lock"});
    }
    return found;
}

static void warn_of_other_versions(rts_job *job, const rts_uv_sync *sync, const rts_plan *plan)
{
    rts_ctx *ctx = job->ctx;
    for (size_t i = 0; plan && i < sync->locked.n; i++) {
        const rts_requirement *line = sync->locked.at[i].line;
        const rts_member *member = rts_plan_member(plan, line->name);
        const rts_version *version = rts_locked_version(ctx, &sync->locked.at[i]);
        if (member && version && rts_package_named(ctx, line->name)->stack &&
            rts_package_role(ctx, line->name) != RTS_ROLE_TRITON &&
            rts_version_compare_public(version, member->wheel->version) &&
            rts_requirement_applies(ctx, line, &plan->python, NULL))
            rts_finding_add(ctx, RTS_WARNING, "lock-not-followed",
                            "`rocm-torch-select list` shows the versions that sets have",
                            "%s is locked at %s, and gets %s, which the requirements allow: %s", line->name,
                            version->text, member->wheel->version->text,
                            job->is_guarded ? "that is the guarded set's" : "no set here has the locked versions");
    }
}

/* Gives up the locked versions step by step. An outage is no reason to, unless the installed set then stays. */
static bool decide(rts_job *job, rts_uv_sync *sync, rts_decision *decision)
{
    rts_ctx *ctx = job->ctx;
    rts_attempt earlier = rts_attempt_begin(ctx), outage = {0};
    bool relaxes = ctx->options.relax, decided;
    for (;; sync->strictness++) {
        ctx->options.relax = relaxes && sync->strictness == RTS_NONE_AS_LOCKED;
        decided = rts_job_decide(job, decision);
        if (decided || sync->strictness == RTS_NONE_AS_LOCKED ||
            (ctx->status != RTS_EXIT_NO_SET && ctx->status != RTS_EXIT_NETWORK))
            break;
        rts_attempt failed = rts_attempt_begin(ctx);
        outage = !outage.status && failed.status == RTS_EXIT_NETWORK ? failed : outage;
    }
    ctx->options.relax = relaxes;
    rts_attempt last = rts_attempt_end(ctx, earlier);
    rts_attempt_adopt(ctx,
                      outage.status && !(decided && decision->plan && decision->plan->installed) ? &outage : &last);
    for (size_t i = 0; job->is_guarded && i < ctx->findings.n; i++)
        if (rts_eq(ctx->findings.at[i]->code, "application-conflict"))
            ctx->findings.at[i]->hint = "to move the set to one that fits, run: rocm-torch-select uv sync";
    return !ctx->status;
}

/* A ROCm build that the project has locked is its own choice, though it may come from an index that we do not know. */
static bool has_own_build(rts_job *job, const rts_uv_sync *sync, const rts_plan *plan)
{
    const rts_version *locked = locked_root(job, sync);
    const rts_options *options = &job->ctx->options;
    const rts_member *root = plan ? rts_plan_member(plan, rts_default_root(job->ctx)) : NULL;
    bool has_kernels = false;
    for (size_t i = 0; i < sync->locked.n; i++) {
        const char *target;
        rts_strings targets = rts_machine_targets(job->ctx, job->machine);
        has_kernels |= rts_is_sdk_libraries(job->ctx, sync->locked.at[i].line->name) &&
                       !rts_package_named(job->ctx, sync->locked.at[i].line->name)->part;
        has_kernels |= rts_device_wheel_parent(job->ctx, sync->locked.at[i].line->name, &target) &&
                       rts_strings_has(&targets, target);
    }
    return has_kernels && locked && rts_label_backend(locked) == RTS_BACKEND_ROCM && !job->is_guarded &&
           !options->torch && !options->rocm && !options->channel && !options->backend &&
           (!root || rts_version_compare(root->wheel->version, locked));
}

static bool sync_with_set(rts_job *job, rts_uv_sync *sync)
{
    rts_ctx *ctx = job->ctx;
    rts_decision decision = {0};
    rts_detect_packages(ctx, job->machine);
    if (rts_job_belongs_to_nvidia(job) && !rts_installed_roots(ctx, job->machine).n)
        return false;
    if (!rts_job_open_installer(job) || (!rts_job_is_dry_run(job) && !rts_job_lock(job)))
        return true;
    rts_attempt earlier = rts_attempt_begin(ctx);
    bool decided = decide(job, sync, &decision);
    rts_attempt attempt = rts_attempt_end(ctx, earlier);
    if ((decided || attempt.status == RTS_EXIT_NO_SET) && has_own_build(job, sync, decided ? decision.plan : NULL)) {
        if (!rts_job_is_dry_run(job))
            rts_guard_remove(ctx, job->machine->interpreter, NULL);
        return false;
    }
    if (decided && !decision.needs_us && !job->strays.n && !decision.survey->status)
        return false;
    rts_attempt_adopt(ctx, &attempt);
    if (decided && decision.survey->status)
        rts_installer_fail(&job->installer, "cannot install the lock; nothing was changed", decision.survey->message);
    if (ctx->status)
        return true;
    warn_of_other_versions(job, sync, decision.plan);
    for (size_t i = 0; i < sync->strays.n; i++)
        RTS_PUSH(ctx, job->strays, sync->strays.at[i]);
    rts_job_change(job, &decision);
    return true;
}

bool rts_job_sync(rts_job *job, const rts_arguments *options, bool may_skip, const char **prefix)
{
    rts_ctx *ctx = job->ctx;
    rts_uv_sync *sync = rts_uv_sync_new(ctx, job->request, options);
    rts_installer uv = {ctx, .request = &sync->request};
    sync->request.ignores_installed = false;
    if ((!sync->folder && !rts_arguments_find(options, "script")) || rts_arguments_find(options, "python-platform") ||
        (!rts_is_from_guard(job) && !rts_front_has_gpu(job)))
        return false;
    const char *path = stamp_path(job, sync);
    rts_strings stamp = rts_split(ctx, may_skip && path ? rts_read_small(ctx, path) : NULL, "\n");
    if (stamp.n >= FIRST_HIDDEN && rts_eq(stamp.at[DIGEST], digest(ctx, sync, stamp.at[PREFIX], stamp.at[SITE])) &&
        rts_uv_sync_is_done(&uv, &(rts_strings){stamp.at + FIRST_HIDDEN, stamp.n - FIRST_HIDDEN, 0})) {
        *prefix = stamp.at[PREFIX];
        return !rts_eq(*prefix, "-");
    }
    bool is_dry = sync->request.only_surveys || rts_arguments_find(options, "dry-run check");
    if ((job->is_unsure = !rts_uv_sync_read_lock(&uv)))
        return false;
    if (!has_gpu_package(job, sync)) {
        write_stamp(ctx, is_dry ? NULL : path, sync, NULL);
        return false;
    }
    *prefix = rts_uv_sync_environment(&uv, !is_dry && !rts_is_from_guard(job));
    rts_job_use_request(job, &sync->request);
    /* A dry run makes no environment, so it decides for the Python that would get one. */
    sync->request.ignores_installed = !*prefix;
    if (!(*prefix ? rts_job_take_python(job, *prefix)
                  : is_dry && !job->is_hooked && rts_job_find_uv_python(job, options, "--system", NULL)) ||
        !rts_front_adopt_guard(job) || !rts_front_has_gpu(job))
        return false;
    bool is_ours = sync_with_set(job, sync);
    if (is_ours && !ctx->status && !is_dry)
        write_stamp(ctx, path, sync, job->machine->interpreter);
    rts_environment_unlock(&job->environment);
    return is_ours;
}

bool rts_serve_sync(rts_job *job, const rts_arguments *arguments)
{
    const char *prefix;
    rts_arguments options = rts_options_among(job->ctx, arguments, "exact", false);
    for (size_t i = 0; i < arguments->n; i++)
        if (!arguments->at[i].name)
            return false;
    return rts_job_sync(job, &options, false, &prefix);
}
