/* The command among other processes: signals, pipes, terminals and limits. */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness.h"

#define LIVE "run - --time t --key k --window tumbling:1d --delay 0 "
#define LIVE_HEADER "k,window_start,window_end,count\n"
#define DAY_1 "2020-01-01T00:00:00Z,2020-01-02T00:00:00Z"
#define DAY_2 "2020-01-02T00:00:00Z,2020-01-03T00:00:00Z"
/* Its output is far more than a pipe holds. */
#define LONG "run flights.csv.gz --time scheduled --key tailnum --window tumbling:1d "

static const int stop_signals[] = {SIGINT, SIGTERM};

static struct child start_into_pipe(int *reading_end, const char *command_line)
{
    int ends[2];
    ck_assert_int_eq(pipe2(ends, O_CLOEXEC), 0);
    const struct child child = child_start(ends[1], "%s", command_line);
    close(ends[1]);
    *reading_end = ends[0];
    return child;
}

static void require_next_bytes(int fd, const char *expected)
{
    char found[256] = {0};
    for (size_t size = 0; size < strlen(expected); size++) {
        REQUIRE(read(fd, found + size, 1) == 1, "the output ended after \"%s\"", found);
    }
    ck_assert_str_eq(found, expected);
}

static void await_output(int fd)
{
    ck_assert_int_eq(poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, -1), 1);
}

START_TEST(results_of_a_live_stream_appear_as_windows_close)
{
    int output = -1;
    struct child child = start_into_pipe(&output, LIVE "--temp-dir .");
    child_send(&child, "t,k\n2020-01-01,a\n2020-01-02,b\n");
    require_next_bytes(output, LIVE_HEADER "a," DAY_1 ",1\n");
    SUCCEEDS(child_finish(&child));
    require_next_bytes(output, "b," DAY_2 ",1\n");
}
END_TEST

START_TEST(a_quiet_pipe_still_fires_early_by_the_clock)
{
    int output = -1;
    struct child child =
        start_into_pipe(&output, LIVE "--early 20ms --mode retracting --temp-dir .");
    child_send(&child, "t,k\n2020-01-01,a\n");
    require_next_bytes(output, "k,window_start,window_end,count,pane,timing,retraction\n"
                               "a," DAY_1 ",1,0,early,false\n");
    child_send(&child, "2020-01-01,a\n");
    require_next_bytes(output, "a," DAY_1 ",1,0,early,true\na," DAY_1 ",2,1,early,false\n");
    SUCCEEDS(child_finish(&child));
    require_next_bytes(output, "a," DAY_1 ",2,1,early,true\na," DAY_1 ",2,2,on_time,false\n");
}
END_TEST

START_TEST(json_is_a_live_stream_too)
{
    int output = -1;
    struct child child = start_into_pipe(&output, LIVE "--temp-dir .");
    child_send(&child, _i == 0 ? "" : "[");
    child_send(&child, "{\"t\":\"2020-01-01\",\"k\":\"a\"},\n{\"t\":\"2020-01-02\"}\n");
    require_next_bytes(output, LIVE_HEADER "a," DAY_1 ",1\n");
    child_send(&child, _i == 0 ? "" : "]");
    SUCCEEDS(child_finish(&child));
    require_next_bytes(output, "," DAY_2 ",1\n");
}
END_TEST

static const struct {
    const char *options;
    const char *result;
} idle_runs[] = {
    {"", "a," DAY_1 ",1\n"},
    {"--max-skew 1h", "a," DAY_1 ",1\n"},
    {"--window session:1d", "a," DAY_1 ",1\n"},
    {"--offset -1h", "a,2019-12-31T23:00:00Z,2020-01-01T23:00:00Z,1\n"},
    {"--tz Asia/Tokyo", "a,2019-12-31T15:00:00Z,2020-01-01T15:00:00Z,1\n"},
};

START_TEST(an_idle_pipe_closes_its_open_windows_and_no_others)
{
    char command_line[256];
    (void)snprintf(command_line, sizeof command_line, LIVE "--idle-timeout 20ms --temp-dir . %s",
                   idle_runs[_i].options);
    int output = -1;
    struct child child = start_into_pipe(&output, command_line);
    child_send(&child, "t,k\n2020-01-01,a\n");
    require_next_bytes(output, LIVE_HEADER);
    require_next_bytes(output, idle_runs[_i].result);
    child_send(&child, "2019-12-31,a\n2020-01-02,b\n2020-01-02,b\n");
    ENDS(0, "4 rows read = 3 counted + 1 late", child_finish(&child));
}
END_TEST

START_TEST(a_live_stream_is_not_kept_waiting_by_a_mistyped_column)
{
    struct child child = child_start(-1, LIVE "--temp-dir .");
    child_send(&child, "t,kk\n2020-01-01,a\n");
    ENDS(2, "has no column \"k\"", child_wait(&child));
}
END_TEST

START_TEST(a_stop_accounts_for_rows_that_wait_and_keeps_what_was_settled)
{
    int output = -1;
    struct child child = start_into_pipe(&output, LIVE "--state state --max-skew 30d");
    child_send(&child,
               "t,k\n31/12/2019,a\n01/01/2020,a\n01/01/2020,a\n01/01/2099,a\n01/01/2020,a\n");
    require_next_bytes(output, LIVE_HEADER "a,2019-12-31");
    kill(child.pid, SIGTERM);
    ENDS(1, "stopped after 5 rows", child_wait(&child));
    const struct ending ending =
        sill_piped("t,k\n02/01/2020,a\n", LIVE "--state state --max-skew 30d");
    ENDS(0, "6 rows read = 5 counted + 0 late + 0 in no window + 1 set aside", ending);
    ck_assert_str_eq(ending.out, "a," DAY_1 ",3\na," DAY_2 ",1\n");
}
END_TEST

START_TEST(a_pipe_without_a_delay_is_told_that_results_wait)
{
    const struct ending ending =
        sill_piped("t\n", "run - --time t --window tumbling:1d --temp-dir .");
    ENDS(0, "without --delay, no window fires until standard input ends", ending);
}
END_TEST

START_TEST(a_stopped_pipe_continues_its_open_windows)
{
    int output = -1;
    struct child child = start_into_pipe(&output, LIVE "--state state");
    child_send(&child, "t,k\n2020-01-01,a\n2020-01-02,a\n2020-01-02,half a ro");
    require_next_bytes(output, LIVE_HEADER "a," DAY_1 ",1\n");
    kill(child.pid, stop_signals[_i]);
    /* As with Ctrl-C in a shell, the program that feeds the pipe ends too. */
    ENDS(1, "stopped after 2 rows, at checkpoint 1", child_finish(&child));

    const char *rest = "k,t\na,2020-01-01\na,2020-01-02\n";
    const struct ending ending = ENDS(0, "2 rows consumed", sill_piped(rest, LIVE "--state state"));
    ENDS(0, "4 rows read = 3 counted + 1 late", ending);
    ck_assert_str_eq(ending.out, "a," DAY_2 ",2\n");

    ENDS(0, "had already finished", sill_piped(rest, LIVE "--state state"));
    ENDS(2, "brings other rows", sill_piped("k,t\nb,2020-01-03\n", LIVE "--state state"));
}
END_TEST

START_TEST(a_quiet_pipe_still_gets_its_checkpoint)
{
    const char *const command_line = LIVE "--state state --checkpoint-every 20ms --output out.csv";
    struct child child = child_start(-1, "%s", command_line);
    child_send(&child, "t,k\n2020-01-01,a\n2020-01-02,b\n");
    await_checkpoint(&child, "state", 1);
    kill(child.pid, SIGKILL);
    ENDS(KILLED, "", child_wait(&child));
    ENDS(0, "2 rows consumed", sill("%s", command_line));
    require_file_holds("out.csv", LIVE_HEADER "a," DAY_1 ",1\nb," DAY_2 ",1\n");
}
END_TEST

START_TEST(a_stop_in_a_firing_loses_and_repeats_nothing)
{
    SUCCEEDS(sill(LONG "--temp-dir . --output expected.csv"));
    int output = -1;
    struct child child = start_into_pipe(&output, LONG "--state state");
    await_output(output);
    kill(child.pid, stop_signals[_i]);
    FILE *joined = file_create("joined.csv");
    char bytes[4096];
    for (ssize_t size = 0; (size = read(output, bytes, sizeof bytes)) > 0;) {
        (void)fwrite(bytes, 1, (size_t)size, joined);
    }
    ENDS(1, "stopped after 20000 rows", child_finish(&child));
    (void)fputs(ENDS(0, "in the middle of a firing", sill(LONG "--state state")).out, joined);
    file_close(joined);
    require_same_files("joined.csv", "expected.csv");
}
END_TEST

START_TEST(a_closed_pipe_is_an_error_and_leaves_no_folder)
{
    ck_assert_int_eq(mkdir("temp", 0700), 0);
    int output = -1;
    struct child child = start_into_pipe(&output, LONG "--memory 1MiB --temp-dir temp");
    await_output(output);
    close(output);
    ENDS(1, "standard output was closed", child_finish(&child));
    ck_assert_int_eq(rmdir("temp"), 0);
}
END_TEST

START_TEST(a_reader_that_stalls_cannot_prevent_a_stop)
{
    int output = -1;
    struct child child = start_into_pipe(&output, LONG "--temp-dir .");
    await_output(output);
    kill(child.pid, SIGTERM);
    ENDS(1, "stopped while nothing was reading standard output", child_finish(&child));
}
END_TEST

START_TEST(a_failed_write_is_an_error_that_a_resume_repairs)
{
    const char *const command_line = LONG "--state state --checkpoint-every 4000 --output out.csv";
    SUCCEEDS(sill(LONG "--temp-dir . --output expected.csv"));
    ENDS(1, "No space left on device", sill(LONG "--temp-dir . --output /dev/full"));

    struct rlimit limit;
    ck_assert_int_eq(getrlimit(RLIMIT_FSIZE, &limit), 0);
    const struct rlimit lower = {file_size("expected.csv") - 1000, limit.rlim_max};
    ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &lower), 0);
    const struct ending ending = sill("%s", command_line);
    ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &limit), 0);
    ENDS(1, "cannot write to out.csv: File too large", ending);
    ENDS(0, "resuming", sill("%s", command_line));
    require_same_files("out.csv", "expected.csv");
}
END_TEST

START_TEST(keys_are_escaped_for_a_terminal_only)
{
    const char *const command_line =
        "run in.csv --key k --window global --encoding utf-8 --temp-dir .";
    file_write("in.csv", "k\n\xC3\xA9\x1B[2J\xC2\x9B\xFF\n");
    ck_assert_str_eq(SUCCEEDS(sill("%s", command_line)).out,
                     LIVE_HEADER "\xC3\xA9\x1B[2J\xC2\x9B\xFF,,,1\n");

    const int screen = posix_openpt(O_RDWR | O_NOCTTY);
    REQUIRE(screen >= 0 && grantpt(screen) == 0 && unlockpt(screen) == 0, "no terminal to be had");
    struct child child =
        child_start(open(ptsname(screen), O_WRONLY | O_NOCTTY), "%s", command_line);
    SUCCEEDS(child_finish(&child));
    require_next_bytes(screen, "k,window_start,window_end,count\r\n"
                               "\xC3\xA9\\x1b[2J\\xc2\\x9b\\xff,,,1\r\n");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("process");
    TCase *tests = cli_case(suite, "process");
    tcase_add_test(tests, results_of_a_live_stream_appear_as_windows_close);
    tcase_add_loop_test(tests, json_is_a_live_stream_too, 0, 2);
    tcase_add_loop_test(tests, an_idle_pipe_closes_its_open_windows_and_no_others, 0,
                        COUNT_OF(idle_runs));
    tcase_add_test(tests, a_live_stream_is_not_kept_waiting_by_a_mistyped_column);
    tcase_add_test(tests, a_stop_accounts_for_rows_that_wait_and_keeps_what_was_settled);
    tcase_add_test(tests, a_quiet_pipe_still_fires_early_by_the_clock);
    tcase_add_test(tests, a_pipe_without_a_delay_is_told_that_results_wait);
    tcase_add_loop_test(tests, a_stopped_pipe_continues_its_open_windows, 0,
                        COUNT_OF(stop_signals));
    tcase_add_test(tests, a_quiet_pipe_still_gets_its_checkpoint);
    tcase_add_loop_test(tests, a_stop_in_a_firing_loses_and_repeats_nothing, 0,
                        COUNT_OF(stop_signals));
    tcase_add_test(tests, a_closed_pipe_is_an_error_and_leaves_no_folder);
    tcase_add_test(tests, a_reader_that_stalls_cannot_prevent_a_stop);
    tcase_add_test(tests, a_failed_write_is_an_error_that_a_resume_repairs);
    tcase_add_test(tests, keys_are_escaped_for_a_terminal_only);
    return suite;
}
