/* The entries of an active time-major table that are not due yet, and so need no order. Most timers
 * are set far ahead, and are spilled before any scan reaches them.
 *
 *     sorted spans | deferred | entries that came since the last scan */
#ifndef STORE_DEFERRED_H
#define STORE_DEFERRED_H

#include "store/hot.h"

/* Of the entries from index `start`, where the spans end, moves to the front those that must be
 * sorted for a scan through `time_last`, and some that soon would. The rest are deferred, and the
 * index where they begin is returned. */
size_t deferred_sift(struct hot *hot, size_t start, int64_t time_last);

/* From the next sift on, the table defers nothing. */
static inline void deferred_give_up(struct hot *hot)
{
    hot->deferred = (struct deferred){.time_near = INT64_MAX};
}

#endif
