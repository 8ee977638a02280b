/* `sill inspect` on stores made through the C API, and beside a writer. */
#include <signal.h>

#include "harness.h"

static const char hostile_name[] = "a\"b\x1B[2J\xFF";

struct writer {
    sill_pool *pool;
    sill_store *store;
    sill_table *table;
};

static void put_keys(const struct writer *writer, int64_t time, int count)
{
    for (int i = 0; i < count; i++) {
        const sill_address address = {.key = {&i, sizeof i}, .time = time};
        OK(sill_table_put(writer->table, &address, text("value"), &test_error));
    }
}

/* Checkpoint 5 has buckets at -10 and 0. By checkpoint 9 they are purged, and one at 20 is new. */
static struct writer open_writer(void)
{
    struct writer writer = {0};
    sill_table_options options = SILL_TABLE_OPTIONS_INIT;
    options.bucket_span = 10;
    OK(sill_pool_open(NULL, &writer.pool, &test_error));
    OK(sill_store_open(writer.pool, "store", NULL, &writer.store, &test_error));
    OK(sill_table_open(writer.store, hostile_name, &options, &writer.table, &test_error));
    put_keys(&writer, -1, 3);
    put_keys(&writer, 7, 4);
    OK(sill_store_checkpoint(writer.store, 5, text("offset\t1\x07"), &test_error));
    OK(sill_table_purge(writer.table, 20, &test_error));
    put_keys(&writer, 25, 100);
    OK(sill_store_checkpoint(writer.store, 9, text("offset 2"), &test_error));
    put_keys(&writer, 35, 1);
    return writer;
}

static void close_writer(const struct writer *writer)
{
    sill_store_close(writer->store);
    sill_pool_close(writer->pool);
}

START_TEST(text_shows_a_checkpoint_with_its_bytes_escaped)
{
    const struct writer writer = open_writer();
    struct ending ending = SUCCEEDS(sill("inspect store"));
    SHOWS(ending, "Store store: 2 checkpoints, 1 key group\n");
    SHOWS(ending, "  offset 2\n");
    SHOWS(ending, "Table a\"b\\x1b[2J\\xff: 100 records in 1 bucket");
    SHOWS(ending, "rule replace, buckets of 10, purged before 20\n");

    ending = SUCCEEDS(sill("inspect store --checkpoint 5"));
    SHOWS(ending, "  offset\\x091\\x07\n");
    SHOWS(ending, "7 records in 2 buckets");
    SHOWS(ending, "\n  -10 ");
    ENDS(1, "6", sill("inspect store --checkpoint 6"));
    close_writer(&writer);
}
END_TEST

START_TEST(json_gives_the_librarys_own_figures)
{
    const struct writer writer = open_writer();
    const struct ending ending = SUCCEEDS(sill("inspect store --json --checkpoint 5"));
    for (size_t i = 0; i < 2; i++) {
        sill_checkpoint_info info = SILL_CHECKPOINT_INFO_INIT;
        OK(sill_checkpoint_at(writer.store, i, &info, &test_error));
        ck_assert_uint_gt(info.exclusive_bytes, 0);
        char expected[256];
        (void)snprintf(expected, sizeof expected,
                       "{\"id\": %" PRId64 ", \"token\": \"%016" PRIx64 "\", \"files\": %" PRIu64
                       ", \"disk_bytes\": %" PRIu64 ", \"exclusive_bytes\": %" PRIu64 "}",
                       info.id, info.token, info.files, info.disk_bytes, info.exclusive_bytes);
        SHOWS(ending, expected);
    }
    SHOWS(ending, "\"checkpoint\": 5,");
    SHOWS(ending, "\"metadata\": \"offset\\u00091\\u0007\"");
    SHOWS(ending, "\"name\": \"a\\\"b\\u001b[2J\\u00ff\"");
    SHOWS(ending, "{\"time_first\": -10, \"time_last\": -1, \"records\": 3,");
    SHOWS(ending, "{\"time_first\": 0, \"time_last\": 9, \"records\": 4,");
    close_writer(&writer);
}
END_TEST

START_TEST(a_folder_without_a_store_stays_empty)
{
    const char *folder = test_directory();
    ENDS(1, folder, sill("inspect %s", folder));
    ck_assert_int_eq(remove(folder), 0);
}
END_TEST

START_TEST(a_writer_that_drops_checkpoints_is_never_called_damage)
{
    struct child writer = start_hasty_writer();
    for (int i = 0; i < 50; i++) {
        const struct ending ending = sill("inspect state");
        REQUIRE(ending.status == 0 || ending.status == 1, "status %d: %s", ending.status,
                ending.err);
    }
    kill(writer.pid, SIGKILL);
    (void)child_finish(&writer);
    const struct ending ending = SUCCEEDS(sill("inspect state"));
    SHOWS(ending, "  --window \"tumbling:1h\"\n");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("inspect");
    TCase *tests = cli_case(suite, "inspect");
    tcase_add_test(tests, text_shows_a_checkpoint_with_its_bytes_escaped);
    tcase_add_test(tests, json_gives_the_librarys_own_figures);
    tcase_add_test(tests, a_folder_without_a_store_stays_empty);
    tcase_add_test(tests, a_writer_that_drops_checkpoints_is_never_called_damage);
    return suite;
}
