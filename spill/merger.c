#include "spill/merger.h"

__extension__ typedef unsigned __int128 uint128;

/* The start of an address as one number, so that most matches need no branch and no memory of the
 * cursors. Backward it is inverted, and the lowest still wins. */
struct rank {
    uint128 high;
    uint64_t low;
};
#define EXHAUSTED (~(uint128)0)

struct match {
    uint32_t winner; /* The left one's, in a tie. */
    bool tie;
    bool tie_below; /* Here or further down, the winner has an equal. */
};

static size_t memory_size(size_t leaves)
{
    return leaves * (sizeof(struct rank) + 2 * sizeof(struct match) + 2 * sizeof(uint32_t));
}

void merger_init(struct merger *merger, struct read_budget *budget)
{
    *merger = (struct merger){.budget = budget};
}

void merger_free(struct merger *merger)
{
    struct heap *heap = merger->budget->heap;
    ARRAY_FREE(heap, merger->cursors, merger->capacity);
    heap_free(heap, merger->memory, memory_size(merger->memory_leaves));
    merger_init(merger, merger->budget);
}

void merger_reset(struct merger *merger, enum order order, bool backward)
{
    merger->order = order;
    merger->backward = backward;
    merger->count = 0;
    merger->valid = false;
}

sill_status merger_add(struct merger *merger, struct cursor *cursor, sill_error *error)
{
    if (!ARRAY_RESERVE(merger->budget->heap, merger->cursors, merger->capacity,
                       merger->count + 1)) {
        return error_no_memory(error);
    }
    merger->cursors[merger->count++] = cursor;
    return SILL_OK;
}

static sill_status size_tree(struct merger *merger, sill_error *error)
{
    size_t leaves = 1;
    while (leaves < merger->count) {
        leaves *= 2;
    }
    if (leaves > merger->memory_leaves) {
        void *memory = heap_alloc(merger->budget->heap, memory_size(leaves));
        if (memory == NULL) {
            return error_no_memory(error);
        }
        heap_free(merger->budget->heap, merger->memory, memory_size(merger->memory_leaves));
        merger->memory = memory;
        merger->memory_leaves = leaves;
    }
    merger->leaves = leaves;
    merger->ranks = merger->memory;
    merger->matches = (struct match *)(merger->ranks + leaves);
    merger->tied = (uint32_t *)(merger->matches + 2 * leaves);
    merger->visited = merger->tied + leaves;
    return SILL_OK;
}

static inline struct rank rank_of(const struct merger *merger, const struct cursor *cursor)
{
    if (!cursor->valid) {
        return (struct rank){EXHAUSTED, 0};
    }
    const sill_address *address = &cursor->record.address;
    const bool by_key = merger->order == KEY_MAJOR;
    const uint64_t flip = merger->backward ? UINT64_MAX : 0;
    const uint64_t first = by_key ? bytes_word(address->key, 0) : time_word(address->time);
    const uint64_t second = bytes_word(address->key, by_key ? 8 : 0);
    const uint32_t group = address->group ^ (uint32_t)flip;
    return (struct rank){(uint128)group << 64 | (first ^ flip), second ^ flip};
}

ALWAYS_INLINE void play(struct merger *merger, size_t node)
{
    const struct match *sides = &merger->matches[2 * node];
    const struct rank *left = &merger->ranks[sides[0].winner];
    const struct rank *right = &merger->ranks[sides[1].winner];
    const bool high_equal = left->high == right->high;
    bool right_wins = (right->high < left->high) | (high_equal & (right->low < left->low));
    bool tie = false;
    if (high_equal & (left->low == right->low) && left->high != EXHAUSTED) {
        const int order =
            address_compare(merger->order, &merger->cursors[sides[0].winner]->record.address,
                            &merger->cursors[sides[1].winner]->record.address);
        tie = order == 0;
        right_wins = merger->backward ? order < 0 : order > 0;
    }
    const struct match *winner = &sides[right_wins];
    merger->matches[node] = (struct match){winner->winner, tie, tie | winner->tie_below};
}

/* Follows the ties down from the root. The stack is as deep as the tree. */
static void gather_ties(struct merger *merger)
{
    uint32_t stack[32] = {1};
    for (size_t depth = 1; depth > 0;) {
        const uint32_t node = stack[--depth];
        if (node >= merger->leaves) {
            merger->tied[merger->tied_count++] = (uint32_t)(node - merger->leaves);
            continue;
        }
        const struct match *match = &merger->matches[node];
        merger->visited[merger->visited_count++] = node;
        const bool right_won = merger->matches[2 * (size_t)node].winner != match->winner;
        stack[depth] = 2 * node + 1;
        depth += match->tie;
        stack[depth++] = 2 * node + right_won;
    }
}

static inline void arrive(struct merger *merger)
{
    const struct match *root = &merger->matches[1];
    merger->valid = merger->count > 0 && merger->cursors[root->winner]->valid;
    merger->tied_count = 0;
    merger->visited_count = 0;
    if (!merger->valid) {
        return;
    }
    if (root->tie_below) {
        gather_ties(merger);
    } else {
        merger->tied[merger->tied_count++] = root->winner;
    }
    size_t oldest = merger->tied_count - 1;
    const struct record *record = &merger->cursors[merger->tied[oldest]]->record;
    while (oldest > 0 && (record->flags & RECORD_RESETS) == 0) {
        record = &merger->cursors[merger->tied[--oldest]]->record;
    }
    merger->resets = (record->flags & RECORD_RESETS) != 0;
    merger->first_live = oldest + (record->count == 0);
    merger->reading = oldest;
}

static inline sill_status rest(const struct merger *merger, struct cursor *cursor,
                               sill_error *error)
{
    const struct read_budget *budget = merger->budget;
    if (UNLIKELY(budget->held_bytes > budget->allowed_bytes) && cursor->calls->sleep != NULL &&
        merger->count > 1) {
        return cursor->calls->sleep(cursor, error);
    }
    return SILL_OK;
}

sill_status merger_seek(struct merger *merger, const struct bound *bound, sill_error *error)
{
    merger->valid = false;
    TRY(size_tree(merger, error));
    read_budget_plan(merger->budget, merger->count);
    for (size_t leaf = 0; leaf < merger->leaves; leaf++) {
        merger->matches[merger->leaves + leaf] = (struct match){.winner = (uint32_t)leaf};
        merger->ranks[leaf] = (struct rank){EXHAUSTED, 0};
        if (leaf < merger->count) {
            struct cursor *cursor = merger->cursors[leaf];
            TRY(cursor->calls->seek(cursor, bound, merger->backward, error));
            TRY(rest(merger, cursor, error));
            merger->ranks[leaf] = rank_of(merger, cursor);
        }
    }
    for (size_t node = merger->leaves - 1; node > 0; node--) {
        play(merger, node);
    }
    arrive(merger);
    return SILL_OK;
}

sill_status merger_next(struct merger *merger, sill_error *error)
{
    for (size_t i = 0; i < merger->tied_count; i++) {
        const uint32_t leaf = merger->tied[i];
        struct cursor *cursor = merger->cursors[leaf];
        TRY(cursor->calls->next_entry(cursor, merger->backward, error));
        TRY(rest(merger, cursor, error));
        merger->ranks[leaf] = rank_of(merger, cursor);
    }
    if (merger->tied_count == 1) {
        for (size_t node = (merger->leaves + merger->tied[0]) / 2; node > 0; node /= 2) {
            play(merger, node);
        }
    }
    for (size_t i = merger->visited_count; i > 0; i--) {
        play(merger, merger->visited[i - 1]);
    }
    arrive(merger);
    return SILL_OK;
}

static inline sill_status give_record(const struct merger *merger, const struct record **record,
                                      sill_error *error)
{
    struct cursor *cursor = merger_reading(merger);
    *record = &cursor->record;
    return UNLIKELY(cursor->asleep) ? cursor->calls->wake(cursor, error) : SILL_OK;
}

sill_status merger_first_record(struct merger *merger, const struct record **record,
                                sill_error *error)
{
    merger->reading = merger->first_live;
    return give_record(merger, record, error);
}

sill_status merger_seek_item(struct merger *merger, uint64_t item, const struct record **record,
                             uint64_t *first_item, sill_error *error)
{
    uint64_t passed = 0; /* The items of older layers. */
    for (merger->reading = merger->first_live;; merger->reading++) {
        struct cursor *cursor = merger_reading(merger);
        if ((cursor->record.flags & RECORD_CONTINUES) != 0 &&
            item - passed >= cursor->record.count) {
            TRY(cursor->calls->seek_item(cursor, item - passed, error));
        }
        *first_item = passed + cursor->record.first_item;
        passed = *first_item + cursor->record.count;
        if (item < passed || merger->reading + 1 == merger->tied_count) {
            return give_record(merger, record, error);
        }
        TRY(rest(merger, cursor, error));
    }
}

sill_status merger_next_record(struct merger *merger, const struct record **record,
                               sill_error *error)
{
    struct cursor *cursor = merger_reading(merger);
    if ((cursor->record.flags & RECORD_CONTINUES) != 0) {
        TRY(cursor->calls->next_record(cursor, error));
    } else {
        TRY(rest(merger, cursor, error));
        merger->reading++;
    }
    return give_record(merger, record, error);
}
