/* A page starts no process. Emscripten's fork() says so by failing, but it has no prctl() to link with. */
#include <errno.h>
#include <sys/prctl.h>

int prctl(int option, ...)
{
    (void)option;
    errno = ENOSYS;
    return -1;
}
