/* The handle of the collections of one name, and what begins and ends each call on it.
 *
 *     NAME/items     an entry for each item (layout.h, instance.h)
 *     NAME/heads     an entry for each scope that has items, unless the kind has only one
 *     NAME/due       with a time to live: which items to look at when (expiry.h)
 *     NAME/settings  the options, as metadata */
#ifndef WINDOW_COLLECTIONS_COLLECTION_H
#define WINDOW_COLLECTIONS_COLLECTION_H

#include "window/collections/instance.h"
#include "window/collections/layout.h"
#include "window/common/claim.h"

struct sill_collection {
    struct claim claim;

    /* These never change. */
    const struct layout *layout;
    bool for_sessions;
    bool combines;
    int64_t time_to_live;
    sill_aggregate aggregate;
    sill_table *items;
    sill_table *heads; /* May be NULL. */
    sill_table *due;   /* May be NULL. */

    /* The rest is under the claim's lock. */

    /* Counts on from a random number. A stored counter would not do: once a rescale has brought
     * keys together from several stores, it could hand out a home that a key already has. */
    uint64_t next_home;
    uint64_t unswept_notes; /* Written to `due` since the last sweep. */
    bool has_clock;         /* These two are read from the store, for the group at hand. */
    int64_t clock;

    sill_buffer field;     /* Of the item that the call is about. */
    sill_buffer found;     /* What was last read. */
    sill_buffer stamped;   /* A value behind its deadline, on its way to the store. */
    sill_buffer partial;   /* An accumulator on its way there. */
    sill_buffer folded;    /* The stored one, while that is folded into it. */
    sill_buffer bounds[2]; /* Of a pass. */
    sill_buffer bookmark;
    sill_page rows;
};

/* Ends a call that claim_enter() began. */
sill_status collection_leave(sill_collection *collection, sill_status status);

/* Begins a call about one scope, which may be NULL. If it succeeds scope_leave() must follow, which
 * saves the head. */
sill_status scope_enter(sill_collection *collection, const sill_scope *scope, enum need need,
                        struct instance *instance, sill_error *error);
sill_status scope_leave(struct instance *instance, sill_status status, sill_error *error);

#endif
