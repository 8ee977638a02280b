/* Giving the store's merger a cursor for each layer that may have entries in a range. A range of
 * one key asks filters and hash tables, so most layers get none and nothing is sorted. */
#ifndef STORE_GATHER_H
#define STORE_GATHER_H

#include "store/range.h"

sill_status gather_cursors(sill_table *table, const struct range *range, struct bucket **buckets,
                           size_t count, sill_error *error);

#endif
