#include "window/collections/expiry.h"

#include "window/buffers.h"
#include "window/collections/collection.h"
#include "window/collections/tables.h"
#include "window/storage.h"

enum {
    BUCKETS_PER_LIFETIME = 8,
    SWEEP_NOTES = 256,
    NOTES_BETWEEN_SWEEPS = SWEEP_NOTES / 2,
};

static int64_t due_bucket_span(const sill_collection *collection)
{
    return (int64_t)time_max(collection->time_to_live / BUCKETS_PER_LIFETIME, 1);
}

sill_status expiry_open(sill_collection *collection, sill_store *store, const char *name,
                        sill_error *error)
{
    sill_table_options options = SILL_TABLE_OPTIONS_INIT;
    options.flags = SILL_TABLE_TIME_MAJOR;
    options.bucket_span = due_bucket_span(collection);
    return open_part(store, name, "due", &options, &collection->due, error);
}

sill_status expiry_load_clock(sill_collection *collection, sill_error *error)
{
    sill_buffer *stored = &collection->found;
    TRY(sill_table_get_metadata(collection->due, stored, error));
    collection->has_clock = stored->size == sizeof collection->clock;
    collection->clock = collection->has_clock ? (int64_t)load_le64(stored->data) : INT64_MIN;
    return SILL_OK;
}

sill_status expiry_deadline(const sill_collection *collection, int64_t *deadline, sill_error *error)
{
    if (collection->time_to_live > 0 && !collection->has_clock) {
        return error_set(error, SILL_INVALID,
                         "call sill_collection_set_clock() before writing with a time to live");
    }
    *deadline = time_clamp((int128)collection->clock + collection->time_to_live);
    return SILL_OK;
}

sill_status expiry_note(sill_collection *collection, sill_address item, int64_t deadline,
                        sill_error *error)
{
    const int64_t span = due_bucket_span(collection);
    const int64_t phase = (deadline % span + span) % span;
    item.time = time_clamp((int128)deadline - phase + span - 1);
    collection->unswept_notes++;
    return sill_table_put(collection->due, &item, (sill_bytes){NULL, 0}, error);
}

static sill_status follow_note(sill_collection *collection, const sill_address *note,
                               sill_error *error)
{
    const sill_scope scope = {.key = note->key, .group = note->group};
    struct instance instance;
    TRY(instance_load(&instance, collection, &scope, NEED_HEAD, error));
    TRY(instance_delete_if_due(&instance, note->field, error));
    TRY(instance_save(&instance, error));
    return sill_table_delete(collection->due, note, error);
}

static sill_status sweep(sill_collection *collection, bool *more, sill_error *error)
{
    sill_page *notes = &collection->rows;
    TRY(sill_table_earliest(collection->due, collection->clock, SWEEP_NOTES, notes, error));
    for (size_t i = 0; i < notes->count; i++) {
        TRY(follow_note(collection, &notes->rows[i].address, error));
    }
    *more = notes->count == SWEEP_NOTES;
    const int64_t horizon = *more ? notes->rows[SWEEP_NOTES - 1].address.time
                                  : time_clamp((int128)collection->clock + 1);
    return sill_table_purge(collection->due, horizon, error);
}

sill_status expiry_keep_pace(sill_collection *collection, sill_error *error)
{
    while (collection->unswept_notes >= NOTES_BETWEEN_SWEEPS) {
        bool more = false;
        collection->unswept_notes -= NOTES_BETWEEN_SWEEPS;
        TRY(sweep(collection, &more, error));
        collection->unswept_notes = more ? collection->unswept_notes : 0;
    }
    return SILL_OK;
}

static sill_status move_clock(sill_collection *collection, int64_t now, bool *more,
                              sill_error *error)
{
    if (!collection->has_clock || now > collection->clock) {
        TRY(sill_table_set_metadata(collection->due, (sill_bytes){&now, sizeof now}, error));
        collection->clock = now;
    }
    return sweep(collection, more, error);
}

sill_status sill_collection_set_clock(sill_collection *collection, int64_t now, bool *more,
                                      sill_error *error)
{
    bool unasked;
    more = more != NULL ? more : &unasked;
    *more = false;
    REQUIRE_ARGUMENT(collection, error);
    if (collection->time_to_live == 0) {
        return error_set(error, SILL_INVALID, "only collections with a time to live have a clock");
    }
    sill_status status = collection_enter(collection, error);
    if (status == SILL_OK) {
        status = move_clock(collection, now, more, error);
    }
    return collection_leave(collection, status);
}
