/* Which rows of one table `sill scan` lists. What was typed is read anew for each table, since
 * their keys and times may have different forms. */
#ifndef CLI_FILTER_H
#define CLI_FILTER_H

#include "lens.h"

/* As typed. Each is NULL if it was not given. */
struct conditions {
    const char *key;
    const char *prefix;
    const char *contains;
    const char *from;
    const char *to;
};

/* Starts from all zeros and ends with filter_free(). */
struct filter {
    struct text key; /* Or the prefix. */
    bool is_exact;
    struct text part;
    int64_t time_first; /* Both inclusive. */
    int64_t time_last;
    bool is_empty;
    bool lacks_unit; /* It is empty because the bounds are dates, and the table's times are not. */
};

/* Fails for what no table could make sense of. */
enum outcome filter_set(struct filter *filter, const struct conditions *conditions,
                        const struct lens *lens);
void filter_free(struct filter *filter);

/* As much of it as the library can test, which spares reading the rest. It borrows the filter. */
sill_range filter_range(const struct filter *filter, const struct lens *lens);
bool filter_admits(const struct filter *filter, struct sight sight);

#endif
