/* Small things that all parts of the simulator use. */
#ifndef TESTS_POWER_COMMON_H
#define TESTS_POWER_COMMON_H

#include <stdio.h>
#include <stdlib.h>

#include "support/support.h"

#define LENGTH_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Adds `item` to an array that started as NULL. Its capacity is the next power of two. */
#define PUSH(array, count, ...) \
    ((array) = make_room((array), (count), sizeof *(array)), (array)[(count)++] = (__VA_ARGS__))

static inline void *make_room(void *array, size_t count, size_t item_size)
{
    if ((count & (count - 1)) == 0) {
        array = realloc(array, (count > 0 ? 2 * count : 1) * item_size);
        REQUIRE(array != NULL, "out of memory");
    }
    return array;
}

static inline void *zeros(size_t size)
{
    void *bytes = calloc(size + 1, 1);
    REQUIRE(bytes != NULL, "out of memory");
    return bytes;
}

static inline bool one_in(uint64_t *random, uint64_t count)
{
    return test_random_below(random, count) == 0;
}

struct location {
    char text[400];
};

static inline struct location location_of(const char *directory, const char *name)
{
    struct location result;
    const int size = snprintf(result.text, sizeof result.text, "%s/%s", directory, name);
    REQUIRE((size_t)size < sizeof result.text, "%s/%s is too long a path", directory, name);
    return result;
}

#endif
