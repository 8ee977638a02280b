/* What windowed storage promises beyond its model: size, cost, extremes and refusals. */
#include "collections/items.h"

enum {
    KEYS = TEST_SANITIZED ? 20000 : 30000
};

static sill_storage *open_storage(sill_store *store, uint32_t flags)
{
    const sill_storage_options options = {sizeof options, flags, 100};
    sill_storage *storage = NULL;
    OK(sill_storage_open(store, "windows", &options, &storage, &test_error));
    return storage;
}

static uint64_t count_windows(sill_storage *storage)
{
    uint64_t count = 0;
    OK(sill_storage_count_windows(storage, &count, &test_error));
    return count;
}

static void expect_all_keys(sill_storage *storage, sill_window window)
{
    sill_buffer bookmark = {0};
    sill_stored_page page = {0};
    uint64_t next = 0;
    do {
        OK(sill_storage_read(storage, &window, NULL, 0, &bookmark, &page, &test_error));
        REQUIRE(page.byte_memory.capacity < MIB, "a page has grown too large");
        for (size_t i = 0; i < page.count; i++, next++) {
            REQUIRE(number_of_key(page.rows[i].slot.key) == next &&
                        bytes_equal(page.rows[i].value, test_noise(next, 100)),
                    "key %" PRIu64 " is wrong", next);
        }
    } while (page.more != 0);
    ck_assert_uint_eq(next, KEYS);
    sill_stored_page_free(&page);
    sill_buffer_free(&bookmark);
}

START_TEST(one_window_outgrows_memory_and_leaves_nothing_behind)
{
    struct fixture fixture = fixture_open(MIB, 0);
    sill_storage *storage = open_storage(fixture.store, _i % 2 == 0 ? 0 : SILL_STORAGE_SESSIONS);
    const sill_window window = {0, 50};
    for (uint64_t i = 0; i < KEYS; i++) {
        struct number_key key;
        const sill_slot slot = {.window = window, .key = number_key(&key, i)};
        OK(sill_storage_put(storage, &slot, test_noise(i, 100), &test_error));
    }
    ck_assert_uint_gt(disk_bytes_at_rest(&fixture), KEYS * 90);
    expect_all_keys(storage, window);
    ck_assert_uint_eq(count_windows(storage), 1);
    ck_assert_uint_lt(pool_stats(fixture.pool).memory_bytes_peak, 2 * MIB);

    OK(_i / 2 == 0 ? sill_storage_purge(storage, 100, &test_error)
                   : sill_storage_remove_window(storage, window, &test_error));
    ck_assert_uint_eq(count_all_rows(fixture.store), 0);
    ck_assert_uint_lt(disk_bytes_at_rest(&fixture), MIB);
    sill_storage_close(storage);
    fixture_close(&fixture);
}
END_TEST

START_TEST(a_session_moves_without_its_value_or_its_collections)
{
    const uint32_t kind = SILL_COLLECTION_LIST;
    struct fixture fixture = fixture_open(MIB, SILL_POOL_NO_WORKERS);
    sill_storage *storage = open_storage(fixture.store, SILL_STORAGE_SESSIONS);
    sill_collection *list =
        open_collection(fixture.store, "events",
                        (sill_collection_options){.kind = kind, .flags = SILL_COLLECTION_SESSIONS});
    sill_slot slot = {.window = {0, 1}, .key = text("key")};
    sill_stored_page page = {0};
    OK(sill_storage_put(storage, &slot, test_noise(1, 2 * MIB), &test_error));
    OK(sill_storage_find_sessions(storage, &slot, &page, &test_error));
    add_numbered(list, kind, &(sill_scope){.key = slot.key, .window = page.rows[0].session}, 0,
                 KEYS);
    OK(sill_store_spill(fixture.store, &test_error));
    const uint64_t before = store_stats(fixture.store).spilled_bytes;

    for (int64_t reach = 1; reach <= 90; reach++) {
        const sill_window wider = {-reach, reach};
        OK(sill_storage_migrate(storage, &slot, wider, &test_error));
        slot.window = wider;
    }
    OK(sill_store_spill(fixture.store, &test_error));
    ck_assert_uint_lt(store_stats(fixture.store).spilled_bytes - before, 256 * KIB);
    OK(sill_storage_find_sessions(storage, &slot, &page, &test_error));
    ck_assert(page.count == 1 && bytes_equal(page.rows[0].value, test_noise(1, 2 * MIB)));
    expect_numbered(list, kind, &(sill_scope){.key = slot.key, .window = page.rows[0].session}, 0,
                    KEYS);
    sill_stored_page_free(&page);
    sill_collection_close(list);
    sill_storage_close(storage);
    fixture_close(&fixture);
}
END_TEST

START_TEST(windows_reach_both_ends_of_time)
{
    const sill_window windows[] = {
        {INT64_MIN, INT64_MIN + 1}, {INT64_MIN + 1, INT64_MAX - 1}, {INT64_MAX - 1, INT64_MAX}};
    struct fixture fixture = fixture_open(MIB, 0);
    sill_storage *storage = open_storage(fixture.store, _i == 0 ? 0 : SILL_STORAGE_SESSIONS);
    for (size_t i = COUNT_OF(windows); i-- > 0;) {
        OK(sill_storage_put(storage, &(sill_slot){.window = windows[i]}, text(""), &test_error));
    }
    OK(sill_storage_purge(storage, INT64_MIN, &test_error));
    sill_window window;
    for (size_t i = 0; i < COUNT_OF(windows); i++) {
        OK(sill_storage_next_window(storage, i > 0 ? &window : NULL, &window, &test_error));
        ck_assert(window.start == windows[i].start && window.end == windows[i].end);
    }
    EXPECT(SILL_NOT_FOUND, sill_storage_next_window(storage, &window, &window, &test_error));
    OK(sill_storage_purge(storage, INT64_MAX - 1, &test_error));
    ck_assert_uint_eq(count_windows(storage), 1);
    OK(sill_storage_purge(storage, INT64_MAX, &test_error));
    ck_assert_uint_eq(count_all_rows(fixture.store), 0);
    sill_storage_close(storage);
    fixture_close(&fixture);
}
END_TEST

START_TEST(wrong_arguments_are_refused)
{
    struct fixture fixture = fixture_open(MIB, 0);
    sill_storage *storage = open_storage(fixture.store, 0);
    sill_storage *other = NULL;
    EXPECT(SILL_INVALID, sill_storage_open(fixture.store, "windows", NULL, &other, &test_error));
    expect_message("bucket span 100");
    ck_assert_ptr_null(other);

    const sill_bytes value = text("value");
    sill_slot slot = {.window = {5, 5}};
    EXPECT(SILL_INVALID, sill_storage_put(storage, &slot, value, &test_error));
    expect_message("must start before it ends");
    slot = (sill_slot){.window = {5, 6}, .group = 1};
    EXPECT(SILL_INVALID, sill_storage_put(storage, &slot, value, &test_error));
    slot = (sill_slot){.window = {5, 6}, .key = test_noise(1, SILL_ITEM_KEY_SIZE_MAX + 1)};
    EXPECT(SILL_LIMIT, sill_storage_put(storage, &slot, value, &test_error));
    slot.key.size = 1;
    EXPECT(SILL_INVALID, sill_storage_put(storage, &slot, (sill_bytes){NULL, 1}, &test_error));
    EXPECT(SILL_INVALID, sill_storage_put(storage, NULL, value, &test_error));
    EXPECT(SILL_INVALID, sill_storage_migrate(storage, &slot, (sill_window){5, 9}, &test_error));
    expect_message("SILL_STORAGE_SESSIONS");

    sill_stored_page page = {0};
    const sill_span keys = SILL_SPAN_ALL;
    sill_buffer bookmark = {.data = "not a bookmark", .size = 11};
    EXPECT(SILL_INVALID, sill_storage_find_sessions(storage, &slot, &page, &test_error));
    EXPECT(SILL_INVALID, sill_storage_read(storage, NULL, &keys, 0, NULL, &page, &test_error));
    EXPECT(SILL_INVALID, sill_storage_read(storage, NULL, NULL, 0, &bookmark, &page, &test_error));
    ck_assert_uint_eq(count_all_rows(fixture.store), 0);
    sill_storage_close(storage);
    fixture_close(&fixture);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("storage");
    TCase *storage = test_case(suite, "storage");
    tcase_add_loop_test(storage, one_window_outgrows_memory_and_leaves_nothing_behind, 0, 4);
    tcase_add_test(storage, a_session_moves_without_its_value_or_its_collections);
    tcase_add_loop_test(storage, windows_reach_both_ends_of_time, 0, 2);
    tcase_add_test(storage, wrong_arguments_are_refused);
    return suite;
}
