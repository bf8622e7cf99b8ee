/* Makes observations. */
#include "detector/paste/observation.h"

#include "core/base/url.h"
#include "detector/gpu/product_names.h"

enum { LONGEST_EVIDENCE = 1024, LONGEST_NAME = 100 };

const char *rts_observer_evidence(rts_observer *o)
{
    if (!o->evidence)
        o->evidence = rts_fmt(o->ctx, "line %u: %s", o->line->number,
                              rts_paste_quote(o->ctx, rts_str_head(o->line->text, LONGEST_EVIDENCE)));
    return o->evidence;
}

rts_observation *rts_observation_new(rts_observer *o, rts_subject subject, rts_strength strength, const char *name,
                                     const char *value)
{
    rts_observation *seen = RTS_NEW(o->ctx, rts_observation);
    *seen = (rts_observation){.subject = subject,
                              .strength = strength,
                              .place = o->line->message ? o->line->message : o->line->number,
                              .name = name,
                              .value = value,
                              .evidence = rts_observer_evidence(o),
                              .environment = o->environment};
    return seen;
}

rts_observation *rts_observe(rts_observer *o, rts_subject subject, rts_strength strength, const char *name,
                             const char *value)
{
    rts_observation *seen = rts_observation_new(o, subject, strength, name, value);
    RTS_PUSH(o->ctx, o->seen, seen);
    return seen;
}

rts_observation *rts_observe_value(rts_observer *o, rts_subject subject, rts_strength strength, const char *value)
{
    return rts_observe(o, subject, strength, "", value);
}

static bool is_name(rts_str name)
{
    rts_str rest = name;
    return name.n <= LONGEST_NAME && rts_name_take(&rest).n && !rest.n;
}

const char *rts_catalogued_name(rts_ctx *ctx, rts_str name)
{
    if (!is_name(name))
        return NULL;
    /* conda's name for it, and most people's. */
    const char *normal = rts_str_iis(name, "pytorch") ? rts_default_root(ctx) : rts_name_normalise(ctx, name);
    return rts_package_role(ctx, normal) ? normal : NULL;
}

static const rts_version *parse_version(rts_ctx *ctx, rts_str text)
{
    return rts_str_has(text, ".")
               ? rts_version_parse(ctx, rts_str_has(text, "%") ? rts_s(rts_url_decode(ctx, text)) : text)
               : NULL;
}

bool rts_is_name_and_version(rts_ctx *ctx, rts_str name, rts_str version)
{
    return is_name(name) && parse_version(ctx, version);
}

rts_observation *rts_observe_package(rts_observer *o, rts_strength strength, rts_str name, rts_str version)
{
    const char *normal = rts_catalogued_name(o->ctx, name);
    if (!normal && is_name(name) && rts_is_gpu_package(o->ctx, rts_name_normalise(o->ctx, name)))
        normal = rts_name_normalise(o->ctx, name);
    const rts_version *parsed = normal ? parse_version(o->ctx, version) : NULL;
    if (!parsed)
        return NULL;
    rts_observation *seen = rts_observe(o, RTS_SUBJECT_PACKAGE, strength, normal, parsed->text);
    seen->package = RTS_NEW(o->ctx, rts_seen_package);
    seen->package->version = parsed;
    return seen;
}

rts_observation *rts_observe_loose_package(rts_observer *o, rts_strength strength, rts_str name, rts_str version)
{
    rts_observation *seen = rts_observe_package(o, strength, name, version);
    if (seen)
        seen->package->label_unknown = !seen->package->version->local;
    return seen;
}

void rts_observe_shown(rts_observer *o, const char *glob)
{
    rts_seen_listing *listing = RTS_NEW(o->ctx, rts_seen_listing);
    if (glob)
        RTS_PUSH(o->ctx, listing->shown, glob);
    rts_observe_value(o, RTS_SUBJECT_LISTING, RTS_TOOL_OUTPUT, NULL)->listing = listing;
}

rts_observation *rts_observe_gpu(rts_observer *o, rts_strength strength, const char *source)
{
    rts_observation *seen = rts_observation_new(o, RTS_SUBJECT_GPU, strength, "", NULL);
    seen->gpu = RTS_NEW(o->ctx, rts_seen_gpu);
    *seen->gpu = (rts_seen_gpu){.source = source, .device_id = -1, .revision = -1, .index = -1};
    /* Mentions are not merged with one another, so any number of them is cheap. */
    if (strength == RTS_MENTION || o->gpus++ < RTS_MAX_GPUS)
        RTS_PUSH(o->ctx, o->seen, seen);
    return seen;
}

void rts_observe_other_gpu(rts_observer *o, rts_strength strength, unsigned vendor, int device_id)
{
    rts_observation *seen = rts_observe_gpu(o, strength, "text");
    seen->subject = RTS_SUBJECT_OTHER_GPU;
    seen->gpu->vendor = vendor;
    seen->gpu->device_id = device_id;
}

void rts_seen_gpu_name(rts_ctx *ctx, rts_seen_gpu *gpu, rts_str name)
{
    rts_names *names = rts_names_load(ctx);
    rts_name_match match;
    gpu->name = name.n ? rts_paste_quote(ctx, name) : NULL;
    if ((rts_names_exact(names, name, &match) || rts_names_in_prose(names, name, &match)) && match.targets.n == 1)
        gpu->named = match.targets.at[0];
}
