/* `sill crashtest` passes on a sound library, fails on a faulty one, and leaves nothing else. */
#include <glob.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness.h"

static size_t count_paths(const char *pattern)
{
    glob_t found = {0};
    const size_t count = glob(pattern, 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    globfree(&found);
    return count;
}

static uint64_t number_after(const char *json, const char *label)
{
    const char *at = strstr(json, label);
    REQUIRE(at != NULL, "no %s in %s", label, json);
    return strtoull(at + strlen(label), NULL, 10);
}

START_TEST(a_sound_library_passes)
{
    static const char *const labels[] = {"\"checked_entries\":",
                                         "\"spills\":",
                                         "\"merges\":",
                                         "\"purge\":{\"returned\":",
                                         "\"finish\":{\"returned\":",
                                         "\"commit\":{\"returned\":",
                                         "\"restore\":{\"returned\":"};
    const struct ending ending =
        SUCCEEDS(sill("crashtest new --rounds 45 --json --seed %" PRIu64, test_seed(0)));
    ck_assert_ptr_nonnull(strstr(ending.out, "\"result\":\"passed\""));
    ck_assert_uint_eq(number_after(ending.out, "\"kills\":"), 45);
    for (int i = 0; i < COUNT_OF(labels); i++) {
        REQUIRE(number_after(ending.out, labels[i]) > 0, "%s is 0", labels[i]);
    }
    ck_assert_uint_eq(count_paths("new"), 0);
}
END_TEST

START_TEST(what_the_folder_holds_is_left_alone)
{
    ck_assert_int_eq(mkdir("own", 0700), 0);
    file_write("own/CATALOG", "mine");
    const struct ending ending = SUCCEEDS(sill("crashtest own --rounds 2 --seed 5"));
    ck_assert_ptr_nonnull(strstr(ending.out, "2 kills, nothing lost (--seed 5)"));
    ck_assert_ptr_nonnull(strstr(ending.out, "Not tested: power loss"));
    ck_assert_uint_eq(count_paths("own/*"), 1);
    require_file_holds("own/CATALOG", "mine");
}
END_TEST

START_TEST(ctrl_c_cleans_up)
{
    struct child child = child_start(-1, "crashtest new --rounds 1000000");
    while (count_paths("new/*/*") == 0 && !child_has_ended(&child)) {
        sleep_us(1000);
    }
    ck_assert_int_eq(kill(child.pid, SIGINT), 0);
    ENDS(1, "stopped on request", child_finish(&child));
    ck_assert_uint_eq(count_paths("new"), 0);
}
END_TEST

START_TEST(a_disk_without_room_is_no_mismatch)
{
    const struct rlimit small_files = {10000, 10000};
    ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &small_files), 0);
    ENDS(1, "cannot write", sill("crashtest new --seed 1"));
    ck_assert_uint_eq(count_paths("new"), 0);
}
END_TEST

START_TEST(wrong_usage_is_refused)
{
    ENDS(2, "crashtest needs one folder", sill("crashtest"));
    ENDS(2, "--rounds needs a number of kills", sill("crashtest new --rounds 0"));
    ENDS(2, "--seed needs a whole number", sill("crashtest new --seed x"));
    ENDS(1, "cannot make the folder", sill("crashtest no/such"));
    ENDS(1, "cannot make a folder in", sill("crashtest flights.csv.gz"));
    ck_assert_ptr_nonnull(strstr(SUCCEEDS(sill("crashtest --help")).out, "--rounds"));
}
END_TEST

static const struct {
    const char *name;
    const char *message;
} faults[] = {
    {"repeats an append", "the table \"lists\" has a wrong entry"},
    {"loses a merge", "the table \"folds\" has"},
    {"purges nothing", "has a stray entry"},
    {"saves one checkpoint", "checkpoint"},
    {"commits nothing", "but acknowledged ["},
    {"aborts", "died of signal"},
};

START_TEST(a_fault_is_found_and_the_evidence_stays)
{
    const struct rlimit no_core = {0, 0};
    ck_assert_int_eq(setrlimit(RLIMIT_CORE, &no_core), 0);
    ck_assert_int_eq(setenv("FAULT", faults[_i].name, 1), 0);
    const struct ending ending = ENDS(3, faults[_i].message, sill("crashtest new --seed 1 --json"));
    ck_assert_ptr_nonnull(strstr(ending.err, "of --seed 1 failed; its store is in new/sill-"));
    ck_assert_ptr_nonnull(strstr(ending.out, "\"directory\":\"new/sill-crashtest-"));
    ck_assert_uint_gt(count_paths("new/*/*"), 0);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("sill crashtest");
    TCase *tests = cli_case(suite, "crashtest");
    tcase_add_test(tests, a_sound_library_passes);
    tcase_add_test(tests, what_the_folder_holds_is_left_alone);
    tcase_add_test(tests, ctrl_c_cleans_up);
    tcase_add_test(tests, a_disk_without_room_is_no_mismatch);
    tcase_add_test(tests, wrong_usage_is_refused);
    tcase_add_loop_test(tests, a_fault_is_found_and_the_evidence_stays, 0, COUNT_OF(faults));
    return suite;
}
