/* Counts, sizes and durations as people type and read them. */
#ifndef CLI_UNITS_H
#define CLI_UNITS_H

#include <stdint.h>

#include "text.h"

#define SECOND_US INT64_C(1000000)
#define DAY_US (86400 * SECOND_US)

/* Each returns false for text of another form, or a value past its type. */
bool count_parse(struct slice text, uint64_t *count);      /* 1000 */
bool id_parse(struct slice text, int64_t *id);             /* 7 */
bool size_parse(struct slice text, uint64_t *bytes);       /* 64MiB, 1.5G, 500MB, 4096 */
bool duration_parse(struct slice text, int64_t *total_us); /* 500ms, 1.5h, 1h30m, 0 */

/* Use as size_label(bytes).string. */
struct label {
    char string[40];
};
struct label size_label(uint64_t bytes);        /* Rounded: "1.5 MiB". */
struct label duration_label(int64_t length_us); /* Exact, and the same for 60m as for 1h. */

#endif
