/* All that the simulator runs. */
#ifndef TESTS_POWER_WORKLOADS_H
#define TESTS_POWER_WORKLOADS_H

#include "power/simulation.h"

/* Through the library: store_workloads.c. */
extern const struct workload random_steps;
extern const struct workload random_steps_with_worker;
extern const struct workload random_steps_with_faults;
extern const struct workload abandoned_future;
extern const struct workload finishes_out_of_order;
extern const struct workload merges_and_purges;
extern const struct workload checkpoints_with_failed_syncs;
extern const struct workload full_disk;
extern const struct workload exports;
extern const struct workload exports_with_faults;
extern const struct workload transfers_with_failed_syncs;
extern const struct workload rescaling;
extern const struct workload imports_with_faults;
extern const struct workload loads;

/* Through the command: run_workloads.c and dump_workload.c. */
extern const struct workload command_run;
extern const struct workload command_run_with_faults;
extern const struct workload command_rewind;
extern const struct workload command_dump;

#endif
