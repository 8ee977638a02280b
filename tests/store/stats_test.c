/* What the statistics count, against workloads whose figures are known and against the disk. */
#include "store/system.h"

static void expect_reads(sill_store *store, uint64_t memory_hits, uint64_t disk_hits,
                         uint64_t misses)
{
    const sill_store_stats stats = store_stats(store);
    ck_assert_uint_eq(stats.memory_hits, memory_hits);
    ck_assert_uint_eq(stats.disk_hits, disk_hits);
    ck_assert_uint_eq(stats.misses, misses);
}

static void get_in_one_batch(sill_table *table, uint64_t count)
{
    struct number_key keys[64];
    sill_op ops[COUNT_OF(keys)];
    for (uint64_t i = 0; i < count; i++) {
        ops[i] = (sill_op){.address.key = number_key(&keys[i], i), .kind = SILL_OP_GET};
    }
    sill_buffer results = {0};
    OK(sill_table_apply(table, ops, count, &results, &test_error));
    sill_buffer_free(&results);
}

START_TEST(a_get_is_a_hit_in_memory_or_on_disk_or_a_miss)
{
    struct fixture fixture = fixture_open(0, pool_flags_of_round(_i));
    sill_table *table = open_table(fixture.store, "state", SILL_RULE_REPLACE, 10, 0);
    get_in_one_batch(table, 2);
    series_put(table, (struct series){.count = 30, .value_size = 8});
    put_text(table, "a", 0, "1");
    expect_reads(fixture.store, 0, 0, 2);
    expect_text(table, "a", 0, "1");
    expect_text(table, "b", 0, NULL);
    expect_text(table, "a", 10, NULL);
    expect_reads(fixture.store, 1, 0, 4);

    checkpoint(fixture.store, 1); /* It leaves the state in memory. */
    get_in_one_batch(table, 40);
    expect_reads(fixture.store, 31, 0, 14);

    OK(sill_store_spill(fixture.store, &test_error));
    get_in_one_batch(table, 40);
    expect_text(table, "a", 0, "1");
    expect_reads(fixture.store, 31, 31, 24);

    series_put(table, (struct series){.count = 5, .value_size = 8});
    series_delete(table, (struct series){.first = 5, .count = 5});
    get_in_one_batch(table, 30);
    ck_assert_uint_eq(count_rows(table), 26);
    expect_reads(fixture.store, 36, 51, 29);
    fixture_close(&fixture);
}
END_TEST

START_TEST(a_list_is_a_hit_on_disk_if_any_of_it_is_there)
{
    struct fixture fixture = fixture_open(0, 0);
    sill_table *table = open_table(fixture.store, "lists", SILL_RULE_APPEND, 0, 0);
    const sill_address address = {.key = text("a")};
    sill_page page = {0};
    OK(sill_table_read_list(table, &address, 0, 0, &page, &test_error));
    OK(sill_table_append(table, &address, text("1"), &test_error));
    OK(sill_table_read_list(table, &address, 0, 0, &page, &test_error));
    expect_reads(fixture.store, 1, 0, 1);
    OK(sill_store_spill(fixture.store, &test_error));
    OK(sill_table_append(table, &address, text("2"), &test_error));
    OK(sill_table_read_list(table, &address, 0, 0, &page, &test_error));
    expect_reads(fixture.store, 1, 1, 1);
    sill_page_free(&page);
    fixture_close(&fixture);
}
END_TEST

START_TEST(spills_merges_and_purges_are_counted)
{
    struct fixture fixture = fixture_open(0, SILL_POOL_NO_WORKERS);
    sill_table *table = open_table(fixture.store, "state", SILL_RULE_REPLACE, 10, 0);
    for (int64_t time = 0; time < 30; time += 10) {
        series_put(table, (struct series){.count = 1000, .time = time, .value_size = 100});
    }
    OK(sill_store_spill(fixture.store, &test_error));
    sill_store_stats stats = store_stats(fixture.store);
    struct listing files = list_files(fixture.directory, ".run");
    ck_assert_uint_eq(stats.spills, 3);
    ck_assert_uint_eq(stats.spilled_bytes, files.bytes);
    ck_assert_uint_eq(stats.merges + stats.merged_bytes + stats.purged_buckets, 0);
    listing_free(&files);

    series_delete(table, (struct series){.count = 900, .time = 20});
    OK(sill_store_spill(fixture.store, &test_error));
    OK(sill_store_settle(fixture.store, &test_error));
    OK(sill_table_purge(table, 20, &test_error));
    stats = store_stats(fixture.store);
    ck_assert_uint_gt(stats.merges, 0);
    ck_assert_uint_gt(stats.merged_bytes, 100 * 100);
    ck_assert_uint_eq(stats.purged_buckets, 2);
    fixture_close(&fixture);
}
END_TEST

START_TEST(only_a_write_past_the_budget_stalls)
{
    struct fixture fixture = fixture_open(4 * MIB, SILL_POOL_NO_WORKERS);
    sill_table *table = open_values(fixture.store, "state");
    series_put(table, (struct series){.count = 100, .value_size = KIB});
    ck_assert_uint_eq(pool_stats(fixture.pool).stalls, 0);
    series_put(table, (struct series){.count = 8, .value_size = 4 * MIB});
    ck_assert_uint_gt(pool_stats(fixture.pool).stalls, 0);
    fixture_close(&fixture);
}
END_TEST

static uint64_t kept_bytes(const char *directory)
{
    struct listing runs = list_files(directory, ".run");
    struct listing manifests = list_files(directory, ".manifest");
    const uint64_t bytes = runs.bytes + manifests.bytes;
    listing_free(&runs);
    listing_free(&manifests);
    return bytes;
}

START_TEST(a_checkpoint_has_a_whole_size_and_a_new_part)
{
    struct fixture fixture = fixture_open(0, SILL_POOL_NO_WORKERS);
    series_put(open_values(fixture.store, "old"), (struct series){.count = 999, .value_size = KIB});
    checkpoint(fixture.store, 1);
    sill_store_stats stats = store_stats(fixture.store);
    const uint64_t first_bytes = kept_bytes(fixture.directory);
    const uint64_t first_manifest_bytes = stats.manifest_bytes;
    ck_assert_uint_eq(stats.checkpoints, 1);
    ck_assert_uint_eq(stats.checkpoint_bytes, first_bytes);
    ck_assert_uint_eq(stats.checkpoint_new_bytes, first_bytes);

    fixture_reopen(&fixture);
    put_text(open_values(fixture.store, "new"), "a", 0, "1");
    checkpoint(fixture.store, 2);
    stats = store_stats(fixture.store);
    ck_assert_uint_eq(stats.checkpoint_bytes, kept_bytes(fixture.directory) - first_manifest_bytes);
    ck_assert_uint_eq(stats.checkpoint_new_bytes, kept_bytes(fixture.directory) - first_bytes);

    sill_checkpoint *begun = NULL;
    sill_export *exported = NULL;
    OK(sill_checkpoint_begin(fixture.store, 3, text(""), &begun, &test_error));
    OK(sill_checkpoint_export(begun, &exported, &test_error));
    stats = store_stats(fixture.store);
    ck_assert_uint_eq(stats.checkpoints, 2);
    ck_assert_uint_eq(stats.checkpoint_new_bytes, sill_export_manifest(exported).size);
    fixture_close(&fixture);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("stats");
    TCase *tests = test_case(suite, "stats");
    tcase_add_loop_test(tests, a_get_is_a_hit_in_memory_or_on_disk_or_a_miss, 0, 2);
    tcase_add_test(tests, a_list_is_a_hit_on_disk_if_any_of_it_is_there);
    tcase_add_test(tests, spills_merges_and_purges_are_counted);
    tcase_add_test(tests, only_a_write_past_the_budget_stalls);
    tcase_add_test(tests, a_checkpoint_has_a_whole_size_and_a_new_part);
    return suite;
}
