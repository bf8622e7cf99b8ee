/* Makes a virtual environment. */
#ifndef RTS_VENV_H
#define RTS_VENV_H

#include "plugins/installer.h"

typedef struct {
    rts_python version;
    const char *program; /* NULL for one that uv would fetch */
} rts_base_python;

typedef RTS_LIST(rts_base_python) rts_base_pythons;

/* The Pythons to make one with: those on this machine, the newest first, and then those that uv can fetch. */
rts_base_pythons rts_find_base_pythons(rts_ctx *ctx, bool offline);
/* It gets pip, unless `installer` is "uv" or only uv can make it. False means failed, with a finding. */
bool rts_venv_make(rts_ctx *ctx, const char *folder, const rts_base_python *base, const char *installer);

#endif
