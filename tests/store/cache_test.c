/* What the store keeps or decides for the sake of speed never shows in its answers, and never lets
 * one part of the state harm another. */
#include "store/system.h"

static void expect_page(sill_table *table, sill_scan scan, sill_buffer *bookmark, const char *keys)
{
    sill_page page = {0};
    OK(sill_table_scan(table, &scan, bookmark, &page, &test_error));
    char found[8] = "";
    for (size_t i = 0; i < page.count; i++) {
        found[i] = *(const char *)page.rows[i].address.key.data;
    }
    ck_assert_str_eq(found, keys);
    sill_page_free(&page);
}

/* Each pair of scans pauses at "c". The second must not lend its place to the first. */
START_TEST(scans_that_pause_at_one_entry_keep_their_own_ways)
{
    sill_pool *pool = open_pool(0, 0);
    sill_store_options options = SILL_STORE_OPTIONS_INIT;
    options.group_count = 4;
    sill_store *store = NULL;
    OK(sill_store_open(pool, test_directory(), &options, &store, &test_error));
    sill_table *table = open_values(store, "state");
    for (const char *key = "abcde"; *key != '\0'; key++) {
        OK(sill_table_put(table, &(sill_address){.key = {key, 1}, .group = 3}, text(""),
                          &test_error));
    }
    sill_scan backward = {sizeof backward, SILL_SCAN_BACKWARD, 3, 0, SILL_RANGE_ALL};
    sill_scan forward = {sizeof forward, 0, 3, 0, SILL_RANGE_ALL};
    backward.range.group_first = (uint32_t)_i / 4;
    forward.range.group_first = (uint32_t)_i % 4;
    sill_buffer bookmarks[2] = {{0}, {0}};
    expect_page(table, backward, &bookmarks[0], "edc");
    expect_page(table, forward, &bookmarks[1], "abc");
    expect_page(table, backward, &bookmarks[0], "ba");
    expect_page(table, forward, &bookmarks[1], "de");
    sill_buffer_free(&bookmarks[0]);
    sill_buffer_free(&bookmarks[1]);
    sill_store_close(store);
    sill_pool_close(pool);
}
END_TEST

START_TEST(merges_of_many_buckets_in_memory_stay_in_the_budget)
{
    enum {
        BUCKETS = 40,
        CHECKPOINTS = 8,
        ENTRIES = 32
    };
    static const char zeros[4000];
    struct fixture fixture = fixture_open(64 * MIB, pool_flags_of_round(_i));
    sill_table *table = open_table(fixture.store, "state", SILL_RULE_REPLACE, 1, 0);
    for (int64_t id = 0; id < CHECKPOINTS; id++) {
        for (int64_t i = 0; i < BUCKETS * ENTRIES; i++) {
            struct number_key key;
            const sill_address address = {.key = number_key(&key, (uint64_t)(i * CHECKPOINTS + id)),
                                          .time = i % BUCKETS};
            OK(sill_table_put(table, &address, (sill_bytes){zeros, sizeof zeros}, &test_error));
        }
        checkpoint(fixture.store, id);
    }
    OK(sill_store_settle(fixture.store, &test_error));
    ck_assert_uint_ge(store_stats(fixture.store).merges, BUCKETS);
    ck_assert_uint_le(pool_stats(fixture.pool).memory_bytes_peak, 66 * MIB);
    fixture_close(&fixture);
}
END_TEST

static size_t refuse(void *context, void *value, size_t size, size_t capacity, sill_bytes later)
{
    (void)context;
    (void)value;
    (void)size;
    (void)capacity;
    (void)later;
    return SILL_COMBINE_FAILED;
}

START_TEST(a_merge_that_cannot_succeed_holds_up_no_other)
{
    const sill_combiner combiner = {
        sizeof combiner, SILL_COMBINER_THREAD_SAFE, "refuses", refuse, NULL, 0};
    struct fixture fixture = fixture_open(0, SILL_POOL_NO_WORKERS);
    sill_table *broken = open_combining(fixture.store, "broken", &combiner);
    sill_table *healthy = open_values(fixture.store, "healthy");
    for (uint64_t i = 0; i < 60; i++) {
        if (i < 4) {
            OK(sill_table_merge(broken, &(sill_address){.key = text("k")}, text("v"), &test_error));
        }
        series_put(healthy, (struct series){.first = i, .count = 1, .value_size = 8});
        OK(sill_store_spill(fixture.store, &test_error));
    }
    sill_bucket_info bucket = SILL_BUCKET_INFO_INIT;
    OK(sill_table_find_bucket(healthy, 0, &bucket, &test_error));
    ck_assert_uint_lt(bucket.runs, 16);
    EXPECT(SILL_INVALID, sill_store_settle(fixture.store, &test_error));
    expect_message("refuses");
    put_text(broken, "k", 0, "mended");
    OK(sill_store_spill(fixture.store, &test_error));
    OK(sill_store_settle(fixture.store, &test_error));
    expect_text(broken, "k", 0, "mended");
    fixture_close(&fixture);
}
END_TEST

START_TEST(a_long_key_is_not_stored_for_each_item_of_its_list)
{
    struct fixture fixture = fixture_open(0, 0);
    sill_table *table = open_table(fixture.store, "lists", SILL_RULE_APPEND, 0, 0);
    const sill_address address = {.key = test_noise(1, 16 * KIB)};
    for (int i = 0; i < 2000; i++) {
        OK(sill_table_append(table, &address, text("12345678"), &test_error));
    }
    OK(sill_store_spill(fixture.store, &test_error));
    ck_assert_uint_lt(store_stats(fixture.store).disk_bytes, 256 * KIB);
    ck_assert_uint_eq(count_rows(table), 2000);
    fixture_close(&fixture);
}
END_TEST

START_TEST(long_keys_leave_memory)
{
    enum {
        KEYS = 128,
        KEY_SIZE = 128 * KIB
    };
    struct fixture fixture = fixture_open(8 * MIB, SILL_POOL_NO_WORKERS);
    sill_table *table = open_table(fixture.store, "state", SILL_RULE_REPLACE, 10, 0);
    for (uint64_t i = 0; i < KEYS; i++) {
        OK(sill_table_put(table, &(sill_address){.key = test_noise(i, KEY_SIZE)}, text(""),
                          &test_error));
    }
    OK(sill_store_spill(fixture.store, &test_error));
    ck_assert_uint_lt(pool_stats(fixture.pool).memory_bytes, KEYS * KEY_SIZE / 16 + 64 * KIB);
    ck_assert_uint_eq(count_rows(table), KEYS);
    fixture_close(&fixture);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("store caches");
    TCase *tests = test_case(suite, "caches");
    tcase_add_loop_test(tests, scans_that_pause_at_one_entry_keep_their_own_ways, 0, 16);
    tcase_add_loop_test(tests, merges_of_many_buckets_in_memory_stay_in_the_budget, 0, 2);
    tcase_add_test(tests, a_merge_that_cannot_succeed_holds_up_no_other);
    tcase_add_test(tests, a_long_key_is_not_stored_for_each_item_of_its_list);
    tcase_add_test(tests, long_keys_leave_memory);
    return suite;
}
