/* The correction that we make to an installed package's .dist-info. An `int` is 0 or an errno value. */
#ifndef RTS_DIST_INFO_H
#define RTS_DIST_INFO_H

#include "core/model/installed.h"

/* Records `origin`'s URL and digest as where the package came from, in place of the local copy that the installer
 * was given (PEP 610). `pip freeze` prints it, and we tell builds of one version apart by it. */
int rts_dist_info_set_origin(rts_ctx *ctx, const rts_installed_package *package, const rts_wheel *origin);

/* Writes a file there, and lists it in the RECORD. Returns 0 or an errno value. */
int rts_dist_info_write(rts_ctx *ctx, const rts_installed_package *package, const char *name, rts_str text);

#endif
