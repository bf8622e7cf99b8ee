/* Reads what `uv pip install --dry-run` prints. Only its debug log tells what each release requires:
 *
 *     DEBUG Adding transitive dependency for app==2.0: torch{sys_platform == 'linux'}>=2.4, <2.5.0 | >=2.5.0+, <2.15
 *      + app==2.0
 *
 * A range is a union of intervals. "2.5.0+" lies above every labelled 2.5.0, and "2.6.dev0" below all of 2.6. */
#include "core/base/url.h"
#include "plugins/uv/uv.h"

typedef struct {
    rts_str version; /* without those two endings; empty where the interval is open */
    bool inclusive, is_series;
} bound;

static bound read_bound(rts_str text, bool is_upper)
{
    bound found = {.inclusive = rts_str_eat(&text, "=")};
    if (rts_str_drop_suffix(&text, "+"))
        found.inclusive = is_upper;
    found.is_series = rts_str_drop_suffix(&text, ".dev0");
    found.version = text;
    return found;
}

static void read_interval(rts_str text, bound *lower, bound *upper)
{
    *lower = *upper = (bound){0};
    while (text.n) {
        rts_str clause = rts_str_trim(rts_str_cut(&text, ','));
        if (rts_str_eat(&clause, ">"))
            *lower = read_bound(clause, false);
        else if (rts_str_eat(&clause, "<"))
            *upper = read_bound(clause, true);
        else if (rts_str_eat(&clause, "=="))
            *lower = *upper = (bound){clause, true, false};
    }
}

static bool is_same(bound a, bound b)
{
    return a.version.n && a.version.n == b.version.n && !memcmp(a.version.at, b.version.at, a.version.n);
}

/* "<2.14.dev0 | >=2.16.dev0" leaves out two series. */
static void exclude_gap(rts_ctx *ctx, rts_strings *clauses, bound from, bound to)
{
    const rts_version *first = rts_version_parse(ctx, from.version), *next = rts_version_parse(ctx, to.version);
    if (!first || from.inclusive)
        return;
    RTS_PUSH(ctx, *clauses, rts_fmt(ctx, "!=%s%s", first->text, from.is_series ? ".*" : ""));
    if (!from.is_series || !next || first->parts != 2 || first->release[0] != next->release[0])
        return;
    for (uint64_t minor = first->release[1] + 1; minor < rts_version_part(next, 1) && clauses->n < 100; minor++)
        RTS_PUSH(ctx, *clauses,
                 rts_fmt(ctx, "!=%llu.%llu.*", (unsigned long long)first->release[0], (unsigned long long)minor));
}

/* The range as a PEP 440 specifier. */
static const char *specifier_of(rts_ctx *ctx, rts_str range)
{
    rts_strings clauses = {0};
    bound first, lower, upper;
    read_interval(rts_str_cut(&range, '|'), &first, &upper);
    if (!range.n && is_same(first, upper))
        return rts_fmt(ctx, "==%.*s", RTS_SHOW(first.version));
    if (first.version.n)
        RTS_PUSH(ctx, clauses, rts_fmt(ctx, ">%s%.*s", first.inclusive ? "=" : "", RTS_SHOW(first.version)));
    while (range.n) {
        bound end = upper;
        read_interval(rts_str_cut(&range, '|'), &lower, &upper);
        exclude_gap(ctx, &clauses, end, lower);
    }
    if (upper.version.n)
        RTS_PUSH(ctx, clauses, rts_fmt(ctx, "<%s%.*s", upper.inclusive ? "=" : "", RTS_SHOW(upper.version)));
    return rts_join(ctx, &clauses, ",");
}

/* Consumes "name[extra]{marker}", and gives "name[extra]". */
static rts_str take_package(rts_str *s)
{
    rts_str package = *s;
    rts_name_take(s);
    if (rts_str_eat(s, "["))
        rts_str_cut(s, ']');
    package.n -= s->n;
    if (rts_str_eat(s, "{"))
        rts_str_cut(s, '}');
    return package;
}

typedef struct {
    rts_ctx *ctx;
    rts_uv_log log;
    rts_survey seen; /* every package that the log names, with what is known of it so far */
    rts_map coming;  /* the names after "+" */
} reader;

/* Consumes a package with its extras. */
static rts_chosen_release *take_release(reader *r, rts_str *line)
{
    const rts_requirement *package = rts_requirement_parse(r->ctx, take_package(line));
    if (!package)
        return NULL;
    if (!rts_survey_release(&r->seen, package->name))
        rts_survey_add(r->ctx, &r->seen, (rts_chosen_release){.wheel = rts_wheel_new(r->ctx, package->name, NULL)});
    rts_chosen_release *release = rts_survey_release(&r->seen, package->name);
    for (size_t i = 0; i < package->extras.n; i++)
        rts_strings_add(r->ctx, &release->extras, package->extras.at[i]);
    return release;
}

static void read_demand(reader *r, rts_str line)
{
    rts_ctx *ctx = r->ctx;
    rts_demand demand = {0};
    if (rts_str_eat(&line, "transitive dependency for ")) {
        rts_chosen_release *parent = take_release(r, &line);
        if (!parent || !rts_str_eat(&line, "==") ||
            !(demand.parent_version = rts_version_parse(ctx, rts_str_cut(&line, ':'))))
            return;
        demand.parent = parent->wheel->name;
        if (parent->is_direct)
            parent->wheel->version = demand.parent_version;
    } else if (!rts_str_eat(&line, "direct dependency:")) {
        return;
    }
    line = rts_str_trim(line);
    rts_str again = line, package = take_package(&line);
    rts_str marker = rts_str_strip((rts_str){package.at + package.n, again.n - package.n - line.n}, "{}");
    const char *text = rts_fmt(ctx, "%.*s%s", RTS_SHOW(package), specifier_of(ctx, line));
    if (marker.n)
        demand.requirement = rts_requirement_parse(ctx, rts_s(rts_fmt(ctx, "%s ; %.*s", text, RTS_SHOW(marker))));
    demand.requirement = demand.requirement ? demand.requirement : rts_requirement_parse(ctx, rts_s(text));
    if (!demand.requirement)
        return;
    RTS_PUSH(ctx, r->log.survey.needs, demand);
    if (!demand.parent)
        take_release(r, &again)->is_named = true;
}

/* "name==1.0 [installed] (...)" after "Selecting", and "name @ `URL` (*)" after "Searching for". */
static void read_choice(reader *r, rts_str line)
{
    rts_chosen_release *release = take_release(r, &line);
    if (release && rts_str_eat(&line, " @ ")) {
        release->is_direct = release->is_installed = true;
        release->wheel->url = rts_dup(r->ctx, rts_str_strip(rts_str_word(&line), "`"));
    } else if (release && rts_str_eat(&line, "==")) {
        const rts_version *version = rts_version_parse(r->ctx, rts_str_word(&line));
        release->is_installed |= rts_str_eat(&line, " [installed]");
        release->is_source = rts_str_has(line, ".tar.") || rts_str_has(line, ".zip)");
        release->wheel->version = version;
    } else {
        return;
    }
    RTS_PUSH(r->ctx, r->log.selected, release->wheel->name);
}

/* "name==1.0", "name @ URL", or "name==1.0 (from URL)" for a direct one that uv has in its cache. */
static void read_coming(reader *r, rts_str line)
{
    rts_chosen_release *release = take_release(r, &line);
    if (!release)
        return;
    rts_wheel *wheel = release->wheel;
    if (rts_str_eat(&line, "=="))
        wheel->version = rts_version_parse(r->ctx, rts_str_word(&line));
    line = rts_str_trim(line);
    if (rts_str_eat(&line, "@ ") || (rts_str_eat(&line, "(from ") && rts_str_drop_suffix(&line, ")"))) {
        const rts_wheel *file = rts_wheel_from_filename(r->ctx, rts_url_filename(r->ctx, line));
        wheel->url = rts_dup(r->ctx, line);
        wheel->version = file ? file->version : wheel->version;
        release->is_direct = true;
        release->is_source = !file;
    }
    release->is_installed = false;
    rts_map_put(r->ctx, &r->coming, rts_s(wheel->name), wheel);
}

rts_uv_log rts_uv_log_read(rts_ctx *ctx, const rts_process *finished)
{
    reader r = {.ctx = ctx};
    rts_buf message = {.ctx = ctx};
    for (rts_str rest = rts_s(finished->output), line; rts_str_line(&rest, &line);) {
        r.log.has_log |= rts_starts(line.at, "DEBUG Solving with ");
        r.log.has_resolved |= rts_starts(line.at, "Resolved ");
        if (rts_str_eat(&line, "DEBUG Adding "))
            read_demand(&r, line);
        else if (rts_str_eat(&line, "DEBUG Selecting: ") ||
                 rts_str_eat(&line, "DEBUG Searching for a compatible version of "))
            read_choice(&r, line);
        else if (!rts_str_eat(&line, "DEBUG "))
            rts_putf(&message, "%.*s\n", RTS_SHOW(line));
        if (!finished->status && rts_str_eat(&line, " + "))
            read_coming(&r, line);
    }
    /* The log also has the releases that uv gave up, and the tools of source builds. */
    for (size_t i = 0; !finished->status && i < r.seen.releases.n; i++)
        if (r.seen.releases.at[i].is_installed || rts_map_get(&r.coming, rts_s(r.seen.releases.at[i].wheel->name)))
            rts_survey_add(ctx, &r.log.survey, r.seen.releases.at[i]);
    r.log.survey.status = finished->status;
    r.log.survey.message = rts_buf_text(&message);
    r.log.survey.is_impossible = strstr(r.log.survey.message, "No solution found");
    return r.log;
}
