#include "store/gather.h"

#include "spill/filter.h"
#include "spill/probe.h"
#include "store/sort.h"

enum {
    QUESTIONS_AT_ONCE = 16
};

/* A layer that has been asked, and whose answer is on its way into the cache. */
struct question {
    struct hot *hot;
    struct layer *layer; /* If it is only on disk. */
    bool is_hashed;
    sill_address address;
    uint64_t hash;
    struct probe probe;
};

struct gathering {
    struct store_reader *reader;
    const struct range *range;
    bool one_key;
    uint64_t filter_hash;
    struct hot_cursor *next_hot_cursor;
    size_t chained_tables;
    uint32_t *next_chained;
    const struct layer *first_on_disk;
    size_t question_count;
    struct question questions[QUESTIONS_AT_ONCE];
};

/* NULL if that layer is on disk, or has nothing for the range. */
static struct hot *hot_at(const struct range *range, const struct bucket *bucket, size_t level)
{
    struct hot *hot = bucket_hot_at(bucket, level);
    return hot != NULL && range_meets_times(range, hot->time_first, hot->time_last) ? hot : NULL;
}

/* Whether the table can have only one address in the range, as when it is of one window. */
static bool has_one_address(const struct gathering *gathering, const struct hot *hot)
{
    const struct range *range = gathering->range;
    return gathering->one_key &&
           (range->low.time == range->high.time || hot->time_first == hot->time_last) &&
           (!hot->has_fields || range_has_one_field(range));
}

static bool is_chained(const struct gathering *gathering, const struct hot *hot)
{
    return gathering->one_key && key_chains_cover(hot, &gathering->range->low);
}

static void offer_chains(const struct gathering *gathering, struct hot *active)
{
    if (gathering->one_key && active->order == KEY_MAJOR && active->chains.links == NULL &&
        heap_has_room(active->arena.heap, key_chains_bytes(active->line_mask + 1))) {
        key_chains_build(active);
    }
}

/* Sorts what must be, and says how many cursors in memory that will take. */
static sill_status sort_bucket(struct gathering *gathering, const struct bucket *bucket,
                               size_t *cursor_count, sill_error *error)
{
    for (size_t level = 0; level <= bucket->layer_count; level++) {
        struct hot *hot = hot_at(gathering->range, bucket, level);
        if (hot == NULL || has_one_address(gathering, hot)) {
            *cursor_count += hot != NULL;
            continue;
        }
        if (hot == bucket->active) {
            offer_chains(gathering, hot);
        }
        if (is_chained(gathering, hot)) {
            gathering->chained_tables++;
            ++*cursor_count;
            continue;
        }
        TRY(hot == bucket->active ? hot_sort_spans(hot, gathering->range->high.time, error)
                                  : hot_sort_frozen(hot, error));
        *cursor_count += hot->span_count;
    }
    return SILL_OK;
}

static sill_status add_chained(struct gathering *gathering, const struct hot *hot,
                               sill_error *error)
{
    const struct range *range = gathering->range;
    uint32_t *found = gathering->next_chained;
    const size_t count = key_chains_find(hot, &range->low, range->high.time, found);
    gathering->next_chained += count;
    return count > 0
               ? merger_add(&gathering->reader->merger,
                            hot_cursor_init_some(gathering->next_hot_cursor++, hot, found, count),
                            error)
               : SILL_OK;
}

static sill_status add_hot(struct gathering *gathering, const struct question *question,
                           sill_error *error)
{
    struct merger *merger = &gathering->reader->merger;
    const struct hot *hot = question->hot;
    if (question->is_hashed) {
        const uint32_t *slot = hot_find_slot(hot, &question->address, question->hash);
        return slot != NULL
                   ? merger_add(merger,
                                hot_cursor_init_one(gathering->next_hot_cursor++, hot, slot), error)
                   : SILL_OK;
    }
    if (is_chained(gathering, hot)) {
        return add_chained(gathering, hot, error);
    }
    for (size_t span = 0; span < hot->span_count; span++) {
        TRY(merger_add(merger, hot_cursor_init(gathering->next_hot_cursor++, hot, span), error));
    }
    return SILL_OK;
}

static sill_status add_run(struct gathering *gathering, const struct question *question,
                           sill_error *error)
{
    const sill_status status =
        gathering->one_key ? probe_hear(&question->probe, gathering->filter_hash, error) : SILL_OK;
    if (status != SILL_OK) {
        return status;
    }
    struct cursor *cursor = NULL;
    TRY(store_reader_cursor(gathering->reader, question->layer, &cursor, error));
    if (gathering->first_on_disk == NULL) {
        gathering->first_on_disk = question->layer;
    }
    return merger_add(&gathering->reader->merger, cursor, error);
}

static sill_status hear_all(struct gathering *gathering, sill_error *error)
{
    for (size_t i = 0; i < gathering->question_count; i++) {
        const struct question *question = &gathering->questions[i];
        TRY(question->hot != NULL ? add_hot(gathering, question, error)
                                  : add_run(gathering, question, error));
    }
    gathering->question_count = 0;
    return SILL_OK;
}

static void ask_hot(struct gathering *gathering, struct hot *hot)
{
    const struct range *range = gathering->range;
    struct question *question = &gathering->questions[gathering->question_count++];
    question->hot = hot;
    question->is_hashed = has_one_address(gathering, hot);
    if (question->is_hashed) {
        question->address = range->low;
        question->address.time =
            range->low.time == range->high.time ? range->low.time : hot->time_first;
        question->hash = address_hash(&question->address, hot->seed);
        hot_prefetch_line(hot, question->hash);
    }
}

static sill_status ask_run(struct gathering *gathering, struct layer *layer, sill_error *error)
{
    const struct range *range = gathering->range;
    const struct run *run = layer->run;
    if (run->group_last < range->low.group || run->group_first > range->high.group ||
        !range_meets_times(range, run->time_first, run->time_last)) {
        return SILL_OK;
    }
    struct question *question = &gathering->questions[gathering->question_count++];
    question->hot = NULL;
    question->layer = layer;
    return gathering->one_key ? probe_ask(&question->probe, layer->run, &range->low,
                                          gathering->filter_hash, &gathering->reader->budget, error)
                              : SILL_OK;
}

static sill_status ask_bucket(struct gathering *gathering, const struct bucket *bucket,
                              sill_error *error)
{
    for (size_t level = 0; level <= bucket->layer_count; level++) {
        struct hot *hot = hot_at(gathering->range, bucket, level);
        if (hot != NULL) {
            ask_hot(gathering, hot);
        } else if (level < bucket->layer_count && bucket->layers[level]->hot == NULL) {
            TRY(ask_run(gathering, bucket->layers[level], error));
        }
        TRY(gathering->question_count == QUESTIONS_AT_ONCE ? hear_all(gathering, error) : SILL_OK);
    }
    return SILL_OK;
}

sill_status gather_cursors(sill_table *table, const struct range *range, struct bucket **buckets,
                           size_t count, sill_error *error)
{
    struct store_reader *reader = &table->store->reader;
    struct gathering gathering; /* Not cleared: the questions are large. */
    gathering.reader = reader;
    gathering.range = range;
    gathering.one_key = range_has_one_key(range);
    gathering.filter_hash = gathering.one_key ? filter_hash(range->order, &range->low) : 0;
    gathering.first_on_disk = NULL;
    gathering.question_count = 0;
    gathering.chained_tables = 0;
    table->contents.schema->was_looked_up |= gathering.one_key;

    size_t cursor_count = 0;
    for (size_t i = 0; i < count; i++) {
        TRY(sort_bucket(&gathering, buckets[i], &cursor_count, error));
    }
    if (!ARRAY_RESERVE(reader->budget.heap, reader->hot_cursors, reader->hot_cursor_capacity,
                       cursor_count) ||
        !ARRAY_RESERVE(reader->budget.heap, reader->chained, reader->chained_capacity,
                       gathering.chained_tables * KEY_CHAIN_LENGTH_MAX)) {
        return error_no_memory(error);
    }
    gathering.next_hot_cursor = reader->hot_cursors;
    gathering.next_chained = reader->chained;
    merger_reset(&reader->merger, range->order, range->backward);
    for (size_t i = 0; i < count; i++) {
        TRY(ask_bucket(&gathering, buckets[i], error));
    }
    TRY(hear_all(&gathering, error));
    store_reader_trim(reader, reader->budget.allowed_bytes / 2, gathering.first_on_disk);
    return SILL_OK;
}
