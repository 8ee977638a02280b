#include "window/operator/lanes.h"

#include "window/common/damage.h"

static sill_status damaged(sill_error *error)
{
    return state_is_damaged("the progress of the windows", error);
}

static size_t lanes_made(const struct lanes *lanes)
{
    return lanes->memory.size / sizeof *lanes->at;
}

/* Makes sure of a lane at index `count`. */
static sill_status reserve_lane(struct lanes *lanes, sill_error *error)
{
    static const struct progress blank;
    if (lanes->count == lanes_made(lanes)) {
        TRY(append_bytes(&lanes->memory, (sill_bytes){&blank, sizeof blank}, error));
        lanes->at = lanes->memory.data;
    }
    return SILL_OK;
}

static sill_address fold_address(const struct progress *lane)
{
    return (sill_address){.group = lane->fold.group};
}

static sill_status load_fold(struct lanes *lanes, struct progress *lane, sill_error *error)
{
    lanes->had_fold = true;
    const sill_address address = fold_address(lane);
    const sill_status status =
        sill_table_get(lanes->table, &address, &lane->fold.accumulator, error);
    return status == SILL_NOT_FOUND ? damaged(error) : status;
}

static sill_status load_share(struct lanes *lanes, sill_groups groups, sill_bytes metadata,
                              sill_error *error)
{
    if (metadata.size == 0) {
        TRY(reserve_lane(lanes, error));
        progress_begin(&lanes->at[lanes->count++], groups);
        return SILL_OK;
    }
    struct reader reader = reader_of(metadata);
    while (groups.first < groups.end) {
        TRY(reserve_lane(lanes, error));
        struct progress *lane = &lanes->at[lanes->count];
        TRY(progress_decode(lane, &reader, error));
        if (reader.failed || lane->groups.first > groups.first) {
            return damaged(error);
        }
        if (lane->groups.end > groups.first) {
            progress_clip(lane, groups);
            TRY(lane->fold.open ? load_fold(lanes, lane, error) : SILL_OK);
            groups.first = lane->groups.end;
            lanes->count++;
        }
    }
    return SILL_OK;
}

static sill_status encode(const struct lanes *lanes, sill_buffer *to, sill_error *error)
{
    to->size = 0;
    for (size_t i = 0; i < lanes->count; i++) {
        TRY(progress_encode(&lanes->at[i], to, error));
    }
    return SILL_OK;
}

sill_status lanes_load(struct lanes *lanes, sill_error *error)
{
    lanes->count = 0;
    lanes->had_fold = false;
    sill_share share = SILL_SHARE_INIT;
    for (size_t i = 0; share.groups.end < lanes->owned.end; i++) {
        const sill_status status =
            sill_table_share_at(lanes->table, i, &share, &lanes->loaded, error);
        TRY(status == SILL_NOT_FOUND ? damaged(error) : status);
        TRY(load_share(lanes, share.groups, bytes_of(&lanes->loaded), error));
    }
    const bool has_all = share.groups.first == lanes->owned.first && lanes->loaded.size > 0;
    return has_all ? SILL_OK : encode(lanes, &lanes->loaded, error);
}

/* A fold changes only as its scan moves on, so the metadata shows every change. */
sill_status lanes_save(struct lanes *lanes, bool *changed, sill_error *error)
{
    TRY(encode(lanes, &lanes->encoded, error));
    *changed = !bytes_equal(bytes_of(&lanes->encoded), bytes_of(&lanes->loaded));
    if (!*changed) {
        return SILL_OK;
    }
    if (lanes->had_fold) {
        TRY(sill_table_delete_range(lanes->table, &(sill_range)SILL_RANGE_ALL, error));
    }
    lanes->had_fold = false;
    for (const struct progress *lane = lanes->at; lane < lanes->at + lanes->count; lane++) {
        if (lane->fold.open) {
            lanes->had_fold = true;
            const sill_address address = fold_address(lane);
            TRY(sill_table_put(lanes->table, &address, bytes_of(&lane->fold.accumulator), error));
        }
    }
    const sill_buffer spare = lanes->loaded;
    lanes->loaded = lanes->encoded;
    lanes->encoded = spare;
    return sill_table_set_metadata(lanes->table, bytes_of(&lanes->loaded), error);
}

void lanes_join(struct lanes *lanes, size_t index)
{
    struct progress *next = &lanes->at[index + 1];
    const struct progress spare = *next;
    progress_absorb(&lanes->at[index], next);
    lanes->count--;
    memmove(next, next + 1, (lanes->count - index - 1) * sizeof *next);
    lanes->at[lanes->count] = spare;
}

void lanes_free(struct lanes *lanes)
{
    for (size_t i = 0; i < lanes_made(lanes); i++) {
        progress_free(&lanes->at[i]);
    }
    sill_buffer_free(&lanes->memory);
    sill_buffer_free(&lanes->loaded);
    sill_buffer_free(&lanes->encoded);
}
