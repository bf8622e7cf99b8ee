/* Child processes on Windows. */
#include "core/os/child.h"
#include "core/os/os.h"
#include "core/os/win32.h"

struct rts_child {
    HANDLE process, job, output;
};

static void close_handle(HANDLE handle)
{
    if (handle && handle != INVALID_HANDLE_VALUE)
        CloseHandle(handle);
}

/* A copy of one of our standard handles that a child can inherit, or NULL if we have none. */
static HANDLE share(DWORD which)
{
    HANDLE self = GetCurrentProcess(), own = GetStdHandle(which), copy = NULL;
    return own != INVALID_HANDLE_VALUE && DuplicateHandle(self, own, self, &copy, 0, TRUE, DUPLICATE_SAME_ACCESS)
               ? copy
               : NULL;
}

/* The child's stdin, stdout and stderr. Where there is nothing to connect, it gets the null device. */
static bool open_streams(rts_child *child, const rts_process *process, HANDLE streams[3])
{
    SECURITY_ATTRIBUTES inherit = {.nLength = sizeof inherit, .bInheritHandle = TRUE};
    HANDLE self = GetCurrentProcess();
    if (process->output_mode == RTS_INHERIT) {
        streams[0] = share(STD_INPUT_HANDLE);
        streams[1] = share(STD_OUTPUT_HANDLE);
        streams[2] = share(STD_ERROR_HANDLE);
    } else if (process->output_mode == RTS_TO_STDERR) {
        streams[1] = share(STD_ERROR_HANDLE);
        streams[2] = share(STD_ERROR_HANDLE);
    } else if (!CreatePipe(&child->output, &streams[1], &inherit, 0) ||
               !SetHandleInformation(child->output, HANDLE_FLAG_INHERIT, 0) ||
               (process->output_mode != RTS_CAPTURE_STDOUT &&
                !DuplicateHandle(self, streams[1], self, &streams[2], 0, TRUE, DUPLICATE_SAME_ACCESS))) {
        return false;
    }
    for (int i = 0; i < 3; i++)
        if (!streams[i])
            streams[i] = CreateFileW(L"NUL", GENERIC_READ | GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE, &inherit,
                                     OPEN_EXISTING, 0, NULL);
    return true;
}

/* Only the child's own three handles are passed on, whatever other threads have open. */
static BOOL create(rts_child *child, const rts_process *process, wchar_t *const text[3], STARTUPINFOEXW *start,
                   SIZE_T list_size, HANDLE streams[3])
{
    PROCESS_INFORMATION made;
    bool shown = process->output_mode >= RTS_TO_STDERR;
    start->StartupInfo.cb = sizeof *start;
    start->StartupInfo.dwFlags = STARTF_USESTDHANDLES;
    start->StartupInfo.hStdInput = streams[0];
    start->StartupInfo.hStdOutput = streams[1];
    start->StartupInfo.hStdError = streams[2];
    if (!InitializeProcThreadAttributeList(start->lpAttributeList, 1, 0, &list_size))
        return FALSE;
    DWORD flags = CREATE_UNICODE_ENVIRONMENT | EXTENDED_STARTUPINFO_PRESENT | CREATE_SUSPENDED |
                  (shown || GetConsoleCP() ? 0 : CREATE_NO_WINDOW);
    BOOL started = UpdateProcThreadAttribute(start->lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                                             (void *)streams, 3 * sizeof *streams, NULL, NULL) &&
                   CreateProcessW(text[0], text[1], NULL, NULL, TRUE, flags, text[2], NULL, &start->StartupInfo, &made);
    DWORD error = GetLastError();
    DeleteProcThreadAttributeList(start->lpAttributeList);
    if (started) {
        /* A venv's python.exe only launches the real one; the job lets us end both. */
        child->process = made.hProcess;
        child->job = CreateJobObjectW(NULL, NULL);
        JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags =
                                                           JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE};
        if (child->job && !process->is_independent)
            SetInformationJobObject(child->job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
        if (child->job)
            AssignProcessToJobObject(child->job, made.hProcess);
        ResumeThread(made.hThread);
        CloseHandle(made.hThread);
    }
    SetLastError(error);
    return started;
}

/* A batch file is read by cmd, where only quotes make "&" text, and "%" needs an empty substring after it. */
static void put_batch_argument(rts_buf *line, const char *argument)
{
    bool needs_quotes = !*argument || strpbrk(argument, " \t\"&|<>^()%!,;");
    const char *text = rts_replace(line->ctx, rts_replace(line->ctx, argument, "\"", "\"\""), "%", "%%cd:~,%");
    rts_putf(line, needs_quotes ? "\"%s\"" : "%s", text);
}

int rts_child_start(rts_ctx *ctx, const rts_process *process, const rts_strings *environment, rts_child **child)
{
    rts_buf line = {.ctx = ctx}, block = {.ctx = ctx};
    const char *program = process->arguments.at[0];
    bool is_batch = rts_glob("*.bat", program) || rts_glob("*.cmd", program);
    if (is_batch) {
        program =
            rts_path(ctx, rts_env(ctx, "SystemRoot") ? rts_env(ctx, "SystemRoot") : "C:\\Windows", "System32\\cmd.exe");
        rts_put(&line, "cmd.exe /d /e:on /v:off /s /c \"");
    }
    for (size_t i = 0; i < process->arguments.n; i++) {
        rts_put(&line, i ? " " : "");
        (is_batch ? put_batch_argument : rts_put_windows_argument)(&line, process->arguments.at[i]);
    }
    rts_put(&line, is_batch ? "\"" : "");
    for (size_t i = 0; i < environment->n; i++)
        rts_put_str(&block, (rts_str){environment->at[i], strlen(environment->at[i]) + 1});
    wchar_t *const text[] = {rts_widen(ctx, rts_s(program)), rts_widen(ctx, rts_buf_str(&line)),
                             rts_widen(ctx, rts_buf_str(&block))};
    SIZE_T list_size = 0;
    InitializeProcThreadAttributeList(NULL, 1, 0, &list_size);
    STARTUPINFOEXW start = {.lpAttributeList = rts_alloc(ctx, list_size)};
    *child = RTS_NEW(ctx, rts_child);

    HANDLE streams[3] = {0};
    bool started = open_streams(*child, process, streams) && create(*child, process, text, &start, list_size, streams);
    int error = started ? 0 : rts_win32_errno();
    for (int i = 0; i < 3; i++)
        close_handle(streams[i]);
    if (error)
        close_handle((*child)->output);
    return error;
}

int rts_child_become(rts_ctx *ctx, const rts_process *process, const rts_strings *environment)
{
    (void)ctx, (void)process, (void)environment;
    return 0;
}

size_t rts_child_read(rts_child *child, char *into, size_t room, unsigned milliseconds)
{
    DWORD n = 0;
    if (child->output && PeekNamedPipe(child->output, NULL, 0, NULL, &n, NULL) && n)
        return ReadFile(child->output, into, n < room ? n : (DWORD)room, &n, NULL) ? n : 0;
    WaitForSingleObject(child->process, milliseconds < 10 ? milliseconds : 10);
    return 0;
}

bool rts_child_ended(rts_child *child, rts_process *process)
{
    DWORD status = 1;
    if (WaitForSingleObject(child->process, 0) == WAIT_TIMEOUT)
        return false;
    GetExitCodeProcess(child->process, &status);
    process->status = (int)status;
    process->crashed = status >= 0xC0000000U;
    return true;
}

/* The console has sent Ctrl-C to the child too; there is no way to send it to the child alone. */
void rts_child_interrupt(rts_child *child) { (void)child; }

void rts_child_close(void *handle)
{
    rts_child *child = handle;
    if (WaitForSingleObject(child->process, 0) == WAIT_TIMEOUT) {
        if (child->job)
            TerminateJobObject(child->job, 1);
        TerminateProcess(child->process, 1);
    }
    close_handle(child->process);
    close_handle(child->job);
    close_handle(child->output);
}
