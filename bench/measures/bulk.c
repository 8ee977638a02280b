#include "bulk.h"

#include "harness/pages.h"
#include "peers/peers.h"

#include <stdio.h>

struct workload bulk_workload(const struct conditions *conditions, uint64_t state_bytes)
{
    const struct workload workload = {
        .name = "bulk state",
        .access = ACCESS_GET_PUT,
        .value_size = BULK_ENTRY_SIZE - KEY_SIZE,
        .keys = state_bytes / BULK_ENTRY_SIZE,
        .preloaded_keys = state_bytes / BULK_ENTRY_SIZE,
        .memory_bytes = 32 * MIB,
        .quick_divisor = 32,
    };
    return conditions_size(conditions, &workload, 1);
}

static struct digest final_digest(const struct workload *workload, const struct events *events)
{
    struct digest digest = {0};
    bool *met = pages_allocate(workload->keys, sizeof *met);
    for (size_t i = events->count; i-- > 0;) {
        if (!met[events->key_numbers[i]]) {
            met[events->key_numbers[i]] = true;
            digest_add(&digest, 0, events_key(events, i), 0, events_value(events, i),
                       events->value_size);
        }
    }
    pages_free(met, workload->keys, sizeof *met);
    return digest;
}

struct bulk bulk_make(const struct conditions *conditions, struct workload workload, size_t rounds,
                      size_t changes_per_round)
{
    workload.checkpoint_events = changes_per_round;
    workload.events = rounds * changes_per_round;
    const struct events events = events_make(&workload, conditions->seed);
    return (struct bulk){workload, events, rounds, final_digest(&workload, &events)};
}

void bulk_free(struct bulk *bulk)
{
    events_free(&bulk->events);
}

void write_all(const struct adapter *adapter, void *store, const struct events *events)
{
    for (size_t position = 0; position < events->count; position += BATCH_EVENTS) {
        const struct events batch = events_slice(events, position, BATCH_EVENTS);
        adapter->write(store, &batch);
    }
}

void *bulk_load(const struct bulk_job *job, const char *directory)
{
    const struct workload *workload = &job->bulk->workload;
    const struct events loaded = events_slice(&job->bulk->events, 0, workload->preloaded_keys);
    void *store = job->adapter->open(workload, directory);
    write_all(job->adapter, store, &loaded);
    job->adapter->drain(store);
    job->adapter->begin_checkpoint(store, 0);
    job->adapter->finish_checkpoint(store, 0);
    job->adapter->drain(store);
    return store;
}

void bulk_change(const struct bulk_job *job, void *store, size_t round)
{
    const struct workload *workload = &job->bulk->workload;
    const size_t first = workload->preloaded_keys + (round - 1) * workload->checkpoint_events;
    const struct events changes =
        events_slice(&job->bulk->events, first, workload->checkpoint_events);
    write_all(job->adapter, store, &changes);
}

void bulk_find_checkpoint(const struct bulk_job *job, const char *directory, char path[PATH_MAX])
{
    if (job->adapter == &adapter_sill) {
        (void)snprintf(path, PATH_MAX, "%s", directory);
    } else {
        peers_take_checkpoint(directory, (int64_t)job->bulk->rounds, path);
    }
}

void bulk_check(const struct bulk_job *job, struct digest scanned)
{
    trial_check(job->bulk->workload.name, job->adapter->name, scanned, job->bulk->final);
}

void bulk_close_and_check(const struct bulk_job *job, void *store, const char *directory)
{
    job->adapter->close(store);
    char path[PATH_MAX];
    bulk_find_checkpoint(job, directory, path);
    void *restored = job->adapter->open(&job->bulk->workload, path);
    struct sink sink = {0};
    job->adapter->scan(restored, 0, &sink);
    job->adapter->close(restored);
    bulk_check(job, sink.digest);
}
