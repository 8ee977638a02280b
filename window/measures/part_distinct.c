/* Distinct counts, by HyperLogLog. The part has one of two forms, told apart by its size:
 *
 *     sparse   fewer than 4,096 marks, ascending. A mark is a u32: the top 26 bits of a value's
 *              hash, and then in 6 bits the rank of the other 38
 *     dense    16,384 registers of a byte: the highest rank among the hashes with that register's
 *              top 14 bits
 *
 * A rank is one more than the leading zeros. A mark tells all that a register needs, and the form
 * depends only on how many marks differ, so the same values always give the same bytes. */
#include "base/array.h"
#include "base/hash.h"
#include "window/measures/part.h"

enum {
    REGISTER_BITS = 14,
    REGISTERS = 1 << REGISTER_BITS,
    MARK_SIZE = 4,
    MARK_RANK_BITS = 6,
    MARK_HASH_BITS = 32 - MARK_RANK_BITS,
    MARKS_WHEN_DENSE = REGISTERS / MARK_SIZE,
};

/* The rank of the `width` bits at the top of `bits`. */
static uint32_t rank_of(uint64_t bits, int width)
{
    return (uint32_t)__builtin_clzll(bits | (uint64_t)1 << (63 - width)) + 1;
}

static uint8_t *write_one(const struct part *part, uint8_t *to, struct timed_datum event)
{
    (void)part;
    const sill_value value = datum_canonical(event.value);
    const sill_bytes number = {&value.integer, sizeof value.integer};
    const uint64_t hash =
        hash_bytes(value.type == SILL_VALUE_BYTES ? datum_bytes(value) : number, value.type);
    const uint32_t top = (uint32_t)(hash >> (64 - MARK_HASH_BITS));
    store_le32(to, top << MARK_RANK_BITS | rank_of(hash << MARK_HASH_BITS, 64 - MARK_HASH_BITS));
    return to + MARK_SIZE;
}

static bool is_sound(sill_bytes bytes)
{
    return bytes.size <= REGISTERS && bytes.size % MARK_SIZE == 0;
}

static size_t room(size_t earlier_size, size_t later_size)
{
    return size_min(earlier_size + later_size, REGISTERS);
}

static void raise_register(uint8_t *registers, uint32_t mark)
{
    const int width = MARK_HASH_BITS - REGISTER_BITS;
    uint32_t rank = rank_of((uint64_t)mark << (32 + REGISTER_BITS), width);
    if (rank > (uint32_t)width) {
        rank = (uint32_t)width + mark % (1U << MARK_RANK_BITS);
    }
    uint8_t *at = &registers[mark >> (32 - REGISTER_BITS)];
    *at = rank > *at ? (uint8_t)rank : *at;
}

static void make_dense(uint8_t *at, size_t size)
{
    uint8_t registers[REGISTERS] = {0};
    for (size_t offset = 0; offset < size; offset += MARK_SIZE) {
        raise_register(registers, load_le32(at + offset));
    }
    memcpy(at, registers, REGISTERS);
}

/* Adds a mark to the sparse form, which may make it dense, and returns the new size. */
static size_t insert_mark(uint8_t *at, size_t size, uint32_t mark)
{
    size_t index = 0;
    PARTITION_POINT(index, size / MARK_SIZE, load_le32(at + index * MARK_SIZE) < mark);
    const size_t offset = index * MARK_SIZE;
    if (offset < size && load_le32(at + offset) == mark) {
        return size;
    }
    memmove(at + offset + MARK_SIZE, at + offset, size - offset);
    store_le32(at + offset, mark);
    if (size + MARK_SIZE == REGISTERS) {
        make_dense(at, REGISTERS);
    }
    return size + MARK_SIZE;
}

static void merge_dense(uint8_t *restrict registers, const uint8_t *restrict later)
{
    for (size_t i = 0; i < REGISTERS; i++) {
        registers[i] = later[i] > registers[i] ? later[i] : registers[i];
    }
}

static size_t merge(const struct part *part, uint8_t *at, size_t size, sill_bytes later)
{
    (void)part;
    if (later.size == REGISTERS) {
        if (size < REGISTERS) {
            make_dense(at, size);
        }
        merge_dense(at, later.data);
        return REGISTERS;
    }
    for (size_t offset = 0; offset < later.size; offset += MARK_SIZE) {
        const uint32_t mark = load_le32((const uint8_t *)later.data + offset);
        if (size == REGISTERS) {
            raise_register(at, mark);
        } else {
            size = insert_mark(at, size, mark);
        }
    }
    return size;
}

/* x + x^2 + 2 x^4 + 4 x^8 + ..., what the empty registers weigh when they are a share x of all. */
static double weight_of_empty(double x)
{
    double sum = x;
    double factor = 1;
    double before;
    do {
        before = sum;
        x *= x;
        sum += x * factor;
        factor *= 2;
    } while (sum != before);
    return sum;
}

/* Otmar Ertl's improved estimator, which needs neither a table of biases nor a logarithm. Its term
 * for full registers is left out, since it takes some 2^50 values to fill one. */
static int64_t estimate(const uint8_t *registers)
{
    uint32_t with_rank[UINT8_MAX + 1] = {0};
    for (size_t i = 0; i < REGISTERS; i++) {
        with_rank[registers[i]]++;
    }
    double weight = 0;
    for (size_t rank = UINT8_MAX; rank > 0; rank--) {
        weight = (weight + with_rank[rank]) / 2;
    }
    weight += REGISTERS * weight_of_empty((double)with_rank[0] / REGISTERS);

    const double half_over_ln_2 = 0.7213475204444817;
    const double count = half_over_ln_2 * REGISTERS * REGISTERS / weight + 0.5;
    if (count < MARKS_WHEN_DENSE) {
        return MARKS_WHEN_DENSE;
    }
    return count < 0x1p63 ? (int64_t)count : INT64_MAX;
}

static bool extract(const struct part *part, sill_bytes bytes, struct result_writer *writer,
                    sill_result *result)
{
    (void)part;
    if (writer->base != NULL) {
        *result = result_integer(bytes.size == REGISTERS ? estimate(bytes.data)
                                                         : (int64_t)(bytes.size / MARK_SIZE));
    }
    return true;
}

const struct part_type distinct_part = {write_one, is_sound, room, merge, extract};
