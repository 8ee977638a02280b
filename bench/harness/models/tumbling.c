/* Tumbling windows that fire once, and state without windows. */
#include "models.h"

/* One window, indexed by key number. */
struct model {
    const struct workload *workload;
    int64_t window;
    uint64_t *writes;
    uint8_t *values; /* Unused for lists, whose items go straight into the digest. */
    struct digest *digest;
};

static uint8_t *value_of(const struct model *model, size_t key_number)
{
    return model->values + key_number * model->workload->value_size;
}

static void read_batch(const struct model *model, const struct events *batch)
{
    for (size_t i = 0; i < batch->count; i++) {
        if (model->writes[batch->key_numbers[i]] > 0) {
            digest_add(model->digest, model->window, events_key(batch, i), i,
                       value_of(model, batch->key_numbers[i]), batch->value_size);
        }
    }
}

static void write_batch(const struct model *model, const struct events *batch)
{
    for (size_t i = 0; i < batch->count; i++) {
        if (batch->times[i] != model->window) {
            continue;
        }
        const uint32_t key_number = batch->key_numbers[i];
        const uint8_t *value = events_value(batch, i);
        switch (model->workload->access) {
        case ACCESS_SUM:
            workload_sum(value_of(model, key_number), value, batch->value_size);
            break;
        case ACCESS_APPEND:
            digest_add(model->digest, model->window, events_key(batch, i),
                       model->writes[key_number], value, batch->value_size);
            break;
        default:
            memcpy(value_of(model, key_number), value, batch->value_size);
            break;
        }
        model->writes[key_number]++;
    }
}

/* Returns the window's raw size. */
static uint64_t fire(const struct model *model)
{
    const size_t value_size = model->workload->value_size;
    uint64_t state_bytes = 0;
    for (uint32_t key_number = 0; key_number < model->workload->keys; key_number++) {
        if (model->writes[key_number] == 0) {
            continue;
        }
        if (model->workload->access == ACCESS_APPEND) {
            state_bytes += KEY_SIZE + model->writes[key_number] * value_size;
            continue;
        }
        uint8_t key[KEY_SIZE];
        events_spell_key(model->workload, key_number, key);
        digest_add(model->digest, model->window, key, 0, value_of(model, key_number), value_size);
        state_bytes += KEY_SIZE + value_size;
    }
    return state_bytes;
}

/* Goes through the whole stream for this one window, so it owes nothing to the driver's idea of
 * when a window is complete. */
static void run_window(const struct workload *workload, const struct events *events, size_t window,
                       struct expectation *expectation)
{
    const struct model model = {
        .workload = workload,
        .window = (int64_t)window,
        .writes = pages_allocate(workload->keys, sizeof(uint64_t)),
        .values = pages_allocate(workload->keys, workload->value_size),
        .digest = &expectation->digest,
    };
    const struct events preload = events_slice(events, 0, workload->preloaded_keys);
    write_batch(&model, &preload);
    for (size_t first = preload.count; first < events->count; first += BATCH_EVENTS) {
        const struct events batch = events_slice(events, first, BATCH_EVENTS);
        if (workload->access == ACCESS_GET_PUT) {
            read_batch(&model, &batch);
        }
        write_batch(&model, &batch);
    }
    model_note_state(expectation, fire(&model));
    pages_free(model.writes, workload->keys, sizeof(uint64_t));
    pages_free(model.values, workload->keys, workload->value_size);
}

struct expectation model_tumbling(const struct workload *workload, const struct events *events)
{
    struct expectation expectation = {0};
    const size_t span = workload->window_events > 0 ? workload->window_events : workload->events;
    for (size_t window = 0; window < workload->events; window += span) {
        run_window(workload, events, window, &expectation);
    }
    return expectation;
}
