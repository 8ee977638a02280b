/* Calling an aggregate's functions, with the room that they ask for. */
#ifndef WINDOW_MEASURES_ACCUMULATOR_H
#define WINDOW_MEASURES_ACCUMULATOR_H

#include "sill/scan.h"
#include "sill/windows.h"

/* Copies and checks the host's aggregate. */
sill_status aggregate_read(sill_aggregate *aggregate, const sill_aggregate *given,
                           sill_error *error);

/* Makes `accumulator` that of no events. */
sill_status accumulator_create(const sill_aggregate *aggregate, sill_buffer *accumulator,
                               sill_error *error);
/* Appends the accumulator of this one event to `to`. On failure the size of `to` is unchanged. */
sill_status accumulator_append(const sill_aggregate *aggregate, const sill_event *event,
                               sill_buffer *to, sill_error *error);
sill_status accumulator_merge(const sill_aggregate *aggregate, sill_buffer *accumulator,
                              sill_bytes later, sill_error *error);
/* Makes `accumulator` the merge of all the rows of a scan. `bookmark` and `rows` are working
 * memory, and `bookmark` is left empty. */
sill_status accumulator_fold(const sill_aggregate *aggregate, sill_table *table,
                             const sill_scan *scan, sill_buffer *bookmark, sill_page *rows,
                             sill_buffer *accumulator, sill_error *error);
/* Appends the result to `to`. */
sill_status accumulator_extract(const sill_aggregate *aggregate, sill_bytes accumulator,
                                sill_buffer *to, sill_error *error);

#endif
