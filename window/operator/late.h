/* Late panes: an event for windows that have fired, but not expired, fires each again for its key.
 *
 * Firing on time writes nothing for a key, so the first late event finds out from the contents
 * whether there was an on-time pane. From then on the table of pane indexes counts. */
#ifndef WINDOW_OPERATOR_LATE_H
#define WINDOW_OPERATOR_LATE_H

#include "window/operator/windows.h"

/* Makes a pane due for each of `ends`. The store must hold every earlier event, but not this one.
 */
sill_status late_schedule(sill_windows *windows, struct owner owner, struct ends ends,
                          sill_error *error);

/* Adds the first of those panes to `page`. */
sill_status late_fire(sill_windows *windows, sill_pane_page *page, sill_error *error);

#endif
