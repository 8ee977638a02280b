/* A progress, little-endian. Its version is the format in the settings.
 *
 *      0  i64   watermark, clock
 *     16  i128  next_end, late.first, late.last, summary_end
 *     80  u32   event_group, fold.group
 *     88  u8    fold.open
 *     89  i128  schedule.next, for each of the three causes
 *    137  u32   schedule.key_size_max
 *    141  u8    schedule.in_bundle, schedule.merge.is_due
 *    143  i64   the merge's start, end, id and into
 *    175  u32   groups.first, groups.end
 *    183  ...   bookmark, event_key and fold.key, each after its size as a varint */
#include "window/time/progress.h"

enum {
    FIXED_SIZE = 183
};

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

sill_status progress_encode(const struct progress *progress, sill_buffer *to, sill_error *error)
{
    const struct fold *fold = &progress->fold;
    const sill_bytes none = {0};
    const bool needs_key = progress_has_late_panes(progress) || progress->schedule.merge.is_due;
    const sill_bytes parts[] = {
        bytes_of(&progress->bookmark),
        needs_key ? bytes_of(&progress->event_key) : none,
        fold->open ? bytes_of(&fold->key) : none,
    };
    const size_t part_count = sizeof parts / sizeof *parts;
    size_t size = FIXED_SIZE;
    for (size_t i = 0; i < part_count; i++) {
        size += varint_size(parts[i].size) + parts[i].size;
    }
    TRY(reserve_more(to, size, error));

    uint8_t *at = write_fixed(end_of(to), &progress->watermark, 8);
    at = write_fixed(at, &progress->clock, 8);
    at = write_fixed(at, &progress->next_end, 16);
    at = write_fixed(at, &progress->late.first, 16);
    at = write_fixed(at, &progress->late.last, 16);
    at = write_fixed(at, &progress->summary_end, 16);
    at = write_fixed(at, &progress->event_group, 4);
    at = write_fixed(at, &fold->group, 4);
    *at++ = fold->open;
    at = write_schedule(at, &progress->schedule);
    at = write_fixed(at, &progress->groups.first, 4);
    at = write_fixed(at, &progress->groups.end, 4);
    for (size_t i = 0; i < part_count; i++) {
        at = sized_write(at, parts[i]);
    }
    to->size += size;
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

sill_status progress_decode(struct progress *progress, struct reader *reader, sill_error *error)
{
    progress->watermark = (int64_t)read_fixed(reader, 8);
    progress->clock = (int64_t)read_fixed(reader, 8);
    progress->next_end = read_end(reader);
    progress->late.first = read_end(reader);
    progress->late.last = read_end(reader);
    progress->summary_end = read_end(reader);
    progress->event_group = (uint32_t)read_fixed(reader, 4);
    progress->fold.group = (uint32_t)read_fixed(reader, 4);
    progress->fold.open = read_fixed(reader, 1) != 0;
    read_schedule(reader, &progress->schedule);
    progress->groups.first = (uint32_t)read_fixed(reader, 4);
    progress->groups.end = (uint32_t)read_fixed(reader, 4);
    reader->failed |= progress->clock < 0;
    TRY(assign_bytes(&progress->bookmark, read_sized(reader), error));
    TRY(assign_bytes(&progress->event_key, read_sized(reader), error));
    return assign_bytes(&progress->fold.key, read_sized(reader), error);
}

void progress_begin(struct progress *progress, sill_groups groups)
{
    progress_free(progress);
    *progress = (struct progress){.groups = groups,
                                  .watermark = INT64_MIN,
                                  .next_end = GRID_NEVER,
                                  .late = {.first = GRID_NEVER},
                                  .summary_end = INT64_MIN,
                                  .schedule = {.next = {GRID_NEVER, GRID_NEVER, GRID_NEVER}}};
}

/* The bookmark stays good: groups before its own have fired, and those after it have not. */
void progress_clip(struct progress *progress, sill_groups groups)
{
    groups.end = groups.end < progress->groups.end ? groups.end : progress->groups.end;
    progress->groups = groups;
    progress->fold.open &= groups_hold(groups, progress->fold.group);
    if (!groups_hold(groups, progress->event_group)) {
        progress->late = (struct ends){.first = GRID_NEVER};
        progress->schedule.merge = (struct merge_notice){0};
    }
}

void progress_absorb(struct progress *progress, const struct progress *next)
{
    struct schedule *schedule = &progress->schedule;
    progress->groups.end = next->groups.end;
    progress->next_end = time_min(progress->next_end, next->next_end);
    for (size_t i = 0; i < CAUSES; i++) {
        schedule->next[i] = time_min(schedule->next[i], next->schedule.next[i]);
    }
    if (next->schedule.key_size_max > schedule->key_size_max) {
        schedule->key_size_max = next->schedule.key_size_max;
    }
}

void progress_free(struct progress *progress)
{
    sill_buffer_free(&progress->bookmark);
    sill_buffer_free(&progress->fold.key);
    sill_buffer_free(&progress->fold.accumulator);
    sill_buffer_free(&progress->event_key);
}
