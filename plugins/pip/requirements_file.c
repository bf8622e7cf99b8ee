/* Reads requirements as pip does: https://pip.pypa.io/en/stable/reference/requirements-file-format/ */
#include "plugins/pip/requirements_file.h"
#include "core/base/ctx.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/base/url.h"
#include "core/model/catalog.h"
#include "core/model/package.h"
#include "core/os/os.h"
#include "plugins/pip/pyproject_file.h"

typedef struct {
    rts_ctx *ctx;
    const rts_reading *reading;
    rts_application *application;
    rts_requirements_file *file; /* its path is NULL for the command line */
    unsigned line;
    int depth;
    bool constraints;
} reader;

static bool read_text(reader *r, const char *text);

static const char *origin_of(const reader *r)
{
    const char *path = r->file->path;
    return !path ? "the command line" : r->line ? rts_fmt(r->ctx, "%s, line %u", path, r->line) : path;
}

static bool refuse(const reader *r, const char *hint, const char *what, rts_str line)
{
    r->application->has_unread = true;
    return r->reading->is_lenient || rts_fail(r->ctx, RTS_EXIT_USAGE, "bad-input", hint, "%s: %s: %s", origin_of(r),
                                              what, rts_text_quote(r->ctx, line));
}

static const char *below(rts_ctx *ctx, const char *folder, const char *name)
{
    const char *path = rts_url_is_file(name) ? rts_url_to_path(ctx, name) : name;
    return !folder || rts_path_is_absolute(path) || rts_str_has(rts_s(path), "://") || rts_eq(path, "-")
               ? path
               : rts_path(ctx, folder, path);
}

static bool is_regular(rts_ctx *ctx, const char *path)
{
    rts_stat stat;
    return !rts_eq(path, "-") && !rts_starts(path, "/dev/") && (rts_os_stat(ctx, path, &stat) || stat.is_regular);
}

/* A file that another names is looked for beside that one. */
static const char *beside(const reader *r, const char *name)
{
    const char *path = r->file->path;
    return below(r->ctx, path && is_regular(r->ctx, path) ? rts_path_parent(r->ctx, path) : r->reading->folder, name);
}

static bool add_line(const reader *r, rts_requirement_line line)
{
    line.origin = origin_of(r);
    line.is_constraint = r->constraints;
    RTS_PUSH(r->ctx, r->application->lines, line);
    return r->application->lines.n <= RTS_MAX_REQUIREMENTS ||
           rts_fail(r->ctx, RTS_EXIT_USAGE, "limit-exceeded", "install it in parts",
                    "%s: there are more than %d requirements", line.origin, RTS_MAX_REQUIREMENTS);
}

/* A folder or a URL shows its project's name only to the installer. That of torch's own source must be known before. */
static bool add_place(const reader *r, rts_str text, bool editable)
{
    rts_ctx *ctx = r->ctx;
    const char *place = below(ctx, r->reading->folder, rts_dup(ctx, rts_str_trim(text)));
    const char *folder = rts_is_folder(ctx, place) ? place : NULL, *root = rts_default_root(ctx);
    const char *project = folder ? rts_read_small(ctx, rts_path(ctx, folder, "pyproject.toml")) : NULL;
    bool is_root = project && strstr(project, rts_fmt(ctx, "\nname = \"%s\"\n", root));
    const char *named = is_root ? rts_fmt(ctx, "%s @ %s", root, rts_url_of_path(ctx, folder)) : NULL;
    return add_line(r, (rts_requirement_line){named ? rts_requirement_parse(ctx, rts_s(named)) : NULL, folder,
                                              .is_editable = editable});
}

static bool is_place(rts_str text)
{
    return *text.at == '.' || rts_str_has(text, "/") || rts_str_has(text, "\\") ||
           rts_str_drop_suffix(&text, ".tar.gz") || rts_str_drop_suffix(&text, ".zip");
}

static bool read_requirement(const reader *r, rts_str line, rts_entry *entry)
{
    rts_ctx *ctx = r->ctx;
    size_t space = rts_str_find(line, " --"), tab = rts_str_find(line, "\t--");
    rts_str text = rts_str_head(line, space < tab ? space : tab), first = rts_str_head(text, rts_str_find(text, ";"));
    const rts_requirement *requirement = rts_requirement_parse(ctx, text);
    bool has_url = requirement && requirement->url;
    const rts_wheel *file =
        has_url ? NULL : rts_wheel_from_filename(ctx, rts_url_filename(ctx, rts_str_last(rts_str_trim(first), "\\")));
    if (file) {
        const char *place = below(ctx, r->reading->folder, rts_dup(ctx, rts_str_trim(first)));
        requirement = rts_requirement_parse(
            ctx, rts_s(rts_fmt(ctx, "%s @ %s %.*s", file->name,
                               strstr(place, "://") ? rts_url_tidy(ctx, place) : rts_url_of_path(ctx, place),
                               RTS_SHOW(rts_str_skip(text, first.n)))));
    } else if (!has_url && first.n && is_place(rts_str_trim(first))) {
        return add_place(r, first, false);
    } else if (!requirement && rts_str_has(text, "${")) {
        return refuse(r, "set that variable; its name must be in capitals", "a variable in this line is not set", line);
    } else if (!requirement) {
        return refuse(r, "a requirement looks like: torch>=2.6,<2.10", "this is not a requirement", line);
    }
    entry->requirement = requirement;
    return add_line(r, (rts_requirement_line){.requirement = requirement});
}

/* pip cannot read a project's list without building the project, so it gets the list. uv reads the file itself. */
static bool read_project(reader *r)
{
    rts_ctx *ctx = r->ctx;
    rts_project_lines project = r->reading->is_lenient ? (rts_project_lines){.only_uv_knows = true}
                                                       : rts_project_lines_of(ctx, r->file->path, r->reading->python);
    if (project.only_uv_knows && (r->reading->for_uv || r->reading->is_lenient))
        return r->application->has_unread = true;
    if (project.error)
        return rts_fail(ctx, RTS_EXIT_USAGE, "bad-input", project.hint, "cannot read %s: %s", r->file->path,
                        project.error);
    r->file->must_copy = !r->reading->for_uv;
    for (size_t i = 0; i < project.lines.n; i++) {
        rts_entry entry = {0};
        RTS_PUSH(ctx, entry.words, project.lines.at[i]);
        if (!read_requirement(r, rts_s(project.lines.at[i]), &entry))
            return false;
        entry.requirement = r->reading->for_uv ? NULL : entry.requirement;
        RTS_PUSH(ctx, r->file->entries, entry);
    }
    return true;
}

static bool read_lock(reader *r, const char *text)
{
    rts_pylock_read(r->ctx, text, r->file);
    r->application->has_lock = true;
    for (size_t i = 0; i < r->file->entries.n; i++)
        if (r->file->entries.at[i].requirement &&
            !add_line(r, (rts_requirement_line){.requirement = r->file->entries.at[i].requirement}))
            return false;
    return r->application->has_unread = true;
}

static bool include(const reader *r, const rts_argument *option, rts_entry *entry)
{
    rts_ctx *ctx = r->ctx;
    rts_application *application = r->application;
    rts_requirements_file *file = RTS_NEW(ctx, rts_requirements_file);
    reader inner = {
        ctx, r->reading, application, file, 0, r->depth + 1, r->constraints || !rts_argument_is(option, "requirement")};
    const char *path = file->path = beside(r, option->value);
    application->has_files |= !inner.constraints;
    application->has_remote |= rts_url_is_remote(path);
    if (rts_url_is_remote(path) || rts_glob("*.py", path) ||
        (r->reading->is_lenient && !rts_eq(path, "-") && !rts_exists(ctx, path)) ||
        (r->reading->is_lenient && !r->reading->for_uv && rts_eq(path, "-")))
        return application->has_unread = true;
    if (inner.depth > RTS_MAX_DEPTH || ++application->files > RTS_MAX_MEMBERS)
        return refuse(r, "a file includes itself, perhaps through others", "the includes go past the limit",
                      rts_s(option->value));
    file->must_copy = !is_regular(ctx, path);
    const char *decoded = rts_text_read(ctx, path, "requirements file");
    if (!decoded)
        return false;
    if ((application->size += strlen(decoded)) > RTS_MAX_INPUT)
        return rts_fail(ctx, RTS_EXIT_USAGE, "limit-exceeded", "install it in parts",
                        "the requirements files are larger than the limit of %d MiB in all", RTS_MAX_INPUT >> 20);
    const char *text = rts_text_unfence(ctx, decoded);
    rts_str raw;
    /* An installer stops at a code fence or a no-break space, and pip reads UTF-8 in the system's code page. */
    if (!r->reading->is_lenient && !file->must_copy && !rts_read_file(ctx, path, RTS_MAX_INPUT, &raw))
        file->must_copy = !rts_eq(rts_replace(ctx, raw.at, "\r\n", "\n"), text);
    *entry = (rts_entry){entry->words, .file = file, .option = rts_fmt(ctx, "--%s", option->name)};
    if (r->file->path)
        entry->words.at[0] = rts_fmt(ctx, "%s %s", entry->option, rts_url_of_path(ctx, path));
    if (rts_is_project_file(path)) {
        file->must_copy = false;
        return read_project(&inner);
    }
    return rts_glob("pylock*.toml", rts_path_name(ctx, path)) ? read_lock(&inner, text) : read_text(&inner, text);
}

/* The catalog's record of AMD's index at that URL, also below a mirror; otherwise NULL. */
static const rts_json *amd_index_at(rts_ctx *ctx, const char *url)
{
    RTS_EACH_RECORD (record, ctx, RTS_CHANNELS) {
        rts_str rest = rts_s(rts_json_str(record, "url"));
        rts_str_seek(&rest, "://");
        rts_str place = rts_str_take_until(&rest, "{");
        if (rts_word_in_list(rts_s(rts_json_str(record, "publisher")), "therock radeon") &&
            strstr(rts_fmt(ctx, "%s/", url), rts_fmt(ctx, "/%.*s", RTS_SHOW(place))))
            return record;
    }
    return NULL;
}

/* Other projects have cu128 and cpu directories too, and those hold packages that the set does not. */
bool rts_is_pytorch_index(rts_ctx *ctx, const char *url)
{
    return url && strstr(url, "://") && rts_str_ihas(rts_s(url), "pytorch") &&
           (rts_backend_of_url(ctx, url) || strstr(url, "/whl")) && !amd_index_at(ctx, url);
}

/* A ROCm index that is typed is the source of the set. A file may have been written for another machine. */
static void read_index(const reader *r, const char *url, rts_entry *entry)
{
    rts_ctx *ctx = r->ctx;
    rts_application *application = r->application;
    const rts_json *of_amd = amd_index_at(ctx, url);
    const char *channel = rts_json_str(of_amd, "channel"), *shown = rts_text_quote(ctx, rts_s(url));
    entry->is_pytorch_index = rts_is_pytorch_index(ctx, url);
    application->has_pytorch_index |= entry->is_pytorch_index;
    if (!r->file->path && (of_amd || (entry->is_pytorch_index && rts_backend_of_url(ctx, url) == RTS_BACKEND_ROCM)))
        application->rocm_index = url;
    else if (entry->is_pytorch_index || (of_amd && !rts_eq(channel, "stable")))
        RTS_PUSH(
            ctx, application->findings,
            rts_finding_new(
                ctx, of_amd ? RTS_WARNING : RTS_NOTE, "label-ignored",
                of_amd ? rts_fmt(ctx, "for a set from there, give rocm-torch-select --channel %s", channel)
                       : "to choose the set's own index, give rocm-torch-select --index-url",
                rts_fmt(ctx, "%s: the index %s is not used%s", origin_of(r), shown, of_amd ? " for the set" : "")));
}

static bool read_option(const reader *r, rts_argument option, rts_entry *entry)
{
    rts_ctx *ctx = r->ctx;
    if (!option.value && rts_argument_is(&option, "requirement constraint editable"))
        return refuse(r, "write a file or a folder after it", "this option needs a value", rts_s(option.typed.at[0]));
    if (option.value && rts_argument_is(&option, "requirement constraint overrides"))
        return include(r, &option, entry);
    if (rts_argument_is(&option, "editable")) {
        /* pip splits an option's line as a POSIX shell would, so a folder goes as a URL, which has no backslash. */
        const char *place = below(ctx, r->reading->folder, option.value);
        if (r->file->path && rts_is_folder(ctx, place)) {
            entry->words.at[0] = rts_fmt(ctx, "-e %s", rts_url_of_path(ctx, place));
            r->file->must_copy |= !r->reading->is_lenient && strpbrk(option.value, " \\");
        }
        return r->constraints || add_place(r, rts_s(option.value), true);
    }
    r->application->has_unread |= rts_argument_is(&option, "group extra all-extras requirements-from-script");
    entry->is_pytorch_index = rts_argument_is(&option, "torch-backend");
    if (rts_index_of_argument(&option))
        read_index(r, option.value, entry);
    if (!r->file->path || entry->is_pytorch_index)
        return true;
    if (option.value && rts_argument_is(&option, "find-links") && rts_exists(ctx, beside(r, option.value))) {
        option.value = rts_url_of_path(ctx, beside(r, option.value));
        entry->words.at[0] = rts_fmt(ctx, "--find-links %s", option.value);
    }
    RTS_PUSH(ctx, r->application->options, option);
    return r->application->options.n <= RTS_MAX_MEMBERS ||
           rts_fail(ctx, RTS_EXIT_USAGE, "limit-exceeded", "remove the repeated ones",
                    "%s: there are more than %d options", origin_of(r), RTS_MAX_MEMBERS);
}

/* Splits at spaces outside quotes. Unlike in pip, a backslash stays: Windows users write paths with it. */
static rts_strings words_of(rts_ctx *ctx, rts_str line)
{
    rts_strings words = {0};
    for (rts_str_take(&line, rts_is_space); line.n; rts_str_take(&line, rts_is_space)) {
        rts_buf word = {.ctx = ctx};
        for (char quote = 0; line.n && (quote || !rts_is_space(*line.at)); line = rts_str_skip(line, 1)) {
            if (quote ? *line.at == quote : rts_is_one_of(*line.at, "\"'"))
                quote = (char)(quote ? 0 : *line.at);
            else
                rts_put_char(&word, *line.at);
        }
        RTS_PUSH(ctx, words, rts_buf_text(&word));
    }
    return words;
}

/* Each option of a line becomes a line of its own. */
static bool read_options(const reader *r, rts_str line)
{
    rts_ctx *ctx = r->ctx;
    rts_strings words = words_of(ctx, line);
    rts_arguments options = rts_arguments_parse(ctx, &words, false);
    r->file->must_copy |= !r->reading->is_lenient && options.n > 1;
    for (size_t i = 0; i < options.n; i++) {
        rts_argument option = options.at[i];
        rts_buf value = {.ctx = ctx};
        rts_entry entry = {0};
        /* As in uv, a file's name may hold spaces without quotes. */
        rts_put(&value, option.value);
        while (option.value && i + 1 < options.n && !options.at[i + 1].name)
            rts_putf(&value, " %s", options.at[++i].value);
        option.value = option.value ? rts_buf_text(&value) : NULL;
        RTS_PUSH(ctx, entry.words,
                 option.name && option.value
                     ? rts_fmt(ctx, strchr(option.value, ' ') ? "--%s \"%s\"" : "--%s %s", option.name, option.value)
                     : rts_join(ctx, &option.typed, " "));
        if (!(option.name
                  ? read_option(r, option, &entry)
                  : refuse(r, "give a requirement a line of its own", "this line mixes options and other words", line)))
            return false;
        RTS_PUSH(ctx, r->file->entries, entry);
    }
    return true;
}

static rts_str without_comment(rts_str line)
{
    for (size_t i = 0; i < line.n; i++)
        if (line.at[i] == '#' && (!i || rts_is_space(line.at[i - 1])))
            return rts_str_head(line, i);
    return line;
}

static bool is_variable_character(char c) { return (c >= 'A' && c <= 'Z') || rts_is_digit(c) || c == '_'; }

/* A variable that is not set stays as it is written. */
static rts_str with_variables(rts_ctx *ctx, rts_str line)
{
    rts_buf out = {.ctx = ctx};
    for (size_t at; out.n <= RTS_MAX_INPUT && (at = rts_str_find(line, "${")) != RTS_NOWHERE;) {
        rts_str rest = rts_str_skip(line, at + 2), name = rts_str_take(&rest, is_variable_character);
        const char *value = name.n && rts_str_eat(&rest, "}") ? rts_env(ctx, rts_dup(ctx, name)) : NULL;
        rts_put_str(&out, rts_str_head(line, value ? at : line.n - rest.n));
        rts_put(&out, value ? rts_replace(ctx, value, "\n", " ") : NULL);
        line = rest;
    }
    rts_put_str(&out, line);
    return rts_str_trim(rts_buf_str(&out));
}

static bool read_line(const reader *r, rts_str written)
{
    rts_str line = with_variables(r->ctx, written);
    rts_entry entry = {0};
    if (!line.n || *line.at == '-')
        return !line.n || read_options(r, line);
    RTS_PUSH(r->ctx, entry.words, rts_dup(r->ctx, written));
    if (!read_requirement(r, line, &entry))
        return false;
    RTS_PUSH(r->ctx, r->file->entries, entry);
    return true;
}

static bool read_text(reader *r, const char *text)
{
    rts_buf joined = {.ctx = r->ctx};
    for (rts_str rest = rts_s(text), line; rts_str_line(&rest, &line);) {
        r->line++;
        line = without_comment(line);
        while (line.n && rts_is_space(line.at[line.n - 1]))
            line.n--;
        bool continues = rts_str_drop_suffix(&line, "\\") && rest.n;
        rts_put_str(&joined, line);
        if (continues)
            continue;
        if (joined.n && !read_line(r, rts_buf_str(&joined)))
            return false;
        joined.n = 0;
    }
    return true;
}

static bool read_word(const reader *r, const char *word, rts_entry *entry)
{
    rts_str text = rts_str_trim(rts_s(word));
    if (!text.n || *text.at == '-' || strpbrk(word, "\r\n"))
        return refuse(r, "name a package, such as unsloth; a file of requirements goes after -r",
                      "this is not a requirement", text);
    if (rts_exists(r->ctx, word) && (rts_ends(word, ".txt") || rts_ends(word, ".toml")))
        return refuse(r, "put -r before it", "this is a file of requirements", text);
    return read_requirement(r, text, entry);
}

bool rts_application_read(rts_ctx *ctx, const rts_reading *reading, const rts_arguments *arguments,
                          rts_application *application)
{
    reader r = {ctx, reading, application, &application->command, .depth = -1};
    for (size_t i = 0; i < arguments->n; i++) {
        const rts_argument *each = &arguments->at[i];
        rts_entry entry = {.words = each->typed};
        if (!(each->name ? read_option(&r, *each, &entry) : read_word(&r, each->value, &entry)))
            return false;
        RTS_PUSH(ctx, application->command.entries, entry);
    }
    /* The installer reads these files itself, and a pipe among them must stay whole. */
    rts_strings files = rts_split(ctx, rts_env(ctx, reading->for_uv ? "UV_CONSTRAINT" : "PIP_CONSTRAINT"), " ");
    rts_reading leniently = *reading;
    leniently.is_lenient = true;
    r.reading = &leniently;
    bool had_unread = application->has_unread, read = true;
    for (size_t i = 0; read && i < files.n && !rts_arguments_find(arguments, "isolated"); i++)
        read = !is_regular(ctx, files.at[i]) ||
               include(&r, &(rts_argument){"constraint", files.at[i], {0}}, &(rts_entry){0});
    application->has_unread = had_unread;
    return read;
}
