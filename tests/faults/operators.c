#include "faults/operators.h"

#include "faults/model.h"

enum {
    EVENTS = 8,
    ROUND_SPAN = 10,
    JOB_KEYS = 3
};

static void fold_number(struct job *job, int64_t number)
{
    uint64_t state = job->digest ^ (uint64_t)number;
    job->digest = test_random(&state);
}

static void fold_bytes(struct job *job, sill_bytes bytes)
{
    fold_number(job, (int64_t)bytes.size);
    for (size_t i = 0; i < bytes.size; i++) {
        fold_number(job, ((const uint8_t *)bytes.data)[i]);
    }
}

/* Answers such as SILL_NOT_FOUND are output too. */
static sill_status fold_status(struct job *job, sill_status status)
{
    fold_number(job, status);
    return status;
}
#define NOTE(call) PASS_ON(fold_status(job, EXPOSED(call)))

static sill_bytes key_of(int64_t number)
{
    return cell_address(0, (size_t)number % JOB_KEYS).key;
}

/* Out of order, and some behind the last round's watermark. */
static int64_t time_of(int64_t round, int64_t event)
{
    return round * ROUND_SPAN + (event * 5 + round) % (ROUND_SPAN + 4) - 4;
}

static sill_status open_aggregate(struct job *job, bool every_kind)
{
    static const sill_measure measures[] = {
        {.kind = SILL_MEASURE_COUNT},    {.kind = SILL_MEASURE_SUM},  {.kind = SILL_MEASURE_STDDEV},
        {.kind = SILL_MEASURE_DISTINCT}, {.kind = SILL_MEASURE_LAST}, {.kind = SILL_MEASURE_TOP},
        {.kind = SILL_MEASURE_LIST}};
    return EXPOSED(sill_measures_open(measures, every_kind ? COUNT_OF(measures) : 2,
                                      &job->aggregate, &test_error));
}

sill_status windows_open(struct job *job, const struct job_kind *kind)
{
    PASS_ON(open_aggregate(job, kind->windows.mode != SILL_MODE_DISCARDING));
    sill_windows_options options = kind->windows;
    options.struct_size = sizeof options;
    options.aggregate = job->aggregate;
    return EXPOSED(sill_windows_open(job->store, "job", &options, &job->windows, &test_error));
}

static sill_status fire_panes(struct job *job)
{
    do {
        const sill_status status =
            EXPOSED(sill_windows_fire(job->windows, 3, &job->panes, &test_error));
        REQUIRE(status == SILL_OK || job->panes.count == 0, "a failure left panes in the page");
        PASS_ON(status);
        for (size_t i = 0; i < job->panes.count; i++) {
            const sill_pane *pane = &job->panes.panes[i];
            fold_bytes(job, pane->key);
            fold_bytes(job, pane->result);
            fold_number(job, pane->start);
            fold_number(job, pane->end);
            fold_number(job, (int64_t)pane->index << 32 | pane->timing << 16 | pane->flags);
        }
    } while (job->panes.more);
    return SILL_OK;
}

sill_status windows_round(struct job *job, const struct job_kind *kind, int64_t round)
{
    sill_value values[EVENTS];
    sill_window given[EVENTS];
    sill_event events[EVENTS];
    for (int64_t i = 0; i < EVENTS; i++) {
        const int64_t time = time_of(round, i);
        values[i] = (sill_value){.type = SILL_VALUE_INTEGER, .integer = round + i};
        given[i] = (sill_window){time - (time + 8) % 8, time - (time + 8) % 8 + 8};
        events[i] = (sill_event){.key = key_of(i), .input = {&values[i], sizeof *values}};
        events[i].time = time;
        if (kind->windows.kind == SILL_WINDOW_GIVEN) {
            events[i].windows = &given[i];
            events[i].window_count = 1;
        }
    }
    for (size_t done = 0, taken = 0; done < EVENTS; done += taken) {
        ATTEMPT(sill_windows_add(job->windows, events + done, EVENTS - done, &taken, &test_error));
        PASS_ON(fire_panes(job));
    }
    ATTEMPT(sill_windows_advance_clock(job->windows, (round + 1) * ROUND_SPAN, &test_error));
    PASS_ON(fire_panes(job));
    const int64_t watermark = round + 1 < JOB_ROUNDS ? (round + 1) * ROUND_SPAN : SILL_TIME_END;
    ATTEMPT(sill_windows_advance(job->windows, watermark, &test_error));
    return fire_panes(job);
}

sill_status timers_open(struct job *job, const struct job_kind *kind)
{
    (void)kind;
    return EXPOSED(sill_timers_open(job->store, "job", NULL, &job->timers, &test_error));
}

static sill_status fire_timers(struct job *job, sill_clock clock, int64_t now)
{
    do {
        const sill_status status =
            EXPOSED(sill_timers_fire(job->timers, clock, now, 2, &job->fired, &test_error));
        REQUIRE(status == SILL_OK || job->fired.count == 0, "a failure left timers in the page");
        PASS_ON(status);
        for (size_t i = 0; i < job->fired.count; i++) {
            fold_bytes(job, job->fired.timers[i].key);
            fold_bytes(job, job->fired.timers[i].id);
            fold_number(job, job->fired.timers[i].time);
        }
    } while (job->fired.count > 0);
    int64_t next = 0;
    NOTE(sill_timers_next(job->timers, clock, &next, &test_error));
    fold_number(job, next);
    return SILL_OK;
}

sill_status timers_round(struct job *job, const struct job_kind *kind, int64_t round)
{
    (void)kind;
    sill_timer_op ops[2 * EVENTS];
    for (int64_t i = 0; i < 2 * EVENTS; i++) {
        ops[i] = (sill_timer_op){.timer = {.key = key_of(i),
                                           .id = key_of(i / JOB_KEYS),
                                           .end = i % 2 * 2 * ROUND_SPAN,
                                           .time = time_of(round, i) + ROUND_SPAN / 2,
                                           .clock = i % 3 == 0},
                                 .kind = (uint16_t)(i < EVENTS ? SILL_TIMER_SET : (i + round) % 4)};
    }
    ATTEMPT(sill_timers_apply(job->timers, ops, COUNT_OF(ops), &test_error));
    for (size_t i = 0; i < COUNT_OF(ops); i++) {
        fold_number(job, ops[i].status);
    }
    PASS_ON(fire_timers(job, SILL_CLOCK_EVENT, (round + 1) * ROUND_SPAN));
    return fire_timers(job, SILL_CLOCK_PROCESSING, round * ROUND_SPAN);
}

sill_status collection_open(struct job *job, const struct job_kind *kind)
{
    sill_collection_options options = kind->collection;
    options.struct_size = sizeof options;
    if (options.kind == SILL_COLLECTION_COMBINING) {
        PASS_ON(open_aggregate(job, true));
        options.aggregate = job->aggregate;
    }
    if (options.kind == SILL_COLLECTION_LIST) {
        ATTEMPT(sill_collection_open(job->store, "share", &options, &job->second_collection,
                                     &test_error));
    }
    return EXPOSED(
        sill_collection_open(job->store, "job", &options, &job->collection, &test_error));
}

static bool is_single(uint32_t kind)
{
    return kind == SILL_COLLECTION_VALUE || kind == SILL_COLLECTION_COMBINING;
}

static sill_item item_of(uint32_t kind, int64_t number)
{
    static const sill_value one = {.type = SILL_VALUE_INTEGER, .integer = 1};
    const bool has_position = kind == SILL_COLLECTION_ORDERED_LIST;
    sill_item item = {.position = has_position ? number % 5 : 0};
    if (!is_single(kind) && kind != SILL_COLLECTION_LIST && !has_position) {
        item.key = key_of(number);
    }
    if (kind == SILL_COLLECTION_TWO_KEY_MAP) {
        item.subkey = key_of(number / JOB_KEYS);
    }
    if (kind == SILL_COLLECTION_COMBINING) {
        item.value = (sill_bytes){&one, sizeof one};
    } else if (kind != SILL_COLLECTION_SET) {
        item.value = item_bytes((uint16_t)(number + 1));
    }
    return item;
}

static sill_status read_items(struct job *job, sill_collection *collection, const sill_scope *scope)
{
    job->bookmark.size = 0;
    do {
        NOTE(sill_collection_read(collection, scope, NULL, 3, &job->bookmark, &job->items,
                                  &test_error));
        for (size_t i = 0; i < job->items.count; i++) {
            fold_bytes(job, job->items.items[i].key);
            fold_bytes(job, job->items.items[i].value);
            fold_number(job, job->items.items[i].position);
        }
    } while (job->items.more);
    uint64_t size = 0;
    NOTE(sill_collection_count(collection, scope, NULL, &size, &test_error));
    fold_number(job, (int64_t)size);
    return SILL_OK;
}

sill_status collection_round(struct job *job, const struct job_kind *kind, int64_t round)
{
    const sill_collection_options *options = &kind->collection;
    sill_collection *collection = job->collection;
    const bool has_windows = options->time_to_live == 0;
    const sill_scope scope = {.key = key_of(0), .window = has_windows ? round + 1 : 0};
    sill_item items[EVENTS / 2];
    for (int64_t i = 0; i < EVENTS / 2; i++) {
        items[i] = item_of(options->kind, round * 2 + i);
    }
    if (!has_windows) {
        ATTEMPT(sill_collection_advance_clock(collection, round * ROUND_SPAN, NULL, &test_error));
    }
    NOTE(sill_collection_add(collection, &scope, items, COUNT_OF(items), &test_error));
    if (has_windows) {
        NOTE(sill_collection_merge(collection, &scope, round, &test_error));
    }
    if (options->bucket_span > 0) {
        ATTEMPT(sill_collection_purge(collection, round, &test_error));
    }
    NOTE(sill_collection_get(collection, &scope, &items[1], &job->value, &test_error));
    fold_bytes(job, bytes_of(job->value));
    if (is_single(options->kind)) {
        return SILL_OK;
    }
    if (options->kind != SILL_COLLECTION_LIST) {
        NOTE(sill_collection_remove(collection, &scope, &items[0], &test_error));
    } else {
        NOTE(sill_collection_put(collection, &scope, &items[0], &test_error));
        NOTE(sill_collection_add(collection, NULL, items, COUNT_OF(items), &test_error));
        ATTEMPT(sill_collection_redistribute(job->second_collection, &collection, 1,
                                             SILL_SHARING_SPLIT, 1, 2, &test_error));
        PASS_ON(read_items(job, job->second_collection, NULL));
    }
    PASS_ON(read_items(job, collection, &scope));
    if (round == JOB_ROUNDS - 1) {
        ATTEMPT(sill_collection_clear(collection, &scope, NULL, &test_error));
        NOTE(sill_collection_contains(collection, &scope, NULL, &test_error));
    }
    return SILL_OK;
}

sill_status storage_open(struct job *job, const struct job_kind *kind)
{
    const sill_storage_options options = {sizeof options, kind->storage_flags, ROUND_SPAN};
    return EXPOSED(sill_storage_open(job->store, "job", &options, &job->storage, &test_error));
}

static void fold_stored(struct job *job)
{
    for (size_t i = 0; i < job->stored.count; i++) {
        fold_bytes(job, job->stored.rows[i].slot.key);
        fold_bytes(job, job->stored.rows[i].value);
        fold_number(job, job->stored.rows[i].slot.window.end);
    }
}

sill_status storage_round(struct job *job, const struct job_kind *kind, int64_t round)
{
    sill_storage *storage = job->storage;
    const int64_t start = round * ROUND_SPAN;
    sill_slot slot = {.window = {start, start + 4}};
    for (int64_t i = 0; i < JOB_KEYS; i++) {
        slot.key = key_of(i);
        NOTE(sill_storage_put(storage, &slot, item_bytes((uint16_t)(start + i)), &test_error));
    }
    NOTE(sill_storage_get(storage, &slot, &job->value, &test_error));
    fold_bytes(job, bytes_of(job->value));
    if (kind->storage_flags != 0) {
        NOTE(sill_storage_migrate(storage, &slot, (sill_window){start, start + 6}, &test_error));
        slot.window.start = 0;
        NOTE(sill_storage_find_sessions(storage, &slot, &job->stored, &test_error));
        fold_stored(job);
    }
    job->bookmark.size = 0;
    do {
        NOTE(sill_storage_read(storage, NULL, NULL, 4, &job->bookmark, &job->stored, &test_error));
        fold_stored(job);
    } while (job->stored.more);
    slot.window = (sill_window){start - ROUND_SPAN, start - ROUND_SPAN + 4};
    NOTE(sill_storage_remove(storage, &slot, &test_error));
    NOTE(sill_storage_remove_window(storage, slot.window, &test_error));
    NOTE(sill_storage_purge(storage, start - ROUND_SPAN, &test_error));
    uint64_t windows = 0;
    NOTE(sill_storage_count_windows(storage, &windows, &test_error));
    fold_number(job, (int64_t)windows);
    return SILL_OK;
}

void job_close(struct job *job)
{
    sill_windows_close(job->windows);
    sill_timers_close(job->timers);
    sill_collection_close(job->collection);
    sill_collection_close(job->second_collection);
    sill_storage_close(job->storage);
    sill_measures_close(job->aggregate);
    sill_pane_page_free(&job->panes);
    sill_timer_page_free(&job->fired);
    sill_item_page_free(&job->items);
    sill_stored_page_free(&job->stored);
    sill_buffer_free(&job->bookmark);
    sill_buffer_free(&job->value);
    *job = (struct job){.store = job->store};
}
