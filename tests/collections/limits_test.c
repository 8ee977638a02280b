/* The limits of the window layer's headers. What is past one is refused by the limit's name, and
 * without being read: its bytes here are pages that no one may read. */
#include <sys/mman.h>

#include "collections/items.h"

#define EXPECT_LIMIT(limit, call) (EXPECT(SILL_LIMIT, call), expect_message(#limit))

static sill_bytes past(size_t limit)
{
    void *data = mmap(NULL, limit + 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(data != MAP_FAILED, "cannot map %zu bytes", limit);
    return (sill_bytes){data, limit + 1};
}

static const char *long_name(void)
{
    static char name[SILL_NAME_SIZE_MAX + 2];
    return memset(name, 'n', SILL_NAME_SIZE_MAX + 1);
}

static sill_status try_add(sill_store *store, const char *name, sill_collection_options options,
                           sill_scope scope, sill_item item)
{
    sill_collection *collection = open_collection(store, name, options);
    if (options.time_to_live > 0) {
        OK(sill_collection_advance_clock(collection, 0, NULL, &test_error));
    }
    const sill_status status = sill_collection_add(collection, &scope, &item, 1, &test_error);
    sill_collection_close(collection);
    return status;
}

START_TEST(limits_of_collections)
{
    struct fixture fixture = fixture_open(0, 0);
    sill_store *store = fixture.store;
    const sill_collection_options map = {.kind = SILL_COLLECTION_TWO_KEY_MAP};
    const sill_collection_options sets = {.kind = SILL_COLLECTION_SET_MULTIMAP};
    const sill_collection_options fleeting = {.time_to_live = 1};
    const sill_scope plain = {0};
    const sill_scope long_key = {.key = past(SILL_KEY_SIZE_MAX)};
    const sill_bytes key = past(SILL_ITEM_KEY_SIZE_MAX);
    EXPECT_LIMIT(SILL_KEY_SIZE_MAX, try_add(store, "map", map, long_key, (sill_item){0}));
    EXPECT_LIMIT(SILL_ITEM_KEY_SIZE_MAX,
                 try_add(store, "map", map, plain, (sill_item){.key = key}));
    EXPECT_LIMIT(SILL_ITEM_KEY_SIZE_MAX,
                 try_add(store, "map", map, plain, (sill_item){.subkey = key}));
    EXPECT_LIMIT(SILL_ITEM_KEY_SIZE_MAX,
                 try_add(store, "sets", sets, plain, (sill_item){.value = key}));
    sill_item large = {.value = past(SILL_VALUE_SIZE_MAX)};
    EXPECT_LIMIT(SILL_VALUE_SIZE_MAX, try_add(store, "map", map, plain, large));
    large.value.size -= 8;
    EXPECT_LIMIT(SILL_VALUE_SIZE_MAX, try_add(store, "fleeting", fleeting, plain, large));

    sill_collection *collection;
    EXPECT_LIMIT(SILL_NAME_SIZE_MAX, try_open_collection(store, long_name(), map, &collection));
    collection = open_collection(store, "map", map);
    sill_selection selection = SILL_SELECTION_ALL;
    selection.key.from = key;
    EXPECT_LIMIT(SILL_ITEM_KEY_SIZE_MAX,
                 sill_collection_contains(collection, NULL, &selection, &test_error));
    sill_collection_close(collection);
    ck_assert_uint_eq(count_all_rows(store), 0);
    fixture_close(&fixture);
}
END_TEST

START_TEST(limits_of_storage)
{
    struct fixture fixture = fixture_open(0, 0);
    sill_storage *storage;
    EXPECT_LIMIT(SILL_NAME_SIZE_MAX,
                 sill_storage_open(fixture.store, long_name(), NULL, &storage, &test_error));
    OK(sill_storage_open(fixture.store, "storage", NULL, &storage, &test_error));
    sill_slot slot = {.window = {0, 1}};
    EXPECT_LIMIT(SILL_VALUE_SIZE_MAX,
                 sill_storage_put(storage, &slot, past(SILL_VALUE_SIZE_MAX), &test_error));
    slot.key = past(SILL_ITEM_KEY_SIZE_MAX);
    EXPECT_LIMIT(SILL_ITEM_KEY_SIZE_MAX, sill_storage_put(storage, &slot, text(""), &test_error));
    sill_storage_close(storage);
    fixture_close(&fixture);
}
END_TEST

START_TEST(limits_of_timers)
{
    struct fixture fixture = fixture_open(0, 0);
    sill_timers *timers;
    EXPECT_LIMIT(SILL_NAME_SIZE_MAX,
                 sill_timers_open(fixture.store, long_name(), NULL, &timers, &test_error));
    OK(sill_timers_open(fixture.store, "timers", NULL, &timers, &test_error));
    const sill_timer long_key = {.key = past(SILL_KEY_SIZE_MAX)};
    const sill_timer long_id = {.id = past(SILL_TIMER_ID_SIZE_MAX)};
    EXPECT_LIMIT(SILL_KEY_SIZE_MAX, sill_timers_set(timers, &long_key, &test_error));
    EXPECT_LIMIT(SILL_TIMER_ID_SIZE_MAX, sill_timers_set(timers, &long_id, &test_error));
    sill_timers_close(timers);
    fixture_close(&fixture);
}
END_TEST

static sill_status try_event(sill_store *store, const char *name, const sill_aggregate *aggregate,
                             sill_event event)
{
    sill_windows_options options = SILL_WINDOWS_OPTIONS_INIT;
    options.aggregate = aggregate;
    sill_windows *windows;
    sill_status status = sill_windows_open(store, name, &options, &windows, &test_error);
    size_t taken;
    if (status == SILL_OK) {
        status = sill_windows_add(windows, &event, 1, &taken, &test_error);
    }
    sill_windows_close(windows);
    return status;
}

static size_t ask_for_the_input(void *context, void *accumulator, size_t size, size_t capacity,
                                sill_bytes input, int64_t time)
{
    (void)context, (void)accumulator, (void)capacity, (void)time;
    return size + input.size;
}

START_TEST(limits_of_windows)
{
    struct fixture fixture = fixture_open(0, 0);
    sill_aggregate aggregate = concatenation;
    aggregate.add = ask_for_the_input;
    const sill_event plain = {0};
    const sill_event long_key = {.key = past(SILL_KEY_SIZE_MAX)};
    const sill_event large = {.input = past(SILL_VALUE_SIZE_MAX)};
    EXPECT_LIMIT(SILL_KEY_SIZE_MAX, try_event(fixture.store, "job", &aggregate, long_key));
    EXPECT_LIMIT(SILL_VALUE_SIZE_MAX, try_event(fixture.store, "job", &aggregate, large));
    EXPECT_LIMIT(SILL_NAME_SIZE_MAX, try_event(fixture.store, long_name(), &aggregate, plain));
    aggregate.name = long_name();
    EXPECT_LIMIT(SILL_NAME_SIZE_MAX, try_event(fixture.store, "other", &aggregate, plain));
    fixture_close(&fixture);
}
END_TEST

START_TEST(limits_of_measures)
{
    static const sill_measure counts[SILL_MEASURES_MAX + 1];
    const sill_measure top = {.kind = SILL_MEASURE_TOP, .limit = SILL_TOP_MAX + 1};
    sill_aggregate *aggregate;
    EXPECT_LIMIT(SILL_MEASURES_MAX,
                 sill_measures_open(counts, COUNT_OF(counts), &aggregate, &test_error));
    EXPECT_LIMIT(SILL_TOP_MAX, sill_measures_open(&top, 1, &aggregate, &test_error));

    struct fixture fixture = fixture_open(0, 0);
    const sill_measure reading[] = {{.kind = SILL_MEASURE_SUM, .flags = SILL_MEASURE_DECIMALS},
                                    {.kind = SILL_MEASURE_FIRST}};
    OK(sill_measures_open(&reading[_i], 1, &aggregate, &test_error));
    sill_value value = {.type = SILL_VALUE_DECIMAL, .size = SILL_DECIMAL_SCALE_MAX};
    const sill_event event = {.input = {&value, sizeof value}};
    OK(try_event(fixture.store, "job", aggregate, event));
    value.size++;
    EXPECT_LIMIT(SILL_DECIMAL_SCALE_MAX, try_event(fixture.store, "job", aggregate, event));
    fixture_close(&fixture);
    sill_measures_close(aggregate);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("window layer limits");
    TCase *tests = test_case(suite, "limits");
    tcase_add_test(tests, limits_of_collections);
    tcase_add_test(tests, limits_of_storage);
    tcase_add_test(tests, limits_of_timers);
    tcase_add_test(tests, limits_of_windows);
    tcase_add_loop_test(tests, limits_of_measures, 0, 2);
    return suite;
}
