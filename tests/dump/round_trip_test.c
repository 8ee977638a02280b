/* What a dump holds comes back, whatever its size. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "dump/sample.h"
#include "store/combiners.h"

static void expect_round_trip(sill_pool *pool, const char *directory, int64_t id)
{
    sill_buffer dump = dump_of(pool, directory, id);
    const char *copy = test_directory();
    OK(try_load(pool, copy, bytes_of(dump)));
    OK(sill_verify(pool, copy, NULL, &test_error));
    expect_same_checkpoint(pool, directory, id, copy);
    sill_buffer again = dump_of(pool, copy, SILL_CHECKPOINT_CURRENT);
    REQUIRE(bytes_equal(bytes_of(dump), bytes_of(again)), "the second dump differs");
    sill_buffer_free(&dump);
    sill_buffer_free(&again);
}

START_TEST(every_checkpoint_comes_back_and_dumps_the_same)
{
    const uint64_t seed = test_seed(_i);
    test_context("SILL_SEED=%" PRIu64, seed);
    sill_pool *pool = open_pool(seed % 2 == 0 ? MIB : 64 * MIB, pool_flags_of_round(_i / 2));
    const char *plain = sample_store(pool, seed, (sill_groups){0, SAMPLE_GROUP_COUNT});
    expect_round_trip(pool, plain, 1 + (int64_t)(seed % SAMPLE_CHECKPOINTS));
    const char *rescaled = sample_rescaled_store(pool, seed);
    expect_round_trip(pool, rescaled, SAMPLE_CHECKPOINTS);
    expect_round_trip(pool, rescaled, SAMPLE_CHECKPOINTS + 1);
    ck_assert_uint_eq(pool_stats(pool).memory_bytes, 0);
    sill_pool_close(pool);
}
END_TEST

START_TEST(a_loaded_store_folds_counts_and_goes_on)
{
    struct fixture from = fixture_open(MIB, SILL_POOL_NO_WORKERS);
    const sill_address address = {.key = text("k")};
    sill_table *sums = open_combining(from.store, "sums", &concatenation);
    sill_table *counted =
        open_table(from.store, "counted", SILL_RULE_REPLACE, 10, SILL_TABLE_COUNTED);
    for (int64_t id = 1; id <= 2; id++) {
        OK(sill_table_merge(sums, &address, text(id == 1 ? "a" : "b"), &test_error));
        series_put(counted, (struct series){.count = 50, .time = id * 10});
        checkpoint(from.store, id);
    }
    sill_buffer dump = dump_of(from.pool, from.directory, 2);
    const char *copy = test_directory();
    OK(try_load(from.pool, copy, bytes_of(dump)));

    sill_store *store = open_store(from.pool, copy, 0);
    expect_kept(store, "2");
    sums = open_combining(store, "sums", &concatenation);
    OK(sill_table_merge(sums, &address, text("c"), &test_error));
    expect_value(sums, &address, text("abc"));
    counted = open_table(store, "counted", SILL_RULE_REPLACE, 10, SILL_TABLE_COUNTED);
    series_put(counted, (struct series){.first = 45, .count = 10, .time = 10});
    uint64_t count = 0;
    OK(sill_table_count(counted, &count, &test_error));
    ck_assert_uint_eq(count, 105);
    checkpoint_and_commit(store, 3);
    sill_store_close(store);
    sill_buffer_free(&dump);
    fixture_close(&from);
}
END_TEST

static int write_to_file(void *file, sill_bytes bytes)
{
    return fwrite(bytes.data, 1, bytes.size, file) == bytes.size ? 0 : errno;
}

/* What the process holds is looked at as the stream goes by, and so beside the pool's count. */
static uint64_t peak_anonymous_bytes;

static int read_from_file(void *file, void *data, size_t capacity, size_t *size)
{
    if (capacity > 8) {
        const uint64_t now = anonymous_bytes();
        peak_anonymous_bytes = now > peak_anonymous_bytes ? now : peak_anonymous_bytes;
    }
    *size = fread(data, 1, capacity, file);
    return ferror(file) == 0 ? 0 : errno;
}

/* Goes on with a loaded copy in place of the store. */
static sill_dump_stats move_through_file(struct fixture *fixture)
{
    checkpoint(fixture->store, 7);
    sill_store_close(fixture->store);
    FILE *file = fopen(path_in(test_directory(), "dump").text, "w+e");
    ck_assert_ptr_nonnull(file);
    sill_dump_stats dumped = SILL_DUMP_STATS_INIT;
    sill_dump_stats loaded = SILL_DUMP_STATS_INIT;
    OK(sill_dump(fixture->pool, fixture->directory, 7, 0, write_to_file, file, &dumped,
                 &test_error));
    ck_assert_uint_eq(dumped.bytes, (uint64_t)ftell(file));
    rewind(file);
    fixture->directory = test_directory();
    OK(sill_load(fixture->pool, fixture->directory, read_from_file, file, &loaded, &test_error));
    ck_assert_mem_eq(&dumped, &loaded, sizeof dumped);
    ck_assert_int_eq(fclose(file), 0);
    fixture->store = open_store(fixture->pool, fixture->directory, 0);
    return loaded;
}

START_TEST(a_list_far_larger_than_memory_passes_through)
{
    enum {
        ITEMS = 40000,
        ITEM_SIZE = 1000
    };
    struct fixture fixture = fixture_open(MIB, SILL_POOL_NO_WORKERS);
    const sill_address address = {.key = text("list")};
    sill_table *table = open_table(fixture.store, "lists", SILL_RULE_APPEND, 0, 0);
    for (uint64_t i = 0; i < ITEMS; i++) {
        OK(sill_table_append(table, &address, test_noise(i, ITEM_SIZE), &test_error));
    }
    const uint64_t before = anonymous_bytes();
    const sill_dump_stats stats = move_through_file(&fixture);
    REQUIRE(peak_anonymous_bytes < before + 4 * MIB || TEST_SANITIZED, "it took %" PRIu64 " bytes",
            peak_anonymous_bytes - before);
    ck_assert_uint_eq(stats.entries, 1);
    ck_assert_uint_gt(count_files(fixture.directory, ".run"), 1);

    table = open_table(fixture.store, "lists", SILL_RULE_APPEND, 0, 0);
    sill_page page = {0};
    uint64_t next = 0;
    do {
        OK(sill_table_read_list(table, &address, next, 0, &page, &test_error));
        for (size_t i = 0; i < page.count; i++, next++) {
            REQUIRE(bytes_equal(page.rows[i].value, test_noise(next, ITEM_SIZE)), "a wrong item");
        }
    } while (page.more);
    ck_assert_uint_eq(next, ITEMS);
    sill_page_free(&page);
    fixture_close(&fixture);
}
END_TEST

START_TEST(the_largest_key_and_value_pass_through)
{
    const size_t size = TEST_SANITIZED ? 8 * MIB : SILL_VALUE_SIZE_MAX;
    uint8_t *value = calloc(size, 1);
    ck_assert_ptr_nonnull(value);
    for (size_t i = 0; i < size; i += MIB + 1) {
        value[i] = (uint8_t)(i | 1);
    }
    const sill_address address = {.key = test_noise(1, SILL_KEY_SIZE_MAX),
                                  .field = test_noise(2, SILL_KEY_SIZE_MAX)};
    struct fixture fixture = fixture_open(MIB, SILL_POOL_NO_WORKERS);
    OK(sill_table_put(open_values(fixture.store, "t"), &address, (sill_bytes){value, size},
                      &test_error));
    (void)move_through_file(&fixture);
    expect_value(open_values(fixture.store, "t"), &address, (sill_bytes){value, size});
    free(value);
    fixture_close(&fixture);
}
END_TEST

/* The sample has tables called "../sums" and "/replay". */
START_TEST(table_names_never_become_paths)
{
    sill_pool *pool = open_pool(MIB, SILL_POOL_NO_WORKERS);
    sill_source source = SILL_SOURCE_INIT;
    source.directory = sample_store(pool, 1, (sill_groups){0, 2});
    sill_buffer dump = dump_of(pool, source.directory, SILL_CHECKPOINT_CURRENT);
    const char *parent = test_directory();
    const struct path target = path_in(parent, "store");
    OK(_i == 0 ? try_load(pool, target.text, bytes_of(dump))
               : sill_import(pool, target.text, &source, 1, NULL, NULL, &test_error));
    expect_same_checkpoint(pool, source.directory, SAMPLE_CHECKPOINTS, target.text);
    ck_assert_uint_eq(count_files(target.text, ""),
                      count_files(target.text, ".run") + count_files(target.text, ".manifest") +
                          count_files(target.text, "CATALOG") + count_files(target.text, "LOCK") +
                          count_files(target.text, "RESERVE"));
    ck_assert_int_eq(rename(target.text, test_directory()), 0);
    REQUIRE(remove(parent) == 0, "something was left beside the store");
    sill_buffer_free(&dump);
    sill_pool_close(pool);
}
END_TEST

START_TEST(a_token_picks_among_checkpoints_of_one_id)
{
    sill_pool *pool = open_pool(MIB, SILL_POOL_NO_WORKERS);
    const char *directory = test_directory();
    sill_store *store = open_store(pool, directory, SILL_STORE_KEEP_FORKS);
    checkpoint(store, 1);
    sill_checkpoint_info info = SILL_CHECKPOINT_INFO_INIT;
    series_put(open_values(store, "t"), (struct series){.count = 3});
    checkpoint(store, 2);
    OK(sill_store_find_checkpoint(store, 2, 0, &info, NULL, &test_error));
    restore(store, 1);
    checkpoint(store, 2);
    FILE *file = fopen("/dev/null", "we");
    sill_dump_stats stats = SILL_DUMP_STATS_INIT;
    OK(sill_dump(pool, directory, 2, info.token, write_to_file, file, &stats, &test_error));
    ck_assert_uint_eq(stats.entries, 3);
    OK(sill_dump(pool, directory, 2, 0, write_to_file, file, &stats, &test_error));
    ck_assert_uint_eq(stats.tables, 0);
    ck_assert_int_eq(fclose(file), 0);
    sill_store_close(store);
    sill_pool_close(pool);
}
END_TEST

/* Called first for the dump's header, before any run is read. */
static int drop_checkpoint(void *store, sill_bytes bytes)
{
    sill_table *table = NULL;
    if (bytes.size == 20) {
        OK(sill_table_open(store, "t", NULL, &table, &test_error));
        OK(sill_table_drop(table, &test_error));
        checkpoint_and_commit(store, 2);
    }
    return 0;
}

START_TEST(a_dropped_checkpoint_is_gone_unless_the_writer_pins_it)
{
    struct fixture fixture = fixture_open(MIB, SILL_POOL_NO_WORKERS);
    series_put(open_values(fixture.store, "t"), (struct series){.count = 100});
    checkpoint(fixture.store, 1);
    sill_export *pin = NULL;
    if (_i == 1) {
        OK(sill_export_open(fixture.store, 1, 0, &pin, &test_error));
    }
    EXPECT(pin != NULL ? SILL_OK : SILL_GONE,
           sill_dump(fixture.pool, fixture.directory, 1, 0, drop_checkpoint, fixture.store, NULL,
                     &test_error));
    sill_export_close(pin);
    fixture_close(&fixture);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("round trip");
    TCase *tests = test_case(suite, "round trip");
    tcase_add_loop_test(tests, every_checkpoint_comes_back_and_dumps_the_same, 0, test_rounds(4));
    tcase_add_test(tests, a_loaded_store_folds_counts_and_goes_on);
    tcase_add_test(tests, a_list_far_larger_than_memory_passes_through);
    tcase_add_test(tests, the_largest_key_and_value_pass_through);
    tcase_add_loop_test(tests, table_names_never_become_paths, 0, 2);
    tcase_add_test(tests, a_token_picks_among_checkpoints_of_one_id);
    tcase_add_loop_test(tests, a_dropped_checkpoint_is_gone_unless_the_writer_pins_it, 0, 2);
    return suite;
}
