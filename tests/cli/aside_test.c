/* Rows that are set aside: bad ones, and those from a wrong clock. */
#include <stdlib.h>

#include "harness.h"

#define QUERY "--time t --window tumbling:1d --delay 0 --temp-dir . "

static const struct {
    const char *input;
    const char *bad_rows;
    const char *summary;
} mixtures[] = {
    {"t,v\r\n2020-01-02,1\r\nsoon,1\r\n2020-01-02,x\r\n2020-01-02\r\n2020-01-01,1\r\n2020-01-02,2",
     "t,v\r\nsoon,1\r\n2020-01-02,x\r\n2020-01-02\r\n",
     "6 rows read = 2 counted + 1 late + 0 in no window + 3 set aside"},
    {"t,v\n2020-01-02,\"1\n2020-01-02,1\n2020-01-02,\"2\"\n2020-01-02,\"1\n2020-01-02,0\n",
     "t,v\n2020-01-02,\"1\n2020-01-02,\"1\n",
     "5 rows read = 3 counted + 0 late + 0 in no window + 2 set aside"},
    {"{\"t\":\n{\"t\":\"2020-01-02\",\"v\":3}\n[1]\n{\"v\":1}\r\n{\"t\":\"2020-",
     "{\"t\":\n[1]\n{\"v\":1}\r\n{\"t\":\"2020-\n",
     "5 rows read = 1 counted + 0 late + 0 in no window + 4 set aside"},
    {"[{\"t\":\"2020-01-02\",\"v\":3}, null,\n {\n  \"t\": \"so on\"\r\n }]",
     "null\n{\"t\": \"so on\"}\n",
     "3 rows read = 1 counted + 0 late + 0 in no window + 2 set aside"},
};

START_TEST(bad_rows_are_copied_and_counted)
{
    file_write("in", mixtures[_i].input);
    for (int is_piped = 0; is_piped <= 1; is_piped++) {
        const struct ending ending =
            sill_piped(mixtures[_i].input, "run %s " QUERY "--agg sum:v --bad-rows bad",
                       is_piped ? "-" : "in");
        ENDS(0, "set aside: ", ENDS(0, mixtures[_i].summary, ending));
        ck_assert_str_eq(strchr(ending.out, '\n'),
                         "\n2020-01-02T00:00:00Z,2020-01-03T00:00:00Z,3\n");
        require_file_holds("bad", mixtures[_i].bad_rows);
    }
}
END_TEST

/* In each, one row is set aside, and would have the others read the wrong way. */
static const char *const bad_teachers[] = {
    "t;v;w\n2020-01-02;1.000;0\nTotal;2.5;0\n2020-01-02;0,5;0\n",
    "t;v;w\n2020-01-02;1.000;0\n2020-01-02;2.5;x\n2020-01-02;0,5;0\n",
    "t;v;w\n2020-01-02;2.5;x\n2020-01-02;1.000;0\n2020-01-02;0,5;0\n",
    "t;v;w\n2020-01-02;1,5;1.000\n2020-01-02;x;2.5\n2020-01-02;999;0,5\n",
    "t|v|w\n2020-01-02|1.234|x\n2020-01-02|0,5|0\n2020-01-02|1.000|0\n",
    "t;v;w\n01/13/2020;x;0\n02/01/2020;1000,5;0\n13/01/2020;;0\n",
    "t;v;w\n02/01/2020;1000,5;0\n01/13/2020;x;0\n13/01/2020;;0\n",
    "t;v;w\n01/13/2099;0;0\n02/01/2020;1000,5;0\n13/01/2020;;0\n",
};

START_TEST(a_row_that_is_set_aside_settles_nothing)
{
    const struct ending ending = sill_piped(
        bad_teachers[_i], "run - " QUERY "--agg sum:v,count,max:w --max-skew 365d --bad-rows bad");
    ENDS(0, "3 rows read = 2 counted + 0 late + 0 in no window + 1 set aside", ending);
    SHOWS(ending, "\n2020-01-02T00:00:00Z,2020-01-03T00:00:00Z,1000.5,");
}
END_TEST

START_TEST(a_run_that_a_bad_row_ended_goes_on_with_bad_rows)
{
    file_write("in", "t\n2020-01-01\n2020-01-02\nsoon\n2020-01-03\n");
    ENDS(1, "--bad-rows FILE sets", sill("run in " QUERY "--state state --checkpoint-every 1"));
    ENDS(0, "2 rows consumed", sill("run in " QUERY "--state state --bad-rows bad"));
    require_file_holds("bad", "t\nsoon\n");
    ENDS(2, "wrote a --bad-rows file", sill("run in " QUERY "--state state"));
}
END_TEST

/* A digit is a day of January 2020, a small letter a day of June, and X a day in 2099. */
static void write_days(const char *path, const char *days, bool with_2099)
{
    FILE *file = file_create(path);
    (void)fputs("t\n", file);
    for (; *days != '\0'; days++) {
        if (*days == 'X') {
            (void)fputs(with_2099 ? "2099-01-01\n" : "", file);
        } else if (*days >= 'a') {
            (void)fprintf(file, "2020-06-%02d\n", *days - 'a' + 1);
        } else {
            (void)fprintf(file, "2020-01-0%c\n", *days);
        }
    }
    file_close(file);
}

static const char *const streams[] = {
    "123X456", "X123456", "123456X", "X1",     "1X2",    "12XX345678", "1X2X3X456789", "1",
    "123abcd", "123ab",   "12a2bcd", "12Xabc", "12aXbc", "1ajsz",      "11X1",
};

START_TEST(a_lone_row_far_ahead_is_set_aside_and_a_gap_is_not)
{
    write_days("clean", streams[_i], false);
    write_days("in", streams[_i], true);
    SUCCEEDS(sill("run clean " QUERY "--output expected"));
    char *input = file_read("in");
    for (int is_piped = 0; is_piped <= 1; is_piped++) {
        SUCCEEDS(sill_piped(input, "run %s " QUERY "--max-skew 7d --bad-rows bad --output out",
                            is_piped ? "-" : "in"));
        require_same_files("out", "expected");
        ck_assert_uint_eq(file_size("bad"), strlen("t\n") + file_size("in") - file_size("clean"));
    }
    free(input);
}
END_TEST

START_TEST(skew_needs_no_file_and_heeds_dates_of_either_order)
{
    const struct ending ending = sill_piped("t\n01/01/2099\n02/01/2020\n03/01/2020\n13/01/2020\n"
                                            "14/01/2020\n",
                                            "run - " QUERY "--max-skew 7d");
    ENDS(0, "line 2, column 1 (\"t\"): \"01/01/2099\" is further ahead", ending);
    ENDS(0, "5 rows read = 4 counted + 0 late + 0 in no window + 1 set aside", ending);
}
END_TEST

START_TEST(without_max_skew_a_jump_is_named)
{
    write_days("in", "123X45X6", true);
    ENDS(0, "in, line 5: the time jumps ahead to 2099-01-01T00:00:00Z, and 3 of the 4 rows after",
         sill("run in " QUERY));
    write_days("in", "12ab345", true);
    ENDS(0, "in, line 4: the time jumps", sill("run in " QUERY));
    write_days("in", "X123", true);
    ENDS(0, "in, line 2: the time jumps", sill("run in " QUERY));
    write_days("in", "123a1bcd2ef", true);
    ck_assert_ptr_null(strstr(ENDS(0, "2 late", sill("run in " QUERY)).err, "jumps"));
    write_days("in", "123456", true);
    ck_assert_ptr_null(strstr(ENDS(0, "5 late", sill("run in in " QUERY)).err, "jumps"));
    const struct ending ending =
        sill("run flights.csv.gz --time scheduled --window tumbling:1h --delay 1h --temp-dir .");
    ck_assert_ptr_null(strstr(SUCCEEDS(ending).err, "jumps"));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("aside");
    TCase *tests = cli_case(suite, "aside");
    tcase_add_loop_test(tests, bad_rows_are_copied_and_counted, 0, COUNT_OF(mixtures));
    tcase_add_loop_test(tests, a_row_that_is_set_aside_settles_nothing, 0, COUNT_OF(bad_teachers));
    tcase_add_test(tests, a_run_that_a_bad_row_ended_goes_on_with_bad_rows);
    tcase_add_loop_test(tests, a_lone_row_far_ahead_is_set_aside_and_a_gap_is_not, 0,
                        COUNT_OF(streams));
    tcase_add_test(tests, skew_needs_no_file_and_heeds_dates_of_either_order);
    tcase_add_test(tests, without_max_skew_a_jump_is_named);
    return suite;
}
