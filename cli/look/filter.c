#include "filter.h"

#include <errno.h>
#include <stdlib.h>

#include "common/escape.h"
#include "query/timestamp.h"

static enum outcome read_key(const char *option, const char *typed, const struct lens *lens,
                             struct text *key)
{
    key->size = 0;
    if (typed != NULL && !lens_read_key(lens, slice_of(typed), key)) {
        return FAIL(WRONG_USAGE, "%s has a backslash that starts neither \\\\ nor \\xNN: %s",
                    option, excerpt_of(slice_of(typed)).string);
    }
    return SUCCESS;
}

/* The first time in that unit which is not before `time_us`, cut to what int64_t holds. */
static int64_t in_unit(int64_t time_us, int64_t unit_ns)
{
    int64_t time = 0;
    if (unit_ns >= 1000) {
        return -floor_divide(-time_us, unit_ns / 1000);
    }
    if (__builtin_mul_overflow(time_us, 1000, &time)) {
        return time_us < 0 ? INT64_MIN : INT64_MAX;
    }
    return time;
}

static enum outcome read_time(struct filter *filter, const char *option, const char *typed,
                              const struct lens *lens, int64_t *time)
{
    char *end = NULL;
    errno = 0;
    *time = strtoll(typed, &end, 10);
    if (*end == '\0' && errno == 0) {
        return SUCCESS;
    }
    int64_t time_us = 0;
    if (*end == '\0' ||
        timestamp_parse(slice_of(typed), &(struct time_rules){0}, &time_us) != NULL) {
        return FAIL(WRONG_USAGE,
                    "%s needs a time such as 2024-05-01T10:00Z, or a whole number in the store's "
                    "own unit, not %s",
                    option, excerpt_of(slice_of(typed)).string);
    }
    filter->lacks_unit = lens->unit_ns == 0;
    *time = in_unit(time_us, lens->unit_ns);
    return SUCCESS;
}

enum outcome filter_set(struct filter *filter, const struct conditions *conditions,
                        const struct lens *lens)
{
    filter->is_exact = conditions->key != NULL;
    if (filter->is_exact && conditions->prefix != NULL) {
        return FAIL(WRONG_USAGE, "give --key or --prefix, not both");
    }
    TRY(filter->is_exact ? read_key("--key", conditions->key, lens, &filter->key)
                         : read_key("--prefix", conditions->prefix, lens, &filter->key));
    TRY(read_key("--contains", conditions->contains, lens, &filter->part));
    filter->lacks_unit = false;
    filter->time_first = INT64_MIN;
    if (conditions->from != NULL) {
        TRY(read_time(filter, "--from", conditions->from, lens, &filter->time_first));
    }
    int64_t end = 0;
    if (conditions->to != NULL) {
        TRY(read_time(filter, "--to", conditions->to, lens, &end));
    }
    filter->is_empty = filter->lacks_unit || (conditions->to != NULL && end <= filter->time_first);
    filter->time_last = conditions->to != NULL && !filter->is_empty ? end - 1 : INT64_MAX;
    return SUCCESS;
}

void filter_free(struct filter *filter)
{
    text_free(&filter->key);
    text_free(&filter->part);
}

sill_range filter_range(const struct filter *filter, const struct lens *lens)
{
    sill_range range = SILL_RANGE_ALL;
    if (lens_is_clear(lens) && (filter->is_exact || filter->key.size > 0)) {
        const sill_bytes key = {filter->key.data, filter->key.size};
        range.key =
            (sill_span){key, key, filter->is_exact ? SILL_SPAN_THROUGH : SILL_SPAN_PREFIX, 0};
    }
    if (lens->window_size == 0) {
        range.time_first = filter->time_first;
        range.time_last = filter->time_last;
    }
    return range;
}

bool filter_admits(const struct filter *filter, struct sight sight)
{
    const struct slice key = text_slice(&filter->key);
    return sight.time >= filter->time_first && sight.time <= filter->time_last &&
           (filter->is_exact ? slice_equal(sight.key, key) : slice_starts_with(sight.key, key)) &&
           (filter->part.size == 0 ||
            memmem(sight.key.data, sight.key.size, filter->part.data, filter->part.size) != NULL);
}
