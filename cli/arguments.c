/* Reads the command line: the command, its arguments, and the options, which go straight to the library. */
#include "cli.h"

#include <ctype.h>
#include <string.h>

typedef struct {
    cli_request *request;
    const rts_option_info *used[128];
    size_t uses;
    char torch[1024], rocm[1024]; /* every value of these options so far, joined by commas */
} parser;

bool cli_among(const char *word, const char *words)
{
    size_t n = strlen(word);
    for (const char *at = words; n && (at = strstr(at, word)); at++)
        if ((at == words || at[-1] == ' ') && (!at[n] || at[n] == ' '))
            return true;
    return false;
}

const char *cli_program_name(const char *path, char name[CLI_NAME_SIZE])
{
    size_t n = 0;
    for (const char *c = path; c && *c; c++) {
        if (*c == '/' || *c == '\\')
            n = 0;
        else if (n + 1 < CLI_NAME_SIZE)
            name[n++] = (char)tolower((unsigned char)*c);
    }
    name[n > 4 && !strncmp(name + n - 4, ".exe", 4) ? n - 4 : n] = 0;
    return name;
}

const char *cli_options_of(const cli_command *command)
{
    return !command ? "select" : command->is_installer ? "install" : command->name;
}

/* What was typed is shown only as far as it looks like a name: it could be a URL with a password. */
static void complain(cli_request *r, const char *before, const char *typed, const char *after)
{
    int n = (int)strspn(typed, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.+/");
    if (!*r->error)
        (void)snprintf(r->error, sizeof r->error, "%s%.*s%s%s", before, n < 200 ? n : 200, typed, typed[n] ? "..." : "",
                       after);
}

static void set(cli_request *r, const char *name, const char *value)
{
    if (rts_set(r->ctx, name, value) && !*r->error)
        (void)snprintf(r->error, sizeof r->error, "%s", rts_error(r->ctx));
}

static const rts_option_info *option_named(const char *name)
{
    const rts_option_info *option = rts_option(0);
    for (size_t i = 1; option && strcmp(option->name, name) != 0; i++)
        option = rts_option(i);
    return option;
}

char cli_letter_of(const rts_option_info *option)
{
    if (!strcmp(option->name, "upgrade"))
        return 'U';
    return (char)(cli_among(option->name, "requirement editable yes quiet verbose") ? *option->name : 0);
}

static const rts_option_info *option_of_letter(char letter)
{
    const rts_option_info *option = rts_option(0);
    for (size_t i = 1; option && cli_letter_of(option) != letter; i++)
        option = rts_option(i);
    return option;
}

/* In the library a later value replaces an earlier one. On a command line, each limit on a version must hold. */
static const char *with_earlier_limits(parser *p, const char *name, const char *value)
{
    char *limits = !strcmp(name, "torch") ? p->torch : !strcmp(name, "rocm") ? p->rocm : NULL;
    if (!limits || !*value)
        return value;
    size_t used = strlen(limits), room = sizeof p->torch - used;
    if ((size_t)snprintf(limits + used, room, "%s%s", used ? "," : "", value) >= room)
        complain(p->request, "--", name, " is too long\ngive it under 1000 characters in all");
    return limits;
}

/* Returns how many more words it took. */
static int read_option(parser *p, const char *word, const char *next)
{
    cli_request *r = p->request;
    char name[64];
    const char *typed = word + strspn(word, "-"), *value = word[1] == '-' ? strchr(word, '=') : NULL;
    (void)snprintf(name, sizeof name, "%.*s", (int)strcspn(typed, "="), typed);
    value = value ? value + 1 : NULL;
    const rts_option_info *option = option_named(name);
    /* As in pip, "-rFILE" is "-r FILE", and "-qq" is quiet. But "-refresh" is a long option that lacks a dash. */
    const rts_option_info *by_letter = option ? NULL : option_of_letter(word[1]);
    if (by_letter && (by_letter->argument || !word[1 + strspn(word + 1, (char[]){word[1], 0})])) {
        option = by_letter;
        value = option->argument && word[2] ? word + 2 : NULL;
    }
    if (!option && word[1] != '-' && strlen(name) == 1) {
        complain(r, "there is no option -", name,
                 "\nthe installer's own options go after --, or after the word pip or uv");
        return 0;
    }
    if (!option) {
        set(r, name, ""); /* for the library's "did you mean" */
        return 0;
    }
    if (!option->help) {
        complain(r, "there is no option --", name, "\n--help lists them");
        return 0;
    }
    bool takes_next = option->argument && !value;
    if (takes_next && (!next || !strncmp(next, "--", 2))) {
        complain(r, "--", option->name, " needs a value\n--help says which");
        return 0;
    }
    value = takes_next ? next : value ? value : "1";
    set(r, option->name, with_earlier_limits(p, option->name, value));
    if (!strcmp(option->name, "format"))
        r->format = value;
    if (!strcmp(option->name, "quiet"))
        r->quiet = !cli_among(value, "0 false no off");
    if (p->uses < sizeof p->used / sizeof *p->used)
        p->used[p->uses++] = option;
    return takes_next;
}

static void refuse_command(cli_request *r, const char *word)
{
    char names[256] = "", hint[128];
    for (const cli_command *each = cli_commands; each->name; each++)
        (void)snprintf(names + strlen(names), sizeof names - strlen(names), "%s ", each->name);
    const char *nearest = rts_nearest(r->ctx, word, names);
    (void)snprintf(hint, sizeof hint, "\"\n%s%s%s", nearest ? "did you mean " : "--help lists them",
                   nearest ? nearest : "", nearest ? "?" : "");
    complain(r, "there is no command \"", word, hint);
}

/* After `--gpu RX`, the "9070" of an unquoted name is no package that anyone means to install. */
static bool continues_gpu_name(const parser *p, const char *word)
{
    return p->uses && !strcmp(p->used[p->uses - 1]->name, "gpu") && !word[strspn(word, "0123456789")];
}

/* "py", "python3.13t" or "venv\\Scripts\\Python.exe". */
static bool is_python(const char *word)
{
    char room[CLI_NAME_SIZE];
    const char *name = cli_program_name(word, room), *version = name + strlen("python");
    return !strcmp(name, "py") || (!strncmp(name, "python", strlen("python")) &&
                                   (!version[strspn(version, "0123456789.t")] || !strcmp(version, "w")));
}

/* Python's own flags may come first, as in ComfyUI's "python.exe -s -m pip". */
static bool runs_installer_module(const char **words, size_t count)
{
    for (size_t i = 1; i < count && *words[i] == '-'; i++) {
        if (!strncmp(words[i], "-m", 2))
            return cli_among(words[i][2] ? words[i] + 2 : i + 1 < count ? words[i + 1] : "", "pip uv");
        i += cli_among(words[i], "-X -W");
    }
    return false;
}

static void read_other_programs_words(cli_request *r, int count, char **words)
{
    bool is_run = !strcmp(r->command->name, "run");
    r->help |= is_run && count == 1 && cli_among(*words, "--help -h");
    for (int i = is_run && count && !strcmp(*words, "--"); i < count; i++)
        r->arguments[r->argument_count++] = words[i];
    if (is_run && !r->argument_count)
        complain(r, "", "run", " needs a command\nfor example: rocm-torch-select run -- ./webui.sh");
    else if (is_run && *r->arguments[0] == '-')
        complain(r, "\"", r->arguments[0], "\" is no command to run\nour options go before the word run");
    else if (!strcmp(r->command->name, "python") && !runs_installer_module(r->arguments, r->argument_count))
        complain(r, "", "Python",
                 " must be followed by -m pip or -m uv\nfor another command, put \"run --\" before it");
}

static void read_word(parser *p, const char *word)
{
    cli_request *r = p->request;
    if (r->command && r->command->argument && !continues_gpu_name(p, word)) {
        r->arguments[r->argument_count++] = word;
        return;
    }
    if (!r->command && is_python(word)) {
        r->command = cli_command_named("python");
        r->arguments[r->argument_count++] = word;
        return;
    }
    if (!r->command && (r->command = cli_command_named(word)))
        return;
    if (r->command || p->uses)
        complain(r, "the argument \"", word,
                 "\" is not expected\na value with spaces needs quotes, as in --gpu \"RX 9070 XT\"");
    else if (!strcmp(word, "help"))
        r->help = true;
    else if (!strcmp(word, "generate"))
        complain(r, "", word, " takes one argument and no options\ngive it man, bash, zsh or powershell");
    else
        refuse_command(r, word);
}

static bool has_used(const parser *p, const char *names)
{
    for (size_t i = 0; i < p->uses; i++)
        if (cli_among(p->used[i]->name, names))
            return true;
    return false;
}

/* -q, -v and an option of select are let be where they have no effect, so that a script can pass one list to each
 * command. */
static void check_options(const parser *p, const char *command)
{
    for (size_t i = 0; i < p->uses; i++) {
        const rts_option_info *option = p->used[i];
        char after[128];
        (void)snprintf(after, sizeof after, " does not go with %s\nit is for: %s", command, option->commands);
        if (!cli_among(command, option->commands) && !cli_among("select", option->commands) &&
            !cli_among(option->name, "quiet verbose"))
            complain(p->request, "--", option->name, after);
    }
}

void cli_read_arguments(cli_request *request, int count, char **words)
{
    parser p = {.request = request};
    int i = 1;
    for (; i < count && strcmp(words[i], "--") != 0 && !(request->command && request->command->is_installer); i++) {
        const char *word = words[i];
        if (cli_among(word, "--help -h /?"))
            request->help = true;
        else if (cli_among(word, "--version -V"))
            request->version = true;
        else if (*word == '-' && word[1])
            i += read_option(&p, word, i + 1 < count ? words[i + 1] : NULL);
        else
            read_word(&p, word);
    }
    const char *command = cli_options_of(request->command);
    if (request->command && request->command->is_installer) {
        read_other_programs_words(request, count - i, words + i);
        i = count;
    }
    bool names_application = request->argument_count || has_used(&p, "requirement editable");
    bool runs_installer =
        cli_among(command, "install doctor") || (cli_among(command, "select download") && names_application);
    if (i + 1 < count && !runs_installer)
        complain(request, "", command,
                 " takes nothing after --\nthose arguments are for the installer that resolves or installs");
    while (++i < count)
        set(request, "installer-argument", words[i]);
    check_options(&p, command);
}
