/* Tells pip's and uv's options from their values and from requirements. From pip 26.3 and uv 0.14. */
#include "plugins/arguments.h"

#define SHARED_WITH_VALUE                                                                                              \
    "requirement constraint build-constraint editable index-url extra-index-url find-links target prefix python "      \
    "python-version group no-binary only-binary config-settings cert cache-dir keyring-provider trusted-host "         \
    "refresh-package "

#define SUBCOMMANDS                                                                                                    \
    "add auth build cache check compile config debug download export freeze hash help index init inspect install "     \
    "list lock pip publish python remove run search self show sync tool tree uninstall upgrade venv version wheel"

typedef struct {
    const char *with_value;
    const char *letters; /* "x=long-name" */
    const char *aliases; /* "other-name=long-name" */
    const char *flags;   /* those that begin like a longer option; NULL where options cannot be abbreviated */
} dialect;

static const dialect pip = {
    SHARED_WITH_VALUE
    "requirements-from-script platform implementation abi root src upgrade-strategy progress-bar "
    "root-user-action report all-releases only-final uploaded-prior-to log proxy retries timeout "
    "exists-action client-cert use-feature use-deprecated resume-retries global-option install-option "
    "hash",
    "r=requirement c=constraint e=editable i=index-url f=find-links t=target C=config-settings U=upgrade "
    "I=ignore-installed q=quiet v=verbose h=help V=version",
    "no-dependencies=no-deps pypi-url=index-url default-timeout=timeout log-file=log source=src",
    "pre upgrade user dry-run only-deps no-deps no-index isolated require-hashes no-cache-dir",
};

static const dialect uv = {
    SHARED_WITH_VALUE
    "overrides excludes extra python-platform output-format torch-backend index default-index "
    "index-strategy upgrade-package upgrade-group resolution prerelease prerelease-package "
    "fork-strategy exclude-newer exclude-newer-package no-sources-package reinstall-package link-mode "
    "config-settings-package no-build-isolation-package no-build-package no-binary-package "
    "no-editable-package no-install-package color allow-insecure-host directory project config-file "
    "python-preference preview-features tls-ca-store env-file only-group no-group no-extra output-file marker optional "
    "bounds rev tag branch package script with "
    "with-requirements with-editable with-executables-from from format annotation-style custom-compile-command "
    "bump no-emit-package only-install-package preview-feature",
    "r=requirement c=constraint b=build-constraint e=editable i=index-url f=find-links t=target C=config-settings "
    "U=upgrade P=upgrade-package p=python m=marker o=output-file w=with n=no-cache q=quiet v=verbose h=help V=version",
    "requirements=requirement constraints=constraint build-constraints=build-constraint override=overrides "
    "exclude=excludes config-setting=config-settings force-reinstall=reinstall",
    NULL,
};

static const char *look_up(rts_ctx *ctx, const char *pairs, rts_str key)
{
    for (rts_str rest = rts_s(pairs), pair; (pair = rts_str_word(&rest)).n;) {
        rts_str left = rts_str_cut(&pair, '=');
        if (left.n == key.n && !memcmp(left.at, key.at, key.n))
            return rts_dup(ctx, pair);
    }
    return NULL;
}

static const char *long_name(rts_ctx *ctx, const dialect *d, rts_str typed)
{
    const char *name = look_up(ctx, d->aliases, typed);
    if (name || !d->flags || rts_word_in_list(typed, d->with_value) || rts_word_in_list(typed, d->flags))
        return name ? name : rts_dup(ctx, typed);
    /* pip takes any unambiguous beginning of an option, and will itself refuse an ambiguous one. */
    name = rts_dup(ctx, typed);
    for (rts_str rest = rts_s(d->with_value), each; (each = rts_str_word(&rest)).n;)
        if (rts_starts(rts_dup(ctx, each), name))
            return rts_dup(ctx, each);
    return name;
}

typedef struct {
    rts_ctx *ctx;
    const dialect *dialect;
    const rts_strings *words;
    size_t next;
    rts_arguments found;
    const char *flags; /* options that take a value in `uv pip`, and none in this command */
} parser;

static bool takes_value(const parser *p, const char *name)
{
    return rts_word_in_list(rts_s(name), p->dialect->with_value) && !rts_word_in_list(rts_s(name), p->flags);
}

/* `attached` is the value that stands in the option's own word, or NULL. */
static void add_option(parser *p, const char *name, const char *word, const char *attached)
{
    rts_argument option = {name, attached, {0}};
    RTS_PUSH(p->ctx, option.typed, word);
    if (!attached && takes_value(p, name) && p->next < p->words->n && !rts_starts(p->words->at[p->next], "--")) {
        option.value = p->words->at[p->next++];
        RTS_PUSH(p->ctx, option.typed, option.value);
    }
    RTS_PUSH(p->ctx, p->found, option);
}

/* "-Ur FILE" and "-qrFILE" hold several options. */
static void add_letters(parser *p, const char *word)
{
    for (const char *c = word + 1; *c; c++) {
        const char *name = look_up(p->ctx, p->dialect->letters, (rts_str){c, 1});
        if (!name || (c[1] && takes_value(p, name))) {
            add_option(p, name ? name : "", rts_fmt(p->ctx, "-%s", c), name ? c + 1 + (c[1] == '=') : NULL);
            return;
        }
        add_option(p, name, rts_fmt(p->ctx, "-%c", *c), NULL);
    }
}

static rts_arguments parse(rts_ctx *ctx, const rts_strings *words, const dialect *d, bool is_uv_command)
{
    parser p = {ctx, d, words, 0, {0}, ""};
    bool options_ended = false, runs = false;
    while (p.next < words->n) {
        const char *word = words->at[p.next++], *equals = strchr(word, '=');
        rts_str rest = rts_s(word);
        if (options_ended || *word != '-' || !word[1]) {
            rts_argument plain = {NULL, word, {0}};
            RTS_PUSH(ctx, plain.typed, word);
            RTS_PUSH(ctx, p.found, plain);
            /* After `uv run`, the first word is the user's program, and the rest are its own. */
            options_ended |= runs;
            if (!is_uv_command || options_ended)
                continue;
            runs = rts_subcommand_end(&p.found, "run") || rts_subcommand_end(&p.found, "tool run");
            p.flags = runs                                  ? "no-binary marker script"
                      : rts_subcommand_end(&p.found, "pip") ? ""
                                                            : "no-binary editable";
        } else if (!rts_str_eat(&rest, "--")) {
            add_letters(&p, word);
        } else if (rest.n) {
            add_option(&p, long_name(ctx, p.dialect, rts_str_cut(&rest, '=')), word, equals ? equals + 1 : NULL);
        } else {
            add_option(&p, "", word, NULL);
            options_ended = true;
        }
    }
    return p.found;
}

rts_arguments rts_arguments_parse(rts_ctx *ctx, const rts_strings *words, bool for_uv)
{
    return parse(ctx, words, for_uv ? &uv : &pip, false);
}

rts_arguments rts_uv_command_parse(rts_ctx *ctx, const rts_strings *words) { return parse(ctx, words, &uv, true); }

bool rts_argument_is(const rts_argument *argument, const char *names)
{
    return argument->name && *argument->name && rts_word_in_list(rts_s(argument->name), names);
}

const rts_argument *rts_arguments_find(const rts_arguments *arguments, const char *names)
{
    for (size_t i = arguments->n; i--;)
        if (rts_argument_is(&arguments->at[i], names))
            return &arguments->at[i];
    return NULL;
}

void rts_argument_put(rts_ctx *ctx, rts_strings *words, const rts_argument *argument)
{
    for (size_t i = 0; i < argument->typed.n; i++)
        RTS_PUSH(ctx, *words, argument->typed.at[i]);
}

void rts_arguments_put_except(rts_ctx *ctx, rts_strings *words, const rts_arguments *arguments, const char *names)
{
    for (size_t i = 0; i < arguments->n; i++)
        if (!rts_argument_is(&arguments->at[i], names))
            rts_argument_put(ctx, words, &arguments->at[i]);
}

rts_arguments rts_options_among(rts_ctx *ctx, const rts_arguments *arguments, const char *names, bool are_named)
{
    rts_arguments options = {0};
    for (size_t i = 0; i < arguments->n; i++)
        if (arguments->at[i].name && !rts_eq(arguments->at[i].typed.at[0], "--") &&
            rts_argument_is(&arguments->at[i], names) == are_named)
            RTS_PUSH(ctx, options, arguments->at[i]);
    return options;
}

void rts_arguments_add(rts_ctx *ctx, rts_arguments *arguments, const char *name, const char *value)
{
    rts_argument added = {name, value, {0}};
    RTS_PUSH(ctx, added.typed,
             !name   ? value
             : value ? rts_fmt(ctx, "--%s=%s", name, value)
                     : rts_fmt(ctx, "--%s", name));
    RTS_PUSH(ctx, *arguments, added);
}

size_t rts_subcommand_end(const rts_arguments *arguments, const char *subcommand)
{
    rts_str words = rts_s(subcommand);
    for (size_t i = 0; i < arguments->n; i++) {
        const rts_argument *each = &arguments->at[i];
        rts_str rest = words;
        if (each->name)
            continue;
        if (rts_str_is(rts_str_word(&rest), each->value))
            words = rest;
        /* The word after an option that we do not know may be its value. */
        else if (!i || !each[-1].name || each[-1].value || !rts_starts(each[-1].typed.at[0], "--") ||
                 rts_word_in_list(rts_s(each->value), SUBCOMMANDS))
            return 0;
        if (!words.n)
            return i + 1;
    }
    return 0;
}
