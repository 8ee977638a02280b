/* What is measured beside the workloads' speed. Each measure checks what the store gives back. */
#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include "findings.h"
#include "harness/trial.h"

/* "Flat" is taken to mean at most this many times the cost for ten times the state. */
#define FLAT_GROWTH_MAX 2.0

struct conditions {
    double scale;
    bool quick;
    size_t runs;
    uint64_t seed;
    const char *directory;
    enum isolation isolation;
    bool with_rocksdb; /* Without it, the targets that compare are left out. */
};

struct measure {
    const char *name;
    void (*run)(const struct conditions *conditions, struct findings *findings);
};

extern const struct measure measures[];
extern const size_t measure_count;

void measure_checkpoint_pause(const struct conditions *conditions, struct findings *findings);
void measure_checkpoint_bytes(const struct conditions *conditions, struct findings *findings);
void measure_restore(const struct conditions *conditions, struct findings *findings);
void measure_purge(const struct conditions *conditions, struct findings *findings);
void measure_latency(const struct conditions *conditions, struct findings *findings);
void measure_tenfold(const struct conditions *conditions, struct findings *findings);
void measure_thousandfold(const struct conditions *conditions, struct findings *findings);

/* The workload at `factor` times the size that was asked for. */
struct workload conditions_size(const struct conditions *conditions,
                                const struct workload *workload, double factor);

/* Holds Sill's peak of anonymous memory to what it promises for the workload's budget. */
void findings_hold_memory(struct findings *findings, const struct workload *workload,
                          double anonymous_mib);

#endif
