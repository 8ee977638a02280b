/* Growable arrays on a heap, each kept by its owner as a pointer, a count and a capacity. */
#ifndef BASE_ARRAY_H
#define BASE_ARRAY_H

#include "base/heap.h"

bool array_grow(struct heap *heap, void *array, size_t *capacity, size_t count, size_t item_size);

#define ARRAY_ITEM_SIZE(array) sizeof(__typeof__(*(array)))

/* Makes room for `count` items. False, with nothing changed, if there is no memory. */
#define ARRAY_RESERVE(heap, array, capacity, count) \
    ((count) <= (capacity) ||                       \
     array_grow(heap, &(array), &(capacity), count, ARRAY_ITEM_SIZE(array)))

#define ARRAY_FREE(heap, array, capacity) heap_free(heap, array, (capacity)*ARRAY_ITEM_SIZE(array))

/* The room must be there. */
#define ARRAY_INSERT(array, count, index, item)                \
    do {                                                       \
        memmove((array) + (index) + 1, (array) + (index),      \
                ((count) - (index)) * ARRAY_ITEM_SIZE(array)); \
        (array)[index] = (item);                               \
        (count)++;                                             \
    } while (0)

#define ARRAY_REMOVE(array, count, index, removed)                \
    do {                                                          \
        (count) -= (removed);                                     \
        memmove((array) + (index), (array) + (index) + (removed), \
                ((count) - (index)) * ARRAY_ITEM_SIZE(array));    \
    } while (0)

/* Binary search: sets `index` to the first below `count` for which `is_before`, an expression in
 * `index`, is false. */
#define PARTITION_POINT(index, count, is_before)   \
    do {                                           \
        size_t low = 0;                            \
        for (size_t high = (count); low < high;) { \
            (index) = low + (high - low) / 2;      \
            if (is_before) {                       \
                low = (index) + 1;                 \
            } else {                               \
                high = (index);                    \
            }                                      \
        }                                          \
        (index) = low;                             \
    } while (0)

#endif
