#include "fuzz.h"

/* Records that are out of order can lead a scan round in circles, though each page must end. */
enum {
    PAGES_MAX = 4,
    ROWS_PER_PAGE = 7,
    DUMP_SIZE_MAX = 4 << 20
};

static void look_up(sill_table *table, const sill_address *address)
{
    sill_buffer value = {0};
    sill_page page = {0};
    (void)sill_table_get(table, address, &value, NULL);
    (void)sill_table_read_list(table, address, 1, 2, &page, NULL);
    sill_page_free(&page);
    sill_buffer_free(&value);
}

static void scan_table(sill_table *table, uint32_t flags)
{
    sill_scan scan = SILL_SCAN_INIT;
    scan.flags = flags;
    scan.rows_max = ROWS_PER_PAGE;
    sill_buffer bookmark = {0};
    sill_page page = {.more = 1};
    for (int i = 0; i < PAGES_MAX && page.more; i++) {
        if (sill_table_scan(table, &scan, &bookmark, &page, NULL) == SILL_OK && page.count > 0) {
            look_up(table, &page.rows[page.count / 2].address);
        }
    }
    sill_page_free(&page);
    sill_buffer_free(&bookmark);
}

static bool read_some_rows(void *context, const sill_row *row, uint64_t value_size)
{
    REQUIRE(row->value.size <= value_size && row->value.size <= SILL_PEEK_SIZE_MAX);
    return ++*(int *)context < PAGES_MAX * ROWS_PER_PAGE;
}

static void use_table(sill_store *store, sill_table *table, uint32_t group)
{
    sill_table_info info = SILL_TABLE_INFO_INIT;
    OK(sill_table_get_info(table, &info, &fuzz_error));
    scan_table(table, 0);
    (void)sill_table_peek(table, &(sill_range)SILL_RANGE_ALL, 0, read_some_rows, &(int){0}, NULL);
    if (info.rule == SILL_RULE_COMBINE) {
        const sill_table_options options = {.struct_size = sizeof options,
                                            .flags = info.flags,
                                            .bucket_span = info.bucket_span,
                                            .rule = info.rule,
                                            .combiner = &sample_combiner};
        sill_table *bound = NULL;
        (void)sill_table_open(store, info.name, &options, &bound, NULL);
    }
    scan_table(table, SILL_SCAN_BACKWARD | SILL_SCAN_ACROSS_BUCKETS);
    sill_page page = {0};
    uint64_t count = 0;
    (void)sill_table_earliest(table, SILL_GROUPS_ALL, INT64_MAX, ROWS_PER_PAGE, &page, NULL);
    (void)sill_table_count(table, &count, NULL);
    sill_page_free(&page);

    /* Deletes that make a merge due. */
    for (uint32_t key = 0; key < 12; key++) {
        const sill_address address = {.key = {&key, sizeof key}, .group = group};
        (void)sill_table_put(table, &address, (sill_bytes){"1234", 4}, NULL);
        (void)sill_table_delete(table, &address, NULL);
    }
    sill_range range = SILL_RANGE_ALL;
    range.group_last = group + 1;
    (void)sill_table_delete_range(table, &range, NULL);
    (void)sill_table_purge(table, -3, NULL);
}

static int collect(void *context, sill_bytes bytes)
{
    sill_buffer *dump = context;
    append(dump, bytes);
    return dump->size > DUMP_SIZE_MAX;
}

sill_status dump_to_buffer(sill_pool *pool, const char *folder, sill_buffer *dump)
{
    return sill_dump(pool, folder, SILL_CHECKPOINT_CURRENT, 0, collect, dump, NULL, &fuzz_error);
}

void use_store(sill_pool *pool, const char *folder)
{
    const bool is_intact = sill_verify(pool, folder, NULL, NULL) == SILL_OK;
    sill_buffer dump = {0};
    (void)dump_to_buffer(pool, folder, &dump);
    sill_buffer_free(&dump);

    sill_store *store = NULL;
    if (sill_store_open(pool, folder, NULL, &store, &fuzz_error) != SILL_OK) {
        REQUIRE(!is_intact);
        return;
    }
    sill_store_stats stats = SILL_STORE_STATS_INIT;
    OK(sill_store_get_stats(store, &stats, &fuzz_error));
    sill_table *table = NULL;
    for (size_t i = 0; sill_store_table_at(store, i, &table, NULL) == SILL_OK; i++) {
        use_table(store, table, stats.groups.first);
    }
    (void)sill_store_spill(store, NULL);
    (void)sill_store_settle(store, NULL);
    (void)sill_store_checkpoint(store, INT64_MAX, (sill_bytes){0}, NULL);
    (void)sill_store_commit(store, INT64_MAX, NULL);
    sill_store_close(store);
}
