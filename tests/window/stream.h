/* Seeded options and events for the window operator. */
#ifndef TESTS_WINDOW_STREAM_H
#define TESTS_WINDOW_STREAM_H

#include "reference.h"

enum {
    EVENTS_MAX = 1500,
    DAYS_MAX = 4,
    KINDS = SILL_WINDOW_GIVEN + 1,
    MODES = SILL_MODE_RETRACTING + 1,
};

enum trigger_kind {
    NO_TRIGGER,
    BY_COUNT,
    BY_DELAY,
    BY_PERIOD,
    BY_ALL,
    TRIGGER_KINDS,
};

struct stream {
    size_t count;
    sill_event events[EVENTS_MAX];
    sill_value values[EVENTS_MAX];
    sill_window windows[EVENTS_MAX][DAYS_MAX + 1];
};

static inline int64_t random_below(uint64_t *random, int64_t bound)
{
    return (int64_t)test_random_below(random, (uint64_t)bound);
}

sill_trigger random_trigger(enum trigger_kind kind, uint64_t *random);
/* With the default triggers and mode, and a NULL aggregate for a count and a sum. */
sill_windows_options random_options(sill_window_kind kind, uint64_t *random);
/* Long enough to have a summary. */
sill_windows_options random_long_slide(uint64_t *random);

/* Fills a zeroed stream that has its count. The last event ends the input. */
void stream_fill(struct stream *stream, sill_window_kind kind, uint32_t group_count,
                 uint64_t *random);

#endif
