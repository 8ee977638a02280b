/* Sill alone, as state outgrows the budget tenfold and a thousandfold. */
#include "harness/cell.h"
#include "measure.h"

#define SAME_MEMORY_MAX 1.1

static const struct workload thousand_budgets = {
    .name = "thousandfold",
    .access = ACCESS_APPEND,
    .value_size = 100,
    .keys = 1000000,
    .events = 21000000,
    .window_events = 21000000,
    .checkpoint_events = 1000000,
    .memory_bytes = 2 * MIB,
    .state_bytes_min = 2000 * MIB,
    .quick_divisor = 32,
};

static struct cell run_cell(const struct conditions *conditions, const struct workload *workload)
{
    struct events events = events_make(workload, conditions->seed);
    struct cell cell = {.workload = *workload, .expectation = model_run(workload, &events)};
    const struct job job = {.workload = workload, .events = &events, .adapter = &adapter_sill};
    for (size_t run = 0; run < conditions->runs; run++) {
        const struct outcome outcome =
            trial_run(&job, cell.expectation.digest, conditions->isolation, conditions->directory);
        cell_add_run(&cell, &outcome);
    }
    events_free(&events);
    return cell;
}

static double ns_per_event(const struct cell *cell)
{
    return cell_spread(cell, FIGURE_WALL_NS_PER_EVENT).median;
}

static double memory_mib(const struct cell *cell)
{
    return cell_spread(cell, FIGURE_ANONYMOUS_MIB).max;
}

static double budgets_of_state(const struct cell *cell)
{
    return (double)cell->expectation.state_bytes / (double)cell->workload.memory_bytes;
}

/* From half of aggregate-spill in half of its budget, so that ten times the events, which are made
 * beforehand, fit in 5 GiB. */
void measure_tenfold(const struct conditions *conditions, struct findings *findings)
{
    struct workload half = workload_scaled(workload_find("aggregate-spill"), 0.5);
    half.memory_bytes /= 2;
    half.quick_divisor = 16;
    const struct workload once = conditions_size(conditions, &half, conditions->quick ? 0.25 : 1);
    const struct workload ten_times = workload_scaled(&once, 10);
    const struct cell small = run_cell(conditions, &once);
    const struct cell large = run_cell(conditions, &ten_times);
    findings_note(findings, "state / budget", budgets_of_state(&large), "x");
    findings_note(findings, "time for each event", ns_per_event(&large), "ns");
    findings_hold(findings, "time / that at a tenth of the size",
                  ns_per_event(&large) / ns_per_event(&small), "x", BOUND_AT_MOST, 1.5);
    findings_hold_memory(findings, &ten_times, memory_mib(&large));
    findings_hold(findings, "memory / that at a tenth of the size",
                  memory_mib(&large) / memory_mib(&small), "x", BOUND_AT_MOST, SAME_MEMORY_MAX);
}

/* No budget is small enough for a quick run to reach the full multiple. */
void measure_thousandfold(const struct conditions *conditions, struct findings *findings)
{
    struct workload workload = conditions_size(conditions, &thousand_budgets, 1);
    if (workload.memory_bytes < SILL_MEMORY_BYTES_MIN) {
        workload.memory_bytes = SILL_MEMORY_BYTES_MIN;
    }
    const struct cell cell = run_cell(conditions, &workload);
    findings_note(findings, "state / budget", budgets_of_state(&cell), "x");
    findings_note(findings, "time for each event", ns_per_event(&cell), "ns");
    findings_hold_memory(findings, &workload, memory_mib(&cell));
}
