/* The answers for the demo's flights, worked out by sorting and with none of Sill's code. */
#ifndef TESTS_CLI_FLIGHTS_MODEL_H
#define TESTS_CLI_FLIGHTS_MODEL_H

#include "harness.h"

#define MODEL_AGGREGATES \
    "count,sum:distance,min:dep_delay,max:dep_delay,mean:dep_delay,var:dep_delay,stddev:dep_delay"

enum {
    NO_DELAY = -1
};

/* Times are in seconds. */
struct model_query {
    const char *key; /* Column names with commas between them. */
    int64_t size;
    int64_t slide;
    int64_t delay;
    int64_t lateness;
};

struct model_tally {
    int counted;
    int late;
    int in_no_window;
    int partly_late;
};

/* Writes the results of MODEL_AGGREGATES to `out`, without a header. */
struct model_tally model_answer(const struct model_query *query, FILE *out);

#endif
