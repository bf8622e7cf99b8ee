/* The lines of an INI file, as Python's configparser, and so pip, reads them. The bytes stay in whatever code
 * page they are. */
#ifndef RTS_INI_H
#define RTS_INI_H

#include "core/base/memory.h"

/* A section's header, or a key with all the lines of its value. */
typedef struct {
    const char *section;
    const char *key;   /* in pip's spelling: lower case, with "-" for "_". NULL for a header */
    const char *value; /* its lines, trimmed and joined by "\n" */
    rts_str indent;
    size_t start, end; /* offsets of its first line, and of the end of its last, before the line break */
} rts_ini_entry;

typedef RTS_LIST(rts_ini_entry) rts_ini;

rts_ini rts_ini_parse(rts_ctx *ctx, rts_str text);
/* With `key` NULL, the section's header. NULL if there is none. */
const rts_ini_entry *rts_ini_find(const rts_ini *ini, const char *section, const char *key);

#endif
