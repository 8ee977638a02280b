#include "store/model/generate.h"

#include "store/combiners.h"

#define ONE_OF(generator, array) ((array)[random_below(generator, COUNT_OF(array))])

/* A table's times start here, so that its horizon crosses zero early. */
enum {
    TIME_START = -60,
    TIME_SPREAD = 120
};

uint64_t random_below(struct generator *generator, uint64_t bound)
{
    return test_random_below(&generator->state, bound);
}

bool one_in(struct generator *generator, uint64_t odds)
{
    return random_below(generator, odds) == 0;
}

/* Most keys extend an earlier one, by bytes that an order-keeping encoding would have to escape. */
static void make_key(struct generator *generator, size_t index)
{
    static const uint8_t alphabet[] = {0x00, 0x00, 0x01, 'a', 'b', 0x7F, 0x80, 0xFE, 0xFF, 0xFF};
    static const size_t long_sizes[] = {255, 256, 511, 512, 513, 5000};
    sill_buffer *key = &generator->keys[index];
    if (index == KEYS - 1) {
        buffer_assign(key, test_noise(0, 70000));
        return;
    }
    if (index > KEYS / 2 && one_in(generator, 12)) {
        buffer_assign(key, test_noise(0, ONE_OF(generator, long_sizes)));
    } else if (!one_in(generator, 5)) {
        buffer_assign(key, bytes_of(generator->keys[random_below(generator, index)]));
    }
    const size_t size = key->size + 1 + (one_in(generator, 3) ? random_below(generator, 9) : 0);
    OK(sill_buffer_reserve(key, size, &test_error));
    while (key->size < size) {
        ((uint8_t *)key->data)[key->size++] = ONE_OF(generator, alphabet);
    }
}

struct generator generator_new(uint64_t seed)
{
    static const uint32_t group_counts[] = {1, 3, 8, 300, SILL_GROUPS_MAX};
    struct generator generator = {.state = seed};
    generator.group_count = ONE_OF(&generator, group_counts);
    for (size_t i = 1; i < KEYS; i++) { /* The first stays empty. */
        make_key(&generator, i);
    }
    return generator;
}

void generator_free(struct generator *generator)
{
    for (size_t i = 0; i < KEYS; i++) {
        sill_buffer_free(&generator->keys[i]);
    }
}

sill_table_options random_table_options(struct generator *generator, size_t kind)
{
    static const sill_combiner *const combiners[TABLE_KINDS] = {
        NULL, NULL, &concatenation, &concatenation_on_one_thread, &composition};
    static const int64_t spans[] = {0, 0, 0, 1, 7, 16, 50, 1000, INT64_MAX};
    sill_table_options options = SILL_TABLE_OPTIONS_INIT;
    options.combiner = combiners[kind];
    options.rule = options.combiner != NULL ? SILL_RULE_COMBINE : (uint32_t)kind;
    options.bucket_span = ONE_OF(generator, spans);
    options.flags |= one_in(generator, 2) ? SILL_TABLE_TIME_MAJOR : 0;
    options.flags |= one_in(generator, 4) ? SILL_TABLE_COUNTED : 0;
    if (options.bucket_span != 0 && one_in(generator, 5)) {
        options.flags |= SILL_TABLE_TIMED_BY_CHECKPOINT;
    }
    return options;
}

/* Early keys are the likelier. */
static sill_bytes random_key(struct generator *generator)
{
    return bytes_of(generator->keys[random_below(generator, 1 + random_below(generator, KEYS))]);
}

static sill_bytes random_field(struct generator *generator)
{
    if (one_in(generator, 20)) {
        return random_key(generator);
    }
    return bytes_of(generator->keys[one_in(generator, 2) ? 0 : random_below(generator, 6)]);
}

static size_t random_size(struct generator *generator)
{
    const uint64_t roll = random_below(generator, 2000);
    const size_t bound = roll < 200    ? 1
                         : roll < 1400 ? 40
                         : roll < 1960 ? 1000
                         : roll < 1999 ? 16 * KIB
                                       : 300 * KIB;
    return random_below(generator, bound);
}

sill_bytes random_bytes(struct generator *generator)
{
    static const uint8_t zeros[2000];
    const size_t size = random_size(generator);
    if (size == 0) {
        return (sill_bytes){NULL, 0};
    }
    if (size <= sizeof zeros && one_in(generator, 10)) {
        return (sill_bytes){zeros, size};
    }
    return test_noise(test_random(&generator->state), size);
}

static sill_bytes random_value(struct generator *generator, const struct reference *table)
{
    const sill_combiner *combiner = table->options.combiner;
    if (combiner != NULL && combiner->value_size != 0) {
        return test_noise(test_random(&generator->state), combiner->value_size);
    }
    return random_bytes(generator);
}

static int64_t time_near_horizon(struct generator *generator, const struct reference *table,
                                 uint64_t spread)
{
    const int64_t start = table->horizon > TIME_START ? table->horizon : TIME_START;
    int64_t time = 0;
    if (__builtin_add_overflow(start, (int64_t)random_below(generator, spread) - 4, &time)) {
        return INT64_MAX;
    }
    return time;
}

int64_t random_time(struct generator *generator, const struct reference *table)
{
    static const int64_t edges[] = {INT64_MIN, INT64_MIN + 1, INT32_MIN,     -1,
                                    0,         UINT32_MAX,    INT64_MAX - 1, INT64_MAX};
    return one_in(generator, 25) ? ONE_OF(generator, edges)
                                 : time_near_horizon(generator, table, TIME_SPREAD);
}

int64_t random_horizon(struct generator *generator, const struct reference *table)
{
    return one_in(generator, 15) ? random_time(generator, table)
                                 : time_near_horizon(generator, table, TIME_SPREAD / 4);
}

static uint32_t random_group(struct generator *generator)
{
    const uint32_t count = generator->group_count;
    const uint32_t groups[] = {0, 1 % count, count / 2, 255 % count, 256 % count, count - 1};
    return ONE_OF(generator, groups);
}

sill_address random_address(struct generator *generator, const struct reference *table)
{
    sill_address fresh = {0};
    fresh.key = random_key(generator);
    fresh.field = random_field(generator);
    fresh.time = random_time(generator, table);
    fresh.group = random_group(generator);
    if (table->count == 0 || one_in(generator, 4)) {
        return fresh;
    }
    /* An entry's own address, or one that differs from it in a single part. */
    sill_address near = table->entries[random_below(generator, table->count)].address;
    switch (random_below(generator, 12)) {
    case 0:
        near.key = fresh.key;
        break;
    case 1:
        near.field = fresh.field;
        break;
    case 2:
        near.time = fresh.time;
        break;
    case 3:
        near.group = fresh.group;
        break;
    default:
        break;
    }
    return near;
}

sill_op random_addition(struct generator *generator, const struct reference *table)
{
    static const uint16_t kind_of_rule[] = {SILL_OP_PUT, SILL_OP_APPEND, SILL_OP_MERGE};
    sill_op op = {.kind = kind_of_rule[table->options.rule]};
    op.address = random_address(generator, table);
    op.value = random_value(generator, table);
    return op;
}

sill_op random_op(struct generator *generator, const struct reference *table)
{
    static const uint16_t other_kinds[] = {SILL_OP_GET,           SILL_OP_GET,    SILL_OP_PUT,
                                           SILL_OP_PUT_IF_ABSENT, SILL_OP_DELETE, SILL_OP_DELETE};
    const bool holds_lists = table->options.rule == SILL_RULE_APPEND;
    sill_op op = random_addition(generator, table);
    const uint16_t other_kind = ONE_OF(generator, other_kinds);
    if (one_in(generator, 2) && !(holds_lists && other_kind == SILL_OP_GET)) {
        op.kind = other_kind;
    }
    if (op.kind == SILL_OP_GET || op.kind == SILL_OP_DELETE) {
        op.value = (sill_bytes){NULL, 0};
    }
    if (!holds_lists && op.kind != SILL_OP_GET && one_in(generator, 6)) {
        op.flags = SILL_OP_RETURN_OLD;
    }
    return op;
}

/* It starts at `near` or ends there, or both, or neither. It may well be empty. */
static sill_span random_span(struct generator *generator, sill_bytes near)
{
    sill_span span = SILL_SPAN_ALL;
    if (one_in(generator, 4)) {
        near.size = random_below(generator, near.size + 1);
    }
    span.kind = (uint32_t)random_below(generator, SILL_SPAN_PREFIX + 1);
    span.from = one_in(generator, 3) ? random_field(generator) : near;
    if (span.kind != SILL_SPAN_OPEN) {
        span.to =
            one_in(generator, span.kind == SILL_SPAN_BEFORE ? 2 : 4) ? random_key(generator) : near;
    }
    return span;
}

sill_range random_range(struct generator *generator, const struct reference *table)
{
    const sill_address near = random_address(generator, table);
    sill_range range = SILL_RANGE_ALL;
    if (one_in(generator, 2)) {
        range.group_first = one_in(generator, 3) ? random_group(generator) : near.group;
        range.group_last = one_in(generator, 3) ? random_group(generator) : near.group;
    }
    if (one_in(generator, 2)) {
        range.time_first = one_in(generator, 2) ? random_horizon(generator, table) : near.time;
    }
    if (one_in(generator, 2)) {
        range.time_last = one_in(generator, 2) ? random_time(generator, table) : near.time;
    }
    if (one_in(generator, 2)) {
        range.key = random_span(generator, near.key);
    }
    if (one_in(generator, 4)) {
        range.field = random_span(generator, near.field);
    }
    return range;
}

uint32_t random_rows_max(struct generator *generator)
{
    static const uint32_t limits[] = {0, 1, 1, 2, 7, 50, 300, UINT32_MAX};
    return ONE_OF(generator, limits);
}

sill_scan random_scan(struct generator *generator, const struct reference *table)
{
    static const uint32_t byte_limits[] = {0, 0, 0, 1, 100, 10000, UINT32_MAX};
    sill_scan scan = SILL_SCAN_INIT;
    scan.flags |= one_in(generator, 2) ? SILL_SCAN_BACKWARD : 0;
    scan.flags |= one_in(generator, 2) ? SILL_SCAN_ACROSS_BUCKETS : 0;
    scan.flags |= one_in(generator, 4) ? SILL_SCAN_ADDRESSES_ONLY : 0;
    scan.rows_max = random_rows_max(generator);
    scan.bytes_max = ONE_OF(generator, byte_limits);
    scan.range = random_range(generator, table);
    return scan;
}
