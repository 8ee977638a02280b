/* Spark and Storm have no adapter. These play their life cycles, to show that the API serves both.
 */
#include <unistd.h>

#include "store/system.h"

/* A version of Spark's, with what tells its forks apart. */
struct version {
    int64_t id;
    uint64_t token;
};

static struct version commit_version(sill_store *store, struct version base)
{
    sill_checkpoint *begun = NULL;
    sill_checkpoint_info info = SILL_CHECKPOINT_INFO_INIT;
    OK(sill_checkpoint_begin(store, base.id + 1, text(""), &begun, &test_error));
    OK(sill_checkpoint_finish(begun, &info, &test_error));
    return (struct version){info.id, info.token};
}

static void get_store(sill_store *store, struct version version)
{
    OK(sill_store_restore(store, version.id, version.token, &test_error));
}

static uint64_t number_of_keys(sill_table *table)
{
    uint64_t count = 0;
    OK(sill_table_count(table, &count, &test_error));
    return count;
}

static sill_table *open_family(sill_store *store)
{
    return open_table(store, "default", SILL_RULE_REPLACE, 0, SILL_TABLE_COUNTED);
}

START_TEST(spark_aborts_retries_and_forks)
{
    sill_pool *pool = open_pool(MIB, 0);
    sill_store *store = open_store(pool, test_directory(), SILL_STORE_KEEP_FORKS);
    sill_table *table = open_family(store);
    put_text(table, "a", 0, "1");
    const struct version base = commit_version(store, (struct version){0});

    put_text(table, "b", 0, "aborted");
    get_store(store, base);
    ck_assert_uint_eq(number_of_keys(table), 1);

    put_text(table, "a", 0, "first try");
    const struct version first = commit_version(store, base);
    get_store(store, base);
    put_text(table, "b", 0, "second try");
    const struct version second = commit_version(store, base);
    expect_kept(store, "1 2 2");

    get_store(store, first);
    expect_text(table, "a", 0, "first try");
    expect_text(table, "b", 0, NULL);
    OK(sill_store_drop_checkpoint(store, second.id, second.token, &test_error));
    EXPECT(SILL_MISSING, sill_store_restore(store, second.id, second.token, &test_error));
    sill_store_close(store);
    sill_pool_close(pool);
}
END_TEST

START_TEST(spark_evicts_as_it_scans_beside_a_reader_of_the_last_version)
{
    struct fixture fixture = fixture_open(MIB, 0);
    sill_table *table = open_family(fixture.store);
    const struct series rows = {.count = 20000, .value_size = 100};
    series_put(table, rows);
    const struct version base = commit_version(fixture.store, (struct version){0});
    sill_view *view = NULL;
    sill_table *reader = NULL;
    OK(sill_view_open(fixture.store, &view, &test_error));
    OK(sill_view_open_table(view, "default", &reader, &test_error));

    sill_buffer bookmark = {0};
    sill_page page = {0};
    do {
        OK(sill_table_scan(table, &(sill_scan)SILL_SCAN_INIT, &bookmark, &page, &test_error));
        for (size_t i = 0; i < page.count; i++) {
            if (number_of_key(page.rows[i].address.key) % 4 != 0) {
                OK(sill_table_delete(table, &page.rows[i].address, &test_error));
            }
        }
    } while (page.more);
    OK(sill_store_commit(fixture.store, commit_version(fixture.store, base).id, &test_error));

    ck_assert_uint_eq(number_of_keys(table), rows.count / 4);
    series_expect(reader, rows);
    sill_page_free(&page);
    sill_buffer_free(&bookmark);
    fixture_close(&fixture);
}
END_TEST

START_TEST(spark_loads_a_version_on_another_executor)
{
    struct fixture fixture = fixture_open(MIB, 0);
    put_text(open_family(fixture.store), "a", 0, "1");
    const struct version version = commit_version(fixture.store, (struct version){0});
    sill_export *exported = NULL;
    OK(sill_export_open(fixture.store, version.id, version.token, &exported, &test_error));

    /* The links stand for an upload and a download. */
    sill_source source = SILL_SOURCE_INIT;
    source.directory = test_directory();
    source.manifest = sill_export_manifest(exported);
    sill_file_info file = SILL_FILE_INFO_INIT;
    for (size_t i = 0; sill_export_file_at(exported, i, &file, NULL) == SILL_OK; i++) {
        ck_assert_int_eq(link(path_in(fixture.directory, file.name).text,
                              path_in(source.directory, file.name).text),
                         0);
    }
    const char *directory = test_directory();
    OK(sill_import(fixture.pool, directory, &source, 1, NULL, NULL, &test_error));

    sill_store *store = open_store(fixture.pool, directory, SILL_STORE_KEEP_FORKS);
    expect_text(open_family(store), "a", 0, "1");
    ck_assert_uint_eq(number_of_keys(open_family(store)), 1);
    ck_assert_int_eq(commit_version(store, version).id, 2);
    sill_store_close(store);
    fixture_close(&fixture);
}
END_TEST

/* Storm's committed state is the oldest kept checkpoint, and its prepared state any other. */
static void roll_back(sill_store *store)
{
    sill_checkpoint_info info = SILL_CHECKPOINT_INFO_INIT;
    OK(sill_store_checkpoint_at(store, 0, &info, &test_error));
    restore(store, info.id);
    while (sill_store_checkpoint_at(store, 1, &info, &test_error) == SILL_OK) {
        OK(sill_store_drop_checkpoint(store, info.id, 0, &test_error));
    }
}

START_TEST(storm_settles_a_prepared_transaction_either_way_after_a_crash)
{
    const bool commits = _i == 0;
    struct fixture fixture = fixture_open(MIB, 0);
    sill_table *table = open_values(fixture.store, "state");
    checkpoint(fixture.store, 0);
    put_text(table, "a", 0, "committed");
    checkpoint_and_commit(fixture.store, 1);
    put_text(table, "a", 0, "prepared");
    checkpoint(fixture.store, 2);
    put_text(table, "a", 0, "written after the prepare");

    fixture_reopen(&fixture);
    expect_kept(fixture.store, "1 2");
    if (commits) {
        OK(sill_store_commit(fixture.store, 2, &test_error));
    } else {
        roll_back(fixture.store);
    }

    fixture_reopen(&fixture);
    expect_kept(fixture.store, commits ? "2" : "1");
    sill_op removal = {
        .address.key = text("a"), .kind = SILL_OP_DELETE, .flags = SILL_OP_RETURN_OLD};
    sill_buffer results = {0};
    OK(sill_table_apply(open_values(fixture.store, "state"), &removal, 1, &results, &test_error));
    ck_assert(bytes_equal(removal.result, text(commits ? "prepared" : "committed")));
    checkpoint(fixture.store, commits ? 3 : 2);
    sill_buffer_free(&results);
    fixture_close(&fixture);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("hosts");
    TCase *spark = test_case(suite, "Spark");
    tcase_add_test(spark, spark_aborts_retries_and_forks);
    tcase_add_test(spark, spark_evicts_as_it_scans_beside_a_reader_of_the_last_version);
    tcase_add_test(spark, spark_loads_a_version_on_another_executor);
    tcase_add_loop_test(test_case(suite, "Storm"),
                        storm_settles_a_prepared_transaction_either_way_after_a_crash, 0, 2);
    return suite;
}
