/* One function per command. On failure it records a finding and returns. */
#ifndef RTS_COMMANDS_H
#define RTS_COMMANDS_H

#include "api/rocm_torch_select.h"
#include "core/model/result.h"
#include "detector/gpu/gpu.h"
#include "detector/hardware/hardware.h"
#include "detector/paste/paste.h"
#include "detector/python/python.h"
#include "detector/python/smoke_test.h"
#include "doctor/doctor.h"
#include "environment/environment.h"
#include "plugins/installer.h"
#include "resolver/decide/choice.h"
#include "resolver/download/download.h"
#include "resolver/rules/hide_igpu.h"
#include "resolver/select/select.h"

typedef struct {
    rts_ctx *ctx;
    rts_result *result;
    rts_strings arguments;    /* those that follow the command's name */
    const char *argument;     /* the first of them, or NULL; for explain, all of them as one text */
    rts_strings requirements; /* those of them that name an application */
    rts_str text;             /* what to diagnose, if `at` is not NULL */
    bool in_front;            /* the user gave a pip or uv command, which gets GPU packages only if it needs them */
    bool is_hooked;           /* they gave it to the plain installer, and the guard or `run` has brought it here */
    bool is_guarded;          /* the guard has, so the set may not move */
    bool is_unsure;           /* we could not tell what a uv command installs, so its result must be looked at */
    const char *python;       /* the target, where that is not simply the one of --python */
    const char *made_venv;    /* the folder of --venv, if this command made it */
    bool keeps_venv_folder;   /* it was there before, and empty */
    const rts_wheel *earlier_root; /* the build that a project has, which is kept if it fits; or NULL */
    rts_strings strays;            /* installed packages that an exact sync removes, unless the set needs them */
    rts_facts earlier_files;       /* a project's files that this command has changed, with their earlier texts */
    rts_machine *machine;
    rts_backend backend; /* the one that is being tried */
    bool has_gpus;       /* the machine's have been looked for */
    rts_net *net;
    rts_install_request *request;
    rts_installer installer;
    rts_environment environment;
} rts_job;

typedef struct {
    const char *name;
    rts_command result; /* the kind of result that it gives */
    enum {
        RTS_TAKES_NOTHING,
        RTS_TAKES_WORDS,
        RTS_TAKES_INSTALLER_ARGUMENTS,
        RTS_TAKES_TEXT,
        RTS_TAKES_REQUIREMENTS,
        RTS_TAKES_FOLDER_AND_REQUIREMENTS
    } takes;
    void (*run)(rts_job *);
} rts_command_entry;

/* NULL if there is no such command. */
const rts_command_entry *rts_command_named(const char *name);

void rts_run_select(rts_job *job);
void rts_run_detect(rts_job *job);
void rts_run_list(rts_job *job);
void rts_run_install(rts_job *job);
void rts_run_download(rts_job *job);
void rts_run_doctor(rts_job *job);
void rts_run_report(rts_job *job);
void rts_run_explain(rts_job *job);
void rts_run_pip(rts_job *job);
void rts_run_pip3(rts_job *job);
void rts_run_python(rts_job *job);
void rts_run_uv(rts_job *job);
void rts_run_uvx(rts_job *job);
void rts_run_shim(rts_job *job);
void rts_run_command(rts_job *job);
void rts_run_undo(rts_job *job);
void rts_run_clean(rts_job *job);

/* Fills ctx->options from what was set and from the environment. */
bool rts_options_complete(rts_ctx *ctx, bool foreign_machine);
/* Those of `options` whose names are listed, as text; and taking from such a text what has not been set. */
const char *rts_options_text(rts_ctx *ctx, const rts_options *options, const char *names);
void rts_options_inherit(rts_ctx *ctx, const char *text);
/* Reads and checks the --catalog folder, if there is one. Every command starts with this. */
bool rts_catalog_open(rts_ctx *ctx);
/* Opens job->net, unless that is done. NULL after failing. */
rts_net *rts_job_net(rts_job *job);
/* Probes the hardware as the options say. */
bool rts_probe_this_machine(rts_ctx *ctx, rts_machine *machine);
/* The machine of a report or a paste; "-" is standard input. NULL after failing. */
rts_machine *rts_read_machine(rts_ctx *ctx, const char *path);

typedef enum { RTS_PYTHON_UNUSED, RTS_PYTHON_OPTIONAL, RTS_PYTHON_VERSION, RTS_PYTHON_REAL } rts_python_need;

/* The machine that the options describe: this one, or those of --machine as one. Its GPUs are chosen. */
bool rts_job_machine(rts_job *job, rts_python_need need);
/* Its first step, for a command that installs: the GPUs alone, of which there must be one. */
bool rts_job_gpus(rts_job *job);
/* Its last step: gives job->machine the Python of --python, or the default one if one is needed. */
bool rts_job_python(rts_job *job, rts_python_need need);
/* Lays --gpu, --python and --platform over a machine that was read from a file. */
bool rts_job_adjust(rts_job *job, rts_machine *machine);
/* Makes job->request from our own arguments and options, unless there is one, and reads its application. */
bool rts_job_request(rts_job *job);
/* A request with what our options say, and nothing else yet. */
rts_install_request *rts_install_request_new(rts_ctx *ctx);
/* The question for the job's machine and backend, with the application's own lines, and the network open. What is
 * installed counts if `for_environment`. NULL after failing. */
rts_question *rts_job_question(rts_job *job, bool for_environment);
/* Selects, and reports what goes with the plan. */
rts_plan *rts_job_select(rts_job *job, const rts_query *query);
/* Reports what goes with a plan on this machine. */
void rts_job_report_plan(rts_job *job, rts_plan *plan);
/* For `doctor --fix`: takes back an install that was killed, if there is one and the user agrees. True if it did. */
bool rts_job_take_back(rts_job *job);
/* Ends the installer, unlocks the environment and closes the network. Every command ends with this. */
void rts_job_close(rts_job *job);

/* The findings and the status of something that was only tried. */
typedef struct {
    rts_findings findings;
    rts_exit status;
} rts_attempt;

/* Sets aside the command's own, and returns them. Give them to rts_attempt_end(), which returns those of the attempt.
 */
rts_attempt rts_attempt_begin(rts_ctx *ctx);
rts_attempt rts_attempt_end(rts_ctx *ctx, rts_attempt earlier);
/* Makes an attempt's findings and status the command's after all. */
void rts_attempt_adopt(rts_ctx *ctx, const rts_attempt *attempt);

#endif
