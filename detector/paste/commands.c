/* Recognises a command, at a shell's prompt or without one. */
#include "detector/paste/blocks.h"

/* "(venv) ", which may come twice, and nested. */
static rts_str without_environments(rts_str s)
{
    for (rts_str rest = s; rts_str_eat(&rest, "(") && rts_str_take_until(&rest, ")").n < 60 && rest.n; s = rest)
        rest = rts_str_strip(rest, ") ");
    return rts_s(s.at);
}

static bool eat_windows_prompt(rts_str *s)
{
    rts_str rest = *s;
    bool powershell = rts_str_eat(&rest, "PS ");
    if (rest.n < 3 || !rts_is_alpha(*rest.at) || rest.at[1] != ':' || rest.at[2] != '\\' || !rts_str_has(rest, ">"))
        return false;
    /* A traceback's path, followed by "<module>" or "->", is no prompt. */
    rts_str folder = rts_str_cut(&rest, '>');
    if (!powershell && (rts_str_has(folder, "<") || rts_str_drop_suffix(&folder, "-")))
        return false;
    *s = rest;
    return true;
}

static bool eat_unix_prompt(rts_str *s)
{
    static const char *const bare[] = {"$ ", "% ", "PS> ", "λ ", "❯ ", "➜ ", ">>> ", "└─$ "};
    rts_str rest = *s;
    for (size_t i = 0; i < RTS_COUNT(bare); i++)
        if (!rts_ends_as_sentence(*s) && rts_str_eat(s, bare[i]))
            return true;
    /* A notebook's "!pip list" and "In [2]: ". */
    if ((rts_str_eat(&rest, "!") && *rest.at >= 'a' && *rest.at <= 'z') ||
        (rts_str_eat(&rest, "In [") && rts_str_take(&rest, rts_is_digit).n && rts_str_eat(&rest, "]: "))) {
        *s = rest;
        return true;
    }
    rest = *s;
    rts_str user = rts_str_take_until(&rest, "$#%");
    bool bracketed = user.n && *user.at == '[' && user.at[user.n - 1] == ']';
    if (!rest.n || user.n > 200 || rts_str_has(user, "://") || (!bracketed && rts_str_has(rts_str_trim(user), " ")) ||
        !(rts_str_has(user, "@") || rts_str_has(user, "~") || rts_str_has(user, ":/")) ||
        (rest.n > 1 && rest.at[1] != ' '))
        return false;
    *s = rts_str_skip(rest, 1);
    return true;
}

/* People also leave the prompt out. A sentence may begin alike, so ordinary words must not follow. */
static bool is_bare_command(rts_ctx *ctx, rts_str s)
{
    rts_str program = rts_str_last(rts_str_word(&s), "/\\"), arguments = s, verb = rts_str_word(&s);
    rts_str_drop_suffix(&program, ".exe");
    if (rts_word_in_list(program, "python python3 py")) {
        if (!rts_str_is(verb, "-m"))
            return rts_str_is(verb, "-c") && rts_str_has(s, "import ") && rts_is_one_of(s.at[s.n - 1], "\"'");
        program = rts_str_word(&s);
        verb = rts_str_word(&s);
    }
    if (rts_str_is(program, "uv") && rts_str_is(verb, "pip"))
        verb = rts_str_word(&s);
    if (rts_word_in_list(program, "rocminfo hipinfo lspci rocm-smi amd-smi rocm_agent_enumerator uname"))
        s = arguments;
    else if (!rts_word_in_list(program, "pip pip3 uv conda mamba micromamba") ||
             !rts_word_in_list(verb, "install uninstall list freeze show add sync"))
        return false;
    return !rts_ends_as_sentence(s) && !rts_has_ordinary_word(ctx, rts_str_take_until(&s, "|"));
}

void rts_find_command(rts_ctx *ctx, rts_line *line)
{
    rts_str s = without_environments(line->text);
    rts_str names = rts_str_strip(rts_str_head(line->text, line->text.n - s.n), "( "), prompt = s;
    line->at_windows_prompt = eat_windows_prompt(&s);
    line->is_command = line->at_windows_prompt || eat_unix_prompt(&s);
    prompt.n -= s.n;
    line->at_full_prompt = line->at_windows_prompt || rts_str_has(prompt, "@");
    if (!line->is_command) {
        rts_str_eat(&s, "# ");
        rts_str_eat(&s, "RUN ");
        line->is_command = is_bare_command(ctx, s);
    }
    rts_str_take(&s, rts_is_space);
    if (line->is_command)
        line->environment = rts_str_take_until(&names, ")");
    if (line->is_command && s.n)
        line->text = s;
}
