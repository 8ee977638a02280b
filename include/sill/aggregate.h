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
 * does: if that is more than `capacity` it must change nothing, and is called again with the room,
 * of which it may use less; for bytes that it cannot read it changes nothing and returns
 * SILL_COMBINE_FAILED. No pointer is aligned, except `result` to 8 bytes. None of them may call
 * into Sill. */
typedef struct sill_aggregate {
    uint32_t struct_size;
    uint32_t flags;
    const char *name; /* Stored with the state, which refuses an aggregate of another name. */
    void *context;
    /* The accumulator of no events. NULL means that it is zero bytes long. */
    size_t (*create)(void *context, void *accumulator, size_t capacity);
    /* Folds in one event. It runs within the call that was given `input`, and on its thread. */
    size_t (*add)(void *context, void *accumulator, size_t size, size_t capacity, sill_bytes input,
                  int64_t time);
    /* Folds in the accumulator of later events. It must be associative. With `name` and `context`
     * it also makes a sill_combiner, for a table of your own. */
    size_t (*merge)(void *context, void *accumulator, size_t size, size_t capacity,
                    sill_bytes later);
    /* The result. NULL means that it is the accumulator itself. */
    size_t (*extract)(void *context, sill_bytes accumulator, void *result, size_t capacity);
} sill_aggregate;
#define SILL_AGGREGATE_INIT SILL_INIT(sill_aggregate)

#define SILL_MEASURES_MAX 256U
#define SILL_TOP_MAX 100U
#define SILL_DECIMAL_SCALE_MAX 18U

/* All but the count skip missing values, and are missing themselves if that leaves nothing.
 *
 * The kinds from FIRST on take bytes as well as numbers. Where they order values, numbers come
 * before bytes, an integer before an equal real, and bytes compare as keys do. */
typedef enum sill_measure_kind {
    SILL_MEASURE_COUNT = 0, /* Of events. It reads no column. */
    SILL_MEASURE_SUM = 1,   /* An integer if every value was one. */
    SILL_MEASURE_MIN = 2,   /* One of the values; of an integer and an equal real, the integer. */
    SILL_MEASURE_MAX = 3,
    SILL_MEASURE_MEAN = 4,
    SILL_MEASURE_VARIANCE = 5, /* Of the population: divided by n. */
    SILL_MEASURE_STDDEV = 6,   /* Its square root. */
    SILL_MEASURE_FIRST = 7,    /* The value with the earliest time; of several, the least. */
    SILL_MEASURE_LAST = 8,     /* The value with the latest time; of several, the greatest. */
    /* How many values differ, 3 and 3.0 being the same. Below 4,096 it is exact but for a rare hash
     * collision; from there on its standard error is 0.81%. It takes at most 16 KiB. */
    SILL_MEASURE_DISTINCT = 9,
    /* The `limit` most frequent values, 3 and 3.0 being the same, as SILL_VALUE_HITTERS. It keeps
     * c = 16 * max(limit, 10) counters. Among n values, a count is short by at most n / (c + 1),
     * and is exact if at most c of them differ. Within that it depends on how events were split. */
    SILL_MEASURE_TOP = 10,
    /* Every value, by time and then by value, as SILL_VALUE_LIST. A key's list is read whole, so it
     * must fit in memory and, at 32 bytes an item plus its own, in SILL_VALUE_SIZE_MAX. */
    SILL_MEASURE_LIST = 11,
} sill_measure_kind;

/* Sums, means and spreads take each SILL_VALUE_DECIMAL as it is, so that 0.1 + 0.2 - 0.3 is 0.
 * Without the flag, and for all other kinds, a decimal stands for the nearest double. */
#define SILL_MEASURE_DECIMALS 0x1U

typedef struct sill_measure {
    uint32_t kind;   /* A sill_measure_kind. */
    uint32_t column; /* Which of an event's values it reads. */
    uint32_t limit;  /* Only for SILL_MEASURE_TOP: up to SILL_TOP_MAX. Default 10. */
    uint32_t flags;
} sill_measure;

typedef enum sill_value_type {
    SILL_VALUE_MISSING = 0,
    SILL_VALUE_INTEGER = 1,
    SILL_VALUE_REAL = 2,
    SILL_VALUE_BYTES = 3,   /* `size` bytes. Empty is not missing. */
    SILL_VALUE_LIST = 4,    /* Only a result: `size` of sill_result. */
    SILL_VALUE_HITTERS = 5, /* Only a result: `size` of sill_hitter. There may be none. */
    SILL_VALUE_DECIMAL = 6, /* Only an input: the real number integer / 10^size. */
} sill_value_type;

/* One column of one event. A column may mix types. NaN counts as missing, and -0.0 as 0.0. */
typedef struct sill_value {
    uint32_t type; /* A sill_value_type. */
    uint32_t size; /* Of `data`; for a decimal, its scale. */
    union {
        int64_t integer;
        double real;
        const void *data; /* Borrowed, like the input that holds it. */
    };
} sill_value;

/* An integer result is the 128-bit number high * 2^64 + (uint64_t)integer. It fits int64_t, and is
 * simply `integer`, when high == (integer < 0 ? -1 : 0): only a sum can be larger. */
typedef struct sill_result {
    uint32_t type; /* A sill_value_type. */
    uint32_t size; /* Of bytes, a list or hitters. */
    union {
        int64_t integer;
        uint64_t offset; /* Where those are: see sill_result_data(). */
    };
    int64_t high;
    double real; /* For an integer too: the nearest double. */
} sill_result;

/* A frequent value. Hitters come by falling `count`, and then by value. */
typedef struct sill_hitter {
    sill_result value;
    uint64_t count;     /* It occurred at least this often, */
    uint64_t count_max; /* and at most this often. */
} sill_hitter;

/* The bytes, items or hitters of `result`. They lie in `whole`, the aggregate's result that it is
 * a part of, such as a pane's. */
static inline const void *sill_result_data(sill_bytes whole, const sill_result *result)
{
    return (const char *)whole.data + result->offset;
}

/* Makes one aggregate that computes all of `measures`. Its input is an array of sill_value that
 * reaches the highest column read; it refuses bytes in a column that is read as a number. Its
 * result starts with an array of `count` sill_result.
 *
 * The arithmetic is exact over all of int64_t and double, and a real result is rounded once, to the
 * nearest double. So no result but SILL_MEASURE_TOP depends on how the events were ordered or
 * split. An infinite value gives what IEEE 754 would: an infinite or NaN sum and mean, and a NaN
 * variance. */
SILL_API sill_status sill_measures_open(const sill_measure *measures, size_t count,
                                        sill_aggregate **aggregate, sill_error *error);
/* Only after everything that uses the aggregate has closed. NULL is allowed. */
SILL_API void sill_measures_close(sill_aggregate *aggregate);

#ifdef __cplusplus
}
#endif
#endif
