/* The part of running a child that differs by system; process.c drives it. */
#ifndef RTS_CHILD_H
#define RTS_CHILD_H

#include "core/os/os.h"
#include "core/os/process.h"

typedef struct rts_child rts_child;

int rts_child_start(rts_ctx *ctx, const rts_process *process, const rts_strings *environment, rts_child **child);
/* See rts_become(). */
int rts_child_become(rts_ctx *ctx, const rts_process *process, const rts_strings *environment);
/* Waits a moment for output. The number of bytes read, perhaps 0. */
size_t rts_child_read(rts_child *child, char *into, size_t room, unsigned milliseconds);
/* True once it has ended; sets `status` and `crashed`. */
bool rts_child_ended(rts_child *child, rts_process *process);
/* Asks it to stop as Ctrl-C would, so that an installer can roll back. */
void rts_child_interrupt(rts_child *child);
/* Kills it if it still runs. */
void rts_child_close(void *child);

#endif
