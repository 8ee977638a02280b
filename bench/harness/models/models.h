/* The model of each shape of workload, and what they share. model.h chooses among them. */
#ifndef BENCH_MODELS_H
#define BENCH_MODELS_H

#include "harness/model.h"
#include "harness/pages.h"

struct expectation model_tumbling(const struct workload *workload, const struct events *events);
struct expectation model_sliding(const struct workload *workload, const struct events *events);
struct expectation model_late(const struct workload *workload, const struct events *events);
struct expectation model_join(const struct workload *workload, const struct events *events);
struct expectation model_history(const struct workload *workload, const struct events *events);
struct expectation model_sessions(const struct workload *workload, const struct events *events);
struct expectation model_timers(const struct workload *workload, const struct events *events);

static inline void model_note_state(struct expectation *expectation, uint64_t state_bytes)
{
    if (state_bytes > expectation->state_bytes) {
        expectation->state_bytes = state_bytes;
    }
}

static inline size_t model_window_count(const struct workload *workload)
{
    return (workload->events + workload->window_events - 1) / workload->window_events;
}

/* The end of the first batch after which the watermark has reached `time`. */
static inline size_t model_firing_position(const struct workload *workload, int64_t time)
{
    const size_t batches = ((size_t)time + workload_delay(workload) - 1) / BATCH_EVENTS + 1;
    return time + (int64_t)workload_delay(workload) > 0 ? batches * BATCH_EVENTS : BATCH_EVENTS;
}

#endif
