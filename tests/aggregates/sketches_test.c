/* The stated errors of distinct and top, across merges and spills. */
#include <math.h>
#include <stdio.h>

#include "aggregates/tally.h"

#define STANDARD_ERROR 0.0081

enum {
    PARTS = 7,
    COUNTERS = 160,
    UNIVERSE = 5000,
    EVENTS = TEST_SANITIZED ? 3000 : 20000,
};

static const sill_measure distinct = {.kind = SILL_MEASURE_DISTINCT};
static const sill_measure top = {.kind = SILL_MEASURE_TOP};

/* Neighbouring numbers and similar names, as real columns hold them. */
static void add_number(const struct tally *tally, sill_buffer *to, uint64_t number, bool as_name)
{
    char name[32];
    sill_value value = INTEGER((int64_t)number);
    if (as_name) {
        (void)snprintf(name, sizeof name, "user-%" PRIu64, number);
        value = TEXT(name);
    }
    REQUIRE(try_add(tally, to, (sill_bytes){&value, sizeof value}, 0), "an add failed");
}

START_TEST(few_distinct_values_are_counted_in_four_bytes_each)
{
    struct tally tally = tally_open(&distinct, 1);
    for (int64_t count = 1; count < 4096; count++) {
        tally_add(&tally, INTEGER(count), 0);
        tally_add(&tally, REAL((double)count), 0);
        REQUIRE(tally_results(&tally)->integer == count, "%" PRId64 " were miscounted", count);
        REQUIRE(tally.accumulator.size == 4 + 4 * (size_t)count, "the accumulator is too large");
    }
    tally_close(&tally);
}
END_TEST

/* The limits are three standard deviations of what that many trials can measure. */
START_TEST(distinct_counts_have_the_stated_error)
{
    const uint64_t counts[] = {4200, 10000, 40000, 100000};
    const int trials = test_rounds(TEST_SANITIZED ? 4 : 40);
    double sums[COUNT_OF(counts)] = {0};
    double squares[COUNT_OF(counts)] = {0};
    struct tally tally = tally_open(&distinct, 1);
    for (int trial = 0; trial < trials; trial++) {
        tally.accumulator.size = 0;
        for (uint64_t i = 0, added = 0; i < COUNT_OF(counts); i++) {
            for (; added < counts[i]; added++) {
                add_number(&tally, &tally.accumulator, test_seed(trial) << 20 | added, trial % 2);
            }
            const double error = tally_results(&tally)->real / (double)added - 1;
            sums[i] += error;
            squares[i] += error * error;
        }
        ck_assert_uint_eq(tally.accumulator.size, 4 + 16 * KIB);
    }
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        ck_assert_double_le(fabs(sums[i] / trials), STANDARD_ERROR * 3 / sqrt(trials));
        ck_assert_double_le(sqrt(squares[i] / trials), STANDARD_ERROR * (1 + 3 / sqrt(2 * trials)));
    }
    tally_close(&tally);
}
END_TEST

START_TEST(distinct_accumulators_do_not_depend_on_splits)
{
    const uint64_t counts[] = {50, 4095, 4096, 4097, 9000, 30000};
    uint64_t random = test_seed(_i);
    struct tally tally = tally_open(&distinct, 1);
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        sill_buffer whole = {0};
        sill_buffer parts[PARTS] = {0};
        for (uint64_t number = 0; number < counts[i]; number++) {
            add_number(&tally, &whole, counts[i] - 1 - number, false);
            /* Each goes to two parts, and the first parts get the most. */
            for (int copy = 0; copy < 2; copy++) {
                const uint64_t last = test_random_below(&random, PARTS);
                add_number(&tally, &parts[test_random_below(&random, last + 1)], number, false);
            }
        }
        tally_gather(&tally, parts, PARTS, &random);
        REQUIRE(bytes_equal(bytes_of(tally.accumulator), bytes_of(whole)),
                "SILL_SEED=%" PRIu64 ", %" PRIu64 " values", test_seed(_i), counts[i]);
        sill_buffer_free(&whole);
    }
    tally_close(&tally);
}
END_TEST

START_TEST(any_registers_give_some_count)
{
    struct tally tally = tally_open(&distinct, 1);
    static uint8_t bytes[4 + 16 * KIB] = {0, 0x40};
    for (int fill = 0; fill <= UINT8_MAX; fill++) {
        memset(bytes + 4, fill, sizeof bytes - 4);
        buffer_assign(&tally.accumulator, (sill_bytes){bytes, sizeof bytes});
        ck_assert_int_ge(tally_results(&tally)->integer, 4096);
    }
    tally_close(&tally);
}
END_TEST

struct census {
    uint64_t total;
    uint64_t counts[UNIVERSE];
};

enum shape {
    FEW,    /* As many values as counters. */
    SKEWED, /* Zipf's law. */
    FLAT,
    LATE_RISER, /* One value takes over when the counters are long since full. */
    CYCLE,      /* One value more than counters, in turn: the worst case. */
    SHAPES
};

static uint64_t draw(struct census *census, enum shape shape, uint64_t *random)
{
    const uint64_t any = test_random_below(random, UNIVERSE);
    const uint64_t choices[SHAPES] = {
        [FEW] = any % COUNTERS,
        [SKEWED] = (uint64_t)pow(UNIVERSE, (double)any / UNIVERSE),
        [FLAT] = any,
        [LATE_RISER] = census->total > EVENTS * 3 / 4 && any % 4 == 0 ? 7 : any,
        [CYCLE] = census->total % (COUNTERS + 1),
    };
    census->total++;
    census->counts[choices[shape]]++;
    return choices[shape];
}

static void expect_hitters(sill_bytes whole, const sill_result *result, const struct census *census,
                           bool exact)
{
    const uint64_t slack = exact ? 0 : census->total / (COUNTERS + 1);
    REQUIRE(result->type == SILL_VALUE_HITTERS && result->size <= 10, "these are no ten hitters");
    const sill_hitter *hitters = sill_result_data(whole, result);
    bool listed[UNIVERSE] = {0};
    for (uint32_t i = 0; i < result->size; i++) {
        const sill_hitter hitter = hitters[i];
        const uint64_t count = census->counts[hitter.value.integer];
        REQUIRE(hitter.count <= count && count <= hitter.count_max &&
                    hitter.count_max - hitter.count <= slack,
                "%" PRIu64 " is given as %" PRIu64 " to %" PRIu64, count, hitter.count,
                hitter.count_max);
        REQUIRE(!listed[hitter.value.integer] && (i == 0 || hitter.count <= hitters[i - 1].count),
                "hitter %u is out of order", i);
        listed[hitter.value.integer] = true;
    }
    const uint64_t lowest = result->size == 10 ? hitters[9].count : 0;
    for (size_t value = 0; value < UNIVERSE; value++) {
        REQUIRE(listed[value] || census->counts[value] <= lowest + slack, "%zu is left out", value);
    }
}

START_TEST(heavy_hitters_keep_their_bound)
{
    uint64_t random = test_seed(_i);
    struct tally tally = tally_open(&top, 1);
    for (int round = 0; round < 2 * SHAPES; round++) {
        test_context("SILL_SEED=%" PRIu64 ", round %d", test_seed(_i), round);
        const enum shape shape = (enum shape)(round / 2);
        const size_t part_count = round % 2 == 0 ? 1 : PARTS;
        sill_buffer parts[PARTS] = {0};
        struct census census = {0};
        while (census.total < EVENTS) {
            sill_buffer *part = &parts[test_random_below(&random, part_count)];
            add_number(&tally, part, draw(&census, shape, &random), false);
        }
        tally_gather(&tally, parts, part_count, &random);
        ck_assert_uint_le(tally.accumulator.size, 16 + COUNTERS * 12);
        const sill_result *result = tally_results(&tally);
        expect_hitters(bytes_of(tally.result), result, &census, shape == FEW);
    }
    tally_close(&tally);
}
END_TEST

/* Feeds one key of the windows and the tally beside them, with spills, and then restarts. */
static void feed(struct fixture *fixture, const sill_windows_options *options, struct tally *tally,
                 struct census *census, uint64_t *random)
{
    sill_windows *windows;
    OK(sill_windows_open(fixture->store, "sketches", options, &windows, &test_error));
    for (int i = 0; i < EVENTS / 2; i++) {
        const sill_value values[] = {INTEGER((int64_t)draw(census, SKEWED, random)),
                                     value_of_bytes(test_noise(test_random(random), 40))};
        sill_event event = {.input = {values, sizeof values},
                            .time = (int64_t)test_random_below(random, 10)};
        size_t taken;
        OK(sill_windows_add(windows, &event, 1, &taken, &test_error));
        REQUIRE(taken == 1 && try_add(tally, &tally->accumulator, event.input, event.time),
                "an add failed");
        if (test_random_below(random, EVENTS / 20) == 0) {
            OK(sill_store_spill(fixture->store, &test_error));
        }
    }
    checkpoint(fixture->store, (int64_t)census->total);
    sill_windows_close(windows);
    fixture_reopen(fixture);
}

START_TEST(spills_and_restores_change_nothing_but_top)
{
    const sill_measure measures[] = {{.kind = SILL_MEASURE_DISTINCT, .column = 1},
                                     {.kind = SILL_MEASURE_LIST, .column = 1},
                                     {.kind = SILL_MEASURE_FIRST, .column = 1},
                                     {.kind = SILL_MEASURE_LAST},
                                     {.kind = SILL_MEASURE_SUM},
                                     top};
    const size_t top_index = COUNT_OF(measures) - 1;
    struct tally tally = tally_open(measures, COUNT_OF(measures));
    sill_windows_options options = SILL_WINDOWS_OPTIONS_INIT;
    options.kind = SILL_WINDOW_SLIDING;
    options.size = 10;
    options.slide = 5;
    options.aggregate = tally.aggregate;
    struct fixture fixture = fixture_open(SILL_MEMORY_BYTES_MIN, pool_flags_of_round(_i));
    struct census census = {0};
    uint64_t random = test_seed(_i);
    feed(&fixture, &options, &tally, &census, &random);
    feed(&fixture, &options, &tally, &census, &random);

    sill_windows *windows;
    sill_pane_page page = {0};
    OK(sill_windows_open(fixture.store, "sketches", &options, &windows, &test_error));
    OK(sill_windows_advance(windows, 10, &test_error));
    do {
        OK(sill_windows_fire(windows, 1, &page, &test_error));
    } while (page.count == 0 || page.panes[0].end < 10);

    /* Hitters lie after the list, so its offsets are the same whatever they are. */
    const sill_bytes whole = page.panes[0].result;
    const sill_result *results = whole.data;
    const sill_result *expected = tally_results(&tally);
    ck_assert_uint_eq(results[1].size, census.total);
    ck_assert_mem_eq(results, expected, 2 * sizeof *results);
    ck_assert(memcmp(sill_result_data(whole, &results[1]),
                     sill_result_data(bytes_of(tally.result), &expected[1]),
                     census.total * (sizeof *results + 40)) == 0);
    ck_assert_mem_eq(sill_result_data(whole, &results[2]),
                     sill_result_data(bytes_of(tally.result), &expected[2]), 40);
    ck_assert_mem_eq(&results[3], &expected[3], 2 * sizeof *results);
    expect_hitters(whole, &results[top_index], &census, false);

    sill_pane_page_free(&page);
    sill_windows_close(windows);
    fixture_close(&fixture);
    tally_close(&tally);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("aggregates");
    TCase *tests = test_case(suite, "sketches");
    tcase_add_test(tests, few_distinct_values_are_counted_in_four_bytes_each);
    tcase_add_test(tests, distinct_counts_have_the_stated_error);
    tcase_add_test(tests, any_registers_give_some_count);
    tcase_add_loop_test(tests, distinct_accumulators_do_not_depend_on_splits, 0, test_rounds(1));
    tcase_add_loop_test(tests, heavy_hitters_keep_their_bound, 0, test_rounds(1));
    tcase_add_loop_test(tests, spills_and_restores_change_nothing_but_top, 0, test_rounds(2));
    return suite;
}
