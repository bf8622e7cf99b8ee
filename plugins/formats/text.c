/* The answer as a person reads it. */
#include "core/base/text.h"
#include "core/model/package.h"
#include "plugins/formats/formats.h"
#include "plugins/formats/gpu_lines.h"
#include "plugins/formats/inspection.h"

void rts_put_machine(rts_buf *out, const rts_result *result)
{
    rts_ctx *ctx = out->ctx;
    const rts_machine *machine = result->machine;
    const rts_interpreter *interpreter = machine->interpreter;
    const char *os = !machine->python.os                                             ? NULL
                     : machine->wsl == RTS_YES && machine->python.os == RTS_OS_LINUX ? "Linux under WSL"
                                                                                     : rts_os_title(machine->python.os);
    rts_put_gpu_lines(out, machine, result->command == RTS_DETECT);
    if (result->command == RTS_DETECT)
        return;
    if (machine->python.minor && !(result->plan && result->plan->libtorch)) {
        rts_putf(out, "Python   %s%s%s", rts_python_name(ctx, &machine->python), os ? " on " : "", os ? os : "");
        if (interpreter)
            rts_putf(out, " (%s)",
                     rts_text_quote(ctx, interpreter->is_virtual ? rts_str_last(rts_s(interpreter->prefix), "/\\")
                                                                 : rts_s(interpreter->executable)));
        rts_put_char(out, '\n');
    } else if (os) {
        rts_putf(out, "System   %s\n", os);
    }
}

/* "ROCm 10.2.0", "CUDA 13.2" or "CPU". */
static const char *runtime_of(rts_ctx *ctx, const rts_plan *plan)
{
    if (plan->backend <= RTS_BACKEND_ROCM)
        return rts_fmt(ctx, "ROCm %s", plan->rocm ? plan->rocm->text : "(release not named)");
    const rts_version *cuda = plan->root->version->local ? rts_label_cuda(ctx, plan->root->version->local) : NULL;
    return rts_fmt(ctx, "%s%s%s", rts_backend_title(plan->backend), cuda ? " " : "", cuda ? cuda->text : "");
}

static void put_build(rts_buf *out, const rts_plan *plan)
{
    rts_ctx *ctx = out->ctx;
    int64_t size = rts_plan_size(plan);
    rts_strings notes = {0};
    bool unconfirmed = !plan->installed && !plan->verified;
    if (!unconfirmed)
        RTS_PUSH(ctx, notes, plan->installed ? "installed" : "complete");
    if (plan->targets.n)
        RTS_PUSH(ctx, notes,
                 rts_fmt(ctx, "%sfor %s",
                         plan->verified && !plan->installed && plan->kernels_confirmed ? "with kernels " : "",
                         rts_join(ctx, &plan->targets, ", ")));
    if (unconfirmed)
        RTS_PUSH(ctx, notes, "not confirmed against the index");
    rts_putf(out, "Build    %s", runtime_of(ctx, plan));
    if (plan->channel)
        rts_putf(out, ", %s", plan->channel);
    rts_putf(out, ": %s", rts_join(ctx, &notes, ", "));
    rts_putf(out, "%s\n", size < 0 ? "" : rts_fmt(ctx, " (%s)", rts_text_size(ctx, (uint64_t)size)));
}

static void put_actions(rts_buf *out, const rts_strings *actions)
{
    if (actions->n)
        rts_putf(out, "%s%s\n", out->n ? "\n" : "", rts_join(out->ctx, actions, "\n"));
}

static void put_settings(rts_buf *out, const rts_plan *plan, const rts_facts *variables, const char *heading)
{
    for (size_t i = 0; i < variables->n; i++)
        rts_putf(out, "%s%s\n", i ? "" : heading, rts_setting_line(out->ctx, plan->python.os, &variables->at[i]));
}

const char *rts_settings_heading(rts_ctx *ctx, const rts_plan *plan)
{
    return rts_eq(plan->root->name, rts_default_root(ctx)) ? "Before PyTorch starts" : "Before Python starts";
}

static void put_rejections(rts_buf *out, const rts_result *result)
{
    enum { SHOWN = 4 };
    const rts_rejections *rejections = &result->rejections;
    for (size_t i = 0; i < rejections->n; i++) {
        const rts_strings *builds = &rejections->at[i].builds;
        rts_putf(out, "%s  %s\n", i ? "" : "\nPassed over\n", rts_text_safe(out->ctx, rejections->at[i].reason));
        for (size_t j = 0; j < builds->n && j < SHOWN; j++)
            rts_putf(out, "    %s %s\n", rejections->at[i].root, builds->at[j]);
        if (builds->n > SHOWN)
            rts_putf(out, "    and %u more, down to %s\n", (unsigned)builds->n - SHOWN, builds->at[builds->n - 1]);
    }
}

static void put_plan(rts_buf *out, const rts_result *result)
{
    rts_ctx *ctx = out->ctx;
    const rts_plan *plan = result->plan;
    put_build(out, plan);
    put_rejections(out, result);
    put_actions(out, &result->actions);
    if (result->command == RTS_SELECT && plan->libtorch) {
        rts_putf(out, "\n%s\n", rts_text_safe(ctx, plan->root->url));
    } else if (result->install_command) {
        rts_putf(out, "\n%s\n", result->install_command);
    } else if (result->command == RTS_SELECT) {
        rts_strings arguments = rts_pip_arguments(ctx, plan, false);
        rts_put_char(out, '\n');
        put_settings(out, plan, &plan->install_env, "");
        rts_putf(out, "%s\n", rts_pip_command(ctx, result->machine, "install", &arguments));
        const char *second = rts_replacing_command(ctx, result->machine, plan);
        if (second)
            rts_putf(out, "%s\n", second);
    }
    /* Whoever installs through us gets a guard, which sets these, but too late for the system's loader. */
    const char *setter = rts_facts_get(&plan->env, "LD_LIBRARY_PATH") ? " (`rocm-torch-select run` does this)"
                                                                      : " (a guarded environment does this by itself)";
    bool by_guard = result->command == RTS_INSTALL || result->install_command;
    put_settings(out, plan, &plan->env,
                 rts_fmt(ctx, "\n%s%s:\n", rts_settings_heading(ctx, plan), by_guard ? setter : ""));
}

/* The packages that were asked for, in the order in which the sets hold them. */
static rts_strings package_columns(rts_ctx *ctx, const rts_offers *offers)
{
    rts_strings names = {0};
    for (size_t i = 0; i < offers->n; i++) {
        const rts_plan *plan = offers->at[i].plan;
        for (size_t j = 0; j < plan->members.n; j++)
            if (!j || (!plan->members.at[j]->depth && plan->members.at[j]->direct))
                rts_strings_add(ctx, &names, plan->members.at[j]->wheel->name);
    }
    return names;
}

static void put_table(rts_buf *out, const rts_strings *cells, size_t columns)
{
    size_t *widths = rts_alloc(out->ctx, columns * sizeof *widths);
    for (size_t i = 0; i < cells->n; i++)
        if (strlen(cells->at[i]) > widths[i % columns])
            widths[i % columns] = strlen(cells->at[i]);
    for (size_t i = 0; i < cells->n; i++) {
        bool last = i % columns == columns - 1;
        rts_putf(out, "%-*s%s", last ? 0 : (int)widths[i % columns], cells->at[i], last ? "\n" : "   ");
    }
}

static void put_offers(rts_buf *out, const rts_offers *offers)
{
    rts_ctx *ctx = out->ctx;
    bool rocm = offers->at[0].plan->backend <= RTS_BACKEND_ROCM;
    rts_strings cells = package_columns(ctx, offers);
    const size_t packages = cells.n;
    RTS_PUSH(ctx, cells, rocm ? "ROCm" : "build");
    RTS_PUSH(ctx, cells, "channel");
    RTS_PUSH(ctx, cells, "Python");
    const size_t columns = cells.n;
    for (size_t row = 0; row < offers->n; row++) {
        const rts_plan *plan = offers->at[row].plan;
        for (size_t i = 0; i < packages; i++) {
            const rts_member *member = rts_plan_member(plan, cells.at[i]);
            RTS_PUSH(ctx, cells, member ? rts_version_public(ctx, member->wheel->version) : "-");
        }
        RTS_PUSH(ctx, cells, !rocm ? runtime_of(ctx, plan) : plan->rocm ? plan->rocm->text : "-");
        RTS_PUSH(ctx, cells,
                 rts_fmt(ctx, "%s%s", plan->channel ? plan->channel : "index",
                         plan->family ? rts_fmt(ctx, ", %s", plan->family) : ""));
        RTS_PUSH(ctx, cells, plan->libtorch ? "-" : rts_pythons_text(ctx, &offers->at[row].pythons));
    }
    rts_put_char(out, '\n');
    put_table(out, &cells, columns);
}

void rts_render_text(rts_buf *out, const rts_result *result)
{
    if (result->command == RTS_REPORT) {
        rts_put(out, result->document);
    } else if (result->command == RTS_EXPLAIN) {
        rts_put_manual(out, result->document, false);
    } else if (result->command == RTS_DOCTOR) {
        rts_put_diagnosis(out, result);
    } else if (result->command == RTS_INSPECT) {
        rts_put_inspection(out, result);
    } else {
        if (result->machine)
            rts_put_machine(out, result);
        if (result->plan)
            put_plan(out, result);
        else
            put_actions(out, &result->actions);
        if (result->offers.n)
            put_offers(out, &result->offers);
    }
}

void rts_put_finding(rts_buf *out, const rts_finding *finding)
{
    rts_str rest = rts_s(finding->message), line = rts_str_cut(&rest, '\n');
    rts_putf(out, "%s: %.*s [%s]\n", rts_severity_name(finding->severity), RTS_SHOW(line), finding->code);
    while (rts_str_line(&rest, &line))
        rts_putf(out, "  %.*s\n", RTS_SHOW(line));
    for (size_t i = 0; i < finding->evidence.n; i++)
        rts_putf(out, "  | %s\n", finding->evidence.at[i]);
    if (finding->hint)
        rts_putf(out, "hint: %s\n", rts_replace(out->ctx, finding->hint, "\n", "\n      "));
}

void rts_put_messages(rts_buf *out, const rts_result *result, bool rejections)
{
    /* The doctor's findings are its answer. */
    if (result->command == RTS_DOCTOR && result->status <= RTS_EXIT_FAULT)
        return;
    for (int errors = 0; errors < 2; errors++)
        for (size_t i = 0; i < result->findings.n; i++)
            if ((result->findings.at[i]->severity == RTS_ERROR) == errors)
                rts_put_finding(out, result->findings.at[i]);
    if (rejections)
        put_rejections(out, result);
}
