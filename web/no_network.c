/* Takes the place of libcurl, zlib and libzstd in the web page, which fetches and unpacks nothing. */
#include "resolver/net/http.h"

#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

void rts_http_start(rts_net *net, rts_request *request)
{
    (void)net;
    request->state = RTS_FAILED;
    request->failure = "the web page makes no requests";
    request->done(request);
}

bool rts_http_wait(rts_net *net, unsigned milliseconds)
{
    (void)net, (void)milliseconds;
    return false;
}

void rts_http_close(rts_net *net) { (void)net; }

const char *rts_http_join(rts_ctx *ctx, const char *base, const char *link)
{
    (void)ctx, (void)base, (void)link;
    return NULL;
}

int inflateInit2_(z_streamp stream, int window, const char *version, int size)
{
    (void)stream, (void)window, (void)version, (void)size;
    return Z_VERSION_ERROR;
}

int inflateInit_(z_streamp stream, const char *version, int size) { return inflateInit2_(stream, 0, version, size); }

int inflateCopy(z_streamp to, z_streamp from)
{
    (void)to, (void)from;
    return Z_STREAM_ERROR;
}

int inflate(z_streamp stream, int flush)
{
    (void)stream, (void)flush;
    return Z_STREAM_ERROR;
}

int inflateReset(z_streamp stream)
{
    (void)stream;
    return Z_STREAM_ERROR;
}

int inflateEnd(z_streamp stream)
{
    (void)stream;
    return Z_STREAM_ERROR;
}

uLong crc32(uLong crc, const Bytef *bytes, uInt size)
{
    (void)bytes, (void)size;
    return crc;
}

ZSTD_DCtx *ZSTD_createDCtx(void) { return NULL; }

size_t ZSTD_freeDCtx(ZSTD_DCtx *context)
{
    (void)context;
    return 0;
}

size_t ZSTD_DCtx_reset(ZSTD_DCtx *context, ZSTD_ResetDirective what)
{
    (void)context, (void)what;
    return 0;
}

size_t ZSTD_decompressStream(ZSTD_DCtx *context, ZSTD_outBuffer *out, ZSTD_inBuffer *in)
{
    (void)context, (void)out, (void)in;
    return 1;
}

unsigned ZSTD_isError(size_t code) { return code != 0; }

ZSTD_ErrorCode ZSTD_getErrorCode(size_t code) { return code ? ZSTD_error_GENERIC : ZSTD_error_no_error; }
