/* Decides which of a package's libraries cannot be loaded, and what that means for the package. A need that is merely
 * not found is no obstacle: the library may be on the system, or be one of several, as with FFmpeg's versions. */
#include "resolver/rules/libraries.h"
#include "core/base/text.h"

static rts_backend backend_of_library(rts_ctx *ctx, const char *file)
{
    return rts_backend_named(rts_json_str(rts_vendor_library(ctx, file), "backend"));
}

static int leading_number(rts_str text)
{
    int number;
    return rts_str_eat_small_number(&text, &number) ? number : 0;
}

static int hip_of_library(rts_ctx *ctx, const char *file)
{
    return leading_number(rts_s(rts_json_str(rts_vendor_library(ctx, file), "hip")));
}

/* Maps each symbol that the library defines to the files that do. */
static void index_symbols(rts_ctx *ctx, rts_map *symbols, const rts_library *library)
{
    rts_strings *alone = RTS_NEW(ctx, rts_strings);
    RTS_PUSH(ctx, *alone, library->file);
    for (size_t i = 0; i < library->gives.n; i++) {
        rts_str name = rts_s(library->gives.at[i]);
        /* Only PE asks for a symbol of one file. */
        const rts_strings *earlier = library->is_pe ? rts_map_get(symbols, name) : NULL;
        rts_strings *files = earlier ? RTS_NEW(ctx, rts_strings) : alone;
        for (size_t j = 0; earlier && j <= earlier->n; j++)
            rts_strings_add(ctx, files, j < earlier->n ? earlier->at[j] : library->file);
        rts_map_put(ctx, symbols, name, files);
    }
}

static bool defines(const rts_map *symbols, rts_symbol symbol)
{
    const rts_strings *files = rts_map_get(symbols, rts_s(symbol.name));
    for (size_t i = 0; files && i < files->n; i++)
        if (!symbol.file || rts_ieq(symbol.file, files->at[i]))
            return true;
    return false;
}

/* version.py is what torch itself reports. Without it, as in libtorch, the libraries tell. */
rts_runtime rts_runtime_of(rts_ctx *ctx, const rts_native_package *torch, bool has_amd_gpu, bool has_nvidia_gpu)
{
    rts_runtime runtime = {.torch = torch};
    rts_str hip, cuda;
    bool is_described = rts_version_file_line(torch ? torch->version_file : NULL, "hip", &hip).n;
    rts_version_file_line(torch ? torch->version_file : NULL, "cuda", &cuda);
    runtime.hip = leading_number(hip);
    runtime.backend = hip.n ? RTS_BACKEND_ROCM : cuda.n ? RTS_BACKEND_CUDA : RTS_BACKEND_NONE;
    for (size_t i = 0; torch && i < torch->libraries.n; i++) {
        const rts_library *library = torch->libraries.at[i];
        if (!rts_is_torch_library(ctx, library->file))
            continue;
        is_described = true;
        index_symbols(ctx, &runtime.symbols, library);
        runtime.backend = runtime.backend ? runtime.backend : backend_of_library(ctx, library->file);
        for (size_t j = 0; !runtime.hip && j < library->needs.n; j++)
            runtime.hip = hip_of_library(ctx, library->needs.at[j]);
    }
    if (!runtime.backend && is_described)
        runtime.backend = RTS_BACKEND_CPU;
    runtime.lacks_cuda = !has_nvidia_gpu && (has_amd_gpu || runtime.backend == RTS_BACKEND_ROCM);
    return runtime;
}

static const char *torch_title(rts_ctx *ctx, const rts_runtime *runtime)
{
    const char *version = runtime->torch->version;
    return version ? rts_fmt(ctx, "torch %s", rts_text_quote(ctx, rts_s(version))) : "this torch";
}

/* Why the library `need`, which is not in the package, cannot be had; or NULL. */
static const char *unmet_need(rts_ctx *ctx, const rts_runtime *runtime, const char *need)
{
    rts_backend backend = backend_of_library(ctx, need);
    if (!backend)
        return NULL;
    int hip = hip_of_library(ctx, need);
    const char *shown = rts_text_quote(ctx, rts_s(need));
    if (runtime->backend && backend != runtime->backend && rts_is_torch_library(ctx, need))
        return rts_fmt(ctx, "needs a %s build of torch (%s), and %s is a %s build", rts_backend_title(backend), shown,
                       torch_title(ctx, runtime), rts_backend_title(runtime->backend));
    if (backend == RTS_BACKEND_CUDA && runtime->lacks_cuda)
        return rts_fmt(ctx, "needs CUDA (%s), which does not run on an AMD GPU", shown);
    if (hip && runtime->hip && hip != runtime->hip)
        return rts_fmt(ctx, "needs HIP %d (%s), and %s has HIP %d", hip, shown, torch_title(ctx, runtime),
                       runtime->hip);
    return NULL;
}

/* A package's libraries by name, with the symbols that they define and the libraries that load each. */
typedef struct node {
    rts_library *library;
    RTS_LIST(struct node *) loaded_by;
} node;

typedef struct {
    rts_ctx *ctx;
    const rts_runtime *runtime;
    rts_map nodes, symbols; /* a node is there under its path and under its file name, in lower case */
    rts_map torch_files;    /* torch's own libraries, likewise by name; empty unless all of them were read */
    RTS_LIST(node *) unloadable;
} graph;

static rts_str lower(rts_ctx *ctx, const char *text) { return rts_s(rts_dup_lower(ctx, rts_s(text))); }

/* Several folders may each have a library of that name, so the one beside it comes first. */
static node *sibling(graph *g, const rts_library *library, const char *need)
{
    node *any = rts_map_get(&g->nodes, lower(g->ctx, need));
    int folder = (int)(library->file - library->path);
    node *beside =
        any ? rts_map_get(&g->nodes, lower(g->ctx, rts_fmt(g->ctx, "%.*s%s", folder, library->path, need))) : NULL;
    return beside ? beside : any;
}

/* A symbol is known to be missing only if every library of torch that could have it was read. */
static void find_missing_symbols(graph *g, rts_library *library)
{
    rts_map seen = {0};
    for (size_t i = 0; library->takes.n && i < library->needs.n; i++) {
        const char *need = library->needs.at[i];
        if (rts_is_torch_library(g->ctx, need) &&
            (sibling(g, library, need) || !rts_map_get(&g->torch_files, lower(g->ctx, need))))
            return;
    }
    for (size_t i = 0; g->torch_files.n && i < library->takes.n; i++) {
        rts_symbol symbol = library->takes.at[i];
        if (defines(&g->runtime->symbols, symbol) || defines(&g->symbols, symbol) ||
            rts_map_get(&seen, rts_s(symbol.name)))
            continue;
        rts_map_put(g->ctx, &seen, rts_s(symbol.name), library);
        RTS_PUSH(g->ctx, library->missing_symbols, symbol.name);
    }
}

static void find_obstacle(graph *g, node *self)
{
    rts_ctx *ctx = g->ctx;
    rts_library *library = self->library;
    const char *reason = NULL, *code = RTS_OTHER_RUNTIME;
    for (size_t i = 0; i < library->needs.n; i++) {
        node *loaded = sibling(g, library, library->needs.at[i]);
        if (loaded)
            RTS_PUSH(ctx, loaded->loaded_by, self);
        else if (!reason)
            reason = unmet_need(ctx, g->runtime, library->needs.at[i]);
    }
    if (!reason)
        find_missing_symbols(g, library);
    size_t missing = library->missing_symbols.n;
    if (missing) {
        code = RTS_OTHER_TORCH;
        reason = rts_fmt(ctx, "takes %u symbol%s that %s lacks", (unsigned)missing, missing > 1 ? "s" : "",
                         torch_title(ctx, g->runtime));
    }
    if (!reason)
        return;
    rts_obstacle *obstacle = RTS_NEW(ctx, rts_obstacle);
    *obstacle = (rts_obstacle){code, rts_text_quote(ctx, rts_s(library->file)), reason};
    library->obstacle = obstacle;
    RTS_PUSH(ctx, g->unloadable, self);
}

static void list_torch_files(graph *g)
{
    const rts_native_package *torch = g->runtime->torch;
    for (size_t i = 0; torch && i < torch->libraries.n; i++) {
        rts_library *library = torch->libraries.at[i];
        if (!rts_is_torch_library(g->ctx, library->file))
            continue;
        if (!library->is_parsed) {
            g->torch_files = (rts_map){0};
            return;
        }
        rts_map_put(g->ctx, &g->torch_files, lower(g->ctx, library->file), library);
    }
}

static void find_obstacles(rts_ctx *ctx, rts_native_package *package, const rts_runtime *runtime)
{
    graph g = {.ctx = ctx, .runtime = runtime};
    node *nodes = rts_alloc(ctx, package->libraries.n * sizeof *nodes);
    bool takes_symbols = false;
    for (size_t i = 0; i < package->libraries.n; i++) {
        rts_library *library = nodes[i].library = package->libraries.at[i];
        rts_map_put(ctx, &g.nodes, lower(ctx, library->path), &nodes[i]);
        rts_map_put(ctx, &g.nodes, lower(ctx, library->file), &nodes[i]);
        takes_symbols |= library->takes.n && !package->is_torch;
    }
    for (size_t i = 0; takes_symbols && i < package->libraries.n; i++)
        index_symbols(ctx, &g.symbols, package->libraries.at[i]);
    if (takes_symbols)
        list_torch_files(&g);
    for (size_t i = 0; i < package->libraries.n; i++)
        find_obstacle(&g, &nodes[i]);
    for (size_t i = 0; i < g.unloadable.n; i++) {
        const node *cause = g.unloadable.at[i];
        for (size_t j = 0; j < cause->loaded_by.n; j++) {
            node *effect = cause->loaded_by.at[j];
            if (!effect->library->obstacle) {
                effect->library->obstacle = cause->library->obstacle;
                RTS_PUSH(ctx, g.unloadable, effect);
            }
        }
    }
}

/* Whether the path has a version of torch, as "ops_torch28.so" or "torch-2.8/ops.so" do, and it is not this one's. */
static bool is_named_for_other_torch(rts_ctx *ctx, const rts_runtime *runtime, const rts_library *library)
{
    const rts_version *version = runtime->torch ? rts_version_parse(ctx, rts_s(runtime->torch->version)) : NULL;
    for (rts_str rest = rts_s(library->path); version && rts_str_seek(&rest, "torch");) {
        rts_str own =
            rts_s(rts_fmt(ctx, "%u%u", (unsigned)version->release[0], (unsigned)rts_version_part(version, 1)));
        size_t digits = 0;
        bool is_own = true;
        for (; rest.n && (rts_is_digit(*rest.at) || rts_is_one_of(*rest.at, "._-")); rest = rts_str_skip(rest, 1))
            if (rts_is_digit(*rest.at) && digits++ < own.n)
                is_own &= *rest.at == own.at[digits - 1];
        if (digits >= 2)
            return !is_own || digits < own.n;
    }
    return false;
}

/* "ops_v1.so" and "ops_v2.so" give the same text. */
static rts_str without_digits(rts_ctx *ctx, const char *path)
{
    rts_buf out = {.ctx = ctx};
    for (; *path; path++)
        if (!rts_is_digit(*path))
            rts_put_char(&out, *path);
    return rts_buf_str(&out);
}

static bool needs_backend(rts_ctx *ctx, const rts_library *library, rts_backend backend)
{
    for (size_t i = 0; i < library->needs.n; i++)
        if (backend_of_library(ctx, library->needs.at[i]) == backend)
            return true;
    return false;
}

/* Without AMD code any library counts, unless the package has another to load in its place: one that is named alike,
 * or one for ROCm beside one for CUDA. One that is named for another torch is not loaded at all. */
static const rts_obstacle *obstacle_without_alternative(rts_ctx *ctx, const rts_native_package *package,
                                                        const rts_runtime *runtime)
{
    const rts_obstacle *found = NULL;
    rts_map loadable = {0};
    bool has_rocm_side = false, has_obstacle = false;
    for (size_t i = 0; i < package->libraries.n; i++)
        has_obstacle |= package->libraries.at[i]->obstacle != NULL;
    for (size_t i = 0; has_obstacle && i < package->libraries.n; i++) {
        rts_library *library = package->libraries.at[i];
        if (library->obstacle || !library->is_parsed)
            continue;
        rts_map_put(ctx, &loadable, without_digits(ctx, library->path), library);
        has_rocm_side |= needs_backend(ctx, library, RTS_BACKEND_ROCM);
    }
    for (size_t i = 0; has_obstacle && i < package->libraries.n; i++) {
        const rts_obstacle *obstacle = package->libraries.at[i]->obstacle;
        bool is_runtime = obstacle && rts_eq(obstacle->code, RTS_OTHER_RUNTIME);
        if (!obstacle || (is_runtime && has_rocm_side) ||
            (package->version && is_named_for_other_torch(ctx, runtime, package->libraries.at[i])) ||
            rts_map_get(&loadable, without_digits(ctx, package->libraries.at[i]->path)))
            continue;
        if (!found || (is_runtime && !rts_eq(found->code, RTS_OTHER_RUNTIME)))
            found = obstacle;
    }
    return found;
}

/* The ROCm libraries that a torch carries have targets of their own, which do not make up for torch's. */
static bool has_own_code(rts_ctx *ctx, const rts_native_package *package)
{
    for (size_t i = 0; package->is_torch && i < package->libraries.n; i++)
        if (package->libraries.at[i]->has_amd_code && rts_is_torch_library(ctx, package->libraries.at[i]->file))
            return true;
    return false;
}

rts_code_summary *rts_summarise_code(rts_ctx *ctx, rts_native_package *package, const rts_runtime *runtime)
{
    rts_code_summary *summary = RTS_NEW(ctx, rts_code_summary);
    const rts_obstacle *nearest = NULL;
    rts_map lists = {0};
    bool has_amd_code = false, has_loadable = false, only_own = has_own_code(ctx, package);
    find_obstacles(ctx, package, runtime);
    summary->name = package->name;
    summary->version = package->version;
    for (size_t i = 0; i < package->libraries.n; i++) {
        rts_library *library = package->libraries.at[i];
        if (only_own && !rts_is_torch_library(ctx, library->file))
            continue;
        if (library->unknown && !library->is_foreign && !library->obstacle && !summary->unread_file) {
            summary->unread_file = rts_text_quote(ctx, rts_s(library->file));
            summary->unread_why = library->unknown;
        }
        has_amd_code |= library->has_amd_code;
        has_loadable |= library->has_amd_code && !library->obstacle;
        /* Of several for different runtimes, the one that lacks only symbols is the one that would be loaded. */
        if (library->has_amd_code && library->obstacle && (!nearest || library->missing_symbols.n))
            nearest = library->obstacle;
        if (!library->gfx.n || library->obstacle)
            continue;
        const char *list = rts_join(ctx, &library->gfx, " ");
        if (!rts_map_get(&lists, rts_s(list)))
            RTS_PUSH(ctx, summary->target_lists, list);
        rts_map_put(ctx, &lists, rts_s(list), library);
        summary->code_file = summary->code_file ? summary->code_file : rts_text_quote(ctx, rts_s(library->file));
    }
    /* The library that could not be read may be the one that works. */
    summary->obstacle = !has_amd_code                          ? obstacle_without_alternative(ctx, package, runtime)
                        : has_loadable || summary->unread_file ? NULL
                                                               : nearest;
    return summary;
}
