/* Files are parsed ahead of the windows, and long firings are written behind them, on other
 * threads. Neither may show. */
#include <stdlib.h>
#include <sys/resource.h>

#include "harness.h"

#define SUMS "--time at --key user --agg count,sum:amount "
#define ONE_FIRING "run in.csv " SUMS "--window global "

static void append_bad_row(const char *path)
{
    FILE *file = fopen(path, "ae");
    REQUIRE(file != NULL, "cannot add to %s", path);
    (void)fputs("soon,user-1,1\n", file);
    file_close(file);
}

static int lines_in(const char *text)
{
    int lines = 0;
    for (; *text != '\0'; text++) {
        lines += *text == '\n';
    }
    return lines;
}

/* A pipe is read by the run's own thread. */
START_TEST(a_file_gives_what_a_pipe_does_up_to_a_bad_row)
{
    const char *const query = SUMS "--window tumbling:10m --delay 20s --temp-dir .";
    const char *const message = "line 60002, column 1";
    write_events("in.csv", test_seed(_i), 60000, 100);
    append_bad_row("in.csv");
    char *rows = file_read("in.csv");
    file_append_gzip("in.gz", rows);
    ENDS(1, message,
         sill_piped(rows, "run - %s --output piped.csv --late-output piped-late.csv", query));
    free(rows);
    ck_assert_uint_gt(file_size("piped-late.csv"), 10000);

    ENDS(1, message, sill("run in.csv %s --output out.csv", query));
    require_same_files("out.csv", "piped.csv");
    ENDS(1, message, sill("run in.gz %s --output out.csv --late-output late.csv", query));
    require_same_files("out.csv", "piped.csv");
    require_same_files("late.csv", "piped-late.csv");
}
END_TEST

START_TEST(a_bad_row_that_the_run_never_reaches_is_not_reported)
{
    write_events("in.csv", test_seed(0), 4000, 1000);
    append_bad_row("in.csv");
    const struct ending ending =
        sill("run in.csv " SUMS "--window tumbling:1s --delay 1m --temp-dir . --output /dev/full");
    ck_assert_int_eq(lines_in(ENDS(1, "No space left on device", ending).err), 1);
}
END_TEST

START_TEST(every_checkpoint_of_a_long_firing_resumes_to_the_same_bytes)
{
    const char *const command_line =
        ONE_FIRING "--state state --checkpoint-every 14000 --keep 99 --output out.csv";
    write_events("in.csv", test_seed(0), 50000, 10000000);
    SUCCEEDS(sill(ONE_FIRING "--temp-dir . --output expected.csv"));
    SUCCEEDS(sill("%s", command_line));
    require_same_files("out.csv", "expected.csv");
    for (int checkpoint = 6; checkpoint > 0; checkpoint--) {
        ENDS(0, checkpoint > 3 ? "in the middle of a firing" : "at line",
             sill("%s --from-checkpoint %d", command_line, checkpoint));
        require_same_files("out.csv", "expected.csv");
    }
}
END_TEST

START_TEST(a_write_that_fails_in_a_long_firing_is_reported_once)
{
    write_events("in.csv", test_seed(0), 60000, 10000000);
    SUCCEEDS(sill(ONE_FIRING "--temp-dir . --output expected.csv"));
    struct rlimit limit;
    ck_assert_int_eq(getrlimit(RLIMIT_FSIZE, &limit), 0);
    const struct rlimit lower = {file_size("expected.csv") / 2, limit.rlim_max};
    ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &lower), 0);
    const struct ending ending = sill(ONE_FIRING "--temp-dir . --output out.csv");
    ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &limit), 0);
    ck_assert_int_eq(lines_in(ENDS(1, "cannot write to out.csv: File too large", ending).err), 1);
}
END_TEST

START_TEST(huge_rows_and_panes_keep_their_places)
{
    FILE *input = file_create("in.csv");
    FILE *expected = file_create("expected.csv");
    (void)fputs("k\n", input);
    (void)fputs("k,window_start,window_end,count\n", expected);
    for (int row = 0; row < 30000; row++) {
        const int padding = row % 2500 < 2 ? 400000 : 0;
        (void)fprintf(input, "%05d%*s\n", row, padding, "");
        (void)fprintf(expected, "%05d%*s,,,1\n", row, padding, "");
    }
    file_close(input);
    file_close(expected);
    SUCCEEDS(sill("run in.csv --key k --window global --temp-dir . --output out.csv"));
    require_same_files("out.csv", "expected.csv");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("threads");
    TCase *tests = cli_case(suite, "threads");
    tcase_add_loop_test(tests, a_file_gives_what_a_pipe_does_up_to_a_bad_row, 0, 2);
    tcase_add_test(tests, a_bad_row_that_the_run_never_reaches_is_not_reported);
    tcase_add_test(tests, every_checkpoint_of_a_long_firing_resumes_to_the_same_bytes);
    tcase_add_test(tests, a_write_that_fails_in_a_long_firing_is_reported_once);
    tcase_add_test(tests, huge_rows_and_panes_keep_their_places);
    return suite;
}
