/* The one entry of the progress table, little-endian. Its version is the format in the settings.
 *
 *      0  i64   watermark, clock
 *     16  i128  next_end, late.first, late.last, summary_end
 *     80  u32   event_group, fold.group
 *     88  u8    fold.open
 *     89  i128  schedule.next, for each of the three causes
 *    137  u32   schedule.key_size_max
 *    141  u8    schedule.in_bundle, schedule.merge.is_due
 *    143  i64   the merge's start, end, id and into
 *    175  ...   token, event_key, fold.key and fold.accumulator, each after its size as a varint */
#include "window/progress.h"

#include "window/damage.h"

enum {
    FIXED_SIZE = 175
};

static const sill_address entry_address = {0};

static uint8_t *write_fixed(uint8_t *to, const void *number, size_t size)
{
    return bytes_copy(to, (sill_bytes){number, size});
}

static uint8_t *write_schedule(uint8_t *at, const struct schedule *schedule)
{
    at = write_fixed(at, schedule->next, sizeof schedule->next);
    at = write_fixed(at, &schedule->key_size_max, 4);
    *at++ = schedule->in_bundle;
    *at++ = schedule->merge.is_due;
    at = write_fixed(at, &schedule->merge.window.start, 8);
    at = write_fixed(at, &schedule->merge.window.end, 8);
    at = write_fixed(at, &schedule->merge.id, 8);
    return write_fixed(at, &schedule->merge.into, 8);
}

static sill_status encode(const struct progress *progress, sill_buffer *to, sill_error *error)
{
    const struct fold *fold = &progress->fold;
    const sill_bytes none = {0};
    const bool needs_key = progress_has_late_panes(progress) || progress->schedule.merge.is_due;
    const sill_bytes parts[] = {
        bytes_of(&progress->token),
        needs_key ? bytes_of(&progress->event_key) : none,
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
    at = write_fixed(at, &progress->clock, 8);
    at = write_fixed(at, &progress->next_end, 16);
    at = write_fixed(at, &progress->late.first, 16);
    at = write_fixed(at, &progress->late.last, 16);
    at = write_fixed(at, &progress->summary_end, 16);
    at = write_fixed(at, &progress->event_group, 4);
    at = write_fixed(at, &fold->group, 4);
    *at++ = fold->open;
    at = write_schedule(at, &progress->schedule);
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

static void read_schedule(struct reader *reader, struct schedule *schedule)
{
    for (size_t i = 0; i < CAUSES; i++) {
        schedule->next[i] = read_end(reader);
    }
    schedule->key_size_max = (uint32_t)read_fixed(reader, 4);
    schedule->in_bundle = read_fixed(reader, 1) != 0;
    schedule->merge.is_due = read_fixed(reader, 1) != 0;
    schedule->merge.window.start = (int64_t)read_fixed(reader, 8);
    schedule->merge.window.end = (int64_t)read_fixed(reader, 8);
    schedule->merge.id = (int64_t)read_fixed(reader, 8);
    schedule->merge.into = (int64_t)read_fixed(reader, 8);
}

static sill_status decode(struct progress *progress, sill_bytes bytes, sill_error *error)
{
    struct reader reader = reader_of(bytes);
    progress->watermark = (int64_t)read_fixed(&reader, 8);
    progress->clock = (int64_t)read_fixed(&reader, 8);
    progress->next_end = read_end(&reader);
    progress->late.first = read_end(&reader);
    progress->late.last = read_end(&reader);
    progress->summary_end = read_end(&reader);
    progress->event_group = (uint32_t)read_fixed(&reader, 4);
    progress->fold.group = (uint32_t)read_fixed(&reader, 4);
    progress->fold.open = read_fixed(&reader, 1) != 0;
    read_schedule(&reader, &progress->schedule);
    TRY(assign_bytes(&progress->token, read_sized(&reader), error));
    TRY(assign_bytes(&progress->event_key, read_sized(&reader), error));
    TRY(assign_bytes(&progress->fold.key, read_sized(&reader), error));
    TRY(assign_bytes(&progress->fold.accumulator, read_sized(&reader), error));
    if (reader.failed || reader.left > 0 || progress->clock < 0) {
        return state_is_damaged("the progress of the windows", error);
    }
    return SILL_OK;
}

sill_status progress_load(struct progress *progress, sill_table *table, sill_error *error)
{
    const sill_status status = sill_table_get(table, &entry_address, &progress->loaded, error);
    TRY(status);
    if (status == SILL_NOT_FOUND) {
        const struct progress beginning = {
            .watermark = INT64_MIN,
            .next_end = GRID_NEVER,
            .late = {.first = GRID_NEVER},
            .summary_end = INT64_MIN,
            .schedule = {.next = {GRID_NEVER, GRID_NEVER, GRID_NEVER}}};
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
    sill_buffer_free(&progress->event_key);
    sill_buffer_free(&progress->loaded);
    sill_buffer_free(&progress->encoded);
}
