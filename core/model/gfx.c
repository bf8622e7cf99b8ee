/* The grammar of target names: a decimal major version, then one hex digit each for minor and stepping. */
#include "core/model/gfx.h"
#include "core/model/catalog.h"

rts_str rts_gfx_take(rts_str *s)
{
    rts_str rest = *s;
    rts_str digits = rts_str_ieat(&rest, "gfx") ? rts_str_take(&rest, rts_is_alnum) : rts_s("");
    bool valid = (digits.n == 3 || digits.n == 4) && rts_str_all(digits, rts_is_hex) && *digits.at != '0' &&
                 rts_str_all(rts_str_head(digits, digits.n - 2), rts_is_digit);
    rts_str name = rts_str_head(*s, valid ? digits.n + 3 : 0);
    *s = rts_str_skip(*s, name.n);
    return name;
}

const char *rts_gfx_parse(rts_ctx *ctx, rts_str text)
{
    text = rts_str_trim(text);
    rts_str name = rts_gfx_take(&text);
    return name.n && (!text.n || *text.at == ':' || rts_str_iis(text, "-strict")) ? rts_dup_lower(ctx, name) : NULL;
}

bool rts_gfx_serves(rts_ctx *ctx, const char *built, const char *gfx)
{
    rts_str rest = rts_s(built), target = rts_str_cut(&rest, ':');
    if (rts_str_is(target, gfx) || rts_str_is(target, "amdgcnspirv"))
        return true;
    /* The names of kernel files may have underscores for the dashes. */
    return rts_str_has(target, "generic") &&
           rts_eq(rts_replace(ctx, rts_dup(ctx, target), "_", "-"), rts_json_str(rts_target(ctx, gfx), "generic"));
}

const char *rts_gfx_of_override(rts_ctx *ctx, const char *value)
{
    rts_str s = rts_str_trim(rts_s(value));
    uint64_t major, minor, stepping;
    bool valid = rts_str_eat_number(&s, &major) && rts_str_eat(&s, ".") && rts_str_eat_number(&s, &minor) &&
                 rts_str_eat(&s, ".") && rts_str_eat_number(&s, &stepping) && !s.n;
    if (!valid || !major || major > 99 || minor > 15 || stepping > 15)
        return NULL;
    return rts_fmt(ctx, "gfx%u%x%x", (unsigned)major, (unsigned)minor, (unsigned)stepping);
}

const char *rts_gfx_as_override(rts_ctx *ctx, const char *gfx)
{
    rts_str digits = rts_str_skip(rts_s(gfx), 3), tail = rts_str_skip(digits, digits.n - 2);
    unsigned low = 0;
    rts_str_eat_hex(&tail, 2, 2, &low);
    return rts_fmt(ctx, "%.*s.%u.%u", (int)digits.n - 2, digits.at, low >> 4, low & 15);
}
