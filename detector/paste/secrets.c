/* Keeps the tokens and passwords of a paste out of what is quoted from it. A reply is often posted in public. */
#include "detector/paste/secrets.h"

#include "core/base/text.h"

#define HIDDEN "***"

static bool is_in_name(char c) { return rts_is_alnum(c) || c == '_' || c == '-'; }

static bool is_between_names(char c) { return !is_in_name(c); }

static bool is_in_variable(char c) { return (c >= 'A' && c <= 'Z') || rts_is_digit(c) || c == '_'; }

static bool starts_with_any(rts_str word, const char *prefixes)
{
    for (rts_str rest = rts_s(prefixes), each; (each = rts_str_word(&rest)).n;)
        if (word.n >= each.n && !memcmp(word.at, each.at, each.n))
            return true;
    return false;
}

/* "HF_TOKEN", "--api-key", "accessToken"; but not "tokenizers" or "max_tokens". */
static bool names_secret(rts_str name)
{
    static const char *const endings[] = {"token", "password", "passwd", "secret", "apikey", "passphrase"};
    rts_str last = rts_str_last(name, "-_");
    for (size_t i = 0; i < RTS_COUNT(endings); i++)
        if (last.n >= strlen(endings[i]) && rts_str_iis(rts_str_skip(last, last.n - strlen(endings[i])), endings[i]))
            return !rts_str_iis(name, "tiktoken");
    return rts_word_in_list(last, "auth authorization bearer cookie credentials pwd") ||
           (last.n < name.n && rts_word_in_list(last, "key pass pw pat"));
}

/* A variable may hold a secret under any name, so only the values of those that bear on a GPU or a build are shown. */
static bool is_unknown_variable(rts_str name)
{
    return name.n > 1 && rts_is_alpha(*name.at) && rts_str_all(name, is_in_variable) &&
           !starts_with_any(name, "HSA_ HIP ROC CUDA_ GPU_ AMD PYTORCH_ TORCH_ MIOPEN_ TRITON_ BNB_ FLASH_ NCCL_ LD_ "
                                  "PATH PYTHON CMAKE_ CC CXX MAX_JOBS COMMANDLINE_ARGS PCI_ DRIVER");
}

/* By the prefix that its service gives it. */
static bool is_token(rts_str word)
{
    return word.n >= 16 &&
           starts_with_any(word,
                           "hf_ ghp_ gho_ ghu_ ghs_ github_pat_ glpat- sk- sk_live_ pypi-Ag xoxb- xoxp- AKIA ASIA "
                           "AIza eyJ r8_ nvapi- dckr_pat_") &&
           strcspn(word.at, "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ") < word.n;
}

/* Copies what stands between a name and its value, and writes HIDDEN for the value. */
static void hide_value(rts_buf *out, rts_str *rest)
{
    rts_str gap = rts_str_head(*rest, strspn(rest->at, "\"']=: \t"));
    char last = (char)(gap.n > 1 ? gap.at[gap.n - 1] : ' '), quote[] = {last, 0};
    rts_put_str(out, gap);
    *rest = rts_str_skip(*rest, gap.n);
    if (rts_str_ieat(rest, "Bearer ") || rts_str_eat(rest, "Basic ") || rts_str_eat(rest, "token "))
        rts_str_take(rest, rts_is_space);
    if (rts_str_take_until(rest, rts_is_one_of(last, "\"'") ? quote : " \t").n)
        rts_put(out, HIDDEN);
}

/* Whether a secret follows `name`. `rest` is the line after it. */
static bool precedes_secret(rts_buf *out, rts_str name, rts_str *rest)
{
    const char *sign = rest->at + strspn(rest->at, "\"'] ");
    bool is_assigned = (*sign == '=' && sign[1] != '=') || *sign == ':';
    if (!names_secret(name))
        return *rest->at == '=' && is_assigned && is_unknown_variable(name);
    if (is_assigned || *name.at == '-' || rts_str_iis(name, "bearer") || rts_str_all(name, is_in_variable))
        return true;
    /* "my password is ..." */
    if (!rts_str_eat(rest, " is "))
        return false;
    rts_put(out, " is ");
    return true;
}

const char *rts_paste_quote(rts_ctx *ctx, rts_str text)
{
    enum { LOOKED_AT = 4096 };
    rts_buf out = {.ctx = ctx};
    rts_str rest = rts_s(rts_text_safe(ctx, rts_dup(ctx, rts_str_head(text, LOOKED_AT))));
    while (rest.n) {
        rts_put_str(&out, rts_str_take(&rest, is_between_names));
        rts_str name = rts_str_take(&rest, is_in_name);
        rts_put_str(&out, is_token(name) ? rts_s(HIDDEN) : name);
        /* curl's "-u ann:secret", and the "-p secret" of a login. */
        rts_str after = rest, next = rts_str_word(&after);
        bool is_login = (rts_word_in_list(name, "-u --user") && rts_str_has(next, ":") && !rts_str_has(next, "\\")) ||
                        (rts_str_is(name, "-p") && rts_str_has(rts_buf_str(&out), "login"));
        if (name.n && (is_login || precedes_secret(&out, name, &rest)))
            hide_value(&out, &rest);
    }
    return rts_text_quote(ctx, rts_buf_str(&out));
}
