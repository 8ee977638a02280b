#include "store/page.h"

enum {
    DEFAULT_ROWS_MAX = 1024,
    PREFETCH_DISTANCE = 16
};
#define DEFAULT_BYTES_MAX (64 * KIB)

struct page_writer page_begin(sill_page *page, size_t rows_max, size_t bytes_max)
{
    page->count = 0;
    page->more = 0;
    page->byte_memory.size = 0;
    return (struct page_writer){page, rows_max > 0 ? rows_max : DEFAULT_ROWS_MAX,
                                bytes_max > 0 ? bytes_max : DEFAULT_BYTES_MAX};
}

sill_status page_end(const struct page_writer *writer, sill_status status)
{
    sill_page *page = writer->page;
    page->rows = page_rows(page);
    page->more = status == SILL_OK && page_is_full(writer);
    page->count = status == SILL_OK ? page->count : 0;
    return status;
}

void sill_page_free(sill_page *page)
{
    if (page != NULL) {
        sill_buffer_free(&page->row_memory);
        sill_buffer_free(&page->byte_memory);
        *page = (sill_page){0};
    }
}

static void rebase(sill_bytes *bytes, const uint8_t *from, const uint8_t *to)
{
    bytes->data = to + ((const uint8_t *)bytes->data - from);
}

static sill_status grow(sill_page *page, size_t size, sill_error *error)
{
    TRY(sill_buffer_reserve(&page->row_memory, (page->count + 1) * sizeof(sill_row), error));
    sill_buffer *bytes = &page->byte_memory;
    if (bytes->size + size < bytes->capacity) {
        return SILL_OK;
    }
    sill_buffer grown = {0};
    TRY(sill_buffer_reserve(&grown, size_max(bytes->size + size + 1, 2 * bytes->capacity), error));
    grown.size = bytes->size;
    bytes_copy(grown.data, (sill_bytes){bytes->data, bytes->size});
    for (size_t i = 0; i < page->count; i++) {
        sill_row *row = &page_rows(page)[i];
        rebase(&row->address.key, bytes->data, grown.data);
        rebase(&row->address.field, bytes->data, grown.data);
        rebase(&row->value, bytes->data, grown.data);
    }
    sill_buffer_free(bytes);
    *bytes = grown;
    return SILL_OK;
}

/* With no `address`, the row shares that of the row before it. */
ALWAYS_INLINE sill_status add_row(sill_page *page, const sill_address *address, sill_bytes value,
                                  uint64_t item, sill_error *error)
{
    sill_buffer *bytes = &page->byte_memory;
    const size_t size =
        value.size + (address != NULL ? address->key.size + address->field.size : 0);
    if (UNLIKELY(bytes->size + size >= bytes->capacity ||
                 (page->count + 1) * sizeof(sill_row) > page->row_memory.capacity)) {
        TRY(grow(page, size, error));
    }
    sill_row *row = &page_rows(page)[page->count++];
    uint8_t *at = (uint8_t *)bytes->data + bytes->size;
    bytes->size += size;
    if (address != NULL) {
        uint8_t *field = bytes_copy(at, address->key);
        row->address = (sill_address){.key = {at, address->key.size},
                                      .field = {field, address->field.size},
                                      .time = address->time,
                                      .group = address->group};
        at = bytes_copy(field, address->field);
    } else {
        row->address = row[-1].address;
    }
    row->value = (sill_bytes){at, value.size};
    row->item = item;
    bytes_copy(at, value);
    return SILL_OK;
}

sill_status page_add_address(struct page_writer *writer, const struct walk *walk, sill_error *error)
{
    return add_row(writer->page, merger_address(walk->merger), (sill_bytes){NULL, 0}, 0, error);
}

ALWAYS_INLINE sill_status add_value(sill_page *page, const struct walk *walk,
                                    const sill_combiner *combiner, sill_error *error)
{
    const struct record *record = NULL;
    TRY(merger_first_record(walk->merger, &record, error));
    sill_bytes value = record->data;
    if (combiner != NULL && !is_folded(walk->merger, record)) {
        TRY(fold_entry(&walk->table->store->reader.folds[0], combiner, walk->merger, record, &value,
                       error));
    }
    return add_row(page, merger_address(walk->merger), value, 0, error);
}

sill_status page_add_value(struct page_writer *writer, const struct walk *walk, sill_error *error)
{
    return add_value(writer->page, walk, schema_combiner(walk->table->contents.schema), error);
}

/* Copies straight from the table, and leaves the cursor at the page's last row. */
static sill_status add_hot_values(struct page_writer *writer, struct hot_cursor *cursor,
                                  sill_error *error)
{
    const struct hot *hot = cursor->hot;
    const uint32_t *entries = cursor->entries;
    const size_t count = cursor->count;
    /* Locals, which the bytes that are written cannot alias. */
    sill_page page = *writer->page;
    const struct page_writer local = {&page, writer->rows_max, writer->bytes_max};
    sill_status status = SILL_OK;
    size_t index = cursor->index;
    for (; index < count && status == SILL_OK && !page_is_full(&local); index++) {
        if (index + PREFETCH_DISTANCE < count) {
            entry_prefetch_whole(hot_entry(hot, entries[index + PREFETCH_DISTANCE]));
        }
        struct entry *entry = hot_entry(hot, entries[index]);
        const sill_address address = entry_address(entry);
        const sill_bytes value = {entry_value(&hot->arena, entry), entry->value_size};
        status = add_row(&page, &address, value, 0, error);
    }
    *writer->page = page;
    hot_cursor_move(cursor, index - 1);
    return status;
}

sill_status page_add_values(struct page_writer *writer, struct walk *walk, sill_error *error)
{
    const sill_combiner *combiner = schema_combiner(walk->table->contents.schema);
    struct hot_cursor *cursor = walk_plain_table(walk);
    while (walk_is_valid(walk) && !page_is_full(writer)) {
        TRY(cursor != NULL ? add_hot_values(writer, cursor, error)
                           : add_value(writer->page, walk, combiner, error));
        TRY(page_is_full(writer) ? SILL_OK : walk_next(walk, error));
    }
    return SILL_OK;
}

sill_status page_add_items(struct page_writer *writer, struct merger *merger, uint64_t first_item,
                           uint64_t *record_start, sill_error *error)
{
    const struct record *record = NULL;
    TRY(merger_seek_item(merger, first_item, &record, record_start, error));
    return page_add_more_items(writer, merger, first_item, record_start, error);
}

sill_status page_add_more_items(struct page_writer *writer, struct merger *merger,
                                uint64_t first_item, uint64_t *record_start, sill_error *error)
{
    const struct record *record = &merger_reading(merger)->record;
    for (uint64_t item = *record_start;; *record_start = item) {
        struct reader items = reader_of(record->data);
        for (uint32_t left = record->count; left > 0; left--, item++) {
            const sill_bytes value = record_next_item(record, &items);
            if (item >= first_item) {
                TRY(add_row(writer->page, item == first_item ? &record->address : NULL, value, item,
                            error));
            }
            if (page_is_full(writer)) {
                return SILL_OK;
            }
        }
        if (merger_is_at_last_record(merger)) {
            return SILL_OK;
        }
        TRY(merger_next_record(merger, &record, error));
    }
}
