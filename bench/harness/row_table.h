/* A hash table of fixed-size rows that start with their key. Rows are dense, in the order of their
 * arrival, and an open-addressed array of slots finds them. It is what the driver folds slices in,
 * and what the peers' caches and bare tables are made of. */
#ifndef BENCH_ROW_TABLE_H
#define BENCH_ROW_TABLE_H

#include "digest.h"

#include <stdbool.h>

struct row_table {
    size_t key_size; /* A multiple of 8. */
    size_t row_size;
    size_t count;
    size_t capacity;
    size_t mask;     /* The number of slots, less one. */
    uint64_t *slots; /* The hash above, and the row's index plus one below. 0 is empty. */
    uint8_t *rows;
};

void row_table_init(struct row_table *table, size_t key_size, size_t row_size);
void row_table_free(struct row_table *table);
/* Makes room for `count` more rows, so that rows do not move while those are added. */
void row_table_reserve(struct row_table *table, size_t count);
/* Keeps the first `count` rows, which the caller may have rearranged. */
void row_table_truncate(struct row_table *table, size_t count);

static inline uint8_t *row_table_row(const struct row_table *table, size_t index)
{
    return table->rows + index * table->row_size;
}

static inline uint64_t row_table_word(const void *key, size_t offset)
{
    uint64_t word;
    memcpy(&word, (const uint8_t *)key + offset, sizeof word);
    return word;
}

static inline uint32_t row_table_hash(const void *key, size_t size)
{
    uint64_t hash = 0;
    if (size == KEY_SIZE) {
        hash = digest_mix_16_bytes(0, key);
    } else {
        for (size_t offset = 0; offset < size; offset += sizeof hash) {
            hash = digest_mix(row_table_word(key, offset), hash);
        }
    }
    return (uint32_t)(hash * 0x9e3779b97f4a7c15U >> 32);
}

static inline bool row_table_same_key(const void *left, const void *right, size_t size)
{
    if (size == KEY_SIZE) {
        return memcmp(left, right, KEY_SIZE) == 0;
    }
    return row_table_word(left, 0) == row_table_word(right, 0) &&
           (size == sizeof(uint64_t) || memcmp(left, right, size) == 0);
}

/* A batch prefetches all of its slots, then all of its rows, and only then looks them up. */
static inline void row_table_prefetch_slot(const struct row_table *table, uint32_t hash)
{
    __builtin_prefetch(&table->slots[hash & table->mask]);
}

static inline void row_table_prefetch_row(const struct row_table *table, uint32_t hash)
{
    for (size_t at = hash & table->mask; table->slots[at] != 0; at = (at + 1) & table->mask) {
        if (table->slots[at] >> 32 == hash) {
            const uint8_t *row = row_table_row(table, (uint32_t)table->slots[at] - 1);
            __builtin_prefetch(row);
            __builtin_prefetch(row + table->row_size - 1);
            return;
        }
    }
}

/* The key's slot, or the empty one where it would go. */
static inline uint64_t *row_table_slot(const struct row_table *table, const void *key,
                                       uint32_t hash)
{
    for (size_t at = hash & table->mask;; at = (at + 1) & table->mask) {
        const uint64_t slot = table->slots[at];
        if (slot == 0 ||
            (slot >> 32 == hash &&
             row_table_same_key(row_table_row(table, (uint32_t)slot - 1), key, table->key_size))) {
            return &table->slots[at];
        }
    }
}

/* NULL if there is no such row. */
static inline uint8_t *row_table_find(const struct row_table *table, const void *key, uint32_t hash)
{
    const uint64_t slot = *row_table_slot(table, key, hash);
    return slot == 0 ? NULL : row_table_row(table, (uint32_t)slot - 1);
}

/* The index of the key's row. A new one comes last, with zeros after its key. */
static inline size_t row_table_obtain(struct row_table *table, const void *key, uint32_t hash)
{
    if (table->count == table->capacity) {
        row_table_reserve(table, 1);
    }
    uint64_t *slot = row_table_slot(table, key, hash);
    if (*slot == 0) {
        uint8_t *row = row_table_row(table, table->count);
        memcpy(row, key, table->key_size);
        memset(row + table->key_size, 0, table->row_size - table->key_size);
        *slot = (uint64_t)hash << 32 | ++table->count;
    }
    return (uint32_t)*slot - 1;
}

#endif
