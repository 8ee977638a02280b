#include "writer.h"

struct writer writer_open(const char *folder, uint64_t memory_bytes)
{
    struct writer writer = {0};
    sill_pool_options options = SILL_POOL_OPTIONS_INIT;
    options.memory_bytes = memory_bytes;
    OK(sill_pool_open(&options, &writer.pool, &test_error));
    OK(sill_store_open(writer.pool, folder, NULL, &writer.store, &test_error));
    return writer;
}

void writer_close(const struct writer *writer)
{
    sill_store_close(writer->store);
    sill_pool_close(writer->pool);
}

void writer_checkpoint(const struct writer *writer, int64_t id, const char *metadata)
{
    OK(sill_store_checkpoint(writer->store, id, text(metadata), &test_error));
}

sill_table *writer_table(const struct writer *writer, const char *name, sill_rule rule,
                         int64_t bucket_span, uint32_t flags)
{
    const sill_table_options options = {
        .struct_size = sizeof options, .flags = flags, .bucket_span = bucket_span, .rule = rule};
    sill_table *table = NULL;
    OK(sill_table_open(writer->store, name, &options, &table, &test_error));
    return table;
}

void put(sill_table *table, sill_bytes key, int64_t time, sill_bytes value)
{
    OK(sill_table_put(table, &(sill_address){.key = key, .time = time}, value, &test_error));
}

void append(sill_table *table, sill_bytes key, int64_t time, sill_bytes item)
{
    OK(sill_table_append(table, &(sill_address){.key = key, .time = time}, item, &test_error));
}

void put_many(sill_table *table, int64_t time, int count, size_t value_size)
{
    for (int i = 0; i < count; i++) {
        char key[16];
        (void)snprintf(key, sizeof key, "key-%d", i);
        put(table, text(key), time, test_noise((uint64_t)(time * count + i), value_size));
    }
}
