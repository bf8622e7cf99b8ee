/* --help: a page for the program, and one for each command. */
#include "cli.h"

#include <string.h>

enum { WIDTH = 79, INDENT = 24 };

static const char overview_examples[] = "  " CLI_PROGRAM " install --venv .venv     PyTorch, in a new environment\n"
                                        "  " CLI_PROGRAM " pip install unsloth      pip, with the torch that fits\n"
                                        "  " CLI_PROGRAM " run -- ./webui.sh        a launcher that installs torch\n"
                                        "  " CLI_PROGRAM " doctor                   why is the GPU not used?\n";

static const char overview_options[] = "  --python PYTHON       the environment, if not the active one\n"
                                       "  --gpu GPU             a name or a target, in place of detection\n"
                                       "  --torch SPEC          a series such as 2.9, or a specifier\n"
                                       "  --channel A,B         where builds come from, such as nightly\n"
                                       "  --dry-run             say what would be done, and change nothing\n"
                                       "  -q, -v                say less, or more\n"
                                       "  --version             print the version\n";

static void put_wrapped(const char *text, int indent)
{
    for (int column = indent; *text;) {
        int n = (int)strcspn(text, " ");
        if (column + n >= WIDTH && column > indent) {
            printf("\n%*s", indent, "");
            column = indent;
        }
        column += printf("%s%.*s", column > indent ? " " : "", n, text);
        text += n + (text[n] == ' ');
    }
    putchar('\n');
}

static void put_row(const char *name, const char *argument, const char *help)
{
    int width = printf("  %s%s%s", name, argument ? " " : "", argument ? argument : "");
    if (width < INDENT)
        printf("%*s", INDENT - width, "");
    else
        printf("\n%*s", INDENT, "");
    put_wrapped(help, INDENT);
}

static void put_overview(void)
{
    printf(CLI_PROGRAM ": " CLI_SUMMARY "\n\nUsage: " CLI_PROGRAM
                       " [OPTION...] [COMMAND]\n\nExamples:\n%s\nCommands:\n",
           overview_examples);
    for (const cli_command *each = cli_commands; each->name; each++)
        if (!each->same_as)
            put_row(each->name, each->argument, each->summary);
    put_row("generate", "WHAT", "print man, or completions: bash, zsh or powershell");
    printf("\nCommon options:\n%s\n`" CLI_PROGRAM " help COMMAND` gives its examples and all its options.\n",
           overview_options);
}

static void put_options(const cli_option_group *group, const char *command)
{
    const rts_option_info *option;
    bool has_title = false;
    EACH_OPTION (option) {
        char names[CLI_NAME_SIZE];
        if (!cli_group_has(group, option) || !cli_among(command, option->commands))
            continue;
        if (!has_title)
            printf("\n%s:\n", group->title);
        has_title = true;
        put_row(cli_option_names(option, names), option->argument, option->help);
    }
}

static void put_command(const cli_command *command)
{
    const char *gap = command->argument ? " " : "", *argument = command->argument ? command->argument : "";
    bool passes_arguments = cli_among(command->name, "select install download doctor");
    printf(command->is_installer ? "Usage: " CLI_PROGRAM " [OPTION...] %s%s%s%s\n\n"
                                 : "Usage: " CLI_PROGRAM " %s%s%s [OPTION...]%s\n\n",
           command->name, gap, argument, passes_arguments ? " [-- ARG...]" : "");
    put_wrapped(command->about, 0);
    if (passes_arguments)
        printf("Each ARG after -- goes to the installer.\n");
    printf("\nExamples:\n");
    cli_example each;
    for (const char *rest = command->examples; cli_next_example(&rest, &each);)
        printf("  " CLI_PROGRAM " %.*s\n      %.*s\n", each.words_length, each.words, each.purpose_length,
               each.purpose);
    for (const cli_option_group *group = cli_option_groups; group->title; group++)
        put_options(group, cli_options_of(command));
    putchar('\n');
    put_wrapped(CLI_VARIABLES, 0);
    putchar('\n');
    put_wrapped("Exit codes: " CLI_EXITS, 0);
}

void cli_help(const cli_command *command)
{
    if (command)
        put_command(command->same_as ? cli_command_named(command->same_as) : command);
    else
        put_overview();
}

const char *cli_option_names(const rts_option_info *option, char names[CLI_NAME_SIZE])
{
    char letter = cli_letter_of(option);
    int n = letter ? snprintf(names, CLI_NAME_SIZE, "-%c, ", letter) : 0;
    (void)snprintf(names + n, (size_t)(CLI_NAME_SIZE - n), "--%s", option->name);
    return names;
}
