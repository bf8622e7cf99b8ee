/* Stands in for Windows's py launcher: `py -3 ...` runs the Python that STAND_IN_PYTHON names.
 * Without that variable it is the Microsoft Store's placeholder. */
#include <stdio.h>
#include <stdlib.h>
#include <wchar.h>
#include <windows.h>

int main(void)
{
    static wchar_t line[32768];
    const wchar_t *python = _wgetenv(L"STAND_IN_PYTHON"), *flag = wcsstr(GetCommandLineW(), L" -3 ");
    STARTUPINFOW start = {.cb = sizeof start};
    PROCESS_INFORMATION child;
    DWORD status = 1;
    if (!python || !flag) {
        (void)fputs("Python was not found; run without arguments to install from the Microsoft Store\n", stderr);
        return 9009;
    }
    (void)swprintf(line, sizeof line / sizeof *line, L"\"%ls\"%ls", python, flag + wcslen(L" -3"));
    if (CreateProcessW(NULL, line, NULL, NULL, TRUE, 0, NULL, NULL, &start, &child)) {
        WaitForSingleObject(child.hProcess, INFINITE);
        GetExitCodeProcess(child.hProcess, &status);
    }
    return (int)status;
}
