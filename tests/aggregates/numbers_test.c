/* The measures of numbers. IEEE 754 rounds a single operation correctly, so for any doubles it is
 * an oracle for the sum of two, for one divided by a count, for a square and for a square root. */
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "aggregates/tally.h"

enum {
    COUNT = SILL_MEASURE_COUNT,
    SUM = SILL_MEASURE_SUM,
    MIN = SILL_MEASURE_MIN,
    MAX = SILL_MEASURE_MAX,
    MEAN = SILL_MEASURE_MEAN,
    VARIANCE = SILL_MEASURE_VARIANCE,
    STDDEV = SILL_MEASURE_STDDEV,
    KINDS,
};

#define MEASURE(...) \
    measure((sill_value[]){__VA_ARGS__}, sizeof((sill_value[]){__VA_ARGS__}) / sizeof(sill_value))

struct accumulator {
    size_t size;
    uint8_t bytes[2048];
};

struct results {
    sill_result of[KINDS];
};

/* Every kind of measure, of column 0. */
static sill_aggregate *all;

static void open_all_with(uint32_t flags)
{
    sill_measure measures[KINDS];
    for (uint32_t kind = 0; kind < KINDS; kind++) {
        measures[kind] = (sill_measure){.kind = kind, .flags = flags};
    }
    OK(sill_measures_open(measures, KINDS, &all, &test_error));
}

static void open_all(void)
{
    open_all_with(0);
}

static void open_all_for_decimals(void)
{
    open_all_with(SILL_MEASURE_DECIMALS);
}

static void close_all(void)
{
    sill_measures_close(all);
}

static void add(struct accumulator *to, sill_value value)
{
    to->size = all->add(all->context, to->bytes, to->size, sizeof to->bytes,
                        (sill_bytes){&value, sizeof value}, 0);
    REQUIRE(to->size <= sizeof to->bytes, "an add failed");
}

/* First without room to grow, which must leave the accumulator alone if it needs some. */
static void merge(struct accumulator *to, const struct accumulator *from)
{
    const struct accumulator before = *to;
    const sill_bytes later = {from->bytes, from->size};
    to->size = all->merge(all->context, to->bytes, before.size, before.size, later);
    REQUIRE(to->size <= sizeof to->bytes, "a merge failed");
    if (to->size > before.size) {
        REQUIRE(memcmp(to->bytes, before.bytes, sizeof to->bytes) == 0, "it wrote without room");
        REQUIRE(all->merge(all->context, to->bytes, before.size, to->size, later) == to->size,
                "the room that it asked for was not what it needed");
    }
}

static struct results extract(const struct accumulator *from)
{
    struct results results;
    const sill_bytes bytes = {from->bytes, from->size};
    REQUIRE(all->extract(all->context, bytes, &results, sizeof results) == sizeof results,
            "an extract failed");
    return results;
}

static struct results measure(const sill_value *values, size_t count)
{
    struct accumulator accumulator = {0};
    for (size_t i = 0; i < count; i++) {
        add(&accumulator, values[i]);
    }
    return extract(&accumulator);
}

static void expect_real(sill_result result, double expected)
{
    REQUIRE(result.type == SILL_VALUE_REAL &&
                (result.real == expected || (isnan(result.real) && isnan(expected))),
            "the result is %a of type %u, not the real %a", result.real, result.type, expected);
}

static void expect_integer(sill_result result, int64_t expected)
{
    REQUIRE(result.type == SILL_VALUE_INTEGER && result.integer == expected &&
                result.high == (expected < 0 ? -1 : 0) && result.real == (double)expected,
            "the result is %" PRId64 " of type %u, not the integer %" PRId64, result.integer,
            result.type, expected);
}

static double random_finite(uint64_t *random)
{
    const uint64_t bits = test_random(random);
    double real;
    memcpy(&real, &bits, sizeof real);
    return isfinite(real) ? real : DBL_TRUE_MIN;
}

static sill_value random_value(uint64_t *random, uint64_t variety)
{
    switch (test_random_below(random, variety)) {
    case 0:
        return INTEGER((int64_t)test_random_below(random, 7) - 3);
    case 1:
        return REAL((double)test_random_below(random, 7) - 3);
    case 2:
        return REAL((double)test_random_below(random, 200000) / 100 - 1000);
    case 3:
        return MISSING;
    case 4:
        return INTEGER((int64_t)test_random(random));
    case 5:
        return DECIMAL((int64_t)test_random(random), (uint32_t)test_random_below(random, 19));
    default:
        return REAL(random_finite(random));
    }
}

START_TEST(a_small_example)
{
    const struct results results =
        MEASURE(INTEGER(2), INTEGER(4), MISSING, INTEGER(4), INTEGER(4), INTEGER(5), REAL(NAN),
                INTEGER(5), INTEGER(7), INTEGER(9));
    expect_integer(results.of[COUNT], 10);
    expect_integer(results.of[SUM], 40);
    expect_integer(results.of[MIN], 2);
    expect_integer(results.of[MAX], 9);
    expect_real(results.of[MEAN], 5);
    expect_real(results.of[VARIANCE], 4);
    expect_real(results.of[STDDEV], 2);
}
END_TEST

START_TEST(measures_of_nothing_are_missing)
{
    const sill_value values[] = {MISSING, REAL(NAN)};
    for (size_t count = 0; count <= 2; count++) {
        const struct results results = measure(values, count);
        expect_integer(results.of[COUNT], (int64_t)count);
        for (int kind = SUM; kind < KINDS; kind++) {
            ck_assert_uint_eq(results.of[kind].type, SILL_VALUE_MISSING);
        }
    }
}
END_TEST

START_TEST(integer_sums_never_wrap)
{
    const sill_value top = INTEGER(INT64_MAX);
    const sill_value bottom = INTEGER(INT64_MIN);
    const sill_result above = MEASURE(top, top, top, INTEGER(8)).of[SUM];
    ck_assert(above.type == SILL_VALUE_INTEGER && above.high == 1 && above.real == 0x3p63);
    ck_assert_uint_eq((uint64_t)above.integer, ((uint64_t)1 << 63) + 5);

    const sill_result below = MEASURE(bottom, bottom, bottom, bottom).of[SUM];
    ck_assert(below.high == -2 && below.integer == 0 && below.real == -0x1p65);

    expect_integer(MEASURE(top, top, bottom, bottom).of[SUM], -2);
    expect_real(MEASURE(top, INTEGER(INT64_MAX - 2)).of[VARIANCE], 1);
    expect_real(MEASURE(bottom, bottom).of[VARIANCE], 0);
}
END_TEST

START_TEST(nothing_is_lost_to_cancellation_or_overflow)
{
    expect_real(MEASURE(REAL(1e300), REAL(1e-300), REAL(-1e300)).of[SUM], 1e-300);
    expect_real(MEASURE(INTEGER(INT64_MAX), REAL(-0x1p63)).of[SUM], -1);
    expect_real(MEASURE(REAL(DBL_MAX), REAL(DBL_MAX), REAL(-DBL_MAX)).of[SUM], DBL_MAX);
    expect_real(MEASURE(REAL(DBL_MAX), REAL(DBL_MAX)).of[SUM], INFINITY);
    expect_real(MEASURE(REAL(DBL_MAX), REAL(DBL_MAX)).of[MEAN], DBL_MAX);
    expect_real(MEASURE(REAL(0.1), REAL(0.1), REAL(0.1)).of[MEAN], 0.1);
    expect_real(MEASURE(REAL(0.1), REAL(0.1), REAL(0.1)).of[VARIANCE], 0);
    /* A tie goes to the even neighbour, unless anything at all lies beyond it. */
    expect_real(MEASURE(REAL(1), REAL(0x1p-53)).of[SUM], 1);
    expect_real(MEASURE(REAL(1), REAL(0x1p-53), REAL(DBL_TRUE_MIN)).of[SUM], 1 + 0x1p-52);
}
END_TEST

START_TEST(variance_of_a_small_spread_near_a_billion)
{
    /* n values that are `step` apart have a variance of step^2 * (n^2 - 1) / 12. */
    const int n = 100001;
    const double step = 0x1p-20;
    struct accumulator accumulator = {0};
    for (int i = 0; i < n; i++) {
        add(&accumulator, REAL(1e9 + i * step));
    }
    expect_real(extract(&accumulator).of[VARIANCE], step * step * ((double)n * n - 1) / 12);
}
END_TEST

START_TEST(integers_and_reals_compare_exactly)
{
    const int64_t odd = ((int64_t)1 << 53) + 1;
    expect_integer(MEASURE(REAL(0x1p53), INTEGER(odd)).of[MAX], odd);
    expect_real(MEASURE(INTEGER(odd), REAL(0x1p53)).of[MIN], 0x1p53);
    expect_real(MEASURE(INTEGER(INT64_MAX), REAL(0x1p63)).of[MAX], 0x1p63);
    expect_real(MEASURE(INTEGER(-2), REAL(-2.5)).of[MIN], -2.5);
    expect_integer(MEASURE(REAL(3), INTEGER(3), REAL(3)).of[MIN], 3);
    expect_integer(MEASURE(REAL(3), INTEGER(3), REAL(3)).of[MAX], 3);
    ck_assert(!signbit(MEASURE(REAL(-0.0), REAL(0.0)).of[MIN].real));
}
END_TEST

START_TEST(infinities_follow_ieee)
{
    const struct results one = MEASURE(INTEGER(1), REAL(-INFINITY));
    expect_real(one.of[SUM], -INFINITY);
    expect_real(one.of[MEAN], -INFINITY);
    expect_real(one.of[MIN], -INFINITY);
    expect_integer(one.of[MAX], 1);
    expect_real(one.of[STDDEV], NAN);
    expect_real(MEASURE(REAL(INFINITY)).of[SUM], INFINITY);
    expect_real(MEASURE(REAL(INFINITY), REAL(-INFINITY)).of[SUM], NAN);
}
END_TEST

START_TEST(results_are_correctly_rounded)
{
    uint64_t random = test_seed(_i);
    for (int round = 0; round < 20000; round++) {
        const double a = random_finite(&random);
        const double near = ldexp(a / 3, -(int)test_random_below(&random, 70));
        const double b = round % 2 == 0 ? random_finite(&random) : round % 4 == 1 ? near : -near;
        test_context("SILL_SEED=%" PRIu64 ", %a and %a", test_seed(_i), a, b);
        expect_real(MEASURE(REAL(a), REAL(b)).of[SUM], a + b);
        expect_real(MEASURE(REAL(a), INTEGER(0), REAL(0)).of[MEAN], a / 3);
        expect_real(MEASURE(REAL(a), REAL(-a)).of[VARIANCE], a * a);
        expect_real(MEASURE(REAL(a), REAL(-a)).of[STDDEV], fabs(a));

        const int64_t k = (int64_t)test_random_below(&random, 1 << 24);
        const struct results spike = MEASURE(INTEGER(4 * k), INTEGER(0), INTEGER(0), INTEGER(0));
        expect_real(spike.of[STDDEV], sqrt((double)(3 * k * k)));
    }
}
END_TEST

START_TEST(decimals_are_summed_as_written)
{
    expect_real(MEASURE(DECIMAL(1, 1), DECIMAL(20, 2), DECIMAL(-3, 1)).of[SUM], 0);
    expect_real(MEASURE(DECIMAL(1, 1), DECIMAL(2, 1)).of[SUM], 0.3);
    expect_real(MEASURE(DECIMAL(1, 1), INTEGER(-2), REAL(0.5)).of[SUM], -1.4);
    expect_real(MEASURE(DECIMAL(INT64_MIN, 0), DECIMAL(INT64_MIN, 0)).of[MEAN], -0x1p63);

    const struct results near = MEASURE(DECIMAL(1000000000001, 3), DECIMAL(1000000000002, 3));
    expect_real(near.of[MEAN], 1000000000.0015);
    expect_real(near.of[VARIANCE], 2.5e-7);
    expect_real(near.of[STDDEV], 0.0005);
}
END_TEST

START_TEST(a_lone_decimal_gives_the_nearest_double)
{
    uint64_t random = 1;
    for (int round = 0; round < 20000; round++) {
        const int64_t digits = (int64_t)test_random(&random) / ((int64_t)1 << round % 60);
        const uint32_t scale = (uint32_t)test_random_below(&random, SILL_DECIMAL_SCALE_MAX + 1);
        char written[32];
        (void)snprintf(written, sizeof written, "%" PRId64 "e-%u", digits, scale);
        const struct results results = MEASURE(DECIMAL(digits, scale));
        expect_real(results.of[SUM], strtod(written, NULL));
        expect_real(results.of[MIN], strtod(written, NULL));
    }
}
END_TEST

static bool same_bits(struct results a, struct results b)
{
    return memcmp((const uint8_t *)&a, (const uint8_t *)&b, sizeof a) == 0;
}

START_TEST(results_do_not_depend_on_order_or_splits)
{
    enum {
        VALUES = 60,
        PARTS = 8
    };
    uint64_t random = test_seed(_i);
    for (uint64_t round = 0; round < 1000; round++) {
        sill_value values[VALUES];
        for (size_t i = 0; i < VALUES; i++) {
            values[i] = random_value(&random, 1 + round % 7);
        }
        struct accumulator parts[PARTS] = {0};
        for (size_t i = VALUES; i-- > 0;) {
            add(&parts[test_random_below(&random, 1 + round % PARTS)], values[i]);
        }
        for (size_t i = PARTS - 1; i > 0; i--) {
            merge(&parts[test_random_below(&random, i)], &parts[i]);
        }
        REQUIRE(same_bits(extract(&parts[0]), measure(values, VALUES)),
                "SILL_SEED=%" PRIu64 ", round %" PRIu64, test_seed(_i), round);
    }
}
END_TEST

static sill_value random_short_value(uint64_t *random, uint64_t bits_max, uint64_t scale_max)
{
    const uint64_t range = (uint64_t)1 << (1 + test_random_below(random, bits_max));
    const int64_t digits = (int64_t)(test_random_below(random, range) - range / 2);
    const uint64_t scale = test_random_below(random, scale_max + 3);
    if (scale > scale_max) {
        return scale == scale_max + 1 ? INTEGER(digits) : MISSING;
    }
    return DECIMAL(digits, (uint32_t)scale);
}

/* Small numbers are kept in a short form. A real zero is not, and changes no total. */
START_TEST(short_totals_give_the_results_of_long_ones)
{
    uint64_t random = test_seed(_i);
    int short_ones = 0;
    for (uint64_t round = 0; round < 20000; round++) {
        struct accumulator as_it_comes = {0};
        struct accumulator long_one = {0};
        add(&long_one, REAL(0));
        for (uint64_t left = 1 + round % 7; left > 0; left--) {
            const sill_value value = random_short_value(&random, 1 + round % 31, round % 19);
            add(&as_it_comes, value);
            add(&long_one, value);
        }
        add(&as_it_comes, DECIMAL(0, 0));
        short_ones += as_it_comes.size < long_one.size;
        const struct results found = extract(&as_it_comes);
        const struct results expected = extract(&long_one);
        test_context("SILL_SEED=%" PRIu64 ", round %" PRIu64, test_seed(_i), round);
        expect_integer(found.of[COUNT], expected.of[COUNT].integer);
        expect_real(found.of[SUM], expected.of[SUM].real);
        for (int kind = MEAN; kind <= STDDEV; kind++) {
            expect_real(found.of[kind], expected.of[kind].real);
        }
    }
    ck_assert_int_gt(short_ones, 5000);
}
END_TEST

START_TEST(counts_and_totals_outgrow_their_short_form)
{
    static const int64_t values[] = {0, 1, -3, 100000, -100000000};
    for (size_t i = 0; i < sizeof values / sizeof *values; i++) {
        struct accumulator doubling = {0};
        add(&doubling, INTEGER(values[i]));
        for (int64_t count = 2; count <= (int64_t)1 << 36; count *= 2) {
            const struct accumulator half = doubling;
            merge(&doubling, &half);
            const struct results results = extract(&doubling);
            expect_integer(results.of[COUNT], count);
            expect_integer(results.of[SUM], count * values[i]);
            expect_real(results.of[MEAN], (double)values[i]);
            expect_real(results.of[VARIANCE], 0);
        }
    }
}
END_TEST

START_TEST(common_accumulators_stay_small)
{
    uint64_t random = 1;
    struct accumulator integers = {0};
    struct accumulator decimals = {0};
    for (int i = 0; i < 100000; i++) {
        add(&integers, INTEGER((int64_t)test_random_below(&random, 2000000) - 1000000));
        add(&decimals, REAL((double)test_random_below(&random, 2000000) / 100));
    }
    ck_assert_uint_le(integers.size, 56);
    ck_assert_uint_le(decimals.size, 80);
}
END_TEST

/* In memory of exactly its size, so that a sanitizer sees any read past the end. */
static sill_bytes damaged_copy(const struct accumulator *of, uint64_t *random)
{
    const size_t size =
        test_random_below(random, 4) == 0 ? 1 + test_random_below(random, of->size + 8) : of->size;
    uint8_t *bytes = malloc(size);
    REQUIRE(bytes != NULL, "no memory");
    memcpy(bytes, of->bytes, size);
    for (uint64_t left = test_random_below(random, 4); left > 0; left--) {
        bytes[test_random_below(random, size)] = (uint8_t)test_random(random);
    }
    return (sill_bytes){bytes, size};
}

START_TEST(malformed_accumulators_are_refused_or_harmless)
{
    uint64_t random = test_seed(_i);
    int refusals = 0;
    for (uint64_t round = 0; round < 20000; round++) {
        struct accumulator sound = {0};
        for (int i = 0; i < 2; i++) {
            add(&sound,
                round % 2 == 0 ? random_value(&random, 7) : random_short_value(&random, 20, 3));
        }
        const sill_bytes damaged = damaged_copy(&sound, &random);
        struct results results;
        const bool readable =
            all->extract(all->context, damaged, &results, sizeof results) == sizeof results;

        struct accumulator to = sound;
        to.size = all->merge(all->context, to.bytes, to.size, sizeof to.bytes, damaged);
        if (to.size == SILL_COMBINE_FAILED) {
            REQUIRE(memcmp(to.bytes, sound.bytes, sizeof to.bytes) == 0, "a refusal wrote");
            refusals++;
        } else {
            REQUIRE(readable, "a merge took what an extract refused");
            extract(&to);
        }
        const size_t size = all->merge(all->context, (void *)damaged.data, damaged.size,
                                       damaged.size, (sill_bytes){sound.bytes, sound.size});
        REQUIRE(readable || size == SILL_COMBINE_FAILED, "a merge took what an extract refused");
        free((void *)damaged.data);
    }
    ck_assert_int_gt(refusals, 1000);
}
END_TEST

START_TEST(measures_read_their_own_columns)
{
    const sill_measure measures[] = {{.kind = MEAN, .column = 2}, {.kind = SUM}, {.kind = COUNT}};
    sill_aggregate *aggregate;
    OK(sill_measures_open(measures, 3, &aggregate, &test_error));
    ck_assert_str_eq(aggregate->name, "sill:mean(2),sum(0),count");

    sill_value rows[2][3] = {{INTEGER(1), REAL(99), REAL(0.5)}, {INTEGER(2), REAL(99), MISSING}};
    uint8_t bytes[256];
    size_t size = 0;
    for (size_t i = 0; i < 2; i++) {
        size = aggregate->add(aggregate->context, bytes, size, sizeof bytes,
                              (sill_bytes){rows[i], sizeof rows[i]}, 0);
    }
    sill_result results[3];
    aggregate->extract(aggregate->context, (sill_bytes){bytes, size}, results, sizeof results);
    expect_real(results[0], 0.5);
    expect_integer(results[1], 3);
    expect_integer(results[2], 2);

    rows[1][2].type = 77;
    const sill_bytes wrong[] = {{rows[0], sizeof rows[0] - 1}, {rows[1], sizeof rows[1]}};
    for (size_t i = 0; i < 2; i++) {
        ck_assert(aggregate->add(aggregate->context, bytes, size, sizeof bytes, wrong[i], 0) ==
                  SILL_COMBINE_FAILED);
    }
    sill_measures_close(aggregate);
}
END_TEST

START_TEST(lists_of_measures_are_checked)
{
    sill_measure measures[SILL_MEASURES_MAX + 1];
    for (uint32_t i = 0; i <= SILL_MEASURES_MAX; i++) {
        measures[i] = (sill_measure){.kind = VARIANCE, .column = UINT32_MAX - i};
    }
    sill_aggregate *first;
    EXPECT(SILL_INVALID, sill_measures_open(measures, 0, &first, &test_error));
    EXPECT(SILL_INVALID, sill_measures_open(&(sill_measure){.kind = 99}, 1, &first, NULL));
    EXPECT(SILL_LIMIT, sill_measures_open(measures, SILL_MEASURES_MAX + 1, &first, &test_error));

    /* Names that are too long for the store are cut, and still differ. */
    sill_aggregate *second;
    OK(sill_measures_open(measures, SILL_MEASURES_MAX, &first, &test_error));
    OK(sill_measures_open(measures, SILL_MEASURES_MAX - 1, &second, &test_error));
    ck_assert_uint_le(strlen(first->name), SILL_NAME_SIZE_MAX);
    ck_assert_str_ne(first->name, second->name);
    sill_measures_close(first);
    sill_measures_close(second);
}
END_TEST

/* What holds with and without SILL_MEASURE_DECIMALS. */
static TCase *arithmetic_case(Suite *suite, const char *name, void (*open)(void))
{
    TCase *tests = test_case(suite, name);
    tcase_add_checked_fixture(tests, open, close_all);
    tcase_add_test(tests, a_small_example);
    tcase_add_test(tests, measures_of_nothing_are_missing);
    tcase_add_test(tests, integer_sums_never_wrap);
    tcase_add_test(tests, counts_and_totals_outgrow_their_short_form);
    tcase_add_test(tests, nothing_is_lost_to_cancellation_or_overflow);
    tcase_add_test(tests, variance_of_a_small_spread_near_a_billion);
    tcase_add_test(tests, integers_and_reals_compare_exactly);
    tcase_add_test(tests, infinities_follow_ieee);
    tcase_add_test(tests, a_lone_decimal_gives_the_nearest_double);
    tcase_add_loop_test(tests, results_are_correctly_rounded, 0, test_rounds(1));
    tcase_add_loop_test(tests, results_do_not_depend_on_order_or_splits, 0, test_rounds(1));
    tcase_add_loop_test(tests, malformed_accumulators_are_refused_or_harmless, 0, test_rounds(1));
    return tests;
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("aggregates");
    TCase *tests = arithmetic_case(suite, "numbers", open_all);
    tcase_add_test(tests, common_accumulators_stay_small);
    tcase_add_test(tests, measures_read_their_own_columns);
    tcase_add_test(tests, lists_of_measures_are_checked);
    tests = arithmetic_case(suite, "decimals", open_all_for_decimals);
    tcase_add_test(tests, decimals_are_summed_as_written);
    tcase_add_loop_test(tests, short_totals_give_the_results_of_long_ones, 0, 3);
    return suite;
}
