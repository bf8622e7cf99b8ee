/* Native libraries: the GPU code that each holds and what it needs, and the same summed up for a package. */
#ifndef RTS_LIBRARY_H
#define RTS_LIBRARY_H

#include "core/model/catalog.h"
#include "core/model/label.h"

typedef struct {
    const char *name;
    const char *file; /* the DLL that must have it; NULL in ELF, which does not say */
} rts_symbol;

#define RTS_OTHER_RUNTIME "needs-other-runtime"
#define RTS_OTHER_TORCH "needs-other-torch"

/* Why a library cannot be loaded. */
typedef struct {
    const char *code;   /* of the finding: one of those two */
    const char *file;   /* the library that has the need: this one, or one of its package that it loads */
    const char *reason; /* completes a sentence about `file`, as in "needs CUDA (libcudart.so.12)" */
} rts_obstacle;

typedef struct {
    const char *path; /* with forward slashes inside a wheel or a package */
    const char *file; /* the last part of `path` */
    const struct rts_place *place;

    /* What the reader found. */
    const char *unknown; /* why its GPU code is unknown, or NULL */
    bool is_foreign;     /* neither 64-bit ELF nor 64-bit PE, so not a library that a ROCm Python loads */
    bool is_parsed;      /* its headers were sound, so all but `gfx` is known */
    bool is_pe;
    bool has_amd_code, has_nvidia_code;
    rts_strings gfx;            /* as the compiler names them: gfx90a:xnack+, gfx11-generic, amdgcnspirv */
    rts_strings kpacks;         /* if its code was split off: where the runtime looks for it, relative to the library */
    rts_strings needs;          /* the file names of the libraries that it is linked to */
    RTS_LIST(rts_symbol) takes; /* from torch */
    rts_strings gives;          /* the symbols in torch's namespaces that it defines */

    /* Decided by rts_summarise_code(). */
    const rts_obstacle *obstacle; /* NULL if nothing is seen to keep it from loading */
    rts_strings missing_symbols;
} rts_library;

/* The libraries of one wheel, installed package or folder. */
typedef struct {
    const char *name;    /* normalised; for a folder or a lone file, its path */
    const char *version; /* NULL for those */
    RTS_LIST(rts_library *) libraries;
    bool is_torch;
    const char *version_file; /* the text of torch's version.py, or NULL */
} rts_native_package;

typedef RTS_LIST(rts_native_package *) rts_native_packages;

/* All that the findings on one package rest on. It holds for any AMD GPU, so a report can carry it. */
typedef struct {
    const char *name, *version;
    const rts_obstacle *obstacle;         /* NULL unless the package is unusable for it */
    const char *unread_file, *unread_why; /* the first library whose code is unknown, or NULL */
    const char *code_file;                /* the first library with AMD code that can be loaded, or NULL */
    rts_strings target_lists;             /* each distinct list of targets among those libraries, space-separated */
} rts_code_summary;

typedef RTS_LIST(const rts_code_summary *) rts_code_summaries;

/* The record of catalog/vendor_libraries.json for a library's file name, or NULL. */
const rts_json *rts_vendor_library(rts_ctx *ctx, const char *file);
/* Whether it is one of torch's own, such as libc10.so. */
bool rts_is_torch_library(rts_ctx *ctx, const char *file);
/* Whether a path ends like a native library's: .so, .so.1.2, .pyd or .dll. */
bool rts_is_library_name(rts_str path);
/* How many of the summary's lists of targets serve `gfx`. */
size_t rts_lists_serving(rts_ctx *ctx, const rts_code_summary *summary, const char *gfx);
/* The line of torch's version.py that assigns to `name`, as in `hip: Optional[str] = '7.15.26333'`; empty if there is
 * none. `value` receives what is between the quotes, and is empty for None. */
rts_str rts_version_file_line(const char *text, const char *name, rts_str *value);

#endif
