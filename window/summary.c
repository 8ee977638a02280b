#include "window/summary.h"

#include "base/error.h"
#include "window/copy.h"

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
static int128 split_of(const struct storage *storage, int128 end)
{
    const int64_t start = grid_start(storage->grid, end);
    const int64_t block = time_round_down(start, storage->block_size);
    return block == start ? start : (int128)block + storage->block_size;
}

sill_status summary_advance(const struct storage *storage, int128 end, sill_page *scratch,
                            sill_error *error)
{
    const int128 last_end = *storage->summary_end;
    if (end <= last_end) {
        return SILL_OK;
    }
    const int128 start = grid_start(storage->grid, end);
    const int128 split = split_of(storage, end);
    struct copy copy = {storage->accumulators, storage->summary, .unit = 1, storage->groups};
    TRY(copy_slices(copy, time_max(start, split_of(storage, last_end)), split, scratch, error));
    copy.unit = storage->block_size;
    TRY(copy_slices(copy, time_max(split, last_end), end, scratch, error));
    *storage->summary_end = end;
    return SILL_OK;
}

sill_status summary_merge(const struct storage *storage, const sill_op *ops, size_t count,
                          sill_error *error)
{
    const int128 end = *storage->summary_end;
    for (size_t i = 0; i < count; i++) {
        if (ops[i].address.time < end) {
            sill_address address = ops[i].address;
            if (address.time >= split_of(storage, end)) {
                address.time = time_round_down(address.time, storage->block_size);
            }
            TRY(sill_table_merge(storage->summary, &address, ops[i].value, error));
        }
    }
    return SILL_OK;
}
