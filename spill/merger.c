#include "spill/merger.h"

#include "spill/rank.h"

/* A node of the tree: the first cursor below it. Backward, ranks are inverted, so that the lowest
 * still wins. */
struct match {
    struct rank rank;
    uint64_t winner; /* The cursor's index times two, plus WINNER_HAS_EQUAL. */
};
enum {
    WINNER_HAS_EQUAL = 1
};

/* Groups have 15 bits, so no rank starts like this. */
#define EXHAUSTED UINT64_MAX

static size_t memory_size(size_t leaves)
{
    return leaves * (2 * sizeof(struct match) + sizeof(uint32_t));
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
    merger->matches = merger->memory;
    merger->tied = (uint32_t *)(merger->matches + 2 * leaves);
    return SILL_OK;
}

ALWAYS_INLINE struct match leaf_match(const struct merger *merger, size_t leaf)
{
    if (UNLIKELY(leaf >= merger->count || !merger->cursors[leaf]->valid)) {
        return (struct match){{EXHAUSTED, leaf, 0}, 2 * leaf}; /* Distinct, so never a tie. */
    }
    struct rank rank =
        rank_of(merger->order, &merger->cursors[leaf]->record.address, merger->time_center);
    if (merger->backward) {
        rank = (struct rank){~rank.high << 1 >> 1, ~rank.middle, ~rank.low};
    }
    return (struct match){rank, 2 * leaf};
}

ALWAYS_INLINE bool is_inexact(const struct merger *merger, struct rank rank)
{
    return ((rank.low & RANK_INEXACT) != 0) != merger->backward;
}

/* For equal, inexact ranks: below 0 if `a` comes first. */
static int compare_cursors(const struct merger *merger, uint64_t a, uint64_t b)
{
    const int order = address_compare(merger->order, &merger->cursors[a / 2]->record.address,
                                      &merger->cursors[b / 2]->record.address);
    return merger->backward ? -order : order;
}

ALWAYS_INLINE uint64_t pick(uint64_t mask, uint64_t if_set, uint64_t if_clear)
{
    return if_clear ^ ((if_clear ^ if_set) & mask);
}

/* Either side wins a tie. */
ALWAYS_INLINE struct match play(const struct merger *merger, struct match own, struct match other)
{
    bool other_wins = rank_is_lower(other.rank, own.rank);
    bool tie = rank_equal(other.rank, own.rank);
    if (UNLIKELY(tie & is_inexact(merger, own.rank))) {
        const int order = compare_cursors(merger, other.winner, own.winner);
        other_wins = order < 0;
        tie = order == 0;
    }
    const uint64_t mask = 0 - (uint64_t)other_wins;
    return (struct match){{pick(mask, other.rank.high, own.rank.high),
                           pick(mask, other.rank.middle, own.rank.middle),
                           pick(mask, other.rank.low, own.rank.low)},
                          pick(mask, other.winner, own.winner) | tie};
}

/* The winner so far stays in registers, and meets each sibling on its way to the root. */
ALWAYS_INLINE void replay(struct merger *merger, size_t leaf)
{
    struct match *matches = merger->matches;
    struct match best = leaf_match(merger, leaf);
    size_t node = merger->leaves + leaf;
    for (; node > 1; node /= 2) {
        matches[node] = best;
        best = play(merger, best, matches[node ^ 1]);
    }
    matches[1] = best;
}

static bool has_same_entry(const struct merger *merger, const struct match *a,
                           const struct match *b)
{
    return rank_equal(a->rank, b->rank) &&
           (!is_inexact(merger, a->rank) || compare_cursors(merger, a->winner, b->winner) == 0);
}

/* Every equal of a winner won a subtree beside its path, or is such a winner's equal in turn. */
static void gather_equals(struct merger *merger, size_t top)
{
    const struct match *matches = merger->matches;
    const struct match *best = &matches[top];
    const uint32_t leaf = (uint32_t)(best->winner / 2);
    size_t place = merger->tied_count++;
    for (; place > 0 && merger->tied[place - 1] > leaf; place--) {
        merger->tied[place] = merger->tied[place - 1];
    }
    merger->tied[place] = leaf;
    if ((best->winner & WINNER_HAS_EQUAL) == 0) {
        return;
    }
    uint32_t levels =
        0; /* Found first and followed after, to spare a mispredicted branch a level. */
    const size_t bottom = merger->leaves + leaf;
    for (size_t node = bottom, level = 0; node > top; node /= 2, level++) {
        levels |= (uint32_t)rank_equal(matches[node ^ 1].rank, best->rank) << level;
    }
    for (; levels != 0; levels &= levels - 1) {
        const size_t sibling = (bottom >> __builtin_ctz(levels)) ^ 1;
        if (has_same_entry(merger, &matches[sibling], best)) {
            gather_equals(merger, sibling);
        }
    }
}

ALWAYS_INLINE void arrive(struct merger *merger)
{
    const uint64_t winner = merger->matches[1].winner;
    merger->valid = merger->matches[1].rank.high != EXHAUSTED;
    merger->tied_count = 0;
    if (!merger->valid) {
        return;
    }
    if ((winner & WINNER_HAS_EQUAL) != 0) {
        gather_equals(merger, 1);
    } else {
        merger->tied[merger->tied_count++] = (uint32_t)(winner / 2);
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
    struct match *matches = merger->matches;
    for (size_t leaf = 0; leaf < merger->count; leaf++) {
        struct cursor *cursor = merger->cursors[leaf];
        TRY(cursor->calls->seek(cursor, bound, merger->backward, error));
        TRY(rest(merger, cursor, error));
        merger->time_center = cursor->valid ? cursor->record.address.time : merger->time_center;
    }
    for (size_t leaf = 0; leaf < merger->leaves; leaf++) {
        matches[merger->leaves + leaf] = leaf_match(merger, leaf);
    }
    for (size_t node = merger->leaves - 1; node > 0; node--) {
        matches[node] = play(merger, matches[2 * node], matches[2 * node + 1]);
    }
    arrive(merger);
    return SILL_OK;
}

static sill_status next_of_one(struct merger *merger, sill_error *error)
{
    struct cursor *cursor = merger->cursors[0];
    TRY(cursor->calls->next_entry(cursor, merger->backward, error));
    merger->valid = cursor->valid;
    merger->resets = (cursor->record.flags & RECORD_RESETS) != 0;
    merger->first_live = cursor->record.count == 0;
    return SILL_OK;
}

sill_status merger_next(struct merger *merger, sill_error *error)
{
    if (merger->count == 1) {
        return next_of_one(merger, error);
    }
    /* One at a time: a match may look at any cursor's address, which must agree with its rank. */
    for (size_t i = 0; i < merger->tied_count; i++) {
        struct cursor *cursor = merger->cursors[merger->tied[i]];
        TRY(cursor->calls->next_entry(cursor, merger->backward, error));
        TRY(rest(merger, cursor, error));
        replay(merger, merger->tied[i]);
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
