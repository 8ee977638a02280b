/* Short ways to set up a store, fill it and look at it. Each fails the test if a call fails. */
#ifndef TESTS_STORE_FIXTURE_H
#define TESTS_STORE_FIXTURE_H

#include "support/support.h"

#define KIB ((uint64_t)1 << 10)
#define MIB ((uint64_t)1 << 20)
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* One store, in a pool and a directory of its own. */
struct fixture {
    const char *directory;
    sill_pool *pool;
    sill_store *store;
};

struct fixture fixture_open(uint64_t memory_bytes, uint32_t pool_flags);
/* Closing saves nothing, so to the state this is a crash and a restart. */
void fixture_reopen(struct fixture *fixture);
void fixture_close(struct fixture *fixture);

/* For a loop test that runs once with a worker and once without. */
static inline uint32_t pool_flags_of_round(int round)
{
    return round % 2 == 0 ? 0 : SILL_POOL_NO_WORKERS;
}

sill_pool *open_pool(uint64_t memory_bytes, uint32_t flags);
sill_store *open_store(sill_pool *pool, const char *directory, uint32_t flags);
sill_status try_open_store(sill_pool *pool, const char *directory, uint32_t flags,
                           sill_store **store);
sill_table *open_table(sill_store *store, const char *name, sill_rule rule, int64_t bucket_span,
                       uint32_t flags);
/* An untimed table of single values. */
sill_table *open_values(sill_store *store, const char *name);
sill_table *open_combining(sill_store *store, const char *name, const sill_combiner *combiner);

sill_store_stats store_stats(sill_store *store);
sill_pool_stats pool_stats(sill_pool *pool);

void checkpoint(sill_store *store, int64_t id);
void checkpoint_and_commit(sill_store *store, int64_t id);
void restore(sill_store *store, int64_t id);
/* The ids of the kept checkpoints, as in "1 2 3". */
void expect_kept(sill_store *store, const char *ids);

bool bytes_equal(sill_bytes left, sill_bytes right);
static inline sill_bytes bytes_of(sill_buffer buffer)
{
    return (sill_bytes){buffer.data, buffer.size};
}
void buffer_assign(sill_buffer *buffer, sill_bytes bytes);

void put_text(sill_table *table, const char *key, int64_t time, const char *value);
void delete_text(sill_table *table, const char *key, int64_t time);
/* A NULL `value` expects no entry. */
void expect_text(sill_table *table, const char *key, int64_t time, const char *value);
void expect_value(sill_table *table, const sill_address *address, sill_bytes value);
/* The last failure's message must contain `part`. */
void expect_message(const char *part);

/* A key that sorts as its number does. */
struct number_key {
    uint8_t bytes[8];
};
sill_bytes number_key(struct number_key *key, uint64_t number);
uint64_t number_of_key(sill_bytes key);

/* Entries under the number keys first, first + stride, and so on, with values of noise. */
struct series {
    uint64_t first;
    uint64_t count;
    uint64_t stride; /* 0 means 1. */
    int64_t time;
    size_t value_size;
    uint64_t version; /* Another version has other values. */
};

sill_bytes series_value(struct series series, uint64_t number);
void series_put(sill_table *table, struct series series);
void series_delete(sill_table *table, struct series series);
void series_expect(sill_table *table, struct series series);
/* Returns the first status other than SILL_OK. A wrong value still fails the test. */
sill_status series_read(sill_table *table, struct series series);

/* What a scan of the whole table gives. */
uint64_t count_rows(sill_table *table);
uint64_t count_items(sill_table *table, const sill_address *list);

#endif
