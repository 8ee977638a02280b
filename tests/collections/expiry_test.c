/* Time to live: exact to the unit, kept by checkpoints, and freed without being read. */
#include "collections/items.h"

enum {
    ITEMS = TEST_SANITIZED ? 15000 : 30000,
    LIFETIME = 1000
};

static const sill_scope one_key = {.key = {"key", 3}};

static sill_collection *open_expiring(sill_store *store, uint32_t kind, int64_t time_to_live)
{
    return open_collection(store, "state",
                           (sill_collection_options){.kind = kind, .time_to_live = time_to_live});
}

/* True if there is more to free. */
static bool set_clock(sill_collection *collection, int64_t now)
{
    bool more = false;
    OK(sill_collection_advance_clock(collection, now, &more, &test_error));
    return more;
}

START_TEST(an_item_is_hidden_exactly_when_due_across_restores)
{
    const uint32_t kind = (uint32_t)_i;
    struct fixture fixture = fixture_open(MIB, 0);
    sill_collection *collection = open_expiring(fixture.store, kind, LIFETIME);
    set_clock(collection, 7);
    add_numbered(collection, kind, &one_key, 0, 1);
    set_clock(collection, 7 + LIFETIME - 1);
    ck_assert_uint_eq(size_of(collection, &one_key), 1);
    checkpoint(fixture.store, 1);
    set_clock(collection, 7 + LIFETIME);
    ck_assert_uint_eq(size_of(collection, &one_key), 0);
    checkpoint(fixture.store, 2);
    sill_collection_close(collection);

    fixture_reopen(&fixture);
    collection = open_expiring(fixture.store, kind, LIFETIME);
    ck_assert_uint_eq(size_of(collection, &one_key), 0);
    set_clock(collection, 7);
    ck_assert_uint_eq(size_of(collection, &one_key), 0);
    restore(fixture.store, 1);
    ck_assert_uint_eq(size_of(collection, &one_key), 1);
    set_clock(collection, 7 + LIFETIME);
    ck_assert_uint_eq(size_of(collection, &one_key), 0);
    sill_collection_close(collection);
    fixture_close(&fixture);
}
END_TEST

START_TEST(items_of_a_large_collection_expire_one_by_one_and_free_their_disk)
{
    const uint32_t kinds[] = {SILL_COLLECTION_LIST, SILL_COLLECTION_MAP};
    const uint32_t kind = kinds[_i];
    struct fixture fixture = fixture_open(MIB, pool_flags_of_round(_i));
    sill_collection *collection = open_expiring(fixture.store, kind, LIFETIME);
    set_clock(collection, 0);
    add_numbered(collection, kind, &one_key, 0, ITEMS / 2);
    set_clock(collection, 1);
    add_numbered(collection, kind, &one_key, ITEMS / 2, ITEMS / 2);
    ck_assert_uint_gt(disk_bytes_at_rest(&fixture), ITEMS * 90);
    set_clock(collection, LIFETIME);
    expect_numbered(collection, kind, &one_key, ITEMS / 2, ITEMS / 2);

    const uint64_t rows = count_all_rows(fixture.store);
    ck_assert(set_clock(collection, 2 * LIFETIME));
    ck_assert_uint_eq(size_of(collection, &one_key), 0);
    ck_assert_uint_lt(rows - count_all_rows(fixture.store), 1000); /* One step is small. */
    while (set_clock(collection, 2 * LIFETIME)) {
    }
    ck_assert_uint_eq(count_all_rows(fixture.store), 0);
    ck_assert_uint_lt(disk_bytes_at_rest(&fixture), 512 * KIB);
    sill_collection_close(collection);
    fixture_close(&fixture);
}
END_TEST

/* Each key is written once and never read. The clock moves far too seldom to free them itself. */
START_TEST(writes_alone_keep_the_garbage_bounded)
{
    const uint64_t keys_per_tick = ITEMS / 10;
    struct fixture fixture = fixture_open(MIB, SILL_POOL_NO_WORKERS);
    sill_collection *values = open_expiring(fixture.store, SILL_COLLECTION_VALUE, 2);
    for (int64_t tick = 0; tick < 20; tick++) {
        set_clock(values, tick);
        for (uint64_t i = 0; i < keys_per_tick; i++) {
            struct number_key key;
            const sill_scope scope = {.key = number_key(&key, (uint64_t)tick * keys_per_tick + i)};
            add_numbered(values, SILL_COLLECTION_VALUE, &scope, (uint64_t)tick * keys_per_tick + i,
                         1);
        }
    }
    /* Two ticks are alive, and each value has a note. */
    ck_assert_uint_eq(count_all_rows(fixture.store), 2 * keys_per_tick * 2);
    ck_assert_uint_lt(disk_bytes_at_rest(&fixture), 20 * keys_per_tick * 100 / 2);
    sill_collection_close(values);
    fixture_close(&fixture);
}
END_TEST

START_TEST(an_item_that_is_often_written_leaves_few_notes)
{
    struct fixture fixture = fixture_open(MIB, 0);
    sill_collection *values = open_expiring(fixture.store, SILL_COLLECTION_VALUE, LIFETIME);
    for (int64_t now = 0; now < 5 * LIFETIME; now++) {
        set_clock(values, now);
        ck_assert_uint_eq(size_of(values, &one_key), now > 0);
        OK(sill_collection_put(values, &one_key, &(sill_item){0}, &test_error));
    }
    ck_assert_uint_le(count_all_rows(fixture.store), 1 + 10);
    sill_collection_close(values);
    fixture_close(&fixture);
}
END_TEST

START_TEST(deadlines_stop_at_the_end_of_time)
{
    const uint32_t kind = SILL_COLLECTION_LIST;
    struct fixture fixture = fixture_open(MIB, 0);
    sill_collection *list = open_expiring(fixture.store, kind, INT64_MAX);
    set_clock(list, INT64_MIN);
    add_numbered(list, kind, &one_key, 0, 1);
    set_clock(list, -2);
    expect_numbered(list, kind, &one_key, 0, 1);
    set_clock(list, 5);
    add_numbered(list, kind, &one_key, 1, 1);
    set_clock(list, INT64_MAX - 1);
    expect_numbered(list, kind, &one_key, 1, 1);
    set_clock(list, INT64_MAX);
    add_numbered(list, kind, &one_key, 2, 1);
    expect_numbered(list, kind, &one_key, 0, 0);
    set_clock(list, INT64_MAX);
    ck_assert_uint_eq(count_all_rows(fixture.store), 0);
    sill_collection_close(list);
    fixture_close(&fixture);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("time to live");
    TCase *expiry = test_case(suite, "expiry");
    tcase_add_loop_test(expiry, an_item_is_hidden_exactly_when_due_across_restores, 0, KIND_COUNT);
    tcase_add_loop_test(expiry, items_of_a_large_collection_expire_one_by_one_and_free_their_disk,
                        0, 2);
    tcase_add_test(expiry, writes_alone_keep_the_garbage_bounded);
    tcase_add_test(expiry, an_item_that_is_often_written_leaves_few_notes);
    tcase_add_test(expiry, deadlines_stop_at_the_end_of_time);
    return suite;
}
