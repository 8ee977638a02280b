/* Random steps on a store and on a plain model of it, which must never differ.
 *
 * A round's seed is its number plus 1, and decides everything, the pool's options too.
 *
 *     SILL_SEED=7     replays one round; without a worker it is exact
 *     SILL_ROUNDS=50  runs 50 times as many
 *     SILL_TRACE=1    prints each step before it runs */
#include "store/model/steps.h"

enum {
    STEPS = 1500,
    FIRST_LOADS = 10
};

#define STEP(function, weight)      \
    {                               \
#function, function, weight \
    }

static const struct step {
    const char *name;
    void (*run)(struct world *world);
    uint64_t weight;
} steps[] = {
    STEP(step_single_op, 200),    STEP(step_batch, 250),
    STEP(step_failing_batch, 10), STEP(step_pile_on_one_entry, 15),
    STEP(step_load, 15),          STEP(step_delete_range, 15),
    STEP(step_purge, 15),         STEP(step_hint_time, 10),
    STEP(step_set_metadata, 5),   STEP(step_drop, 4),
    STEP(step_spill, 20),         STEP(step_settle, 10),
    STEP(step_read, 150),         STEP(step_resume_scan, 120),
    STEP(step_read_raw, 8),       STEP(step_read_everything, 5),
    STEP(step_toggle_view, 12),   STEP(step_read_view, 50),
    STEP(step_begin, 25),         STEP(step_finish, 25),
    STEP(step_cancel, 6),         STEP(step_commit, 8),
    STEP(step_restore, 5),        STEP(step_reopen, 3),
    STEP(step_inspect, 3),        STEP(step_streak, 60),
};

static const sill_pool_options pools[] = {
    {.memory_bytes = 1 * MIB, .flags = SILL_POOL_NO_WORKERS},
    {.memory_bytes = 1 * MIB},
    {.memory_bytes = 256 * MIB, .flags = SILL_POOL_NO_WORKERS},
    {.memory_bytes = 256 * MIB},
    {.memory_bytes = 3 * MIB,
     .flags = SILL_POOL_NO_WORKERS,
     .mapped_bytes_max = 1,
     .open_files_max = 4},
    {.memory_bytes = 2 * MIB, .workers = 3, .mapped_bytes_max = 1 * MIB, .open_files_max = 8},
};

/* Each round leaves some steps out. Where all occur, each keeps undoing what another builds up:
 * memory never fills between forced spills, nor does a table grow old between drops. */
static uint64_t choose_weights(struct generator *generator, uint64_t weights[COUNT_OF(steps)])
{
    uint64_t total = 0;
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        weights[i] = steps[i].weight < 100 && one_in(generator, 5) ? 0 : steps[i].weight;
        total += weights[i];
    }
    return total;
}

static const struct step *choose_step(const uint64_t weights[COUNT_OF(steps)], uint64_t roll)
{
    size_t index = 0;
    while (index + 1 < COUNT_OF(steps) && roll >= weights[index]) {
        roll -= weights[index++];
    }
    return &steps[index];
}

/* Makes sure that the small budgets are tested for what they are meant for. */
static void outgrow_smallest_budget(struct world *world, uint64_t memory_bytes)
{
    for (size_t i = 0; i < FIRST_LOADS; i++) {
        world->chosen = i % 4;
        step_load(world);
    }
    step_settle(world);
    const uint64_t spills = store_stats(world->fixture.store).spills;
    REQUIRE(memory_bytes > 1 * MIB || spills > 0, "2.5 MiB of values fit in 1 MiB");
    REQUIRE(memory_bytes < 256 * MIB || spills == 0, "2.5 MiB of values spilled from 256 MiB");
}

START_TEST(store_matches_model)
{
    const uint64_t seed = test_seed(_i);
    sill_pool_options options = pools[(seed - 1) % COUNT_OF(pools)];
    options.struct_size = sizeof options;
    test_context("SILL_SEED=%" PRIu64 ", the first load", seed);
    sill_pool *pool = NULL;
    OK(sill_pool_open(&options, &pool, &test_error));
    struct world world;
    world_open(&world, seed, pool);
    outgrow_smallest_budget(&world, options.memory_bytes);

    uint64_t weights[COUNT_OF(steps)];
    const uint64_t total_weight = choose_weights(&world.generator, weights);
    for (int i = 0; i < STEPS; i++) {
        const struct step *step =
            choose_step(weights, random_below(&world.generator, total_weight));
        if (one_in(&world.generator, 4)) {
            world.chosen = random_below(&world.generator, TABLES);
        }
        world_ensure_table(&world);
        const sill_table_options *table = &chosen_reference(&world)->options;
        test_context("SILL_SEED=%" PRIu64 ", step %d, %s on \"%s\" (span %" PRId64 ", flags %u)",
                     seed, i, step->name, table_names[world.chosen], table->bucket_span,
                     table->flags);
        step->run(&world);
    }

    test_context("SILL_SEED=%" PRIu64 ", the last comparison", seed);
    step_read_everything(&world);
    step_reopen(&world);
    world_close(&world);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("store model");
    const int rounds = test_rounds((int)COUNT_OF(pools) * (TEST_SANITIZED ? 1 : 3));
    tcase_add_loop_test(test_case(suite, "model"), store_matches_model, 0, rounds);
    return suite;
}
