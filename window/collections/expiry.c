#include "window/collections/expiry.h"

#include "window/collections/collection.h"
#include "window/common/buffers.h"
#include "window/common/keyed.h"
#include "window/common/parts.h"
#include "window/common/times.h"

enum {
    BUCKETS_PER_LIFETIME = 8,
    SWEEP_NOTES = 256,
    NOTES_BETWEEN_SWEEPS = SWEEP_NOTES / 2,
    READING_SIZE = 12,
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

/* The clock of the groups from some group up to `end`. */
struct reading {
    uint32_t end;
    bool is_set;
    int64_t clock;
};

static sill_status read_clock(sill_collection *collection, uint32_t group, struct reading *reading,
                              sill_error *error)
{
    sill_share share;
    TRY(share_of_group(collection->due, group, &share, &collection->found, error));
    struct reader reader = reader_of(bytes_of(&collection->found));
    *reading = (struct reading){share.groups.end, reader.left > 0, INT64_MIN};
    for (uint32_t end = 0; reading->is_set && end <= group;) {
        end = (uint32_t)read_fixed(&reader, 4);
        reading->end = end < share.groups.end ? end : share.groups.end;
        reading->clock = (int64_t)read_fixed(&reader, 8);
        if (reader.failed) {
            return state_is_damaged("the clock of a collection", error);
        }
    }
    return SILL_OK;
}

sill_status expiry_load_clock(sill_collection *collection, uint32_t group, sill_error *error)
{
    struct reading reading;
    TRY(read_clock(collection, group, &reading, error));
    collection->has_clock = reading.is_set;
    collection->clock = reading.clock;
    return SILL_OK;
}

/* The clock that every group has reached. */
static sill_status load_lowest_clock(sill_collection *collection, sill_error *error)
{
    collection->clock = INT64_MAX;
    struct reading reading = {.end = collection->claim.owned.first};
    while (reading.end < collection->claim.owned.end) {
        TRY(read_clock(collection, reading.end, &reading, error));
        collection->clock = (int64_t)time_min(collection->clock, reading.clock);
    }
    return SILL_OK;
}

sill_status expiry_deadline(const sill_collection *collection, int64_t *deadline, sill_error *error)
{
    if (collection->time_to_live > 0 && !collection->has_clock) {
        return error_set(error, SILL_INVALID,
                         "call sill_collection_advance_clock() before writing with a time to live");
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
    TRY(load_lowest_clock(collection, error));
    TRY(sill_table_earliest(collection->due, SILL_GROUPS_ALL, collection->clock, SWEEP_NOTES, notes,
                            error));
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

static sill_status append_reading(sill_buffer *list, struct reading reading, sill_error *error)
{
    if (list->size > 0 && (int64_t)load_le64(end_of(list) - 8) == reading.clock) {
        list->size -= READING_SIZE; /* Their clocks have met. */
    }
    TRY(append_bytes(list, (sill_bytes){&reading.end, sizeof reading.end}, error));
    return append_bytes(list, (sill_bytes){&reading.clock, sizeof reading.clock}, error);
}

static sill_status move_clock(sill_collection *collection, int64_t now, bool *more,
                              sill_error *error)
{
    sill_buffer *list = &collection->stamped;
    list->size = 0;
    bool moves = false;
    struct reading reading = {.end = collection->claim.owned.first};
    while (reading.end < collection->claim.owned.end) {
        TRY(read_clock(collection, reading.end, &reading, error));
        moves |= !reading.is_set || now > reading.clock;
        reading.clock = (int64_t)time_max(reading.clock, now);
        TRY(append_reading(list, reading, error));
    }
    TRY(moves ? sill_table_set_metadata(collection->due, bytes_of(list), error) : SILL_OK);
    return sweep(collection, more, error);
}

sill_status sill_collection_advance_clock(sill_collection *collection, int64_t now, bool *more,
                                          sill_error *error)
{
    bool unasked;
    more = more != NULL ? more : &unasked;
    *more = false;
    REQUIRE_ARGUMENT(collection, error);
    if (collection->time_to_live == 0) {
        return error_set(error, SILL_INVALID, "only collections with a time to live have a clock");
    }
    TRY(claim_enter(&collection->claim, error));
    return collection_leave(collection, move_clock(collection, now, more, error));
}
