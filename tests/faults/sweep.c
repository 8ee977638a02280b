#include "faults/sweep.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

static const struct trouble_kind {
    const char *name;
    unsigned calls;
    int system_errno;
    sill_status status;
} kinds[TROUBLES] = {
    [NO_MEMORY] = {"ENOMEM", CALL_MEMORY, ENOMEM, SILL_NO_MEMORY},
    [IO_ERROR] = {"EIO", CALL_ANY_FILE, EIO, SILL_IO},
    [READ_ERROR] = {"EIO on reading", CALL_READ, EIO, SILL_IO},
    [NO_SPACE] = {"ENOSPC", CALL_NAME | CALL_WRITE | CALL_SYNC, ENOSPC, SILL_FULL},
    [NO_DESCRIPTORS] = {"EMFILE", CALL_OPEN, EMFILE, SILL_IO},
    [INTERRUPTION] = {"EINTR", CALL_OPEN | CALL_READ | CALL_WRITE | CALL_SYNC, EINTR, SILL_IO},
    [SHORT_TRANSFER] = {"short", CALL_READ | CALL_WRITE, 0, SILL_IO},
    [FAILED_SYNC] = {"EIO on syncing", CALL_SYNC, EIO, SILL_IO},
};

enum {
    SAMPLE_PERCENT = TEST_SANITIZED ? 1 : 2,
    SLOW_SAMPLE_SIZE = TEST_SANITIZED ? 2 : 4
};

static int shelters;

void shelter_enter(void)
{
    shelters++;
}

void shelter_leave(void)
{
    shelters--;
}

void exposed_begin(void)
{
    test_error.status = SILL_OK;
    test_error.message[0] = 0;
    fault_expose(shelters == 0);
}

sill_status exposed_end(sill_status status, const char *call)
{
    fault_expose(false);
    REQUIRE(status >= 0 || (test_error.status == status && test_error.message[0] != 0),
            "%s gave %s without a message", call, sill_status_name(status));
    return status;
}

void sweep_expect_failure(const struct sweep *sweep, sill_status status)
{
    const struct trouble_kind *kind = &kinds[sweep->trouble];
    REQUIRE(fault_calls_hit() > 0, "a call failed before the fault: %s", test_error.message);
    if (sweep->trouble == SHORT_TRANSFER) {
        /* LMDB does not go on after one, and takes it for one of these. */
        EXPECT(status == SILL_FULL ? SILL_FULL : SILL_IO, status);
        expect_message("/");
        return;
    }
    EXPECT(kind->status, status);
    if (sweep->trouble == NO_MEMORY) {
        expect_message(strstr(test_error.message, "thread") != NULL ? "refused" : "memory");
        return;
    }
    REQUIRE(test_error.system_errno == kind->system_errno, "errno is %d after: %s",
            test_error.system_errno, test_error.message);
    expect_message(strerror(kind->system_errno));
    expect_message("/");
}

static int remove_below(const char *path, const struct stat *info, int kind, struct FTW *walk)
{
    (void)info;
    (void)kind;
    return walk->level > 0 ? remove(path) : 0;
}

void empty_directory(const char *directory)
{
    REQUIRE(nftw(directory, remove_below, 4, FTW_DEPTH | FTW_PHYS) == 0, "cannot empty %s",
            directory);
}

static void run_once(const struct sweep *sweep, const char *directory, uint64_t first)
{
    const struct trouble_kind *kind = &kinds[sweep->trouble];
    test_context("%s: %s %s, at call SILL_SEED=%" PRIu64, sweep->name, kind->name,
                 sweep->for_good ? "for good" : "once", first);
    /* A call that is interrupted every time could never end. */
    const uint64_t period = sweep->trouble == INTERRUPTION ? 2 : 1;
    fault_arm((struct fault){kind->calls, kind->system_errno, first, sweep->for_good ? period : 0});
    sweep->workload(sweep, directory);
    fault_lift();
    REQUIRE(!fault_sync_was_retried(), "the failed sync of %s was retried", fault_failed_sync());
    empty_directory(directory);
}

static void run_and_look_for_leaks(const struct sweep *sweep, const char *directory, uint64_t first)
{
    const size_t descriptors = count_open_files();
    const int64_t allocations = live_allocations();
    const int64_t pages = live_mapped_pages();
    run_once(sweep, directory, first);
    REQUIRE(live_allocations() == allocations, "%" PRId64 " allocations leaked",
            live_allocations() - allocations);
    REQUIRE(live_mapped_pages() == pages, "%" PRId64 " mapped pages leaked",
            live_mapped_pages() - pages);
    REQUIRE(count_open_files() == descriptors, "%zu descriptors are open, not %zu",
            count_open_files(), descriptors);
}

static uint64_t count_runs(const struct sweep *sweep, uint64_t calls)
{
    if (getenv("SILL_SEED") != NULL) {
        return 1;
    }
    /* Syncs are few, and each matters. */
    const int percent = test_rounds(SAMPLE_PERCENT) * (sweep->trouble == FAILED_SYNC ? 8 : 1);
    const uint64_t runs = sweep->is_slow ? (uint64_t)test_rounds(SLOW_SAMPLE_SIZE)
                                         : (calls * (uint64_t)percent + 99) / 100;
    return runs < calls ? runs : calls;
}

void sweep_run(const struct sweep *sweep)
{
    const char *directory = test_directory();
    /* This counts the calls, and lets the C library make what it keeps for good. */
    run_once(sweep, directory, UINT64_MAX);
    const uint64_t calls = fault_calls_counted();
    const uint64_t runs = count_runs(sweep, calls);
    uint64_t random = sweep->for_good;
    uint64_t runs_hit = 0;
    for (uint64_t run = 0; run < runs; run++) {
        const uint64_t before = calls * run / runs;
        const uint64_t share = calls * (run + 1) / runs - before;
        const uint64_t first = getenv("SILL_SEED") != NULL
                                   ? test_seed(0)
                                   : before + 1 + test_random_below(&random, share);
        run_and_look_for_leaks(sweep, directory, first);
        runs_hit += fault_calls_hit() > 0;
    }
    REQUIRE(calls > 0 && (runs_hit == runs || sweep->has_worker),
            "the fault hit %" PRIu64 " of %" PRIu64 " runs", runs_hit, runs);
    if (getenv("SILL_COUNTS") != NULL) {
        (void)fprintf(stderr, "%" PRIu64 " of %" PRIu64 " calls failed: %s, %s %s\n", runs_hit,
                      calls, sweep->name, kinds[sweep->trouble].name,
                      sweep->for_good ? "for good" : "once");
    }
}
