/* What the driver asks of a store. An adapter does each job in the best way that its store has,
 * and calls bench_fail() on any error. No call brings more than BATCH_EVENTS of anything. */
#ifndef BENCH_ADAPTER_H
#define BENCH_ADAPTER_H

#include "events.h"
#include "sink.h"

#include <sill/common.h>

struct alarm {
    int64_t time;
    uint8_t key[KEY_SIZE];
};

typedef void item_visitor(void *context, size_t list_index, const void *item);

/* What sessions.h keeps in a store: a record for each key, numbered lists, and alarms. */
struct session_calls {
    /* `keys` lie end to end. The records are valid until the next call; an absent one is empty. */
    void (*load)(void *store, const uint8_t *keys, size_t count, sill_bytes *records);
    /* An empty record deletes. */
    void (*save)(void *store, const uint8_t *keys, size_t count, const sill_bytes *records);
    /* Items have the workload's value size. */
    void (*append)(void *store, const uint64_t *lists, const void *const *items, size_t count);
    /* Visits the items of these lists, in any order, and deletes them. */
    void (*take)(void *store, const uint64_t *lists, size_t count, item_visitor *visit,
                 void *context);
    /* Their times are after every watermark so far. */
    void (*schedule)(void *store, const struct alarm *alarms, size_t count);
    /* Removes and gives the next alarms through `watermark`. Call it until it returns 0. */
    size_t (*due)(void *store, int64_t watermark, struct alarm alarms[BATCH_EVENTS]);
};

struct adapter {
    const char *name;
    const char *(*version)(void);
    /* `directory` is empty or, for ACCESS_GET_PUT, may have a checkpoint to go on from. `workload`
     * outlives the store. */
    void *(*open)(const struct workload *workload, const char *directory);
    /* Sums, appends, puts or sets timers, as the workload's access says. */
    void (*write)(void *store, const struct events *batch);

    /* These add to the digest what each event reads, with the event's place in the batch. */
    /* The key's value in its window. */
    void (*read)(void *store, const struct events *batch, struct digest *digest);
    /* The other side's items in the slices that end with the event's window. */
    void (*probe)(void *store, const struct events *batch, struct digest *digest);
    /* The key's values in those slices. */
    void (*fetch)(void *store, const struct events *batch, struct digest *digest);
    /* The window's first BROWSE_KEYS values from the key on. Their place is their order. */
    void (*browse)(void *store, const struct events *batch, struct digest *digest);

    /* Gives the sink every value or list item of a window, which may be scanned again. */
    void (*scan)(void *store, int64_t window, struct sink *sink);
    /* Removes the timers through `watermark`, and gives them to the sink in order. */
    void (*pop)(void *store, int64_t watermark, struct sink *sink);
    /* Drops the oldest window. */
    void (*purge)(void *store, int64_t window);
    const struct session_calls *sessions;

    /* The part of a checkpoint that must stop the stream. */
    void (*begin_checkpoint)(void *store, int64_t id);
    /* Returns once the state could be restored after a crash, and older checkpoints are dropped.
     * It may run on another thread, beside all other calls but a begin and the close. */
    void (*finish_checkpoint)(void *store, int64_t id);
    /* Waits for the background work that is under way or due. */
    void (*drain)(void *store);
    void (*close)(void *store);
};

extern const struct adapter adapter_sill;

#endif
