/* The workloads, as plain descriptions. events.h turns one into a stream. */
#ifndef BENCH_WORKLOAD_H
#define BENCH_WORKLOAD_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum {
    KEY_SIZE = 16,
    BATCH_EVENTS = 256, /* What the driver hands to a store at a time. */
};

#define MIB ((uint64_t)1 << 20)

/* What an event does to the state of its key. */
enum access {
    ACCESS_SUM,     /* Adds its value to the window's, by workload_sum(). */
    ACCESS_APPEND,  /* Adds its value to the end of the window's list. */
    ACCESS_GET_PUT, /* Reads the value and replaces it. All of a batch is read, then written. */
};

enum calls {
    CALLS_BATCHED,
    CALLS_SINGLE, /* One call to the store for each event. For ACCESS_SUM only. */
};

struct workload {
    const char *name;
    enum access access;
    enum calls calls;
    size_t value_size;

    size_t keys;
    double zipf_exponent; /* Below 1. With 0, keys are uniform. */
    double hot_key_share; /* Of the events, given to one key; the other keys share the rest. */

    size_t events;            /* Those that are timed. */
    size_t preloaded_keys;    /* Each written once, before the clock starts. */
    size_t window_events;     /* Time advances by one with each event. 0: there are no windows. */
    size_t checkpoint_events; /* The first comes after half as many, to miss the windows' ends. */

    uint64_t memory_bytes;    /* The budget. */
    uint64_t state_bytes_min; /* Live keys and values must reach this, or the run is refused. */
};

extern const struct workload workloads[];
extern const size_t workload_count;

/* The same workload with `factor` times the events and the state, in the same budget. A shorter
 * stream keeps its number of checkpoints, and a longer one the distance between them. */
struct workload workload_scaled(const struct workload *workload, double factor);

/* How far an event may be behind its place in the stream, and so how long a window stays open. */
size_t workload_delay(const struct workload *workload);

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
