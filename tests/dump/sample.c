#include "dump/sample.h"

#include "base/hash.h"
#include "store/combiners.h"

enum {
    WRITES_PER_RUN = 120,
    KEY_COUNT = 12,
    TIME_SPREAD = 300,
};

static const struct {
    const char *name;
    int64_t bucket_span;
    sill_rule rule;
    uint32_t flags;
} shapes[] = {
    {"values", 0, SILL_RULE_REPLACE, SILL_TABLE_COUNTED},
    {"timers", 64, SILL_RULE_REPLACE, SILL_TABLE_TIME_MAJOR},
    {"lists", 100, SILL_RULE_APPEND, SILL_TABLE_COUNTED},
    {"../sums \x1B[2J\xFF", 1000, SILL_RULE_COMBINE, 0},
    {"/replay", INT64_MAX, SILL_RULE_APPEND, SILL_TABLE_TIMED_BY_CHECKPOINT},
};

static sill_table *open_shape(sill_store *store, size_t shape)
{
    sill_table_options options = SILL_TABLE_OPTIONS_INIT;
    options.bucket_span = shapes[shape].bucket_span;
    options.rule = shapes[shape].rule;
    options.flags = shapes[shape].flags;
    options.combiner = options.rule == SILL_RULE_COMBINE ? &concatenation : NULL;
    sill_table *table = NULL;
    OK(sill_table_open(store, shapes[shape].name, &options, &table, &test_error));
    return table;
}

/* Few addresses, so that runs meet the same ones again. */
static sill_address draw_address(uint64_t *seed, sill_groups groups)
{
    static const int64_t times[] = {INT64_MIN, -TIME_SPREAD, -70, -1, 0, 99, 100, INT64_MAX};
    const uint64_t key = test_random_below(seed, KEY_COUNT);
    return (sill_address){.key = test_noise(key / 3, key),
                          .field = test_noise(0, key % 2 * test_random_below(seed, 3)),
                          .time = times[test_random_below(seed, COUNT_OF(times))],
                          .group =
                              groups.first + (uint32_t)(key * 7 % (groups.end - groups.first))};
}

static sill_bytes draw_value(uint64_t *seed)
{
    static const char zeros[3000];
    const size_t size = test_random_below(seed, test_random_below(seed, 10) == 0 ? 3000 : 20);
    return size % 2 == 0 ? test_noise(test_random(seed), size) : (sill_bytes){zeros, size};
}

static void write_run(sill_table *table, sill_rule rule, uint64_t *seed, sill_groups groups)
{
    static const uint16_t additions[] = {SILL_OP_PUT, SILL_OP_APPEND, SILL_OP_MERGE};
    for (int i = 0; i < WRITES_PER_RUN; i++) {
        const uint64_t choice = test_random_below(seed, 10);
        sill_op op = {.address = draw_address(seed, groups), .kind = additions[rule]};
        op.kind = choice == 0 ? SILL_OP_DELETE : choice == 1 ? SILL_OP_PUT : op.kind;
        /* Now and then a list that takes several records. */
        for (int left = op.kind == SILL_OP_APPEND && i == 0 ? 200 : 1; left > 0; left--) {
            op.value = draw_value(seed);
            OK(sill_table_apply(table, &op, 1, NULL, &test_error));
        }
    }
}

static void write_checkpoint(sill_store *store, int64_t id, uint64_t *seed)
{
    const sill_groups groups = store_stats(store).groups;
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        sill_table *table = open_shape(store, i);
        write_run(table, shapes[i].rule, seed, groups);
        if (id == 2 && i > 0) {
            OK(sill_table_purge(table, -(int64_t)(groups.first == 0 ? 80 : 5), &test_error));
            OK(sill_table_set_metadata(table, test_noise(*seed, i * 9), &test_error));
        }
    }
    OK(sill_store_checkpoint(store, id, test_noise(*seed, 40), &test_error));
}

const char *sample_store(sill_pool *pool, uint64_t seed, sill_groups groups)
{
    const char *directory = test_directory();
    sill_store_options options = SILL_STORE_OPTIONS_INIT;
    options.group_count = SAMPLE_GROUP_COUNT;
    options.groups = groups;
    sill_store *store = NULL;
    OK(sill_store_open(pool, directory, &options, &store, &test_error));
    (void)open_values(store, groups.first == 0 ? "empty" : "void");
    for (int64_t id = 1; id <= SAMPLE_CHECKPOINTS; id++) {
        write_checkpoint(store, id, &seed);
    }
    sill_store_close(store);
    return directory;
}

const char *sample_rescaled_store(sill_pool *pool, uint64_t seed)
{
    sill_source sources[2] = {SILL_SOURCE_INIT, SILL_SOURCE_INIT};
    sources[0].directory = sample_store(pool, seed, (sill_groups){0, 5});
    sources[1].directory = sample_store(pool, ~seed, (sill_groups){6, SAMPLE_GROUP_COUNT});
    sill_import_options options = SILL_IMPORT_OPTIONS_INIT;
    options.flags = SILL_IMPORT_ALLOW_GAPS;
    options.groups = (sill_groups){2, 9};
    const char *directory = test_directory();
    OK(sill_import(pool, directory, sources, 2, &options, NULL, &test_error));
    sill_store *store = open_store(pool, directory, 0);
    write_checkpoint(store, SAMPLE_CHECKPOINTS + 1, &seed);
    sill_store_close(store);
    return directory;
}

void buffer_append(sill_buffer *buffer, sill_bytes bytes)
{
    OK(sill_buffer_reserve(buffer, buffer->size + bytes.size, &test_error));
    if (bytes.size > 0) {
        memcpy((char *)buffer->data + buffer->size, bytes.data, bytes.size);
    }
    buffer->size += bytes.size;
}

uint64_t hash_of(sill_bytes bytes, uint64_t seed)
{
    return hash_bytes(bytes, seed);
}

void forge(const char *directory, const char *name, const void *old_bytes, const void *new_bytes)
{
    sill_buffer file = read_file(directory, name);
    uint8_t *place = memmem(file.data, file.size, old_bytes, 8);
    REQUIRE(place != NULL, "%s lacks the bytes to replace", name);
    const sill_bytes body = {file.data, file.size - 8};
    const uint64_t old_sum = hash_of(body, 0);
    memcpy(place, new_bytes, 8);
    const uint64_t new_sum = hash_of(body, 0);
    memcpy((uint8_t *)file.data + body.size, &new_sum, 8);
    write_file(directory, name, bytes_of(file));
    sill_buffer_free(&file);
    if (strcmp(name, "CATALOG") != 0) {
        forge(directory, "CATALOG", &old_sum, &new_sum);
    }
}

static void note_number(sill_buffer *notes, int64_t number)
{
    buffer_append(notes, (sill_bytes){&number, sizeof number});
}

static void note_bytes(sill_buffer *notes, sill_bytes bytes)
{
    note_number(notes, (int64_t)bytes.size);
    buffer_append(notes, bytes);
}

/* Of the table or, for NULL, of the checkpoint. */
static void note_shares(sill_buffer *notes, sill_store *store, sill_table *table)
{
    sill_share share = SILL_SHARE_INIT;
    sill_buffer metadata = {0};
    for (size_t i = 0;; i++) {
        const sill_status status =
            table != NULL ? sill_table_share_at(table, i, &share, &metadata, &test_error)
                          : sill_store_checkpoint_share_at(store, SILL_CHECKPOINT_CURRENT, 0, i,
                                                           &share, &metadata, &test_error);
        if (status == SILL_NOT_FOUND) {
            break;
        }
        OK(status);
        for (uint32_t group = share.groups.first; group < share.groups.end; group++) {
            note_number(notes, group);
            note_number(notes, share.horizon);
            note_bytes(notes, bytes_of(metadata));
        }
    }
    sill_buffer_free(&metadata);
}

/* Backward, and then entry by entry, which are not the ways that a dump reads. */
static void note_rows(sill_buffer *notes, sill_table *table, sill_rule rule)
{
    sill_scan scan = SILL_SCAN_INIT;
    scan.flags = SILL_SCAN_BACKWARD | SILL_SCAN_ACROSS_BUCKETS;
    sill_buffer bookmark = {0};
    sill_page page = {0};
    do {
        OK(sill_table_scan(table, &scan, &bookmark, &page, &test_error));
        for (const sill_row *row = page.rows; row != page.rows + page.count; row++) {
            note_bytes(notes, row->address.key);
            note_bytes(notes, row->address.field);
            note_number(notes, row->address.time);
            note_number(notes, row->address.group);
            note_number(notes, (int64_t)row->item);
            note_bytes(notes, row->value);
            uint64_t size = 0;
            if (rule == SILL_RULE_REPLACE) {
                expect_value(table, &row->address, row->value);
            } else if (row->item == 0) {
                size = count_items(table, &row->address);
            }
            note_number(notes, (int64_t)size);
        }
    } while (page.more);
    sill_page_free(&page);
    sill_buffer_free(&bookmark);
}

static void note_table(sill_buffer *notes, sill_table *table)
{
    sill_table_info info = SILL_TABLE_INFO_INIT;
    OK(sill_table_get_info(table, &info, &test_error));
    note_bytes(notes, text(info.name));
    note_bytes(notes, text(info.combiner_name));
    note_number(notes, info.flags);
    note_number(notes, info.rule);
    note_number(notes, info.bucket_span);
    note_number(notes, info.horizon);
    uint64_t count = 0;
    if ((info.flags & SILL_TABLE_COUNTED) != 0) {
        OK(sill_table_count(table, &count, &test_error));
    }
    note_number(notes, (int64_t)count);
    note_shares(notes, NULL, table);
    note_rows(notes, table, info.rule);
}

static sill_buffer note_checkpoint(sill_pool *pool, const char *directory, int64_t id)
{
    sill_store *store = open_store(pool, directory, SILL_STORE_READ_ONLY);
    restore(store, id);
    sill_buffer notes = {0};
    const sill_store_stats stats = store_stats(store);
    note_number(&notes, stats.group_count);
    note_bytes(&notes, (sill_bytes){&stats.groups, sizeof stats.groups});
    note_shares(&notes, store, NULL);
    sill_table *table = NULL;
    for (size_t i = 0; sill_store_table_at(store, i, &table, &test_error) == SILL_OK; i++) {
        note_table(&notes, table);
    }
    sill_store_close(store);
    return notes;
}

void expect_same_checkpoint(sill_pool *pool, const char *directory, int64_t id, const char *copy)
{
    sill_buffer expected = note_checkpoint(pool, directory, id);
    sill_buffer found = note_checkpoint(pool, copy, id);
    REQUIRE(bytes_equal(bytes_of(expected), bytes_of(found)),
            "checkpoint %" PRId64 " differs: %zu bytes of notes, and %zu for its copy", id,
            expected.size, found.size);
    sill_buffer_free(&expected);
    sill_buffer_free(&found);
}

static int collect(void *context, sill_bytes bytes)
{
    buffer_append(context, bytes);
    return 0;
}

sill_status try_dump(sill_pool *pool, const char *directory, int64_t id, sill_buffer *dump)
{
    dump->size = 0;
    return sill_dump(pool, directory, id, 0, collect, dump, NULL, &test_error);
}

sill_buffer dump_of(sill_pool *pool, const char *directory, int64_t id)
{
    sill_buffer dump = {0};
    OK(try_dump(pool, directory, id, &dump));
    return dump;
}

static int hand_over(void *context, void *data, size_t capacity, size_t *size)
{
    sill_bytes *rest = context;
    uint64_t seed = rest->size;
    const size_t piece = 1 + test_random_below(&seed, capacity);
    *size = piece < rest->size ? piece : rest->size;
    memcpy(data, rest->data, *size);
    *rest = (sill_bytes){(const char *)rest->data + *size, rest->size - *size};
    return 0;
}

sill_status try_load(sill_pool *pool, const char *directory, sill_bytes dump)
{
    return sill_load(pool, directory, hand_over, &dump, NULL, &test_error);
}
