/* What a run computes: everything on its command line that the results depend on. */
#ifndef CLI_QUERY_H
#define CLI_QUERY_H

#include "local_windows.h"
#include "timestamp.h"
#include "values.h"

#define WINDOW_EXAMPLES "tumbling:1h, sliding:24h/6h, session:30m or global"

enum quotes {
    QUOTES_LIKELY, /* As the next, unless the input gives reason to doubt it. */
    QUOTES_DOUBLE,
    QUOTES_NONE,
};

/* Its strings point into the command line. Starts from all zeros and ends with query_free(). */
struct query {
    /* How inputs are read. For each, 0 or NULL leaves it to what they hold. */
    char separator;
    char decimal_mark;
    enum quotes quotes;
    uint64_t header_line;
    const char *encoding;
    bool sets_bad_rows_aside;
    int64_t max_skew_us; /* 0 if there is no limit. */

    struct slice time_column; /* `data` is NULL if there is none, as a global window allows. */
    struct time_rules time_rules;
    const char *zone_name; /* NULL for UTC. */
    struct slice *key_columns;
    size_t key_count;

    sill_window_kind window_kind; /* As --window names it, so never SILL_WINDOW_GIVEN. */
    struct grid grid;             /* Of tumbling and sliding windows; else zeros. */
    int64_t gap_us;
    bool has_delay; /* Without one, the watermark waits for the end of the input. */
    int64_t delay_us;
    int64_t lateness_us;
    struct pace early; /* Zeros if windows do not fire early. */
    sill_mode mode;

    sill_measure measures[SILL_MEASURES_MAX];
    size_t measure_count;
    struct value_column value_columns[SILL_MEASURES_MAX]; /* By sill_measure.column. */
    size_t value_count;
};

/* As the options spell them, by the number of each. */
extern const char *const window_names[];
extern const char *const mode_names[];
extern const char *const unclear_times_names[];

/* Each reads the value of one option. The offset and the zone must come after the window. */
enum outcome query_set_keys(struct query *query, struct slice list);
enum outcome query_set_window(struct query *query, struct slice spec);
enum outcome query_set_offset(struct query *query, struct slice duration);
enum outcome query_set_zone(struct query *query, const char *name);
enum outcome query_set_unclear_times(struct query *query, struct slice name);
enum outcome query_set_mode(struct query *query, struct slice name);
enum outcome query_set_measures(struct query *query, struct slice list);
void query_free(struct query *query);

static inline bool separator_is_allowed(char c)
{
    return c > '\0' && c < 0x7F && strchr(" \"\r\n", c) == NULL;
}

static inline bool query_has_time(const struct query *query)
{
    return query->time_column.data != NULL;
}

static inline bool query_has_grid(const struct query *query)
{
    return query->grid.size_us > 0;
}

/* Then the command works out each row's windows, since the library knows no zones. */
static inline bool query_has_local_windows(const struct query *query)
{
    return query_has_grid(query) && query->time_rules.zone != NULL;
}

static inline bool query_fires_early(const struct query *query)
{
    return query->early.rows > 0 || query->early.interval_us > 0;
}

/* Adds "count", or the likes of "sum", `separator` and the column's name. */
void query_add_measure_name(const struct query *query, size_t index, char separator,
                            struct text *out);

#endif
