/* A run's store and window operator, in the --state folder or a temporary one. */
#ifndef CLI_STATE_H
#define CLI_STATE_H

#include "settings.h"

/* Starts from all zeros and ends with state_close(). */
struct state {
    sill_pool *pool;
    sill_store *store;
    sill_aggregate *aggregate;
    sill_windows *windows; /* NULL until state_start(). */
    struct text temporary_folder;

    bool has_checkpoint; /* To go on from. */
    int64_t checkpoint_id;
    sill_buffer metadata;
};

/* Opens the store and finds the checkpoint to go on from. It does not rewind yet, so that the
 * caller can still refuse that checkpoint and leave all as it was. */
enum outcome state_open(struct state *state, const struct settings *settings);

/* Rewinds if that was asked for, and opens the window operator. */
enum outcome state_start(struct state *state, const struct settings *settings);

/* For when every window has fired: closes the operator and empties its tables, since even one live
 * entry could pin a large file that is otherwise dead. */
enum outcome state_clear(struct state *state);

/* Also removes a temporary folder. */
void state_close(struct state *state);

#endif
