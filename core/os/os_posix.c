/* System calls on Linux. */
#include "core/os/os.h"

#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <pwd.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

const char *rts_os_env(rts_ctx *ctx, const char *name)
{
    const char *value = getenv(name);
    return value ? rts_dup(ctx, rts_s(value)) : NULL;
}

rts_strings rts_os_environment(rts_ctx *ctx)
{
    rts_strings all = {0};
    for (char **each = environ; each && *each; each++)
        RTS_PUSH(ctx, all, *each);
    return all;
}

const char *rts_os_error(rts_ctx *ctx, int error)
{
    errno = error;
    char text[128];
    /* %m is the one thread-safe spelling that glibc and musl share. */
    __extension__(void) snprintf(text, sizeof text, "%m");
    return rts_dup(ctx, rts_s(text));
}

uint64_t rts_os_milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

void rts_os_sleep(unsigned milliseconds)
{
    nanosleep(&(struct timespec){milliseconds / 1000, milliseconds % 1000 * 1000000L}, NULL);
}

unsigned long rts_os_process_id(void) { return (unsigned long)getpid(); }

bool rts_os_process_is_alive(unsigned long id) { return !kill((pid_t)id, 0) || errno != ESRCH; }

const char *rts_os_proxy(rts_ctx *ctx, const char **bypass)
{
    (void)ctx;
    return *bypass = NULL;
}

rts_strings rts_os_identity(rts_ctx *ctx)
{
    char host[256] = "", room[4096];
    struct passwd entry, *user = NULL;
    gethostname(host, sizeof host - 1);
    getpwuid_r(getuid(), &entry, room, sizeof room, &user);
    const char *words[] = {host, user ? user->pw_name : NULL, rts_env(ctx, "USER"), rts_env(ctx, "LOGNAME")};
    rts_strings names = {0};
    for (size_t i = 0; i < RTS_COUNT(words); i++)
        if (words[i])
            RTS_PUSH(ctx, names, rts_dup(ctx, rts_s(words[i])));
    return names;
}

int rts_os_stat(rts_ctx *ctx, const char *path, rts_stat *found)
{
    struct stat raw;
    (void)ctx;
    if (stat(path, &raw))
        return errno;
    *found = (rts_stat){S_ISDIR(raw.st_mode), (uint64_t)raw.st_size, raw.st_mtime,
                        (int64_t)((uint64_t)raw.st_mtime * 1000000000 + (uint64_t)raw.st_mtim.tv_nsec),
                        S_ISREG(raw.st_mode)};
    return 0;
}

static void close_folder(void *folder) { closedir(folder); }

static bool is_folder_entry(DIR *folder, const struct dirent *entry)
{
    struct stat raw;
    /* Some file systems do not give the type with the name. */
    return entry->d_type != DT_UNKNOWN
               ? entry->d_type == DT_DIR
               : !fstatat(dirfd(folder), entry->d_name, &raw, AT_SYMLINK_NOFOLLOW) && S_ISDIR(raw.st_mode);
}

int rts_os_list_apart(rts_ctx *ctx, const char *folder, rts_strings *files, rts_strings *folders)
{
    DIR *open = opendir(folder);
    if (!open && errno == ENOMEM)
        rts_out_of_memory(ctx);
    if (!open)
        return errno;
    rts_cleanup *cleanup = rts_defer(ctx, close_folder, open);
    for (const struct dirent *entry; (entry = readdir(open));) {
        rts_strings *list = is_folder_entry(open, entry) ? folders : files;
        if (!rts_eq(entry->d_name, ".") && !rts_eq(entry->d_name, ".."))
            RTS_PUSH(ctx, *list, rts_dup(ctx, rts_s(entry->d_name)));
    }
    rts_release(ctx, cleanup);
    return 0;
}

FILE *rts_os_open(rts_ctx *ctx, const char *path, const char *mode)
{
    char with_cloexec[8];
    (void)ctx;
    (void)snprintf(with_cloexec, sizeof with_cloexec, "%se", mode);
    return path ? fopen(path, with_cloexec) : stdin;
}

bool rts_os_seek(FILE *file, uint64_t offset) { return offset <= INT64_MAX && !fseeko(file, (off_t)offset, SEEK_SET); }

bool rts_os_try_lock(FILE *file) { return !flock(fileno(file), LOCK_EX | LOCK_NB) || errno != EWOULDBLOCK; }

int rts_os_make_folder(rts_ctx *ctx, const char *path, bool private_to_user)
{
    (void)ctx;
    return mkdir(path, private_to_user ? 0700 : 0777) ? errno : 0;
}

int rts_os_make_private(rts_ctx *ctx, const char *path)
{
    (void)ctx;
    return chmod(path, 0600) ? errno : 0;
}

int rts_os_rename(rts_ctx *ctx, const char *from, const char *to)
{
    struct stat old;
    (void)ctx;
    /* A settings file may be private because it holds a password, and must stay its owner's after sudo. */
    if (!stat(to, &old) && S_ISREG(old.st_mode) && !chmod(from, old.st_mode & 0777))
        (void)!chown(from, old.st_uid, old.st_gid);
    return rename(from, to) ? errno : 0;
}

int rts_os_remove(rts_ctx *ctx, const char *path)
{
    (void)ctx;
    return remove(path) ? errno : 0;
}

const char *rts_os_read_link(rts_ctx *ctx, const char *path)
{
    char target[PATH_MAX];
    ssize_t n = readlink(path, target, sizeof target);
    return n > 0 ? rts_dup(ctx, (rts_str){target, (size_t)n}) : NULL;
}

int rts_os_hard_link(rts_ctx *ctx, const char *from, const char *to)
{
    (void)ctx;
    return link(from, to) ? errno : 0;
}

static int copy_bytes(int source, int target)
{
    char block[32768];
    for (ssize_t held = 0, done = 0;;) {
        bool reads = done == held;
        ssize_t n = reads ? read(source, block, sizeof block) : write(target, block + done, held - done);
        if (n < 0 && errno == EINTR)
            continue;
        if (n <= 0)
            return n ? errno : reads ? 0 : EIO;
        held = reads ? n : held;
        done = reads ? 0 : done + n;
    }
}

static int copy_contents(int source, const char *to)
{
    struct stat raw;
    int target = fstat(source, &raw) ? -1 : open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (target < 0)
        return errno;
    int error = copy_bytes(source, target);
    (void)!fchown(target, raw.st_uid, raw.st_gid);
    fchmod(target, raw.st_mode & 0777);
    futimens(target, (struct timespec[]){raw.st_atim, raw.st_mtim});
    return close(target) && !error ? errno : error;
}

int rts_os_copy(rts_ctx *ctx, const char *from, const char *to)
{
    const char *target = rts_os_read_link(ctx, from);
    if (target)
        return rts_os_make_link(ctx, target, to);
    int source = open(from, O_RDONLY | O_CLOEXEC), error = source < 0 ? errno : copy_contents(source, to);
    if (source >= 0)
        close(source);
    return error;
}

int rts_os_make_program(rts_ctx *ctx, const char *path)
{
    (void)ctx;
    return chmod(path, 0755) ? errno : 0;
}

bool rts_os_is_held(rts_ctx *ctx, const char *path)
{
    (void)ctx, (void)path;
    return false;
}

int rts_os_make_link(rts_ctx *ctx, const char *target, const char *path)
{
    (void)ctx;
    return symlink(target, path) ? errno : 0;
}

const char *rts_os_absolute(rts_ctx *ctx, const char *path)
{
    char here[PATH_MAX];
    while (rts_starts(path, "./"))
        path += 2;
    if (*path == '/' || !getcwd(here, sizeof here))
        return path;
    return rts_eq(path, ".") ? rts_dup(ctx, rts_s(here)) : rts_path(ctx, here, path);
}

bool rts_os_can_read_and_write(rts_ctx *ctx, const char *path)
{
    (void)ctx;
    return !access(path, R_OK | W_OK);
}

bool rts_os_is_program(rts_ctx *ctx, const char *path) { return !access(path, X_OK) && !rts_is_folder(ctx, path); }

void *rts_os_load_library(rts_ctx *ctx, const char *name)
{
    (void)ctx;
    return dlopen(name, RTLD_LAZY | RTLD_LOCAL);
}

rts_function rts_os_symbol(void *library, const char *name)
{
    void *address = dlsym(library, name);
    rts_function function;
    memcpy((void *)&function, (void *)&address, sizeof function);
    return function;
}
