#include "spill/block_cursor.h"

#include "spill/block.h"
#include "spill/glimpse.h"

/* A cursor that has stepped through this many blocks in a row is likely to go on. */
enum {
    STEPS_BEFORE_STRETCHES = 2
};
#define STRETCH_RECORDS_SIZE_MIN (8 * KIB)

void block_cursor_init(struct block_cursor *cursor, struct run *run, struct read_budget *budget)
{
    const struct buffer empty = buffer_on(budget->heap);
    *cursor = (struct block_cursor){.run = run,
                                    .budget = budget,
                                    .records = empty,
                                    .window = empty,
                                    .stretch = {.records = empty}};
}

static void cancel_stretch(struct block_cursor *cursor)
{
    if (cursor->has_stretch) {
        stretch_cancel(cursor->budget->stretches, &cursor->stretch);
        cursor->has_stretch = false;
    }
}

void block_cursor_sleep(struct block_cursor *cursor)
{
    cancel_stretch(cursor);
    buffer_free(&cursor->records);
    buffer_free(&cursor->window);
    buffer_free(&cursor->stretch.records);
    cursor->loaded = false;
}

void block_cursor_free(struct block_cursor *cursor)
{
    block_cursor_sleep(cursor);
    segment_table_free(cursor->own_table);
}

static sill_status get_table(struct block_cursor *cursor, size_t part, struct segment_table **table,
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
static sill_status fetch(struct block_cursor *cursor, struct run_file *file, uint64_t offset,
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

static sill_status get_index(struct block_cursor *cursor, size_t part, struct segment *segment,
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

/* Gives only the size of a block that is to be glimpsed. */
static sill_status get_block(struct block_cursor *cursor, const struct segment *segment,
                             bool sequential, sill_bytes *block, sill_error *error)
{
    struct run_file *file = block_cursor_file(cursor);
    if ((uint64_t)cursor->place.offset + BLOCK_HEADER_SIZE > segment->blocks_size) {
        return run_file_damaged(file, "a block starts outside its segment", error);
    }
    const uint64_t offset = segment->file_offset + cursor->place.offset;
    const size_t left = segment->blocks_size - cursor->place.offset;
    const size_t usual_size =
        size_min((size_t)segment->blocks_size / segment->block_count * 5 / 4, GLIMPSE_ABOVE_BYTES);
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
    if (UNLIKELY(cursor->budget->cuts_values) &&
        size_max(size, block_records_size(bytes)) > GLIMPSE_ABOVE_BYTES) {
        bytes = NULL;
    } else if (map == NULL) {
        TRY(fetch(cursor, file, offset, size, ahead, &bytes, error));
    }
    *block = (sill_bytes){bytes, size};
    return SILL_OK;
}

static sill_status load_glimpse(struct block_cursor *cursor, const struct segment *segment,
                                sill_error *error)
{
    const uint32_t offset = cursor->place.offset;
    struct glimpse glimpse = {block_cursor_file(cursor), segment->file_offset + offset,
                              cursor->end - offset, segment->stamp + offset, 0};
    TRY(glimpse_read(&glimpse, &cursor->records, error));
    cursor->cut_bytes = glimpse.cut_bytes;
    cursor->loaded = true;
    return SILL_OK;
}

static sill_status load(struct block_cursor *cursor, struct block_place place, bool sequential,
                        sill_error *error)
{
    cancel_stretch(cursor);
    cursor->loaded = false;
    cursor->place = place;
    cursor->steps = sequential ? cursor->steps + 1 : 0;
    struct segment_table *table = NULL;
    TRY(get_table(cursor, place.part, &table, error));
    const struct segment *segment = &table->segments[place.segment];
    sill_bytes block;
    TRY(get_block(cursor, segment, sequential, &block, error));
    cursor->end = place.offset + (uint32_t)block.size;
    cursor->records.size = 0;
    cursor->cut_bytes = 0;
    if (UNLIKELY(block.data == NULL)) {
        return load_glimpse(cursor, segment, error);
    }
    const sill_status status =
        block_read(block, segment->stamp + place.offset, &cursor->records, error);
    if (status == SILL_CORRUPT) {
        return run_file_damaged(block_cursor_file(cursor), "a block's checksum is wrong", error);
    }
    cursor->loaded = status == SILL_OK;
    return status;
}

sill_status block_cursor_jump(struct block_cursor *cursor, struct block_place place,
                              sill_error *error)
{
    const bool there = cursor->loaded && cursor->place.part == place.part &&
                       cursor->place.segment == place.segment &&
                       cursor->place.offset == place.offset;
    return there ? SILL_OK : load(cursor, place, false, error);
}

sill_status block_cursor_seek(struct block_cursor *cursor, const struct bound *bound,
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
        segment_prefetch_index(segment, index);
        place.offset =
            segment_block_offset(segment, index, segment_find_block(segment, index, format, bound));
    }
    return block_cursor_jump(cursor, place, error);
}

sill_status block_cursor_wake(struct block_cursor *cursor, size_t *offset, sill_error *error)
{
    TRY(block_cursor_jump(cursor, cursor->place, error));
    while (*offset >= cursor->records.size) { /* It slept in a stretch. */
        *offset -= cursor->records.size;
        TRY(block_cursor_jump(
            cursor, (struct block_place){cursor->place.part, cursor->place.segment, cursor->end},
            error));
    }
    return SILL_OK;
}

static struct block_place place_after(const struct block_cursor *cursor,
                                      const struct segment_table *table)
{
    const struct block_place place = cursor->place;
    if (cursor->end < table->segments[place.segment].blocks_size) {
        return (struct block_place){place.part, place.segment, cursor->end};
    }
    return place.segment + 1 < table->count ? (struct block_place){place.part, place.segment + 1, 0}
                                            : (struct block_place){place.part + 1, 0, 0};
}

/* Asks for as many of the following blocks as its share of the budget holds. */
static void submit_stretch(struct block_cursor *cursor, const struct segment_table *table)
{
    struct stretch *stretch = &cursor->stretch;
    const struct block_place next = place_after(cursor, table);
    const size_t capacity = cursor->budget->read_ahead_bytes * 7 / 4;
    if (next.part != cursor->place.part || capacity < STRETCH_RECORDS_SIZE_MIN ||
        cursor->records.size > capacity) {
        return;
    }
    buffer_free(&cursor->window);
    if (stretch->records.capacity < capacity) {
        buffer_free(&stretch->records);
    }
    if (buffer_reserve(&stretch->records, capacity, NULL) != SILL_OK) {
        return;
    }
    const struct segment *segment = &table->segments[next.segment];
    const size_t likely_size =
        capacity * (cursor->end - cursor->place.offset) / cursor->records.size;
    stretch->file = block_cursor_file(cursor);
    stretch->file_offset = segment->file_offset + next.offset;
    stretch->stamp = segment->stamp + next.offset;
    stretch->size = size_min(size_min(likely_size + likely_size / 16, STRETCH_SIZE_MAX),
                             segment->blocks_size - next.offset);
    stretch_submit(cursor->budget->stretches, stretch);
    cursor->has_stretch = true;
}

static bool enter_stretch(struct block_cursor *cursor, struct block_place place)
{
    struct stretch *stretch = &cursor->stretch;
    if (!cursor->has_stretch) {
        return false;
    }
    stretch_collect(cursor->budget->stretches, stretch);
    cursor->has_stretch = false;
    if (stretch->size == 0) {
        return false;
    }
    const struct buffer done = cursor->records;
    cursor->records = stretch->records;
    stretch->records = done;
    cursor->place = place;
    cursor->end = place.offset + (uint32_t)stretch->size;
    return true;
}

sill_status block_cursor_next(struct block_cursor *cursor, sill_error *error)
{
    struct segment_table *table = NULL;
    TRY(get_table(cursor, cursor->place.part, &table, error));
    const struct block_place place = place_after(cursor, table);
    if (place.part == cursor->run->part_count) {
        return SILL_NOT_FOUND;
    }
    TRY(enter_stretch(cursor, place) ? SILL_OK : load(cursor, place, true, error));
    if (cursor->budget->stretches != NULL && cursor->steps >= STEPS_BEFORE_STRETCHES) {
        TRY(get_table(cursor, place.part, &table, error));
        submit_stretch(cursor, table);
    }
    return SILL_OK;
}

sill_status block_cursor_previous(struct block_cursor *cursor, sill_error *error)
{
    struct block_place place = cursor->place;
    const bool leaves_segment = place.offset == 0;
    const bool leaves_part = leaves_segment && place.segment == 0;
    if (leaves_part && place.part == 0) {
        return SILL_NOT_FOUND;
    }
    place.part -= leaves_part;
    struct segment_table *table = NULL;
    TRY(get_table(cursor, place.part, &table, error));
    place.segment = (leaves_part ? table->count : place.segment) - leaves_segment;
    struct segment *segment = &table->segments[place.segment];
    const uint8_t *index = NULL;
    TRY(get_index(cursor, place.part, segment, &index, error));
    const uint32_t end = leaves_segment ? segment->blocks_size : place.offset;
    place.offset = segment_block_before(segment, index, end);
    TRY(load(cursor, place, false, error));
    return cursor->end == end ? SILL_OK : block_cursor_misled(cursor, error);
}
