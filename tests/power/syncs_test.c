/* The simulator can fail: take away any one kind of sync, and it finds an image that does not
 * recover. With CK_VERBOSITY set, it says which. */
#include "power/syncs.h"

enum {
    SEEDS_MAX = 30
};

START_TEST(a_missing_sync_is_noticed)
{
    const struct sync *sync = &all_syncs[_i];
    struct simulation simulation = {.removed_sync = sync->kind,
                                    .never_resumes = !sync->takes_two_crashes};
    for (int round = 0; simulate(&simulation, sync->witness, (uint64_t)round + 1); round++) {
        REQUIRE(round < SEEDS_MAX, "%zu images pass without the sync \"%s\"",
                simulation.images.count, sync->kind);
    }
    if (getenv("CK_VERBOSITY") != NULL) {
        (void)printf("without \"%s\", image %zu fails: %s\n", sync->kind, simulation.images.count,
                     simulation.failure);
    }
    simulation_free(&simulation);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("power_syncs");
    TCase *removals = test_case(suite, "removals");
    for (int i = 0; i < (int)all_syncs_count; i++) {
        if (all_syncs[i].witness != NULL) {
            tcase_add_loop_test(removals, a_missing_sync_is_noticed, i, i + 1);
        }
    }
    return suite;
}
