/* For LD_PRELOAD: makes a file system misbehave, in a program and all of its children.
 *
 *   NO_HARD_LINKS   if set, no hard link can be made
 *   FAULT_FOLDER    each call that links, renames or removes something below it adds a byte to the file FAULT_COUNT
 *   FAULT_STEP      at the call with this number, FAULT happens: "fail", "kill" that process, or "kill-all" its group
 */

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define REAL(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

static bool fails(const char *path)
{
    const char *folder = getenv("FAULT_FOLDER"), *counter = getenv("FAULT_COUNT"), *step = getenv("FAULT_STEP"),
               *fault = getenv("FAULT");
    if (!folder || !counter || strncmp(path, folder, strlen(folder)) != 0)
        return false;
    int file = open(counter, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (file < 0)
        return false;
    off_t count = write(file, "x", 1) == 1 ? lseek(file, 0, SEEK_CUR) : 0;
    close(file);
    if (!step || !fault || count != strtol(step, NULL, 10))
        return false;
    if (strcmp(fault, "fail") != 0)
        kill(strcmp(fault, "kill") == 0 ? getpid() : 0, SIGKILL);
    errno = ENOSPC;
    return true;
}

static bool cannot_link(const char *to)
{
    if (!getenv("NO_HARD_LINKS"))
        return fails(to);
    errno = EPERM;
    return true;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
int link(const char *from, const char *to) { return cannot_link(to) ? -1 : REAL(link)(from, to); }

int linkat(int from_folder, const char *from, int to_folder, const char *to, int flags)
{
    return cannot_link(to) ? -1 : REAL(linkat)(from_folder, from, to_folder, to, flags);
}

int rename(const char *from, const char *to) { return fails(to) ? -1 : REAL(rename)(from, to); }

int unlink(const char *path) { return fails(path) ? -1 : REAL(unlink)(path); }
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
