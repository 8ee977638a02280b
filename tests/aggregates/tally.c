#include "aggregates/tally.h"

#include <stdlib.h>

struct tally tally_open(const sill_measure *measures, size_t count)
{
    struct tally tally = {0};
    OK(sill_measures_open(measures, count, &tally.aggregate, &test_error));
    return tally;
}

void tally_close(struct tally *tally)
{
    sill_measures_close(tally->aggregate);
    sill_buffer_free(&tally->accumulator);
    sill_buffer_free(&tally->result);
}

static void resize(sill_buffer *buffer, size_t capacity)
{
    void *data = realloc(buffer->data, capacity);
    REQUIRE(data != NULL, "no memory");
    *buffer = (sill_buffer){data, buffer->size, capacity};
}

/* Acts on a function's answer, and says whether to call it again. */
static bool needs_room(sill_buffer *buffer, size_t answer, int attempt)
{
    if (answer <= buffer->capacity) {
        buffer->size = answer;
    } else if (answer != SILL_COMBINE_FAILED) {
        REQUIRE(attempt == 0, "the room that it asked for was not enough");
        resize(buffer, answer);
        return true;
    }
    return false;
}

bool try_add(const struct tally *tally, sill_buffer *to, sill_bytes input, int64_t time)
{
    const sill_aggregate *aggregate = tally->aggregate;
    for (int attempt = 0;; attempt++) {
        const size_t answer =
            aggregate->add(aggregate->context, to->data, to->size, to->capacity, input, time);
        if (!needs_room(to, answer, attempt)) {
            return answer != SILL_COMBINE_FAILED;
        }
    }
}

bool try_merge(const struct tally *tally, sill_buffer *to, sill_bytes later)
{
    const sill_aggregate *aggregate = tally->aggregate;
    sill_buffer before = {0};
    buffer_assign(&before, bytes_of(*to));
    if (to->size > 0) {
        resize(to, to->size);
    }
    for (int attempt = 0;; attempt++) {
        const size_t answer =
            aggregate->merge(aggregate->context, to->data, to->size, to->capacity, later);
        REQUIRE(answer <= to->capacity || bytes_equal(bytes_of(*to), bytes_of(before)),
                "a merge that did not happen changed the accumulator");
        if (!needs_room(to, answer, attempt)) {
            sill_buffer_free(&before);
            return answer != SILL_COMBINE_FAILED;
        }
    }
}

bool try_extract(struct tally *tally, sill_bytes accumulator)
{
    const sill_aggregate *aggregate = tally->aggregate;
    sill_buffer *to = &tally->result;
    sill_buffer_free(to);
    for (int attempt = 0;; attempt++) {
        const size_t answer =
            aggregate->extract(aggregate->context, accumulator, to->data, to->capacity);
        if (!needs_room(to, answer, attempt)) {
            return answer != SILL_COMBINE_FAILED;
        }
    }
}

void tally_add(struct tally *tally, sill_value value, int64_t time)
{
    REQUIRE(try_add(tally, &tally->accumulator, (sill_bytes){&value, sizeof value}, time),
            "an add failed");
}

const sill_result *tally_results(struct tally *tally)
{
    REQUIRE(try_extract(tally, bytes_of(tally->accumulator)), "an extract failed");
    return tally->result.data;
}

void tally_gather(struct tally *tally, sill_buffer *parts, size_t count, uint64_t *random)
{
    tally->accumulator.size = 0;
    while (count-- > 0) {
        sill_buffer *to =
            count > 0 ? &parts[test_random_below(random, count)] : &tally->accumulator;
        REQUIRE(try_merge(tally, to, bytes_of(parts[count])), "a merge failed");
        sill_buffer_free(&parts[count]);
    }
}
