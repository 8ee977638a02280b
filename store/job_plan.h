/* Choosing a job's tasks, under the store's lock. */
#ifndef STORE_JOB_PLAN_H
#define STORE_JOB_PLAN_H

#include "store/job.h"

/* Gives an empty job the spills that are waiting, or else the merges that are due, or nothing. */
sill_status job_plan(struct job *job, unsigned options, sill_error *error);

#endif
