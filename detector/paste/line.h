/* One line of a paste, as the readers get it. unwrap.c fills the first group of fields, and blocks.c the rest. */
#ifndef RTS_PASTE_LINE_H
#define RTS_PASTE_LINE_H

#include "core/base/facts.h"

/* A longer line is shown in pieces, so a reader may scan a line again for each of its words. */
enum { RTS_LONGEST_LINE = 4096 };

/* The level that a logger printed in front of the line. */
typedef enum { RTS_NO_LEVEL, RTS_LEVEL_INFO, RTS_LEVEL_ERROR } rts_log_level;

typedef struct {
    rts_str text; /* never empty; followed by a NUL, and valid until the context closes */
    unsigned number, indent;
    bool after_blank;
    rts_log_level level;

    unsigned block;       /* the same for lines with no blank line or command between them */
    const char *command;  /* the last command above, or this line's own; empty if there is none */
    unsigned output_line; /* 1 for the first line after that command */
    bool is_command;      /* `text` is then the command, without its prompt */
    bool at_windows_prompt;
    bool at_full_prompt; /* one with a folder or a host, which would show an active environment too */
    rts_str environment; /* the "venv" of a prompt that begins with "(venv)" */
    bool is_frame;       /* a traceback's "File ..." line, or the source code below it */
    unsigned message;    /* for a program's error, warning or log entry, the line where it begins; else 0 */
    unsigned message_indent;
    rts_str error;      /* on the first line of an error, its name: "RuntimeError" */
    bool is_sentence;   /* it has ordinary words, where a tool or a form would have only names and numbers */
    rts_str key, value; /* of a field such as "GPU: RX 9070", or a heading and the line below it */
} rts_line;

/* The strength of a fact that stands in the line. */
static inline rts_strength rts_line_strength(const rts_line *line)
{
    return line->is_sentence ? RTS_MENTION : RTS_LOG_LINE;
}
/* The strength of an error or a path in it: a program may print whole sentences around those. */
static inline rts_strength rts_message_strength(const rts_line *line)
{
    return line->message || line->is_frame ? RTS_LOG_LINE : rts_line_strength(line);
}

/* Splits "Key: value" if the key is `key`, in any letter case and perhaps in quotes. */
bool rts_line_field(const rts_line *line, const char *key, rts_str *value);
/* Whether all of the line matches one of the globs. */
bool rts_line_matches(const rts_line *line, const char *const *globs, size_t count);
/* The next word, without its punctuation. Text outside ASCII only separates words. */
rts_str rts_paste_word(rts_str *s);
/* Splits "torch-2.9.1+rocm6.4" at its last dash. */
bool rts_split_dashed(rts_str word, rts_str *name, rts_str *version);

#endif
