#include "targets.h"

#include "measures/measure.h"
#include "peers/peers.h"

/* A ratio of 0 has no target. */
struct target {
    const char *workload;
    double rocksdb_min;
    double cached_min;
    double bare_ingest_max;
};

static const struct target targets[] = {
    {"aggregate-hot", 30, 1, 2},
    {"aggregate-hot-single", 10, 0, 0},
    {"aggregate-spill", 10, 4, 0},
    {"sliding", 10, 2, 0},
    {"append", 10, 4, 0},
    {"sessions", 5, 2, 0},
    {"late", 4, 2, 0},
    {"join", 3, 1.5, 0},
    {"oversized-uniform", 4, 2.5, 0},
    {"oversized-zipf", 4, 2.5, 0},
    {"history", 2, 1, 0},
    {"timers", 10, 2, 0},
};

static const struct target *target_of(const struct workload *workload)
{
    for (size_t i = 0; i < sizeof targets / sizeof targets[0]; i++) {
        if (strcmp(targets[i].workload, workload->name) == 0) {
            return &targets[i];
        }
    }
    bench_fail("%s has no target", workload->name);
}

static double ratio(const struct cell *cell, const struct cell *base, enum figure figure)
{
    return cell_spread(cell, figure).median / cell_spread(base, figure).median;
}

static void hold_ratio(struct findings *findings, const char *label, double value, enum bound bound,
                       double target)
{
    findings_hold(findings, label, value, "x", target > 0 ? bound : BOUND_NONE, target);
}

void targets_judge(const struct cell *cells, size_t count, struct findings *findings)
{
    const struct cell *sill = cells;
    if (sill->store != &adapter_sill || count == 1) {
        return;
    }
    const struct target *target = target_of(&sill->workload);
    findings->subject = sill->workload.name;
    for (const struct cell *peer = cells + 1; peer < cells + count; peer++) {
        const double speedup = ratio(peer, sill, FIGURE_WALL_NS_PER_EVENT);
        if (peer->store == &adapter_rocksdb) {
            hold_ratio(findings, "time, rocksdb / sill", speedup, BOUND_AT_LEAST,
                       target->rocksdb_min);
        } else if (peer->store == &adapter_rocksdb_cached) {
            hold_ratio(findings, "time, rocksdb-cached / sill", speedup, BOUND_AT_LEAST,
                       target->cached_min);
        } else {
            hold_ratio(findings, "ingest alone, sill / bare",
                       ratio(sill, peer, FIGURE_INGEST_NS_PER_EVENT), BOUND_AT_MOST,
                       target->bare_ingest_max);
        }
    }
    findings_hold_memory(findings, &sill->workload, cell_spread(sill, FIGURE_ANONYMOUS_MIB).max);
}
