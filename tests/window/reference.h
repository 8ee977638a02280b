/* A naive window operator, which keeps every window of every key in one list. */
#ifndef TESTS_WINDOW_REFERENCE_H
#define TESTS_WINDOW_REFERENCE_H

#include "job.h"

__extension__ typedef __int128 wide;

/* Stands for a result. It can be merged, and for a concatenation it depends on the order. */
struct digest {
    uint64_t hash;
    uint64_t scale;
};

struct expected_pane {
    sill_pane pane; /* Without its result. */
    struct digest digest;
};

struct panes {
    struct expected_pane *at;
    size_t count;
};

/* Set the options and the watermark, and leave the rest zeros. It borrows the events' keys. */
struct reference {
    sill_windows_options options;
    int64_t watermark;
    int64_t clock;
    struct cell *cells;
    size_t cell_count;
    struct panes standing; /* Those that have been neither retracted nor expired. */
    struct panes fired;
};

/* Each call fires all that it makes due. This one sets the event's outcome and session. */
void reference_add(struct reference *reference, sill_event *event);
/* For an event that another reference counts. */
void reference_follow_flags(struct reference *reference, const sill_event *event);
void reference_advance_clock(struct reference *reference, int64_t clock);
void reference_free(struct reference *reference);

/* Fails unless `pane` is what the reference fired as its pane `number`. */
void reference_check(const struct reference *reference, size_t number, const sill_pane *pane);

static inline int64_t saturate(wide time)
{
    return time < INT64_MIN ? INT64_MIN : time > INT64_MAX ? INT64_MAX : (int64_t)time;
}

#endif
