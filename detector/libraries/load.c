/* Reads the libraries that were found, and follows a split one to its .kpack files. */
#include "core/base/ctx.h"
#include "core/base/text.h"
#include "detector/libraries/libraries.h"

#define PLACEHOLDER "@GFXARCH@"

rts_finder *rts_finder_new(rts_ctx *ctx)
{
    rts_finder *finder = RTS_NEW(ctx, rts_finder);
    *finder = (rts_finder){.ctx = ctx, .opener = rts_opener_new(ctx), .reader = rts_binary_reader_new(ctx)};
    return finder;
}

/* "torch/lib/../.kpack" as "torch/.kpack". */
static const char *without_dots(rts_ctx *ctx, const char *path)
{
    rts_strings parts = rts_split(ctx, path, "/\\"), kept = {0};
    for (size_t i = 0; i < parts.n; i++)
        if (rts_eq(parts.at[i], "..") && kept.n)
            kept.n--;
        else if (!rts_eq(parts.at[i], "."))
            RTS_PUSH(ctx, kept, parts.at[i]);
    return rts_join(ctx, &kept, "/");
}

/* The files of a folder that is given relative to the library. */
static rts_kpacks files_beside(rts_finder *finder, const rts_library *library, rts_str folder)
{
    rts_ctx *ctx = finder->ctx;
    rts_kpacks files = {0};
    rts_strings names = {0};
    if (library->place->member) {
        const char *path = without_dots(ctx, rts_fmt(ctx, "%s/../%.*s", library->path, RTS_SHOW(folder)));
        const rts_kpacks *listed = rts_map_get(&finder->kpack_folders, rts_s(path));
        return listed ? *listed : files;
    }
    const char *path = rts_path(ctx, rts_path_parent(ctx, library->place->file), rts_dup(ctx, folder));
    rts_os_list(ctx, path, &names);
    for (size_t i = 0; i < names.n; i++) {
        rts_place *place = RTS_NEW(ctx, rts_place);
        place->file = rts_path(ctx, path, names.at[i]);
        RTS_PUSH(ctx, files, (rts_kpack){names.at[i], place});
    }
    return files;
}

static const rts_library *read_kpack(rts_finder *finder, const rts_place *place)
{
    rts_ctx *ctx = finder->ctx;
    rts_str key =
        rts_s(rts_fmt(ctx, "%s\n%llu", place->file, (unsigned long long)(place->member ? place->member->offset : 0)));
    rts_library *kpack = rts_map_get(&finder->kpacks_read, key);
    rts_source source;
    if (kpack)
        return kpack;
    rts_map_put(ctx, &finder->kpacks_read, key, kpack = RTS_NEW(ctx, rts_library));
    if (rts_place_open(finder->opener, place, &source) || !rts_read_kpack(finder->reader, &source, kpack))
        kpack->gfx.n = 0;
    rts_place_close(finder->opener);
    return kpack;
}

static void add_targets_of(rts_finder *finder, const rts_kpack *file, rts_library *library)
{
    const rts_library *kpack = read_kpack(finder, file->place);
    for (size_t i = 0; i < kpack->gfx.n; i++)
        rts_library_add_target(finder->ctx, library, rts_s(kpack->gfx.at[i]));
    if (!kpack->gfx.n)
        library->unknown = rts_fmt(finder->ctx, "its GPU code is in %s, which cannot be read",
                                   rts_text_quote(finder->ctx, rts_s(file->name)));
}

/* The runtime puts the GPU's target in place of the placeholder, so the names of the files that match are the targets.
 * A path without one names a file that lists its own. */
static void follow_search_path(rts_finder *finder, rts_library *library, rts_str path)
{
    rts_ctx *ctx = finder->ctx;
    rts_str pattern = rts_str_last(path, "/\\");
    rts_kpacks files = files_beside(finder, library, rts_str_head(path, path.n - pattern.n));
    size_t at = rts_str_find(pattern, PLACEHOLDER);
    const char *before = rts_dup(ctx, rts_str_head(pattern, at));
    const char *after = at == RTS_NOWHERE ? NULL : rts_dup(ctx, rts_str_skip(pattern, at + strlen(PLACEHOLDER)));
    for (size_t i = 0; i < files.n; i++) {
        rts_str target = rts_s(files.at[i].name);
        if (!after && rts_str_is(target, before))
            add_targets_of(finder, &files.at[i], library);
        /* "blas_@GFXARCH@" must not take the files of "blas_lt_@GFXARCH@". */
        else if (after && rts_str_eat(&target, before) && rts_str_drop_suffix(&target, after) &&
                 rts_str_find(target, "gfx") == 0)
            rts_library_add_target(ctx, library, target);
    }
}

static void load_library(rts_finder *finder, rts_library *library, bool with_symbols)
{
    rts_source source;
    if (library->unknown)
        return;
    library->unknown = rts_place_open(finder->opener, library->place, &source);
    if (!library->unknown)
        rts_read_library(finder->reader, &source, library, with_symbols);
    rts_place_close(finder->opener);
    for (size_t i = 0; i < library->kpacks.n; i++)
        follow_search_path(finder, library, rts_s(library->kpacks.at[i]));
    if (library->kpacks.n && !library->gfx.n && !library->unknown)
        library->unknown = rts_fmt(finder->ctx, "its GPU code is in other files, %s, and none is there",
                                   rts_text_quote(finder->ctx, rts_s(library->kpacks.at[0])));
    if (library->unknown)
        library->gfx.n = 0;
}

void rts_load_package(rts_finder *finder, rts_native_package *package, bool with_symbols)
{
    for (size_t i = 0; i < package->libraries.n && !rts_cancelled(finder->ctx); i++)
        load_library(finder, package->libraries.at[i], with_symbols);
}

void rts_load_torch(rts_finder *finder, rts_native_package *torch, const rts_native_packages *users)
{
    bool with_symbols = false;
    for (size_t i = 0; i < users->n; i++)
        for (size_t j = 0; j < users->at[i]->libraries.n; j++)
            with_symbols |= users->at[i]->libraries.at[j]->takes.n > 0;
    for (size_t i = 0; i < torch->libraries.n; i++)
        if (rts_is_torch_library(finder->ctx, torch->libraries.at[i]->file))
            load_library(finder, torch->libraries.at[i], with_symbols);
}
