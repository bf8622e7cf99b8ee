/* Writes the build hook and its terms, and reads its notes. */
#include "plugins/sources/build_hook.h"
#include "core/base/limits.h"
#include "core/os/os.h"
#include "plugins/pip/pip.h"

#define PACKAGE "_rocm_torch_select_build"

extern const char rts_build_hook_py[], rts_source_tree_py[], rts_pip_builds_py[], rts_hook_py[];

static const char *notes_folder(const rts_installer *installer)
{
    return rts_path(installer->ctx, rts_path(installer->ctx, installer->build_hook, PACKAGE), "notes");
}

static const char *terms_text(const rts_installer *installer, const rts_destination *destination,
                              const rts_ready_builds *ready, const char *vcvars)
{
    rts_ctx *ctx = installer->ctx;
    rts_strings names = rts_source_names(ctx, destination), hidden = rts_hidden_patterns(ctx, destination), site = {0};
    for (size_t i = 0; installer->python && i < installer->python->site.n; i++)
        if (rts_ends(installer->python->site.at[i], "-packages"))
            RTS_PUSH(ctx, site, installer->python->site.at[i]);
    rts_json_writer w = {.out.ctx = ctx};
    rts_json_open(&w, NULL, '{');
    rts_json_put_str(&w, "root", rts_default_root(ctx));
    rts_json_put_str(&w, "vcvars", vcvars);
    rts_json_put_strings(&w, "names", &names);
    rts_json_put_strings(&w, "hidden", &hidden);
    rts_json_put_strings(&w, "site", &site);
    rts_json_open(&w, "ready", '{');
    for (size_t i = 0; i < ready->n; i++) {
        rts_json_open(&w, ready->at[i].key, '[');
        for (size_t j = 0; j < ready->at[i].variables.n; j++) {
            const rts_fact *each = &ready->at[i].variables.at[j];
            const char *parts[] = {each->evidence, each->name, each->value};
            rts_json_put_strings(&w, NULL, &(rts_strings){parts, RTS_COUNT(parts), 0});
        }
        rts_json_close(&w, ']');
    }
    rts_json_close(&w, '}');
    rts_json_close(&w, '}');
    return w.out.at;
}

bool rts_build_hook_write(rts_installer *installer, const rts_destination *destination, const rts_ready_builds *ready,
                          const char *vcvars)
{
    rts_ctx *ctx = installer->ctx;
    rts_facts files = {0};
    if (!rts_installer_folder(installer))
        return false;
    if (!installer->build_hook) {
        rts_facts_set(ctx, &files, "__init__.py", rts_build_hook_py, NULL);
        rts_facts_set(ctx, &files, "source_tree.py", rts_source_tree_py, NULL);
        rts_facts_set(ctx, &files, "pip_builds.py", rts_pip_builds_py, NULL);
        rts_facts_set(ctx, &files, "hook.py", rts_hook_py, NULL);
    }
    rts_facts_set(ctx, &files, "terms.json", terms_text(installer, destination, ready, vcvars), NULL);
    installer->build_hook = rts_path(ctx, installer->folder, "builds");
    int error = rts_make_folders(ctx, notes_folder(installer), false);
    return !(error || (error = rts_hook_write(ctx, installer->build_hook, PACKAGE, &files))) ||
           rts_fail(ctx, RTS_EXIT_INSTALL, "write-failed", "free some space in the folder for temporary files",
                    "cannot write in %s: %s", installer->build_hook, rts_os_error(ctx, error));
}

rts_source_packages rts_build_hook_collect(rts_installer *installer, const rts_destination *destination)
{
    rts_ctx *ctx = installer->ctx;
    rts_source_packages noted = {0};
    rts_strings names = {0};
    if (installer->build_hook)
        rts_os_list(ctx, notes_folder(installer), &names);
    for (size_t i = 0; i < names.n; i++) {
        const char *path = rts_path(ctx, notes_folder(installer), names.at[i]);
        rts_str text;
        if (!rts_ends(path, ".json") || rts_read_file(ctx, path, RTS_MAX_PAGE, &text) || rts_os_remove(ctx, path))
            continue;
        rts_source_package *fresh =
                               rts_source_read(ctx, rts_json_parse(ctx, text, &(rts_json_outcome){0}), destination),
                           *known = NULL;
        for (size_t j = 0; j < installer->sources.n; j++)
            known = rts_eq(installer->sources.at[j]->key, fresh->key) ? installer->sources.at[j] : known;
        if (!known)
            RTS_PUSH(ctx, installer->sources, known = fresh);
        known->name = fresh->name ? fresh->name : known->name;
        known->uses_root |= fresh->uses_root;
        RTS_PUSH(ctx, noted, known);
    }
    return noted;
}

static const char *existing_note(const rts_installer *installer, const rts_source_package *source, const char *ending)
{
    rts_ctx *ctx = installer->ctx;
    const char *path = rts_path(ctx, notes_folder(installer), rts_fmt(ctx, "%s.%s", source->key, ending));
    return rts_exists(ctx, path) ? path : NULL;
}

const char *rts_build_log(const rts_installer *installer, const rts_source_package *source)
{
    return existing_note(installer, source, "log");
}

bool rts_build_is_running(const rts_installer *installer, const rts_source_package *source)
{
    return existing_note(installer, source, "running");
}
