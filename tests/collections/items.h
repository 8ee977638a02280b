/* Short ways to open a collection, fill it and look at it. Each fails the test if a call fails. */
#ifndef TESTS_COLLECTIONS_ITEMS_H
#define TESTS_COLLECTIONS_ITEMS_H

#include "store/fixture.h"

enum {
    KIND_COUNT = SILL_COLLECTION_ORDERED_LIST + 1
};

/* Its result is its inputs end to end, which shows any mistake in their order. It refuses "bad". */
extern const sill_aggregate concatenation;

/* `options` needs no struct_size, and a combining collection gets the concatenation. */
sill_status try_open_collection(sill_store *store, const char *name,
                                sill_collection_options options, sill_collection **collection);
sill_collection *open_collection(sill_store *store, const char *name,
                                 sill_collection_options options);

/* What the public header's table says of each kind. */
bool kind_is_single(uint32_t kind);
bool kind_has_keys(uint32_t kind);
bool kind_has_positions(uint32_t kind);

/* Item `number` of a collection that is read back in the order of these numbers. Where a key can
 * have many items, each has a thousand. Every item takes about 100 bytes that do not compress. */
struct numbered {
    sill_item item;
    uint8_t bytes[108];
};
void make_numbered(uint32_t kind, uint64_t number, struct numbered *numbered);
void add_numbered(sill_collection *collection, uint32_t kind, const sill_scope *scope,
                  uint64_t first, uint64_t count);
/* The collection must hold just these, in order. */
void expect_numbered(sill_collection *collection, uint32_t kind, const sill_scope *scope,
                     uint64_t first, uint64_t count);

uint64_t size_of(sill_collection *collection, const sill_scope *scope);
/* Over all of the store's tables. */
uint64_t count_all_rows(sill_store *store);
/* Once the merges that deletes call for are done, and only the last checkpoint is kept. */
uint64_t disk_bytes_at_rest(const struct fixture *fixture);

#endif
