/* Reads what a file on an index holds, without downloading it. */
#ifndef RTS_REMOTE_WHEEL_H
#define RTS_REMOTE_WHEEL_H

#include "core/model/wheel.h"
#include "resolver/net/net.h"

enum {
    RTS_READ_METADATA = 1,
    RTS_READ_LISTING = 2,
    RTS_READ_ANY_PYTHON = 4, /* the same version's wheel for another Python will do, if it was read */
};

/* For this long, a URL is taken to give the same file. */
enum { RTS_FILE_FRESH_SECONDS = 24 * 3600 };

typedef struct {
    /* Pending, ready, absent or failed. If the server ignores ranges, it is ready with parts unknown. */
    rts_state state;
    const char *failure, *url;
    int64_t size;
    rts_contents contents;
    uint64_t unpacked_size, longest_path; /* of the files inside; 0 unless they were listed */
} rts_remote;

/* Starts reading the `wanted` parts (RTS_READ_*), unless that was done already. */
const rts_remote *rts_remote_read(rts_net *net, rts_wheel *wheel, unsigned wanted);

/* Notes that the wheel has been downloaded to `path`; later reads use that file. */
void rts_remote_add_copy(rts_net *net, const rts_wheel *wheel, const char *path);
/* That path, or NULL. */
const char *rts_remote_copy(rts_net *net, const rts_wheel *wheel);

#endif
