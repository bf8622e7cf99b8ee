/* Follows commands, tracebacks and programs' messages from one line to the next. */
#include "detector/paste/blocks.h"

/* Errors that Python, the C++ and HIP runtimes, shells, uv and launchers print without a "SomeError:" in front. */
static const char *const bare_errors[] = {
    "!!! Exception during processing*",
    "Exception Message: *",
    "- Exception Message: *",
    "terminate called *",
    "what(): *",
    ":0:*.cpp*error*",
    "Aborted (core dumped)",
    "Bus error (core dumped)",
    "Illegal instruction (core dumped)",
    "Segmentation fault (core dumped)",
    "*: line *(core dumped)*",
    "Process finished with exit code -*",
    "Memory access fault by GPU node-* on address *",
    "HW Exception by GPU node-* reason *",
    "Cannot load *.so*: *",
    "Unable to open /dev/*: *",
    "*: Assertion *' failed.", /* Markdown takes the opening backtick */
    "CMake Error at *:",
    "[drm*] ?ERROR? *",
    "[*|ERROR]*",
    "Error * at line * in file */*",
    "Exception Code: 0x*",
    "Process exited with code 32212*",
    "docker: Error response from daemon: *",
    "Error response from daemon: *",
    "Error! Bad return status for module build *",
    "dpkg: error processing *",
    "clang: error: *",
    "clang++: error: *",
    "pid:* tid:* No WDDM adapters found.",
    "hsa_init Failed, *",
    "Invalid HSA_OVERRIDE_GFX_VERSION format *",
    "DirectML initialization failed: *",
    "Failed to install ZLUDA: *",
    "hsa api call failure at: /*",
    "Call returned HSA_STATUS_ERROR*: *",
    "rocblaslt error: *",
    "Failed to load ZLUDA: *",
    "× *",
};

/* Other stock lines of programs that have the shape of a sentence. */
static const char *const notices[] = {
    "Requirement already satisfied: * in */*)",
    "Requirement already satisfied: * in *\\*)",
    "Looking in indexes: *://*",
    "Getting requirements to build * error*",
    "Getting requirements to build * did not run successfully.",
    "HINT: This error might have occurred *",
    "╰─▶ *",
    "hint: *`*`*",
    "If you use WSL2 you may want to: *", /* kohya_ss prints this on every Linux */
    "Tested on Debian *",                 /* and webui.sh this */
    "Search for `hipError*",
    "MIOpen(HIP): Warning [*] *",
    "Could not find the bitsandbytes * binary at *Path('*')",
    "Fatal error in launcher: *", /* of a helper, as a rule, so it must not account for another error */
};

static bool has_two_capitals(rts_str word)
{
    size_t capitals = 0;
    for (size_t i = 0; i < word.n; i++)
        capitals += word.at[i] >= 'A' && word.at[i] <= 'Z';
    return capitals > 1;
}

static bool is_in_class_name(char c) { return rts_is_alnum(c) || c == '_' || c == '.'; }

/* What the text before a colon says of the text after it: "torch.AcceleratorError", "rocBLAS error", "UserWarning". */
static rts_log_level level_of_head(rts_str head)
{
    rts_str last = rts_str_last(head, " "), qualifiers = rts_str_head(head, head.n - last.n);
    for (rts_str word; (word = rts_str_word(&qualifiers)).n;)
        if (!(has_two_capitals(word) && rts_str_all(word, rts_is_alpha)) &&
            !rts_word_in_list(word, "fatal windows python"))
            return RTS_NO_LEVEL;
    bool is_class = rts_str_all(last, is_in_class_name) && has_two_capitals(last);
    if (rts_word_in_list(last, "error exception fatal") ||
        (is_class && (rts_str_has(last, "Error") || rts_str_has(last, "Exception"))))
        return RTS_LEVEL_ERROR;
    return rts_starts(last.at, "WARNING") || (is_class && rts_str_has(last, "Warning")) ? RTS_LEVEL_INFO : RTS_NO_LEVEL;
}

static bool is_in_origin(char c) { return is_in_class_name(c) || rts_is_one_of(c, "-+/\\()[]<>~"); }

/* A file, a line number or a program's name may come first: "x.hpp:151:10: fatal error: ...", "ls: cannot ...". */
static rts_log_level level_of_message(rts_ctx *ctx, const rts_line *line, rts_str *name)
{
    rts_str rest = line->text, command = rts_s(line->command), program = rts_str_word(&command);
    for (size_t parts = 0; parts < 6; parts++) {
        rts_str head = *name = rts_str_trim(rts_str_cut(&rest, ':'));
        /* MIOpen's "MIOpen(HIP): Error [Compile] ...". */
        if (parts && rts_starts(head.at, "Error [")) {
            *name = rts_str_word(&head);
            return RTS_LEVEL_ERROR;
        }
        rts_log_level level = rest.n ? level_of_head(head) : RTS_NO_LEVEL;
        if (level)
            return level;
        if (rest.n && !parts && program.n && head.n == program.n && !memcmp(head.at, program.at, head.n))
            return RTS_LEVEL_INFO;
        bool is_path = rts_str_has(head, "/") || rts_str_has(head, "\\") || (head.n == 1 && *rest.at == '\\');
        bool is_origin = rts_str_all(head, is_in_origin) &&
                         (is_path || !(rts_str_has(head, "+") || rts_has_ordinary_word(ctx, head)));
        if (!rest.n || (head.n && !is_origin))
            break;
    }
    return RTS_NO_LEVEL;
}

/* Whatever class follows a traceback's frames is its exception, with a message or without. */
static rts_str exception_after_frames(const rts_line *previous, const rts_line *line)
{
    rts_str rest = line->text, name = rts_str_take(&rest, is_in_class_name);
    return previous->is_frame && has_two_capitals(name) && (!rest.n || rts_starts(rest.at, ": ")) ? name : rts_s("");
}

static void find_message(rts_ctx *ctx, const rts_line *previous, rts_line *line)
{
    rts_str name;
    rts_log_level level = level_of_message(ctx, line, &name);
    /* git says this at each start of a launcher whose checkout has no tags. */
    if (rts_starts(line->text.at, "fatal: No names found, "))
        level = RTS_LEVEL_INFO;
    if (level == RTS_LEVEL_ERROR)
        line->error = name;
    else if (line->level == RTS_LEVEL_ERROR || rts_line_matches(line, bare_errors, RTS_COUNT(bare_errors)))
        line->error = rts_s("error");
    else
        line->error = exception_after_frames(previous, line);
    /* The rest of a long message is indented below its first line. */
    if (!line->error.n && !line->level && previous->message && !line->after_blank &&
        line->indent > previous->message_indent) {
        line->message = previous->message;
        line->message_indent = previous->message_indent;
    } else if (level || line->level || line->error.n || rts_line_matches(line, notices, RTS_COUNT(notices))) {
        line->message = line->number;
        line->message_indent = line->indent;
    }
}

static bool names_frame(const rts_line *line)
{
    static const char *const frames[] = {"File \"*\", line *", "File *.py:* in *", "frame #*: *"};
    return line->text.n && rts_line_matches(line, frames, RTS_COUNT(frames));
}

void rts_place_in_block(rts_ctx *ctx, const rts_line *previous, rts_line *line)
{
    rts_find_command(ctx, line);
    line->block = previous->block + (line->after_blank || line->is_command);
    line->command = line->is_command ? line->text.at : previous->command ? previous->command : "";
    if (line->is_command)
        return;
    line->output_line = *line->command ? previous->output_line + 1 : 0;
    /* The source is indented below its frame, and the marks below the source no less. */
    line->is_frame = names_frame(line) || (previous->is_frame && !line->after_blank &&
                                           line->indent >= previous->indent + names_frame(previous));
    rts_find_sentence_or_field(ctx, previous, line);
    if (!line->is_frame)
        find_message(ctx, previous, line);
}
