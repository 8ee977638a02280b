/* The part of a job that needs no lock: reading its inputs and writing its runs. */
#ifndef STORE_JOB_WRITE_H
#define STORE_JOB_WRITE_H

#include "store/job.h"

/* Returns SILL_NOT_FOUND if it gave up, because the store is closing or a bucket has gone. */
sill_status job_write(struct job *job, sill_error *error);
/* The same for the entries that a helper has taken. */
sill_status job_write_tail(struct job *job, sill_error *error);

#endif
