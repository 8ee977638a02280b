/* Short stories about checkpoints. Each runs four times: with and without a worker, and with and
 * without a spill after every write. */
#include "store/system.h"

enum {
    ROUNDS = 4,
    SPAN = 10,
    WINDOW_A = 0,
    WINDOW_B = 10,
    WINDOW_C = 20
};

struct story {
    struct fixture fixture;
    sill_table *table;
    int round;
};

static void open_story(struct story *story)
{
    story->fixture.pool = open_pool(0, pool_flags_of_round(story->round));
    story->fixture.store = open_store(story->fixture.pool, story->fixture.directory, 0);
    story->table =
        open_table(story->fixture.store, "state", SILL_RULE_REPLACE, SPAN, SILL_TABLE_COUNTED);
}

static struct story new_story(int round)
{
    struct story story = {.fixture.directory = test_directory(), .round = round};
    open_story(&story);
    return story;
}

static struct story story_after_crash(int round, void (*before_crash)(void *story))
{
    struct story story = {.fixture.directory = test_directory(), .round = round};
    await_death(start_doomed_process(before_crash, &story));
    open_story(&story);
    return story;
}

static void maybe_spill(const struct story *story)
{
    if (story->round >= ROUNDS / 2) {
        OK(sill_store_spill(story->fixture.store, &test_error));
    }
}

static void put(const struct story *story, const char *key, int64_t window, const char *value)
{
    put_text(story->table, key, window, value);
    maybe_spill(story);
}

static void put_series(const struct story *story, struct series series)
{
    series_put(story->table, series);
    maybe_spill(story);
}

static void expect_size(const struct story *story, uint64_t expected)
{
    uint64_t count = 0;
    OK(sill_table_count(story->table, &count, &test_error));
    ck_assert_uint_eq(count, expected);
    ck_assert_uint_eq(count_rows(story->table), expected);
}

static void write_three_windows(void *story)
{
    open_story(story);
    put(story, "x", WINDOW_A, "1");
    put(story, "x", WINDOW_B, "2");
    put(story, "x", WINDOW_C, "3");
    put(story, "x", WINDOW_A, "4");
    put(story, "x", WINDOW_B, "5");
    checkpoint(((struct story *)story)->fixture.store, 1001);
    put(story, "x", WINDOW_A, "6");
    put(story, "x", WINDOW_B, "7");
    put(story, "y", WINDOW_B, "8");
}

START_TEST(writes_after_the_checkpoint_vanish)
{
    struct story story = story_after_crash(_i, write_three_windows);
    restore(story.fixture.store, 1001);
    expect_text(story.table, "x", WINDOW_A, "4");
    expect_text(story.table, "x", WINDOW_B, "5");
    expect_text(story.table, "x", WINDOW_C, "3");
    expect_text(story.table, "y", WINDOW_B, NULL);
    fixture_close(&story.fixture);
}
END_TEST

static void write_and_delete(void *argument)
{
    struct story *story = argument;
    open_story(story);
    put(story, "x", 0, "1");
    put(story, "y", 0, "2");
    put(story, "z", 0, "3");
    put(story, "zz", 0, "33");
    put(story, "x", 0, "4");
    put(story, "y", 0, "5");
    delete_text(story->table, "zz", 0);
    maybe_spill(story);
    checkpoint(story->fixture.store, 1);
    put(story, "x", 0, "6");
    put(story, "y", 0, "7");
    put(story, "w", 0, "8");
}

START_TEST(deletes_and_the_count_are_restored)
{
    struct story story = story_after_crash(_i, write_and_delete);
    restore(story.fixture.store, 1);
    expect_size(&story, 3);
    expect_text(story.table, "x", 0, "4");
    expect_text(story.table, "y", 0, "5");
    expect_text(story.table, "z", 0, "3");
    fixture_close(&story.fixture);
}
END_TEST

START_TEST(commit_drops_checkpoints_but_no_entries)
{
    struct story story = new_story(_i);
    sill_store *store = story.fixture.store;
    for (int64_t id = 0; id < 300; id++) {
        put_series(&story, (struct series){.first = (uint64_t)id, .count = 1, .value_size = 8});
        checkpoint(store, id);
    }
    OK(sill_store_commit(store, 298, &test_error));
    expect_kept(store, "298 299");
    series_expect(story.table, (struct series){.count = 300, .value_size = 8});

    EXPECT(SILL_MISSING, sill_store_restore(store, 297, 0, &test_error));
    expect_message("297");
    restore(store, 298);
    expect_size(&story, 299);
    series_expect(story.table, (struct series){.count = 299, .value_size = 8});
    fixture_close(&story.fixture);
}
END_TEST

/* Keeps 1, 2 and 3, in which a has those values, goes back to 1, and takes a new 2. */
static void take_second_checkpoint_twice(const struct story *story)
{
    static const char *const values[] = {"1", "2", "3"};
    for (int64_t id = 1; id <= 3; id++) {
        put(story, "a", 0, values[id - 1]);
        checkpoint(story->fixture.store, id);
    }
    restore(story->fixture.store, 1);
    expect_text(story->table, "a", 0, "1");
    expect_kept(story->fixture.store, "1 2 3");
    put(story, "a", 0, "new");
    checkpoint(story->fixture.store, 2);
}

START_TEST(an_id_can_be_used_again_after_a_restore)
{
    struct story story = new_story(_i);
    take_second_checkpoint_twice(&story);
    put(&story, "a", 0, "unsaved");
    restore(story.fixture.store, 2);
    expect_text(story.table, "a", 0, "new");
    fixture_close(&story.fixture);
}
END_TEST

static void open_and_take_second_checkpoint_twice(void *story)
{
    open_story(story);
    take_second_checkpoint_twice(story);
}

START_TEST(an_abandoned_future_does_not_return_after_a_crash)
{
    struct story story = story_after_crash(_i, open_and_take_second_checkpoint_twice);
    expect_text(story.table, "a", 0, "new");
    expect_kept(story.fixture.store, "1 2");
    ck_assert_uint_eq(count_files(story.fixture.directory, ".manifest"), 2);
    fixture_close(&story.fixture);
}
END_TEST

START_TEST(forks_are_told_apart_by_their_tokens)
{
    struct story story = new_story(_i);
    sill_store_close(story.fixture.store);
    sill_store *store =
        open_store(story.fixture.pool, story.fixture.directory, SILL_STORE_KEEP_FORKS);
    story.fixture.store = store;
    story.table = open_values(store, "forked");
    take_second_checkpoint_twice(&story);
    expect_kept(store, "1 2 3 2");

    sill_checkpoint_info older = SILL_CHECKPOINT_INFO_INIT;
    OK(sill_store_checkpoint_at(store, 1, &older, &test_error));
    OK(sill_store_restore(store, 2, older.token, &test_error));
    expect_text(story.table, "a", 0, "2");
    restore(store, 2);
    expect_text(story.table, "a", 0, "new");
    EXPECT(SILL_MISSING, sill_store_restore(store, 3, older.token, &test_error));
    fixture_close(&story.fixture);
}
END_TEST

static const struct series window_a = {.count = 2000, .time = WINDOW_A, .value_size = 100};

static struct story purge_between_checkpoints_5_and_9(int round)
{
    struct story story = new_story(round);
    put_series(&story, window_a);
    checkpoint(story.fixture.store, 5);
    OK(sill_table_purge(story.table, WINDOW_B, &test_error));
    maybe_spill(&story);
    checkpoint(story.fixture.store, 9);
    return story;
}

START_TEST(a_kept_checkpoint_holds_a_purged_window)
{
    struct story story = purge_between_checkpoints_5_and_9(_i);
    OK(sill_store_commit(story.fixture.store, 7, &test_error));
    expect_size(&story, 0);
    restore(story.fixture.store, 5);
    series_expect(story.table, window_a);
    fixture_close(&story.fixture);
}
END_TEST

START_TEST(the_commit_after_a_purge_frees_the_files)
{
    struct story story = purge_between_checkpoints_5_and_9(_i);
    ck_assert_uint_gt(count_files(story.fixture.directory, ".run"), 0);
    OK(sill_store_commit(story.fixture.store, 9, &test_error));
    ck_assert_uint_eq(count_files(story.fixture.directory, ".run"), 0);
    ck_assert_uint_eq(store_stats(story.fixture.store).purged_buckets, 1);
    fixture_close(&story.fixture);
}
END_TEST

START_TEST(a_begun_checkpoint_keeps_what_is_purged_or_merged_away)
{
    struct story story = new_story(_i);
    struct series window_b = window_a;
    window_b.time = WINDOW_B;
    put_series(&story, window_a);
    put_series(&story, window_b);
    sill_checkpoint *begun = NULL;
    OK(sill_checkpoint_begin(story.fixture.store, 5, text(""), &begun, &test_error));

    OK(sill_table_purge(story.table, WINDOW_B, &test_error));
    for (struct series newer = window_b; ++newer.version <= 20;) {
        put_series(&story, newer);
        series_expect(story.table, newer);
        OK(sill_store_settle(story.fixture.store, &test_error));
    }
    OK(sill_checkpoint_finish(begun, NULL, &test_error));
    restore(story.fixture.store, 5);
    series_expect(story.table, window_a);
    series_expect(story.table, window_b);
    fixture_close(&story.fixture);
}
END_TEST

START_TEST(a_commit_among_forks_keeps_the_newest_at_or_below_its_id)
{
    sill_pool *pool = open_pool(0, 0);
    sill_store *store = open_store(pool, test_directory(), SILL_STORE_KEEP_FORKS);
    for (int64_t id = 1; id <= 3; id++) {
        checkpoint(store, id);
    }
    restore(store, 1);
    checkpoint(store, 2);
    checkpoint(store, 4);
    OK(sill_store_commit(store, 3, &test_error));
    expect_kept(store, "2 3 2 4");
    sill_store_close(store);
    sill_pool_close(pool);
}
END_TEST

Suite *test_suite(void)
{
    const TTest *const stories[] = {
        writes_after_the_checkpoint_vanish,
        deletes_and_the_count_are_restored,
        commit_drops_checkpoints_but_no_entries,
        an_id_can_be_used_again_after_a_restore,
        an_abandoned_future_does_not_return_after_a_crash,
        forks_are_told_apart_by_their_tokens,
        a_kept_checkpoint_holds_a_purged_window,
        the_commit_after_a_purge_frees_the_files,
        a_begun_checkpoint_keeps_what_is_purged_or_merged_away,
    };
    Suite *suite = suite_create("store recovery");
    TCase *tests = test_case(suite, "stories");
    for (size_t i = 0; i < COUNT_OF(stories); i++) {
        tcase_add_loop_test(tests, stories[i], 0, ROUNDS);
    }
    tcase_add_test(tests, a_commit_among_forks_keeps_the_newest_at_or_below_its_id);
    return suite;
}
