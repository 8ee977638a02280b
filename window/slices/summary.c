#include "window/slices/summary.h"

#include "base/error.h"
#include "window/slices/copy.h"

enum {
    SLIDES_MIN = 16 /* With fewer, there is little to save but still two copies to make. */
};

int64_t summary_block_size(const struct grid *grid)
{
    const int128 slides = grid->size / grid->slide;
    if (slides < SLIDES_MIN) {
        return 0;
    }
    /* A pane folds half a block's slices on average, and slides / block blocks. */
    int128 block = 2;
    while (block * block < slides) {
        block *= 2;
    }
    return (int64_t)(block * grid->slide);
}

/* The first time from the window's start on at which a block starts. */
static int128 split_of(const struct slices *slices, int128 end)
{
    const int64_t start = grid_start(slices->grid, end);
    const int64_t block = time_round_down(start, slices->block_size);
    return block == start ? start : (int128)block + slices->block_size;
}

sill_status summary_advance(const struct slices *slices, int128 end, sill_page *scratch,
                            sill_error *error)
{
    const int128 last_end = *slices->summary_end;
    if (end <= last_end) {
        return SILL_OK;
    }
    const int128 start = grid_start(slices->grid, end);
    const int128 split = split_of(slices, end);
    struct copy copy = {slices->accumulators, slices->summary, .unit = 1, slices->groups};
    TRY(copy_slices(copy, time_max(start, split_of(slices, last_end)), split, scratch, error));
    copy.unit = slices->block_size;
    TRY(copy_slices(copy, time_max(split, last_end), end, scratch, error));
    *slices->summary_end = end;
    return SILL_OK;
}

sill_status summary_merge(const struct slices *slices, const sill_op *ops, size_t count,
                          sill_error *error)
{
    const int128 end = *slices->summary_end;
    for (size_t i = 0; i < count; i++) {
        if (ops[i].address.time < end) {
            sill_address address = ops[i].address;
            if (address.time >= split_of(slices, end)) {
                address.time = time_round_down(address.time, slices->block_size);
            }
            TRY(sill_table_merge(slices->summary, &address, ops[i].value, error));
        }
    }
    return SILL_OK;
}
