/* Counts, sizes and durations as people type and read them. */
#ifndef CLI_UNITS_H
#define CLI_UNITS_H

#include <stdint.h>

#include "text.h"

#define SECOND_US INT64_C(1000000)
#define DAY_US (86400 * SECOND_US)

/* C's division rounds toward zero, which would misplace the times before 1970. */
static inline int64_t floor_divide(int64_t value, int64_t divisor)
{
    return value / divisor - (value % divisor < 0);
}

/* How often something happens: by rows or by the clock. At most one of the two is above 0. */
struct pace {
    uint64_t rows;
    int64_t interval_us;
};

/* Each returns false for text of another form, or a value past its type. */
bool count_parse(struct slice text, uint64_t *count);      /* 1000 */
bool id_parse(struct slice text, int64_t *id);             /* 7 */
bool size_parse(struct slice text, uint64_t *bytes);       /* 64MiB, 1.5G, 500MB, 4096 */
bool duration_parse(struct slice text, int64_t *total_us); /* 500ms, 1.5h, 1h30m, 0 */
bool pace_parse(struct slice text, struct pace *pace);     /* 1000, 10s, but not 0 */

/* Use as size_label(bytes).string. */
struct label {
    char string[40];
};
struct label size_label(uint64_t bytes);        /* Rounded: "1.5 MiB". */
struct label duration_label(int64_t length_us); /* Exact, and the same for 60m as for 1h. */

#endif
