/* The options of pip and uv, as they stand on a command line or in a requirements file. */
#ifndef RTS_ARGUMENTS_H
#define RTS_ARGUMENTS_H

#include "core/base/memory.h"

typedef struct {
    const char *name;  /* the long name without dashes, as pip spells it; NULL for a word that is no option */
    const char *value; /* the option's value or that word; NULL for a flag */
    rts_strings typed; /* the words that say it again to the installer */
} rts_argument;

typedef RTS_LIST(rts_argument) rts_arguments;

/* Pairs each option with its value. An option that we do not know is taken for a flag. */
rts_arguments rts_arguments_parse(rts_ctx *ctx, const rts_strings *words, bool for_uv);
/* The same for a whole uv command, whose subcommand decides which options have values, and where they end. */
rts_arguments rts_uv_command_parse(rts_ctx *ctx, const rts_strings *words);
/* Whether it is an option with one of the space-separated `names`. */
bool rts_argument_is(const rts_argument *argument, const char *names);
/* The last option with one of those names, or NULL. */
const rts_argument *rts_arguments_find(const rts_arguments *arguments, const char *names);
/* Appends the words of `argument`. */
void rts_argument_put(rts_ctx *ctx, rts_strings *words, const rts_argument *argument);
/* Appends the words of all but the options with these names. */
void rts_arguments_put_except(rts_ctx *ctx, rts_strings *words, const rts_arguments *arguments, const char *names);
/* The options with these names, or if not `are_named`, all other options. */
rts_arguments rts_options_among(rts_ctx *ctx, const rts_arguments *arguments, const char *names, bool are_named);
/* Appends an option, a flag (NULL `value`) or a plain word (NULL `name`). */
void rts_arguments_add(rts_ctx *ctx, rts_arguments *arguments, const char *name, const char *value);
/* The number of arguments up to and with the words of `subcommand`, such as "pip install"; 0 for another command. */
size_t rts_subcommand_end(const rts_arguments *arguments, const char *subcommand);

#endif
