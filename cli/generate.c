/* The man page and the shells' completions, from the tables of commands and options. */
#include "cli.h"

#include <string.h>

static void put_roff(const char *text, size_t n)
{
    for (size_t i = 0; i < n; i++)
        printf(text[i] == '-' ? "\\-" : text[i] == '\\' ? "\\e" : "%c", text[i]);
}

static void put_man_item(const char *name, const char *argument, const char *help)
{
    printf(".TP\n\\fB");
    put_roff(name, strlen(name));
    printf("\\fR \\fI");
    put_roff(argument, argument ? strlen(argument) : 0);
    printf("\\fR\n\\&");
    put_roff(help, strlen(help));
    putchar('\n');
}

static void put_man_options(const cli_option_group *group)
{
    const rts_option_info *option;
    bool has_title = false;
    EACH_OPTION (option) {
        char names[CLI_NAME_SIZE];
        if (!cli_group_has(group, option))
            continue;
        if (!has_title)
            printf(".SS %s\n", group->title);
        has_title = true;
        put_man_item(cli_option_names(option, names), option->argument, option->help);
    }
}

static void put_man_examples(const char *examples)
{
    for (cli_example each; cli_next_example(&examples, &each);) {
        printf(".TP\n\\fB" CLI_PROGRAM " ");
        put_roff(each.words, (size_t)each.words_length);
        printf("\\fR\n\\&");
        put_roff(each.purpose, (size_t)each.purpose_length);
        putchar('\n');
    }
}

static void generate_man(void)
{
    printf(".TH ROCM-TORCH-SELECT 1 \"\" \"" CLI_PROGRAM " %s\"\n.SH NAME\n" CLI_PROGRAM " \\- " CLI_SUMMARY
           "\n.SH SYNOPSIS\n.B " CLI_PROGRAM "\n[\\fICOMMAND\\fR] [\\fIAPP\\fR...] [\\fIOPTION\\fR...] [\\-\\- "
           "\\fIINSTALLER ARGUMENT\\fR...]\n.br\n.B " CLI_PROGRAM
           "\n[\\fIOPTION\\fR...] \\fBpip\\fR|\\fBuv\\fR|\\fBrun\\fR \\fIARGUMENT\\fR...\n.SH COMMANDS\n",
           rts_version_string());
    for (const cli_command *each = cli_commands; each->name; each++)
        if (!each->same_as)
            put_man_item(each->name, each->argument, each->about);
    printf(".SH OPTIONS\n");
    for (const cli_option_group *group = cli_option_groups; group->title; group++)
        put_man_options(group);
    printf(".SH ENVIRONMENT\n");
    put_roff(CLI_VARIABLES, strlen(CLI_VARIABLES));
    printf("\n.SH EXIT STATUS\n" CLI_EXITS "\n.SH EXAMPLES\n");
    for (const cli_command *each = cli_commands; each->name; each++)
        if (!each->same_as)
            put_man_examples(each->examples);
}

static void put_words(void)
{
    const rts_option_info *option;
    for (const cli_command *each = cli_commands; each->name; each++)
        printf("%s ", each->name);
    EACH_OPTION (option)
        printf("--%s ", option->name);
    printf("--help --version");
}

static void generate_bash(void)
{
    const rts_option_info *option;
    printf("_rocm_torch_select() {\n    local words\n    case $3 in\n");
    EACH_OPTION (option)
        if (option->argument)
            printf("    --%s) words='%s' ;;\n", option->name, option->choices ? option->choices : "");
    printf("    *) words='");
    put_words();
    printf("' ;;\n    esac\n    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$2\")\n}\ncomplete -o default -F "
           "_rocm_torch_select " CLI_PROGRAM "\n");
}

static void generate_zsh(void)
{
    const rts_option_info *option;
    printf("#compdef " CLI_PROGRAM "\n_arguments \\\n");
    EACH_OPTION (option) {
        printf("    \"*--%s%s[%s]", option->name, option->argument ? "=" : "", option->help);
        if (option->argument)
            printf(option->choices ? ":%s:(%s)" : ":%s:%s", option->name, option->choices ? option->choices : "_files");
        printf("\" \\\n");
    }
    printf("    '--help' '--version' '1:command:(");
    for (const cli_command *each = cli_commands; each->name; each++)
        printf("%s%s", each == cli_commands ? "" : " ", each->name);
    printf(")' '*:file:_files'\n");
}

static void generate_powershell(void)
{
    const rts_option_info *option;
    printf("Register-ArgumentCompleter -Native -CommandName " CLI_PROGRAM
           " -ScriptBlock {\n    param($word, $command, $position)\n"
           "    $previous = \"$($command.CommandElements | Where-Object { $_.Extent.EndOffset -lt $position } | "
           "Select-Object -Last 1)\"\n"
           "    $words = switch ($previous) {\n");
    EACH_OPTION (option)
        if (option->argument)
            printf("        '--%s' { '%s' }\n", option->name, option->choices ? option->choices : "");
    printf("        default { '");
    put_words();
    printf("' }\n    }\n    $words.Split(' ') | Where-Object { $_ -and $_.StartsWith($word) }\n}\n");
}

bool cli_generate(const char *what)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } generators[] = {
        {"man", generate_man}, {"bash", generate_bash}, {"zsh", generate_zsh}, {"powershell", generate_powershell}};
    for (size_t i = 0; i < sizeof generators / sizeof *generators; i++) {
        if (!strcmp(what, generators[i].name)) {
            generators[i].run();
            return true;
        }
    }
    return false;
}
