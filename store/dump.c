/* Dumping is a scan of a store of its own, opened read-only. No combiner is ever given to that one,
 * so its combining tables read as lists of their partial results. */
#include "recovery/dump_codec.h"
#include "store/kept.h"

struct dumping {
    sill_store *store;
    struct manifest manifest;
    struct frames out;
    sill_dump_stats stats;
    sill_buffer metadata[2];
    sill_buffer bookmark;
    sill_page page;
};

/* Moves `share` on to that index: of the table or, for NULL, of the checkpoint. */
static sill_status get_share(struct dumping *dumping, sill_table *table, size_t index,
                             sill_share *share, sill_bytes *metadata, sill_error *error)
{
    const sill_groups owned = dumping->manifest.groups.owned;
    if (share->groups.end == owned.end) {
        return SILL_NOT_FOUND;
    }
    if (table == NULL) {
        const struct share own = shares_find(dumping->manifest.metadata, owned, share->groups.end);
        share->groups = own.groups;
        *metadata = own.value;
        return SILL_OK;
    }
    sill_buffer *buffer = &dumping->metadata[index % 2];
    const sill_status status = sill_table_share_at(table, index, share, buffer, error);
    *metadata = (sill_bytes){buffer->data, buffer->size};
    return status;
}

/* Equal neighbours become one, as they will in a load. */
static sill_status dump_shares(struct dumping *dumping, sill_table *table, sill_error *error)
{
    sill_share share = SILL_SHARE_INIT;
    share.groups.end = dumping->manifest.groups.owned.first;
    sill_bytes metadata = {NULL, 0};
    sill_status status = get_share(dumping, table, 0, &share, &metadata, error);
    for (size_t i = 1; status == SILL_OK; i++) {
        const sill_share last = share;
        const sill_bytes last_metadata = metadata;
        status = get_share(dumping, table, i, &share, &metadata, error);
        TRY(status);
        if (status == SILL_NOT_FOUND || share.horizon != last.horizon ||
            !bytes_equal(metadata, last_metadata)) {
            dump_put_share(&dumping->out, &last, table != NULL, last_metadata);
        }
    }
    TRY(status);
    return dumping->out.status;
}

static sill_status dump_table(struct dumping *dumping, sill_table *table, sill_error *error)
{
    sill_table_info info = SILL_TABLE_INFO_INIT;
    TRY(sill_table_get_info(table, &info, error));
    dump_put_table(&dumping->out, &info);
    TRY(dump_shares(dumping, table, error));
    sill_page *page = &dumping->page;
    dumping->bookmark.size = 0;
    do {
        TRY(sill_table_scan(table, &(sill_scan)SILL_SCAN_INIT, &dumping->bookmark, page, error));
        for (size_t i = 0; i < page->count; i++) {
            dump_put_row(&dumping->out, &page->rows[i]);
            dumping->stats.entries += page->rows[i].item == 0;
        }
        TRY(dumping->out.status);
    } while (page->more);
    dump_put_end(&dumping->out);
    return dumping->out.status;
}

static sill_status dump_store(struct dumping *dumping, sill_error *error)
{
    sill_store *store = dumping->store;
    TRY(frames_begin(&dumping->out, &store->pool->work_heap));
    dump_put_head(&dumping->out, dumping->manifest.id, store->groups);
    TRY(dump_shares(dumping, NULL, error));
    sill_table *table = NULL;
    while (sill_store_table_at(store, dumping->stats.tables, &table, error) == SILL_OK) {
        TRY(dump_table(dumping, table, error));
        dumping->stats.tables++;
    }
    dump_put_end(&dumping->out);
    TRY(frames_end(&dumping->out));
    dumping->stats.checkpoint_id = dumping->manifest.id;
    dumping->stats.bytes = dumping->out.stream_bytes;
    return SILL_OK;
}

static sill_status dump_checkpoint(struct dumping *dumping, int64_t id, uint64_t token,
                                   sill_error *error)
{
    sill_store *store = dumping->store;
    const struct kept *kept = NULL;
    manifest_init(&dumping->manifest, &store->files);
    sill_status status = token != 0 ? sill_store_restore(store, id, token, error) : SILL_OK;
    status =
        status == SILL_OK ? kept_read(store, id, token, &kept, &dumping->manifest, error) : status;
    status = status == SILL_OK ? dump_store(dumping, error) : status;
    manifest_free(&dumping->manifest);
    frames_free(&dumping->out);
    sill_page_free(&dumping->page);
    sill_buffer_free(&dumping->bookmark);
    sill_buffer_free(&dumping->metadata[0]);
    sill_buffer_free(&dumping->metadata[1]);
    return status;
}

sill_status sill_dump(sill_pool *pool, const char *directory, int64_t id, uint64_t token,
                      sill_dump_writer writer, void *context, sill_dump_stats *stats,
                      sill_error *error)
{
    REQUIRE_ARGUMENT(pool, error);
    REQUIRE_ARGUMENT(directory, error);
    REQUIRE_ARGUMENT(writer, error);
    struct dumping dumping = {.out = {.writer = writer, .context = context, .error = error}};
    TRY(dump_report(stats, &dumping.stats, error));
    sill_store_options options = SILL_STORE_OPTIONS_INIT;
    options.flags = SILL_STORE_READ_ONLY | SILL_STORE_AT_CHECKPOINT;
    options.checkpoint_id = id;
    sill_status status = sill_store_open(pool, directory, &options, &dumping.store, error);
    if (status == SILL_OK) {
        status = dump_checkpoint(&dumping, id, token, error);
    }
    sill_store_close(dumping.store);
    return status == SILL_OK ? dump_report(stats, &dumping.stats, error) : status;
}
