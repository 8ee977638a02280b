/* A note is a byte for is_early, then as varints: waiting, waiting_since, pane_count, standing,
 * standing_start - start, wake - start, and last_part - id. */
#include "window/tracks/track.h"

#include "base/bytes.h"
#include "window/common/damage.h"

int128 track_due(const struct track *track, const struct rules *rules, enum cause cause)
{
    const int64_t end = track->window.end;
    if (cause == CAUSE_WATERMARK) {
        return track->is_early ? end : rules_expiry(rules, end);
    }
    if (track->waiting == 0) {
        return GRID_NEVER;
    }
    const sill_trigger *trigger = track->is_early ? &rules->early : &rules->late;
    if (cause == CAUSE_CLOCK) {
        return trigger_alarm(trigger, track->waiting_since);
    }
    return trigger->count > 0 && track->waiting >= trigger->count ? end : GRID_NEVER;
}

/* Leaves out what no trigger asks for, so that most events change nothing and need no write. */
void track_count_event(struct track *track, const struct rules *rules, int64_t watermark,
                       int64_t clock)
{
    track->is_early = watermark < track->window.end;
    if (track->waiting == 0) {
        const bool timed = trigger_reads_clock(&rules->early) || trigger_reads_clock(&rules->late);
        track->waiting_since = timed ? clock : 0;
        track->waiting = 1;
    } else if (track->waiting < rules->early.count || track->waiting < rules->late.count) {
        track->waiting++;
    }
}

void track_absorb(struct track *track, const struct track *later)
{
    if (track->waiting == 0 ||
        (later->waiting > 0 && later->waiting_since < track->waiting_since)) {
        track->waiting_since = later->waiting_since;
    }
    track->waiting += later->waiting;
    if (track->standing == 0) {
        track->standing_start = later->standing_start;
    }
    track->standing += later->standing;
    track->last_part = later->last_part;
}

static uint8_t *write_time(uint8_t *to, int64_t time, int64_t origin)
{
    return varint_write(to, (uint64_t)time - (uint64_t)origin);
}

static int64_t read_time(struct reader *reader, int64_t origin)
{
    return (int64_t)((uint64_t)origin + read_varint(reader));
}

size_t track_write_note(const struct track *track, uint8_t note[TRACK_NOTE_SIZE_MAX])
{
    const int64_t start = track->window.start;
    note[0] = (uint8_t)track->is_early;
    uint8_t *at = varint_write(note + 1, track->waiting);
    at = write_time(at, track->waiting_since, 0);
    at = varint_write(at, track->pane_count);
    at = varint_write(at, track->standing);
    at = write_time(at, track->standing > 0 ? track->standing_start : start, start);
    at = write_time(at, track->wake, start);
    at = write_time(at, track->last_part, track->id);
    return (size_t)(at - note);
}

sill_status track_read_note(struct track *track, sill_bytes note, sill_error *error)
{
    const int64_t start = track->window.start;
    struct reader reader = reader_of(note);
    track->is_early = read_fixed(&reader, 1);
    track->waiting = read_varint(&reader);
    track->waiting_since = read_time(&reader, 0);
    track->pane_count = read_varint(&reader);
    track->standing = read_varint(&reader);
    track->standing_start = read_time(&reader, start);
    track->wake = read_time(&reader, start);
    track->last_part = read_time(&reader, track->id);
    if (reader.failed || reader.left > 0 || track->is_early > 1 || track->waiting_since < 0) {
        return state_is_damaged("the state of a window", error);
    }
    return SILL_OK;
}
