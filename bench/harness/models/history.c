/* A history: a grid that has, for every window and key, the event that wrote there last. */
#include "models.h"

#include <stdlib.h>

struct history {
    const struct workload *workload;
    const struct events *events;
    uint32_t *ranks;   /* By key number: the key's place in byte order. */
    uint32_t *writers; /* By window, then rank: an event's index plus one, or 0 for none. */
    struct expectation expectation;
};

struct spelled_key {
    uint8_t bytes[HISTORY_KEY_SIZE_MAX];
    uint32_t number;
};

static int compare_keys(const void *left, const void *right)
{
    return memcmp(left, right, HISTORY_KEY_SIZE_MAX);
}

static void rank_keys(const struct workload *workload, uint32_t *ranks)
{
    struct spelled_key *keys = pages_allocate(workload->keys, sizeof *keys);
    for (uint32_t number = 0; number < workload->keys; number++) {
        keys[number].number = number;
        events_spell_key(workload, number, keys[number].bytes);
    }
    qsort(keys, workload->keys, sizeof *keys, compare_keys);
    for (uint32_t rank = 0; rank < workload->keys; rank++) {
        ranks[keys[rank].number] = rank;
    }
    pages_free(keys, workload->keys, sizeof *keys);
}

static uint32_t *writers_of(const struct history *history, int64_t window)
{
    const struct workload *workload = history->workload;
    return history->writers + (size_t)window / workload->window_events * workload->keys;
}

static uint32_t rank_of(const struct history *history, size_t index)
{
    return history->ranks[history->events->key_numbers[index]];
}

static void emit(struct history *history, size_t index, size_t place)
{
    const struct events *events = history->events;
    digest_add_sized(&history->expectation.digest, events->times[index], events_key(events, index),
                     events_key_size(events, index), place, events_value(events, index),
                     events->value_size);
}

static void put(struct history *history, size_t index)
{
    const struct events *events = history->events;
    uint32_t *writer = writers_of(history, events->times[index]) + rank_of(history, index);
    if (*writer == 0) {
        history->expectation.state_bytes += events_key_size(events, index) + events->value_size;
    }
    *writer = (uint32_t)index + 1;
}

static void fetch(struct history *history, size_t index, size_t place)
{
    const int64_t last = history->events->times[index];
    const uint32_t *end = writers_of(history, last) + history->workload->keys;
    const uint32_t *first = writers_of(history, workload_first_slice(history->workload, last));
    for (const uint32_t *writers = first; writers < end; writers += history->workload->keys) {
        const uint32_t writer = writers[rank_of(history, index)];
        if (writer != 0) {
            emit(history, writer - 1, place);
        }
    }
}

static void browse(struct history *history, size_t index)
{
    const uint32_t *writers = writers_of(history, history->events->times[index]);
    size_t place = 0;
    for (size_t rank = rank_of(history, index);
         rank < history->workload->keys && place < BROWSE_KEYS; rank++) {
        if (writers[rank] != 0) {
            emit(history, writers[rank] - 1, place++);
        }
    }
}

static void run_batch(struct history *history, size_t first, size_t end)
{
    const uint8_t *kinds = history->events->kinds;
    for (size_t i = first; i < end; i++) {
        if (kinds[i] == EVENT_WRITE) {
            put(history, i);
        }
    }
    for (size_t i = first, fetches = 0; i < end; i++) {
        if (kinds[i] == EVENT_FETCH) {
            fetch(history, i, fetches++);
        } else if (kinds[i] == EVENT_BROWSE) {
            browse(history, i);
        }
    }
}

struct expectation model_history(const struct workload *workload, const struct events *events)
{
    const size_t cells = model_window_count(workload) * workload->keys;
    struct history history = {
        .workload = workload,
        .events = events,
        .ranks = pages_allocate(workload->keys, sizeof(uint32_t)),
        .writers = pages_allocate(cells, sizeof(uint32_t)),
    };
    rank_keys(workload, history.ranks);
    for (size_t first = 0; first < events->count; first += BATCH_EVENTS) {
        run_batch(&history, first, first + events_slice(events, first, BATCH_EVENTS).count);
    }
    pages_free(history.ranks, workload->keys, sizeof(uint32_t));
    pages_free(history.writers, cells, sizeof(uint32_t));
    return history.expectation;
}
