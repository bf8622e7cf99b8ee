/* uv's `pip install`: how it is started, the user's command with the GPU packages hidden, and the set's own run. */
#include "plugins/uv/uv.h"
#include "core/base/text.h"
#include "core/base/url.h"
#include "core/model/package.h"
#include "core/os/os.h"
#include "plugins/pip/pip.h"
#include "plugins/uv/builds.h"

/* The options that say which settings uv reads, which environment it takes, and where packages come from. */
#define SETTINGS_OPTIONS "directory project config-file no-config "
#define TARGET_OPTIONS                                                                                                 \
    SETTINGS_OPTIONS "python system no-system target prefix managed-python no-managed-python python-preference "       \
                     "break-system-packages"
#define INDEX_OPTIONS SETTINGS_OPTIONS "index default-index index-url extra-index-url find-links no-index "
#define SHARED_OPTIONS                                                                                                 \
    INDEX_OPTIONS                                                                                                      \
    "index-strategy keyring-provider exclude-newer native-tls system-certs cert tls-ca-store allow-insecure-host "     \
    "trusted-host offline no-cache cache-dir link-mode compile-bytecode break-system-packages no-deps"

const char *rts_uv_working_folder(rts_ctx *ctx, const rts_arguments *arguments)
{
    const rts_argument *typed = rts_arguments_find(arguments, "directory");
    return typed ? typed->value : rts_env(ctx, "UV_WORKING_DIR");
}

static void add_words(rts_ctx *ctx, rts_process *child, rts_strings words)
{
    for (size_t i = 0; i < words.n; i++)
        RTS_PUSH(ctx, child->arguments, words.at[i]);
}

rts_process rts_uv_process(const rts_installer *installer)
{
    rts_ctx *ctx = installer->ctx;
    const rts_install_request *request = installer->request;
    const char *program = request->program.n ? request->program.at[0] : rts_find_uv(ctx, installer->python);
    rts_process child = rts_installer_process(installer);
    RTS_PUSH(ctx, child.arguments, program);
    if (request->cert)
        RTS_PUSH(ctx, child.environment, rts_fmt(ctx, "SSL_CERT_FILE=%s", rts_os_absolute(ctx, request->cert)));
    return child;
}

static void add_own_options(const rts_installer *installer, rts_process *child, bool names_python)
{
    rts_ctx *ctx = installer->ctx;
    const rts_install_request *request = installer->request;
    if (names_python && installer->python)
        RTS_PUSH(ctx, child->arguments, rts_fmt(ctx, "--python=%s", installer->python->executable));
    if (request->offline)
        RTS_PUSH(ctx, child->environment, "UV_OFFLINE=1");
    if (request->offline && request->find_links) {
        RTS_PUSH(ctx, child->arguments, "--no-index");
        RTS_PUSH(ctx, child->arguments, rts_fmt(ctx, "--find-links=%s", rts_url_of_path(ctx, request->find_links)));
    }
}

rts_process rts_uv_command(const rts_installer *installer, const char *withheld)
{
    rts_process child = rts_uv_process(installer);
    rts_arguments subcommand = rts_arguments_parse(installer->ctx, &installer->request->subcommand, true);
    rts_arguments_put_except(installer->ctx, &child.arguments, &subcommand, withheld);
    add_own_options(installer, &child, !installer->request->program.n);
    return child;
}

void rts_uv_name_target(const rts_installer *installer, const rts_destination *destination, rts_process *child)
{
    const rts_python *python = &destination->python;
    if (!installer->python)
        rts_process_add_words(installer->ctx, child,
                              rts_fmt(installer->ctx, "--python-version %d.%d --python-platform %s", python->major,
                                      python->minor,
                                      python->os == RTS_OS_WINDOWS ? "windows" : "x86_64-manylinux_2_28"));
}

bool rts_uv_add_words(rts_installer *installer, const rts_destination *destination, const char *withheld,
                      rts_process *child)
{
    rts_ctx *ctx = installer->ctx;
    rts_strings words = {0};
    if (!rts_installer_folder(installer) ||
        !rts_application_words(ctx, &installer->request->application,
                               &(rts_adapting){installer->folder, destination, destination}, &words))
        return false;
    rts_arguments arguments = rts_arguments_parse(ctx, &words, true);
    rts_arguments_put_except(ctx, &child->arguments, &arguments, withheld);
    if (destination)
        RTS_PUSH(ctx, child->environment, "UV_TORCH_BACKEND");
    return true;
}

rts_strings rts_uv_hidden_names(rts_installer *installer, const rts_destination *destination, const rts_strings *except)
{
    rts_ctx *ctx = installer->ctx;
    const rts_application *application = &installer->request->application;
    rts_strings all = rts_hidden_patterns(ctx, destination), names = {0};
    rts_map seen = {0};
    for (size_t i = 0; i < application->lines.n; i++)
        if (application->lines.at[i].requirement)
            RTS_PUSH(ctx, all, application->lines.at[i].requirement->name);
    for (size_t i = 0; i < installer->hidden_names.n; i++)
        RTS_PUSH(ctx, all, installer->hidden_names.at[i]);
    for (size_t i = 0; i < all.n; i++) {
        if (strpbrk(all.at[i], "!*") || rts_map_get(&seen, rts_s(all.at[i])) || rts_strings_has(except, all.at[i]) ||
            !rts_is_hidden(ctx, destination, all.at[i]))
            continue;
        rts_map_put(ctx, &seen, rts_s(all.at[i]), &seen);
        RTS_PUSH(ctx, names, all.at[i]);
    }
    return names;
}

bool rts_uv_add_file(rts_installer *installer, rts_process *child, const char *option, const rts_strings *lines)
{
    static const struct {
        const char *option, *variable;
    } variables[] = {{"constraint", "UV_CONSTRAINT"},
                     {"overrides", "UV_OVERRIDE"},
                     {"excludes", "UV_EXCLUDE"},
                     {"build-constraint", "UV_BUILD_CONSTRAINT"}};
    rts_ctx *ctx = installer->ctx;
    const char *file = lines->n ? rts_installer_write(installer, option, lines) : NULL;
    if (!file)
        return !lines->n;
    RTS_PUSH(ctx, child->arguments, rts_fmt(ctx, "--%s=%s", option, file));
    for (size_t i = 0; i < RTS_COUNT(variables); i++) {
        const char *theirs = rts_eq(variables[i].option, option) ? rts_env(ctx, variables[i].variable) : NULL;
        if (theirs && !rts_arguments_find(&installer->request->arguments, option) &&
            !rts_strings_has(&child->environment, variables[i].variable))
            RTS_PUSH(ctx, child->arguments, rts_fmt(ctx, "--%s=%s", option, theirs));
    }
    return true;
}

/* The first releases with --excludes do not apply it to the user's own lines. An override that never holds does. */
bool rts_uv_hide(rts_installer *installer, rts_process *child, const rts_strings *names)
{
    rts_strings never = {0};
    /* uv takes neither beside a pylock.toml, so it gets a copy of that without those packages. */
    if (installer->request->application.has_lock)
        return true;
    for (size_t i = 0; i < names->n; i++)
        RTS_PUSH(installer->ctx, never, rts_fmt(installer->ctx, "%s ; sys_platform == 'never'", names->at[i]));
    return rts_uv_add_file(installer, child, "excludes", names) &&
           rts_uv_add_file(installer, child, "overrides", &never);
}

static bool run(rts_installer *installer, const rts_terms *terms)
{
    rts_process child = rts_uv_command(installer, "");
    rts_installer_show(installer, &child);
    rts_strings hidden =
        terms ? rts_uv_hidden_names(installer, terms->destination, &(rts_strings){0}) : (rts_strings){0};
    bool finished = rts_uv_hide(installer, &child, &hidden) &&
                    (!terms || (rts_uv_add_file(installer, &child, "constraint", &terms->constraints) &&
                                rts_uv_hook_builds(installer, &child))) &&
                    rts_uv_add_words(installer, terms ? terms->destination : NULL, "", &child) &&
                    rts_installer_start(installer, &child) && rts_installer_finish(installer, &child);
    installer->status = child.status;
    installer->output = child.output_mode == RTS_CAPTURE_BOTH ? child.output : "";
    return finished;
}

/* `uv pip VERB` with those of the user's options that are named. */
static rts_process own_command(const rts_installer *installer, const char *verb, const char *options)
{
    rts_process child = rts_uv_process(installer);
    rts_process_add_words(installer->ctx, &child, rts_fmt(installer->ctx, "pip %s --color never", verb));
    add_words(installer->ctx, &child, rts_installer_options(installer, options));
    return child;
}

/* uv 0.14.0 refuses a wheel with a command such as amdclang++. pip takes it, so one is borrowed if there is none. */
static bool install_with_pip(rts_installer *installer, const char *url)
{
    rts_ctx *ctx = installer->ctx;
    if (installer->python->has_pip || rts_bundled_pip(ctx, installer->python))
        return rts_pip_install_file(installer, NULL, url);
    const char *folder = rts_path(ctx, installer->folder, "pip");
    rts_process child = own_command(installer, "install pip", SHARED_OPTIONS);
    add_own_options(installer, &child, true);
    RTS_PUSH(ctx, child.arguments, rts_fmt(ctx, "--target=%s", folder));
    return rts_installer_start(installer, &child) && rts_installer_finish(installer, &child) &&
           (rts_succeeded(&child)
                ? rts_pip_install_file(installer, folder, url)
                : rts_installer_fail(installer, "refuses a wheel of the set, and could not fetch pip to install it",
                                     child.output));
}

/* "Failed to install: NAME-1.0-py3-none-any.whl (...)", and then "The wheel is invalid". */
static size_t refused_line(rts_ctx *ctx, const rts_set_run *run, const char *output)
{
    rts_str rest = rts_s(output);
    const rts_wheel *refused = strstr(output, "Invalid entry point") && rts_str_seek(&rest, "Failed to install: ")
                                   ? rts_wheel_from_filename(ctx, rts_dup(ctx, rts_str_word(&rest)))
                                   : NULL;
    size_t i = 0;
    while (i < run->lines.n &&
           !(refused && rts_eq(run->lines.at[i].name, refused->name) && strstr(run->lines.at[i].value, " @ ")))
        i++;
    return i;
}

static bool install_set(rts_installer *installer, const rts_set_run *set)
{
    rts_ctx *ctx = installer->ctx;
    rts_strings lines = rts_set_run_lines(installer, set), names = {0}, overrides = {0};
    for (size_t i = 0; i < set->lines.n; i++) {
        RTS_PUSH(ctx, names, set->lines.at[i].name);
        /* A member's file counts, whatever another member says of it: AMD's vLLM brings a triton of its own. */
        if (rts_is_hidden(ctx, set->destination, names.at[i]) || strstr(set->lines.at[i].value, " @ "))
            RTS_PUSH(ctx, overrides, set->lines.at[i].value);
    }
    rts_strings hidden = rts_uv_hidden_names(installer, set->destination, &names);
    for (size_t i = 0; i < set->hidden.n; i++)
        if (!rts_strings_has(&names, set->hidden.at[i]))
            RTS_PUSH(ctx, hidden, set->hidden.at[i]);
    rts_process child = own_command(installer, "install --no-require-hashes", "");
    add_words(ctx, &child, rts_set_run_options(installer, set, SHARED_OPTIONS));
    add_own_options(installer, &child, true);
    for (rts_strings unset =
             rts_split(ctx, "UV_CONSTRAINT UV_OVERRIDE UV_EXCLUDE UV_REQUIRE_HASHES UV_TORCH_BACKEND", " ");
         unset.n;)
        RTS_PUSH(ctx, child.environment, unset.at[--unset.n]);
    for (size_t i = 0; i < set->environment.n; i++)
        RTS_PUSH(ctx, child.environment, set->environment.at[i]);
    if (set->without_isolation)
        RTS_PUSH(ctx, child.arguments, "--no-build-isolation");
    if (set->purpose == RTS_TO_BUILD_AGAIN)
        rts_process_add_words(ctx, &child, "--reinstall");
    if (set->purpose && !rts_arguments_find(&installer->request->arguments, "no-deps"))
        rts_process_add_words(ctx, &child, "--no-deps");
    /* With a setting that it has not seen, uv takes no build from its cache. */
    if (set->purpose == RTS_TO_LOOK) {
        rts_process_add_words(ctx, &child, "--config-settings=rocm-torch-select=look");
        RTS_PUSH(ctx, child.arguments, rts_fmt(ctx, "--target=%s", rts_path(ctx, installer->folder, "looked-at")));
    }
    if ((set->purpose && !rts_uv_hook_builds(installer, &child)) ||
        !rts_uv_add_file(installer, &child, "requirement", &lines) ||
        !rts_uv_add_file(installer, &child, "overrides", &overrides) ||
        !rts_uv_add_file(installer, &child, "excludes", &hidden) ||
        !rts_uv_add_file(installer, &child, "constraint", &set->constraints) ||
        !rts_installer_start(installer, &child) || !rts_installer_finish(installer, &child))
        return false;
    if (set->purpose == RTS_TO_LOOK)
        return true;
    size_t refused = rts_succeeded(&child) ? set->lines.n : refused_line(ctx, set, child.output);
    if (refused == set->lines.n)
        return rts_succeeded(&child) || rts_installer_fail(installer, "could not install the set", child.output);
    rts_set_run rest = *set;
    const rts_fact line = set->lines.at[refused];
    RTS_LIST_COPY(ctx, rest.lines, set->lines);
    RTS_LIST_COPY(ctx, rest.hidden, set->hidden);
    rts_facts_remove(&rest.lines, line.name);
    RTS_PUSH(ctx, rest.hidden, line.name);
    return install_with_pip(installer, strstr(line.value, " @ ") + 3) &&
           (!rest.lines.n || install_set(installer, &rest));
}

static void read_settings(rts_installer *installer)
{
    static const struct {
        const char *setting, *options, *variable;
    } settings[] = {
        {"dry-run", "dry-run check", NULL},
        {"quiet", "quiet", NULL},
        {"upgrade", "upgrade", NULL},
        {"force-reinstall", "reinstall", NULL},
        {"no-cache-dir", "no-cache no-cache-dir", "UV_NO_CACHE"},
        {"offline", "offline", "UV_OFFLINE"},
        {"break-system-packages", "break-system-packages", "UV_BREAK_SYSTEM_PACKAGES"},
        {"cert", "cert tls-ca-store", NULL},
        {"target", "target", NULL},
        {"prefix", "prefix", NULL},
        {"python-version", "python-version", NULL},
        {"python-platform", "python-platform", NULL},
        {"exact", "exact", NULL},
    };
    rts_ctx *ctx = installer->ctx;
    /* Of pip's settings, those for the network serve our own requests with either installer. */
    rts_pip_config of_pip = rts_pip_config_read(ctx, installer->python);
    for (size_t i = 0; i < of_pip.n; i++)
        if (rts_word_in_list(rts_s(of_pip.at[i].name), "proxy cert client-cert trusted-host"))
            RTS_PUSH(ctx, installer->settings, of_pip.at[i]);
    RTS_PUSH(ctx, installer->settings, (rts_fact){.name = "upgrade-strategy", .value = "eager"});
    for (size_t i = 0; i < RTS_COUNT(settings); i++) {
        const rts_argument *typed = rts_arguments_find(&installer->request->arguments, settings[i].options);
        const char *value = typed                  ? typed->value ? typed->value : "1"
                            : settings[i].variable ? rts_env(ctx, settings[i].variable)
                                                   : NULL;
        if (value)
            RTS_PUSH(ctx, installer->settings, (rts_fact){.name = settings[i].setting, .value = value});
    }
}

/* A dry run of nothing says where uv would install, whichever option, variable or file decides that. */
static bool ask(rts_installer *installer)
{
    rts_ctx *ctx = installer->ctx;
    read_settings(installer);
    if (!installer->request->program.n)
        return true;
    rts_process child = own_command(installer, "install --dry-run --offline -r -", TARGET_OPTIONS);
    RTS_PUSH(ctx, child.environment, "RUST_LOG=uv::commands::pip=debug");
    if (!rts_installer_start(installer, &child) || !rts_installer_finish(installer, &child))
        return false;
    rts_str rest = rts_s(child.output);
    bool is_elsewhere = rts_str_seek(&rest, " interpreter at: ");
    /* uv names the environment unless it is ./.venv. */
    const char *found = is_elsewhere || rts_str_seek(&rest, " environment at: ")
                            ? rts_dup(ctx, rts_str_trim(rts_str_cut(&rest, '\n')))
                        : rts_succeeded(&child) ? ".venv"
                                                : NULL;
    const char *folder = rts_uv_working_folder(ctx, &installer->request->arguments);
    installer->target = !found || !folder || rts_path_is_absolute(found) ? found : rts_path(ctx, folder, found);
    if (is_elsewhere && !rts_installer_setting(installer, "prefix"))
        RTS_PUSH(ctx, installer->settings, (rts_fact){.name = "target", .value = "1"});
    return true;
}

/* uv prints them with their logins, whichever option, variable or file names them. It searches the default one last. */
static rts_arguments indexes(rts_installer *installer)
{
    rts_ctx *ctx = installer->ctx;
    rts_strings lines = rts_set_run_lines(installer, &(rts_set_run){0});
    RTS_PUSH(ctx, lines, "");
    const char *file = rts_installer_write(installer, "indexes", &lines);
    rts_process child =
        own_command(installer, "compile --offline --no-header --emit-index-url --emit-find-links", INDEX_OPTIONS);
    RTS_PUSH(ctx, child.arguments, file);
    child.output_mode = RTS_CAPTURE_STDOUT;
    rts_strings words = rts_split(ctx,
                                  file && child.arguments.at[0] && rts_installer_start(installer, &child) &&
                                          rts_installer_finish(installer, &child)
                                      ? child.output
                                      : NULL,
                                  " \r\n");
    rts_arguments printed = rts_arguments_parse(ctx, &words, true), found = {0};
    for (rts_str order = rts_s("find-links extra-index-url index-url"), name; (name = rts_str_word(&order)).n;)
        for (size_t i = 0; i < printed.n; i++)
            if (printed.at[i].value && printed.at[i].name && rts_str_is(name, printed.at[i].name))
                RTS_PUSH(ctx, found, printed.at[i]);
    return found;
}

/* Only `pip compile` tells where each release comes from. It takes files of requirements, and no single ones. */
static bool locate(rts_installer *installer, const rts_terms *terms, const rts_survey *survey)
{
    rts_ctx *ctx = installer->ctx;
    rts_process typed = {0}, child = own_command(installer, "compile --no-header --no-annotate --emit-index-annotation",
                                                 SHARED_OPTIONS " group extra all-extras");
    rts_strings lines = {0}, hidden = rts_uv_hidden_names(installer, terms->destination, &(rts_strings){0});
    if (!rts_uv_add_words(installer, terms->destination, "", &typed))
        return false;
    rts_arguments arguments = rts_arguments_parse(ctx, &typed.arguments, true);
    for (size_t i = 0; i < arguments.n; i++) {
        if (rts_argument_is(&arguments.at[i], "requirement"))
            RTS_PUSH(ctx, child.arguments, arguments.at[i].value);
        else if (!arguments.at[i].name || rts_argument_is(&arguments.at[i], "editable"))
            RTS_PUSH(ctx, lines, arguments.at[i].value);
    }
    for (size_t i = 0; i < survey->releases.n; i++)
        if (!survey->releases.at[i].is_direct && survey->releases.at[i].wheel->version)
            RTS_PUSH(ctx, lines, rts_wheel_pin(ctx, survey->releases.at[i].wheel));
    const char *file = rts_installer_write(installer, "releases", &lines);
    RTS_PUSH(ctx, child.arguments, file);
    rts_uv_name_target(installer, terms->destination, &child);
    add_own_options(installer, &child, true);
    if (!file || !rts_uv_hide(installer, &child, &hidden) || !rts_installer_start(installer, &child) ||
        !rts_installer_finish(installer, &child))
        return false;
    const rts_chosen_release *release = NULL;
    for (rts_str rest = rts_s(child.output), line; rts_str_line(&rest, &line);) {
        if (!rts_str_eat(&line, "    # from "))
            release = rts_survey_release(survey, rts_name_normalise(ctx, rts_name_take(&line)));
        else if (release)
            release->wheel->base = rts_dup(ctx, rts_str_trim(line));
    }
    return rts_succeeded(&child) ||
           rts_installer_fail(installer, "could not say where the packages come from", child.output);
}

const rts_installer_kind rts_uv = {"uv",        "pip install", ask,    rts_uv_survey,       run,
                                   install_set, indexes,       locate, rts_uv_forget_builds};
