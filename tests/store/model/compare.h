/* Each function asks a table something, and fails the test unless its reference agrees. */
#ifndef TESTS_STORE_MODEL_COMPARE_H
#define TESTS_STORE_MODEL_COMPARE_H

#include "store/model/reference.h"

/* A scan under way. Start from all zeros and a `scan`, and end by freeing the bookmark. */
struct cursor {
    sill_scan scan;
    sill_buffer bookmark;
    bool has_moved; /* If so, the last row that it gave was: */
    sill_address address;
    uint64_t item;
};

/* Reads up to `pages_max` pages, and returns whether the scan can go on. */
bool compare_scan(sill_table *table, const struct reference *reference, struct cursor *cursor,
                  size_t pages_max);
void compare_earliest(sill_table *table, const struct reference *reference, int64_t time_last,
                      uint32_t rows_max);
void compare_list(sill_table *table, const struct reference *reference, const sill_address *address,
                  uint64_t first_item, uint32_t rows_max);
void compare_lists(sill_table *table, const struct reference *reference,
                   sill_list_request *requests, size_t count, uint32_t rows_max, size_t pages_max);
void compare_get(sill_table *table, const struct reference *reference, const sill_address *address);
/* The options, horizon, metadata and count. */
void compare_description(sill_table *table, const struct reference *reference);
/* The description, the buckets and every row. */
void compare_whole(sill_table *table, const struct reference *reference);
/* For a table without its combiner: the partial results must fold to the right values. */
void compare_raw(sill_table *table, const struct reference *reference);

/* For messages. It is valid until the call after the next. */
const char *describe(const sill_address *address);

#endif
