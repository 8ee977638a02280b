/* The demo's flights, and aggregates of them, worked out with none of Sill's code. */
#ifndef TESTS_CLI_FLIGHTS_H
#define TESTS_CLI_FLIGHTS_H

#include "harness.h"

#define NUMBER_AGGREGATES \
    "count,sum:distance,min:dep_delay,max:dep_delay,mean:dep_delay,var:dep_delay,stddev:dep_delay"
#define TEXT_AGGREGATES "first:tailnum,last:tailnum,distinct:tailnum,top:carrier,list:tailnum"

enum {
    FLIGHTS = TEST_SANITIZED ? 4000 : 20000, /* The first ones of the demo's. */
    LINE_SIZE = 128,
    NAME_SIZE = 32
};

struct flight {
    char line[LINE_SIZE];
    char key[NAME_SIZE]; /* Each column and a comma, which sorts before every letter and digit. */
    char carrier[NAME_SIZE];
    char tailnum[NAME_SIZE];
    int64_t time; /* In seconds. */
    long distance;
    double delay; /* NaN if there is none. */
};

/* Writes the header and FLIGHTS flights, as the demo has them. */
void flights_write(const char *path);

/* Fills the header's line and FLIGHTS flights. `key` has commas between its column names. */
void flights_load(const char *key, char *header, struct flight *flights);

/* Each prints the results of its aggregates, with a comma before every one. `flights` are a part
 * of one array, and may be reordered. */
void flights_print_number_aggregates(FILE *out, const struct flight **flights, size_t count);
void flights_print_text_aggregates(FILE *out, const struct flight **flights, size_t count);

#endif
