#include "store/schema.h"

#include "base/hash.h"

struct schema *schema_new(struct heap *heap, sill_table *owner, const struct manifest_table *table)
{
    struct schema *schema = heap_alloc(heap, sizeof *schema + table->combiner_name.size + 1);
    if (schema == NULL) {
        return NULL;
    }
    *schema = (struct schema){
        .references = 1,
        .heap = heap,
        .owner = owner,
        .flags = table->flags,
        .rule = (sill_rule)table->rule,
        .order = (table->flags & SILL_TABLE_TIME_MAJOR) != 0 ? TIME_MAJOR : KEY_MAJOR,
        .bucket_span = table->bucket_span,
        .name_hash = checksum(table->name.data, table->name.size),
        .combiner_hash = checksum(table->combiner_name.data, table->combiner_name.size)};
    *bytes_copy(schema->combiner_name, table->combiner_name) = '\0';
    return schema;
}

struct schema *schema_retain(struct schema *schema)
{
    schema->references++;
    return schema;
}

void schema_release(struct schema *schema)
{
    if (schema != NULL && --schema->references == 0) {
        heap_free(schema->heap, schema, sizeof *schema + strlen(schema->combiner_name) + 1);
    }
}

/* C's division rounds toward zero, which would put negative times one bucket too late. */
int64_t schema_bucket_number(const struct schema *schema, int64_t time)
{
    const int64_t span = schema->bucket_span;
    return span == 0 ? 0 : time / span - (time % span < 0);
}

static int64_t saturate(int128 time)
{
    if (time < INT64_MIN) {
        return INT64_MIN;
    }
    return time > INT64_MAX ? INT64_MAX : (int64_t)time;
}

struct time_range schema_bucket_times(const struct schema *schema, int64_t number)
{
    if (schema->bucket_span == 0) {
        return (struct time_range){INT64_MIN, INT64_MAX};
    }
    const int128 first = (int128)number * schema->bucket_span;
    return (struct time_range){saturate(first), saturate(first + schema->bucket_span - 1)};
}

struct run_format schema_run_format(const struct schema *schema, int64_t number)
{
    const int64_t base = schema->bucket_span == 0 ? 0 : schema_bucket_times(schema, number).first;
    return (struct run_format){schema->order, base, schema->name_hash};
}

/* A point read decompresses a whole block, while larger blocks compress better and faster. Plain
 * values are mostly read one by one, but lists and partial results either way. */
size_t schema_block_bytes(const struct schema *schema)
{
    if (schema->rule == SILL_RULE_REPLACE) {
        return KIB;
    }
    return schema->was_looked_up ? 2 * KIB : 12 * KIB;
}
