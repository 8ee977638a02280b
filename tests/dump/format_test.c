/* docs/format.md is enough to write a reader from: read_store.py follows it, shares no code with
 * the library, and must turn a store's files into the very dump that sill_dump() gives. */
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "dump/sample.h"

static void expect_agreement(sill_pool *pool, const char *directory, int64_t id)
{
    const char *scratch = test_directory();
    struct path output = path_in(scratch, "dump");
    char id_text[24];
    (void)snprintf(id_text, sizeof id_text, "%" PRId64, id);
    char *const words[] = {"python3", "read_store.py", (char *)directory,
                           id_text,   output.text,     NULL};
    pid_t child = 0;
    int status = 0;
    ck_assert_int_eq(posix_spawnp(&child, words[0], NULL, NULL, words, environ), 0);
    REQUIRE(waitpid(child, &status, 0) == child && status == 0, "read_store.py failed");

    sill_buffer theirs = read_file(scratch, "dump");
    sill_buffer ours = dump_of(pool, directory, id);
    REQUIRE(bytes_equal(bytes_of(theirs), bytes_of(ours)),
            "checkpoint %" PRId64 " is read otherwise: %zu bytes, against the library's %zu", id,
            theirs.size, ours.size);
    sill_buffer_free(&theirs);
    sill_buffer_free(&ours);
}

START_TEST(all_rules_several_runs_a_purge_and_a_rescale_read_alike)
{
    test_context("SILL_SEED=%" PRIu64, test_seed(_i));
    sill_pool *pool = open_pool(64 * MIB, SILL_POOL_NO_WORKERS);
    const char *directory = sample_rescaled_store(pool, test_seed(_i));
    expect_agreement(pool, directory, SAMPLE_CHECKPOINTS);
    expect_agreement(pool, directory, SILL_CHECKPOINT_CURRENT);
    sill_pool_close(pool);
}
END_TEST

START_TEST(a_run_of_many_packs_and_two_files_reads_alike)
{
    struct fixture fixture = fixture_open(128 * MIB, SILL_POOL_NO_WORKERS);
    series_put(open_values(fixture.store, "t"), (struct series){.count = 700, .value_size = 50000});
    checkpoint(fixture.store, 1);
    ck_assert_uint_eq(count_files(fixture.directory, ".run"), 2);
    expect_agreement(fixture.pool, fixture.directory, 1);
    fixture_close(&fixture);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("format");
    TCase *tests = test_case(suite, "format");
    tcase_add_loop_test(tests, all_rules_several_runs_a_purge_and_a_rescale_read_alike, 0,
                        test_rounds(1));
    tcase_add_test(tests, a_run_of_many_packs_and_two_files_reads_alike);
    return suite;
}
