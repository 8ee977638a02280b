/* Moves rows from the inputs through the windows to the outputs.
 *
 * Between any two calls to the window operator, `progress` describes exactly the rows that it has
 * taken and the panes that it has given. So a checkpoint can begin at any of those points. Helper
 * threads parse rows ahead of that and write panes behind it, but only this one changes `progress`.
 */
#ifndef CLI_PIPELINE_H
#define CLI_PIPELINE_H

#include "checkpointer.h"
#include "gauge.h"
#include "idle.h"
#include "output/results.h"

/* Start with only the first six set. */
struct pipeline {
    const struct settings *settings;
    sill_windows *windows;
    struct progress *progress;
    struct outputs *outputs; /* Started already if the run is a resumed one. */
    struct checkpointer *checkpointer;
    struct gauge gauge;

    struct results results;
    sill_pane_page page;
    sill_error error;
    struct idle idle;
    /* Rows taken out of a pipe cannot be read again, so no stop comes before they are all in. */
    bool holds_rows_of_pipe;
};

/* Goes on from `progress` until every window has fired. Asked to stop before that, it takes a
 * checkpoint if there is a --state, and fails. Bytes may be left pending in the outputs. */
enum outcome pipeline_run(struct pipeline *pipeline);

#endif
