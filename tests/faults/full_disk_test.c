/* The disk fills up, at each block in turn. The store must say so and lose nothing, and a host must
 * be able to get out again without help: to open, restore, purge and commit, and then go on. */
#include <errno.h>

#include "faults/host.h"
#include "faults/libc/quota.h"

enum {
    ROUNDS_MAX = KEPT_MAX - 3,
    FREE_BLOCKS_MAX = 32 /* Enough for a small checkpoint and a part of a large one. */
};

static struct host *host_with_checkpoints(const char *root, uint32_t pool_flags)
{
    struct host *host = host_new(root, pool_flags, 1);
    host_run(host, STEPS(step_open, step_write_large, step_checkpoint, step_delete_range,
                         step_write, step_checkpoint));
    return host;
}

static void expect_full(const struct host *host, sill_status status)
{
    EXPECT(SILL_FULL, status);
    REQUIRE(test_error.system_errno == ENOSPC, "errno is %d", test_error.system_errno);
    expect_message(host->directory.text);
    expect_message(strerror(ENOSPC));
}

static void work_until_full(struct host *host)
{
    sill_status status = SILL_OK;
    for (int round = 0; round < ROUNDS_MAX && status == SILL_OK; round++) {
        status = round % 2 == 0 ? step_write(host) : step_write_large(host);
        status = status == SILL_OK ? step_checkpoint(host) : status;
    }
    expect_full(host, status);
}

/* Before each, another program takes whatever is free. */
static void run_on_full_disk(struct host *host, const step *steps)
{
    for (; *steps != NULL; steps++) {
        quota_leave(host->directory.text, 0);
        OK((*steps)(host));
    }
}

START_TEST(a_full_disk_is_named_and_loses_nothing)
{
    const char *root = test_directory();
    for (uint64_t blocks = 0; blocks < FREE_BLOCKS_MAX; blocks += TEST_SANITIZED ? 5 : 3) {
        test_context("%" PRIu64 " blocks are free", blocks);
        struct host *host = host_with_checkpoints(root, pool_flags_of_round(_i));
        quota_leave(host->directory.text, blocks);
        work_until_full(host);
        REQUIRE(!host_is_refused_writes(host), "a full disk has stopped the store");
        run_on_full_disk(host, STEPS(step_read, step_inspect, step_restore_oldest, step_read,
                                     step_open, step_read, step_purge, step_commit));
        quota_lift();
        host_run(host, STEPS(step_write, step_checkpoint, step_open, step_inspect));
        host_free(host);
        empty_directory(root);
    }
}
END_TEST

START_TEST(writes_past_the_budget_fail_and_then_go_on)
{
    struct host *host = host_with_checkpoints(test_directory(), pool_flags_of_round(_i));
    quota_leave(host->directory.text, 0);
    sill_status status = SILL_OK;
    for (int round = 0; round < 10 && status == SILL_OK; round++) {
        status = step_write_large(host);
    }
    expect_full(host, status);
    ck_assert_uint_le(pool_stats(host->pool).memory_bytes, 2 * SILL_MEMORY_BYTES_MIN);
    OK(step_read(host));
    quota_lift();
    host_run(host, STEPS(step_write_large, step_checkpoint, step_open, step_read));
    host_free(host);
}
END_TEST

/* From here on there is no worker, whose merges could take the space that was freed. */
START_TEST(a_commit_frees_space)
{
    struct host *host = host_with_checkpoints(test_directory(), SILL_POOL_NO_WORKERS);
    for (int i = 0; i < 2 * TABLES; i++) {
        OK(step_drop_table(host));
    }
    host_run(host, STEPS(step_settle, step_checkpoint, step_write));
    quota_leave(host->directory.text, 0);
    expect_full(host, step_checkpoint(host));
    run_on_full_disk(host, STEPS(step_open, step_commit));
    host_run(host, STEPS(step_write, step_checkpoint, step_commit, step_open, step_inspect));
    quota_lift();
    host_free(host);
}
END_TEST

START_TEST(a_checkpoint_that_lets_go_of_files_still_fits)
{
    struct host *host = host_with_checkpoints(test_directory(), SILL_POOL_NO_WORKERS);
    host_run(host, STEPS(step_commit, step_open));
    for (int i = 0; i < 2 * TABLES; i++) {
        OK(step_drop_table(host));
    }
    run_on_full_disk(host, STEPS(step_checkpoint, step_commit));
    host_run(host, STEPS(step_write, step_checkpoint, step_commit, step_open, step_inspect));
    quota_lift();
    host_free(host);
}
END_TEST

/* That is the space of spills that no checkpoint has named. */
START_TEST(a_purge_or_a_restore_frees_space)
{
    struct host *host = host_with_checkpoints(test_directory(), SILL_POOL_NO_WORKERS);
    host_run(host, STEPS(step_write_large, step_spill, step_write));
    quota_leave(host->directory.text, 0);
    expect_full(host, step_checkpoint(host));
    if (_i == 0) {
        host_run(host, STEPS(step_purge, step_purge, step_purge, step_purge));
    } else {
        host_run(host, STEPS(step_restore_current, step_write));
    }
    host_run(host, STEPS(step_checkpoint, step_commit, step_open, step_inspect));
    quota_lift();
    host_free(host);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("a full disk");
    TCase *tests = test_case(suite, "quota");
    tcase_add_loop_test(tests, a_full_disk_is_named_and_loses_nothing, 0, 2);
    tcase_add_loop_test(tests, writes_past_the_budget_fail_and_then_go_on, 0, 2);
    tcase_add_test(tests, a_commit_frees_space);
    tcase_add_test(tests, a_checkpoint_that_lets_go_of_files_still_fits);
    tcase_add_loop_test(tests, a_purge_or_a_restore_frees_space, 0, 2);
    return suite;
}
