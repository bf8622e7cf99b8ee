/* Reads the arguments, runs the command, and writes its result. */
#include "cli.h"

#include <errno.h>
#include <string.h>

const cli_command cli_commands[] = {
    {"select", NULL, "choose the set and print how to install it (the default)", rts_select, NULL},
    {"detect", NULL, "list the GPUs, with target, family and the evidence", rts_detect, NULL},
    {"list", NULL, "show the complete sets that this GPU can have, by Python version", rts_list, NULL},
    {"install", NULL, "install the set, check it and guard it; a set that fits is kept", rts_install, NULL},
    {"download", "DIR", "fetch the set and its dependencies for an offline machine", NULL, rts_download},
    {"doctor", "[FILE|-]", "diagnose this environment, or a report or pasted text", NULL, rts_diagnose},
    {"report", NULL, "describe this machine in JSON that is safe to post", rts_report, NULL},
    {"explain", "[CODE]", "print the manual entry of a finding", NULL, rts_explain},
    {NULL, NULL, NULL, NULL, NULL},
};

typedef struct {
    rts_ctx *ctx;
    const cli_command *command;
    const char *argument;
    char format[32];
    char error[2048]; /* the first one: a message, and a hint on a second line */
    bool help, version;
    const rts_option_info *used[128];
    size_t uses;
} request;

bool cli_among(const char *word, const char *words)
{
    size_t n = strlen(word);
    for (const char *at = words; n && (at = strstr(at, word)); at++)
        if ((at == words || at[-1] == ' ') && (!at[n] || at[n] == ' '))
            return true;
    return false;
}

/* What was typed is shown only as far as it looks like a name: it could be a URL with a password. */
static void complain(request *r, const char *before, const char *typed, const char *after)
{
    int n = (int)strspn(typed, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.+/");
    if (!*r->error)
        (void)snprintf(r->error, sizeof r->error, "%s%.*s%s%s", before, n < 200 ? n : 200, typed, typed[n] ? "..." : "",
                       after);
}

static void set(request *r, const char *name, const char *value)
{
    if (rts_set(r->ctx, name, value) && !*r->error)
        (void)snprintf(r->error, sizeof r->error, "%s", rts_error(r->ctx));
}

/* Returns how many more arguments it took. */
static int read_option(request *r, const char *word, const char *next)
{
    char name[64];
    const char *value = word[1] == '-' ? strchr(word, '=') : NULL;
    (void)snprintf(name, sizeof name, "%.*s", (int)strcspn(word + strspn(word, "-"), "="), word + strspn(word, "-"));
    value = value ? value + 1 : NULL;
    if (word[1] == 'r') {
        memcpy(name, "requirement", sizeof "requirement");
        value = word[2] ? word + 2 : NULL;
    }
    const rts_option_info *option = rts_option(0);
    for (size_t i = 1; option && (!option->help || strcmp(option->name, name) != 0); i++)
        option = rts_option(i);
    if (!option) {
        /* The library knows the nearest name, but its hidden options are not ours to pass on. */
        if (cli_among(name, "helper installer-argument show-installer"))
            complain(r, "there is no option --", name, "\n--help lists them");
        else
            set(r, name, "");
        return 0;
    }
    bool takes_next = option->argument && !value;
    if (takes_next && (!next || !strncmp(next, "--", 2))) {
        complain(r, "--", name, " needs a value\n--help says which");
        return 0;
    }
    set(r, name, takes_next ? next : value ? value : "1");
    if (!strcmp(name, "format"))
        (void)snprintf(r->format, sizeof r->format, "%s", takes_next ? next : value);
    if (r->uses < sizeof r->used / sizeof *r->used)
        r->used[r->uses++] = option;
    return takes_next;
}

/* The command that shares the most letters with it, if that is most of them. */
static const char *nearest_command(const char *word)
{
    const char *best = NULL;
    size_t most = strlen(word) * 2 / 3;
    for (const cli_command *each = cli_commands; each->name; each++) {
        size_t shared = 0;
        for (const char *c = word; *c; c++)
            shared += strchr(each->name, *c | 32) != NULL;
        if (shared > most && (*word | 32) == *each->name) {
            most = shared;
            best = each->name;
        }
    }
    return best;
}

static void read_word(request *r, const char *word)
{
    char hint[128];
    if (r->command && r->command->argument && !r->argument) {
        r->argument = word;
        return;
    }
    for (const cli_command *each = cli_commands; !r->command && each->name; each++) {
        if (!strcmp(each->name, word)) {
            r->command = each;
            return;
        }
    }
    if (r->command || r->uses) {
        complain(r, "the argument \"", word,
                 "\" is not expected\na value with spaces needs quotes, as in --gpu \"RX 9070 XT\"");
    } else if (!strcmp(word, "help")) {
        r->help = true;
    } else if (!strcmp(word, "generate")) {
        complain(r, "", word, " takes one argument and no options\ngive it man, bash, zsh or powershell");
    } else {
        const char *nearest = nearest_command(word);
        (void)snprintf(hint, sizeof hint, "\"\n%s%s%s", nearest ? "did you mean " : "--help lists them",
                       nearest ? nearest : "", nearest ? "?" : "");
        complain(r, "there is no command \"", word, hint);
    }
}

static void read_arguments(request *r, int count, char **arguments)
{
    int i = 1;
    for (; i < count && strcmp(arguments[i], "--") != 0; i++) {
        const char *word = arguments[i];
        if (cli_among(word, "--help -h /?"))
            r->help = true;
        else if (cli_among(word, "--version -V"))
            r->version = true;
        else if (*word == '-' && word[1])
            i += read_option(r, strcmp(word, "-y") ? word : "--yes", i + 1 < count ? arguments[i + 1] : NULL);
        else
            read_word(r, word);
    }
    const char *name = r->command ? r->command->name : "select";
    if (i + 1 < count && !cli_among(name, "install doctor"))
        complain(r, "", name, " takes nothing after --\nthose arguments are for the installer that `install` runs");
    while (++i < count)
        set(r, "installer-argument", arguments[i]);
    /* An option that merely has no effect is let be, so that a script can pass one list to each command. */
    for (size_t j = 0; j < r->uses; j++) {
        const rts_option_info *option = r->used[j];
        char after[128];
        (void)snprintf(after, sizeof after, " does not go with %s\nit is for: %s", name, option->commands);
        if (!cli_among(name, option->commands) && !cli_among("select", option->commands))
            complain(r, "--", option->name, after);
    }
}

static void put_json_string(const char *text, size_t n)
{
    putchar('"');
    for (size_t i = 0; i < n; i++)
        printf(text[i] == '"' || text[i] == '\\' ? "\\%c" : (unsigned char)text[i] < ' ' ? " " : "%c", text[i]);
    putchar('"');
}

static int refuse(const request *r)
{
    char text[sizeof r->error + 64];
    const char *hint = strrchr(r->error, '\n');
    size_t n = hint ? (size_t)(hint++ - r->error) : strlen(r->error);
    (void)snprintf(text, sizeof text, "error: %.*s [bad-option]\n%s%s%s", (int)n, r->error, hint ? "hint: " : "",
                   hint ? hint : "", hint ? "\n" : "");
    cli_show(stderr, text);
    if (cli_among(r->format, "json JSON")) {
        printf("{\"schema\": 1, \"gpus\": [], \"plan\": null, \"findings\": [{\"code\": \"bad-option\", \"severity\": "
               "\"error\", \"message\": ");
        put_json_string(r->error, n);
        printf(", \"hint\": ");
        put_json_string(hint, hint ? strlen(hint) : 0);
        printf(", \"evidence\": []}]}\n");
    }
    return RTS_BAD_INPUT;
}

static int run(const request *r)
{
    const cli_command *command = r->command ? r->command : cli_commands;
    cli_attach(r->ctx);
    const rts_result *result = command->run ? command->run(r->ctx) : command->run_with(r->ctx, r->argument);
    const char *answer = rts_render(result, r->format), *messages = rts_render(result, "messages");
    if (!answer || !messages) {
        cli_show(stderr, "error: out of memory [out-of-memory]\n");
        return RTS_NO_MEMORY;
    }
    cli_show(stderr, messages);
    if (cli_among(r->format, "text"))
        cli_show(stdout, answer);
    else
        cli_write(stdout, answer, strlen(answer));
    return rts_status(result);
}

int cli_main(int count, char **arguments)
{
    request r = {.ctx = rts_open(), .format = "text"};
    int status = RTS_OK;
    if (!r.ctx)
        return RTS_NO_MEMORY;
    const char *answer = count == 2 ? rts_helper_answer(r.ctx, arguments[1]) : NULL;
    if (answer) {
        (void)fputs(answer, stdout);
        (void)fflush(stdout);
        cli_exit_at_once();
    }
    if (count != 3 || strcmp(arguments[1], "generate") != 0 || !cli_generate(arguments[2])) {
        set(&r, "helper", cli_own_path());
        set(&r, "show-installer", "1");
        read_arguments(&r, count, arguments);
        if (r.help)
            cli_help(r.command);
        else if (r.version)
            printf("rocm-torch-select %s\n", rts_version_string());
        else
            status = *r.error ? refuse(&r) : run(&r);
    }
    rts_close(r.ctx);
    /* Half an answer on a full disk must not pass for a whole one. */
    if ((fflush(stdout) || ferror(stdout)) && status <= RTS_FAULT_FOUND) {
        if (errno != EPIPE)
            (void)fprintf(stderr, "error: cannot write the output: %s [write-failed]\n", strerror(errno));
        status = RTS_INSTALL_FAILED;
    }
    return status;
}
