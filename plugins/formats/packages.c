/* Puts the records of packages.json, compatibility.json and substitutes.json into sentences. */
#include "plugins/formats/packages.h"
#include "core/model/package.h"
#include "core/packaging/requirement.h"
#include "plugins/formats/diagnosis.h"

#define EVERY_PACKAGE "packages"

typedef enum { ABOUT, TREATMENT, VERSIONS, TOPIC_COUNT } topic;

static const struct {
    const char *key, *title;
    rts_table table;
    const char *name_field;
} topics[TOPIC_COUNT] = {
    {"about", "What is installed", RTS_PACKAGES, "name"},
    {"treatment", "What is substituted, left out or warned of", RTS_SUBSTITUTES, "name"},
    {"versions", "Which version goes with what", RTS_COMPATIBILITY, "package"},
};

typedef struct {
    topic topic;
    const char *packages; /* the record's names or patterns, between commas */
    const char *text, *source;
} statement;

typedef RTS_LIST(statement) statements;

/* "a", "a or b", "a, b or c". */
static const char *listed(rts_ctx *ctx, rts_strings words, const char *last_joint)
{
    if (words.n < 2)
        return rts_join(ctx, &words, "");
    const char *last = words.at[--words.n];
    return rts_fmt(ctx, "%s %s %s", rts_join(ctx, &words, ", "), last_joint, last);
}

/* Where a record applies, such as " for ROCm, on Windows"; empty if everywhere. */
static const char *scope_of(rts_ctx *ctx, const rts_json *record)
{
    rts_strings parts = {0}, backends = rts_json_strings(ctx, record, "backends"),
                targets = rts_json_strings(ctx, record, "gfx");
    const char *root = rts_json_str(record, rts_default_root(ctx)), *rocm = rts_json_str(record, "rocm"),
               *platform = rts_json_str(record, "platform"), *extra = rts_json_str(record, "extra");
    for (size_t i = 0; i < backends.n; i++)
        backends.at[i] = rts_backend_title(rts_backend_named(backends.at[i]));
    if (extra)
        RTS_PUSH(ctx, parts, rts_fmt(ctx, "with the extra `%s`", extra));
    if (backends.n)
        RTS_PUSH(ctx, parts, rts_fmt(ctx, "for %s", listed(ctx, backends, "or")));
    if (root)
        RTS_PUSH(ctx, parts, rts_fmt(ctx, "with %s `%s`", rts_default_root(ctx), root));
    if (rocm)
        RTS_PUSH(ctx, parts, rts_fmt(ctx, "with ROCm `%s`", rocm));
    if (platform)
        RTS_PUSH(ctx, parts, rts_fmt(ctx, "on %s", rts_os_title(rts_os_named(platform))));
    if (targets.n)
        RTS_PUSH(ctx, parts, rts_fmt(ctx, "on %s", listed(ctx, targets, "or")));
    return parts.n ? rts_fmt(ctx, " %s", rts_join(ctx, &parts, ", ")) : "";
}

static const char *index_title(rts_ctx *ctx, const char *from)
{
    const rts_json *channel = rts_catalog_find(ctx, RTS_CHANNELS, "id", from);
    return channel                   ? rts_fmt(ctx, "`%s`", rts_json_str(channel, "url"))
           : rts_eq(from, "default") ? "your default index"
                                     : "the set's own index";
}

static const char *describe_package(rts_ctx *ctx, const rts_json *record)
{
    const rts_package_info *info = rts_package_named(ctx, rts_json_str(record, "name"));
    const char *about = rts_json_str(record, "about"), *second_index = rts_json_str(record, "else_from");
    rts_strings needs = rts_json_strings(ctx, record, "needs"), settings = rts_json_strings(ctx, record, "env");
    rts_buf out = {.ctx = ctx};
    if (about)
        rts_putf(&out, "%s. ", about);
    if (info->role == RTS_ROLE_ORDINARY)
        rts_put(&out, "It is an ordinary package, and is installed as asked. ");
    else if (info->role != RTS_ROLE_EXTENSION || info->match || rts_json_get(record, "from"))
        rts_putf(&out, "It is taken from %s%s%s. ", index_title(ctx, info->from),
                 second_index ? rts_fmt(ctx, ", or else %s", index_title(ctx, second_index)) : "",
                 *scope_of(ctx, record) ? rts_fmt(ctx, ",%s", scope_of(ctx, record)) : "");
    if (needs.n)
        rts_putf(&out, "It brings %s. ", listed(ctx, needs, "and"));
    if (info->provides && !about)
        rts_putf(&out, "It writes the same files as the other builds of %s, so only one can be installed. ",
                 info->provides);
    if (settings.n)
        rts_putf(&out, "It must run with `%s`.",
                 rts_replace(ctx, rts_join(ctx, &settings, "` and `"), "{site}", "SITE"));
    return rts_dup(ctx, rts_str_trim(rts_buf_str(&out)));
}

static const char *describe_versions(rts_ctx *ctx, const rts_json *record)
{
    const char *versions = rts_json_str(record, "versions"), *broken = rts_json_str(record, "broken");
    rts_strings with = rts_json_strings(ctx, record, "with");
    return rts_fmt(ctx, "`%s` %s%s%s%s%s.", versions, broken ? "does not work" : "works", scope_of(ctx, record),
                   broken ? rts_fmt(ctx, ": %s", broken) : "",
                   with.n ? rts_fmt(ctx, ", beside `%s`", rts_join(ctx, &with, "`, `")) : "",
                   rts_json_true(record, "unverified") ? " (unverified)" : "");
}

static const char *describe_treatment(rts_ctx *ctx, const rts_json *record)
{
    const char *action = rts_json_str(record, "action"), *hint = rts_json_str(record, "hint");
    const char *done = rts_eq(action, "substitute")  ? rts_fmt(ctx, "replaced by %s", rts_json_str(record, "by"))
                       : rts_eq(action, "leave-out") ? "left out"
                       : rts_eq(action, "keep")      ? "installed as asked"
                                                     : "installed with a warning",
               *scope = scope_of(ctx, record);
    return rts_fmt(ctx, "When required%s, it is %s, because %s.%s", scope, done, rts_json_str(record, "reason"),
                   hint ? rts_fmt(ctx, " Note: %s.", hint) : "");
}

/* Of packages.json, a name has only its first record, and the page has only those with an `about`. */
static bool is_shown(rts_ctx *ctx, topic t, const rts_json *record, const char *name)
{
    if (rts_eq(name, EVERY_PACKAGE))
        return t != ABOUT || rts_json_get(record, "about");
    return t == ABOUT ? rts_package_named(ctx, name)->record == record
                      : rts_json_matches(record, topics[t].name_field, name);
}

static statements statements_on(rts_ctx *ctx, const char *name)
{
    static const char *(*const describe[TOPIC_COUNT])(rts_ctx *, const rts_json *) = {
        describe_package, describe_treatment, describe_versions};
    statements found = {0};
    for (topic t = 0; t < TOPIC_COUNT; t++) {
        RTS_EACH_RECORD (record, ctx, topics[t].table) {
            const char *text = is_shown(ctx, t, record, name) ? describe[t](ctx, record) : "";
            if (!*text)
                continue;
            rts_strings names = rts_json_strings(ctx, record, topics[t].name_field);
            RTS_PUSH(ctx, found, (statement){t, rts_join(ctx, &names, ", "), text, rts_json_str(record, "source")});
        }
    }
    return found;
}

bool rts_is_explained_package(rts_ctx *ctx, const char *name)
{
    rts_str rest = rts_s(name);
    /* A finding's code may match a pattern of names, as rocm-sdk-skew does. */
    return rts_name_take(&rest).n && !rest.n && !rts_catalog_find(ctx, RTS_FINDINGS, "code", name) &&
           statements_on(ctx, name).n;
}

static void put_as_text(rts_buf *out, const statement *s, bool starts_topic, bool with_name)
{
    if (starts_topic)
        rts_putf(out, "\n%s\n", topics[s->topic].title);
    rts_put_wrapped(out, "  -", 3, with_name ? rts_fmt(out->ctx, "%s: %s", s->packages, s->text) : s->text);
    if (s->source)
        rts_put_wrapped(out, "", 3, rts_fmt(out->ctx, "Source: %s", s->source));
}

static void put_as_row(rts_buf *out, const statement *s, bool starts_topic)
{
    rts_ctx *ctx = out->ctx;
    if (starts_topic)
        rts_putf(out, "\n## %s\n\n| Package | What the catalog says | Source |\n|---|---|---|\n",
                 topics[s->topic].title);
    rts_putf(out, "| `%s` | %s | %s |\n", rts_replace(ctx, s->packages, ", ", "`, `"),
             rts_replace(ctx, s->text, "|", "\\|"), s->source ? rts_replace(ctx, s->source, "__", "\\_\\_") : "");
}

void rts_put_package_manual(rts_buf *out, const char *name, bool markdown)
{
    statements all = statements_on(out->ctx, name);
    bool is_page = rts_eq(name, EVERY_PACKAGE);
    rts_putf(out, "%s%s\n", markdown ? "# " : "", is_page ? "GPU packages" : name);
    if (is_page)
        rts_put(out, "\nNone of these has been run on a GPU by this project. SITE is site-packages.\n");
    for (size_t i = 0; i < all.n; i++) {
        bool starts_topic = !i || all.at[i - 1].topic != all.at[i].topic;
        if (markdown)
            put_as_row(out, &all.at[i], starts_topic);
        else
            put_as_text(out, &all.at[i], starts_topic, is_page);
    }
}

void rts_put_package_manual_json(rts_json_writer *w, const char *name)
{
    statements all = statements_on(w->out.ctx, name);
    rts_json_open(w, "package_manual", '[');
    for (size_t i = 0; i < all.n; i++) {
        rts_json_open(w, NULL, '{');
        rts_json_put_str(w, "package", all.at[i].packages);
        rts_json_put_str(w, "topic", topics[all.at[i].topic].key);
        rts_json_put_str(w, "text", all.at[i].text);
        rts_json_put_str(w, "source", all.at[i].source);
        rts_json_close(w, '}');
    }
    rts_json_close(w, ']');
}
