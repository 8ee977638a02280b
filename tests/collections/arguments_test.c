/* What collections refuse, and how they behave at the edges of their contract. */
#include <pthread.h>

#include "collections/items.h"

static struct fixture fixture;
static sill_collection *collection;

static void set_up(void)
{
    fixture = fixture_open(MIB, 0);
    collection = NULL;
}

static void tear_down(void)
{
    sill_collection_close(collection);
    fixture_close(&fixture);
}

static void open_kind(uint32_t kind)
{
    collection = open_collection(fixture.store, "state", (sill_collection_options){.kind = kind});
}

static sill_status add(sill_item item)
{
    return sill_collection_add(collection, NULL, &item, 1, &test_error);
}

START_TEST(wrong_options_are_refused)
{
    const sill_collection_options wrong[] = {
        {.kind = KIND_COUNT},
        {.flags = 2},
        {.bucket_span = -1},
        {.time_to_live = -1},
        {.bucket_span = 1, .time_to_live = 1},
        {.flags = SILL_COLLECTION_SESSIONS, .bucket_span = 1},
        {.kind = SILL_COLLECTION_LIST, .aggregate = &concatenation},
    };
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        EXPECT(SILL_INVALID, try_open_collection(fixture.store, "state", wrong[i], &collection));
        ck_assert_ptr_null(collection);
    }
    sill_table *table = NULL;
    EXPECT(SILL_NOT_FOUND, sill_store_table_at(fixture.store, 0, &table, &test_error));
}
END_TEST

START_TEST(a_name_keeps_its_options)
{
    open_kind(SILL_COLLECTION_COMBINING);
    sill_collection_close(collection);
    sill_aggregate renamed = concatenation;
    renamed.name = "another";
    const sill_collection_options others[] = {
        {.kind = SILL_COLLECTION_VALUE},
        {.kind = SILL_COLLECTION_COMBINING, .time_to_live = 5},
        {.kind = SILL_COLLECTION_COMBINING, .flags = SILL_COLLECTION_SESSIONS},
        {.kind = SILL_COLLECTION_COMBINING, .aggregate = &renamed},
    };
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        EXPECT(SILL_INVALID, try_open_collection(fixture.store, "state", others[i], &collection));
        expect_message("aggregate concatenation");
    }
    sill_storage *storage = NULL;
    EXPECT(SILL_INVALID, sill_storage_open(fixture.store, "state", NULL, &storage, &test_error));
}
END_TEST

START_TEST(parts_that_the_kind_lacks_are_refused)
{
    open_kind(SILL_COLLECTION_SET);
    EXPECT(SILL_INVALID, add((sill_item){.value = text("member")}));
    expect_message("set have no value");
    EXPECT(SILL_INVALID, add((sill_item){.subkey = text("member")}));
    EXPECT(SILL_INVALID, add((sill_item){.position = 1}));
    EXPECT(SILL_INVALID, add((sill_item){.key = {NULL, 1}}));
    sill_selection selection = {0};
    EXPECT(SILL_INVALID, sill_collection_clear(collection, NULL, &selection, &test_error));
    expect_message("SILL_SELECTION_ALL");
    selection = (sill_selection)SILL_SELECTION_ALL;
    selection.key.kind = SILL_SPAN_PREFIX + 1;
    EXPECT(SILL_INVALID, sill_collection_contains(collection, NULL, &selection, &test_error));
    EXPECT(SILL_INVALID,
           sill_collection_contains(collection, &(sill_scope){.group = 1}, NULL, &test_error));
    EXPECT(SILL_INVALID, sill_collection_advance_clock(collection, 0, NULL, &test_error));
    EXPECT(SILL_INVALID, sill_collection_add(NULL, NULL, NULL, 0, &test_error));
    EXPECT(SILL_INVALID, sill_collection_add(collection, NULL, NULL, 1, &test_error));
    OK(sill_collection_add(collection, NULL, NULL, 0, &test_error));
    ck_assert_uint_eq(count_all_rows(fixture.store), 0);
}
END_TEST

START_TEST(a_refused_batch_adds_nothing)
{
    open_kind(_i == 0 ? SILL_COLLECTION_LIST : SILL_COLLECTION_COMBINING);
    const sill_item items[] = {{.value = text("good")},
                               {.key = {"key", _i == 0 ? 3 : 0}, .value = text("bad")}};
    EXPECT(SILL_INVALID, sill_collection_add(collection, NULL, items, 2, &test_error));
    ck_assert_uint_eq(count_all_rows(fixture.store), 0);
}
END_TEST

START_TEST(a_time_to_live_needs_a_clock_and_no_window)
{
    collection =
        open_collection(fixture.store, "state", (sill_collection_options){.time_to_live = 5});
    EXPECT(SILL_INVALID, add((sill_item){0}));
    expect_message("sill_collection_advance_clock");
    OK(sill_collection_advance_clock(collection, 0, NULL, &test_error));
    OK(add((sill_item){0}));
    EXPECT(SILL_INVALID,
           sill_collection_get(collection, &(sill_scope){.window = 1}, NULL, NULL, &test_error));
    EXPECT(SILL_INVALID, sill_collection_purge(collection, 1, &test_error));
    OK(sill_collection_get(collection, NULL, NULL, NULL, &test_error));
}
END_TEST

/* Zeros take twice their room in a field. */
START_TEST(keys_of_the_largest_size_work)
{
    static const uint8_t zeros[SILL_ITEM_KEY_SIZE_MAX + 1];
    const sill_bytes largest = {zeros, SILL_ITEM_KEY_SIZE_MAX};
    open_kind(SILL_COLLECTION_TWO_KEY_MAP);
    EXPECT(SILL_LIMIT, add((sill_item){.key = {zeros, sizeof zeros}}));
    expect_message("SILL_ITEM_KEY_SIZE_MAX");
    OK(add((sill_item){.key = largest, .subkey = largest}));
    OK(sill_store_spill(fixture.store, &test_error));

    sill_selection selection = SILL_SELECTION_ALL;
    selection.key = (sill_span){largest, largest, SILL_SPAN_THROUGH, 0};
    sill_buffer bookmark = {0};
    sill_item_page page = {0};
    OK(sill_collection_read(collection, NULL, &selection, 0, &bookmark, &page, &test_error));
    ck_assert(page.count == 1 && bytes_equal(page.items[0].key, largest) &&
              bytes_equal(page.items[0].subkey, largest));
    OK(sill_collection_read(collection, NULL, &selection, 0, &bookmark, &page, &test_error));
    ck_assert_uint_eq(page.count, 0);
    sill_item_page_free(&page);
    sill_buffer_free(&bookmark);
}
END_TEST

/* Emptying the map gives a session's items a new home, which a bookmark must not depend on. */
START_TEST(a_map_may_change_between_pages)
{
    const uint32_t kind = SILL_COLLECTION_MAP;
    collection =
        open_collection(fixture.store, "state",
                        (sill_collection_options){.kind = kind, .flags = SILL_COLLECTION_SESSIONS});
    sill_buffer bookmark = {0};
    sill_item_page page = {0};
    for (uint64_t next = 0; next < 10; next++) {
        add_numbered(collection, kind, NULL, 0, 10);
        OK(sill_collection_read(collection, NULL, NULL, 1, &bookmark, &page, &test_error));
        ck_assert(page.count == 1 && number_of_key(page.items[0].key) == next);
        OK(sill_collection_clear(collection, NULL, NULL, &test_error));
    }
    sill_item_page_free(&page);
    sill_buffer_free(&bookmark);
}
END_TEST

START_TEST(foreign_entries_are_reported)
{
    open_kind(SILL_COLLECTION_LIST_MULTIMAP);
    OK(add((sill_item){0}));
    const sill_address unended_key = {.field = text("key")};
    OK(sill_table_put(open_values(fixture.store, "state/items"), &unended_key, text(""),
                      &test_error));
    sill_item_page page = {0};
    EXPECT(SILL_CORRUPT, sill_collection_read(collection, NULL, NULL, 0, NULL, &page, &test_error));
    ck_assert_uint_eq(page.count, 0);
    put_text(open_values(fixture.store, "state/heads"), "", 0, "\377");
    EXPECT(SILL_CORRUPT, add((sill_item){0}));
    sill_item_page_free(&page);
}
END_TEST

enum {
    APPENDS = 5000
};

static void *append_many(void *unused)
{
    for (uint64_t i = 0; i < APPENDS; i++) {
        add_numbered(collection, SILL_COLLECTION_LIST, NULL, i, 1);
    }
    return unused;
}

START_TEST(threads_share_a_handle)
{
    open_kind(SILL_COLLECTION_LIST);
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, append_many, NULL), 0);
    append_many(NULL);
    ck_assert_int_eq(pthread_join(thread, NULL), 0);
    ck_assert_uint_eq(size_of(collection, NULL), 2 * APPENDS);
    ck_assert_uint_eq(count_rows(open_values(fixture.store, "state/items")), 2 * APPENDS);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("collection arguments");
    TCase *edges = test_case(suite, "edges");
    tcase_add_checked_fixture(edges, set_up, tear_down);
    tcase_add_test(edges, wrong_options_are_refused);
    tcase_add_test(edges, a_name_keeps_its_options);
    tcase_add_test(edges, parts_that_the_kind_lacks_are_refused);
    tcase_add_loop_test(edges, a_refused_batch_adds_nothing, 0, 2);
    tcase_add_test(edges, a_time_to_live_needs_a_clock_and_no_window);
    tcase_add_test(edges, keys_of_the_largest_size_work);
    tcase_add_test(edges, a_map_may_change_between_pages);
    tcase_add_test(edges, foreign_entries_are_reported);
    tcase_add_test(edges, threads_share_a_handle);
    return suite;
}
