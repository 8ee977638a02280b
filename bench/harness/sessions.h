/* The session operator that every store runs under.
 *
 * A key's record has the bounds of its open sessions. A session's values are a list under an id
 * that never changes, and a merge only adds the other's id to a second list, of links. A key has
 * one alarm that counts, which is not moved when a session grows but set again when it rings. */
#ifndef BENCH_SESSIONS_H
#define BENCH_SESSIONS_H

#include "adapter.h"

enum {
    SESSIONS_OPEN_MAX = 3, /* For one key. Enough for a delay of up to 1.75 gaps. */
};

struct session {
    int64_t start;
    int64_t end;
    uint64_t id; /* Even: its list. The odd one above it, if that list has links. */
};

/* Stored without the sessions that are not in use. */
struct session_record {
    int64_t alarm;
    struct session sessions[SESSIONS_OPEN_MAX]; /* In any order. */
};

struct sessions;

struct sessions *sessions_open(const struct workload *workload, const struct session_calls *calls,
                               void *store);
void sessions_close(struct sessions *sessions);

void sessions_add(struct sessions *sessions, const struct events *batch);
/* Adds to the digest the values of the sessions that have ended, and deletes those. */
void sessions_fire(struct sessions *sessions, int64_t watermark, struct digest *digest);

static inline void sessions_digest(struct digest *digest, int64_t watermark, const void *key,
                                   int64_t start, int64_t end, const void *value, size_t size)
{
    digest_add(digest, watermark, key, digest_mix((uint64_t)start, (uint64_t)end), value, size);
}

#endif
