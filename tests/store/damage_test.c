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

/* A closed store, and its one run file, which has many packs. */
struct large_run {
    struct fixture fixture;
    struct listing listing;
    const char *name;
    sill_buffer contents;
};

static const struct series large_series = {.count = 30000, .value_size = 100};

static struct large_run large_run_make(void)
{
    struct large_run run = {.fixture = fixture_open(0, SILL_POOL_NO_WORKERS)};
    series_put(open_values(run.fixture.store, "state"), large_series);
    checkpoint(run.fixture.store, 1);
    sill_store_close(run.fixture.store);
    run.fixture.store = NULL;
    run.listing = list_files(run.fixture.directory, ".run");
    ck_assert_uint_eq(run.listing.count, 1);
    run.name = run.listing.files[0].name;
    run.contents = read_file(run.fixture.directory, run.name);
    return run;
}

static void large_run_free(struct large_run *run)
{
    sill_buffer_free(&run->contents);
    listing_free(&run->listing);
    fixture_close(&run->fixture);
}

/* Writes the contents back, and opens the store to read one entry. */
static sill_status large_run_read(const struct large_run *run, uint64_t number)
{
    write_file(run->fixture.directory, run->name, bytes_of(run->contents));
    sill_store *store = open_store(run->fixture.pool, run->fixture.directory, SILL_STORE_READ_ONLY);
    sill_table *table = NULL;
    OK(sill_table_open(store, "state", NULL, &table, &test_error));
    const sill_status status = series_read(
        table, (struct series){.first = number, .count = 1, .value_size = large_series.value_size});
    sill_store_close(store);
    return status;
}

static uint8_t *large_run_find(const struct large_run *run, uint64_t number)
{
    const sill_bytes value = series_value(large_series, number);
    uint8_t *place = memmem(run->contents.data, run->contents.size, value.data, value.size / 2);
    ck_assert_ptr_nonnull(place);
    return place;
}

START_TEST(a_first_read_checks_every_page_that_lmdb_parses)
{
    /* LMDB's page header: a u16 of flags at 10, and for a large value a u32 of its pages at 12. */
    const uint8_t large_value = 0x04;
    const size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
    struct large_run run = large_run_make();
    size_t own_pages = 0;
    for (size_t at = 0; at + page_size <= run.contents.size;) {
        uint8_t *page = (uint8_t *)run.contents.data + at;
        uint32_t pages = 1;
        if ((page[10] & large_value) != 0) {
            memcpy(&pages, page + 12, sizeof pages);
        } else {
            page[page_size - 1] ^= 1;
            expect_blame(large_run_read(&run, 0), "skeleton");
            page[page_size - 1] ^= 1;
            own_pages++;
        }
        at += pages * page_size;
    }
    ck_assert_uint_gt(own_pages, 4);
    large_run_free(&run);
}
END_TEST

START_TEST(a_first_read_leaves_other_blocks_unread)
{
    struct large_run run = large_run_make();
    const uint64_t middle = large_series.count / 2;
    *large_run_find(&run, middle) ^= 1;
    OK(large_run_read(&run, 0));
    expect_blame(large_run_read(&run, middle), run.name);
    large_run_free(&run);
}
END_TEST

/* Another store with the same entries makes a file that differs only by its name. */
START_TEST(bytes_of_another_file_do_not_pass)
{
    struct large_run run = large_run_make();
    struct large_run other = large_run_make();
    ck_assert_uint_eq(other.contents.size, run.contents.size);
    uint8_t *value = large_run_find(&run, large_series.count / 2);
    memcpy(value - 2 * KIB, large_run_find(&other, large_series.count / 2) - 2 * KIB, 4 * KIB);
    expect_blame(large_run_read(&run, large_series.count / 2), "a block's checksum");
    buffer_assign(&run.contents, bytes_of(other.contents));
    expect_blame(large_run_read(&run, 0), "skeleton");
    large_run_free(&run);
    large_run_free(&other);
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
    tcase_add_test(tests, a_first_read_checks_every_page_that_lmdb_parses);
    tcase_add_test(tests, a_first_read_leaves_other_blocks_unread);
    tcase_add_test(tests, bytes_of_another_file_do_not_pass);
    tcase_add_test(tests, a_failed_restore_leaves_the_state_alone);
    tcase_add_loop_test(tests, an_index_or_a_filter_that_rots_after_its_check_gives_no_wrong_answer,
                        0, 2);
    return suite;
}
