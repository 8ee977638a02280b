/* Which files to empty, by rewriting the live runs in them: a file that is mostly dead, and tiny
 * files once there are many. Needs the store's lock. */
#ifndef STORE_FILE_PLAN_H
#define STORE_FILE_PLAN_H

#include "store/job.h"

/* Adds the merges that are due to an empty job. */
sill_status file_plan(struct job *job, sill_error *error);

#endif
