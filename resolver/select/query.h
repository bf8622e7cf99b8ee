/* The question that selection answers: which packages, for which GPUs and Python, from where. */
#ifndef RTS_QUERY_H
#define RTS_QUERY_H

#include "core/base/ctx.h"
#include "core/model/plan.h"
#include "resolver/select/manifest.h"

/* A GPU to serve: one target, or a family of which any member will do. */
typedef struct {
    rts_strings targets;
    const char *family; /* set only when a family was asked for; RTS_ALL_TARGETS takes whatever a build offers */
} rts_need;

/* A package that the query wants, or only limits in case the set holds it. */
typedef struct {
    const char *name;
    const rts_package_info *info;
    rts_specifier limit;
    rts_strings extras;
    bool wanted;
    bool wanted_if_offered;
} rts_query_package;

/* The options that shape a question, as the user gave them. */
typedef struct {
    const char *torch, *rocm, *packages, *channel, *layout, *index_url;
    rts_strings manifests;
    rts_backend backend;
    bool no_default_packages; /* without --packages, want nothing yet: an application will say what it needs */
    bool prints_line;         /* the answer may be used as a pip line with --index-url */
    bool bare_url, pre, libtorch, allow_override, explain;
    /* Gives the index of ordinary packages, or NULL. It is called only if a wanted package comes from there. */
    const char *(*default_index)(void *data);
    void *default_index_data;
} rts_query_settings;

typedef struct {
    const rts_query_settings *settings;
    const rts_machine *machine;
    rts_python python;
    rts_backend backend;
    RTS_LIST(rts_need) needs; /* empty for any backend but ROCm */
    RTS_LIST(rts_query_package) packages;
    rts_map package_places; /* a name, and its index in `packages` */
    rts_strings stacks;     /* those that are wanted. The first one's builds are ranked */
    rts_specifier rocm;
    bool torch_is_exact, rocm_is_exact; /* an exact pin lets a known-bad or yanked build through */
    rts_strings channels;
    bool channels_given;
    const char *index_url;
    rts_layout layout;
    bool bare_url; /* only the index's URL will be passed on, so device wheels will not do */
    bool pre, libtorch, allow_override, explain;
    rts_manifests sources, artifacts;

    /* Set on the copies that a search makes for its own use. */
    const rts_manifest *artifact; /* the manifest that is being confirmed */
    rts_wheel *leader;            /* the chosen file of a package that pins the root, such as vLLM */
    bool lenient;                 /* a follower that merely ought to match the root may differ, with a warning */
} rts_query;

/* From the settings and the selected GPUs. `limits` are an application's requirements and constraints, or NULL; they
 * limit packages and want none. NULL after failing with exit 2. */
rts_query *rts_query_new(rts_ctx *ctx, const rts_machine *machine, const rts_query_settings *settings,
                         const rts_requirements *limits);
/* The calls below change a query's lists in place, so they must not be given a query that was copied by assignment. */
rts_query *rts_query_copy(rts_ctx *ctx, const rts_query *query);

/* Limits the package's version, if the set comes to hold it. A label of another backend is dropped, with a note. */
void rts_query_limit(rts_ctx *ctx, rts_query *query, const rts_requirement *requirement);
/* The same, and asks for the package with its extras, its root, and whatever its record needs. A name that is not in
 * the catalog is taken from the default index. For an application's requirement, pass what rts_treatment_of() says. */
void rts_query_want(rts_ctx *ctx, rts_query *query, const rts_requirement *requirement);
/* Asks for a package by name, or stops asking for it; its root stays wanted. */
void rts_query_set_wanted(rts_ctx *ctx, rts_query *query, const char *name, bool wanted);
/* Drops the limit on one package, or with NULL on all. */
void rts_query_unlimit(rts_ctx *ctx, rts_query *query, const char *name);
/* Never NULL: a package that the query does not name is neither wanted nor limited. */
const rts_query_package *rts_query_package_named(const rts_query *query, const char *name);
static inline bool rts_query_wants(const rts_query *query, const char *name)
{
    return rts_query_package_named(query, name)->wanted;
}
static inline const rts_specifier *rts_query_limit_of(const rts_query *query, const char *name)
{
    return &rts_query_package_named(query, name)->limit;
}
bool rts_query_wants_nothing(const rts_query *query);
/* Whether it wants more than ordinary packages, such as the onnxruntime that stands for onnxruntime-gpu. */
bool rts_query_needs_set(rts_ctx *ctx, const rts_query *query);
/* Adds an optional part of the SDK to any set that has the SDK and offers the part. It rules out no set. */
void rts_query_want_if_offered(rts_ctx *ctx, rts_query *query, const char *name);
/* The stack whose builds are ranked: the default root's, unless only others are wanted. */
const char *rts_query_stack(rts_ctx *ctx, const rts_query *query);
/* Reads --packages into the query. False after failing with exit 2. */
bool rts_query_read_packages(rts_ctx *ctx, rts_query *query);

/* The targets of all its needs. */
rts_strings rts_query_targets(rts_ctx *ctx, const rts_query *query);
/* For a sentence: "gfx1100 and gfx120X-all". */
const char *rts_query_gpus(rts_ctx *ctx, const rts_query *query);
/* Whether --gpu all was given. */
bool rts_query_is_for_all(const rts_query *query);
/* Whether a set may go without that target, because it was asked for only as one of a family. */
bool rts_query_can_spare(const rts_query *query, const char *gfx);

/* query_installed.c */
/* The same question for this very build of a root, on the channel that its label points to. */
rts_query *rts_query_pinned(rts_ctx *ctx, const rts_query *given, const rts_wheel *root);
/* Whether an installed set, with the other packages of query->machine, answers the query. */
bool rts_query_allows(rts_ctx *ctx, const rts_query *query, const rts_plan *installed);
/* The channel that publishes ROCm versions of this form. */
const char *rts_channel_of_rocm(const rts_version *rocm);
/* Negative if `a` is the better build of a root: the highest version, then the newest ROCm or CUDA. */
int rts_rank(const rts_wheel *a, const rts_wheel *b);

#endif
