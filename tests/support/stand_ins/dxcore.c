/* Stands in for WSL's libdxcore. STAND_IN_DXCORE lists the adapters as "VENDOR:DEVICE;"; without it, calls fail. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { ENTRY = sizeof "1002:744c;" - 1, FIRST_HANDLE = 64, ADAPTER_WORDS = 5, ID_WORDS = 7 };

typedef struct {
    uint32_t count, *adapters;
} enumeration;

typedef struct {
    uint32_t handle, type, *data, size;
} query;

int D3DKMTEnumAdapters2(enumeration *list)
{
    const char *adapters = getenv("STAND_IN_DXCORE");
    uint32_t count = adapters ? (uint32_t)(strlen(adapters) / ENTRY) : 0;
    if (!adapters || (list->adapters && list->count < count))
        return -1;
    list->count = count;
    for (uint32_t i = 0; list->adapters && i < count; i++)
        list->adapters[i * ADAPTER_WORDS] = FIRST_HANDLE + i;
    return 0;
}

int D3DKMTQueryAdapterInfo(const query *q)
{
    const char *adapters = getenv("STAND_IN_DXCORE");
    if (!adapters || q->type != 31 || q->size != ID_WORDS * sizeof *q->data)
        return -1;
    const char *entry = adapters + (size_t)(q->handle - FIRST_HANDLE) * ENTRY;
    q->data[1] = (uint32_t)strtoul(entry, NULL, 16);
    q->data[2] = (uint32_t)strtoul(entry + sizeof "1002", NULL, 16);
    return 0;
}

int D3DKMTCloseAdapter(const uint32_t *handle) { return *handle < FIRST_HANDLE; }
