/* Timers: one for each key, window and id, in event time or in processing time.
 *
 *     sill_timers_apply(timers, ops, count, &error);
 *     do {
 *         sill_timers_fire(timers, SILL_CLOCK_EVENT, watermark, 0, &page, &error);
 *         ... page.timers[0] to page.timers[page.count - 1], which may set more timers ...
 *     } while (page.count > 0);
 *
 * Sill reads no clock: the host says what time it is. A window expires once the watermark has
 * reached end + lateness and the event timers due by then have fired. Its other timers are deleted,
 * and it takes no new ones.
 *
 * The timers are in the store, and spill like any state. A checkpoint begun between two calls holds
 * exactly those not yet handed out. An open handle follows a sill_store_restore() between two
 * calls, and gives SILL_GONE while the store has no timers of that name and those options. A call
 * that fails, other than by refusing an argument, may have done part of its work: restore a
 * checkpoint before going on.
 *
 * After sill_import(), the windows that had expired in a source stay so in its groups. */
#ifndef SILL_TIMERS_H
#define SILL_TIMERS_H

#include "sill/scan.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct sill_timers sill_timers;

#define SILL_TIMER_ID_SIZE_MAX ((size_t)1024)

typedef struct sill_timers_options {
    uint32_t struct_size;
    uint32_t flags;
    int64_t lateness; /* How long a window outlives its end. The sum is cut to INT64_MAX. */
} sill_timers_options;
#define SILL_TIMERS_OPTIONS_INIT SILL_INIT(sill_timers_options)

/* Opens the timers called `name`, and makes them if there are none. They own the tables whose names
 * start with `name` and a slash. Ones that exist with other options give SILL_INVALID, and ones
 * that are open already SILL_LOCKED. `options` may be NULL. */
SILL_API sill_status sill_timers_open(sill_store *store, const char *name,
                                      const sill_timers_options *options, sill_timers **timers,
                                      sill_error *error);
/* Call it before closing the store. The timers stay there. NULL is allowed. */
SILL_API void sill_timers_close(sill_timers *timers);

typedef enum sill_clock {
    SILL_CLOCK_EVENT = 0,      /* The watermark. */
    SILL_CLOCK_PROCESSING = 1, /* Any other clock of the host's, in any unit. */
} sill_clock;

/* The group, key, window and id name the timer; the clock and time say when it is due. */
typedef struct sill_timer {
    sill_bytes key;
    sill_bytes id;
    int64_t start; /* The window. An empty one, such as 0 to 0, never expires. */
    int64_t end;
    int64_t time;
    uint32_t group; /* One that the store owns. */
    uint32_t clock; /* A sill_clock. */
} sill_timer;

typedef enum sill_timer_op_kind {
    SILL_TIMER_SET = 0,           /* Replaces the timer of that name, whatever its clock. */
    SILL_TIMER_SET_IF_ABSENT = 1, /* Or else SILL_EXISTS. */
    SILL_TIMER_DELETE = 2,        /* Or else SILL_NOT_FOUND. */
    SILL_TIMER_GET = 3,           /* Fills in the clock and time, or else SILL_NOT_FOUND. */
} sill_timer_op_kind;

typedef struct sill_timer_op {
    sill_timer timer;
    uint16_t kind;  /* A sill_timer_op_kind. */
    uint16_t flags; /* None yet. */
    int32_t status; /* Out: SILL_OK, SILL_EXISTS, SILL_NOT_FOUND or SILL_EXPIRED. */
} sill_timer_op;

/* Runs `ops` in order. Give it 64 or more at a time. Setting a timer to what it already is costs
 * one lookup and writes nothing.
 *
 * A set has the status SILL_EXPIRED, and leaves no timer of that name, if the window has expired or
 * the event time is after end + lateness. One wrong op refuses the whole batch with SILL_INVALID or
 * SILL_LIMIT, and nothing changes. */
SILL_API sill_status sill_timers_apply(sill_timers *timers, sill_timer_op *ops, size_t count,
                                       sill_error *error);

/* One op each, returning its status. */
SILL_API sill_status sill_timers_set(sill_timers *timers, const sill_timer *timer,
                                     sill_error *error);
SILL_API sill_status sill_timers_delete(sill_timers *timers, const sill_timer *timer,
                                        sill_error *error);

/* Owned by the caller. Start from all zeros, reuse it, and end with sill_timer_page_free(). Its
 * timers are valid until it is next filled. */
typedef struct sill_timer_page {
    const sill_timer *timers;
    size_t count;
    sill_buffer timer_memory; /* The library's. */
    sill_page row_memory;
} sill_timer_page;

SILL_API void sill_timer_page_free(sill_timer_page *page);

/* Removes the earliest timers of `clock` whose time is at or before `now`, and gives them in
 * `page`: at most `timers_max` (0 for 1,024), by time, group, key, window end, window start and id.
 * Call it until the page is empty. For SILL_CLOCK_EVENT that last call expires the windows that
 * `now` has passed. On failure the page is empty.
 *
 * The timers of a page have all fired. If handling one may delete another, or set one that must
 * come before another, ask for one at a time. */
SILL_API sill_status sill_timers_fire(sill_timers *timers, sill_clock clock, int64_t now,
                                      uint32_t timers_max, sill_timer_page *page,
                                      sill_error *error);

/* The time of the earliest timer of `clock`, or SILL_NOT_FOUND if it has none. */
SILL_API sill_status sill_timers_next(sill_timers *timers, sill_clock clock, int64_t *time,
                                      sill_error *error);

#ifdef __cplusplus
}
#endif
#endif
