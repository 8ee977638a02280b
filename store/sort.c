/* A radix sort on the bytes that differ. One pass over the entries copies eight bytes of each
 * address. Those are read as one mixed-radix number, in which each byte has as many values as
 * occur, so a byte that never changes costs nothing and a hexadecimal digit four bits. Entries with
 * equal numbers are then sorted in the same way among themselves. */
#include "store/sort.h"

#include "spill/prefix.h"
#include "store/deferred.h"

enum {
    WORD_SIZE = 8,
    FEW_ENTRIES = 20,
    DEPTH_MAX = 16,
    DIGIT_BITS_MAX = 11,
    SPARE_BITS = 4, /* Beyond those that count the entries, so that few numbers are equal. */
    PREFETCH_DISTANCE = 16,
    SAMPLE_COUNT = 16,
    SPAN_RATIO = 8,
    SPAN_SIZE_MIN = 16,
};

/* An item is a number to sort by, above the entry's reference. */
struct sorter {
    const struct hot *hot;
    uint64_t *scratch;
};

/* Where the words come from: the string of spill/prefix.h or, once the keys are all the same, the
 * time and then the field. */
struct stage {
    bool past_key;
    size_t offset;
    bool is_guess; /* That all addresses share the bytes before the offset. */
    int depth;
};

struct spread {
    uint64_t varying_bits;
    size_t shared_size; /* Of the bytes before the words, as far as that was in doubt. */
    size_t shortest;    /* Of the keys, or the fields. */
    size_t longest;
};

static inline sill_address address_of(const struct sorter *sorter, uint64_t item)
{
    return entry_address(hot_entry(sorter->hot, (uint32_t)item));
}

static inline bool precedes(const struct sorter *sorter, uint64_t a, uint64_t b)
{
    const sill_address left = address_of(sorter, a);
    const sill_address right = address_of(sorter, b);
    return address_compare(sorter->hot->order, &left, &right) < 0;
}

static void insertion_sort(const struct sorter *sorter, uint64_t *items, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        const uint64_t item = items[i];
        size_t place = i;
        for (; place > 0 && precedes(sorter, item, items[place - 1]); place--) {
            items[place] = items[place - 1];
        }
        items[place] = item;
    }
}

static void merge_sort(const struct sorter *sorter, uint64_t *items, size_t count)
{
    if (count <= FEW_ENTRIES) {
        insertion_sort(sorter, items, count);
        return;
    }
    const size_t half = count / 2;
    merge_sort(sorter, items, half);
    merge_sort(sorter, items + half, count - half);
    const uint64_t *first = memcpy(sorter->scratch, items, half * sizeof *items);
    for (size_t left = 0, right = half, out = 0; left < half; out++) {
        const bool takes_right = right < count && precedes(sorter, items[right], first[left]);
        items[out] = takes_right ? items[right++] : first[left++];
    }
}

static inline uint64_t word_past_key(const sill_address *address, size_t offset)
{
    if (offset >= WORD_SIZE) {
        return bytes_word(address->field, offset - WORD_SIZE);
    }
    const uint128 start = (uint128)time_word(address->time) << 64 | bytes_word(address->field, 0);
    return (uint64_t)(start << (8 * offset) >> 64);
}

/* Fills the scratch with a word for each item. */
static struct spread copy_words(const struct sorter *sorter, const uint64_t *items, size_t count,
                                struct stage stage)
{
    const enum order order = sorter->hot->order;
    uint64_t *words = sorter->scratch;
    const sill_address first = address_of(sorter, items[0]);
    struct spread spread = {.shared_size = stage.offset, .shortest = SIZE_MAX};
    for (size_t i = 0; i < count; i++) {
        if (i + PREFETCH_DISTANCE < count) {
            entry_prefetch(hot_entry(sorter->hot, (uint32_t)items[i + PREFETCH_DISTANCE]));
        }
        const sill_address address = address_of(sorter, items[i]);
        const size_t size = stage.past_key ? address.field.size : address.key.size;
        words[i] = stage.past_key ? word_past_key(&address, stage.offset)
                                  : address_word(order, &address, stage.offset);
        spread.varying_bits |= words[i] ^ words[0];
        if (stage.is_guess) {
            spread.shared_size = prefix_shared(order, &first, &address, spread.shared_size);
        }
        spread.shortest = size_min(spread.shortest, size);
        spread.longest = size_max(spread.longest, size);
    }
    return spread;
}

/* Moves the stage on until the words vary, and gives those bits: none if only lengths do. */
static uint64_t find_varying_words(const struct sorter *sorter, const uint64_t *items, size_t count,
                                   struct stage *stage)
{
    for (;;) {
        const struct spread spread = copy_words(sorter, items, count, *stage);
        stage->is_guess = false;
        if (spread.shared_size < stage->offset) {
            stage->offset = spread.shared_size;
            continue;
        }
        if (spread.varying_bits != 0) {
            return spread.varying_bits;
        }
        stage->offset += WORD_SIZE;
        const size_t head_size =
            stage->past_key ? WORD_SIZE : address_head_size(sorter->hot->order);
        if (stage->offset < head_size + spread.shortest) {
            continue;
        }
        if (stage->past_key || spread.shortest != spread.longest) {
            return 0;
        }
        *stage = (struct stage){.past_key = true, .depth = stage->depth};
    }
}

/* Numbers the values that one byte of the words takes, and says how many there are. */
static uint32_t rank_byte(const uint64_t *words, size_t count, unsigned shift, uint8_t ranks[256])
{
    memset(ranks, 0, 256);
    for (size_t i = 0; i < count; i++) {
        ranks[(uint8_t)(words[i] >> shift)] = 1;
    }
    uint32_t radix = 0;
    for (size_t value = 0; value < 256; value++) {
        const uint8_t occurs = ranks[value];
        ranks[value] = (uint8_t)radix;
        radix += occurs;
    }
    return radix;
}

/* Gives each item its number, moves the stage past the bytes that went into it, and returns how
 * many bits the numbers take. */
static unsigned number_items(const struct sorter *sorter, uint64_t *items, size_t count,
                             uint64_t varying_bits, struct stage *stage)
{
    const uint64_t *words = sorter->scratch;
    uint64_t range = 1;
    for (unsigned shift = 64; shift > 0 && range >> SPARE_BITS < count; stage->offset++) {
        shift -= 8;
        if ((uint8_t)(varying_bits >> shift) == 0) {
            continue;
        }
        uint8_t ranks[256];
        const uint64_t radix = rank_byte(words, count, shift, ranks);
        if (range * radix > (uint64_t)1 << 32) {
            break;
        }
        const uint64_t weight = range > 1 ? radix : 0; /* At first, clear what a caller left. */
        for (size_t i = 0; i < count; i++) {
            const uint64_t number = (items[i] >> 32) * weight + ranks[(uint8_t)(words[i] >> shift)];
            items[i] = number << 32 | (uint32_t)items[i];
        }
        range *= radix;
    }
    return 64 - (unsigned)__builtin_clzll((range - 1) | 1);
}

static void radix_sort(const struct sorter *sorter, uint64_t *items, size_t count, unsigned bits)
{
    const unsigned widest = count > 2048 ? DIGIT_BITS_MAX : 8;
    const unsigned passes = (bits + widest - 1) / widest;
    const unsigned width = (bits + passes - 1) / passes;
    const size_t mask = ((size_t)1 << width) - 1;
    uint64_t *from = items;
    uint64_t *to = sorter->scratch;
    for (unsigned shift = 32; shift < 32 + bits; shift += width) {
        uint32_t starts[1 << DIGIT_BITS_MAX];
        memset(starts, 0, (mask + 1) * sizeof *starts);
        for (size_t i = 0; i < count; i++) {
            starts[(from[i] >> shift) & mask]++;
        }
        for (uint32_t digit = 0, total = 0; digit <= mask; digit++) {
            total += starts[digit];
            starts[digit] = total - starts[digit];
        }
        for (size_t i = 0; i < count; i++) {
            to[starts[(from[i] >> shift) & mask]++] = from[i];
        }
        uint64_t *sorted = to;
        to = from;
        from = sorted;
    }
    if (from != items) {
        memcpy(items, from, count * sizeof *items);
    }
}

static void sort_items(const struct sorter *sorter, uint64_t *items, size_t count,
                       struct stage stage)
{
    const bool is_worth_it = count > FEW_ENTRIES && stage.depth++ < DEPTH_MAX;
    const uint64_t varying_bits =
        is_worth_it ? find_varying_words(sorter, items, count, &stage) : 0;
    if (varying_bits == 0) {
        merge_sort(sorter, items, count);
        return;
    }
    radix_sort(sorter, items, count, number_items(sorter, items, count, varying_bits, &stage));
    for (size_t start = 0, end = 0; start < count; start = end) {
        for (end = start + 1; end < count && items[end] >> 32 == items[start] >> 32; end++) {
        }
        if (end - start > 1) {
            sort_items(sorter, items + start, end - start, stage);
        }
    }
}

/* Starts past the prefix that a few of the addresses share, which saves a pass over them all. */
static struct stage guess_stage(const struct sorter *sorter, const uint64_t *items, size_t count)
{
    size_t size = count > FEW_ENTRIES ? PREFIX_SHARED_MAX : 0;
    for (size_t i = 1; i <= SAMPLE_COUNT && size > 0; i++) {
        const sill_address first = address_of(sorter, items[0]);
        const sill_address other = address_of(sorter, items[i * (count - 1) / SAMPLE_COUNT]);
        size =
            prefix_shared(sorter->hot->order, &first, &other,
                          size_min(size, address_head_size(sorter->hot->order) + first.key.size));
    }
    /* A byte less, for the rare key that differs there. Checking costs more than a few bytes save.
     */
    return size > 3 ? (struct stage){.offset = size - 1, .is_guess = true} : (struct stage){0};
}

static size_t end_of_spans(const struct hot *hot, size_t span_count)
{
    return span_count > 0 ? hot->span_ends[span_count - 1] : 0;
}

/* Sorts the entries from `start` up to `end`, and has the span after `kept_spans` end there. */
static sill_status sort_tail(struct hot *hot, size_t kept_spans, size_t start, size_t end,
                             sill_error *error)
{
    const size_t count = end - start;
    uint64_t few[2 * FEW_ENTRIES];
    /* Rounded, so that the next table of about this size can reuse the pages. */
    const size_t size = size_round_up(count, (size_t)1 << (60 - __builtin_clzll(count | 8))) *
                        HOT_SORT_BYTES_PER_ENTRY;
    uint64_t *items = count <= FEW_ENTRIES ? few : heap_alloc(hot->arena.heap, size);
    if (items == NULL) {
        return error_no_memory(error);
    }
    for (size_t i = 0; i < count; i++) {
        items[i] = hot->entries[start + i];
    }
    const struct sorter sorter = {hot, items + count};
    sort_items(&sorter, items, count, guess_stage(&sorter, items, count));
    for (size_t i = 0; i < count; i++) {
        hot->entries[start + i] = (uint32_t)items[i];
    }
    if (items != few) {
        heap_free(hot->arena.heap, items, size);
    }
    hot->span_ends[kept_spans] = (uint32_t)end;
    hot->span_count = kept_spans + 1;
    return SILL_OK;
}

/* Where the first of the entries from `start` up to `end` belongs in the last span. */
static size_t place_in_last_span(const struct hot *hot, size_t start, size_t end)
{
    const struct sorter sorter = {hot, NULL};
    uint32_t first = hot->entries[start];
    for (size_t i = start + 1; i < end; i++) {
        first = precedes(&sorter, hot->entries[i], first) ? hot->entries[i] : first;
    }
    const size_t span = end_of_spans(hot, hot->span_count - 1);
    size_t before = 0;
    PARTITION_POINT(before, start - span, precedes(&sorter, hot->entries[span + before], first));
    return span + before;
}

static sill_status add_to_spans(struct hot *hot, size_t end, sill_error *error)
{
    size_t kept = hot->span_count;
    const size_t start = end_of_spans(hot, kept);
    /* Timers are mostly set in order, and deleted in order as they fire. */
    if (hot->order == TIME_MAJOR && kept > 0) {
        const size_t place = place_in_last_span(hot, start, end);
        if (start - place <= end - start) {
            return sort_tail(hot, kept - 1, place, end, error);
        }
    }
    for (; kept > 0; kept--) {
        const size_t size = end_of_spans(hot, kept) - end_of_spans(hot, kept - 1);
        if (size >= SPAN_SIZE_MIN && size / SPAN_RATIO >= end - end_of_spans(hot, kept) &&
            kept < HOT_SPANS_MAX) {
            break;
        }
    }
    return sort_tail(hot, kept, end_of_spans(hot, kept), end, error);
}

sill_status hot_sort_spans(struct hot *hot, int64_t time_last, sill_error *error)
{
    const size_t start = end_of_spans(hot, hot->span_count);
    const size_t end = deferred_sift(hot, start, time_last);
    const sill_status status = end > start ? add_to_spans(hot, end, error) : SILL_OK;
    if (status != SILL_OK) {
        hot->deferred.count = 0; /* They no longer follow the spans. */
    }
    return status;
}

sill_status hot_sort_frozen(struct hot *hot, sill_error *error)
{
    pthread_mutex_lock(&hot->sort_mutex);
    hot_release_reservation(hot);
    const bool sorted = hot->span_count == 1 && hot->span_ends[0] == hot->count;
    const sill_status status = sorted ? SILL_OK : sort_tail(hot, 0, 0, hot->count, error);
    pthread_mutex_unlock(&hot->sort_mutex);
    return status;
}

void hot_mark_sorted(struct hot *hot)
{
    hot_release_reservation(hot);
    hot->span_ends[0] = (uint32_t)hot->count;
    hot->span_count = 1;
}
