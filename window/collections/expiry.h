/* Time to live: the clock, and freeing the items that nobody reads.
 *
 * Each write leaves a note in NAME/due: the item's address, at its deadline rounded up to the end
 * of a bucket. The rounding keeps the buckets few, and lets an item's many writes share few notes.
 * A sweep takes the notes whose time has come, and deletes their items if those are due, since an
 * item that was written again has a later note. Reads never depend on a sweep.
 *
 * The clock is the table's metadata, or nothing until it is first set. A rescale brings together
 * groups whose clocks differ, so it is a list by rising group, little-endian:
 *
 *     u32  the end of some groups      i64  their clock */
#ifndef WINDOW_COLLECTIONS_EXPIRY_H
#define WINDOW_COLLECTIONS_EXPIRY_H

#include "sill/collection.h"

sill_status expiry_open(sill_collection *collection, sill_store *store, const char *name,
                        sill_error *error);
sill_status expiry_load_clock(sill_collection *collection, uint32_t group, sill_error *error);

/* The deadline of an item that is written now, or 0 without a time to live. */
sill_status expiry_deadline(const sill_collection *collection, int64_t *deadline,
                            sill_error *error);
sill_status expiry_note(sill_collection *collection, sill_address item, int64_t deadline,
                        sill_error *error);

/* Sweeps faster than notes are written, so that garbage is bounded however seldom the host sets the
 * clock. It changes heads, so no instance may be in use. */
sill_status expiry_keep_pace(sill_collection *collection, sill_error *error);

#endif
