/* The steps that the handlers of uv's commands share. */
#include "api/commands/uv_commands.h"
#include "api/commands/backend.h"
#include "core/base/limits.h"
#include "core/base/url.h"
#include "core/model/package.h"
#include "environment/guard.h"

bool rts_is_from_guard(const rts_job *job) { return job->is_hooked && !rts_env(job->ctx, RTS_RUN_VARIABLE); }

bool rts_is_served(rts_job *job)
{
    return !rts_is_from_guard(job) && rts_front_has_gpu(job) && !rts_job_belongs_to_nvidia(job);
}

bool rts_has_flag(rts_ctx *ctx, const rts_arguments *arguments, const char *name, const char *variable)
{
    return rts_arguments_find(arguments, name) || rts_word_in_list(rts_s(rts_env(ctx, variable)), "y yes t true on 1");
}

void rts_job_use_request(rts_job *job, rts_install_request *request)
{
    rts_installer_close(&job->installer);
    job->installer = (rts_installer){.ctx = job->ctx};
    job->request = request;
}

bool rts_job_restate(rts_job *job, const rts_arguments *arguments)
{
    rts_install_request *request = RTS_NEW(job->ctx, rts_install_request);
    *request = *job->request;
    request->kind = &rts_uv;
    request->subcommand = rts_split(job->ctx, rts_uv.install, " ");
    request->arguments = *arguments;
    request->application = (rts_application){0};
    request->ignores_installed = false;
    rts_job_use_request(job, request);
    return rts_front_read_application(job, 0);
}

bool rts_job_choose_for(rts_job *job, const rts_arguments *arguments, rts_decision *decision)
{
    rts_arguments all;
    RTS_LIST_COPY(job->ctx, all, *arguments);
    if (job->machine->interpreter)
        rts_arguments_add(job->ctx, &all, "python", job->machine->interpreter->executable);
    if (!rts_job_restate(job, &all))
        return false;
    job->request->ignores_installed = true;
    return rts_job_decide(job, decision) &&
           (!decision->plan || decision->plan->complete ||
            rts_fail(job->ctx, RTS_EXIT_NETWORK, "index-unavailable", "run it again when the index can be read",
                     "uv must be given every member of the set by its URL, which only the index can tell"));
}

bool rts_job_take_python(rts_job *job, const char *place)
{
    job->machine = job->machine ? job->machine : rts_machine_new(job->ctx);
    job->machine->interpreter = NULL;
    job->python = place;
    return rts_job_python(job, RTS_PYTHON_VERSION) && !job->machine->unsupported;
}

static rts_installer bare_installer(const rts_job *job) { return (rts_installer){job->ctx, .request = job->request}; }

rts_process rts_job_uv(rts_job *job, const char *words, const rts_arguments *arguments)
{
    rts_installer installer = bare_installer(job);
    rts_process child = rts_uv_process(&installer);
    rts_process_add_words(job->ctx, &child, words);
    rts_arguments_put_except(job->ctx, &child.arguments, arguments, "");
    if (job->request->offline)
        RTS_PUSH(job->ctx, child.environment, "UV_OFFLINE=1");
    return child;
}

const char *rts_job_uv_says(rts_job *job, rts_process *child)
{
    rts_installer installer = bare_installer(job);
    child->output_mode = RTS_CAPTURE_STDOUT;
    return rts_installer_start(&installer, child) && rts_installer_finish(&installer, child) && rts_succeeded(child)
               ? rts_dup(job->ctx, rts_str_trim(rts_s(child->output)))
               : NULL;
}

bool rts_job_uv_run(rts_job *job, rts_process *child)
{
    rts_installer installer = bare_installer(job);
    rts_installer_show(&installer, child);
    if (rts_installer_start(&installer, child) && rts_installer_finish(&installer, child))
        job->ctx->status = (rts_exit)child->status;
    return !job->ctx->status;
}

bool rts_job_find_uv_python(rts_job *job, const rts_arguments *arguments, const char *words, const char *request)
{
    rts_ctx *ctx = job->ctx;
    const rts_argument *typed = rts_arguments_find(arguments, "python");
    const char *ours = job->python ? job->python : ctx->options.python;
    request = typed ? typed->value : ours ? ours : rts_env(ctx, "UV_PYTHON") ? rts_env(ctx, "UV_PYTHON") : request;
    rts_arguments options = rts_options_among(ctx, arguments, RTS_UV_PYTHON_OPTIONS, true);
    rts_process find = rts_job_uv(job, rts_fmt(ctx, "python find %s", words), &options),
                fetch = rts_job_uv(job, "venv --allow-existing", &options);
    if (request) {
        RTS_PUSH(ctx, find.arguments, request);
        RTS_PUSH(ctx, fetch.arguments, rts_fmt(ctx, "--python=%s", request));
    }
    /* A project takes the active environment only when it is told to. */
    if (!rts_arguments_find(arguments, "active system") && !*words)
        RTS_PUSH(ctx, find.environment, "VIRTUAL_ENV");
    rts_process again = find;
    const char *found = rts_job_uv_says(job, &find), *folder = found ? NULL : rts_temp_folder(ctx);
    if (folder) {
        RTS_PUSH(ctx, fetch.arguments, folder);
        found = rts_job_uv_says(job, &fetch) ? rts_job_uv_says(job, &again) : NULL;
        rts_remove_tree(ctx, folder);
    }
    return found && rts_job_take_python(job, found);
}

void rts_add_tool_requirements(rts_ctx *ctx, const rts_arguments *arguments, const char *word, rts_arguments *install)
{
    rts_str version = rts_s(word), name = rts_str_cut(&version, '@');
    if (rts_str_is(version, "latest") || rts_version_parse(ctx, version))
        word = rts_fmt(ctx, "%.*s%s%s", RTS_SHOW(name),
                       *version.at == 'l' ? "" : "==", *version.at == 'l' ? "" : version.at);
    if (word)
        rts_arguments_add(ctx, install, NULL, word);
    for (size_t i = 0; i < arguments->n; i++) {
        const rts_argument *each = &arguments->at[i];
        const char *option = rts_argument_is(each, "with-requirements") ? "requirement"
                             : rts_argument_is(each, "with-editable")   ? "editable"
                                                                        : NULL;
        if (!each->value || (!option && !rts_argument_is(each, "with with-executables-from")))
            continue;
        /* A comma parts requirements, unless it stands among extras or before a further specifier. */
        const char *start = each->value;
        int depth = 0;
        for (const char *c = start; c == each->value || c[-1]; c++) {
            depth += (*c == '[') - (*c == ']');
            if (*c && (*c != ',' || depth || rts_is_one_of(c[1 + strspn(c + 1, " ")], "<>=!~")))
                continue;
            rts_arguments_add(ctx, install, option, rts_dup(ctx, (rts_str){start, (size_t)(c - start)}));
            start = c + 1;
        }
    }
}

const char *rts_job_key(rts_job *job, const rts_arguments *arguments)
{
    rts_ctx *ctx = job->ctx;
    rts_strings words = job->has_gpus ? rts_machine_targets(ctx, job->machine) : (rts_strings){0},
                variables = rts_os_environment(ctx);
    RTS_LIST_COPY(ctx, words, words);
    rts_arguments_put_except(ctx, &words, arguments,
                             "locked frozen inexact quiet verbose color no-progress offline refresh upgrade reinstall");
    RTS_PUSH(ctx, words,
             rts_options_text(ctx, &ctx->options,
                              "gpu all-gpus backend channel layout index-url mirror manifest torch rocm pre relax "
                              "packages allow-override catalog upgrade no-guard python venv"));
    rts_strings_sort(&variables);
    for (size_t i = 0; i < variables.n; i++)
        if (rts_starts(variables.at[i], "UV_") && !rts_starts(variables.at[i], "UV_RUN_"))
            RTS_PUSH(ctx, words, variables.at[i]);
    return rts_fmt(ctx, "%llx", (unsigned long long)rts_str_hash(rts_s(rts_join(ctx, &words, "\n"))));
}

const char *rts_platform_marker(const rts_job *job, bool is_here)
{
    const rts_python *python = &job->machine->python;
    bool windows = python->os == RTS_OS_WINDOWS;
    const char *is = is_here ? "==" : "!=", *joiner = is_here ? "and" : "or";
    return rts_fmt(job->ctx, "sys_platform %s '%s' %s platform_machine %s '%s' %s python_version %s '%d.%d'", is,
                   windows ? "win32" : "linux", joiner, is, windows ? "AMD64" : "x86_64", joiner, is, python->major,
                   python->minor);
}

rts_uv_lines rts_uv_lines_of(rts_job *job, const rts_decision *decision)
{
    rts_ctx *ctx = job->ctx;
    const rts_plan *plan = decision->plan;
    rts_uv_lines lines = {0};
    for (size_t i = 0; plan && i < plan->members.n; i++) {
        const rts_member *member = plan->members.at[i];
        rts_facts_set(ctx, &lines.members, member->wheel->name, member->wheel->url, NULL);
        if (member->replaces)
            RTS_PUSH(ctx, lines.overridden, member->wheel->name);
    }
    for (size_t i = 0; i < decision->ordinary.n; i++)
        rts_facts_set(ctx, &lines.members, decision->ordinary.at[i]->name, NULL, NULL);
    for (size_t i = 0; i < decision->needs.n; i++) {
        const rts_requirement *each = decision->needs.at[i].requirement;
        const rts_member *member = plan ? rts_plan_member(plan, each->name) : NULL;
        /* An extra of a member may lead to another vendor's packages, as that of jax[cuda12] does. */
        if (member ? !rts_specifier_allows(&each->spec, member->wheel->version) ||
                         (each->extras.n && rts_treatment_at(ctx, decision->terms->destination, each).finding)
                   : decision->needs.at[i].kind == RTS_WANTED &&
                         rts_is_hidden(ctx, decision->terms->destination, each->name))
            rts_strings_add(ctx, &lines.overridden,
                            rts_fmt(ctx, "%s%s%s", rts_requirement_text(ctx, each), each->marker ? " ; " : "",
                                    each->marker ? each->marker : ""));
    }
    for (size_t i = 0; plan && i < plan->install_env.n; i++) {
        const char *variable = rts_fmt(ctx, "%s=%s", plan->install_env.at[i].name, plan->install_env.at[i].value);
        RTS_PUSH(ctx, job->request->environment, variable);
        rts_finding_add(ctx, RTS_WARNING, "env-needed", NULL, "to install this set by itself, uv must run with %s",
                        variable);
    }
    return lines;
}
