/* Windows that are many, long, or larger than memory. These count entries and bytes, not time. */
#include "job.h"

enum {
    BATCH = 1000
};

static const sill_value one = {.type = SILL_VALUE_INTEGER, .integer = 1};

/* Adds one event at `time` for each key in [first, first + count), in a scattered order. A key is
 * its number, big-endian, so keys sort as numbers. `count` is a multiple of BATCH. */
static void add_keys(struct job *job, uint64_t first, uint64_t count, int64_t time)
{
    const uint64_t prime = 1000003;
    static uint64_t keys[BATCH];
    static sill_event events[BATCH];
    for (uint64_t done = 0; done < count; done += BATCH) {
        for (size_t i = 0; i < BATCH; i++) {
            keys[i] = __builtin_bswap64(first + (done + i) * prime % count);
            events[i] = (sill_event){
                .key = {&keys[i], sizeof *keys}, .input = {&one, sizeof one}, .time = time};
        }
        job_add(job, events, BATCH);
    }
}

static uint64_t key_of(const sill_pane *pane)
{
    uint64_t key;
    REQUIRE(pane->key.size == sizeof key, "a key has %zu bytes", pane->key.size);
    memcpy(&key, pane->key.data, sizeof key);
    return __builtin_bswap64(key);
}

/* Fires pages until the keys from `next` to at least `stop` have come, and returns the next key. */
static uint64_t fire_keys(struct job *job, uint64_t next, uint64_t stop)
{
    while (next < stop) {
        OK(sill_windows_fire(job->windows, 0, &job->page, &test_error));
        REQUIRE(job->page.count > 0, "key %" PRIu64 " never came", next);
        REQUIRE(job->page.byte_memory.capacity < MIB, "a page has grown too large");
        for (size_t i = 0; i < job->page.count; i++, next++) {
            const sill_pane *pane = &job->page.panes[i];
            REQUIRE(key_of(pane) == next && results_of(pane)[0].integer == 1,
                    "the pane of key %" PRIu64 " is wrong", next);
        }
    }
    return next;
}

START_TEST(one_window_outgrows_memory_and_its_firing_survives_a_crash)
{
    const bool sessions = _i == 1;
    const uint64_t keys = (TEST_SANITIZED ? 500000U : 5000000U) / (sessions ? 25U : 1U);
    struct job job = {.options = {.kind = SILL_WINDOW_TUMBLING, .size = 10},
                      .memory_bytes = 16 * MIB};
    if (sessions) {
        job = (struct job){.options = {.kind = SILL_WINDOW_SESSION, .gap = 5},
                           .memory_bytes = 2 * MIB};
    }
    job_start(&job);
    add_keys(&job, 0, keys, 5);
    ck_assert_uint_gt(job_stats(&job).spills, 0);

    OK(sill_windows_advance(job.windows, 10, &test_error));
    const uint64_t saved = fire_keys(&job, 0, keys * 3 / 10);
    job_checkpoint(&job);
    fire_keys(&job, saved, keys / 2);
    job_crash(&job);
    ck_assert_uint_eq(fire_keys(&job, saved, keys), keys);
    ck_assert_uint_eq(job_advance(&job, 10), 0);
    job_check_memory(&job);
    job_end(&job);
}
END_TEST

START_TEST(a_long_slide_stores_an_event_once)
{
    const int64_t minute = 60000;
    struct job job = {
        .options = {.kind = SILL_WINDOW_SLIDING, .size = 24 * 60 * minute, .slide = minute}};
    job_start(&job);
    add_keys(&job, 0, BATCH, 1357034400123);
    ck_assert_uint_eq(job_entries(&job, "job/contents"), BATCH);
    ck_assert_uint_eq(job_advance(&job, SILL_TIME_END), 1440 * BATCH);
    job_end(&job);
}
END_TEST

static size_t merges;

static size_t keep_first_and_count(void *context, void *accumulator, size_t size, size_t capacity,
                                   sill_bytes later)
{
    (void)context, (void)accumulator, (void)capacity, (void)later;
    merges++;
    return size;
}

START_TEST(the_panes_of_a_long_slide_share_partial_results)
{
    const int64_t slides = 1440;
    sill_aggregate counting = concatenation;
    counting.flags = SILL_AGGREGATE_COMMUTATIVE;
    counting.merge = keep_first_and_count;
    struct job job = {
        .options = {
            .kind = SILL_WINDOW_SLIDING, .size = slides, .slide = 1, .aggregate = &counting}};
    job_start(&job);
    merges = 0;
    for (int64_t time = 0; time < 3 * slides; time++) {
        job_add(&job, &(sill_event){.input = text("x"), .time = time}, 1);
    }
    const uint64_t panes = job_advance(&job, SILL_TIME_END);
    ck_assert_uint_eq(panes, 4 * slides - 1);
    ck_assert_uint_lt(merges, 60 * panes);
    job_end(&job);
}
END_TEST

/* Tiny runs share files, so a live one may keep a little dead state on disk. */
#define LEFTOVER_BYTES_MAX (MIB / 2)

START_TEST(restored_windows_give_their_disk_back)
{
    const uint64_t keys = 400000;
    struct job job = {.options = {.kind = SILL_WINDOW_TUMBLING, .size = 10, .lateness = 10},
                      .memory_bytes = 4 * MIB};
    job_start(&job);
    add_keys(&job, 0, keys, 5);
    ck_assert_uint_eq(job_advance(&job, 10), keys);
    ck_assert_uint_gt(job_committed_disk_bytes(&job), 2 * LEFTOVER_BYTES_MAX);
    job_crash(&job);

    add_keys(&job, keys, BATCH, 25);
    ck_assert_uint_eq(job_advance(&job, 20), 0);
    ck_assert_uint_eq(job_entries(&job, "job/contents"), BATCH);
    ck_assert_uint_lt(job_committed_disk_bytes(&job), LEFTOVER_BYTES_MAX);
    job_end(&job);
}
END_TEST

START_TEST(the_end_of_the_input_gives_all_disk_back)
{
    const uint64_t keys = 400000;
    struct job job = {.options = {.kind = SILL_WINDOW_GLOBAL}, .memory_bytes = 4 * MIB};
    job_start(&job);
    add_keys(&job, 0, keys, 5);
    ck_assert_uint_gt(job_committed_disk_bytes(&job), 2 * LEFTOVER_BYTES_MAX);
    ck_assert_uint_eq(job_advance(&job, SILL_TIME_END), keys);
    ck_assert_uint_lt(job_committed_disk_bytes(&job), LEFTOVER_BYTES_MAX);
    job_end(&job);
}
END_TEST

START_TEST(many_open_windows_fit_the_budget)
{
    const int64_t windows = TEST_SANITIZED ? 20000 : 200000;
    const int64_t overlap = _i;
    struct job job = {.options = {.kind = SILL_WINDOW_SLIDING,
                                  .size = overlap,
                                  .slide = 1,
                                  .bucket_span = INT64_MAX},
                      .memory_bytes = MIB};
    job_start(&job);
    for (int64_t time = 0; time < windows; time++) {
        job_add(&job, &(sill_event){.input = {&one, sizeof one}, .time = time}, 1);
    }
    ck_assert_uint_eq(job_advance(&job, SILL_TIME_END), (uint64_t)(windows + overlap - 1));
    job_check_memory(&job);
    job_end(&job);
}
END_TEST

/* The watermark never reaches the end of the input, which would drop the tables whole. */
START_TEST(dead_sessions_leave_nothing_behind)
{
    const uint64_t keys = (TEST_SANITIZED ? 100000U : 200000U) * (uint64_t)test_rounds(1);
    struct job job = {
        .options = {.kind = SILL_WINDOW_SESSION, .gap = 10, .mode = SILL_MODE_RETRACTING},
        .memory_bytes = 4 * MIB};
    job_start(&job);
    add_keys(&job, 0, keys, 5);
    ck_assert_uint_gt(job_committed_disk_bytes(&job), 2 * MIB);
    job_crash(&job);

    ck_assert_uint_eq(job_advance(&job, 15), keys);
    OK(sill_store_settle(job.store, &test_error));
    ck_assert_uint_eq(job_all_entries(&job), 0);
    ck_assert_uint_lt(job_committed_disk_bytes(&job), MIB);
    job_check_memory(&job);
    job_end(&job);
}
END_TEST

static void add_at(struct job *job, int64_t time)
{
    job_feed(job, &(sill_event){.input = {&one, sizeof one}, .time = time}, 1);
}

static size_t merged_bytes;

static size_t concatenate_and_count(void *context, void *accumulator, size_t size, size_t capacity,
                                    sill_bytes later)
{
    merged_bytes += later.size;
    return concatenation.merge(context, accumulator, size, capacity, later);
}

/* Each round starts a small session before the large one, and then joins the two. Copying the large
 * one behind the small one would take quadratic time. */
START_TEST(a_session_grows_without_touching_what_it_holds)
{
    const int64_t rounds = 5000;
    sill_aggregate counting = concatenation;
    counting.merge = concatenate_and_count;
    struct job job = {.options = {.kind = SILL_WINDOW_SESSION, .gap = 10, .aggregate = &counting}};
    job_start(&job);
    merged_bytes = 0;
    add_at(&job, 0);
    for (int64_t round = 1; round <= rounds; round++) {
        add_at(&job, -18 * round);
        add_at(&job, -18 * round + 9);
        add_at(&job, 9 * round);
    }
    ck_assert_uint_eq(job_advance(&job, SILL_TIME_END), 1);
    const size_t size = job.page.panes[0].result.size;
    ck_assert_uint_eq(size, (size_t)(3 * rounds + 1) * sizeof one);
    ck_assert_uint_lt(merged_bytes, 4 * size);
    job_end(&job);
}
END_TEST

/* One key opens its sessions in a scattered order, and each fires. Then they all become one. */
START_TEST(a_key_has_more_sessions_than_fit_in_memory)
{
    const int64_t sessions = TEST_SANITIZED ? 8000 : 40000;
    const int64_t prime = 7919;
    struct job job = {.options = {.kind = SILL_WINDOW_SESSION,
                                  .gap = 10,
                                  .mode = SILL_MODE_RETRACTING,
                                  .lateness = SILL_TIME_END,
                                  .late = {.count = UINT64_MAX}},
                      .memory_bytes = MIB};
    job_start(&job);
    for (int64_t i = 0; i < sessions; i++) {
        add_at(&job, 18 * (i * prime % sessions));
    }
    ck_assert_uint_eq(job_advance(&job, 18 * sessions), (uint64_t)sessions);
    for (int64_t i = 0; i < sessions; i++) {
        add_at(&job, 18 * (i * prime % sessions) + 9);
    }
    ck_assert_uint_eq(job_advance(&job, SILL_TIME_END), (uint64_t)sessions + 1);
    ck_assert_int_eq(results_of(&job.page.panes[job.page.count - 1])[0].integer, 2 * sessions);
    ck_assert_uint_gt(job_stats(&job).spills, 0);
    ck_assert_uint_lt(job_stats(&job).dead_entries_skipped, 20 * (uint64_t)sessions);
    job_check_memory(&job);
    job_end(&job);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("windows at scale");
    TCase *tests = test_case(suite, "scale");
    tcase_add_loop_test(tests, one_window_outgrows_memory_and_its_firing_survives_a_crash, 0, 2);
    tcase_add_test(tests, a_long_slide_stores_an_event_once);
    tcase_add_test(tests, the_panes_of_a_long_slide_share_partial_results);
    tcase_add_test(tests, restored_windows_give_their_disk_back);
    tcase_add_test(tests, the_end_of_the_input_gives_all_disk_back);
    tcase_add_loop_test(tests, many_open_windows_fit_the_budget, 1, 3);
    tests = test_case(suite, "sessions");
    tcase_add_test(tests, dead_sessions_leave_nothing_behind);
    tcase_add_test(tests, a_session_grows_without_touching_what_it_holds);
    tcase_add_test(tests, a_key_has_more_sessions_than_fit_in_memory);
    return suite;
}
