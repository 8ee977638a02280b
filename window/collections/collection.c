#include "window/collections/collection.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/hash.h"
#include "base/options.h"
#include "window/collections/expiry.h"
#include "window/common/keyed.h"
#include "window/common/parts.h"
#include "window/measures/accumulator.h"

static sill_status read_options(sill_collection *collection, sill_collection_options *options,
                                const sill_collection_options *given, sill_error *error)
{
    const char *type_name = "sill_collection_options";
    TRY(options_read(options, sizeof *options, given, type_name, error));
    TRY(options_check_flags(options->flags, SILL_COLLECTION_SESSIONS, type_name, error));
    TRY(options_check_reserved(options->reserved, type_name, error));
    collection->layout = layout_of(options->kind);
    collection->for_sessions = (options->flags & SILL_COLLECTION_SESSIONS) != 0;
    collection->combines = options->kind == SILL_COLLECTION_COMBINING;
    collection->time_to_live = options->time_to_live;
    if (collection->layout == NULL) {
        return error_set(error, SILL_INVALID, "%u is no sill_collection_kind", options->kind);
    }
    if (options->bucket_span < 0 || options->time_to_live < 0) {
        return error_set(error, SILL_INVALID, "a bucket span or time to live must be at least 0");
    }
    if ((options->bucket_span > 0) + (options->time_to_live > 0) + collection->for_sessions > 1) {
        return error_set(error, SILL_INVALID,
                         "set at most one of bucket_span, time_to_live and "
                         "SILL_COLLECTION_SESSIONS");
    }
    if (collection->combines != (options->aggregate != NULL)) {
        return error_set(error, SILL_INVALID,
                         "a combining collection needs an aggregate, and no other kind takes one");
    }
    return collection->combines ? aggregate_read(&collection->aggregate, options->aggregate, error)
                                : SILL_OK;
}

static sill_status open_tables(sill_collection *collection, sill_store *store, const char *name,
                               int64_t bucket_span, sill_error *error)
{
    sill_table_options options = SILL_TABLE_OPTIONS_INIT;
    options.bucket_span = bucket_span;
    if (!layout_is_single(collection->layout)) {
        TRY(open_part(store, name, "heads", &options, &collection->heads, error));
    }
    if (collection->time_to_live > 0) {
        TRY(expiry_open(collection, store, name, error));
    } else if (collection->combines) {
        return open_accumulators(store, name, "items", options, &collection->aggregate,
                                 &collection->items, error);
    }
    return open_part(store, name, "items", &options, &collection->items, error);
}

static sill_status set_up(sill_collection *collection, sill_store *store, const char *name,
                          const sill_collection_options *given, sill_error *error)
{
    sill_collection_options options;
    TRY(read_options(collection, &options, given, error));
    collection->next_home = random_u64();

    char settings[SETTINGS_SIZE_MAX];
    (void)snprintf(settings, sizeof settings,
                   SETTINGS_FORMAT ": %s%s, bucket span %" PRId64 ", time to live %" PRId64 "%s%s",
                   collection->layout->name, collection->for_sessions ? " for sessions" : "",
                   options.bucket_span, options.time_to_live,
                   collection->combines ? ", aggregate " : "",
                   collection->combines ? collection->aggregate.name : "");
    TRY(claim_open(&collection->claim, store, name, settings, error));
    TRY(open_tables(collection, store, name, options.bucket_span, error));
    collection->aggregate.name = NULL; /* It was only borrowed. */
    return SILL_OK;
}

sill_status sill_collection_open(sill_store *store, const char *name,
                                 const sill_collection_options *options,
                                 sill_collection **collection, sill_error *error)
{
    REQUIRE_ARGUMENT(collection, error);
    *collection = NULL;
    REQUIRE_ARGUMENT(store, error);
    REQUIRE_ARGUMENT(name, error);
    REQUIRE_ARGUMENT(options, error);

    sill_collection *made = calloc(1, sizeof *made);
    if (made == NULL) {
        return error_no_memory(error);
    }
    const sill_status status = set_up(made, store, name, options, error);
    if (status != SILL_OK) {
        sill_collection_close(made);
        return status;
    }
    *collection = made;
    return SILL_OK;
}

static inline void for_each_buffer(sill_collection *collection, void (*act)(sill_buffer *buffer))
{
    act(&collection->field);
    act(&collection->found);
    act(&collection->stamped);
    act(&collection->partial);
    act(&collection->folded);
    act(&collection->bounds[0]);
    act(&collection->bounds[1]);
    act(&collection->bookmark);
}

void sill_collection_close(sill_collection *collection)
{
    if (collection == NULL) {
        return;
    }
    if (collection->combines && collection->items != NULL) {
        sill_table_release(collection->items);
    }
    for_each_buffer(collection, sill_buffer_free);
    sill_page_free(&collection->rows);
    claim_close(&collection->claim);
    free(collection);
}

sill_status collection_leave(sill_collection *collection, sill_status status)
{
    for_each_buffer(collection, shrink_buffer);
    shrink_page(&collection->rows);
    return claim_leave(&collection->claim, status);
}

static sill_status check_scope(const sill_collection *collection, const sill_scope *scope,
                               sill_error *error)
{
    TRY(check_group(scope->group, collection->claim.owned, error));
    if (scope->window != 0 && collection->time_to_live > 0) {
        return error_set(error, SILL_INVALID, "state with a time to live has no window but 0");
    }
    return CHECK_BYTES(scope->key, "a key", SILL_KEY_SIZE_MAX, error);
}

static sill_status load_scope(sill_collection *collection, const sill_scope *scope, enum need need,
                              struct instance *instance, sill_error *error)
{
    if (collection->time_to_live > 0) {
        TRY(expiry_load_clock(collection, scope->group, error));
    }
    return instance_load(instance, collection, scope, need, error);
}

sill_status scope_enter(sill_collection *collection, const sill_scope *scope, enum need need,
                        struct instance *instance, sill_error *error)
{
    const sill_scope unkeyed = {.group = collection->claim.owned.first};
    scope = scope != NULL ? scope : &unkeyed;
    TRY(check_scope(collection, scope, error));
    TRY(claim_enter(&collection->claim, error));
    const sill_status status = load_scope(collection, scope, need, instance, error);
    return status < 0 ? collection_leave(collection, status) : status;
}

static sill_status finish_writing(const struct instance *instance, sill_error *error)
{
    TRY(instance_save(instance, error));
    return expiry_keep_pace(instance->collection, error);
}

sill_status scope_leave(struct instance *instance, sill_status status, sill_error *error)
{
    const sill_status finished = status >= 0 ? finish_writing(instance, error) : SILL_OK;
    return collection_leave(instance->collection, finished < 0 ? finished : status);
}

sill_status sill_collection_purge(sill_collection *collection, int64_t horizon, sill_error *error)
{
    REQUIRE_ARGUMENT(collection, error);
    if (collection->for_sessions || collection->time_to_live > 0) {
        return error_set(error, SILL_INVALID,
                         "only collections whose windows are times are purged");
    }
    TRY(claim_enter(&collection->claim, error));
    sill_status status = SILL_OK;
    if (collection->heads != NULL) {
        status = sill_table_purge(collection->heads, horizon, error);
    }
    if (status == SILL_OK) {
        status = sill_table_purge(collection->items, horizon, error);
    }
    return collection_leave(collection, status);
}
