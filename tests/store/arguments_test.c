/* A wrong call gets a status and a message, and changes nothing. */
#include "store/combiners.h"
#include "store/fixture.h"

#define EXPECT_INVALID(call) \
    (test_error = (sill_error){0}, EXPECT(SILL_INVALID, call), expect_explanation(#call))

static const uint32_t unknown_flag = 0x8000;
static const sill_address somewhere = {{"k", 1}, {NULL, 0}, 0, 0, 0};

static struct fixture fixture;
static sill_table *values;
static sill_table *lists;

static void open_fixture(void)
{
    fixture = fixture_open(0, 0);
    values = open_values(fixture.store, "values");
    lists = open_table(fixture.store, "lists", SILL_RULE_APPEND, 0, SILL_TABLE_TIME_MAJOR);
}

static void close_fixture(void)
{
    ck_assert_uint_eq(count_rows(values) + count_rows(lists), 0);
    fixture_close(&fixture);
}

static void expect_explanation(const char *call)
{
    REQUIRE(test_error.status == SILL_INVALID && test_error.message[0] != 0,
            "%s did not say what was wrong", call);
}

START_TEST(option_structs)
{
    sill_pool *pool = NULL;
    EXPECT_INVALID(sill_pool_open(&(sill_pool_options){0}, &pool, &test_error));
    const sill_pool_options flagged = {.struct_size = sizeof flagged, .flags = unknown_flag};
    EXPECT_INVALID(sill_pool_open(&flagged, &pool, &test_error));
    EXPECT(SILL_INVALID, sill_pool_open(&flagged, &pool, NULL));

    /* As from a host that was built with an older header: what lies past its size is not read. */
    const sill_pool_options older = {.struct_size = 8, .memory_bytes = 1};
    OK(sill_pool_open(&older, &pool, &test_error));
    sill_pool_close(pool);
    sill_store_stats older_stats = {.struct_size = 8, .files = 77};
    OK(sill_store_get_stats(fixture.store, &older_stats, &test_error));
    ck_assert(older_stats.group_count == 1 && older_stats.files == 77);

    sill_store *store = NULL;
    EXPECT_INVALID(try_open_store(fixture.pool, test_directory(), unknown_flag, &store));
    sill_store_options regrouped = SILL_STORE_OPTIONS_INIT;
    regrouped.flags = SILL_STORE_READ_ONLY;
    regrouped.group_count = 2;
    EXPECT_INVALID(
        sill_store_open(fixture.pool, fixture.directory, &regrouped, &store, &test_error));
}
END_TEST

START_TEST(null_pointers)
{
    sill_store *store = NULL;
    sill_table *table = NULL;
    sill_buffer value = {0};
    EXPECT_INVALID(sill_pool_open(NULL, NULL, &test_error));
    EXPECT_INVALID(sill_store_open(NULL, fixture.directory, NULL, &store, &test_error));
    EXPECT_INVALID(sill_store_open(fixture.pool, NULL, NULL, &store, &test_error));
    EXPECT_INVALID(sill_table_open(fixture.store, NULL, NULL, &table, &test_error));
    EXPECT_INVALID(sill_table_get(NULL, &somewhere, &value, &test_error));
    EXPECT_INVALID(sill_table_get(values, NULL, &value, &test_error));
    EXPECT_INVALID(sill_table_put(values, &somewhere, (sill_bytes){NULL, 1}, &test_error));
    EXPECT_INVALID(sill_table_apply(values, NULL, 1, NULL, &test_error));
    EXPECT_INVALID(sill_table_apply(values, &(sill_op){.kind = SILL_OP_GET}, 1, NULL, &test_error));
    EXPECT_INVALID(sill_table_scan(values, &(sill_scan)SILL_SCAN_INIT, NULL, NULL, &test_error));
    EXPECT_INVALID(sill_table_delete_range(values, NULL, &test_error));

    sill_checkpoint_cancel(NULL);
    sill_view_close(NULL);
    sill_store_close(NULL);
    sill_pool_close(NULL);
}
END_TEST

static sill_status try_table(const char *name, sill_table_options options)
{
    sill_table *table = NULL;
    options.struct_size = sizeof options;
    return sill_table_open(fixture.store, name, &options, &table, &test_error);
}

START_TEST(table_options)
{
    sill_combiner broken = concatenation;
    broken.combine = NULL;
    EXPECT_INVALID(try_table("new", (sill_table_options){.flags = unknown_flag}));
    EXPECT_INVALID(try_table("new", (sill_table_options){.bucket_span = -1}));
    EXPECT_INVALID(try_table("new", (sill_table_options){.rule = 3}));
    EXPECT_INVALID(try_table("new", (sill_table_options){.rule = SILL_RULE_COMBINE}));
    EXPECT_INVALID(
        try_table("new", (sill_table_options){.rule = SILL_RULE_COMBINE, .combiner = &broken}));
    sill_table *table = NULL;
    EXPECT(SILL_MISSING, sill_table_open(fixture.store, "new", NULL, &table, &test_error));

    EXPECT_INVALID(try_table("values", (sill_table_options){.bucket_span = 10}));
    EXPECT_INVALID(try_table("values", (sill_table_options){.flags = SILL_TABLE_COUNTED}));
    EXPECT_INVALID(try_table("values", (sill_table_options){.rule = SILL_RULE_APPEND}));
    (void)open_combining(fixture.store, "sums", &composition);
    EXPECT_INVALID(try_table(
        "sums", (sill_table_options){.rule = SILL_RULE_COMBINE, .combiner = &concatenation}));
    expect_message(composition.name);
}
END_TEST

static sill_status try_op(sill_table *table, uint16_t kind, uint32_t flags)
{
    sill_op op = {.address = somewhere, .kind = kind, .flags = (uint16_t)flags};
    sill_buffer results = {0};
    const sill_status status = sill_table_apply(table, &op, 1, &results, &test_error);
    sill_buffer_free(&results);
    return status;
}

START_TEST(calls_that_do_not_fit_the_table)
{
    EXPECT_INVALID(try_op(values, SILL_OP_MERGE + 1, 0));
    EXPECT_INVALID(try_op(values, SILL_OP_PUT, unknown_flag));
    EXPECT_INVALID(try_op(values, SILL_OP_APPEND, 0));
    EXPECT_INVALID(try_op(values, SILL_OP_MERGE, 0));
    EXPECT_INVALID(try_op(lists, SILL_OP_GET, 0));
    EXPECT_INVALID(try_op(lists, SILL_OP_MERGE, 0));
    EXPECT_INVALID(try_op(lists, SILL_OP_PUT, SILL_OP_RETURN_OLD));
    sill_table *fixed_size = open_combining(fixture.store, "fixed", &composition);
    EXPECT_INVALID(try_op(fixed_size, SILL_OP_MERGE, 0));
    EXPECT_INVALID(try_op(fixed_size, SILL_OP_PUT, 0));

    uint64_t count = 0;
    sill_page page = {0};
    EXPECT_INVALID(sill_table_count(values, &count, &test_error));
    EXPECT_INVALID(sill_table_read_list(values, &somewhere, 0, 0, &page, &test_error));
    EXPECT_INVALID(sill_table_earliest(values, SILL_GROUPS_ALL, 0, 1, &page, &test_error));
    EXPECT_INVALID(sill_table_earliest(lists, SILL_GROUPS_ALL, 0, 1, &page, &test_error));
    sill_table *timers =
        open_table(fixture.store, "timers", SILL_RULE_REPLACE, 0, SILL_TABLE_TIME_MAJOR);
    EXPECT_INVALID(sill_table_earliest(timers, (sill_groups){0, 2}, 0, 1, &page, &test_error));
    series_put(timers, (struct series){.count = 1025});
    OK(sill_table_earliest(timers, SILL_GROUPS_ALL, 0, 0, &page, &test_error));
    ck_assert_uint_eq(page.count, 1024);
    sill_page_free(&page);
}
END_TEST

static size_t keep_unless_unreadable(void *context, void *value, size_t size, size_t capacity,
                                     sill_bytes later)
{
    (void)context;
    (void)value;
    (void)capacity;
    return bytes_equal(later, text("unreadable")) ? SILL_COMBINE_FAILED : size;
}

/* A merge is blind, so once the first value has spilled only a read can find out. */
START_TEST(a_combiner_that_fails)
{
    sill_combiner choosy = SILL_COMBINER_INIT;
    choosy.flags = SILL_COMBINER_THREAD_SAFE;
    choosy.name = "choosy";
    choosy.combine = keep_unless_unreadable;
    sill_table *table = open_combining(fixture.store, "choosy", &choosy);
    put_text(table, "k", 0, "first");
    put_text(table, "neighbour", 0, "unharmed");
    EXPECT_INVALID(sill_table_merge(table, &somewhere, text("unreadable"), &test_error));
    expect_text(table, "k", 0, "first");

    OK(sill_store_spill(fixture.store, &test_error));
    OK(sill_table_merge(table, &somewhere, text("unreadable"), &test_error));
    sill_buffer value = {0};
    EXPECT_INVALID(sill_table_get(table, &somewhere, &value, &test_error));
    checkpoint(fixture.store, 1);
    expect_text(table, "neighbour", 0, "unharmed");
    put_text(table, "k", 0, "mended");
    expect_text(table, "k", 0, "mended");
    sill_buffer_free(&value);
}
END_TEST

START_TEST(a_combiner_that_promised_not_to_fail)
{
    sill_combiner choosy = SILL_COMBINER_INIT;
    choosy.flags = SILL_COMBINER_THREAD_SAFE | SILL_COMBINER_NEVER_FAILS;
    choosy.name = "choosy";
    choosy.combine = keep_unless_unreadable;
    sill_table_options options = SILL_TABLE_OPTIONS_INIT;
    options.rule = SILL_RULE_COMBINE;
    options.combiner = &choosy;
    sill_table *table = NULL;
    EXPECT_INVALID(sill_table_open(fixture.store, "choosy", &options, &table, &test_error));
    expect_message("value_size");
    choosy.value_size = text("unreadable").size;
    table = open_combining(fixture.store, "choosy", &choosy);
    put_text(table, "k", 0, "first of 2");
    checkpoint(fixture.store, 1);

    /* Either the merge is refused, or no checkpoint may be taken without it. */
    for (int i = 0; i < 3; i++) {
        OK(sill_table_merge(table, &somewhere, text("all's well"), &test_error));
    }
    if (sill_table_merge(table, &somewhere, text("unreadable"), &test_error) == SILL_OK) {
        EXPECT_INVALID(sill_store_checkpoint(fixture.store, 2, text(""), &test_error));
    }
    expect_message("choosy");
    restore(fixture.store, 1);
    checkpoint(fixture.store, 2);
    expect_text(table, "k", 0, "first of 2");
}
END_TEST

START_TEST(a_wrong_list_request_moves_none)
{
    OK(sill_table_append(lists, &somewhere, text("item"), &test_error));
    sill_list_request requests[300];
    for (size_t i = 0; i < COUNT_OF(requests); i++) {
        requests[i] = (sill_list_request){.address = somewhere};
    }
    requests[COUNT_OF(requests) - 1].address.group = 1;
    sill_page page = {0};
    EXPECT_INVALID(sill_table_read_lists(lists, NULL, 1, 0, &page, &test_error));
    EXPECT_INVALID(
        sill_table_read_lists(lists, requests, COUNT_OF(requests), 0, &page, &test_error));
    ck_assert_uint_eq(page.count + requests[0].row_count + requests[0].next_item + requests[0].done,
                      0);
    OK(sill_table_read_lists(lists, requests, COUNT_OF(requests) - 1, 0, &page, &test_error));
    ck_assert_uint_eq(page.count, COUNT_OF(requests) - 1);
    OK(sill_table_delete(lists, &somewhere, &test_error));
    sill_page_free(&page);
}
END_TEST

START_TEST(scans_and_bookmarks)
{
    sill_table *table = open_values(fixture.store, "scanned");
    series_put(table, (struct series){.count = 10});
    sill_page page = {0};
    sill_scan scan = SILL_SCAN_INIT;
    scan.flags = unknown_flag;
    EXPECT_INVALID(sill_table_scan(table, &scan, NULL, &page, &test_error));
    scan.flags = 0;
    scan.range.key.kind = SILL_SPAN_PREFIX + 1;
    EXPECT_INVALID(sill_table_scan(table, &scan, NULL, &page, &test_error));
    EXPECT_INVALID(sill_table_delete_range(table, &scan.range, &test_error));
    scan.range.key.kind = SILL_SPAN_OPEN;

    /* Noise may happen to name a place. If it does not, the call must leave the bookmark alone. */
    int refused = 0;
    for (size_t size = 1; size < 100; size++) {
        sill_buffer bookmark = {0};
        buffer_assign(&bookmark, test_noise(size, size));
        const sill_status status = sill_table_scan(table, &scan, &bookmark, &page, &test_error);
        if (status != SILL_OK) {
            EXPECT(SILL_INVALID, status);
            ck_assert(page.count == 0 && bytes_equal(bytes_of(bookmark), test_noise(size, size)));
            refused++;
        }
        sill_buffer_free(&bookmark);
    }
    ck_assert_int_gt(refused, 0);
    sill_page_free(&page);
}
END_TEST

START_TEST(checkpoint_ids)
{
    EXPECT_INVALID(sill_store_checkpoint(fixture.store, -5, text(""), &test_error));
    checkpoint(fixture.store, INT64_MAX);
    EXPECT_INVALID(sill_store_checkpoint(fixture.store, INT64_MAX, text(""), &test_error));
    sill_store *store = NULL;
    const uint32_t at_zero = SILL_STORE_READ_ONLY | SILL_STORE_AT_CHECKPOINT;
    EXPECT(SILL_MISSING, try_open_store(fixture.pool, fixture.directory, at_zero, &store));
    expect_kept(fixture.store, "9223372036854775807");
}
END_TEST

/* Hosts route by it, so it can never change. XXH3-64 of no bytes is 0x2D06800538D394C2. */
START_TEST(the_group_of_a_key_is_fixed)
{
    ck_assert_uint_eq(sill_group_of_key(text(""), 1000), 0x2D06800538D394C2U % 1000);
    ck_assert_uint_eq(sill_group_of_key(text("abc"), 1000), 0x78AF5F94892F3950U % 1000);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("store arguments");
    TCase *tests = test_case(suite, "arguments");
    tcase_add_checked_fixture(tests, open_fixture, close_fixture);
    tcase_add_test(tests, option_structs);
    tcase_add_test(tests, null_pointers);
    tcase_add_test(tests, table_options);
    tcase_add_test(tests, calls_that_do_not_fit_the_table);
    tcase_add_test(tests, a_combiner_that_fails);
    tcase_add_test(tests, a_combiner_that_promised_not_to_fail);
    tcase_add_test(tests, a_wrong_list_request_moves_none);
    tcase_add_test(tests, scans_and_bookmarks);
    tcase_add_test(tests, checkpoint_ids);
    tcase_add_test(tests, the_group_of_a_key_is_fixed);
    return suite;
}
