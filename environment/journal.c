/* Reads and writes a transaction's lists. Each line of the journal is "KIND NUMBER TEXT", and a path in the environment
 * is relative to it, so that a moved environment can still be restored. */
#include "environment/journal.h"

enum { MAX_LIST = 1 << 30 };

static const char *base_of(const rts_journal *journal)
{
    return rts_path_parent(journal->ctx, rts_path_parent(journal->ctx, journal->folder));
}

static const char *relative(const char *base, const char *path)
{
    return rts_path_is_within(path, base) && strlen(path) > strlen(base) + 1 ? path + strlen(base) + 1 : path;
}

static const char *absolute(rts_ctx *ctx, const char *base, rts_str path)
{
    return rts_path_is_absolute(path.at) ? rts_dup(ctx, path)
                                         : rts_fmt(ctx, "%s%s%.*s", base, RTS_ON_WINDOWS ? "\\" : "/", RTS_SHOW(path));
}

static void put_names(rts_buf *out, const char *kind, const rts_strings *names, const char *base)
{
    for (size_t i = 0; i < names->n; i++)
        rts_putf(out, "%s 0 %s\n", kind, relative(base, names->at[i]));
}

static void put_files(rts_buf *out, const char *kind, const rts_saved_files *files, const char *base)
{
    for (size_t i = 0; i < files->n; i++)
        rts_putf(out, "%s %llu %s\n", kind, (unsigned long long)files->at[i].number, relative(base, files->at[i].path));
}

int rts_journal_write(const rts_journal *journal)
{
    rts_ctx *ctx = journal->ctx;
    rts_arena *scratch = rts_scratch_enter(ctx);
    const char *base = base_of(journal);
    rts_buf out = {.ctx = ctx};
    put_names(&out, "root", &journal->roots, base);
    for (size_t i = 0; i < journal->packages.n; i++) {
        rts_putf(&out, "package 0 %s\n", journal->packages.at[i].name);
        put_files(&out, "file", &journal->packages.at[i].files, base);
    }
    put_files(&out, "loose", &journal->loose, base);
    put_names(&out, "added", &journal->added, base);
    put_names(&out, "changed", &journal->changed, base);
    int error = rts_write_file(ctx, rts_path(ctx, journal->folder, "journal"), rts_buf_str(&out));
    rts_scratch_leave(ctx, scratch);
    rts_scratch_free(ctx, scratch);
    return error;
}

int rts_journal_read(rts_ctx *ctx, const char *folder, rts_journal *journal)
{
    rts_str rest;
    *journal = (rts_journal){.ctx = ctx, .folder = folder};
    const char *base = base_of(journal);
    int error = rts_read_file(ctx, rts_path(ctx, folder, "journal"), MAX_LIST, &rest);
    for (rts_str line; !error && rts_str_line(&rest, &line);) {
        rts_str kind = rts_str_cut(&line, ' ');
        uint64_t number;
        if (!rts_str_eat_number(&line, &number) || !rts_str_eat(&line, " ") || !line.n)
            return EILSEQ;
        rts_saved_file file = {absolute(ctx, base, line), (size_t)number};
        if (rts_str_is(kind, "file") && journal->packages.n)
            RTS_PUSH(ctx, journal->packages.at[journal->packages.n - 1].files, file);
        else if (rts_str_is(kind, "loose"))
            RTS_PUSH(ctx, journal->loose, file);
        else if (rts_str_is(kind, "root"))
            RTS_PUSH(ctx, journal->roots, file.path);
        else if (rts_str_is(kind, "package"))
            RTS_PUSH(ctx, journal->packages, (rts_saved_package){.name = rts_dup(ctx, line)});
        else if (rts_str_is(kind, "added"))
            RTS_PUSH(ctx, journal->added, rts_dup(ctx, line));
        else if (rts_str_is(kind, "changed"))
            RTS_PUSH(ctx, journal->changed, rts_dup(ctx, line));
    }
    return error;
}

/* A folder that cannot be listed is an error: its files would later pass for new ones. */
static int write_tree(rts_ctx *ctx, FILE *out, const char *base, const char *folder)
{
    rts_arena *scratch = rts_scratch_enter(ctx);
    rts_strings files = {0}, folders = {0};
    int error = rts_os_list_apart(ctx, folder, &files, &folders);
    if (!error)
        (void)fprintf(out, "%s\n", relative(base, folder));
    for (size_t i = 0; i < files.n; i++)
        (void)fprintf(out, "%s%s%s\n", relative(base, folder), RTS_ON_WINDOWS ? "\\" : "/", files.at[i]);
    for (size_t i = 0; !error && i < folders.n; i++)
        error = write_tree(ctx, out, base, rts_path(ctx, folder, folders.at[i]));
    rts_scratch_leave(ctx, scratch);
    rts_scratch_free(ctx, scratch);
    return error == ENOENT || error == EACCES ? 0 : error;
}

int rts_journal_write_before(const rts_journal *journal)
{
    rts_ctx *ctx = journal->ctx;
    rts_file file;
    int error = rts_file_open(ctx, rts_path(ctx, journal->folder, "before"), "wb", &file);
    for (size_t i = 0; !error && i < journal->roots.n; i++)
        error = write_tree(ctx, file.stream, base_of(journal), journal->roots.at[i]);
    if (!error && (fflush(file.stream) || ferror(file.stream)))
        error = ENOSPC;
    rts_file_close(ctx, &file);
    return error;
}

int rts_journal_read_before(const rts_journal *journal, rts_map *paths)
{
    rts_ctx *ctx = journal->ctx;
    const char *base = base_of(journal);
    rts_str rest;
    int error = rts_read_file(ctx, rts_path(ctx, journal->folder, "before"), MAX_LIST, &rest);
    for (rts_str line; !error && rts_str_line(&rest, &line);)
        rts_map_put(ctx, paths, rts_s(absolute(ctx, base, line)), paths);
    return error;
}

const char *rts_saved_path(const rts_journal *journal, const rts_saved_file *file)
{
    return rts_fmt(journal->ctx, RTS_ON_WINDOWS ? "%s\\files\\%llu" : "%s/files/%llu", journal->folder,
                   (unsigned long long)file->number);
}

bool rts_journal_has_package(const rts_journal *journal, const char *name)
{
    for (size_t i = 0; i < journal->packages.n; i++)
        if (rts_eq(journal->packages.at[i].name, name))
            return true;
    return false;
}
