/* A pool's cap on disk, checked against what its directories really hold. */
#include "store/system.h"

#define CAP_BYTES (8 * MIB)
enum {
    BUCKET_ENTRIES = 1000
};

struct shape {
    size_t key_size;
    size_t value_size;
    sill_rule rule;
    uint64_t memory_bytes;
};

/* Long keys take more room on disk than in memory. */
static const struct shape shapes[] = {
    {8, 200, SILL_RULE_REPLACE, MIB},
    {8, 200, SILL_RULE_REPLACE, 64 * MIB},
    {1000, 0, SILL_RULE_REPLACE, 64 * MIB},
    {30000, 1000, SILL_RULE_APPEND, 64 * MIB},
};

static struct fixture open_capped(uint64_t memory_bytes, uint32_t flags)
{
    sill_pool_options options = SILL_POOL_OPTIONS_INIT;
    options.flags = flags;
    options.memory_bytes = memory_bytes;
    options.disk_bytes_max = CAP_BYTES;
    struct fixture fixture = {.directory = test_directory()};
    OK(sill_pool_open(&options, &fixture.pool, &test_error));
    fixture.store = open_store(fixture.pool, fixture.directory, 0);
    return fixture;
}

static sill_status write_entry(sill_table *table, const struct shape *shape, uint64_t number)
{
    struct number_key field;
    const bool appends = shape->rule == SILL_RULE_APPEND;
    const sill_address address = {.key = test_noise(appends ? 0 : number, shape->key_size),
                                  .field = number_key(&field, appends ? 0 : number),
                                  .time = (int64_t)(number / BUCKET_ENTRIES)};
    return (appends ? sill_table_append : sill_table_put)(
        table, &address, test_noise(~number, shape->value_size), &test_error);
}

static void expect_under_cap(const struct fixture *fixture)
{
    ck_assert_uint_le(pool_stats(fixture->pool).disk_bytes, CAP_BYTES);
    ck_assert_uint_le(directory_bytes(fixture->directory), CAP_BYTES);
}

START_TEST(writes_stop_first_and_a_checkpoint_frees_space)
{
    const struct shape *shape = &shapes[_i / 2];
    struct fixture fixture = open_capped(shape->memory_bytes, pool_flags_of_round(_i));
    sill_table *table = open_table(fixture.store, "t", shape->rule, 1, 0);
    uint64_t first = 0;
    uint64_t end = 0;
    for (int64_t id = 2; id <= 6; id += 2) {
        sill_status status;
        while ((status = write_entry(table, shape, end)) == SILL_OK) {
            REQUIRE(++end - first < 100000, "the cap stops nothing");
        }
        EXPECT(SILL_FULL, status);
        expect_message("disk_bytes_max");
        checkpoint_and_commit(fixture.store, id);
        (void)sill_store_settle(fixture.store, &test_error); /* A merge may lack room. */
        expect_under_cap(&fixture);
        ck_assert_uint_gt(directory_bytes(fixture.directory), CAP_BYTES / 4 * 3);
        restore(fixture.store, id);
        ck_assert_uint_eq(count_rows(table), end - first);

        first = end = (end / BUCKET_ENTRIES + 1) * BUCKET_ENTRIES;
        OK(sill_table_purge(table, (int64_t)(first / BUCKET_ENTRIES), &test_error));
        checkpoint_and_commit(fixture.store, id + 1);
        OK(sill_store_settle(fixture.store, &test_error));
        ck_assert_uint_lt(pool_stats(fixture.pool).disk_bytes, 4 * KIB);
    }
    fixture_close(&fixture);
}
END_TEST

START_TEST(overwrites_go_on_for_ever_and_deletes_outlast_writes)
{
    struct fixture fixture = open_capped(MIB, pool_flags_of_round(_i));
    sill_table *table = open_values(fixture.store, "t");
    struct series series = {.count = 6000, .value_size = 200};
    for (; series.version < 30; series.version++) {
        series_put(table, series);
    }
    series.version--;
    series_expect(table, series);

    uint64_t end = series.count;
    struct number_key key;
    while (sill_table_put(table, &(sill_address){.key = number_key(&key, end)},
                          test_noise(end, 2000), &test_error) == SILL_OK) {
        end++;
    }
    ck_assert_int_eq(test_error.status, SILL_FULL);
    series_expect(table, series);
    series_delete(table, (struct series){.count = 1000});
    checkpoint(fixture.store, 1);
    (void)sill_store_settle(fixture.store, &test_error);
    expect_under_cap(&fixture);
    ck_assert_uint_eq(count_rows(table), end - 1000);
    fixture_close(&fixture);
}
END_TEST

START_TEST(one_long_key_costs_no_spills_later)
{
    struct fixture fixture = open_capped(32 * MIB, pool_flags_of_round(_i));
    sill_table *table = open_values(fixture.store, "t");
    OK(sill_table_put(table, &(sill_address){.key = test_noise(1, 256 * KIB)}, text("x"),
                      &test_error));
    series_put(table, (struct series){.count = 30000, .value_size = 20});
    ck_assert_uint_le(store_stats(fixture.store).spills, 2);
    fixture_close(&fixture);
}
END_TEST

START_TEST(manifests_count_and_a_commit_frees_them)
{
    struct fixture fixture = open_capped(16 * MIB, 0);
    const sill_bytes metadata = test_noise(1, 3 * MIB);
    OK(sill_store_checkpoint(fixture.store, 1, metadata, &test_error));
    OK(sill_store_checkpoint(fixture.store, 2, metadata, &test_error));
    fixture_reopen(&fixture);
    EXPECT(SILL_FULL, sill_store_checkpoint(fixture.store, 3, metadata, &test_error));
    expect_under_cap(&fixture);
    OK(sill_store_commit(fixture.store, 2, &test_error));
    OK(sill_store_checkpoint(fixture.store, 3, metadata, &test_error));
    sill_store_close(fixture.store);
    ck_assert_uint_eq(pool_stats(fixture.pool).disk_bytes, 0);
    sill_pool_close(fixture.pool);

    sill_pool_options options = SILL_POOL_OPTIONS_INIT;
    options.disk_bytes_max = SILL_DISK_BYTES_MIN - 1;
    EXPECT(SILL_LIMIT, sill_pool_open(&options, &fixture.pool, &test_error));
    expect_message("SILL_DISK_BYTES_MIN");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("disk_cap");
    TCase *cap = test_case(suite, "cap");
    tcase_add_loop_test(cap, writes_stop_first_and_a_checkpoint_frees_space, 0,
                        2 * COUNT_OF(shapes));
    tcase_add_loop_test(cap, overwrites_go_on_for_ever_and_deletes_outlast_writes, 0, 2);
    tcase_add_loop_test(cap, one_long_key_costs_no_spills_later, 0, 2);
    tcase_add_test(cap, manifests_count_and_a_commit_frees_them);
    return suite;
}
