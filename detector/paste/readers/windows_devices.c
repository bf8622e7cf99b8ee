/* Windows's lists of adapters: Win32_VideoController, Get-PnpDevice, pnputil and dxdiag. */
#include "detector/gpu/gpu.h"
#include "detector/paste/readers/readers.h"

enum { NEAR_LINES = 8, MOST_ADAPTERS = 64 };

typedef struct {
    rts_seen_gpu *gpu;
    rts_str instance; /* the end of its instance ID, which tells two like cards apart; may be empty */
} adapter;

typedef struct {
    adapter adapters[MOST_ADAPTERS];
    size_t count;
    rts_seen_gpu *last; /* whose ID was seen in line `line` */
    rts_str name;       /* or else, a name from that line whose ID may follow */
    unsigned line;
} windows_state;

static void read_state(rts_seen_gpu *gpu, rts_str text)
{
    if (rts_str_ihas(text, "Basic Display"))
        gpu->state = RTS_GPU_NO_DRIVER;
    else if (rts_str_ihas(text, "Disabled"))
        gpu->state = RTS_GPU_DISABLED;
}

/* An adapter has several IDs, and dxdiag repeats it for each monitor and again among the system's devices. */
static rts_seen_gpu *adapter_with(windows_state *state, rts_observer *o, unsigned device, rts_str instance)
{
    for (size_t i = 0; i < state->count; i++) {
        adapter *each = &state->adapters[i];
        bool another = instance.n && each->instance.n && !rts_str_iis(instance, each->instance.at);
        if (each->gpu->device_id == (int)device && !another) {
            each->instance = instance.n ? rts_s(rts_dup(o->ctx, instance)) : each->instance;
            return each->gpu;
        }
    }
    rts_seen_gpu *gpu = rts_observe_gpu(o, RTS_TOOL_OUTPUT, "adapters")->gpu;
    gpu->device_id = (int)device;
    if (state->count < MOST_ADAPTERS)
        state->adapters[state->count++] = (adapter){gpu, rts_s(rts_dup(o->ctx, instance))};
    return gpu;
}

static void observe_list(rts_observer *o)
{
    /* It may have been asked for from WSL. */
    rts_observe_value(o, RTS_SUBJECT_OS, RTS_LOG_LINE, "windows");
    rts_observe(o, RTS_SUBJECT_GPU_LIST, RTS_TOOL_OUTPUT, "adapters", NULL);
}

/* Names and translated labels stand beside an ID, so only a word just before it shows a sentence. */
static bool is_in_sentence(const rts_line *line)
{
    rts_str before = rts_str_head(line->text, rts_str_ifind(line->text, "PCI\\"));
    rts_str_drop_suffix(&before, " ");
    rts_str word = rts_str_last(before, " \t");
    return rts_ends_as_sentence(line->text) || (line->is_sentence && word.n && (unsigned char)*word.at >= 'a' &&
                                                !rts_is_one_of(word.at[word.n - 1], ":=|\\\""));
}

static bool read_hardware_id(windows_state *state, rts_observer *o)
{
    rts_str rest = o->line->text;
    rts_pci_function id;
    if (!rts_str_has(rest, "_") || !rts_seek_hardware_id(&rest, &id) || is_in_sentence(o->line))
        return false;
    observe_list(o);
    state->last = NULL;
    /* Such a list may hold the card's audio function too, and seldom gives the class. */
    bool is_audio = rts_str_ihas(o->line->text, "audio");
    if (id.vendor == RTS_VENDOR_NVIDIA && !is_audio)
        rts_observe_other_gpu(o, RTS_TOOL_OUTPUT, id.vendor, (int)id.device);
    if (id.vendor != RTS_VENDOR_AMD ||
        !(id.class ? rts_is_gpu_class(id.class)
                   : rts_device(o->ctx, (int)id.device, -1) || (id.device >> 12 == 7 && !is_audio)))
        return true;
    rts_seen_gpu *gpu = adapter_with(state, o, id.device, rts_str_eat(&rest, "\\") ? rts_str_word(&rest) : rts_s(""));
    gpu->revision = id.revision >= 0 ? id.revision : gpu->revision;
    read_state(gpu, o->line->text);
    if (state->name.n && !gpu->name && o->line->number - state->line < NEAR_LINES) {
        read_state(gpu, state->name);
        gpu->name = gpu->state ? NULL : rts_paste_quote(o->ctx, state->name);
    }
    state->name.n = 0;
    state->last = gpu;
    state->line = o->line->number;
    return true;
}

/* "AMD Radeon Graphics Processor (0x744C)". */
static bool read_processor_id(windows_state *state, rts_observer *o)
{
    rts_str rest = o->line->text;
    unsigned id;
    if (!rts_str_has(rest, "(0x") || !rts_str_seek(&rest, "Processor (0x") || !rts_str_eat_hex(&rest, 4, 4, &id) ||
        !rts_str_ihas(o->line->text, "Radeon") || rts_ends_as_sentence(rest))
        return false;
    /* Each row of a table is an adapter of its own. */
    adapter_with(state, o, id,
                 rts_s(rts_str_has(o->line->text, ":") ? "" : rts_fmt(o->ctx, "row %u", o->line->number)));
    observe_list(o);
    return true;
}

static bool read_line(void *data, rts_observer *o)
{
    windows_state *state = data;
    const rts_line *line = o->line;
    rts_str value;
    if (read_hardware_id(state, o) || read_processor_id(state, o))
        return true;
    bool follows_id = state->last && line->number - state->line < NEAR_LINES;
    if (follows_id && (rts_line_field(line, "Status", &value) || rts_line_field(line, "Device Description", &value))) {
        read_state(state->last, value);
    } else if (rts_line_field(line, "Name", &value) || rts_line_field(line, "Card name", &value) ||
               rts_line_field(line, "FriendlyName", &value)) {
        state->name = rts_str_ihas(value, "Radeon") || rts_str_ihas(value, "Basic Display") ? value : rts_s("");
        state->line = line->number;
        state->last = NULL;
    } else if (!line->is_sentence && (strstr(line->command, "VideoController") || strstr(line->command, "PnpDevice"))) {
        /* Names alone. */
        size_t before = o->seen.n;
        rts_observe_named_gpus(o, RTS_TOOL_OUTPUT, line->text, "adapter names");
        return o->seen.n > before;
    }
    return false;
}

const rts_reader rts_windows_device_reader = {sizeof(windows_state), read_line, NULL, NULL};
