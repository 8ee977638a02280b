#include "window/slices/copy.h"

#include "base/bytes.h"
#include "base/error.h"

enum {
    COPY_OPS_MAX = 128
};

static sill_status copy_rows(struct copy copy, const sill_page *page, sill_error *error)
{
    sill_op ops[COPY_OPS_MAX];
    for (size_t done = 0; done < page->count; done += COPY_OPS_MAX) {
        const size_t count = size_min(page->count - done, COPY_OPS_MAX);
        for (size_t i = 0; i < count; i++) {
            const sill_row *row = &page->rows[done + i];
            ops[i] = (sill_op){.address = row->address, .value = row->value, .kind = SILL_OP_MERGE};
            ops[i].address.time = time_round_down(row->address.time, copy.unit);
        }
        TRY(sill_table_apply(copy.to, ops, count, NULL, error));
    }
    return SILL_OK;
}

static sill_status copy_pages(struct copy copy, const sill_scan *scan, sill_buffer *bookmark,
                              sill_page *page, sill_error *error)
{
    do {
        TRY(sill_table_scan(copy.from, scan, bookmark, page, error));
        TRY(copy_rows(copy, page, error));
    } while (page->more);
    return SILL_OK;
}

sill_status copy_slices(struct copy copy, int128 start, int128 end, sill_page *scratch,
                        sill_error *error)
{
    if (start >= end || start > INT64_MAX) {
        return SILL_OK;
    }
    sill_scan scan = SILL_SCAN_INIT;
    scan.range = range_of_groups(copy.groups);
    scan.range.time_first = time_clamp(start);
    scan.range.time_last = time_clamp(end - 1);
    sill_buffer bookmark = {0};
    const sill_status status = copy_pages(copy, &scan, &bookmark, scratch, error);
    sill_buffer_free(&bookmark);
    return status;
}
