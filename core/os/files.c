/* Whole files and paths, on top of the system calls. */
#include "core/base/ctx.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/os/os.h"

const char *rts_env(rts_ctx *ctx, const char *name)
{
    const char *value = rts_os_env(ctx, name);
    return value && *value ? value : NULL;
}

static void close_stream(void *stream) { (void)fclose(stream); }

static int last_error(void) { return errno ? errno : EIO; }

int rts_file_open(rts_ctx *ctx, const char *path, const char *mode, rts_file *file)
{
    *file = (rts_file){rts_os_open(ctx, path, mode), NULL};
    if (!file->stream) {
        if (errno == ENOMEM)
            rts_out_of_memory(ctx);
        return last_error();
    }
    file->cleanup = rts_defer(ctx, close_stream, file->stream);
    return 0;
}

void rts_file_close(rts_ctx *ctx, rts_file *file)
{
    if (file->cleanup)
        rts_release(ctx, file->cleanup);
    *file = (rts_file){0};
}

static int read_stream(rts_ctx *ctx, FILE *stream, size_t limit, rts_str *bytes)
{
    rts_buf out = {.ctx = ctx};
    char block[16384];
    errno = 0;
    for (size_t n; (n = fread(block, 1, sizeof block, stream));) {
        if (n > limit - out.n)
            return EFBIG;
        rts_put_str(&out, (rts_str){block, n});
    }
    *bytes = rts_buf_str(&out);
    return ferror(stream) ? last_error() : 0;
}

int rts_read_file(rts_ctx *ctx, const char *path, size_t limit, rts_str *bytes)
{
    rts_file file;
    int error = rts_file_open(ctx, path, "rb", &file);
    if (!error)
        error = read_stream(ctx, file.stream, limit, bytes);
    rts_file_close(ctx, &file);
    return error;
}

int rts_read_stdin(rts_ctx *ctx, size_t limit, rts_str *bytes)
{
    FILE *input = rts_os_open(ctx, NULL, "rb");
    return input ? read_stream(ctx, input, limit, bytes) : last_error();
}

const char *rts_read_small(rts_ctx *ctx, const char *path)
{
    rts_str bytes;
    return rts_read_file(ctx, path, 1 << 20, &bytes) ? NULL : rts_dup(ctx, rts_str_trim(rts_s(bytes.at)));
}

int rts_write_file(rts_ctx *ctx, const char *path, rts_str bytes)
{
    const char *draft = rts_fmt(ctx, "%s.%lx-%llx.tmp", path, rts_os_process_id(), (unsigned long long)(uintptr_t)ctx);
    FILE *stream = rts_os_open(ctx, draft, "wb");
    if (!stream)
        return last_error();
    int error = fwrite(bytes.at, 1, bytes.n, stream) == bytes.n ? 0 : last_error();
    if (fclose(stream) && !error)
        error = last_error();
    if (!error)
        error = rts_os_rename(ctx, draft, path);
    if (error)
        rts_os_remove(ctx, draft);
    return error;
}

int rts_make_folders(rts_ctx *ctx, const char *path, bool private_to_user)
{
    if (rts_is_folder(ctx, path))
        return 0;
    const char *parent = rts_path_parent(ctx, path);
    if (strlen(parent) < strlen(path))
        rts_make_folders(ctx, parent, false);
    int error = rts_os_make_folder(ctx, path, private_to_user);
    return error && rts_is_folder(ctx, path) ? 0 : error;
}

#define TEMP_PREFIX "rocm-torch-select-"

/* They may hold passwords. A folder that is shared between hosts or containers has other processes' numbers too, so
 * the name also tells the host. */
static void remove_abandoned_folders(rts_ctx *ctx, const char *base, const char *prefix)
{
    rts_strings files = {0}, folders = {0};
    rts_os_list_apart(ctx, base, &files, &folders);
    for (size_t i = 0; i < folders.n; i++) {
        rts_str rest = rts_s(folders.at[i]);
        uint64_t owner;
        if (rts_str_eat(&rest, prefix) && rts_str_eat_number(&rest, &owner) && rts_str_eat(&rest, "-") &&
            !rts_os_process_is_alive((unsigned long)owner))
            rts_remove_tree(ctx, rts_path(ctx, base, folders.at[i]));
    }
}

const char *rts_temp_folder(rts_ctx *ctx)
{
    const char *base = rts_env(ctx, RTS_ON_WINDOWS ? "TEMP" : "TMPDIR");
    rts_strings identity = rts_os_identity(ctx);
    const char *prefix =
        rts_fmt(ctx, TEMP_PREFIX "%08x-", (unsigned)rts_str_hash(rts_s(rts_join(ctx, &identity, " "))));
    base = base ? base : RTS_ON_WINDOWS ? "." : "/tmp";
    remove_abandoned_folders(ctx, base, prefix);
    for (unsigned i = 0; i < 100; i++) {
        const char *name =
            rts_fmt(ctx, "%s%lu-%llx-%u", prefix, rts_os_process_id(), (unsigned long long)rts_os_milliseconds(), i);
        const char *folder = rts_os_absolute(ctx, rts_path(ctx, base, name));
        if (!rts_os_make_folder(ctx, folder, true))
            return folder;
    }
    return NULL;
}

int rts_os_list(rts_ctx *ctx, const char *folder, rts_strings *names)
{
    *names = (rts_strings){0};
    int error = rts_os_list_apart(ctx, folder, names, names);
    rts_strings_sort(names);
    return error;
}

int rts_copy_file(rts_ctx *ctx, const char *from, const char *to)
{
    const char *draft = rts_fmt(ctx, "%s.%lx.tmp", to, rts_os_process_id());
    int error = rts_os_copy(ctx, from, draft);
    if (error || (error = rts_os_rename(ctx, draft, to)))
        rts_os_remove(ctx, draft);
    return error;
}

int rts_remove_tree(rts_ctx *ctx, const char *path)
{
    rts_strings names;
    int error = rts_os_remove(ctx, path);
    if (!error || rts_os_read_link(ctx, path) || rts_os_list(ctx, path, &names))
        return error;
    for (size_t i = 0; i < names.n; i++)
        rts_remove_tree(ctx, rts_path(ctx, path, names.at[i]));
    return rts_os_remove(ctx, path);
}

bool rts_exists(rts_ctx *ctx, const char *path)
{
    rts_stat stat;
    return !rts_os_stat(ctx, path, &stat);
}

bool rts_is_folder(rts_ctx *ctx, const char *path)
{
    rts_stat stat;
    return !rts_os_stat(ctx, path, &stat) && stat.is_folder;
}

static const char *separators(void) { return RTS_ON_WINDOWS ? "/\\" : "/"; }

const char *rts_path(rts_ctx *ctx, const char *folder, const char *name)
{
    bool closed = *folder && rts_is_one_of(folder[strlen(folder) - 1], separators());
    return rts_fmt(ctx, "%s%s%s", folder, closed ? "" : RTS_ON_WINDOWS ? "\\" : "/", name);
}

const char *rts_path_parent(rts_ctx *ctx, const char *path)
{
    rts_str s = rts_s(path);
    while (s.n > 1 && rts_is_one_of(s.at[s.n - 1], separators()))
        s.n--;
    s.n -= rts_str_last(s, separators()).n;
    return !s.n ? "." : rts_dup(ctx, rts_str_head(s, s.n > 1 ? s.n - 1 : 1));
}

const char *rts_path_name(rts_ctx *ctx, const char *path)
{
    return rts_dup(ctx, rts_str_last(rts_str_strip(rts_s(path), separators()), separators()));
}

bool rts_path_is_absolute(const char *path)
{
    return rts_is_one_of(*path, separators()) || (RTS_ON_WINDOWS && rts_is_alpha(*path) && path[1] == ':');
}

bool rts_path_is_within(const char *path, const char *folder)
{
    rts_str rest = rts_s(path);
    return *folder && (RTS_ON_WINDOWS ? rts_str_ieat(&rest, folder) : rts_str_eat(&rest, folder)) &&
           (!rest.n || rts_is_one_of(*rest.at, separators()) || rts_is_one_of(rest.at[-1], separators()));
}

const char *rts_home_folder(rts_ctx *ctx) { return rts_env(ctx, RTS_ON_WINDOWS ? "USERPROFILE" : "HOME"); }

const char *rts_text_read(rts_ctx *ctx, const char *path, const char *what)
{
    rts_str bytes = rts_s("");
    int error = rts_eq(path, "-") ? rts_read_stdin(ctx, RTS_MAX_INPUT, &bytes)
                                  : rts_read_file(ctx, path, RTS_MAX_INPUT, &bytes);
    if (!error)
        return rts_text_decode(ctx, bytes);
    if (error == EFBIG)
        rts_fail(ctx, RTS_EXIT_USAGE, "limit-exceeded", "pass only the part that matters",
                 "the %s %s is larger than the limit of %d MiB", what, path, RTS_MAX_INPUT >> 20);
    else
        rts_fail(ctx, RTS_EXIT_USAGE, "bad-input", "check the path and its permissions", "cannot read the %s %s: %s",
                 what, path, rts_os_error(ctx, error));
    return NULL;
}
