/* What we ask of an installer. plugins/pip and plugins/uv each speak to their tool, and decide nothing.
 * False or NULL means failed, with a finding that says why. */
#ifndef RTS_INSTALLER_H
#define RTS_INSTALLER_H

#include "core/base/ctx.h"
#include "core/os/process.h"
#include "plugins/pip/requirements_file.h"
#include "resolver/decide/builds.h"

/* In an installer's children: the numbers of our processes that wait for them, between spaces. */
#define RTS_PARENTS_VARIABLE "ROCM_TORCH_SELECT_PARENTS"

typedef struct rts_installer rts_installer;
typedef struct rts_installer_kind rts_installer_kind;

/* An installer's command: one that the user typed, or the one that our `install` stands for. */
typedef struct {
    const rts_installer_kind *kind;
    rts_strings program;         /* as typed, such as `python -s`; empty for the target's own installer */
    bool is_module;              /* `program` is a Python, and the installer its module */
    rts_strings environment;     /* changes to the variables */
    rts_strings subcommand;      /* the words up to and with "install" */
    rts_arguments arguments;     /* all of them */
    rts_application application; /* from those after the subcommand */
    bool in_front;               /* the user typed it, so its input, output and exit status are theirs */
    bool keeps_stdout;           /* all the same, standard output is for our JSON alone */
    bool only_surveys;           /* nothing will be installed */
    bool ignores_installed;
    /* From our own options. */
    const char *cert;
    const char *find_links; /* with `offline`: a local folder that holds the ordinary packages, or NULL */
    bool offline, quiet, verbose;
    bool shows_output; /* the installer may write to our standard streams; otherwise it writes to the log */
} rts_install_request;

/* How the installer is to resolve, beside what the user's words say. */
typedef struct {
    const rts_destination *destination; /* which packages are hidden */
    const rts_plan *set;     /* for a trial: releases that reject its root or a companion are passed over; or NULL */
    rts_needs labelled;      /* for a trial: known needs, whose labels the set must not be rejected for */
    rts_strings constraints; /* on ordinary packages */
} rts_terms;

typedef struct {
    rts_wheel *wheel; /* its version may be NULL; its URL is known for a direct one, and from pip */
    rts_strings extras;
    bool is_named;     /* by the user */
    bool is_direct;    /* it comes from a URL or a folder that a requirement names */
    bool is_installed; /* and stays as it is */
    bool is_source;    /* it must be built */
} rts_chosen_release;

/* What the user's command would install, with the GPU packages hidden from it. */
typedef struct {
    int status;          /* the installer's exit status */
    bool is_impossible;  /* it failed because the requirements conflict, and not for an outage or a broken build */
    const char *message; /* its own words, for when it failed */
    RTS_LIST(rts_chosen_release) releases; /* the named ones first, and then the nearest dependencies */
    rts_map by_name;
    rts_needs needs;            /* of those releases and of the user's lines, on hidden packages */
    rts_source_packages builds; /* those that are to be built against the set */
    bool is_partial;            /* it lacks some of those, with what they require, until the set is in place */
} rts_survey;

void rts_survey_add(rts_ctx *ctx, rts_survey *survey, rts_chosen_release release);
/* NULL if it has none of that name. Valid until the next rts_survey_add(). */
rts_chosen_release *rts_survey_release(const rts_survey *survey, const char *name);

/* Whether the command would build anything. */
bool rts_survey_has_source(const rts_survey *survey);
/* The one of its `builds` with that name, or NULL. */
const rts_source_package *rts_survey_build(const rts_survey *survey, const char *name);

/* A run of our own, as a rule the one that installs the set's files. */
typedef struct {
    rts_facts lines; /* a package's name, and the requirement for it; none of these is hidden */
    const rts_destination *destination;
    rts_strings hidden; /* more names */
    rts_strings constraints;
    rts_strings environment;
    bool without_isolation;
    /* The other two are for one source package without its dependencies. Only uv needs to look; that never fails. */
    enum { RTS_TO_INSTALL, RTS_TO_BUILD_AGAIN, RTS_TO_LOOK } purpose;
} rts_set_run;

struct rts_installer_kind {
    const char *name;    /* "pip" or "uv" */
    const char *install; /* its subcommand */
    /* Asks it how it understands the request. Sets `settings`, and `target` if no Python is known yet. */
    bool (*ask)(rts_installer *installer);
    /* An installer that finds no solution has not failed here: see the survey's `status`. */
    rts_survey *(*survey)(rts_installer *installer, const rts_terms *terms);
    /* Runs the user's command, and sets `status`. With NULL `terms` it runs as typed. */
    bool (*run)(rts_installer *installer, const rts_terms *terms);
    bool (*install_set)(rts_installer *installer, const rts_set_run *run);
    /* The user's indexes in its own order, as options. Each URL has its login. */
    rts_arguments (*indexes)(rts_installer *installer);
    /* Sets each release's `base` to the index that it comes from. NULL if a survey gives every URL. */
    bool (*locate)(rts_installer *installer, const rts_terms *terms, const rts_survey *survey);
    /* Removes these packages' builds from its cache. NULL if the build hook keeps it from using them. */
    bool (*forget_builds)(rts_installer *installer, const rts_strings *names);
};

extern const rts_installer_kind rts_pip, rts_uv;

struct rts_installer {
    rts_ctx *ctx;
    const rts_install_request *request;
    const rts_interpreter *python; /* NULL before it is known, and when uv resolves for another machine */
    const char *target;            /* the Python or environment that it would install into; NULL if it finds none */
    /* Its settings, by the names of pip's options: dry-run, quiet, upgrade, target, no-cache-dir, proxy and so on. */
    rts_facts settings;
    int status;         /* of the user's command */
    const char *output; /* of that command, if it was not shown; otherwise empty */
    rts_strings pins;   /* the installed set, for a run from which nothing can be hidden */
    /* See plugins/sources/build_hook.h. */
    const char *build_hook; /* a folder for PYTHONPATH, or NULL */
    rts_source_packages sources;
    rts_wheels lent; /* the installed GPU packages, once builds may use them */
    /* Called while it runs. */
    void (*tick)(void *data);
    void *tick_data;

    /* Private to the plugins. */
    const char *folder;
    unsigned files;
    struct rts_pip_session *session;
    rts_strings hidden_names, looked_at;
};

/* NULL if it is not set. */
const char *rts_installer_setting(const rts_installer *installer, const char *name);
bool rts_installer_setting_is_on(const rts_installer *installer, const char *name);
/* A private folder that lasts until rts_installer_close(). */
const char *rts_installer_folder(rts_installer *installer);
/* Ends what it still runs. Its next survey sees the environment as it is then. */
void rts_installer_stop(rts_installer *installer);
/* Does that, and removes that folder. */
void rts_installer_close(rts_installer *installer);
/* Writes a requirements file there, and returns its URL. */
const char *rts_installer_write(rts_installer *installer, const char *name, const rts_strings *lines);

/* A user's `uv` or `pip` may be a wrapper that hands its words back to us. These are the programs that we have started
 * for these very words, or none if the command is new. */
rts_strings rts_programs_tried(rts_ctx *ctx, const rts_strings *words);
/* Lets such a wrapper's call be recognised. The child's arguments must be complete. */
void rts_note_program_tried(rts_ctx *ctx, rts_process *child);

/* For the plugins. */

/* A child with the request's variables, whose output is captured. */
rts_process rts_installer_process(const rts_installer *installer);
/* Gives a child the streams of the user's command. */
void rts_installer_show(const rts_installer *installer, rts_process *child);
/* Fails only if the child does not start, or on cancelling. */
bool rts_installer_start(const rts_installer *installer, rts_process *child);
bool rts_installer_finish(const rts_installer *installer, rts_process *child);
/* Fails with exit 6, and quotes the error in `output`. */
bool rts_installer_fail(const rts_installer *installer, const char *what, const char *output);
/* The words of the user's options with these names, less PyTorch's indexes. */
rts_strings rts_installer_options(const rts_installer *installer, const char *names);
/* The same for a set run. Where no command of the user's follows it, it also gets their other options, less those that
 * say what to install. */
rts_strings rts_set_run_options(const rts_installer *installer, const rts_set_run *run, const char *shared);
/* The text of a set run's requirements file, with the index options of the user's files. */
rts_strings rts_set_run_lines(const rts_installer *installer, const rts_set_run *run);

#endif
