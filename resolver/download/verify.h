/* Checks a file while it is still arriving, a block at a time, so that little is left to do at its end. */
#ifndef RTS_VERIFY_H
#define RTS_VERIFY_H

#include "core/model/wheel.h"
#include "resolver/download/partial.h"

typedef enum {
    RTS_VERIFY_BUSY,    /* another step can be made at once */
    RTS_VERIFY_WAITING, /* for bytes that have not arrived */
    RTS_VERIFY_SOUND,
    RTS_VERIFY_DAMAGED,
} rts_verdict;

typedef struct rts_verifier rts_verifier;

/* How a zip without a digest is checked. */
typedef enum {
    RTS_CHECK_STRUCTURE, /* each entry is where the directory says; nothing is unpacked or hashed */
    RTS_CHECK_CONTENTS,  /* each entry has its CRC, and the file's digest is computed */
} rts_check_depth;

/* Compares with the wheel's sha256. Without one, checks a zip to that depth, and a .tar.gz by its CRC. */
rts_verifier *rts_verifier_new(rts_ctx *ctx, const rts_wheel *wheel, rts_check_depth depth);
/* `partial` must be open. */
rts_verdict rts_verifier_step(rts_verifier *verifier, const rts_partial *partial);
/* The SHA-256 of a file that was found sound; NULL if the check needed none. */
const char *rts_verifier_digest(const rts_verifier *verifier);
/* Frees zlib's memory early. Takes NULL. */
void rts_verifier_close(rts_verifier *verifier);

/* The SHA-256 of a whole file; NULL if it cannot be read, or on cancelling. */
const char *rts_file_digest(rts_ctx *ctx, const char *path);

#endif
