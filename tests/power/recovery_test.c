/* Every workload survives every crash. SILL_SEED leaves nothing out, so it repeats any failure.
 *
 * With SILL_IMAGES=N it is a soak instead. That takes the workloads through one seed after another,
 * from SILL_SEED or 1, until N distinct images have passed, and prints how many did. */
#include "power/workloads.h"

enum {
    RUN_COST = 300 /* In images, so that a tiny workload is not run without end. */
};

static const struct workload *const workloads[] = {
    &random_steps,
    &random_steps_with_worker,
    &random_steps_with_faults,
    &abandoned_future,
    &finishes_out_of_order,
    &merges_and_purges,
    &checkpoints_with_failed_syncs,
    &full_disk,
    &exports,
    &exports_with_faults,
    &transfers_with_failed_syncs,
    &rescaling,
    &imports_with_faults,
    &loads,
    &command_run,
    &command_run_with_faults,
    &command_rewind,
    &command_dump,
};

START_TEST(nothing_acknowledged_is_lost)
{
    struct simulation simulation = {0};
    if (getenv("SILL_SEED") == NULL) {
        simulation.crashes_skipped = TEST_SANITIZED ? 1 : 0;
        simulation.resumptions_skipped = 5;
    }
    const size_t index = (size_t)_i % LENGTH_OF(workloads);
    const uint64_t seed = test_seed(_i / (int)LENGTH_OF(workloads));
    REQUIRE(simulate(&simulation, workloads[index], seed), "%s", simulation.failure);
    ck_assert_uint_gt(simulation.images.count, 0);
    simulation_free(&simulation);
}
END_TEST

/* The workload that has had the smallest share goes next. */
START_TEST(soak)
{
    const char *wanted = getenv("SILL_IMAGES");
    ck_assert_ptr_nonnull(wanted);
    char *end = NULL;
    const size_t goal = strtoull(wanted, &end, 10);
    REQUIRE(goal > 0 && *end == '\0', "SILL_IMAGES must be a number above 0, not \"%s\"", wanted);
    struct simulation simulation = {0};
    size_t shares[LENGTH_OF(workloads)] = {0};
    uint64_t rounds[LENGTH_OF(workloads)] = {0};
    size_t runs = 0;
    for (; simulation.images.count < goal; runs++) {
        size_t next = 0;
        for (size_t i = 0; i < LENGTH_OF(workloads); i++) {
            next = shares[i] < shares[next] ? i : next;
        }
        const size_t before = simulation.images.count;
        REQUIRE(simulate(&simulation, workloads[next], test_seed(0) + rounds[next]++), "%s",
                simulation.failure);
        shares[next] += RUN_COST + simulation.images.count - before;
    }
    (void)printf("%zu distinct crash images passed, from %zu runs with %" PRIu64
                 " failed syncs: %" PRIu64 " of a second crash, %" PRIu64 " with torn sectors\n",
                 simulation.images.count, runs, simulation.failed_syncs, simulation.crashes_again,
                 simulation.torn);
    simulation_free(&simulation);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("power");
    if (getenv("SILL_IMAGES") != NULL) {
        TCase *soak_case = test_case(suite, "soak");
        tcase_set_timeout(soak_case, 0);
        tcase_add_test(soak_case, soak);
    } else {
        tcase_add_loop_test(test_case(suite, "workloads"), nothing_acknowledged_is_lost, 0,
                            test_rounds(1) * (int)LENGTH_OF(workloads));
    }
    return suite;
}
