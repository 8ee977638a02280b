/* The Nth allocation or read fails under windows, timers, collections and windowed storage. The
 * host then does as their headers say: it restores its last checkpoint and repeats the round. Its
 * output must be that of a run without a fault. */
#include "faults/operators.h"

#define WINDOWS(name, ...)                                            \
    {                                                                 \
        name, windows_open, windows_round, .windows = { __VA_ARGS__ } \
    }
#define COLLECTION(name, ...)                                                  \
    {                                                                          \
        name, collection_open, collection_round, .collection = { __VA_ARGS__ } \
    }

static const struct job_kind kinds[] = {
    WINDOWS("tumbling", .kind = SILL_WINDOW_TUMBLING, .size = 5, .lateness = 5),
    WINDOWS("sliding", .kind = SILL_WINDOW_SLIDING, .size = 12, .slide = 4),
    WINDOWS("given", .kind = SILL_WINDOW_GIVEN, .mode = SILL_MODE_DISCARDING, .lateness = 4,
            .bucket_span = 8),
    WINDOWS("triggers", .kind = SILL_WINDOW_GLOBAL, .early = {.count = 2, .delay = 3}),
    WINDOWS("sessions", .kind = SILL_WINDOW_SESSION, .mode = SILL_MODE_RETRACTING, .gap = 5,
            .flags = SILL_SESSIONS_NOTICES, .lateness = 6, .early = {.period = 10}),
    {"timers", timers_open, .run_round = timers_round},
    COLLECTION("value", .kind = SILL_COLLECTION_VALUE, .bucket_span = 2),
    COLLECTION("combining", .kind = SILL_COLLECTION_COMBINING, .flags = SILL_COLLECTION_SESSIONS),
    COLLECTION("list", .kind = SILL_COLLECTION_LIST, .flags = SILL_COLLECTION_SESSIONS),
    COLLECTION("map", .kind = SILL_COLLECTION_MAP, .time_to_live = 15),
    COLLECTION("two-key map", .kind = SILL_COLLECTION_TWO_KEY_MAP, .bucket_span = 2),
    COLLECTION("set", .kind = SILL_COLLECTION_SET, .flags = SILL_COLLECTION_SESSIONS),
    COLLECTION("list multimap", .kind = SILL_COLLECTION_LIST_MULTIMAP, .bucket_span = 2),
    COLLECTION("set multimap", .kind = SILL_COLLECTION_SET_MULTIMAP, .time_to_live = 15),
    COLLECTION("ordered list", .kind = SILL_COLLECTION_ORDERED_LIST, .bucket_span = 2),
    {"storage", storage_open, storage_round, .storage_flags = 0},
    {"session storage", storage_open, storage_round, .storage_flags = SILL_STORAGE_SESSIONS},
};

/* The digest after each round of the first run, which no fault hits. */
static uint64_t expected[JOB_ROUNDS];

static void recover(struct job *job, const struct sweep *sweep, sill_status status)
{
    sweep_expect_failure(sweep, status);
    fault_lift();
    restore(job->store, SILL_CHECKPOINT_CURRENT);
}

static void open_job(struct job *job, const struct sweep *sweep)
{
    const struct job_kind *kind = sweep->argument;
    const sill_status status = kind->open(job, kind);
    if (status != SILL_OK) {
        job_close(job);
        recover(job, sweep, status);
        OK(kind->open(job, kind));
    }
}

static void run_round(struct job *job, const struct sweep *sweep, int64_t round)
{
    const struct job_kind *kind = sweep->argument;
    job->digest = 0;
    const sill_status status = kind->run_round(job, kind, round);
    if (status != SILL_OK) {
        recover(job, sweep, status);
        job->digest = 0;
        OK(kind->run_round(job, kind, round));
    }
    if (expected[round] == 0 && fault_calls_hit() == 0) {
        expected[round] = job->digest;
    }
    REQUIRE(job->digest == expected[round], "round %" PRId64 " gave other output", round);
}

static void run_job(const struct sweep *sweep, const char *directory)
{
    sill_pool *pool = open_pool(0, SILL_POOL_NO_WORKERS);
    struct job job = {.store = open_store(pool, directory, 0)};
    open_job(&job, sweep);
    for (int64_t round = 0; round < JOB_ROUNDS; round++) {
        checkpoint(job.store, round);
        if (round == JOB_ROUNDS - 1) { /* So that the last round starts from the disk. */
            job_close(&job);
            restore(job.store, round);
            open_job(&job, sweep);
        }
        run_round(&job, sweep, round);
    }
    REQUIRE(expected[JOB_ROUNDS - 1] != 0, "the job has no output");
    job_close(&job);
    sill_store_close(job.store);
    sill_pool_close(pool);
}

START_TEST(a_restore_hides_a_failed_call)
{
    const struct job_kind *kind = &kinds[_i / 3];
    memset(expected, 0, sizeof expected);
    sweep_run(&(struct sweep){.name = kind->name,
                              .trouble = _i % 3 == 2 ? READ_ERROR : NO_MEMORY,
                              .for_good = _i % 3 == 1,
                              .workload = run_job,
                              .argument = kind});
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("faults under operators");
    tcase_add_loop_test(test_case(suite, "sweeps"), a_restore_hides_a_failed_call, 0,
                        3 * COUNT_OF(kinds));
    return suite;
}
