/* The end of a sync. uv was told to remove nothing, since it would have removed the set. */
#include "api/commands/uv_commands.h"
#include "core/model/package.h"

/* Whether a package belongs to the stack of one that is kept, though no requirement may name it. */
static bool comes_with(rts_ctx *ctx, const char *name, const rts_strings *kept)
{
    const rts_package_info *info = rts_package_named(ctx, name), *parent = rts_device_wheel_parent(ctx, name, NULL);
    bool is_sdk = info->role == RTS_ROLE_SDK || rts_is_sdk_libraries(ctx, name);
    if (parent)
        return rts_strings_has(kept, parent->name);
    for (size_t i = 0; i < kept->n; i++) {
        const char *stack = rts_package_named(ctx, kept->at[i])->stack;
        if (stack && (is_sdk || (rts_eq(stack, info->stack) &&
                                 (info->role == RTS_ROLE_ROOT ||
                                  (info->match == RTS_MATCH_REQUIRED && info->role != RTS_ROLE_CUDA)))))
            return true;
    }
    return false;
}

static void keep(rts_job *job, const rts_decision *decision, const char *name, rts_strings *kept)
{
    rts_ctx *ctx = job->ctx;
    const rts_treatment treatment =
        rts_treatment_at(ctx, decision->terms->destination, &(rts_requirement){.name = name});
    const rts_member *member = decision->plan ? rts_plan_provider(ctx, decision->plan, name) : NULL;
    name = member ? member->wheel->name : treatment.wanted ? treatment.wanted->name : name;
    if ((member || treatment.kind != RTS_TREAT_LEAVE_OUT) && !rts_strings_has(kept, name))
        RTS_PUSH(ctx, *kept, name);
}

static rts_strings needed_packages(rts_job *job, const rts_decision *decision)
{
    rts_ctx *ctx = job->ctx;
    const rts_machine *machine = job->machine;
    const rts_plan *plan = decision->plan;
    rts_strings kept = {0};
    for (size_t i = 0; i < decision->needs.n; i++)
        if (decision->needs.at[i].kind == RTS_WANTED &&
            rts_is_hidden(ctx, decision->terms->destination, decision->needs.at[i].requirement->name))
            keep(job, decision, decision->needs.at[i].requirement->name, &kept);
    for (size_t i = 0; plan && ctx->options.packages && i < plan->members.n; i++)
        keep(job, decision, plan->members.at[i]->wheel->name, &kept);
    /* A torch that the user built stays, like a GPU build that stands for a plain one. */
    for (size_t i = 0; i < decision->terms->destination->present.n; i++)
        rts_strings_add(ctx, &kept, decision->terms->destination->present.at[i]);
    for (size_t read = 0; read < kept.n;) {
        for (; read < kept.n; read++) {
            rts_installed_package *package = rts_machine_package(machine, kept.at[read]);
            const rts_metadata *metadata = package ? rts_package_metadata(ctx, package) : NULL;
            for (size_t i = 0; metadata && i < metadata->requires.n; i++)
                if (rts_requirement_applies(ctx, metadata->requires.at[i], &machine->python, NULL))
                    keep(job, decision, metadata->requires.at[i]->name, &kept);
        }
        for (size_t i = 0; i < machine->packages.n; i++)
            if (comes_with(ctx, machine->packages.at[i]->wheel->name, &kept))
                rts_strings_add(ctx, &kept, machine->packages.at[i]->wheel->name);
    }
    return kept;
}

bool rts_job_finish_sync(rts_job *job, const rts_decision *decision, rts_transaction *transaction)
{
    rts_ctx *ctx = job->ctx;
    rts_strings kept = job->strays.n ? needed_packages(job, decision) : (rts_strings){0}, gone = {0};
    for (size_t i = 0; i < job->strays.n; i++)
        if (!rts_strings_has(&kept, job->strays.at[i]) && rts_machine_package(job->machine, job->strays.at[i]))
            RTS_PUSH(ctx, gone, job->strays.at[i]);
    if (gone.n && !rts_transaction_save(transaction, &(rts_strings){0}, &gone))
        return false;
    if (gone.n)
        rts_detect_packages(ctx, job->machine);
    /* The files had to change before there was a set to install. */
    rts_facts now = rts_files_read(ctx, &job->earlier_files);
    bool saved = rts_files_write(ctx, &job->earlier_files);
    for (size_t i = 0; saved && i < now.n; i++)
        saved = rts_transaction_save_file(transaction, now.at[i].name);
    return rts_files_write(ctx, &now) && saved;
}
