/* When damage is noticed, and what it leaves. tests/faults damages whole stores in every way. */
#include <fcntl.h>
#include <unistd.h>

#include "store/system.h"

static void expect_blame(sill_status status, const char *name)
{
    EXPECT(SILL_CORRUPT, status);
    expect_message(name);
}

START_TEST(only_verifying_finds_a_flipped_bit_on_opening)
{
    struct fixture fixture = fixture_open(0, SILL_POOL_NO_WORKERS);
    const struct series series = {.count = 300, .value_size = 100};
    series_put(open_values(fixture.store, "state"), series);
    checkpoint(fixture.store, 1);
    sill_store_close(fixture.store);
    struct listing runs = list_files(fixture.directory, ".run");
    ck_assert_uint_eq(runs.count, 1);
    const char *name = runs.files[0].name;
    sill_buffer contents = read_file(fixture.directory, name);
    ((uint8_t *)contents.data)[contents.size - 1] ^= 1;
    write_file(fixture.directory, name, bytes_of(contents));

    expect_blame(try_open_store(fixture.pool, fixture.directory, SILL_STORE_VERIFY, &fixture.store),
                 name);
    fixture.store = open_store(fixture.pool, fixture.directory, 0);
    expect_blame(series_read(open_values(fixture.store, "state"), series), name);
    sill_buffer_free(&contents);
    listing_free(&runs);
    fixture_close(&fixture);
}
END_TEST

START_TEST(a_failed_restore_leaves_the_state_alone)
{
    struct fixture fixture = fixture_open(0, SILL_POOL_NO_WORKERS);
    put_text(open_values(fixture.store, "old"), "k", 0, "old");
    checkpoint(fixture.store, 1);
    struct listing old_runs = list_files(fixture.directory, ".run");
    ck_assert_uint_eq(old_runs.count, 1);
    OK(sill_table_drop(open_values(fixture.store, "old"), &test_error));
    checkpoint(fixture.store, 2);
    fixture_reopen(&fixture);
    sill_table *table = open_values(fixture.store, "new");
    put_text(table, "k", 0, "unsaved");

    ck_assert_int_eq(unlink(path_in(fixture.directory, old_runs.files[0].name).text), 0);
    expect_blame(sill_store_restore(fixture.store, 1, 0, &test_error), old_runs.files[0].name);
    expect_text(table, "k", 0, "unsaved");
    checkpoint_and_commit(fixture.store, 3);
    expect_kept(fixture.store, "3");
    listing_free(&old_runs);
    fixture_close(&fixture);
}
END_TEST

static sill_status scan_here_and_there(sill_table *table, uint64_t count)
{
    sill_page page = {0};
    sill_status status = SILL_OK;
    for (uint64_t first = 0; first + 30 <= count && status == SILL_OK; first += 20) {
        struct number_key ends[2];
        sill_scan scan = SILL_SCAN_INIT;
        scan.flags = first % 40 == 0 ? SILL_SCAN_BACKWARD : 0;
        scan.range.key = (sill_span){number_key(&ends[0], first), number_key(&ends[1], first + 30),
                                     SILL_SPAN_BEFORE, 0};
        status = sill_table_scan(table, &scan, NULL, &page, &test_error);
        REQUIRE(status != SILL_OK || page.count == 30, "a scan gave %zu rows", page.count);
    }
    sill_page_free(&page);
    return status;
}

/* The page cache may drop a file's pages, and the disk give back others. */
START_TEST(an_index_or_a_filter_that_rots_after_its_check_gives_no_wrong_answer)
{
    sill_pool_options options = SILL_POOL_OPTIONS_INIT;
    options.flags = SILL_POOL_NO_WORKERS;
    options.mapped_bytes_max = (uint64_t)_i;
    struct fixture fixture = {.directory = test_directory()};
    OK(sill_pool_open(&options, &fixture.pool, &test_error));
    fixture.store = open_store(fixture.pool, fixture.directory, 0);
    sill_table *table = open_values(fixture.store, "state");
    const struct series series = {.count = 100, .value_size = 100};
    series_put(table, series);
    OK(sill_store_spill(fixture.store, &test_error));
    series_expect(table, series);

    struct listing runs = list_files(fixture.directory, ".run");
    sill_buffer contents = read_file(fixture.directory, runs.files[0].name);
    const sill_bytes last = series_value(series, series.count - 1);
    const uint8_t *bytes = contents.data;
    const off_t index =
        (const uint8_t *)memmem(bytes, contents.size, last.data, last.size) - bytes + 100;
    const int file = open(path_in(fixture.directory, runs.files[0].name).text, O_WRONLY);
    size_t noticed = 0;
    for (off_t at = index; at < index + 500; at++) {
        const uint8_t wrong = bytes[at] ^ (uint8_t)(at % 2 == 0 ? 0xFF : 0x10);
        ck_assert_int_eq(pwrite(file, &wrong, 1, at), 1);
        const sill_status statuses[] = {series_read(table, series),
                                        scan_here_and_there(table, series.count)};
        for (size_t i = 0; i < COUNT_OF(statuses); i++) {
            REQUIRE(statuses[i] == SILL_OK || statuses[i] == SILL_CORRUPT, "%s",
                    sill_status_name(statuses[i]));
            noticed += statuses[i] == SILL_CORRUPT;
        }
        ck_assert_int_eq(pwrite(file, bytes + at, 1, at), 1);
    }
    ck_assert_uint_gt(noticed, 200);
    close(file);
    sill_buffer_free(&contents);
    listing_free(&runs);
    fixture_close(&fixture);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("store damage");
    TCase *tests = test_case(suite, "damage");
    tcase_add_test(tests, only_verifying_finds_a_flipped_bit_on_opening);
    tcase_add_test(tests, a_failed_restore_leaves_the_state_alone);
    tcase_add_loop_test(tests, an_index_or_a_filter_that_rots_after_its_check_gives_no_wrong_answer,
                        0, 2);
    return suite;
}
