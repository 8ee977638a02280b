/* Timers: one has fired if the watermark reached it before its key's next event came. */
#include "models.h"

#include "harness/sink.h"

#define TIMER_BYTES (KEY_SIZE + sizeof(int64_t))

static void fire(const struct workload *workload, const struct events *events, size_t index,
                 struct digest *digest)
{
    const int64_t time = events->times[index];
    struct sink sink = {.digest = *digest};
    sink_add_timer(&sink, workload_watermark(workload, model_firing_position(workload, time)),
                   events_key(events, index), time);
    *digest = sink.digest;
}

struct expectation model_timers(const struct workload *workload, const struct events *events)
{
    /* By key number: the index, plus one, of the event that set its timer last. */
    uint32_t *setters = pages_allocate(workload->keys, sizeof *setters);
    struct expectation expectation = {0};
    for (uint32_t i = 0; i < events->count; i++) {
        const uint32_t setter = setters[events->key_numbers[i]];
        if (setter != 0 && model_firing_position(workload, events->times[setter - 1]) <=
                               i - workload->preloaded_keys) {
            fire(workload, events, setter - 1, &expectation.digest);
        }
        setters[events->key_numbers[i]] = i + 1;
    }
    for (size_t key_number = 0; key_number < workload->keys; key_number++) {
        const uint32_t setter = setters[key_number];
        if (setter == 0) {
            continue;
        }
        fire(workload, events, setter - 1, &expectation.digest);
        if (model_firing_position(workload, events->times[setter - 1]) >= workload->events) {
            expectation.state_bytes += TIMER_BYTES;
        }
    }
    model_note_state(&expectation, workload->preloaded_keys * TIMER_BYTES);
    pages_free(setters, workload->keys, sizeof *setters);
    return expectation;
}
