/* The sessions of each key, found by time. The sessions of one key must not overlap, though they
 * may touch, and no two may start together.
 *
 * Bounds move, so what a session holds belongs elsewhere, under its id. Changing the bounds then
 * costs the same however much that is. Most events fall in or after their key's latest session,
 * which is therefore one point read away; the others are entries in the order of their starts.
 * A key without sessions has no entry. */
#ifndef WINDOW_COMMON_SESSION_INDEX_H
#define WINDOW_COMMON_SESSION_INDEX_H

#include "sill/scan.h"
#include "window/common/owner.h"

enum {
    SESSION_NOTE_SIZE_MAX = 72
};

/* The index reads only the bounds. The caller picks the id, and may keep a short note. */
struct session {
    int64_t start;
    int64_t end;
    int64_t id;
    uint8_t note_size;
    uint8_t note[SESSION_NOTE_SIZE_MAX];
};

/* Start from zeros, with `table` untimed, key-major and replacing. The rest is the index's own. */
struct session_index {
    sill_table *table;

    struct owner owner;
    bool has_latest;
    struct session latest;
    uint64_t earlier_count;
    int64_t earlier_end; /* None of the earlier sessions ends after this. */

    sill_buffer value;
    sill_page rows;
};

void session_index_free(struct session_index *index);

/* Picks the key that the calls below are about, and borrows its bytes for them. Select it again in
 * each public call, since a restore may have come between. */
sill_status session_index_select(struct session_index *index, struct owner owner,
                                 sill_error *error);

/* The sessions with end >= `first` and start <= `last`, the latest first. If `*count` comes back as
 * `capacity` there may be more: ask again with `last` below the earliest start. */
sill_status session_index_find(struct session_index *index, int64_t first, int64_t last,
                               struct session *found, size_t capacity, size_t *count,
                               sill_error *error);
/* The session with this start, or SILL_NOT_FOUND. */
sill_status session_index_get(struct session_index *index, int64_t start, struct session *session,
                              sill_error *error);

/* No session may have this start yet. To move a session's start, remove it and then insert it. */
sill_status session_index_insert(struct session_index *index, const struct session *session,
                                 sill_error *error);
/* These two need the session with this start to exist. */
sill_status session_index_update(struct session_index *index, const struct session *session,
                                 sill_error *error);
sill_status session_index_remove(struct session_index *index, int64_t start, sill_error *error);

#endif
