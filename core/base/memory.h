/* The context's arena, and the lists and strings that live in it.
 *
 * Nothing here is freed singly, and no function here returns on failure: it jumps back to rts_protect(), which every
 * public call goes through. So a NULL never means "out of memory". Two rules follow:
 *   - register a file or other handle with rts_defer() before allocating again;
 *   - never allocate inside a callback of another library, since the jump would skip that library's frames. */
#ifndef RTS_MEMORY_H
#define RTS_MEMORY_H

#include "core/base/str.h"

#include <stdarg.h>

#if defined(__MINGW32__) && !defined(__clang__)
#define RTS_PRINTF(string, first) __attribute__((format(gnu_printf, string, first)))
#elif defined(__GNUC__)
#define RTS_PRINTF(string, first) __attribute__((format(printf, string, first)))
#else
#define RTS_PRINTF(string, first)
#endif

typedef struct rts_ctx rts_ctx;
typedef struct rts_arena rts_arena;
typedef struct rts_cleanup rts_cleanup;

/* Runs `work`. False if memory ran out; the handles that `work` gave to rts_defer() have then been released. */
bool rts_protect(rts_ctx *ctx, void (*work)(rts_ctx *, void *), void *data);
/* Jumps back to the innermost rts_protect(). For when another library reports a lack of memory. */
_Noreturn void rts_out_of_memory(rts_ctx *ctx);

/* Zeroed memory, valid until the context closes or, in a scratch arena, until rts_scratch_free(). */
void *rts_alloc(rts_ctx *ctx, size_t size);
#define RTS_NEW(ctx, type) ((type *)rts_alloc(ctx, sizeof(type)))
/* Releases every handle and frees the arena. Only rts_close() calls this. */
void rts_memory_free(rts_ctx *ctx);

/* Calls `release(handle)` at rts_release(), on unwinding, or when the context closes. If this call
 * itself runs out of memory, it releases the handle first. */
rts_cleanup *rts_defer(rts_ctx *ctx, void (*release)(void *), void *handle);
void rts_release(rts_ctx *ctx, rts_cleanup *cleanup);

/* A scratch arena is for large, short-lived data. From rts_scratch_enter() on, allocations go to it. After
 * rts_scratch_leave() they go where they went before, so results can be copied out; rts_scratch_free() frees it.
 * A list that must outlive the scratch arena must not grow while that is in use. */
rts_arena *rts_scratch_enter(rts_ctx *ctx);
void rts_scratch_leave(rts_ctx *ctx, rts_arena *scratch);
void rts_scratch_free(rts_ctx *ctx, rts_arena *scratch);

/* A growing array, empty when zeroed: the items are at[0] to at[n - 1]. RTS_PUSH appends one, and may move them. */
#define RTS_LIST(type)                                                                                                 \
    struct {                                                                                                           \
        type *at;                                                                                                      \
        size_t n, room;                                                                                                \
    }
void *rts_list_grow(rts_ctx *ctx, void *items, size_t n, size_t *room, size_t size);
#define RTS_PUSH(ctx, list, ...)                                                                                       \
    do {                                                                                                               \
        (list).at = rts_list_grow(ctx, (void *)(list).at, (list).n, &(list).room, sizeof *(list).at);                  \
        (list).at[(list).n] = __VA_ARGS__;                                                                             \
        (list).n++;                                                                                                    \
    } while (0)
/* Gives `to` the items of `from` in an array of its own, so that changing one list leaves the other. Assigning a list
 * shares the array. The two may be the same list. */
void *rts_list_copy(rts_ctx *ctx, const void *items, size_t n, size_t size);
#define RTS_LIST_COPY(ctx, to, from)                                                                                   \
    do {                                                                                                               \
        (to).at = rts_list_copy(ctx, (const void *)(from).at, (from).n, sizeof *(to).at);                              \
        (to).room = (to).n = (from).n;                                                                                 \
    } while (0)
/* Empties a list, and leaves its array to the lists that share it. */
#define RTS_LIST_CLEAR(list) ((list).at = NULL, (list).n = (list).room = 0)

typedef RTS_LIST(const char *) rts_strings;
bool rts_strings_has(const rts_strings *list, const char *text);
/* Appends `text` unless it is there already. */
void rts_strings_add(rts_ctx *ctx, rts_strings *list, const char *text);
void rts_strings_sort(rts_strings *list);
const char *rts_join(rts_ctx *ctx, const rts_strings *list, const char *separator);
/* Splits at each of the characters in `separators`, trims the items, and leaves out empty ones. */
rts_strings rts_split(rts_ctx *ctx, const char *text, const char *separators);

/* These make NUL-terminated strings in the arena. rts_fmt() takes a format of printf(). */
char *rts_dup(rts_ctx *ctx, rts_str s);
char *rts_dup_lower(rts_ctx *ctx, rts_str s);
char *rts_fmt(rts_ctx *ctx, const char *format, ...) RTS_PRINTF(2, 3);
char *rts_vfmt(rts_ctx *ctx, const char *format, va_list arguments) RTS_PRINTF(2, 0);
/* Replaces every `old`. Without one, it returns `text` itself. */
const char *rts_replace(rts_ctx *ctx, const char *text, const char *old, const char *with);

/* A growing string. Start it as `rts_buf out = {.ctx = ctx}`. */
typedef struct {
    rts_ctx *ctx;
    char *at;
    size_t n, room;
} rts_buf;
void rts_put_str(rts_buf *out, rts_str s);
static inline void rts_put(rts_buf *out, const char *text) { rts_put_str(out, rts_s(text)); }
static inline void rts_put_char(rts_buf *out, char c) { rts_put_str(out, (rts_str){&c, 1}); }
void rts_putf(rts_buf *out, const char *format, ...) RTS_PRINTF(2, 3);
static inline const char *rts_buf_text(const rts_buf *out) { return out->at ? out->at : ""; }
static inline rts_str rts_buf_str(const rts_buf *out) { return (rts_str){rts_buf_text(out), out->n}; }

/* A hash table from text to pointers, empty when zeroed. Keys are not copied. A missing key gives NULL. */
typedef struct {
    struct rts_map_slot *slots;
    size_t n, room;
} rts_map;
void *rts_map_get(const rts_map *map, rts_str key);
void rts_map_put(rts_ctx *ctx, rts_map *map, rts_str key, void *value);
rts_map rts_map_copy(rts_ctx *ctx, const rts_map *map);

#endif
