/* Fails each allocation of a job in turn, ours and cJSON's: starve STEP COMMAND [OPTION VALUE]...
 * Each run must end in "out of memory" or in the very answer of an undisturbed run. */
#include "tests/drivers/job.h"

#include <cjson/cJSON.h>
#include <stdio.h>
#include <stdlib.h>

static long made, doomed;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap gives these names. */
void *__real_malloc(size_t size), *__real_calloc(size_t n, size_t size), *__real_realloc(void *block, size_t size);
void *__wrap_malloc(size_t size), *__wrap_calloc(size_t n, size_t size), *__wrap_realloc(void *block, size_t size);

void *__wrap_malloc(size_t size) { return ++made == doomed ? NULL : __real_malloc(size); }

void *__wrap_calloc(size_t n, size_t size) { return ++made == doomed ? NULL : __real_calloc(n, size); }

void *__wrap_realloc(void *block, size_t size) { return ++made == doomed ? NULL : __real_realloc(block, size); }
/* NOLINTEND(bugprone-reserved-identifier) */

int main(int count, char **arguments)
{
    static char expected[1 << 16], answer[1 << 16];
    long step = count > 2 ? strtol(arguments[1], NULL, 10) : 0, refused = 0;
    if (step < 1)
        return 2;
    cJSON_InitHooks(&(cJSON_Hooks){__wrap_malloc, free});
    int usual = run_job(arguments + 2, expected, sizeof expected);
    long total = made;
    for (doomed = 1; doomed <= total; doomed += step) {
        made = 0;
        int status = run_job(arguments + 2, answer, sizeof answer);
        refused += status == RTS_NO_MEMORY;
        if (status != RTS_NO_MEMORY && (status != usual || strcmp(answer, expected) != 0)) {
            printf("allocation %ld: status %d\n%s", doomed, status, answer);
            return 1;
        }
    }
    printf("{\"allocations\": %ld, \"refused\": %ld, \"answer\": %s}", total, refused, expected);
    return 0;
}
