/* A track is what the operator remembers about one key's window, apart from its accumulator: enough
 * to say when it fires next, and what that pane will be called. */
#ifndef WINDOW_TRACKS_TRACK_H
#define WINDOW_TRACKS_TRACK_H

#include "window/time/rules.h"

enum {
    TRACK_NOTE_SIZE_MAX = 72
};

/* It has no padding, so tracks compare as bytes. */
struct track {
    sill_window window;
    int64_t id;        /* A session's, which is also the time of its first part; else 0. */
    int64_t last_part; /* See window/tracks/contents.h. */

    uint64_t is_early;     /* 1 while it owes its on-time pane; else 0. */
    uint64_t waiting;      /* Events since the last pane, as far as any trigger counts. */
    int64_t waiting_since; /* The clock at the first of them, if any trigger reads it. */
    uint64_t pane_count;

    uint64_t standing;      /* Panes that the next one must first retract. */
    int64_t standing_start; /* Where the first of their windows starts. */

    /* When the watermark next makes the operator look at it. A session's end moves with most
     * events, so this is left behind, and catches up once the watermark reaches it. */
    int64_t wake;
};

/* When `cause` next has work for the track, or GRID_NEVER. A count has no time: once it is reached
 * this is the window's end, which orders the panes. */
int128 track_due(const struct track *track, const struct rules *rules, enum cause cause);

void track_count_event(struct track *track, const struct rules *rules, int64_t watermark,
                       int64_t clock);
/* Takes in all but the bounds of the session that follows it. */
void track_absorb(struct track *track, const struct track *later);

/* A note is all of a track but its bounds and id. Returns its size. */
size_t track_write_note(const struct track *track, uint8_t note[TRACK_NOTE_SIZE_MAX]);
/* The bounds and id must be set. */
sill_status track_read_note(struct track *track, sill_bytes note, sill_error *error);

#endif
