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
    const uint64_t keys = TEST_SANITIZED ? 500000 : 5000000;
    struct job job = {.options = {.kind = SILL_WINDOW_TUMBLING, .size = 10},
                      .memory_bytes = 16 * MIB};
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

    sill_pool_stats stats = SILL_POOL_STATS_INIT;
    OK(sill_pool_get_stats(job.pool, &stats, &test_error));
    ck_assert_uint_le(stats.memory_bytes_peak, job.memory_bytes + 8 * MIB);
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

/* Tiny runs share files, so a live one may keep a little dead state on disk. */
#define LEFTOVER_BYTES_MAX (MIB / 2)

static uint64_t committed_disk_bytes(struct job *job)
{
    job_checkpoint(job);
    OK(sill_store_settle(job->store, &test_error));
    return job_stats(job).disk_bytes;
}

START_TEST(restored_windows_give_their_disk_back)
{
    const uint64_t keys = 400000;
    struct job job = {.options = {.kind = SILL_WINDOW_TUMBLING, .size = 10, .lateness = 10},
                      .memory_bytes = 4 * MIB};
    job_start(&job);
    add_keys(&job, 0, keys, 5);
    ck_assert_uint_eq(job_advance(&job, 10), keys);
    ck_assert_uint_gt(committed_disk_bytes(&job), 2 * LEFTOVER_BYTES_MAX);
    job_crash(&job);

    add_keys(&job, keys, BATCH, 25);
    ck_assert_uint_eq(job_advance(&job, 20), 0);
    ck_assert_uint_eq(job_entries(&job, "job/contents"), BATCH);
    ck_assert_uint_lt(committed_disk_bytes(&job), LEFTOVER_BYTES_MAX);
    job_end(&job);
}
END_TEST

START_TEST(the_end_of_the_input_gives_all_disk_back)
{
    const uint64_t keys = 400000;
    struct job job = {.options = {.kind = SILL_WINDOW_GLOBAL}, .memory_bytes = 4 * MIB};
    job_start(&job);
    add_keys(&job, 0, keys, 5);
    ck_assert_uint_gt(committed_disk_bytes(&job), 2 * LEFTOVER_BYTES_MAX);
    ck_assert_uint_eq(job_advance(&job, SILL_TIME_END), keys);
    ck_assert_uint_lt(committed_disk_bytes(&job), LEFTOVER_BYTES_MAX);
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

    sill_pool_stats stats = SILL_POOL_STATS_INIT;
    OK(sill_pool_get_stats(job.pool, &stats, &test_error));
    ck_assert_uint_le(stats.memory_bytes_peak, job.memory_bytes + 8 * MIB);
    job_end(&job);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("windows at scale");
    TCase *tests = test_case(suite, "scale");
    tcase_add_test(tests, one_window_outgrows_memory_and_its_firing_survives_a_crash);
    tcase_add_test(tests, a_long_slide_stores_an_event_once);
    tcase_add_test(tests, restored_windows_give_their_disk_back);
    tcase_add_test(tests, the_end_of_the_input_gives_all_disk_back);
    tcase_add_loop_test(tests, many_open_windows_fit_the_budget, 1, 3);
    return suite;
}
