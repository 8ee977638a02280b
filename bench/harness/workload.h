/* The workloads, as plain descriptions. events.h turns one into a stream. */
#ifndef BENCH_WORKLOAD_H
#define BENCH_WORKLOAD_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum {
    KEY_SIZE = 16, /* Of all keys but those of ACCESS_JOIN and ACCESS_HISTORY. */
    JOIN_KEY_SIZE = 8,
    HISTORY_KEY_SIZE_MIN = 24,
    HISTORY_KEY_SIZE_MAX = 64,
    BATCH_EVENTS = 256, /* What the driver hands to a store at a time. */
    BROWSE_KEYS = 100,  /* What an ordered scan of ACCESS_HISTORY reads. */
};

#define MIB ((uint64_t)1 << 20)

/* What an event does to the state of its key. A batch is written and then read, unless it says
 * otherwise here. */
enum access {
    ACCESS_SUM,      /* Adds its value to the window's, by workload_sum(). */
    ACCESS_APPEND,   /* Adds its value to the end of the window's list. */
    ACCESS_GET_PUT,  /* Reads the value and replaces it. All of a batch is read, then written. */
    ACCESS_JOIN,     /* Appends to its own side's list, and reads the other side's lists. */
    ACCESS_HISTORY,  /* Replaces the window's value, or reads earlier windows. None is purged. */
    ACCESS_SESSIONS, /* Joins the key's session, whose values are read when it ends. */
    ACCESS_TIMERS,   /* Moves the key's timer. */
};

enum calls {
    CALLS_BATCHED,
    CALLS_SINGLE, /* One call to the store for each event. For ACCESS_SUM only. */
};

struct workload {
    const char *name;
    enum access access;
    enum calls calls;
    size_t value_size; /* A multiple of 8 for sums, at least 8 for sessions, and 0 for timers. */

    size_t keys;
    uint32_t key_groups;  /* If not 0, Sill spreads the keys of ACCESS_GET_PUT over this many. */
    size_t moving_keys;   /* If not 0, only this many are in use at a time, and they move on. */
    double zipf_exponent; /* Below 1. With 0, keys are uniform. */
    double hot_key_share; /* Of the events, given to one key; the other keys share the rest. */

    size_t events;         /* Those that are timed. Time advances by one with each. */
    size_t preloaded_keys; /* Each written once, before the clock starts. */
    /* The span of a window or slice, the gap that ends a session, or the timeout of a timer.
     * 0: there is no time. */
    size_t window_events;
    size_t slices;            /* If not 0, the spans that a firing, a probe or a fetch reads. */
    size_t kept_windows;      /* The spans for which a window outlives its firing. */
    size_t checkpoint_events; /* The first comes after half as many, to miss the windows' ends. */

    /* Shares of the events. */
    double out_of_order_share; /* Behind their place in the stream, by up to `delay_spans`. */
    double late_share;         /* ACCESS_SUM: for a kept window, which they read and fire again. */
    double bridge_share;       /* ACCESS_SESSIONS: sure to fall between two open sessions. */
    double fetch_share;        /* ACCESS_HISTORY: read one key in `slices` windows. */
    double browse_share;       /* ACCESS_HISTORY: read BROWSE_KEYS keys of one window, in order. */
    double delay_spans;

    uint64_t memory_bytes;    /* The budget. */
    uint64_t state_bytes_min; /* Live keys and values must reach this, or the run is refused. */
    size_t quick_divisor;     /* What workload_quick() divides by. */
};

extern const struct workload workloads[];
extern const size_t workload_count;

/* NULL if there is none of that name. */
const struct workload *workload_find(const char *name);

/* The same workload with `factor` times the events and the state, in the same budget. A shorter
 * stream keeps its number of checkpoints, and a longer one the distance between them. */
struct workload workload_scaled(const struct workload *workload, double factor);
/* Scaled, and then made small enough for a quick look. The budget shrinks with the state, so that
 * what spills at full size still does. */
struct workload workload_quick(const struct workload *workload, double factor);

/* The size of the longest key. */
size_t workload_key_size(const struct workload *workload);
/* How far an event may be behind its place in the stream, and so how long a window stays open. */
size_t workload_delay(const struct workload *workload);
/* The time before which no event comes once `position` of them have. INT64_MAX after the last. */
int64_t workload_watermark(const struct workload *workload, size_t position);
/* The oldest of the `slices` windows that end with `window`. */
int64_t workload_first_slice(const struct workload *workload, int64_t window);

/* The aggregate of ACCESS_SUM: a value is a row of 64-bit counters, added one by one. */
static inline void workload_sum(void *total, const void *addend, size_t size)
{
    for (size_t offset = 0; offset < size; offset += sizeof(uint64_t)) {
        uint64_t left;
        uint64_t right;
        memcpy(&left, (const char *)total + offset, sizeof left);
        memcpy(&right, (const char *)addend + offset, sizeof right);
        left += right;
        memcpy((char *)total + offset, &left, sizeof left);
    }
}

#endif
