#include "spill/merger.h"

void merger_init(struct merger *merger, struct read_budget *budget)
{
    *merger = (struct merger){.budget = budget, .lineup.heap = budget->heap};
}

void merger_free(struct merger *merger)
{
    struct heap *heap = merger->budget->heap;
    ARRAY_FREE(heap, merger->cursors, merger->capacity);
    lineup_free(&merger->lineup);
    merger_init(merger, merger->budget);
}

void merger_reset(struct merger *merger, enum order order, bool backward)
{
    merger->lineup.order = order;
    merger->lineup.backward = backward;
    merger->count = 0;
    merger->valid = false;
}

sill_status merger_add(struct merger *merger, struct cursor *cursor, sill_error *error)
{
    if (!ARRAY_RESERVE(merger->budget->heap, merger->cursors, merger->capacity,
                       merger->count + 1)) {
        return error_no_memory(error);
    }
    merger->cursors[merger->count++] = cursor;
    return SILL_OK;
}

ALWAYS_INLINE void arrive(struct merger *merger, size_t tied_count)
{
    merger->tied_count = tied_count;
    merger->valid = merger->tied_count > 0;
    if (!merger->valid) {
        return;
    }
    size_t oldest = merger->tied_count - 1;
    const struct record *record = &merger->cursors[merger->tied[oldest]]->record;
    while (oldest > 0 && (record->flags & RECORD_RESETS) == 0) {
        record = &merger->cursors[merger->tied[--oldest]]->record;
    }
    merger->resets = (record->flags & RECORD_RESETS) != 0;
    merger->first_live = oldest + (record->count == 0);
    merger->reading = oldest;
}

static inline sill_status rest(const struct merger *merger, struct cursor *cursor,
                               sill_error *error)
{
    const struct read_budget *budget = merger->budget;
    if (UNLIKELY(budget->held_bytes > budget->allowed_bytes) && cursor->calls->sleep != NULL &&
        merger->count > 1) {
        return cursor->calls->sleep(cursor, error);
    }
    return SILL_OK;
}

sill_status merger_seek(struct merger *merger, const struct bound *bound, sill_error *error)
{
    merger->valid = false;
    read_budget_plan(merger->budget, merger->count);
    for (size_t leaf = 0; leaf < merger->count; leaf++) {
        struct cursor *cursor = merger->cursors[leaf];
        TRY(cursor->calls->seek(cursor, bound, merger->lineup.backward, error));
        TRY(rest(merger, cursor, error));
    }
    TRY(lineup_start(&merger->lineup, merger->cursors, merger->count, error));
    merger->tied = merger->lineup.first;
    arrive(merger, lineup_take_first(&merger->lineup));
    return SILL_OK;
}

sill_status merger_add_older(struct merger *merger, struct cursor *cursor, sill_error *error)
{
    if (!ARRAY_RESERVE(merger->budget->heap, merger->cursors, merger->capacity,
                       merger->count + 1)) {
        return error_no_memory(error);
    }
    ARRAY_INSERT(merger->cursors, merger->count, 0, cursor);
    return rest(merger, cursor, error);
}

sill_status merger_take_entry(struct merger *merger, sill_error *error)
{
    read_budget_plan(merger->budget, merger->count);
    TRY(lineup_take_all(&merger->lineup, merger->count, error));
    merger->tied = merger->lineup.first;
    arrive(merger, merger->count);
    return SILL_OK;
}

static sill_status next_of_one(struct merger *merger, sill_error *error)
{
    struct cursor *cursor = merger->cursors[0];
    TRY(cursor->calls->next_entry(cursor, merger->lineup.backward, error));
    merger->valid = cursor->valid;
    merger->resets = (cursor->record.flags & RECORD_RESETS) != 0;
    merger->first_live = cursor->record.count == 0;
    return SILL_OK;
}

sill_status merger_next(struct merger *merger, sill_error *error)
{
    if (merger->count == 1) {
        return next_of_one(merger, error);
    }
    for (size_t i = 0; i < merger->tied_count; i++) {
        struct cursor *cursor = merger->cursors[merger->tied[i]];
        TRY(cursor->calls->next_entry(cursor, merger->lineup.backward, error));
        TRY(rest(merger, cursor, error));
        lineup_put_back(&merger->lineup, merger->tied[i]);
    }
    arrive(merger, lineup_take_first(&merger->lineup));
    return SILL_OK;
}

sill_status merger_seek_item(struct merger *merger, uint64_t item, const struct record **record,
                             uint64_t *first_item, sill_error *error)
{
    uint64_t passed = 0; /* The items of older layers. */
    for (merger->reading = merger->first_live;; merger->reading++) {
        struct cursor *cursor = merger_reading(merger);
        if ((cursor->record.flags & RECORD_CONTINUES) != 0 &&
            item - passed >= cursor->record.count) {
            TRY(cursor->calls->seek_item(cursor, item - passed, error));
        }
        *first_item = passed + cursor->record.first_item;
        passed = *first_item + cursor->record.count;
        if (item < passed || merger->reading + 1 == merger->tied_count) {
            return merger_give_record(merger, record, error);
        }
        TRY(rest(merger, cursor, error));
    }
}

sill_status merger_next_record(struct merger *merger, const struct record **record,
                               sill_error *error)
{
    struct cursor *cursor = merger_reading(merger);
    if ((cursor->record.flags & RECORD_CONTINUES) != 0) {
        TRY(cursor->calls->next_record(cursor, error));
    } else {
        TRY(rest(merger, cursor, error));
        merger->reading++;
    }
    return merger_give_record(merger, record, error);
}
