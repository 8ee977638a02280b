#include "report.h"

#include <inttypes.h>
#include <math.h>

/* NOLINTBEGIN(cert-err33-c): a stream remembers a failed write, and the caller asks it once. */

static const struct {
    const char *heading;
    const char *unit;
    const char *json_name;
} columns[FIGURE_COUNT] = {
    [FIGURE_WALL_NS_PER_EVENT] = {"wall", "ns/event", "ns_per_event"},
    [FIGURE_CPU_NS_PER_EVENT] = {"CPU", "ns/event", "cpu_ns_per_event"},
    [FIGURE_ANONYMOUS_MIB] = {"anon", "peak MiB", "peak_anonymous_mib"},
    [FIGURE_RESIDENT_MIB] = {"RSS", "peak MiB", "peak_rss_mib"},
    [FIGURE_WRITTEN_MIB] = {"written", "MiB", "written_mib"},
    [FIGURE_DISK_MIB] = {"disk", "peak MiB", "peak_disk_mib"},
    [FIGURE_FIRE_MS] = {"firing", "total ms", "fire_total_ms"},
    [FIGURE_FIRE_MS_MAX] = {"firing", "worst ms", "fire_worst_ms"},
    [FIGURE_CHECKPOINT_MS] = {"ckpts", "total ms", "checkpoint_total_ms"},
    [FIGURE_INGEST_NS_PER_EVENT] = {"ingest", "ns/event", "ingest_ns_per_event"},
};

/* The range of the wall time is printed before this figure. */
#define FIGURE_AFTER_RANGE FIGURE_INGEST_NS_PER_EVENT

static void print_headings(FILE *file)
{
    fprintf(file, "%-36s", "");
    for (enum figure figure = 0; figure < FIGURE_COUNT; figure++) {
        if (figure == FIGURE_AFTER_RANGE) {
            fprintf(file, "  %-16s", "wall");
        }
        fprintf(file, " %9s", columns[figure].heading);
    }
    fprintf(file, "\n%-21s%-15s", "workload", "store");
    for (enum figure figure = 0; figure < FIGURE_COUNT; figure++) {
        if (figure == FIGURE_AFTER_RANGE) {
            fprintf(file, "  %-16s", "range");
        }
        fprintf(file, " %9s", columns[figure].unit);
    }
    fputc('\n', file);
}

static void print_cell(FILE *file, const struct cell *cell)
{
    const struct spread wall = cell_spread(cell, FIGURE_WALL_NS_PER_EVENT);
    char range[64];
    snprintf(range, sizeof range, "%.1f-%.1f", wall.min, wall.max);
    fprintf(file, "%-21s%-15s", cell->workload.name, cell->store->name);
    for (enum figure figure = 0; figure < FIGURE_COUNT; figure++) {
        if (figure == FIGURE_AFTER_RANGE) {
            fprintf(file, "  %-16s", range);
        }
        fprintf(file, " %9.1f", cell_spread(cell, figure).median);
    }
    fputc('\n', file);
}

static void print_ratios(FILE *file, const struct cell *cell, const struct cell *base)
{
    const struct spread wall = cell_spread(cell, FIGURE_WALL_NS_PER_EVENT);
    const struct spread base_wall = cell_spread(base, FIGURE_WALL_NS_PER_EVENT);
    char range[64];
    snprintf(range, sizeof range, "%.2fx-%.2fx", wall.min / base_wall.max,
             wall.max / base_wall.min);
    char label[64];
    snprintf(label, sizeof label, "%s / %s", cell->store->name, base->store->name);
    fprintf(file, "  %-34s", label);
    for (enum figure figure = 0; figure < FIGURE_COUNT; figure++) {
        if (figure == FIGURE_AFTER_RANGE) {
            fprintf(file, "  %-16s", range);
        }
        const double divisor = cell_spread(base, figure).median;
        if (divisor > 0) {
            fprintf(file, " %8.2fx", cell_spread(cell, figure).median / divisor);
        } else {
            fprintf(file, " %9s", "-");
        }
    }
    fputc('\n', file);
}

static void print_conditions(FILE *file, const struct cell *cells, size_t count)
{
    uint64_t budget_min = UINT64_MAX;
    uint64_t budget_max = 0;
    for (size_t i = 0; i < count; i++) {
        const uint64_t budget = cells[i].workload.memory_bytes / MIB;
        budget_min = budget < budget_min ? budget : budget_min;
        budget_max = budget > budget_max ? budget : budget_max;
    }
    fprintf(file, "\nMedians of %zu run%s with a budget of ", cells->runs,
            cells->runs == 1 ? "" : "s");
    if (budget_min < budget_max) {
        fprintf(file, "%" PRIu64 " to ", budget_min);
    }
    fprintf(file, "%" PRIu64 " MiB. Spilled files %s.\n", budget_max,
            cells->evicted ? "were evicted from the page cache" : "stayed in the page cache");
    fprintf(file, "Checkpoints %s.\n",
            cells->blocking_checkpoints ? "stopped the stream until they were durable"
                                        : "finished on another thread");
    fputs("Versions:", file);
    for (size_t i = 0; i < count && (i == 0 || cells[i].store != cells->store); i++) {
        const char *version = cells[i].store->version();
        fprintf(file, "%s %s%s%s", i == 0 ? "" : ",", cells[i].store->name,
                *version != '\0' ? " " : "", version);
    }
    fputs(".\n", file);
}

void report_table(FILE *file, const struct cell *cells, size_t count)
{
    print_headings(file);
    const struct cell *base = cells;
    for (const struct cell *cell = cells; cell < cells + count; cell++) {
        if (cell == cells || strcmp(cell->workload.name, base->workload.name) != 0) {
            base = cell;
            fputc('\n', file);
        }
        print_cell(file, cell);
        if (cell != base) {
            print_ratios(file, cell, base);
        }
    }
    print_conditions(file, cells, count);
}

void report_findings(FILE *file, const struct findings *findings, bool resized)
{
    size_t held = 0;
    size_t met = 0;
    fprintf(file, "\n  %-21s%-43s%10s%-5s%13s\n", "", "", "figure", "", "target");
    for (size_t i = 0; i < findings->count; i++) {
        const struct finding *finding = &findings->list[i];
        const bool first = i == 0 || finding->subject != finding[-1].subject;
        fprintf(file, "  %-21s%-43s%10.*f ", first ? finding->subject : "", finding->label,
                finding->value < 1 ? 3 : 2, finding->value);
        if (finding->bound == BOUND_NONE) {
            fprintf(file, "%s\n", finding->unit);
            continue;
        }
        fprintf(file, "%-4s %8s %-4g %s\n", finding->unit,
                finding->bound == BOUND_AT_LEAST ? "at least" : "at most", finding->target,
                finding_is_met(finding) ? "met" : "MISSED");
        held++;
        met += finding_is_met(finding);
    }
    fprintf(file, "\n%zu of %zu targets met%s.\n", met, held,
            resized ? ", but they are set for the full size" : "");
}

static void print_finding_record(FILE *file, const struct finding *finding)
{
    fprintf(file, "  {\"measure\": \"%s\", \"figure\": \"%s\", \"unit\": \"%s\", ",
            finding->subject, finding->label, finding->unit);
    if (isfinite(finding->value)) {
        fprintf(file, "\"value\": %.6g", finding->value);
    } else {
        fputs("\"value\": null", file);
    }
    if (finding->bound != BOUND_NONE) {
        fprintf(file, ", \"%s\": %g, \"met\": %s",
                finding->bound == BOUND_AT_LEAST ? "at_least" : "at_most", finding->target,
                finding_is_met(finding) ? "true" : "false");
    }
    fputc('}', file);
}

static void print_record(FILE *file, const struct cell *cell)
{
    fprintf(file, "  {\n    \"workload\": \"%s\",\n", cell->workload.name);
    fprintf(file, "    \"store\": \"%s\",\n", cell->store->name);
    fprintf(file, "    \"version\": \"%s\",\n", cell->store->version());
    for (enum figure figure = 0; figure < FIGURE_COUNT; figure++) {
        const struct spread spread = cell_spread(cell, figure);
        const char *name = columns[figure].json_name;
        fprintf(file, "    \"%s\": %.2f, \"%s_range\": [%.2f, %.2f],\n", name, spread.median, name,
                spread.min, spread.max);
    }
    fprintf(file, "    \"runs\": %zu,\n", cell->runs);
    fprintf(file, "    \"events\": %zu,\n", cell->workload.events);
    fprintf(file, "    \"budget_bytes\": %" PRIu64 ",\n", cell->workload.memory_bytes);
    fprintf(file, "    \"state_bytes\": %" PRIu64 ",\n", cell->expectation.state_bytes);
    fprintf(file, "    \"evicted\": %s,\n", cell->evicted ? "true" : "false");
    fprintf(file, "    \"blocking_checkpoints\": %s,\n",
            cell->blocking_checkpoints ? "true" : "false");
    fprintf(file, "    \"digest\": \"%016" PRIx64 "\"\n  }", cell->expectation.digest.hash);
}

void report_json(FILE *file, const struct cell *cells, size_t count,
                 const struct findings *findings)
{
    const size_t records = count + findings->count;
    fputs("[\n", file);
    for (size_t i = 0; i < records; i++) {
        if (i < count) {
            print_record(file, &cells[i]);
        } else {
            print_finding_record(file, &findings->list[i - count]);
        }
        fputs(i + 1 < records ? ",\n" : "\n", file);
    }
    fputs("]\n", file);
}

/* NOLINTEND(cert-err33-c) */
