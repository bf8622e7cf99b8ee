/* Applications that are installed already, judged by their metadata alone. */
#ifndef RTS_INSTALLED_APPLICATION_H
#define RTS_INSTALLED_APPLICATION_H

#include "resolver/decide/needs.h"

/* Whether all that `lines` want of ordinary packages is installed, at any depth, within the constraints among them,
 * and from the URLs and folders that they name. `needs` receives what those packages require of hidden ones. */
bool rts_application_is_installed(rts_ctx *ctx, const rts_machine *machine, const rts_destination *destination,
                                  const rts_needs *lines, rts_needs *needs);
/* The installed package that came from this folder, unless a file has changed there since; otherwise NULL. Of an
 * editable project, only the files that hold its metadata count. */
const rts_installed_package *rts_unchanged_project(rts_ctx *ctx, const rts_machine *machine, const char *folder,
                                                   bool editable);

#endif
