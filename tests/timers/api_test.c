/* The rules of timers, one small case each, and what the calls refuse. */
#include <pthread.h>
#include <stdio.h>

#include "timers/host.h"

static struct host host;

static void start(void)
{
    host = (struct host){.lateness = 5, .group_count = 4};
    host_start(&host);
}

static void stop(void)
{
    host_stop(&host);
}

/* For the window [0, end), which for 0 is none. */
static sill_status set(const char *key, int64_t end, sill_clock clock, int64_t time)
{
    const sill_timer timer = {.key = text(key), .end = end, .clock = clock, .time = time};
    return sill_timers_set(host.timers, &timer, &test_error);
}

/* Fires all that is due, and expects a list such as "a@1 b@2 ". */
static void expect_fired(sill_clock clock, int64_t now, const char *expected)
{
    char fired[256] = "";
    while (host_fire(&host, clock, now, 1) > 0) {
        const sill_timer *timer = host.page.timers;
        const size_t used = strlen(fired);
        (void)snprintf(fired + used, sizeof fired - used, "%.*s@%" PRId64 " ", (int)timer->key.size,
                       (const char *)timer->key.data, timer->time);
    }
    ck_assert_str_eq(fired, expected);
}

START_TEST(setting_a_timer_again_replaces_it)
{
    OK(set("a", 0, SILL_CLOCK_EVENT, 3));
    OK(set("b", 0, SILL_CLOCK_EVENT, 4));
    OK(set("c", 0, SILL_CLOCK_EVENT, -1));
    OK(set("a", 0, SILL_CLOCK_EVENT, 7));
    OK(set("c", 0, SILL_CLOCK_PROCESSING, 2));
    expect_fired(SILL_CLOCK_EVENT, 3, "");
    expect_fired(SILL_CLOCK_EVENT, 7, "b@4 a@7 ");
    expect_fired(SILL_CLOCK_PROCESSING, 2, "c@2 ");
    ck_assert_uint_eq(host_entries(&host), 0);
}
END_TEST

START_TEST(a_deleted_timer_does_not_fire)
{
    const sill_timer name = {.key = text("a")};
    OK(set("a", 0, SILL_CLOCK_PROCESSING, 3));
    OK(sill_timers_delete(host.timers, &name, &test_error));
    EXPECT(SILL_NOT_FOUND, sill_timers_delete(host.timers, &name, &test_error));
    expect_fired(SILL_CLOCK_PROCESSING, INT64_MAX, "");
}
END_TEST

START_TEST(timers_of_an_expired_window_do_not_fire)
{
    OK(set("due", 10, SILL_CLOCK_EVENT, 15));
    EXPECT(SILL_EXPIRED, set("too late", 10, SILL_CLOCK_EVENT, 16));
    OK(set("early", 10, SILL_CLOCK_PROCESSING, 1));
    OK(set("waiting", 10, SILL_CLOCK_PROCESSING, 1000));
    OK(set("open", 11, SILL_CLOCK_PROCESSING, 1000));
    expect_fired(SILL_CLOCK_EVENT, 14, "");
    expect_fired(SILL_CLOCK_PROCESSING, 1, "early@1 ");
    expect_fired(SILL_CLOCK_EVENT, 15, "due@15 ");
    expect_fired(SILL_CLOCK_PROCESSING, 1000, "open@1000 ");

    checkpoint(host.store, 1);
    host_stop(&host);
    host_start(&host);
    EXPECT(SILL_EXPIRED, set("a", 10, SILL_CLOCK_EVENT, 9));
    EXPECT(SILL_EXPIRED, set("a", 10, SILL_CLOCK_PROCESSING, 9));
    ck_assert_uint_eq(host_entries(&host), 0);
}
END_TEST

START_TEST(a_timer_that_sets_itself_again_runs_until_its_window_expires)
{
    OK(set("a", 10, SILL_CLOCK_EVENT, 0));
    int64_t firings = 0;
    for (; host_fire(&host, SILL_CLOCK_EVENT, 1000, 0) > 0; firings++) {
        sill_timer again = host.page.timers[0];
        again.time += 5;
        EXPECT(again.time <= 15 ? SILL_OK : SILL_EXPIRED,
               sill_timers_set(host.timers, &again, &test_error));
    }
    ck_assert_int_eq(firings, 4);
}
END_TEST

START_TEST(every_time_is_allowed)
{
    OK(set("min", 0, SILL_CLOCK_EVENT, INT64_MIN));
    OK(set("max", INT64_MAX, SILL_CLOCK_EVENT, INT64_MAX));
    OK(set("global", INT64_MAX, SILL_CLOCK_PROCESSING, 1));
    OK(set("free", 0, SILL_CLOCK_PROCESSING, 2));
    expect_fired(SILL_CLOCK_EVENT, INT64_MIN, "min@-9223372036854775808 ");
    expect_fired(SILL_CLOCK_EVENT, INT64_MAX - 1, "");
    expect_fired(SILL_CLOCK_EVENT, INT64_MAX, "max@9223372036854775807 ");
    expect_fired(SILL_CLOCK_PROCESSING, INT64_MAX, "free@2 ");
}
END_TEST

/* Either side of each bound where a stored number takes another byte, in rising order. */
static int64_t number_by_a_bound(size_t index)
{
    static const int64_t upper[] = {0,
                                    1,
                                    0xFF,
                                    0x100,
                                    0xFFFF,
                                    0x10000,
                                    0xFFFFFFFF,
                                    0x100000000,
                                    0xFFFFFFFFFFFFFF,
                                    0x100000000000000,
                                    INT64_MAX};
    const size_t half = COUNT_OF(upper);
    return index < half ? -1 - upper[half - 1 - index] : upper[index - half];
}

START_TEST(windows_of_every_size_fire_in_order)
{
    const size_t numbers = 22;
    for (size_t end = numbers; end-- > 0;) {
        for (size_t start = 0; start <= end; start++) {
            sill_timer_op ops[2] = {{.timer = {.start = number_by_a_bound(start),
                                               .end = number_by_a_bound(end),
                                               .time = number_by_a_bound(start),
                                               .clock = SILL_CLOCK_PROCESSING}}};
            OK(sill_timers_apply(host.timers, ops, 1, &test_error));
            ops[1] = ops[0];
            ops[0].kind = SILL_TIMER_GET;
            ops[0].timer.time = ops[1].timer.time = 7;
            OK(sill_timers_apply(host.timers, ops, 2, &test_error));
            ck_assert_int_eq(ops[0].timer.time, number_by_a_bound(start));
        }
    }
    ck_assert_uint_eq(host_fire(&host, SILL_CLOCK_PROCESSING, 7, 0), numbers * (numbers + 1) / 2);
    const sill_timer *fired = host.page.timers;
    for (size_t end = 0; end < numbers; end++) {
        for (size_t start = 0; start <= end; start++, fired++) {
            ck_assert_int_eq(fired->end, number_by_a_bound(end));
            ck_assert_int_eq(fired->start, number_by_a_bound(start));
        }
    }
}
END_TEST

START_TEST(one_wrong_op_refuses_the_batch)
{
    const struct {
        sill_timer_op op;
        sill_status status;
    } cases[] = {
        {{.kind = SILL_TIMER_GET + 1}, SILL_INVALID},
        {{.flags = 1}, SILL_INVALID},
        {{.timer.group = 4}, SILL_INVALID},
        {{.timer.clock = 2}, SILL_INVALID},
        {{.timer.start = 1}, SILL_INVALID},
        {{.timer.key = {NULL, 1}}, SILL_INVALID},
        {{.timer.key = test_noise(0, SILL_KEY_SIZE_MAX + 1)}, SILL_LIMIT},
        {{.timer.id = test_noise(0, SILL_TIMER_ID_SIZE_MAX + 1)}, SILL_LIMIT},
    };
    sill_timer_op ops[100] = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ops[COUNT_OF(ops) - 1] = cases[i].op;
        EXPECT(cases[i].status, sill_timers_apply(host.timers, ops, COUNT_OF(ops), &test_error));
    }
    ck_assert_uint_eq(host_entries(&host), 0);

    int64_t time;
    EXPECT(SILL_INVALID, sill_timers_apply(host.timers, NULL, 1, NULL));
    EXPECT(SILL_INVALID, sill_timers_set(NULL, &ops[0].timer, NULL));
    EXPECT(SILL_INVALID, sill_timers_next(host.timers, (sill_clock)2, &time, NULL));
    EXPECT(SILL_INVALID, sill_timers_fire(host.timers, (sill_clock)2, 0, 0, &host.page, NULL));
}
END_TEST

START_TEST(other_settings_are_refused)
{
    sill_timers *other;
    sill_timers_options options = SILL_TIMERS_OPTIONS_INIT;
    options.lateness = -1;
    EXPECT(SILL_INVALID, sill_timers_open(host.store, "new", &options, &other, &test_error));
    EXPECT(SILL_INVALID, sill_timers_open(host.store, "timers", NULL, &other, &test_error));
    expect_message("lateness 5");
    ck_assert_ptr_null(other);
}
END_TEST

START_TEST(entries_that_are_no_timers_are_reported)
{
    OK(set("a", 10, SILL_CLOCK_PROCESSING, 1));
    const char *const names[] = {"timers/index", "timers/clock"};
    for (uint32_t clock = 0; clock < COUNT_OF(names); clock++) {
        sill_table *table;
        OK(sill_table_open(host.store, names[clock], NULL, &table, &test_error));
        put_text(table, "stray", 0, "value");
        EXPECT(SILL_CORRUPT, sill_timers_fire(host.timers, clock, 99, 0, &host.page, &test_error));
        ck_assert_uint_eq(host.page.count, 0);
    }
}
END_TEST

enum {
    SHARED_TIMERS = 50
};

static void *move_timers_about(void *seed)
{
    for (uint64_t i = 0; i < 100 * SHARED_TIMERS; i++) {
        struct number_key key;
        const sill_timer timer = {.key = number_key(&key, i % SHARED_TIMERS),
                                  .time = (int64_t)test_random_below(seed, 1000)};
        OK(sill_timers_set(host.timers, &timer, &test_error));
    }
    return NULL;
}

START_TEST(threads_that_move_one_timer_leave_one)
{
    uint64_t seeds[] = {1, 2};
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, move_timers_about, &seeds[0]), 0);
    move_timers_about(&seeds[1]);
    ck_assert_int_eq(pthread_join(thread, NULL), 0);
    ck_assert_uint_eq(host_fire(&host, SILL_CLOCK_EVENT, 1000, 0), SHARED_TIMERS);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("timers");
    TCase *tests = test_case(suite, "api");
    tcase_add_checked_fixture(tests, start, stop);
    tcase_add_test(tests, setting_a_timer_again_replaces_it);
    tcase_add_test(tests, a_deleted_timer_does_not_fire);
    tcase_add_test(tests, timers_of_an_expired_window_do_not_fire);
    tcase_add_test(tests, a_timer_that_sets_itself_again_runs_until_its_window_expires);
    tcase_add_test(tests, every_time_is_allowed);
    tcase_add_test(tests, windows_of_every_size_fire_in_order);
    tcase_add_test(tests, one_wrong_op_refuses_the_batch);
    tcase_add_test(tests, other_settings_are_refused);
    tcase_add_test(tests, entries_that_are_no_timers_are_reported);
    tcase_add_test(tests, threads_that_move_one_timer_leave_one);
    return suite;
}
