/* The steps that the choosing commands share: open the network, form the question, and select. */
#include "api/commands/pipeline.h"
#include "core/model/package.h"
#include "environment/guard.h"
#include "plugins/pip/pip_config.h"

rts_net *rts_job_net(rts_job *job)
{
    rts_ctx *ctx = job->ctx;
    const rts_options *options = &ctx->options;
    if (job->net)
        return job->net;
    rts_pip_config pip = job->installer.settings.n
                             ? job->installer.settings
                             : rts_pip_config_read(ctx, job->machine ? job->machine->interpreter : NULL);
    rts_net_settings settings = {.mirror = options->mirror,
                                 .timeout = options->timeout,
                                 .cert = options->cert,
                                 .offline = options->offline || rts_pip_setting_is_on(ctx, &pip, "offline"),
                                 .refresh = options->refresh,
                                 .strict = options->strict,
                                 .pip_cert = rts_pip_setting(ctx, &pip, "cert"),
                                 .trusted_hosts = rts_pip_setting_list(ctx, &pip, "trusted-host"),
                                 .proxy = rts_pip_setting(ctx, &pip, "proxy"),
                                 .client_cert = rts_pip_setting(ctx, &pip, "client-cert")};
    return job->net = rts_net_open(ctx, &settings);
}

static const char *default_index(void *data)
{
    rts_arguments indexes = rts_job_indexes(data);
    const rts_argument *found = rts_arguments_find(&indexes, "index-url");
    return found ? found->value : NULL;
}

/* An application that is given by name gets the GPU packages that it needs, and not the default ones. */
static bool names_application(const rts_job *job)
{
    return job->in_front || job->requirements.n || job->ctx->options.editables.n;
}

static rts_query *query_of_options(rts_job *job, const rts_guard *guard)
{
    rts_ctx *ctx = job->ctx;
    const rts_options *options = &ctx->options;
    const char *typed_index = options->channel || job->is_guarded ? NULL : job->request->application.rocm_index;
    rts_query_settings *settings = RTS_NEW(ctx, rts_query_settings);
    *settings = (rts_query_settings){
        .torch = options->torch,
        .rocm = options->rocm,
        .packages = options->packages,
        .channel = options->channel,
        .layout = options->layout,
        .index_url = options->index_url || job->backend > RTS_BACKEND_ROCM ? options->index_url : typed_index,
        .manifests = options->manifests,
        .backend = job->backend ? job->backend : RTS_BACKEND_ROCM,
        .no_default_packages = names_application(job),
        .prints_line =
            job->result->command == RTS_SELECT &&
            (!options->format || rts_word_in_list(rts_s(options->format), "text json args sh powershell cmd")),
        .bare_url = rts_eq(options->format, "url"),
        .pre = options->pre,
        .libtorch = options->libtorch,
        .allow_override = options->allow_override || rts_str_has(rts_s(guard->options), "\tallow-override="),
        .explain = options->explain,
        .default_index = default_index,
        .default_index_data = job};
    rts_query *query = rts_query_new(ctx, job->machine, settings, NULL);
    return query && rts_query_complete(job->net, query) ? query : NULL;
}

rts_question *rts_job_question(rts_job *job, bool for_environment)
{
    rts_ctx *ctx = job->ctx;
    const rts_options *options = &ctx->options;
    if (job->machine->unsupported && !options->libtorch) {
        rts_fail(ctx, RTS_EXIT_NO_SET, "unsupported-python",
                 "use a 64-bit CPython on x86-64 Linux with glibc, or on Windows; to choose for another machine, give "
                 "--python a version",
                 "no ROCm wheel runs on this Python: %s", job->machine->unsupported);
        return NULL;
    }
    rts_guard guard = for_environment ? rts_guard_read(ctx, job->machine->interpreter) : (rts_guard){0};
    rts_query *query = rts_job_request(job) && rts_job_net(job) ? query_of_options(job, &guard) : NULL;
    if (!query)
        return NULL;
    rts_destination *destination = RTS_NEW(ctx, rts_destination);
    *destination = (rts_destination){query->backend, query->python, .targets = rts_query_targets(ctx, query)};
    rts_question *question = RTS_NEW(ctx, rts_question);
    *question = (rts_question){job->net,
                               query,
                               destination,
                               for_environment ? job->machine : NULL,
                               rts_application_demands(ctx, &job->request->application, &query->python),
                               .earlier_root = guard.root ? guard.root : job->earlier_root,
                               .keeps_companions = names_application(job)};
    for (size_t i = 0; i < question->needs.n; i++)
        if (question->needs.at[i].kind == RTS_WANTED)
            rts_destination_allow_own(ctx, destination, question->needs.at[i].requirement);
    /* Only an option that asks for a certain set replaces a torch that the user built. */
    if (for_environment && job->result->command == RTS_INSTALL)
        rts_destination_read(ctx, destination, job->machine,
                             !options->torch && !options->rocm && !options->channel && !options->index_url);
    rts_package_infos stack =
        destination->has_own_root ? rts_stack_packages(ctx, rts_default_root(ctx)) : (rts_package_infos){0};
    for (size_t i = 0; i < stack.n; i++)
        rts_query_set_wanted(ctx, query, stack.at[i]->name, false);
    query->stacks.n = stack.n && rts_query_wants_nothing(query) ? 0 : query->stacks.n;
    return question;
}

/* A card that this index lacks may be on another, so nobody is moved to a far slower GPU unasked. */
static void offer_integrated(rts_job *job)
{
    rts_ctx *ctx = job->ctx;
    for (size_t i = 0; ctx->status == RTS_EXIT_NO_SET && !job->machine->is_fleet && i < job->machine->gpus.n; i++) {
        const rts_gpu *gpu = job->machine->gpus.at[i];
        if (rts_eq(gpu->passed_over, "integrated"))
            rts_finding_add(ctx, RTS_NOTE, "gpu-passed-over",
                            rts_fmt(ctx, "to choose for it instead, pass --gpu %s", gpu->gfx),
                            "the integrated %s was not tried", rts_gpu_title(ctx, gpu));
    }
}

void rts_job_report_plan(rts_job *job, rts_plan *plan)
{
    rts_ctx *ctx = job->ctx;
    rts_plan_fit_machine(ctx, plan, job->machine);
    for (size_t i = 0; i < plan->findings.n; i++)
        rts_findings_append(ctx, &ctx->findings, plan->findings.at[i]);
    /* The wheels are not all that it takes. These say more than what choosing the GPUs has said under the same code. */
    rts_findings host = rts_host_findings(ctx, job->machine, plan);
    size_t kept = 0;
    for (size_t i = 0; i < ctx->findings.n; i++)
        if (!rts_findings_get(&host, ctx->findings.at[i]->code))
            ctx->findings.at[kept++] = ctx->findings.at[i];
    ctx->findings.n = kept;
    for (size_t i = 0; i < host.n; i++)
        rts_findings_append(ctx, &ctx->findings, host.at[i]);
}

rts_plan *rts_job_select(rts_job *job, const rts_query *query)
{
    rts_plan *plan = rts_resolve(job->net, query, &job->result->rejections);
    rts_net_drop_requests(job->net);
    if (plan)
        rts_job_report_plan(job, plan);
    else
        offer_integrated(job);
    return plan;
}
