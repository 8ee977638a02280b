/* Which runs to merge. Rewriting is the cost that Sill exists to avoid, so a merge needs a reason:
 *
 *   deletes   a third of a bucket's records are deletes, or scans keep stepping over them
 *   space     an untimed bucket has doubled, or the horizon has passed half of one of its runs
 *   reads     lookups have paid more in probes than the merge would cost
 *   count     the runs are tiny, or more than a scan can keep cursors for
 *   files     a file is mostly dead, or many are tiny (see store/file_plan.h)
 *
 * A window that is written and then read once has none. Everything here needs the store's lock. */
#ifndef STORE_MERGE_PLAN_H
#define STORE_MERGE_PLAN_H

#include "store/job.h"
#include "store/table.h"

/* Adds the merges that are due to an empty job. */
sill_status merge_plan(struct job *job, sill_error *error);

void merge_plan_note_probes(sill_table *table, struct bucket *bucket, uint64_t probes);

/* For an untimed table that has its bucket. */
void merge_plan_note_purge(sill_table *table);

/* Whether the bucket has so many runs that writers should stop to merge them. */
bool merge_plan_is_behind(const sill_store *store, const struct bucket *bucket);

static inline bool layer_can_merge(const struct layer *layer)
{
    return layer->run != NULL && !layer->busy && !layer->stuck;
}

enum {
    MERGE_FAN_IN_MAX = 32 /* As many as a job can keep cursors awake for. */
};

#endif
