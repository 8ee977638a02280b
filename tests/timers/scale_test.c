/* More timers than fit in memory, and what they cost, counted in bytes and entries. */
#include "store/system.h"
#include "timers/host.h"

enum {
    TIMERS = TEST_SANITIZED ? 40000 : 100000,
    FIRED_BEFORE_CHECKPOINT = TIMERS / 10 * 3,
    BATCH = 1000,
    GROUPS = 8,
    DUE = 60,
};
#define BUDGET SILL_MEMORY_BYTES_MIN
#define ALLOWANCE (8 * MIB)

/* They are set in a scattered order, and their groups make them fire by rising number. */
static void set_all(struct host *host, int64_t time)
{
    struct number_key keys[BATCH];
    static sill_timer_op ops[BATCH];
    for (uint64_t first = 0; first < TIMERS; first += BATCH) {
        for (uint64_t i = 0; i < BATCH; i++) {
            const uint64_t number = (first + i) * 7919 % TIMERS;
            ops[i].timer = (sill_timer){.key = number_key(&keys[i], number),
                                        .end = DUE,
                                        .time = time,
                                        .group = (uint32_t)(number * GROUPS / TIMERS)};
        }
        OK(sill_timers_apply(host->timers, ops, BATCH, &test_error));
    }
}

static void expect_fired(struct host *host, uint64_t first, uint64_t end)
{
    for (uint64_t number = first; number < end;) {
        REQUIRE(host_fire(host, SILL_CLOCK_EVENT, DUE, BATCH) == BATCH, "a page is short");
        for (size_t i = 0; i < BATCH; i++, number++) {
            REQUIRE(number_of_key(host->page.timers[i].key) == number,
                    "timer %" PRIu64 " did not fire in its turn", number);
        }
    }
}

static void expect_within_budget(struct host *host, uint64_t anonymous_bytes_before)
{
    ck_assert_uint_le(pool_stats(host->pool).memory_bytes_peak, BUDGET + ALLOWANCE);
    ck_assert(TEST_SANITIZED || anonymous_bytes() <= anonymous_bytes_before + BUDGET + ALLOWANCE);
}

static void fire_a_part_of_the_storm(void *argument)
{
    struct host *host = argument;
    const uint64_t before = anonymous_bytes();
    host_start(host);
    set_all(host, DUE);
    expect_fired(host, 0, FIRED_BEFORE_CHECKPOINT);
    checkpoint(host->store, 1);
    expect_fired(host, FIRED_BEFORE_CHECKPOINT, TIMERS / 2);
    expect_within_budget(host, before);
}

START_TEST(a_storm_goes_on_from_its_checkpoint_after_a_kill)
{
    struct host host = {
        .memory_bytes = BUDGET, .group_count = GROUPS, .directory = test_directory()};
    await_death(start_doomed_process(fire_a_part_of_the_storm, &host));

    const uint64_t before = anonymous_bytes();
    host_start(&host);
    expect_fired(&host, FIRED_BEFORE_CHECKPOINT, TIMERS);
    ck_assert_uint_eq(host_fire(&host, SILL_CLOCK_EVENT, DUE, 0), 0);
    expect_within_budget(&host, before);
    /* Pages must not keep stepping over the timers that earlier ones removed. */
    ck_assert_uint_le(store_stats(host.store).dead_entries_skipped, 3 * TIMERS);

    OK(sill_store_settle(host.store, &test_error));
    checkpoint_and_commit(host.store, 2);
    ck_assert_uint_eq(host_entries(&host), 0);
    ck_assert_uint_le(directory_bytes(host.directory), 256 * KIB);
    host_stop(&host);
}
END_TEST

START_TEST(setting_timers_to_what_they_are_writes_nothing)
{
    struct host host = {.memory_bytes = BUDGET, .group_count = GROUPS};
    host_start(&host);
    set_all(&host, DUE);
    checkpoint(host.store, 1);
    const uint64_t spills = store_stats(host.store).spills;
    set_all(&host, DUE);
    checkpoint(host.store, 2);
    ck_assert_uint_eq(store_stats(host.store).spills, spills);
    host_stop(&host);
}
END_TEST

START_TEST(timers_that_move_leave_nothing_behind)
{
    struct host host = {.memory_bytes = BUDGET, .group_count = GROUPS};
    host_start(&host);
    set_all(&host, DUE - 1);
    set_all(&host, DUE);
    ck_assert_uint_eq(host_fire(&host, SILL_CLOCK_EVENT, DUE - 1, 0), 0);
    ck_assert_uint_eq(host_entries(&host), 2 * TIMERS);
    expect_fired(&host, 0, BATCH);
    host_stop(&host);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("timers");
    TCase *tests = test_case(suite, "scale");
    tcase_add_test(tests, a_storm_goes_on_from_its_checkpoint_after_a_kill);
    tcase_add_test(tests, setting_timers_to_what_they_are_writes_nothing);
    tcase_add_test(tests, timers_that_move_leave_nothing_behind);
    return suite;
}
