/* list: shows the complete sets that the GPUs can have. */
#include "api/commands/commands.h"

void rts_run_list(rts_job *job)
{
    const rts_question *question = rts_job_machine(job, RTS_PYTHON_OPTIONAL) ? rts_job_question(job, false) : NULL;
    if (question)
        rts_list_sets(job->net, rts_question_query(question), job->machine->python.minor, &job->result->offers);
}
