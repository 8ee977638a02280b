/* Decides when a checkpoint is due, and takes it while the run goes on.
 *
 * The run's own thread flushes the outputs and freezes the state. Another then syncs the outputs,
 * finishes the checkpoint and drops the old ones, in that order: no checkpoint can outlive the
 * results that it counts as written. At most one is under way. */
#ifndef CLI_CHECKPOINTER_H
#define CLI_CHECKPOINTER_H

#include <pthread.h>
#include <stdatomic.h>

#include "progress.h"
#include "settings.h"

struct checkpointer {
    const struct settings *settings;
    sill_store *store;
    struct outputs *outputs;
    struct progress *progress;

    /* The newest checkpoint that has begun. */
    int64_t id;
    struct tally tally;
    int64_t began_us;

    /* While `is_under_way`, the thread owns `checkpoint` and `outcome`. */
    bool is_under_way;
    pthread_t thread;
    sill_checkpoint *checkpoint;
    enum outcome outcome;
    atomic_bool thread_is_done;
};

/* Call it once the first five fields are set. */
void checkpointer_start(struct checkpointer *checkpointer);

/* How many more rows may be read before one is due. At least 1. */
uint64_t checkpointer_rows_allowed(const struct settings *settings, uint64_t rows_read);

/* Begins one if it is due, and fails if the last one has. Without --state none is ever due. */
enum outcome checkpointer_poll(struct checkpointer *checkpointer, bool is_firing);
/* Whether that would do anything. */
bool checkpointer_needs_poll(const struct checkpointer *checkpointer, bool is_firing);

/* Takes one now, and returns when it is durable. */
enum outcome checkpointer_save(struct checkpointer *checkpointer);

/* Waits for the one that is under way, if any. It must be called before the store closes. */
enum outcome checkpointer_wait(struct checkpointer *checkpointer);

/* Drops all but the newest --keep checkpoints, as each one does when it finishes. */
enum outcome checkpointer_drop_old(const struct checkpointer *checkpointer);

#endif
