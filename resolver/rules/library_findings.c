/* Puts into words what a package's libraries show. */
#include "core/base/text.h"
#include "core/model/package.h"
#include "resolver/rules/libraries.h"

static const char *title_of(rts_ctx *ctx, const rts_code_summary *summary)
{
    const char *version = summary->version;
    return rts_text_quote(ctx, rts_s(version ? rts_fmt(ctx, "%s %s", summary->name, version) : summary->name));
}

/* For a package that is known by its name; a folder or a lone library is not. */
static const char *rebuild_hint(rts_ctx *ctx, const rts_code_summary *summary, const char *wanted)
{
    const char *name = rts_text_quote(ctx, rts_s(summary->name));
    if (!summary->version)
        return rts_fmt(ctx, "get a build %s, or build it from source", wanted);
    if (rts_is_build_package(ctx, summary->name))
        return "`rocm-torch-select install` chooses a set of builds that go together and serve the GPU";
    return rts_fmt(ctx, "install a build of %s %s, build it from source, or do without it", name, wanted);
}

static void add_obstacle(rts_ctx *ctx, rts_findings *findings, const rts_code_summary *summary, rts_severity severity)
{
    const rts_obstacle *obstacle = summary->obstacle;
    const rts_package_info *info = rts_package_named(ctx, summary->name);
    /* The bytes cannot show that a package catches the failure and goes on, as torchao does. The catalog can. */
    if (info->match == RTS_MATCH_TABLE && rts_eq(rts_json_str(info->record, "mismatch"), "warn"))
        severity = RTS_WARNING;
    const char *wanted = rts_eq(obstacle->code, RTS_OTHER_TORCH) ? "for this torch" : "for this GPU runtime";
    RTS_PUSH(ctx, *findings,
             rts_finding_new(ctx, severity, obstacle->code, rebuild_hint(ctx, summary, wanted),
                             rts_fmt(ctx, "%s has a library that cannot be loaded\n%s %s", title_of(ctx, summary),
                                     obstacle->file, obstacle->reason)));
}

static const char *all_targets(rts_ctx *ctx, const rts_code_summary *summary)
{
    rts_strings each = rts_split(ctx, rts_join(ctx, &summary->target_lists, " "), " "), all = {0};
    for (size_t i = 0; i < each.n && all.n < 64; i++)
        rts_strings_add(ctx, &all, each.at[i]);
    return rts_join(ctx, &all, ", ");
}

static void add_missing_code(rts_ctx *ctx, rts_findings *findings, const rts_code_summary *summary,
                             const rts_strings *targets, rts_severity severity)
{
    rts_strings unserved = {0}, partly_served = {0};
    for (size_t i = 0; i < targets->n; i++) {
        size_t serving = rts_lists_serving(ctx, summary, targets->at[i]);
        if (serving < summary->target_lists.n)
            rts_strings_add(ctx, serving ? &partly_served : &unserved, targets->at[i]);
    }
    if (unserved.n) {
        const char *names = rts_join(ctx, &unserved, ", ");
        const char *hint = rebuild_hint(ctx, summary, rts_fmt(ctx, "with code for %s", names));
        RTS_PUSH(ctx, *findings,
                 rts_finding_new(ctx, severity, "no-gpu-code", hint,
                                 rts_fmt(ctx, "%s has no GPU code for %s\nit has code for %s", title_of(ctx, summary),
                                         names, all_targets(ctx, summary))));
    }
    if (partly_served.n)
        RTS_PUSH(ctx, *findings,
                 rts_finding_new(ctx, RTS_NOTE, "no-gpu-code",
                                 "that is no fault if it loads one of several; `rocm-torch-select inspect` lists them",
                                 rts_fmt(ctx, "only some libraries of %s have GPU code for %s", title_of(ctx, summary),
                                         rts_join(ctx, &partly_served, ", "))));
}

rts_findings rts_code_findings(rts_ctx *ctx, const rts_code_summary *summary, const rts_strings *targets,
                               rts_severity of_fault)
{
    rts_findings findings = {0};
    if (summary->obstacle)
        add_obstacle(ctx, &findings, summary, of_fault);
    if (!summary->unread_file)
        add_missing_code(ctx, &findings, summary, targets, of_fault);
    else
        RTS_PUSH(
            ctx, findings,
            rts_finding_new(ctx, RTS_WARNING, "unreadable-library",
                            rts_json_str(rts_catalog_find(ctx, RTS_FINDINGS, "code", "unreadable-library"), "cure"),
                            rts_fmt(ctx, "the GPU code of %s is unknown\n%s: %s", title_of(ctx, summary),
                                    summary->unread_file, summary->unread_why)));
    return findings;
}
