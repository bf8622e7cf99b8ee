/* Follows requirements through the installed packages. */
#include "resolver/decide/installed_application.h"
#include "core/base/json.h"
#include "core/base/url.h"
#include "core/model/package.h"
#include "core/os/os.h"
#include "detector/python/python.h"

/* What PEP 610 records of `name @ url`. A branch of a repository can move unseen, as it does for pip. */
static bool came_from(rts_ctx *ctx, const rts_installed_package *package, const char *url)
{
    const char *origin = rts_package_origin(ctx, package);
    rts_str wanted = rts_s(rts_url_without_login(ctx, url, NULL));
    return origin && rts_eq(rts_url_decode(ctx, rts_str_cut(&wanted, '#')), rts_url_decode(ctx, rts_s(origin)));
}

static bool is_met(rts_ctx *ctx, const rts_installed_package *package, const rts_requirement *requirement)
{
    return package && rts_specifier_allows(&requirement->spec, package->wheel->version) &&
           (!requirement->url || came_from(ctx, package, requirement->url));
}

static void queue_requirements(rts_ctx *ctx, const rts_machine *machine, rts_installed_package *package,
                               const rts_strings *extras, rts_needs *queue)
{
    const rts_metadata *metadata = rts_package_metadata(ctx, package);
    for (size_t i = 0; metadata && i < metadata->requires.n; i++)
        if (rts_requirement_applies(ctx, metadata->requires.at[i], &machine->python, extras))
            RTS_PUSH(ctx, *queue,
                     (rts_demand){package->wheel->name, package->wheel->version, metadata->requires.at[i], RTS_WANTED});
}

bool rts_application_is_installed(rts_ctx *ctx, const rts_machine *machine, const rts_destination *destination,
                                  const rts_needs *lines, rts_needs *needs)
{
    rts_needs queue;
    rts_map followed = {0};
    RTS_LIST_COPY(ctx, queue, *lines);
    for (size_t i = 0; i < queue.n; i++) {
        const rts_demand demand = queue.at[i];
        const rts_requirement *each = demand.requirement;
        bool is_hidden = rts_is_hidden(ctx, destination, each->name);
        if (is_hidden && i >= lines->n)
            RTS_PUSH(ctx, *needs, demand);
        /* The ordinary dependencies of a package such as vLLM are no members of its set. */
        rts_installed_package *package = rts_machine_package(machine, each->name);
        if (is_hidden ? !package || rts_is_build_package(ctx, each->name) : !package && demand.kind != RTS_WANTED)
            continue;
        if (!is_hidden && !is_met(ctx, package, each))
            return false;
        rts_str key = rts_s(rts_fmt(ctx, "%s[%s]", each->name, rts_join(ctx, &each->extras, ",")));
        if (demand.kind != RTS_WANTED || rts_map_get(&followed, key))
            continue;
        rts_map_put(ctx, &followed, key, package);
        rts_needs more = {0};
        queue_requirements(ctx, machine, package, &each->extras, &more);
        for (size_t j = 0; j < more.n; j++)
            if (!is_hidden || !rts_is_hidden(ctx, destination, more.at[j].requirement->name))
                RTS_PUSH(ctx, queue, more.at[j]);
    }
    return true;
}

static bool has_newer_file(rts_ctx *ctx, const char *folder, int64_t since, bool only_metadata)
{
    rts_strings files = {0}, folders = {0};
    rts_stat stat;
    rts_os_list_apart(ctx, folder, &files, &folders);
    for (size_t i = 0; i < files.n; i++)
        if ((!only_metadata || rts_word_in_list(rts_s(files.at[i]), "pyproject.toml setup.py setup.cfg") ||
             rts_glob("*requirements*", files.at[i])) &&
            (rts_os_stat(ctx, rts_path(ctx, folder, files.at[i]), &stat) || stat.modified_ns > since))
            return true;
    for (size_t i = 0; !only_metadata && i < folders.n; i++) {
        const char *below = rts_path(ctx, folder, folders.at[i]);
        if (*folders.at[i] != '.' && !rts_eq(folders.at[i], "__pycache__") &&
            !rts_exists(ctx, rts_path(ctx, below, "pyvenv.cfg")) && has_newer_file(ctx, below, since, false))
            return true;
    }
    return false;
}

const rts_installed_package *rts_unchanged_project(rts_ctx *ctx, const rts_machine *machine, const char *folder,
                                                   bool editable)
{
    const char *url = rts_url_of_path(ctx, folder);
    for (size_t i = 0; i < machine->packages.n; i++) {
        const rts_installed_package *package = machine->packages.at[i];
        if (!came_from(ctx, package, url))
            continue;
        const char *origin = rts_read_small(ctx, rts_path(ctx, package->folder, "direct_url.json"));
        const rts_json *record = rts_json_parse(ctx, rts_s(origin), &(rts_json_outcome){0});
        rts_stat installed;
        if (rts_json_true(rts_json_get(record, "dir_info"), "editable") == editable &&
            !rts_os_stat(ctx, package->folder, &installed) &&
            !has_newer_file(ctx, folder, installed.modified_ns, editable))
            return package;
    }
    return NULL;
}
