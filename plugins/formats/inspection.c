/* Shows native libraries: all of them in JSON, and for a person those that have to do with a GPU or with torch. */
#include "plugins/formats/inspection.h"
#include "core/base/text.h"

enum { LINE = 79, NAME_COLUMN = 34, NEEDS_COLUMN = 14 };

typedef struct {
    const char *file, *needs, *code;
    size_t others; /* libraries with the same needs and code */
} row;

/* "HIP 6, torch". */
static const char *needs_of(rts_ctx *ctx, const rts_library *library)
{
    const char *runtime = NULL;
    bool needs_torch = false;
    for (size_t i = 0; i < library->needs.n; i++) {
        const rts_json *record = rts_vendor_library(ctx, library->needs.at[i]);
        rts_backend backend = rts_backend_named(rts_json_str(record, "backend"));
        needs_torch |= rts_json_true(record, "of_torch");
        if (rts_json_str(record, "hip"))
            runtime = rts_fmt(ctx, "HIP %s", rts_json_str(record, "hip"));
        else if (backend && !runtime)
            runtime = rts_backend_title(backend);
    }
    return !needs_torch ? runtime : runtime ? rts_fmt(ctx, "%s, torch", runtime) : "torch";
}

static const char *code_of(rts_ctx *ctx, const rts_library *library)
{
    if (library->unknown)
        return "unknown";
    const char *targets = library->gfx.n ? rts_join(ctx, &library->gfx, " ") : NULL;
    return !library->has_nvidia_code ? targets : targets ? rts_fmt(ctx, "%s NVIDIA", targets) : "NVIDIA";
}

static void put_row(rts_buf *out, const char *name, const char *needs, const char *code)
{
    enum { INDENT = NAME_COLUMN + NEEDS_COLUMN };
    if (strlen(name) + 2 > NAME_COLUMN) {
        rts_putf(out, "%s\n", name);
        name = "";
    }
    rts_putf(out, "%-*s%-*s", NAME_COLUMN, name, NEEDS_COLUMN, needs);
    size_t column = INDENT;
    for (rts_str rest = rts_s(code), word; (word = rts_str_word(&rest)).n; column += word.n) {
        if (column > INDENT && column + 1 + word.n > LINE) {
            rts_putf(out, "\n%*s", INDENT, "");
            column = INDENT;
        } else if (column > INDENT) {
            rts_put_char(out, ' ');
            column++;
        }
        rts_put_str(out, word);
    }
    rts_put_char(out, '\n');
}

static void put_package(rts_buf *out, const rts_native_package *package)
{
    rts_ctx *ctx = out->ctx;
    RTS_LIST(row *) rows = {0};
    rts_map alike = {0};
    size_t plain = 0;
    for (size_t i = 0; i < package->libraries.n; i++) {
        const rts_library *library = package->libraries.at[i];
        const char *needs = needs_of(ctx, library), *code = code_of(ctx, library);
        plain += !needs && !code;
        if (!needs && !code)
            continue;
        row fresh = {rts_text_quote(ctx, rts_s(library->file)), needs ? needs : "-", code ? code : "-", 0};
        rts_str key = rts_s(rts_fmt(ctx, "%s/%s", fresh.needs, fresh.code));
        row *same = rts_map_get(&alike, key);
        if (same) {
            same->others++;
            continue;
        }
        *(same = RTS_NEW(ctx, row)) = fresh;
        rts_map_put(ctx, &alike, key, same);
        RTS_PUSH(ctx, rows, same);
    }
    const char *title = rts_text_quote(
        ctx, rts_s(package->version ? rts_fmt(ctx, "%s %s", package->name, package->version) : package->name));
    if (!rows.n) {
        rts_putf(out, "%s: %s\n", title,
                 plain ? "no GPU code, and no need of a GPU runtime or torch" : "no native library");
        return;
    }
    rts_put(out, out->n ? "\n" : "");
    put_row(out, title, "Needs", "GPU code");
    for (size_t i = 0; i < rows.n; i++) {
        const row *each = rows.at[i];
        const char *more = each->others ? rts_fmt(ctx, " and %u more", (unsigned)each->others) : "";
        put_row(out, rts_fmt(ctx, "  %s%s", each->file, more), each->needs, each->code);
    }
    if (plain)
        put_row(out, rts_fmt(ctx, "  %u other%s", (unsigned)plain, plain > 1 ? "s" : ""), "-", "-");
}

static bool has_rows(rts_ctx *ctx, const rts_native_package *package)
{
    for (size_t i = 0; i < package->libraries.n; i++)
        if (needs_of(ctx, package->libraries.at[i]) || code_of(ctx, package->libraries.at[i]))
            return true;
    return false;
}

void rts_put_inspection(rts_buf *out, const rts_result *result)
{
    /* The packages with nothing to show come first, where a long answer scrolls them away. */
    for (int with_rows = 0; with_rows < 2; with_rows++)
        for (size_t i = 0; i < result->inspected.n; i++)
            if (has_rows(out->ctx, result->inspected.at[i]) == with_rows)
                put_package(out, result->inspected.at[i]);
    if (!result->inspected.n)
        rts_put(out, "no native library\n");
    const rts_native_package *torch = result->compared_torch;
    if (torch && (result->inspected.n > 1 || result->inspected.n == 0 || result->inspected.at[0] != torch))
        rts_putf(out, "\nCompared with torch %s\n",
                 torch->version ? rts_text_quote(out->ctx, rts_s(torch->version)) : "among the files");
}

static void put_library(rts_json_writer *w, const rts_native_package *package, const rts_library *library)
{
    const rts_obstacle *obstacle = library->obstacle;
    rts_json_open(w, NULL, '{');
    rts_json_put_str(w, "path", library->path);
    rts_json_put_str(w, "package", package->version ? package->name : NULL);
    if (library->unknown)
        rts_json_put_str(w, "gfx", NULL);
    else
        rts_json_put_strings(w, "gfx", &library->gfx);
    if (library->is_parsed)
        rts_json_put_bool(w, "cuda", library->has_nvidia_code);
    else
        rts_json_put_str(w, "cuda", NULL);
    rts_json_put_str(w, "unknown", library->unknown);
    rts_json_put_strings(w, "kpacks", &library->kpacks);
    rts_json_put_strings(w, "needs", &library->needs);
    rts_json_put_int(w, "torch_symbols", library->is_parsed ? (int64_t)library->takes.n : -1);
    rts_json_put_strings(w, "missing_symbols", &library->missing_symbols);
    rts_json_put_str(w, "obstacle", obstacle ? rts_fmt(w->out.ctx, "%s %s", obstacle->file, obstacle->reason) : NULL);
    rts_json_close(w, '}');
}

void rts_put_inspection_json(rts_json_writer *w, const rts_result *result)
{
    rts_json_put_str(w, "torch", result->compared_torch ? result->compared_torch->version : NULL);
    rts_json_open(w, "libraries", '[');
    for (size_t i = 0; i < result->inspected.n; i++)
        for (size_t j = 0; j < result->inspected.at[i]->libraries.n; j++)
            put_library(w, result->inspected.at[i], result->inspected.at[i]->libraries.at[j]);
    rts_json_close(w, ']');
}
