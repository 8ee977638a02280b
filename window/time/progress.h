/* How far the operator has come in a range of groups (window/operator/lanes.h): its watermark and
 * clock, and its place among the panes that are due.
 *
 * Every call saves this in the store if it has changed, so a checkpoint between calls holds it.
 * What it keeps true for slices:
 *
 *   1. No window before `next_end` still owes an on-time pane.
 *   2. No event is taken while panes are due. So everything in a window that fires on time came on
 *      time, and at most one event has late panes pending. */
#ifndef WINDOW_TIME_PROGRESS_H
#define WINDOW_TIME_PROGRESS_H

#include "window/common/buffers.h"
#include "window/common/owner.h"
#include "window/common/shares.h"
#include "window/time/rules.h"

/* A key, and the accumulator of as many of its slices as have been read. */
struct fold {
    bool open;
    uint32_t group;
    sill_buffer key;
    sill_buffer accumulator;
};

struct merge_notice {
    bool is_due;
    sill_window window;
    int64_t id;
    int64_t into;
};

/* For windows with tracks, whose queues hold the rest. */
struct schedule {
    int128 next[CAUSES];   /* No entry of the cause's queue is earlier. GRID_NEVER: it is empty. */
    uint32_t key_size_max; /* Bounds the memory that reading a queue takes. */
    bool in_bundle;
    struct merge_notice merge;
};

struct progress {
    sill_groups groups;
    int64_t watermark;
    int64_t clock;

    int128 next_end;      /* The next window to fire on time, which may be empty; or GRID_NEVER. */
    sill_buffer bookmark; /* How far the scan of that window has come. */
    struct fold fold;     /* The key in which the scan stopped. */
    struct ends late;     /* The windows that the last event has yet to fire again. */
    int128 summary_end;

    struct schedule schedule;

    uint32_t event_group; /* Of the last event, while it has late panes or a notice due. */
    sill_buffer event_key;
};

static inline bool progress_has_late_panes(const struct progress *progress)
{
    return progress->late.first <= progress->late.last;
}

/* The latest time in a cause's queue that is due. */
static inline int64_t progress_reach(const struct progress *progress, enum cause cause)
{
    if (cause == CAUSE_COUNT) {
        return INT64_MAX;
    }
    return cause == CAUSE_WATERMARK ? progress->watermark : progress->clock;
}

/* The first cause whose queue may have something due, or CAUSES. */
static inline enum cause progress_due_cause(const struct progress *progress)
{
    enum cause cause = progress->schedule.in_bundle ? CAUSES : CAUSE_COUNT;
    while (cause < CAUSES && progress->schedule.next[cause] > progress_reach(progress, cause)) {
        cause++;
    }
    return cause;
}

static inline bool progress_is_firing(const struct progress *progress, const struct rules *rules)
{
    if (rules->needs_tracks) {
        return progress->schedule.merge.is_due || progress_due_cause(progress) != CAUSES;
    }
    return progress_has_late_panes(progress) ||
           end_is_reached(progress->next_end, progress->watermark);
}

static inline bool progress_is_level(const struct progress *a, const struct progress *b)
{
    return a->watermark == b->watermark && a->clock == b->clock &&
           a->schedule.in_bundle == b->schedule.in_bundle;
}

static inline struct owner progress_owner(const struct progress *progress)
{
    return (struct owner){bytes_of(&progress->event_key), progress->event_group};
}

static inline sill_status progress_note_owner(struct progress *progress, struct owner owner,
                                              sill_error *error)
{
    progress->event_group = owner.group;
    return assign_bytes(&progress->event_key, owner.key, error);
}

/* Makes it that of groups which have had no event. */
void progress_begin(struct progress *progress, sill_groups groups);
/* Makes it that of the groups from `groups.first`, which it must hold, to at most `groups.end`. */
void progress_clip(struct progress *progress, sill_groups groups);
/* Takes in the groups that follow. The two must be level, and neither may be firing. */
void progress_absorb(struct progress *progress, const struct progress *next);

/* These leave out the fold's accumulator. The first appends, and the second fails `reader` for
 * bytes that are no progress. */
sill_status progress_encode(const struct progress *progress, sill_buffer *to, sill_error *error);
sill_status progress_decode(struct progress *progress, struct reader *reader, sill_error *error);
void progress_free(struct progress *progress);

#endif
