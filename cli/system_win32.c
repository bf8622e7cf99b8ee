/* The entry point, the console and Ctrl-C on Windows. */
#include "cli.h"

#include <fcntl.h>
#include <io.h>
#include <stdlib.h>
#include <windows.h>

static volatile LONG interrupted, catching;

static HANDLE handle_of(FILE *stream)
{
    return GetStdHandle(stream == stdin ? STD_INPUT_HANDLE : stream == stdout ? STD_OUTPUT_HANDLE : STD_ERROR_HANDLE);
}

bool cli_is_terminal(FILE *stream)
{
    DWORD mode;
    return GetConsoleMode(handle_of(stream), &mode);
}

bool cli_takes_escapes(FILE *stream)
{
    DWORD mode;
    return GetConsoleMode(handle_of(stream), &mode) &&
           SetConsoleMode(handle_of(stream), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

int cli_columns(FILE *stream)
{
    CONSOLE_SCREEN_BUFFER_INFO screen;
    return GetConsoleScreenBufferInfo(handle_of(stream), &screen) && screen.dwSize.X > 0 ? screen.dwSize.X : 80;
}

/* A console takes wide text whatever its code page; a pipe or a file gets UTF-8. */
void cli_write(FILE *stream, const char *text, size_t size)
{
    wchar_t *wide = size && cli_is_terminal(stream) ? malloc(size * sizeof *wide) : NULL;
    DWORD written;
    if (wide) {
        (void)fflush(stream);
        WriteConsoleW(handle_of(stream), wide, (DWORD)MultiByteToWideChar(CP_UTF8, 0, text, (int)size, wide, (int)size),
                      &written, NULL);
    } else {
        (void)fwrite(text, 1, size, stream);
        (void)fflush(stream);
    }
    free(wide);
}

static BOOL WINAPI on_control(DWORD event)
{
    if (!catching)
        return FALSE;
    bool is_first = !InterlockedExchange(&interrupted, 1);
    /* When the console closes, Windows ends us as soon as this returns, or after five seconds. */
    if (event > CTRL_BREAK_EVENT)
        Sleep(INFINITE);
    return is_first;
}

uint64_t cli_milliseconds(void) { return GetTickCount64(); }

bool cli_interrupted(void) { return interrupted; }

void cli_catch_interrupts(bool on) { InterlockedExchange(&catching, on); }

static char *narrow(const wchar_t *wide)
{
    int size = WideCharToMultiByte(CP_UTF8, 0, wide, -1, NULL, 0, NULL, NULL);
    char *text = malloc((size_t)size + 1);
    if (!text)
        exit(RTS_NO_MEMORY);
    WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, size, NULL, NULL);
    return text;
}

const char *cli_own_path(void)
{
    static wchar_t path[32768];
    return GetModuleFileNameW(NULL, path, sizeof path / sizeof *path) ? narrow(path) : NULL;
}

void cli_exit_at_once(void)
{
    TerminateProcess(GetCurrentProcess(), 0);
    _exit(0);
}

int wmain(int count, wchar_t **wide);

int wmain(int count, wchar_t **wide)
{
    static char **arguments;
    if (!(arguments = calloc((size_t)count + 1, sizeof *arguments)))
        return RTS_NO_MEMORY;
    for (int i = 0; i < count; i++)
        arguments[i] = narrow(wide[i]);
    /* No DLL from the working directory, and no dialog when a driver's DLL crashes the probe. */
    SetDefaultDllDirectories(LOAD_LIBRARY_SEARCH_SYSTEM32);
    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
    SetConsoleCtrlHandler(on_control, TRUE);
    (void)_setmode(_fileno(stdout), _O_BINARY);
    return cli_main(count, arguments);
}
