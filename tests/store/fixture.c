#include "store/fixture.h"

#include <stdio.h>

enum {
    BATCH_SIZE = 128
};

struct fixture fixture_open(uint64_t memory_bytes, uint32_t pool_flags)
{
    struct fixture fixture = {test_directory(), open_pool(memory_bytes, pool_flags), NULL};
    fixture.store = open_store(fixture.pool, fixture.directory, 0);
    return fixture;
}

void fixture_reopen(struct fixture *fixture)
{
    sill_store_close(fixture->store);
    fixture->store = open_store(fixture->pool, fixture->directory, SILL_STORE_MUST_EXIST);
}

void fixture_close(struct fixture *fixture)
{
    sill_store_close(fixture->store);
    sill_pool_close(fixture->pool);
}

sill_pool *open_pool(uint64_t memory_bytes, uint32_t flags)
{
    sill_pool_options options = SILL_POOL_OPTIONS_INIT;
    options.memory_bytes = memory_bytes;
    options.flags = flags;
    sill_pool *pool = NULL;
    OK(sill_pool_open(&options, &pool, &test_error));
    return pool;
}

sill_status try_open_store(sill_pool *pool, const char *directory, uint32_t flags,
                           sill_store **store)
{
    sill_store_options options = SILL_STORE_OPTIONS_INIT;
    options.flags = flags;
    return sill_store_open(pool, directory, &options, store, &test_error);
}

sill_store *open_store(sill_pool *pool, const char *directory, uint32_t flags)
{
    sill_store *store = NULL;
    OK(try_open_store(pool, directory, flags, &store));
    return store;
}

sill_table *open_table(sill_store *store, const char *name, sill_rule rule, int64_t bucket_span,
                       uint32_t flags)
{
    sill_table_options options = SILL_TABLE_OPTIONS_INIT;
    options.rule = rule;
    options.bucket_span = bucket_span;
    options.flags = flags;
    sill_table *table = NULL;
    OK(sill_table_open(store, name, &options, &table, &test_error));
    return table;
}

sill_table *open_values(sill_store *store, const char *name)
{
    return open_table(store, name, SILL_RULE_REPLACE, 0, 0);
}

sill_table *open_combining(sill_store *store, const char *name, const sill_combiner *combiner)
{
    sill_table_options options = SILL_TABLE_OPTIONS_INIT;
    options.rule = SILL_RULE_COMBINE;
    options.combiner = combiner;
    sill_table *table = NULL;
    OK(sill_table_open(store, name, &options, &table, &test_error));
    return table;
}

sill_store_stats store_stats(sill_store *store)
{
    sill_store_stats stats = SILL_STORE_STATS_INIT;
    OK(sill_store_get_stats(store, &stats, &test_error));
    return stats;
}

sill_pool_stats pool_stats(sill_pool *pool)
{
    sill_pool_stats stats = SILL_POOL_STATS_INIT;
    OK(sill_pool_get_stats(pool, &stats, &test_error));
    return stats;
}

void checkpoint(sill_store *store, int64_t id)
{
    OK(sill_store_checkpoint(store, id, text(""), &test_error));
}

void checkpoint_and_commit(sill_store *store, int64_t id)
{
    checkpoint(store, id);
    OK(sill_store_commit(store, id, &test_error));
}

void restore(sill_store *store, int64_t id)
{
    OK(sill_store_restore(store, id, 0, &test_error));
}

void expect_kept(sill_store *store, const char *ids)
{
    char kept[256] = "";
    sill_checkpoint_info info = SILL_CHECKPOINT_INFO_INIT;
    for (size_t i = 0; sill_store_checkpoint_at(store, i, &info, &test_error) == SILL_OK; i++) {
        const size_t used = strlen(kept);
        (void)snprintf(kept + used, sizeof kept - used, "%s%" PRId64, i > 0 ? " " : "", info.id);
    }
    REQUIRE(strcmp(kept, ids) == 0, "the kept checkpoints are [%s], not [%s]", kept, ids);
}

bool bytes_equal(sill_bytes left, sill_bytes right)
{
    return left.size == right.size &&
           (left.size == 0 || memcmp(left.data, right.data, left.size) == 0);
}

void buffer_assign(sill_buffer *buffer, sill_bytes bytes)
{
    OK(sill_buffer_reserve(buffer, bytes.size, &test_error));
    if (bytes.size > 0) {
        memcpy(buffer->data, bytes.data, bytes.size);
    }
    buffer->size = bytes.size;
}

void put_text(sill_table *table, const char *key, int64_t time, const char *value)
{
    const sill_address address = {.key = text(key), .time = time};
    OK(sill_table_put(table, &address, text(value), &test_error));
}

void delete_text(sill_table *table, const char *key, int64_t time)
{
    const sill_address address = {.key = text(key), .time = time};
    OK(sill_table_delete(table, &address, &test_error));
}

void expect_text(sill_table *table, const char *key, int64_t time, const char *value)
{
    const sill_address address = {.key = text(key), .time = time};
    sill_buffer found = {0};
    const sill_status status = sill_table_get(table, &address, &found, &test_error);
    REQUIRE(status == (value != NULL ? SILL_OK : SILL_NOT_FOUND) &&
                bytes_equal(bytes_of(found), text(value != NULL ? value : "")),
            "%s@%" PRId64 " gave %s \"%.*s\", not %s. %s", key, time, sill_status_name(status),
            (int)found.size, found.size > 0 ? (const char *)found.data : "",
            value != NULL ? value : "nothing", status < 0 ? test_error.message : "");
    sill_buffer_free(&found);
}

void expect_value(sill_table *table, const sill_address *address, sill_bytes value)
{
    sill_buffer found = {0};
    OK(sill_table_get(table, address, &found, &test_error));
    REQUIRE(bytes_equal(bytes_of(found), value), "read %zu bytes that are not the %zu written",
            found.size, value.size);
    sill_buffer_free(&found);
}

void expect_message(const char *part)
{
    REQUIRE(strstr(test_error.message, part) != NULL, "\"%s\" does not mention %s",
            test_error.message, part);
}

sill_bytes number_key(struct number_key *key, uint64_t number)
{
    for (size_t i = 0; i < sizeof key->bytes; i++) {
        key->bytes[i] = (uint8_t)(number >> (56 - 8 * i));
    }
    return (sill_bytes){key->bytes, sizeof key->bytes};
}

uint64_t number_of_key(sill_bytes key)
{
    REQUIRE(key.size == sizeof(struct number_key), "a number key has %zu bytes", key.size);
    uint64_t number = 0;
    for (size_t i = 0; i < key.size; i++) {
        number = number << 8 | ((const uint8_t *)key.data)[i];
    }
    return number;
}

sill_bytes series_value(struct series series, uint64_t number)
{
    return test_noise(number + (series.version << 40), series.value_size);
}

static sill_status check_outcomes(struct series series, const sill_op *ops, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (ops[i].status != SILL_OK) {
            return (sill_status)ops[i].status;
        }
        const uint64_t number = number_of_key(ops[i].address.key);
        REQUIRE(
            ops[i].kind != SILL_OP_GET || bytes_equal(ops[i].result, series_value(series, number)),
            "key %" PRIu64 " does not have its value of version %" PRIu64, number, series.version);
    }
    return SILL_OK;
}

static sill_status series_apply(sill_table *table, struct series series, sill_op_kind kind)
{
    const uint64_t stride = series.stride != 0 ? series.stride : 1;
    struct number_key keys[BATCH_SIZE];
    sill_op ops[BATCH_SIZE];
    sill_buffer results = {0};
    sill_status status = SILL_OK;
    for (uint64_t done = 0; done < series.count && status == SILL_OK;) {
        size_t count = 0;
        for (; count < BATCH_SIZE && done < series.count; count++, done++) {
            const uint64_t number = series.first + done * stride;
            ops[count] = (sill_op){
                .address = {.key = number_key(&keys[count], number), .time = series.time},
                .value = kind == SILL_OP_PUT ? series_value(series, number) : text(""),
                .kind = (uint16_t)kind,
            };
        }
        status = sill_table_apply(table, ops, count, &results, &test_error);
        if (status == SILL_OK) {
            status = check_outcomes(series, ops, count);
        }
    }
    sill_buffer_free(&results);
    return status;
}

void series_put(sill_table *table, struct series series)
{
    OK(series_apply(table, series, SILL_OP_PUT));
}

void series_delete(sill_table *table, struct series series)
{
    OK(series_apply(table, series, SILL_OP_DELETE));
}

sill_status series_read(sill_table *table, struct series series)
{
    return series_apply(table, series, SILL_OP_GET);
}

void series_expect(sill_table *table, struct series series)
{
    OK(series_read(table, series));
}

uint64_t count_rows(sill_table *table)
{
    const sill_scan scan = SILL_SCAN_INIT;
    sill_buffer bookmark = {0};
    sill_page page = {0};
    uint64_t count = 0;
    do {
        OK(sill_table_scan(table, &scan, &bookmark, &page, &test_error));
        count += page.count;
    } while (page.more);
    sill_page_free(&page);
    sill_buffer_free(&bookmark);
    return count;
}

uint64_t count_items(sill_table *table, const sill_address *list)
{
    sill_page page = {0};
    uint64_t count = 0;
    do {
        OK(sill_table_read_list(table, list, count, 0, &page, &test_error));
        count += page.count;
    } while (page.more);
    sill_page_free(&page);
    return count;
}
