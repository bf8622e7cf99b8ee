/* The command line's own parts. It uses the library through the public header alone. */
#ifndef CLI_H
#define CLI_H

#include "rocm_torch_select.h"

#include <stdbool.h>
#include <stdio.h>

typedef struct {
    const char *name;
    const char *argument; /* NULL if it takes none */
    const char *help;
    bool is_installer; /* every word after its name is another program's, and our options are those of install */
} cli_command;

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

/* Ends with a row of NULLs. */
extern const cli_command cli_commands[];
extern const char cli_examples[];

int cli_main(int count, char **arguments);
/* Sets the options in the request's context, and fills in the rest of the request. */
void cli_read_arguments(cli_request *request, int count, char **words);
/* NULL if there is none. */
const cli_command *cli_command_named(const char *name);
/* The letter of an option's short form, or 0. */
char cli_letter_of(const rts_option_info *option);
enum { CLI_NAME_SIZE = 64 };
/* Writes a program's file name into `name`, in lower case and without ".exe", and returns that. */
const char *cli_program_name(const char *path, char name[CLI_NAME_SIZE]);
/* The name under which rts_option() lists the command's options. */
const char *cli_options_of(const cli_command *command);
/* Whether `word` is one of the space-separated `words`. */
bool cli_among(const char *word, const char *words);
/* For one command, or for all with NULL. */
void cli_help(const cli_command *command);
/* "man", "bash", "zsh" or "powershell". False for anything else. */
bool cli_generate(const char *what);

/* terminal.c */
void cli_attach(rts_ctx *ctx, bool quiet);
/* Colours the labels of findings, if the stream is a terminal that wants it. */
void cli_show(FILE *stream, const char *text);
/* Shows findings on stderr; if `quiet`, without the notes. */
void cli_show_findings(const char *text, bool quiet);

/* system_posix.c and system_win32.c */
bool cli_is_terminal(FILE *stream);
/* Whether the terminal takes escape codes; on Windows this turns them on. */
bool cli_takes_escapes(FILE *stream);
void cli_write(FILE *stream, const char *text, size_t size);
bool cli_interrupted(void);
/* While this is on, Ctrl-C, a request to end and a closed terminal set the flag; otherwise they end the program. */
void cli_catch_interrupts(bool on);
uint64_t cli_milliseconds(void);
const char *cli_own_path(void);
/* Ends without running any library's exit handlers. */
_Noreturn void cli_exit_at_once(void);

#endif
