/* The installer's run for a plan's members. */
#include "environment/members.h"
#include "core/base/url.h"
#include "core/model/package.h"
#include "detector/python/python.h"
#include "detector/python/record.h"
#include "environment/dist_info.h"
#include "plugins/uv/unpack_early.h"
#include "resolver/download/download.h"
#include "resolver/download/store.h"

/* conda would go on believing that its package is there, and its native libraries would stay behind. */
static bool check_not_condas(const rts_members *m)
{
    rts_ctx *ctx = m->environment->ctx;
    const rts_machine *machine = m->environment->machine;
    rts_strings records = {0}, found = {0};
    if (machine->interpreter->is_conda)
        rts_os_list(ctx, rts_path(ctx, machine->interpreter->prefix, "conda-meta"), &records);
    for (size_t i = 0; i < records.n; i++) {
        for (size_t j = 0; j < m->changes.to_remove.n; j++) {
            const char *name = m->changes.to_remove.at[j],
                       *version = rts_version_public(ctx, rts_machine_package(machine, name)->wheel->version);
            const char *its_name = rts_starts(records.at[i], name) ? name : rts_fmt(ctx, "py%s", name);
            if (rts_starts(records.at[i], rts_fmt(ctx, "%s-%s-", its_name, version)))
                rts_strings_add(ctx, &found, its_name);
        }
    }
    return !found.n ||
           rts_fail(ctx, RTS_EXIT_USAGE, "externally-managed",
                    rts_fmt(ctx, "run `conda remove --force %s`, and then this again", rts_join(ctx, &found, " ")),
                    "conda installed %s here, and its packages are not overwritten", rts_join(ctx, &found, ", "));
}

static bool fits_on_disk(const rts_members *m, rts_net *net)
{
    rts_ctx *ctx = net->ctx;
    /* What is replaced stays on the disk for `undo`, so it frees nothing. */
    return rts_check_destination(net, &m->files, &(rts_wheels){0},
                                 rts_site_packages(ctx, m->environment->machine->interpreter));
}

bool rts_members_fetch(rts_members *m, rts_net *net)
{
    rts_ctx *ctx = net->ctx;
    for (size_t i = 0; i < m->changes.to_add.n; i++)
        if (m->changes.to_add.at[i]->url && !rts_is_from_default_index(ctx, m->changes.to_add.at[i]))
            RTS_PUSH(ctx, m->files, m->changes.to_add.at[i]);
    if (!check_not_condas(m))
        return false;
    /* The folder for temporary files is often a small one in memory. */
    const char *scratch = rts_installer_setting_is_on(m->installer, "no-cache-dir")
                              ? rts_path(ctx, m->environment->state, RTS_DOWNLOADS_FOLDER)
                              : NULL;
    if (m->files.n && !scratch && m->installer->request->kind == &rts_uv && !net->watcher.watch)
        net->watcher = (rts_download_watcher){rts_unpacker_watch, rts_unpacker_finish, rts_unpacker_new(m->installer)};
    if (!m->files.n ||
        (fits_on_disk(m, net) && rts_store_fetch(net, &m->files, scratch, &m->paths) && fits_on_disk(m, net)))
        return true;
    if (ctx->status == RTS_EXIT_NETWORK && !net->offline) {
        ctx->status = RTS_EXIT_INSTALL;
        rts_fail(ctx, RTS_EXIT_INSTALL, "installer-failed", NULL,
                 "the set's files could not all be fetched; nothing was changed");
    }
    return false;
}

static const char *line_for(const rts_members *m, const rts_wheel *wheel)
{
    rts_ctx *ctx = m->environment->ctx;
    for (size_t i = 0; i < m->files.n; i++)
        if (m->files.at[i] == wheel)
            return rts_fmt(ctx, "%s @ %s", wheel->name, rts_url_of_path(ctx, m->paths.at[i]));
    return rts_wheel_pin(ctx, wheel);
}

static void add_with_dependencies(rts_ctx *ctx, const rts_machine *machine, const char *name, rts_strings *names)
{
    rts_installed_package *package = rts_machine_package(machine, name);
    if (!package || rts_strings_has(names, name) || rts_is_build_package(ctx, name))
        return;
    RTS_PUSH(ctx, *names, name);
    const rts_metadata *metadata = rts_package_metadata(ctx, package);
    for (size_t i = 0; metadata && i < metadata->requires.n; i++)
        if (rts_requirement_applies(ctx, metadata->requires.at[i], &machine->python, NULL))
            add_with_dependencies(ctx, machine, metadata->requires.at[i]->name, names);
}

static bool is_required_by_new_member(const rts_members *m, const rts_requirement *requirement)
{
    for (size_t i = 0; i < m->changes.to_add.n; i++) {
        const rts_metadata *metadata = rts_wheel_metadata(m->changes.to_add.at[i]);
        for (size_t j = 0; metadata && j < metadata->requires.n; j++)
            if (metadata->requires.at[j] == requirement)
                return true;
    }
    return false;
}

/* Adds the lines for what is unmet of the ordinary requirements, and returns the installed packages that this may
 * replace. Those that a new member requires need no line, and then do not count as requested by the user. */
static rts_strings add_ordinary(const rts_members *m, rts_set_run *run)
{
    rts_ctx *ctx = m->environment->ctx;
    const rts_machine *machine = m->environment->machine;
    rts_requirements all = m->plan && !m->plan->installed ? rts_plan_requirements(ctx, m->plan) : (rts_requirements){0};
    rts_strings at_risk = {0};
    for (size_t i = 0; i < m->ordinary.n; i++)
        RTS_PUSH(ctx, all, m->ordinary.at[i]);
    for (size_t i = 0; i < all.n; i++) {
        const rts_requirement *each = all.at[i];
        const rts_installed_package *package = rts_machine_package(machine, each->name);
        bool is_hidden = rts_is_hidden(ctx, m->destination, each->name);
        if (is_hidden && i < all.n - m->ordinary.n)
            RTS_PUSH(ctx, run->hidden, each->name);
        else if (rts_strings_has(&run->hidden, each->name))
            continue;
        else if (!package || rts_strings_has(&m->changes.to_remove, each->name) ||
                 !rts_specifier_allows(&each->spec, package->wheel->version)) {
            if (!is_required_by_new_member(m, each))
                rts_facts_set(ctx, &run->lines, each->name, rts_requirement_text(ctx, each), NULL);
            add_with_dependencies(ctx, machine, each->name, &at_risk);
        }
    }
    return at_risk;
}

/* Embedded Python ignores PYTHONPATH, by which an isolated build would get its tools. */
static bool install_build_tools(const rts_members *m, rts_set_run *run)
{
    rts_ctx *ctx = m->environment->ctx;
    rts_set_run tools = {.destination = m->destination};
    for (size_t i = 0; m->installer->python->is_embedded && i < m->files.n; i++) {
        rts_strings lines = rts_json_strings(ctx, rts_package_named(ctx, m->files.at[i]->name)->record, "builds_with");
        for (size_t j = 0; j < lines.n; j++)
            rts_facts_set(ctx, &tools.lines, rts_requirement_parse(ctx, rts_s(lines.at[j]))->name, lines.at[j], NULL);
    }
    run->without_isolation = tools.lines.n;
    return !tools.lines.n || m->installer->request->kind->install_set(m->installer, &tools);
}

/* A first install makes the user site, or an embedded Python's site-packages. */
static void read_packages(const rts_members *m)
{
    const rts_interpreter *python = m->environment->machine->interpreter;
    if (!python->is_virtual || python->user_site)
        rts_detect_search_path(m->environment->ctx, m->environment->machine);
    rts_detect_packages(m->environment->ctx, m->environment->machine);
}

bool rts_members_install(rts_members *m, rts_transaction *transaction)
{
    rts_ctx *ctx = m->environment->ctx;
    rts_set_run run = {.destination = m->destination, .constraints = m->constraints};
    for (size_t i = 0; m->survey && i < m->survey->releases.n; i++)
        RTS_PUSH(ctx, run.hidden, m->survey->releases.at[i].wheel->name);
    for (size_t i = 0; m->plan && i < m->plan->members.n; i++)
        RTS_PUSH(ctx, run.hidden, m->plan->members.at[i]->wheel->name);
    for (size_t i = 0; i < m->changes.to_add.n; i++)
        rts_facts_set(ctx, &run.lines, m->changes.to_add.at[i]->name, line_for(m, m->changes.to_add.at[i]), NULL);
    /* The build of the SDK's sdist reads a variable, and one that is left over from another build would abort it. */
    if (rts_family_variable(ctx))
        RTS_PUSH(ctx, run.environment, rts_family_variable(ctx));
    for (size_t i = 0; m->plan && i < m->plan->install_env.n; i++)
        RTS_PUSH(ctx, run.environment,
                 rts_fmt(ctx, "%s=%s", m->plan->install_env.at[i].name, m->plan->install_env.at[i].value));
    rts_strings at_risk = add_ordinary(m, &run);
    if (m->installer->python->is_embedded && m->files.n)
        add_with_dependencies(ctx, m->environment->machine, "setuptools", &at_risk);
    if (!rts_transaction_save(transaction, &at_risk, &m->changes.to_remove))
        return false;
    if (!run.lines.n)
        return true;
    if (!install_build_tools(m, &run) || !m->installer->request->kind->install_set(m->installer, &run))
        return false;
    read_packages(m);
    for (size_t i = 0; i < m->files.n; i++) {
        const rts_installed_package *package = rts_machine_package(m->environment->machine, m->files.at[i]->name);
        if (package && !rts_version_compare(package->wheel->version, m->files.at[i]->version))
            rts_dist_info_set_origin(ctx, package, m->files.at[i]);
    }
    return true;
}

bool rts_members_check(const rts_members *m)
{
    rts_ctx *ctx = m->environment->ctx;
    read_packages(m);
    for (size_t i = 0; m->plan && i < m->plan->members.n; i++) {
        const rts_wheel *wheel = m->plan->members.at[i]->wheel;
        const rts_installed_package *package = rts_machine_package(m->environment->machine, wheel->name);
        if (!package || rts_version_compare(package->wheel->version, wheel->version))
            return rts_fail(
                ctx, RTS_EXIT_INSTALL, "installer-failed",
                "its settings or arguments may have sent the packages elsewhere, or PYTHONPATH may hide them",
                "the installer reported success, but %s is %s", rts_wheel_pin(ctx, wheel),
                package
                    ? rts_fmt(ctx, "at %s, in %s", package->wheel->version->text, rts_path_parent(ctx, package->folder))
                    : "not installed");
        rts_strings lost = rts_wheels_get(&m->changes.to_add, wheel->name) ? rts_record_lost_files(ctx, package->folder)
                                                                           : (rts_strings){0};
        if (lost.n)
            return rts_fail(ctx, RTS_EXIT_INSTALL, "installer-failed", "a virus scanner may have removed it",
                            "the installer reported success, but %s lacks %s", wheel->name, lost.at[0]);
    }
    return true;
}
