/* Reads --backend, tries the backends that fit the machine, and says which GPUs the winner leaves unused. */
#include "api/commands/backend.h"

#define EVERY_BACKEND "rocm,cuda,xpu,cpu"

static void add_backend(rts_backends *list, rts_backend backend)
{
    if (!rts_backends_has(list, backend))
        list->at[list->n++] = backend;
}

bool rts_allowed_backends(rts_ctx *ctx, rts_backends *allowed)
{
    const char *text = rts_dup_lower(ctx, rts_s(ctx->options.backend));
    rts_strings names = rts_split(ctx, text, ", "), every = rts_split(ctx, EVERY_BACKEND ",auto", ",");
    *allowed = (rts_backends){0};
    for (size_t i = 0; i < names.n; i++) {
        if (!rts_strings_has(&every, names.at[i]))
            return rts_fail(ctx, RTS_EXIT_USAGE, "bad-option", rts_text_suggest(ctx, names.at[i], &every),
                            "--backend does not take \"%s\"", rts_text_quote(ctx, rts_s(names.at[i])));
        for (size_t j = 0; j + 1 < every.n; j++)
            if (rts_eq(names.at[i], every.at[j]) || rts_eq(names.at[i], "auto"))
                add_backend(allowed, rts_backend_named(every.at[j]));
    }
    if (!allowed->n)
        add_backend(allowed, RTS_BACKEND_ROCM);
    return true;
}

bool rts_check_named_gpus(rts_ctx *ctx, const rts_machine *machine)
{
    rts_backends allowed;
    if (!rts_allowed_backends(ctx, &allowed))
        return false;
    for (size_t i = 0; ctx->options.gpus.n && i < machine->other_gpus.n; i++) {
        const rts_gpu *gpu = machine->other_gpus.at[i];
        if (!rts_backends_has(&allowed, rts_gpu_backend(gpu)))
            return rts_fail(ctx, RTS_EXIT_USAGE, "unknown-gpu-name",
                            rts_fmt(ctx, "add --backend %s", rts_backend_name(rts_gpu_backend(gpu))),
                            "--gpu names %s, and not an AMD GPU, whose vendor is 1002", rts_gpu_title(ctx, gpu));
    }
    return true;
}

static size_t count_gpus(const rts_machine *machine) { return machine->gpus.n + machine->other_gpus.n; }

/* Counts through AMD's GPUs, and then the others. */
static const rts_gpu *nth_gpu(const rts_machine *machine, size_t i)
{
    return i < machine->gpus.n ? machine->gpus.at[i] : machine->other_gpus.at[i - machine->gpus.n];
}

/* A paste, or a report of an older release, may say that there is an NVIDIA card and nothing about it. */
static bool has_undescribed_nvidia(const rts_machine *machine)
{
    for (size_t i = 0; i < machine->other_gpus.n; i++)
        if (machine->other_gpus.at[i]->vendor == RTS_VENDOR_NVIDIA)
            return false;
    return machine->other_gpu == RTS_YES && !machine->gpus_named;
}

/* "Could not look" is not "no GPU", and must not lead to the CPU build. */
static bool may_have_unseen_gpu(rts_ctx *ctx, const rts_machine *machine, const rts_backends *allowed)
{
    if (has_undescribed_nvidia(machine) && rts_backends_has(allowed, RTS_BACKEND_CUDA))
        return true;
    return !machine->gpus_complete && !count_gpus(machine) && allowed->n > 1 &&
           (machine->origin || !rts_lacks_gpu_device_files(ctx, ctx->options.sysroot));
}

static void drop_cpu(rts_backends *order)
{
    rts_backends rest = {0};
    for (size_t i = 0; i < order->n; i++)
        if (order->at[i] != RTS_BACKEND_CPU)
            add_backend(&rest, order->at[i]);
    *order = rest;
}

/* NVIDIA's driver is often missing for a while after a kernel update. That is no reason to remove a CUDA build. */
static bool keeps_installed_cuda(rts_ctx *ctx, rts_machine *machine, const rts_backends *order)
{
    if (!machine->interpreter || !rts_backends_has(order, RTS_BACKEND_CUDA))
        return false;
    for (size_t i = 0; i < machine->other_gpus.n; i++)
        if (machine->other_gpus.at[i]->vendor == RTS_VENDOR_NVIDIA &&
            machine->other_gpus.at[i]->state == RTS_GPU_PRESENT)
            return false;
    if (!machine->packages_complete)
        rts_detect_packages(ctx, machine);
    const rts_installed_package *root = rts_machine_package(machine, rts_default_root(ctx));
    return root && rts_label_backend(root->wheel->version) == RTS_BACKEND_CUDA;
}

static rts_backends backends_to_try(rts_ctx *ctx, rts_machine *machine, const rts_backends *allowed)
{
    rts_backends order = rts_order_backends(ctx, machine, allowed, ctx->options.all_gpus);
    if (may_have_unseen_gpu(ctx, machine, allowed))
        drop_cpu(&order);
    return keeps_installed_cuda(ctx, machine, &order) ? (rts_backends){{RTS_BACKEND_CUDA}, 1} : order;
}

static bool refuse_machine(rts_ctx *ctx, const rts_machine *machine, const rts_backends *allowed)
{
    const char *where = machine->origin ? machine->origin : "this machine";
    const char *hint = "add cpu to --backend, or name a GPU: --gpu gfx1201, --gpu sm_86 or --gpu 8086:e20b";
    bool only_rocm = allowed->n == 1 && allowed->at[0] == RTS_BACKEND_ROCM;
    if (only_rocm || (rts_backends_has(allowed, RTS_BACKEND_ROCM) && machine->gpus.n))
        return rts_require_gpu(ctx, machine);
    if (may_have_unseen_gpu(ctx, machine, allowed))
        return rts_fail(ctx, RTS_EXIT_NO_GPU, "probe-failed",
                        "name the GPU with --gpu (gfx1201, sm_86, 8086:e20b), or pass --backend cpu",
                        "could not tell which GPUs %s has%s%s", where, machine->probe_trouble ? ": " : "",
                        machine->probe_trouble ? machine->probe_trouble : "");
    for (size_t i = 0; i < machine->other_gpus.n; i++) {
        const rts_gpu *gpu = machine->other_gpus.at[i];
        if (rts_backends_has(allowed, rts_gpu_backend(gpu)))
            return rts_fail(ctx, RTS_EXIT_NO_GPU, "no-usable-gpu", hint, "no GPU of %s can be used: %s is %s", where,
                            rts_gpu_title(ctx, gpu), gpu->passed_over);
    }
    return rts_fail(ctx, RTS_EXIT_NO_GPU, "no-usable-gpu", hint, "%s shows no GPU for --backend %s", where,
                    ctx->options.backend);
}

bool rts_job_first_backend(rts_job *job, rts_machine *machine, bool required)
{
    rts_ctx *ctx = job->ctx;
    rts_backends allowed;
    if (!rts_allowed_backends(ctx, &allowed))
        return false;
    rts_backends order = backends_to_try(ctx, machine, &allowed);
    job->backend = order.n ? order.at[0] : allowed.at[0];
    rts_use_backend(ctx, machine, job->backend, ctx->options.all_gpus, true);
    if (!required)
        return true;
    return order.n ? job->backend != RTS_BACKEND_ROCM || rts_require_gpu(ctx, machine)
                   : refuse_machine(ctx, machine, &allowed);
}

/* `refusals` has, for each backend that was tried in vain, the reason. */
static void name_unused_gpus(rts_job *job, const rts_backends *allowed, const char *const *refusals)
{
    rts_ctx *ctx = job->ctx;
    const rts_machine *machine = job->machine;
    bool cpu = job->backend == RTS_BACKEND_CPU;
    if (cpu && !count_gpus(machine) && allowed->n > 1)
        rts_finding_add(ctx, machine->gpus_complete ? RTS_NOTE : RTS_WARNING, "cpu-build", NULL,
                        machine->gpus_complete ? "there is no GPU, so the CPU build was chosen"
                                               : "/dev has no GPU's device file, so the CPU build was chosen");
    for (size_t i = 0; i < count_gpus(machine); i++) {
        const rts_gpu *gpu = nth_gpu(machine, i);
        rts_backend backend = rts_gpu_backend(gpu);
        /* Beside a GPU that is served, only a card is missed; choosing among AMD's has spoken for itself. */
        if (gpu->selected ||
            (!cpu && (!gpu->kind || rts_gpu_is_integrated(gpu) || !rts_backends_has(allowed, backend) ||
                      (backend == job->backend && backend == RTS_BACKEND_ROCM))))
            continue;
        const char *reason = rts_fmt(ctx, "it is %s", gpu->passed_over), *hint = NULL;
        bool lost_by_order = false;
        if (!rts_backends_has(allowed, backend)) {
            reason = rts_fmt(ctx, "--backend does not list %s", rts_backend_name(backend));
        } else if (rts_eq(gpu->passed_over, RTS_OTHER_BACKEND)) {
            lost_by_order = !refusals[backend];
            reason = lost_by_order ? "another GPU comes first" : refusals[backend];
            hint = rts_fmt(ctx, lost_by_order ? "--backend %s serves it instead" : "--backend %s says what would work",
                           rts_backend_name(backend));
        } else if (gpu->state == RTS_GPU_NO_DRIVER && backend == RTS_BACKEND_CUDA) {
            hint = "install NVIDIA's driver, and run this again";
        } else if (backend == RTS_BACKEND_ROCM && !rts_gpu_may_have_wheels(ctx, gpu)) {
            reason = gpu->passed_over;
        }
        rts_finding_add(ctx, lost_by_order ? RTS_NOTE : RTS_WARNING, "gpu-unused", hint,
                        "the %s build was chosen, and %s is not used: %s", rts_backend_title(job->backend),
                        rts_gpu_title(ctx, gpu), reason);
    }
}

static bool selects_unlike_gpus(const rts_machine *machine)
{
    const rts_gpu *first = NULL;
    for (size_t i = 0; i < count_gpus(machine); i++) {
        const rts_gpu *gpu = nth_gpu(machine, i);
        if (gpu->selected && first &&
            (gpu->capability != first->capability || (gpu->gfx && !rts_eq(gpu->gfx, first->gfx))))
            return true;
        first = gpu->selected ? gpu : first;
    }
    return false;
}

static const char *first_error(const rts_findings *findings)
{
    for (size_t i = 0; i < findings->n; i++)
        if (findings->at[i]->severity == RTS_ERROR)
            return findings->at[i]->message;
    return "no set serves it";
}

static void use_backend(rts_job *job, rts_backend backend, bool warn)
{
    job->backend = backend;
    /* Each machine of a fleet has chosen its own GPUs, for the one backend that they share. */
    if (!job->machine->is_fleet)
        rts_use_backend(job->ctx, job->machine, backend, job->ctx->options.all_gpus, warn);
}

/* The backend of the installed root, if that is a GPU's. The default index's build has no label. */
static rts_backend installed_gpu_backend(rts_job *job)
{
    rts_machine *machine = job->machine;
    const rts_installed_package *root =
        job->result->command == RTS_INSTALL ? rts_machine_package(machine, rts_default_root(job->ctx)) : NULL;
    rts_backend backend = root ? rts_label_backend(root->wheel->version) : RTS_BACKEND_NONE;
    if (root && !backend)
        return machine->torch_has_hip == RTS_YES    ? RTS_BACKEND_ROCM
               : machine->torch_has_cuda == RTS_YES ? RTS_BACKEND_CUDA
                                                    : backend;
    return backend == RTS_BACKEND_CPU ? RTS_BACKEND_NONE : backend;
}

/* As on the login node of a cluster. */
static bool refuse_to_lose_gpu_build(rts_job *job, rts_backend installed)
{
    return rts_fail(job->ctx, RTS_EXIT_NO_GPU, "no-usable-gpu",
                    "run it where the GPU is, or name the GPU with --gpu\n"
                    "for the CPU build, pass --backend cpu or use a new environment",
                    "%s has a %s build of %s, and no GPU for it shows here; it is not replaced by the CPU build",
                    job->machine->interpreter->prefix, rts_backend_title(installed), rts_default_root(job->ctx));
}

bool rts_job_try_backends(rts_job *job, bool (*choose)(rts_job *job, void *data), void *data)
{
    rts_ctx *ctx = job->ctx;
    rts_machine *machine = job->machine;
    rts_backends allowed, order = {{job->backend}, 1};
    if (!ctx->options.backend || !rts_allowed_backends(ctx, &allowed))
        return !ctx->options.backend && choose(job, data);
    if (!machine->is_fleet)
        order = backends_to_try(ctx, machine, &allowed);
    if (!order.n)
        return refuse_machine(ctx, machine, &allowed);
    rts_backend installed = allowed.n > 1 ? installed_gpu_backend(job) : RTS_BACKEND_NONE;
    if (installed)
        drop_cpu(&order);
    if (!order.n)
        return refuse_to_lose_gpu_build(job, installed);

    const char *refusals[RTS_BACKEND_CPU + 1] = {0};
    rts_attempt first = {0};
    rts_rejections first_rejections = {0};
    for (size_t i = 0; i < order.n; i++) {
        rts_attempt earlier = rts_attempt_begin(ctx);
        use_backend(job, order.at[i], true);
        bool chosen = choose(job, data);
        /* Cards that share no build can each be served, so that is for the user to decide, and not the CPU's turn. */
        if (ctx->status == RTS_EXIT_NO_SET && selects_unlike_gpus(machine)) {
            rts_finding_add(ctx, RTS_NOTE, "gpu-unused", "--gpu names the ones to serve, such as gfx1201 or sm_86",
                            "one %s build must serve all of these cards", rts_backend_title(job->backend));
            drop_cpu(&order);
        }
        rts_attempt attempt = rts_attempt_end(ctx, earlier);
        /* Offline, "no set" may only mean that its index was never read. */
        if (chosen || attempt.status != RTS_EXIT_NO_SET || ctx->options.offline) {
            rts_attempt_adopt(ctx, &attempt);
            if (chosen)
                name_unused_gpus(job, &allowed, refusals);
            return chosen;
        }
        refusals[job->backend] = first_error(&attempt.findings);
        first = i ? first : attempt;
        first_rejections = i ? first_rejections : job->result->rejections;
    }
    rts_attempt_adopt(ctx, &first);
    job->result->rejections = first_rejections;
    use_backend(job, order.at[0], false);
    return false;
}

static const rts_gpu *nvidia_card(const rts_machine *machine)
{
    for (size_t i = 0; i < machine->other_gpus.n; i++) {
        const rts_gpu *gpu = machine->other_gpus.at[i];
        if (gpu->vendor == RTS_VENDOR_NVIDIA && gpu->state != RTS_GPU_GUEST && gpu->state != RTS_GPU_DISABLED)
            return gpu;
    }
    return NULL;
}

bool rts_job_belongs_to_nvidia(const rts_job *job)
{
    const rts_options *options = &job->ctx->options;
    const rts_machine *machine = job->machine;
    bool integrated = false;
    if (options->backend || options->gpus.n || options->all_gpus || options->machines.n || !nvidia_card(machine))
        return false;
    for (size_t i = 0; i < machine->gpus.n; i++) {
        const rts_gpu *gpu = machine->gpus.at[i];
        if (gpu->selected && !rts_gpu_is_integrated(gpu))
            return false;
        integrated |= gpu->selected;
    }
    return integrated;
}

bool rts_job_refuse_integrated(rts_job *job)
{
    rts_ctx *ctx = job->ctx;
    rts_strings targets = rts_machine_targets(ctx, job->machine);
    return rts_fail(
        ctx, RTS_EXIT_NO_GPU, "nvidia-machine",
        "pass --backend auto for a CUDA build, or --all-gpus to install for the integrated GPU all the same",
        "the only AMD GPU here is the processor's graphics (%s); a ROCm build would leave %s unused",
        rts_join(ctx, &targets, ", "), rts_gpu_title(ctx, nvidia_card(job->machine)));
}
