/* What an operator's options say about when and how a window fires. */
#ifndef WINDOW_TIME_RULES_H
#define WINDOW_TIME_RULES_H

#include "window/time/grid.h"

/* What can make a window fire, in the order in which their panes come. */
enum cause {
    CAUSE_COUNT,
    CAUSE_WATERMARK,
    CAUSE_CLOCK,
    CAUSES,
};

struct rules {
    sill_window_kind kind;
    sill_mode mode;
    uint32_t flags;
    int64_t gap;
    int64_t lateness;
    sill_trigger early;
    sill_trigger late; /* Never all zeros. */
    bool heeds_bundles;
    /* Whether each key's window needs a track (window/tracks/track.h). If not, the panes follow
     * from the slices and the watermark alone, and taking an event reads nothing. */
    bool needs_tracks;
};

/* Checks all of the options but the aggregate and those that shape the grid. */
sill_status rules_init(struct rules *rules, const sill_windows_options *options, sill_error *error);

/* The watermark at which a window with this end expires. */
static inline int64_t rules_expiry(const struct rules *rules, int64_t end)
{
    return rules->lateness == SILL_TIME_END ? SILL_TIME_END
                                            : time_clamp((int128)end + rules->lateness);
}

static inline bool trigger_reads_clock(const sill_trigger *trigger)
{
    return trigger->delay > 0 || trigger->period > 0;
}

/* When the clock fires events of which the first came at `since`, or GRID_NEVER. */
int128 trigger_alarm(const sill_trigger *trigger, int64_t since);

#endif
