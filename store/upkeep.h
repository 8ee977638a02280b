/* Keeping a live bucket free of garbage and of trails of deletes, under the store's lock. What
 * fails here for lack of memory is simply left for the next time. */
#ifndef STORE_UPKEEP_H
#define STORE_UPKEEP_H

#include "store/table.h"

/* Also counts the bucket's memory. The bucket may be gone afterwards. */
void upkeep_after_writes(sill_table *table, struct bucket *bucket);

/* Between walks, with the number of deleted entries that one had to step over. The bucket stays. */
void upkeep_after_walk(sill_table *table, struct bucket *bucket, uint64_t dead_skipped);

/* For a bucket that has layers. With fewer records, its deletes and what scans have paid weigh
 * more. */
void upkeep_after_merge(sill_table *table, struct bucket *bucket);

#endif
