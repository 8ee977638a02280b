#include "store/fold.h"

sill_status fold_check_size(const sill_combiner *combiner, size_t size, sill_error *error)
{
    if (size == SILL_COMBINE_FAILED) {
        return error_set(error, SILL_INVALID, "the combiner \"%s\" cannot read a partial result",
                         combiner->name);
    }
    if (size > SILL_VALUE_SIZE_MAX) {
        return error_set(error, SILL_LIMIT,
                         "the combiner \"%s\" would make a value of %zu bytes, past the limit of "
                         "%zu (SILL_VALUE_SIZE_MAX)",
                         combiner->name, size, SILL_VALUE_SIZE_MAX);
    }
    return SILL_OK;
}

sill_status fold_add(struct fold *fold, const sill_combiner *combiner, sill_bytes later,
                     sill_error *error)
{
    struct buffer *value = &fold->value;
    if (UNLIKELY(combiner->value_size != 0 && later.size != combiner->value_size)) {
        return fold_check_size(combiner, SILL_COMBINE_FAILED, error);
    }
    if (!fold->started) {
        fold->started = true;
        return buffer_assign(value, later, error);
    }
    for (;;) {
        const size_t size =
            combiner->combine(combiner->context, value->data, value->size, value->capacity, later);
        if (size <= value->capacity) {
            value->size = size;
            return SILL_OK;
        }
        TRY(fold_check_size(combiner, size, error));
        TRY(buffer_reserve(value, size, error));
    }
}

sill_status fold_record(struct fold *fold, const sill_combiner *combiner,
                        const struct record *record, sill_error *error)
{
    struct reader items = reader_of(record->data);
    for (uint32_t i = 0; i < record->count; i++) {
        TRY(fold_add(fold, combiner, record_next_item(record, &items), error));
    }
    return SILL_OK;
}

sill_status fold_entry(struct fold *fold, const sill_combiner *combiner, struct merger *merger,
                       const struct record *first, sill_bytes *value, sill_error *error)
{
    fold->started = false;
    const struct record *record = first;
    TRY(fold_record(fold, combiner, record, error));
    while (!merger_is_at_last_record(merger)) {
        TRY(merger_next_record(merger, &record, error));
        TRY(fold_record(fold, combiner, record, error));
    }
    *value = buffer_bytes(&fold->value);
    return SILL_OK;
}
