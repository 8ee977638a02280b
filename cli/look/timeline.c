#include "timeline.h"

#include <stdlib.h>

#include "common/units.h"

static bool is_round(int64_t width, int64_t unit_ns)
{
    static const int64_t round_seconds[] = {1,    5,    10,    30,    60,    300,  600,
                                            1800, 3600, 10800, 21600, 43200, 86400};
    const int64_t per_second = unit_ns > 0 ? 1000 * SECOND_US / unit_ns : INT64_MAX;
    if (width < per_second) {
        while (width % 10 == 0) {
            width /= 10;
        }
        return width == 1 || width == 5;
    }
    for (size_t i = 0; i < COUNT_OF(round_seconds); i++) {
        if (width == round_seconds[i] * per_second) {
            return true;
        }
    }
    return false;
}

/* With more than 12 bins, a width is too small for any of these factors to overflow it. */
static void widen(struct timeline *timeline)
{
    int64_t factor = 2;
    while (factor <= 5 && !is_round(timeline->width * factor, timeline->unit_ns)) {
        factor++;
    }
    factor = factor <= 5 ? factor : 2;
    timeline->width *= factor;
    struct bin *bins = timeline->bins;
    size_t count = 0;
    for (size_t i = 0; i < timeline->count; i++) {
        const struct bin bin = {floor_divide(bins[i].number, factor), bins[i].bytes, bins[i].count};
        if (count > 0 && bins[count - 1].number == bin.number) {
            bins[count - 1].bytes += bin.bytes;
            bins[count - 1].count += bin.count;
        } else {
            bins[count++] = bin;
        }
    }
    timeline->count = count;
}

void timeline_add(struct timeline *timeline, int64_t time, uint64_t bytes, uint64_t count)
{
    const int64_t number = floor_divide(time, timeline->width);
    size_t at = 0;
    for (size_t end = timeline->count; at < end;) {
        const size_t middle = (at + end) / 2;
        if (timeline->bins[middle].number < number) {
            at = middle + 1;
        } else {
            end = middle;
        }
    }
    if (at == timeline->count || timeline->bins[at].number != number) {
        timeline->bins = reallocate(timeline->bins, timeline->count + 1, sizeof(struct bin));
        memmove(&timeline->bins[at + 1], &timeline->bins[at],
                (timeline->count++ - at) * sizeof(struct bin));
        timeline->bins[at] = (struct bin){.number = number};
    }
    timeline->bins[at].bytes += bytes;
    timeline->bins[at].count += count;
    while (timeline->count > TIMELINE_BINS_MAX) {
        widen(timeline);
    }
}

void timeline_free(struct timeline *timeline)
{
    free(timeline->bins);
    timeline->bins = NULL;
    timeline->count = 0;
}

struct timeline timeline_coarser(const struct timeline *timeline, size_t bins_max)
{
    struct timeline copy = *timeline;
    copy.bins = allocate(copy.count, sizeof(struct bin));
    for (size_t i = 0; i < copy.count; i++) {
        copy.bins[i] = timeline->bins[i];
    }
    while (copy.count > bins_max) {
        widen(&copy);
    }
    return copy;
}

int64_t timeline_start_of(const struct timeline *timeline, const struct bin *bin)
{
    int64_t start = 0;
    return __builtin_mul_overflow(bin->number, timeline->width, &start) ? INT64_MIN : start;
}

uint64_t timeline_peak_bytes(const struct timeline *timeline)
{
    uint64_t peak = 0;
    for (size_t i = 0; i < timeline->count; i++) {
        peak = timeline->bins[i].bytes > peak ? timeline->bins[i].bytes : peak;
    }
    return peak;
}
