/* From a checkpoint on the local disk to the answer of a first read, with 1 GiB of state and with a
 * tenth: by opening it, and by making one of the two stores of a rescale from it. */
#include "bulk.h"
#include "peers/peers.h"

#include <sill.h>

#define STATE_BYTES (1024 * MIB)
#define KEY_GROUPS 128
#define REPEATS 5

struct timings {
    struct histogram restores;
    struct histogram rescales;
};

/* A different key for each repeat, in one of the groups. */
static struct events pick_key(const struct bulk *bulk, size_t repeat, sill_groups groups)
{
    const struct events *events = &bulk->events;
    for (size_t step = 0; step < events->count; step++) {
        const size_t index = (events->count * repeat / REPEATS + step) % events->count;
        const sill_bytes key = {events_key(events, index), KEY_SIZE};
        const uint32_t group = sill_group_of_key(key, KEY_GROUPS);
        if (group >= groups.first && group < groups.end) {
            return events_slice(events, index, 1);
        }
    }
    bench_fail("restore: there are too few keys to split; try a larger scale");
}

/* Adds the time since `start_ns` to `times`. Then scans the store, unless `sink` is NULL. */
static void open_and_read(const struct bulk_job *job, const char *path, const struct events *event,
                          uint64_t start_ns, struct histogram *times, struct sink *sink)
{
    struct digest read = {0};
    void *store = job->adapter->open(&job->bulk->workload, path);
    job->adapter->read(store, event, &read);
    histogram_add(times, meter_now_ns() - start_ns);

    struct digest expected = {0};
    digest_add(&expected, 0, event->keys, 0, event->values, event->value_size);
    trial_check("the first read", job->adapter->name, read, expected);
    if (sink != NULL) {
        job->adapter->scan(store, 0, sink);
    }
    job->adapter->close(store);
}

static void import_groups(const char *from, const char *to, sill_groups groups)
{
    sill_source source = SILL_SOURCE_INIT;
    source.directory = from;
    source.groups = groups;
    sill_pool *pool = NULL;
    sill_error error;
    if (sill_pool_open(NULL, &pool, &error) != SILL_OK ||
        sill_import(pool, to, &source, 1, NULL, NULL, &error) != SILL_OK) {
        bench_fail("restore: %s", error.message);
    }
    sill_pool_close(pool);
}

static void time_rescales(const struct bulk_job *job, const char *directory,
                          struct histogram *times)
{
    static const sill_groups halves[] = {{0, KEY_GROUPS / 2}, {KEY_GROUPS / 2, KEY_GROUPS}};
    struct sink both = {0};
    for (size_t repeat = 0; repeat < REPEATS; repeat++) {
        for (size_t half = 0; half < 2; half++) {
            const struct events event = pick_key(job->bulk, repeat, halves[half]);
            char path[PATH_MAX];
            directory_make(directory, path);
            const uint64_t start_ns = meter_now_ns();
            import_groups(directory, path, halves[half]);
            open_and_read(job, path, &event, start_ns, times, repeat + 1 == REPEATS ? &both : NULL);
        }
    }
    bulk_check(job, both.digest);
}

static void time_restores(const void *context, const char *directory, void *result)
{
    const struct bulk_job *job = context;
    struct timings *timings = result;
    job->adapter->close(bulk_load(job, directory));
    char path[PATH_MAX];
    bulk_find_checkpoint(job, directory, path);
    struct sink all = {0};
    for (size_t repeat = 0; repeat < REPEATS; repeat++) {
        const struct events event = pick_key(job->bulk, repeat, (sill_groups){0, KEY_GROUPS});
        open_and_read(job, path, &event, meter_now_ns(), &timings->restores,
                      repeat + 1 == REPEATS ? &all : NULL);
    }
    bulk_check(job, all.digest);
    if (job->adapter == &adapter_sill) {
        time_rescales(job, directory, &timings->rescales);
    }
}

struct medians {
    double state_mib;
    double restore_ms;
    double rescale_ms;
};

static struct medians medians_at(const struct conditions *conditions, uint64_t state_bytes,
                                 const struct adapter *adapter)
{
    struct workload workload = bulk_workload(conditions, state_bytes);
    workload.key_groups = KEY_GROUPS;
    struct bulk bulk = bulk_make(conditions, workload, 0, 0);
    struct timings timings = {0};
    const struct trial trial = {"restore", adapter->name, conditions->isolation,
                                conditions->directory};
    trial_call(&trial, time_restores, &(struct bulk_job){&bulk, adapter}, &timings, sizeof timings);
    bulk_free(&bulk);
    return (struct medians){
        .state_mib = (double)(workload.keys * BULK_ENTRY_SIZE) / MIB,
        .restore_ms = (double)histogram_quantile_ns(&timings.restores, 0.5) / 1e6,
        .rescale_ms = (double)histogram_quantile_ns(&timings.rescales, 0.5) / 1e6,
    };
}

void measure_restore(const struct conditions *conditions, struct findings *findings)
{
    const struct medians small = medians_at(conditions, STATE_BYTES / 10, &adapter_sill);
    const struct medians large = medians_at(conditions, STATE_BYTES, &adapter_sill);
    findings_note(findings, "state", large.state_mib, "MiB");
    findings_note(findings, "restore to first read", large.restore_ms, "ms");
    findings_note(findings, "rescale to first read, one of two stores", large.rescale_ms, "ms");
    findings_hold(findings, "restore / that of a tenth of the state",
                  large.restore_ms / small.restore_ms, "x", BOUND_AT_MOST, FLAT_GROWTH_MAX);
    findings_hold(findings, "rescale / that of a tenth of the state",
                  large.rescale_ms / small.rescale_ms, "x", BOUND_AT_MOST, FLAT_GROWTH_MAX);
    if (conditions->with_rocksdb) {
        const double rocksdb_ms =
            medians_at(conditions, STATE_BYTES, &adapter_rocksdb_for_restores).restore_ms;
        findings_note(findings, "rocksdb's restore to first read", rocksdb_ms, "ms");
        findings_hold(findings, "restore / rocksdb's restore", large.restore_ms / rocksdb_ms, "x",
                      BOUND_AT_MOST, 2);
        findings_hold(findings, "rescale / rocksdb's restore", large.rescale_ms / rocksdb_ms, "x",
                      BOUND_AT_MOST, 2);
    }
}
