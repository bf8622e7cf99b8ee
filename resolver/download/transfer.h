/* Fetches several files at once, checks them while they arrive, and shows the progress. */
#ifndef RTS_TRANSFER_H
#define RTS_TRANSFER_H

#include "resolver/download/verify.h"

typedef struct rts_transfer {
    rts_wheel *wheel;
    const char *path; /* the file gets this name once it has passed its check */
    const char *stem; /* unfinished work stays in files whose paths begin so, for the next call */
    /* Called when the file is at `path`. `digest` is NULL if the check needed none, and `validator`, the server's
     * ETag or date, may be empty. Returns 0 or an errno value. */
    int (*arrived)(rts_net *net, const struct rts_transfer *transfer, const char *digest, const char *validator);
} rts_transfer;

typedef RTS_LIST(rts_transfer) rts_transfers;

/* `folder` is the one that must have room for them. Sets each wheel's size. False after recording an error. */
bool rts_transfers_run(rts_net *net, const rts_transfers *transfers, const char *folder, rts_check_depth depth);

#endif
