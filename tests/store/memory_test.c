/* The budget and the other caps of a pool hold, whatever shape the state has. */
#include "store/system.h"

/* What the header allows on top of the budget. */
#define ALLOWANCE (8 * MIB)

struct watch {
    uint64_t budget_bytes;
    uint64_t anonymous_bytes_before;
};

static struct watch start_watch(uint64_t budget_bytes)
{
    (void)test_noise(0, 1); /* The first call takes memory. */
    return (struct watch){budget_bytes, anonymous_bytes()};
}

static void expect_within_budget(struct watch watch, sill_pool *pool)
{
    const uint64_t limit = watch.budget_bytes + ALLOWANCE;
    const uint64_t counted = pool_stats(pool).memory_bytes_peak;
    REQUIRE(counted <= limit, "the pool counted a peak of %" PRIu64 " KiB", counted / KIB);
    const uint64_t now = anonymous_bytes();
    REQUIRE(TEST_SANITIZED || now <= watch.anonymous_bytes_before + limit,
            "the process grew by %" PRIu64 " KiB", (now - watch.anonymous_bytes_before) / KIB);
}

START_TEST(many_stores_share_one_budget_and_few_descriptors)
{
    enum {
        STORES = 200,
        FILES_MAX = 320,
        TURNS = TEST_SANITIZED ? 2 : 6,
        TURN_ENTRIES = 250
    };
    limit_open_files(FILES_MAX);
    const struct watch watch = start_watch(8 * MIB);
    sill_pool *pool = open_pool(watch.budget_bytes, pool_flags_of_round(_i));
    sill_store *stores[STORES];
    for (size_t i = 0; i < STORES; i++) {
        stores[i] = open_store(pool, test_directory(), 0);
    }
    for (uint64_t turn = 0; turn < TURNS; turn++) {
        for (size_t i = 0; i < STORES; i++) {
            series_put(open_values(stores[i], "state"), (struct series){.first = turn,
                                                                        .stride = TURNS,
                                                                        .count = TURN_ENTRIES,
                                                                        .value_size = 200,
                                                                        .version = i});
        }
        expect_within_budget(watch, pool);
    }
    for (size_t i = 0; i < STORES; i++) {
        if (i % 10 == 0) {
            checkpoint(stores[i], 1);
        }
        series_expect(
            open_values(stores[i], "state"),
            (struct series){.count = TURNS * TURN_ENTRIES, .value_size = 200, .version = i});
        ck_assert_uint_le(pool_stats(pool).open_files, FILES_MAX / 4);
    }
    expect_within_budget(watch, pool);
    for (size_t i = 0; i < STORES; i++) {
        sill_store_close(stores[i]);
    }
    ck_assert_uint_eq(pool_stats(pool).open_files, 0);
    sill_pool_close(pool);
}
END_TEST

START_TEST(one_bucket_in_which_nothing_is_cold)
{
    enum {
        SLICES = 20,
        SLICE_ENTRIES = TEST_SANITIZED ? 5000 : 50000
    };
    const uint64_t scatter = 0x9E3779B97F4A7C15U; /* Odd, so that no key repeats. */
    const struct watch watch = start_watch(2 * MIB);
    struct fixture fixture = fixture_open(watch.budget_bytes, pool_flags_of_round(_i));
    sill_table *table = open_table(fixture.store, "window", SILL_RULE_REPLACE, 1000, 0);
    struct series slice = {.count = SLICE_ENTRIES, .stride = scatter, .value_size = 16};
    for (uint64_t i = 0; i < SLICES; i++) {
        slice.first = i * SLICE_ENTRIES * scatter;
        series_put(table, slice);
        expect_within_budget(watch, fixture.pool);
    }
    ck_assert_uint_gt(store_stats(fixture.store).spills, 0);
    ck_assert_uint_eq(count_rows(table), SLICES * SLICE_ENTRIES);
    slice.first = 0;
    slice.stride = SLICES * scatter;
    series_expect(table, slice);
    expect_within_budget(watch, fixture.pool);
    fixture_close(&fixture);
}
END_TEST

START_TEST(one_list_far_larger_than_the_budget)
{
    enum {
        ITEMS = TEST_SANITIZED ? 100000 : 500000,
        ITEM_SIZE = 100
    };
    const struct watch watch = start_watch(2 * MIB);
    struct fixture fixture = fixture_open(watch.budget_bytes, pool_flags_of_round(_i));
    sill_table *table = open_table(fixture.store, "lists", SILL_RULE_APPEND, 1000, 0);
    const sill_address address = {.key = text("popular")};
    for (uint64_t i = 0; i < ITEMS; i++) {
        OK(sill_table_append(table, &address, test_noise(i, ITEM_SIZE), &test_error));
    }
    expect_within_budget(watch, fixture.pool);
    /* Appends that slow down do so by rewriting the list over and over. */
    const sill_store_stats stats = store_stats(fixture.store);
    ck_assert_uint_le(stats.spilled_bytes + stats.merged_bytes, (uint64_t)5 * ITEMS * ITEM_SIZE);

    sill_page page = {0};
    uint64_t next = 0;
    do {
        OK(sill_table_read_list(table, &address, next, 0, &page, &test_error));
        for (size_t i = 0; i < page.count; i++, next++) {
            REQUIRE(page.rows[i].item == next &&
                        bytes_equal(page.rows[i].value, test_noise(next, ITEM_SIZE)),
                    "item %" PRIu64 " is wrong", next);
        }
    } while (page.more);
    ck_assert_uint_eq(next, ITEMS);
    ck_assert_uint_eq(count_rows(table), ITEMS);
    expect_within_budget(watch, fixture.pool);
    sill_page_free(&page);
    fixture_close(&fixture);
}
END_TEST

START_TEST(frozen_state_spills_like_any_other)
{
    enum {
        VIEWS = 40
    };
    const struct watch watch = start_watch(1 * MIB);
    struct fixture fixture = fixture_open(watch.budget_bytes, pool_flags_of_round(_i));
    sill_table *table = open_values(fixture.store, "state");
    struct series series = {.count = 500, .value_size = 1000};
    sill_view *views[VIEWS];
    for (series.version = 0; series.version < VIEWS; series.version++) {
        series_put(table, series);
        OK(sill_view_open(fixture.store, &views[series.version], &test_error));
    }
    for (series.version = 0; series.version < VIEWS; series.version++) {
        OK(sill_view_open_table(views[series.version], "state", &table, &test_error));
        series_expect(table, series);
    }
    expect_within_budget(watch, fixture.pool);
    fixture_close(&fixture);
}
END_TEST

START_TEST(values_larger_than_the_budget_pass_through)
{
    struct fixture fixture = fixture_open(1 * MIB, pool_flags_of_round(_i));
    const struct series large = {.count = 5, .value_size = TEST_NOISE_SIZE_MAX};
    const struct series small = {.first = 100, .count = 1000, .value_size = 10};
    sill_table *table = open_values(fixture.store, "state");
    series_put(table, large);
    series_put(table, small);
    OK(sill_store_settle(fixture.store, &test_error));
    ck_assert_uint_le(pool_stats(fixture.pool).memory_bytes, 1 * MIB);
    series_expect(table, large);

    checkpoint(fixture.store, 1);
    fixture_reopen(&fixture);
    table = open_values(fixture.store, "state");
    series_expect(table, large);
    series_expect(table, small);
    ck_assert_uint_eq(count_rows(table), large.count + small.count);
    fixture_close(&fixture);
}
END_TEST

static uint64_t bytes_mapped_by_point_reads(uint64_t mapped_bytes_max)
{
    enum {
        TABLES = 8
    };
    sill_pool_options options = SILL_POOL_OPTIONS_INIT;
    options.flags = SILL_POOL_NO_WORKERS;
    options.mapped_bytes_max = mapped_bytes_max;
    struct fixture fixture = {.directory = test_directory()};
    OK(sill_pool_open(&options, &fixture.pool, &test_error));
    fixture.store = open_store(fixture.pool, fixture.directory, 0);

    const struct series series = {.count = 2000, .value_size = 1000};
    for (int i = 0; i < TABLES; i++) {
        const char name[] = {(char)('a' + i), 0};
        sill_table *table = open_values(fixture.store, name);
        series_put(table, series);
        OK(sill_store_spill(fixture.store, &test_error));
        series_expect(table, series);
    }
    const uint64_t mapped_bytes = mapped_run_bytes();
    ck_assert_uint_eq(pool_stats(fixture.pool).mapped_bytes > 0, mapped_bytes > 0);
    fixture_close(&fixture);
    return mapped_bytes;
}

START_TEST(the_cap_on_mapped_bytes_holds)
{
    ck_assert_uint_gt(bytes_mapped_by_point_reads(0), 6 * MIB);
    ck_assert_uint_le(bytes_mapped_by_point_reads(6 * MIB), 6 * MIB);
    ck_assert_uint_eq(bytes_mapped_by_point_reads(1), 0);
}
END_TEST

START_TEST(opening_and_closing_leaks_nothing)
{
    const struct series series = {.count = 3000, .value_size = 100};
    struct fixture fixture = fixture_open(1 * MIB, SILL_POOL_NO_WORKERS);
    series_put(open_values(fixture.store, "state"), series);
    checkpoint(fixture.store, 1);
    uint64_t first_memory_bytes = 0;
    size_t first_open_files = 0;
    for (int cycle = 0; cycle < 30; cycle++) {
        restore(fixture.store, 1);
        series_expect(open_values(fixture.store, "state"), series);
        fixture_reopen(&fixture);
        if (cycle == 0) {
            first_memory_bytes = pool_stats(fixture.pool).memory_bytes;
            first_open_files = count_open_files();
        }
    }
    ck_assert_uint_le(pool_stats(fixture.pool).memory_bytes, first_memory_bytes);
    ck_assert_uint_eq(count_open_files(), first_open_files);
    fixture_close(&fixture);
    ck_assert_uint_eq(mapped_run_bytes(), 0);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("store memory");
    TCase *budget = test_case(suite, "budget");
    tcase_add_loop_test(budget, many_stores_share_one_budget_and_few_descriptors, 0, 2);
    tcase_add_loop_test(budget, one_bucket_in_which_nothing_is_cold, 0, 2);
    tcase_add_loop_test(budget, one_list_far_larger_than_the_budget, 0, 2);
    tcase_add_loop_test(budget, frozen_state_spills_like_any_other, 0, 2);
    tcase_add_loop_test(budget, values_larger_than_the_budget_pass_through, 0, 2);
    TCase *resources = test_case(suite, "resources");
    tcase_add_test(resources, the_cap_on_mapped_bytes_holds);
    tcase_add_test(resources, opening_and_closing_leaks_nothing);
    return suite;
}
