/* First, last and list, and how all kinds of measure share one accumulator. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "aggregates/tally.h"

/* Columns 0 and 1 hold anything, and column 2 numbers. Few values differ, so top is exact. */
static const sill_measure mixture[] = {
    {.kind = SILL_MEASURE_LAST},
    {.kind = SILL_MEASURE_COUNT},
    {.kind = SILL_MEASURE_LIST},
    {.kind = SILL_MEASURE_TOP, .limit = 3},
    {.kind = SILL_MEASURE_STDDEV, .column = 2},
    {.kind = SILL_MEASURE_DISTINCT, .column = 1},
    {.kind = SILL_MEASURE_LIST, .column = 1},
    {.kind = SILL_MEASURE_FIRST, .column = 2},
    {.kind = SILL_MEASURE_MEAN, .column = 2, .flags = SILL_MEASURE_DECIMALS},
    {.kind = SILL_MEASURE_DISTINCT},
    {.kind = SILL_MEASURE_FIRST, .column = 1},
};

struct event {
    int64_t time;
    sill_value columns[3];
};

static void print_value(FILE *out, sill_bytes whole, const sill_result *result)
{
    if (result->type == SILL_VALUE_BYTES) {
        (void)fprintf(out, "'%.*s'", (int)result->size,
                      (const char *)sill_result_data(whole, result));
    } else if (result->type == SILL_VALUE_INTEGER) {
        (void)fprintf(out, "%" PRId64, result->integer);
    } else if (result->type == SILL_VALUE_REAL) {
        (void)fprintf(out, "%.17gr", result->real);
    } else {
        (void)fputs("none", out);
    }
}

static void print_result(FILE *out, sill_bytes whole, const sill_result *result)
{
    if (result->type != SILL_VALUE_LIST && result->type != SILL_VALUE_HITTERS) {
        print_value(out, whole, result);
        return;
    }
    const sill_result *items = sill_result_data(whole, result);
    const sill_hitter *hitters = sill_result_data(whole, result);
    for (uint32_t i = 0; i < result->size; i++) {
        (void)fputs(i > 0 ? " " : "", out);
        print_value(out, whole, result->type == SILL_VALUE_LIST ? &items[i] : &hitters[i].value);
        if (result->type == SILL_VALUE_HITTERS) {
            (void)fprintf(out, "x%" PRIu64, hitters[i].count);
        }
    }
}

/* One of the results that were extracted last, as text that the caller frees. */
static char *describe(const struct tally *tally, size_t index)
{
    char *description = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&description, &size);
    REQUIRE(out != NULL, "no memory");
    print_result(out, bytes_of(tally->result), (const sill_result *)tally->result.data + index);
    (void)fclose(out);
    return description;
}

static void expect_result(struct tally *tally, size_t index, const char *expected)
{
    tally_results(tally);
    char *description = describe(tally, index);
    REQUIRE(strcmp(description, expected) == 0, "result %zu is %s, not %s", index, description,
            expected);
    free(description);
}

static struct tally open_kinds_that_keep_values(void)
{
    const sill_measure measures[] = {{.kind = SILL_MEASURE_FIRST},
                                     {.kind = SILL_MEASURE_LAST},
                                     {.kind = SILL_MEASURE_LIST},
                                     {.kind = SILL_MEASURE_DISTINCT},
                                     {.kind = SILL_MEASURE_TOP, .limit = 2}};
    return tally_open(measures, COUNT_OF(measures));
}

START_TEST(values_go_by_event_time)
{
    struct tally tally = open_kinds_that_keep_values();
    ck_assert_str_eq(tally.aggregate->name, "sill:first(0),last(0),list(0),distinct(0),top(0,2)");
    tally_add(&tally, TEXT("b"), 5);
    tally_add(&tally, MISSING, INT64_MIN);
    tally_add(&tally, TEXT(""), INT64_MAX);
    tally_add(&tally, DECIMAL(25, 1), -7);
    tally_add(&tally, TEXT("b"), 0);
    tally_add(&tally, REAL(NAN), -8);
    expect_result(&tally, 0, "2.5r");
    expect_result(&tally, 1, "''");
    expect_result(&tally, 2, "2.5r 'b' 'b' ''");
    expect_result(&tally, 3, "3");
    expect_result(&tally, 4, "'b'x2 2.5rx1");
    tally_close(&tally);
}
END_TEST

START_TEST(ties_go_by_value)
{
    const sill_value values[] = {TEXT("ab"), REAL(3),    INTEGER(-4),
                                 TEXT("b"),  INTEGER(3), TEXT("a")};
    struct tally tally = open_kinds_that_keep_values();
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        tally_add(&tally, values[(i + (size_t)_i) % COUNT_OF(values)], 1);
    }
    expect_result(&tally, 0, "-4");
    expect_result(&tally, 1, "'b'");
    expect_result(&tally, 2, "-4 3 3r 'a' 'ab' 'b'");
    expect_result(&tally, 3, "5");
    expect_result(&tally, 4, "3x2 -4x1");
    tally_close(&tally);
}
END_TEST

START_TEST(measures_of_nothing_are_missing)
{
    struct tally tally = open_kinds_that_keep_values();
    for (int events = 0; events < 3; events++) {
        for (size_t i = 0; i < 5; i++) {
            expect_result(&tally, i, "none");
        }
        tally_add(&tally, MISSING, 0);
    }
    tally_close(&tally);
}
END_TEST

START_TEST(wrong_inputs_and_measures_are_refused)
{
    struct tally tally = tally_open(mixture, COUNT_OF(mixture));
    const sill_value inputs[][3] = {
        {INTEGER(1), INTEGER(1), INTEGER(1)},
        {INTEGER(1), INTEGER(1), TEXT("no number")},
        {INTEGER(1), INTEGER(1), DECIMAL(1, SILL_DECIMAL_SCALE_MAX + 1)},
        {INTEGER(1), {.type = SILL_VALUE_BYTES, .size = 1}, INTEGER(1)},
        {{.type = SILL_VALUE_LIST}, INTEGER(1), INTEGER(1)},
    };
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        const sill_bytes input = {inputs[i], sizeof inputs[i]};
        ck_assert(try_add(&tally, &tally.accumulator, input, 0) == (i == 0));
        ck_assert(!try_add(&tally, &tally.accumulator, (sill_bytes){inputs[i], 16}, 0));
    }
    expect_result(&tally, 2, "1");
    tally_close(&tally);

    sill_aggregate *none;
    const sill_measure too_many = {.kind = SILL_MEASURE_TOP, .limit = SILL_TOP_MAX + 1};
    EXPECT(SILL_LIMIT, sill_measures_open(&too_many, 1, &none, &test_error));
    EXPECT(SILL_INVALID, sill_measures_open(&(sill_measure){.limit = 1}, 1, &none, &test_error));
    EXPECT(SILL_INVALID, sill_measures_open(&(sill_measure){.flags = 2}, 1, &none, &test_error));
}
END_TEST

static struct event random_event(uint64_t *random)
{
    static const char letters[300] = "abcdefgh";
    struct event event = {.time = (int64_t)test_random_below(random, 9) - 4};
    for (size_t column = 0; column < COUNT_OF(event.columns); column++) {
        const int64_t small = (int64_t)test_random_below(random, 7);
        const sill_value choices[] = {
            MISSING,
            INTEGER(small - 3),
            REAL(ldexp((double)small, small > 4 ? 400 : -1)),
            DECIMAL(small, 1),
            value_of_bytes((sill_bytes){letters, (size_t)(small > 5 ? 300 : small)}),
        };
        event.columns[column] = choices[test_random_below(random, column == 2 ? 4 : 5)];
    }
    return event;
}

static void add_event(const struct tally *tally, sill_buffer *to, const struct event *event)
{
    const sill_bytes input = {event->columns, sizeof event->columns};
    REQUIRE(try_add(tally, to, input, event->time), "an add failed");
}

START_TEST(measures_split_and_together_give_what_each_gives_alone)
{
    uint64_t random = test_seed(_i);
    struct tally together = tally_open(mixture, COUNT_OF(mixture));
    for (size_t round = 0; round < 200; round++) {
        test_context("SILL_SEED=%" PRIu64 ", round %zu", test_seed(_i), round);
        struct event events[40];
        sill_buffer parts[6] = {0};
        const size_t count = round % COUNT_OF(events);
        for (size_t i = count; i-- > 0;) {
            events[i] = random_event(&random);
            add_event(&together, &parts[test_random_below(&random, COUNT_OF(parts))], &events[i]);
        }
        tally_gather(&together, parts, COUNT_OF(parts), &random);
        for (size_t index = 0; index < COUNT_OF(mixture); index++) {
            struct tally alone = tally_open(&mixture[index], 1);
            for (size_t i = 0; i < count; i++) {
                add_event(&alone, &alone.accumulator, &events[i]);
            }
            tally_results(&alone);
            char *expected = describe(&alone, 0);
            expect_result(&together, index, expected);
            free(expected);
            tally_close(&alone);
        }
    }
    tally_close(&together);
}
END_TEST

/* In memory of exactly its size, so that a sanitizer sees any read past the end. */
static sill_buffer damaged_copy(sill_buffer sound, uint64_t *random)
{
    const size_t size =
        test_random_below(random, 8) == 0 ? 1 + test_random_below(random, sound.size) : sound.size;
    REQUIRE(size > 0, "there is nothing to damage");
    uint8_t *bytes = malloc(size);
    REQUIRE(bytes != NULL, "no memory");
    memcpy(bytes, sound.data, size);
    for (uint64_t left = 1 + test_random_below(random, 3); left > 0; left--) {
        bytes[test_random_below(random, size)] =
            (uint8_t)test_random_below(random, left == 1 ? 12 : 256);
    }
    return (sill_buffer){bytes, size, size};
}

static bool can_read_results(struct tally *tally, sill_buffer accumulator)
{
    const bool readable = try_extract(tally, bytes_of(accumulator));
    for (size_t i = 0; readable && i < COUNT_OF(mixture); i++) {
        free(describe(tally, i));
    }
    return readable;
}

START_TEST(malformed_accumulators_are_refused_or_harmless)
{
    uint64_t random = test_seed(_i);
    struct tally tally = tally_open(mixture, COUNT_OF(mixture));
    int refusals = 0;
    for (int round = 0; round < 5000; round++) {
        test_context("SILL_SEED=%" PRIu64 ", round %d", test_seed(_i), round);
        sill_buffer *sound = &tally.accumulator;
        sound->size = 0;
        for (int i = 0; i <= round % 4; i++) {
            const struct event event = random_event(&random);
            add_event(&tally, sound, &event);
        }
        sill_buffer damaged = damaged_copy(*sound, &random);
        const bool readable = can_read_results(&tally, damaged);
        const bool merged = try_merge(&tally, sound, bytes_of(damaged));
        REQUIRE(merged || !readable, "a merge refused what an extract took");
        refusals += !merged;
        can_read_results(&tally, *sound);
        try_merge(&tally, &damaged, bytes_of(*sound));
        can_read_results(&tally, damaged);
        sill_buffer_free(&damaged);
    }
    ck_assert_int_gt(refusals, 500);
    tally_close(&tally);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("aggregates");
    TCase *tests = test_case(suite, "values");
    tcase_add_test(tests, values_go_by_event_time);
    tcase_add_loop_test(tests, ties_go_by_value, 0, 6);
    tcase_add_test(tests, measures_of_nothing_are_missing);
    tcase_add_test(tests, wrong_inputs_and_measures_are_refused);
    tcase_add_loop_test(tests, measures_split_and_together_give_what_each_gives_alone, 0,
                        test_rounds(2));
    tcase_add_loop_test(tests, malformed_accumulators_are_refused_or_harmless, 0, test_rounds(2));
    return suite;
}
