/* Adds the ordinary dependencies to a set. It takes the newest version that all the limits met so far allow, and
 * never backtracks, which is enough for what the GPU packages require. An application's versions are an
 * installer's choice, and are taken as they are. */
#include "resolver/download/dependencies.h"
#include "core/base/limits.h"
#include "core/base/url.h"
#include "resolver/index/page.h"
#include "resolver/index/remote_wheel.h"

typedef struct {
    const char *name;
    rts_requirements limits;
    const rts_version *resolved; /* the installer's choice, which replaces the limits */
    rts_wheel *wheel;            /* NULL until one is found, and again when a new limit rules it out */
    unsigned listed_in;          /* the last pass that listed it */
    rts_strings extras;          /* those whose requirements this pass has queued; "" stands for none */
} dependency;

typedef struct {
    rts_ctx *ctx;
    rts_net *net;
    const rts_plan *plan;
    RTS_LIST(rts_user_index) indexes; /* in the form that requests take */
    rts_map by_name;
    rts_requirements queue;
    rts_download_list *list;
    unsigned pass;
    bool again; /* this pass met a pending request, or ruled out a file that it had listed */
} resolution;

static dependency *dependency_named(resolution *r, const char *name)
{
    dependency *found = rts_map_get(&r->by_name, rts_s(name));
    if (!found) {
        found = RTS_NEW(r->ctx, dependency);
        found->name = name;
        rts_map_put(r->ctx, &r->by_name, rts_s(name), found);
    }
    return found;
}

static bool is_usable(const resolution *r, const dependency *wanted, const rts_wheel *file)
{
    if (wanted->resolved)
        return !rts_version_compare(file->version, wanted->resolved);
    for (size_t i = 0; i < wanted->limits.n; i++)
        if (!rts_specifier_allows(&wanted->limits.at[i]->spec, file->version))
            return false;
    return file->tags.n && !file->yanked && rts_python_satisfies(r->ctx, &r->plan->python, file->requires_python);
}

/* A final release beats a pre-release; then the newer wins, then the wheel with the closer tags. */
static bool is_better(const rts_python *python, const rts_wheel *a, const rts_wheel *b)
{
    int order = (int)rts_version_is_pre(b->version) - (int)rts_version_is_pre(a->version);
    order = order ? order : rts_version_compare(a->version, b->version);
    if (order || !a->tags.n || !b->tags.n)
        return order ? order > 0 : a->tags.n > 0;
    return rts_tags_preference(python, a->tags) > rts_tags_preference(python, b->tags);
}

static void fail_to_read(resolution *r, const char *url, const char *why)
{
    rts_fail(r->ctx, RTS_EXIT_NETWORK, "index-unavailable", "try again later", "could not read %s: %s", url, why);
}

/* False if the page is pending or has failed, so that the next index must not be asked. */
static bool look_on(resolution *r, const char *index, bool is_flat, dependency *wanted)
{
    const rts_python *python = &r->plan->python;
    if (!index || wanted->wheel)
        return true;
    rts_page *page =
        is_flat ? rts_page_load(r->net, index, NULL, false, python)
                : rts_page_load(r->net, rts_url_below(r->ctx, index, wanted->name), wanted->name, false, python);
    r->again |= page->state == RTS_PENDING;
    if (page->state == RTS_FAILED && !page->empty)
        fail_to_read(r, page->url, page->failure);
    if (page->state == RTS_PENDING || r->ctx->status)
        return false;
    const rts_wheels *files = rts_files_all(rts_page_files(page, wanted->name, python));
    for (size_t i = 0; i < files->n; i++) {
        rts_wheel *each = files->at[i];
        if ((!wanted->wheel || is_better(python, each, wanted->wheel)) && is_usable(r, wanted, each) &&
            rts_wheel_url(r->net, each))
            wanted->wheel = each;
    }
    return true;
}

static const char *describe(rts_ctx *ctx, const dependency *wanted)
{
    rts_strings limits = {0};
    if (wanted->resolved)
        return rts_fmt(ctx, "%s==%s", wanted->name, wanted->resolved->text);
    for (size_t i = 0; i < wanted->limits.n; i++)
        RTS_PUSH(ctx, limits, rts_specifier_text(ctx, &wanted->limits.at[i]->spec));
    return rts_fmt(ctx, "%s%s", wanted->name, rts_join(ctx, &limits, ","));
}

static bool look_on_users_indexes(resolution *r, dependency *wanted)
{
    for (size_t i = 0; i < r->indexes.n; i++)
        if (!look_on(r, r->indexes.at[i].url, r->indexes.at[i].is_flat, wanted))
            return false;
    return true;
}

/* The set's index comes first, since it mirrors the versions that the set was tested with; but an installer chose
 * an application's packages from the user's indexes. */
static void find(resolution *r, dependency *wanted)
{
    const rts_plan *plan = r->plan;
    if ((!wanted->resolved || look_on_users_indexes(r, wanted)) &&
        look_on(r, plan->index_url, plan->find_links, wanted) && look_on_users_indexes(r, wanted) && !wanted->wheel)
        rts_fail(r->ctx, RTS_EXIT_NO_SET, "incomplete-index",
                 "set PIP_INDEX_URL, or add `-- --extra-index-url URL`, for an index that has it",
                 "%s is needed, and neither the set's index nor the default one has a wheel of it for Python %s on %s",
                 describe(r->ctx, wanted), rts_python_name(r->ctx, &plan->python), rts_os_title(plan->python.os));
}

/* Reads the wheel's size and metadata; false while that is under way. An sdist's dependencies are not followed
 * unless selection has read them. */
static bool open_wheel(resolution *r, rts_wheel *wheel)
{
    if (!wheel->tags.n || rts_wheel_metadata(wheel))
        return true;
    const rts_remote *remote = rts_remote_read(r->net, wheel, RTS_READ_METADATA);
    r->again |= remote->state == RTS_PENDING;
    if (remote->state == RTS_FAILED || remote->state == RTS_ABSENT)
        fail_to_read(r, wheel->filename, remote->failure);
    if (remote->state != RTS_READY)
        return false;
    wheel->size = remote->size;
    wheel->contents = &remote->contents;
    return true;
}

/* An sdist that the catalog does not know is assumed to build with the same tools as the SDK's. */
static void queue_build_tools(resolution *r, const rts_wheel *sdist)
{
    rts_ctx *ctx = r->ctx;
    const rts_json *record = rts_package_named(ctx, sdist->name)->record;
    if (!rts_json_get(record, "builds_with"))
        record = rts_package_named(ctx, rts_sdk_package(ctx, RTS_SDK_META))->record;
    rts_strings tools = rts_json_strings(ctx, record, "builds_with");
    for (size_t i = 0; i < tools.n; i++) {
        const rts_requirement *each = rts_requirement_parse(ctx, rts_s(tools.at[i]));
        if (each)
            RTS_PUSH(ctx, r->queue, each);
    }
}

/* The default index has such a package for CUDA, or for any torch at all, so only selection may choose it. */
static bool is_for_selection(resolution *r, const char *name)
{
    rts_role role = rts_package_role(r->ctx, name);
    if (r->plan->backend != RTS_BACKEND_ROCM || (role != RTS_ROLE_EXTENSION && role != RTS_ROLE_CUDA) ||
        dependency_named(r, name)->resolved)
        return false;
    if (role == RTS_ROLE_EXTENSION)
        rts_strings_add(r->ctx, &r->list->unchosen, name);
    return true;
}

static void queue_requirements(resolution *r, const rts_wheel *wheel, const rts_strings *extras)
{
    const rts_metadata *metadata = rts_wheel_metadata(wheel);
    for (size_t i = 0; metadata && i < metadata->requires.n; i++) {
        const rts_requirement *each = metadata->requires.at[i];
        if (rts_plan_member(r->plan, each->name) || !rts_requirement_applies(r->ctx, each, &r->plan->python, extras))
            continue;
        if (rts_plan_provider(r->ctx, r->plan, each->name) || is_for_selection(r, each->name))
            r->list->departs = true;
        else if (!rts_is_build_package(r->ctx, each->name))
            RTS_PUSH(r->ctx, r->queue, each);
    }
}

static void list_file(resolution *r, rts_wheel *wheel)
{
    RTS_PUSH(r->ctx, r->list->files, wheel);
    if (!wheel->tags.n && !r->plan->libtorch)
        queue_build_tools(r, wheel);
}

/* False while it has no file. */
static bool list_dependency(resolution *r, dependency *wanted)
{
    if (!wanted->wheel)
        find(r, wanted);
    if (wanted->wheel && wanted->listed_in != r->pass) {
        wanted->listed_in = r->pass;
        wanted->extras.n = 0;
        list_file(r, wanted->wheel);
    }
    return wanted->wheel;
}

static void rule_out(resolution *r, dependency *wanted)
{
    wanted->wheel = NULL;
    r->again = true;
}

static void add_limit(resolution *r, dependency *wanted, const rts_requirement *limit)
{
    bool known = !limit->spec.n;
    for (size_t i = 0; !known && i < wanted->limits.n; i++)
        known =
            rts_eq(rts_specifier_text(r->ctx, &wanted->limits.at[i]->spec), rts_specifier_text(r->ctx, &limit->spec));
    if (!known)
        RTS_PUSH(r->ctx, wanted->limits, limit);
    if (wanted->wheel && !is_usable(r, wanted, wanted->wheel))
        rule_out(r, wanted);
}

static void satisfy(resolution *r, const rts_requirement *requirement)
{
    dependency *wanted = dependency_named(r, requirement->name);
    add_limit(r, wanted, requirement);
    if (!list_dependency(r, wanted) || !open_wheel(r, wanted->wheel))
        return;
    /* Not every page gives Requires-Python. */
    const rts_metadata *metadata = rts_wheel_metadata(wanted->wheel);
    if (metadata && metadata->requires_python)
        wanted->wheel->requires_python = metadata->requires_python;
    if (!is_usable(r, wanted, wanted->wheel)) {
        rule_out(r, wanted);
        return;
    }
    size_t known = wanted->extras.n;
    rts_strings_add(r->ctx, &wanted->extras, "");
    for (size_t i = 0; i < requirement->extras.n; i++)
        rts_strings_add(r->ctx, &wanted->extras, requirement->extras.at[i]);
    if (wanted->extras.n > known)
        queue_requirements(r, wanted->wheel, &requirement->extras);
}

static void one_pass(resolution *r, const rts_download_request *request)
{
    const rts_wheels *application = &request->application;
    r->pass++;
    r->again = false;
    r->queue.n = 0;
    *r->list = (rts_download_list){0};
    for (size_t i = 0; i < r->plan->members.n; i++) {
        const rts_member *member = r->plan->members.at[i];
        list_file(r, member->wheel);
        r->list->departs |= member->replaces != NULL;
        if (open_wheel(r, member->wheel))
            queue_requirements(r, member->wheel, &member->extras);
    }
    for (size_t i = 0; i < application->n && !r->ctx->status; i++)
        if (!rts_plan_provider(r->ctx, r->plan, application->at[i]->name))
            list_dependency(r, dependency_named(r, application->at[i]->name));
    for (size_t i = 0; i < request->more.n; i++)
        RTS_PUSH(r->ctx, r->queue, request->more.at[i]);
    for (size_t i = 0; i < r->queue.n && !r->ctx->status; i++) {
        satisfy(r, r->queue.at[i]);
        if (r->by_name.n > RTS_MAX_DOWNLOAD || r->queue.n > RTS_MAX_REQUIREMENTS)
            rts_fail(r->ctx, RTS_EXIT_NETWORK, "limit-exceeded", NULL,
                     "the dependencies pass the limit of %d packages or %d requirements", RTS_MAX_DOWNLOAD,
                     RTS_MAX_REQUIREMENTS);
    }
}

static void pin_resolved(resolution *r, const rts_wheel *given)
{
    dependency *pinned = dependency_named(r, given->name);
    pinned->resolved = given->version;
    pinned->wheel = given->url ? rts_wheel_from_filename(r->ctx, given->filename) : NULL;
    if (pinned->wheel) {
        pinned->wheel->url = rts_net_direct_address(r->net, given->url, false);
        pinned->wheel->sha256 = given->sha256;
        pinned->resolved = pinned->wheel->version;
    }
}

bool rts_resolve_dependencies(rts_net *net, const rts_download_request *request, rts_download_list *list)
{
    resolution r = {.ctx = net->ctx, .net = net, .plan = request->plan, .list = list};
    for (size_t i = 0; i < request->indexes.n; i++) {
        rts_user_index given = request->indexes.at[i];
        RTS_PUSH(r.ctx, r.indexes, (rts_user_index){rts_net_direct_address(net, given.url, true), given.is_flat});
    }
    for (size_t i = 0; i < request->application.n; i++)
        pin_resolved(&r, request->application.at[i]);
    do {
        while (rts_net_wait(net))
            continue;
        one_pass(&r, request);
    } while (r.again && !r.ctx->status);
    return !r.ctx->status;
}
