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
    const rts_result *(*run)(rts_ctx *);
    const rts_result *(*run_with)(rts_ctx *, const char *);
} cli_command;

/* Ends with a row of NULLs. */
extern const cli_command cli_commands[];
extern const char cli_examples[];

int cli_main(int count, char **arguments);
/* Whether `word` is one of the space-separated `words`. */
bool cli_among(const char *word, const char *words);
/* For one command, or for all with NULL. */
void cli_help(const cli_command *command);
/* "man", "bash", "zsh" or "powershell". False for anything else. */
bool cli_generate(const char *what);

/* terminal.c */
void cli_attach(rts_ctx *ctx);
/* Colours the labels of findings, if the stream is a terminal that wants it. */
void cli_show(FILE *stream, const char *text);

/* What differs by system. */
bool cli_is_terminal(FILE *stream);
/* Whether the terminal takes escape codes; on Windows this turns them on. */
bool cli_takes_escapes(FILE *stream);
void cli_write(FILE *stream, const char *text, size_t size);
bool cli_interrupted(void);
/* While this is on, Ctrl-C sets the flag; otherwise it ends the program. */
void cli_catch_interrupts(bool on);
const char *cli_own_path(void);
/* Ends without running any library's exit handlers. */
_Noreturn void cli_exit_at_once(void);

#endif
