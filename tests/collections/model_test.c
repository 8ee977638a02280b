/* Every kind of collection, in every way that it can end, against a naive one. */
#include <stdlib.h>

#include "collections/history.h"
#include "collections/naive.h"

enum ending {
    BY_PURGE,
    BY_SESSION,
    BY_TIME_TO_LIVE,
    ENDINGS
};

enum {
    STEPS = TEST_SANITIZED ? 600 : 1000,
    KEYS = 3,
    WINDOWS = 4, /* Of each key at a time. Where there are purges, the first is purged. */
    ADDED_MAX = 6,
    TIME_TO_LIVE = 100,
};

struct model {
    int64_t first_window;
    int64_t clock;
    struct naive collections[KEYS][WINDOWS];
};

struct run {
    struct history history; /* First, so that the two convert. */
    struct model model;
    uint32_t kind;
    enum ending ending;
    sill_collection *collection;
    sill_buffer value;
    sill_item_page page;

    size_t key; /* What this step is about. */
    sill_scope scope;
    struct naive *naive;
};

static void open_handle(struct history *history)
{
    struct run *run = (struct run *)history;
    const sill_collection_options options = {
        .kind = run->kind,
        .flags = run->ending == BY_SESSION ? SILL_COLLECTION_SESSIONS : 0,
        .bucket_span = run->ending == BY_PURGE ? 2 : 0,
        .time_to_live = run->ending == BY_TIME_TO_LIVE ? TIME_TO_LIVE : 0};
    run->collection = open_collection(history->fixture.store, "state", options);
    if (history->current_id < 0 && run->ending == BY_TIME_TO_LIVE) {
        OK(sill_collection_advance_clock(run->collection, run->model.clock, NULL, &test_error));
    } else if (history->current_id < 0 && run->ending == BY_PURGE) {
        OK(sill_collection_purge(run->collection, run->model.first_window + 1, &test_error));
    }
}

static void close_handle(struct history *history)
{
    sill_collection_close(((struct run *)history)->collection);
}

static int64_t below(struct run *run, int64_t bound)
{
    return (int64_t)history_below(&run->history, (uint64_t)bound);
}

static int64_t window_count(const struct run *run)
{
    return run->ending == BY_TIME_TO_LIVE ? 1 : WINDOWS;
}

static struct naive *naive_of(struct run *run, size_t key, int64_t window)
{
    return &run->model.collections[key][(uint64_t)window % WINDOWS];
}

static void turn_to(struct run *run, size_t key, int64_t window_index)
{
    run->key = key;
    run->scope = (sill_scope){.key = {"k\0", key},
                              .window = run->model.first_window + window_index,
                              .group = key == 0 ? HISTORY_GROUPS - 1 : 0};
    run->naive = naive_of(run, key, run->scope.window);
}

static bool is_purged(const struct run *run)
{
    return run->ending == BY_PURGE && run->scope.window == run->model.first_window;
}

static int64_t deadline(const struct run *run)
{
    return run->ending == BY_TIME_TO_LIVE ? run->model.clock + TIME_TO_LIVE : INT64_MAX;
}

static int64_t any_position(struct run *run)
{
    if (below(run, 10) == 0) {
        return below(run, 2) == 0 ? INT64_MIN : INT64_MAX;
    }
    return run->kind == SILL_COLLECTION_LIST ? below(run, (int64_t)run->naive->count + 2) - 1
                                             : below(run, 9) - 4;
}

static sill_item any_item(struct run *run)
{
    struct history *history = &run->history;
    sill_item item = {.position = kind_has_positions(run->kind) ? any_position(run) : 0};
    item.key = kind_has_keys(run->kind) ? history_key(history) : item.key;
    item.subkey = run->kind == SILL_COLLECTION_TWO_KEY_MAP ? history_key(history) : item.subkey;
    item.value = run->kind != SILL_COLLECTION_SET ? history_value(history) : item.value;
    return item;
}

/* Half of the time, one that is there. */
static sill_item likely_item(struct run *run)
{
    if (run->naive->count == 0 || run->kind == SILL_COLLECTION_LIST || below(run, 2) == 0) {
        return any_item(run);
    }
    return run->naive->items[below(run, (int64_t)run->naive->count)];
}

static sill_selection any_selection(struct run *run)
{
    sill_selection selection = SILL_SELECTION_ALL;
    if (below(run, 4) == 0) {
        return selection;
    }
    if (kind_has_keys(run->kind)) {
        selection.key = history_span(&run->history);
    } else if (kind_has_positions(run->kind)) {
        selection.position_first = any_position(run);
        selection.position_last = any_position(run);
    }
    return selection;
}

static void add(struct run *run)
{
    sill_item items[ADDED_MAX];
    const size_t count = 1 + (size_t)below(run, ADDED_MAX);
    if (run->naive->count + count > NAIVE_ITEMS_MAX / 2) {
        return;
    }
    sill_status expected = is_purged(run) ? SILL_EXPIRED : SILL_OK;
    for (size_t i = 0; i < count; i++) {
        items[i] = any_item(run);
        if (!is_purged(run) && naive_add(run->naive, &items[i], deadline(run)) == SILL_EXISTS) {
            expected = SILL_EXISTS;
        }
    }
    EXPECT(expected, sill_collection_add(run->collection, &run->scope, items, count, &test_error));
}

static void put(struct run *run)
{
    sill_item item = likely_item(run);
    item.value = run->kind == SILL_COLLECTION_SET_MULTIMAP ? item.value : any_item(run).value;
    sill_status expected = SILL_INVALID;
    if (run->naive->count == NAIVE_ITEMS_MAX) {
        return;
    }
    if (run->kind != SILL_COLLECTION_COMBINING && run->kind != SILL_COLLECTION_LIST_MULTIMAP &&
        run->kind != SILL_COLLECTION_ORDERED_LIST) {
        expected = is_purged(run) && run->kind != SILL_COLLECTION_LIST
                       ? SILL_EXPIRED
                       : naive_put(run->naive, &item, deadline(run));
    }
    EXPECT(expected, sill_collection_put(run->collection, &run->scope, &item, &test_error));
}

static void get(struct run *run)
{
    const struct naive *naive = run->naive;
    const sill_item item = likely_item(run);
    const size_t first = naive_find(naive, &item);
    const sill_status expected = first < naive->count ? SILL_OK : SILL_NOT_FOUND;
    EXPECT(expected, sill_collection_get(run->collection, &run->scope, &item, NULL, &test_error));
    EXPECT(expected,
           sill_collection_get(run->collection, &run->scope, &item, &run->value, &test_error));
    const size_t end = kind_is_single(run->kind) || expected != SILL_OK ? naive->count : first + 1;
    size_t offset = 0;
    for (size_t i = first; i < end; offset += naive->items[i++].value.size) {
        const sill_bytes part = naive->items[i].value;
        REQUIRE(offset + part.size <= run->value.size &&
                    bytes_equal(part, (sill_bytes){(char *)run->value.data + offset, part.size}),
                "the value is wrong from byte %zu", offset);
    }
    REQUIRE(offset == run->value.size, "the value is too long");
}

static void remove_one(struct run *run)
{
    const sill_item item = likely_item(run);
    const size_t at = naive_find(run->naive, &item);
    sill_status expected = at < run->naive->count ? SILL_OK : SILL_NOT_FOUND;
    expected = run->kind == SILL_COLLECTION_LIST ? SILL_INVALID : expected;
    EXPECT(expected, sill_collection_remove(run->collection, &run->scope, &item, &test_error));
    if (expected == SILL_OK) {
        naive_remove(run->naive, at);
        run->naive->count = kind_is_single(run->kind) ? 0 : run->naive->count;
    }
}

static size_t next_selected(const struct run *run, const sill_selection *selection, size_t index)
{
    while (index < run->naive->count && !naive_selects(run->naive, selection, index)) {
        index++;
    }
    return index;
}

static void compare_items(struct run *run, const sill_selection *selection)
{
    const uint32_t items_max = (uint32_t)below(run, 3) * (uint32_t)below(run, 10);
    sill_buffer bookmark = {0};
    size_t next = next_selected(run, selection, 0);
    do {
        OK(sill_collection_read(run->collection, &run->scope, selection, items_max, &bookmark,
                                &run->page, &test_error));
        REQUIRE(items_max == 0 || run->page.count <= items_max, "the page is too long");
        for (size_t i = 0; i < run->page.count;
             i++, next = next_selected(run, selection, next + 1)) {
            REQUIRE(next < run->naive->count, "there are too many items");
            const sill_item *got = &run->page.items[i];
            const sill_item *wanted = &run->naive->items[next];
            const bool is_list = run->kind == SILL_COLLECTION_LIST;
            REQUIRE(bytes_equal(got->key, wanted->key) &&
                        bytes_equal(got->subkey, wanted->subkey) &&
                        bytes_equal(got->value, wanted->value) &&
                        got->position == (is_list ? (int64_t)next : wanted->position),
                    "item %zu is wrong", next);
        }
    } while (run->page.more != 0);
    REQUIRE(next == run->naive->count, "item %zu is missing", next);
    sill_buffer_free(&bookmark);
}

static void compare(struct run *run, const sill_selection *selection)
{
    uint64_t expected = 0;
    for (size_t i = 0; i < run->naive->count; i++) {
        expected += naive_selects(run->naive, selection, i);
    }
    uint64_t size = 0;
    OK(sill_collection_count(run->collection, &run->scope, selection, &size, &test_error));
    REQUIRE(size == (kind_is_single(run->kind) ? expected > 0 : expected),
            "the size is %" PRIu64 ", not %" PRIu64, size, expected);
    EXPECT(expected > 0 ? SILL_OK : SILL_NOT_FOUND,
           sill_collection_contains(run->collection, &run->scope, selection, &test_error));
    if (kind_is_single(run->kind)) {
        get(run);
    } else {
        compare_items(run, selection);
    }
}

static void compare_some(struct run *run)
{
    const sill_selection selection = any_selection(run);
    compare(run, &selection);
}

static void clear(struct run *run, const sill_selection *selection)
{
    OK(sill_collection_clear(run->collection, &run->scope, selection, &test_error));
    for (size_t i = run->naive->count; i-- > 0;) {
        if (naive_selects(run->naive, selection, i)) {
            naive_remove(run->naive, i);
        }
    }
}

static void clear_some(struct run *run)
{
    const sill_selection all = SILL_SELECTION_ALL;
    const sill_selection some = run->kind == SILL_COLLECTION_LIST ? all : any_selection(run);
    clear(run, &some);
}

static void merge(struct run *run)
{
    const int64_t source = run->model.first_window + below(run, window_count(run));
    struct naive *from = naive_of(run, run->key, source);
    if (from->count + run->naive->count > NAIVE_ITEMS_MAX) {
        return;
    }
    sill_status expected = is_purged(run) ? SILL_EXPIRED : SILL_OK;
    expected = run->ending == BY_TIME_TO_LIVE ? SILL_INVALID : expected;
    EXPECT(expected, sill_collection_merge(run->collection, &run->scope, source, &test_error));
    if (expected == SILL_OK && from != run->naive) {
        naive_merge(run->naive, from);
    }
}

static void pass_time(struct run *run)
{
    struct model *model = &run->model;
    if (run->ending == BY_TIME_TO_LIVE) {
        const int64_t now = model->clock + below(run, 14) - 3;
        OK(sill_collection_advance_clock(run->collection, now, NULL, &test_error));
        model->clock = now > model->clock ? now : model->clock;
        for (size_t key = 0; key < KEYS; key++) {
            naive_expire(naive_of(run, key, 0), model->clock);
        }
    } else if (run->ending == BY_PURGE && below(run, 20) == 0) {
        OK(sill_collection_purge(run->collection, ++model->first_window + 1, &test_error));
        for (size_t key = 0; key < KEYS; key++) {
            naive_of(run, key, model->first_window)->count = 0;
        }
    }
}

static void for_each_scope(struct run *run, void (*act)(struct run *, const sill_selection *))
{
    const sill_selection all = SILL_SELECTION_ALL;
    for (size_t key = 0; key < KEYS; key++) {
        for (int64_t window = 0; window < window_count(run); window++) {
            turn_to(run, key, window);
            act(run, &all);
        }
    }
}

static void expect_nothing_left(struct run *run)
{
    for_each_scope(run, clear);
    for (bool more = run->ending == BY_TIME_TO_LIVE; more;) {
        OK(sill_collection_advance_clock(run->collection, INT64_MAX, &more, &test_error));
    }
    ck_assert_uint_eq(count_all_rows(run->history.fixture.store), 0);
}

START_TEST(matches_a_naive_collection)
{
    static void (*const steps[])(struct run *) = {
        add, add, add, add, put,          put,          get,          get,   get,       remove_one,
        add, put, get, get, compare_some, compare_some, compare_some, merge, pass_time, pass_time};
    struct run *run = calloc(1, sizeof *run);
    const uint64_t seed = test_seed(_i / (KIND_COUNT * ENDINGS));
    run->kind = (uint32_t)(_i % KIND_COUNT);
    run->ending = (enum ending)(_i / KIND_COUNT % ENDINGS);
    run->model.first_window = run->ending == BY_TIME_TO_LIVE ? 0 : -3;
    run->model.clock = -2 * TIME_TO_LIVE;
    for (size_t i = 0; i < KEYS * WINDOWS; i++) {
        run->model.collections[i / WINDOWS][i % WINDOWS].kind = run->kind;
    }
    run->history = (struct history){.random = seed * 100 + run->kind * ENDINGS + run->ending,
                                    .model = &run->model,
                                    .model_size = sizeof run->model,
                                    .open = open_handle,
                                    .close = close_handle};
    history_begin(&run->history, (int)((seed + run->kind + run->ending) % HISTORY_SETUPS));
    for (int step = 0; step < STEPS; step++) {
        test_context("SILL_SEED=%" PRIu64 ", kind %u, ending %d, step %d", seed, run->kind,
                     run->ending, step);
        turn_to(run, (size_t)below(run, KEYS), below(run, window_count(run)));
        (below(run, 40) == 0 ? clear_some : steps[below(run, COUNT_OF(steps))])(run);
        if (history_disturb(&run->history) || step == STEPS - 1) {
            for_each_scope(run, compare);
        }
    }
    expect_nothing_left(run);
    history_end(&run->history);
    sill_buffer_free(&run->value);
    sill_item_page_free(&run->page);
    free(run);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("collections model");
    tcase_add_loop_test(test_case(suite, "model"), matches_a_naive_collection, 0,
                        KIND_COUNT * ENDINGS * test_rounds(1));
    return suite;
}
