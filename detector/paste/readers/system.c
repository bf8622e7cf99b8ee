/* The OS, the kernel and the Python: from uname, prompts, banners, forms and sentences. */
#include "detector/paste/readers/readers.h"

static bool is_version_character(char c) { return rts_is_digit(c) || c == '.'; }

void rts_observe_python(rts_observer *o, rts_strength strength, rts_str text)
{
    rts_str number = rts_str_strip(rts_str_take(&text, is_version_character), ".");
    rts_python python = {0};
    if (!rts_starts(number.at, "3.") || !rts_python_parse(number, &python))
        return;
    bool free_threaded = (rts_str_eat(&text, "t") && (!text.n || !rts_is_alpha(*text.at))) ||
                         rts_str_has(rts_str_head(text, 40), "free-thread");
    rts_observe_value(o, RTS_SUBJECT_PYTHON, strength,
                      rts_fmt(o->ctx, "%.*s%s", RTS_SHOW(number), free_threaded ? "t" : ""));
}

static bool observe_kernel(rts_observer *o, rts_strength strength, rts_str release)
{
    rts_str rest = release;
    uint64_t major, minor;
    if (!rts_str_eat_number(&rest, &major) || major < 3 || major > 9 || !rts_str_eat(&rest, ".") ||
        !rts_str_eat_number(&rest, &minor))
        return false;
    bool wsl = rts_str_ihas(release, "microsoft");
    rts_observe_value(o, RTS_SUBJECT_OS, strength, "linux");
    /* A release that was shortened to its numbers may have lost the word. */
    if (wsl || (strength != RTS_MENTION && rts_str_has(release, "-")))
        rts_observe_value(o, RTS_SUBJECT_WSL, strength, wsl ? "yes" : "no");
    rts_observe_value(o, RTS_SUBJECT_KERNEL, strength, rts_paste_quote(o->ctx, release));
    return true;
}

/* "6.14.0-37-generic" can be nothing else. Fedora numbers its kernels' builds from 100, so "6.4.2-4.fc43" is another
 * package. */
static bool has_kernel_flavour(rts_str word)
{
    static const char *const flavours[] = {"-generic", "-oem", "-arch", "-cachyos", "-zen", "-amd64", "-microsoft"};
    for (size_t i = 0; i < RTS_COUNT(flavours); i++)
        if (rts_str_has(word, flavours[i]))
            return true;
    rts_str_cut(&word, '-');
    return rts_str_take(&word, rts_is_digit).n == 3 && (rts_str_has(word, ".fc") || rts_str_has(word, ".el"));
}

/* The text from the number that follows a name, past a word or two such as "version is". Empty if there is none. */
static rts_str number_after(rts_str rest)
{
    for (size_t words = 0; words < 3; words++) {
        rts_str word = rts_paste_word(&rest), number = rts_str_last(word, "=:");
        if (number.n && rts_is_digit(*number.at))
            return rts_s(number.at);
        /* The number after another name is that one's. */
        if (word.n > 3 && !rts_word_in_list(word, "version release linux"))
            break;
    }
    return rts_s("");
}

static void read_python(rts_observer *o, rts_strength strength, rts_str rest)
{
    rts_str version = number_after(rest), build = version;
    rts_str_word(&build);
    /* sys.version goes on with the build. */
    if (rts_starts(build.at, " (main, ") || rts_starts(build.at, " (tags/") || rts_starts(build.at, " (default, ") ||
        rts_starts(build.at, " | packaged by ") || rts_starts(build.at, " environment at: "))
        strength = RTS_LOG_LINE;
    rts_observe_python(o, strength, version);
    if (rts_str_has(build, "[GCC ") || rts_str_has(build, "[MSC v."))
        rts_observe_value(o, RTS_SUBJECT_OS, strength, rts_str_has(build, "[GCC ") ? "linux" : "windows");
}

static void read_os(rts_observer *o, rts_strength strength, rts_str word)
{
    if (rts_word_in_list(word, "wsl wsl2"))
        rts_observe_value(o, RTS_SUBJECT_WSL, strength, "yes");
    else if (rts_word_in_list(word, "linux ubuntu kubuntu xubuntu fedora debian nixos cachyos manjaro opensuse rhel "
                                    "bazzite endeavouros centos gentoo steamos"))
        rts_observe_value(o, RTS_SUBJECT_OS, strength, "linux");
    else if (rts_word_in_list(word, "windows win10 win11 win32 windows10 windows11") ||
             rts_starts(word.at, "Windows-1") || (word.n > 3 && rts_starts(word.at + 1, ":\\")))
        rts_observe_value(o, RTS_SUBJECT_OS, strength, "windows");
}

/* "Kernel 6.16.8 hung, so I moved to 6.18.9": a like number with no name of its own. */
static bool is_second_kernel(const rts_observer *o, rts_str previous, rts_str word)
{
    const rts_observation *last = o->seen.n ? o->seen.at[o->seen.n - 1] : NULL;
    return last && last->subject == RTS_SUBJECT_KERNEL && last->evidence == o->evidence && *last->value == *word.at &&
           rts_str_has(rts_str_skip(word, 2), ".") && previous.n < 4 && rts_has_ordinary_word(o->ctx, previous);
}

static void read_word(rts_observer *o, rts_str previous, rts_str word, rts_str rest)
{
    const rts_line *line = o->line;
    rts_strength strength = rts_line_strength(line);
    rts_str value = word, key = rts_str_take_until(&value, "=:");
    if (rts_word_in_list(key, "python cpython")) {
        read_python(o, strength, rts_s(value.at));
    } else if (rts_str_iis(key, "kernel")) {
        rts_str number = number_after(rts_s(value.at));
        observe_kernel(o, strength, rts_paste_word(&number));
    } else if (rts_str_eat(&word, "Linux-") || rts_str_eat(&word, "kernel-")) {
        observe_kernel(o, strength, word);
    } else if (rts_is_digit(*word.at)) {
        bool before_name = rts_str_iis(rts_paste_word(&rest), "kernel") && !rts_str_iis(previous, "rocm");
        if (word.n > 2 && word.at[1] == '.' &&
            (before_name || has_kernel_flavour(word) || is_second_kernel(o, previous, word)))
            observe_kernel(o, strength, word);
    } else if (!line->message || !line->is_sentence) {
        /* A program's advice names systems that it is not running on. */
        read_os(o, strength, value.n > 1 && *value.at == '=' ? rts_str_skip(value, 1) : word);
        /* "Linux 6.16.9"; but "Oracle Linux 8.10" has no kernel of that number. */
        rts_str release = rts_str_iis(word, "linux") ? rts_paste_word(&rest) : rts_s("");
        if (rts_str_has(rts_str_skip(release, 2), ".") && *release.at < '8')
            observe_kernel(o, strength, release);
    }
}

/* `uname -r`, `uname -a`, /proc/version, and the first line of dmesg. */
static bool read_uname(rts_observer *o)
{
    rts_str s = o->line->text;
    if (o->line->output_line == 1 && rts_starts(o->line->command, "uname -r") && !rts_str_has(s, " "))
        return observe_kernel(o, RTS_TOOL_OUTPUT, s);
    if (!rts_str_eat(&s, "Linux ") || !(rts_str_has(s, " #") || rts_glob("version * (*@*", s.at)))
        return false;
    rts_str_word(&s);
    return observe_kernel(o, RTS_TOOL_OUTPUT, rts_str_word(&s));
}

static bool read_line(void *state, rts_observer *o)
{
    const rts_line *line = o->line;
    (void)state;
    if (read_uname(o))
        return true;
    /* Below a heading, the name is not in the line. */
    if (line->key.n && line->value.at == line->text.at && rts_is_digit(*line->text.at)) {
        rts_str release = line->text;
        if (rts_str_ihas(line->key, "python"))
            rts_observe_python(o, rts_line_strength(line), line->text);
        else if (rts_str_ihas(line->key, "kernel"))
            observe_kernel(o, rts_line_strength(line), rts_paste_word(&release));
    }
    for (rts_str rest = line->text, word, previous = rts_s(""); (word = rts_paste_word(&rest)).n; previous = word)
        read_word(o, previous, word, rest);
    return false;
}

static void read_command(void *state, rts_observer *o)
{
    rts_str command = o->line->text;
    (void)state;
    if (o->line->at_windows_prompt)
        rts_observe_value(o, RTS_SUBJECT_OS, RTS_TOOL_OUTPUT, "windows");
    else if (rts_word_in_list(rts_str_word(&command), "sudo lspci rocminfo uname"))
        rts_observe_value(o, RTS_SUBJECT_OS, RTS_LOG_LINE, "linux");
}

const rts_reader rts_system_reader = {0, read_line, read_command, NULL};
