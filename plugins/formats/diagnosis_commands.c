/* The checks and the repair write `pip` and `python`, which on the user's PATH may be another Python's. Here they get
 * the interpreter that the log shows, and a form that the next `uv run` or a launcher's next start does not undo. */
#include "plugins/formats/diagnosis_commands.h"
#include "core/base/text.h"
#include "core/model/package.h"
#include "plugins/formats/quote.h"

#define OURS "rocm-torch-select "

typedef struct {
    rts_ctx *ctx;
    const char *python; /* as one word of a shell's; NULL if the one on PATH will do */
    const char *call;   /* the same as a command's first word */
    bool in_uv_project, lacks_pip;
} destination;

static destination destination_of(rts_ctx *ctx, const rts_machine *machine)
{
    const rts_interpreter *live = machine->interpreter;
    const char *path = live ? live->named ? rts_text_safe(ctx, live->executable) : NULL : machine->executable.value;
    rts_os os = path && !live && strchr(path, '\\') ? RTS_OS_WINDOWS : machine->python.os;
    destination d = {.ctx = ctx,
                     .python = path && !strchr(path, '`') ? rts_shell_word(ctx, path, os) : NULL,
                     .in_uv_project =
                         rts_facts_get(&machine->symptoms, "uv-project") || rts_facts_get(&machine->host, "uv-project"),
                     .lacks_pip = live && live->is_virtual && !live->has_pip};
    /* PowerShell takes a quoted first word for text, and cmd does not know its "&". */
    d.call = d.python && os == RTS_OS_WINDOWS && *d.python == '"' ? rts_fmt(ctx, "cmd /c call %s", d.python) : d.python;
    return d;
}

static const char *for_uv_project(const destination *d, const char *command)
{
    rts_str rest = rts_s(command);
    if (rts_str_eat(&rest, OURS "install") && !strstr(rest.at, " -"))
        return rts_fmt(d->ctx, OURS "uv add%s", rest.n ? rest.at : rts_fmt(d->ctx, " %s", rts_default_root(d->ctx)));
    if (rts_str_eat(&rest, "pip uninstall "))
        return rts_fmt(d->ctx, "uv remove %s", rest.at);
    if (rts_str_eat(&rest, "python -m pip ") || rts_str_eat(&rest, "pip "))
        return rts_fmt(d->ctx, "uv pip %s", rest.at);
    return rts_starts(command, "python ") ? rts_fmt(d->ctx, "uv run --no-sync %s", command) : command;
}

static const char *adapt(const destination *d, const char *command)
{
    rts_str rest = rts_s(command);
    if (d->in_uv_project)
        return for_uv_project(d, command);
    if (d->lacks_pip && rts_starts(command, "pip "))
        return rts_fmt(d->ctx, "uv %s%s%s", command, d->python ? " --python " : "", d->python ? d->python : "");
    if (!d->python)
        return command;
    if (rts_starts(command, "pip "))
        return rts_fmt(d->ctx, "%s -m %s", d->call, command);
    if (rts_str_eat(&rest, "python "))
        return rts_fmt(d->ctx, "%s %s", d->call, rest.at);
    if (rts_str_eat(&rest, OURS) && rts_word_in_list(rts_str_word(&rest), "install doctor report") &&
        !strstr(command, " --python "))
        return rts_fmt(d->ctx, "%s --python %s", command, d->python);
    return command;
}

/* A hint has its commands between backticks. One that sends the user to another environment stays as it is. */
static const char *adapt_hint(const destination *d, const char *hint)
{
    rts_buf out = {.ctx = d->ctx};
    if (!hint || strstr(hint, "environment"))
        return hint;
    for (rts_str rest = rts_s(hint); rest.n;) {
        rts_put_str(&out, rts_str_cut(&rest, '`'));
        if (rest.n)
            rts_putf(&out, "`%s`", adapt(d, rts_dup(d->ctx, rts_str_cut(&rest, '`'))));
    }
    return rts_buf_text(&out);
}

/* `uv run` puts back whatever the lock file names, so the set must go into the project. */
static void repair_project(rts_ctx *ctx, const rts_machine *machine, rts_result *result)
{
    rts_strings names = {0};
    const rts_installed_package *root = rts_machine_package(machine, rts_default_root(ctx));
    for (size_t i = 0; i < machine->packages.n; i++) {
        const rts_package_info *info = rts_package_named(ctx, machine->packages.at[i]->wheel->name);
        if (info->role == RTS_ROLE_ROOT || info->match == RTS_MATCH_BUILD)
            RTS_PUSH(ctx, names, machine->packages.at[i]->wheel->name);
    }
    if (!names.n)
        RTS_PUSH(ctx, names, rts_default_root(ctx));
    /* A set that fits stays, unless a newer one is asked for. */
    bool must_move = root && rts_label_is_rocm(root->wheel->version) && result->repair.n &&
                     !strstr(rts_join(ctx, &result->repair, " "), root->wheel->version->text) &&
                     !strstr(result->repair.at[0], "--fix");
    result->repair = result->actions = (rts_strings){0};
    RTS_PUSH(ctx, result->actions, "This is a uv project, and `uv run` would undo an install that is not in its lock.");
    RTS_PUSH(ctx, result->repair,
             rts_fmt(ctx, OURS "%suv add %s", must_move ? "--upgrade " : "", rts_join(ctx, &names, " ")));
}

void rts_adapt_commands(rts_ctx *ctx, const rts_machine *machine, const rts_findings *findings, rts_result *result)
{
    destination d = destination_of(ctx, machine);
    if (result->repair.n && d.in_uv_project) {
        repair_project(ctx, machine, result);
    } else if (result->repair.n && rts_findings_get(findings, "torch-replaced") &&
               !rts_starts(result->repair.at[0], OURS)) {
        RTS_PUSH(ctx, result->actions, "The repair's last command keeps later installs from replacing torch again.");
        RTS_PUSH(ctx, result->repair, OURS "install");
    }
    if (result->repair.n && machine->environment)
        RTS_PUSH(
            ctx, result->actions,
            rts_fmt(ctx, "The repair is for %s; run it there, and in no other environment.", machine->environment));
    for (size_t i = 0; i < result->repair.n; i++)
        result->repair.at[i] = adapt(&d, result->repair.at[i]);
    for (size_t i = 0; i < findings->n; i++)
        findings->at[i]->hint = adapt_hint(&d, findings->at[i]->hint);
    result->ask = result->ask ? adapt(&d, result->ask) : NULL;
}
