/* Heavy hitters, by the counters of Misra and Gries.
 *
 *      0  u64  the shortfall: how much any value's count may have lost
 *      8  u32  the number of counters
 *     12  ...  counters, each a u64 count and then a datum after its size as a varint, in the order
 *              of those bytes
 *
 * When a merge leaves more than c counters, all lose the count of the (c + 1)th highest. That takes
 * at least c + 1 times as much from their sum, so after n values the shortfall is at most
 * n / (c + 1), whatever the tree of merges. */
#include "window/measures/part.h"

enum {
    HEADER_SIZE = 12,
    COUNTERS_PER_HITTER = 16,
    COUNTERS_MIN = 160,
};

struct summary {
    uint64_t shortfall;
    uint32_t count;
    struct reader counters;
};

struct counter {
    uint64_t count;
    sill_bytes datum;
    sill_bytes whole;
};

static struct summary read_summary(sill_bytes bytes)
{
    struct summary summary = {.counters = reader_of(bytes)};
    summary.shortfall = read_fixed(&summary.counters, 8);
    summary.count = (uint32_t)read_fixed(&summary.counters, 4);
    return summary;
}

static uint8_t *write_header(uint8_t *to, uint64_t shortfall, uint32_t count)
{
    store_le64(to, shortfall);
    store_le32(to + 8, count);
    return to + HEADER_SIZE;
}

ALWAYS_INLINE struct counter read_counter(struct reader *reader)
{
    const uint8_t *start = reader->at;
    const uint64_t count = read_fixed(reader, 8);
    const sill_bytes datum = read_sized(reader);
    return (struct counter){count, datum, {start, (size_t)(reader->at - start)}};
}

/* Moves a counter down, or from another part, and gives it a new count. */
static uint8_t *move_counter(uint8_t *to, struct counter counter, uint64_t count)
{
    memmove(to, counter.whole.data, counter.whole.size);
    store_le64(to, count);
    return to + counter.whole.size;
}

static uint8_t *write_one(const struct part *part, uint8_t *to, struct timed_datum event)
{
    (void)part;
    const sill_value value = datum_canonical(event.value);
    to = write_header(to, 0, 1);
    store_le64(to, 1);
    return datum_write(varint_write(to + 8, datum_size(value)), value);
}

static bool is_sound(sill_bytes bytes)
{
    struct summary summary = read_summary(bytes);
    for (; summary.count > 0 && !summary.counters.failed; summary.count--) {
        read_counter(&summary.counters);
    }
    return bytes.size == 0 || (!summary.counters.failed && summary.counters.left == 0);
}

static size_t counters_above(struct reader counters, uint64_t count)
{
    size_t found = 0;
    while (counters.left > 0) {
        found += read_counter(&counters).count > count;
    }
    return found;
}

/* The least cut that at most `kept` counters survive. It is nearly always 1, so start there. */
static uint64_t least_cut(struct reader counters, size_t kept)
{
    uint64_t too_little = 0;
    uint64_t enough = 1;
    while (counters_above(counters, enough) > kept) {
        too_little = enough;
        enough = 2 * enough + 1;
    }
    while (enough - too_little > 1) {
        const uint64_t middle = too_little + (enough - too_little) / 2;
        if (counters_above(counters, middle) > kept) {
            too_little = middle;
        } else {
            enough = middle;
        }
    }
    return enough;
}

static size_t prune(uint8_t *at, size_t size, size_t kept)
{
    struct summary summary = read_summary((sill_bytes){at, size});
    if (summary.count <= kept) {
        return size;
    }
    const uint64_t cut = least_cut(summary.counters, kept);
    uint8_t *end = at + HEADER_SIZE;
    uint32_t count = 0;
    while (summary.counters.left > 0) {
        const struct counter counter = read_counter(&summary.counters);
        if (counter.count > cut) {
            end = move_counter(end, counter, counter.count - cut);
            count++;
        }
    }
    write_header(at, summary.shortfall + cut, count);
    return (size_t)(end - at);
}

/* Moves the counters before `datum` from `counters` to `*end`. Then takes out that of `datum`
 * itself, if there is one, and adds its count to `*count`. */
static bool move_up_to(struct reader *counters, sill_bytes datum, uint8_t **end, uint64_t *count)
{
    const uint8_t *start = counters->at;
    size_t passed = 0;
    struct reader ahead = *counters;
    int order = -1;
    while (order < 0 && ahead.left > 0) {
        const struct counter counter = read_counter(&ahead);
        order = bytes_compare(counter.datum, datum);
        passed += order < 0 ? counter.whole.size : 0;
        *count += order == 0 ? counter.count : 0;
    }
    read_bytes(counters, order == 0 ? counters->left - ahead.left : passed);
    memmove(*end, start, passed);
    *end += passed;
    return order == 0;
}

/* The earlier part moves to the far end of the room, and the two merge into the space before it. */
static size_t merge(const struct part *part, uint8_t *at, size_t size, sill_bytes later)
{
    memmove(at + later.size, at, size);
    struct summary held = read_summary((sill_bytes){at + later.size, size});
    struct summary added = read_summary(later);
    uint8_t *end = at + HEADER_SIZE;
    while (added.counters.left > 0) {
        struct counter counter = read_counter(&added.counters);
        held.count += !move_up_to(&held.counters, counter.datum, &end, &counter.count);
        end = move_counter(end, counter, counter.count);
    }
    memmove(end, held.counters.at, held.counters.left);
    write_header(at, held.shortfall + added.shortfall, held.count);
    return prune(at, (size_t)(end - at) + held.counters.left,
                 size_max(COUNTERS_PER_HITTER * part->measure.limit, COUNTERS_MIN));
}

struct podium {
    size_t count;
    struct rival {
        uint64_t count;
        sill_value value;
    } places[SILL_TOP_MAX + 1]; /* One more, for the rival that drops off. */
};

static bool beats(struct rival a, struct rival b)
{
    return a.count != b.count ? a.count > b.count : datum_compare(a.value, b.value) < 0;
}

static bool choose_highest(struct reader counters, size_t limit, struct podium *podium)
{
    podium->count = 0;
    while (counters.left > 0) {
        const struct counter counter = read_counter(&counters);
        struct reader datum = reader_of(counter.datum);
        const struct rival rival = {counter.count, datum_read(&datum)};
        if (datum.failed || datum.left > 0) {
            return false;
        }
        size_t place = podium->count;
        for (; place > 0 && beats(rival, podium->places[place - 1]); place--) {
            podium->places[place] = podium->places[place - 1];
        }
        podium->places[place] = rival;
        podium->count = size_min(podium->count + 1, limit);
    }
    return true;
}

static bool extract(const struct part *part, sill_bytes bytes, struct result_writer *writer,
                    sill_result *result)
{
    const struct summary summary = read_summary(bytes);
    struct podium podium;
    if (!choose_highest(summary.counters, part->measure.limit, &podium)) {
        return false;
    }
    sill_hitter *hitters =
        result_array(writer, result, SILL_VALUE_HITTERS, podium.count, sizeof *hitters);
    for (size_t i = 0; i < podium.count; i++) {
        const struct rival rival = podium.places[i];
        const sill_result value = result_of_datum(writer, rival.value);
        if (hitters != NULL) {
            hitters[i] = (sill_hitter){value, rival.count, rival.count + summary.shortfall};
        }
    }
    return true;
}

const struct part_type top_part = {write_one, is_sound, room_for_both, merge, extract};
