/* The window operator: events go in, and panes, the results for a key and a window, come out.
 *
 *     sill_status status = SILL_OK;
 *     for (size_t done = 0, taken; status == SILL_OK && done < count; done += taken) {
 *         status = sill_windows_add(windows, events + done, count - done, &taken, &error);
 *         for (bool more = true; status == SILL_OK && more; more = page.more) {
 *             status = sill_windows_fire(windows, 0, &page, &error);
 *             ... page.panes[0] to page.panes[page.count - 1] ...
 *         }
 *     }
 *
 * A window is [start, end), both cut to what int64_t holds. It fires on time once the watermark
 * reaches its end, and expires once the watermark reaches end + lateness. Triggers fire it for a
 * key before the first, and between the two. The panes and their order depend on the events,
 * watermarks and clock readings alone: not on the budget, on batch or page sizes, or on restores.
 *
 * All of the operator's state is in the store. A checkpoint begun between two calls holds it, in
 * the middle of a firing too. An open handle follows a sill_store_restore() between two calls, and
 * gives SILL_GONE while the store has no operator of that name and those options. A call that
 * fails, other than by refusing an argument or an event, may have done part of its work: restore a
 * checkpoint before going on.
 *
 * After sill_import() each source's groups keep their watermark, clock and place in the firing, and
 * an advance moves those that are behind it. Until all are level, such ranges of groups fire one
 * after another, each in the usual order. */
#ifndef SILL_WINDOWS_H
#define SILL_WINDOWS_H

#include "sill/aggregate.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct sill_windows sill_windows;

/* As a watermark: the end of the input, which fires and expires every window. As a lateness:
 * windows expire at no other watermark. */
#define SILL_TIME_END INT64_MAX

typedef enum sill_window_kind {
    SILL_WINDOW_GLOBAL = 0,   /* One window that holds every time. */
    SILL_WINDOW_TUMBLING = 1, /* `size` long, each starting where the last one ends. */
    SILL_WINDOW_SLIDING = 2,  /* `size` long, one starting every `slide`, which may be longer. */
    SILL_WINDOW_SESSION = 3, /* [time, time + gap) for each event; a key's merge if they overlap. */
    SILL_WINDOW_GIVEN = 4,   /* Each event lists its own, such as the days of a calendar. */
} sill_window_kind;

typedef struct sill_window {
    int64_t start;
    int64_t end;
} sill_window;

/* When a key's window fires for the events that have come since its last pane: as soon as any of
 * the conditions that are not 0 holds. Both durations are on the host's clock. */
typedef struct sill_trigger {
    uint64_t count; /* There are this many of them. */
    int64_t delay;  /* The first of them came more than this long ago. */
    int64_t period; /* The clock has reached a multiple of this since the first of them came. */
} sill_trigger;

typedef enum sill_mode {
    SILL_MODE_ACCUMULATING = 0, /* A pane covers all of the key's events in the window so far. */
    SILL_MODE_DISCARDING = 1,   /* It covers those since the last pane. */
    SILL_MODE_RETRACTING = 2,   /* It accumulates, and follows retractions of what it replaces. */
} sill_mode;

/* Sessions that touch merge too, as in Flink, Kafka Streams and Spark. Beam keeps them apart. */
#define SILL_SESSIONS_MERGE_TOUCHING 0x1U
/* Drop an event whose own [time, time + gap) has expired, as Beam does, even if it would join a
 * session that has not. */
#define SILL_SESSIONS_LATE_BEFORE_MERGE 0x2U
/* Put SILL_PANE_MERGED and SILL_PANE_EXPIRED notices among the panes, for a host that keeps state
 * of its own under the ids of sessions. */
#define SILL_SESSIONS_NOTICES 0x4U

/* Times are in the host's unit. Leave what the kind does not use at 0. */
typedef struct sill_windows_options {
    uint32_t struct_size;
    uint32_t flags;
    uint32_t kind; /* A sill_window_kind. */
    uint32_t mode; /* A sill_mode. */
    int64_t size;
    int64_t slide;
    int64_t offset; /* A time at which a window starts. */
    int64_t lateness;
    const sill_aggregate *aggregate; /* Copied. Its context is borrowed until the close. */
    /* How much time shares a bucket; by default about one window. Each open bucket takes some
     * memory that cannot spill, and expired state is freed a bucket at a time. So if thousands of
     * windows may be open at once, set it to about a hundredth of the time that they cover, or to
     * INT64_MAX if the watermark waits for the end of the input. It never changes the panes. */
    int64_t bucket_span;
    int64_t gap;        /* The silence that ends a session. */
    sill_trigger early; /* Until the watermark reaches the end. All zeros never fires. */
    /* From then on. All zeros fires for every event. Events that are still waiting for it when
     * their window expires get a last pane. */
    sill_trigger late;
} sill_windows_options;
#define SILL_WINDOWS_OPTIONS_INIT SILL_INIT(sill_windows_options)

/* Opens the operator called `name`, and makes it if there is none. It owns the tables whose names
 * start with `name` and a slash. One that exists with other options gives SILL_INVALID and a
 * message that names the difference. One that is open already gives SILL_LOCKED. To delete
 * it, close it and drop those tables. */
SILL_API sill_status sill_windows_open(sill_store *store, const char *name,
                                       const sill_windows_options *options, sill_windows **windows,
                                       sill_error *error);
/* Call it before closing the store. The state stays there. NULL is allowed. */
SILL_API void sill_windows_close(sill_windows *windows);

typedef enum sill_outcome {
    SILL_OUTCOME_COUNTED = 0,     /* In all of its windows. */
    SILL_OUTCOME_PARTLY_LATE = 1, /* In some; the others had expired. */
    SILL_OUTCOME_LATE = 2,        /* Dropped: all of its windows had expired. */
    SILL_OUTCOME_NO_WINDOW = 3,   /* Dropped: it lies between sliding windows, or lists none. */
} sill_outcome;

/* After this event, whatever its outcome, advance to `watermark`. A batch of such events gives the
 * same panes as adding, advancing and firing for each in turn. */
#define SILL_EVENT_WATERMARK 0x1U
/* This event and the next are one bundle, even across calls: an operator with a trigger by count
 * fires only after a bundle's last event. Any advance, of the watermark or the clock, ends one. */
#define SILL_EVENT_BUNDLED 0x2U

typedef struct sill_event {
    sill_bytes key;
    sill_bytes input; /* For the aggregate. */
    int64_t time;
    int64_t watermark; /* With SILL_EVENT_WATERMARK. */
    /* For SILL_WINDOW_GIVEN, else none. Each must hold `time`, and come after the one before it by
     * end and then by start. */
    const sill_window *windows;
    size_t window_count;
    /* Out: the id of the session that counted it. A key never has two sessions with one id. The id
     * stays as its session grows, and when two merge, the earlier one's stays. */
    int64_t session;
    uint32_t group; /* One that the store owns, and always the same for a key. */
    uint16_t flags;
    uint16_t outcome; /* Out: a sill_outcome. */
} sill_event;

/* Takes events in order, up to and including the first after which panes may be due, and sets
 * `taken` to their number, whatever it returns. It takes none until sill_windows_fire() has run to
 * its end, so fire after every call. Give it 64 or more events at a time.
 *
 * An event with a wrong key, group, flags or windows, or an input that the aggregate cannot read,
 * gives SILL_INVALID or SILL_LIMIT. It is events[*taken], it has changed nothing, and those before
 * it were taken. */
SILL_API sill_status sill_windows_add(sill_windows *windows, sill_event *events, size_t count,
                                      size_t *taken, sill_error *error);

/* Promises that no more events come before `watermark`. One below the present one does nothing. */
SILL_API sill_status sill_windows_advance(sill_windows *windows, int64_t watermark,
                                          sill_error *error);

/* Sets the clock that triggers by delay and period read: processing time, in any unit. It starts
 * at 0, so set it before the first event. A time below the present one leaves it as it is. */
SILL_API sill_status sill_windows_advance_clock(sill_windows *windows, int64_t clock,
                                                sill_error *error);

typedef enum sill_timing {
    SILL_TIMING_ON_TIME = 0, /* By the watermark, for a key that had events by then, new or not. */
    SILL_TIMING_LATE = 1,    /* For events that came after that. */
    SILL_TIMING_EARLY = 2,   /* Before it. */
} sill_timing;

/* Takes back an earlier pane, whose bounds, result, timing and index it repeats. */
#define SILL_PANE_RETRACTION 0x1U
/* Notices, which have no result, timing or index. The session has become a part of the session
 * `merged_into`, which lies before it; or it has expired, and no more will be heard of it. */
#define SILL_PANE_MERGED 0x2U
#define SILL_PANE_EXPIRED 0x4U

typedef struct sill_pane {
    sill_bytes key;
    sill_bytes result; /* Aligned to 8 bytes. */
    int64_t start;
    int64_t end;
    /* How many panes this key and window have had before, retractions aside. A session whose
     * bounds change is a new window. */
    uint64_t index;
    int64_t session;     /* Its id, if the window is a session. */
    int64_t merged_into; /* With SILL_PANE_MERGED. */
    uint32_t group;
    uint16_t timing; /* A sill_timing. */
    uint16_t flags;
} sill_pane;

/* Owned by the caller. Start from all zeros, reuse it, and end with sill_pane_page_free(). Its
 * panes are valid until it is next filled. */
typedef struct sill_pane_page {
    const sill_pane *panes;
    size_t count;
    uint32_t more; /* 1 if more panes may be due; else 0. */
    uint32_t reserved;
    sill_buffer pane_memory; /* The library's. */
    sill_buffer byte_memory;
} sill_pane_page;

SILL_API void sill_pane_page_free(sill_pane_page *page);

/* Fills `page` with the next panes that are due: at most `panes_max` (0 for 4,096), and often
 * fewer. First come those that events fired, by window end; then the watermark's, by the time of
 * the end or expiry that it reached; then the clock's, by the time at which they fell due. Ties go
 * by group, key bytes and start. Each is handed out once, so store or send it before the next
 * checkpoint. Expired windows are purged once they have fired. On failure the page is empty. */
SILL_API sill_status sill_windows_fire(sill_windows *windows, uint32_t panes_max,
                                       sill_pane_page *page, sill_error *error);

typedef struct sill_windows_info {
    uint32_t struct_size;
    uint32_t firing;    /* 1 if panes may be due; else 0. */
    int64_t watermark;  /* INT64_MIN at first. After a rescale, the lowest of any group. */
    int64_t clock;      /* The lowest too. */
    int64_t next_alarm; /* The clock fires nothing before this. INT64_MAX if no trigger waits. */
} sill_windows_info;
#define SILL_WINDOWS_INFO_INIT SILL_INIT(sill_windows_info)

SILL_API sill_status sill_windows_get_info(sill_windows *windows, sill_windows_info *info,
                                           sill_error *error);

#ifdef __cplusplus
}
#endif
#endif
