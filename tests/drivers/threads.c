/* Runs a job on eight threads at once, each with contexts of its own: threads COMMAND [OPTION VALUE]...
 * Prints the answer if all agree. */
#include "tests/drivers/job.h"

#include <pthread.h>
#include <stdio.h>

enum { THREADS = 8, ROUNDS = 3 };

static char **job, answers[THREADS][ROUNDS][1 << 16];

static void *work(void *data)
{
    char(*own)[1 << 16] = data;
    for (int round = 0; round < ROUNDS; round++)
        run_job(job, own[round], sizeof *own);
    return NULL;
}

int main(int count, char **arguments)
{
    pthread_t threads[THREADS];
    int differing = 0;
    job = arguments + 1;
    for (int i = 0; i < THREADS; i++)
        if (count < 2 || pthread_create(&threads[i], NULL, work, answers[i]))
            return 2;
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < THREADS * ROUNDS; i++)
        differing += strcmp(answers[i / ROUNDS][i % ROUNDS], answers[0][0]) != 0;
    puts(answers[0][0]);
    return differing;
}
