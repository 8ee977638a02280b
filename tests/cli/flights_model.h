/* What `sill run` should make of the demo's flights. The model takes one row at a time, and each
 * window simply keeps its flights. */
#ifndef TESTS_CLI_FLIGHTS_MODEL_H
#define TESTS_CLI_FLIGHTS_MODEL_H

#include "flights.h"

enum {
    NO_DELAY = -1
};

/* Times are in seconds. */
struct model_query {
    const char *key; /* Column names with commas between them. */
    int64_t size;    /* For sessions, the gap. */
    int64_t slide;   /* 0 for sessions. */
    int64_t delay;
    int64_t lateness;
    int64_t offset;
    const char *zone; /* NULL for UTC. No bound may be a time that its clocks repeat or skip. */
    size_t early_rows;
    sill_mode mode;
    bool reads_text; /* For TEXT_AGGREGATES instead of NUMBER_AGGREGATES. */
};

struct model_tally {
    int counted;
    int late;
    int in_no_window;
    int partly_late;
};

/* Writes the results, without a header, and the late rows, with one. */
struct model_tally model_answer(const struct model_query *query, FILE *results, FILE *late_rows);

#endif
