/* A Python environment on disk: its interpreter, and a package that is installed in it. */
#ifndef RTS_INSTALLED_H
#define RTS_INSTALLED_H

#include "core/base/facts.h"
#include "core/model/wheel.h"

typedef struct {
    rts_wheel *wheel; /* its `url` is where it was installed from, if that is known */
    const char *evidence;
    const char *folder;    /* its .dist-info, when live */
    const char *lost;      /* the most needed of the files that its RECORD lists and the disk lacks */
    size_t lost_count;     /* of the kernel files and top modules; of all files after rts_detect_lost_files() */
    const char *duplicate; /* the version of a second .dist-info of this name in the same folder, or NULL */
    const char *built_for; /* its wheel's tag, if that is for another Python */
    rts_strength strength;
    bool label_unknown; /* its version comes from a sentence or a form, where people leave the +label off */
    bool links_cuda;    /* its files include CUDA's runtime */
    bool from_default_index;
} rts_installed_package;

/* A real interpreter on this machine. */
typedef struct {
    const char *executable, *prefix;
    rts_strings site;               /* its sys.path */
    const char *user_site;          /* where pip installs when the prefix is read-only; NULL if that is switched off */
    const char *unfinished_install; /* "torch==VERSION" of an install that was stopped halfway, or NULL */
    bool named;                     /* it is not the one on PATH, so a plain `pip` may be another one's */
    bool uv_index_set;              /* UV_DEFAULT_INDEX is set, and outranks uv's --index-url */
    bool is_guarded;                /* its guard sets the plan's variables when torch is imported */
    bool is_embedded;               /* a ._pth file fixes its sys.path, as in an application's portable build */
    bool is_virtual, is_conda, externally_managed, has_pip;
} rts_interpreter;

#endif
