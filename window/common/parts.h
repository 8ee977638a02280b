/* The tables that belong to a name: NAME/PART. */
#ifndef WINDOW_COMMON_PARTS_H
#define WINDOW_COMMON_PARTS_H

#include "sill/aggregate.h"

/* Opens the table NAME/PART. */
sill_status open_part(sill_store *store, const char *name, const char *part,
                      const sill_table_options *options, sill_table **table, sill_error *error);

/* The same for a table in which the aggregate combines the entries. */
sill_status open_accumulators(sill_store *store, const char *name, const char *part,
                              sill_table_options options, const sill_aggregate *aggregate,
                              sill_table **table, sill_error *error);

#endif
