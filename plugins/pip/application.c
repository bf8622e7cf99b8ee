/* Answers questions about an application's lines, and gives its words back to the installer. */
#include "core/base/ctx.h"
#include "core/os/os.h"
#include "plugins/pip/requirements_file.h"

rts_needs rts_application_demands(rts_ctx *ctx, const rts_application *application, const rts_python *python)
{
    rts_needs demands = {0};
    for (size_t i = 0; i < application->lines.n; i++) {
        const rts_requirement_line *line = &application->lines.at[i];
        if (line->requirement && rts_requirement_applies(ctx, line->requirement, python, NULL))
            RTS_PUSH(
                ctx, demands,
                (rts_demand){line->origin, NULL, line->requirement, line->is_constraint ? RTS_CONSTRAINT : RTS_WANTED});
    }
    return demands;
}

bool rts_application_has_ordinary(rts_ctx *ctx, const rts_application *application, const rts_destination *destination)
{
    for (size_t i = 0; i < application->lines.n; i++) {
        const rts_requirement_line *line = &application->lines.at[i];
        if (!line->is_constraint && (!line->requirement || !rts_is_hidden(ctx, destination, line->requirement->name)))
            return true;
    }
    return application->has_unread;
}

const char *rts_application_title(rts_ctx *ctx, const rts_application *application)
{
    enum { MOST_NAMED = 3 };
    rts_strings names = {0};
    bool has_names = !application->has_unread;
    for (size_t i = 0; has_names && i < application->lines.n; i++) {
        const rts_requirement_line *line = &application->lines.at[i];
        if (!line->is_constraint && line->requirement)
            rts_strings_add(ctx, &names, line->requirement->name);
        has_names = names.n <= MOST_NAMED && (line->is_constraint || line->requirement);
    }
    return has_names && names.n ? rts_join(ctx, &names, ", ") : "the application's requirements";
}

typedef struct {
    rts_ctx *ctx;
    const rts_adapting *adapting;
    unsigned copies;
} writer;

static bool is_withheld(const writer *w, const rts_requirements_file *file, const rts_entry *entry)
{
    const rts_requirement *each = entry->requirement;
    return each && (each->url || file->is_lock) && w->adapting->destination &&
           rts_is_hidden(w->ctx, w->adapting->destination, each->name);
}

static bool must_change(const writer *w, const rts_requirements_file *file)
{
    for (size_t i = 0; i < file->entries.n; i++) {
        const rts_entry *entry = &file->entries.at[i];
        if ((entry->is_pytorch_index && w->adapting->drops_indexes) || is_withheld(w, file, entry) ||
            (entry->file && must_change(w, entry->file)))
            return true;
    }
    return file->must_copy;
}

static bool put_entries(writer *w, const rts_requirements_file *file, rts_strings *words);

/* uv splits the path of some files at spaces, and pip a line of options, so a file goes by its URL. */
static const char *copy_of(writer *w, const rts_requirements_file *file)
{
    rts_ctx *ctx = w->ctx;
    rts_strings lines = {0};
    /* Without this line pip reads the file in the system's code page. */
    RTS_PUSH(ctx, lines, "# coding: utf-8");
    if (!put_entries(w, file, &lines))
        return NULL;
    const char *path = rts_path(ctx, w->adapting->folder,
                                rts_fmt(ctx, file->is_lock ? "pylock.copy%u.toml" : "copy%u.txt", ++w->copies));
    int error = rts_write_file(ctx, path, rts_s(rts_fmt(ctx, "%s\n", rts_join(ctx, &lines, "\n"))));
    if (error)
        rts_fail(ctx, RTS_EXIT_INSTALL, "write-failed", "free some space in the folder for temporary files",
                 "cannot write %s: %s", path, rts_os_error(ctx, error));
    return error ? NULL : file->is_lock ? path : rts_url_of_path(ctx, path);
}

static bool put_entries(writer *w, const rts_requirements_file *file, rts_strings *words)
{
    rts_ctx *ctx = w->ctx;
    for (size_t i = 0; i < file->entries.n; i++) {
        const rts_entry *entry = &file->entries.at[i];
        if (entry->file && must_change(w, entry->file)) {
            const char *copy = copy_of(w, entry->file);
            if (!copy)
                return false;
            RTS_PUSH(ctx, *words, rts_fmt(ctx, file->path ? "%s %s" : "%s=%s", entry->option, copy));
        } else if (is_withheld(w, file, entry)) {
            const char *marker = entry->requirement->marker;
            if (!file->is_lock)
                RTS_PUSH(ctx, *words,
                         rts_fmt(ctx, "%s%s%s", entry->requirement->name, marker ? " ; " : "", marker ? marker : ""));
        } else if (!entry->is_pytorch_index || !w->adapting->drops_indexes) {
            for (size_t j = 0; j < entry->words.n; j++)
                RTS_PUSH(ctx, *words, entry->words.at[j]);
        }
    }
    return true;
}

bool rts_application_words(rts_ctx *ctx, const rts_application *application, const rts_adapting *adapting,
                           rts_strings *words)
{
    return put_entries(&(writer){ctx, adapting, 0}, &application->command, words);
}
