#include "spill/lineup.h"

/* Real codes are below both, since their top bit is clear. */
#define NO_CODE UINT64_MAX
#define PAST_PREFIX ((uint64_t)1 << 63)

enum {
    EQUALS_LAST = 1,
    FALSE_TIES_PER_LEAF = 2 /* What a new prefix costs. */
};

static size_t memory_size(size_t leaves)
{
    return leaves * 2 * (sizeof(uint64_t) + sizeof(uint32_t));
}

void lineup_free(struct lineup *lineup)
{
    heap_free(lineup->heap, lineup->memory, memory_size(lineup->memory_leaves));
    *lineup = (struct lineup){.heap = lineup->heap};
}

static inline const sill_address *address_at(const struct lineup *lineup, size_t index)
{
    return &lineup->cursors[index]->record.address;
}

/* The word of the prefix at `offset`, with zeros past its end. */
ALWAYS_INLINE uint64_t prefix_word(const struct lineup *lineup, const sill_address *address,
                                   size_t offset)
{
    const size_t unused = 8 - size_min(lineup->prefix_size - offset, 8);
    return address_word(lineup->order, address, offset) >> (8 * unused);
}

/* Without the index. */
ALWAYS_INLINE uint64_t code_of(const struct lineup *lineup, size_t index)
{
    if (UNLIKELY(!lineup->cursors[index]->valid)) {
        return NO_CODE;
    }
    const sill_address *address = address_at(lineup, index);
    for (size_t offset = 0; offset < lineup->prefix_size; offset += 8) {
        if (UNLIKELY(prefix_word(lineup, address, offset) != lineup->prefix[offset / 8])) {
            return PAST_PREFIX;
        }
    }
    const uint64_t word = address_word(lineup->order, address, lineup->prefix_size);
    return ((lineup->backward ? ~word : word) >> 1) & ~(uint64_t)(lineup->leaves - 1);
}

/* The winner so far stays in a register, and meets each sibling on its way to the root. */
ALWAYS_INLINE uint64_t set_code(struct lineup *lineup, size_t index, uint64_t code)
{
    uint64_t *codes = lineup->codes;
    for (size_t node = lineup->leaves + index; node > 1; node /= 2) {
        codes[node] = code;
        code = codes[node ^ 1] < code ? codes[node ^ 1] : code;
    }
    return codes[1] = code;
}

/* Puts every cursor in the tree. None may come before all the addresses with the prefix. */
static void use_prefix(struct lineup *lineup, const sill_address *address, size_t size)
{
    lineup->prefix_size = size;
    for (size_t offset = 0; offset < size; offset += 8) {
        lineup->prefix[offset / 8] = prefix_word(lineup, address, offset);
    }
    uint64_t *codes = lineup->codes;
    for (size_t index = 0; index < lineup->leaves; index++) {
        codes[lineup->leaves + index] =
            index < lineup->count ? code_of(lineup, index) | index : NO_CODE;
    }
    for (size_t node = lineup->leaves - 1; node > 0; node--) {
        codes[node] = size_min(codes[2 * node], codes[2 * node + 1]);
    }
    lineup->front_count = 0;
    lineup->front_code = NO_CODE;
    lineup->false_ties = 0;
}

static void use_prefix_of_all(struct lineup *lineup, size_t size)
{
    const sill_address *any = NULL;
    for (size_t index = 0; index < lineup->count; index++) {
        if (lineup->cursors[index]->valid) {
            const sill_address *address = address_at(lineup, index);
            size = prefix_shared(lineup->order, any != NULL ? any : address, address, size);
            size = size_min(size, address_head_size(lineup->order) + address->key.size);
            any = address;
        }
    }
    use_prefix(lineup, any, any != NULL ? size : 0);
}

/* A cursor far ahead keeps the prefix short, and then the codes of all the others may be alike. */
static void use_prefix_of_front(struct lineup *lineup)
{
    const sill_address *first = address_at(lineup, lineup->front[0] / 2);
    const sill_address *last = address_at(lineup, lineup->front[lineup->front_count - 1] / 2);
    const size_t size = prefix_shared(lineup->order, first, last, PREFIX_SHARED_MAX);
    lineup->false_ties = 0;
    if (size < PREFIX_SHARED_MAX) { /* Else they differ in nothing that a code could show. */
        use_prefix(lineup, first, size_min(size, lineup->prefix_size + 6));
    }
}

static sill_status make_room(struct lineup *lineup, size_t count, sill_error *error)
{
    size_t leaves = 1;
    while (leaves < count) {
        leaves *= 2;
    }
    if (leaves > lineup->memory_leaves) {
        void *memory = heap_alloc(lineup->heap, memory_size(leaves));
        if (memory == NULL) {
            return error_no_memory(error);
        }
        heap_free(lineup->heap, lineup->memory, memory_size(lineup->memory_leaves));
        lineup->memory = memory;
        lineup->memory_leaves = leaves;
    }

    lineup->count = count;
    lineup->leaves = leaves;
    lineup->codes = lineup->memory;
    lineup->front = (uint32_t *)(lineup->codes + 2 * leaves);
    lineup->first = lineup->front + leaves;
    return SILL_OK;
}

sill_status lineup_start(struct lineup *lineup, struct cursor *const *cursors, size_t count,
                         sill_error *error)
{
    TRY(make_room(lineup, count, error));
    lineup->cursors = cursors;
    use_prefix_of_all(lineup, PREFIX_SHARED_MAX);
    return SILL_OK;
}

sill_status lineup_take_all(struct lineup *lineup, size_t count, sill_error *error)
{
    TRY(make_room(lineup, count, error));
    for (uint32_t index = 0; index < count; index++) {
        lineup->first[index] = index;
    }
    return SILL_OK;
}

/* Keeps the front in order by address, and then by index. */
static void insert_in_front(struct lineup *lineup, uint32_t index)
{
    uint32_t *front = lineup->front;
    bool equals_last = false;
    bool equals_next = false;
    size_t low = 0;
    size_t high = lineup->front_count;
    for (size_t middle = high - 1; low < high; middle = low + (high - low) / 2) {
        const uint32_t other = front[middle] / 2;
        const int order =
            address_compare(lineup->order, address_at(lineup, index), address_at(lineup, other));
        if (order == 0 ? index > other : (order > 0) != lineup->backward) {
            low = middle + 1;
            equals_last = order == 0;
        } else {
            high = middle;
            equals_next = order == 0;
        }
        lineup->false_ties += order != 0;
    }
    if (low < lineup->front_count) {
        front[low] = (front[low] & ~(uint32_t)EQUALS_LAST) | equals_next;
    }
    ARRAY_INSERT(front, lineup->front_count, low, 2 * index + equals_last);
}

/* Takes the lowest codes out of the tree. Returns how many it listed in `first`: all of them if
 * they are at one entry, as they nearly always are, and else none, with all in the front. */
ALWAYS_INLINE size_t take_lowest(struct lineup *lineup)
{
    const uint64_t index_mask = lineup->leaves - 1;
    uint32_t *first = lineup->first;
    uint64_t code = lineup->codes[1];
    lineup->front_code = code & ~index_mask;
    size_t count = 0;
    bool all_equal = true;
    do {
        const uint32_t index = (uint32_t)(code & index_mask);
        code = set_code(lineup, index, NO_CODE);
        first[count++] = index;
    } while ((code & ~index_mask) == lineup->front_code);
    for (size_t i = 1; i < count; i++) {
        all_equal &= address_equal(address_at(lineup, first[0]), address_at(lineup, first[i]));
    }
    for (size_t i = 0; UNLIKELY(!all_equal) && i < count; i++) {
        insert_in_front(lineup, first[i]);
    }
    return all_equal ? count : 0;
}

static size_t take_from_front(struct lineup *lineup)
{
    size_t count = 0;
    do {
        lineup->first[count] = lineup->front[count] / 2;
    } while (++count < lineup->front_count && (lineup->front[count] & EQUALS_LAST) != 0);
    ARRAY_REMOVE(lineup->front, lineup->front_count, 0, count);
    return count;
}

size_t lineup_take_first(struct lineup *lineup)
{
    if (UNLIKELY(lineup->front_count > 1 &&
                 lineup->false_ties > FALSE_TIES_PER_LEAF * lineup->leaves)) {
        use_prefix_of_front(lineup);
    }
    if (lineup->front_count > 0) {
        return take_from_front(lineup);
    }
    if (UNLIKELY(lineup->codes[1] >= PAST_PREFIX)) {
        if (lineup->codes[1] == NO_CODE) {
            return 0;
        }
        /* Shorter each time, until it is one that lasts. */
        use_prefix_of_all(lineup, lineup->prefix_size - 1);
    }
    const size_t count = take_lowest(lineup);
    return count > 0 ? count : take_from_front(lineup);
}

void lineup_put_back(struct lineup *lineup, uint32_t index)
{
    const uint64_t code = code_of(lineup, index);
    if (UNLIKELY(code == lineup->front_code)) {
        insert_in_front(lineup, index);
    } else {
        set_code(lineup, index, code | index);
    }
}
