#include "window/common/parts.h"

#include <stdio.h>
#include <string.h>

#include "base/error.h"

enum {
    PART_SIZE_MAX = sizeof "/contents" - 1
};

sill_status open_part(sill_store *store, const char *name, const char *part,
                      const sill_table_options *options, sill_table **table, sill_error *error)
{
    if (name[0] == '\0') {
        return error_set(error, SILL_INVALID, "the name is empty");
    }
    if (strlen(name) > SILL_NAME_SIZE_MAX - PART_SIZE_MAX) {
        return error_set(error, SILL_LIMIT,
                         "the name is past the limit of %zu bytes "
                         "(SILL_NAME_SIZE_MAX, less room to name its tables)",
                         SILL_NAME_SIZE_MAX - PART_SIZE_MAX);
    }
    char table_name[SILL_NAME_SIZE_MAX + 1];
    (void)snprintf(table_name, sizeof table_name, "%s/%s", name, part);
    return sill_table_open(store, table_name, options, table, error);
}

sill_status open_accumulators(sill_store *store, const char *name, const char *part,
                              sill_table_options options, const sill_aggregate *aggregate,
                              sill_table **table, sill_error *error)
{
    sill_combiner combiner = SILL_COMBINER_INIT;
    combiner.name = aggregate->name;
    combiner.combine = aggregate->merge;
    combiner.context = aggregate->context;
    if ((aggregate->flags & SILL_AGGREGATE_THREAD_SAFE) != 0) {
        combiner.flags = SILL_COMBINER_THREAD_SAFE;
    }
    options.rule = SILL_RULE_COMBINE;
    options.combiner = &combiner;
    return open_part(store, name, part, &options, table, error);
}
