/* What the table and the page both say about a sweep: its settings, columns and conditions. */
#ifndef CLI_BENCH_SUMMARY_H
#define CLI_BENCH_SUMMARY_H

#include "common/units.h"
#include "sweep.h"

enum {
    SETTINGS_MAX = 12,
    COLUMN_COUNT = 13,
};

struct setting {
    const char *name;
    struct label value;
};

/* Those that mean something for the workload. Returns their number. */
size_t summary_settings(const struct sweep *sweep, struct setting settings[SETTINGS_MAX]);

struct column {
    const char *heading;
    const char *unit;
    enum metric metric;
    int decimals;
    double divisor; /* 0 for a share of the state. */
};

extern const struct column summary_columns[COLUMN_COUNT];

struct label summary_cell(const struct sweep *sweep, size_t run, const struct column *column);
double summary_share_of_state(const struct sweep *sweep, size_t run);
struct label summary_share_label(const struct sweep *sweep, size_t run); /* "1/8", "2x" */

/* How the figures came about, a sentence to a line. */
void summary_add_conditions(struct text *out, const struct sweep *sweep);

#endif
