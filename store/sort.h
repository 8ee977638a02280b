/* Putting a hot table's entries in order. Order is made only when a scan or a spill needs it. */
#ifndef STORE_SORT_H
#define STORE_SORT_H

#include "store/hot.h"

/* For an active table: leaves every entry through `time_last` in a sorted span. Spans shrink by a
 * factor from first to last, so scans mixed with inserts sort each entry a few times, not once for
 * every scan. A time-major table may defer later entries. */
sill_status hot_sort_spans(struct hot *hot, int64_t time_last, sill_error *error);

/* After hot_sort_spans(): the time through which the spans lack nothing. */
static inline int64_t hot_sorted_through(const struct hot *hot)
{
    return hot->deferred.count > 0 ? hot->deferred.time_first - 1 : INT64_MAX;
}

/* For a frozen table, from any thread: leaves one span, which then never changes. */
sill_status hot_sort_frozen(struct hot *hot, sill_error *error);
/* For a table whose entries were added in order, and that takes no more. */
void hot_mark_sorted(struct hot *hot);

#endif
