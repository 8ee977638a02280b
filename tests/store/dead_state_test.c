/* State that is deleted, overwritten or purged costs neither disk nor the time of later scans. */
#include "store/system.h"

enum {
    ENTRIES = TEST_SANITIZED ? 40000 : 200000
};

static const struct series everything = {.count = ENTRIES, .value_size = 100};

/* Deletes may only reach the disk, and so call for merges, with the first of these checkpoints. */
static uint64_t disk_bytes_at_rest(const struct fixture *fixture, int64_t next_id)
{
    checkpoint(fixture->store, next_id);
    OK(sill_store_settle(fixture->store, &test_error));
    checkpoint_and_commit(fixture->store, next_id + 1);
    return directory_bytes(fixture->directory);
}

static void delete_key_by_key(sill_table *table)
{
    series_delete(table, everything);
}

static void delete_two_ranges_of_keys(sill_table *table)
{
    struct number_key middle;
    sill_range range = SILL_RANGE_ALL;
    range.key.from = number_key(&middle, ENTRIES / 2);
    OK(sill_table_delete_range(table, &range, &test_error));
    range.key = (sill_span){.to = range.key.from, .kind = SILL_SPAN_BEFORE};
    OK(sill_table_delete_range(table, &range, &test_error));
}

static void purge(sill_table *table)
{
    OK(sill_table_purge(table, 1, &test_error));
}

static void drop(sill_table *table)
{
    OK(sill_table_drop(table, &test_error));
}

static const struct {
    void (*kill)(sill_table *table);
    int64_t bucket_span;
} deaths[] = {
    {delete_key_by_key, 0},
    {delete_key_by_key, 1000},
    {delete_two_ranges_of_keys, 0},
    {purge, 1},
    {purge, 0},
    {drop, 0},
};

START_TEST(dead_state_gives_its_disk_back)
{
    struct fixture fixture = fixture_open(4 * MIB, pool_flags_of_round(_i));
    const int64_t span = deaths[_i / 2].bucket_span;
    sill_table *table = open_table(fixture.store, "state", SILL_RULE_REPLACE, span, 0);
    series_put(table, everything);
    ck_assert_uint_gt(disk_bytes_at_rest(&fixture, 1), ENTRIES * everything.value_size / 2);

    deaths[_i / 2].kill(table);
    ck_assert_uint_lt(disk_bytes_at_rest(&fixture, 3), 1 * MIB);
    ck_assert_uint_eq(count_rows(open_table(fixture.store, "state", SILL_RULE_REPLACE, span, 0)),
                      0);
    fixture_close(&fixture);
}
END_TEST

START_TEST(overwritten_values_do_not_pile_up)
{
    struct fixture fixture = fixture_open(1 * MIB, pool_flags_of_round(_i));
    sill_table *table = open_values(fixture.store, "state");
    struct series series = {.count = 4000, .value_size = 500};
    while (series.version < 20) {
        series.version++;
        series_put(table, series);
    }
    ck_assert_uint_lt(disk_bytes_at_rest(&fixture, 1), 4 * series.count * series.value_size);
    series_expect(table, series);
    fixture_close(&fixture);
}
END_TEST

START_TEST(a_view_holds_files_only_until_it_closes)
{
    struct fixture fixture = fixture_open(1 * MIB, pool_flags_of_round(_i));
    const struct series series = {.count = 4000, .value_size = 500};
    sill_table *table = open_table(fixture.store, "state", SILL_RULE_REPLACE, 1, 0);
    series_put(table, series);
    sill_view *view = NULL;
    OK(sill_view_open(fixture.store, &view, &test_error));
    purge(table);
    ck_assert_uint_gt(disk_bytes_at_rest(&fixture, 1), 1 * MIB);

    OK(sill_view_open_table(view, "state", &table, &test_error));
    series_expect(table, series);
    sill_view_close(view);
    OK(sill_store_settle(fixture.store, &test_error));
    ck_assert_uint_eq(count_files(fixture.directory, ".run"), 0);
    fixture_close(&fixture);
}
END_TEST

/* Rounds 0 and 1 spill, and rounds 2 and 3 do not. */
static struct fixture fixture_of_round(int round)
{
    return fixture_open(round < 2 ? 1 * MIB : 256 * MIB, pool_flags_of_round(round));
}

START_TEST(deletes_leave_no_trail_for_scans)
{
    enum {
        SURVIVORS = 10
    };
    struct fixture fixture = fixture_of_round(_i);
    sill_table *table =
        open_table(fixture.store, "state", SILL_RULE_REPLACE, 0, SILL_TABLE_TIME_MAJOR);
    series_put(table, everything);
    series_delete(table, (struct series){.count = ENTRIES - SURVIVORS});
    /* One scan may be how the store finds out. */
    ck_assert_uint_eq(count_rows(table), SURVIVORS);
    OK(sill_store_settle(fixture.store, &test_error));

    const uint64_t skipped_before = store_stats(fixture.store).dead_entries_skipped;
    ck_assert_uint_eq(count_rows(table), SURVIVORS);
    sill_page page = {0};
    OK(sill_table_earliest(table, SILL_GROUPS_ALL, INT64_MAX, 1, &page, &test_error));
    ck_assert_uint_eq(page.count, 1);
    ck_assert_uint_eq(number_of_key(page.rows[0].address.key), ENTRIES - SURVIVORS);
    ck_assert_uint_le(store_stats(fixture.store).dead_entries_skipped - skipped_before, 1000);
    sill_page_free(&page);
    fixture_close(&fixture);
}
END_TEST

static void set_timer(sill_table *table, uint64_t number)
{
    const struct series timer = {
        .first = number, .count = 1, .time = (int64_t)number, .value_size = 50};
    series_put(table, timer);
}

/* Stepping over all the fired timers each time would skip tens of thousands for each. */
START_TEST(a_timer_queue_is_popped_one_at_a_time)
{
    enum {
        TIMERS = ENTRIES / 4,
        SKIPS_PER_TIMER_MAX = 100
    };
    struct fixture fixture = fixture_of_round(_i);
    sill_table *table =
        open_table(fixture.store, "timers", SILL_RULE_REPLACE, 0, SILL_TABLE_TIME_MAJOR);
    uint64_t set = 0;
    while (set < TIMERS / 2) {
        set_timer(table, set++);
    }
    sill_page page = {0};
    for (uint64_t fired = 0; fired < TIMERS; fired++) {
        OK(sill_table_earliest(table, SILL_GROUPS_ALL, INT64_MAX, 1, &page, &test_error));
        REQUIRE(page.count == 1 && number_of_key(page.rows[0].address.key) == fired,
                "timer %" PRIu64 " did not fire in its turn", fired);
        OK(sill_table_delete(table, &page.rows[0].address, &test_error));
        if (set < TIMERS) {
            set_timer(table, set++);
        }
        const uint64_t skipped = store_stats(fixture.store).dead_entries_skipped;
        REQUIRE(skipped <= (uint64_t)SKIPS_PER_TIMER_MAX * TIMERS,
                "%" PRIu64 " timers cost %" PRIu64 " skips", fired, skipped);
    }
    ck_assert_uint_eq(count_rows(table), 0);
    sill_page_free(&page);
    fixture_close(&fixture);
}
END_TEST

/* The view keeps the merge's input alive, with the purged entries that its output lacks. */
START_TEST(merge_between_pages_brings_back_nothing_purged)
{
    struct fixture fixture = fixture_open(16 * MIB, SILL_POOL_NO_WORKERS);
    sill_table *table = open_values(fixture.store, "values");
    const struct series purged = {.first = 1, .count = 50, .stride = 2, .time = -40};
    const struct series live = {.first = 0, .count = 50, .stride = 2, .time = 10};
    series_put(table, purged);
    series_put(table, live);
    sill_view *view = NULL;
    OK(sill_view_open(fixture.store, &view, &test_error));
    OK(sill_store_spill(fixture.store, &test_error));
    OK(sill_table_purge(table, 0, &test_error));

    sill_scan scan = SILL_SCAN_INIT;
    scan.rows_max = 1;
    sill_buffer bookmark = {0};
    sill_page page = {0};
    for (uint64_t row = 0; row < live.count; row++) {
        OK(sill_table_scan(table, &scan, &bookmark, &page, &test_error));
        ck_assert_uint_eq(page.count, 1);
        ck_assert_uint_eq(number_of_key(page.rows[0].address.key), 2 * row);
        OK(sill_store_settle(fixture.store, &test_error));
    }
    ck_assert_uint_eq(store_stats(fixture.store).merges, 1);
    sill_page_free(&page);
    sill_buffer_free(&bookmark);
    sill_view_close(view);
    fixture_close(&fixture);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("store dead state");
    TCase *disk = test_case(suite, "disk");
    tcase_add_loop_test(disk, dead_state_gives_its_disk_back, 0, 2 * (int)COUNT_OF(deaths));
    tcase_add_loop_test(disk, overwritten_values_do_not_pile_up, 0, 2);
    tcase_add_loop_test(disk, a_view_holds_files_only_until_it_closes, 0, 2);
    TCase *scans = test_case(suite, "scans");
    tcase_add_loop_test(scans, deletes_leave_no_trail_for_scans, 0, 4);
    tcase_add_loop_test(scans, a_timer_queue_is_popped_one_at_a_time, 0, 4);
    tcase_add_test(test_case(suite, "pages"), merge_between_pages_brings_back_nothing_purged);
    return suite;
}
