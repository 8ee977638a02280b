/* The progress line of a run. It shows only if standard error is a terminal. */
#ifndef CLI_GAUGE_H
#define CLI_GAUGE_H

#include "progress.h"
#include "state.h"

struct gauge {
    const struct settings *settings;
    const struct progress *progress;
    const struct state *state;

    uint64_t total_bytes; /* Of the inputs; 0 if one is a pipe. */
    uint64_t inputs_done;
    uint64_t done_bytes;   /* Of those. */
    uint64_t input_offset; /* How far the present input has been read, before any unpacking. */

    bool is_on;
    int64_t next_us;
    struct pace_mark {
        int64_t time_us;
        uint64_t count;
    } older, newer; /* The rate is measured from the older, which is a second or two ago. */
    bool counts_results;
};

/* It borrows its arguments, and needs no end: the next message erases the line. */
struct gauge gauge_start(const struct settings *settings, const struct progress *progress,
                         const struct state *state);
void gauge_draw_if_due(struct gauge *gauge);

/* Cheap enough for every batch. */
static inline void gauge_poll(struct gauge *gauge)
{
    if (gauge->is_on) {
        gauge_draw_if_due(gauge);
    }
}

#endif
