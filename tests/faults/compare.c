#include "faults/compare.h"

enum {
    CELLS = TIMES * KEYS,
    ROWS_PER_PAGE = 12
};

struct comparison {
    sill_table *table;
    enum table_index index;
    const struct table_state *expected;
    struct scratch *scratch;
};

static uint64_t count_expected(const struct comparison *with, bool items)
{
    uint64_t count = 0;
    for (size_t i = 0; i < CELLS; i++) {
        const struct cell *cell = &with->expected->cells[i / KEYS][i % KEYS];
        count += items ? cell->count : cell->count > 0;
    }
    return count;
}

/* `seen` counts the rows of each cell so far. */
static void compare_rows(const struct comparison *with, uint64_t seen[CELLS])
{
    const sill_page *page = &with->scratch->page;
    for (const sill_row *row = page->rows; row != NULL && row < page->rows + page->count; row++) {
        const int64_t time = row->address.time;
        const size_t key = row->address.key.size == 1
                               ? (size_t)(*(const char *)row->address.key.data - '0')
                               : KEYS;
        REQUIRE(key < KEYS && time >= 0 && time < TIMES, "a row has an unknown address");
        const struct cell *cell = &with->expected->cells[time][key];
        REQUIRE(row->item < cell->count && row->item == seen[(size_t)time * KEYS + key]++ &&
                    (with->index == LISTS
                         ? bytes_equal(row->value, item_bytes(cell->items[row->item]))
                         : cell_equals(cell, row->value)),
                "%s has a wrong row at %zu@%" PRId64, table_name(with->index), key, time);
    }
}

static sill_status compare_scan(const struct comparison *with, uint32_t flags)
{
    struct scratch *scratch = with->scratch;
    sill_scan scan = SILL_SCAN_INIT;
    scan.flags = flags;
    scan.rows_max = ROWS_PER_PAGE;
    scratch->bookmark.size = 0;
    uint64_t seen[CELLS] = {0};
    uint64_t rows = 0;
    do {
        const size_t bookmark_size = scratch->bookmark.size;
        const sill_status status = EXPOSED(
            sill_table_scan(with->table, &scan, &scratch->bookmark, &scratch->page, &test_error));
        REQUIRE(status == SILL_OK ||
                    (scratch->page.count == 0 && scratch->bookmark.size == bookmark_size),
                "a failed scan left rows or moved its bookmark");
        PASS_ON(status);
        compare_rows(with, seen);
        rows += scratch->page.count;
    } while (scratch->page.more);
    REQUIRE(rows == count_expected(with, with->index == LISTS), "a scan of %s lacks rows",
            table_name(with->index));
    return SILL_OK;
}

static sill_status compare_key_scan(const struct comparison *with, size_t key)
{
    const sill_address address = cell_address(0, key);
    sill_scan scan = SILL_SCAN_INIT;
    scan.flags = SILL_SCAN_ADDRESSES_ONLY;
    scan.range.group_first = scan.range.group_last = address.group;
    scan.range.key = (sill_span){address.key, address.key, SILL_SPAN_THROUGH, 0};
    sill_page *page = &with->scratch->page;
    ATTEMPT(sill_table_scan(with->table, &scan, NULL, page, &test_error));
    size_t row = 0;
    for (int64_t time = 0; time < TIMES; time++) {
        REQUIRE(with->expected->cells[time][key].count == 0 ||
                    (row < page->count && page->rows[row++].address.time == time),
                "a scan of key %zu in %s lacks a row", key, table_name(with->index));
    }
    REQUIRE(row == page->count, "a scan of key %zu has a row too many", key);
    return SILL_OK;
}

static sill_status compare_gets(const struct comparison *with)
{
    sill_op ops[CELLS];
    const struct cell *cells[CELLS];
    size_t count = 0;
    for (size_t i = 0; i < CELLS; i++) {
        if (owns_key(with->expected, i % KEYS)) {
            cells[count] = &with->expected->cells[i / KEYS][i % KEYS];
            ops[count++] = (sill_op){.address = cell_address((int64_t)(i / KEYS), i % KEYS)};
        }
    }
    const sill_status status =
        EXPOSED(sill_table_apply(with->table, ops, count, &with->scratch->value, &test_error));
    for (size_t i = 0; i < count && (status == SILL_OK || ops[i].status != status); i++) {
        REQUIRE(ops[i].status == (cells[i]->count > 0 ? SILL_OK : SILL_NOT_FOUND) &&
                    cell_equals(cells[i], ops[i].result),
                "get %zu in %s has a wrong value", i, table_name(with->index));
    }
    return status;
}

static sill_status compare_lists(const struct comparison *with)
{
    uint64_t seen[CELLS] = {0};
    for (size_t key = 0; key < KEYS; key++) {
        if (!owns_key(with->expected, key)) {
            continue;
        }
        const size_t time = key % TIMES;
        const sill_address address = cell_address((int64_t)time, key);
        sill_page *page = &with->scratch->page;
        uint64_t read = 0;
        do {
            ATTEMPT(sill_table_read_list(with->table, &address, read, 0, page, &test_error));
            compare_rows(with, seen);
            read += page->count;
        } while (page->more);
        REQUIRE(read == with->expected->cells[time][key].count,
                "the list at %zu@%zu has a wrong length", key, time);
    }
    return SILL_OK;
}

static sill_status compare_extras(const struct comparison *with)
{
    uint64_t count = count_expected(with, false);
    if (with->index == VALUES) {
        ATTEMPT(sill_table_count(with->table, &count, &test_error));
    } else if (with->index == TIMERS) {
        ATTEMPT(sill_table_earliest(with->table, SILL_GROUPS_ALL, TIMES, CELLS,
                                    &with->scratch->page, &test_error));
        compare_rows(with, (uint64_t[CELLS]){0});
        count = with->scratch->page.count;
    }
    REQUIRE(count == count_expected(with, false), "%s has a wrong count", table_name(with->index));
    sill_table_info info = SILL_TABLE_INFO_INIT;
    ATTEMPT(sill_table_get_info(with->table, &info, &test_error));
    ATTEMPT(sill_table_get_metadata(with->table, &with->scratch->value, &test_error));
    REQUIRE(info.horizon == with->expected->horizon &&
                bytes_equal(bytes_of(with->scratch->value), item_bytes(with->expected->metadata)),
            "%s has a wrong horizon or metadata", table_name(with->index));
    return SILL_OK;
}

sill_status compare_table(sill_table *table, enum table_index index,
                          const struct table_state *expected, struct scratch *scratch)
{
    const struct comparison with = {table, index, expected, scratch};
    PASS_ON(compare_scan(&with, index % 2 == 0 ? 0 : SILL_SCAN_BACKWARD));
    PASS_ON(compare_key_scan(&with, index % KEYS));
    PASS_ON(index == LISTS ? compare_lists(&with) : compare_gets(&with));
    return compare_extras(&with);
}

sill_status compare_store(sill_store *store, const struct state *expected, struct scratch *scratch)
{
    for (enum table_index index = 0; index < TABLES; index++) {
        sill_table *table = NULL;
        const sill_status status =
            EXPOSED(sill_table_open(store, table_name(index), NULL, &table, &test_error));
        PASS_ON(status == SILL_MISSING ? SILL_OK : status);
        EXPECT(expected->tables[index].exists ? SILL_OK : SILL_MISSING, status);
        if (status == SILL_OK) {
            PASS_ON(table_open(store, index, &table));
            PASS_ON(compare_table(table, index, &expected->tables[index], scratch));
        }
    }
    return SILL_OK;
}

sill_status compare_checkpoint(sill_store *store, const struct kept_state *expected,
                               struct scratch *scratch)
{
    sill_status status = EXPOSED(
        sill_store_find_checkpoint(store, expected->id, 0, NULL, &scratch->value, &test_error));
    PASS_ON(status);
    OK(status);
    REQUIRE(bytes_equal(bytes_of(scratch->value), item_bytes((uint16_t)expected->id)),
            "checkpoint %" PRId64 " has wrong metadata", expected->id);
    status = EXPOSED(sill_store_restore(store, expected->id, 0, &test_error));
    PASS_ON(status);
    OK(status);
    return compare_store(store, &expected->state, scratch);
}

bool lists_history(sill_store *store, const struct history *history)
{
    sill_checkpoint_info info = SILL_CHECKPOINT_INFO_INIT;
    size_t count = 0;
    for (; sill_store_checkpoint_at(store, count, &info, &test_error) == SILL_OK; count++) {
        if (count == history->count || info.id != history->kept[count].id ||
            info.is_current != (info.id == history->current_id)) {
            return false;
        }
    }
    return count == history->count;
}
