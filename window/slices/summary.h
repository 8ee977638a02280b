/* Partial results that the panes of a long slide share.
 *
 * A window of n slices would fold n accumulators for each key. The summary cuts time into blocks of
 * about sqrt(n) slides, and holds what the window that is firing needs, in far fewer entries:
 *
 *         start     split                                         end
 *           | | | | |               |               |             |
 *            slices       block           block        part of one
 *
 * A slice is merged into its block when the window's end passes it. A block lies at its first time,
 * so it drops out of the scan once the start passes that, and its other slices are then copied in
 * one by one. So a slice is copied at most twice, and nothing is deleted but by purging. */
#ifndef WINDOW_SLICES_SUMMARY_H
#define WINDOW_SLICES_SUMMARY_H

#include "window/slices/slices.h"

/* How long a block is, or 0 if the windows are too short to gain from a summary. */
int64_t summary_block_size(const struct grid *grid);

/* Brings the summary to this window, which must not lie before the last. */
sill_status summary_advance(const struct slices *slices, int128 end, sill_page *scratch,
                            sill_error *error);

/* Repeats those of the merges into slices that the summary has already read. */
sill_status summary_merge(const struct slices *slices, const sill_op *ops, size_t count,
                          sill_error *error);

#endif
