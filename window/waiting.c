#include "window/waiting.h"

#include "base/bytes.h"
#include "base/error.h"

enum {
    MOVE_OPS_MAX = 128
};

sill_status waiting_merge(const struct storage *storage, sill_op *ops, size_t count,
                          sill_error *error)
{
    TRY(sill_table_apply(storage->waiting, ops, count, NULL, error));
    size_t behind = 0;
    for (size_t i = 0; i < count; i++) {
        if (ops[i].status == SILL_EXPIRED) {
            ops[behind++] = ops[i];
        }
    }
    return behind > 0 ? sill_table_apply(storage->accumulators, ops, behind, NULL, error) : SILL_OK;
}

static sill_status copy_rows(sill_table *to, const sill_page *page, sill_error *error)
{
    sill_op ops[MOVE_OPS_MAX];
    for (size_t done = 0; done < page->count; done += MOVE_OPS_MAX) {
        const size_t count = size_min(page->count - done, MOVE_OPS_MAX);
        for (size_t i = 0; i < count; i++) {
            const sill_row *row = &page->rows[done + i];
            ops[i] = (sill_op){.address = row->address, .value = row->value, .kind = SILL_OP_MERGE};
        }
        TRY(sill_table_apply(to, ops, count, NULL, error));
    }
    return SILL_OK;
}

static sill_status copy_slices(const struct storage *storage, const sill_scan *scan,
                               sill_buffer *token, sill_page *page, sill_error *error)
{
    do {
        TRY(sill_table_scan(storage->waiting, scan, token, page, error));
        TRY(copy_rows(storage->accumulators, page, error));
    } while (page->more);
    return SILL_OK;
}

sill_status waiting_admit(const struct storage *storage, int128 end, sill_page *scratch,
                          sill_error *error)
{
    sill_table_info info = SILL_TABLE_INFO_INIT;
    TRY(sill_table_get_info(storage->waiting, &info, error));
    if (end <= info.horizon) {
        return SILL_OK;
    }
    sill_scan scan = SILL_SCAN_INIT;
    scan.range.time_first = info.horizon;
    scan.range.time_last = time_clamp(end - 1);
    sill_buffer token = {0};
    const sill_status status = copy_slices(storage, &scan, &token, scratch, error);
    sill_buffer_free(&token);
    TRY(status);
    return purge_before(storage->waiting, end, error);
}
