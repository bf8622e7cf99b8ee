/* The options: their names, their checks, and the variables that stand for them. */
#include "api/call.h"
#include "api/commands/commands.h"
#include "core/base/text.h"
#include "environment/guard.h"

#define CHOOSING "select list install download doctor"
#define LOOKING CHOOSING " detect report"
#define EVERY LOOKING " explain inspect undo clean"
#define FORMATS                                                                                                        \
    "text json url family args requirements constraints pylock uv pdm poetry pixi sh powershell cmd cmake markdown"

typedef struct {
    rts_option_info info;
    enum { FLAG, TEXT, LIST } kind;
    size_t offset;
    const char *variable; /* after ROCM_TORCH_SELECT_ */
} option;

#define AT(field) offsetof(rts_options, field)

static const option options[] = {
    {{"gpu", "GPU", NULL, LOOKING " inspect",
      "a target, family, PCI ID, product name or all, instead of detection; repeatable"},
     LIST,
     AT(gpus),
     "GPU"},
    {{"all-gpus", NULL, NULL, LOOKING, "also serve the detected GPUs that would be passed over"},
     FLAG,
     AT(all_gpus),
     NULL},
    {{"python", "PYTHON", NULL, LOOKING " inspect undo clean",
      "a version, an interpreter or a venv (default: the active environment, else this folder's, else the first on "
      "PATH)"},
     TEXT,
     AT(python),
     NULL},
    {{"venv", "DIR", NULL, "select install download doctor undo clean",
      "use this environment, and make it if it is missing"},
     TEXT,
     AT(venv),
     "VENV"},
    {{"backend", "LIST", NULL, LOOKING, "the builds to consider: rocm (default), cuda, xpu, cpu, or auto for all four"},
     TEXT,
     AT(backend),
     "BACKEND"},
    {{"platform", "OS", "linux windows", LOOKING, "linux or windows (default: this machine's)"},
     TEXT,
     AT(platform),
     NULL},
    {{"machine", "FILE", NULL, LOOKING, "a report or pasted output, instead of this machine; repeat it for a fleet"},
     LIST,
     AT(machines),
     NULL},
    {{"sysroot", "DIR", NULL, LOOKING, "read /sys, /proc and /dev below DIR, and load no GPU runtime"},
     TEXT,
     AT(sysroot),
     "SYSROOT"},
    {{"probe", "NAME", "kfd pci ip_discovery hip setupapi wsl nvml", LOOKING,
      "use only this probe: kfd, pci, ip_discovery, hip, setupapi, wsl or nvml"},
     LIST,
     AT(probes),
     NULL},
    {{"channel", "A,B", NULL, CHOOSING,
      "tried in order, of stable, nightly, prerelease, staging, dev, pytorch, pytorch-nightly, pytorch-test and radeon "
      "(default: stable,pytorch)"},
     TEXT,
     AT(channel),
     "CHANNEL"},
    {{"layout", "LAYOUT", "family device", CHOOSING,
      "only per-family indexes (family), or only those with device wheels (device)"},
     TEXT,
     AT(layout),
     NULL},
    {{"index-url", "URL", NULL, CHOOSING, "this index or folder, instead of a channel"},
     TEXT,
     AT(index_url),
     "INDEX_URL"},
    {{"mirror", "URL", NULL, CHOOSING, "fetch and print https://HOST/PATH as URL/HOST/PATH"},
     TEXT,
     AT(mirror),
     "MIRROR"},
    {{"manifest", "FILE", NULL, CHOOSING,
      "choose among the builds of these manifests: a file, folder or URL; repeatable"},
     LIST,
     AT(manifests),
     NULL},
    {{"torch", "SPEC", NULL, CHOOSING, "a series such as 2.9, or a PEP 440 specifier"}, TEXT, AT(torch), NULL},
    {{"rocm", "SPEC", NULL, CHOOSING, "the same for ROCm"}, TEXT, AT(rocm), NULL},
    {{"pre", NULL, NULL, CHOOSING, "allow an alpha torch"}, FLAG, AT(pre), NULL},
    {{"requirement", "FILE", NULL, CHOOSING, "an application's requirements.txt or pyproject.toml; repeatable"},
     LIST,
     AT(requirement_files),
     NULL},
    {{"editable", "DIR", NULL, "select install", "a local project, installed in place; repeatable"},
     LIST,
     AT(editables),
     NULL},
    {{"with-requirements", NULL, NULL, "download", "also fetch what the files of -r require"},
     FLAG,
     AT(with_requirements),
     NULL},
    {{"relax", NULL, NULL, CHOOSING, "if no set meets the application's limits, take the one with the nearest torch"},
     FLAG,
     AT(relax),
     NULL},
    {{"packages", "LIST", NULL, CHOOSING,
      "GPU packages, such as jax or vllm (default: what the named application needs, or else "
      "torch,torchvision,torchaudio)"},
     TEXT,
     AT(packages),
     NULL},
    {{"libtorch", NULL, NULL, "select list download", "choose the libtorch zip, for C++"}, FLAG, AT(libtorch), NULL},
    {{"allow-override", NULL, NULL, CHOOSING, "accept a build for a sibling target, with HSA_OVERRIDE_GFX_VERSION"},
     FLAG,
     AT(allow_override),
     NULL},
    {{"offline", NULL, NULL, CHOOSING, "use no network: answer from the cache or the catalog"},
     FLAG,
     AT(offline),
     "OFFLINE"},
    {{"refresh", NULL, NULL, CHOOSING, "revalidate the cache"}, FLAG, AT(refresh), NULL},
    {{"strict", NULL, NULL, CHOOSING, "accept only an answer that the index confirms"}, FLAG, AT(strict), NULL},
    {{"timeout", "SECONDS", NULL, CHOOSING,
      "give up after this long without progress (default: 15; for --run, 180 in all)"},
     TEXT,
     AT(timeout),
     "TIMEOUT"},
    {{"cert", "FILE", NULL, CHOOSING, "the certificates to trust"}, TEXT, AT(cert), "CERT"},
    {{"catalog", "DIR", NULL, EVERY, "records that add to or replace the built-in ones"}, TEXT, AT(catalog), "CATALOG"},
    {{"explain", NULL, NULL, CHOOSING, "show why each newer candidate lost"}, FLAG, AT(explain), NULL},
    {{"format", "FORMAT", FORMATS, EVERY,
      "text (default), json, url, family, args, requirements, constraints, pylock, uv, pdm, poetry, pixi, sh, "
      "powershell, cmd, cmake; for doctor, markdown"},
     TEXT,
     AT(format),
     NULL},
    {{"installer", "NAME", "pip uv", "select install download doctor",
      "pip or uv (default: pip if the environment has it)"},
     TEXT,
     AT(installer),
     NULL},
    {{"upgrade", NULL, NULL, "install", "seek the newest set, even if the installed one fits"},
     FLAG,
     AT(upgrade),
     NULL},
    {{"dry-run", NULL, NULL, "install", "say what would be done, and change nothing"}, FLAG, AT(dry_run), NULL},
    {{"no-guard", NULL, NULL, "install doctor", "do not guard the set; given alone, only remove the guard"},
     FLAG,
     AT(no_guard),
     NULL},
    {{"run", NULL, NULL, "install doctor", "also try torch on the GPU; an install that fails this is taken back"},
     FLAG,
     AT(run),
     NULL},
    {{"fix", NULL, NULL, "doctor", "show a plan, ask, and repair the packages"}, FLAG, AT(fix), NULL},
    {{"yes", NULL, NULL, "doctor install", "do not ask"}, FLAG, AT(yes), NULL},
    {{"quiet", NULL, NULL, "install download undo clean", "print only errors and warnings"}, FLAG, AT(quiet), NULL},
    {{"verbose", NULL, NULL, "select install download doctor", "also show each command that is run"},
     FLAG,
     AT(verbose),
     NULL},
    {{"helper", "PATH", NULL, LOOKING, NULL}, TEXT, AT(helper), NULL},
    {{"installer-argument", "WORD", NULL, "select install download doctor", NULL}, LIST, AT(installer_arguments), NULL},
    {{"show-installer", NULL, NULL, "install doctor", NULL}, FLAG, AT(show_installer), NULL},
    {{"replace-process", NULL, NULL, "install", NULL}, FLAG, AT(replace_process), NULL},
};

const rts_option_info *rts_option(size_t index) { return index < RTS_COUNT(options) ? &options[index].info : NULL; }

static bool is_seconds(rts_str s)
{
    uint64_t whole;
    return rts_str_eat_number(&s, &whole) && whole < 1000000 &&
           (s.n ? rts_str_eat(&s, ".") && rts_str_all(s, rts_is_digit) && (whole || *s.at != '0') : whole);
}

/* Returns NULL, or a message with a hint on its second line. `label` is the flag or variable that gave the value. */
static const char *store(rts_ctx *ctx, rts_options *into, const option *o, const char *label, const char *value)
{
    void *field = (char *)into + o->offset;
    if (o->kind == FLAG) {
        bool on = value && rts_word_in_list(rts_s(value), "1 true yes on");
        if (value && !on && !rts_word_in_list(rts_s(value), "0 false no off"))
            return rts_fmt(ctx, "%s does not take \"%s\"\nit is on with 1, and off with 0", label, value);
        *(bool *)field = on;
        return NULL;
    }
    if (value && !*value && o->info.help)
        return rts_fmt(ctx, "%s is empty\n%s", label, o->info.help);
    if (value && o->info.choices && !rts_word_in_list(rts_s(value), o->info.choices)) {
        rts_strings choices = rts_split(ctx, o->info.choices, " ");
        return rts_fmt(ctx, "%s does not take \"%s\"\n%s", label, value, rts_text_suggest(ctx, value, &choices));
    }
    if (value && o->offset == AT(timeout) && !is_seconds(rts_s(value)))
        return rts_fmt(ctx, "%s does not take \"%s\"\ngive a number of seconds, 0.1 or more", label, value);
    value = !value ? NULL : o->info.choices ? rts_dup_lower(ctx, rts_s(value)) : rts_dup(ctx, rts_s(value));
    if (o->kind == TEXT)
        *(const char **)field = value;
    else if (value)
        RTS_PUSH(ctx, *(rts_strings *)field, value);
    else
        *(rts_strings *)field = (rts_strings){0};
    return NULL;
}

typedef struct {
    const char *name, *value;
} setting;

static void set(rts_ctx *ctx, void *data)
{
    const setting *s = data;
    const char *name = rts_eq(s->name, "r") ? "requirement" : s->name ? s->name : "", *error = NULL;
    rts_strings names = {0};
    size_t i = 0;
    while (i < RTS_COUNT(options) && !rts_eq(options[i].info.name, name))
        i++;
    if (i < RTS_COUNT(options)) {
        error = store(ctx, &ctx->given, &options[i], rts_fmt(ctx, "--%s", name), s->value);
    } else {
        for (i = 0; options[i].info.help; i++)
            RTS_PUSH(ctx, names, options[i].info.name);
        const char *nearest = rts_text_nearest(name, &names);
        error = rts_fmt(ctx, "there is no option --%s\n%s", name,
                        nearest ? rts_fmt(ctx, "did you mean --%s?", nearest) : "--help lists them");
    }
    ctx->set_error = error ? rts_text_safe(ctx, error) : NULL;
}

int rts_set(rts_ctx *ctx, const char *name, const char *value)
{
    if (rts_api_call(ctx, set, &(setting){name, value}))
        return ctx->set_error ? RTS_BAD_INPUT : RTS_OK;
    if (ctx)
        ctx->set_error = "out of memory";
    return RTS_NO_MEMORY;
}

const char *rts_error(const rts_ctx *ctx) { return !ctx ? "out of memory" : ctx->set_error ? ctx->set_error : ""; }

static bool is_set(const rts_options *in, const option *o)
{
    const void *field = (const char *)in + o->offset;
    return o->kind == FLAG   ? *(const bool *)field
           : o->kind == TEXT ? *(const char *const *)field != NULL
                             : ((const rts_strings *)field)->n;
}

const char *rts_options_text(rts_ctx *ctx, const rts_options *from, const char *names)
{
    rts_buf out = {.ctx = ctx};
    for (const option *o = options; o < options + RTS_COUNT(options); o++) {
        const void *field = (const char *)from + o->offset;
        if (!is_set(from, o) || !rts_word_in_list(rts_s(o->info.name), names))
            continue;
        rts_strings values = o->kind == LIST ? *(const rts_strings *)field : (rts_strings){0};
        if (o->kind != LIST)
            RTS_PUSH(ctx, values, o->kind == FLAG ? "1" : *(const char *const *)field);
        bool is_place = rts_word_in_list(rts_s(o->info.argument), "DIR FILE URL");
        for (size_t i = 0; i < values.n; i++)
            rts_putf(&out, "\t%s=%s", o->info.name,
                     is_place && rts_exists(ctx, values.at[i]) ? rts_os_absolute(ctx, values.at[i]) : values.at[i]);
    }
    return rts_buf_text(&out);
}

void rts_options_inherit(rts_ctx *ctx, const char *text)
{
    const rts_options before = ctx->options;
    for (rts_str rest = rts_s(text); rest.n;) {
        rts_str value = rts_str_cut(&rest, '\t'), name = rts_str_cut(&value, '=');
        for (const option *o = options; o < options + RTS_COUNT(options); o++)
            if (rts_str_is(name, o->info.name) && !is_set(&before, o))
                store(ctx, &ctx->options, o, "", rts_dup(ctx, value));
    }
}

/* An environment that is there is never made anew, so a --python version must be its own. */
static bool use_venv(rts_ctx *ctx, const char *folder)
{
    rts_machine *asked = rts_machine_new(ctx), *there = rts_machine_new(ctx);
    const char *given = ctx->options.python;
    ctx->options.python = folder;
    ctx->options.venv = NULL;
    if (!given || !rts_detect_python(ctx, asked, given, true) || !rts_detect_python(ctx, there, folder, true))
        return !given;
    const char *name = rts_python_name(ctx, &there->python);
    return rts_eq(name, rts_python_name(ctx, &asked->python)) ||
           rts_fail(ctx, RTS_EXIT_USAGE, "bad-option", "drop --python, or name another folder with --venv",
                    "the environment %s has Python %s, and --python asks for %s", folder, name,
                    rts_python_name(ctx, &asked->python));
}

bool rts_options_complete(rts_ctx *ctx, bool foreign_machine)
{
    rts_options *given = &ctx->given;
    ctx->options = *given;
    ctx->own_program = given->helper;
    /* Under `run`, its options hold for each install of its command. */
    rts_options_inherit(ctx, rts_env(ctx, RTS_RUN_VARIABLE));
    for (const option *o = options; o < options + RTS_COUNT(options); o++) {
        /* This machine's GPU says nothing of another's, and a flag for a channel outranks a variable for an index. */
        if (!o->variable || is_set(&ctx->options, o) ||
            (o->offset == AT(gpus) && (foreign_machine || given->machines.n)) ||
            (o->offset == AT(index_url) && given->channel) ||
            (o->offset == AT(venv) && rts_env(ctx, RTS_HOOK_VARIABLE)))
            continue;
        const char *name = rts_fmt(ctx, "ROCM_TORCH_SELECT_%s", o->variable), *value = rts_env(ctx, name);
        /* cmd keeps the quotes of `set X="..."`, and a space before "&&". */
        rts_str error =
                    rts_s(value ? store(ctx, &ctx->options, o, name, rts_dup(ctx, rts_str_strip(rts_s(value), " \"\r")))
                                : NULL),
                message = rts_str_cut(&error, '\n');
        if (message.n)
            return rts_fail(ctx, RTS_EXIT_USAGE, "bad-option", error.at, "%.*s", RTS_SHOW(message));
    }
    ctx->options.libtorch |= rts_eq(given->format, "cmake");
    const char *venv = ctx->options.venv = ctx->options.venv ? rts_os_absolute(ctx, ctx->options.venv) : NULL;
    /* One that another run is making has our folder in it, and is looked at once its lock is free. */
    return !venv || !rts_python_in_folder(ctx, venv) ||
           rts_exists(ctx, rts_path(ctx, venv, RTS_STATE_FOLDER "/" RTS_NEW_VENV_MARK)) || use_venv(ctx, venv);
}
