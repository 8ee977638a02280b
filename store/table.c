#include "store/table.h"

#include "base/options.h"
#include "store/reclaim.h"

static sill_status refuse_view(const sill_table *table, sill_error *error)
{
    if (table->in_snapshot) {
        return error_set(error, SILL_READ_ONLY,
                         "table \"%s\" belongs to a view, which is read-only", table->name);
    }
    return SILL_OK;
}

sill_status table_check_writable(const sill_table *table, sill_error *error)
{
    TRY(refuse_view(table, error));
    return store_check_writable(table->store, error);
}

sill_status table_lock_for_reading(sill_table *table, sill_error *error)
{
    REQUIRE_ARGUMENT(table, error);
    store_lock(table->store);
    if (UNLIKELY(table->contents.schema == NULL)) {
        store_unlock(table->store);
        return error_set(error, SILL_GONE,
                         "table \"%s\" was dropped, or is not in the checkpoint that was restored",
                         table->name);
    }
    return SILL_OK;
}

sill_status table_lock_for_deleting(sill_table *table, sill_error *error)
{
    REQUIRE_ARGUMENT(table, error);
    TRY(refuse_view(table, error));
    TRY(store_refuse_read_only(table->store, error));
    return table_lock_for_reading(table, error);
}

sill_status table_lock_for_writing(sill_table *table, sill_error *error)
{
    TRY(table_lock_for_reading(table, error));
    const sill_status status = table_check_writable(table, error);
    if (status != SILL_OK) {
        store_unlock(table->store);
    }
    return status;
}

sill_status table_end_reading(sill_table *table, sill_status status, sill_error *error)
{
    sill_store *store = table->store;
    const uint64_t token = store->restored_token;
    store_unlock(store);
    (void)reclaim_if_needed(store, NULL); /* The read is done; the next write meets any failure. */
    return UNLIKELY(status < 0) ? store_explain(store, token, status, error) : status;
}

sill_status table_check_address(const sill_table *table, const sill_address *address,
                                sill_error *error)
{
    if (LIKELY(address_is_within(address, table->store->groups.owned))) {
        return SILL_OK;
    }
    TRY(CHECK_BYTES(address->key, "a key", SILL_KEY_SIZE_MAX, error));
    TRY(CHECK_BYTES(address->field, "a field", SILL_KEY_SIZE_MAX, error));
    const struct group_space *groups = &table->store->groups;
    if (address->group >= groups->count) {
        return error_set(error, SILL_INVALID, "there is no group %u: the store has %u",
                         address->group, groups->count);
    }
    if (!groups_hold(groups->owned, address->group)) {
        return error_set(error, SILL_INVALID, "group %u is not this store's: it owns %u to %u",
                         address->group, groups->owned.first, groups->owned.end - 1);
    }
    return SILL_OK;
}

static sill_bytes name_bytes(const sill_table *table)
{
    return (sill_bytes){table->name, strlen(table->name)};
}

static sill_table *find_handle(const sill_store *store, sill_bytes name, size_t *index)
{
    PARTITION_POINT(*index, store->table_count,
                    bytes_compare(name_bytes(store->tables[*index]), name) < 0);
    const bool found =
        *index < store->table_count && bytes_equal(name_bytes(store->tables[*index]), name);
    return found ? store->tables[*index] : NULL;
}

sill_status tables_get_handle(sill_store *store, sill_bytes name, sill_table **table,
                              sill_error *error)
{
    size_t index = 0;
    *table = find_handle(store, name, &index);
    if (*table != NULL) {
        return SILL_OK;
    }
    if (!ARRAY_RESERVE(store->heap, store->tables, store->table_capacity, store->table_count + 1) ||
        (*table = heap_alloc(store->heap, sizeof **table + name.size + 1)) == NULL) {
        return error_no_memory(error);
    }
    char *own_name = (char *)(*table + 1);
    *bytes_copy(own_name, name) = '\0';
    **table = (sill_table){.store = store, .name = own_name};
    ARRAY_INSERT(store->tables, store->table_count, index, *table);
    return SILL_OK;
}

void tables_free_all(sill_store *store)
{
    for (size_t i = 0; i < store->table_count; i++) {
        sill_table *table = store->tables[i];
        contents_free(store, &table->contents);
        schema_release(table->bound_schema);
        heap_free(store->heap, table, sizeof *table + strlen(table->name) + 1);
    }
    ARRAY_FREE(store->heap, store->tables, store->table_capacity);
}

/* What the caller asks for. */
struct request {
    struct manifest_table table;
    sill_combiner combiner;
};

static sill_status read_name(const char *name, const char *what, sill_bytes *bytes,
                             sill_error *error)
{
    if (name == NULL || name[0] == '\0') {
        return error_set(error, SILL_INVALID, "%s is missing or empty", what);
    }
    *bytes = (sill_bytes){name, strlen(name)};
    return CHECK_BYTES(*bytes, what, SILL_NAME_SIZE_MAX, error);
}

static sill_status read_combiner(const sill_combiner *given, struct request *request,
                                 sill_error *error)
{
    sill_combiner *combiner = &request->combiner;
    TRY(options_read(combiner, sizeof *combiner, given, "sill_combiner", error));
    TRY(options_check_flags(combiner->flags, SILL_COMBINER_THREAD_SAFE | SILL_COMBINER_NEVER_FAILS,
                            "sill_combiner", error));
    if ((combiner->flags & SILL_COMBINER_NEVER_FAILS) != 0 && combiner->value_size == 0) {
        return error_set(error, SILL_INVALID, "SILL_COMBINER_NEVER_FAILS needs a `value_size`");
    }
    REQUIRE_ARGUMENT(combiner->combine, error);
    return read_name(combiner->name, "a combiner's name", &request->table.combiner_name, error);
}

static sill_status read_options(const sill_table_options *given, struct request *request,
                                sill_error *error)
{
    sill_table_options options;
    TRY(options_read(&options, sizeof options, given, "sill_table_options", error));
    TRY(options_check_flags(options.flags, SCHEMA_FLAGS, "sill_table_options", error));
    TRY(options_check_reserved(options.reserved, "sill_table_options", error));
    if (options.bucket_span < 0) {
        return error_set(error, SILL_INVALID, "a bucket span cannot be negative");
    }
    if (options.rule > SILL_RULE_COMBINE) {
        return error_set(error, SILL_INVALID, "%u is no sill_rule", options.rule);
    }
    if ((options.rule == SILL_RULE_COMBINE) != (options.combiner != NULL)) {
        return error_set(error, SILL_INVALID,
                         "a table takes a combiner if, and only if, its rule is SILL_RULE_COMBINE");
    }
    request->table.flags = options.flags;
    request->table.rule = options.rule;
    request->table.bucket_span = options.bucket_span;
    return options.combiner != NULL ? read_combiner(options.combiner, request, error) : SILL_OK;
}

static sill_status check_same(const sill_table *table, const struct manifest_table *wanted,
                              sill_error *error)
{
    static const char *const rules[] = {"SILL_RULE_REPLACE", "SILL_RULE_APPEND",
                                        "SILL_RULE_COMBINE"};
    const struct schema *schema = table->contents.schema;
    if (schema->rule != wanted->rule) {
        return error_set(error, SILL_INVALID, "table \"%s\" has the rule %s, not %s", table->name,
                         rules[schema->rule], rules[wanted->rule]);
    }
    if (schema->bucket_span != wanted->bucket_span) {
        return error_set(error, SILL_INVALID, "table \"%s\" has a bucket span of %lld, not %lld",
                         table->name, (long long)schema->bucket_span,
                         (long long)wanted->bucket_span);
    }
    if (schema->flags != wanted->flags) {
        return error_set(error, SILL_INVALID, "table \"%s\" has the flags 0x%x, not 0x%x",
                         table->name, schema->flags, wanted->flags);
    }
    if (schema->rule == SILL_RULE_COMBINE &&
        strcmp(schema->combiner_name, wanted->combiner_name.data) != 0) {
        return error_set(error, SILL_INVALID, "table \"%s\" has the combiner \"%s\", not \"%s\"",
                         table->name, schema->combiner_name,
                         (const char *)wanted->combiner_name.data);
    }
    return SILL_OK;
}

static sill_status create(sill_store *store, const struct manifest_table *wanted,
                          sill_table **table, sill_error *error)
{
    TRY(store_check_writable(store, error));
    size_t existing = 0;
    for (size_t i = 0; i < store->table_count; i++) {
        existing += store->tables[i]->contents.schema != NULL;
    }
    if (existing == SILL_TABLES_MAX) {
        return error_set(error, SILL_LIMIT,
                         "the store is at its limit of %u tables (SILL_TABLES_MAX)",
                         SILL_TABLES_MAX);
    }
    TRY(tables_get_handle(store, wanted->name, table, error));
    struct schema *schema = schema_new(store->heap, *table, wanted);
    if (schema == NULL) {
        return error_no_memory(error);
    }
    contents_init(&(*table)->contents, schema);
    return SILL_OK;
}

static void bind(sill_table *table, const sill_combiner *combiner)
{
    struct schema *schema = schema_retain(table->contents.schema);
    schema_release(table->bound_schema);
    table->bound_schema = schema;
    table->combiner = *combiner;
    table->combiner.name = schema->combiner_name;
}

static sill_status open_table(sill_store *store, const struct request *request, bool as_it_is,
                              sill_table **result, sill_error *error)
{
    size_t index = 0;
    sill_table *table = find_handle(store, request->table.name, &index);
    const bool exists = table != NULL && table->contents.schema != NULL;
    if (as_it_is && !exists) {
        return error_set(error, SILL_MISSING, "%s: the store has no table \"%s\"", store->directory,
                         (const char *)request->table.name.data);
    }
    if (!as_it_is) {
        TRY(exists ? check_same(table, &request->table, error)
                   : create(store, &request->table, &table, error));
    }
    if (request->combiner.combine != NULL) {
        bind(table, &request->combiner);
    }
    *result = table;
    return SILL_OK;
}

sill_status sill_table_open(sill_store *store, const char *name, const sill_table_options *options,
                            sill_table **table, sill_error *error)
{
    REQUIRE_ARGUMENT(table, error);
    *table = NULL;
    REQUIRE_ARGUMENT(store, error);
    struct request request = {0};
    TRY(read_name(name, "a table's name", &request.table.name, error));
    TRY(read_options(options, &request, error));
    store_lock(store);
    const sill_status status = open_table(store, &request, options == NULL, table, error);
    store_unlock(store);
    return status;
}

sill_status sill_store_table_at(sill_store *store, size_t index, sill_table **table,
                                sill_error *error)
{
    REQUIRE_ARGUMENT(table, error);
    *table = NULL;
    REQUIRE_ARGUMENT(store, error);
    store_lock(store);
    for (size_t i = 0, seen = 0; i < store->table_count && *table == NULL; i++) {
        if (store->tables[i]->contents.schema != NULL && seen++ == index) {
            *table = store->tables[i];
        }
    }
    store_unlock(store);
    return *table != NULL ? SILL_OK : SILL_NOT_FOUND;
}

sill_status sill_table_drop(sill_table *table, sill_error *error)
{
    TRY(table_lock_for_deleting(table, error));
    contents_free(table->store, &table->contents);
    table->store->generation++;
    store_schedule(table->store); /* Files that it shared may now be mostly dead. */
    store_unlock(table->store);
    return SILL_OK;
}

sill_status sill_table_claim(sill_table *table, sill_error *error)
{
    REQUIRE_ARGUMENT(table, error);
    store_lock(table->store);
    const bool was_claimed = table->is_claimed;
    table->is_claimed = true;
    store_unlock(table->store);
    return was_claimed
               ? error_set(error, SILL_LOCKED, "table \"%s\" is claimed already", table->name)
               : SILL_OK;
}

void sill_table_release(sill_table *table)
{
    if (table == NULL) {
        return;
    }
    sill_store *store = table->store;
    store_lock(store);
    schema_release(table->bound_schema);
    table->bound_schema = NULL;
    while (table->combiner_jobs > 0) {
        store_wait_for_job(store);
    }
    table->is_claimed = false;
    store_unlock(store);
}
