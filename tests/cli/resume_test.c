/* Running again: after the end, from an older checkpoint, and with something changed. */
#include <glob.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "writer.h"

#define QUERY "--time at --key user --window tumbling:1h --agg sum:amount "
#define SAVED "--state state --checkpoint-every 2000 --keep 100 "
#define RUN "run in.csv " QUERY SAVED "--output out.csv "

/* Checkpoints 1 to 3 fall in the input, and the next ones in the last firing. */
static void finish_a_run(void)
{
    write_events("in.csv", test_seed(0), 6500, 100000);
    SUCCEEDS(sill("run in.csv " QUERY "--temp-dir . --output expected.csv"));
    SUCCEEDS(sill(RUN));
    require_same_files("out.csv", "expected.csv");
}

static void overwrite(const char *path, long offset, const char *bytes)
{
    FILE *file = fopen(path, "r+e");
    REQUIRE(file != NULL && fseek(file, offset, SEEK_SET) == 0, "cannot open %s", path);
    (void)fputs(bytes, file);
    file_close(file);
}

static struct timespec modified_at(const char *path)
{
    struct stat info;
    ck_assert_int_eq(stat(path, &info), 0);
    return info.st_mtim;
}

START_TEST(a_finished_run_changes_nothing)
{
    finish_a_run();
    const int64_t checkpoint = current_checkpoint("state");
    const struct timespec before = modified_at("out.csv");
    ENDS(0, "6500 rows read = 6500 counted", ENDS(0, "had already finished", sill(RUN)));
    const struct timespec after = modified_at("out.csv");
    ck_assert_mem_eq(&before, &after, sizeof before);
    ck_assert_int_eq(current_checkpoint("state"), checkpoint);
}
END_TEST

START_TEST(only_the_meaning_of_the_command_must_stay)
{
    finish_a_run();
    ck_assert_int_eq(rename("in.csv", "moved.csv"), 0);
    ENDS(0, "resuming",
         sill("run moved.csv " QUERY
              "--window tumbling:60m --lateness 0s --offset 2h --tz UTC --state state "
              "--output out.csv --memory 1MiB --from-checkpoint 1"));
    require_same_files("out.csv", "expected.csv");
}
END_TEST

static const struct {
    const char *options;
    const char *message;
} changes[] = {
    {"--window tumbling:2h", "--window was \"tumbling:1h\" and is now \"tumbling:2h\""},
    {"--key amount", "--key was \"user\" and is now \"user,amount\""},
    {"--agg count", "--agg was \"sum:amount\" and is now \"sum:amount,count\""},
    {"--time amount", "--time was \"at\" and is now \"amount\""},
    {"--time-format epoch-ms", "--time-format was \"auto\" and is now \"epoch-ms\""},
    {"--delay 0", "--delay was not given and is now \"0s\""},
    {"--lateness 1m --from-checkpoint 1", "--lateness was \"0s\" and is now \"1m\""},
    {"--window session:1h", "--window was \"tumbling:1h\" and is now \"session:1h\""},
    {"--offset -15m", "--offset was \"0s\" and is now \"45m\""},
    {"--tz Asia/Tokyo", "--tz was \"UTC\" and is now \"Asia/Tokyo\""},
    {"--unclear-times later", "--unclear-times was \"refuse\" and is now \"later\""},
    {"--early 100", "--early was not given and is now \"100\""},
    {"--early 100s", "--early was not given and is now \"100s\""},
    {"--mode discarding", "--mode was \"accumulating\" and is now \"discarding\""},
    {"--late-output late.csv", "late.csv would lack its earlier late rows"},
    {"in.csv", "it read 1 file, not 2"},
    {"--output -", "standard output would lack its earlier results"},
};

START_TEST(a_different_command_is_refused_and_changes_nothing)
{
    finish_a_run();
    const int64_t checkpoint = current_checkpoint("state");
    ENDS(2, changes[_i].message, sill(RUN "%s", changes[_i].options));
    require_same_files("out.csv", "expected.csv");
    ck_assert_int_eq(current_checkpoint("state"), checkpoint);
}
END_TEST

START_TEST(a_different_input_is_refused)
{
    finish_a_run();
    const long size = (long)file_size("in.csv");
    overwrite("in.csv", size / 2, "#");
    ENDS(2, "in.csv has the same size as that run's, but other contents", sill(RUN));
    overwrite("in.csv", size, "1600000000,late-comer,1\n");
    ENDS(2, "bytes, where that run's had", sill(RUN));
    ENDS(2, "standard input is a pipe, where that run read a file",
         sill("run - " QUERY SAVED "--output out.csv"));
}
END_TEST

START_TEST(a_changed_output_is_refused)
{
    finish_a_run();
    overwrite("out.csv", 100, "#");
    ENDS(1, "out.csv does not hold the output that the run had written", sill(RUN));
    ck_assert_int_eq(truncate("out.csv", 50), 0);
    ENDS(1, "out.csv has 50 bytes, but the run had written", sill(RUN));
    ck_assert_int_eq(unlink("out.csv"), 0);
    ENDS(1, "out.csv is missing", sill(RUN));
}
END_TEST

START_TEST(rewinding_cuts_the_output_back_and_writes_it_again)
{
    finish_a_run();
    const long size = (long)file_size("out.csv");
    overwrite("out.csv", size - 10, "what a torn write might leave behind");
    ENDS(0, "checkpoint 4: 6500 rows consumed, at the end of the input, in the middle of a firing",
         sill(RUN "--from-checkpoint 4"));
    require_same_files("out.csv", "expected.csv");
    overwrite("out.csv", size / 2, "damage");
    ENDS(0, "checkpoint 2: 4000 rows consumed, at line 4002 of in.csv",
         sill(RUN "--from-checkpoint 2"));
    require_same_files("out.csv", "expected.csv");
    ENDS(1, "77", sill(RUN "--from-checkpoint 77"));
}
END_TEST

START_TEST(keep_bounds_the_checkpoints)
{
    finish_a_run();
    const int64_t last = current_checkpoint("state");
    SUCCEEDS(sill(RUN "--from-checkpoint 1 --keep 3"));
    SUCCEEDS(sill("inspect state --checkpoint %" PRId64, last - 2));
    ENDS(1, "checkpoint", sill("inspect state --checkpoint %" PRId64, last - 3));
}
END_TEST

START_TEST(a_damaged_store_has_its_own_status)
{
    finish_a_run();
    glob_t files;
    ck_assert_int_eq(glob("state/*", 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        ck_assert_int_eq(truncate(files.gl_pathv[i], (off_t)file_size(files.gl_pathv[i]) / 2), 0);
    }
    globfree(&files);
    ENDS(3, "state/", sill(RUN));
    ENDS(3, "state/", sill("inspect state"));
    require_same_files("out.csv", "expected.csv");
}
END_TEST

START_TEST(the_store_of_another_program_is_left_alone)
{
    sill_pool *pool = NULL;
    sill_store *store = NULL;
    OK(sill_pool_open(NULL, &pool, &test_error));
    OK(sill_store_open(pool, "state", NULL, &store, &test_error));
    OK(sill_store_checkpoint(store, 0, text("offset 12"), &test_error));
    write_events("in.csv", test_seed(0), 10, 10);
    ENDS(1, "state", sill(RUN));
    sill_store_close(store);
    sill_pool_close(pool);
    ENDS(2, "holds a store that sill run did not write", sill(RUN));
    ck_assert_int_ne(access("out.csv", F_OK), 0);
}
END_TEST

static const struct {
    const char *before;
    const char *after;
    int status;
    const char *message;
} rewritings[] = {
    {"sill-run 1\n", "sill-run 1\n", 0, "had already finished"},
    {"sill-run 1\n", "sill-run 2\nanything\n", 1,
     "a run of format 2, and this sill reads only up to 1"},
    {"--mode", "--later \"x\"\n--mode", 2, "--later was \"x\" and is now not given"},
    {"rows_late 0\n", "", 3, "progress cannot be read"},
    {"rows_late 0\n", "rows_late 0\nrows_late 1\n", 3, "progress cannot be read"},
    {"inputs_done 1", "inputs_done 2", 3, "progress cannot be read"},
    {"decimal_marks ", "decimal_marks x", 3, "progress cannot be read"},
    {"newest_time ", "newest_time 1000", 3, "progress cannot be read"},
    {"jump_was_told no\n", "jump_was_told no\nmore 1\n", 3, "progress cannot be read"},
};

/* Gives "state" a checkpoint 2 whose metadata differs in one place from that of checkpoint 1. */
static void rewrite_metadata(const char *before, const char *after)
{
    const struct writer writer = writer_open("state", 0);
    sill_checkpoint_info info = SILL_CHECKPOINT_INFO_INIT;
    sill_buffer saved = {0};
    OK(sill_store_find_checkpoint(writer.store, 1, 0, &info, &saved, &test_error));
    char *old = strndup(saved.data, saved.size);
    const char *at = strstr(old, before);
    REQUIRE(at != NULL, "no %s in %s", before, old);
    char metadata[4096];
    (void)snprintf(metadata, sizeof metadata, "%.*s%s%s", (int)(at - old), old, after,
                   at + strlen(before));
    writer_checkpoint(&writer, 2, metadata);
    free(old);
    sill_buffer_free(&saved);
    writer_close(&writer);
}

START_TEST(progress_that_is_newer_or_wrong_is_refused_and_left_alone)
{
    write_events("in.csv", test_seed(0), 10, 10);
    SUCCEEDS(sill(RUN));
    const uint64_t size = file_size("out.csv");
    rewrite_metadata(rewritings[_i].before, rewritings[_i].after);
    ENDS(rewritings[_i].status, rewritings[_i].message, sill(RUN));
    ck_assert_int_eq(current_checkpoint("state"), 2);
    ck_assert_uint_eq(file_size("out.csv"), size);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("resume");
    TCase *tests = cli_case(suite, "resume");
    tcase_add_test(tests, a_finished_run_changes_nothing);
    tcase_add_test(tests, only_the_meaning_of_the_command_must_stay);
    tcase_add_loop_test(tests, a_different_command_is_refused_and_changes_nothing, 0,
                        COUNT_OF(changes));
    tcase_add_test(tests, a_different_input_is_refused);
    tcase_add_test(tests, a_changed_output_is_refused);
    tcase_add_test(tests, rewinding_cuts_the_output_back_and_writes_it_again);
    tcase_add_test(tests, keep_bounds_the_checkpoints);
    tcase_add_test(tests, a_damaged_store_has_its_own_status);
    tcase_add_test(tests, the_store_of_another_program_is_left_alone);
    tcase_add_loop_test(tests, progress_that_is_newer_or_wrong_is_refused_and_left_alone, 0,
                        COUNT_OF(rewritings));
    return suite;
}
