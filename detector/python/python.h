/* Inspects a Python environment. */
#ifndef RTS_DETECTOR_PYTHON_H
#define RTS_DETECTOR_PYTHON_H

#include "core/base/ctx.h"
#include "core/model/machine.h"

/* The Python that `given` names: a version, a program or an environment's folder. With NULL: the active
 * environment; else the first Python on PATH if it is a venv or conda environment; else ./.venv, or the working
 * folder's one environment; else the one that our program was started from; else that Python on PATH. Finding none is
 * an error only if `required`. */
bool rts_detect_python(rts_ctx *ctx, rts_machine *machine, const char *given, bool required);
/* The interpreter of the environment in `folder`, or NULL. */
const char *rts_python_in_folder(rts_ctx *ctx, const char *folder);

#define RTS_STATE_FOLDER ".rocm-torch-select"
#define RTS_PENDING_FOLDER "pending" /* in that one, while a change is under way */
/* Where we may keep an environment's lock and saved files: in its prefix, and for a user who may not write there,
 * beside the user site. */
rts_strings rts_state_folders(rts_ctx *ctx, const rts_interpreter *python);

typedef RTS_LIST(rts_machine *) rts_pythons;

/* One Python of each version that PATH or the py launcher offers and that can run the wheels, the newest first. */
rts_pythons rts_detect_pythons(rts_ctx *ctx);
/* Reads sys.path again: it holds only folders that exist, and an install may have made one. */
void rts_detect_search_path(rts_ctx *ctx, rts_machine *machine);

/* The interpreter's packages, without importing any. May be called again after a change. */
void rts_detect_packages(rts_ctx *ctx, rts_machine *machine);
/* Reads the metadata of a package that rts_detect_packages() only listed. */
const rts_metadata *rts_package_metadata(rts_ctx *ctx, rts_installed_package *package);
/* The URL that it was installed from, as a requirement would write it but with no login; NULL if it came from an index.
 */
const char *rts_package_origin(rts_ctx *ctx, const rts_installed_package *package);
/* rts_detect_packages() looks only for kernel files and top modules. These look for every file: of the catalogued
 * packages, or of one package. */
void rts_detect_lost_files(rts_ctx *ctx, rts_machine *machine);
void rts_detect_lost_files_of(rts_ctx *ctx, const rts_machine *machine, rts_installed_package *package);

#endif
