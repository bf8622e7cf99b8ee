/* What the third step of reading a paste produces. A reader says what a line shows and how far that can be trusted,
 * and leaves it to reconcile.c to weigh one line against another. */
#ifndef RTS_PASTE_OBSERVATION_H
#define RTS_PASTE_OBSERVATION_H

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/model/machine.h"
#include "core/model/package.h"
#include "detector/paste/line.h"
#include "detector/paste/secrets.h"

typedef enum {
    /* A machine has one of each of these. The comment gives the value. */
    RTS_SUBJECT_OS,            /* "linux" or "windows" */
    RTS_SUBJECT_WSL,           /* "yes" or "no" */
    RTS_SUBJECT_KERNEL,        /* its release */
    RTS_SUBJECT_PYTHON,        /* "3.12", "3.12.4" or "3.13.1t" */
    RTS_SUBJECT_HIP,           /* "yes" or "no": whether torch was built with HIP */
    RTS_SUBJECT_CUDA,          /* "yes" */
    RTS_SUBJECT_AVAILABLE,     /* "yes" or "no": whether torch finds a GPU */
    RTS_SUBJECT_COMPILED_FOR,  /* this and the next three: as the machine's fields of these names */
    RTS_SUBJECT_INDEX,         /* NULL for one that the catalog does not know */
    RTS_SUBJECT_INDEX_FAMILY,  /* NULL for an index that is not a family's */
    RTS_SUBJECT_LOADED_FAMILY, /* in the catalog's spelling */
    RTS_SUBJECT_CLOSED_TO,     /* the group that may open /dev/kfd, if the user is not in it */
    RTS_SUBJECT_EXECUTABLE,    /* the path of the Python that ran */
    RTS_SINGLE_SUBJECTS,

    RTS_SUBJECT_VARIABLE = RTS_SINGLE_SUBJECTS, /* name and value; NULL unsets it */
    RTS_SUBJECT_PACKAGE,                        /* name, version and `package` */
    RTS_SUBJECT_REMOVAL,                        /* the same for one that an installer removed */
    RTS_SUBJECT_LISTING,                        /* the end of a list of packages: `listing` */
    RTS_SUBJECT_INSTALL_COMMAND,                /* its text */
    RTS_SUBJECT_COMMAND,                        /* the text of any command */
    RTS_SUBJECT_DEFAULT_DOWNLOAD,               /* "name==version" of a wheel from the default index */
    RTS_SUBJECT_GPU,                            /* `gpu` */
    RTS_SUBJECT_GPU_LIST,                       /* named for a tool that lists every GPU */
    RTS_SUBJECT_OTHER_GPU,                      /* `gpu`, of another vendor than AMD */
    RTS_SUBJECT_SYMPTOM,                        /* name and value; NULL withdraws it */
    RTS_SUBJECT_ERROR,                          /* named for the exception */
} rts_subject;

/* Orders mentions of one subject. Those of the first rank that has any decide, and the others are ignored. */
typedef enum {
    RTS_RANK_STATED,
    RTS_RANK_INDIRECT, /* a target or a version without a product's or package's name; a launcher's guess */
    RTS_RANK_DOUBTFUL, /* in a question; a requirement such as torch==2.5.1; a card that we do not know */
    RTS_RANK_IMPLIED,  /* the graphics of a processor */
} rts_rank;

/* The changes after which an earlier error no longer counts. */
enum {
    RTS_CLEARED_BY_INSTALL = 1,
    RTS_CLEARED_BY_GPU_FOUND = 2,
    RTS_CLEARED_BY_OVERRIDE = 4,
    RTS_CLEARED_BY_KERNEL = 8
};

typedef struct {
    const rts_version *version;
    const char *url;
    bool just_installed, label_unknown, from_default_index;
} rts_seen_package;

typedef struct {
    rts_strings names; /* of the catalogued packages in it; if there are any, it replaces earlier listings */
    rts_strings shown; /* globs of the names that its filter lets through */
    bool complete;
} rts_seen_listing;

/* A paste often shows one card several times. */
typedef struct {
    const char *source, *address, *name, *driver;
    const char *reported;           /* the target as the runtime gave it, which an override changes */
    const char *named;              /* the target that its product name implies */
    unsigned vendor;                /* of another vendor's */
    int device_id, revision, index; /* -1 when unknown */
    rts_gpu_state state;
} rts_seen_gpu;

typedef struct {
    rts_subject subject;
    rts_strength strength;
    rts_rank rank;
    unsigned place;      /* the same for the lines of one message, and for what one sentence says */
    unsigned cleared_by; /* of a symptom or an error */
    bool is_context;     /* of a symptom that is no error in itself */
    const char *quote;   /* of a symptom, the words that matched; may be NULL */
    const char *name, *value, *evidence;
    const char *environment; /* NULL if nothing above names one */
    union {
        rts_seen_package *package;
        rts_seen_listing *listing;
        rts_seen_gpu *gpu;
    };
} rts_observation;

typedef RTS_LIST(rts_observation *) rts_observations;

/* What a reader is given: the line, and the list to which it adds. */
typedef struct {
    rts_ctx *ctx;
    const rts_line *line;
    const rts_line *previous; /* NULL after a command or a blank line */
    const char *evidence;     /* of this line, once it has been needed */
    const char *environment;
    rts_observations seen;
    size_t gpus; /* how many of those are GPUs */
} rts_observer;

/* "line 7: ...". */
const char *rts_observer_evidence(rts_observer *o);
/* An observation of the current line that is not yet in the list; and one that is. */
rts_observation *rts_observation_new(rts_observer *o, rts_subject subject, rts_strength strength, const char *name,
                                     const char *value);
rts_observation *rts_observe(rts_observer *o, rts_subject subject, rts_strength strength, const char *name,
                             const char *value);
/* For a subject without a name. */
rts_observation *rts_observe_value(rts_observer *o, rts_subject subject, rts_strength strength, const char *value);

/* The catalog's name for a package as people write it ("PyTorch"), or NULL if the catalog has none. */
const char *rts_catalogued_name(rts_ctx *ctx, rts_str name);
/* Whether they have the form of a package's name and of a version. */
bool rts_is_name_and_version(rts_ctx *ctx, rts_str name, rts_str version);
/* NULL if either is malformed, or no table of the catalog knows the package. */
rts_observation *rts_observe_package(rts_observer *o, rts_strength strength, rts_str name, rts_str version);
/* The same for the __version__ of a module or what a person copied, either of which may lack the wheel's label. */
rts_observation *rts_observe_loose_package(rts_observer *o, rts_strength strength, rts_str name, rts_str version);

/* Says that the text would show any installed package whose name matches `glob`, which may be NULL. */
void rts_observe_shown(rts_observer *o, const char *glob);

/* The reader may go on filling in the result's `gpu` as it reads further lines. */
rts_observation *rts_observe_gpu(rts_observer *o, rts_strength strength, const char *source);
/* `device_id` is -1 when it is unknown. */
void rts_observe_other_gpu(rts_observer *o, rts_strength strength, unsigned vendor, int device_id);
/* Sets the name, and the target if the name has just one. */
void rts_seen_gpu_name(rts_ctx *ctx, rts_seen_gpu *gpu, rts_str name);

#endif
