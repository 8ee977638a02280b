/* The calls that tell what a table is and holds, without giving its entries. */
#include "base/options.h"
#include "store/walk.h"

sill_status sill_table_get_info(sill_table *table, sill_table_info *info, sill_error *error)
{
    REQUIRE_ARGUMENT(info, error);
    TRY(table_lock_for_reading(table, error));
    const struct schema *schema = table->contents.schema;
    const sill_table_info result = {.flags = schema->flags,
                                    .bucket_span = schema->bucket_span,
                                    .rule = schema->rule,
                                    .name = table->name,
                                    .combiner_name = schema->combiner_name,
                                    .horizon = table->contents.horizon,
                                    .bucket_count = table->contents.bucket_count};
    store_unlock(table->store);
    return options_write(info, &result, sizeof result, "sill_table_info", error);
}

sill_status sill_table_set_metadata(sill_table *table, sill_bytes metadata, sill_error *error)
{
    TRY(CHECK_BYTES(metadata, "metadata", SILL_METADATA_SIZE_MAX, error));
    TRY(table_lock_for_writing(table, error));
    const sill_status status =
        contents_set_metadata(table->store, &table->contents, metadata, error);
    store_unlock(table->store);
    return status;
}

sill_status sill_table_get_metadata(sill_table *table, sill_buffer *metadata, sill_error *error)
{
    REQUIRE_ARGUMENT(metadata, error);
    metadata->size = 0;
    TRY(table_lock_for_reading(table, error));
    const sill_status status =
        caller_buffer_append(metadata, contents_metadata(&table->contents), error);
    store_unlock(table->store);
    return status;
}

static sill_bucket_info describe_bucket(const struct bucket *bucket)
{
    sill_bucket_info info = {.time_first = bucket->times.first,
                             .time_last = bucket->times.last,
                             .records = bucket_records(bucket),
                             .memory_bytes = bucket->charge.bytes,
                             .disk_bytes = bucket_disk_bytes(bucket)};
    for (size_t i = 0; i < bucket->layer_count; i++) {
        info.runs += bucket->layers[i]->run != NULL;
        info.memory_bytes += bucket->layers[i]->charge.bytes;
    }
    return info;
}

sill_status sill_table_find_bucket(sill_table *table, int64_t time, sill_bucket_info *info,
                                   sill_error *error)
{
    REQUIRE_ARGUMENT(info, error);
    TRY(table_lock_for_reading(table, error));
    const size_t index = contents_bucket_index(&table->contents, time);
    sill_status status = SILL_NOT_FOUND;
    if (index < table->contents.bucket_count) {
        const sill_bucket_info result = describe_bucket(table->contents.buckets[index]);
        status = options_write(info, &result, sizeof result, "sill_bucket_info", error);
    }
    store_unlock(table->store);
    return status;
}

static sill_status count_by_walking(sill_table *table, size_t bucket, uint64_t *count,
                                    sill_error *error)
{
    struct walk walk;
    TRY(walk_init(&walk, table, &(sill_range)SILL_RANGE_ALL, false, error));
    TRY(walk_start(&walk, bucket, 1, NULL, error));
    for (; walk_is_valid(&walk); ++*count) {
        TRY(walk_next(&walk, error));
    }
    return SILL_OK;
}

static sill_status count_entries(sill_table *table, uint64_t *count, sill_error *error)
{
    const struct contents *contents = &table->contents;
    if ((contents->schema->flags & SILL_TABLE_COUNTED) == 0) {
        return error_set(error, SILL_INVALID, "table \"%s\" was not made with SILL_TABLE_COUNTED",
                         table->name);
    }
    *count = 0;
    for (size_t i = 0; i < contents->bucket_count; i++) {
        /* A purge that ends inside a bucket does not look at what it hides. */
        if (contents->buckets[i]->times.first < contents->horizon) {
            TRY(count_by_walking(table, i, count, error));
        } else {
            *count += contents->buckets[i]->entry_count;
        }
    }
    return SILL_OK;
}

sill_status sill_table_count(sill_table *table, uint64_t *count, sill_error *error)
{
    REQUIRE_ARGUMENT(count, error);
    TRY(table_lock_for_reading(table, error));
    return table_end_reading(table, count_entries(table, count, error), error);
}
