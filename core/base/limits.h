/* Every stated limit, each far above real use. docs/network.md lists them for users. */
#ifndef RTS_LIMITS_H
#define RTS_LIMITS_H

enum {
    RTS_MAX_PAGE = 64 << 20,       /* one index page, after decompression */
    RTS_MAX_LINKS = 400000,        /* files on one page */
    RTS_MAX_JSON_VALUES = 1000000, /* in one document */
    RTS_MAX_JSON_DEPTH = 64,
    RTS_MAX_ZIP_DIRECTORY = 32 << 20, /* torch's is under 2 MiB */
    RTS_MAX_METADATA = 4 << 20,       /* METADATA or PKG-INFO, after decompression */
    RTS_MAX_REQUIREMENTS = 10000,     /* in one METADATA */
    RTS_MAX_SDIST = 16 << 20,         /* packed, and unpacked; rocm's is about 20 KiB */
    RTS_MAX_INPUT = 16 << 20,         /* a manifest, report, paste or requirements file */
    RTS_MAX_DEPTH = 16,               /* of dependencies, of -r includes and of marker brackets */
    RTS_MAX_MEMBERS = 256,            /* of one set */
    RTS_MAX_DOWNLOAD = 2000,          /* packages in one download */
    RTS_MAX_OPENED = 300,             /* candidates whose wheels one selection reads */
    RTS_MAX_GPUS = 1024,
    RTS_MAX_REDIRECTS = 10,
    RTS_MAX_CACHE = 128 << 20, /* pages and metadata */
    RTS_MAX_STORE_GIB = 8,     /* the wheels that are kept; a set has 2 to 4 */
    RTS_MAX_STORE_DAYS = 30,   /* since a kept wheel was last used */
};

#endif
