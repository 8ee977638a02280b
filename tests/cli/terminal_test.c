/* What the command does on a terminal, seen from the other side of a pseudo-terminal. */
#include <fcntl.h>
#include <regex.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness.h"

struct terminal {
    int fd;
    struct child child;
    size_t size;
    char seen[1 << 16];
};

static struct terminal terminal;

/* Standard error is the terminal, and so is standard output if `shares` says so. */
static void start_on_terminal(unsigned short columns, bool shares, const char *command_line)
{
    terminal = (struct terminal){.fd = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC)};
    REQUIRE(terminal.fd >= 0 && unlockpt(terminal.fd) == 0, "cannot make a pseudo-terminal");
    const int far_side = open(ptsname(terminal.fd), O_RDWR | O_NOCTTY | O_CLOEXEC);
    REQUIRE(ioctl(far_side, TIOCSWINSZ, &(struct winsize){.ws_col = columns}) == 0, "no size");
    child_redirect_messages(far_side);
    terminal.child = child_start(shares ? far_side : -1, "%s", command_line);
    child_redirect_messages(-1);
    close(far_side);
}

static bool read_more(void)
{
    const ssize_t size =
        read(terminal.fd, terminal.seen + terminal.size, sizeof terminal.seen - 1 - terminal.size);
    terminal.size += size > 0 ? (size_t)size : 0;
    return size > 0;
}

static void await(const char *pattern)
{
    regex_t regex;
    REQUIRE(regcomp(&regex, pattern, REG_EXTENDED | REG_NOSUB) == 0, "bad pattern");
    while (regexec(&regex, terminal.seen, 0, NULL, 0) != 0) {
        REQUIRE(read_more(), "no %s in: %.3000s", pattern, terminal.seen);
    }
    regfree(&regex);
}

static void finish(void)
{
    (void)fclose(terminal.child.input);
    terminal.child.input = NULL;
    while (read_more()) {
    }
    REQUIRE(child_wait(&terminal.child).status == 0, "it failed: %.3000s", terminal.seen);
    close(terminal.fd);
}

/* Nothing may be written over a progress line, or left beside it. */
static void require_each_line_erased(size_t columns)
{
    for (const char *at = terminal.seen; (at = strstr(at, "/s  water")) != NULL;) {
        const char *start = memrchr(terminal.seen, '\r', (size_t)(at - terminal.seen));
        at = strchr(at, '\x1B');
        ck_assert_uint_lt((size_t)(at - start - 1), columns);
        REQUIRE(strncmp(at, "\x1B[K\r", 4) == 0 && at[4] != '\n', "left standing: %.200s", start);
    }
}

static void use_a_capable_terminal(void)
{
    REQUIRE(setenv("TERM", "xterm", 1) == 0, "cannot set TERM");
}

START_TEST(a_live_run_shows_its_progress_between_its_results)
{
    start_on_terminal(80, true, "run - --temp-dir . --time t --window tumbling:1h --delay 1m");
    await("\r0 rows/s  watermark waiting  memory [0-9.]+K  spilled 0\x1B");
    child_send(&terminal.child, "t\n2024-05-01T10:00:00Z\n2024-05-01T11:30:00Z\n");
    await("11:00:00Z,1\r\n.*\r[0-9]+ rows/s  watermark 2024-05-01T11:29:00Z  memory");
    finish();
    await("12:00:00Z,1\r\nsill: 2 rows read");
    require_each_line_erased(80);
}
END_TEST

/* The run stands still while nobody reads its results, so the line is due again afterwards. */
START_TEST(a_file_shows_the_share_done_and_what_has_spilled)
{
    write_events("in.csv", test_seed(0), 100000, 100000);
    ck_assert_int_eq(mkfifo("results", 0600), 0);
    start_on_terminal(
        80, false,
        "run in.csv --temp-dir . --time at --key user --window tumbling:6h --delay 9h "
        "--memory 1MiB --output results");
    FILE *results = fopen("results", "re");
    ck_assert_int_ne(fgetc(results), EOF);
    sleep_us(250000);
    while (fgetc(results) != EOF) {
    }
    file_close(results);
    finish();
    await("\r[5-9][0-9]%  [1-9][0-9.]*[KM]? rows/s  watermark 2020-09-1[0-9T:]*Z  "
          "memory [0-9.]+[KM]  spilled [0-9.]+[KM]\x1B");
    await("\r\x1B\\[Ksill: 100000 rows read");
    require_each_line_erased(80);
}
END_TEST

START_TEST(a_narrow_terminal_gets_a_line_that_fits)
{
    start_on_terminal(20, false, "run - --temp-dir . --window global");
    await("\r0 rows/s  watermark\x1B");
    child_send(&terminal.child, "a\n1\n");
    finish();
    require_each_line_erased(20);
}
END_TEST

START_TEST(there_is_no_line_anywhere_else)
{
    write_events("in.csv", test_seed(0), 1000, 10);
    const char *const command_line = "run in.csv --temp-dir . --window global --header-line 1";
    ck_assert_ptr_null(strpbrk(SUCCEEDS(sill("%s", command_line)).err, "\r\x1B"));
    REQUIRE(setenv("TERM", "dumb", 1) == 0, "cannot set TERM");
    start_on_terminal(80, false, command_line);
    finish();
    await("^sill: 1000 rows read");
}
END_TEST

static const char *const formats[][2] = {{"csv", "a\\x1b]0;x\\x07\\xc2\\x9b"},
                                         {"excel", "a\\x1b]0;x\\x07\\xc2\\x9b"},
                                         {"table", "a\\x1b]0;x\\x07\\xc2\\x9b"},
                                         {"jsonl", "a\\u001b]0;x\\u0007\\u009b"}};

START_TEST(no_format_lets_a_key_drive_the_terminal)
{
    file_write("in.csv", "k,n\n\"a\x1B]0;x\x07\xC2\x9B\",1\n");
    char command_line[128];
    (void)snprintf(command_line, sizeof command_line,
                   "run in.csv --temp-dir . --window global --key k --agg last:k,top:k --format %s",
                   formats[_i][0]);
    start_on_terminal(80, true, command_line);
    finish();
    ck_assert_ptr_nonnull(strstr(terminal.seen, formats[_i][1]));
    ck_assert_ptr_null(strstr(terminal.seen, "\x1B]"));
    ck_assert_ptr_null(strpbrk(terminal.seen, "\x07\x9B\xEF"));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("terminal");
    TCase *tests = cli_case(suite, "terminal");
    tcase_add_checked_fixture(tests, use_a_capable_terminal, NULL);
    tcase_add_test(tests, a_live_run_shows_its_progress_between_its_results);
    tcase_add_test(tests, a_file_shows_the_share_done_and_what_has_spilled);
    tcase_add_test(tests, a_narrow_terminal_gets_a_line_that_fits);
    tcase_add_test(tests, there_is_no_line_anywhere_else);
    tcase_add_loop_test(tests, no_format_lets_a_key_drive_the_terminal, 0, COUNT_OF(formats));
    return suite;
}
