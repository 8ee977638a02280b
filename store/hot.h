/* One layer of a bucket in memory: a hash table over an arena.
 *
 * It changes only while it is its bucket's active layer, under the store's lock. Once frozen it is
 * read by jobs without that lock. Entries are never removed: a delete leaves one that says so.
 *
 * The table is an array of cache lines, each with twelve one-byte tags and their references, so a
 * lookup is two cache misses, the line and the entry, and batches prefetch both. */
#ifndef STORE_HOT_H
#define STORE_HOT_H

#if defined(__SSE2__)
#include <emmintrin.h>
#elif defined(__ARM_NEON)
#include <arm_neon.h>
#endif

#include "base/hash.h"
#include "store/entry.h"
#include "store/key_chains.h"

enum {
    LINE_SLOTS = 12,
    ENTRIES_PER_LINE = 9,
    HOT_SPANS_MAX = 12,
    HOT_SORT_BYTES_PER_ENTRY = 16
};

#define LIST_CHUNK_SIZE_MAX (32 * KIB)

struct line {
    uint8_t tags[16]; /* 0 in a free slot. Slots fill from the first. */
    uint32_t references[LINE_SLOTS];
};

struct hot {
    struct line *lines;
    size_t line_mask;
    struct arena arena;
    uint64_t seed;
    enum order order;
    bool holds_lists;
    bool has_fields;
    int64_t time_first; /* Of its entries, both inclusive. */
    int64_t time_last;

    uint32_t *entries; /* Every reference: some sorted spans, then the rest as they came. */
    size_t count;
    size_t reserved_count; /* How many entries the heap has promised room to sort. */
    size_t expected_count;
    size_t deletes;
    size_t garbage_bytes; /* Of values that were outgrown, and lists that were reset. */
    struct key_chains chains;

    pthread_mutex_t sort_mutex; /* For a frozen table, which a job or a scan may sort first. */
    size_t span_count;
    uint32_t span_ends[HOT_SPANS_MAX];
    struct deferred {
        size_t count;       /* Of the entries after the spans that no scan has needed yet. */
        int64_t time_first; /* Theirs, if there are any. */
        int64_t time_near;  /* New entries through this time are not worth putting off. */
    } deferred;
};

/* NULL if there is no memory. It grows in larger steps up to `expected_count` entries. */
struct hot *hot_new(struct heap *heap, enum order order, bool holds_lists, uint64_t seed,
                    size_t expected_count);
/* NULL is allowed. */
void hot_free(struct hot *hot);

size_t hot_bytes(const struct hot *hot);
/* With the room to sort it, in steps of at most 4 KiB. */
size_t hot_bytes_to_spill(const struct hot *hot);

static inline bool hot_may_grow(const struct hot *hot, size_t more_entries)
{
    return hot->count + more_entries > (hot->line_mask + 1) * ENTRIES_PER_LINE;
}
/* What its next growth will allocate. */
size_t hot_growth_bytes(const struct hot *hot);
void hot_release_reservation(struct hot *hot);

ALWAYS_INLINE uint64_t address_hash(const sill_address *address, uint64_t seed)
{
    const uint64_t hash = hash_bytes(
        address->key, seed ^ ((uint64_t)address->time * 0x9E3779B97F4A7C15U + address->group));
    return address->field.size > 0 ? hash_bytes(address->field, hash) : hash;
}

static inline uint8_t hash_tag(uint64_t hash)
{
    const uint8_t tag = (uint8_t)(hash >> 56);
    return (uint8_t)(tag + (tag == 0));
}

/* A bit for each slot that has the tag. */
static inline unsigned line_match(const struct line *line, uint8_t tag)
{
#if defined(__SSE2__)
    const __m128i tags = _mm_loadu_si128((const __m128i *)(const void *)line->tags);
    const unsigned slots =
        (unsigned)_mm_movemask_epi8(_mm_cmpeq_epi8(tags, _mm_set1_epi8((char)tag)));
#elif defined(__ARM_NEON)
    const uint8x16_t weights = vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201U));
    const uint8x16_t bits = vandq_u8(vceqq_u8(vld1q_u8(line->tags), vdupq_n_u8(tag)), weights);
    const unsigned slots = vaddv_u8(vget_low_u8(bits)) | (unsigned)vaddv_u8(vget_high_u8(bits))
                                                             << 8;
#else
    unsigned slots = 0;
    for (unsigned slot = 0; slot < LINE_SLOTS; slot++) {
        slots |= (unsigned)(line->tags[slot] == tag) << slot;
    }
#endif
    return slots & ((1U << LINE_SLOTS) - 1);
}

static inline struct entry *hot_entry(const struct hot *hot, uint32_t reference)
{
    return arena_at(&hot->arena, reference);
}

static inline void entry_prefetch(const struct entry *entry)
{
    prefetch(entry);
    prefetch((const uint8_t *)entry + 56);
}

/* For a reader of its whole value. */
static inline void entry_prefetch_whole(const struct entry *entry)
{
    entry_prefetch(entry);
    prefetch((const uint8_t *)entry + 96);
}

static inline void hot_prefetch_line(const struct hot *hot, uint64_t hash)
{
    prefetch(&hot->lines[hash & hot->line_mask]);
}

/* Prefetches the entry that the hash most likely belongs to, and returns it or NULL. It reads only
 * the line. */
ALWAYS_INLINE struct entry *hot_guess(const struct hot *hot, uint64_t hash)
{
    const struct line *line = &hot->lines[hash & hot->line_mask];
    const unsigned slots = line_match(line, hash_tag(hash));
    if (slots == 0) {
        return NULL;
    }
    struct entry *guess = hot_entry(hot, line->references[__builtin_ctz(slots)]);
    entry_prefetch(guess);
    return guess;
}

/* False if the table cannot have an entry with the hash. It reads only the line. */
static inline bool hot_prefetch_entry(const struct hot *hot, uint64_t hash)
{
    return hot_guess(hot, hash) != NULL ||
           hot->lines[hash & hot->line_mask].tags[LINE_SLOTS - 1] != 0;
}

static inline void hot_prefetch_list_start(const struct hot *hot, struct entry *entry)
{
    if ((entry->shape & RECORD_HAS_ITEMS) != 0) {
        const struct list_ends *ends = entry_place(entry);
        prefetch_range(arena_at(&hot->arena, ends->first), 2 * (size_t)CACHE_LINE_BYTES);
    }
}

/* Where the next item would go or, if it does not fit, the header that would link a new chunk. */
static inline void hot_prefetch_list_end(const struct hot *hot, struct entry *entry,
                                         size_t item_size)
{
    if ((entry->shape & RECORD_HAS_ITEMS) != 0) {
        const struct list_ends *ends = entry_place(entry);
        const uint8_t *chunk = arena_at(&hot->arena, ends->last);
        const bool fits = item_size < ends->last_capacity - ends->last_size;
        const uint8_t *start = chunk + (fits ? sizeof(struct list_chunk) + ends->last_size : 0);
        const size_t size = fits ? size_min(item_size, 2 * (size_t)CACHE_LINE_BYTES) : 0;
        prefetch(start);
        prefetch(start + size / 2);
        prefetch(start + size);
    }
}

/* Where the table has the entry's reference, or NULL. */
ALWAYS_INLINE const uint32_t *hot_find_slot(const struct hot *hot, const sill_address *address,
                                            uint64_t hash)
{
    for (size_t index = hash;; index++) {
        const struct line *line = &hot->lines[index & hot->line_mask];
        for (unsigned slots = line_match(line, hash_tag(hash)); slots != 0; slots &= slots - 1) {
            const uint32_t *slot = &line->references[__builtin_ctz(slots)];
            if (entry_is_at(hot_entry(hot, *slot), address)) {
                return slot;
            }
        }
        if (line->tags[LINE_SLOTS - 1] == 0) {
            return NULL;
        }
    }
}

ALWAYS_INLINE struct entry *hot_find(const struct hot *hot, const sill_address *address,
                                     uint64_t hash)
{
    const uint32_t *slot = hot_find_slot(hot, address, hash);
    return slot != NULL ? hot_entry(hot, *slot) : NULL;
}

/* A write to one address. Passed by pointer, since its parts do not fit the argument registers. */
struct hot_write {
    const sill_address *address;
    uint64_t hash;
    struct entry *entry; /* What hot_find() gives. */
    sill_bytes value;
};

/* The most that a write with `size` bytes of key, field and value takes from the arena. */
static inline size_t hot_write_bytes_max(const struct hot *hot, size_t size)
{
    return 2 * (sizeof(struct entry) + sizeof(struct list_ends) + size) +
           (hot->holds_lists ? LIST_CHUNK_SIZE_MAX : 0);
}

/* Whether writes that add that much at most can do without allocating. */
static inline bool hot_has_room(const struct hot *hot, size_t entries, size_t arena_bytes)
{
    return hot->count + entries <= hot->reserved_count && arena_bytes <= hot->arena.room;
}

/* Each of these happens whole or, on failure, not at all. */
sill_status hot_put(struct hot *hot, const struct hot_write *write, sill_error *error);
sill_status hot_delete(struct hot *hot, const struct hot_write *write, sill_error *error);
sill_status hot_append(struct hot *hot, const struct hot_write *write, sill_error *error);
sill_status hot_merge(struct hot *hot, const struct hot_write *write, const sill_combiner *combiner,
                      sill_error *error);
/* Goes on with a merge for which the combiner has asked for `size`. */
sill_status hot_merge_with_room(struct hot *hot, const struct hot_write *write,
                                const sill_combiner *combiner, size_t size, sill_error *error);

/* Adds an entry that it does not have yet, with one value or, for NULL, as a delete. */
sill_status hot_add(struct hot *hot, const sill_address *address, bool resets,
                    const sill_bytes *value, sill_error *error);

#endif
