#include "recording.h"

#include "harness/driver.h"
#include "harness/fail.h"
#include "harness/sill_adapter/state.h"

#define SECOND_NS UINT64_C(1000000000)
#define FIRST_INTERVAL_NS UINT64_C(5000000)

struct reading {
    uint64_t time_ns;
    sill_pool_stats pool;
    sill_store_stats store;
};

struct recorder {
    struct workload workload; /* First, since it is all that the adapter's calls can reach. */
    struct recording *recording;
    const struct state *state;
    bool is_sampling;
    pthread_t sampler;
    sem_t stop;
    uint64_t interval_ns;
    struct reading first;
    struct reading last;
};

static struct reading take_reading(const struct state *state)
{
    struct reading reading = {.pool = SILL_POOL_STATS_INIT, .store = SILL_STORE_STATS_INIT};
    sill_error error;
    if (sill_pool_get_stats(state->pool, &reading.pool, &error) != SILL_OK ||
        sill_store_get_stats(state->store, &reading.store, &error) != SILL_OK) {
        bench_fail("%s", error.message);
    }
    reading.time_ns = meter_now_ns();
    return reading;
}

static void halve_samples(struct recorder *recorder)
{
    struct recording *recording = recorder->recording;
    recording->sample_count /= 2;
    for (size_t i = 1; i < recording->sample_count; i++) {
        memcpy(recording->samples[i], recording->samples[2 * i], sizeof recording->samples[i]);
    }
    recorder->interval_ns *= 2;
}

static void add_sample(struct recorder *recorder, struct reading now)
{
    struct recording *recording = recorder->recording;
    if (recording->sample_count == SAMPLES_MAX) {
        halve_samples(recorder);
    }
    uint64_t *sample = recording->samples[recording->sample_count++];
    sample[TRACE_TIME] = now.time_ns - recorder->first.time_ns;
    sample[TRACE_MEMORY] = now.pool.memory_bytes;
    sample[TRACE_SPILLED] = now.store.spilled_bytes - recorder->first.store.spilled_bytes;
    sample[TRACE_MERGED] = now.store.merged_bytes - recorder->first.store.merged_bytes;
    sample[TRACE_DISK] = now.store.disk_bytes;
    recorder->last = now;
}

static void *sample_until_stopped(void *argument)
{
    struct recorder *recorder = argument;
    for (;;) {
        const uint64_t due_ns = recorder->last.time_ns + recorder->interval_ns;
        const struct timespec due = {(time_t)(due_ns / SECOND_NS), (long)(due_ns % SECOND_NS)};
        if (sem_clockwait(&recorder->stop, CLOCK_MONOTONIC, &due) == 0) {
            return NULL;
        }
        add_sample(recorder, take_reading(recorder->state));
    }
}

static void start_sampling(struct recorder *recorder)
{
    recorder->first = take_reading(recorder->state);
    add_sample(recorder, recorder->first);
    if (sem_init(&recorder->stop, 0, 0) != 0 ||
        pthread_create(&recorder->sampler, NULL, sample_until_stopped, recorder) != 0) {
        bench_fail("cannot start the thread that samples the store");
    }
    recorder->is_sampling = true;
}

static void stop_sampling(struct recorder *recorder)
{
    sem_post(&recorder->stop);
    pthread_join(recorder->sampler, NULL);
    sem_destroy(&recorder->stop);
    add_sample(recorder, take_reading(recorder->state));
}

static void *open_store(const struct workload *workload, const char *folder)
{
    struct recorder *recorder = (struct recorder *)workload;
    struct state *state = adapter_sill.open(workload, folder);
    recorder->state = state;
    if (workload->preloaded_keys == 0) {
        start_sampling(recorder);
    }
    return state;
}

/* The driver drains after a preload, and after the last event. */
static void drain_store(void *store)
{
    const struct state *state = store;
    struct recorder *recorder = (struct recorder *)state->workload;
    adapter_sill.drain(store);
    if (recorder->is_sampling) {
        stop_sampling(recorder);
    } else {
        start_sampling(recorder);
    }
}

static void note_times(double *metrics, const struct outcome *outcome, double events)
{
    metrics[METRIC_EVENTS_PER_SECOND] = events * SECOND_NS / (double)outcome->usage.wall_ns;
    metrics[METRIC_WALL_PER_EVENT] = (double)outcome->usage.wall_ns / events;
    metrics[METRIC_CPU_PER_EVENT] = (double)outcome->usage.cpu_ns / events;
    metrics[METRIC_BATCH_P50] = (double)histogram_quantile_ns(&outcome->ingest, 0.5);
    metrics[METRIC_BATCH_P99] = (double)histogram_quantile_ns(&outcome->ingest, 0.99);
    metrics[METRIC_BATCH_P999] = (double)histogram_quantile_ns(&outcome->ingest, 0.999);
    metrics[METRIC_BATCH_MAX] = (double)outcome->ingest.max_ns;
    metrics[METRIC_FIRE_MAX] = (double)outcome->fire_ns_max;
    metrics[METRIC_CHECKPOINT_PAUSE] = (double)outcome->checkpoint_ns;
}

static void note_sizes(double *metrics, const struct usage *usage, const struct recorder *recorder)
{
    const struct reading *first = &recorder->first;
    const struct reading *last = &recorder->last;
    metrics[METRIC_BUDGET] = (double)recorder->workload.memory_bytes;
    metrics[METRIC_COUNTED_PEAK] = (double)last->pool.memory_bytes_peak;
    metrics[METRIC_ANONYMOUS_PEAK] = (double)usage->memory_peak.anonymous_bytes;
    metrics[METRIC_RESIDENT_PEAK] = (double)usage->memory_peak.resident_bytes;
    metrics[METRIC_SPILLED] = (double)(last->store.spilled_bytes - first->store.spilled_bytes);
    metrics[METRIC_MERGED] = (double)(last->store.merged_bytes - first->store.merged_bytes);
    metrics[METRIC_DISK_PEAK] = (double)usage->disk_bytes_peak;
    metrics[METRIC_SPILLS] = (double)(last->store.spills - first->store.spills);
    metrics[METRIC_MERGES] = (double)(last->store.merges - first->store.merges);
    metrics[METRIC_STALLS] = (double)(last->pool.stalls - first->pool.stalls);
}

void recording_make(struct recording *recording, const struct workload *workload,
                    const struct events *events, bool evict, const char *folder)
{
    *recording = (struct recording){0};
    struct recorder recorder = {
        .workload = *workload,
        .recording = recording,
        .interval_ns = FIRST_INTERVAL_NS,
    };
    struct adapter adapter = adapter_sill;
    adapter.open = open_store;
    adapter.drain = drain_store;
    const struct job job = {
        .workload = &recorder.workload,
        .events = events,
        .adapter = &adapter,
        .evict = evict,
    };
    const struct outcome outcome = driver_run(&job, folder);
    recording->output_hash = outcome.digest.hash;
    recording->output_rows = outcome.digest.rows;
    note_times(recording->metrics, &outcome, (double)workload->events);
    note_sizes(recording->metrics, &outcome.usage, &recorder);
}
