/* The command line's own parts. It uses the library through the public header alone. */
#ifndef CLI_H
#define CLI_H

#include "rocm_torch_select.h"

#include <stdbool.h>
#include <stdio.h>

#define CLI_PROGRAM "rocm-torch-select"
#define CLI_SUMMARY "installs the PyTorch that runs on this AMD GPU"
#define CLI_EXITS                                                                                                      \
    "0 done; 1 doctor or inspect found an error; 2 bad usage or input; 3 no AMD GPU; 4 no set fits; 5 an index could " \
    "not be read; 6 the installer or a write failed; 7 out of memory; 130 cancelled."
#define CLI_VARIABLES                                                                                                  \
    "ROCM_TORCH_SELECT_MIRROR stands for --mirror, and likewise _INDEX_URL, _CHANNEL, _CERT, _CATALOG, _OFFLINE, "     \
    "_TIMEOUT, _GPU, _BACKEND, _SYSROOT and _VENV. Flags win."
/* The options that people use; those for embedders come last. */
#define EACH_OPTION(o) for (size_t o##_at = 0; ((o) = rts_option(o##_at)) && (o)->help; o##_at++)

enum { CLI_NAME_SIZE = 64 };

typedef struct {
    const char *name;
    const char *argument; /* NULL if it takes none */
    const char *summary, *about;
    const char *examples; /* two lines each: the words after the program's name, and what they are for */
    const char *same_as;  /* the command whose help covers this one too */
    bool is_installer;    /* every word after its name is another program's, and our options are those of install */
} cli_command;

typedef struct {
    const char *title;
    const char *options; /* space-separated; NULL for all that no other group has */
} cli_option_group;

typedef struct {
    const char *words, *purpose;
    int words_length, purpose_length;
} cli_example;

/* What the command line asks for. */
typedef struct {
    rts_ctx *ctx;
    const cli_command *command; /* NULL if none was named */
    const char **arguments;     /* the command's own, in an array that the caller provides */
    size_t argument_count;
    const char *format; /* NULL if --format was not given */
    char error[2048];   /* the first mistake: a message, and a hint on a second line */
    bool help, version, quiet;
} cli_request;

int cli_main(int count, char **arguments);

/* commands.c. Each table ends with a row of NULLs. */
extern const cli_command cli_commands[];
extern const cli_option_group cli_option_groups[];
/* NULL if there is none. */
const cli_command *cli_command_named(const char *name);
bool cli_group_has(const cli_option_group *group, const rts_option_info *option);
/* Takes the first of a command's examples. False at the end. */
bool cli_next_example(const char **examples, cli_example *example);

/* arguments.c */
/* Sets the options in the request's context, and fills in the rest of the request. */
void cli_read_arguments(cli_request *request, int count, char **words);
/* The letter of an option's short form, or 0. */
char cli_letter_of(const rts_option_info *option);
/* Writes a program's file name into `name`, in lower case and without ".exe", and returns that. */
const char *cli_program_name(const char *path, char name[CLI_NAME_SIZE]);
/* The name under which rts_option() lists the command's options. */
const char *cli_options_of(const cli_command *command);
/* Whether `word` is one of the space-separated `words`. */
bool cli_among(const char *word, const char *words);

/* help.c */
/* For one command, or for the program with NULL. */
void cli_help(const cli_command *command);
/* Writes "-r, --requirement" or "--gpu" into `names`, and returns that. */
const char *cli_option_names(const rts_option_info *option, char names[CLI_NAME_SIZE]);

/* generate.c: "man", "bash", "zsh" or "powershell". False for anything else. */
bool cli_generate(const char *what);

/* terminal.c */
void cli_attach(rts_ctx *ctx, bool quiet);
/* On a terminal, colours the labels and fits the findings to its width. */
void cli_show(FILE *stream, const char *text);
/* Shows findings on stderr; if `quiet`, without the notes. */
void cli_show_findings(const char *text, bool quiet);

/* progress.c: the library's progress callback, and a way to remove its line. */
void cli_show_progress(void *user, const char *what, uint64_t done, uint64_t total);
void cli_clear_progress(void);

/* system_posix.c and system_win32.c */
bool cli_is_terminal(FILE *stream);
/* Whether the terminal takes escape codes; on Windows this turns them on. */
bool cli_takes_escapes(FILE *stream);
/* The terminal's width; 80 if it does not tell. */
int cli_columns(FILE *stream);
void cli_write(FILE *stream, const char *text, size_t size);
bool cli_interrupted(void);
/* While this is on, Ctrl-C, a request to end and a closed terminal set the flag; otherwise they end the program. */
void cli_catch_interrupts(bool on);
uint64_t cli_milliseconds(void);
const char *cli_own_path(void);
/* Ends without running any library's exit handlers. */
_Noreturn void cli_exit_at_once(void);

#endif
