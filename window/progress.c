/* The one entry of the progress table, little-endian. Its version is the format in the settings.
 *
 *      0  i64   watermark
 *      8  i128  next_end
 *     24  i128  late.first
 *     40  i128  late.last
 *     56  u32   late_group
 *     60  u32   fold.group
 *     64  u8    fold.open
 *     65  ...   token, late_key, fold.key and fold.accumulator, each after its size as a varint */
#include "window/progress.h"

#include "window/buffers.h"

enum {
    FIXED_SIZE = 65
};

static const sill_address entry_address = {0};

static uint8_t *write_fixed(uint8_t *to, const void *number, size_t size)
{
    return bytes_copy(to, (sill_bytes){number, size});
}

static sill_status encode(const struct progress *progress, sill_buffer *to, sill_error *error)
{
    const struct fold *fold = &progress->fold;
    const sill_bytes none = {0};
    const sill_bytes parts[] = {
        bytes_of(&progress->token),
        progress_has_late_panes(progress) ? bytes_of(&progress->late_key) : none,
        fold->open ? bytes_of(&fold->key) : none,
        fold->open ? bytes_of(&fold->accumulator) : none,
    };
    const size_t part_count = sizeof parts / sizeof *parts;
    size_t size = FIXED_SIZE;
    for (size_t i = 0; i < part_count; i++) {
        size += varint_size(parts[i].size) + parts[i].size;
    }
    TRY(sill_buffer_reserve(to, size, error));
    to->size = size;

    uint8_t *at = write_fixed(to->data, &progress->watermark, 8);
    at = write_fixed(at, &progress->next_end, 16);
    at = write_fixed(at, &progress->late.first, 16);
    at = write_fixed(at, &progress->late.last, 16);
    at = write_fixed(at, &progress->late_group, 4);
    at = write_fixed(at, &fold->group, 4);
    *at++ = fold->open;
    for (size_t i = 0; i < part_count; i++) {
        at = sized_write(at, parts[i]);
    }
    return SILL_OK;
}

static int128 read_end(struct reader *reader)
{
    const uint64_t low = read_fixed(reader, 8);
    const int128 end = (int128)((uint128)read_fixed(reader, 8) << 64 | low);
    reader->failed |= end < INT64_MIN || end > GRID_NEVER;
    return end;
}

static sill_status decode(struct progress *progress, sill_bytes bytes, sill_error *error)
{
    struct reader reader = reader_of(bytes);
    progress->watermark = (int64_t)read_fixed(&reader, 8);
    progress->next_end = read_end(&reader);
    progress->late.first = read_end(&reader);
    progress->late.last = read_end(&reader);
    progress->late_group = (uint32_t)read_fixed(&reader, 4);
    progress->fold.group = (uint32_t)read_fixed(&reader, 4);
    progress->fold.open = read_fixed(&reader, 1) != 0;
    TRY(assign_bytes(&progress->token, read_sized(&reader), error));
    TRY(assign_bytes(&progress->late_key, read_sized(&reader), error));
    TRY(assign_bytes(&progress->fold.key, read_sized(&reader), error));
    TRY(assign_bytes(&progress->fold.accumulator, read_sized(&reader), error));
    if (reader.failed || reader.left > 0) {
        return error_set(error, SILL_CORRUPT,
                         "the progress of the windows cannot be read; restore another checkpoint");
    }
    return SILL_OK;
}

sill_status progress_load(struct progress *progress, sill_table *table, sill_error *error)
{
    const sill_status status = sill_table_get(table, &entry_address, &progress->loaded, error);
    TRY(status);
    if (status == SILL_NOT_FOUND) {
        const struct progress beginning = {
            .watermark = INT64_MIN, .next_end = GRID_NEVER, .late = {.first = GRID_NEVER}};
        TRY(encode(&beginning, &progress->loaded, error));
    }
    return decode(progress, bytes_of(&progress->loaded), error);
}

sill_status progress_save(struct progress *progress, sill_table *table, bool *changed,
                          sill_error *error)
{
    TRY(encode(progress, &progress->encoded, error));
    const sill_bytes encoded = bytes_of(&progress->encoded);
    *changed = !bytes_equal(encoded, bytes_of(&progress->loaded));
    return *changed ? sill_table_put(table, &entry_address, encoded, error) : SILL_OK;
}

void progress_free(struct progress *progress)
{
    sill_buffer_free(&progress->token);
    sill_buffer_free(&progress->fold.key);
    sill_buffer_free(&progress->fold.accumulator);
    sill_buffer_free(&progress->late_key);
    sill_buffer_free(&progress->loaded);
    sill_buffer_free(&progress->encoded);
}
