/* What pip and `uv pip` read: arguments, requirements and constraints. Never --extra-index-url, with
 * which either may prefer the default index's torch, or an impostor of `rocm`. */
#include "core/base/text.h"
#include "core/base/url.h"
#include "plugins/formats/formats.h"

const char *rts_direct_requirement(rts_ctx *ctx, const rts_plan *plan, const rts_wheel *wheel)
{
    return rts_fmt(ctx, "%s @ %s%s%s", wheel->name, rts_plan_url(ctx, plan, wheel->url),
                   wheel->sha256 ? "#sha256=" : "", wheel->sha256 ? wheel->sha256 : "");
}

void rts_note_dropped_login(rts_ctx *ctx, const rts_plan *plan)
{
    for (size_t i = 0; i < plan->members.n; i++) {
        const rts_member *member = plan->members.at[i];
        const char *url = member->wheel->url ? member->wheel->url : plan->index_url;
        if (rts_plan_url(ctx, plan, url) != url)
            rts_finding_add(
                ctx, RTS_NOTE, "login-dropped", "put it into ~/.netrc (on Windows, _netrc), which the installers read",
                "the login for %.*s is left out, because such text gets shared", RTS_SHOW(rts_url_origin(url)));
    }
}

const rts_plan *rts_plan_before_replacing(rts_ctx *ctx, const rts_plan *plan)
{
    rts_plan *copy = RTS_NEW(ctx, rts_plan);
    *copy = *plan;
    RTS_LIST_CLEAR(copy->members);
    for (size_t i = 0; i < plan->members.n; i++) {
        const rts_member *member = plan->members.at[i];
        rts_member *added = rts_plan_add(ctx, copy, member->wheel);
        *added = member->replaces ? (rts_member){.wheel = member->replaces, .depth = member->depth} : *member;
    }
    return copy;
}

rts_strings rts_pip_arguments(rts_ctx *ctx, const rts_plan *plan, bool with_logins)
{
    rts_strings arguments = {0};
    plan = rts_plan_before_replacing(ctx, plan);
    /* A plain directory lacks the ordinary dependencies, and as --find-links it loses to an impostor. */
    if (!rts_plan_needs_urls(plan)) {
        RTS_PUSH(ctx, arguments, "--index-url");
        RTS_PUSH(ctx, arguments, rts_plan_url(ctx, plan, plan->index_url));
    }
    for (size_t i = 0; i < plan->members.n; i++) {
        const rts_member *member = plan->members.at[i];
        if (rts_plan_needs_urls(plan) && member->wheel->url)
            RTS_PUSH(ctx, arguments, rts_plan_url(ctx, plan, member->wheel->url));
        else if (member->direct)
            RTS_PUSH(ctx, arguments, rts_member_pin(ctx, member));
    }
    for (size_t i = 0; !with_logins && i < arguments.n; i++)
        arguments.at[i] = rts_text_safe(ctx, arguments.at[i]);
    return arguments;
}

static const char *installer_of(rts_ctx *ctx, const rts_machine *machine, const char *verb)
{
    const rts_interpreter *python = machine->interpreter;
    rts_os os = machine->python.os;
    bool removing = rts_starts(verb, "uninstall");
    const char *path = python ? rts_shell_word(ctx, rts_text_safe(ctx, python->executable), os) : NULL;
    if (python && !python->has_pip && python->is_virtual)
        return rts_fmt(ctx, "uv pip %s%s%s", verb, python->named ? " --python " : "", python->named ? path : "");
    verb = removing ? "uninstall -y" : verb;
    if (!python || !python->named)
        return rts_fmt(ctx, "pip %s", verb);
    /* PowerShell takes a quoted first word for text, and cmd does not know its "&". */
    return rts_fmt(ctx, os == RTS_OS_WINDOWS && *path == '"' ? "cmd /c call %s -m pip %s" : "%s -m pip %s", path, verb);
}

const char *rts_pip_command(rts_ctx *ctx, const rts_machine *machine, const char *verb, const rts_strings *arguments)
{
    rts_buf out = {.ctx = ctx};
    rts_os os = machine->python.os;
    rts_put(&out, installer_of(ctx, machine, verb));
    /* In uv this variable outranks --index-url. */
    bool outranked = rts_starts(out.at, "uv ") && machine->interpreter->uv_index_set;
    for (size_t i = 0; i < arguments->n; i++) {
        const char *word = outranked && rts_eq(arguments->at[i], "--index-url") ? "--default-index" : arguments->at[i];
        /* cmd and PowerShell continue a line differently, so there it stays one. */
        bool breaks = os == RTS_OS_LINUX && rts_eq(verb, "install") && *word != '-' &&
                      !(i && rts_word_in_list(rts_s(arguments->at[i - 1]), "--index-url --no-deps"));
        rts_putf(&out, "%s%s", breaks ? " \\\n    " : " ", rts_shell_word(ctx, word, os));
    }
    return out.at;
}

const char *rts_replacing_command(rts_ctx *ctx, const rts_machine *machine, const rts_plan *plan)
{
    rts_strings arguments = {0};
    RTS_PUSH(ctx, arguments, "--no-deps");
    for (size_t i = 0; i < plan->members.n; i++)
        if (plan->members.at[i]->replaces)
            RTS_PUSH(ctx, arguments, rts_text_safe(ctx, plan->members.at[i]->wheel->url));
    return arguments.n > 1 ? rts_pip_command(ctx, machine, "install", &arguments) : NULL;
}

/* Bare words, so that `pip install $(...)` works as well as a shell-like split. */
void rts_render_args(rts_buf *out, const rts_result *result)
{
    rts_strings arguments = rts_pip_arguments(out->ctx, result->plan, true);
    for (size_t i = 0; i < arguments.n; i++)
        rts_putf(out, "%s%s",
                 strpbrk(arguments.at[i], "&?") ? rts_shell_word(out->ctx, arguments.at[i], result->plan->python.os)
                                                : arguments.at[i],
                 i + 1 < arguments.n ? " " : "\n");
}

const char *rts_requirements_text(rts_ctx *ctx, const rts_plan *plan)
{
    rts_buf out = {.ctx = ctx};
    if (!plan->complete)
        rts_putf(&out, "--index-url %s\n", rts_plan_url(ctx, plan, plan->index_url));
    for (size_t i = 0; i < plan->members.n; i++)
        rts_putf(&out, "%s\n",
                 plan->complete ? rts_direct_requirement(ctx, plan, plan->members.at[i]->wheel)
                                : rts_member_pin(ctx, plan->members.at[i]));
    return rts_buf_text(&out);
}

void rts_render_requirements(rts_buf *out, const rts_result *result)
{
    rts_put(out, rts_requirements_text(out->ctx, result->plan));
}

const char *rts_pins_text(rts_ctx *ctx, const rts_plan *plan)
{
    rts_buf out = {.ctx = ctx};
    for (size_t i = 0; i < plan->members.n; i++)
        rts_putf(&out, "%s\n", rts_wheel_pin(ctx, plan->members.at[i]->wheel));
    return rts_buf_text(&out);
}

void rts_render_constraints(rts_buf *out, const rts_result *result)
{
    rts_put(out, rts_pins_text(out->ctx, result->plan));
}

void rts_render_url(rts_buf *out, const rts_result *result)
{
    const rts_plan *plan = result->plan;
    rts_putf(out, "%s\n", rts_plan_url(out->ctx, plan, plan->libtorch ? plan->root->url : plan->index_url));
}
