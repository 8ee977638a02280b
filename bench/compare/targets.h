/* How much faster than its peers Sill is meant to be on each workload. */
#ifndef BENCH_TARGETS_H
#define BENCH_TARGETS_H

#include "harness/cell.h"
#include "measures/findings.h"

/* Adds the ratios that the cells of one workload allow. Without Sill's, which comes first, there
 * are none. */
void targets_judge(const struct cell *cells, size_t count, struct findings *findings);

#endif
