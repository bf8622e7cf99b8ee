/* The answer of `inspect`. */
#ifndef RTS_FORMATS_INSPECTION_H
#define RTS_FORMATS_INSPECTION_H

#include "core/model/result.h"

/* A table, in which libraries that are alike share a row. */
void rts_put_inspection(rts_buf *out, const rts_result *result);
/* The keys "torch" and "libraries". */
void rts_put_inspection_json(rts_json_writer *w, const rts_result *result);

#endif
