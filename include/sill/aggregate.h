/* Aggregates: how the events of one key and window fold into one result.
 *
 * Only an accumulator is stored, never the events. Write your own sill_aggregate, or get one that
 * computes counts, sums, means and the like from sill_measures_open(). */
#ifndef SILL_AGGREGATE_H
#define SILL_AGGREGATE_H

#include "sill/table.h"

#ifdef __cplusplus
extern "C" {
#endif

/* `merge` is as SILL_COMBINER_THREAD_SAFE asks. Set it if you can: spills then stay folded. */
#define SILL_AGGREGATE_THREAD_SAFE 0x1U
/* The order of merges does not matter, so overlapping windows can share one copy of an event. */
#define SILL_AGGREGATE_COMMUTATIVE 0x2U

/* Each function writes in place and returns the size of what it wrote, as sill_combiner.combine
 * does: if that is more than `capacity` it must change nothing, and is called again with the room;
 * for bytes that it cannot read it changes nothing and returns SILL_COMBINE_FAILED. No pointer is
 * aligned, except `result` to 8 bytes. None of them may call into Sill. */
typedef struct sill_aggregate {
    uint32_t struct_size;
    uint32_t flags;
    const char *name; /* Stored with the state, which refuses an aggregate of another name. */
    void *context;
    /* The accumulator of no events. NULL means that it is zero bytes long. */
    size_t (*create)(void *context, void *accumulator, size_t capacity);
    /* Folds in one event. */
    size_t (*add)(void *context, void *accumulator, size_t size, size_t capacity, sill_bytes input,
                  int64_t time);
    /* Folds in the accumulator of later events. It must be associative. With `name` and `context`
     * it also makes a sill_combiner, for a table of your own. */
    size_t (*merge)(void *context, void *accumulator, size_t size, size_t capacity,
                    sill_bytes later);
    /* The result. NULL means that it is the accumulator itself. */
    size_t (*extract)(void *context, sill_bytes accumulator, void *result, size_t capacity);
} sill_aggregate;
#define SILL_AGGREGATE_INIT {sizeof(sill_aggregate), 0, NULL, NULL, NULL, NULL, NULL, NULL}

#define SILL_MEASURES_MAX 256U

/* All but the count skip missing values, and are missing themselves if that leaves nothing. */
typedef enum sill_measure_kind {
    SILL_MEASURE_COUNT = 0, /* Of events. It reads no column. */
    SILL_MEASURE_SUM = 1,   /* An integer if every value was one. */
    SILL_MEASURE_MIN = 2,   /* One of the values; of an integer and an equal real, the integer. */
    SILL_MEASURE_MAX = 3,
    SILL_MEASURE_MEAN = 4,
    SILL_MEASURE_VARIANCE = 5, /* Of the population: divided by n. */
    SILL_MEASURE_STDDEV = 6,   /* Its square root. */
} sill_measure_kind;

typedef struct sill_measure {
    uint32_t kind;   /* A sill_measure_kind. */
    uint32_t column; /* Which of an event's values it reads. */
    uint64_t reserved;
} sill_measure;

typedef enum sill_value_type {
    SILL_VALUE_MISSING = 0,
    SILL_VALUE_INTEGER = 1,
    SILL_VALUE_REAL = 2,
} sill_value_type;

/* One column of one event. A column may mix types. NaN counts as missing, and -0.0 as 0.0. */
typedef struct sill_value {
    uint32_t type; /* A sill_value_type. */
    uint32_t reserved;
    union {
        int64_t integer;
        double real;
    };
} sill_value;

/* An integer result is the 128-bit number high * 2^64 + (uint64_t)integer. It fits int64_t, and is
 * simply `integer`, when high == (integer < 0 ? -1 : 0): only a sum can be larger. */
typedef struct sill_result {
    uint32_t type; /* A sill_value_type. */
    uint32_t reserved;
    int64_t integer;
    int64_t high;
    double real; /* For an integer too: the nearest double. */
} sill_result;

/* Makes one aggregate that computes all of `measures`. Its input is an array of sill_value that
 * reaches the highest column read; its result is an array of `count` sill_result.
 *
 * The arithmetic is exact over all of int64_t and double, and a real result is rounded once, to the
 * nearest double. So no result depends on how the events were ordered or split. An infinite value
 * gives what IEEE 754 would: an infinite or NaN sum and mean, and a NaN variance. */
SILL_API sill_status sill_measures_open(const sill_measure *measures, size_t count,
                                        sill_aggregate **aggregate, sill_error *error);
/* Only after everything that uses the aggregate has closed. NULL is allowed. */
SILL_API void sill_measures_close(sill_aggregate *aggregate);

#ifdef __cplusplus
}
#endif
#endif
