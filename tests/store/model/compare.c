#include "store/model/compare.h"

#include <stdio.h>
#include <stdlib.h>

#include "store/combiners.h"

enum {
    ROWS_DEFAULT = 1024,
    BYTES_DEFAULT = 64 << 10,
    SHOWN_BYTES = 12
};

/* The rows that a read has yet to give. */
struct expectation {
    struct reference selection;
    bool addresses_only;
    size_t entry;
    uint64_t item;
    sill_bytes *items; /* Of that entry, once a row has needed them. */
};

static const char *hex(char out[2 * SHOWN_BYTES + 1], sill_bytes bytes)
{
    out[0] = 0;
    for (size_t i = 0; i < bytes.size && i < SHOWN_BYTES; i++) {
        (void)snprintf(out + 2 * i, 3, "%02x", ((const uint8_t *)bytes.data)[i]);
    }
    return out;
}

const char *describe(const sill_address *address)
{
    static char descriptions[2][200];
    static size_t turn;
    char *description = descriptions[turn++ % 2];
    char key[2 * SHOWN_BYTES + 1];
    char field[2 * SHOWN_BYTES + 1];
    (void)snprintf(description, sizeof *descriptions,
                   "(group %u, key %zu:%s, time %" PRId64 ", field %zu:%s)", address->group,
                   address->key.size, hex(key, address->key), address->time, address->field.size,
                   hex(field, address->field));
    return description;
}

static void compare_address(const sill_address *found, const sill_address *expected)
{
    static const struct order any_order = {0};
    REQUIRE(order_compare(&any_order, found, expected) == 0, "got the row %s, not %s",
            describe(found), describe(expected));
}

static struct order order_of_scan(const struct reference *reference, const sill_scan *scan)
{
    const bool time_major = (reference->options.flags & SILL_TABLE_TIME_MAJOR) != 0;
    const bool across_buckets = (scan->flags & SILL_SCAN_ACROSS_BUCKETS) != 0;
    return (struct order){
        .bucket_span = across_buckets ? 0 : reference->options.bucket_span,
        .parts = time_major ? BY_GROUP_TIME_KEY : BY_GROUP_KEY_TIME,
        .backward = (scan->flags & SILL_SCAN_BACKWARD) != 0,
    };
}

static bool gives_items(const struct expectation *expected)
{
    return expected->selection.options.rule == SILL_RULE_APPEND && !expected->addresses_only;
}

static bool expects_more(const struct expectation *expected)
{
    return expected->entry < expected->selection.count;
}

/* Moves to the row after `item` of the present entry. */
static void pass_item(struct expectation *expected, uint64_t item)
{
    expected->item = item + 1;
    if (!gives_items(expected) ||
        item >= expected->selection.entries[expected->entry].last->index) {
        expected->entry++;
        expected->item = 0;
        free(expected->items);
        expected->items = NULL;
    }
}

static void expectation_free(struct expectation *expected)
{
    free(expected->items);
    reference_free(&expected->selection);
}

static bool has_expected_value(struct expectation *expected, const struct entry *entry,
                               sill_bytes value)
{
    if (expected->addresses_only) {
        return value.size == 0;
    }
    if (!gives_items(expected)) {
        return reference_value_is(&expected->selection, entry->last, value);
    }
    if (expected->items == NULL) {
        expected->items = pieces_in_order(entry->last);
    }
    return bytes_equal(expected->items[expected->item], value);
}

/* Returns the reference's own copy of the row's address, which outlives the page. */
static sill_address compare_row(struct expectation *expected, const sill_row *row)
{
    REQUIRE(expects_more(expected), "got the row %s after the last", describe(&row->address));
    const struct entry *entry = &expected->selection.entries[expected->entry];
    compare_address(&row->address, &entry->address);
    REQUIRE(row->item == expected->item, "%s gave item %" PRIu64 ", not %" PRIu64,
            describe(&row->address), row->item, expected->item);
    REQUIRE(has_expected_value(expected, entry, row->value),
            "%s, item %" PRIu64 ", has a wrong value of %zu bytes", describe(&row->address),
            row->item, row->value.size);
    pass_item(expected, expected->item);
    return entry->address;
}

static void compare_end(const struct expectation *expected, const sill_page *page)
{
    REQUIRE(page->more || !expects_more(expected), "the rows ended before %s, item %" PRIu64,
            describe(&expected->selection.entries[expected->entry].address), expected->item);
}

/* How often the address of a list counts is left open, so each check takes the kinder sum. */
static void check_page_limits(const sill_scan *scan, const sill_page *page)
{
    const size_t rows_max = scan->rows_max != 0 ? scan->rows_max : ROWS_DEFAULT;
    const size_t bytes_max = scan->bytes_max != 0 ? scan->bytes_max : BYTES_DEFAULT;
    REQUIRE(page->count <= rows_max, "a page has %zu rows", page->count);
    size_t value_bytes = 0;
    size_t address_bytes = 0;
    for (size_t i = 0; i < page->count; i++) {
        REQUIRE(value_bytes < bytes_max, "a page went on after %zu bytes", value_bytes);
        value_bytes += page->rows[i].value.size;
        address_bytes += page->rows[i].address.key.size + page->rows[i].address.field.size;
    }
    REQUIRE(!page->more || page->count == rows_max || value_bytes + address_bytes >= bytes_max,
            "a page of %zu rows and %zu bytes ended at no limit", page->count,
            value_bytes + address_bytes);
}

static struct expectation expect_after(const struct reference *reference,
                                       const struct cursor *cursor)
{
    const struct order order = order_of_scan(reference, &cursor->scan);
    struct expectation expected = {
        .selection = reference_select(reference, &cursor->scan.range, order),
        .addresses_only = (cursor->scan.flags & SILL_SCAN_ADDRESSES_ONLY) != 0,
    };
    while (cursor->has_moved && expects_more(&expected)) {
        const sill_address *next = &expected.selection.entries[expected.entry].address;
        const int sign = order_compare(&order, next, &cursor->address);
        if (sign == 0) {
            pass_item(&expected, cursor->item);
        }
        if (sign >= 0) {
            break;
        }
        expected.entry++;
    }
    return expected;
}

bool compare_scan(sill_table *table, const struct reference *reference, struct cursor *cursor,
                  size_t pages_max)
{
    struct expectation expected = expect_after(reference, cursor);
    sill_page page = {0};
    bool more = true;
    for (size_t pages = 0; more && pages < pages_max; pages++) {
        OK(sill_table_scan(table, &cursor->scan, &cursor->bookmark, &page, &test_error));
        for (size_t i = 0; i < page.count; i++) {
            cursor->address = compare_row(&expected, &page.rows[i]);
            cursor->item = page.rows[i].item;
            cursor->has_moved = true;
        }
        compare_end(&expected, &page);
        check_page_limits(&cursor->scan, &page);
        more = page.more != 0;
    }
    sill_page_free(&page);
    expectation_free(&expected);
    return more;
}

/* For the reads that give one page and no bookmark. */
static void compare_page(struct expectation *expected, sill_page *page)
{
    for (size_t i = 0; i < page->count; i++) {
        (void)compare_row(expected, &page->rows[i]);
    }
    compare_end(expected, page);
    sill_page_free(page);
    expectation_free(expected);
}

void compare_earliest(sill_table *table, const struct reference *reference, int64_t time_last,
                      uint32_t rows_max)
{
    sill_page page = {0};
    OK(sill_table_earliest(table, SILL_GROUPS_ALL, time_last, rows_max, &page, &test_error));
    sill_range due = SILL_RANGE_ALL;
    due.time_last = time_last;
    struct expectation expected = {
        .selection = reference_select(reference, &due, (struct order){.parts = BY_TIME_GROUP_KEY})};
    const size_t due_count = expected.selection.count;
    REQUIRE(page.count == (due_count < rows_max ? due_count : rows_max),
            "asked for %u of %zu due entries and got %zu", rows_max, due_count, page.count);
    compare_page(&expected, &page);
}

static sill_range range_of_address(const sill_address *address)
{
    return (sill_range){address->group,
                        address->group,
                        address->time,
                        address->time,
                        {address->key, address->key, SILL_SPAN_THROUGH, 0},
                        {address->field, address->field, SILL_SPAN_THROUGH, 0}};
}

void compare_list(sill_table *table, const struct reference *reference, const sill_address *address,
                  uint64_t first_item, uint32_t rows_max)
{
    const struct entry *entry = reference_find(reference, address);
    const uint64_t size = entry != NULL ? entry->last->index + 1 : 0;

    sill_page page = {0};
    OK(sill_table_read_list(table, address, first_item, rows_max, &page, &test_error));
    REQUIRE(page.count <= (rows_max != 0 ? rows_max : ROWS_DEFAULT) &&
                (page.count > 0) == (first_item < size),
            "asked %s for %u items from %" PRIu64 " of %" PRIu64 " and got %zu", describe(address),
            rows_max, first_item, size, page.count);
    const sill_range range = range_of_address(address);
    struct expectation expected = {.selection =
                                       reference_select(reference, &range, (struct order){0})};
    if (entry != NULL && first_item > 0) {
        pass_item(&expected, first_item - 1);
    }
    compare_page(&expected, &page);
}

/* The rows that a page has for one request, which has been moved past them. */
static void compare_request(const struct reference *reference, const sill_list_request *request,
                            const sill_row *rows)
{
    const sill_range range = range_of_address(&request->address);
    struct expectation expected = {.selection =
                                       reference_select(reference, &range, (struct order){0})};
    const uint64_t first_item = request->next_item - request->row_count;
    if (expects_more(&expected) && first_item > 0) {
        pass_item(&expected, first_item - 1);
    }
    for (size_t i = 0; i < request->row_count; i++) {
        (void)compare_row(&expected, &rows[i]);
    }
    REQUIRE(!request->done || !expects_more(&expected), "%s is done before item %" PRIu64,
            describe(&request->address), expected.item);
    expectation_free(&expected);
}

void compare_lists(sill_table *table, const struct reference *reference,
                   sill_list_request *requests, size_t count, uint32_t rows_max, size_t pages_max)
{
    sill_page page = {.more = 1};
    for (size_t pages = 0; page.more && pages < pages_max; pages++) {
        OK(sill_table_read_lists(table, requests, count, rows_max, &page, &test_error));
        size_t row = 0;
        for (const sill_list_request *request = requests; request < requests + count; request++) {
            REQUIRE(row + request->row_count <= page.count, "the requests claim too many rows");
            REQUIRE(request->done || page.more, "%s was left out", describe(&request->address));
            if (request->row_count > 0 || !page.more) {
                compare_request(reference, request,
                                request->row_count > 0 ? &page.rows[row] : NULL);
            }
            row += request->row_count;
        }
        REQUIRE(row == page.count && (row > 0 || !page.more), "%zu of %zu rows are claimed", row,
                page.count);
    }
    sill_page_free(&page);
}

void compare_get(sill_table *table, const struct reference *reference, const sill_address *address)
{
    const struct entry *entry = reference_find(reference, address);
    sill_buffer value = {0};
    buffer_assign(&value, text("stale"));
    const sill_status status = sill_table_get(table, address, &value, &test_error);
    REQUIRE(status == (entry != NULL ? SILL_OK : SILL_NOT_FOUND), "a get of %s gave %s. %s",
            describe(address), sill_status_name(status), status < 0 ? test_error.message : "");
    REQUIRE(entry != NULL ? reference_value_is(reference, entry->last, bytes_of(value))
                          : value.size == 0,
            "a get of %s gave a wrong value of %zu bytes", describe(address), value.size);
    sill_buffer_free(&value);
}

void compare_description(sill_table *table, const struct reference *reference)
{
    const sill_table_options *options = &reference->options;
    sill_table_info info = SILL_TABLE_INFO_INIT;
    OK(sill_table_get_info(table, &info, &test_error));
    REQUIRE(info.flags == options->flags && info.bucket_span == options->bucket_span &&
                info.rule == options->rule &&
                strcmp(info.combiner_name,
                       options->combiner != NULL ? options->combiner->name : "") == 0,
            "the table %s has other options than it was made with", info.name);
    REQUIRE(info.horizon == reference->horizon, "the horizon is %" PRId64 ", not %" PRId64,
            info.horizon, reference->horizon);

    sill_buffer metadata = {0};
    OK(sill_table_get_metadata(table, &metadata, &test_error));
    REQUIRE(bytes_equal(bytes_of(metadata), reference->metadata), "wrong table metadata");
    sill_buffer_free(&metadata);

    if ((options->flags & SILL_TABLE_COUNTED) != 0) {
        uint64_t count = UINT64_MAX;
        OK(sill_table_count(table, &count, &test_error));
        REQUIRE(count == reference->count, "counted %" PRIu64 ", not %zu", count, reference->count);
    }
}

/* The bucket that holds `time` must be there, and reach just as far as it should. */
static void compare_bucket(sill_table *table, int64_t span, int64_t time)
{
    sill_bucket_info info = SILL_BUCKET_INFO_INIT;
    OK(sill_table_find_bucket(table, time, &info, &test_error));
    const int64_t bucket = bucket_of(time, span);
    REQUIRE(bucket_of(info.time_first, span) == bucket &&
                bucket_of(info.time_last, span) == bucket &&
                (info.time_first == INT64_MIN || bucket_of(info.time_first - 1, span) != bucket) &&
                (info.time_last == INT64_MAX || bucket_of(info.time_last + 1, span) != bucket),
            "the bucket of %" PRId64 " runs from %" PRId64 " to %" PRId64, time, info.time_first,
            info.time_last);
    REQUIRE(info.records > 0, "the bucket of %" PRId64 " has no records", time);
}

void compare_whole(sill_table *table, const struct reference *reference)
{
    compare_description(table, reference);
    for (size_t i = 0; i < reference->count; i += 16) {
        compare_bucket(table, reference->options.bucket_span, reference->entries[i].address.time);
    }
    struct cursor cursor = {.scan = SILL_SCAN_INIT};
    (void)compare_scan(table, reference, &cursor, SIZE_MAX);
    sill_buffer_free(&cursor.bookmark);
}

void compare_raw(sill_table *table, const struct reference *reference)
{
    sill_scan scan = SILL_SCAN_INIT;
    scan.rows_max = UINT32_MAX;
    scan.bytes_max = UINT32_MAX;
    sill_page page = {0};
    OK(sill_table_scan(table, &scan, NULL, &page, &test_error));

    struct expectation expected = {
        .selection = reference_select(reference, &scan.range, order_of_scan(reference, &scan))};
    sill_buffer folded = {0};
    for (size_t i = 0; i < page.count;) {
        sill_row whole = page.rows[i++];
        buffer_assign(&folded, whole.value);
        for (uint64_t item = 1; i < page.count && page.rows[i].item == item; item++, i++) {
            compare_address(&page.rows[i].address, &whole.address);
            combiner_fold(reference->options.combiner, &folded, page.rows[i].value);
        }
        whole.value = bytes_of(folded);
        (void)compare_row(&expected, &whole);
    }
    REQUIRE(!page.more, "a page without limits ended at one");
    compare_end(&expected, &page);
    sill_buffer_free(&folded);
    sill_page_free(&page);
    expectation_free(&expected);
}
