/* Loading a dump. Its entries come in the order of a run, so each bucket is written straight to
 * one, and only the manifest waits for the end. */
#include "base/hash.h"
#include "recovery/dump_codec.h"
#include "recovery/target.h"
#include "spill/run_writer.h"
#include "store/pool.h"
#include "store/schema.h"

struct loaded_bucket {
    int64_t number;
    struct run *run;
};

struct loading {
    struct heap *heap;
    struct frames in;
    sill_dump_stats stats;
    struct target target;
    struct run_writer *writer;

    struct manifest manifest;
    struct shares_builder metadata;
    struct dump_table *tables;
    size_t table_count;
    size_t table_capacity;
    struct loaded_bucket *buckets; /* Of all the tables. */
    size_t bucket_count;
    size_t bucket_capacity;

    /* The table at hand. */
    struct manifest_table *table;
    struct schema *schema;
    struct share horizon;
    struct dump_address addresses[2]; /* Of this entry and the last, in turns. */
    struct buffer value;
};

static sill_status end_bucket(struct loading *loading, sill_error *error)
{
    return loading->table->bucket_count > 0 ? run_writer_end(loading->writer, error) : SILL_OK;
}

static sill_status begin_bucket(struct loading *loading, int64_t number, sill_error *error)
{
    const struct run_format format = schema_run_format(loading->schema, number);
    struct run *run = NULL;
    if (!ARRAY_RESERVE(loading->heap, loading->buckets, loading->bucket_capacity,
                       loading->bucket_count + 1) ||
        (run = run_new(loading->heap, &format)) == NULL) {
        return error_no_memory(error);
    }
    loading->buckets[loading->bucket_count++] = (struct loaded_bucket){number, run};
    loading->table->bucket_count++;
    return run_writer_begin(loading->writer, run, schema_block_bytes(loading->schema), 0, error);
}

/* Checks that the entry may come after `last`, and leaves the writer in its bucket. */
static sill_status place_entry(struct loading *loading, const sill_address *address,
                               const sill_address *last, sill_error *error)
{
    const struct manifest_table *table = loading->table;
    if (!groups_hold(loading->horizon.groups, address->group)) {
        loading->horizon =
            shares_find(table->horizons, loading->manifest.groups.owned, address->group);
    }
    frames_require(&loading->in, address->time >= share_horizon(loading->horizon, table->horizon),
                   "an entry lies below its table's horizon");
    const int64_t number = schema_bucket_number(loading->schema, address->time);
    const int step = table->bucket_count == 0
                         ? 1
                         : COMPARE(number, loading->buckets[loading->bucket_count - 1].number);
    frames_require(&loading->in,
                   (step != 0 ? step : address_compare(loading->schema->order, address, last)) > 0,
                   "its entries are out of order");
    if (loading->in.status != SILL_OK || step == 0) {
        return loading->in.status;
    }
    TRY(end_bucket(loading, error));
    return begin_bucket(loading, number, error);
}

/* Reads a value, and the mark of the row after it. */
static sill_status get_item(struct loading *loading, struct record *item, enum dump_mark *next)
{
    dump_get_value(&loading->in, &loading->value);
    item->data = buffer_bytes(&loading->value);
    *next = dump_get_mark(&loading->in);
    frames_require(&loading->in, *next != DUMP_ITEM || loading->table->rule != SILL_RULE_REPLACE,
                   "a table of single values has a list");
    return loading->in.status;
}

static sill_status load_entry(struct loading *loading, enum dump_mark *next, sill_error *error)
{
    const size_t turn = loading->stats.entries++ % 2;
    dump_get_address(&loading->in, loading->manifest.groups.owned, &loading->addresses[turn]);
    TRY(loading->in.status);
    struct record item = {
        .address = loading->addresses[turn].address, .count = 1, .flags = RECORD_HAS_VALUE};
    TRY(place_entry(loading, &item.address, &loading->addresses[1 - turn].address, error));
    TRY(get_item(loading, &item, next));
    if (*next != DUMP_ITEM) {
        return run_writer_put(loading->writer, &item.address, true, &item.data, error);
    }
    run_writer_start_items(loading->writer, true);
    while (*next == DUMP_ITEM) {
        TRY(run_writer_add_items(loading->writer, &item, error));
        TRY(get_item(loading, &item, next));
    }
    return run_writer_add_items(loading->writer, &item, error);
}

static sill_status load_rows(struct loading *loading, sill_error *error)
{
    enum dump_mark next = dump_get_mark(&loading->in);
    frames_require(&loading->in, next != DUMP_ITEM, "an item belongs to no entry");
    TRY(loading->in.status);
    while (next == DUMP_ENTRY) {
        TRY(load_entry(loading, &next, error));
    }
    return end_bucket(loading, error);
}

/* Gives SILL_NOT_FOUND after the last. */
static sill_status load_table(struct loading *loading, sill_error *error)
{
    struct frames *in = &loading->in;
    const size_t index = loading->table_count;
    if (!ARRAY_RESERVE(loading->heap, loading->tables, loading->table_capacity, index + 1)) {
        return error_no_memory(error);
    }
    struct dump_table *table = &loading->tables[loading->table_count++];
    const sill_status status =
        dump_get_table(in, loading->heap, loading->manifest.groups.owned, table);
    if (status != SILL_OK) {
        return status;
    }
    if (loading->stats.tables++ == SILL_TABLES_MAX) {
        return error_set(error, SILL_LIMIT,
                         "the dump has more tables than the limit of %u (SILL_TABLES_MAX)",
                         SILL_TABLES_MAX);
    }
    frames_require(in, index == 0 || bytes_compare(table[-1].stored.name, table->stored.name) < 0,
                   "its tables are out of order");
    frames_require(in, (table->stored.flags & ~(uint32_t)SCHEMA_FLAGS) == 0,
                   "a table has unknown flags");
    TRY(in->status);
    loading->table = &table->stored;
    loading->horizon = (struct share){0};
    schema_release(loading->schema);
    loading->schema = schema_new(loading->heap, NULL, loading->table);
    return loading->schema != NULL ? load_rows(loading, error) : error_no_memory(error);
}

static sill_status make_manifest(struct loading *loading, sill_error *error)
{
    struct manifest *manifest = &loading->manifest;
    for (size_t i = 0; i < loading->bucket_count; i++) {
        TRY(file_list_add_run(&manifest->files, loading->buckets[i].run, error));
    }
    manifest_put_header(manifest, buffer_bytes(&loading->metadata.bytes), loading->stats.tables);
    size_t next_bucket = 0;
    for (size_t i = 0; i < loading->stats.tables; i++) {
        const struct manifest_table *table = &loading->tables[i].stored;
        manifest_put_table(manifest, table);
        for (size_t left = table->bucket_count; left > 0; left--) {
            const struct loaded_bucket *bucket = &loading->buckets[next_bucket++];
            manifest_put_bucket(manifest,
                                &(struct manifest_bucket){.number = bucket->number,
                                                          .entry_count = bucket->run->entries,
                                                          .run_count = 1});
            manifest_put_run(manifest, bucket->run);
        }
    }
    return manifest_finish(manifest, error);
}

static sill_status publish(struct loading *loading, sill_error *error)
{
    uint64_t file_bytes = 0;
    TRY(run_writer_finish(loading->writer, &file_bytes, error));
    TRY(make_manifest(loading, error));
    for (size_t i = 0; i < loading->manifest.files.count; i++) {
        TRY(run_file_sync(loading->manifest.files.files[i], error));
    }
    return target_publish(&loading->target, random_u64() | 1, &loading->manifest, error);
}

static sill_status load(struct loading *loading, const char *directory, sill_error *error)
{
    struct target *target = &loading->target;
    TRY(frames_begin(&loading->in, target->files.work_heap));
    TRY(dump_get_head(&loading->in, &loading->manifest, &loading->metadata));
    TRY(target_open(target, directory, loading->manifest.groups, error));
    TRY(target_check_new(target, 0, error));
    /* What an earlier try left is of no use to this one, and nor is what this one would leave. */
    TRY(history_sweep(&target->history, error));
    target->files.expects_syncs = true;
    loading->writer = run_writer_new(&target->files);
    sill_status status = loading->writer != NULL ? SILL_OK : error_no_memory(error);
    while (status == SILL_OK) {
        status = load_table(loading, error);
    }
    TRY(status);
    TRY(frames_end(&loading->in));
    loading->stats.checkpoint_id = loading->manifest.id;
    loading->stats.bytes = loading->in.stream_bytes;
    return publish(loading, error);
}

static void free_loading(struct loading *loading)
{
    run_writer_free(loading->writer);
    for (size_t i = 0; i < loading->bucket_count; i++) {
        run_free(loading->buckets[i].run);
    }
    ARRAY_FREE(loading->heap, loading->buckets, loading->bucket_capacity);
    for (size_t i = 0; i < loading->table_count; i++) {
        dump_table_free(&loading->tables[i]);
    }
    ARRAY_FREE(loading->heap, loading->tables, loading->table_capacity);
    for (size_t i = 0; i < 2; i++) {
        buffer_free(&loading->addresses[i].key);
        buffer_free(&loading->addresses[i].field);
    }
    buffer_free(&loading->value);
    buffer_free(&loading->metadata.bytes);
    schema_release(loading->schema);
    frames_free(&loading->in);
    manifest_free(&loading->manifest);
    target_close(&loading->target, false);
}

sill_status sill_load(sill_pool *pool, const char *directory, sill_dump_reader reader,
                      void *context, sill_dump_stats *stats, sill_error *error)
{
    REQUIRE_ARGUMENT(pool, error);
    REQUIRE_ARGUMENT(directory, error);
    REQUIRE_ARGUMENT(reader, error);
    const struct buffer empty = buffer_on(&pool->work_heap);
    struct loading loading = {
        .heap = &pool->heap,
        .in = {.reader = reader, .context = context, .error = error},
        .metadata.bytes = empty,
        .addresses = {{.key = empty, .field = empty}, {.key = empty, .field = empty}},
        .value = empty};
    TRY(dump_report(stats, &loading.stats, error));
    target_init(&loading.target, &pool->heap, &pool->work_heap, &pool->files);
    manifest_init(&loading.manifest, &loading.target.files);
    const sill_status status = load(&loading, directory, error);
    free_loading(&loading);
    return status == SILL_OK ? dump_report(stats, &loading.stats, error) : status;
}
