/* The faults of store_test.c on thousands of keys, for the code that a few never reach: tables that
 * grow and compact, runs of many blocks, reading ahead, and the rewriting of files. Every stage can
 * be repeated after a failure without a restore, and must then leave the same entries. */
#include "faults/model.h"

enum {
    KEY_COUNT = 6000,
    BATCH_SIZE = 200,
    BUCKETS = 4,
    KEPT_STRIDE = 5,
};

struct bulk {
    sill_store *store;
    sill_table *table;
    struct scratch scratch;
    /* What a scan must give. */
    uint64_t version;
    uint64_t first_key;
    uint64_t stride;
};

static sill_bytes value_of(uint64_t key, uint64_t version)
{
    return test_noise(key + version * KEY_COUNT, 100 + 20 * version);
}

/* Puts or deletes the keys from `first` that are no multiple of `spared`. */
static sill_status change(struct bulk *bulk, uint16_t kind, uint64_t first, uint64_t spared)
{
    struct number_key keys[BATCH_SIZE];
    sill_op ops[BATCH_SIZE];
    for (uint64_t key = first; key < KEY_COUNT;) {
        size_t count = 0;
        for (; count < BATCH_SIZE && key < KEY_COUNT; key++) {
            if (spared == 0 || key % spared != 0) {
                const sill_address address = {.key = number_key(&keys[count], key),
                                              .time = (int64_t)(key * BUCKETS / KEY_COUNT)};
                ops[count++] = (sill_op){address, value_of(key, bulk->version), .kind = kind};
            }
        }
        ATTEMPT(sill_table_apply(bulk->table, ops, count, NULL, &test_error));
    }
    return SILL_OK;
}

static sill_status scan_all(struct bulk *bulk, uint32_t flags)
{
    const sill_scan scan = {sizeof scan, flags, .range = SILL_RANGE_ALL};
    const uint64_t count = (KEY_COUNT - bulk->first_key) / bulk->stride;
    struct scratch *scratch = &bulk->scratch;
    scratch->bookmark.size = 0;
    uint64_t seen = 0;
    do {
        ATTEMPT(
            sill_table_scan(bulk->table, &scan, &scratch->bookmark, &scratch->page, &test_error));
        for (size_t i = 0; i < scratch->page.count; i++, seen++) {
            const sill_row *row = &scratch->page.rows[i];
            const uint64_t index = (flags & SILL_SCAN_BACKWARD) != 0 ? count - 1 - seen : seen;
            const uint64_t key = bulk->first_key + index * bulk->stride;
            REQUIRE(number_of_key(row->address.key) == key &&
                        bytes_equal(row->value, value_of(key, bulk->version)),
                    "row %" PRIu64 " is wrong", seen);
        }
    } while (scratch->page.more);
    REQUIRE(seen == count, "a scan gave %" PRIu64 " of %" PRIu64 " rows", seen, count);
    return SILL_OK;
}

static sill_status fill(struct bulk *bulk)
{
    for (bulk->version = 0;; bulk->version++) {
        PASS_ON(change(bulk, SILL_OP_PUT, 0, 0));
        if (bulk->version == 2) {
            return scan_all(bulk, 0);
        }
    }
}

static sill_status spill_and_scan(struct bulk *bulk)
{
    ATTEMPT(sill_store_spill(bulk->store, &test_error));
    PASS_ON(scan_all(bulk, SILL_SCAN_ACROSS_BUCKETS));
    return scan_all(bulk, SILL_SCAN_BACKWARD);
}

static sill_status purge_most(struct bulk *bulk)
{
    bulk->first_key = KEY_COUNT - KEY_COUNT / BUCKETS;
    ATTEMPT(sill_table_purge(bulk->table, BUCKETS - 1, &test_error));
    return EXPOSED(sill_store_settle(bulk->store, &test_error));
}

static sill_status delete_most(struct bulk *bulk)
{
    bulk->stride = KEPT_STRIDE;
    PASS_ON(change(bulk, SILL_OP_DELETE, bulk->first_key, KEPT_STRIDE));
    PASS_ON(scan_all(bulk, 0));
    return EXPOSED(sill_store_settle(bulk->store, &test_error));
}

static void run_stages(const struct sweep *sweep, const char *directory)
{
    static sill_status (*const stages[])(struct bulk *) = {fill, spill_and_scan, purge_most,
                                                           delete_most};
    sill_pool *pool =
        open_pool(*(const uint64_t *)sweep->argument, sweep->has_worker ? 0 : SILL_POOL_NO_WORKERS);
    struct bulk bulk = {.store = open_store(pool, directory, 0), .stride = 1};
    bulk.table = open_table(bulk.store, "bulk", SILL_RULE_REPLACE, 1, 0);
    for (size_t i = 0; i < COUNT_OF(stages); i++) {
        const sill_status status = stages[i](&bulk);
        if (status != SILL_OK) {
            sweep_expect_failure(sweep, status);
            fault_lift();
            OK(stages[i](&bulk));
        }
    }
    fault_lift();
    checkpoint(bulk.store, 1);
    restore(bulk.store, 1);
    OK(scan_all(&bulk, 0));
    scratch_free(&bulk.scratch);
    sill_store_close(bulk.store);
    sill_pool_close(pool);
}

START_TEST(a_failed_stage_can_be_repeated)
{
    const bool is_tight = _i / 4 == 1;
    const uint64_t memory_bytes = is_tight ? MIB : 64 * MIB;
    sweep_run(&(struct sweep){.name = is_tight ? "bulk in 1 MiB" : "bulk",
                              .trouble = _i % 2 == 0 ? NO_MEMORY : IO_ERROR,
                              .for_good = is_tight,
                              .has_worker = _i / 2 % 2 == 1,
                              .is_slow = true,
                              .workload = run_stages,
                              .argument = &memory_bytes});
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("faults in bulk");
    tcase_add_loop_test(test_case(suite, "ample budget"), a_failed_stage_can_be_repeated, 0, 4);
    tcase_add_loop_test(test_case(suite, "tight budget"), a_failed_stage_can_be_repeated, 4, 8);
    return suite;
}
