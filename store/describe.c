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

/* The window operator sets its progress with every call, so that case allocates nothing. */
static bool overwrite_metadata(struct blob *blob, sill_groups owned, sill_bytes metadata)
{
    if (blob == NULL || blob->references > 1) {
        return false;
    }
    const struct share share = shares_find(blob_bytes(blob), owned, owned.first);
    if (share.groups.end != owned.end || share.value.size != metadata.size) {
        return false;
    }
    bytes_copy(blob->data + blob->size - metadata.size, metadata);
    return true;
}

sill_status sill_table_set_metadata(sill_table *table, sill_bytes metadata, sill_error *error)
{
    TRY(CHECK_BYTES(metadata, "metadata", SILL_METADATA_SIZE_MAX, error));
    TRY(table_lock_for_writing(table, error));
    sill_store *store = table->store;
    if (overwrite_metadata(table->contents.metadata, store->groups.owned, metadata)) {
        store_unlock(store);
        return SILL_OK;
    }
    struct buffer shares = buffer_on(&store->pool->work_heap);
    sill_status status = shares_assign(&shares, store->groups.owned, metadata, error);
    if (status == SILL_OK) {
        status = blob_assign(store->heap, &table->contents.metadata, buffer_bytes(&shares), error);
    }
    store_unlock(store);
    buffer_free(&shares);
    return status;
}

static sill_status describe_share(const sill_table *table, size_t index, sill_share *info,
                                  sill_buffer *metadata, sill_error *error)
{
    const struct contents *contents = &table->contents;
    const sill_groups owned = table->store->groups.owned;
    for (sill_groups left = owned; !groups_are_empty(left); index--) {
        const struct share own = shares_find(blob_bytes(contents->metadata), owned, left.first);
        const struct share horizon = table_horizon_share(table, left.first);
        const sill_share result = {
            .groups = groups_common(left, groups_common(own.groups, horizon.groups)),
            .horizon = share_horizon(horizon, contents->horizon)};
        if (index == 0) {
            TRY(options_write(info, &result, sizeof result, "sill_share", error));
            return metadata != NULL ? caller_buffer_append(metadata, own.value, error) : SILL_OK;
        }
        left.first = result.groups.end;
    }
    return SILL_NOT_FOUND;
}

sill_status sill_table_share_at(sill_table *table, size_t index, sill_share *share,
                                sill_buffer *metadata, sill_error *error)
{
    REQUIRE_ARGUMENT(share, error);
    if (metadata != NULL) {
        metadata->size = 0;
    }
    TRY(table_lock_for_reading(table, error));
    const sill_status status = describe_share(table, index, share, metadata, error);
    store_unlock(table->store);
    return status;
}

sill_status sill_table_get_metadata(sill_table *table, sill_buffer *metadata, sill_error *error)
{
    REQUIRE_ARGUMENT(metadata, error);
    return sill_table_share_at(table, 0, &(sill_share)SILL_SHARE_INIT, metadata, error);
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
        struct bucket *bucket = contents->buckets[i];
        /* A purge that ends inside a bucket does not look at what it hides. */
        if (bucket->uncounted || bucket->times.first < contents->highest_horizon) {
            uint64_t walked = 0;
            TRY(count_by_walking(table, i, &walked, error));
            bucket->entry_count = walked;
            bucket->uncounted = false;
        }
        *count += bucket->entry_count;
    }
    return SILL_OK;
}

sill_status sill_table_count(sill_table *table, uint64_t *count, sill_error *error)
{
    REQUIRE_ARGUMENT(count, error);
    TRY(table_lock_for_reading(table, error));
    return table_end_reading(table, count_entries(table, count, error), error);
}
