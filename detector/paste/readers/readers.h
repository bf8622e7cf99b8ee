/* The third step of reading a paste. Each reader knows one form of text, sees the lines in order, and adds
 * observations. It never sees another reader's state, nor the machine. */
#ifndef RTS_PASTE_READERS_H
#define RTS_PASTE_READERS_H

#include "detector/paste/blocks.h"
#include "detector/paste/observation.h"

typedef struct {
    size_t state_size; /* the state starts zeroed */
    /* True if the line is all in this reader's form; the readers after it are then not shown the line. */
    bool (*read)(void *state, rts_observer *o);
    void (*read_command)(void *state, rts_observer *o); /* optional, like `finish` */
    void (*finish)(void *state, rts_observer *o);
} rts_reader;

extern const rts_reader rts_signature_reader, rts_path_reader, rts_executable_reader, rts_variable_reader,
    rts_install_log_reader, rts_install_error_reader, rts_pip_list_reader, rts_collect_env_reader,
    rts_kfd_permission_reader, rts_lspci_reader, rts_rocminfo_reader, rts_hipinfo_reader, rts_clinfo_reader,
    rts_rocm_smi_reader, rts_windows_device_reader, rts_banner_reader, rts_system_reader, rts_mention_reader;

/* A line after the end of the one before it, since a long message is often folded. */
enum { RTS_LONGEST_TAIL = 200 };
typedef struct {
    char buffer[RTS_LONGEST_TAIL + RTS_LONGEST_LINE + 3];
    rts_str text;
    size_t own; /* where the line itself begins */
} rts_passage;

/* `seam` goes between the two lines, and a space after them. */
void rts_passage_join(rts_passage *passage, const rts_observer *o, const char *seam);
/* Observes an error message that begins at offset `at` of the passage. */
rts_observation *rts_passage_symptom(rts_observer *o, const rts_passage *passage, size_t at, const char *name,
                                     const char *value);

/* "3.12.4", "3.13t" or "3.13.1 free-threading build", at the front of `text`. */
void rts_observe_python(rts_observer *o, rts_strength strength, rts_str text);
/* The GPUs that `text` names, by product or target. */
void rts_observe_named_gpus(rts_observer *o, rts_strength strength, rts_str text, const char *source);
/* The versions of catalogued packages in `text`, a part of the current line. */
void rts_observe_named_versions(rts_observer *o, rts_str text);

#endif
