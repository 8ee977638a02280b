/* sill-bench: every chosen workload on every chosen store, the measures, and the report. */
#include "harness/fail.h"
#include "harness/pages.h"
#include "options.h"
#include "peers/peers.h"
#include "report.h"
#include "targets.h"

#include <errno.h>
#include <stdlib.h>

/* Ratios are to the first. */
static const struct adapter *const adapters[] = {&adapter_sill, &adapter_rocksdb,
                                                 &adapter_rocksdb_cached, &adapter_bare};
#define ADAPTER_COUNT (sizeof adapters / sizeof adapters[0])

struct stores {
    const struct adapter *adapters[ADAPTER_COUNT];
    size_t count;
};

static struct stores choose_stores(const struct options *options)
{
    struct stores stores = {0};
    for (size_t i = 0; i < ADAPTER_COUNT; i++) {
        if (options_want_store(options, adapters[i])) {
            stores.adapters[stores.count++] = adapters[i];
        }
    }
    if (stores.count == 0) {
        bench_fail("there is no store '%s'; see --help", options->store);
    }
    return stores;
}

/* Fills one cell for each store. They take turns, so that a noisy spell falls on all of them. */
static void run_workload(const struct options *options, const struct workload *workload,
                         const struct stores *stores, struct cell *cells)
{
    const struct conditions *conditions = &options->conditions;
    struct events events = events_make(workload, conditions->seed);
    const struct expectation expectation = model_run(workload, &events);
    for (size_t i = 0; i < stores->count; i++) {
        cells[i] = (struct cell){
            .workload = *workload,
            .expectation = expectation,
            .store = stores->adapters[i],
            .evicted = options->evict,
            .blocking_checkpoints = options->blocking_checkpoints,
        };
    }
    for (size_t run = 1; run <= conditions->runs; run++) {
        for (size_t i = 0; i < stores->count; i++) {
            const struct job job = {
                .workload = workload,
                .events = &events,
                .adapter = stores->adapters[i],
                .evict = options->evict,
                .blocking_checkpoints = options->blocking_checkpoints,
            };
            const struct outcome outcome =
                trial_run(&job, expectation.digest, conditions->isolation, conditions->directory);
            cell_add_run(&cells[i], &outcome);
            (void)fprintf(stderr, "%s on %s, run %zu of %zu: %.2f s\n", workload->name,
                          job.adapter->name, run, conditions->runs,
                          (double)outcome.usage.wall_ns / 1e9);
        }
    }
    events_free(&events);
}

static void run_measures(const struct options *options, struct findings *findings)
{
    for (const struct measure *measure = measures; measure < measures + measure_count; measure++) {
        if (options_want(options, measure->name)) {
            const uint64_t start_ns = meter_now_ns();
            findings->subject = measure->name;
            measure->run(&options->conditions, findings);
            (void)fprintf(stderr, "%s: %.2f s\n", measure->name,
                          (double)(meter_now_ns() - start_ns) / 1e9);
        }
    }
}

static void write_json(const char *path, const struct cell *cells, size_t count,
                       const struct findings *findings)
{
    FILE *file = fopen(path, "we");
    if (file == NULL) {
        bench_fail("cannot open %s: %s", path, strerror(errno));
    }
    report_json(file, cells, count, findings);
    if (ferror(file) || fclose(file) != 0) {
        bench_fail("cannot write %s: %s", path, strerror(errno));
    }
}

int main(int argc, char **argv)
{
    const struct options options = options_parse(argc, argv);
    const struct stores stores = choose_stores(&options);
    struct cell *cells = pages_allocate(workload_count * stores.count, sizeof *cells);
    size_t count = 0;
    struct findings findings = {0};
    for (size_t i = 0; i < workload_count; i++) {
        if (options_want(&options, workloads[i].name)) {
            const struct workload workload = conditions_size(&options.conditions, &workloads[i], 1);
            run_workload(&options, &workload, &stores, cells + count);
            targets_judge(cells + count, stores.count, &findings);
            count += stores.count;
        }
    }
    if (options_want_store(&options, &adapter_sill)) {
        run_measures(&options, &findings);
    }
    if (count == 0 && findings.count == 0) {
        bench_fail("there is no workload or measure '%s'%s%s; see --help", options.only,
                   options.store != NULL ? " for " : "",
                   options.store != NULL ? options.store : "");
    }
    if (count > 0) {
        report_table(stdout, cells, count);
    }
    if (findings.count > 0) {
        report_findings(stdout, &findings,
                        options.conditions.quick || options.conditions.scale != 1);
    }
    if (fflush(stdout) != 0 || ferror(stdout)) {
        bench_fail("cannot write the table: %s", strerror(errno));
    }
    if (options.json_path != NULL) {
        write_json(options.json_path, cells, count, &findings);
    }
    pages_free(cells, workload_count * stores.count, sizeof *cells);
    return EXIT_SUCCESS;
}
