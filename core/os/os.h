/* The operating system. Paths and text are UTF-8; an `int` result is 0 or an errno value.
 * process.h has child processes. os_posix.c and os_win32.c hold the calls themselves, files.c what is built on them. */
#ifndef RTS_OS_H
#define RTS_OS_H

#include "core/base/memory.h"

#include <errno.h>
#include <stdio.h>

#ifdef _WIN32
#define RTS_ON_WINDOWS true
#else
#define RTS_ON_WINDOWS false
#endif

/* NULL when unset. */
const char *rts_os_env(rts_ctx *ctx, const char *name);
/* NULL when unset or empty. */
const char *rts_env(rts_ctx *ctx, const char *name);
/* Every NAME=VALUE. */
rts_strings rts_os_environment(rts_ctx *ctx);
const char *rts_os_error(rts_ctx *ctx, int error);
uint64_t rts_os_milliseconds(void);
void rts_os_sleep(unsigned milliseconds);
unsigned long rts_os_process_id(void);
bool rts_os_process_is_alive(unsigned long id);
/* The system's proxy settings as it stores them; NULL where there are none. */
const char *rts_os_proxy(rts_ctx *ctx, const char **bypass);
/* The words that name this user and this host, which a report must not hold. */
rts_strings rts_os_identity(rts_ctx *ctx);

typedef struct {
    bool is_folder;
    uint64_t size;
    int64_t modified;    /* seconds since 1970 */
    int64_t modified_ns; /* the same in nanoseconds, as finely as the file system keeps it */
    bool is_regular;     /* no folder, pipe or device */
} rts_stat;

int rts_os_stat(rts_ctx *ctx, const char *path, rts_stat *stat);
/* The names in a folder, sorted. */
int rts_os_list(rts_ctx *ctx, const char *folder, rts_strings *names);
/* Appends them to two lists, in no order. A symbolic link counts as a file. */
int rts_os_list_apart(rts_ctx *ctx, const char *folder, rts_strings *files, rts_strings *folders);
/* Not inherited by children. NULL sets errno. */
FILE *rts_os_open(rts_ctx *ctx, const char *path, const char *mode);
bool rts_os_seek(FILE *file, uint64_t offset);
/* Takes an exclusive lock that ends with the file or the process. False if another holds one. */
bool rts_os_try_lock(FILE *file);
int rts_os_make_folder(rts_ctx *ctx, const char *path, bool private_to_user);
/* Leaves a file readable to its owner alone. */
int rts_os_make_private(rts_ctx *ctx, const char *path);
/* Replaces `to` in one step. */
int rts_os_rename(rts_ctx *ctx, const char *from, const char *to);
/* A file or an empty folder. */
int rts_os_remove(rts_ctx *ctx, const char *path);
/* Where a symbolic link leads; NULL if `path` is not one. */
const char *rts_os_read_link(rts_ctx *ctx, const char *path);
/* Makes `path` a symbolic link to the file `target`. */
int rts_os_make_link(rts_ctx *ctx, const char *target, const char *path);
/* Gives the file `from` the further name `to`, which must not exist. */
int rts_os_hard_link(rts_ctx *ctx, const char *from, const char *to);
/* Copies a file with its permissions and its time. `to` must not exist. */
int rts_os_copy(rts_ctx *ctx, const char *from, const char *to);
/* Lets a file be run. */
int rts_os_make_program(rts_ctx *ctx, const char *path);
/* Whether a running program holds the file so that it cannot be replaced. Only Windows has that. */
bool rts_os_is_held(rts_ctx *ctx, const char *path);
/* Links are kept: a venv's interpreter is one. */
const char *rts_os_absolute(rts_ctx *ctx, const char *path);
bool rts_os_can_read_and_write(rts_ctx *ctx, const char *path);
bool rts_os_is_program(rts_ctx *ctx, const char *path);

/* A bare name is looked for where the system keeps libraries, never in the working directory. */
void *rts_os_load_library(rts_ctx *ctx, const char *name);
typedef void (*rts_function)(void);
rts_function rts_os_symbol(void *library, const char *name);

/* An open file that is closed on unwinding. */
typedef struct {
    FILE *stream;
    rts_cleanup *cleanup;
} rts_file;
int rts_file_open(rts_ctx *ctx, const char *path, const char *mode, rts_file *file);
void rts_file_close(rts_ctx *ctx, rts_file *file);

/* The bytes are followed by a NUL. Past `limit`, EFBIG. */
int rts_read_file(rts_ctx *ctx, const char *path, size_t limit, rts_str *bytes);
int rts_read_stdin(rts_ctx *ctx, size_t limit, rts_str *bytes);
/* Reads and decodes a file of the user's ("-" is standard input). NULL after failing with exit 2. */
const char *rts_text_read(rts_ctx *ctx, const char *path, const char *what);
/* A small file's trimmed text, or NULL. */
const char *rts_read_small(rts_ctx *ctx, const char *path);
/* All or nothing, whenever the process dies. */
int rts_write_file(rts_ctx *ctx, const char *path, rts_str bytes);
int rts_make_folders(rts_ctx *ctx, const char *path, bool private_to_user);
/* Removes a folder with all that is in it. Links are removed, not followed. */
int rts_remove_tree(rts_ctx *ctx, const char *path);
/* Copies a file in one step, whenever the process dies. It replaces `to`. */
int rts_copy_file(rts_ctx *ctx, const char *from, const char *to);
/* A new folder that only this user can read, or NULL. Also removes those that killed runs have left. */
const char *rts_temp_folder(rts_ctx *ctx);
bool rts_exists(rts_ctx *ctx, const char *path);
bool rts_is_folder(rts_ctx *ctx, const char *path);
const char *rts_path(rts_ctx *ctx, const char *folder, const char *name);
const char *rts_path_parent(rts_ctx *ctx, const char *path);
const char *rts_path_name(rts_ctx *ctx, const char *path);
bool rts_path_is_absolute(const char *path);
/* Whether `path` is `folder` or lies below it, by their spelling alone. */
bool rts_path_is_within(const char *path, const char *folder);
/* The user's home folder, or NULL. */
const char *rts_home_folder(rts_ctx *ctx);
const char *rts_url_of_path(rts_ctx *ctx, const char *path);
const char *rts_url_to_path(rts_ctx *ctx, const char *url);

#endif
