/* Child processes on Linux. */
#include "core/os/child.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

struct rts_child {
    pid_t id; /* 0 once it is reaped */
    int output;
    unsigned naps;
};

static char **null_terminated(rts_ctx *ctx, const rts_strings *list)
{
    char **items = rts_alloc(ctx, (list->n + 1) * sizeof *items);
    if (list->n)
        memcpy((void *)items, (const void *)list->at, list->n * sizeof *items);
    return items;
}

static bool redirect(const rts_process *process, int pipe_end)
{
    if (process->output_mode == RTS_INHERIT)
        return true;
    int null = open("/dev/null", O_RDWR | O_CLOEXEC);
    return dup2(null, 0) >= 0 && dup2(process->output_mode == RTS_TO_STDERR ? 2 : pipe_end, 1) >= 0 &&
           dup2(process->output_mode == RTS_CAPTURE_STDOUT ? null : 1, 2) >= 0;
}

/* Runs between fork and exec, where only system calls are safe. posix_spawn cannot tie a child's life to ours. */
static _Noreturn void enter_child(const rts_process *process, char **arguments, char **variables, pid_t parent,
                                  int output, int failure)
{
    bool is_tied = process->is_independent || (!prctl(PR_SET_PDEATHSIG, SIGKILL) && getppid() == parent);
    (void)signal(SIGPIPE, SIG_DFL);
    if (is_tied && redirect(process, output))
        execve(arguments[0], arguments, variables);
    int error = errno;
    (void)!write(failure, &error, sizeof error);
    _exit(127);
}

int rts_child_start(rts_ctx *ctx, const rts_process *process, const rts_strings *environment, rts_child **child)
{
    char **arguments = null_terminated(ctx, &process->arguments), **variables = null_terminated(ctx, environment);
    *child = RTS_NEW(ctx, rts_child);
    int output[2], failure[2], error = 0;
    if (!arguments[0])
        return EINVAL;
    if (pipe2(output, O_CLOEXEC))
        return errno;
    if (pipe2(failure, O_CLOEXEC)) {
        error = errno;
    } else {
        pid_t parent = getpid(), id = (*child)->id = fork();
        if (!id)
            enter_child(process, arguments, variables, parent, output[1], failure[1]);
        error = id < 0 ? errno : 0;
        close(failure[1]);
        while (read(failure[0], &error, sizeof error) < 0 && errno == EINTR)
            continue;
        close(failure[0]);
        if (error && id > 0)
            waitpid(id, NULL, 0);
    }
    close(output[1]);
    if (error)
        close(output[0]);
    (*child)->output = output[0];
    return error;
}

int rts_child_become(rts_ctx *ctx, const rts_process *process, const rts_strings *environment)
{
    char **arguments = null_terminated(ctx, &process->arguments);
    if (!arguments[0])
        return EINVAL;
    /* A shell script has the numbers below 10 for itself. */
    if (process->held && fcntl(fileno(process->held), F_DUPFD, 100) < 0)
        return errno;
    (void)signal(SIGPIPE, SIG_DFL);
    execve(arguments[0], arguments, null_terminated(ctx, environment));
    return errno;
}

size_t rts_child_read(rts_child *child, char *into, size_t room, unsigned milliseconds)
{
    if (child->output < 0) {
        /* The pipe closes just before the child can be reaped, so the first naps are short. */
        long microseconds = child->naps++ < 50 ? 100 : milliseconds * 1000L;
        if (milliseconds)
            nanosleep(&(struct timespec){.tv_nsec = microseconds * 1000}, NULL);
        return 0;
    }
    struct pollfd wanted = {.fd = child->output, .events = POLLIN};
    if (poll(&wanted, 1, (int)milliseconds) <= 0)
        return 0;
    ssize_t n = read(child->output, into, room);
    if (!n || (n < 0 && errno != EINTR)) {
        close(child->output);
        child->output = -1;
    }
    return n > 0 ? (size_t)n : 0;
}

bool rts_child_ended(rts_child *child, rts_process *process)
{
    int status = 0;
    pid_t ended = waitpid(child->id, &status, WNOHANG);
    if (!ended || (ended < 0 && errno == EINTR))
        return false;
    /* An embedder that ignores SIGCHLD leaves no status to read; that must not pass for success. */
    child->id = 0;
    process->crashed = ended > 0 && WIFSIGNALED(status);
    process->status = ended < 0 ? -1 : process->crashed ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    return true;
}

void rts_child_interrupt(rts_child *child)
{
    /* From a terminal it has had the signal already, and a second one would cut its rollback short. */
    siginfo_t ended = {0};
    for (int i = 0; i < 20 && !ended.si_pid; i++) {
        rts_os_sleep(50);
        waitid(P_PID, (id_t)child->id, &ended, WEXITED | WNOHANG | WNOWAIT);
    }
    if (!ended.si_pid)
        kill(child->id, SIGINT);
}

void rts_child_close(void *handle)
{
    rts_child *child = handle;
    if (child->output >= 0)
        close(child->output);
    if (!child->id)
        return;
    kill(child->id, SIGKILL);
    /* A process stuck in a GPU driver may never die; leave it rather than hang with it. */
    for (int i = 0; i < 200 && !waitpid(child->id, NULL, WNOHANG); i++)
        rts_os_sleep(5);
}
