/* A host that writes a store through the C API, for the command to look into. */
#ifndef TESTS_CLI_WRITER_H
#define TESTS_CLI_WRITER_H

#include "harness.h"

struct writer {
    sill_pool *pool;
    sill_store *store;
};

struct writer writer_open(const char *folder, uint64_t memory_bytes);
void writer_close(const struct writer *writer);
void writer_checkpoint(const struct writer *writer, int64_t id, const char *metadata);
sill_table *writer_table(const struct writer *writer, const char *name, sill_rule rule,
                         int64_t bucket_span, uint32_t flags);

void put(sill_table *table, sill_bytes key, int64_t time, sill_bytes value);
void append(sill_table *table, sill_bytes key, int64_t time, sill_bytes item);
/* Under the keys "key-0", "key-1" and so on. */
void put_many(sill_table *table, int64_t time, int count, size_t value_size);

/* Of a string literal that may hold zeros. */
#define BYTES(literal) ((sill_bytes){literal, sizeof(literal) - 1})

#endif
