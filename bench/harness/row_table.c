#include "row_table.h"

#include "pages.h"

#define SLOTS_MIN 512

static size_t capacity_of(size_t slot_count)
{
    return slot_count / 4 * 3;
}

static void place(struct row_table *table, uint64_t slot)
{
    size_t at = (slot >> 32) & table->mask;
    while (table->slots[at] != 0) {
        at = (at + 1) & table->mask;
    }
    table->slots[at] = slot;
}

void row_table_init(struct row_table *table, size_t key_size, size_t row_size)
{
    *table = (struct row_table){
        .key_size = key_size,
        .row_size = row_size,
        .capacity = capacity_of(SLOTS_MIN),
        .mask = SLOTS_MIN - 1,
        .slots = pages_allocate(SLOTS_MIN, sizeof(uint64_t)),
        .rows = pages_allocate(capacity_of(SLOTS_MIN), row_size),
    };
}

void row_table_free(struct row_table *table)
{
    pages_free(table->slots, table->mask + 1, sizeof(uint64_t));
    pages_free(table->rows, table->capacity, table->row_size);
    *table = (struct row_table){0};
}

void row_table_reserve(struct row_table *table, size_t count)
{
    while (table->count + count > table->capacity) {
        const struct row_table old = *table;
        const size_t slot_count = 2 * (old.mask + 1);
        table->mask = slot_count - 1;
        table->capacity = capacity_of(slot_count);
        table->slots = pages_allocate(slot_count, sizeof(uint64_t));
        table->rows = pages_grow(old.rows, old.capacity, table->capacity, old.row_size);
        for (size_t at = 0; at <= old.mask; at++) {
            if (old.slots[at] != 0) {
                place(table, old.slots[at]);
            }
        }
        pages_free(old.slots, old.mask + 1, sizeof(uint64_t));
    }
}

void row_table_truncate(struct row_table *table, size_t count)
{
    memset(table->slots, 0, (table->mask + 1) * sizeof(uint64_t));
    table->count = count;
    for (size_t i = 0; i < count; i++) {
        const uint64_t hash = row_table_hash(row_table_row(table, i), table->key_size);
        place(table, hash << 32 | (i + 1));
    }
}
