/* Looks things up in a machine. */
#include "core/model/machine.h"
#include "core/base/text.h"
#include "core/model/package.h"

rts_machine *rts_machine_new(rts_ctx *ctx)
{
    rts_machine *machine = RTS_NEW(ctx, rts_machine);
    machine->python.micro = -1;
    return machine;
}

rts_installed_package *rts_machine_package(const rts_machine *machine, const char *name)
{
    for (size_t i = 0; i < machine->packages.n; i++)
        if (rts_eq(machine->packages.at[i]->wheel->name, name))
            return machine->packages.at[i];
    return NULL;
}

bool rts_machine_lacks(const rts_machine *machine, const char *name)
{
    bool would_show = machine->packages_complete;
    for (size_t i = 0; i < machine->shown.n; i++)
        would_show |= rts_glob(machine->shown.at[i], name);
    return would_show && !rts_machine_package(machine, name);
}

bool rts_is_gpu_package(rts_ctx *ctx, const char *name)
{
    if (rts_package_role(ctx, name))
        return true;
    RTS_EACH_RECORD (record, ctx, RTS_SUBSTITUTES)
        if (rts_json_matches(record, "name", name))
            return true;
    return false;
}

rts_strings rts_machine_targets(rts_ctx *ctx, const rts_machine *machine)
{
    rts_strings targets = {0};
    for (size_t i = 0; i < machine->gpus.n; i++)
        if (machine->gpus.at[i]->selected && machine->gpus.at[i]->gfx)
            rts_strings_add(ctx, &targets, machine->gpus.at[i]->gfx);
    return targets;
}

const rts_fact *rts_machine_hip_mask(const rts_machine *machine)
{
    const rts_fact *mask = rts_facts_get(&machine->variables, "HIP_VISIBLE_DEVICES");
    return mask ? mask : rts_facts_get(&machine->variables, "CUDA_VISIBLE_DEVICES");
}

const rts_fact *rts_machine_rocr_mask(const rts_machine *machine)
{
    return machine->python.os == RTS_OS_WINDOWS ? NULL : rts_facts_get(&machine->variables, "ROCR_VISIBLE_DEVICES");
}

const rts_fact *rts_machine_mask(const rts_machine *machine)
{
    const rts_fact *mask = rts_machine_hip_mask(machine);
    return mask ? mask : rts_machine_rocr_mask(machine);
}

const char *rts_mask_variable(rts_os os, rts_tristate wsl)
{
    return os == RTS_OS_LINUX && wsl != RTS_YES ? "ROCR_VISIBLE_DEVICES" : "HIP_VISIBLE_DEVICES";
}

const char *rts_variable_value(rts_ctx *ctx, rts_str value)
{
    enum { LONGEST = 2048 };
    char *copy = rts_dup(ctx, rts_str_head(value, LONGEST));
    for (char *c = copy; *c; c++)
        *c = (char)(rts_is_space(*c) ? ' ' : *c);
    return rts_text_safe(ctx, copy);
}

const char *rts_setting_text(rts_ctx *ctx, const rts_fact *variable)
{
    const char *quote = !*variable->value || strchr(variable->value, ' ') ? "\"" : "";
    return rts_fmt(ctx, "%s=%s%s%s", variable->name, quote, variable->value, quote);
}
