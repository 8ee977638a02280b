/* A store's directory among other processes: writers that die, second writers, readers, and files
 * that are not Sill's. */
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "store/system.h"

/* A process that is to be killed, and that says when. */
struct victim {
    const char *directory;
    int signals[2];
    pid_t process;
};

static void start_victim(struct victim *victim, void (*work)(void *victim))
{
    REQUIRE(pipe(victim->signals) == 0, "cannot make a pipe");
    victim->process = start_doomed_process(work, victim);
    (void)close(victim->signals[1]);
}

static void send_signal(const struct victim *victim)
{
    REQUIRE(write(victim->signals[1], "", 1) == 1, "cannot write to the pipe");
}

static void await_signals(const struct victim *victim, int count)
{
    for (char byte = 0; count > 0; count--) {
        REQUIRE(read(victim->signals[0], &byte, 1) == 1, "the other process ended early");
    }
}

static void kill_victim(const struct victim *victim)
{
    (void)kill(victim->process, SIGKILL);
    await_death(victim->process);
    (void)close(victim->signals[0]);
}

static void expect_locked_by(sill_pool *pool, const char *directory, pid_t holder)
{
    sill_store *store = NULL;
    EXPECT(SILL_LOCKED, try_open_store(pool, directory, 0, &store));
    char number[16];
    (void)snprintf(number, sizeof number, "%d", holder);
    expect_message(number);
}

static void hold_the_store(void *argument)
{
    const struct victim *victim = argument;
    sill_pool *pool = open_pool(0, 0);
    sill_store *store = open_store(pool, victim->directory, 0);
    put_text(open_values(store, "state"), "k", 0, "saved");
    checkpoint(store, 1);
    /* With POSIX record locks, this opener's close() would give away the first one's lock. */
    expect_locked_by(pool, victim->directory, getpid());
    send_signal(victim);
    (void)pause();
}

static void idle(void *victim)
{
    send_signal(victim);
    (void)pause();
}

START_TEST(a_forked_child_does_not_keep_the_lock_of_a_closed_store)
{
    sill_pool *pool = open_pool(0, SILL_POOL_NO_WORKERS);
    struct victim child = {.directory = test_directory()};
    sill_store *store = open_store(pool, child.directory, 0);
    start_victim(&child, idle);
    await_signals(&child, 1);
    sill_store_close(store);
    const sill_status status = try_open_store(pool, child.directory, 0, &store);
    kill_victim(&child);
    EXPECT(SILL_OK, status);
    sill_store_close(store);
    sill_pool_close(pool);
}
END_TEST

START_TEST(the_lock_lasts_just_as_long_as_its_holder)
{
    struct victim holder = {.directory = test_directory()};
    start_victim(&holder, hold_the_store);
    await_signals(&holder, 1);
    struct fixture fixture = {holder.directory, open_pool(0, 0), NULL};
    expect_locked_by(fixture.pool, fixture.directory, holder.process);

    kill_victim(&holder);
    fixture.store = open_store(fixture.pool, fixture.directory, 0);
    expect_text(open_values(fixture.store, "state"), "k", 0, "saved");
    fixture_close(&fixture);
}
END_TEST

static struct series churn_of_checkpoint(int64_t id)
{
    return (struct series){.count = 200, .value_size = 100, .version = (uint64_t)id};
}

static void checkpoint_until_killed(void *argument)
{
    const struct victim *victim = argument;
    sill_store *store = open_store(open_pool(0, 0), victim->directory, 0);
    sill_table *table = open_values(store, "state");
    sill_checkpoint_info current = SILL_CHECKPOINT_INFO_INIT;
    if (sill_store_find_checkpoint(store, SILL_CHECKPOINT_CURRENT, 0, &current, NULL, NULL) !=
        SILL_OK) {
        put_text(table, "k", 0, "written once");
    }
    for (int64_t id = current.id + 1;; id++) {
        series_put(table, churn_of_checkpoint(id));
        sill_checkpoint *begun = NULL;
        OK(sill_checkpoint_begin(store, id, text(""), &begun, &test_error));
        if (id % 7 == 0) {
            sill_checkpoint_cancel(begun);
            continue;
        }
        OK(sill_checkpoint_finish(begun, NULL, &test_error));
        send_signal(victim);
        OK(sill_store_commit(store, id - 1, &test_error));
    }
}

START_TEST(a_kill_during_cleanup_costs_no_needed_file)
{
    struct victim writer = {.directory = test_directory()};
    int64_t acknowledged = 0;
    for (int life = 1; life <= 14; life++) {
        start_victim(&writer, checkpoint_until_killed);
        await_signals(&writer, life);
        acknowledged += life;
        (void)usleep((useconds_t)life * 150); /* Only to move the moment of death about. */
        kill_victim(&writer);

        struct fixture fixture = {writer.directory, open_pool(0, SILL_POOL_NO_WORKERS), NULL};
        fixture.store = open_store(fixture.pool, fixture.directory, SILL_STORE_VERIFY);
        sill_checkpoint_info info = SILL_CHECKPOINT_INFO_INIT;
        int64_t newest = 0;
        size_t kept = 0;
        for (; sill_store_checkpoint_at(fixture.store, kept, &info, NULL) == SILL_OK; kept++) {
            newest = info.id;
            restore(fixture.store, info.id);
            expect_text(open_values(fixture.store, "state"), "k", 0, "written once");
            series_expect(open_values(fixture.store, "state"), churn_of_checkpoint(info.id));
        }
        ck_assert_int_ge(newest, acknowledged);
        /* Nor does what the dead writer left half done stay for ever. */
        OK(sill_store_settle(fixture.store, &test_error));
        ck_assert_uint_eq(count_files(fixture.directory, ".manifest"), kept);
        ck_assert_uint_eq(count_files(fixture.directory, ".run"), store_stats(fixture.store).files);
        fixture_close(&fixture);
    }
}
END_TEST

START_TEST(a_reader_sees_a_checkpoint_and_changes_nothing)
{
    struct fixture writer = fixture_open(0, SILL_POOL_NO_WORKERS);
    sill_table *live = open_values(writer.store, "state");
    put_text(live, "k", 0, "first");
    checkpoint(writer.store, 1);
    put_text(live, "k", 0, "second");
    checkpoint(writer.store, 2);
    put_text(live, "k", 0, "unsaved");
    OK(sill_store_spill(writer.store, &test_error));
    const uint64_t bytes_before = directory_bytes(writer.directory);
    sill_buffer catalog_before = read_file(writer.directory, "CATALOG");

    sill_store *reader = open_store(writer.pool, writer.directory, SILL_STORE_READ_ONLY);
    sill_table *table = open_values(reader, "state");
    expect_text(table, "k", 0, "second");
    restore(reader, 1);
    expect_text(table, "k", 0, "first");
    EXPECT(SILL_READ_ONLY, sill_table_put(table, &(sill_address){0}, text(""), &test_error));
    EXPECT(SILL_READ_ONLY, sill_table_purge(table, 1, &test_error));
    EXPECT(SILL_READ_ONLY, sill_table_drop(table, &test_error));
    EXPECT(SILL_READ_ONLY, sill_store_checkpoint(reader, 3, text(""), &test_error));
    EXPECT(SILL_READ_ONLY, sill_store_commit(reader, 2, &test_error));
    sill_store_close(reader);

    sill_buffer catalog = read_file(writer.directory, "CATALOG");
    ck_assert(bytes_equal(bytes_of(catalog), bytes_of(catalog_before)));
    ck_assert_uint_eq(directory_bytes(writer.directory), bytes_before);
    expect_text(live, "k", 0, "unsaved");
    sill_buffer_free(&catalog);
    sill_buffer_free(&catalog_before);
    fixture_close(&writer);
}
END_TEST

START_TEST(a_stalled_reader_pins_no_disk_and_gets_gone)
{
    enum {
        BUCKETS = 8
    };
    struct fixture writer = fixture_open(0, SILL_POOL_NO_WORKERS);
    sill_table *live = open_table(writer.store, "state", SILL_RULE_REPLACE, 1, 0);
    struct series bucket = {.count = 2000, .value_size = 1000};
    for (bucket.time = 0; bucket.time < BUCKETS; bucket.time++) {
        series_put(live, bucket);
        OK(sill_store_spill(writer.store, &test_error));
    }
    checkpoint(writer.store, 1);

    sill_pool_options few_files = SILL_POOL_OPTIONS_INIT;
    few_files.open_files_max = 2;
    few_files.mapped_bytes_max = 1;
    struct fixture reader = {.directory = writer.directory};
    OK(sill_pool_open(&few_files, &reader.pool, &test_error));
    reader.store = open_store(reader.pool, reader.directory, SILL_STORE_READ_ONLY);
    sill_table *table = open_table(reader.store, "state", SILL_RULE_REPLACE, 1, 0);
    bucket.time = 0;
    series_expect(table, bucket);

    OK(sill_table_purge(live, BUCKETS, &test_error));
    checkpoint_and_commit(writer.store, 2);
    ck_assert_uint_eq(count_files(writer.directory, ".run"), 0);
    int gone = 0;
    for (; bucket.time < BUCKETS; bucket.time++) {
        const sill_status status = series_read(table, bucket);
        EXPECT(status == SILL_OK ? SILL_OK : SILL_GONE, status);
        gone += status == SILL_GONE;
    }
    ck_assert_int_gt(gone, 0);
    fixture_close(&reader);
    fixture_close(&writer);
}
END_TEST

static struct series bucket_of_period(int64_t period)
{
    return (struct series){.count = 300, .time = period, .value_size = 1000};
}

static void stall_in_a_scan(void *argument)
{
    const struct victim *victim = argument;
    sill_store *store = open_store(open_pool(0, 0), victim->directory, SILL_STORE_READ_ONLY);
    sill_table *table = open_table(store, "state", SILL_RULE_REPLACE, 1, 0);
    series_expect(table, bucket_of_period(0));
    const sill_scan scan = {sizeof scan, 0, 10, 0, SILL_RANGE_ALL};
    sill_buffer bookmark = {0};
    sill_page page = {0};
    OK(sill_table_scan(table, &scan, &bookmark, &page, &test_error));
    send_signal(victim);
    (void)pause();
}

static void live_through(struct fixture *writer, int64_t period)
{
    sill_table *table = open_table(writer->store, "state", SILL_RULE_REPLACE, 1, 0);
    series_put(table, bucket_of_period(period));
    OK(sill_table_purge(table, period, &test_error));
    checkpoint_and_commit(writer->store, period);
    OK(sill_store_settle(writer->store, &test_error));
}

START_TEST(a_stopped_or_killed_reader_holds_up_no_retention)
{
    struct fixture writer = fixture_open(0, SILL_POOL_NO_WORKERS);
    live_through(&writer, 0);
    const uint64_t period_bytes = directory_bytes(writer.directory);
    struct victim reader = {.directory = writer.directory};
    start_victim(&reader, stall_in_a_scan);
    await_signals(&reader, 1);
    ck_assert_int_eq(kill(reader.process, SIGSTOP), 0);

    uint64_t most_bytes = 0;
    for (int64_t period = 1; period <= 100; period++) {
        live_through(&writer, period);
        const uint64_t bytes = directory_bytes(writer.directory);
        most_bytes = bytes > most_bytes ? bytes : most_bytes;
        if (period == 50) {
            kill_victim(&reader);
        }
    }
    ck_assert_uint_lt(most_bytes, period_bytes + bucket_of_period(0).count * 1000 / 2);
    fixture_close(&writer);
}
END_TEST

START_TEST(a_missing_store_is_made_only_when_that_is_wanted)
{
    const char *parent = test_directory();
    const struct path path = path_in(parent, "store");
    sill_pool *pool = open_pool(0, 0);
    sill_store *store = NULL;
    EXPECT(SILL_MISSING, try_open_store(pool, path.text, SILL_STORE_MUST_EXIST, &store));
    expect_message(path.text);
    EXPECT(SILL_MISSING, try_open_store(pool, path.text, SILL_STORE_READ_ONLY, &store));
    EXPECT(SILL_IO, try_open_store(pool, path_in(path.text, "deeper").text, 0, &store));
    ck_assert_int_ne(access(path.text, F_OK), 0);

    store = open_store(pool, path.text, 0);
    sill_pool_close(pool); /* It lives on for the store. */
    put_text(open_values(store, "state"), "k", 0, "v");
    checkpoint(store, 1);
    sill_store_close(store);
    ck_assert_uint_eq(count_files(path.text, ".manifest"), 1);
}
END_TEST

START_TEST(files_that_sill_did_not_name_are_left_alone)
{
    static const char *const names[] = {"notes.txt", "my.run", "my.manifest"};
    struct fixture fixture = fixture_open(0, 0);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        write_file(fixture.directory, names[i], text("the host's own"));
    }
    for (int64_t id = 1; id <= 2; id++) {
        fixture_reopen(&fixture);
        put_text(open_values(fixture.store, "state"), "k", 0, "v");
        checkpoint_and_commit(fixture.store, id);
    }
    fixture_close(&fixture);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        sill_buffer contents = read_file(fixture.directory, names[i]);
        ck_assert(bytes_equal(bytes_of(contents), text("the host's own")));
        sill_buffer_free(&contents);
    }
}
END_TEST

static void expect_mdb_stat_to_open(struct path path)
{
    posix_spawn_file_actions_t quiet;
    REQUIRE(posix_spawn_file_actions_init(&quiet) == 0 &&
                posix_spawn_file_actions_addopen(&quiet, STDOUT_FILENO, "/dev/null", O_WRONLY, 0) ==
                    0,
            "out of memory");
    char *const arguments[] = {"mdb_stat", "-n", path.text, NULL};
    pid_t process = 0;
    REQUIRE(posix_spawnp(&process, arguments[0], &quiet, NULL, arguments, environ) == 0,
            "cannot run mdb_stat. On Debian: apt-get install lmdb-utils");
    int status = 0;
    REQUIRE(waitpid(process, &status, 0) == process && status == 0, "mdb_stat cannot open %s",
            path.text);
    (void)posix_spawn_file_actions_destroy(&quiet);
}

START_TEST(spilled_files_open_in_the_lmdb_tools)
{
    const struct series series = {.count = 30000, .value_size = 100};
    struct fixture fixture = fixture_open(1 * MIB, SILL_POOL_NO_WORKERS);
    series_put(open_values(fixture.store, "state"), series);
    checkpoint(fixture.store, 1);
    struct listing runs = list_files(fixture.directory, ".run");
    ck_assert_uint_gt(runs.count, 0);
    for (size_t i = 0; i < runs.count; i++) {
        expect_mdb_stat_to_open(path_in(fixture.directory, runs.files[i].name));
    }
    fixture_reopen(&fixture); /* Beside the lock files that the tool has left. */
    series_expect(open_values(fixture.store, "state"), series);
    listing_free(&runs);
    fixture_close(&fixture);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("store directory");
    TCase *writers = test_case(suite, "writers");
    tcase_add_test(writers, the_lock_lasts_just_as_long_as_its_holder);
    tcase_add_test(writers, a_forked_child_does_not_keep_the_lock_of_a_closed_store);
    tcase_add_test(writers, a_kill_during_cleanup_costs_no_needed_file);
    TCase *readers = test_case(suite, "readers");
    tcase_add_test(readers, a_reader_sees_a_checkpoint_and_changes_nothing);
    tcase_add_test(readers, a_stalled_reader_pins_no_disk_and_gets_gone);
    tcase_add_test(readers, a_stopped_or_killed_reader_holds_up_no_retention);
    TCase *files = test_case(suite, "files");
    tcase_add_test(files, a_missing_store_is_made_only_when_that_is_wanted);
    tcase_add_test(files, files_that_sill_did_not_name_are_left_alone);
    tcase_add_test(files, spilled_files_open_in_the_lmdb_tools);
    return suite;
}
