/* A radix sort on the bytes that differ. One pass finds the lowest and highest value of each byte
 * in a window of the addresses. A second reads the first bytes that vary as one mixed-radix number
 * of 32 bits, so a shared prefix costs nothing and nine decimal digits fit. Entries with equal
 * numbers are then sorted in the same way among themselves. */
#include "store/sort.h"

enum {
    WINDOW_SIZE = 32,
    FEW_ENTRIES = 20,
    DEPTH_MAX = 12,
    DIGIT_BITS_MAX = 11,
    PREFETCH_DISTANCE = 12,
    SPAN_RATIO = 8,
    SPAN_SIZE_MIN = 16,
};

/* An item is a number to sort by, above the entry's reference. */
struct sorter {
    const struct hot *hot;
    uint64_t *scratch;
};

/* Which part of the addresses a window shows: what comes before the key and then the key, or, once
 * the keys are all the same, the time and then the field. */
struct stage {
    bool past_key;
    size_t offset;
    int depth;
};

struct spread {
    uint8_t lowest[WINDOW_SIZE];
    uint8_t highest[WINDOW_SIZE];
    size_t shortest; /* Of the keys, or the fields. */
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

/* How many bytes of the key or the field a window has room for. */
static size_t window_text_size(const struct sorter *sorter, const struct stage *stage)
{
    return WINDOW_SIZE - (!stage->past_key && sorter->hot->order == TIME_MAJOR ? 16 : 8);
}

/* Returns the size of the key or the field. */
static inline size_t fill_window(const struct sorter *sorter, const uint64_t *items, size_t index,
                                 size_t count, const struct stage *stage,
                                 uint8_t window[WINDOW_SIZE])
{
    if (index + PREFETCH_DISTANCE < count) {
        entry_prefetch(hot_entry(sorter->hot, (uint32_t)items[index + PREFETCH_DISTANCE]));
    }
    const sill_address address = address_of(sorter, items[index]);
    const sill_bytes text = stage->past_key ? address.field : address.key;
    const bool time_second = window_text_size(sorter, stage) == WINDOW_SIZE - 16;
    const size_t offset = stage->offset + (time_second ? 0 : 8);
    store_be64(window, stage->past_key ? time_word(address.time) : address.group);
    store_be64(window + 8, time_second ? time_word(address.time) : bytes_word(text, stage->offset));
    store_be64(window + 16, bytes_word(text, offset));
    store_be64(window + 24, bytes_word(text, offset + 8));
    return text.size;
}

static struct spread measure(const struct sorter *sorter, const uint64_t *items, size_t count,
                             const struct stage *stage)
{
    struct spread spread = {.shortest = SIZE_MAX};
    memset(spread.lowest, UINT8_MAX, WINDOW_SIZE);
    for (size_t i = 0; i < count; i++) {
        uint8_t window[WINDOW_SIZE];
        const size_t size = fill_window(sorter, items, i, count, stage, window);
        for (size_t at = 0; at < WINDOW_SIZE; at++) {
            spread.lowest[at] = window[at] < spread.lowest[at] ? window[at] : spread.lowest[at];
            spread.highest[at] = window[at] > spread.highest[at] ? window[at] : spread.highest[at];
        }
        spread.shortest = size_min(spread.shortest, size);
        spread.longest = size_max(spread.longest, size);
    }
    return spread;
}

/* Moves the stage on until some byte varies. False if only lengths do. */
static bool find_spread(const struct sorter *sorter, const uint64_t *items, size_t count,
                        struct stage *stage, struct spread *spread)
{
    for (;;) {
        *spread = measure(sorter, items, count, stage);
        if (memcmp(spread->lowest, spread->highest, WINDOW_SIZE) != 0) {
            return true;
        }
        stage->offset += window_text_size(sorter, stage);
        if (stage->offset < spread->shortest) {
            continue;
        }
        if (stage->past_key || spread->shortest != spread->longest) {
            return false;
        }
        *stage = (struct stage){.past_key = true, .depth = stage->depth};
    }
}

/* Gives each item its number, and returns how many bits those take. */
static unsigned number_items(const struct sorter *sorter, uint64_t *items, size_t count,
                             const struct stage *stage, const struct spread *spread)
{
    uint8_t places[WINDOW_SIZE];
    uint32_t weights[WINDOW_SIZE];
    uint32_t lowest = 0;
    size_t digits = 0;
    uint64_t range = 1;
    for (size_t at = 0; at < WINDOW_SIZE; at++) {
        const uint32_t radix = spread->highest[at] - spread->lowest[at] + 1U;
        if (range * radix > (uint64_t)1 << 32) {
            break;
        }
        if (radix > 1) {
            for (size_t digit = 0; digit < digits; digit++) {
                weights[digit] *= radix;
            }
            lowest = lowest * radix + spread->lowest[at];
            range *= radix;
            places[digits] = (uint8_t)at;
            weights[digits++] = 1;
        }
    }
    for (size_t i = 0; i < count; i++) {
        uint8_t window[WINDOW_SIZE];
        fill_window(sorter, items, i, count, stage, window);
        uint32_t number = 0 - lowest;
        for (size_t digit = 0; digit < digits; digit++) {
            number += weights[digit] * window[places[digit]];
        }
        items[i] = (uint64_t)number << 32 | (uint32_t)items[i];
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
    struct spread spread;
    if (count <= FEW_ENTRIES || stage.depth++ == DEPTH_MAX ||
        !find_spread(sorter, items, count, &stage, &spread)) {
        merge_sort(sorter, items, count);
        return;
    }
    radix_sort(sorter, items, count, number_items(sorter, items, count, &stage, &spread));
    for (size_t start = 0, end = 0; start < count; start = end) {
        for (end = start + 1; end < count && items[end] >> 32 == items[start] >> 32; end++) {
        }
        if (end - start > 1) {
            sort_items(sorter, items + start, end - start, stage);
        }
    }
}

/* Makes one span of all the entries past the first `kept_spans` spans. */
static sill_status sort_tail(struct hot *hot, size_t kept_spans, sill_error *error)
{
    const size_t start = kept_spans > 0 ? hot->span_ends[kept_spans - 1] : 0;
    const size_t count = hot->count - start;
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
    sort_items(&(struct sorter){hot, items + count}, items, count, (struct stage){0});
    for (size_t i = 0; i < count; i++) {
        hot->entries[start + i] = (uint32_t)items[i];
    }
    if (items != few) {
        heap_free(hot->arena.heap, items, size);
    }
    hot->span_ends[kept_spans] = (uint32_t)hot->count;
    hot->span_count = kept_spans + 1;
    return SILL_OK;
}

sill_status hot_sort_spans(struct hot *hot, sill_error *error)
{
    size_t kept = hot->span_count;
    if (hot->count == (kept > 0 ? hot->span_ends[kept - 1] : 0)) {
        return SILL_OK;
    }
    for (; kept > 0; kept--) {
        const size_t end = hot->span_ends[kept - 1];
        const size_t size = end - (kept > 1 ? hot->span_ends[kept - 2] : 0);
        if (size >= SPAN_SIZE_MIN && size / SPAN_RATIO >= hot->count - end &&
            kept < HOT_SPANS_MAX) {
            break;
        }
    }
    return sort_tail(hot, kept, error);
}

sill_status hot_sort_frozen(struct hot *hot, sill_error *error)
{
    pthread_mutex_lock(&hot->sort_mutex);
    hot_release_reservation(hot);
    const bool sorted = hot->span_count == 1 && hot->span_ends[0] == hot->count;
    const sill_status status = sorted ? SILL_OK : sort_tail(hot, 0, error);
    pthread_mutex_unlock(&hot->sort_mutex);
    return status;
}

void hot_mark_sorted(struct hot *hot)
{
    hot_release_reservation(hot);
    hot->span_ends[0] = (uint32_t)hot->count;
    hot->span_count = 1;
}
