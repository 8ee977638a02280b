/* Where the rows that a store fires go: into the digest, or into the sums of a sliding window. */
#ifndef BENCH_SINK_H
#define BENCH_SINK_H

#include "fail.h"
#include "row_table.h"

struct sink {
    struct digest digest;
    struct row_table *sums; /* If not NULL, rows are added up here by key instead. */
    int64_t latest_timer;
};

/* For a store that knows its rows this far ahead. */
#define SINK_PREFETCH_ROWS 16

static inline void sink_prefetch(const struct sink *sink, const void *key)
{
    if (sink->sums != NULL) {
        row_table_prefetch_slot(sink->sums, row_table_hash(key, KEY_SIZE));
    }
}

static inline void sink_add(struct sink *sink, int64_t window, const void *key, uint64_t place,
                            const void *value, size_t size)
{
    if (sink->sums == NULL) {
        digest_add(&sink->digest, window, key, place, value, size);
        return;
    }
    const size_t index = row_table_obtain(sink->sums, key, row_table_hash(key, KEY_SIZE));
    workload_sum(row_table_row(sink->sums, index) + KEY_SIZE, value, size);
}

static inline void sink_add_timer(struct sink *sink, int64_t watermark, const void *key,
                                  int64_t time)
{
    if (time < sink->latest_timer) {
        bench_fail("a timer fired after a later one");
    }
    sink->latest_timer = time;
    digest_add(&sink->digest, watermark, key, (uint64_t)time, "", 0);
}

#endif
