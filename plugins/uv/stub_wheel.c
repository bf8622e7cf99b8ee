/* Writes a stub: a zip of stored files, laid out as in sections 4.3.7, 4.3.12 and 4.3.16 of PKWARE's APPNOTE. */
#include "plugins/uv/stub_wheel.h"
#include "core/base/ctx.h"
#include "core/os/os.h"

#include <zlib.h>

enum { ZIP_VERSION = 20, FIRST_DOS_DATE = 0x21 };

typedef struct {
    rts_buf files, directory;
    unsigned count;
} zip;

static void put_number(rts_buf *out, uint64_t value, int bytes)
{
    for (; bytes--; value >>= 8)
        rts_put_char(out, (char)(value & 0xff));
}

/* The fields that a file's own header and its entry in the directory share. */
static void put_description(rts_buf *out, const char *path, rts_str text)
{
    put_number(out, ZIP_VERSION, 2);
    put_number(out, 0, 6); /* flags, method and time */
    put_number(out, FIRST_DOS_DATE, 2);
    put_number(out, crc32(0, (const Bytef *)text.at, (uInt)text.n), 4);
    put_number(out, text.n, 4);
    put_number(out, text.n, 4);
    put_number(out, strlen(path), 2);
    put_number(out, 0, 2); /* the length of the extra field */
}

static void add_file(zip *archive, const char *path, rts_str text)
{
    rts_put(&archive->directory, "PK\1\2");
    put_number(&archive->directory, ZIP_VERSION, 2);
    put_description(&archive->directory, path, text);
    put_number(&archive->directory, 0, 10); /* the comment's length, the disk and the attributes */
    put_number(&archive->directory, archive->files.n, 4);
    rts_put(&archive->directory, path);

    rts_put(&archive->files, "PK\3\4");
    put_description(&archive->files, path, text);
    rts_put(&archive->files, path);
    rts_put_str(&archive->files, text);
    archive->count++;
}

static rts_str finish(zip *archive)
{
    rts_buf *out = &archive->files;
    size_t directory_offset = out->n;
    rts_put_str(out, rts_buf_str(&archive->directory));
    rts_put(out, "PK\5\6");
    put_number(out, 0, 4); /* the disks */
    put_number(out, archive->count, 2);
    put_number(out, archive->count, 2);
    put_number(out, archive->directory.n, 4);
    put_number(out, directory_offset, 4);
    put_number(out, 0, 2); /* the comment's length */
    return rts_buf_str(out);
}

const char *rts_stub_wheel_write(rts_ctx *ctx, const char *folder, const char *name, const char *version)
{
    zip archive = {{.ctx = ctx}, {.ctx = ctx}, 0};
    const char *stem = rts_fmt(ctx, "%s-%s", rts_replace(ctx, name, "-", "_"), version),
               *path = rts_path(ctx, folder, rts_fmt(ctx, "%s-py3-none-any.whl", stem));
    add_file(&archive, rts_fmt(ctx, "%s.dist-info/METADATA", stem),
             rts_s(rts_fmt(ctx, "Metadata-Version: 2.1\nName: %s\nVersion: %s\n", name, version)));
    add_file(&archive, rts_fmt(ctx, "%s.dist-info/WHEEL", stem),
             rts_s("Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"));
    add_file(&archive, rts_fmt(ctx, "%s.dist-info/RECORD", stem), rts_s(""));
    int error = rts_write_file(ctx, path, finish(&archive));
    if (error)
        rts_fail(ctx, RTS_EXIT_INSTALL, "write-failed", "free some space in the folder for temporary files",
                 "cannot write %s: %s", path, rts_os_error(ctx, error));
    return error ? NULL : path;
}
