/* What is at a limit works, through a checkpoint too. What is past it is refused by name. */
#include <stdio.h>
#include <sys/mman.h>

#include "store/fixture.h"

#define EXPECT_LIMIT(limit, call) (EXPECT(SILL_LIMIT, call), expect_message(#limit))

/* They take no memory, and last as long as the test. */
static sill_bytes zeros(size_t size)
{
    void *data = mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(data != MAP_FAILED, "cannot map %zu bytes", size);
    return (sill_bytes){data, size};
}

static const size_t key_sizes[] = {0, 1, 511, 512, 513, 65535, 65536, SILL_KEY_SIZE_MAX};

/* Each key and field is a prefix of the next. */
static sill_address long_address(size_t index)
{
    return (sill_address){.key = test_noise(0, key_sizes[index / COUNT_OF(key_sizes)]),
                          .field = test_noise(0, key_sizes[index % COUNT_OF(key_sizes)])};
}

static void expect_long_addresses(sill_table *table, size_t count)
{
    sill_scan scan = SILL_SCAN_INIT;
    scan.rows_max = 1; /* So that each also passes through a bookmark. */
    sill_buffer bookmark = {0};
    sill_page page = {0};
    for (size_t i = 0; i < count; i++) {
        const sill_address address = long_address(i);
        expect_value(table, &address, test_noise(i, 8));
        OK(sill_table_scan(table, &scan, &bookmark, &page, &test_error));
        REQUIRE(page.count == 1 && bytes_equal(page.rows[0].address.key, address.key) &&
                    bytes_equal(page.rows[0].address.field, address.field),
                "row %zu is out of order", i);
    }
    ck_assert_uint_eq(count_rows(table), count);
    sill_page_free(&page);
    sill_buffer_free(&bookmark);
}

START_TEST(long_keys_keep_their_order_on_disk)
{
    const size_t count = COUNT_OF(key_sizes) * COUNT_OF(key_sizes);
    struct fixture fixture = fixture_open(_i < 2 ? 1 * MIB : 0, pool_flags_of_round(_i));
    sill_table *table = open_values(fixture.store, "state");
    for (size_t i = count; i-- > 0;) {
        const sill_address address = long_address(i);
        OK(sill_table_put(table, &address, test_noise(i, 8), &test_error));
    }
    expect_long_addresses(table, count);
    checkpoint(fixture.store, 1);
    fixture_reopen(&fixture);
    expect_long_addresses(open_values(fixture.store, "state"), count);
    fixture_close(&fixture);
}
END_TEST

START_TEST(keys_and_values)
{
    struct fixture fixture = fixture_open(0, 0);
    sill_table *table = open_values(fixture.store, "state");
    const sill_address long_key = {.key = zeros(SILL_KEY_SIZE_MAX + 1)};
    const sill_address long_field = {.field = long_key.key};
    const sill_address plain = {0};
    EXPECT_LIMIT(SILL_KEY_SIZE_MAX, sill_table_put(table, &long_key, text(""), &test_error));
    EXPECT_LIMIT(SILL_KEY_SIZE_MAX, sill_table_delete(table, &long_field, &test_error));
    EXPECT_LIMIT(SILL_VALUE_SIZE_MAX,
                 sill_table_put(table, &plain, zeros(SILL_VALUE_SIZE_MAX + 1), &test_error));
    ck_assert_uint_eq(count_rows(table), 0);

    const sill_bytes largest = zeros(TEST_SANITIZED ? 16 * MIB : SILL_VALUE_SIZE_MAX);
    OK(sill_table_put(table, &plain, largest, &test_error));
    checkpoint(fixture.store, 1);
    fixture_reopen(&fixture);
    expect_value(open_values(fixture.store, "state"), &plain, largest);
    fixture_close(&fixture);
}
END_TEST

START_TEST(reads)
{
    struct fixture fixture = fixture_open(0, 0);
    sill_table *values = open_values(fixture.store, "state");
    sill_table *lists = open_table(fixture.store, "lists", SILL_RULE_APPEND, 0, 0);
    const sill_address long_key = {.key = zeros(SILL_KEY_SIZE_MAX + 1)};
    sill_buffer value = {0};
    sill_page page = {0};
    EXPECT_LIMIT(SILL_KEY_SIZE_MAX, sill_table_get(values, &long_key, &value, &test_error));
    EXPECT_LIMIT(SILL_KEY_SIZE_MAX,
                 sill_table_read_list(lists, &long_key, 0, 0, &page, &test_error));
    sill_scan scan = SILL_SCAN_INIT;
    scan.range.field.from = long_key.key;
    EXPECT_LIMIT(SILL_KEY_SIZE_MAX, sill_table_scan(values, &scan, NULL, &page, &test_error));
    EXPECT_LIMIT(SILL_KEY_SIZE_MAX, sill_table_delete_range(values, &scan.range, &test_error));
    sill_buffer_free(&value);
    sill_page_free(&page);
    fixture_close(&fixture);
}
END_TEST

static size_t outgrow_the_limit(void *context, void *value, size_t size, size_t capacity,
                                sill_bytes later)
{
    (void)context, (void)value, (void)size, (void)capacity, (void)later;
    return SILL_VALUE_SIZE_MAX + 1;
}

START_TEST(items_and_combiners)
{
    struct fixture fixture = fixture_open(0, 0);
    const sill_address plain = {0};
    const sill_bytes large = zeros(SILL_VALUE_SIZE_MAX + 1);
    sill_table *table = open_table(fixture.store, "lists", SILL_RULE_APPEND, 0, 0);
    EXPECT_LIMIT(SILL_VALUE_SIZE_MAX, sill_table_append(table, &plain, large, &test_error));

    sill_combiner combiner = {sizeof combiner, .name = "growing", .combine = outgrow_the_limit};
    table = open_combining(fixture.store, "folds", &combiner);
    EXPECT_LIMIT(SILL_VALUE_SIZE_MAX, sill_table_merge(table, &plain, large, &test_error));
    OK(sill_table_merge(table, &plain, text("first"), &test_error));
    EXPECT_LIMIT(SILL_VALUE_SIZE_MAX, sill_table_merge(table, &plain, text("next"), &test_error));
    expect_value(table, &plain, text("first"));

    char name[SILL_NAME_SIZE_MAX + 2] = "";
    combiner.name = memset(name, 'n', SILL_NAME_SIZE_MAX + 1);
    const sill_table_options options = {sizeof options, .rule = SILL_RULE_COMBINE,
                                        .combiner = &combiner};
    EXPECT_LIMIT(SILL_NAME_SIZE_MAX,
                 sill_table_open(fixture.store, "other", &options, &table, &test_error));
    fixture_close(&fixture);
}
END_TEST

START_TEST(metadata)
{
    struct fixture fixture = fixture_open(1 * MIB, 0);
    sill_table *table = open_values(fixture.store, "state");
    const sill_bytes too_much = zeros(SILL_METADATA_SIZE_MAX + 1);
    EXPECT_LIMIT(SILL_METADATA_SIZE_MAX, sill_table_set_metadata(table, too_much, &test_error));
    EXPECT_LIMIT(SILL_METADATA_SIZE_MAX,
                 sill_store_checkpoint(fixture.store, 1, too_much, &test_error));

    const sill_bytes most = zeros(SILL_METADATA_SIZE_MAX);
    OK(sill_table_set_metadata(table, most, &test_error));
    OK(sill_store_checkpoint(fixture.store, 1, most, &test_error));
    fixture_reopen(&fixture);
    sill_buffer found = {0};
    OK(sill_store_find_checkpoint(fixture.store, 1, 0, NULL, &found, &test_error));
    ck_assert(bytes_equal(bytes_of(found), most));
    found.size = 0;
    OK(sill_table_get_metadata(open_values(fixture.store, "state"), &found, &test_error));
    ck_assert(bytes_equal(bytes_of(found), most));
    sill_buffer_free(&found);
    fixture_close(&fixture);
}
END_TEST

START_TEST(tables_and_their_names)
{
    struct fixture fixture = fixture_open(0, 0);
    const sill_table_options options = SILL_TABLE_OPTIONS_INIT;
    sill_table *table = NULL;
    char name[SILL_NAME_SIZE_MAX + 2] = "";
    memset(name, 'n', SILL_NAME_SIZE_MAX + 1);
    EXPECT_LIMIT(SILL_NAME_SIZE_MAX,
                 sill_table_open(fixture.store, name, &options, &table, &test_error));
    name[SILL_NAME_SIZE_MAX] = 0;
    put_text(open_values(fixture.store, name), "k", 0, "long");

    char number[16];
    for (unsigned i = 1; i < SILL_TABLES_MAX; i++) {
        (void)snprintf(number, sizeof number, "%u", i);
        put_text(open_values(fixture.store, number), "k", 0, number);
    }
    EXPECT_LIMIT(SILL_TABLES_MAX,
                 sill_table_open(fixture.store, "one more", &options, &table, &test_error));
    OK(sill_table_drop(open_values(fixture.store, "1"), &test_error));
    OK(sill_table_open(fixture.store, "one more", &options, &table, &test_error));

    checkpoint(fixture.store, 1);
    ck_assert_uint_lt(store_stats(fixture.store).files, 50);
    fixture_reopen(&fixture);
    expect_text(open_values(fixture.store, name), "k", 0, "long");
    expect_text(open_values(fixture.store, number), "k", 0, number);
    fixture_close(&fixture);
}
END_TEST

START_TEST(pools_and_groups)
{
    sill_pool *pool = NULL;
    sill_pool_options options = SILL_POOL_OPTIONS_INIT;
    options.memory_bytes = SILL_MEMORY_BYTES_MIN - 1;
    EXPECT_LIMIT(SILL_MEMORY_BYTES_MIN, sill_pool_open(&options, &pool, &test_error));
    options.memory_bytes = SILL_MEMORY_BYTES_MIN;
    options.workers = SILL_WORKERS_MAX + 1;
    EXPECT_LIMIT(SILL_WORKERS_MAX, sill_pool_open(&options, &pool, &test_error));
    options.workers = SILL_WORKERS_MAX;
    options.disk_bytes_max = SILL_DISK_BYTES_MIN - 1;
    EXPECT_LIMIT(SILL_DISK_BYTES_MIN, sill_pool_open(&options, &pool, &test_error));
    options.disk_bytes_max = SILL_DISK_BYTES_MIN;
    OK(sill_pool_open(&options, &pool, &test_error));

    sill_store *store = NULL;
    sill_store_options store_options = SILL_STORE_OPTIONS_INIT;
    store_options.group_count = SILL_GROUPS_MAX + 1;
    EXPECT_LIMIT(SILL_GROUPS_MAX,
                 sill_store_open(pool, test_directory(), &store_options, &store, &test_error));
    store_options.group_count = SILL_GROUPS_MAX;
    OK(sill_store_open(pool, test_directory(), &store_options, &store, &test_error));
    const sill_address last = {.group = SILL_GROUPS_MAX - 1};
    OK(sill_table_put(open_values(store, "state"), &last, text("last"), &test_error));
    checkpoint(store, 1);
    restore(store, 1);
    expect_value(open_values(store, "state"), &last, text("last"));
    sill_store_close(store);
    sill_pool_close(pool);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("store limits");
    TCase *tests = test_case(suite, "limits");
    tcase_add_loop_test(tests, long_keys_keep_their_order_on_disk, 0, 3);
    tcase_add_test(tests, keys_and_values);
    tcase_add_test(tests, reads);
    tcase_add_test(tests, items_and_combiners);
    tcase_add_test(tests, metadata);
    tcase_add_test(tests, tables_and_their_names);
    tcase_add_test(tests, pools_and_groups);
    return suite;
}
