/* What a table should hold, kept as plainly as possible: one sorted array, with no buckets, tiers
 * or tombstones. It only points at bytes, so they must outlive it. */
#ifndef TESTS_STORE_MODEL_REFERENCE_H
#define TESTS_STORE_MODEL_REFERENCE_H

#include "store/fixture.h"

/* A value, an item of a list or a partial result. It never changes, so snapshots share it. */
struct piece {
    sill_bytes bytes;
    uint64_t index;
    const struct piece *previous;
    struct piece *allocated_before;
};

struct entry {
    sill_address address;
    const struct piece *last;
};

struct reference {
    uint64_t birth; /* Tells apart tables that had the same name; 0 while there is none. */
    sill_table_options options;
    int64_t horizon;
    sill_bytes metadata;
    struct entry *entries; /* By (group, key, time, field). */
    size_t count;
};

/* A comparison of addresses. */
struct order {
    int64_t bucket_span; /* If not 0, buckets count before all else. */
    enum {
        BY_GROUP_KEY_TIME,
        BY_GROUP_TIME_KEY,
        BY_TIME_GROUP_KEY
    } parts;
    bool backward;
};

int order_compare(const struct order *order, const sill_address *left, const sill_address *right);
int64_t bucket_of(int64_t time, int64_t bucket_span);

struct reference reference_copy(const struct reference *table);
void reference_free(struct reference *table);
/* Ends the pieces of every table and snapshot. */
void reference_free_pieces(void);

/* NULL if there is none. */
const struct entry *reference_find(const struct reference *table, const sill_address *address);
/* Returns the status that `op` should get. `before` is the entry's last piece before it, or NULL.
 */
sill_status reference_apply(struct reference *table, const sill_op *op,
                            const struct piece **before);
void reference_delete_range(struct reference *table, const sill_range *range);
void reference_purge(struct reference *table, int64_t horizon);

/* A table of the entries in `range`, good only for reading its array, which is in `order`. */
struct reference reference_select(const struct reference *table, const sill_range *range,
                                  struct order order);

/* The bytes of `last` and of the pieces before it, first to last. The caller frees the array. */
sill_bytes *pieces_in_order(const struct piece *last);
/* Whether `value` is what those pieces fold to. */
bool reference_value_is(const struct reference *table, const struct piece *last, sill_bytes value);

#endif
