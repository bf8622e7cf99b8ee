/* Writes, reads and removes the guard's files. */
#include "environment/guard.h"
#include "core/base/json.h"
#include "core/model/package.h"
#include "detector/python/python.h"
#include "plugins/pip/pip.h"
#include "plugins/uv/uv.h"

extern const char rts_guard_py[];

#define PACKAGE "_rocm_torch_select"
#define PROGRAM (RTS_ON_WINDOWS ? "rocm-torch-select.exe" : "rocm-torch-select")
#define UV (RTS_ON_WINDOWS ? "uv.exe" : "uv")

const char *rts_uv_alias_hint(void)
{
    return RTS_ON_WINDOWS ? "add this to your PowerShell profile:\n  function uv { rocm-torch-select uv @args }"
                          : "add this to your shell's profile:\n  alias uv='rocm-torch-select uv'";
}

static const char *package_folder(rts_ctx *ctx, const rts_interpreter *python)
{
    rts_strings sites = rts_own_sites(ctx, python);
    for (size_t i = 0; i < sites.n; i++)
        if (rts_exists(ctx, rts_path(ctx, sites.at[i], PACKAGE ".pth")))
            return rts_path(ctx, sites.at[i], PACKAGE);
    return NULL;
}

rts_guard rts_guard_read(rts_ctx *ctx, const rts_interpreter *python)
{
    const char *folder = package_folder(ctx, python),
               *text = folder ? rts_read_small(ctx, rts_path(ctx, folder, "facts.json")) : NULL;
    const rts_json *facts = text ? rts_json_parse(ctx, rts_s(text), &(rts_json_outcome){0}) : NULL;
    const rts_version *version = rts_version_parse(ctx, rts_s(rts_json_str(facts, "version")));
    if (!version || !rts_json_str(facts, "root"))
        return (rts_guard){rts_old_guard_root(ctx, python), NULL};
    return (rts_guard){rts_wheel_new(ctx, rts_json_str(facts, "root"), version), rts_json_str(facts, "options")};
}

const char *rts_guarded_torch(rts_ctx *ctx, const rts_interpreter *python)
{
    const rts_wheel *root = rts_guard_read(ctx, python).root;
    return root && rts_eq(root->name, rts_default_root(ctx)) ? root->version->text : NULL;
}

static void put_installed(rts_json_writer *w, const char *name, const rts_installed_package *package)
{
    rts_json_open(w, name, '{');
    rts_json_put_str(w, "version", package->wheel->version->text);
    rts_json_put_str(w, "folder", rts_path_name(w->out.ctx, package->folder));
    rts_json_close(w, '}');
}

/* `watched` receives the modules whose import starts the GPU. */
static const char *facts_text(const rts_environment *environment, const rts_destination *destination,
                              const rts_guard *guard, rts_strings *watched)
{
    rts_ctx *ctx = environment->ctx;
    const rts_machine *machine = environment->machine;
    rts_strings hidden = rts_hidden_patterns(ctx, destination), provided = {0};
    rts_json_writer w = {.out.ctx = ctx};
    rts_json_open(&w, NULL, '{');
    rts_json_put_str(&w, "root", guard->root->name);
    rts_json_put_str(&w, "version", guard->root->version->text);
    rts_json_put_str(&w, "options", guard->options);
    /* Relative to the prefix, it is right in a copy of the environment too. */
    rts_json_put_str(&w, "state",
                     rts_path_is_within(environment->state, machine->interpreter->prefix) ? RTS_STATE_FOLDER
                                                                                          : environment->state);
    rts_json_put_strings(&w, "hidden", &hidden);
    rts_json_open(&w, "installed", '{');
    for (size_t i = 0; i < machine->packages.n; i++) {
        const char *name = machine->packages.at[i]->wheel->name;
        const rts_package_info *info = rts_package_named(ctx, name);
        rts_treatment_kind kind = rts_treatment_at(ctx, destination, &(rts_requirement){.name = name}).kind;
        if (kind == RTS_TREAT_FROM_SET)
            put_installed(&w, name, machine->packages.at[i]);
        if (kind == RTS_TREAT_FROM_SET && info->role == RTS_ROLE_TRITON &&
            !rts_machine_package(machine, info->provides) && !rts_strings_has(&provided, info->provides)) {
            put_installed(&w, info->provides, machine->packages.at[i]);
            RTS_PUSH(ctx, provided, info->provides);
        }
        const rts_source_package *built = rts_source_of_package(ctx, machine->packages.at[i]);
        if (built && rts_json_str(built->record, "module"))
            rts_strings_add(ctx, watched, rts_json_str(built->record, "module"));
        if (info->role == RTS_ROLE_ROOT)
            rts_strings_add(ctx, watched, info->provides ? info->provides : info->stack);
    }
    rts_json_close(&w, '}');
    rts_json_close(&w, '}');
    return w.out.at;
}

static bool write_file(rts_ctx *ctx, rts_transaction *transaction, const char *path, const char *text)
{
    rts_str old;
    if (!rts_read_file(ctx, path, 1 << 20, &old) && rts_str_is(old, text))
        return true;
    if (!rts_transaction_save_file(transaction, path))
        return false;
    int error = rts_make_folders(ctx, rts_path_parent(ctx, path), false);
    return !(error || (error = rts_write_file(ctx, path, rts_s(text)))) ||
           rts_fail(ctx, RTS_EXIT_INSTALL, "write-failed", "free some space, or pass --no-guard",
                    "cannot write the guard, %s: %s", path, rts_os_error(ctx, error));
}

/* Python 3.15 and later read the .start file in place of the .pth file's import line (PEP 829). */
static bool write_package(rts_ctx *ctx, rts_transaction *transaction, const char *site, const rts_facts *files)
{
    for (size_t i = 0; i < files->n; i++)
        if (!write_file(ctx, transaction, rts_path(ctx, rts_path(ctx, site, PACKAGE), files->at[i].name),
                        files->at[i].value))
            return false;
    return write_file(ctx, transaction, rts_path(ctx, site, PACKAGE ".start"), PACKAGE ":start\n") &&
           write_file(ctx, transaction, rts_path(ctx, site, PACKAGE ".pth"),
                      "import " PACKAGE "; " PACKAGE ".start()\n");
}

static bool is_copy_of(rts_ctx *ctx, const char *path, const char *original)
{
    rts_stat a, b;
    return !rts_os_stat(ctx, path, &a) && !rts_os_stat(ctx, original, &b) && a.size == b.size &&
           a.modified == b.modified;
}

static bool write_shim(const rts_environment *environment, rts_transaction *transaction, const char *program)
{
    rts_ctx *ctx = environment->ctx;
    const rts_interpreter *python = environment->machine->interpreter;
    const char *path = rts_path(ctx, rts_scripts_folder(ctx, python), UV);
    /* A launcher that finds a `uv` takes it for a real one. A system's scripts folder serves other Pythons too. */
    if (!rts_find_uv(ctx, python) || !(python->is_virtual || python->is_conda) ||
        !rts_path_is_within(program, python->prefix))
        return true;
    bool is_ours = rts_is_uv_shim(ctx, path);
    if (!is_ours && rts_exists(ctx, path) && !package_folder(ctx, python))
        rts_finding_add(ctx, RTS_WARNING, "unguarded", rts_uv_alias_hint(),
                        "%s is the environment's own, so the guard does not hold it; `python -m uv` is held", path);
    if (is_ours ? !RTS_ON_WINDOWS || is_copy_of(ctx, path, program) || rts_os_is_held(ctx, path)
                : rts_exists(ctx, path))
        return true;
    if (!is_ours && !rts_transaction_save_file(transaction, path))
        return false;
    int error = rts_write_uv_shim(ctx, path, program, "../" RTS_STATE_FOLDER "/rocm-torch-select");
    if (error)
        rts_finding_add(ctx, RTS_WARNING, "unguarded", rts_uv_alias_hint(), "cannot write %s: %s", path,
                        rts_os_error(ctx, error));
    return true;
}

/* Under PYTHONDONTWRITEBYTECODE, as in many images, or for a user who cannot write here, every start of Python would
 * compile the watcher again, and take a seventh longer. */
static void compile_watcher(rts_ctx *ctx, const rts_interpreter *python, const char *package)
{
    rts_process child = {.time_limit = 10000};
    rts_stat source, compiled;
    const char *path = rts_path(ctx, package, "__init__.py");
    if (!rts_os_stat(ctx, path, &source) && !rts_os_stat(ctx, rts_path(ctx, package, "__pycache__"), &compiled) &&
        compiled.modified_ns >= source.modified_ns)
        return;
    RTS_PUSH(ctx, child.arguments, python->executable);
    rts_process_add_words(ctx, &child, "-I -S -B -m py_compile");
    RTS_PUSH(ctx, child.arguments, path);
    rts_run(ctx, &child);
}

bool rts_guard_write(rts_environment *environment, rts_transaction *transaction, const rts_destination *destination,
                     const rts_guard *guard)
{
    rts_ctx *ctx = environment->ctx;
    const char *program = rts_path(ctx, environment->state, PROGRAM),
               *existing = package_folder(ctx, environment->machine->interpreter);
    rts_strings watched = rts_split(ctx, "uv.__main__", " ");
    const char *facts = facts_text(environment, destination, guard, &watched);
    rts_facts files = rts_hook_files(ctx, rts_guard_py, &watched);
    rts_facts_set(ctx, &files, "facts.json", facts, NULL);
    /* An older copy serves too, as one must that is running on Windows. */
    if (ctx->own_program && !is_copy_of(ctx, program, ctx->own_program))
        rts_copy_file(ctx, ctx->own_program, program);
    const rts_installed_package *root = rts_machine_package(environment->machine, guard->root->name);
    const char *site =
        existing ? rts_path_parent(ctx, existing) : rts_site_packages(ctx, environment->machine->interpreter);
    rts_strings own = rts_own_sites(ctx, environment->machine->interpreter);
    if (!existing && root && rts_strings_has(&own, rts_path_parent(ctx, root->folder)))
        site = rts_path_parent(ctx, root->folder);
    if ((rts_exists(ctx, program) && !write_shim(environment, transaction, program)) ||
        !write_package(ctx, transaction, site, &files))
        return false;
    compile_watcher(ctx, environment->machine->interpreter, rts_path(ctx, site, PACKAGE));
    return true;
}

int rts_guard_write_hook(rts_ctx *ctx, const char *folder, const rts_interpreter *python)
{
    rts_strings watched = rts_split(ctx, folder ? "uv.__main__ venv virtualenv" : "uv.__main__", " ");
    RTS_PUSH(ctx, watched, rts_default_root(ctx));
    rts_facts files = rts_hook_files(ctx, rts_guard_py, &watched);
    if (folder)
        return rts_hook_write(ctx, folder, PACKAGE "_run", &files);
    return package_folder(ctx, python) || write_package(ctx, NULL, rts_site_packages(ctx, python), &files) ? 0 : EIO;
}

static void remove_file(rts_ctx *ctx, rts_transaction *transaction, const char *path)
{
    if (rts_exists(ctx, path) && rts_transaction_save_file(transaction, path))
        rts_os_remove(ctx, path);
}

bool rts_guard_remove(rts_ctx *ctx, const rts_interpreter *python, rts_transaction *transaction)
{
    const char *folder = package_folder(ctx, python), *shim = rts_path(ctx, rts_scripts_folder(ctx, python), UV);
    if (!folder)
        return false;
    if (rts_is_uv_shim(ctx, shim)) {
        remove_file(ctx, transaction, shim);
        remove_file(ctx, transaction, rts_fmt(ctx, "%s.rocm-torch-select", shim));
    }
    remove_file(ctx, transaction, rts_fmt(ctx, "%s.pth", folder));
    remove_file(ctx, transaction, rts_fmt(ctx, "%s.start", folder));
    rts_strings files = {0}, folders = {0};
    rts_os_list_apart(ctx, folder, &files, &folders);
    for (size_t i = 0; i < files.n; i++)
        remove_file(ctx, transaction, rts_path(ctx, folder, files.at[i]));
    rts_remove_tree(ctx, folder);
    /* `undo` would bring back a guard that needs its program. */
    const char *state = transaction ? NULL : rts_environment_state(ctx, python);
    if (state)
        rts_os_remove(ctx, rts_path(ctx, state, PROGRAM));
    return true;
}
