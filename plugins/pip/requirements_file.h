/* What a command's words and requirements files ask for. The installer reads them itself; we read them for their limits
 * on GPU packages, and to take PyTorch's indexes out. */
#ifndef RTS_REQUIREMENTS_FILE_H
#define RTS_REQUIREMENTS_FILE_H

#include "core/model/installed.h"
#include "plugins/arguments.h"
#include "resolver/decide/needs.h"

typedef struct {
    const rts_requirement *requirement; /* NULL for a folder or URL that does not show its project's name */
    const char *folder;                 /* of a local project, or NULL */
    const char *origin;                 /* for a message: "requirements.txt, line 3" */
    bool is_editable, is_constraint;
} rts_requirement_line;

/* A word or an option of the command, or a line or an option of a file. */
typedef struct {
    rts_strings words;                        /* as typed; in a file, one text */
    const rts_requirement *requirement;       /* that it states, or NULL */
    const struct rts_requirements_file *file; /* that it names, or NULL */
    const char *option;                       /* the one that names `file`: "-r" */
    bool is_pytorch_index;
} rts_entry;

typedef struct rts_requirements_file {
    const char *path;
    RTS_LIST(rts_entry) entries;
    bool is_lock;   /* a pylock.toml, whose entries are its packages */
    bool must_copy; /* the installer cannot read it: it was a pipe, or needed tidying */
} rts_requirements_file;

typedef struct {
    rts_requirements_file command;
    RTS_LIST(rts_requirement_line) lines;
    rts_arguments options;  /* those in the files, less PyTorch's indexes */
    rts_findings findings;  /* to report if the command turns out to need a set */
    const char *rocm_index; /* an index of ROCm builds that was typed on the command line, or NULL */
    bool has_unread;        /* there is a source of requirements that only the installer can read */
    bool has_remote;        /* one of those is a file at a URL */
    bool has_pytorch_index, has_files, has_lock;
    size_t size, files; /* of all that was read, for the limits */
} rts_application;

typedef struct {
    const char *folder;            /* that relative paths start from; NULL for the working one */
    const rts_interpreter *python; /* to read a pyproject.toml with, or NULL */
    bool for_uv;
    bool is_lenient; /* what we cannot read is left to the installer, and is no error */
} rts_reading;

/* Reads the arguments that follow `install`, and the constraints that the installer's variable names, into a zeroed
 * `application`. False after failing. */
bool rts_application_read(rts_ctx *ctx, const rts_reading *reading, const rts_arguments *arguments,
                          rts_application *application);
/* The lines that hold on that Python, with a name. */
rts_needs rts_application_demands(rts_ctx *ctx, const rts_application *application, const rts_python *python);
/* Whether the installer has anything to do once the hidden packages are taken out. */
bool rts_application_has_ordinary(rts_ctx *ctx, const rts_application *application, const rts_destination *destination);
/* For a message: "unsloth", or "the application's requirements". */
const char *rts_application_title(rts_ctx *ctx, const rts_application *application);
/* Whether this is one of PyTorch's own indexes, whose place the set takes. It takes NULL. */
bool rts_is_pytorch_index(rts_ctx *ctx, const char *url);
/* The place that an option such as --index-url or --find-links names; NULL for any other. */
static inline const char *rts_index_of_argument(const rts_argument *option)
{
    return rts_argument_is(option, "index-url extra-index-url find-links index default-index") ? option->value : NULL;
}

typedef struct {
    const char *folder;                 /* private, for the copies */
    bool drops_indexes;                 /* PyTorch's */
    const rts_destination *destination; /* a hidden package's URL becomes its bare name; or NULL */
} rts_adapting;

/* Appends the command's arguments to `words`. A file that must change is named by a copy. False after failing. */
bool rts_application_words(rts_ctx *ctx, const rts_application *application, const rts_adapting *adapting,
                           rts_strings *words);

/* pylock.c: adds the packages of a pylock.toml to `file`, one entry each. */
void rts_pylock_read(rts_ctx *ctx, const char *text, rts_requirements_file *file);

#endif
