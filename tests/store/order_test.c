/* Sorting and merging take short cuts through the first bytes that differ. So these scan many runs
 * of addresses that differ early, late, or only in their lengths, times or fields. */
#include <stdio.h>
#include <stdlib.h>

#include "store/fixture.h"

enum {
    ENTRIES = 6000,
    RUNS = 37,
    GROUPS = 3,
    TEXT_SIZE_MAX = 160
};

enum shape {
    SHORT_OF_ANY_BYTE,
    DECIMAL_AFTER_A_PREFIX,
    PAST_ANY_PREFIX_THAT_IS_KEPT,
    ZEROS_OF_MANY_LENGTHS,
    CLUSTERS,
    FEW_KEYS_MANY_TIMES,
    FEW_KEYS_MANY_FIELDS,
    SHAPES
};

struct text {
    char bytes[TEXT_SIZE_MAX];
    size_t size;
};

struct entry {
    uint32_t group;
    int64_t time;
    struct text key;
    struct text field;
    uint32_t serial;
};

static struct text padded_number(int width, uint64_t number)
{
    struct text text;
    text.size = (size_t)snprintf(text.bytes, sizeof text.bytes, "%0*" PRIu64, width, number);
    return text;
}

static struct entry make_entry(enum shape shape, uint64_t *random)
{
    struct entry entry = {.group = (uint32_t)test_random_below(random, GROUPS)};
    const uint64_t number = test_random_below(random, ENTRIES / GROUPS);
    entry.key = padded_number(20, number % 3);
    switch (shape) {
    case SHORT_OF_ANY_BYTE:
        entry.key.size = number % 10;
        memcpy(entry.key.bytes, test_noise(number, entry.key.size).data, entry.key.size);
        break;
    case DECIMAL_AFTER_A_PREFIX:
    case PAST_ANY_PREFIX_THAT_IS_KEPT:
        entry.key = padded_number(shape == DECIMAL_AFTER_A_PREFIX ? 16 : 100, number);
        break;
    case ZEROS_OF_MANY_LENGTHS:
        entry.key = (struct text){.size = number % 40};
        entry.field = (struct text){.size = number / 40};
        break;
    case CLUSTERS:
        entry.key = padded_number(30, number);
        entry.key.bytes[number % 4 * 7] = 'x';
        break;
    case FEW_KEYS_MANY_TIMES:
        entry.time = (int64_t)(number << (number % 2 * 54)) - 500;
        break;
    default:
        entry.field = padded_number(12, number);
    }
    return entry;
}

static int compare_texts(const struct text *a, const struct text *b)
{
    const int order = memcmp(a->bytes, b->bytes, a->size < b->size ? a->size : b->size);
    return order != 0 ? order : (int)a->size - (int)b->size;
}

static int compare_entries(const void *a, const void *b, void *time_major)
{
    const struct entry *left = a;
    const struct entry *right = b;
    const int by_key = compare_texts(&left->key, &right->key);
    const int by_time = (left->time > right->time) - (left->time < right->time);
    const int orders[] = {(int)left->group - (int)right->group,
                          *(bool *)time_major ? by_time : 0,
                          by_key,
                          by_time,
                          compare_texts(&left->field, &right->field),
                          (int)left->serial - (int)right->serial};
    size_t first = 0;
    while (orders[first] == 0 && first + 1 < COUNT_OF(orders)) {
        first++;
    }
    return orders[first];
}

/* Each entry's items are serial numbers, so equal addresses show the order of their runs too. */
static void expect_order(sill_table *table, const struct entry *sorted, bool backward)
{
    sill_scan scan = SILL_SCAN_INIT;
    scan.flags = backward ? SILL_SCAN_BACKWARD : 0;
    scan.rows_max = ENTRIES + 1;
    scan.bytes_max = UINT32_MAX;
    sill_page page = {0};
    OK(sill_table_scan(table, &scan, NULL, &page, &test_error));
    ck_assert_uint_eq(page.count, ENTRIES);
    for (size_t start = 0, end = 0; start < ENTRIES; start = end) {
        for (end = start + 1; end < ENTRIES && page.rows[end].item > 0; end++) {
        }
        const struct entry *list = sorted + (backward ? ENTRIES - end : start);
        for (size_t i = start; i < end; i++) {
            const uint32_t *serial = &list[i - start].serial;
            REQUIRE(bytes_equal(page.rows[i].value, (sill_bytes){serial, sizeof *serial}),
                    "row %zu is out of order", i);
        }
    }
    sill_page_free(&page);
}

START_TEST(many_runs_merge_in_order)
{
    bool time_major = _i % 2 == 1;
    uint64_t random = test_seed(_i);
    sill_pool *pool = open_pool(256 * MIB, SILL_POOL_NO_WORKERS);
    sill_store_options options = SILL_STORE_OPTIONS_INIT;
    options.group_count = GROUPS;
    sill_store *store = NULL;
    OK(sill_store_open(pool, test_directory(), &options, &store, &test_error));
    sill_table *table =
        open_table(store, "t", SILL_RULE_APPEND, 0, time_major ? SILL_TABLE_TIME_MAJOR : 0);
    struct entry *entries = malloc(ENTRIES * sizeof *entries);
    for (uint32_t i = 0; i < ENTRIES; i++) {
        struct entry *entry = &entries[i];
        *entry = make_entry((enum shape)(_i / 2), &random);
        entry->serial = i;
        const sill_address address = {.key = {entry->key.bytes, entry->key.size},
                                      .field = {entry->field.bytes, entry->field.size},
                                      .time = entry->time,
                                      .group = entry->group};
        OK(sill_table_append(table, &address, (sill_bytes){&i, sizeof i}, &test_error));
        if (i >= ENTRIES / 2 && i % (ENTRIES / 2 / RUNS) == 0) { /* A large run keeps off merges. */
            OK(sill_store_spill(store, &test_error));
        }
    }
    qsort_r(entries, ENTRIES, sizeof *entries, compare_entries, &time_major);
    expect_order(table, entries, false);
    expect_order(table, entries, true);
    free(entries);
    sill_store_close(store);
    sill_pool_close(pool);
}
END_TEST

/* In some buckets the key is found by its hash, in some by a search, and in some on disk. */
START_TEST(one_key_is_found_in_every_kind_of_layer)
{
    enum {
        WINDOWS = 50,
        SPAN = 10
    };
    struct fixture fixture = fixture_open(0, SILL_POOL_NO_WORKERS);
    sill_table *table = open_table(fixture.store, "t", SILL_RULE_REPLACE, SPAN, 0);
    int64_t times[2 * WINDOWS];
    size_t count = 0;
    for (int64_t window = 0; window < WINDOWS; window++) {
        put_text(table, "other", window * SPAN + (window % 7 == 0), "x");
        for (int64_t i = 0; i < window % 3; i++) {
            times[count] = window * SPAN + i;
            const sill_address address = {.key = text("k"),
                                          .field = text(window % 5 == 0 ? "f" : ""),
                                          .time = times[count++]};
            OK(sill_table_put(table, &address, text("v"), &test_error));
        }
        if (window == WINDOWS / 3) {
            OK(sill_store_spill(fixture.store, &test_error));
        }
    }
    const bool backward = _i % 2 == 1;
    sill_scan scan = SILL_SCAN_INIT;
    scan.flags = backward ? SILL_SCAN_BACKWARD : 0;
    scan.rows_max = _i < 2 ? 3 : 0;
    scan.range.key = (sill_span){text("k"), text("k"), SILL_SPAN_THROUGH, 0};
    sill_buffer bookmark = {0};
    sill_page page = {0};
    size_t seen = 0;
    do {
        OK(sill_table_scan(table, &scan, &bookmark, &page, &test_error));
        for (size_t i = 0; i < page.count && seen++ < count; i++) {
            ck_assert_int_eq(page.rows[i].address.time, times[backward ? count - seen : seen - 1]);
        }
    } while (page.more && seen <= count);
    ck_assert_uint_eq(seen, count);
    sill_page_free(&page);
    sill_buffer_free(&bookmark);
    fixture_close(&fixture);
}
END_TEST

enum {
    CHAINED_KEYS = 300,
    CHAINED_TIMES = 64,
    CHAINED_FIELDS = 2
};

/* The scan's rows must be those that `present` has from time `first` through `last`. */
static void expect_key(sill_table *table, uint64_t number, int64_t first, int64_t last,
                       bool backward, const bool *present)
{
    struct number_key key;
    sill_scan scan = SILL_SCAN_INIT;
    scan.flags = backward ? SILL_SCAN_BACKWARD : 0;
    scan.range.time_first = first;
    scan.range.time_last = last;
    scan.range.key =
        (sill_span){number_key(&key, number), number_key(&key, number), SILL_SPAN_THROUGH, 0};
    sill_page page = {0};
    OK(sill_table_scan(table, &scan, NULL, &page, &test_error));
    size_t seen = 0;
    for (int64_t place = first * CHAINED_FIELDS; place < (last + 1) * CHAINED_FIELDS; place++) {
        if (present[place]) {
            ck_assert(seen++ < page.count);
            const sill_address *found = &page.rows[backward ? page.count - seen : seen - 1].address;
            ck_assert(found->time * CHAINED_FIELDS + (int64_t)found->field.size == place);
        }
    }
    ck_assert(seen == page.count);
    sill_page_free(&page);
}

/* As in a session store. Low keys get more entries than a key chain may have, and high ones few. */
START_TEST(one_key_is_scanned_between_its_writes)
{
    struct fixture fixture = fixture_open(0, pool_flags_of_round(_i));
    sill_table *table = open_table(fixture.store, "t", SILL_RULE_REPLACE, CHAINED_TIMES / 2, 0);
    static bool present[CHAINED_KEYS][CHAINED_TIMES * CHAINED_FIELDS];
    memset(present, 0, sizeof present);
    uint64_t random = test_seed(_i);
    for (int64_t step = 1; step <= 9000; step++) {
        struct number_key key;
        const uint64_t number = test_random_below(
            &random, 1 + test_random_below(&random, 1 + test_random_below(&random, CHAINED_KEYS)));
        const uint64_t place = test_random_below(&random, COUNT_OF(present[0]));
        const sill_address address = {.key = number_key(&key, number),
                                      .field = {"f", place % CHAINED_FIELDS},
                                      .time = (int64_t)place / CHAINED_FIELDS};
        present[number][place] = test_random_below(&random, 4) > 0;
        OK(present[number][place] ? sill_table_put(table, &address, text("v"), &test_error)
                                  : sill_table_delete(table, &address, &test_error));
        expect_key(table, number, (int64_t)test_random_below(&random, CHAINED_TIMES / 2),
                   CHAINED_TIMES - 1 - (int64_t)test_random_below(&random, CHAINED_TIMES / 2),
                   step % 2 == 0, present[number]);
        if (step % 3000 == 0) {
            checkpoint(fixture.store, step);
        }
    }
    fixture_close(&fixture);
}
END_TEST

/* The writer is faster than the worker, so it keeps taking over the ends of its spills. */
START_TEST(spills_that_two_threads_share_are_whole)
{
    struct fixture fixture = fixture_open(12 * MIB, 0);
    sill_table *table = open_table(fixture.store, "t", SILL_RULE_REPLACE, 1, 0);
    const struct series evens = {.count = 30000, .stride = 2, .value_size = 1000};
    const struct series odds = {.first = 1, .count = 30000, .stride = 2, .value_size = 500};
    series_put(table, evens);
    series_put(table, odds);
    series_delete(table, (struct series){.first = 50000, .count = 10000});
    checkpoint(fixture.store, 1);
    fixture_reopen(&fixture);
    table = open_table(fixture.store, "t", SILL_RULE_REPLACE, 1, 0);
    series_expect(table, (struct series){.count = 25000, .stride = 2, .value_size = 1000});
    series_expect(table,
                  (struct series){.first = 1, .count = 25000, .stride = 2, .value_size = 500});
    ck_assert_uint_eq(count_rows(table), 50000);
    fixture_close(&fixture);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("order");
    TCase *order = test_case(suite, "order");
    tcase_add_loop_test(order, many_runs_merge_in_order, 0, 2 * SHAPES);
    tcase_add_loop_test(order, one_key_is_found_in_every_kind_of_layer, 0, 4);
    tcase_add_loop_test(order, one_key_is_scanned_between_its_writes, 0, 2);
    tcase_add_test(order, spills_that_two_threads_share_are_whole);
    return suite;
}
