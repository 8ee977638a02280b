/* The events and the model live in memory, beside the store. The kernel would promise them more
 * than it has, and then kill some process, so what cannot fit is refused beforehand. */
#ifndef CLI_BENCH_FOOTPRINT_H
#define CLI_BENCH_FOOTPRINT_H

#include "common/report.h"
#include "harness/workload.h"

enum outcome footprint_check(const struct workload *workload);

#endif
