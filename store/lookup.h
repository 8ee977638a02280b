/* Reading one entry through a bucket's layers, newest first, under the store's lock. */
#ifndef STORE_LOOKUP_H
#define STORE_LOOKUP_H

#include "store/scout.h"

/* `hash` is the address's under the store's seed. `lead` may be NULL. `value` borrows from the
 * store until its next read or write. If `value` is NULL this only says whether the entry exists,
 * for a list too. Returns SILL_OK or SILL_NOT_FOUND. */
sill_status lookup(sill_table *table, struct bucket *bucket, const sill_address *address,
                   uint64_t hash, const struct lead *lead, sill_bytes *value, sill_error *error);

#endif
