#include "spill/run_cursor.h"

#include "spill/block_cursor.h"

enum {
    PREFETCH_BYTES = 192
};

struct run_cursor {
    struct cursor base;
    size_t record_start; /* In the loaded records. */
    size_t record_end;
    struct run_format format;
    uint32_t group_first; /* The run's, which end it as its own ends do. */
    uint32_t group_last;
    struct block_cursor blocks;
    struct buffer starts; /* The u32 start of each record, made for the first step back. */
    struct buffer kept;   /* The current key and field, while the records cannot hold them. */
    size_t held_bytes;
};

static struct run_cursor *run_cursor_of(struct cursor *cursor)
{
    return CONTAINER_OF(cursor, struct run_cursor, base);
}

static void account(struct run_cursor *cursor)
{
    const size_t held = sizeof *cursor + block_cursor_bytes(&cursor->blocks) +
                        cursor->starts.capacity + cursor->kept.capacity;
    cursor->blocks.budget->held_bytes += held - cursor->held_bytes;
    cursor->held_bytes = held;
}

/* Takes the outcome of a move of the block cursor. */
static sill_status moved(struct run_cursor *cursor, sill_status status)
{
    cursor->starts.size = 0;
    cursor->base.asleep = false;
    cursor->base.valid = false;
    cursor->base.cut_bytes = cursor->blocks.cut_bytes;
    account(cursor);
    return status;
}

static struct reader records_from(const struct run_cursor *cursor, size_t start)
{
    return reader_of(
        (sill_bytes){cursor->blocks.records.data + start, cursor->blocks.records.size - start});
}

static sill_status malformed(const struct run_cursor *cursor, sill_error *error)
{
    return run_file_damaged(block_cursor_file(&cursor->blocks), "a block's records are malformed",
                            error);
}

static sill_status read_record(struct run_cursor *cursor, size_t start, sill_error *error)
{
    struct reader reader = records_from(cursor, start);
    const bool whole = record_read(&reader, cursor->format.time_base, &cursor->base.record);
    cursor->base.valid = whole && cursor->base.record.address.group - cursor->group_first <=
                                      cursor->group_last - cursor->group_first;
    cursor->record_start = start;
    cursor->record_end = cursor->blocks.records.size - reader.left;
    return whole ? SILL_OK : malformed(cursor, error);
}

static sill_status wake(struct cursor *base, sill_error *error)
{
    struct run_cursor *cursor = run_cursor_of(base);
    if (!base->asleep) {
        return SILL_OK;
    }
    TRY(moved(cursor, block_cursor_wake(&cursor->blocks, &cursor->record_start, error)));
    return read_record(cursor, cursor->record_start, error);
}

static sill_status keep_address(struct run_cursor *cursor, sill_error *error)
{
    sill_address *address = &cursor->base.record.address;
    return address->key.data == cursor->kept.data ? SILL_OK
                                                  : address_keep(address, &cursor->kept, error);
}

static sill_status go_to_sleep(struct cursor *base, sill_error *error)
{
    struct run_cursor *cursor = run_cursor_of(base);
    if (base->valid) {
        TRY(keep_address(cursor, error));
    }
    block_cursor_sleep(&cursor->blocks);
    buffer_free(&cursor->starts);
    base->asleep = true;
    account(cursor);
    return SILL_OK;
}

static sill_status enter_next_block(struct run_cursor *cursor, sill_error *error)
{
    const sill_status status = moved(cursor, block_cursor_next(&cursor->blocks, error));
    TRY(status);
    return status == SILL_OK ? read_record(cursor, 0, error) : SILL_OK;
}

ALWAYS_INLINE sill_status step_forward(struct run_cursor *cursor, sill_error *error)
{
    if (UNLIKELY(cursor->record_end >= cursor->blocks.records.size)) {
        return enter_next_block(cursor, error);
    }
    /* Another core may have decoded them, and many cursors are too many for the hardware. */
    prefetch(cursor->blocks.records.data + cursor->record_end + PREFETCH_BYTES);
    prefetch(cursor->blocks.records.data + cursor->record_end + PREFETCH_BYTES + CACHE_LINE_BYTES);
    return read_record(cursor, cursor->record_end, error);
}

static sill_status find_record_starts(struct run_cursor *cursor, sill_error *error)
{
    struct reader reader = records_from(cursor, 0);
    struct record record;
    while (reader.left > 0 && !reader.failed) {
        buffer_put_fixed(&cursor->starts, cursor->blocks.records.size - reader.left, 4);
        record_read(&reader, 0, &record);
    }
    const sill_status status =
        reader.failed ? malformed(cursor, error) : buffer_status(&cursor->starts, error);
    if (status != SILL_OK) {
        buffer_free(&cursor->starts);
    }
    account(cursor);
    return status;
}

static sill_status step_back(struct run_cursor *cursor, sill_error *error)
{
    if (cursor->record_start == 0) {
        const sill_status status = moved(cursor, block_cursor_previous(&cursor->blocks, error));
        if (status != SILL_OK) {
            return status == SILL_NOT_FOUND ? SILL_OK : status;
        }
        cursor->record_start = cursor->blocks.records.size;
    }
    if (cursor->starts.size == 0) {
        TRY(find_record_starts(cursor, error));
    }
    const uint8_t *starts = cursor->starts.data;
    size_t after = 0;
    PARTITION_POINT(after, cursor->starts.size / 4,
                    load_le32(starts + 4 * after) < cursor->record_start);
    return read_record(cursor, load_le32(starts + 4 * (after - 1)), error);
}

/* For a bound that lies after all of the block. */
static sill_status check_next_block(struct run_cursor *cursor, const struct bound *bound,
                                    sill_error *error)
{
    const sill_status status = moved(cursor, block_cursor_next(&cursor->blocks, error));
    if (status != SILL_OK) {
        return status == SILL_NOT_FOUND ? SILL_OK : status;
    }
    TRY(read_record(cursor, 0, error));
    return record_is_before(cursor->format.order, &cursor->base.record, bound)
               ? block_cursor_misled(&cursor->blocks, error)
               : SILL_OK;
}

/* To the nearest record on that side of the bound. */
static sill_status seek_record(struct run_cursor *cursor, const struct bound *bound, bool backward,
                               sill_error *error)
{
    TRY(moved(cursor, block_cursor_seek(&cursor->blocks, bound, error)));
    const struct run_format format = cursor->format;
    const struct block_place place = cursor->blocks.place;
    const size_t size = cursor->blocks.records.size;
    size_t before = SIZE_MAX;
    size_t after = 0;
    for (struct reader reader = records_from(cursor, 0); reader.left > 0;
         after = size - reader.left) {
        struct record record;
        if (!record_read(&reader, format.time_base, &record)) {
            return malformed(cursor, error);
        }
        if (!record_is_before(format.order, &record, bound)) {
            break;
        }
        before = after;
    }
    if (before == SIZE_MAX && place.offset > 0) {
        return block_cursor_misled(&cursor->blocks, error);
    }
    if (!backward) {
        return after < size ? read_record(cursor, after, error)
                            : check_next_block(cursor, bound, error);
    }
    if (after == size) {
        TRY(check_next_block(cursor, bound, error));
        TRY(moved(cursor, block_cursor_jump(&cursor->blocks, place, error)));
    }
    return before == SIZE_MAX ? SILL_OK : read_record(cursor, before, error);
}

static sill_status seek_item(struct cursor *base, uint64_t item, sill_error *error)
{
    struct run_cursor *cursor = run_cursor_of(base);
    TRY(keep_address(cursor, error));
    const struct bound bound = bound_after_item(&base->record.address, item);
    TRY(seek_record(cursor, &bound, true, error));
    const bool found = base->valid && address_equal(&base->record.address, &bound.address) &&
                       base->record.first_item <= item;
    return found ? SILL_OK : malformed(cursor, error);
}

static sill_status rewind_entry(struct cursor *base, sill_error *error)
{
    return base->valid && base->record.first_item > 0 ? seek_item(base, 0, error) : SILL_OK;
}

/* After a move forward to an entry. Readers of lists count on its first record having item 0. */
ALWAYS_INLINE sill_status check_entry_start(struct run_cursor *cursor, sill_error *error)
{
    const struct cursor *base = &cursor->base;
    return UNLIKELY(base->record.first_item > 0) && base->valid ? malformed(cursor, error)
                                                                : SILL_OK;
}

static sill_status seek(struct cursor *base, const struct bound *bound, bool backward,
                        sill_error *error)
{
    struct run_cursor *cursor = run_cursor_of(base);
    const uint32_t group = bound->address.group;
    const struct bound edge =
        bound_beside_group(backward ? cursor->group_last : cursor->group_first, backward);
    const bool is_outside = backward ? group > cursor->group_last : group < cursor->group_first;
    TRY(seek_record(cursor, is_outside ? &edge : bound, backward, error));
    return backward ? rewind_entry(base, error) : check_entry_start(cursor, error);
}

static sill_status next_entry(struct cursor *base, bool backward, sill_error *error)
{
    struct run_cursor *cursor = run_cursor_of(base);
    if (!backward && !base->asleep && (base->record.flags & RECORD_CONTINUES) == 0) {
        TRY(step_forward(cursor, error));
        return check_entry_start(cursor, error);
    }
    TRY(wake(base, error));
    if (backward) {
        TRY(rewind_entry(base, error));
        TRY(step_back(cursor, error));
        return rewind_entry(base, error);
    }
    if ((base->record.flags & RECORD_CONTINUES) != 0) {
        TRY(seek_item(base, UINT64_MAX, error));
    }
    TRY(step_forward(cursor, error));
    return check_entry_start(cursor, error);
}

static sill_status next_record(struct cursor *base, sill_error *error)
{
    struct run_cursor *cursor = run_cursor_of(base);
    TRY(wake(base, error));
    TRY(step_forward(cursor, error));
    return base->valid ? SILL_OK : malformed(cursor, error);
}

sill_status run_cursor_find(struct cursor *cursor, const sill_address *address,
                            const struct block_place *place, sill_error *error)
{
    struct run_cursor *self = run_cursor_of(cursor);
    const struct bound bound = bound_after_item(address, 0);
    TRY(moved(self, place != NULL ? block_cursor_jump(&self->blocks, *place, error)
                                  : block_cursor_seek(&self->blocks, &bound, error)));
    /* Telling two addresses apart is cheaper than ordering them, and a filter has said yes. */
    const int64_t time_base = self->format.time_base;
    for (struct reader reader = records_from(self, 0); reader.left > 0;) {
        const size_t start = self->blocks.records.size - reader.left;
        struct record record;
        if (!record_read(&reader, time_base, &record)) {
            return malformed(self, error);
        }
        if (address_equal(&record.address, address)) {
            TRY(read_record(self, start, error));
            return check_entry_start(self, error);
        }
    }
    TRY(seek_record(self, &bound, false, error)); /* To be sure that it was the right block. */
    return SILL_NOT_FOUND;
}

struct cursor *run_cursor_new(struct run *run, struct read_budget *budget)
{
    static const struct cursor_calls calls = {seek,      next_entry,  next_record,
                                              seek_item, go_to_sleep, wake};
    struct run_cursor *cursor = heap_alloc(budget->heap, sizeof *cursor);
    if (cursor == NULL) {
        return NULL;
    }
    *cursor = (struct run_cursor){.base = {.calls = &calls},
                                  .format = run->format,
                                  .group_first = run->group_first,
                                  .group_last = run->group_last,
                                  .starts = buffer_on(budget->heap),
                                  .kept = buffer_on(budget->heap)};
    block_cursor_init(&cursor->blocks, run, budget);
    account(cursor);
    return &cursor->base;
}

void run_cursor_free(struct cursor *cursor)
{
    if (cursor == NULL) {
        return;
    }
    struct run_cursor *self = run_cursor_of(cursor);
    struct read_budget *budget = self->blocks.budget;
    block_cursor_free(&self->blocks);
    buffer_free(&self->starts);
    buffer_free(&self->kept);
    budget->held_bytes -= self->held_bytes;
    heap_free(budget->heap, self, sizeof *self);
}
