/* Times and numbers on their way in and out. */
#include <math.h>
#include <stdlib.h>
#include <time.h>

#include "harness.h"

/* A window of one microsecond starts at the time itself. */
static struct ending run_one_time(const char *time, const char *format)
{
    char input[128];
    (void)snprintf(input, sizeof input, "t\n\"%s\"\n", time);
    return sill_piped(input, "run - --time t --time-format %s --window tumbling:1us --temp-dir .",
                      format);
}

static const struct {
    const char *text;
    const char *format;
    const char *utc;
} times[] = {
    {"2013-01-31T10:00:00Z", "auto", "2013-01-31T10:00:00Z"},
    {"2013-01-31t10:00:00.5z", "auto", "2013-01-31T10:00:00.500Z"},
    {"2013-01-31T10:00:00.1234569999-05:00", "auto", "2013-01-31T15:00:00.123456Z"},
    {"2013-01-01 01:00+0545", "auto", "2012-12-31T19:15:00Z"},
    {"2013-01-31 10:00:00+01", "auto", "2013-01-31T09:00:00Z"},
    {" 2000-02-29 ", "auto", "2000-02-29T00:00:00Z"},
    {"2016-12-31T23:59:60Z", "auto", "2016-12-31T23:59:59.999999Z"},
    {"1969-12-31T23:59:59.999Z", "auto", "1969-12-31T23:59:59.999Z"},
    {"0000-01-01T00:00:00+01:00", "auto", "-0001-12-31T23:00:00Z"},
    {"9999-12-31T23:30:00-01:00", "auto", "+10000-01-01T00:30:00Z"},
    {"1359626400", "auto", "2013-01-31T10:00:00Z"},
    {"1359626400.25", "auto", "2013-01-31T10:00:00.250Z"},
    {"1359626400001", "auto", "2013-01-31T10:00:00.001Z"},
    {"1359626400000001", "auto", "2013-01-31T10:00:00.000001Z"},
    {"1359626400000001999", "auto", "2013-01-31T10:00:00.000001Z"},
    {"2013-01-31T24:00:00Z", "auto", "2013-02-01T00:00:00Z"},
    {"2013-01-31T10:00Z", "auto", "2013-01-31T10:00:00Z"},
    {"2013-01-31T10", "auto", "2013-01-31T10:00:00Z"},
    {"2013-01-31T10:00:00", "auto", "2013-01-31T10:00:00Z"},
    {"2013-01-31 10:00:00,25", "auto", "2013-01-31T10:00:00.250Z"},
    {"20130131T101530+0100", "auto", "2013-01-31T09:15:30Z"},
    {"2013-031", "auto", "2013-01-31T00:00:00Z"},
    {"2020-W53-5T10:00Z", "auto", "2021-01-01T10:00:00Z"},
    {"2013-W01-1", "auto", "2012-12-31T00:00:00Z"},
    {"2013-01-31 10:00:00 UTC", "auto", "2013-01-31T10:00:00Z"},
    {"2013-01-31 10:00:00 +0100 CET", "auto", "2013-01-31T09:00:00Z"},
    {"2013-01-31T10:00:00+01:00[Europe/Paris]", "auto", "2013-01-31T09:00:00Z"},
    {"2001/01/31 10:00", "auto", "2001-01-31T10:00:00Z"},
    {"2001/1/3 9:05", "auto", "2001-01-03T09:05:00Z"},
    {"Jan 31 2001", "auto", "2001-01-31T00:00:00Z"},
    {"September 3, 2001, 12:30 AM", "auto", "2001-09-03T00:30:00Z"},
    {"31.01.2001", "auto", "2001-01-31T00:00:00Z"},
    {"3.4.2013 10:00:05", "auto", "2013-04-03T10:00:05Z"},
    {"31/01/2001", "auto", "2001-01-31T00:00:00Z"},
    {"1/31/2001 1:05:00 pm", "auto", "2001-01-31T13:05:00Z"},
    {"04/04/2013", "auto", "2013-04-04T00:00:00Z"},
    {"31-JAN-2001", "auto", "2001-01-31T00:00:00Z"},
    {"Wed, 31 Jan 2001 10:00:00 GMT", "auto", "2001-01-31T10:00:00Z"},
    {"31/Jan/2001:10:00:00 -0500", "auto", "2001-01-31T15:00:00Z"},
    {"Wed Jan  3 10:00:00 2001", "auto", "2001-01-03T10:00:00Z"},
    {"Wed Jan 31 10:00:00 +0100 2001", "auto", "2001-01-31T09:00:00Z"},
    {"Wed Jan 31 2001 10:00:00 GMT+0100 (Central European Time)", "auto", "2001-01-31T09:00:00Z"},
    {"03/04/2013", "dmy", "2013-04-03T00:00:00Z"},
    {"03/04/2013", "mdy", "2013-03-04T00:00:00Z"},
    {"20130131", "%Y%m%d", "2013-01-31T00:00:00Z"},
    {"31/1/13_01.05.09.5PM+01", "%d/%m/%y_%I.%M.%S.%f%p%z", "2013-01-31T12:05:09.500Z"},
    {"69.060T1:02:03EST", "%y.%jT%TEST", "1969-03-01T01:02:03Z"},
    {"5", "%s", "1970-01-01T00:00:05Z"},
    {"41305.4166666667", "spreadsheet", "2013-01-31T10:00:00Z"},
    {"5", "epoch-s", "1970-01-01T00:00:05Z"},
    {"-1.5", "epoch-ms", "1969-12-31T23:59:59.998500Z"},
    {"-1", "epoch-ns", "1969-12-31T23:59:59.999999Z"},
};

START_TEST(times_are_read_in_each_form)
{
    char *start =
        strdup(strchr(SUCCEEDS(run_one_time(times[_i].text, times[_i].format)).out, '\n'));
    start[strcspn(start, ",")] = '\0';
    ck_assert_str_eq(start + 1, times[_i].utc);
    free(start);
}
END_TEST

static const struct {
    const char *text;
    const char *format;
    const char *message;
} bad_times[] = {
    {"", "auto", "line 2, column 1 (\"t\"): \"\" is not a time"},
    {"03/04/2013", "auto", "say which with --time-format dmy or mdy"},
    {"31/01/13", "auto", "has no year of four digits"},
    {"01/31/2013", "dmy", "has the month first"},
    {"01.31.2013", "auto", "has the month first"},
    {"31/31/2013", "auto", "not in the calendar"},
    {"2013-366", "auto", "not in the calendar"},
    {"2013-W53-1", "auto", "is not a time"},
    {"2013-01-31 13:00 PM", "auto", "is not a time"},
    {"2013-01-31T24:00:01Z", "auto", "is not a time"},
    {"2013-01-31T10:00:00.Z", "auto", "is not a time"},
    {"2013-01-31 10", "auto", "is not a time"},
    {"2013-01-31T10:00:00 EST", "auto", "give the zone with --tz"},
    {"2013111", "%Y%m%d", "does not fit the pattern"},
    {"2013-01-31x", "%F", "does not fit the pattern"},
    {"59", "spreadsheet", "is not a spreadsheet's day"},
    {"1900-02-29", "auto", "not in the calendar"},
    {"2013-00-01", "auto", "not in the calendar"},
    {"2013-13-01", "auto", "not in the calendar"},
    {"20130131", "auto", "say which with --time-format"},
    {"201301311000", "auto", "say which with --time-format"},
    {"20130131100000", "auto", "say which with --time-format"},
    {"1359626400000", "epoch-s", "is outside the years 0 to 9999"},
    {"99999999999999999999", "epoch-ns", "is outside the years 0 to 9999"},
    {"2013-01-31", "epoch-s", "is not a number"},
};

START_TEST(times_are_never_guessed)
{
    ENDS(1, bad_times[_i].message, run_one_time(bad_times[_i].text, bad_times[_i].format));
}
END_TEST

static void print_utc(FILE *file, time_t time, const char *after)
{
    struct tm parts;
    gmtime_r(&time, &parts);
    (void)fprintf(file, "%04d-%02d-%02dT%02d:%02d:%02dZ%s", parts.tm_year + 1900, parts.tm_mon + 1,
                  parts.tm_mday, parts.tm_hour, parts.tm_min, parts.tm_sec, after);
}

START_TEST(the_calendar_agrees_with_libc_over_ten_thousand_years)
{
    uint64_t random = test_seed(0);
    FILE *input = file_create("in.csv");
    FILE *expected = file_create("expected.csv");
    (void)fputs("t\n", input);
    (void)fputs("window_start,window_end,count\n", expected);
    for (time_t time = -62167219200; time < 253402300000;
         time += 1 + (time_t)test_random_below(&random, 60000000)) {
        print_utc(input, time, "\n");
        print_utc(expected, time, ",");
        print_utc(expected, time + 1, ",1\n");
    }
    file_close(input);
    file_close(expected);
    SUCCEEDS(
        sill("run in.csv --time t --window tumbling:1s --delay 0 --output out.csv --temp-dir ."));
    require_same_files("out.csv", "expected.csv");
}
END_TEST

static const struct {
    const char *values;
    const char *results; /* count, sum, min, max, mean, var, stddev */
} columns[] = {
    {"2\n4\n+4\n 4 \n5\n5\n7\n9", "8,40,2,9,5,4,2"},
    {"\"\"\nNA\nNULL\nnull\nNaN", "5,,,,,,"},
    {"NA\n-3", "2,-3,-3,-3,-3,0,0"},
    {"0.1\n.2", "2,0.3,0.1,0.2,0.15,0.0025,0.05"},
    {"1\n2.5\n-5E-1", "3,3,-0.5,2.5,1,1.5,1.22474487139159"},
    {"1000000000.25\n1000000000.75",
     "2,2000000001,1000000000.25,1000000000.75,1000000000.5,0.0625,0.25"},
    {"1000000000.001\n1000000000.002",
     "2,2000000000.003,1000000000.001,1000000000.002,1000000000.0015,2.5e-07,0.0005"},
    {"0.1\n0.2\n-0.3", "3,0,-0.3,0.2,0,0.0466666666666667,0.216024689946929"},
    {"1e100\n1\n-1e100", "3,1,-1e+100,1e+100,0.333333333333333,6.66666666666667e+199,"
                         "8.16496580927726e+99"},
    {"9223372036854775807\n9223372036854775807\n9223372036854775807",
     "3,27670116110564327421,9223372036854775807,9223372036854775807,9.22337203685478e+18,0,0"},
    {"-9223372036854775808\n-9223372036854775808",
     "2,-18446744073709551616,-9223372036854775808,-9223372036854775808,-9.22337203685478e+18,0,0"},
};

START_TEST(aggregates_follow_sql_and_never_wrap)
{
    char input[128];
    char expected[256];
    (void)snprintf(input, sizeof input, "v\n%s\n", columns[_i].values);
    (void)snprintf(expected, sizeof expected,
                   "window_start,window_end,count,sum_v,min_v,max_v,mean_v,var_v,stddev_v\n,,%s\n",
                   columns[_i].results);
    const struct ending ending = sill_piped(
        input, "run - --window global --agg count,sum:v,min:v,max:v,mean:v --agg var:v,stddev:v "
               "--temp-dir .");
    ck_assert_str_eq(SUCCEEDS(ending).out, expected);
}
END_TEST

static const struct {
    const char *rows; /* Each a time and a value. */
    const char *aggregates;
    const char *results;
} texts[] = {
    {"2,m\n1,z\n1,a\n3,\n2,b", "first:v,last:v,distinct:v", "z,b,4"},
    {"2,m\n1,z\n1,a\n2,m", "list:v", "\"[\"\"z\"\",\"\"a\"\",\"\"m\"\",\"\"m\"\"]\""},
    {"1,b\n1,c\n1,a\n1,c", "top:v", "\"{\"\"c\"\":2,\"\"a\"\":1,\"\"b\"\":1}\""},
    {"1,\"a,\"\"b\"", "first:v,list:v", "\"a,\"\"b\",\"[\"\"a,\\\"\"b\"\"]\""},
    {"1,", "count,first:v,last:v,distinct:v,top:v,list:v", "1,,,,,"},
    {"1,NA\n2,007\n3,7", "first:v,distinct:v", "NA,3"},
    {"1,NA\n2,007\n3,7", "first:v,distinct:v,sum:v", "007,2,14"},
};

START_TEST(text_is_kept_as_written_in_the_order_of_time_and_then_of_rows)
{
    FILE *input = file_create("in.csv");
    (void)fprintf(input, "t,v\n%s\n", texts[_i].rows);
    file_close(input);
    const struct ending ending = SUCCEEDS(
        sill("run in.csv --time t --time-format epoch-s --window global --agg %s --temp-dir .",
             texts[_i].aggregates));
    char expected[128];
    (void)snprintf(expected, sizeof expected, "\n,,%s\n", texts[_i].results);
    ck_assert_str_eq(strchr(ending.out, '\n'), expected);
}
END_TEST

START_TEST(an_oversized_text_is_a_bad_row)
{
    FILE *input = file_create("in.csv");
    (void)fprintf(input, "v\nshort\n%2000000s\n", "long");
    file_close(input);
    const struct ending ending = sill("run in.csv --window global --agg last:v --temp-dir .");
    ENDS(1, "line 3, column 1", ENDS(1, "longer than a value's limit of 1 MiB", ending));
}
END_TEST

enum {
    FRACTIONS = 20000
};

static void write_fractions(double *values)
{
    uint64_t random = test_seed(0);
    FILE *input = file_create("in.csv");
    (void)fputs("k,v\n", input);
    for (int i = 0; i < FRACTIONS; i++) {
        const double unit = (double)(int64_t)test_random(&random) / 0x1p63;
        const double value = unit * pow(10, (double)test_random_below(&random, 26) - 7);
        char digits[40];
        (void)snprintf(digits, sizeof digits, "%#.*g", 1 + (int)test_random_below(&random, 19),
                       value);
        values[i] = strtod(digits, NULL);
        (void)fprintf(input, "%05d,%s\n", i, digits);
    }
    file_close(input);
}

START_TEST(fractions_are_read_and_written_as_libc_would)
{
    static double values[FRACTIONS];
    write_fractions(values);
    const char *at =
        SUCCEEDS(sill("run in.csv --key k --window global --agg max:v,sum:v --temp-dir .")).out;
    for (int i = 0; i < FRACTIONS; i++) {
        at = strstr(at, ",,,");
        REQUIRE(at != NULL, "row %d is missing", i);
        char *end = NULL;
        REQUIRE(strtod(at + 3, &end) == values[i], "%.17g came back as %.40s", values[i], at);
        /* Half a unit of the fifteenth digit, and the error of reading it back. */
        const double rounded = strtod(end + 1, &end);
        REQUIRE(fabs(rounded - values[i]) <= 5.2e-15 * fabs(values[i]),
                "%.17g was rounded to %.60s", values[i], at);
        at = end;
    }
}
END_TEST

START_TEST(fractions_print_the_same_at_every_budget)
{
    static const char *const budgets[] = {"1MiB", "1.5MiB", "3MiB"};
    const char *const query = "run in.csv --time at --key user --window sliding:2d/1d --temp-dir . "
                              "--agg sum:amount,mean:amount,var:amount,stddev:amount";
    write_events("in.csv", test_seed(0), 150000, 30000);
    ENDS(0, "; 0 B of state spilled", sill("%s --output roomy.csv", query));
    for (int i = 0; i < COUNT_OF(budgets); i++) {
        ENDS(0, "iB of state spilled",
             sill("%s --output tight.csv --memory %s", query, budgets[i]));
        require_same_files("tight.csv", "roomy.csv");
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("values");
    TCase *tests = cli_case(suite, "times");
    tcase_add_loop_test(tests, times_are_read_in_each_form, 0, COUNT_OF(times));
    tcase_add_loop_test(tests, times_are_never_guessed, 0, COUNT_OF(bad_times));
    tcase_add_test(tests, the_calendar_agrees_with_libc_over_ten_thousand_years);
    tests = cli_case(suite, "numbers");
    tcase_add_loop_test(tests, aggregates_follow_sql_and_never_wrap, 0, COUNT_OF(columns));
    tcase_add_test(tests, fractions_are_read_and_written_as_libc_would);
    tcase_add_test(tests, fractions_print_the_same_at_every_budget);
    tests = cli_case(suite, "text");
    tcase_add_loop_test(tests, text_is_kept_as_written_in_the_order_of_time_and_then_of_rows, 0,
                        COUNT_OF(texts));
    tcase_add_test(tests, an_oversized_text_is_a_bad_row);
    return suite;
}
