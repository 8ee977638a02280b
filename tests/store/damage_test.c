/* When damage is noticed, and what it leaves. tests/faults damages whole stores in every way. */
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

Suite *test_suite(void)
{
    Suite *suite = suite_create("store damage");
    TCase *tests = test_case(suite, "damage");
    tcase_add_test(tests, only_verifying_finds_a_flipped_bit_on_opening);
    tcase_add_test(tests, a_failed_restore_leaves_the_state_alone);
    return suite;
}
