#include "cell.h"

static void insert_in_order(double *sorted, size_t count, double value)
{
    size_t place = count;
    for (; place > 0 && sorted[place - 1] > value; place--) {
        sorted[place] = sorted[place - 1];
    }
    sorted[place] = value;
}

void cell_add_run(struct cell *cell, const struct outcome *outcome)
{
    const struct usage *usage = &outcome->usage;
    const double events = (double)cell->workload.events;
    const double figures[FIGURE_COUNT] = {
        [FIGURE_WALL_NS_PER_EVENT] = (double)usage->wall_ns / events,
        [FIGURE_CPU_NS_PER_EVENT] = (double)usage->cpu_ns / events,
        [FIGURE_ANONYMOUS_MIB] = (double)usage->memory_peak.anonymous_bytes / MIB,
        [FIGURE_RESIDENT_MIB] = (double)usage->memory_peak.resident_bytes / MIB,
        [FIGURE_WRITTEN_MIB] = (double)usage->written_bytes / MIB,
        [FIGURE_DISK_MIB] = (double)usage->disk_bytes_peak / MIB,
        [FIGURE_FIRE_MS] = (double)outcome->fire_ns / 1e6,
        [FIGURE_FIRE_MS_MAX] = (double)outcome->fire_ns_max / 1e6,
        [FIGURE_CHECKPOINT_MS] = (double)outcome->checkpoint_ns / 1e6,
        [FIGURE_INGEST_NS_PER_EVENT] = (double)outcome->ingest.total_ns / events,
    };
    for (size_t figure = 0; figure < FIGURE_COUNT; figure++) {
        insert_in_order(cell->figures[figure], cell->runs, figures[figure]);
    }
    cell->runs++;
}

struct spread cell_spread(const struct cell *cell, enum figure figure)
{
    const double *sorted = cell->figures[figure];
    return (struct spread){
        .min = sorted[0],
        .median = (sorted[(cell->runs - 1) / 2] + sorted[cell->runs / 2]) / 2,
        .max = sorted[cell->runs - 1],
    };
}
