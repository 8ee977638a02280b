/* Stores are split and joined at random, between rounds of random writes and purges, and must
 * always hold what a plain array does. */
#include <stdio.h>
#include <stdlib.h>

#include "store/system.h"

enum {
    GROUPS = 12,
    KEYS = 40,
    TIMES = 6,
    TIME_STEP = 7,
    BUCKET_SPAN = 20,
    STORES_MAX = 4,
    LIST_SIZE_MAX = 64,
};

enum kind {
    VALUES,
    LISTS,
    TIMERS,
    KINDS
};

struct cell {
    size_t count;
    uint32_t items[LIST_SIZE_MAX];
};

struct shard {
    const char *directory;
    sill_groups groups;
    sill_store *store;
    sill_table *tables[KINDS];
};

struct world {
    uint64_t random;
    sill_pool *pool;
    int64_t checkpoint_id;
    size_t shard_count;
    struct shard shards[STORES_MAX];
    struct cell cells[KINDS][GROUPS][KEYS][TIMES];
    int64_t horizons[KINDS][GROUPS];
    uint32_t table_marks[GROUPS]; /* As metadata. */
    uint32_t checkpoint_marks[GROUPS];
};

static uint32_t below(struct world *world, uint64_t bound)
{
    return (uint32_t)test_random_below(&world->random, bound);
}

/* Some are long enough that a list spans blocks. */
static sill_bytes item_bytes(uint32_t item)
{
    return test_noise(item, item % 16 == 0 ? 9000 : item % 50);
}

static void open_shard(struct world *world, struct shard *shard)
{
    sill_store_options options = SILL_STORE_OPTIONS_INIT;
    options.group_count = GROUPS;
    options.groups = shard->groups;
    OK(sill_store_open(world->pool, shard->directory, &options, &shard->store, &test_error));
    sill_store *store = shard->store;
    shard->tables[VALUES] =
        open_table(store, "values", SILL_RULE_REPLACE, BUCKET_SPAN, SILL_TABLE_COUNTED);
    shard->tables[LISTS] = open_table(store, "lists", SILL_RULE_APPEND, 0, 0);
    shard->tables[TIMERS] =
        open_table(store, "timers", SILL_RULE_REPLACE, BUCKET_SPAN, SILL_TABLE_TIME_MAJOR);
}

static void write_one(struct world *world, const struct shard *shard)
{
    const enum kind kind = below(world, KINDS);
    const uint32_t group =
        shard->groups.first + below(world, shard->groups.end - shard->groups.first);
    const uint32_t key = below(world, kind == LISTS ? 3 : KEYS);
    const uint32_t step = below(world, TIMES);
    struct cell *cell = &world->cells[kind][group][key][step];
    struct number_key bytes;
    const sill_address address = {
        .key = number_key(&bytes, key), .time = (int64_t)step * TIME_STEP, .group = group};
    const sill_status expected =
        address.time < world->horizons[kind][group] ? SILL_EXPIRED : SILL_OK;
    const uint32_t item = below(world, UINT32_MAX);
    if (below(world, 8) == 0 || cell->count == LIST_SIZE_MAX) {
        EXPECT(expected, sill_table_delete(shard->tables[kind], &address, &test_error));
        cell->count = 0;
        return;
    }
    EXPECT(expected, (kind == LISTS ? sill_table_append : sill_table_put)(
                         shard->tables[kind], &address, item_bytes(item), &test_error));
    cell->count = kind == LISTS ? cell->count : 0;
    cell->items[cell->count++] = item;
}

static void purge_a_little(struct world *world, const struct shard *shard)
{
    const enum kind kind = below(world, KINDS);
    const int64_t horizon = below(world, (uint64_t)(TIMES - 2) * TIME_STEP);
    OK(sill_table_purge(shard->tables[kind], horizon, &test_error));
    for (uint32_t group = shard->groups.first; group < shard->groups.end; group++) {
        int64_t *own = &world->horizons[kind][group];
        *own = horizon > *own ? horizon : *own;
    }
}

static void set_marks(uint32_t *marks, sill_groups groups, uint32_t mark)
{
    for (uint32_t group = groups.first; group < groups.end; group++) {
        marks[group] = mark;
    }
}

static void work(struct world *world, const struct shard *shard)
{
    for (uint32_t left = below(world, 1500); left > 0; left--) {
        write_one(world, shard);
        if (below(world, 300) == 0) {
            OK(sill_store_spill(shard->store, &test_error));
        }
        if (below(world, 1500) == 0) {
            purge_a_little(world, shard);
        }
    }
    const uint32_t mark = below(world, UINT32_MAX);
    const sill_bytes metadata = {&mark, sizeof mark};
    if (world->checkpoint_id == 1 || below(world, 3) == 0) {
        OK(sill_table_set_metadata(shard->tables[VALUES], metadata, &test_error));
        set_marks(world->table_marks, shard->groups, mark);
    }
    OK(sill_store_checkpoint(shard->store, world->checkpoint_id, metadata, &test_error));
    set_marks(world->checkpoint_marks, shard->groups, mark);
}

static const struct cell *live_cell(const struct world *world, enum kind kind, uint32_t group,
                                    uint64_t key, int64_t time)
{
    const struct cell *cell = &world->cells[kind][group][key][time / TIME_STEP];
    return cell->count > 0 && time >= world->horizons[kind][group] ? cell : NULL;
}

static void check_row(const struct world *world, enum kind kind, const struct shard *shard,
                      const sill_row *row)
{
    const sill_address *at = &row->address;
    REQUIRE(at->group >= shard->groups.first && at->group < shard->groups.end, "a foreign group");
    const struct cell *cell = live_cell(world, kind, at->group, number_of_key(at->key), at->time);
    REQUIRE(cell != NULL && row->item < cell->count &&
                bytes_equal(row->value, item_bytes(cell->items[row->item])),
            "a wrong row in table %d, group %u", kind, at->group);
}

/* Returns the number of rows. */
static uint64_t check_scan(struct world *world, enum kind kind, const struct shard *shard,
                           uint32_t flags)
{
    sill_scan scan = SILL_SCAN_INIT;
    scan.flags = flags;
    scan.rows_max = 1 + below(world, 200);
    sill_buffer bookmark = {0};
    sill_page page = {0};
    uint64_t rows = 0;
    do {
        OK(sill_table_scan(shard->tables[kind], &scan, &bookmark, &page, &test_error));
        for (size_t i = 0; i < page.count; i++) {
            check_row(world, kind, shard, &page.rows[i]);
        }
        rows += page.count;
    } while (page.more);
    sill_page_free(&page);
    sill_buffer_free(&bookmark);
    return rows;
}

/* Reads each entry by itself, and returns the number of rows that a scan should give. */
static uint64_t check_points(const struct world *world, enum kind kind, const struct shard *shard)
{
    uint64_t rows = 0;
    sill_buffer value = {0};
    for (uint32_t i = shard->groups.first * KEYS * TIMES; i < shard->groups.end * KEYS * TIMES;
         i++) {
        struct number_key key;
        const sill_address at = {.key = number_key(&key, i / TIMES % KEYS),
                                 .time = (int64_t)(i % TIMES) * TIME_STEP,
                                 .group = i / TIMES / KEYS};
        const struct cell *cell = live_cell(world, kind, at.group, i / TIMES % KEYS, at.time);
        uint64_t size = cell != NULL;
        if (kind == LISTS) {
            size = count_items(shard->tables[kind], &at);
        } else {
            EXPECT(cell != NULL ? SILL_OK : SILL_NOT_FOUND,
                   sill_table_get(shard->tables[kind], &at, &value, &test_error));
            REQUIRE(cell == NULL || bytes_equal(bytes_of(value), item_bytes(cell->items[0])),
                    "a wrong value");
        }
        REQUIRE(size == (cell != NULL ? cell->count : 0), "a list has the wrong size");
        rows += size;
    }
    sill_buffer_free(&value);
    return rows;
}

static void check_shares(const struct world *world, const struct shard *shard, bool of_table)
{
    const uint32_t *marks = of_table ? world->table_marks : world->checkpoint_marks;
    sill_share share = SILL_SHARE_INIT;
    sill_buffer metadata = {0};
    uint32_t group = shard->groups.first;
    for (size_t i = 0;
         (of_table ? sill_table_share_at(shard->tables[VALUES], i, &share, &metadata, &test_error)
                   : sill_store_checkpoint_share_at(shard->store, world->checkpoint_id, 0, i,
                                                    &share, &metadata, &test_error)) == SILL_OK;
         i++) {
        REQUIRE(share.groups.first == group, "shares leave a gap");
        for (; group < share.groups.end; group++) {
            REQUIRE(bytes_equal(bytes_of(metadata), (sill_bytes){&marks[group], sizeof *marks}),
                    "group %u has another's metadata", group);
            REQUIRE(!of_table || share.horizon == world->horizons[VALUES][group],
                    "a wrong horizon");
        }
    }
    REQUIRE(group == shard->groups.end, "shares end early");
    sill_buffer_free(&metadata);
}

static void check_shard(struct world *world, const struct shard *shard)
{
    uint64_t rows[KINDS];
    for (enum kind kind = 0; kind < KINDS; kind++) {
        rows[kind] = check_points(world, kind, shard);
        ck_assert_uint_eq(check_scan(world, kind, shard, 0), rows[kind]);
        ck_assert_uint_eq(
            check_scan(world, kind, shard, SILL_SCAN_BACKWARD | SILL_SCAN_ACROSS_BUCKETS),
            rows[kind]);
    }
    if (below(world, 2) == 0) { /* Else the count stays unknown for the next rescale. */
        uint64_t count = 0;
        OK(sill_table_count(shard->tables[VALUES], &count, &test_error));
        ck_assert_uint_eq(count, rows[VALUES]);
    }
    sill_page page = {0};
    OK(sill_table_earliest(shard->tables[TIMERS], SILL_GROUPS_ALL, INT64_MAX, UINT32_MAX, &page,
                           &test_error));
    ck_assert_uint_eq(page.count, rows[TIMERS]);
    sill_page_free(&page);
    check_shares(world, shard, true);
    check_shares(world, shard, false);
}

static void cut_groups(struct world *world, struct shard *shards, size_t count)
{
    uint32_t first = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t left = (uint32_t)(count - i - 1);
        const uint32_t end = left == 0 ? GROUPS : first + 1 + below(world, GROUPS - first - left);
        shards[i] = (struct shard){.directory = test_directory(), .groups = {first, end}};
        first = end;
    }
}

static void rescale_world(struct world *world)
{
    sill_source sources[STORES_MAX];
    for (size_t i = 0; i < world->shard_count; i++) {
        sources[i] = (sill_source)SILL_SOURCE_INIT;
        sources[i].directory = world->shards[world->shard_count - 1 - i].directory;
    }
    struct shard shards[STORES_MAX] = {0};
    const size_t count = 1 + below(world, STORES_MAX);
    cut_groups(world, shards, count);
    for (size_t i = 0; i < count; i++) {
        sill_import_options options = SILL_IMPORT_OPTIONS_INIT;
        options.groups = shards[i].groups;
        options.flags = below(world, 4) == 0 ? SILL_IMPORT_COPY : 0;
        OK(sill_import(world->pool, shards[i].directory, sources, world->shard_count, &options,
                       NULL, &test_error));
        open_shard(world, &shards[i]);
    }
    for (size_t i = 0; i < world->shard_count; i++) {
        sill_store_close(world->shards[i].store);
    }
    memcpy(world->shards, shards, sizeof shards);
    world->shard_count = count;
}

START_TEST(any_chain_of_rescales_keeps_every_entry_once)
{
    struct world *world = calloc(1, sizeof *world);
    world->random = test_seed(_i);
    world->pool = open_pool(_i % 4 < 2 ? MIB : 64 * MIB, pool_flags_of_round(_i));
    for (size_t i = 0; i < (size_t)KINDS * GROUPS; i++) {
        world->horizons[i / GROUPS][i % GROUPS] = INT64_MIN;
    }
    world->shard_count = 2;
    cut_groups(world, world->shards, world->shard_count);
    open_shard(world, &world->shards[0]);
    open_shard(world, &world->shards[1]);
    for (int step = 0; step < 6; step++) {
        test_context("SILL_SEED=%" PRIu64 ", step %d", test_seed(_i), step);
        const bool works = step == 0 || below(world, 3) > 0;
        world->checkpoint_id += works;
        for (size_t i = 0; i < world->shard_count && works; i++) {
            work(world, &world->shards[i]);
            OK(sill_store_commit(world->shards[i].store, world->checkpoint_id, &test_error));
            check_shard(world, &world->shards[i]);
        }
        rescale_world(world);
        for (size_t i = 0; i < world->shard_count; i++) {
            check_shard(world, &world->shards[i]);
        }
    }
    for (size_t i = 0; i < world->shard_count; i++) {
        sill_store_close(world->shards[i].store);
    }
    sill_pool_close(world->pool);
    free(world);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("rescale");
    tcase_add_loop_test(test_case(suite, "model"), any_chain_of_rescales_keeps_every_entry_once, 0,
                        test_rounds(TEST_SANITIZED ? 4 : 12));
    return suite;
}
