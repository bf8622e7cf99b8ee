/* The options of a context, as given. api/options.c has their names and checks. */
#ifndef RTS_OPTIONS_H
#define RTS_OPTIONS_H

#include "core/base/memory.h"

typedef struct {
    rts_strings gpus, machines, probes, manifests, requirement_files, editables, installer_arguments;
    const char *python, *platform, *sysroot;
    const char *channel, *layout, *index_url, *mirror, *torch, *rocm, *packages;
    const char *timeout, *cert, *catalog, *format, *installer, *helper;
    const char *backend, *venv;
    bool all_gpus, pre, libtorch, allow_override, offline, refresh, strict, explain;
    bool upgrade, dry_run, no_guard, run, fix, yes, show_installer;
    bool relax, with_requirements, quiet, verbose, replace_process;
} rts_options;

#endif
