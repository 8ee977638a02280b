#include "crashtest_audit.h"

#include <inttypes.h>

#include "crashtest_victim.h"

/* One audit's handles and working memory. */
struct reading {
    struct audit *audit;
    sill_store *store;
    sill_error error;
    sill_buffer bytes;
    sill_page page;
    struct text found; /* Lists of checkpoints, as list_checkpoint() writes them. */
    struct text sure;
    struct text next;
};

#define CALL(reading, call) TRY(verdict_of(call, &(reading)->error))

static void list_checkpoint(struct text *list, int64_t id, uint64_t mark, bool is_current)
{
    text_printf(list, "%s%" PRId64 " (%" PRIx64 "%s)", list->size > 0 ? ", " : "", id, mark,
                is_current ? ", current" : "");
}

static void list_model(struct text *list, const struct model *model)
{
    for (const struct image *kept = model->kept; kept < model->kept + model->kept_count; kept++) {
        list_checkpoint(list, kept->id, kept->mark, kept->id == model->current_id);
    }
}

static enum outcome list_store(struct reading *reading)
{
    sill_checkpoint_info info = SILL_CHECKPOINT_INFO_INIT;
    for (size_t i = 0;; i++) {
        const sill_status status =
            sill_store_checkpoint_at(reading->store, i, &info, &reading->error);
        if (status == SILL_NOT_FOUND) {
            return SUCCESS;
        }
        CALL(reading, status);
        CALL(reading, sill_store_find_checkpoint(reading->store, info.id, info.token, NULL,
                                                 &reading->bytes, &reading->error));
        uint64_t mark = 0;
        if (reading->bytes.size == sizeof mark) {
            memcpy(&mark, reading->bytes.data, sizeof mark);
        }
        list_checkpoint(&reading->found, info.id, mark, info.is_current != 0);
    }
}

static enum outcome compare_lists(struct reading *reading)
{
    struct audit *audit = reading->audit;
    TRY(list_store(reading));
    list_model(&reading->sure, audit->sure);
    list_model(&reading->next, audit->next);
    const struct slice found = text_slice(&reading->found);
    audit->found = slice_equal(found, text_slice(&reading->sure)) ? audit->sure : audit->next;
    if (audit->found == audit->next && !slice_equal(found, text_slice(&reading->next))) {
        return FAIL(DAMAGED_STORE, "the store keeps the checkpoints [%s], but acknowledged [%s]",
                    text_string(&reading->found), text_string(&reading->sure));
    }
    return SUCCESS;
}

/* Returns false for a row that no step could have written past this horizon. */
static bool take_row(struct table_image *image, const sill_row *row, bool combines)
{
    const sill_address *address = &row->address;
    const uint8_t key = address->key.size == 1 ? *(const uint8_t *)address->key.data : MODEL_KEYS;
    if (key >= MODEL_KEYS || address->group != key % MODEL_GROUPS || address->field.size > 0 ||
        address->time < image->horizon || address->time >= image->horizon + MODEL_TIMES ||
        (combines && row->value.size != sizeof(struct partial))) {
        return false;
    }
    struct partial partial = partial_of(row->value);
    if (combines) {
        memcpy(&partial, row->value.data, sizeof partial);
    }
    uint64_t *hasher = &image->hashers[address->time % MODEL_TIMES][key];
    *hasher = hasher_extend(*hasher, partial);
    return true;
}

#define MISMATCH(image, index, format, ...)                                                 \
    FAIL(DAMAGED_STORE, "in checkpoint %" PRId64 ", the table \"%s\" " format, (image)->id, \
         model_tables[index].name, __VA_ARGS__)

static enum outcome compare_hashers(const struct image *image, size_t index,
                                    const struct table_image *found, uint64_t *count)
{
    for (int64_t time = found->horizon; time < found->horizon + MODEL_TIMES; time++) {
        for (size_t key = 0; key < MODEL_KEYS; key++) {
            const uint64_t expected = image->tables[index].hashers[time % MODEL_TIMES][key];
            const uint64_t actual = found->hashers[time % MODEL_TIMES][key];
            if (actual != expected) {
                return MISMATCH(image, index, "has %s entry for key %zu at time %" PRId64,
                                actual == 0 ? "lost the" : "a wrong", key, time);
            }
            *count += expected != 0;
        }
    }
    return SUCCESS;
}

static enum outcome compare_table(struct reading *reading, const struct image *image, size_t index)
{
    const sill_table_options *options = &model_tables[index].options;
    sill_error *error = &reading->error;
    sill_table *table = NULL;
    CALL(reading,
         sill_table_open(reading->store, model_tables[index].name, options, &table, error));

    struct table_image found = {.horizon = image->tables[index].horizon};
    const sill_scan scan = SILL_SCAN_INIT;
    const sill_page *page = &reading->page;
    reading->bytes.size = 0;
    do {
        CALL(reading, sill_table_scan(table, &scan, &reading->bytes, &reading->page, error));
        for (size_t i = 0; i < page->count; i++) {
            const sill_row *row = &page->rows[i];
            if (!take_row(&found, row, options->rule == SILL_RULE_COMBINE)) {
                return MISMATCH(image, index, "has a stray entry at time %" PRId64,
                                row->address.time);
            }
        }
    } while (page->more);

    uint64_t count = 0;
    TRY(compare_hashers(image, index, &found, &count));
    reading->audit->entries += count;
    uint64_t counted = count;
    if ((options->flags & SILL_TABLE_COUNTED) != 0) {
        CALL(reading, sill_table_count(table, &counted, error));
    }
    return counted == count
               ? SUCCESS
               : MISMATCH(image, index, "counts %" PRIu64 " entries, not %" PRIu64, counted, count);
}

static enum outcome compare_store(struct reading *reading, sill_pool *pool)
{
    struct audit *audit = reading->audit;
    sill_store_options options = SILL_STORE_OPTIONS_INIT;
    options.flags = SILL_STORE_READ_ONLY;
    const sill_status status =
        sill_store_open(pool, audit->folder, &options, &reading->store, &reading->error);
    if (status == SILL_MISSING && audit->may_be_missing) {
        audit->found = audit->sure;
        return SUCCESS;
    }
    CALL(reading, status);
    TRY(compare_lists(reading));
    for (size_t i = 0; i < audit->found->kept_count; i++) {
        const struct image *image = &audit->found->kept[i];
        CALL(reading, sill_store_restore(reading->store, image->id, 0, &reading->error));
        for (size_t table = 0; table < MODEL_TABLES; table++) {
            TRY(compare_table(reading, image, table));
        }
    }
    return SUCCESS;
}

enum outcome audit_run(struct audit *audit)
{
    struct reading reading = {.audit = audit};
    sill_pool_options options = SILL_POOL_OPTIONS_INIT;
    options.flags = SILL_POOL_NO_WORKERS;
    sill_pool *pool = NULL;
    CALL(&reading, sill_pool_open(&options, &pool, &reading.error));
    const enum outcome outcome = compare_store(&reading, pool);
    sill_store_close(reading.store);
    sill_pool_close(pool);
    sill_buffer_free(&reading.bytes);
    sill_page_free(&reading.page);
    text_free(&reading.found);
    text_free(&reading.sure);
    text_free(&reading.next);
    return outcome;
}
