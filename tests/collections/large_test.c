/* Collections that are larger than memory. These count items and bytes, not time. */
#include "collections/items.h"
#include "store/system.h"

enum {
    ITEMS = TEST_SANITIZED ? 20000 : 30000 /* Of 100 bytes, under a budget of 1 MiB. */
};

static const sill_scope one_key = {.key = {"key", 3}, .window = 1};
static const sill_scope other_window = {.key = {"key", 3}, .window = 2};

static void expect_within_budget(const struct fixture *fixture, uint64_t budget_bytes)
{
    ck_assert_uint_gt(store_stats(fixture->store).spilled_bytes, budget_bytes);
    ck_assert_uint_lt(pool_stats(fixture->pool).memory_bytes_peak, budget_bytes + MIB);
}

static uint64_t written_bytes(sill_store *store)
{
    OK(sill_store_spill(store, &test_error));
    return store_stats(store).spilled_bytes;
}

static void expect_items_by_name(sill_collection *collection, uint32_t kind)
{
    sill_buffer value = {0};
    for (uint64_t number = 0; number <= ITEMS; number += ITEMS / 50) {
        struct numbered wanted;
        make_numbered(kind, number, &wanted);
        wanted.item.position =
            kind == SILL_COLLECTION_LIST ? (int64_t)number : wanted.item.position;
        EXPECT(number < ITEMS ? SILL_OK : SILL_NOT_FOUND,
               sill_collection_get(collection, &one_key, &wanted.item, &value, &test_error));
        REQUIRE(number == ITEMS || bytes_equal(bytes_of(value), wanted.item.value),
                "item %" PRIu64 " is wrong", number);
    }
    sill_buffer_free(&value);
}

/* Removes the first item by name, and the second half by a selection. */
static void cut_both_ends(sill_collection *collection, uint32_t kind)
{
    struct numbered numbered;
    make_numbered(kind, 0, &numbered);
    OK(sill_collection_remove(collection, &one_key, &numbered.item, &test_error));
    make_numbered(kind, ITEMS / 2, &numbered);
    sill_selection second_half = SILL_SELECTION_ALL;
    second_half.key.from = numbered.item.key;
    second_half.position_first = kind_has_positions(kind) ? numbered.item.position : INT64_MIN;
    uint64_t size = 0;
    OK(sill_collection_count(collection, &one_key, &second_half, &size, &test_error));
    ck_assert_uint_eq(size, ITEMS / 2);
    OK(sill_collection_clear(collection, &one_key, &second_half, &test_error));
    EXPECT(SILL_NOT_FOUND,
           sill_collection_contains(collection, &one_key, &second_half, &test_error));
    expect_numbered(collection, kind, &one_key, 1, ITEMS / 2 - 1);
}

START_TEST(one_collection_outgrows_memory_and_gives_its_disk_back)
{
    const uint32_t kind = (uint32_t)_i;
    const sill_collection_options options = {.kind = kind, .flags = SILL_COLLECTION_SESSIONS};
    struct fixture fixture = fixture_open(MIB, pool_flags_of_round(_i));
    sill_collection *collection = open_collection(fixture.store, "state", options);
    add_numbered(collection, kind, &one_key, 0, ITEMS * 2 / 5);
    add_numbered(collection, kind, &other_window, ITEMS * 2 / 5, ITEMS * 3 / 5);
    OK(sill_collection_merge(collection, &one_key, other_window.window, &test_error));
    expect_within_budget(&fixture, MIB);
    checkpoint(fixture.store, 1);
    sill_collection_close(collection);

    fixture_reopen(&fixture);
    collection = open_collection(fixture.store, "state", options);
    expect_numbered(collection, kind, &one_key, 0, ITEMS);
    expect_numbered(collection, kind, &other_window, 0, 0);
    expect_items_by_name(collection, kind);
    if (kind != SILL_COLLECTION_LIST) {
        cut_both_ends(collection, kind);
    }
    OK(sill_collection_clear(collection, &one_key, NULL, &test_error));
    ck_assert_uint_eq(count_all_rows(fixture.store), 0);
    ck_assert_uint_lt(disk_bytes_at_rest(&fixture), MIB);
    sill_collection_close(collection);
    fixture_close(&fixture);
}
END_TEST

START_TEST(a_single_value_may_outgrow_memory)
{
    struct fixture fixture = fixture_open(MIB, 0);
    sill_collection *collection =
        open_collection(fixture.store, "state", (sill_collection_options){.kind = (uint32_t)_i});
    const sill_item item = {.value = test_noise(1, 3 * MIB)};
    OK(sill_collection_add(collection, &other_window, &item, 1, &test_error));
    OK(sill_collection_merge(collection, &one_key, other_window.window, &test_error));
    ck_assert_uint_gt(store_stats(fixture.store).spills, 0);
    sill_buffer value = {0};
    OK(sill_collection_get(collection, &one_key, NULL, &value, &test_error));
    ck_assert(bytes_equal(bytes_of(value), item.value));
    sill_buffer_free(&value);
    sill_collection_close(collection);
    fixture_close(&fixture);
}
END_TEST

static void expect_process_below(uint64_t limit_bytes)
{
    const uint64_t bytes = anonymous_bytes();
    REQUIRE(bytes < limit_bytes || TEST_SANITIZED, "the process has %" PRIu64 " bytes", bytes);
}

START_TEST(one_huge_list_streams_back_and_appends_do_not_slow_down)
{
    const uint64_t items = TEST_SANITIZED ? 200000 : 5000000;
    const uint64_t budget_bytes = TEST_SANITIZED ? 4 * MIB : 32 * MIB;
    const uint32_t kind = SILL_COLLECTION_LIST;
    struct fixture fixture = fixture_open(budget_bytes, SILL_POOL_NO_WORKERS);
    sill_collection *list =
        open_collection(fixture.store, "state", (sill_collection_options){.kind = kind});
    add_numbered(list, kind, &one_key, 0, 1);
    const uint64_t memory_limit = anonymous_bytes() + budget_bytes + 8 * MIB;
    add_numbered(list, kind, &one_key, 1, items - 1);
    /* Appends that slowed down would be rewriting the list. Merges copy an item once or twice. */
    const sill_store_stats stats = store_stats(fixture.store);
    ck_assert_uint_lt(stats.spilled_bytes + stats.merged_bytes, 3 * items * 110);
    expect_process_below(memory_limit);

    expect_numbered(list, kind, &one_key, 0, items);
    const sill_item changed = {.value = text("changed"), .position = (int64_t)items / 3};
    OK(sill_collection_put(list, &one_key, &changed, &test_error));
    sill_buffer value = {0};
    OK(sill_collection_get(list, &one_key, &changed, &value, &test_error));
    ck_assert(bytes_equal(bytes_of(value), changed.value));
    expect_within_budget(&fixture, budget_bytes);
    expect_process_below(memory_limit);
    sill_buffer_free(&value);
    sill_collection_close(list);
    fixture_close(&fixture);
}
END_TEST

/* A session grows at both ends, and changes its id each time it grows at the front. */
START_TEST(merging_sessions_writes_only_the_smaller)
{
    const uint32_t kind = (uint32_t)_i;
    const uint64_t merges = 50;
    struct fixture fixture = fixture_open(MIB, SILL_POOL_NO_WORKERS);
    sill_collection *collection =
        open_collection(fixture.store, "state",
                        (sill_collection_options){.kind = kind, .flags = SILL_COLLECTION_SESSIONS});
    sill_scope large = one_key;
    add_numbered(collection, kind, &large, merges, ITEMS / 2);
    const uint64_t before = written_bytes(fixture.store);
    for (uint64_t i = 0; i < merges; i++) {
        sill_scope small = large;
        small.window++;
        add_numbered(collection, kind, &small, merges + ITEMS / 2 + i, 1);
        OK(sill_collection_merge(collection, &large, small.window, &test_error));
        add_numbered(collection, kind, &small, merges - 1 - i, 1);
        OK(sill_collection_merge(collection, &small, large.window, &test_error));
        large = small;
    }
    ck_assert_uint_lt(written_bytes(fixture.store) - before, before / 10);
    expect_numbered(collection, kind, &large, 0, ITEMS / 2 + 2 * merges);
    sill_collection_close(collection);
    fixture_close(&fixture);
}
END_TEST

START_TEST(a_purge_frees_a_large_window_without_a_write)
{
    const uint32_t kind = SILL_COLLECTION_MAP;
    struct fixture fixture = fixture_open(MIB, SILL_POOL_NO_WORKERS);
    sill_collection *map = open_collection(
        fixture.store, "state", (sill_collection_options){.kind = kind, .bucket_span = 1});
    add_numbered(map, kind, &one_key, 0, ITEMS);
    const uint64_t before = written_bytes(fixture.store);
    OK(sill_collection_purge(map, one_key.window + 1, &test_error));
    expect_numbered(map, kind, &one_key, 0, 0);
    ck_assert_uint_eq(written_bytes(fixture.store), before);
    ck_assert_uint_lt(disk_bytes_at_rest(&fixture), 256 * KIB);
    sill_collection_close(map);
    fixture_close(&fixture);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("large collections");
    TCase *large = test_case(suite, "large");
    tcase_add_loop_test(large, one_collection_outgrows_memory_and_gives_its_disk_back,
                        SILL_COLLECTION_LIST, KIND_COUNT);
    tcase_add_loop_test(large, a_single_value_may_outgrow_memory, 0, SILL_COLLECTION_LIST);
    tcase_add_loop_test(large, merging_sessions_writes_only_the_smaller, SILL_COLLECTION_LIST,
                        KIND_COUNT);
    tcase_add_test(large, a_purge_frees_a_large_window_without_a_write);
    tcase_add_test(test_case(suite, "huge"),
                   one_huge_list_streams_back_and_appends_do_not_slow_down);
    return suite;
}
