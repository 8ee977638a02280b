#include "store/bucket.h"

#include "store/floor.h"

void contents_init(struct contents *contents, struct schema *schema)
{
    *contents = (struct contents){.schema = schema,
                                  .horizon = INT64_MIN,
                                  .highest_horizon = INT64_MIN,
                                  .time_hint = INT64_MIN};
}

void contents_free(sill_store *store, struct contents *contents)
{
    contents_remove_buckets(store, contents, 0, contents->bucket_count);
    ARRAY_FREE(store->heap, contents->bucket_memory, contents->bucket_capacity);
    blob_release(store->heap, contents->metadata);
    blob_release(store->heap, contents->horizons);
    schema_release(contents->schema);
    contents_init(contents, NULL);
}

static bool make_room_for_bucket(sill_store *store, struct contents *contents)
{
    const size_t count = contents->bucket_count;
    const size_t purged = count > 0 ? (size_t)(contents->buckets - contents->bucket_memory) : 0;
    if (count > 0 && purged + count < contents->bucket_capacity) {
        return true;
    }
    if (!ARRAY_RESERVE(store->heap, contents->bucket_memory, contents->bucket_capacity,
                       count + count / 2 + 1)) {
        return false;
    }
    contents->buckets = memmove(contents->bucket_memory, contents->bucket_memory + purged,
                                count * ARRAY_ITEM_SIZE(contents->buckets));
    return true;
}

static sill_status insert_bucket(sill_store *store, struct contents *contents, size_t index,
                                 int64_t number, struct bucket **bucket, sill_error *error)
{
    if (!make_room_for_bucket(store, contents) ||
        (*bucket = heap_alloc(store->heap, sizeof **bucket)) == NULL) {
        return error_no_memory(error);
    }
    **bucket =
        (struct bucket){.times = schema_bucket_times(contents->schema, number), .number = number};
    list_init(&(*bucket)->active_link);
    list_init(&(*bucket)->changed_link);
    ARRAY_INSERT(contents->buckets, contents->bucket_count, index, *bucket);
    return SILL_OK;
}

sill_status contents_copy(sill_store *store, struct contents *to, const struct contents *from,
                          sill_error *error)
{
    contents_init(to, schema_retain(from->schema));
    to->horizon = from->horizon;
    to->highest_horizon = from->highest_horizon;
    to->horizons = blob_retain(from->horizons);
    to->metadata = blob_retain(from->metadata);
    for (size_t i = 0; i < from->bucket_count; i++) {
        const struct bucket *source = from->buckets[i];
        struct bucket *copy = NULL;
        TRY(insert_bucket(store, to, i, source->number, &copy, error));
        if (!ARRAY_RESERVE(store->heap, copy->layers, copy->layer_capacity, source->layer_count)) {
            return error_no_memory(error);
        }
        copy->entry_count = source->entry_count;
        copy->uncounted = source->uncounted;
        for (; copy->layer_count < source->layer_count; copy->layer_count++) {
            copy->layers[copy->layer_count] = layer_retain(source->layers[copy->layer_count]);
        }
    }
    return SILL_OK;
}

size_t contents_bucket_index(const struct contents *contents, int64_t time)
{
    size_t index = 0;
    if (contents->bucket_count > 2) { /* Most streams leave no gaps between their buckets. */
        index = ((uint64_t)time - (uint64_t)contents->buckets[0]->times.first) /
                (uint64_t)contents->schema->bucket_span;
        if (index < contents->bucket_count && bucket_holds(contents->buckets[index], time)) {
            return index;
        }
    }
    PARTITION_POINT(index, contents->bucket_count, contents->buckets[index]->times.last < time);
    return index;
}

struct bucket *contents_search_bucket(struct contents *contents, int64_t time)
{
    const size_t index = contents_bucket_index(contents, time);
    if (index == contents->bucket_count || !bucket_holds(contents->buckets[index], time)) {
        return NULL;
    }
    contents->recent[1] = contents->recent[0];
    contents->recent[0] = contents->buckets[index];
    return contents->buckets[index];
}

sill_status contents_get_bucket(sill_store *store, struct contents *contents, int64_t time,
                                struct bucket **bucket, sill_error *error)
{
    *bucket = contents_find_bucket(contents, time);
    return *bucket != NULL
               ? SILL_OK
               : insert_bucket(store, contents, contents_bucket_index(contents, time),
                               schema_bucket_number(contents->schema, time), bucket, error);
}

static void free_bucket(sill_store *store, struct bucket *bucket)
{
    for (size_t i = 0; i < bucket->layer_count; i++) {
        if (bucket->layers[i]->home == bucket) {
            bucket->layers[i]->home = NULL;
        }
        layer_release(bucket->layers[i]);
    }
    ARRAY_FREE(store->heap, bucket->layers, bucket->layer_capacity);
    ARRAY_FREE(store->heap, bucket->floors, store->groups.count);
    if (bucket->charge.bytes > 0) {
        store_charge(store, &bucket->charge, MEMORY_ACTIVE, 0);
    }
    list_remove(&bucket->active_link);
    list_remove(&bucket->changed_link);
    hot_free(bucket->active);
    heap_free(store->heap, bucket, sizeof *bucket);
}

void contents_remove_buckets(sill_store *store, struct contents *contents, size_t index,
                             size_t count)
{
    if (count == 0) {
        return;
    }
    for (size_t i = index; i < index + count; i++) {
        store_reader_note_change(&store->reader, contents->schema, contents->buckets[i]->number);
        free_bucket(store, contents->buckets[i]);
    }
    if (index == 0) {
        contents->buckets += count;
        contents->bucket_count -= count;
    } else {
        ARRAY_REMOVE(contents->buckets, contents->bucket_count, index, count);
    }
    contents->recent[0] = NULL;
    contents->recent[1] = NULL;
}

void contents_remove_bucket(sill_store *store, struct contents *contents, struct bucket *bucket)
{
    contents_remove_buckets(store, contents, contents_bucket_index(contents, bucket->times.first),
                            1);
}

sill_status bucket_push_layer(sill_store *store, struct bucket *bucket, struct layer *layer,
                              sill_error *error)
{
    if (!ARRAY_RESERVE(store->heap, bucket->layers, bucket->layer_capacity,
                       bucket->layer_count + 1)) {
        return error_no_memory(error);
    }
    layer->home = bucket;
    bucket->layers[bucket->layer_count++] = layer;
    return SILL_OK;
}

sill_status bucket_activate(sill_store *store, struct contents *contents, struct bucket *bucket,
                            sill_error *error)
{
    const struct schema *schema = contents->schema;
    bucket->active = hot_new(store->heap, schema->order, schema->rule == SILL_RULE_APPEND,
                             store->seed, contents->frozen_count);
    if (bucket->active == NULL) {
        return error_no_memory(error);
    }
    bucket->active->arena.expected_bytes = contents->frozen_bytes;
    bucket->contents = contents;
    list_move_last(&store->active_buckets, &bucket->active_link);
    return SILL_OK;
}

sill_status bucket_freeze(sill_store *store, struct bucket *bucket, sill_error *error)
{
    if (bucket->active == NULL) {
        return SILL_OK;
    }
    struct contents *contents = bucket->contents;
    store_reader_note_change(&store->reader, contents->schema, bucket->number);
    if (bucket_is_empty(bucket)) {
        contents_remove_bucket(store, contents, bucket);
        return SILL_OK;
    }
    if (bucket->active->count == 0) { /* Its first write failed. */
        hot_free(bucket->active);
    } else {
        struct layer *layer = layer_new(store, contents->schema, bucket->number);
        if (layer == NULL || bucket_push_layer(store, bucket, layer, error) != SILL_OK) {
            layer_release(layer);
            return error_no_memory(error);
        }
        layer->hot = bucket->active;
        layer->bottom = bucket->layer_count == 1;
        contents->frozen_count = layer->hot->count;
        contents->frozen_bytes = layer->hot->arena.bytes;
        const bool first_to_wait = store->member.bytes[MEMORY_FROZEN] == 0;
        layer_update(layer);
        if (first_to_wait) {
            store_schedule(store);
        }
    }
    bucket->active = NULL;
    list_remove(&bucket->active_link);
    store_charge(store, &bucket->charge, MEMORY_ACTIVE, 0);
    return SILL_OK;
}

sill_status buckets_freeze_all(sill_store *store, sill_error *error)
{
    LIST_EACH (link, &store->active_buckets) {
        TRY(bucket_freeze(store, CONTAINER_OF(link, struct bucket, active_link), error));
    }
    return SILL_OK;
}

static void include_times(struct time_range *times, int64_t first, int64_t last)
{
    times->first = first < times->first ? first : times->first;
    times->last = last > times->last ? last : times->last;
}

struct time_range bucket_stored_times(const struct bucket *bucket)
{
    struct time_range times = {bucket->times.last, bucket->times.first};
    for (size_t level = 0; level <= bucket->layer_count; level++) {
        const struct hot *hot = bucket_hot_at(bucket, level);
        const struct run *run = bucket_run_at(bucket, level);
        if (hot != NULL) {
            include_times(&times, hot->time_first, hot->time_last);
        } else if (run != NULL) {
            include_times(&times, run->time_first, run->time_last);
        }
    }
    return times;
}

uint64_t bucket_records(const struct bucket *bucket)
{
    uint64_t records = bucket->active != NULL ? bucket->active->count : 0;
    for (size_t i = 0; i < bucket->layer_count; i++) {
        records += layer_entries(bucket->layers[i]);
    }
    return records;
}

uint64_t bucket_disk_bytes(const struct bucket *bucket)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < bucket->layer_count; i++) {
        bytes += bucket->layers[i]->run != NULL ? bucket->layers[i]->run->disk_bytes : 0;
    }
    return bytes;
}
