/* The window operator: events go in, and panes, the results for a key and a window, come out.
 *
 *     for (size_t done = 0, taken; done < count; done += taken) {
 *         sill_windows_add(windows, events + done, count - done, &taken, &error);
 *         do {
 *             sill_windows_fire(windows, 0, &page, &error);
 *             ... page.panes[0] to page.panes[page.count - 1] ...
 *         } while (page.more);
 *     }
 *
 * A window is [start, end), both cut to what int64_t holds. It fires on time once the watermark
 * reaches its end, and expires once the watermark reaches end + lateness. Between the two, each
 * event for it fires it again for that key. The panes and their order depend on the events and
 * watermarks alone: not on the budget, on batch or page sizes, or on restores.
 *
 * All of the operator's state is in the store. A checkpoint begun between two calls holds it, in
 * the middle of a firing too, and an open handle follows sill_store_restore(). A call that fails,
 * other than by refusing an argument or an event, may have done part of its work: restore a
 * checkpoint before going on. */
#ifndef SILL_WINDOW_H
#define SILL_WINDOW_H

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
} sill_window_kind;

/* Times are in the host's unit. Leave what the kind does not use at 0. */
typedef struct sill_windows_options {
    uint32_t struct_size;
    uint32_t flags;
    uint32_t kind; /* A sill_window_kind. */
    uint32_t reserved;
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
} sill_windows_options;
#define SILL_WINDOWS_OPTIONS_INIT {sizeof(sill_windows_options), 0, 0, 0, 0, 0, 0, 0, NULL, 0}

/* Opens the operator called `name`, and makes it if there is none. It owns the tables whose names
 * start with `name` and a slash. One that exists with other options gives SILL_INVALID and a
 * message that names the difference. Keep at most one handle open for a name. */
SILL_API sill_status sill_windows_open(sill_store *store, const char *name,
                                       const sill_windows_options *options, sill_windows **windows,
                                       sill_error *error);
/* Call it before closing the store. The state stays there. NULL is allowed. */
SILL_API void sill_windows_close(sill_windows *windows);

typedef enum sill_outcome {
    SILL_OUTCOME_COUNTED = 0,     /* In all of its windows. */
    SILL_OUTCOME_PARTLY_LATE = 1, /* In some; the others had expired. */
    SILL_OUTCOME_LATE = 2,        /* Dropped: all of its windows had expired. */
    SILL_OUTCOME_NO_WINDOW = 3,   /* Dropped: it falls in a gap between sliding windows. */
} sill_outcome;

/* After this event, whatever its outcome, advance to `watermark`. A batch of such events gives the
 * same panes as adding, advancing and firing for each in turn. */
#define SILL_EVENT_WATERMARK 0x1U

typedef struct sill_event {
    sill_bytes key;
    sill_bytes input; /* For the aggregate. */
    int64_t time;
    int64_t watermark;   /* With SILL_EVENT_WATERMARK. */
    int64_t reserved[2]; /* Zeros. */
    uint32_t group;      /* Below the store's group count, and always the same for a key. */
    uint16_t flags;
    uint16_t outcome; /* Out: a sill_outcome. */
} sill_event;

/* Takes events in order, up to and including the first after which panes may be due, and sets
 * `taken` to their number. It takes none until sill_windows_fire() has run to its end, so fire
 * after every call. Give it 64 or more events at a time.
 *
 * An event with a wrong key, group or flags, or an input that the aggregate cannot read, gives
 * SILL_INVALID or SILL_LIMIT. It is events[*taken], it has changed nothing, and those before it
 * were taken. */
SILL_API sill_status sill_windows_add(sill_windows *windows, sill_event *events, size_t count,
                                      size_t *taken, sill_error *error);

/* Promises that no more events come before `watermark`. One below the present one does nothing. */
SILL_API sill_status sill_windows_advance(sill_windows *windows, int64_t watermark,
                                          sill_error *error);

typedef enum sill_timing {
    SILL_TIMING_ON_TIME = 0, /* Fired by the watermark, for a key that had events by then. */
    SILL_TIMING_LATE = 1,    /* Fired by an event that came after that. */
} sill_timing;

typedef struct sill_pane {
    sill_bytes key;
    sill_bytes result; /* Of all the key's events in the window so far. Aligned to 8 bytes. */
    int64_t start;
    int64_t end;
    uint64_t index; /* How many panes this key and window have had before. */
    uint32_t group;
    uint16_t timing; /* A sill_timing. */
    uint16_t flags;  /* None yet. */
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
 * fewer. They come by window end, then by group and key bytes. Each is handed out once, so store
 * or send it before the next checkpoint. Expired windows are purged once they have fired.
 * On failure the page is empty. */
SILL_API sill_status sill_windows_fire(sill_windows *windows, uint32_t panes_max,
                                       sill_pane_page *page, sill_error *error);

typedef struct sill_windows_info {
    uint32_t struct_size;
    uint32_t firing;   /* 1 if panes may be due; else 0. */
    int64_t watermark; /* INT64_MIN at first. */
} sill_windows_info;
#define SILL_WINDOWS_INFO_INIT {sizeof(sill_windows_info), 0, 0}

SILL_API sill_status sill_windows_get_info(sill_windows *windows, sill_windows_info *info,
                                           sill_error *error);

#ifdef __cplusplus
}
#endif
#endif
