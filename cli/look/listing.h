/* Rows of a store on standard output: lines with tabs between the columns, or JSON Lines. */
#ifndef CLI_LISTING_H
#define CLI_LISTING_H

#include "host.h"
#include "output/results.h"

/* Start with only the first two set, and end with listing_free(). */
struct listing {
    bool is_json;
    size_t value_size_max;

    struct text out; /* Add to it, and print it in the end. */
    uint64_t rows;
    uint64_t cut_values;

    /* For a store of `sill run`, whose accumulators are shown as the results that they would give.
     */
    struct query query;
    sill_aggregate *aggregate;
    struct results results;
    struct text result;
};

/* `metadata` is the checkpoint's, and is borrowed until the end. */
void listing_learn_aggregates(struct listing *listing, struct slice metadata);
void listing_free(struct listing *listing);

/* `row` may have only the start of its `value_size` bytes. */
void listing_add(struct listing *listing, const sill_table_info *table, const struct lens *lens,
                 const sill_row *row, uint64_t value_size);

#endif
