/* Tables of every rule, order and flag, with deletes, purges, metadata, and sizes that take several
 * blocks and segments. */
#include "format/story.h"

enum {
    WRITES_PER_CHAPTER = 150,
    BULK_ENTRIES = 3000,
    LONG_LIST_ITEMS = 3000,
    LONG_KEY_SIZE = 20000,
};

static const struct shape {
    const char *name;
    sill_rule rule;
    int64_t bucket_span;
    uint32_t flags;
} shapes[] = {
    {"values", SILL_RULE_REPLACE, 0, 0},
    {"timed values", SILL_RULE_REPLACE, 40, SILL_TABLE_COUNTED},
    {"lists", SILL_RULE_APPEND, 0, SILL_TABLE_COUNTED},
    {"timed lists", SILL_RULE_APPEND, 40, 0},
    {"combined", SILL_RULE_COMBINE, 0, 0},
    {"timed combined", SILL_RULE_COMBINE, 40, SILL_TABLE_TIME_MAJOR},
    {"queue", SILL_RULE_REPLACE, 0, SILL_TABLE_TIME_MAJOR},
    {"replay", SILL_RULE_APPEND, 1, SILL_TABLE_TIMED_BY_CHECKPOINT},
};

static sill_table *open_shape(sill_store *store, const struct shape *shape)
{
    sill_combiner combiner = SILL_COMBINER_INIT;
    combiner.name = "concatenate";
    combiner.combine = story_concatenate;
    sill_table_options options = SILL_TABLE_OPTIONS_INIT;
    options.flags = shape->flags;
    options.bucket_span = shape->bucket_span;
    options.rule = shape->rule;
    options.combiner = shape->rule == SILL_RULE_COMBINE ? &combiner : NULL;
    sill_table *table = NULL;
    OK(sill_table_open(store, shape->name, &options, &table, &test_error));
    return table;
}

static void write_shape(sill_store *store, const struct shape *shape, int chapter)
{
    static const char *const words[] = {"", "a", "ab", "b", "\xff", "a longer one"};
    static const int64_t times[] = {INT64_MIN, -41, -1, 0, 7, 39, 40, 95, INT64_MAX};
    static const uint16_t kind_of_rule[] = {SILL_OP_PUT, SILL_OP_APPEND, SILL_OP_MERGE};
    sill_table *table = open_shape(store, shape);
    uint64_t random = (uint64_t)(shape - shapes) * STORY_CHAPTERS + (uint64_t)chapter;
    for (int i = 0; i < WRITES_PER_CHAPTER; i++) {
        sill_op op = {.kind = kind_of_rule[shape->rule]};
        op.address.group = (uint32_t)story_below(&random, STORY_GROUPS);
        op.address.key = text(words[story_below(&random, COUNT_OF(words))]);
        op.address.field = text(words[story_below(&random, 2)]);
        op.address.time = times[story_below(&random, COUNT_OF(times))];
        op.value = text(words[story_below(&random, COUNT_OF(words))]);
        op.kind = story_below(&random, 5) == 0 ? SILL_OP_DELETE : op.kind;
        if (shape->flags == SILL_TABLE_TIMED_BY_CHECKPOINT) {
            op.address.time = chapter - i % 2;
        }
        if (story_owns(store, op.address.group)) {
            OK(sill_table_apply(table, &op, 1, NULL, &test_error));
        }
    }
    OK(sill_table_set_metadata(table, text(words[chapter]), &test_error));
    if (shape->bucket_span > 1 && chapter > 1) {
        OK(sill_table_purge(table, chapter == 2 ? -20 : 8, &test_error));
    }
}

static void write_bulk(sill_store *store)
{
    static const char zeros[LONG_KEY_SIZE];
    sill_table *values = open_shape(store, &shapes[0]);
    sill_table *lists = open_shape(store, &shapes[2]);
    sill_address address = {.key = {zeros, sizeof zeros}, .group = store_stats(store).groups.first};
    OK(sill_table_put(values, &address, address.key, &test_error));
    for (uint64_t i = 0; i < BULK_ENTRIES; i++) {
        struct number_key key;
        address.key = number_key(&key, i);
        OK(sill_table_put(values, &address, (sill_bytes){zeros, 400}, &test_error));
    }
    address.key = text("long");
    for (size_t i = 0; i < LONG_LIST_ITEMS; i++) {
        OK(sill_table_append(lists, &address, (sill_bytes){zeros, i % 16}, &test_error));
    }
}

void write_tables(sill_store *store, int chapter)
{
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        write_shape(store, &shapes[i], chapter);
    }
    if (chapter == 1) {
        write_bulk(store);
        (void)open_values(store, "dropped");
    } else if (chapter == 2) {
        OK(sill_table_drop(open_values(store, "dropped"), &test_error));
    }
}

/* A scan needs neither the index nor the filter of a run, but this does. */
static void expect_point_read(sill_table *table, sill_rule rule, const sill_row *row)
{
    if (rule != SILL_RULE_APPEND) {
        expect_value(table, &row->address, row->value);
        return;
    }
    sill_page page = {0};
    OK(sill_table_read_list(table, &row->address, row->item, 1, &page, &test_error));
    REQUIRE(page.count == 1 && bytes_equal(page.rows[0].value, row->value), "a wrong item");
    sill_page_free(&page);
}

static void read_rows(sill_table *table, const struct shape *shape, FILE *out)
{
    struct digest digest = {0};
    sill_buffer bookmark = {0};
    sill_page page = {0};
    do {
        OK(sill_table_scan(table, &(sill_scan)SILL_SCAN_INIT, &bookmark, &page, &test_error));
        for (const sill_row *row = page.rows; row != page.rows + page.count; row++) {
            digest.count++;
            digest_number(&digest, row->address.group);
            digest_bytes(&digest, row->address.key);
            digest_number(&digest, row->address.time);
            digest_bytes(&digest, row->address.field);
            digest_bytes(&digest, row->value);
            expect_point_read(table, shape->rule, row);
        }
    } while (page.more);
    sill_page_free(&page);
    sill_buffer_free(&bookmark);
    digest_print(digest, shape->name, "rows", out);
}

static void read_description(sill_table *table, const struct shape *shape, FILE *out)
{
    if ((shape->flags & SILL_TABLE_COUNTED) != 0) {
        uint64_t count = 0;
        OK(sill_table_count(table, &count, &test_error));
        (void)fprintf(out, "    %" PRIu64 " entries\n", count);
    }
    sill_share share = SILL_SHARE_INIT;
    sill_buffer metadata = {0};
    for (size_t i = 0; sill_table_share_at(table, i, &share, &metadata, NULL) == SILL_OK; i++) {
        (void)fprintf(out, "    groups %u up to %u: horizon %" PRId64 ", metadata \"%.*s\"\n",
                      share.groups.first, share.groups.end, share.horizon, (int)metadata.size,
                      (const char *)metadata.data);
    }
    sill_buffer_free(&metadata);
}

void read_tables(sill_store *store, FILE *out)
{
    sill_table *table = NULL;
    (void)fprintf(out, "  dropped: %s\n",
                  sill_status_name(sill_table_open(store, "dropped", NULL, &table, NULL)));
    for (const struct shape *shape = shapes; shape < shapes + COUNT_OF(shapes); shape++) {
        table = open_shape(store, shape);
        read_rows(table, shape, out);
        read_description(table, shape, out);
    }
}
