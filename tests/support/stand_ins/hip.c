/* Stands in for the HIP runtime. STAND_IN_HIP is "crash", or a list of "BUS,TARGET,NAME;" with the bus in hex.
 * Loading it makes the file that STAND_IN_MARK names. With OLD_LAYOUT it is a HIP 5. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef OLD_LAYOUT
#define GET_PROPERTIES hipGetDeviceProperties
enum { MEMORY = 256, BUS = 368, TARGET = 396 };
#else
#define GET_PROPERTIES hipGetDevicePropertiesR0600
enum { MEMORY = 288, BUS = 584, TARGET = 1160 };
#endif

__attribute__((constructor)) static void leave_mark(void)
{
    const char *path = getenv("STAND_IN_MARK");
    FILE *mark = path ? fopen(path, "w") : NULL;
    if (mark)
        (void)fclose(mark);
}

static const char *devices(void)
{
    const char *list = getenv("STAND_IN_HIP");
    /* A real runtime would hide devices; the probe must have removed the mask. */
    return list && !getenv("HIP_VISIBLE_DEVICES") ? list : "";
}

int hipGetDeviceCount(int *count)
{
    if (!strcmp(devices(), "crash"))
        __builtin_trap();
    *count = 0;
    for (const char *c = devices(); *c; c++)
        *count += *c == ';';
    return *count ? 0 : 100;
}

int GET_PROPERTIES(char *properties, int index)
{
    const char *device = devices();
    char *rest;
    while (index--)
        device += strcspn(device, ";") + 1;
    int bus = (int)strtol(device, &rest, 16);
    unsigned long long memory = 8ULL << 30;
    memcpy(properties + BUS, &bus, sizeof bus);
    memcpy(properties + MEMORY, &memory, sizeof memory);
    return sscanf(rest, ",%63[^,],%255[^;]", properties + TARGET, properties) != 2;
}
