/* Quotes a paste without its secrets. */
#ifndef RTS_PASTE_SECRETS_H
#define RTS_PASTE_SECRETS_H

#include "core/base/memory.h"

/* rts_text_quote(), with "***" for each token and password. Whatever is kept of a paste passes through this. */
const char *rts_paste_quote(rts_ctx *ctx, rts_str text);

#endif
