/* Copying entries into the caller's page. */
#ifndef STORE_PAGE_H
#define STORE_PAGE_H

#include "store/walk.h"

struct page_writer {
    sill_page *page;
    size_t rows_max;
    size_t bytes_max;
};

/* Empties the page. Limits of 0 are the defaults. */
struct page_writer page_begin(sill_page *page, size_t rows_max, size_t bytes_max);
/* Empties it again if `status` is a failure. */
sill_status page_end(const struct page_writer *writer, sill_status status);

static inline bool page_is_full(const struct page_writer *writer)
{
    return writer->page->count >= writer->rows_max ||
           writer->page->byte_memory.size >= writer->bytes_max;
}

static inline sill_row *page_rows(const sill_page *page)
{
    return page->row_memory.data;
}

sill_status page_add_address(struct page_writer *writer, const struct walk *walk,
                             sill_error *error);
/* The walk's entry, as one value. */
sill_status page_add_value(struct page_writer *writer, const struct walk *walk, sill_error *error);
/* Likewise from there on, until the walk ends or is at the last row of a full page. */
sill_status page_add_values(struct page_writer *writer, struct walk *walk, sill_error *error);
/* The items of the merger's entry from index `first_item`, until the page is full. `record_start`
 * is left at the index of the first item of the record that was read last. */
sill_status page_add_items(struct page_writer *writer, struct merger *merger, uint64_t first_item,
                           uint64_t *record_start, sill_error *error);
/* The same for a resumed walk, from an item that is not before the record that it was reading. */
sill_status page_add_more_items(struct page_writer *writer, struct merger *merger,
                                uint64_t first_item, uint64_t *record_start, sill_error *error);

#endif
