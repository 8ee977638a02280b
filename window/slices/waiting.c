#include "window/slices/waiting.h"

#include "base/error.h"
#include "window/slices/copy.h"

sill_status waiting_merge(const struct slices *slices, sill_op *ops, size_t count,
                          sill_error *error)
{
    TRY(sill_table_apply(slices->waiting, ops, count, NULL, error));
    size_t behind = 0;
    for (size_t i = 0; i < count; i++) {
        if (ops[i].status == SILL_EXPIRED) {
            ops[behind++] = ops[i];
        }
    }
    return behind > 0 ? sill_table_apply(slices->accumulators, ops, behind, NULL, error) : SILL_OK;
}

sill_status waiting_admit(const struct slices *slices, int128 end, sill_page *scratch,
                          sill_error *error)
{
    sill_table_info info = SILL_TABLE_INFO_INIT;
    TRY(sill_table_get_info(slices->waiting, &info, error));
    if (end <= info.horizon) {
        return SILL_OK;
    }
    const struct copy copy = {slices->waiting, slices->accumulators, .unit = 1, SILL_GROUPS_ALL};
    TRY(copy_slices(copy, info.horizon, end, scratch, error));
    return purge_before(slices->waiting, end, error);
}
