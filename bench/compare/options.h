/* The command line of sill-bench. */
#ifndef BENCH_OPTIONS_H
#define BENCH_OPTIONS_H

#include "measures/measure.h"

struct options {
    const char *only;      /* NULL for every workload and measure. */
    const char *store;     /* NULL for every store. */
    const char *json_path; /* NULL for no JSON. */
    struct conditions conditions;
    bool evict;
    bool blocking_checkpoints;
};

/* Does not return after --help or a mistake. */
struct options options_parse(int argc, char **argv);

/* For the name of a workload or a measure. */
bool options_want(const struct options *options, const char *name);
bool options_want_store(const struct options *options, const struct adapter *adapter);

#endif
