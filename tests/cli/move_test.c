/* `sill verify`, `dump`, `load`, `export` and `restore`, as a user would chain them. */
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "harness.h"

#define RUN                                                                                       \
    "run in.csv --time at --key user --window sliding:1h/20m --delay 1m --agg count,mean:amount," \
    "list:amount --output out.csv --checkpoint-every 1500 --keep 9 --state "

/* Leaves a finished run in "state", whose checkpoint 2 lies in the middle of its input. */
static void finish_a_run(void)
{
    write_events("in.csv", test_seed(0), 6000, 300);
    SUCCEEDS(sill(RUN "state"));
}

/* The path of the file with that index among those that match. */
static const char *find(const char *pattern, size_t index)
{
    static char path[256];
    glob_t found;
    REQUIRE(glob(pattern, 0, NULL, &found) == 0 && index < found.gl_pathc, "no %s", pattern);
    (void)snprintf(path, sizeof path, "%s", found.gl_pathv[index]);
    globfree(&found);
    return path;
}

/* In the first page, which every use of a run file checks. Further on there is padding. */
static void flip_a_byte(const char *path)
{
    const int fd = open(path, O_RDWR | O_CLOEXEC);
    const off_t offset = 100;
    unsigned char byte = 0;
    ck_assert_int_eq(pread(fd, &byte, 1, offset), 1);
    byte ^= 1;
    ck_assert_int_eq(pwrite(fd, &byte, 1, offset), 1);
    close(fd);
}

static const char *const moves[][2] = {
    {"export state moved --checkpoint 2"},
    {"restore state --checkpoint 2 --into moved"},
    {"export state backup --checkpoint 2", "restore backup --copy --into moved"},
    {"dump state --checkpoint 2 --output 2.dump", "load moved --input 2.dump"},
    {"export state moved --checkpoint 2", "restore moved --checkpoint 2 --into ./moved"},
};

START_TEST(a_run_resumes_to_the_same_output_from_a_moved_state)
{
    finish_a_run();
    char *expected = file_read("out.csv");
    for (int i = 0; i < 2 && moves[_i][i] != NULL; i++) {
        ENDS(0, "checkpoint 2", sill("%s", moves[_i][i]));
    }
    SHOWS(SUCCEEDS(sill("verify moved")), "No damage. The newest intact checkpoint: 2\n");
    ENDS(0, "resuming from checkpoint 2", sill(RUN "moved"));
    char *found = file_read("out.csv");
    ck_assert(strcmp(found, expected) == 0);
    free(found);
    free(expected);
}
END_TEST

START_TEST(a_dump_passes_through_a_pipe_and_through_gzip)
{
    finish_a_run();
    SHOWS(SUCCEEDS(sill("dump state --checkpoint 2 --output 2.dump --json")),
          "{\"checkpoint\": 2, \"tables\": ");
    struct child loader = child_start(-1, "load piped");
    struct child dumper = child_start(fileno(loader.input), "dump state --checkpoint 2 --json");
    ENDS(0, "{\"checkpoint\": 2, ", child_finish(&dumper));
    SUCCEEDS(child_finish(&loader));
    SUCCEEDS(sill("dump piped --output again.dump"));
    require_same_files("2.dump", "again.dump");

    char *dump = file_read("2.dump");
    gzFile packed = gzopen("2.gz", "wb");
    ck_assert(gzwrite(packed, dump, (unsigned)file_size("2.dump")) > 0 && gzclose(packed) == Z_OK);
    free(dump);
    SUCCEEDS(sill("load unpacked --input 2.gz"));
    SUCCEEDS(sill("dump unpacked --output again.dump"));
    require_same_files("2.dump", "again.dump");
    ENDS(1, "there is a store here already", sill("load unpacked --input 2.gz"));
}
END_TEST

START_TEST(a_dump_that_fails_costs_no_file_and_no_signal)
{
    finish_a_run();
    int ends[2];
    ck_assert_int_eq(pipe2(ends, O_CLOEXEC), 0);
    close(ends[0]);
    struct child child = child_start(ends[1], "dump state");
    ENDS(1, "standard output was closed", child_finish(&child));
    ENDS(1, "No space left", sill("dump state --output /dev/full"));

    const int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    ck_assert_int_ge(terminal, 0);
    child = child_start(terminal, "dump state");
    ENDS(2, "a dump is binary", child_finish(&child));

    SUCCEEDS(sill("export state copy --checkpoint 2"));
    flip_a_byte(find("copy/*.run", 0));
    ck_assert_int_eq(mkdir("dumps", S_IRWXU), 0);
    file_write("dumps/last", "the dump before");
    ENDS(3, find("copy/*.run", 0), sill("dump copy --output dumps/last"));
    ck_assert_int_eq(symlink("dumps/last", "link"), 0);
    ENDS(3, find("copy/*.run", 0), sill("dump copy --output link"));
    require_file_holds("dumps/last", "the dump before");
    SUCCEEDS(sill("dump state --output link"));
    SUCCEEDS(sill("load loaded --input dumps/last"));
    ck_assert(remove("dumps/last") == 0 && remove("dumps") == 0);
}
END_TEST

START_TEST(a_damaged_file_is_not_restored_and_an_export_mends_it)
{
    finish_a_run();
    SUCCEEDS(sill("export state backup --checkpoint 2"));
    const char *file = find("backup/*.run", 0);
    flip_a_byte(file);
    ENDS(3, strchr(file, '/'), sill("restore backup --into linked"));
    ENDS(3, file, sill("restore backup --copy --into copied"));
    ENDS(3, file, sill("restore backup --checkpoint 2 --into backup"));
    ENDS(3, file, sill("export backup exported"));
    ck_assert_int_eq(remove(file), 0);
    SUCCEEDS(sill("export state backup --checkpoint 2"));
    SUCCEEDS(sill("verify backup"));
}
END_TEST

START_TEST(a_cut_dump_leaves_nothing_to_resume_from)
{
    finish_a_run();
    SUCCEEDS(sill("dump state --checkpoint 2 --output 2.dump"));
    ck_assert_int_eq(truncate("2.dump", (off_t)file_size("2.dump") - 1), 0);
    ENDS(1, "cannot load 2.dump: the dump is cut short", sill("load new --input 2.dump"));
    ENDS(1, "has not finished", sill(RUN "new"));
    ENDS(1, "has not finished", sill("verify new"));
    ENDS(1, "not a dump", sill("load other --input in.csv"));
    ENDS(1, "standard input: the dump is empty", sill("load other"));
    ck_assert_int_ne(access("other", F_OK), 0);
}
END_TEST

START_TEST(an_export_copies_what_is_lacking_and_keeps_the_newest)
{
    finish_a_run();
    SUCCEEDS(sill("export state backup --checkpoint 1"));
    SUCCEEDS(sill("export state backup --checkpoint 2"));
    SHOWS(SUCCEEDS(sill("export state backup --checkpoint 2 --json")), "\"copied_files\": 0,");
    SUCCEEDS(sill("export state backup --checkpoint 3 --keep 2"));
    SHOWS(SUCCEEDS(sill("verify backup")), "Store backup: 2 checkpoints");
    ENDS(1, "checkpoint 1 is not kept", sill("inspect backup --checkpoint 1"));
    ck_assert_int_eq(current_checkpoint("backup"), 3);

    SUCCEEDS(sill("export state backup --checkpoint 1 --keep 2")); /* As after a rewind. */
    ENDS(1, "checkpoint 2 is not kept", sill("inspect backup --checkpoint 2"));
    SUCCEEDS(sill("export state backup --checkpoint 3 --keep 1"));
    SHOWS(SUCCEEDS(sill("verify backup")), "Store backup: 1 checkpoint");
    ck_assert_int_eq(current_checkpoint("backup"), 3);
}
END_TEST

static void follow_advice(struct ending ending)
{
    const char *advice = strstr(ending.err, "to recover: sill ");
    REQUIRE(advice != NULL, "no advice in: %s", ending.err);
    advice += strlen("to recover: sill ");
    SUCCEEDS(sill("%.*s", (int)strcspn(advice, "\n"), advice));
}

START_TEST(verify_names_the_damage_and_its_advice_works)
{
    finish_a_run();
    SUCCEEDS(sill("export state backup --checkpoint 1"));
    char first[256];
    (void)snprintf(first, sizeof first, "%s", find("backup/*.manifest", 0));
    SUCCEEDS(sill("export state backup --checkpoint 2"));
    const char *second =
        find("backup/*.manifest", strcmp(first, find("backup/*.manifest", 0)) == 0);
    flip_a_byte(second);
    char expected[256];
    (void)snprintf(
        expected, sizeof expected,
        "{\"file\": \"%s\", \"reason\": \"the file's checksum is wrong\", \"spoils\": [2]}",
        strchr(second, '/') + 1);
    struct ending ending = ENDS(3, "backup is damaged", sill("verify backup --json"));
    SHOWS(ending, expected);
    SHOWS(ending, "\"intact\": false, \"newest_intact\": 1,");
    ENDS(3, second, sill("restore backup --into new"));
    ENDS(3, "checksum is wrong", sill("restore %s --into new", second));

    ending = ENDS(3, "", sill("verify backup"));
    SHOWS(ending, "checksum is wrong; it spoils checkpoint 2\n");
    SHOWS(ending, "The newest intact checkpoint: 1\n");
    follow_advice(ending);
    ck_assert_int_eq(current_checkpoint("backup"), 1);
    ENDS(3, "its current checkpoint is intact", sill("verify backup"));

    ck_assert_int_eq(remove("backup/CATALOG"), 0);
    ending = ENDS(3, "", sill("verify backup"));
    SHOWS(ending, "Damaged: CATALOG: the file is missing");
    follow_advice(ending);
    ENDS(0, "resuming from checkpoint 1", sill(RUN "NEW_DIR"));
}
END_TEST

/* One entry in each of eight groups. */
static void make_grouped_store(const char *folder)
{
    sill_pool *pool = NULL;
    sill_store *store = NULL;
    sill_table *table = NULL;
    sill_store_options options = SILL_STORE_OPTIONS_INIT;
    options.group_count = 8;
    OK(sill_pool_open(NULL, &pool, &test_error));
    OK(sill_store_open(pool, folder, &options, &store, &test_error));
    OK(sill_table_open(store, "t", &(sill_table_options)SILL_TABLE_OPTIONS_INIT, &table,
                       &test_error));
    for (uint32_t group = 0; group < 8; group++) {
        OK(sill_table_put(table, &(sill_address){.group = group}, text("v"), &test_error));
    }
    OK(sill_store_checkpoint(store, 4, text("offset"), &test_error));
    sill_store_close(store);
    sill_pool_close(pool);
}

START_TEST(restore_splits_and_joins_by_inclusive_groups)
{
    make_grouped_store("whole");
    SUCCEEDS(sill("restore whole --groups 0-2 --into a"));
    SUCCEEDS(sill("restore whole --groups 3 --into b"));
    SUCCEEDS(sill("restore whole --groups 4-7 --into c"));
    SHOWS(SUCCEEDS(sill("inspect c")), "8 key groups, of which it owns 4-7\n");
    SHOWS(SUCCEEDS(sill("inspect a --json")), "\"group_first\": 0, \"group_last\": 2,");
    SHOWS(SUCCEEDS(sill("dump a --output a.dump --json")), "\"entries\": 3,");

    ENDS(1, "no source has groups 3 to 3", sill("restore a c --into joined"));
    ENDS(1, "overlap", sill("restore a whole --into joined"));
    ENDS(1, "there is no group 8", sill("restore whole --groups 4-8 --into joined"));
    ENDS(1, "the store owns groups 0 to 2", sill("restore whole --into a"));
    SUCCEEDS(sill("restore a c --allow-gaps --into gapped"));
    SHOWS(SUCCEEDS(sill("dump gapped --output gapped.dump --json")), "\"entries\": 7,");

    SUCCEEDS(sill("restore c a %s --into joined", find("b/*.manifest", 0)));
    SUCCEEDS(sill("dump whole --output whole.dump"));
    SUCCEEDS(sill("dump joined --output joined.dump"));
    require_same_files("whole.dump", "joined.dump");
}
END_TEST

START_TEST(a_writer_that_drops_checkpoints_is_never_called_damage)
{
    struct child writer = start_hasty_writer();
    static const char *const readers[] = {"verify state", "dump state --output /dev/null",
                                          "export state backup --keep 2",
                                          "restore state --into copy"};
    for (int i = 0; i < 16; i++) {
        const bool restores = i % 4 == 3;
        const struct ending ending = sill("%s%.0d", readers[i % 4], restores ? i : 0);
        REQUIRE(ending.status == 0 || (ending.status == 1 && strstr(ending.err, "dropped")),
                "%s: status %d: %s", readers[i % 4], ending.status, ending.err);
        if (restores && ending.status == 0) {
            SUCCEEDS(sill("verify copy%d", i));
        }
    }
    kill(writer.pid, SIGKILL);
    (void)child_finish(&writer);
    SUCCEEDS(sill("export state backup --keep 2"));
    SUCCEEDS(sill("verify backup"));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("move");
    TCase *tests = cli_case(suite, "move");
    tcase_add_loop_test(tests, a_run_resumes_to_the_same_output_from_a_moved_state, 0,
                        COUNT_OF(moves));
    tcase_add_test(tests, a_dump_passes_through_a_pipe_and_through_gzip);
    tcase_add_test(tests, a_dump_that_fails_costs_no_file_and_no_signal);
    tcase_add_test(tests, a_damaged_file_is_not_restored_and_an_export_mends_it);
    tcase_add_test(tests, a_cut_dump_leaves_nothing_to_resume_from);
    tcase_add_test(tests, an_export_copies_what_is_lacking_and_keeps_the_newest);
    tcase_add_test(tests, verify_names_the_damage_and_its_advice_works);
    tcase_add_test(tests, restore_splits_and_joins_by_inclusive_groups);
    tcase_add_test(tests, a_writer_that_drops_checkpoints_is_never_called_damage);
    return suite;
}
