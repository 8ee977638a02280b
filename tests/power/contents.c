#include "power/contents.h"

#include "power/bytes.h"
#include "power/simulation.h"
#include "store/combiners.h"

enum {
    VALUES,
    LISTS,
    SUMS
};

static const char *const table_names[TABLES] = {"values", "lists", "sums"};
static const char key_bytes[KEYS] = {0, 1};

sill_status contents_open_table(sill_store *store, size_t table, sill_table **handle)
{
    static const sill_table_options options[TABLES] = {
        [VALUES] = {sizeof *options, .rule = SILL_RULE_REPLACE},
        [LISTS] = {sizeof *options, .bucket_span = 2, .rule = SILL_RULE_APPEND},
        [SUMS] = {sizeof *options, SILL_TABLE_TIME_MAJOR, .bucket_span = 3,
                  .rule = SILL_RULE_COMBINE, .combiner = &composition},
    };
    return sill_table_open(store, table_names[table], &options[table], handle, &test_error);
}

uint64_t contents_hash_of(sill_bytes bytes)
{
    return bytes_hash(bytes, 0);
}

/* Takes in a value, an item or a partial result. */
static void add_to_cell(struct cell *cell, size_t table, sill_bytes bytes)
{
    if (table != SUMS) {
        cell->words[0] = bytes_hash(bytes, cell->words[0] + 1);
    } else if (cell->words[0] == 0) {
        memcpy(cell, bytes.data, sizeof *cell);
    } else {
        composition.combine(NULL, cell, sizeof *cell, sizeof *cell, bytes);
    }
}

/* A few values are larger than a page. */
static sill_bytes pick_value(size_t table, uint64_t *random)
{
    const size_t size = test_random_below(random, one_in(random, 30) ? 6000 : 100);
    return test_noise(test_random(random), table == SUMS ? sizeof(struct cell) : size);
}

sill_status contents_write(struct contents *contents, sill_store *store, sill_groups groups,
                           uint64_t *random)
{
    static const sill_op_kind usual_kinds[TABLES] = {SILL_OP_PUT, SILL_OP_APPEND, SILL_OP_MERGE};
    const size_t table = test_random_below(random, TABLES);
    const size_t key = test_random_below(random, KEYS);
    sill_op op = {.address.key = {&key_bytes[key], 1}, .kind = (uint16_t)usual_kinds[table]};
    op.address.time = (int64_t)test_random_below(random, TIMES);
    op.address.group =
        groups.first + (uint32_t)test_random_below(random, groups.end - groups.first);
    if (one_in(random, 4)) {
        op.kind = one_in(random, 3) ? SILL_OP_PUT : SILL_OP_DELETE;
    }
    const sill_bytes value = pick_value(table, random);
    op.value = op.kind != SILL_OP_DELETE ? value : text("");
    struct table_contents *model = &contents->groups[op.address.group].tables[table];
    if (op.address.time >= model->horizon) {
        struct cell *cell = &model->cells[key][op.address.time];
        if (op.kind == SILL_OP_PUT || op.kind == SILL_OP_DELETE) {
            *cell = (struct cell){{0}};
        }
        if (op.kind != SILL_OP_DELETE) {
            add_to_cell(cell, table, value);
        }
    }
    sill_table *handle = NULL;
    OK(contents_open_table(store, table, &handle));
    return sill_table_apply(handle, &op, 1, NULL, &test_error);
}

sill_status contents_purge(struct contents *contents, sill_store *store, sill_groups groups,
                           uint64_t *random)
{
    const size_t table = test_random_below(random, TABLES);
    const int64_t horizon = (int64_t)test_random_below(random, TIMES - 1);
    for (uint32_t group = groups.first; group < groups.end; group++) {
        struct table_contents *model = &contents->groups[group].tables[table];
        model->horizon = horizon > model->horizon ? horizon : model->horizon;
        for (size_t key = 0; key < KEYS; key++) {
            memset(model->cells[key], 0, (size_t)horizon * sizeof(struct cell));
        }
    }
    sill_table *handle = NULL;
    OK(contents_open_table(store, table, &handle));
    return sill_table_purge(handle, horizon, &test_error);
}

sill_status contents_set_metadata(struct contents *contents, sill_store *store, sill_groups groups,
                                  uint64_t *random)
{
    const size_t table = test_random_below(random, TABLES);
    const sill_bytes metadata = pick_value(VALUES, random);
    for (uint32_t group = groups.first; group < groups.end; group++) {
        contents->groups[group].tables[table].metadata = contents_hash_of(metadata);
    }
    sill_table *handle = NULL;
    OK(contents_open_table(store, table, &handle));
    return sill_table_set_metadata(handle, metadata, &test_error);
}

sill_status contents_reset_table(struct contents *contents, sill_store *store, sill_groups groups,
                                 size_t table)
{
    for (uint32_t group = groups.first; group < groups.end; group++) {
        contents->groups[group].tables[table] = (struct table_contents){.horizon = INT64_MIN};
    }
    sill_table *handle = NULL;
    sill_status status = contents_open_table(store, table, &handle);
    status = status == SILL_OK ? sill_table_drop(handle, &test_error) : status;
    return status == SILL_OK ? contents_open_table(store, table, &handle) : status;
}

/* What is read back, and the memory that reading needs. */
struct reading {
    struct contents contents;
    sill_buffer metadata;
    sill_buffer bookmark;
    sill_page page;
};

static bool read_shares(struct reading *reading, size_t table, sill_table *handle)
{
    sill_share share = SILL_SHARE_INIT;
    for (size_t i = 0;; i++) {
        const sill_status status =
            sill_table_share_at(handle, i, &share, &reading->metadata, &test_error);
        if (status == SILL_NOT_FOUND) {
            return true;
        }
        DEMAND_OK(status);
        for (uint32_t group = share.groups.first; group < share.groups.end; group++) {
            struct table_contents *found = &reading->contents.groups[group].tables[table];
            found->horizon = share.horizon;
            found->metadata =
                contents_hash_of((sill_bytes){reading->metadata.data, reading->metadata.size});
        }
    }
}

static bool add_row(struct contents *contents, size_t table, const sill_row *row)
{
    const sill_address *address = &row->address;
    const uint8_t *key = address->key.data;
    DEMAND(address->group < GROUPS && address->key.size == 1 && *key < KEYS &&
               address->field.size == 0 && (uint64_t)address->time < TIMES &&
               (table != SUMS || row->value.size == sizeof(struct cell)),
           "the table %s has an entry that was never written", table_names[table]);
    add_to_cell(&contents->groups[address->group].tables[table].cells[*key][address->time], table,
                row->value);
    return true;
}

static bool read_table(struct reading *reading, sill_store *store, size_t table)
{
    sill_table *handle = NULL;
    DEMAND_OK(sill_table_open(store, table_names[table], NULL, &handle, &test_error));
    DEMAND_OK(contents_open_table(store, table, &handle));
    const sill_scan scan = SILL_SCAN_INIT;
    reading->bookmark.size = 0;
    bool sound = read_shares(reading, table, handle);
    do {
        DEMAND_OK(sill_table_scan(handle, &scan, &reading->bookmark, &reading->page, &test_error));
        for (size_t i = 0; sound && i < reading->page.count; i++) {
            sound = add_row(&reading->contents, table, &reading->page.rows[i]);
        }
    } while (sound && reading->page.more);
    return sound;
}

static bool table_is_equal(const struct contents *found, const struct contents *wanted,
                           size_t table)
{
    for (size_t group = 0; group < GROUPS; group++) {
        DEMAND(memcmp(&found->groups[group].tables[table], &wanted->groups[group].tables[table],
                      sizeof(struct table_contents)) == 0,
               "the table %s differs in group %zu", table_names[table], group);
    }
    return true;
}

bool contents_are_in(const struct contents *contents, sill_store *store)
{
    struct reading reading = {0};
    bool same = true;
    for (size_t table = 0; same && table < TABLES; table++) {
        same = read_table(&reading, store, table) &&
               table_is_equal(&reading.contents, contents, table);
    }
    sill_buffer_free(&reading.metadata);
    sill_buffer_free(&reading.bookmark);
    sill_page_free(&reading.page);
    return same;
}
