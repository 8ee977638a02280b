#include "store/key_chains.h"

#include "store/hot.h"

enum {
    HEADS_PER_LINE = 8
};

static uint64_t key_hash(const struct hot *hot, const sill_address *address)
{
    return hash_bytes(address->key, hot->seed ^ address->group);
}

static uint16_t tag_of(uint64_t hash)
{
    return (uint16_t)(hash >> 48);
}

static uint32_t *head_of(const struct key_chains *chains, uint64_t hash)
{
    return &chains->heads[hash & (chains->line_count * HEADS_PER_LINE - 1)];
}

static unsigned length_from(const struct key_chains *chains, uint32_t head)
{
    return head > 0 ? chains->links[head - 1].length : 0;
}

size_t key_chains_bytes(size_t line_count)
{
    return line_count *
           (ENTRIES_PER_LINE * sizeof(struct key_link) + HEADS_PER_LINE * sizeof(uint32_t));
}

void key_chains_free(struct hot *hot)
{
    if (hot->chains.links != NULL) {
        heap_free(hot->arena.heap, hot->chains.links, key_chains_bytes(hot->chains.line_count));
        hot->chains = (struct key_chains){0};
    }
}

void key_chains_build(struct hot *hot)
{
    key_chains_free(hot);
    const size_t line_count = hot->line_mask + 1;
    struct key_link *links = heap_alloc(hot->arena.heap, key_chains_bytes(line_count));
    if (links == NULL) {
        return;
    }
    uint32_t *heads = (uint32_t *)(links + line_count * ENTRIES_PER_LINE);
    memset(heads, 0, line_count * HEADS_PER_LINE * sizeof *heads);
    hot->chains = (struct key_chains){links, heads, line_count};
    for (size_t i = 0; i < hot->count; i++) {
        const sill_address address = entry_address(hot_entry(hot, hot->entries[i]));
        key_chains_add(hot, &address, i);
    }
}

void key_chains_add(struct hot *hot, const sill_address *address, size_t index)
{
    const uint64_t hash = key_hash(hot, address);
    uint32_t *head = head_of(&hot->chains, hash);
    const size_t length = size_min(length_from(&hot->chains, *head), KEY_CHAIN_LENGTH_MAX) + 1;
    hot->chains.links[index] =
        (struct key_link){hot->entries[index], *head, tag_of(hash), (uint16_t)length};
    *head = (uint32_t)index + 1;
}

bool key_chains_cover(const struct hot *hot, const sill_address *address)
{
    const struct key_chains *chains = &hot->chains;
    return chains->links != NULL &&
           length_from(chains, *head_of(chains, key_hash(hot, address))) <= KEY_CHAIN_LENGTH_MAX;
}

/* Moves `references[count]` down to its place among those before it. */
static void sort_last(const struct hot *hot, uint32_t *references, size_t count)
{
    const uint32_t last = references[count];
    const sill_address address = entry_address(hot_entry(hot, last));
    for (; count > 0; count--) {
        const sill_address before = entry_address(hot_entry(hot, references[count - 1]));
        if (before.time < address.time ||
            (before.time == address.time && bytes_compare(before.field, address.field) < 0)) {
            break;
        }
        references[count] = references[count - 1];
    }
    references[count] = last;
}

size_t key_chains_find(const struct hot *hot, const sill_address *address, int64_t time_last,
                       uint32_t *references)
{
    const uint64_t hash = key_hash(hot, address);
    uint32_t likely[KEY_CHAIN_LENGTH_MAX];
    size_t left = 0;
    for (uint32_t next = *head_of(&hot->chains, hash); next > 0;) {
        const struct key_link *link = &hot->chains.links[next - 1];
        if (link->tag == tag_of(hash)) {
            likely[left++] = link->reference;
            entry_prefetch(hot_entry(hot, link->reference));
        }
        next = link->next;
    }
    /* The oldest first, which is nearly the order of their times. */
    size_t count = 0;
    while (left > 0) {
        references[count] = likely[--left];
        const sill_address found = entry_address(hot_entry(hot, references[count]));
        if (found.time >= address->time && found.time <= time_last &&
            found.group == address->group && bytes_equal(found.key, address->key)) {
            sort_last(hot, references, count++);
        }
    }
    return count;
}
