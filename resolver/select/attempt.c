/* An attempt's outcome, and its access to pages and wheels. */
#include "resolver/select/attempt.h"

rts_attempt rts_attempt_new(rts_search *search, rts_index *index, rts_wheel *root)
{
    const char *publisher = rts_json_str(index->record, "publisher");
    rts_build build = {.torch = rts_eq(root->name, rts_default_root(search->ctx)) ? root->version : NULL,
                       .rocm = root->rocm,
                       .publisher = publisher ? publisher : rts_publisher_of(root, index->layout),
                       .layout = index->layout,
                       .os = search->query->python.os,
                       .wsl = search->query->machine->wsl,
                       .family = index->family,
                       .backend = search->query->backend};
    return (rts_attempt){.search = search, .ctx = search->ctx, .index = index, .root = root, .build = build};
}

bool rts_attempt_lose(rts_attempt *attempt, const char *code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *reason = rts_vfmt(attempt->ctx, format, arguments);
    va_end(arguments);
    if (!attempt->code) {
        attempt->code = code;
        attempt->reason = reason;
    }
    return false;
}

void rts_attempt_note(rts_attempt *attempt, rts_severity severity, const char *code, const char *hint,
                      const char *message)
{
    rts_findings_append(attempt->ctx, &attempt->plan->findings,
                        rts_finding_new(attempt->ctx, severity, code, hint, message));
}

bool rts_attempt_drop_target(rts_attempt *attempt, const char *gfx, const char *code, const char *reason)
{
    const rts_query *query = attempt->search->query;
    rts_strings *targets = &attempt->plan->targets, kept = {0};
    for (size_t i = 0; i < targets->n; i++)
        if (!rts_eq(targets->at[i], gfx))
            RTS_PUSH(attempt->ctx, kept, targets->at[i]);
    for (size_t i = 0; i < query->needs.n; i++) {
        bool served = kept.n && rts_eq(query->needs.at[i].family, RTS_ALL_TARGETS);
        for (size_t j = 0; j < kept.n; j++)
            served |= rts_strings_has(&query->needs.at[i].targets, kept.at[j]);
        if (!served)
            return rts_attempt_lose(attempt, code, "%s", reason);
    }
    *targets = kept;
    if (!rts_query_is_for_all(query))
        rts_attempt_note(attempt, RTS_WARNING, "family-member-left-out", NULL,
                         rts_fmt(attempt->ctx, "this set does not serve %s: %s", gfx, reason));
    return true;
}

static rts_files *files_of_page(rts_attempt *attempt, rts_page *page, const char *project)
{
    if (rts_search_use(attempt->search, page))
        return rts_page_files(page, project, &attempt->search->query->python);
    attempt->pending |= page->state == RTS_PENDING;
    if (page->state == RTS_FAILED && !attempt->failure)
        attempt->failure = rts_fmt(attempt->ctx, "%s: %s", page->url, page->failure);
    return NULL;
}

rts_files *rts_attempt_files_if_any(rts_attempt *attempt, const rts_index *index, const char *project)
{
    return files_of_page(attempt, rts_index_page(attempt->search, index, project, &attempt->search->query->python),
                         project);
}

/* Whether every set that the catalog calls whole has a member of this name, and the query cannot do without it. */
static bool is_in_every_set(const rts_attempt *attempt, const char *name)
{
    const char *target;
    const rts_package_info *package = rts_package_named(attempt->ctx, name),
                           *parent = rts_device_wheel_parent(attempt->ctx, name, &target);
    if (parent)
        return (parent->is_default || parent->part) && !rts_query_can_spare(attempt->search->query, target);
    return package->is_default || package->part || package->role == RTS_ROLE_TRITON ||
           rts_is_sdk_libraries(attempt->ctx, name);
}

rts_files *rts_attempt_files_on(rts_attempt *attempt, const rts_index *index, const char *project)
{
    rts_page *page = rts_index_page(attempt->search, index, project, &attempt->search->query->python);
    /* The default index's listing is too large to read. */
    if (page->state == RTS_ABSENT && (index == attempt->index || index->record))
        rts_page_verify_absence(
            page, index == attempt->index && index->roots && is_in_every_set(attempt, project) &&
                      rts_catalog_has_set(attempt->search, index, attempt->root, &attempt->plan->targets));
    return files_of_page(attempt, page, project);
}

rts_index *rts_attempt_index_of(rts_attempt *attempt, const char *name, const char *from)
{
    rts_index *index = rts_index_from(attempt->search, attempt->index, from);
    if (!index && !attempt->failure)
        attempt->failure = rts_fmt(
            attempt->ctx,
            rts_eq(from, "default") ? "the index of %s: no setting names the default index, and neither pip nor uv is "
                                      "here to ask; set PIP_INDEX_URL"
                                    : "the index of %s: the catalog has no channel with the id that its record names",
            name);
    return index;
}

rts_wheel *rts_attempt_open(rts_attempt *attempt, rts_wheel *wheel, unsigned parts)
{
    rts_ctx *ctx = attempt->ctx;
    const rts_remote *remote =
        rts_remote_read(attempt->search->net, wheel, parts | (attempt->search->any_python ? RTS_READ_ANY_PYTHON : 0));
    const rts_metadata *metadata = remote->contents.metadata;
    attempt->opened = true;
    attempt->pending |= remote->state == RTS_PENDING;
    if (remote->state == RTS_FAILED && !attempt->failure)
        attempt->failure = rts_fmt(ctx, "%s: %s", remote->url, remote->failure);
    attempt->index->gives_files |= remote->state == RTS_READY;
    if (remote->state == RTS_ABSENT && !attempt->index->withheld)
        attempt->index->withheld = rts_fmt(ctx, "%s: %s", remote->url, remote->failure);
    if (remote->state == RTS_ABSENT)
        rts_attempt_lose(attempt, "incomplete-index", "%s is listed but cannot be had: %s", wheel->name,
                         remote->failure);
    if (remote->state != RTS_READY)
        return NULL;
    /* An installer would refuse each of these, after the download. */
    if (metadata &&
        (!rts_eq(metadata->name, wheel->name) || rts_version_compare_release(metadata->version, wheel->version)))
        rts_attempt_lose(attempt, "incomplete-index", "the file of %s holds %s %s", wheel->name, metadata->name,
                         metadata->version->text);
    else if (metadata && metadata->malformed)
        rts_attempt_lose(attempt, "incomplete-index", "%s has a malformed requirement: %.200s", wheel->name,
                         metadata->malformed);
    else if (metadata && !rts_python_satisfies(ctx, &attempt->search->query->python, metadata->requires_python))
        rts_attempt_lose(attempt, "unsupported-python", "%s requires Python %.200s", wheel->name,
                         metadata->requires_python);
    rts_wheel *copy = RTS_NEW(ctx, rts_wheel);
    *copy = *wheel;
    copy->size = remote->size;
    copy->contents = &remote->contents;
    return attempt->code ? NULL : copy;
}

rts_member *rts_attempt_add_direct(rts_attempt *attempt, rts_wheel *wheel, const rts_index *index)
{
    rts_member *member = rts_plan_add(attempt->ctx, attempt->plan, wheel);
    member->direct = true;
    member->index_url = index == attempt->index ? NULL : index->url;
    return member;
}

void rts_attempt_add_device_extras(rts_attempt *attempt, rts_member *member)
{
    const rts_plan *plan = attempt->plan;
    for (size_t i = 0; plan->layout == RTS_LAYOUT_DEVICE && i < plan->targets.n; i++) {
        const char *extra = rts_device_extra(attempt->ctx, member->wheel->name, plan->targets.at[i]);
        if (extra)
            RTS_PUSH(attempt->ctx, member->extras, extra);
    }
}
