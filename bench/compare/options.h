/* The command line of sill-bench. */
#ifndef BENCH_OPTIONS_H
#define BENCH_OPTIONS_H

#include "harness/trial.h"

struct options {
    const char *only;      /* NULL for every workload. */
    const char *store;     /* NULL for every store. */
    const char *json_path; /* NULL for no JSON. */
    const char *directory;
    double scale;
    size_t runs;
    uint64_t seed;
    bool quick;
    bool evict;
    bool blocking_checkpoints;
    enum isolation isolation;
};

/* Does not return after --help or a mistake. */
struct options options_parse(int argc, char **argv);

bool options_want_workload(const struct options *options, const struct workload *workload);
bool options_want_store(const struct options *options, const struct adapter *adapter);
/* The workload at the size that was asked for. */
struct workload options_size_workload(const struct options *options,
                                      const struct workload *workload);

#endif
