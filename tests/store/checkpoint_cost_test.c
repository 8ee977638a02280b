/* A checkpoint costs what changed, however large the state is and however many came before. */
#include <stdlib.h>

#include "store/system.h"

static uint64_t bytes_written(sill_store *store)
{
    const sill_store_stats stats = store_stats(store);
    return stats.spilled_bytes + stats.merged_bytes + stats.manifest_bytes;
}

static uint64_t bytes_in_new_files(const char *directory, const struct listing *before)
{
    struct listing now = list_files(directory, "");
    uint64_t bytes = 0;
    for (size_t i = 0; i < now.count; i++) {
        bytes += listing_has(before, now.files[i].name) ? 0 : now.files[i].size;
    }
    listing_free(&now);
    return bytes;
}

/* Leaves no work owing from before checkpoint 2, which the next would seem to have caused. */
static void come_to_rest(sill_store *store)
{
    checkpoint(store, 1);
    OK(sill_store_settle(store, &test_error));
    checkpoint_and_commit(store, 2);
}

/* SILL_STATE_MIB=1024 runs it on a GiB. */
START_TEST(a_small_change_makes_a_small_checkpoint)
{
    enum {
        ENTRY_SIZE = 256
    };
    const char *chosen_mib = getenv("SILL_STATE_MIB");
    const uint64_t state_bytes = (chosen_mib != NULL ? strtoull(chosen_mib, NULL, 10) : 64) * MIB;
    struct fixture fixture = fixture_open(16 * MIB, pool_flags_of_round(_i));
    sill_table *table = open_values(fixture.store, "state");
    const struct series state = {.count = state_bytes / ENTRY_SIZE,
                                 .value_size = ENTRY_SIZE - sizeof(struct number_key)};
    series_put(table, state);
    come_to_rest(fixture.store);

    struct listing before = list_files(fixture.directory, "");
    const uint64_t written_before = bytes_written(fixture.store);
    const struct series change = {
        .count = state.count / 1000, .stride = 1000, .value_size = state.value_size, .version = 1};
    series_put(table, change);
    checkpoint(fixture.store, 3);
    OK(sill_store_settle(fixture.store, &test_error));
    const uint64_t written = bytes_written(fixture.store) - written_before;
    ck_assert_uint_gt(written, change.count * change.value_size);
    ck_assert_uint_lt(written, state_bytes / 100);
    ck_assert_uint_lt(bytes_in_new_files(fixture.directory, &before), state_bytes / 100);

    fixture_reopen(&fixture);
    series_expect(open_values(fixture.store, "state"), change);
    listing_free(&before);
    fixture_close(&fixture);
}
END_TEST

START_TEST(an_idle_checkpoint_writes_only_a_manifest)
{
    struct fixture fixture = fixture_open(1 * MIB, pool_flags_of_round(_i));
    const struct series series = {.count = 20000, .value_size = 100};
    sill_table *table = open_values(fixture.store, "state");
    series_put(table, series);
    come_to_rest(fixture.store);

    struct listing before = list_files(fixture.directory, "");
    const sill_store_stats stats_before = store_stats(fixture.store);
    checkpoint(fixture.store, 3);
    const sill_store_stats stats = store_stats(fixture.store);
    ck_assert_uint_eq(stats.spills, stats_before.spills);
    ck_assert_uint_eq(count_files(fixture.directory, ""), before.count + 1);
    ck_assert_uint_eq(bytes_in_new_files(fixture.directory, &before),
                      stats.manifest_bytes - stats_before.manifest_bytes);

    sill_checkpoint_info info = SILL_CHECKPOINT_INFO_INIT;
    OK(sill_store_find_checkpoint(fixture.store, SILL_CHECKPOINT_CURRENT, 0, &info, NULL,
                                  &test_error));
    struct listing runs = list_files(fixture.directory, ".run");
    ck_assert_int_eq(info.id, 3);
    ck_assert_uint_eq(info.files, runs.count);
    ck_assert_uint_eq(info.disk_bytes, runs.bytes);
    ck_assert_uint_eq(info.exclusive_bytes, 0);
    ck_assert_uint_eq(stats.files, runs.count);
    ck_assert_uint_eq(stats.disk_bytes, runs.bytes);
    listing_free(&runs);
    listing_free(&before);
    fixture_close(&fixture);
}
END_TEST

/* In rounds 0 and 1 the table is untimed. In 2 and 3 each checkpoint has a new bucket. */
START_TEST(tiny_checkpoints_do_not_pile_up_files)
{
    enum {
        QUARTER = TEST_SANITIZED ? 50 : 150,
        ROWS = 10,
        KEPT = 3
    };
    limit_open_files(64);
    struct fixture fixture = fixture_open(0, pool_flags_of_round(_i));
    sill_table *table = open_table(fixture.store, "state", SILL_RULE_REPLACE, _i / 2, 0);
    uint64_t manifest_bytes[4] = {0}; /* The total at the end of each quarter. */
    struct series rows = {.count = ROWS, .value_size = 50};
    for (int64_t id = 0; id < 4 * QUARTER; id++) {
        rows.first = (uint64_t)id * ROWS;
        rows.time = id;
        series_put(table, rows);
        checkpoint(fixture.store, id);
        OK(sill_store_commit(fixture.store, id < KEPT ? 0 : id - KEPT + 1, &test_error));
        if (pool_flags_of_round(_i) != SILL_POOL_NO_WORKERS) {
            OK(sill_store_settle(fixture.store, &test_error)); /* Or the count would be a race. */
        }
        const size_t files = count_files(fixture.directory, "");
        REQUIRE(files < 50, "%zu files after checkpoint %" PRId64, files, id);
        manifest_bytes[id / QUARTER] = store_stats(fixture.store).manifest_bytes;
    }
    /* If manifests grew with the count, the last quarter would cost seven times the first. They do
     * list every live bucket, so where each checkpoint adds one, that much is allowed. */
    const uint64_t listed_buckets = (uint64_t)(_i / 2) * QUARTER * 3 * QUARTER;
    ck_assert_uint_lt(manifest_bytes[3] - manifest_bytes[2],
                      (uint64_t)(_i / 2 ? 1 : 3) * manifest_bytes[0] + listed_buckets * 24);

    fixture_reopen(&fixture);
    table = open_table(fixture.store, "state", SILL_RULE_REPLACE, _i / 2, 0);
    ck_assert_uint_eq(count_rows(table), 4 * QUARTER * ROWS);
    series_expect(table, rows);
    fixture_close(&fixture);
}
END_TEST

/* Reads earn merges, but a few of them must not earn the rewriting of one long list. */
START_TEST(reads_of_a_growing_list_do_not_rewrite_it)
{
    struct fixture fixture = fixture_open(64 * MIB, SILL_POOL_NO_WORKERS);
    sill_table *table = open_table(fixture.store, "lists", SILL_RULE_APPEND, 0, 0);
    const sill_address address = {.key = text("long")};
    const uint64_t first_items = 4096;
    for (uint64_t item = 0; item < first_items; item++) {
        OK(sill_table_append(table, &address, test_noise(item, KIB), &test_error));
    }
    for (uint64_t turn = 1; turn <= 30; turn++) {
        checkpoint_and_commit(fixture.store, (int64_t)turn);
        OK(sill_table_append(table, &address, test_noise(turn, KIB), &test_error));
        for (int read = 0; read < 20; read++) {
            sill_page last = {0};
            OK(sill_table_read_list(table, &address, first_items + turn - 1, 0, &last,
                                    &test_error));
            ck_assert_uint_eq(last.count, 1);
            sill_page_free(&last);
        }
    }
    const sill_store_stats stats = store_stats(fixture.store);
    ck_assert_uint_lt(stats.merged_bytes, stats.spilled_bytes);
    fixture_close(&fixture);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("store checkpoint cost");
    TCase *tests = test_case(suite, "cost");
    tcase_add_loop_test(tests, a_small_change_makes_a_small_checkpoint, 0, TEST_SANITIZED ? 1 : 2);
    tcase_add_loop_test(tests, an_idle_checkpoint_writes_only_a_manifest, 0, 2);
    tcase_add_loop_test(tests, tiny_checkpoints_do_not_pile_up_files, 0, 4);
    tcase_add_test(test_case(suite, "merges"), reads_of_a_growing_list_do_not_rewrite_it);
    return suite;
}
