/* uv add, remove and version. If what is added needs a set, that is written into the project for this platform. The
 * user's command then locks, and our sync installs. Whatever fails, the project's files are put back. */
#include "api/commands/uv_commands.h"
#include "core/base/url.h"
#include "core/model/package.h"
#include "environment/guard.h"
#include "plugins/pip/pyproject_file.h"

#define NOT_FOR_SYNC                                                                                                   \
    "bump short output-format requirement constraint marker dev optional editable no-editable raw raw-sources bounds " \
    "rev tag branch lfs extra "                                                                                        \
    "workspace no-workspace upgrade upgrade-package upgrade-group "

typedef struct {
    rts_job *job;
    const rts_arguments *arguments;
    const char *folder, *copy; /* the project's; and a temporary one, with all of its lines in one file */
    const rts_json *project;   /* what pyproject.py says of it */
    rts_arguments typed;       /* what the command adds, for `uv pip install` */
    rts_strings left_out;      /* the names of what an override now takes out of the lock */
} addition;

static rts_json_writer request_for(const addition *a, const char *verb)
{
    rts_ctx *ctx = a->job->ctx;
    const rts_argument *list = rts_arguments_find(a->arguments, "optional group dev"),
                       *package = rts_arguments_find(a->arguments, "package");
    rts_json_writer w = rts_pyproject_request(ctx, verb, a->folder);
    rts_json_put_str(&w, "here", rts_platform_marker(a->job, true));
    rts_json_put_str(&w, "root", rts_default_root(ctx));
    rts_json_put_str(&w, "package", package ? package->value : NULL);
    rts_json_put_str(&w, "kind", !list ? "" : rts_argument_is(list, "optional") ? "extra" : "group");
    rts_json_put_str(&w, "list", !list ? "" : list->value ? list->value : "dev");
    return w;
}

static const rts_json *ask(const addition *a, rts_json_writer *request)
{
    const char *error;
    const rts_json *answer = rts_pyproject_ask(a->job->ctx, a->job->machine->interpreter, request, &error);
    if (!answer && !rts_cancelled(a->job->ctx))
        rts_fail(a->job->ctx, RTS_EXIT_USAGE, "bad-input",
                 "plain `uv add`, and then `rocm-torch-select uv sync`, need no edit of ours",
                 "cannot read or edit the project in %s: %s", a->folder, error);
    return answer;
}

static bool describe(addition *a)
{
    rts_ctx *ctx = a->job->ctx;
    rts_json_writer request = request_for(a, "describe");
    rts_strings hidden = {0};
    for (size_t i = 0; i < rts_packages(ctx)->n; i++)
        if (rts_is_build_package(ctx, rts_packages(ctx)->at[i]->name))
            RTS_PUSH(ctx, hidden, rts_packages(ctx)->at[i]->name);
    rts_json_put_strings(&request, "hidden", &hidden);
    rts_json_put_str(&request, "copy", rts_path(ctx, a->copy, "pyproject.toml"));
    a->project = ask(a, &request);
    rts_facts paths = {0};
    RTS_JSON_EACH (path, rts_json_get(a->project, "files"))
        rts_facts_set(ctx, &paths, rts_json_text(path), NULL, NULL);
    a->job->earlier_files = rts_files_read(ctx, &paths);
    return a->project;
}

/* The workspace's folder. */
static const char *root_of(const addition *a) { return rts_path_parent(a->job->ctx, a->job->earlier_files.at[0].name); }

static void read_typed(addition *a)
{
    rts_ctx *ctx = a->job->ctx;
    const rts_argument *revision = rts_arguments_find(a->arguments, "rev tag branch"),
                       *extra = rts_arguments_find(a->arguments, "extra");
    const char *settings = rts_path(ctx, root_of(a), "uv.toml");
    a->typed = rts_options_among(ctx, a->arguments, RTS_UV_RESOLVER_OPTIONS "requirement", true);
    rts_arguments_add(ctx, &a->typed, "project", a->copy);
    if (rts_exists(ctx, settings))
        rts_copy_file(ctx, settings, rts_path(ctx, a->copy, "uv.toml"));
    for (size_t i = 0; i < a->arguments->n; i++) {
        rts_str rest = rts_s(a->arguments->at[i].value), name = rts_name_take(&rest);
        const char *word = a->arguments->at[i].value;
        if (a->arguments->at[i].name)
            continue;
        if (revision && strstr(word, "://"))
            word = rts_fmt(ctx, "%s%s@%s", strstr(word, "git+") ? "" : "git+", word, revision->value);
        else if (extra && (!rest.n || rts_is_one_of(*rest.at, "<>=!~")))
            word = rts_fmt(ctx, "%.*s[%s]%s", RTS_SHOW(name), extra->value, rest.at);
        rts_arguments_add(ctx, &a->typed, NULL, word);
    }
}

/* The set that the project holds stays if it fits, with its companions, and goes on serving its GPUs. */
static bool keep_earlier(addition *a, rts_arguments *install)
{
    rts_job *job = a->job;
    rts_ctx *ctx = job->ctx;
    rts_strings own = rts_machine_targets(ctx, job->machine), targets;
    RTS_LIST_COPY(ctx, targets, own);
    RTS_JSON_EACH (member, rts_json_get(a->project, "members")) {
        const char *name = rts_json_key(member), *target, *family = rts_family_of_package(ctx, name);
        const rts_package_info *info = rts_package_named(ctx, name),
                               *parent = rts_device_wheel_parent(ctx, name, &target);
        if (rts_eq(name, rts_default_root(ctx)) && !ctx->options.upgrade)
            job->earlier_root = rts_wheel_from_filename(ctx, rts_url_filename(ctx, rts_s(rts_json_text(member))));
        if (parent ? parent->part == RTS_SDK_META : family != NULL)
            rts_strings_add(ctx, &targets, parent ? target : family);
        else if (info->stack && info->match != RTS_MATCH_REQUIRED && !rts_json_get(info->record, "only_with") &&
                 !parent)
            rts_arguments_add(ctx, install, NULL, info->role == RTS_ROLE_ROOT ? info->stack : name);
    }
    if (targets.n == own.n || job->backend > RTS_BACKEND_ROCM)
        return true;
    ctx->options.gpus = targets;
    job->has_gpus = false;
    job->machine = NULL;
    return rts_job_gpus(job) && rts_job_take_python(job, job->python);
}

/* uv keeps the locked releases if it can, so the set is first sought for those. */
static const char *locked_releases(const addition *a, const rts_survey *typed)
{
    rts_ctx *ctx = a->job->ctx;
    rts_strings all = rts_json_strings(ctx, a->project, "locked"), pins = {0};
    rts_strings_sort(&all);
    for (size_t i = 0; i < all.n; i++) {
        const char *name = rts_requirement_parse(ctx, rts_s(all.at[i]))->name, *start = rts_fmt(ctx, "%s==", name);
        const rts_chosen_release *release = rts_survey_release(typed, name);
        if (!rts_package_role(ctx, name) && !(release && release->is_named) &&
            !(i && rts_starts(all.at[i - 1], start)) && !(i + 1 < all.n && rts_starts(all.at[i + 1], start)))
            RTS_PUSH(ctx, pins, all.at[i]);
    }
    const char *path = rts_path(ctx, a->copy, "locked.txt");
    return pins.n && !rts_arguments_find(a->arguments, "upgrade upgrade-package") &&
                   !rts_write_file(ctx, path, rts_s(rts_join(ctx, &pins, "\n")))
               ? rts_url_of_path(ctx, path)
               : NULL;
}

static bool try_choosing(rts_job *job, const rts_arguments *install, rts_decision *decision, rts_attempt *attempt)
{
    rts_attempt earlier = rts_attempt_begin(job->ctx);
    *decision = (rts_decision){0};
    bool chosen = rts_job_choose_for(job, install, decision) && !decision->survey->status;
    *attempt = rts_attempt_end(job->ctx, earlier);
    return chosen;
}

/* All lists that are locked together limit the set. The limits that --relax has set aside before stay so. */
static bool choose(addition *a, const rts_decision *typed, rts_decision *decision)
{
    rts_job *job = a->job;
    rts_ctx *ctx = job->ctx;
    rts_arguments install, pinned;
    rts_attempt attempt;
    RTS_LIST_COPY(ctx, install, a->typed);
    rts_arguments_add(ctx, &install, "requirement", rts_path(ctx, a->copy, "pyproject.toml"));
    rts_arguments_add(ctx, &install, "extra", "set");
    if (!keep_earlier(a, &install))
        return false;
    const char *locked = typed->survey ? locked_releases(a, typed->survey) : NULL;
    RTS_LIST_COPY(ctx, pinned, install);
    rts_arguments_add(ctx, &pinned, "constraint", locked);
    bool relaxes = ctx->options.relax;
    ctx->options.relax |= rts_json_true(a->project, "relaxed");
    bool chosen =
        (locked && try_choosing(job, &pinned, decision, &attempt)) || try_choosing(job, &install, decision, &attempt);
    rts_attempt_adopt(ctx, &attempt);
    for (size_t i = 0; chosen && !relaxes && decision->plan && i < typed->needs.n; i++) {
        const rts_member *member = rts_plan_member(decision->plan, typed->needs.at[i].requirement->name);
        if (member && !rts_allows_public(&typed->needs.at[i].requirement->spec, member->wheel->version))
            return rts_fail(ctx, RTS_EXIT_NO_SET, "application-conflict", "--relax takes the nearest set, and warns",
                            "the set that is nearest to the project's limits has %s, but %s",
                            rts_wheel_pin(ctx, member->wheel), rts_demand_text(ctx, &typed->needs.at[i]));
    }
    return chosen ||
           (!ctx->status && rts_installer_fail(&job->installer, "could not resolve the project; nothing was changed",
                                               decision->survey->message));
}

/* An override holds for every list. So one that would take a package from those without the set is not written. */
static void spare_other_lists(addition *a, const rts_decision *decision, rts_uv_lines *lines)
{
    rts_ctx *ctx = a->job->ctx;
    rts_arguments install = rts_options_among(ctx, &a->typed, "requirement", false);
    rts_arguments_add(ctx, &install, "requirement", rts_path(ctx, a->copy, "pyproject.toml"));
    rts_arguments_add(ctx, &install, "python", a->job->python);
    const rts_survey *theirs = NULL;
    if (rts_job_restate(a->job, &install) && rts_job_open_installer(a->job)) {
        a->job->request->ignores_installed = true;
        theirs = rts_uv.survey(&a->job->installer, &(rts_terms){.destination = decision->terms->destination});
    }
    rts_strings kept = {0}, spared = {0};
    for (size_t i = 0; i < lines->overridden.n; i++) {
        const char *name = rts_requirement_parse(ctx, rts_s(lines->overridden.at[i]))->name;
        for (size_t j = 0; theirs && j < theirs->needs.n; j++)
            if (rts_eq(theirs->needs.at[j].requirement->name, name) && !rts_facts_get(&lines->members, name))
                rts_strings_add(ctx, &spared, name);
        const rts_requirement *substitute =
            rts_treatment_at(ctx, decision->terms->destination, &(rts_requirement){.name = name}).wanted;
        if (!rts_strings_has(&spared, name))
            RTS_PUSH(ctx, kept, lines->overridden.at[i]);
        else if (substitute && !rts_is_build_package(ctx, substitute->name))
            rts_facts_remove(&lines->members, substitute->name);
    }
    lines->overridden = kept;
    if (spared.n)
        rts_finding_add(ctx, RTS_WARNING, "needs-cuda",
                        "use `rocm-torch-select uv sync` and `uv run`, which leave it out",
                        "the lock keeps %s for those without the set, so plain uv installs it here too",
                        rts_join(ctx, &spared, ", "));
}

static bool write_set(addition *a, const rts_decision *decision)
{
    rts_ctx *ctx = a->job->ctx;
    rts_uv_lines lines = rts_uv_lines_of(a->job, decision);
    if (lines.overridden.n && !rts_json_true(a->project, "in_main"))
        spare_other_lists(a, decision, &lines);
    for (size_t i = 0; i < lines.overridden.n; i++) {
        const char *name = rts_requirement_parse(ctx, rts_s(lines.overridden.at[i]))->name;
        if (!rts_is_build_package(ctx, name) && !rts_facts_get(&lines.members, name))
            rts_strings_add(ctx, &a->left_out, name);
    }
    rts_json_writer request = request_for(a, "edit");
    rts_json_open(&request, "members", '{');
    for (size_t i = 0; i < lines.members.n; i++)
        rts_json_put_str(&request, lines.members.at[i].name, lines.members.at[i].value);
    rts_json_close(&request, '}');
    rts_json_put_strings(&request, "overridden", &lines.overridden);
    rts_strings shared = {0};
    for (size_t i = 0; i < decision->needs.n; i++) {
        const rts_requirement *each = decision->needs.at[i].requirement;
        if (decision->needs.at[i].kind == RTS_WANTED && rts_facts_value(&lines.members, each->name))
            RTS_PUSH(ctx, shared, each->marker ? rts_fmt(ctx, "%s ; %s", each->name, each->marker) : each->name);
    }
    rts_json_put_strings(&request, "shared", &shared);
    const rts_json *texts = ctx->status ? NULL : ask(a, &request);
    rts_facts files = {0};
    RTS_JSON_EACH (text, texts)
        rts_facts_set(ctx, &files, rts_json_key(text), rts_json_text(text), NULL);
    return texts && rts_files_write(ctx, &files);
}

/* Whether the project's sync may have to do with a set. */
static bool may_have_gpu_package(const addition *a)
{
    rts_ctx *ctx = a->job->ctx;
    rts_strings locked = rts_json_strings(ctx, a->project, "locked");
    bool found = !locked.n && !rts_json_true(a->project, "is_empty");
    for (size_t i = 0; i < locked.n; i++)
        found |= rts_package_role(ctx, rts_requirement_parse(ctx, rts_s(locked.at[i]))->name) != RTS_ROLE_NONE;
    return found;
}

/* With its packages; NULL if it has not been made. */
static rts_machine *environment_of(const addition *a)
{
    rts_ctx *ctx = a->job->ctx;
    const char *name = rts_arguments_find(a->arguments, "active") ? rts_env(ctx, "VIRTUAL_ENV")
                                                                  : rts_env(ctx, "UV_PROJECT_ENVIRONMENT");
    const char *folder = name && rts_path_is_absolute(name) ? name : rts_path(ctx, root_of(a), name ? name : ".venv");
    rts_machine *there = rts_machine_new(ctx);
    if (!rts_python_in_folder(ctx, folder) || !rts_detect_python(ctx, there, folder, false) || !there->interpreter)
        return NULL;
    rts_detect_packages(ctx, there);
    return there;
}

/* The sync of `uv add` removes nothing, so onnxruntime-gpu would share its files with onnxruntime. */
static void name_strays(const addition *a, rts_arguments *sync)
{
    rts_ctx *ctx = a->job->ctx;
    const rts_machine *there = a->left_out.n ? environment_of(a) : NULL;
    for (size_t i = 0; there && i < a->left_out.n; i++) {
        const char *name = a->left_out.at[i], *plain = rts_package_named(ctx, name)->provides;
        if (rts_machine_package(there, name))
            RTS_PUSH(ctx, a->job->strays, name);
        if (rts_machine_package(there, name) && plain)
            rts_arguments_add(ctx, sync, "reinstall-package", plain);
    }
}

static void change_and_sync(addition *a, const char *verb, rts_arguments *typed)
{
    rts_job *job = a->job;
    rts_ctx *ctx = job->ctx;
    bool is_frozen = rts_has_flag(ctx, typed, "frozen", "UV_FROZEN"),
         syncs = !is_frozen && !rts_has_flag(ctx, typed, "no-sync", "UV_NO_SYNC");
    rts_process change = rts_job_uv(job, rts_fmt(ctx, "%s %s", verb, syncs ? "--no-sync" : ""), typed);
    if (!rts_job_uv_run(job, &change) || !syncs)
        return;
    rts_arguments options = rts_options_among(ctx, typed, NOT_FOR_SYNC, false);
    const rts_argument *extra = rts_arguments_find(typed, "optional");
    bool adds = rts_eq(verb, "add");
    options = adds ? options : rts_options_among(ctx, &options, "group", false);
    if (adds && extra)
        rts_arguments_add(ctx, &options, "extra", extra->value);
    if (!rts_eq(verb, "remove"))
        rts_arguments_add(ctx, &options, "inexact", NULL);
    name_strays(a, &options);
    const char *prefix;
    rts_process plain = rts_job_uv(job, "sync", &options);
    if (!rts_job_sync(job, &options, false, &prefix) && !ctx->status)
        rts_job_uv_run(job, &plain);
}

static void say_what_it_holds(addition *a, const rts_plan *plan, bool was_new)
{
    rts_job *job = a->job;
    rts_ctx *ctx = job->ctx;
    job->result->plan = plan;
    job->result->changed = !job->request->only_surveys;
    RTS_PUSH(ctx, job->result->actions,
             rts_fmt(ctx, "The project %s %s and its set by URL, so that plain `uv sync` keeps them.",
                     job->result->changed ? "holds" : "would hold", rts_wheel_pin(ctx, plan->root)));
    if (was_new && rts_json_true(a->project, "in_main"))
        RTS_PUSH(ctx, job->result->actions,
                 "Everyone with this OS and Python version gets that set. If some have other GPUs, add it with "
                 "`--optional rocm` instead.");
    /* A later plain sync would move the set past the guard. */
    const rts_machine *there = job->result->changed ? environment_of(a) : NULL;
    const rts_wheel *guarded = there ? rts_guard_read(ctx, there->interpreter).root : NULL;
    if (guarded && rts_version_compare(guarded->version, plan->root->version) &&
        rts_guard_remove(ctx, there->interpreter, NULL))
        RTS_PUSH(ctx, job->result->actions,
                 "The environment has another set, whose guard is lifted. Run `uv sync` next.");
}

static bool add(addition *a)
{
    rts_job *job = a->job;
    rts_ctx *ctx = job->ctx;
    rts_decision alone = {0}, decision = {0};
    rts_attempt attempt = {0};
    rts_arguments typed = *a->arguments;
    bool holds_set = rts_json_first(rts_json_get(a->project, "members"));
    read_typed(a);
    if (!job->is_hooked)
        try_choosing(job, &a->typed, &alone, &attempt);
    if (attempt.status) {
        rts_attempt_adopt(ctx, &attempt);
        return true;
    }
    bool writes = !job->is_hooked && rts_json_true(a->project, "has_holder") && (holds_set || alone.needs_us);
    if (!writes && !alone.needs_us && !may_have_gpu_package(a) && !job->is_hooked)
        return false;
    rts_findings before = ctx->findings;
    if (writes && (!choose(a, &alone, &decision) || (!job->request->only_surveys && !write_set(a, &decision))))
        return true;
    if (decision.plan)
        typed = rts_without_pytorch_indexes(ctx, &typed);
    RTS_LIST_COPY(ctx, typed, typed);
    rts_strings pins = {0};
    for (size_t i = 0; decision.terms && i < decision.terms->constraints.n; i++)
        RTS_PUSH(ctx, pins, rts_fmt(ctx, "%s ; %s", decision.terms->constraints.at[i], rts_platform_marker(job, true)));
    const char *path = rts_path(ctx, a->copy, "releases.txt");
    if (pins.n && !rts_write_file(ctx, path, rts_s(rts_join(ctx, &pins, "\n"))))
        rts_arguments_add(ctx, &typed, "constraint", rts_url_of_path(ctx, path));
    size_t said = ctx->findings.n;
    if (!job->request->only_surveys)
        change_and_sync(a, "add", &typed);
    /* The sync comes to the same set, and says the same of it. */
    size_t kept = said;
    for (size_t i = said; i < ctx->findings.n; i++)
        if (ctx->findings.at[i]->severity == RTS_ERROR ||
            !rts_findings_get(&(rts_findings){ctx->findings.at + before.n, said - before.n, 0},
                              ctx->findings.at[i]->code))
            ctx->findings.at[kept++] = ctx->findings.at[i];
    ctx->findings.n = kept;
    if (!ctx->status && decision.plan)
        say_what_it_holds(a, decision.plan, !holds_set);
    return true;
}

static bool serve(rts_job *job, const rts_arguments *arguments, const char *verb)
{
    rts_ctx *ctx = job->ctx;
    bool adds = rts_eq(verb, "add");
    addition a = {job, arguments, .folder = rts_uv_project_folder(ctx, arguments)};
    if (!a.folder || rts_arguments_find(arguments, "script") || !(rts_is_from_guard(job) || rts_is_served(job)) ||
        !rts_job_find_uv_python(job, arguments, "", NULL) || !(a.copy = rts_temp_folder(ctx)))
        return false;
    rts_arguments typed = *arguments;
    bool is_served = describe(&a) && (adds ? add(&a) : !job->request->only_surveys && may_have_gpu_package(&a));
    if (is_served && !adds)
        change_and_sync(&a, verb, &typed);
    if (ctx->status)
        rts_files_write(ctx, &job->earlier_files);
    rts_remove_tree(ctx, a.copy);
    return is_served;
}

bool rts_serve_add(rts_job *job, const rts_arguments *arguments) { return serve(job, arguments, "add"); }

bool rts_serve_remove(rts_job *job, const rts_arguments *arguments) { return serve(job, arguments, "remove"); }

bool rts_serve_version(rts_job *job, const rts_arguments *arguments)
{
    bool changes =
        rts_arguments_find(arguments, "bump") || rts_options_among(job->ctx, arguments, "", false).n < arguments->n;
    return changes && !rts_arguments_find(arguments, "dry-run") && serve(job, arguments, "version");
}
