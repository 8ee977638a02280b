/* Several threads read views, each against a model of its moment, while the one writer goes on to
 * spill, merge, checkpoint, commit and purge. The readers share each view and its table handles. */
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "store/combiners.h"
#include "store/fixture.h"

enum {
    READERS = 3,
    MOMENTS = TEST_SANITIZED ? 4 : 8,
    KEYS = 48,
    LIVE_TIMES = 6,
    ITEMS_MAX = 12,
    ITEM_SIZE = 700,
    TURN_WRITES = 400,
    TABLES = SILL_RULE_COMBINE + 1, /* One for each rule. */
};

static const char *const table_names[TABLES] = {"values", "lists", "folds"};

/* The seeds of an entry's items. A combining table gives them end to end. */
struct entry {
    size_t count;
    uint32_t seeds[ITEMS_MAX];
};

struct model {
    int64_t horizon;
    struct entry entries[TABLES][KEYS][LIVE_TIMES]; /* By time modulo LIVE_TIMES. */
};

/* A view, and what it must show. */
struct moment {
    struct model model;
    sill_table *tables[TABLES];
    atomic_uint readers_started;
    atomic_bool is_over;
};

struct reader {
    struct moment *moment;
    pthread_t thread;
    sill_buffer bytes;
    sill_page page;
};

static sill_bytes item_of(uint32_t seed)
{
    const uint8_t *start = test_noise(seed, 2 * ITEM_SIZE).data;
    while (*start < 16) { /* That would make the concatenation start again. */
        start++;
    }
    return (sill_bytes){start, ITEM_SIZE};
}

static void expect_items(sill_bytes found, const uint32_t *seeds, size_t count)
{
    REQUIRE(found.size == count * ITEM_SIZE, "%zu bytes are not %zu items", found.size, count);
    for (size_t i = 0; i < count; i++) {
        REQUIRE(memcmp((const char *)found.data + i * ITEM_SIZE, item_of(seeds[i]).data,
                       ITEM_SIZE) == 0,
                "item %zu is wrong", i);
    }
}

/* The entries are numbered in the order of a scan across buckets. */
static struct entry *entry_at(struct model *model, size_t table, size_t number,
                              sill_address *address, struct number_key *key)
{
    *address = (sill_address){.key = number_key(key, number / LIVE_TIMES),
                              .time = model->horizon + (int64_t)(number % LIVE_TIMES)};
    return &model->entries[table][number / LIVE_TIMES][address->time % LIVE_TIMES];
}

static void check_points(struct reader *reader, size_t index)
{
    sill_table *table = reader->moment->tables[index];
    for (size_t number = 0; number < KEYS * LIVE_TIMES; number++) {
        sill_address address;
        struct number_key key;
        const struct entry *entry = entry_at(&reader->moment->model, index, number, &address, &key);
        if (index != SILL_RULE_APPEND) {
            EXPECT(entry->count > 0 ? SILL_OK : SILL_NOT_FOUND,
                   sill_table_get(table, &address, &reader->bytes, &test_error));
            expect_items(bytes_of(reader->bytes), entry->seeds, entry->count);
            continue;
        }
        size_t item = 0;
        do {
            OK(sill_table_read_list(table, &address, item, 2, &reader->page, &test_error));
            REQUIRE(item + reader->page.count <= entry->count, "a list is too long");
            for (size_t i = 0; i < reader->page.count; i++) {
                expect_items(reader->page.rows[i].value, &entry->seeds[item++], 1);
            }
        } while (reader->page.more);
        REQUIRE(item == entry->count, "a list is too short");
    }
}

/* Returns NULL after the last row. */
static const sill_row *next_row(struct reader *reader, sill_table *table, const sill_scan *scan,
                                size_t *next)
{
    while (*next == reader->page.count && reader->page.more) {
        OK(sill_table_scan(table, scan, &reader->bytes, &reader->page, &test_error));
        *next = 0;
    }
    return *next < reader->page.count ? &reader->page.rows[(*next)++] : NULL;
}

static void check_scan(struct reader *reader, size_t index, uint32_t direction)
{
    sill_table *table = reader->moment->tables[index];
    const sill_scan scan = {sizeof scan, SILL_SCAN_ACROSS_BUCKETS | direction, 37, 0,
                            SILL_RANGE_ALL};
    size_t next = reader->page.count = reader->bytes.size = 0;
    reader->page.more = 1;
    for (size_t i = 0; i < KEYS * LIVE_TIMES; i++) {
        const size_t number = direction == SILL_SCAN_BACKWARD ? KEYS * LIVE_TIMES - 1 - i : i;
        sill_address address;
        struct number_key key;
        const struct entry *entry = entry_at(&reader->moment->model, index, number, &address, &key);
        const size_t row_items = index == SILL_RULE_APPEND ? 1 : entry->count;
        for (size_t item = 0; item < entry->count; item += row_items) {
            const sill_row *row = next_row(reader, table, &scan, &next);
            REQUIRE(row != NULL && bytes_equal(row->address.key, address.key) &&
                        row->address.time == address.time,
                    "a scan of %s lacks entry %zu", table_names[index], number);
            expect_items(row->value, &entry->seeds[item], row_items);
        }
    }
    REQUIRE(next_row(reader, table, &scan, &next) == NULL, "a scan has rows to spare");
}

/* Its last pass begins after the writer has done all that it does beside this view. */
static void *read_until_over(void *argument)
{
    struct reader *reader = argument;
    reader->moment->readers_started++;
    for (bool is_last = false; !is_last;) {
        is_last = reader->moment->is_over;
        for (size_t i = 0; i < TABLES; i++) {
            check_points(reader, i);
            check_scan(reader, i, 0);
            check_scan(reader, i, SILL_SCAN_BACKWARD);
        }
    }
    sill_buffer_free(&reader->bytes);
    sill_page_free(&reader->page);
    return NULL;
}

struct writer {
    struct fixture fixture;
    sill_table *tables[TABLES];
    struct model model;
    uint64_t random;
    int64_t checkpoint_id;
};

static void write_one(struct writer *writer)
{
    static const uint16_t kinds[TABLES] = {SILL_OP_PUT, SILL_OP_APPEND, SILL_OP_MERGE};
    const size_t table = test_random_below(&writer->random, TABLES);
    const size_t number = test_random_below(&writer->random, KEYS * LIVE_TIMES);
    const uint32_t seed = (uint32_t)test_random(&writer->random);
    sill_op op = {.value = item_of(seed), .kind = kinds[table]};
    struct number_key key;
    struct entry *entry = entry_at(&writer->model, table, number, &op.address, &key);
    if (entry->count == ITEMS_MAX || seed % 3 == 0) {
        op.kind = SILL_OP_DELETE;
        entry->count = 0;
    } else {
        entry->count = op.kind == SILL_OP_PUT ? 0 : entry->count;
        entry->seeds[entry->count++] = seed;
    }
    OK(sill_table_apply(writer->tables[table], &op, 1, NULL, &test_error));
}

static void purge_one_time(struct writer *writer)
{
    struct model *model = &writer->model;
    for (size_t table = 0; table < TABLES; table++) {
        for (size_t key = 0; key < KEYS; key++) {
            model->entries[table][key][model->horizon % LIVE_TIMES].count = 0;
        }
        OK(sill_table_purge(writer->tables[table], model->horizon + 1, &test_error));
    }
    model->horizon++;
}

/* Goes on until the statistics show that all of it has happened. */
static void disturb(struct writer *writer)
{
    sill_store *store = writer->fixture.store;
    const sill_store_stats before = store_stats(store);
    for (int turn = 0; turn < 2 || store_stats(store).merges == before.merges; turn++) {
        REQUIRE(turn < 200, "nothing is ever merged");
        for (int i = 0; i < TURN_WRITES; i++) {
            write_one(writer);
        }
        checkpoint_and_commit(store, ++writer->checkpoint_id);
    }
    const uint64_t checkpoints_spills = store_stats(store).spills;
    for (int i = 0; i < 4 * TURN_WRITES || store_stats(store).spills == checkpoints_spills; i++) {
        REQUIRE(i < 200 * TURN_WRITES, "nothing is ever spilled for room");
        write_one(writer);
    }
    purge_one_time(writer);
    checkpoint_and_commit(store, ++writer->checkpoint_id);

    const sill_store_stats after = store_stats(store);
    ck_assert_uint_gt(after.purged_buckets, before.purged_buckets);
    ck_assert_uint_gt(after.manifest_bytes, before.manifest_bytes);
    sill_checkpoint_info oldest = SILL_CHECKPOINT_INFO_INIT;
    OK(sill_store_checkpoint_at(store, 0, &oldest, &test_error));
    ck_assert_int_eq(oldest.id, writer->checkpoint_id);
}

static void read_beside(struct writer *writer)
{
    static struct moment moment;
    moment.model = writer->model;
    moment.readers_started = 0;
    moment.is_over = false;
    sill_view *view = NULL;
    OK(sill_view_open(writer->fixture.store, &view, &test_error));
    for (size_t i = 0; i < TABLES; i++) {
        OK(sill_view_open_table(view, table_names[i], &moment.tables[i], &test_error));
    }
    struct reader readers[READERS] = {0};
    for (struct reader *reader = readers; reader < readers + READERS; reader++) {
        reader->moment = &moment;
        REQUIRE(pthread_create(&reader->thread, NULL, read_until_over, reader) == 0, "no thread");
    }
    while (moment.readers_started < READERS) {
        sched_yield();
    }
    disturb(writer);
    moment.is_over = true;
    for (size_t i = 0; i < READERS; i++) {
        REQUIRE(pthread_join(readers[i].thread, NULL) == 0, "cannot join a thread");
    }
    sill_view_close(view);
}

START_TEST(views_stand_still_while_the_writer_works)
{
    static struct writer writer;
    writer =
        (struct writer){fixture_open(1 * MIB, pool_flags_of_round(_i)), .random = test_seed(_i)};
    sill_store *store = writer.fixture.store;
    writer.tables[0] = open_table(store, table_names[0], SILL_RULE_REPLACE, 1, 0);
    writer.tables[1] = open_table(store, table_names[1], SILL_RULE_APPEND, 2, 0);
    writer.tables[2] = open_combining(store, table_names[2], &concatenation);
    for (int i = 0; i < MOMENTS; i++) {
        for (int j = 0; j < TURN_WRITES; j++) { /* So that the view has entries in memory too. */
            write_one(&writer);
        }
        read_beside(&writer);
    }
    fixture_close(&writer.fixture);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("store views");
    tcase_add_loop_test(test_case(suite, "threads"), views_stand_still_while_the_writer_works, 0,
                        2);
    return suite;
}
