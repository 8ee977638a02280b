/* Plain, keyed and session storage against an unsorted array. */
#include <stdlib.h>

#include "collections/history.h"
#include "collections/items.h"

enum flavour {
    PLAIN,
    KEYED,
    SESSIONS,
    FLAVOURS
};

enum {
    STEPS = TEST_SANITIZED ? 1000 : 2000,
    CASES = FLAVOURS * HISTORY_SETUPS,
    ROWS_MAX = 200
};

struct model {
    int64_t horizon;
    size_t count;
    sill_stored rows[ROWS_MAX];
};

struct run {
    struct history history; /* First, so that the two convert. */
    struct model model;
    enum flavour flavour;
    int64_t bucket_span;
    sill_storage *storage;
    sill_buffer value;
    sill_stored_page page;
};

static void open_handle(struct history *history)
{
    struct run *run = (struct run *)history;
    const sill_storage_options options = {
        sizeof options, run->flavour == SESSIONS ? SILL_STORAGE_SESSIONS : 0, run->bucket_span};
    OK(sill_storage_open(history->fixture.store, "state", &options, &run->storage, &test_error));
    if (history->current_id < 0) {
        OK(sill_storage_purge(run->storage, run->model.horizon, &test_error));
    }
}

static void close_handle(struct history *history)
{
    sill_storage_close(((struct run *)history)->storage);
}

static int64_t below(struct run *run, int64_t bound)
{
    return (int64_t)history_below(&run->history, (uint64_t)bound);
}

static int window_order(sill_window left, sill_window right)
{
    return left.end != right.end ? (left.end > right.end) - (left.end < right.end)
                                 : (left.start > right.start) - (left.start < right.start);
}

static int by_group_window_and_key(const void *left_row, const void *right_row)
{
    const sill_slot *left = &((const sill_stored *)left_row)->slot;
    const sill_slot *right = &((const sill_stored *)right_row)->slot;
    if (left->group != right->group) {
        return (int)left->group - (int)right->group;
    }
    const int order = window_order(left->window, right->window);
    return order != 0 ? order : bytes_order(left->key, right->key);
}

static sill_window any_window(struct run *run)
{
    const int64_t start = run->model.horizon - 4 + below(run, run->flavour == KEYED ? 10 : 30);
    return (sill_window){start, start + 1 + below(run, run->flavour == KEYED ? 3 : 6)};
}

/* Half of the time, one that is there. */
static sill_slot any_slot(struct run *run)
{
    if (run->model.count > 0 && below(run, 2) == 0) {
        return run->model.rows[below(run, (int64_t)run->model.count)].slot;
    }
    sill_slot slot = {.window = any_window(run)};
    if (run->flavour != PLAIN) {
        slot.key = history_key(&run->history);
        slot.group = sill_group_of_key(slot.key, HISTORY_GROUPS);
    }
    return slot;
}

static sill_stored *find(struct run *run, sill_slot slot)
{
    const sill_stored wanted = {.slot = slot};
    for (size_t i = 0; i < run->model.count; i++) {
        if (by_group_window_and_key(&run->model.rows[i], &wanted) == 0) {
            return &run->model.rows[i];
        }
    }
    return NULL;
}

/* The latest session of the key that overlaps the window, other than `except`. */
static sill_stored *find_overlapping(struct run *run, sill_slot near, const sill_stored *except)
{
    sill_stored *latest = NULL;
    for (sill_stored *row = run->model.rows; row != run->model.rows + run->model.count; row++) {
        const sill_window window = row->slot.window;
        if (row != except && bytes_equal(row->slot.key, near.key) &&
            window.start < near.window.end && window.end > near.window.start &&
            (latest == NULL || window.start > latest->slot.window.start)) {
            latest = row;
        }
    }
    return latest;
}

static sill_status outcome_of_taking(struct run *run, sill_slot slot, const sill_stored *taker)
{
    if (run->flavour == SESSIONS && find_overlapping(run, slot, taker) != NULL) {
        return SILL_INVALID;
    }
    return slot.window.end <= run->model.horizon ? SILL_EXPIRED : SILL_OK;
}

/* Any id will do for a new session, if no other of its key has it. */
static void learn_id(struct run *run, sill_stored *row)
{
    OK(sill_storage_find_sessions(run->storage, &row->slot, &run->page, &test_error));
    REQUIRE(run->page.count == 1, "the new session is not found");
    row->session = run->page.rows[0].session;
    for (const sill_stored *other = run->model.rows; other != row; other++) {
        REQUIRE(other->session != row->session || !bytes_equal(other->slot.key, row->slot.key),
                "two sessions share an id");
    }
}

static void put(struct run *run)
{
    const sill_slot slot = any_slot(run);
    const sill_bytes value = history_value(&run->history);
    sill_stored *row = find(run, slot);
    if (run->model.count == ROWS_MAX) {
        return;
    }
    const sill_status expected = outcome_of_taking(run, slot, row);
    EXPECT(expected, sill_storage_put(run->storage, &slot, value, &test_error));
    if (expected == SILL_OK && row != NULL) {
        row->value = value;
    } else if (expected == SILL_OK) {
        row = &run->model.rows[run->model.count++];
        *row = (sill_stored){.slot = slot, .value = value};
        if (run->flavour == SESSIONS) {
            learn_id(run, row);
        }
    }
}

static void get(struct run *run)
{
    const sill_slot slot = any_slot(run);
    const sill_stored *row = find(run, slot);
    EXPECT(row != NULL ? SILL_OK : SILL_NOT_FOUND,
           sill_storage_get(run->storage, &slot, &run->value, &test_error));
    REQUIRE(bytes_equal(bytes_of(run->value), row != NULL ? row->value : text("")),
            "the value is wrong");
}

static void remove_one(struct run *run)
{
    const sill_slot slot = any_slot(run);
    OK(sill_storage_remove(run->storage, &slot, &test_error));
    sill_stored *row = find(run, slot);
    if (row != NULL) {
        *row = run->model.rows[--run->model.count];
    }
}

static void remove_windows(struct run *run)
{
    struct model *model = &run->model;
    const sill_window window = any_slot(run).window;
    const int64_t horizon = model->horizon + below(run, 5) - 2;
    OK(sill_storage_remove_window(run->storage, window, &test_error));
    OK(sill_storage_purge(run->storage, horizon, &test_error));
    model->horizon = horizon > model->horizon ? horizon : model->horizon;
    for (size_t i = model->count; i-- > 0;) {
        const sill_window had = model->rows[i].slot.window;
        if (had.end <= horizon || window_order(had, window) == 0) {
            model->rows[i] = model->rows[--model->count];
        }
    }
}

static void expect_row(const sill_stored *got, const sill_stored *wanted)
{
    REQUIRE(wanted != NULL, "there are too many rows");
    REQUIRE(by_group_window_and_key(got, wanted) == 0 && bytes_equal(got->value, wanted->value) &&
                got->session == wanted->session,
            "the row for [%" PRId64 ",%" PRId64 ") is wrong", wanted->slot.window.start,
            wanted->slot.window.end);
}

/* Moves `*index` past the group's next row that a read should give. The rows must be sorted. */
static const sill_stored *next_read(const struct model *model, const sill_window *window,
                                    const sill_span *keys, uint32_t group, size_t *index)
{
    while (*index < model->count) {
        const sill_stored *row = &model->rows[(*index)++];
        if (row->slot.group == group && (keys == NULL || span_holds(*keys, row->slot.key)) &&
            (window == NULL || window_order(*window, row->slot.window) == 0)) {
            return row;
        }
    }
    return NULL;
}

static void compare_rows(struct run *run, const sill_window *window, const sill_span *keys)
{
    struct model *model = &run->model;
    qsort(model->rows, model->count, sizeof *model->rows, by_group_window_and_key);
    const uint32_t rows_max = (uint32_t)below(run, 3) * (uint32_t)below(run, 10);
    size_t next[HISTORY_GROUPS] = {0};
    uint32_t group = 0;
    sill_buffer bookmark = {0};
    do {
        OK(sill_storage_read(run->storage, window, keys, rows_max, &bookmark, &run->page,
                             &test_error));
        REQUIRE(rows_max == 0 || run->page.count <= rows_max, "the page is too long");
        for (size_t i = 0; i < run->page.count; i++) {
            const sill_stored *got = &run->page.rows[i];
            REQUIRE(window == NULL || got->slot.group >= group, "the groups are out of order");
            group = got->slot.group;
            expect_row(got, next_read(model, window, keys, group, &next[group]));
        }
    } while (run->page.more != 0);
    for (group = 0; group < HISTORY_GROUPS; group++) {
        REQUIRE(next_read(model, window, keys, group, &next[group]) == NULL, "a row is missing");
    }
    sill_buffer_free(&bookmark);
}

static void read_window(struct run *run)
{
    const sill_window window = any_slot(run).window;
    const sill_span keys = history_span(&run->history);
    compare_rows(run, &window, below(run, 2) == 0 ? &keys : NULL);
}

static const sill_window *window_after(const struct model *model, const sill_window *after)
{
    const sill_window *next = NULL;
    for (size_t i = 0; i < model->count; i++) {
        const sill_window *window = &model->rows[i].slot.window;
        if ((after == NULL || window_order(*window, *after) > 0) &&
            (next == NULL || window_order(*window, *next) < 0)) {
            next = window;
        }
    }
    return next;
}

static const sill_window *expect_next_window(struct run *run, const sill_window *after)
{
    const sill_window *wanted = window_after(&run->model, after);
    sill_window got = {0};
    EXPECT(wanted != NULL ? SILL_OK : SILL_NOT_FOUND,
           sill_storage_next_window(run->storage, after, &got, &test_error));
    REQUIRE(wanted == NULL || window_order(got, *wanted) == 0, "the next window is wrong");
    return wanted;
}

static void look_at_window(struct run *run)
{
    const sill_window window = any_slot(run).window;
    const sill_window *from_here =
        window_after(&run->model, &(sill_window){window.start - 1, window.end});
    EXPECT(from_here != NULL && window_order(*from_here, window) == 0 ? SILL_OK : SILL_NOT_FOUND,
           sill_storage_contains_window(run->storage, window, &test_error));
    expect_next_window(run, &window);
}

static void compare_all(struct run *run)
{
    compare_rows(run, NULL, NULL);
    uint64_t listed = 0;
    for (const sill_window *window = NULL; (window = expect_next_window(run, window)) != NULL;) {
        listed++;
    }
    uint64_t count = 0;
    OK(sill_storage_count_windows(run->storage, &count, &test_error));
    REQUIRE(count == listed, "counted %" PRIu64 " windows, not %" PRIu64, count, listed);
}

static void find_sessions(struct run *run)
{
    sill_slot near = any_slot(run);
    near.window = any_window(run);
    near.window.end += below(run, 2) * below(run, 30);
    do {
        OK(sill_storage_find_sessions(run->storage, &near, &run->page, &test_error));
        for (size_t i = 0; i < run->page.count; i++) {
            expect_row(&run->page.rows[i], find_overlapping(run, near, NULL));
            near.window.end = run->page.rows[i].slot.window.start;
        }
    } while (run->page.more != 0);
    REQUIRE(find_overlapping(run, near, NULL) == NULL, "a session is missing");
}

static void migrate(struct run *run)
{
    const sill_slot from = any_slot(run);
    sill_slot to = from;
    to.window.start -= below(run, 2);
    to.window.end += below(run, 3);
    to.window = below(run, 2) == 0 ? to.window : any_window(run);
    sill_stored *row = find(run, from);
    const sill_status expected = row != NULL ? outcome_of_taking(run, to, row) : SILL_NOT_FOUND;
    EXPECT(expected, sill_storage_migrate(run->storage, &from, to.window, &test_error));
    if (row != NULL && expected == SILL_OK) {
        row->slot = to;
    }
}

START_TEST(matches_a_naive_storage)
{
    static void (*const steps[])(struct run *) = {put,
                                                  put,
                                                  put,
                                                  put,
                                                  put,
                                                  put,
                                                  get,
                                                  get,
                                                  remove_one,
                                                  read_window,
                                                  look_at_window,
                                                  find_sessions,
                                                  find_sessions,
                                                  migrate,
                                                  migrate};
    struct run *run = calloc(1, sizeof *run);
    const uint64_t seed = test_seed(_i / CASES);
    const int setup = _i / FLAVOURS % HISTORY_SETUPS;
    run->flavour = (enum flavour)(_i % FLAVOURS);
    run->bucket_span = (seed + (uint64_t)setup) % 2 == 0 ? 0 : 4;
    run->model.horizon = -40;
    run->history = (struct history){.random = seed * CASES + (uint64_t)(_i % CASES),
                                    .model = &run->model,
                                    .model_size = sizeof run->model,
                                    .open = open_handle,
                                    .close = close_handle};
    history_begin(&run->history, setup);
    const int64_t choices = (int64_t)COUNT_OF(steps) - (run->flavour == SESSIONS ? 0 : 4);
    for (int step = 0; step < STEPS; step++) {
        test_context("SILL_SEED=%" PRIu64 ", flavour %d, bucket span %" PRId64 ", step %d", seed,
                     run->flavour, run->bucket_span, step);
        (below(run, 40) == 0 ? remove_windows : steps[below(run, choices)])(run);
        if (history_disturb(&run->history) || step % 250 == 249) {
            compare_all(run);
        }
    }
    OK(sill_storage_purge(run->storage, INT64_MAX, &test_error));
    ck_assert_uint_eq(count_all_rows(run->history.fixture.store), 0);
    history_end(&run->history);
    sill_buffer_free(&run->value);
    sill_stored_page_free(&run->page);
    free(run);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("storage model");
    tcase_add_loop_test(test_case(suite, "model"), matches_a_naive_storage, 0,
                        CASES * test_rounds(1));
    return suite;
}
