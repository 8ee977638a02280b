/* --late-output holds the late rows as they were read. */
#include <stdlib.h>

#include "harness.h"

#define DAYS "--time t --window tumbling:1d --delay 0 --temp-dir . "

START_TEST(late_rows_keep_their_bytes)
{
    file_write("in.csv", "\xEF\xBB\xBF\"t\",note\r\n2020-01-05,on time\r\n\r\n"
                         " 2020-01-01 ,\"two\nlines, \"\"quoted\"\"\"\r\n"
                         "2020-01-06,on time\n1577836800,no line ending");
    ENDS(0, "2 counted + 2 late", sill("run in.csv " DAYS "--late-output late.csv"));
    require_file_holds("late.csv", "\"t\",note\r\n"
                                   " 2020-01-01 ,\"two\nlines, \"\"quoted\"\"\"\r\n"
                                   "1577836800,no line ending\n");
}
END_TEST

START_TEST(only_a_different_header_is_written_again)
{
    file_write("a.csv", "t,k\n2020-01-05,a\n2020-01-01,a\n");
    file_write("b.csv", "t,k\r\n2020-01-02,b\r\n");
    file_write("c.csv", "k,t\nc,2020-01-03\n");
    const char *const command_line = "run a.csv b.csv c.csv " DAYS "--late-output late.csv "
                                     "--state state --checkpoint-every 1 --keep 9";
    const char *const expected = "t,k\n2020-01-01,a\n2020-01-02,b\r\nk,t\nc,2020-01-03\n";
    SUCCEEDS(sill("%s", command_line));
    require_file_holds("late.csv", expected);
    for (int checkpoint = 4; checkpoint > 0; checkpoint--) {
        ENDS(0, "resuming", sill("%s --from-checkpoint %d", command_line, checkpoint));
        require_file_holds("late.csv", expected);
    }
}
END_TEST

START_TEST(with_no_late_rows_the_header_replaces_an_old_file)
{
    file_write("in.csv", "t\n2020-01-01\n");
    file_write("late.csv", "the late rows of another run\n");
    SUCCEEDS(sill("run in.csv " DAYS "--late-output late.csv"));
    require_file_holds("late.csv", "t\n");
}
END_TEST

START_TEST(a_long_row_keeps_its_place)
{
    char *rows = NULL;
    ck_assert_int_gt(asprintf(&rows, "2020-01-01,a\n2020-01-02,%500000s\n2020-01-03,c\n", "b"), 0);
    FILE *input = file_create("in.csv");
    FILE *expected = file_create("expected.csv");
    (void)fprintf(input, "t,k\n2020-01-05,on time\n%s", rows);
    (void)fprintf(expected, "t,k\n%s", rows);
    file_close(input);
    file_close(expected);
    free(rows);
    SUCCEEDS(sill("run in.csv " DAYS "--late-output late.csv"));
    require_same_files("late.csv", "expected.csv");
}
END_TEST

START_TEST(late_rows_share_no_file)
{
    const char *const rows = "t\n2020-01-05\n2020-01-01\n";
    file_write("in.csv", rows);
    file_write("out.csv", "mine");
    ENDS(2, "in.csv is both an input and the output for late rows",
         sill("run in.csv " DAYS "--late-output in.csv"));
    ENDS(2, "./out.csv cannot take both the results and the late rows",
         sill("run in.csv " DAYS "--output out.csv --late-output ./out.csv"));
    ENDS(2, "standard output cannot take both", sill("run in.csv " DAYS "--late-output -"));
    ENDS(1, "cannot write to missing/late.csv",
         sill("run in.csv " DAYS "--output out.csv --late-output missing/late.csv"));
    require_file_holds("in.csv", rows);
    require_file_holds("out.csv", "mine");
    ck_assert_str_eq(SUCCEEDS(sill("run in.csv " DAYS "--output out.csv --late-output -")).out,
                     "t\n2020-01-01\n");
}
END_TEST

START_TEST(a_resume_checks_the_late_rows_and_cuts_them_back)
{
    const char *const saved = "run in.csv " DAYS "--state state --checkpoint-every 2 --keep 9";
    const char *const expected = "t\n2020-01-01\n2020-01-02\n";
    file_write("in.csv", "t\n2020-01-05\n2020-01-01\n2020-01-02\n");
    SUCCEEDS(sill("%s --late-output late.csv", saved));
    ENDS(2, "wrote a --late-output file, which would lack the remaining late rows",
         sill("%s", saved));
    file_write("late.csv", "t\n2020-01-0X\n2020-01-02\n");
    ENDS(1, "late.csv does not hold the output", sill("%s --late-output late.csv", saved));
    file_write("late.csv", "t\n2020-01-01\nwhat a torn write might leave behind");
    SUCCEEDS(sill("%s --late-output late.csv --from-checkpoint 1", saved));
    require_file_holds("late.csv", expected);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("late");
    TCase *tests = cli_case(suite, "late");
    tcase_add_test(tests, late_rows_keep_their_bytes);
    tcase_add_test(tests, only_a_different_header_is_written_again);
    tcase_add_test(tests, with_no_late_rows_the_header_replaces_an_old_file);
    tcase_add_test(tests, a_long_row_keeps_its_place);
    tcase_add_test(tests, late_rows_share_no_file);
    tcase_add_test(tests, a_resume_checks_the_late_rows_and_cuts_them_back);
    return suite;
}
