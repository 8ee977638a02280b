/* How far the operator has come: its watermark, and its place among the panes that are due.
 *
 * Every call loads this from the store and saves it if it has changed, so a checkpoint between
 * calls holds it and a restore needs no notice. What it keeps true:
 *
 *   1. No window before `next_end` still owes an on-time pane.
 *   2. No event is taken while panes are due. So everything in a window that fires on time came on
 *      time, and at most one event has late panes pending. */
#ifndef WINDOW_PROGRESS_H
#define WINDOW_PROGRESS_H

#include "window/grid.h"

/* A key, and the accumulator of as many of its slices as have been read. */
struct fold {
    bool open;
    uint32_t group;
    sill_buffer key;
    sill_buffer accumulator;
};

struct progress {
    int64_t watermark;

    int128 next_end;   /* The next window to fire on time, which may be empty; or GRID_NEVER. */
    sill_buffer token; /* How far the scan of that window has come. */
    struct fold fold;  /* The key in which the scan stopped. */

    struct ends late; /* The windows that the last event has yet to fire again. */
    uint32_t late_group;
    sill_buffer late_key;

    sill_buffer loaded; /* As the store has it. */
    sill_buffer encoded;
};

static inline bool progress_has_late_panes(const struct progress *progress)
{
    return progress->late.first <= progress->late.last;
}

static inline bool progress_is_firing(const struct progress *progress)
{
    return progress_has_late_panes(progress) ||
           end_is_reached(progress->next_end, progress->watermark);
}

sill_status progress_load(struct progress *progress, sill_table *table, sill_error *error);
/* Sets `changed`, and writes nothing if that is false. */
sill_status progress_save(struct progress *progress, sill_table *table, bool *changed,
                          sill_error *error);
void progress_free(struct progress *progress);

#endif
