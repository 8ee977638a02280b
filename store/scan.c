/* Scans, a page at a time.
 *
 * A bookmark is the last row's place:  u8 version, varint group, i64 time, varint index of the next
 * item (0: the entry is done), sized key, sized field. */
#include "base/options.h"
#include "store/page.h"

enum {
    KNOWN_FLAGS = SILL_SCAN_BACKWARD | SILL_SCAN_ACROSS_BUCKETS | SILL_SCAN_ADDRESSES_ONLY,
    BOOKMARK_VERSION = 1,
    BOOKMARK_OVERHEAD_MAX = 48,
    ONE_KEY_BUCKETS_AT_ONCE = 16,
};

struct place {
    bool known;
    sill_address address;
    uint64_t next_item;
};

struct scanning {
    struct walk walk;
    struct page_writer writer;
    uint32_t flags;
    bool gives_items;
    struct place resume;
};

static sill_status read_bookmark(const sill_buffer *bookmark, struct place *place,
                                 sill_error *error)
{
    if (bookmark == NULL || bookmark->size == 0) {
        return SILL_OK;
    }
    REQUIRE_ARGUMENT(bookmark->data, error);
    struct reader reader = reader_of((sill_bytes){bookmark->data, bookmark->size});
    const uint64_t version = read_fixed(&reader, 1);
    const uint64_t group = read_varint(&reader);
    place->address.group = (uint32_t)group;
    place->address.time = (int64_t)read_fixed(&reader, 8);
    place->next_item = read_varint(&reader);
    place->address.key = read_sized(&reader);
    place->address.field = read_sized(&reader);
    place->known = !reader.failed && reader.left == 0 && version == BOOKMARK_VERSION &&
                   group < SILL_GROUPS_MAX;
    return place->known
               ? SILL_OK
               : error_set(error, SILL_INVALID, "the bookmark is not one that a scan gave");
}

static sill_status write_bookmark(sill_buffer *bookmark, const sill_row *row, bool gives_items,
                                  sill_error *error)
{
    const sill_address *address = &row->address;
    TRY(sill_buffer_reserve(
        bookmark, BOOKMARK_OVERHEAD_MAX + address->key.size + address->field.size, error));
    uint8_t *start = bookmark->data;
    *start = BOOKMARK_VERSION;
    uint8_t *at = varint_write(start + 1, address->group);
    store_le64(at, (uint64_t)address->time);
    at = varint_write(at + 8, gives_items ? row->item + 1 : 0);
    bookmark->size = (size_t)(sized_write(sized_write(at, address->key), address->field) - start);
    return SILL_OK;
}

/* Until the walk ends or is at the last row of a full page. */
static sill_status add_entries(struct scanning *scanning, sill_error *error)
{
    struct walk *walk = &scanning->walk;
    struct page_writer *writer = &scanning->writer;
    if (!scanning->gives_items && (scanning->flags & SILL_SCAN_ADDRESSES_ONLY) == 0) {
        return page_add_values(writer, walk, error);
    }
    while (walk_is_valid(walk) && !page_is_full(writer)) {
        TRY(scanning->gives_items
                ? page_add_items(writer, walk->merger, 0, &walk->first_item, error)
                : page_add_address(writer, walk, error));
        TRY(page_is_full(writer) ? SILL_OK : walk_next(walk, error));
    }
    return SILL_OK;
}

/* Starts the walk after the bookmark, and adds the rest of the list that the bookmark lies in, if
 * any. */
static sill_status resume_walk(struct scanning *scanning, size_t first, size_t count,
                               sill_error *error)
{
    struct walk *walk = &scanning->walk;
    const struct place *resume = &scanning->resume;
    const bool inside_list = scanning->gives_items && resume->next_item > 0;
    if (walk_resume(walk, first, count, &resume->address) &&
        (!inside_list || resume->next_item > walk->first_item)) {
        TRY(inside_list ? page_add_more_items(&scanning->writer, walk->merger, resume->next_item,
                                              &walk->first_item, error)
                        : SILL_OK);
    } else {
        const struct bound from =
            bound_beside(&resume->address, COMPONENT_COUNT, inside_list == walk->range.backward);
        TRY(walk_start(walk, first, count, &from, error));
        if (!walk_is_valid(walk) ||
            !address_equal(merger_address(walk->merger), &resume->address)) {
            return SILL_OK;
        }
        TRY(page_add_items(&scanning->writer, walk->merger, resume->next_item, &walk->first_item,
                           error));
    }
    return page_is_full(&scanning->writer) ? SILL_OK : walk_next(walk, error);
}

static sill_status scan_buckets(struct scanning *scanning, size_t first, size_t count, bool resumes,
                                sill_error *error)
{
    struct walk *walk = &scanning->walk;
    TRY(resumes ? resume_walk(scanning, first, count, error)
                : walk_start(walk, first, count, NULL, error));
    TRY(add_entries(scanning, error));
    if (walk_is_valid(walk)) {
        walk->first_item = scanning->gives_items ? walk->first_item : UINT64_MAX;
        walk_pause(walk);
    }
    walk->entries = size_max(walk->entries, scanning->writer.page->count);
    walk_end(walk);
    return SILL_OK;
}

static sill_status scan_table(struct scanning *scanning, sill_table *table, const sill_range *range,
                              sill_error *error)
{
    const struct contents *contents = &table->contents;
    const bool backward = (scanning->flags & SILL_SCAN_BACKWARD) != 0;
    const bool across = (scanning->flags & SILL_SCAN_ACROSS_BUCKETS) != 0;
    const struct place *resume = &scanning->resume;
    scanning->gives_items =
        schema_reads_as_list(contents->schema) && (scanning->flags & SILL_SCAN_ADDRESSES_ONLY) == 0;
    TRY(walk_init(&scanning->walk, table, range, backward, error));

    struct time_range times = {scanning->walk.range.low.time, range->time_last};
    if (resume->known && !across) { /* The buckets behind the bookmark are done. */
        const int64_t time = resume->address.time;
        times.first = !backward && time > times.first ? time : times.first;
        times.last = backward && time < times.last ? time : times.last;
    }
    const size_t first = contents_bucket_index(contents, times.first);
    size_t end = 0;
    PARTITION_POINT(end, contents->bucket_count, contents->buckets[end]->times.first <= times.last);
    if (across && first < end) {
        return scan_buckets(scanning, first, end - first, resume->known, error);
    }
    /* For one key, merging buckets gives the same order, and asks their filters together. */
    const size_t step = range_has_one_key(&scanning->walk.range) ? ONE_KEY_BUCKETS_AT_ONCE : 1;
    for (size_t i = 0; first + i < end && !page_is_full(&scanning->writer); i += step) {
        const size_t count = size_min(step, end - first - i);
        const size_t nearest = backward ? end - 1 - i : first + i;
        const bool resumes =
            resume->known && bucket_holds(contents->buckets[nearest], resume->address.time);
        TRY(scan_buckets(scanning, backward ? nearest + 1 - count : nearest, count, resumes,
                         error));
    }
    return SILL_OK;
}

static sill_status scan_page(struct scanning *scanning, sill_table *table, const sill_scan *given,
                             sill_buffer *bookmark, sill_error *error)
{
    sill_scan scan;
    REQUIRE_ARGUMENT(given, error);
    TRY(options_read(&scan, sizeof scan, given, "sill_scan", error));
    TRY(options_check_flags(scan.flags, KNOWN_FLAGS, "sill_scan", error));
    TRY(range_check(&scan.range, error));
    TRY(read_bookmark(bookmark, &scanning->resume, error));
    sill_page *page = scanning->writer.page;
    scanning->writer = page_begin(page, scan.rows_max, scan.bytes_max);
    scanning->flags = scan.flags;
    TRY(table_lock_for_reading(table, error));
    TRY(table_end_reading(table, scan_table(scanning, table, &scan.range, error), error));
    return bookmark != NULL && page->count > 0
               ? write_bookmark(bookmark, &page_rows(page)[page->count - 1], scanning->gives_items,
                                error)
               : SILL_OK;
}

sill_status sill_table_scan(sill_table *table, const sill_scan *scan, sill_buffer *bookmark,
                            sill_page *page, sill_error *error)
{
    REQUIRE_ARGUMENT(page, error);
    struct scanning scanning = {.writer = page_begin(page, 0, 0)};
    const sill_status status = scan_page(&scanning, table, scan, bookmark, error);
    return page_end(&scanning.writer, status);
}
