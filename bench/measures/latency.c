/* The slowest calls while a store spills. Both stores are fed at the same rate: half of what the
 * slower one can take, since half of the faster one's would be more than all of that. */
#include "harness/model.h"
#include "measure.h"
#include "peers/peers.h"

#include <math.h>

struct stream {
    const struct conditions *conditions;
    struct workload workload;
    struct events events;
    struct digest expected;
};

static struct outcome play(const struct stream *stream, const struct adapter *adapter, double rate)
{
    const struct job job = {
        .workload = &stream->workload,
        .events = &stream->events,
        .adapter = adapter,
        .events_per_second = rate,
    };
    return trial_run(&job, stream->expected, stream->conditions->isolation,
                     stream->conditions->directory);
}

static double peak_rate(const struct stream *stream, const struct adapter *adapter)
{
    return (double)stream->workload.events * 1e9 / (double)play(stream, adapter, 0).usage.wall_ns;
}

static double quantile_us(const struct outcome *outcome, double share)
{
    return (double)histogram_quantile_ns(&outcome->ingest, share) / 1e3;
}

void measure_latency(const struct conditions *conditions, struct findings *findings)
{
    struct workload spilling = *workload_find("aggregate-spill");
    spilling.quick_divisor = 32;
    struct stream stream = {.conditions = conditions};
    stream.workload = conditions_size(conditions, &spilling, 1);
    stream.events = events_make(&stream.workload, conditions->seed);
    stream.expected = model_run(&stream.workload, &stream.events).digest;

    double rate = peak_rate(&stream, &adapter_sill) / 2;
    if (conditions->with_rocksdb) {
        rate = fmin(rate, peak_rate(&stream, &adapter_rocksdb) / 2);
    }
    const struct outcome sill = play(&stream, &adapter_sill, rate);
    findings_note(findings, "rate, in batches of 256", rate / 1e6, "M/s");
    findings_note(findings, "sill's median call", quantile_us(&sill, 0.5), "us");
    findings_note(findings, "sill's p99.9", quantile_us(&sill, 0.999), "us");
    findings_note(findings, "sill's slowest", quantile_us(&sill, 1), "us");
    if (conditions->with_rocksdb) {
        const struct outcome rocksdb = play(&stream, &adapter_rocksdb, rate);
        findings_note(findings, "rocksdb's median call", quantile_us(&rocksdb, 0.5), "us");
        findings_note(findings, "rocksdb's p99.9", quantile_us(&rocksdb, 0.999), "us");
        findings_note(findings, "rocksdb's slowest", quantile_us(&rocksdb, 1), "us");
        findings_hold(findings, "p99.9, sill / rocksdb",
                      quantile_us(&sill, 0.999) / quantile_us(&rocksdb, 0.999), "x", BOUND_AT_MOST,
                      0.5);
    }
    events_free(&stream.events);
}
