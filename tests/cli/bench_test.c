/* `sill bench` at tiny sizes: what it counts and writes, never how long anything took. */
#include <glob.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "harness.h"

#define BENCH "bench --temp-dir . "
#define TINY BENCH "--events 3000 --memory 1MiB "
/* About 3 MiB of state, which only a lack of room can bring to disk. */
#define SPILLING BENCH "--workload append --events 9000 --value-size 1000 --checkpoint-every never "

static size_t count_paths(const char *pattern)
{
    glob_t found = {0};
    const size_t count = glob(pattern, 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    globfree(&found);
    return count;
}

static size_t count_parts(const char *text, const char *part)
{
    size_t count = 0;
    for (const char *at = strstr(text, part); at != NULL; at = strstr(at + 1, part)) {
        count++;
    }
    return count;
}

/* What follows the next field of that name. */
static const char *field(const char *json, const char *name)
{
    char label[64];
    (void)snprintf(label, sizeof label, "\"%s\": ", name);
    const char *at = strstr(json, label);
    REQUIRE(at != NULL, "no %s in %s", label, json);
    return at + strlen(label);
}

static uint64_t number(const char *json, const char *name)
{
    return strtoull(field(json, name), NULL, 10);
}

struct trace {
    size_t count;
    uint64_t first;
    uint64_t last;
};

static struct trace trace(const char *run, const char *name)
{
    const char *at = field(field(run, "timeline"), name);
    struct trace trace = {.first = strtoull(at + 1, NULL, 10)};
    for (char *end = NULL; *at != ']'; at = end) {
        trace.last = strtoull(at + 1, &end, 10);
        trace.count++;
    }
    return trace;
}

/* The names come from the command, so that no workload can be left out of this test or the help. */
START_TEST(every_workload_matches_its_model)
{
    const struct ending refusal = ENDS(2, "choose from ", sill("bench --workload which?"));
    char *names = strdup(strstr(refusal.err, "choose from ") + strlen("choose from "));
    char *help = strdup(SUCCEEDS(sill("bench --help")).out);
    size_t count = 0;
    char *rest = NULL;
    for (char *name = strtok_r(names, ", \n", &rest); name != NULL;
         name = strtok_r(NULL, ", \n", &rest), count++) {
        REQUIRE(strstr(help, name) != NULL, "--help does not name %s", name);
        const char *json = SUCCEEDS(sill(TINY "--json --workload %s", name)).out;
        REQUIRE(number(json, "output_rows") > 0, "%s gave no output", name);
        ck_assert_uint_gt(number(json, "spilled_bytes"), 0);
        ck_assert_uint_eq(trace(json, "spilled_bytes").last, number(json, "spilled_bytes"));
        SUCCEEDS(sill(TINY "--workload %s --keys %d --skew 0.5 --checkpoint-every never", name,
                      count % 2 == 0 ? 1 : 7777));
    }
    ck_assert_uint_ge(count, 12);
    ck_assert_uint_eq(count_paths("sill-*"), 0);
    free(help);
    free(names);
}
END_TEST

START_TEST(only_a_small_budget_spills)
{
    const char *json = SUCCEEDS(sill(SPILLING "--memory 16x,1MiB --memory 1M --json")).out;
    ck_assert_uint_eq(count_parts(json, "budget_bytes"), 2);
    const char *small = field(json, "runs");
    const char *large = strstr(small, "}}");
    ck_assert_uint_eq(number(small, "budget_bytes"), 1 << 20);
    ck_assert_uint_eq(number(large, "budget_bytes"), 16 * number(json, "state_bytes"));
    ck_assert_uint_eq(number(json, "output_rows"), 9000);

    ck_assert_uint_gt(number(small, "spilled_bytes"), 1 << 20);
    ck_assert_uint_gt(number(small, "spills"), 0);
    ck_assert_uint_eq(number(large, "spilled_bytes"), 0);
    ck_assert_uint_ge(number(large, "peak_counted_bytes"), number(json, "state_bytes"));

    ck_assert_uint_le(number(small, "batch_p50_ns"), number(small, "batch_p99_ns"));
    ck_assert_uint_le(number(small, "batch_p999_ns"), number(small, "batch_max_ns"));
    ck_assert_uint_ge(trace(small, "time_ns").count, 2);
    ck_assert_uint_eq(trace(small, "disk_bytes").count, trace(small, "time_ns").count);
}
END_TEST

START_TEST(the_default_sweep_doubles_up_to_the_state)
{
    const struct ending ending = ENDS(0, "starts at the smallest budget", sill(SPILLING));
    SHOWS(ending, "append: state 2.9 MiB, events 9000,");
    const char *rest = ending.out;
    static const char *const rows[] = {"\n   1.0     1/2.9 ", "\n   1.4       1/2 ",
                                       "\n   2.9        1x "};
    for (int i = 0; i < COUNT_OF(rows); i++) {
        rest = strstr(rest, rows[i]);
        REQUIRE(rest != NULL, "no row%s in %s", rows[i], ending.out);
    }
    ck_assert_uint_eq(count_parts(ending.err, "events/s"), 3);
}
END_TEST

START_TEST(a_preload_is_not_counted)
{
    const char *json = SUCCEEDS(sill(BENCH "--workload oversized-uniform --events 1000 --keys 20000"
                                           " --memory 64MiB --checkpoint-every never --json"))
                           .out;
    ck_assert_uint_eq(number(json, "state_bytes"), 20000 * (16 + 48));
    ck_assert_uint_gt(trace(json, "disk_bytes").first, 0);
    ck_assert_uint_eq(number(json, "spilled_bytes"), 0);
}
END_TEST

static uint64_t digest_with(const char *options)
{
    const struct ending ending = SUCCEEDS(
        sill(TINY "--workload late --keys 50 --checkpoint-every never --json %s", options));
    return strtoull(field(ending.out, "digest") + 1, NULL, 16);
}

START_TEST(each_option_of_the_stream_changes_the_output)
{
    static const char *const changes[] = {
        "--seed 2",     "--keys 51",    "--skew 0.9", "--hot-key 30%",    "--value-size 72",
        "--lateness 0", "--lateness 3", "--late 0.2", "--out-of-order 1", "--events 3001"};
    const uint64_t usual = digest_with("");
    ck_assert_uint_eq(digest_with("--evict --repeat 2 --checkpoint-every 2000"), usual);
    for (int i = 0; i < COUNT_OF(changes); i++) {
        REQUIRE(digest_with(changes[i]) != usual, "%s changed nothing", changes[i]);
    }
}
END_TEST

START_TEST(the_page_stands_alone)
{
    SHOWS(SUCCEEDS(sill(SPILLING "--memory %s --html page.html", _i == 0 ? "8x" : "1/2,8x")),
          "p99.9");
    char *page = file_read("page.html");
    ck_assert_uint_eq(count_parts(page, "<svg"), 7 + (size_t)_i);
    ck_assert_uint_eq(count_parts(page, "</svg>"), 7 + (size_t)_i);
    ck_assert_uint_eq(count_parts(page, "<circle"), 12 * ((size_t)_i + 1));
    ck_assert_uint_eq(count_parts(page, "<tr>"), (size_t)_i + 2);
    static const char *const unwanted[] = {"://", "src=",  "href=", "url(", "<script", "nan",
                                           "inf", "x=\"-", "y=\"-", ",-",   "(null)"};
    for (int i = 0; i < COUNT_OF(unwanted); i++) {
        REQUIRE(strstr(page, unwanted[i]) == NULL, "it has %s", unwanted[i]);
    }
    free(page);
}
END_TEST

static const struct {
    int status;
    const char *options;
    const char *message;
} refusals[] = {
    {2, "--workload apend", "did you mean \"append\"?"},
    {2, "--skwe 1", "did you mean \"--skew\"?"},
    {2, "append", "bench takes only options"},
    {2, "--workload timers --value-size 8", "--value-size means nothing for the workload timers"},
    {2, "--workload join --lateness 1", "--lateness means nothing for the workload join"},
    {2, "--workload sliding --late 1%", "--late means nothing for the workload sliding"},
    {2, "--workload oversized-zipf --out-of-order 0", "--out-of-order means nothing"},
    {2, "--workload aggregate-hot --late 1%", "set --lateness"},
    {2, "--workload late --lateness 5s", "--lateness needs a number of windows"},
    {2, "--events 0", "--events needs a number of events from 1000"},
    {2, "--events 99999999999999999999", "--events needs"},
    {2, "--keys 0", "--keys needs"},
    {2, "--skew 1", "--skew needs a Zipf exponent"},
    {2, "--skew nan", "--skew needs"},
    {2, "--hot-key 5", "--hot-key needs a share"},
    {2, "--workload late --value-size 12", "a multiple of 8"},
    {2, "--value-size 1GiB", "--value-size needs a size from"},
    {2, "--checkpoint-every 10s", "--checkpoint-every needs a number of events"},
    {2, "--memory 64", "at least 1MiB"},
    {2, "--memory 1/0", "not \"1/0\""},
    {2, "--memory 2x,", "not \"\""},
    {2, "--memory 1x,1x,1x,1x,1x,1x,1x,1x,1x,1x,1x,1x,1x,1x,1x,1x", "at most 16 budgets"},
    {2, "--repeat 0", "--repeat needs"},
    {2, "--html -", "--html needs a file"},
    {1, "--html no/such.html", "cannot write to no/such.html"},
    {1, "--html .", "Is a directory"},
    {1, "--temp-dir no/such --html page.html", "cannot make a folder in the --temp-dir no/such"},
    {1, "--events 2000000000 --value-size 1MiB", "of memory, but"},
    {1, "--workload late --keys 2000000000 --value-size 64KiB",
     "lower --events, --keys or --value-size"},
};

START_TEST(bad_options_are_refused)
{
    for (int i = 0; i < COUNT_OF(refusals); i++) {
        const struct ending ending = sill(TINY "%s", refusals[i].options);
        ck_assert_str_eq(ENDS(refusals[i].status, refusals[i].message, ending).out, "");
    }
    ck_assert_uint_eq(count_paths("*"), 1);
}
END_TEST

START_TEST(wrong_output_fails_the_sweep)
{
    ck_assert_int_eq(setenv("FAULT", "loses a merge", 1), 0);
    const struct ending ending = sill(TINY "--workload aggregate-hot");
    ck_assert_str_eq(ENDS(3, "wrong output at a budget of 1.0 MiB", ending).out, "");
    ck_assert_int_eq(setenv("FAULT", "aborts", 1), 0);
    ENDS(1, "a run ended on a signal", sill(TINY));
    ck_assert_uint_eq(count_paths("sill-*"), 0);
}
END_TEST

START_TEST(a_failed_write_leaves_no_folder)
{
    const struct rlimit small_files = {10000, 10000};
    ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &small_files), 0);
    ENDS(1, "cannot write", sill(SPILLING));
    ck_assert_uint_eq(count_paths("sill-*"), 0);
}
END_TEST

START_TEST(ctrl_c_cleans_up)
{
    struct child child = child_start(-1, BENCH "--events 200000 --repeat 99");
    while (count_paths("sill-bench-*/*") == 0 && !child_has_ended(&child)) {
        sleep_us(1000);
    }
    ck_assert_int_eq(kill(child.pid, SIGINT), 0);
    ENDS(1, "stopped", child_finish(&child));
    ck_assert_uint_eq(count_paths("sill-*"), 0);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("sill bench");
    TCase *tests = cli_case(suite, "bench");
    tcase_add_test(tests, every_workload_matches_its_model);
    tcase_add_test(tests, only_a_small_budget_spills);
    tcase_add_test(tests, the_default_sweep_doubles_up_to_the_state);
    tcase_add_test(tests, a_preload_is_not_counted);
    tcase_add_test(tests, each_option_of_the_stream_changes_the_output);
    tcase_add_loop_test(tests, the_page_stands_alone, 0, 2);
    tcase_add_test(tests, bad_options_are_refused);
    tcase_add_test(tests, wrong_output_fails_the_sweep);
    tcase_add_test(tests, a_failed_write_leaves_no_folder);
    tcase_add_test(tests, ctrl_c_cleans_up);
    return suite;
}
