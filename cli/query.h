/* What a run computes: everything on its command line that the results depend on. */
#ifndef CLI_QUERY_H
#define CLI_QUERY_H

#include "report.h"
#include "sill/window.h"
#include "timestamp.h"

/* Its slices point into the command line. Starts from all zeros and ends with query_free(). */
struct query {
    struct slice time_column; /* `data` is NULL if there is none, as a global window allows. */
    enum time_format time_format;
    struct slice *key_columns;
    size_t key_count;

    sill_window_kind window_kind;
    int64_t size_us;
    int64_t slide_us;
    bool has_delay; /* Without one, the watermark waits for the end of the input. */
    int64_t delay_us;
    int64_t lateness_us;

    sill_measure measures[SILL_MEASURES_MAX];
    size_t measure_count;
    struct slice value_columns[SILL_MEASURES_MAX]; /* Each once, by sill_measure.column. */
    size_t value_count;
};

/* Each reads the value of one option: --key, --window and --agg. */
enum outcome query_set_keys(struct query *query, struct slice list);
enum outcome query_set_window(struct query *query, struct slice spec);
enum outcome query_set_measures(struct query *query, struct slice list);
void query_free(struct query *query);

/* Adds "count", or the likes of "sum", `separator` and the column's name. */
void query_add_measure_name(const struct query *query, size_t index, char separator,
                            struct text *out);

/* Adds a line `--option "value"` for each option in use. Equal queries give equal lines, however
 * they were spelled. */
void query_describe(const struct query *query, struct text *out);

#endif
