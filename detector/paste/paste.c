/* Reads a paste in four steps: unwraps its lines, places them in blocks, shows them to the readers, and reconciles
 * what those observed. */
#include "detector/paste/paste.h"

#include "detector/paste/environments.h"
#include "detector/paste/readers/readers.h"
#include "detector/paste/unwrap.h"

/* Those that find something in any line come first, then those of one tool's output, then those of free text. */
static const rts_reader *const all_readers[] = {
    &rts_signature_reader,   &rts_path_reader,           &rts_executable_reader,  &rts_variable_reader,
    &rts_install_log_reader, &rts_install_error_reader,  &rts_collect_env_reader, &rts_kfd_permission_reader,
    &rts_lspci_reader,       &rts_rocm_smi_reader,       &rts_hipinfo_reader,     &rts_clinfo_reader,
    &rts_rocminfo_reader,    &rts_windows_device_reader, &rts_pip_list_reader,    &rts_banner_reader,
    &rts_system_reader,      &rts_mention_reader,
};

static rts_observations observe(rts_ctx *ctx, const char *text, const rts_reader *const *readers, size_t count)
{
    void *states[RTS_COUNT(all_readers)];
    rts_unwrapper lines = rts_unwrap(ctx, text);
    rts_line line, previous = {.text = rts_s("")};
    rts_observer o = {.ctx = ctx, .line = &line};
    for (size_t i = 0; i < count; i++)
        states[i] = readers[i]->state_size ? rts_alloc(ctx, readers[i]->state_size) : NULL;
    for (; rts_unwrap_next(&lines, &line); previous = line) {
        rts_place_in_block(ctx, &previous, &line);
        o.previous = previous.text.n && !previous.is_command && !line.after_blank ? &previous : NULL;
        o.evidence = NULL;
        o.environment = rts_environment_at(ctx, &line, o.environment);
        for (size_t i = 0; line.is_command && i < count; i++)
            if (readers[i]->read_command)
                readers[i]->read_command(states[i], &o);
        for (size_t i = 0; !line.is_command && i < count && !readers[i]->read(states[i], &o);)
            i++;
    }
    o.line = &previous;
    for (size_t i = 0; i < count; i++)
        if (readers[i]->finish)
            readers[i]->finish(states[i], &o);
    return o.seen;
}

rts_machine *rts_read_paste(rts_ctx *ctx, const char *text, const char *name)
{
    rts_observations seen = observe(ctx, text, all_readers, RTS_COUNT(all_readers));
    return rts_reconcile_environments(ctx, &seen, name);
}

void rts_read_symptoms(rts_ctx *ctx, rts_machine *machine, const char *text)
{
    static const rts_reader *const readers[] = {&rts_signature_reader, &rts_install_error_reader};
    rts_observations seen = observe(ctx, text, readers, RTS_COUNT(readers));
    /* No person wrote any of it. */
    for (size_t i = 0; i < seen.n; i++)
        seen.at[i]->strength = RTS_TOOL_OUTPUT;
    const rts_machine *shown = rts_reconcile(ctx, &seen, NULL);
    machine->symptoms = shown->symptoms;
    machine->errors = shown->errors;
}
