/* System calls on Windows. */
#include "core/os/os.h"
#include "core/os/win32.h"

#include <fcntl.h>
#include <io.h>
#include <wchar.h>
#include <winhttp.h>

wchar_t *rts_widen(rts_ctx *ctx, rts_str s)
{
    wchar_t *wide = rts_alloc(ctx, (s.n + 1) * sizeof *wide);
    MultiByteToWideChar(CP_UTF8, 0, s.at, (int)s.n, wide, (int)s.n);
    return wide;
}

const char *rts_narrow(rts_ctx *ctx, const wchar_t *wide)
{
    size_t room = wcslen(wide) * 3 + 1;
    char *text = rts_alloc(ctx, room);
    WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, (int)room, NULL, NULL);
    return text;
}

int rts_win32_errno(void)
{
    switch (GetLastError()) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_NAME:
        return ENOENT;
    case ERROR_ACCESS_DENIED:
    case ERROR_SHARING_VIOLATION:
        return EACCES;
    case ERROR_ALREADY_EXISTS:
        return EEXIST;
    case ERROR_DISK_FULL:
        return ENOSPC;
    case ERROR_DIRECTORY:
        return ENOTDIR;
    case ERROR_BAD_EXE_FORMAT:
        return ENOEXEC;
    default:
        return EIO;
    }
}

static wchar_t *full_path(rts_ctx *ctx, const char *path)
{
    wchar_t *wide = rts_widen(ctx, rts_s(path));
    DWORD room = GetFullPathNameW(wide, 0, NULL, NULL);
    wchar_t *full = rts_alloc(ctx, ((size_t)room + 1) * sizeof *full);
    return room && GetFullPathNameW(wide, room, full, NULL) ? full : wide;
}

/* Files deep in torch pass MAX_PATH, which only the \\?\ form may. */
static wchar_t *wide_path(rts_ctx *ctx, const char *path)
{
    wchar_t *full = full_path(ctx, path);
    if (wcslen(full) < MAX_PATH - 12 || !wcsncmp(full, L"\\\\?\\", 4))
        return full;
    const char *text = rts_narrow(ctx, full);
    return rts_widen(ctx,
                     rts_s(*text == '\\' ? rts_fmt(ctx, "\\\\?\\UNC%s", text + 1) : rts_fmt(ctx, "\\\\?\\%s", text)));
}

const char *rts_os_env(rts_ctx *ctx, const char *name)
{
    wchar_t *wide = rts_widen(ctx, rts_s(name));
    DWORD room = GetEnvironmentVariableW(wide, NULL, 0);
    if (!room)
        return NULL;
    wchar_t *value = rts_alloc(ctx, ((size_t)room + 1) * sizeof *value);
    GetEnvironmentVariableW(wide, value, room);
    return rts_narrow(ctx, value);
}

static void free_environment(void *block) { FreeEnvironmentStringsW(block); }

rts_strings rts_os_environment(rts_ctx *ctx)
{
    rts_strings all = {0};
    wchar_t *block = GetEnvironmentStringsW();
    if (!block)
        rts_out_of_memory(ctx);
    rts_cleanup *cleanup = rts_defer(ctx, free_environment, block);
    for (const wchar_t *each = block; *each; each += wcslen(each) + 1)
        RTS_PUSH(ctx, all, rts_narrow(ctx, each));
    rts_release(ctx, cleanup);
    return all;
}

const char *rts_os_error(rts_ctx *ctx, int error) { return rts_dup(ctx, rts_s(strerror(error))); }

uint64_t rts_os_milliseconds(void) { return GetTickCount64(); }

void rts_os_sleep(unsigned milliseconds) { Sleep(milliseconds); }

unsigned long rts_os_process_id(void) { return GetCurrentProcessId(); }

bool rts_os_process_is_alive(unsigned long id)
{
    HANDLE process = OpenProcess(SYNCHRONIZE, FALSE, id);
    if (!process)
        return GetLastError() == ERROR_ACCESS_DENIED;
    bool alive = WaitForSingleObject(process, 0) == WAIT_TIMEOUT;
    CloseHandle(process);
    return alive;
}

static void free_proxy_settings(void *handle)
{
    WINHTTP_CURRENT_USER_IE_PROXY_CONFIG *settings = handle;
    GlobalFree(settings->lpszAutoConfigUrl);
    GlobalFree(settings->lpszProxy);
    GlobalFree(settings->lpszProxyBypass);
}

const char *rts_os_proxy(rts_ctx *ctx, const char **bypass)
{
    WINHTTP_CURRENT_USER_IE_PROXY_CONFIG *settings = RTS_NEW(ctx, WINHTTP_CURRENT_USER_IE_PROXY_CONFIG);
    *bypass = NULL;
    if (!WinHttpGetIEProxyConfigForCurrentUser(settings))
        return NULL;
    rts_cleanup *cleanup = rts_defer(ctx, free_proxy_settings, settings);
    const char *proxy = settings->lpszProxy ? rts_narrow(ctx, settings->lpszProxy) : NULL;
    *bypass = settings->lpszProxyBypass ? rts_narrow(ctx, settings->lpszProxyBypass) : NULL;
    rts_release(ctx, cleanup);
    return proxy;
}

rts_strings rts_os_identity(rts_ctx *ctx)
{
    static const char *const variables[] = {"USERNAME", "COMPUTERNAME", "USERDOMAIN"};
    rts_strings words = {0};
    for (size_t i = 0; i < RTS_COUNT(variables); i++)
        if (rts_env(ctx, variables[i]))
            RTS_PUSH(ctx, words, rts_env(ctx, variables[i]));
    return words;
}

int rts_os_stat(rts_ctx *ctx, const char *path, rts_stat *stat)
{
    WIN32_FILE_ATTRIBUTE_DATA raw;
    if (!GetFileAttributesExW(wide_path(ctx, path), GetFileExInfoStandard, &raw))
        return rts_win32_errno();
    uint64_t ticks = (uint64_t)raw.ftLastWriteTime.dwHighDateTime << 32 | raw.ftLastWriteTime.dwLowDateTime;
    stat->is_folder = raw.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY;
    stat->is_regular = !stat->is_folder;
    stat->size = (uint64_t)raw.nFileSizeHigh << 32 | raw.nFileSizeLow;
    stat->modified = (int64_t)(ticks / 10000000) - 11644473600;
    stat->modified_ns = (int64_t)((uint64_t)stat->modified * 1000000000 + ticks % 10000000 * 100);
    return 0;
}

static void close_search(void *search) { FindClose(search); }

int rts_os_list_apart(rts_ctx *ctx, const char *folder, rts_strings *files, rts_strings *folders)
{
    WIN32_FIND_DATAW entry;
    HANDLE search = FindFirstFileW(wide_path(ctx, rts_path(ctx, folder, "*")), &entry);
    if (search == INVALID_HANDLE_VALUE)
        return rts_win32_errno();
    rts_cleanup *cleanup = rts_defer(ctx, close_search, search);
    do {
        DWORD kind = entry.dwFileAttributes & (FILE_ATTRIBUTE_DIRECTORY | FILE_ATTRIBUTE_REPARSE_POINT);
        bool is_link = kind & FILE_ATTRIBUTE_REPARSE_POINT && IsReparseTagNameSurrogate(entry.dwReserved0);
        rts_strings *names = kind & FILE_ATTRIBUTE_DIRECTORY && !is_link ? folders : files;
        if (wcscmp(entry.cFileName, L".") != 0 && wcscmp(entry.cFileName, L"..") != 0)
            RTS_PUSH(ctx, *names, rts_narrow(ctx, entry.cFileName));
    } while (FindNextFileW(search, &entry));
    rts_release(ctx, cleanup);
    return 0;
}

FILE *rts_os_open(rts_ctx *ctx, const char *path, const char *mode)
{
    if (path)
        return _wfopen(wide_path(ctx, path), rts_widen(ctx, rts_s(rts_fmt(ctx, "%sN", mode))));
    return _setmode(_fileno(stdin), _O_BINARY) < 0 ? NULL : stdin;
}

bool rts_os_seek(FILE *file, uint64_t offset)
{
    return offset <= INT64_MAX && !_fseeki64(file, (int64_t)offset, SEEK_SET);
}

bool rts_os_try_lock(FILE *file)
{
    /* A lock here bars reading, so it is placed on a byte far past the end. */
    OVERLAPPED place = {.OffsetHigh = 0x7fffffff};
    HANDLE handle = (HANDLE)_get_osfhandle(_fileno(file)); /* NOLINT(performance-no-int-to-ptr) */
    return LockFileEx(handle, LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, &place) ||
           GetLastError() != ERROR_LOCK_VIOLATION;
}

int rts_os_make_folder(rts_ctx *ctx, const char *path, bool private_to_user)
{
    (void)private_to_user; /* folders in a profile inherit that */
    return CreateDirectoryW(wide_path(ctx, path), NULL) ? 0 : rts_win32_errno();
}

/* A file in a profile inherits that. */
int rts_os_make_private(rts_ctx *ctx, const char *path) { return rts_exists(ctx, path) ? 0 : ENOENT; }

int rts_os_rename(rts_ctx *ctx, const char *from, const char *to)
{
    const wchar_t *source = wide_path(ctx, from), *target = wide_path(ctx, to);
    /* A virus scanner, or another run that reads the file, holds it for a moment. */
    for (unsigned wait = 10; !MoveFileExW(source, target, MOVEFILE_REPLACE_EXISTING); wait *= 3) {
        int error = rts_win32_errno();
        if (error != EACCES || wait > 1000)
            return error;
        Sleep(wait);
    }
    return 0;
}

int rts_os_remove(rts_ctx *ctx, const char *path)
{
    const wchar_t *wide = wide_path(ctx, path);
    return RemoveDirectoryW(wide) || DeleteFileW(wide) ? 0 : rts_win32_errno();
}

int rts_os_hard_link(rts_ctx *ctx, const char *from, const char *to)
{
    return CreateHardLinkW(wide_path(ctx, to), wide_path(ctx, from), NULL) ? 0 : rts_win32_errno();
}

int rts_os_copy(rts_ctx *ctx, const char *from, const char *to)
{
    return CopyFileW(wide_path(ctx, from), wide_path(ctx, to), TRUE) ? 0 : rts_win32_errno();
}

/* Here the ending of its name makes a file a program. */
int rts_os_make_program(rts_ctx *ctx, const char *path) { return rts_exists(ctx, path) ? 0 : ENOENT; }

/* A loaded DLL can be renamed, and not written. An open file may refuse either. */
bool rts_os_is_held(rts_ctx *ctx, const char *path)
{
    HANDLE file = CreateFileW(wide_path(ctx, path), GENERIC_WRITE | DELETE,
                              FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL, OPEN_EXISTING, 0, NULL);
    if (file == INVALID_HANDLE_VALUE)
        return GetLastError() == ERROR_SHARING_VIOLATION;
    CloseHandle(file);
    return false;
}

const char *rts_os_read_link(rts_ctx *ctx, const char *path)
{
    enum { ROOM = 32768 };
    const wchar_t *wide = wide_path(ctx, path);
    WIN32_FIND_DATAW entry;
    HANDLE search = FindFirstFileW(wide, &entry);
    if (search == INVALID_HANDLE_VALUE)
        return NULL;
    FindClose(search);
    /* OneDrive's files are reparse points too, but they do not stand for another name. */
    if (!(entry.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) || !IsReparseTagNameSurrogate(entry.dwReserved0))
        return NULL;
    wchar_t *target = rts_alloc(ctx, ROOM * sizeof *target);
    HANDLE file = CreateFileW(wide, 0, 0, NULL, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, NULL);
    if (file != INVALID_HANDLE_VALUE) {
        GetFinalPathNameByHandleW(file, target, ROOM - 1, 0);
        CloseHandle(file);
    }
    return rts_narrow(ctx, target);
}

int rts_os_make_link(rts_ctx *ctx, const char *target, const char *path)
{
    return CreateSymbolicLinkW(wide_path(ctx, path), rts_widen(ctx, rts_s(target)),
                               SYMBOLIC_LINK_FLAG_ALLOW_UNPRIVILEGED_CREATE)
               ? 0
               : rts_win32_errno();
}

const char *rts_os_absolute(rts_ctx *ctx, const char *path) { return rts_narrow(ctx, full_path(ctx, path)); }

bool rts_os_can_read_and_write(rts_ctx *ctx, const char *path) { return !_waccess(wide_path(ctx, path), 6); }

bool rts_os_is_program(rts_ctx *ctx, const char *path)
{
    return (rts_glob("*.exe", path) || rts_glob("*.bat", path) || rts_glob("*.cmd", path)) && rts_exists(ctx, path) &&
           !rts_is_folder(ctx, path);
}

void *rts_os_load_library(rts_ctx *ctx, const char *name)
{
    DWORD places = LOAD_LIBRARY_SEARCH_SYSTEM32 | (rts_path_is_absolute(name) ? LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR : 0);
    return LoadLibraryExW(rts_path_is_absolute(name) ? full_path(ctx, name) : rts_widen(ctx, rts_s(name)), NULL,
                          places);
}

rts_function rts_os_symbol(void *library, const char *name) { return (rts_function)GetProcAddress(library, name); }
