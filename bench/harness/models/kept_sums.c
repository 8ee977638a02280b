/* Sums that outlive their first firing: the slices of sliding windows, and windows that take late
 * events. Both are a grid with a cell for every window and key. */
#include "models.h"

struct grid {
    const struct workload *workload;
    size_t windows;
    uint8_t *sums;
    uint8_t *written;
};

static size_t cell_at(const struct grid *grid, size_t key_number, size_t window_index)
{
    return key_number * grid->windows + window_index;
}

static size_t cell_of(const struct grid *grid, const struct events *events, size_t index)
{
    return cell_at(grid, events->key_numbers[index],
                   (size_t)events->times[index] / grid->workload->window_events);
}

static uint8_t *sum_in(const struct grid *grid, size_t cell)
{
    return grid->sums + cell * grid->workload->value_size;
}

static void add_events(const struct grid *grid, const struct events *events, enum event_kind kind)
{
    for (size_t i = 0; i < events->count; i++) {
        if (events->kinds[i] == kind) {
            const size_t cell = cell_of(grid, events, i);
            workload_sum(sum_in(grid, cell), events_value(events, i), events->value_size);
            grid->written[cell] = 1;
        }
    }
}

/* With the events that are on time. */
static struct grid grid_make(const struct workload *workload, const struct events *events)
{
    const size_t windows = model_window_count(workload);
    const struct grid grid = {
        .workload = workload,
        .windows = windows,
        .sums = pages_allocate(windows * workload->keys, workload->value_size),
        .written = pages_allocate(windows * workload->keys, 1),
    };
    add_events(&grid, events, EVENT_WRITE);
    return grid;
}

static void grid_free(const struct grid *grid)
{
    const size_t cells = grid->windows * grid->workload->keys;
    pages_free(grid->sums, cells, grid->workload->value_size);
    pages_free(grid->written, cells, 1);
}

/* The raw size of the last `count` windows. */
static uint64_t last_windows_bytes(const struct grid *grid, size_t count)
{
    uint64_t cells = 0;
    for (size_t key_number = 0; key_number < grid->workload->keys; key_number++) {
        for (size_t age = 0; age < count && age < grid->windows; age++) {
            cells += grid->written[cell_at(grid, key_number, grid->windows - 1 - age)];
        }
    }
    return cells * (KEY_SIZE + grid->workload->value_size);
}

/* Fires one key in every window, each of which is the sum of `slices` cells. */
static void fire_key(const struct grid *grid, uint32_t key_number, size_t slices, uint8_t *total,
                     struct digest *digest)
{
    const struct workload *workload = grid->workload;
    uint8_t key[KEY_SIZE];
    events_spell_key(workload, key_number, key);
    size_t reach = 0; /* The first window that no written cell so far is part of. */
    for (size_t window = 0; window < grid->windows; window++) {
        if (grid->written[cell_at(grid, key_number, window)]) {
            reach = window + slices;
        }
        if (window >= reach) {
            continue;
        }
        memset(total, 0, workload->value_size);
        for (size_t age = 0; age < slices && age <= window; age++) {
            const size_t cell = cell_at(grid, key_number, window - age);
            if (grid->written[cell]) {
                workload_sum(total, sum_in(grid, cell), workload->value_size);
            }
        }
        digest_add(digest, (int64_t)(window * workload->window_events), key, 0, total,
                   workload->value_size);
    }
}

static void fire_all(const struct grid *grid, size_t slices, struct digest *digest)
{
    uint8_t *total = pages_allocate(1, grid->workload->value_size);
    for (uint32_t key_number = 0; key_number < grid->workload->keys; key_number++) {
        fire_key(grid, key_number, slices, total, digest);
    }
    pages_free(total, 1, grid->workload->value_size);
}

struct expectation model_sliding(const struct workload *workload, const struct events *events)
{
    const struct grid grid = grid_make(workload, events);
    struct expectation expectation = {.state_bytes = last_windows_bytes(&grid, workload->slices)};
    fire_all(&grid, workload->slices, &expectation.digest);
    grid_free(&grid);
    return expectation;
}

struct expectation model_late(const struct workload *workload, const struct events *events)
{
    const struct grid grid = grid_make(workload, events);
    struct expectation expectation = {0};
    fire_all(&grid, 1, &expectation.digest);
    for (size_t first = 0; first < events->count; first += BATCH_EVENTS) {
        const struct events batch = events_slice(events, first, BATCH_EVENTS);
        add_events(&grid, &batch, EVENT_LATE);
        for (size_t i = 0, place = 0; i < batch.count; i++) {
            if (batch.kinds[i] == EVENT_LATE) {
                digest_add(&expectation.digest, batch.times[i], events_key(&batch, i), place++,
                           sum_in(&grid, cell_of(&grid, &batch, i)), batch.value_size);
            }
        }
    }
    expectation.state_bytes = last_windows_bytes(&grid, workload->kept_windows + 1);
    grid_free(&grid);
    return expectation;
}
