/* Where slices wait for their first window, if the host asks for wide buckets.
 *
 * Folding slices takes a key-major table with narrow buckets, and a host with many windows open
 * cannot afford so many. So new slices go to a time-major table with wide ones, and each moves to
 * the contents when a window that holds it is first read. The horizon of the waiting table says how
 * far that has come: slices before it are in the contents, the others are not. */
#ifndef WINDOW_SLICES_WAITING_H
#define WINDOW_SLICES_WAITING_H

#include "window/slices/slices.h"

/* Runs each merge in the table that has its slice. It overwrites `ops`. */
sill_status waiting_merge(const struct slices *slices, sill_op *ops, size_t count,
                          sill_error *error);

/* Moves the slices before `end` to the contents. A purge is for all groups, so this is too. */
sill_status waiting_admit(const struct slices *slices, int128 end, sill_page *scratch,
                          sill_error *error);

#endif
