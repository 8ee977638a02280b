/* Deleting many entries at once: those before a horizon, and those in a range. */
#ifndef STORE_PURGE_H
#define STORE_PURGE_H

#include "store/table.h"

/* Under the store's lock, for a table that exists. */
void table_purge(sill_table *table, int64_t horizon);

#endif
