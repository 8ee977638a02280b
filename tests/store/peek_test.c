/* Peeking gives what a scan gives, but for long values; and a reader can outlast its checkpoint. */
#include "store/system.h"

/* Rows as bytes, with their values cut as a peek cuts them. */
static bool transcribe(void *context, const sill_row *row, uint64_t value_size)
{
    const size_t kept = value_size < SILL_PEEK_SIZE_MAX ? value_size : SILL_PEEK_SIZE_MAX;
    const uint64_t numbers[] = {row->item, value_size, (uint64_t)row->address.time};
    const sill_bytes parts[] = {
        {numbers, sizeof numbers}, row->address.key, row->address.field, {row->value.data, kept}};
    sill_buffer *transcript = context;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        OK(sill_buffer_reserve(transcript, transcript->size + parts[i].size + 1, &test_error));
        memcpy((char *)transcript->data + transcript->size, parts[i].data, parts[i].size);
        transcript->size += parts[i].size;
    }
    return true;
}

/* Between the pages of the scan, so that each must leave the other's cursors alone. */
static void expect_peek_to_match_scan(sill_table *table, const sill_scan *scan)
{
    sill_buffer scanned = {0};
    sill_buffer peeked = {0};
    sill_buffer bookmark = {0};
    sill_page page = {.more = 1};
    for (int turn = 0; page.more; turn++) {
        if (turn < 2) {
            peeked.size = 0;
            OK(sill_table_peek(table, &scan->range, scan->flags, transcribe, &peeked, &test_error));
        }
        OK(sill_table_scan(table, scan, &bookmark, &page, &test_error));
        for (size_t i = 0; i < page.count; i++) {
            transcribe(&scanned, &page.rows[i], page.rows[i].value.size);
        }
    }
    REQUIRE(bytes_equal(bytes_of(peeked), bytes_of(scanned)), "%zu bytes of rows, not %zu",
            peeked.size, scanned.size);
    sill_page_free(&page);
    sill_buffer_free(&bookmark);
    sill_buffer_free(&peeked);
    sill_buffer_free(&scanned);
}

/* Noise, one byte over and over, or noise and then that: LZ4 stores each in another way. */
static sill_bytes draw_bytes(uint64_t *random, size_t size, sill_buffer *room)
{
    OK(sill_buffer_reserve(room, size + 1, &test_error));
    memset(room->data, 'x', size);
    const size_t noisy = size * test_random_below(random, 3) / 2;
    memcpy(room->data, test_noise(test_random(random), noisy).data, noisy);
    return (sill_bytes){room->data, size};
}

static void write_at_random(sill_store *store, sill_table *table, sill_rule rule, uint64_t *random)
{
    static const size_t sizes[] = {0,         64 * KIB - 1, 64 * KIB, 64 * KIB + 1,
                                   256 * KIB, 300 * KIB,    3 * MIB};
    sill_buffer rooms[2] = {{0}, {0}};
    for (int i = 0; i < 120; i++) {
        struct number_key key;
        const uint64_t kind = test_random_below(random, 40);
        const sill_address address = {
            .key = number_key(&key, test_random_below(random, 6)),
            .field = draw_bytes(random, kind == 0 ? SILL_KEY_SIZE_MAX : 0, &rooms[0]),
            .time = (int64_t)test_random_below(random, 3) * 6};
        const size_t size = kind < 8 ? sizes[test_random_below(random, COUNT_OF(sizes))] : kind;
        const sill_bytes value = draw_bytes(random, size, &rooms[1]);
        OK(kind == 8                  ? sill_table_delete(table, &address, &test_error)
           : rule == SILL_RULE_APPEND ? sill_table_append(table, &address, value, &test_error)
                                      : sill_table_put(table, &address, value, &test_error));
        OK(kind == 9 ? sill_store_spill(store, &test_error) : SILL_OK);
    }
    sill_buffer_free(&rooms[0]);
    sill_buffer_free(&rooms[1]);
}

START_TEST(a_peek_is_a_scan_with_values_cut)
{
    uint64_t random = test_seed(_i);
    test_context("SILL_SEED=%" PRIu64, random);
    const uint64_t choices = test_random(&random);
    const sill_rule rule = choices & 1 ? SILL_RULE_APPEND : SILL_RULE_REPLACE;
    struct fixture fixture = fixture_open(choices & 2 ? MIB : 0, pool_flags_of_round(_i));
    sill_table *table =
        open_table(fixture.store, "state", rule, 10, choices & 4 ? SILL_TABLE_TIME_MAJOR : 0);
    write_at_random(fixture.store, table, rule, &random);
    sill_scan scan = SILL_SCAN_INIT;
    expect_peek_to_match_scan(table, &scan);
    OK(sill_store_spill(fixture.store, &test_error));
    scan.flags = SILL_SCAN_ACROSS_BUCKETS;
    expect_peek_to_match_scan(table, &scan);
    struct number_key key;
    scan.range.key = (sill_span){number_key(&key, 3), number_key(&key, 3), SILL_SPAN_THROUGH, 0};
    scan.range.time_first = 1;
    expect_peek_to_match_scan(table, &scan);
    fixture_close(&fixture);
}
END_TEST

static bool note_size_and_stop(void *context, const sill_row *row, uint64_t value_size)
{
    ck_assert_uint_eq(row->value.size, SILL_PEEK_SIZE_MAX);
    *(uint64_t *)context = value_size;
    return false;
}

START_TEST(a_huge_value_is_checked_but_not_loaded)
{
    struct fixture fixture = fixture_open(0, 0);
    sill_table *table = open_values(fixture.store, "state");
    sill_buffer value = {0};
    OK(sill_buffer_reserve(&value, 16 * MIB, &test_error));
    for (; value.size < 16 * MIB; value.size += MIB) {
        memcpy((char *)value.data + value.size, test_noise(value.size, MIB).data, MIB);
    }
    OK(sill_table_put(table, &(sill_address){.key = text("a")}, bytes_of(value), &test_error));
    put_text(table, "b", 0, "never shown");
    checkpoint(fixture.store, 1);
    sill_buffer_free(&value);

    sill_pool *pool = open_pool(0, 0);
    sill_store *reader = open_store(pool, fixture.directory, SILL_STORE_READ_ONLY);
    table = open_values(reader, "state");
    const sill_range all = SILL_RANGE_ALL;
    uint64_t size = 0;
    OK(sill_table_peek(table, &all, 0, note_size_and_stop, &size, &test_error));
    ck_assert_uint_eq(size, 16 * MIB);
    ck_assert_uint_lt(pool_stats(pool).memory_bytes_peak, 8 * MIB);

    struct listing files = list_files(fixture.directory, ".run");
    sill_buffer file = read_file(fixture.directory, files.files[0].name);
    ((char *)file.data)[12 * MIB] ^= 1;
    write_file(fixture.directory, files.files[0].name, bytes_of(file));
    EXPECT(SILL_CORRUPT, sill_table_peek(table, &all, 0, note_size_and_stop, &size, &test_error));
    EXPECT(SILL_INVALID, sill_table_peek(table, &all, 0, NULL, NULL, &test_error));
    EXPECT(SILL_INVALID,
           sill_table_peek(table, &all, SILL_SCAN_BACKWARD, transcribe, NULL, &test_error));
    sill_buffer_free(&file);
    listing_free(&files);
    sill_store_close(reader);
    sill_pool_close(pool);
    fixture_close(&fixture);
}
END_TEST

START_TEST(held_files_outlast_their_checkpoint)
{
    const struct series series = {.count = 1000, .value_size = 100};
    struct fixture fixture = fixture_open(0, SILL_POOL_NO_WORKERS);
    sill_table *table = open_values(fixture.store, "state");
    series_put(table, series);
    checkpoint(fixture.store, 1);
    sill_store *holder =
        open_store(fixture.pool, fixture.directory, SILL_STORE_READ_ONLY | SILL_STORE_HOLD_FILES);
    sill_store *other = open_store(fixture.pool, fixture.directory, SILL_STORE_READ_ONLY);

    OK(sill_table_drop(table, &test_error));
    checkpoint_and_commit(fixture.store, 2);
    ck_assert_uint_eq(count_files(fixture.directory, ".run"), 0);
    series_expect(open_values(holder, "state"), series);
    EXPECT(SILL_GONE, series_read(open_values(other, "state"), series));
    sill_store_close(holder);
    sill_store_close(other);
    fixture_close(&fixture);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("peek");
    TCase *tests = test_case(suite, "peek");
    tcase_add_loop_test(tests, a_peek_is_a_scan_with_values_cut, 0, test_rounds(6));
    tcase_add_test(tests, a_huge_value_is_checked_but_not_loaded);
    tcase_add_test(tests, held_files_outlast_their_checkpoint);
    return suite;
}
