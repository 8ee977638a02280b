/* Reading entries in order, deleting ranges, and frozen views.
 *
 * A scan holds nothing in the store. Each call fills a page and leaves a bookmark that says where
 * to go on, so a scan may be abandoned, and it sees the writes made ahead of it between calls. For
 * a state that stands still, scan a view. */
#ifndef SILL_SCAN_H
#define SILL_SCAN_H

#include "sill/table.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum sill_span_kind {
    SILL_SPAN_OPEN = 0,    /* No upper end. */
    SILL_SPAN_BEFORE = 1,  /* Below `to`. */
    SILL_SPAN_THROUGH = 2, /* Up to `to` itself. With `from` the same: exactly that. */
    SILL_SPAN_PREFIX = 3,  /* Through all that starts with `to`. With `from` the same: a prefix. */
} sill_span_kind;

/* Keys or fields from `from`, inclusive. All zeros is everything. */
typedef struct sill_span {
    sill_bytes from;
    sill_bytes to;
    uint32_t kind; /* A sill_span_kind. */
    uint32_t reserved;
} sill_span;

/* The entries that meet all four conditions. Group and time bounds are inclusive. */
typedef struct sill_range {
    uint32_t group_first;
    uint32_t group_last;
    int64_t time_first;
    int64_t time_last;
    sill_span key;
    sill_span field;
} sill_range;
/* clang-format off */
#define SILL_SPAN_ALL {{NULL, 0}, {NULL, 0}, SILL_SPAN_OPEN, 0}
#define SILL_RANGE_ALL {0, UINT32_MAX, INT64_MIN, INT64_MAX, SILL_SPAN_ALL, SILL_SPAN_ALL}
/* clang-format on */

/* Entries in the reverse order. The items of one list still come first to last. */
#define SILL_SCAN_BACKWARD 0x1U
/* The table's order across all buckets, rather than one bucket after another. */
#define SILL_SCAN_ACROSS_BUCKETS 0x2U
/* One row for each entry, a list too, with an empty value. */
#define SILL_SCAN_ADDRESSES_ONLY 0x4U

typedef struct sill_scan {
    uint32_t struct_size;
    uint32_t flags;
    uint32_t rows_max;  /* In one page. Default 1,024. */
    uint32_t bytes_max; /* A page ends once its keys and values reach this. Default 64 KiB. */
    sill_range range;
} sill_scan;
/* clang-format off */
#define SILL_SCAN_INIT {sizeof(sill_scan), 0, 0, 0, SILL_RANGE_ALL}
/* clang-format on */

/* An entry, or one item of a list. Its bytes are not aligned. */
typedef struct sill_row {
    sill_address address;
    sill_bytes value;
    uint64_t item; /* Its index in the list; 0 in other tables. */
} sill_row;

/* Owned by the caller. Start from all zeros, reuse it, and end with sill_page_free(). Its rows are
 * valid until it is next filled, and must not be the bounds of the call that fills it. */
typedef struct sill_page {
    const sill_row *rows;
    size_t count;
    uint32_t more; /* 1 if the page ended at a limit, and more rows may follow; else 0. */
    uint32_t reserved;
    sill_buffer row_memory; /* The library's. */
    sill_buffer byte_memory;
} sill_page;

SILL_API void sill_page_free(sill_page *page);

/* Fills `page` with the rows after `bookmark`, and moves `bookmark` past the last of them. An empty
 * bookmark (size 0) starts the scan; NULL reads just its first page. A bookmark is plain bytes that
 * name a place in the order: it stays good for the same scan across writes, restores and processes.
 * On failure the page is empty and the bookmark unchanged. */
SILL_API sill_status sill_table_scan(sill_table *table, const sill_scan *scan,
                                     sill_buffer *bookmark, sill_page *page, sill_error *error);

#define SILL_PEEK_SIZE_MAX ((size_t)64 << 10)

/* `row` lasts until this returns. Its value is at most the first SILL_PEEK_SIZE_MAX of `value_size`
 * bytes. Return false to end the call. It must not call into Sill. */
typedef bool (*sill_peeker)(void *context, const sill_row *row, uint64_t value_size);

/* Shows `peeker` the rows in `range`, in memory that does not depend on the size of any value: for
 * tools that measure a store or look into it. Partial results are not folded, but come as items.
 * `flags` is 0 or SILL_SCAN_ACROSS_BUCKETS. Other calls on the store wait meanwhile, so use a
 * read-only opening of a store that is at work. Such a one may take half of its pool's budget. */
SILL_API sill_status sill_table_peek(sill_table *table, const sill_range *range, uint32_t flags,
                                     sill_peeker peeker, void *context, sill_error *error);

/* The first `rows_max` (0 for 1,024) entries with times through `time_last`, by (time, group, key,
 * field): the timers that are due. For time-major tables that hold no lists. Delete the rows that
 * are dealt with, and ask again. `groups` is SILL_GROUPS_ALL, unless a rescale has brought together
 * groups with different watermarks. */
SILL_API sill_status sill_table_earliest(sill_table *table, sill_groups groups, int64_t time_last,
                                         uint32_t rows_max, sill_page *page, sill_error *error);

/* Deletes the entries in `range`. A bucket that it covers goes at a stroke, other entries one by
 * one: after a failure some may be left, and it can be called again. */
SILL_API sill_status sill_table_delete_range(sill_table *table, const sill_range *range,
                                             sill_error *error);

/* A piece of one list: up to `rows_max` items (0 for 1,024) from index `first_item`, and
 * fewer if they are large. Finding the start does not read the items before it. An absent list is
 * an empty one. */
SILL_API sill_status sill_table_read_list(sill_table *table, const sill_address *address,
                                          uint64_t first_item, uint32_t rows_max, sill_page *page,
                                          sill_error *error);

typedef struct sill_list_request {
    sill_address address;
    uint64_t next_item; /* The first that is wanted. It is moved past those that are given. */
    uint32_t row_count; /* Out: its rows in the page, which follow those of earlier requests. */
    uint32_t done;      /* Set to 1 once the list has ended. Such a request is passed over. */
} sill_list_request;

/* The items of many lists, one list after another. This is the fast way to read short lists, since
 * it overlaps their cache misses. While the page says `more`, call it again with the same requests.
 * Each call looks at them all, so give it hundreds, not millions. A failure moves none of them. */
SILL_API sill_status sill_table_read_lists(sill_table *table, sill_list_request *requests,
                                           size_t count, uint32_t rows_max, sill_page *page,
                                           sill_error *error);

/* The whole store as it was at one moment, whatever is written, purged or restored later. It copies
 * no entries and spills like live state, but it keeps files on disk until it is closed. */
typedef struct sill_view sill_view;

/* It reads and writes no file. */
SILL_API sill_status sill_view_open(sill_store *store, sill_view **view, sill_error *error);
/* A read-only table for the calls above, or SILL_MISSING. It is valid until the view closes, and
 * uses the live table's combiner. */
SILL_API sill_status sill_view_open_table(sill_view *view, const char *name, sill_table **table,
                                          sill_error *error);
/* NULL is allowed. */
SILL_API void sill_view_close(sill_view *view);

#ifdef __cplusplus
}
#endif
#endif
