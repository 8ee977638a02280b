/* Windows that follow a zone's clocks, and times that name no zone. */
#include <stdlib.h>
#include <time.h>

#include "harness.h"

enum {
    HOUR = 3600,
    DAY = 24 * HOUR
};

#define HEADER "window_start,window_end,count\n"
#define RUN "run in.csv --time t --temp-dir . "
#define NEW_YORK "--tz America/New_York "

static void print_local(FILE *file, time_t time, const char *format)
{
    struct tm parts;
    char string[64];
    (void)strftime(string, sizeof string, format, localtime_r(&time, &parts));
    (void)fputs(string, file);
}

static void write_hourly_rows(const char *first_day, int days)
{
    struct tm parts = {0};
    ck_assert_ptr_nonnull(strptime(first_day, "%F", &parts));
    const time_t start = timegm(&parts);
    FILE *file = file_create("in.csv");
    (void)fputs("t\n", file);
    for (time_t time = start; time < start + days * DAY; time += HOUR) {
        (void)fprintf(file, "%ld\n", time);
    }
    file_close(file);
}

/* Each has a row for every hour of four days, and a stretch of its results. */
static const struct {
    const char *first_day;
    const char *options;
    const char *results;
} changes[] = {
    {"2024-03-09", NEW_YORK "--window tumbling:1d",
     "2024-03-10T05:00:00Z,2024-03-11T04:00:00Z,23\n2024-03-11T04:00:00Z,2024-03-12T04:00:00Z,"
     "24\n"},
    {"2024-11-02", NEW_YORK "--window tumbling:1d",
     "2024-11-03T04:00:00Z,2024-11-04T05:00:00Z,25\n2024-11-04T05:00:00Z,2024-11-05T05:00:00Z,"
     "24\n"},
    /* The repeated hour is a window of its own, and the skipped one is none. */
    {"2024-11-02", NEW_YORK "--window tumbling:1h",
     "2024-11-03T05:00:00Z,2024-11-03T06:00:00Z,1\n2024-11-03T06:00:00Z,2024-11-03T07:00:00Z,1\n"},
    {"2024-03-09", NEW_YORK "--window tumbling:1h",
     "2024-03-10T06:00:00Z,2024-03-10T07:00:00Z,1\n2024-03-10T07:00:00Z,2024-03-10T08:00:00Z,1\n"},
    {"2024-11-02", NEW_YORK "--window sliding:1h/30m",
     "2024-11-03T05:30:00Z,2024-11-03T06:30:00Z,1\n2024-11-03T06:00:00Z,2024-11-03T07:00:00Z,1\n"},
    {"2024-11-02", NEW_YORK "--window sliding:24h/12h",
     "2024-11-02T16:00:00Z,2024-11-03T17:00:00Z,25\n2024-11-03T04:00:00Z,2024-11-04T05:00:00Z,25\n"
     "2024-11-03T17:00:00Z,2024-11-04T17:00:00Z,24\n"},
    /* 0:00 to 2:00 and 1:00 to 3:00 end together, and come by their starts. */
    {"2024-03-09", NEW_YORK "--window sliding:2h/1h",
     "2024-03-10T05:00:00Z,2024-03-10T07:00:00Z,2\n2024-03-10T06:00:00Z,2024-03-10T07:00:00Z,1\n"
     "2024-03-10T07:00:00Z,2024-03-10T08:00:00Z,1\n2024-03-10T07:00:00Z,2024-03-10T09:00:00Z,2\n"},
    /* Office hours, with gaps between them. */
    {"2024-03-09", NEW_YORK "--window sliding:8h/1d --offset 9h",
     "2024-03-09T14:00:00Z,2024-03-09T22:00:00Z,8\n2024-03-10T13:00:00Z,2024-03-10T21:00:00Z,8\n"},
    /* Days from 2:30, which the clocks skip, and from 1:30, which they repeat. */
    {"2024-03-09", NEW_YORK "--window tumbling:1d --offset 2h30m",
     "2024-03-09T07:30:00Z,2024-03-10T07:00:00Z,23\n2024-03-10T07:00:00Z,2024-03-11T06:30:00Z,"
     "24\n"},
    {"2024-11-02", NEW_YORK "--window tumbling:1d --offset -22h30m",
     "2024-11-02T05:30:00Z,2024-11-03T05:30:00Z,24\n2024-11-03T05:30:00Z,2024-11-04T06:30:00Z,"
     "25\n"},
    {"2024-03-09", NEW_YORK "--window tumbling:7d --offset 4d",
     HEADER "2024-03-04T05:00:00Z,2024-03-11T04:00:00Z,52\n"},
    /* Clocks that change by half an hour, and ones that never do. */
    {"2024-04-05", "--tz Australia/Lord_Howe --window tumbling:1h",
     "2024-04-06T14:00:00Z,2024-04-06T15:30:00Z,2\n2024-04-06T15:30:00Z,2024-04-06T16:30:00Z,1\n"},
    {"2024-03-09", "--tz Asia/Kolkata --window tumbling:1h",
     HEADER "2024-03-08T23:30:00Z,2024-03-09T00:30:00Z,1\n"},
    /* Samoa had no 30 December 2011. */
    {"2011-12-29", "--tz Pacific/Apia --window tumbling:1d",
     "2011-12-29T10:00:00Z,2011-12-30T10:00:00Z,24\n2011-12-30T10:00:00Z,2011-12-31T10:00:00Z,"
     "24\n"},
};

START_TEST(windows_follow_the_clocks)
{
    write_hourly_rows(changes[_i].first_day, 4);
    char *waited = strdup(SUCCEEDS(sill(RUN "%s", changes[_i].options)).out);
    REQUIRE(strstr(waited, changes[_i].results) != NULL, "found %.3000s", waited);
    const struct ending streamed = sill(RUN "%s --delay 0", changes[_i].options);
    REQUIRE(strcmp(ENDS(0, " 0 late", streamed).out, waited) == 0, "found %.3000s", streamed.out);
    free(waited);
}
END_TEST

START_TEST(windows_between_two_skipped_hours_count_a_row_once)
{
    file_write("in.csv", "t\n2024-07-01\n");
    const struct ending ending = SUCCEEDS(sill(RUN NEW_YORK "--window sliding:364d/30m"));
    ck_assert_ptr_nonnull(strstr(ending.out, "2024-03-10T07:00:00Z,2025-03-09T07:00:00Z,1\n"));
}
END_TEST

/* Havana repeats midnight, and Sao Paulo used to skip it. */
static const char *const zones[] = {"America/Havana", "America/Sao_Paulo", "Europe/Dublin",
                                    "Africa/Casablanca"};

static int local_day(time_t time)
{
    struct tm parts;
    return localtime_r(&time, &parts)->tm_yday;
}

START_TEST(days_start_when_libc_says_that_the_date_changes)
{
    enum {
        DAYS = 400
    };
    const time_t start = 1420070400;
    write_hourly_rows("2015-01-01", DAYS);
    use_zone(zones[_i]);
    const char *row = SUCCEEDS(sill(RUN "--tz %s --window tumbling:1d --delay 0", zones[_i])).out;
    row += strlen(HEADER);
    int hours = 1;
    for (time_t time = start + HOUR; time < start + DAYS * DAY; time += HOUR, hours++) {
        if (local_day(time) != local_day(time - HOUR)) {
            struct tm end = {0};
            const char *count = strptime(strchr(row, ',') + 1, "%FT%TZ,", &end);
            REQUIRE(count != NULL && timegm(&end) == time && strtol(count, NULL, 10) == hours,
                    "%d hours end at %ld, but found %.50s", hours, time, row);
            row = strchr(row, '\n') + 1;
            hours = 0;
        }
    }
}
END_TEST

START_TEST(local_times_mean_what_libc_wrote_them_for)
{
    use_zone(zones[_i]);
    uint64_t random = test_seed(_i);
    FILE *local = file_create("in.csv");
    FILE *epoch = file_create("epoch.csv");
    (void)fputs("t\n", local);
    (void)fputs("t\n", epoch);
    /* From 1850 to 2150, at noon in London, when none of these zones repeats an hour. */
    for (time_t day = -43829; day < 65744; day += 1 + (time_t)test_random_below(&random, 40)) {
        print_local(local, day * DAY + 12 * HOUR, "%F %T\n");
        (void)fprintf(epoch, "%ld\n", day * DAY + 12 * HOUR);
    }
    file_close(local);
    file_close(epoch);
    SUCCEEDS(sill(RUN "--window tumbling:1s --tz %s --output local.out", zones[_i]));
    SUCCEEDS(sill("run epoch.csv --time t --time-format epoch-s --temp-dir . --window tumbling:1s "
                  "--output epoch.out"));
    require_same_files("local.out", "epoch.out");
}
END_TEST

static struct ending run_one_time(const char *time, const char *options)
{
    char input[64];
    (void)snprintf(input, sizeof input, "t\n%s\n", time);
    file_write("in.csv", input);
    return sill(RUN "--window tumbling:1s %s", options);
}

static const struct {
    const char *text;
    const char *options;
    const char *utc;
} times[] = {
    {"2024-11-03 00:59:59", NEW_YORK, "2024-11-03T04:59:59Z"},
    {"2024-11-03 02:00", NEW_YORK, "2024-11-03T07:00:00Z"},
    {"2024-03-10 01:59:59", NEW_YORK, "2024-03-10T06:59:59Z"},
    {"2024-03-10 03:00", NEW_YORK "--unclear-times earlier", "2024-03-10T07:00:00Z"},
    {"2024-11-03T01:30-05:00", NEW_YORK, "2024-11-03T06:30:00Z"},
    {"2024-11-03T01:30Z", NEW_YORK, "2024-11-03T01:30:00Z"},
    {"1730597400", NEW_YORK, "2024-11-03T01:30:00Z"},
    {"2024-11-03 01:30", NEW_YORK "--unclear-times earlier", "2024-11-03T05:30:00Z"},
    {"2024-11-03 01:30", NEW_YORK "--unclear-times later", "2024-11-03T06:30:00Z"},
    {"2024-03-10 02:30", NEW_YORK "--unclear-times earlier", "2024-03-10T06:30:00Z"},
    {"2024-03-10 02:30", NEW_YORK "--unclear-times later", "2024-03-10T07:30:00Z"},
    {"2017-10-15", "--tz America/Sao_Paulo", "2017-10-15T03:00:00Z"},
    {"2024-11-03", "--tz America/Havana", "2024-11-03T04:00:00Z"},
    {"0000-01-01", "--tz Etc/GMT-1", "-0001-12-31T23:00:00Z"},
    {"9999-07-01", NEW_YORK, "9999-07-01T04:00:00Z"},
};

START_TEST(a_time_that_names_no_zone_is_local)
{
    const struct ending ending = SUCCEEDS(run_one_time(times[_i].text, times[_i].options));
    const char *row = ending.out + strlen(HEADER);
    REQUIRE(strncmp(row, times[_i].utc, strlen(times[_i].utc)) == 0, "found %s", row);
}
END_TEST

static const struct {
    const char *text;
    const char *cause;
} unclear_times[] = {
    {"2024-11-03 01:00", "line 2, column 1 (\"t\"): \"2024-11-03 01:00\" occurs twice"},
    {"2024-11-03 01:59:59.999999", "occurs twice in the --tz zone, whose clocks went back"},
    {"2024-03-10 02:00", "never occurs in the --tz zone, whose clocks jumped over it"},
    {"2024-03-10 02:59:59.999999", "never occurs"},
};

START_TEST(an_unclear_time_gets_its_cause_and_the_fix)
{
    const struct ending ending = run_one_time(unclear_times[_i].text, NEW_YORK);
    ENDS(1, "--unclear-times earlier or later", ENDS(1, unclear_times[_i].cause, ending));
}
END_TEST

START_TEST(only_utc_needs_no_database)
{
    ck_assert_int_eq(setenv("TZDIR", "missing", 1), 0);
    ENDS(2, "is the tzdata package installed?", run_one_time("2024-01-01", NEW_YORK));
    SUCCEEDS(run_one_time("2024-01-01", "--tz UTC"));
    ck_assert_int_eq(unsetenv("TZDIR"), 0);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("zone");
    TCase *tests = cli_case(suite, "windows");
    tcase_add_loop_test(tests, windows_follow_the_clocks, 0, COUNT_OF(changes));
    tcase_add_test(tests, windows_between_two_skipped_hours_count_a_row_once);
    tcase_add_loop_test(tests, days_start_when_libc_says_that_the_date_changes, 0, COUNT_OF(zones));
    tests = cli_case(suite, "times");
    tcase_add_loop_test(tests, local_times_mean_what_libc_wrote_them_for, 0, COUNT_OF(zones));
    tcase_add_loop_test(tests, a_time_that_names_no_zone_is_local, 0, COUNT_OF(times));
    tcase_add_loop_test(tests, an_unclear_time_gets_its_cause_and_the_fix, 0,
                        COUNT_OF(unclear_times));
    tcase_add_test(tests, only_utc_needs_no_database);
    return suite;
}
