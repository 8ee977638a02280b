#include "spill/run_cursor.h"

#include "spill/block.h"

struct block_place {
    size_t part;
    size_t segment;
    uint32_t offset; /* In the segment. */
};

struct run_cursor {
    struct cursor base;
    struct run *run;
    struct read_budget *budget;
    size_t held_bytes;
    struct segment_table *own_table; /* If the budget shares none. */
    size_t own_table_part;

    struct block_place place;
    uint32_t block_end; /* In the segment. */
    bool block_loaded;
    struct buffer block;
    size_t record_start; /* In the block. */
    size_t record_end;
    struct buffer starts; /* The u32 start of each record, made for the first step back. */

    struct buffer window; /* Bytes of a file. */
    const struct run_file *window_file;
    uint64_t window_offset;
    size_t read_ahead_bytes;

    struct buffer kept; /* The current key and field, while the block cannot hold them. */
};

static struct run_cursor *run_cursor_of(struct cursor *cursor)
{
    return CONTAINER_OF(cursor, struct run_cursor, base);
}

static void account(struct run_cursor *cursor)
{
    const size_t held = sizeof *cursor + cursor->block.capacity + cursor->starts.capacity +
                        cursor->window.capacity + cursor->kept.capacity;
    cursor->budget->held_bytes += held - cursor->held_bytes;
    cursor->held_bytes = held;
}

static struct run_file *current_file(const struct run_cursor *cursor)
{
    return cursor->run->parts[cursor->place.part].file;
}

static sill_status get_table(struct run_cursor *cursor, size_t part, struct segment_table **table,
                             sill_error *error)
{
    if (cursor->budget->shares_tables) {
        return run_shared_table(cursor->run, part, cursor->budget, table, error);
    }
    if (cursor->own_table == NULL || cursor->own_table_part != part) {
        segment_table_free(cursor->own_table);
        cursor->own_table = NULL;
        TRY(segment_table_load(cursor->run, part, cursor->budget, &cursor->own_table, error));
        cursor->own_table_part = part;
    }
    *table = cursor->own_table;
    return SILL_OK;
}

/* Gives `size` bytes of the file. If it has to read them, it reads `ahead_size` bytes in all. */
static sill_status fetch(struct run_cursor *cursor, struct run_file *file, uint64_t offset,
                         size_t size, size_t ahead_size, const uint8_t **bytes, sill_error *error)
{
    struct buffer *window = &cursor->window;
    if (cursor->window_file != file || offset < cursor->window_offset ||
        offset + size > cursor->window_offset + window->size) {
        const size_t wanted = size_max(size, ahead_size);
        if (wanted > window->capacity) {
            buffer_free(window);
            TRY(buffer_reserve(window, size_round_up(wanted, KIB), error));
        }
        window->size = 0;
        TRY(run_file_read(file, offset, wanted, window->data, error));
        window->size = wanted;
        cursor->window_file = file;
        cursor->window_offset = offset;
    }
    *bytes = window->data + (offset - cursor->window_offset);
    return SILL_OK;
}

static sill_status get_index(struct run_cursor *cursor, size_t part, struct segment *segment,
                             const uint8_t **index, sill_error *error)
{
    struct run_file *file = cursor->run->parts[part].file;
    TRY(segment_check(segment, file, error));
    const uint64_t offset = segment->file_offset + segment->blocks_size;
    const uint8_t *map = run_file_mapping(file);
    if (map != NULL) {
        *index = map + offset;
        return SILL_OK;
    }
    return fetch(cursor, file, offset, segment->index_size, 0, index, error);
}

static sill_status get_block(struct run_cursor *cursor, const struct segment *segment,
                             bool sequential, sill_bytes *block, sill_error *error)
{
    struct run_file *file = current_file(cursor);
    if ((uint64_t)cursor->place.offset + BLOCK_HEADER_SIZE > segment->blocks_size) {
        return run_file_damaged(file, "a block starts outside its segment", error);
    }
    const uint64_t offset = segment->file_offset + cursor->place.offset;
    const size_t left = segment->blocks_size - cursor->place.offset;
    const size_t usual_size = segment->blocks_size / segment->block_count * 5 / 4;
    cursor->read_ahead_bytes = sequential ? size_min(2 * cursor->read_ahead_bytes + usual_size,
                                                     cursor->budget->read_ahead_bytes)
                                          : 0;
    const size_t ahead = size_min(size_max(cursor->read_ahead_bytes, usual_size), left);
    const uint8_t *map = sequential ? NULL : run_file_mapping(file);
    const uint8_t *bytes = map != NULL ? map + offset : NULL;
    if (map == NULL) {
        TRY(fetch(cursor, file, offset, BLOCK_HEADER_SIZE, ahead, &bytes, error));
    } else {
        prefetch_range(bytes, size_min(ahead, 2 * KIB));
    }
    const size_t size = block_size(bytes);
    if (size > left) {
        return run_file_damaged(file, "a block ends outside its segment", error);
    }
    if (map == NULL) {
        TRY(fetch(cursor, file, offset, size, ahead, &bytes, error));
    }
    *block = (sill_bytes){bytes, size};
    return SILL_OK;
}

static sill_status read_block(struct run_cursor *cursor, bool sequential, sill_error *error)
{
    struct segment_table *table = NULL;
    TRY(get_table(cursor, cursor->place.part, &table, error));
    const struct segment *segment = &table->segments[cursor->place.segment];
    sill_bytes block;
    TRY(get_block(cursor, segment, sequential, &block, error));
    cursor->block_end = cursor->place.offset + (uint32_t)block.size;
    const sill_status status =
        block_read(block, segment->position + cursor->place.offset, &cursor->block, error);
    if (status == SILL_CORRUPT) {
        return run_file_damaged(current_file(cursor), "a block's checksum is wrong", error);
    }
    return status;
}

static sill_status load_block(struct run_cursor *cursor, struct block_place place, bool sequential,
                              sill_error *error)
{
    if (cursor->block_loaded && cursor->place.part == place.part &&
        cursor->place.segment == place.segment && cursor->place.offset == place.offset) {
        return SILL_OK;
    }
    cursor->place = place;
    cursor->starts.size = 0;
    const sill_status status = read_block(cursor, sequential, error);
    cursor->block_loaded = status == SILL_OK;
    cursor->base.asleep = false;
    account(cursor);
    return status;
}

static struct reader records_from(const struct run_cursor *cursor, size_t start)
{
    return reader_of((sill_bytes){cursor->block.data + start, cursor->block.size - start});
}

static sill_status malformed(const struct run_cursor *cursor, sill_error *error)
{
    return run_file_damaged(current_file(cursor), "a block's records are malformed", error);
}

static sill_status read_record(struct run_cursor *cursor, size_t start, sill_error *error)
{
    struct reader reader = records_from(cursor, start);
    cursor->base.valid = record_read(&reader, cursor->run->format.time_base, &cursor->base.record);
    cursor->record_start = start;
    cursor->record_end = cursor->block.size - reader.left;
    return cursor->base.valid ? SILL_OK : malformed(cursor, error);
}

static sill_status wake(struct cursor *base, sill_error *error)
{
    struct run_cursor *cursor = run_cursor_of(base);
    if (!base->asleep) {
        return SILL_OK;
    }
    TRY(load_block(cursor, cursor->place, false, error));
    return read_record(cursor, size_min(cursor->record_start, cursor->block.size), error);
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
    buffer_free(&cursor->block);
    buffer_free(&cursor->starts);
    buffer_free(&cursor->window);
    cursor->block_loaded = false;
    base->asleep = true;
    account(cursor);
    return SILL_OK;
}

static sill_status enter_next_block(struct run_cursor *cursor, sill_error *error)
{
    struct block_place place = cursor->place;
    struct segment_table *table = NULL;
    TRY(get_table(cursor, place.part, &table, error));
    place.offset = cursor->block_end;
    if (place.offset >= table->segments[place.segment].blocks_size) {
        place = place.segment + 1 < table->count
                    ? (struct block_place){place.part, place.segment + 1, 0}
                    : (struct block_place){place.part + 1, 0, 0};
    }
    if (place.part == cursor->run->part_count) {
        cursor->base.valid = false;
        return SILL_OK;
    }
    TRY(load_block(cursor, place, true, error));
    return read_record(cursor, 0, error);
}

static sill_status step_forward(struct run_cursor *cursor, sill_error *error)
{
    if (cursor->record_end >= cursor->block.size) {
        return enter_next_block(cursor, error);
    }
    return read_record(cursor, cursor->record_end, error);
}

/* Leaves `record_start` at the end of that block. */
static sill_status enter_previous_block(struct run_cursor *cursor, sill_error *error)
{
    struct block_place place = cursor->place;
    const bool leaves_segment = place.offset == 0;
    const bool leaves_part = leaves_segment && place.segment == 0;
    if (leaves_part && place.part == 0) {
        cursor->base.valid = false;
        return SILL_OK;
    }
    place.part -= leaves_part;
    struct segment_table *table = NULL;
    TRY(get_table(cursor, place.part, &table, error));
    place.segment = (leaves_part ? table->count : place.segment) - leaves_segment;
    struct segment *segment = &table->segments[place.segment];
    const uint8_t *index = NULL;
    TRY(get_index(cursor, place.part, segment, &index, error));
    place.offset = segment_block_before(segment, index, leaves_segment ? UINT32_MAX : place.offset);
    TRY(load_block(cursor, place, false, error));
    cursor->record_start = cursor->block.size;
    return SILL_OK;
}

static sill_status find_record_starts(struct run_cursor *cursor, sill_error *error)
{
    struct reader reader = records_from(cursor, 0);
    struct record record;
    while (reader.left > 0 && !reader.failed) {
        buffer_put_fixed(&cursor->starts, cursor->block.size - reader.left, 4);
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
        TRY(enter_previous_block(cursor, error));
        if (!cursor->base.valid) {
            return SILL_OK;
        }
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

/* Loads the last block that starts before the bound, or else the run's first. */
static sill_status load_block_at(struct run_cursor *cursor, const struct bound *bound,
                                 sill_error *error)
{
    const struct run_format *format = &cursor->run->format;
    struct block_place place = {.part = run_find_part(cursor->run, bound)};
    struct segment_table *table = NULL;
    TRY(get_table(cursor, place.part, &table, error));
    place.segment = segment_table_find(table, format->order, bound);
    struct segment *segment = &table->segments[place.segment];
    if (segment->block_count > 1 &&
        is_before_bound(format->order, &segment->first, segment->first_item, bound)) {
        const uint8_t *index = NULL;
        TRY(get_index(cursor, place.part, segment, &index, error));
        place.offset = segment_find_block(segment, index, format, bound);
    }
    return load_block(cursor, place, false, error);
}

/* To the nearest record on that side of the bound. */
static sill_status seek_record(struct run_cursor *cursor, const struct bound *bound, bool backward,
                               sill_error *error)
{
    cursor->base.valid = false;
    TRY(load_block_at(cursor, bound, error));
    const struct run_format format = cursor->run->format;
    struct reader reader = records_from(cursor, 0);
    size_t before = SIZE_MAX;
    size_t after = 0;
    while (reader.left > 0) {
        struct record record;
        if (!record_read(&reader, format.time_base, &record)) {
            return malformed(cursor, error);
        }
        if (!record_is_before(format.order, &record, bound)) {
            break;
        }
        before = after;
        after = cursor->block.size - reader.left;
    }
    if (backward) {
        return before == SIZE_MAX ? SILL_OK : read_record(cursor, before, error);
    }
    cursor->record_end = after;
    return step_forward(cursor, error);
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

static sill_status seek(struct cursor *base, const struct bound *bound, bool backward,
                        sill_error *error)
{
    TRY(seek_record(run_cursor_of(base), bound, backward, error));
    return backward ? rewind_entry(base, error) : SILL_OK;
}

static sill_status next_entry(struct cursor *base, bool backward, sill_error *error)
{
    struct run_cursor *cursor = run_cursor_of(base);
    if (!backward && !base->asleep && (base->record.flags & RECORD_CONTINUES) == 0) {
        return step_forward(cursor, error);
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
    return step_forward(cursor, error);
}

static sill_status next_record(struct cursor *base, sill_error *error)
{
    struct run_cursor *cursor = run_cursor_of(base);
    TRY(wake(base, error));
    TRY(step_forward(cursor, error));
    return base->valid ? SILL_OK : malformed(cursor, error);
}

sill_status run_cursor_find(struct cursor *cursor, const sill_address *address, sill_error *error)
{
    struct run_cursor *self = run_cursor_of(cursor);
    const struct bound bound = bound_after_item(address, 0);
    cursor->valid = false;
    TRY(load_block_at(self, &bound, error));
    /* Telling two addresses apart is cheaper than ordering them, and a filter has said yes. */
    const int64_t time_base = self->run->format.time_base;
    for (struct reader reader = records_from(self, 0); reader.left > 0;) {
        const size_t start = self->block.size - reader.left;
        struct record record;
        if (!record_read(&reader, time_base, &record)) {
            return malformed(self, error);
        }
        if (address_equal(&record.address, address)) {
            return read_record(self, start, error);
        }
    }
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
    const struct buffer empty = buffer_on(budget->heap);
    *cursor = (struct run_cursor){.base = {.calls = &calls},
                                  .run = run,
                                  .budget = budget,
                                  .block = empty,
                                  .starts = empty,
                                  .window = empty,
                                  .kept = empty};
    account(cursor);
    return &cursor->base;
}

void run_cursor_free(struct cursor *cursor)
{
    if (cursor == NULL) {
        return;
    }
    struct run_cursor *self = run_cursor_of(cursor);
    segment_table_free(self->own_table);
    buffer_free(&self->block);
    buffer_free(&self->starts);
    buffer_free(&self->window);
    buffer_free(&self->kept);
    self->budget->held_bytes -= self->held_bytes;
    heap_free(self->budget->heap, self, sizeof *self);
}
