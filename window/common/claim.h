/* A handle's hold on the state of one name. It keeps true that
 *
 *   1. the name has one handle, whose calls run one at a time;
 *   2. the state was made with the handle's options, whatever has been restored since the opening.
 *
 * The options are text in the metadata of the empty table NAME/settings, where tools can show them.
 * It starts with "format N", the version of all that is stored under the name. */
#ifndef WINDOW_COMMON_CLAIM_H
#define WINDOW_COMMON_CLAIM_H

#include <pthread.h>

#include "base/error.h"
#include "sill/table.h"

#define SETTINGS_FORMAT "format 1"

enum {
    SETTINGS_SIZE_MAX = SILL_NAME_SIZE_MAX + 640
};

struct claim {
    sill_store *store; /* NULL until it is open. */
    sill_groups owned;
    sill_table *table;
    bool is_held;
    sill_buffer name;
    sill_buffer settings;

    pthread_mutex_t lock; /* For this and for the rest of the handle. */
    uint64_t generation;  /* Of the store, when the settings were last seen to match. */
};

/* Records the settings if `name` has none, and else refuses the first line that differs. Start from
 * zeros. Whatever it returns, claim_close() must follow. */
sill_status claim_open(struct claim *claim, sill_store *store, const char *name,
                       const char *settings, sill_error *error);
void claim_close(struct claim *claim);

sill_status claim_renew(struct claim *claim, sill_error *error);

/* Takes the lock, and keeps it only on success. */
static inline sill_status claim_enter(struct claim *claim, sill_error *error)
{
    pthread_mutex_lock(&claim->lock);
    const bool is_stale = claim->generation != sill_store_generation(claim->store);
    const sill_status status = UNLIKELY(is_stale) ? claim_renew(claim, error) : SILL_OK;
    if (UNLIKELY(status != SILL_OK)) {
        pthread_mutex_unlock(&claim->lock);
    }
    return status;
}

static inline sill_status claim_leave(struct claim *claim, sill_status status)
{
    pthread_mutex_unlock(&claim->lock);
    return status;
}

#endif
